//! `--encodings` and `refines ops`.

use crate::support::{Scratch, TIMES_TWO, pair};

const TWICE: &str = "(define (twice x) (bvadd x x))
(op mine.twice ((x (bv w))) (bv w) (value (twice x)))
(alias llvm.mine.twice mine.twice) (alias rule.twice mine.twice) (alias gimple.TWICE mine.twice)";
const RULE: &str = "rule r {\ninput x: i8, const C: i8\nbefore {\nr: i8 = mine.twice x\nreturn r, twice(C)\n}
after {\nr: i8 = shl x, 1\nreturn r, C + C\n}\n}";

#[test]
fn the_manuals_target_node_is_unknown_until_it_is_added() {
    let section = include_str!("../docs/encodings.md").split_once("## Adding your own").unwrap().1;
    let blocks: Vec<_> = section.split("```").skip(1).step_by(2).collect();
    let definition = blocks[1].trim_start_matches("lisp");
    let files =
        [("step.dag", blocks[0]), ("mine.ops", definition), ("wrong.ops", &definition.replace("bvadd", "bvsub"))];
    let scratch = Scratch::with(&files);
    scratch.report(&["step.dag"]).assert_first_reason_has("`X86ISD::SHLADD` is not encoded");
    // With one cache, so that the verdict of one file cannot be taken for that of the other.
    for (file, verdict) in [("mine.ops", "proved"), ("wrong.ops", "refuted")] {
        assert_eq!(scratch.report(&["step.dag", "--encodings", file, "--cache", "c"]).each("verdict"), [verdict]);
    }
}

#[test]
fn an_added_operation_serves_each_dialect() {
    let llvm = pair("", "%r = call i8 @llvm.mine.twice.i8(i8 %x)\nret i8 %r", TIMES_TWO)
        + "declare i8 @llvm.mine.twice.i8(i8)";
    let gimple = |name, value| {
        format!(
            "unsigned int {name}_f (unsigned int a)\n{{\n  unsigned int r;\n\n  <bb 2> :\n  r_1 = {value};\n  return r_1;\n}}\n"
        )
    };
    let gimple = gimple("src", "a_2(D) * 2") + &gimple("tgt", ".TWICE (a_2(D))");
    let windows = format!("\u{feff}{}", TWICE.replace('\n', "\r\n"));
    let scratch = Scratch::with(&[("d/a.ll", &llvm), ("d/b.graph", RULE), ("d/c.gimple", &gimple), ("e", &windows)]);
    assert_eq!(scratch.report(&["d", "--encodings", "e"]).each("verdict"), ["proved"; 3]);
    scratch.write("e", TWICE.replace("bvadd", "bvmul"));
    assert_eq!(scratch.report(&["d", "--encodings", "e"]).each("verdict"), ["refuted"; 3]);
}

#[test]
fn the_manuals_composite_accesses_memory_in_each_dialect() {
    let section = include_str!("../docs/encodings.md").split_once("## Composites").unwrap().1;
    let bump = section.split("```").nth(1).unwrap().trim_start_matches("lisp").to_string()
        + "(op gimple.BUMP ((p (address P)) (x (bv w))) (bv w) (build (llvm.mine.bump p x 1)))
           (alias mine.bump gimple.BUMP) (alias my.BUMP gimple.BUMP)";
    let llvm = "define i8 @src(ptr %p, i8 %x, i1 noundef %on) {
        %r = call i8 @llvm.mine.bump.i8(ptr %p, i8 %x, i1 %on)\nret i8 %r\n}
        define i8 @tgt(ptr %p, i8 %x, i1 noundef %on) {\nbr i1 %on, label %yes, label %no\nno:\nret i8 0
        yes:\n%old = load i8, ptr %p\n%new = add i8 %old, %x\nstore i8 %new, ptr %p\nret i8 %old\n}";
    let rule = "rule r {\ninput p: ptr, x: i8\nbefore {\nr: i8 = mine.bump p, x\nreturn r\n}
        after {\nr: i8 = load p\nn: i8 = add r, x\nstore p, n\nreturn r\n}\n}";
    let gimple =
        [("src", "r_1 = .BUMP (p_3(D), x_4(D))"), ("tgt", "r_1 = *p_3(D);\n  n_2 = r_1 + x_4(D);\n  *p_3(D) = n_2")];
    let gimple = gimple.map(|(name, body)| {
        let ty = "unsigned char";
        format!(
            "{ty} {name}_f ({ty} * p, {ty} x)\n{{\n  {ty} r;\n  {ty} n;\n\n  <bb 2> :\n  {body};\n  return r_1;\n}}\n"
        )
    });
    let dag = [
        (
            "Initial",
            "t3: i8,ch = MyISD::BUMP<(load store (s8))> t0, t1, t2\n  t6: ch = CopyToReg t3:1, Register:i8 %2, t3",
        ),
        (
            "Legalized",
            "t3: i8,ch = load<(load (s8))> t0, t1, undef:i64\n  t4: i8 = add t3, t2
  t5: ch = store<(store (s8))> t3:1, t4, t1, undef:i64\n  t6: ch = CopyToReg t5, Register:i8 %2, t3",
        ),
    ];
    let dag = dag.map(|(stage, nodes)| {
        format!(
            "{stage} selection DAG: %bb.0 'f:'\n  t0: ch,glue = EntryToken\n  t1: i64,ch = CopyFromReg t0, Register:i64 %0
  t2: i8,ch = CopyFromReg t0, Register:i8 %1\n  {nodes}\n"
        )
    });
    let (gimple, dag) = (gimple.concat(), format!("; facts: triple=x86_64\n{}", dag.concat()));
    let scratch = Scratch::with(&[("d/a.ll", llvm), ("d/b.graph", rule), ("d/c.gimple", &gimple), ("d/d.dag", &dag)]);
    for (operation, verdict) in [("llvm.add", "proved"), ("llvm.sub", "refuted")] {
        scratch.write("e", bump.replace("llvm.add", operation));
        assert_eq!(scratch.report(&["d", "--encodings", "e"]).each("verdict"), [verdict; 4]);
    }
    assert!(scratch.refines(&["ops", "my.BUMP", "--encodings", "e"]).stdout.contains("(op llvm.mine.bump"));
}

#[test]
fn an_added_operation_hides_a_built_in_composite() {
    let call = "%r = call <1 x i8> @llvm.aarch64.neon.tbl1.v1i8(<1 x i8> <i8 5>, <1 x i8> <i8 9>)
        %s = bitcast <1 x i8> %r to i8\nret i8 %s";
    let own = "(op llvm.aarch64.neon.tbl1 ((a (bv 8)) (b (bv 8))) (bv 8) (value (bvadd a b)))";
    let scratch = Scratch::with(&[("f.ll", &pair("", call, "ret i8 14")), ("e", own)]);
    assert_eq!(scratch.report(&["f.ll"]).each("verdict"), ["refuted"]);
    assert_eq!(scratch.report(&["f.ll", "--encodings", "e"]).each("verdict"), ["proved"]);
}

#[test]
fn an_added_helper_does_not_change_a_built_in_operation() {
    let rule = "rule r {\ninput x: i8\nbefore {\nr: i8 = add x, 1\nreturn r\n}\nafter {\nreturn x\n}\n}";
    let scratch = Scratch::with(&[("f", rule), ("e", "(define (bvadd x y) x)")]);
    assert_eq!(scratch.report(&["f", "--encodings", "e"]).each("verdict"), ["refuted"]);
}

#[test]
fn what_an_added_operation_does_is_read_from_its_definition() {
    let definitions = "(op llvm.mine.hide ((p (ptr w))) (bv w) (value (exposed-address p)))
(define (back x) (pointer-at x))
(op llvm.mine.find ((x (bv w))) (ptr w) (value (back x)))";
    let function = |name, result| {
        format!(
            "define i8 @{name}() {{\n%cell = alloca i8\nstore i8 5, ptr %cell
            %n = call i64 @llvm.mine.hide(ptr %cell)\n%q = call ptr @llvm.mine.find(i64 %n)
            store i8 6, ptr %q\n%v = load i8, ptr %cell\nret i8 {result}\n}}\n"
        )
    };
    let pair = function("src", "%v") + &function("tgt", "5");
    let scratch = Scratch::with(&[("f.ll", &pair), ("e", definitions)]);
    assert_eq!(scratch.report(&["f.ll", "--encodings", "e"]).each("verdict"), ["unknown"]);
}

#[test]
fn a_mistake_is_shown_on_its_line_before_anything_is_checked() {
    for (clauses, line, message) in [
        ("(value (bvadd x z))", 3, "`z` is not defined"),
        ("(value (bvplus x x))", 3, "`bvplus` is not an operator"),
        ("(value (concat x x))", 3, "expected 32 bits"),
        ("(value (zext w (trunc 16 x)))", 3, "a `where` clause can rule such types out"),
        ("(value (ite (sign x) x))", 3, "`ite` is not an operator"),
        ("(value (umin x (concat x x)))", 3, "in `umin`"),
        ("(flags f) (value x)\n(poison (and f (oops)))", 4, "`oops`"),
        ("(value (broken x))", 5, "`y` is not defined"),
        ("(value (endless x))", 6, "too often"),
        ("(value (fold (k 99999999999) (y x) y))", 3, "too often"),
        ("(value x) (ub true)\n(ub false)", 4, "already a clause"),
        ("(is nothing) (value x)", 3, "expected a role"),
        ("(where (> w 8)) (value x)", 3, "must be arithmetic"),
        ("(where (< w 0)) (value x)", 2, "no usual types"),
        ("(value x))\n(op add () (results)", 4, "`add` is already defined"),
        ("(value x))\n(alias other nothing", 4, "no operation `nothing`"),
        ("(value x", 2, "not complete"),
        ("(build x)\n(poison false)", 4, "with a `build` clause"),
        ("(build (bvadd x x))", 3, "`bvadd` is neither an operation"),
        ("(build (llvm.zext x))", 3, "write `(as TYPE (llvm.zext ...))`"),
        ("(build (llvm.icmp :eq x 0))", 3, "expected i32, but this gives i1"),
        ("(build (llvm.add :exact x x))", 3, "no flag `exact`"),
        ("(build (list x x))", 3, "2 values, for 1 results"),
        ("(build (ite x x x))", 3, "`ite` needs a number"),
        ("(build (load result x))", 3, "expected a pointer"),
        ("(build (load result (aligned-to 3 x)))", 3, "a power of two"),
        ("(build (load-masked x result (list) x))", 3, "in `load-masked`"),
        ("(build (fold (k 60) (all x) (list all all)))", 3, "a list has at most"),
        ("(build (consecutive 99999999999 result x))", 3, "too often"),
        ("(build (bad x))", 3, "too often"),
    ] {
        let helpers = "(define (broken x) y)\n(define (endless x) (endless x))";
        let text = format!("\n(op bad ((x (bv w))) (bv w)\n{clauses})\n\n{helpers}");
        let scratch = Scratch::with(&[("f", RULE), ("good", TWICE), ("bad", &text)]);
        let run = scratch.check(&["f", "--encodings", "good", "--encodings", "bad"]);
        run.assert_rejected(&[&format!("bad:{line}:"), message]);
    }
}

#[test]
fn ops_lists_and_shows() {
    let scratch = Scratch::with(&[("e", TWICE)]);
    let ops = |name| scratch.refines(&["ops", name, "--encodings", "e"]);
    assert!(scratch.refines(&["ops"]).stdout.lines().any(|line| line == "add ((x (bv w)) (y (bv w))) (bv w)"));
    assert_eq!(ops("mine.").stdout, "mine.twice ((x (bv w))) (bv w)\n");
    assert!(TWICE.lines().take(2).all(|line| ops("rule.twice").stdout.contains(line)));
    assert!(ops("shl").stdout.contains("; A shift by exactly") && ops("shl").stdout.contains("(define (at-least"));
    ops("nothing").assert_rejected(&["no operation"]);
}
