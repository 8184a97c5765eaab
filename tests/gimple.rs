//! GCC's dumps as users bring them, and `refines run` with the system's GCC.

use crate::support::{Run, Scratch};
use serde_json::Value;
use std::process::Command;

const MINIMUM: &str = "int least(int a, int b) { int r; if (a < b) r = a; else r = b; return r + 0 * a; }\n";
const RECORD: &str = "typedef struct { char tag; int value; } item;
int get(item *p, int c) { int k = 2; return p->value + k * c; }\n";

fn dump(statement: &str) -> String {
    format!(
        "\n;; Function f (f, funcdef_no=0, decl_uid=1, cgraph_uid=1, symbol_order=0)\n\n\
         int f (char x)\n{{\n  int _1;\n  int _2;\n\n  <bb 2> :\n  _1 = (int) x_3(D);\n  {statement}\n  return _2;\n\n}}\n"
    )
}

fn run(scratch: &Scratch, command: &[&str]) -> Run {
    let mut refines = Command::new(env!("CARGO_BIN_EXE_refines"));
    Run::of(
        refines.args(["run", "--format", "json", "--timeout", "120", "--"]).args(command).current_dir(scratch.path("")),
    )
}

fn compile(scratch: &Scratch, arguments: &[&str]) {
    assert_eq!(scratch.tool("gcc", &[&["-O2", "-c", "f.c"], arguments].concat()).status, 0);
}

fn file_names(scratch: &Scratch) -> Vec<String> {
    let entries = std::fs::read_dir(scratch.path("")).unwrap();
    let mut names: Vec<_> = entries.map(|entry| entry.unwrap().file_name().into_string().unwrap()).collect();
    names.sort();
    names
}

#[track_caller]
fn assert_all_proved(run: &Run) {
    assert!(run.status == 0 && run.each("method").iter().any(|method| method != "identical"), "{run:#?}");
    assert!(run.each("vacuous").iter().all(Value::is_null), "{run:#?}");
}

#[test]
fn run_leaves_the_files_that_the_command_makes_and_no_others() {
    let arguments = ["-O2", "-MD", "-MF", "f.deps", "-c", "f.c", "-o", "out.o"];
    let [plain, checked] = [(); 2].map(|()| Scratch::with(&[("f.c", MINIMUM)]));
    assert_eq!(plain.tool("gcc", &arguments).status, 0);
    let result = run(&checked, &[&["gcc"], &arguments[..]].concat());
    assert_all_proved(&result);
    assert!(result.each("step").contains(&"phiopt1".into()), "{result:#?}");
    assert_eq!(file_names(&checked), file_names(&plain));
    for name in file_names(&plain) {
        assert_eq!(std::fs::read(checked.path(&name)).unwrap(), std::fs::read(plain.path(&name)).unwrap(), "{name}");
    }
}

#[test]
fn run_checks_each_source_of_a_link() {
    let scratch = Scratch::with(&[("f.c", MINIMUM), ("main.c", "int main(void) { int zero = 0; return zero; }\n")]);
    let result = run(&scratch, &["gcc", "-O2", "f.c", "main.c", "-lm", "-o", "program"]);
    assert_all_proved(&result);
    assert!(["f.c", "main.c"].iter().all(|&file| result.each("file").contains(&file.into())));
    assert_eq!(scratch.tool("./program", &[]).status, 0);
}

#[test]
fn run_says_why_it_cannot_check() {
    let scratch = Scratch::with(&[("f.c", MINIMUM), ("broken.c", "int f( {\n")]);
    run(&scratch, &["gcc", "-c", "broken.c"]).assert_rejected(&["broken.c:1", "`gcc` failed"]);
    run(&scratch, &["gcc", "-O2", "-flto", "-c", "f.c"]).assert_rejected(&["-flto"]);
    run(&scratch, &["gcc", "-E", "f.c"]).assert_rejected(&["optimises nothing"]);
    run(&scratch, &["missing-gcc-12", "-c", "f.c"]).assert_rejected(&["could not be run"]);
}

#[test]
fn run_knows_tables_statics_and_attributes() {
    let source = r#"
        extern int weigh(int) __attribute__((const));
        extern void stop(void) __attribute__((noreturn));
        static const struct { const char *name; short size; } kinds[] = {{"one", 3}, {"two", 5}};
        static int never_written = 6;
        enum { OFF, ON } state;
        int folded(void) { int at = 1; return kinds[at].size + kinds[at].name[1] + never_written + (state == ON); }
        int local_table(void) { static const char steps[] = {4, 9}; int at = 1; return steps[at]; }
        int table(unsigned k) {
            switch (k) { case 0: return 7; case 1: return 2; case 2: return 90; case 3: return 11; case 4: return 5; }
            return 0;
        }
        int twice(int x) { return weigh(x) - weigh(x); }
        int guarded(int x) { if (x < 0) stop(); return x < 0 ? 1 : 2; }
        int shadows(int x) { { unsigned i = x; x = i >> 1; } { long i = x; return i >> 31; } }
        int nameless(int x) { struct { int a; union { int b; char c; }; } s = {x, {2}}; return s.a + s.c; }"#;
    assert_all_proved(&run(&Scratch::with(&[("f.c", source)]), &["gcc", "-O2", "-c", "f.c"]));
}

#[test]
fn a_local_variable_keeps_its_alignment_within_a_compilation() {
    let source = "void use(char *, long);
        void f(void) { char wide[8] __attribute__((aligned(64))); use(wide, (long)wide & 63); int k = 2; use(0, k); }";
    assert_all_proved(&run(&Scratch::with(&[("f.c", source)]), &["gcc", "-O2", "-c", "f.c"]));
}

#[test]
fn a_step_that_inlines_is_not_a_pair() {
    let scratch = Scratch::with(&[("f.c", "static int g(int x) { return x + 1; }\nint f(int x) { return g(x); }\n")]);
    let result = run(&scratch, &["gcc", "-O2", "-c", "f.c"]);
    let at = result.each("step").iter().position(|step| step == "einline").unwrap();
    assert!(result.each("reason")[at].as_str().unwrap().contains("not a pair") && result.status == 3, "{result:#?}");
}

#[test]
fn vectorising_is_one_step() {
    let source = "void f(unsigned *restrict d, unsigned *restrict s) {
        for (int i = 0; i < 8; i++) d[i] = s[i] > 4 ? s[i] - 2 : 9; }\n";
    let scratch = Scratch::with(&[("f.c", source)]);
    compile(&scratch, &["-ftree-vectorize", "-fdisable-tree-cunrolli", "-fdump-tree-all-alias"]);
    let result = scratch.report(&["--unroll", "9", "."]);
    let steps = result.each("step");
    assert!(steps.contains(&"vect".into()) && !steps.contains(&"ifcvt".into()), "{steps:?}");
    assert_all_proved(&result);
}

#[test]
fn every_form_of_dump_gives_the_same_steps() {
    let steps = ["", "-uid", "-vops-blocks", "-lineno", "-details"].map(|form| {
        let scratch = Scratch::with(&[("f.c", MINIMUM)]);
        compile(&scratch, &["-g", &format!("-fdump-tree-all{form}")]);
        let result = scratch.report(&["."]);
        assert_all_proved(&result);
        let changes = result.each("step").into_iter().zip(result.each("method")).filter(|(_, how)| how != "identical");
        changes.map(|(step, _)| step).collect::<Vec<_>>()
    });
    assert!(steps.iter().all(|own| *own == steps[0]), "{steps:?}");
}

#[test]
fn layouts_come_from_the_object_file() {
    let scratch = Scratch::with(&[("f.c", RECORD)]);
    compile(&scratch, &["-g", "-fdump-tree-all"]);
    scratch.report(&["."]).assert_first_reason_has("--object");
    assert_all_proved(&scratch.report(&["--object", "f.o", "."]));
    scratch.check(&["--object", "f.c", "."]).assert_rejected(&["f.c", "not an ELF object"]);
    compile(&scratch, &[]);
    scratch.check(&["--object", "f.o", "."]).assert_rejected(&["compile it with -g"]);
}

#[test]
fn a_series_names_the_guilty_pass() {
    let scratch = Scratch::with(&[
        ("f.c.021t.ssa", &dump("_2 = _1 + _1;")),
        ("f.c.034t.ccp1", &dump("_2 = _1 + _1;")),
        ("f.c.099t.fre1", &dump("_2 = _1 * 2;")),
        ("f.c.100t.dom2", &dump("_2 = _1 * 3;")),
    ]);
    let result = scratch.report(&["."]);
    assert_eq!(result.each("step"), ["fre1", "dom2"]);
    assert_eq!(result.each("verdict"), ["proved", "refuted"]);
}

#[test]
fn options_are_assumed_and_can_be_given() {
    let scratch = Scratch::with(&[("a", &dump("_2 = _1 >> 8;")), ("b", &dump("_2 = 0;"))]);
    let assumed = scratch.report(&["a", "b"]);
    assert!(assumed.status == 1 && assumed.stdout.contains("-fsigned-char"), "{assumed:#?}");
    assert_eq!(scratch.check(&["--gcc-flags", "-funsigned-char", "a", "b"]).status, 0);
}

#[test]
fn line_endings_and_marks_change_nothing() {
    let text = dump("_2 = _1 * 2;");
    let marked = format!("\u{feff}{}", text.trim_start());
    for variant in [&text.replace('\n', "\r\n"), &marked, text.trim_end()] {
        assert_all_proved(&Scratch::with(&[("a", variant), ("b", &dump("_2 = _1 + _1;"))]).report(&["a", "b"]));
    }
}

#[test]
fn a_dump_that_is_cut_short_says_so() {
    let text = dump("_2 = _1;");
    for end in ["int f (", "  <bb", "  return"] {
        let scratch = Scratch::with(&[("a", &text), ("b", &text[..text.find(end).unwrap()])]);
        scratch.check(&["a", "b"]).assert_rejected(&["cut short", "b:"]);
    }
}

#[test]
fn what_is_not_understood_is_named() {
    let deep = format!("_2 = {}_1;", "*".repeat(100_000));
    let statements = [
        ("_2 = _1 <=> _1;", "`<=>`"),
        ("_2 = _1 + ;", "the line `_2 = _1 + ;`"),
        ("_2 = _9;", "`_9`"),
        ("_2 = x_3(D);", "i8 in place of i32"),
        ("_2 = BIT_FIELD_REF <_1, 32, 8>;", "not within its value"),
        ("_2 = _1;\n  # SURPRISE 4", "SURPRISE"),
        (&deep, "the line"),
    ];
    for (statement, reason) in statements {
        let result = Scratch::with(&[("a", &dump("_2 = _1;")), ("b", &dump(statement))]).report(&["a", "b"]);
        assert_eq!(result.each("verdict"), ["unsupported"]);
        result.assert_first_reason_has(reason);
    }
}

#[test]
fn ordinary_files_give_neither_a_refutation_nor_a_vacuous_proof() {
    let files = [
        ("static int nextID; int f(void) { nextID = 5; int t = 2; return nextID + t; }", "-O2"),
        (
            "unsigned long strlen(const char *); int f(void) { const char *s = \"abc\"; return strlen(s); }",
            "-fno-builtin-printf",
        ),
    ];
    for (text, option) in files {
        let found = run(&Scratch::with(&[("f.c", text)]), &["gcc", "-O2", option, "-c", "f.c"]);
        assert!(found.each("verdict").iter().all(|verdict| verdict != "refuted"), "{}", found.stdout);
        assert!(found.each("vacuous").iter().all(Value::is_null), "{}", found.stdout);
    }
}

/// Checks the function `name` of `source`, as its first dump has it, against itself with `edit` applied.
fn edited(file: &str, source: &str, name: &str, edit: impl Fn(&str) -> String) -> Run {
    let scratch = Scratch::with(&[(file, source)]);
    let dump = "-fdump-tree-ssa-uid-alias-vops-blocks=before";
    assert_eq!(scratch.tool("gcc", &["-O2", "-g", "-c", dump, file, "-o", "f.o"]).status, 0);
    let (before, first) = (scratch.read("before"), "f.c.021t.ssa");
    assert_ne!(edit(&before), before);
    scratch.write(first, &before);
    scratch.write("f.c.034t.ccp1", edit(&before));
    scratch.report(&["--object", "f.o", "--function", name, "."])
}

/// The words of `text` that start with `start`.
fn words<'a>(text: &'a str, start: &str) -> Vec<&'a str> {
    text.split([' ', '&', ';', '\n']).filter(|word| word.starts_with(start)).collect()
}

#[test]
fn a_static_variable_whose_address_is_in_a_table_is_no_constant() {
    let source = format!(
        "static int level; void take(int **);
         void give(void) {{ int *all[] = {{{}}}; take(all); }}
         int get(void) {{ return level; }}",
        "&level, ".repeat(80)
    );
    let fold = |dump: &str| {
        let load = dump.lines().find(|line| line.contains(" = levelD.")).unwrap();
        let at = dump[..dump.find(load).unwrap()].rfind("  # VUSE").unwrap();
        let rest = dump[at..].split_once('\n').unwrap().1.replacen(words(load, "levelD.")[0], "0", 1);
        dump[..at].to_string() + &rest
    };
    assert_eq!(edited("f.c", &source, "get", fold).each("verdict"), ["refuted"]);
}

#[test]
fn uids_tell_apart_what_has_one_name_in_cpp() {
    let source = "namespace a { extern int n; } namespace b { extern int n; } void ring(int); void ring(unsigned);
        extern \"C\" void call() { ring(1); ring(1u); }
        extern \"C\" void store() { a::n = 1; b::n = 2; }";
    for (function, start) in [("call", "ringD."), ("store", "nD.")] {
        let confuse = |dump: &str| dump.replace(words(dump, start)[1], words(dump, start)[0]);
        assert_eq!(edited("f.cc", source, function, confuse).each("verdict"), ["refuted"]);
    }
}

#[test]
fn what_gcc_notes_of_ordinary_code_is_proved() {
    let source = "struct cell { struct cell *next; long weight[3]; };
        struct cell make(int); int visit(long *); void *malloc(unsigned long);
        __attribute__((noinline)) static int twice(int x) { return x + x; }
        int pure_twice(int x) { return twice(x) - twice(x); }
        int tail(struct cell *c) { return visit(c->next->weight); }
        int local(int k) { long own[2] = {k, 1}; return visit(own); }
        long slot(int k) { struct cell c = make(k); return c.weight[0]; }
        long *heap(long *restrict from) { long *to = malloc(8); if (to) *to = *from; return to; }";
    assert_all_proved(&run(&Scratch::with(&[("f.c", source)]), &["gcc", "-O2", "-fno-ipa-vrp", "-c", "f.c"]));
}
