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
    for variant in [
        &text.replace('\n', "\r\n"),
        &text.replace('\n', "\r"),
        &text.replace(" (char", "\u{a0}(char"),
        &marked,
        text.trim_end(),
    ] {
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
fn no_function_is_lost_to_stray_text() {
    let (text, other) = (dump("_2 = _1;"), dump("_2 = _1;").replace("f (", "g (").replace("(f,", "(g,"));
    let without_header = text[text.find("int f").unwrap()..].to_string();
    let edits =
        [("x)\n", "x) oops\n", "signature"), ("{\n", "{ oops\n", "in no function"), ("}\n", "} oops\n", "cut short")];
    for (whole, (from, to, cause)) in [&text, &without_header].into_iter().flat_map(|it| edits.map(|edit| (it, edit))) {
        let scratch = Scratch::with(&[("a", &(text.clone() + &other)), ("b", &(whole.replace(from, to) + &other))]);
        scratch.check(&["a", "b"]).assert_rejected(&[cause, "b:"]);
    }
    let twice = without_header.clone() + &without_header.replace("= _1;", "= 0;");
    Scratch::with(&[("a", &text), ("b", &twice)]).report(&["a", "b"]).assert_first_reason_has("two functions");
}

#[test]
fn a_structure_without_a_tag_may_be_in_a_signature() {
    let source = "typedef struct { int size; struct { short x; } at; } *handle; struct other { long pad; int size; };
        int first(handle h, union { int all; } *u) { int k = 2; return h->size * k + h->at.x + u->all; }
        handle last(handle h, int (*visit)(handle)) { int k = 1; visit(h); return h + k; }";
    let result = run(&Scratch::with(&[("f.c", source)]), &["gcc", "-O2", "-c", "f.c"]);
    assert_all_proved(&result);
    assert!(["first", "last"].iter().all(|&name| result.each("function").contains(&name.into())), "{result:#?}");
}

/// One of the lists of a report in JSON, as text.
fn listed(run: &Run, field: &str) -> String {
    serde_json::from_str::<Value>(&run.stdout).unwrap_or_else(|_| panic!("{run:#?}"))[field].to_string()
}

#[test]
fn a_break_in_the_dumps_of_a_run_is_an_error() {
    let source = format!("{MINIMUM}int other(int x) {{ int k = 2; return x * k; }}\n");
    let drop_other = "sed -i '/^;; Function other/,$d'";
    let damages = [
        ("rm *t.ssa".to_string(), "the passes before"),
        ("rm *t.optimized".into(), "the passes after"),
        ("truncate -s 200 *t.ccp1".into(), "cut short"),
        ("truncate -s 0 *t.ccp1".into(), "cut short"),
        (format!("{drop_other} *t.fixup_cfg3"), "the pass `fixup_cfg3` on `other`"),
        (format!("{drop_other} *[0-9]t.*"), "any pass on `other`"),
    ];
    for (damage, message) in damages {
        // GCC runs this around the compiler proper, which writes its dumps beside the path after `-dumpbase`.
        let wrapper = format!(
            r#""$@" || exit
            while [ $# -gt 1 ] && [ "$1" != -dumpbase ]; do shift; done
            if [ $# -gt 1 ] && cd "$(dirname "$2")" && ls *t.ssa >/dev/null 2>&1; then {damage}; fi"#
        );
        let scratch = Scratch::with(&[("f.c", &source), ("wrapper", &wrapper)]);
        let result = run(&scratch, &["gcc", "-O1", "-wrapper", "sh,wrapper", "-c", "f.c"]);
        assert!(result.status == 2 && listed(&result, "errors").contains(message), "{damage}: {result:#?}");
    }
}

#[test]
fn a_function_may_be_gone_or_come_from_elsewhere() {
    let source = r#"asm(".type raw, %function\nraw: ret\n");
        static int inlined(int x) { return x + 1; } static int unused(int x) { return x; }
        int one(int x) { return inlined(x); } int live(int x) { int k = 2; return x * k; }
        int two(int) __attribute__((alias("one")));"#;
    let files = [("f.c", source), ("empty.c", ""), ("dead.c", "static int dead(int x) { return x; }")];
    for level in ["-Og", "-O2"] {
        let result = run(&Scratch::with(&files), &["gcc", level, "-c", "f.c", "empty.c", "dead.c"]);
        let unchecked = listed(&result, "unchecked");
        assert_ne!(result.status, 2, "{result:#?}");
        assert!(["front end", "code generation", "assembly"].iter().all(|it| unchecked.contains(it)), "{result:#?}");
    }
}

#[test]
fn instrumenting_is_named_and_the_other_steps_are_checked() {
    let scratch = Scratch::with(&[("f.c", "int f(int *p, int x) { int k = 2; return x ? *p + k * x : 0; }\n")]);
    let passes = [("-fsanitize=address", "asan"), ("-fsanitize=undefined", "ubsan"), ("--coverage", "profile")];
    for (option, pass) in passes {
        let result = run(&scratch, &["gcc", "-O1", option, "-c", "f.c"]);
        let verdicts = result.each("verdict");
        assert!(listed(&result, "unchecked").contains(&format!("instrumentation by {pass}")), "{result:#?}");
        assert!(verdicts.contains(&"proved".into()) && !verdicts.contains(&"refuted".into()), "{result:#?}");
    }
}

#[test]
fn the_line_that_an_unsupported_step_cites_can_be_saved() {
    let scratch = Scratch::with(&[("f.c", "int f(int x) { int k = 2; asm(\"\" : \"+r\"(x)); return x * k; }\n")]);
    let arguments = ["run", "--format", "json", "--save-failures", "saved", "--", "gcc", "-O1", "-c", "f.c"];
    let result = scratch.tool(env!("CARGO_BIN_EXE_refines"), &arguments);
    let reason = result.each("reason")[0].as_str().unwrap().to_string();
    let line: usize = reason.trim_end_matches(')').rsplit(':').next().unwrap().parse().unwrap();
    let saved = std::fs::read_dir(scratch.path("saved")).unwrap();
    let mut texts = saved.map(|file| std::fs::read_to_string(file.unwrap().path()).unwrap());
    assert!(texts.any(|text| text.lines().nth(line - 1).is_some_and(|it| it.contains("__asm__"))), "{reason}");
}

#[test]
fn a_folder_is_told_what_it_leaves_out() {
    let scratch = Scratch::with(&[("f.c.034t.ccp1", &dump("_2 = _1 + _1;")), ("f.c.039t.fre1", &dump("_2 = _1 * 2;"))]);
    let result = scratch.report(&["."]);
    let unchecked = listed(&result, "unchecked");
    assert_all_proved(&result);
    assert!(unchecked.contains("before `ccp1` on `f`") && unchecked.contains("after `fre1` on `f`"), "{unchecked}");
}

#[test]
fn a_long_table_is_read_at_every_offset() {
    let entries: Vec<_> = (0..300).map(|at| (at * 1001).to_string()).collect();
    let source = format!(
        "static const int table[] = {{{}}};
         int f(void) {{ int a = 63, b = 64, c = 299; return table[a] + 2 * table[b] + 4 * table[c]; }}",
        entries.join(",")
    );
    assert_all_proved(&run(&Scratch::with(&[("f.c", &source)]), &["gcc", "-O2", "-c", "f.c"]));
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
        (&deep, "nested more than 100 deep"),
        ("_2 = (<unnamed-signed:129>) _1;", "more than 128 bits"),
        ("_2 = VIEW_CONVERT_EXPR<vector(2048) char>(_1);", "more than 1024 lanes"),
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
