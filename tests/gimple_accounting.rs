//! Everything that GCC can print or be told is modelled, or is in the table of inert things, or keeps a pair from being
//! proved. These tests go through GCC's own lists to show it.

use crate::support::Scratch;
use std::collections::BTreeSet;

const INERT: &str = include_str!("../src/read/gimple/inert.tsv");

/// `cases/gimple` and `tests/gimple.rs` show what each of these does.
const MODELLED_OPTIONS: &str = "-fwrapv -fwrapv-pointer -fstrict-overflow -fstrict-aliasing -fdelete-null-pointer-checks \
    -ffast-math -funsafe-math-optimizations -fassociative-math -freciprocal-math -ffinite-math-only -fsigned-zeros \
    -ffp-contract -frounding-math -fsignaling-nans -ftrapping-math -fexceptions -fnon-call-exceptions \
    -fdelete-dead-exceptions -ffinite-loops -fallow-store-data-races -fpic -fPIC -fsemantic-interposition";
/// These only say what is so by default.
const DEFAULTS: &str = "-fno-trapv -fallocation-dce -ffp-int-builtin-inexact -fno-strict-enums -fno-merge-all-constants \
    -fno-sanitize";

/// The attributes of functions in GCC's manual, and those that its passes add.
const ATTRIBUTES: &str = r#"access ("^0[ ]", )|alias ("g")|aligned (32)|alloc_align (1)|alloc_size (1)|always_inline|
    artificial|assume_aligned (16)|cold|const|constructor|copy (g)|deprecated|destructor|error ("no")|
    externally_visible|flatten|fn spec (". ")|format (printf, 1, 2)|gnu_inline|hot|ifunc ("g")|interrupt|leaf|malloc|
    ms_abi|naked|no_caller_saved_registers|no_icf|no_instrument_function|no_reorder|no_sanitize (1)|no_split_stack|
    no_stack_protector|noclone|noinline|noipa|nonnull|noplt|noreturn|nothrow|optimize ("O1")|
    patchable_function_entry (2)|pure|regparm (1)|retain|returns_nonnull|returns_twice|section ("s")|sentinel|simd|
    stack_protect|symver ("f@V")|target ("avx2")|target_clones ("avx2", "default")|unused|used|visibility ("hidden")|
    warn_unused_result|warning ("no")|weak|weakref|unavailable|tainted_args|no_profile_instrument_function|
    no_sanitize_address|no_sanitize_coverage|no_sanitize_thread|no_sanitize_undefined|no_stack_limit|expected_throw|
    fd_arg (1)|null_terminated_string_arg (1)|strub ("internal")|zero_call_used_regs ("all")|not_yet_invented"#;

/// It has a place, `{NAME}`, for each kind of thing that GCC's pretty-printers add to a function.
const BODY: &str = "int {name} (int * * p, struct big * q)
{
  {entry}
  int * * p_1(D) = p;
  struct big * q_9(D) = q;
  {storage} int n;
  int * r;
  int v;
  float f;

  <bb 2> {block}:
  {label}
  # .MEM_3 = VDEF <.MEM_2(D)>
  n = 1{constant};
  # VUSE <.MEM_3>
  {pointer}
  r_4 = *p_1(D);
  # VUSE <.MEM_3>
  {integer}
  v_5{name_mark} ={load} *r_4;
  {float}
  f_6 = (float) v_5;
  # .MEM_7 = VDEF <.MEM_3>
  MEM[(int *)r_4{first}] ={store} 1;
  # .MEM_8 = VDEF <.MEM_7>
  MEM[(int * *)p_1(D){second}] = 0B;
  {statement}
  {vops}
  # USE = {uses}
  # CLB = {clobbers}
  *q_9(D) = g (&n, f_6);{call}
  # VUSE <.MEM_10>
  return v_5;
}
";

/// What a place holds unless a mark is put there.
const USUAL: &[(&str, &str)] = &[("vops", "# .MEM_10 = VDEF <.MEM_8>"), ("uses", "anything"), ("clobbers", "anything")];

/// Why a change of a mark may be proved.
#[derive(Clone, Copy)]
enum Excuse {
    None,
    /// It is a claim, which may be dropped but not added.
    Claim,
    /// Its name in the table.
    Inert(&'static str),
}

/// From `gimple-pretty-print.cc` and `tree-pretty-print.cc`. None of the claims is true of `BODY`.
const MARKS: &[(&[(&str, &str)], Excuse)] = &[
    (&[("call", " [tail call]")], Excuse::Claim),
    (&[("call", " [must tail call]")], Excuse::None),
    (&[("call", " [return slot optimization]")], Excuse::Claim),
    (&[("call", " [static-chain: r_4]")], Excuse::None),
    (&[("call", " [va-arg-pack]")], Excuse::None),
    (&[("call", " [by descriptor]")], Excuse::None),
    (&[("call", " [tm-clone]")], Excuse::None),
    (&[("call", " [not yet invented]")], Excuse::None),
    (&[("load", "{v}")], Excuse::None),
    (&[("store", "{v}")], Excuse::None),
    (&[("store", "{nt}")], Excuse::None),
    (&[("name_mark", "(ab)")], Excuse::None),
    (&[("first", " clique 1 base 1"), ("second", " clique 1 base 2")], Excuse::Claim),
    (&[("entry", "# PT = null")], Excuse::Claim),
    (&[("entry", "# ALIGN = 64, MISALIGN = 0")], Excuse::Claim),
    (&[("pointer", "# PT = null { D.1 }")], Excuse::Claim),
    (&[("pointer", "# PT = not-yet-invented")], Excuse::None),
    (&[("pointer", "# ALIGN = 16, MISALIGN = 4")], Excuse::Claim),
    (&[("pointer", "# RANGE [prange] int * [1, +INF] MASK 0xffffffffffffffe0 VALUE 0x0")], Excuse::Claim),
    (&[("pointer", "# RANGE [prange] int * [4096, 8192]")], Excuse::Claim),
    (&[("integer", "# RANGE [0, 9]")], Excuse::Claim),
    (&[("integer", "# RANGE [irange] int [-INF, +INF] MASK 0xf VALUE 0x0")], Excuse::Claim),
    (&[("integer", "# RANGE [irange] UNDEFINED")], Excuse::Claim),
    (&[("float", "# RANGE [frange] float [0.0 (0x0.0p+0), +Inf]")], Excuse::Claim),
    (&[("uses", "null")], Excuse::Claim),
    (&[("clobbers", "nonlocal")], Excuse::Claim),
    (&[("statement", "# NOT_YET_INVENTED")], Excuse::None),
    (&[("statement", "n ={v} {CLOBBER};")], Excuse::Claim),
    (&[("statement", "n ={v} {CLOBBER(eol)};")], Excuse::Claim),
    (&[("statement", "n ={v} {CLOBBER(new)};")], Excuse::None),
    (&[("statement", "[LP 1] g ();")], Excuse::None),
    (&[("label", "<L1>: [non-local]")], Excuse::None),
    (&[("label", "<L1>:")], Excuse::Inert("label")),
    (&[("statement", "GIMPLE_NOP")], Excuse::Inert("GIMPLE_NOP")),
    (&[("statement", "# DEBUG v => v_5")], Excuse::Inert("DEBUG")),
    (&[("statement", "// predicted unlikely by goto predictor.")], Excuse::Inert("predicted")),
    (&[("constant", "(OVF)")], Excuse::Inert("(OVF)")),
    (&[("block", "[local count: 1073741824]")], Excuse::Inert("[count]")),
    (&[("storage", "register")], Excuse::Inert("register")),
    (&[("storage", "volatile")], Excuse::Inert("volatile")),
    (&[("vops", "# .MEM_10 = VDEF <.MEM_3>")], Excuse::Inert(".MEM")),
];

fn is_inert(kind: &str, name: &str) -> bool {
    let matches =
        |listed: &str| listed == name || listed.strip_suffix('*').is_some_and(|start| name.starts_with(start));
    INERT.lines().any(|row| match row.split('\t').collect::<Vec<_>>()[..] {
        [own, names, reason] => own == kind && !reason.is_empty() && names.split(' ').any(matches),
        _ => panic!("`{row}` is not a kind, names and a reason"),
    })
}

/// Whether each pair is proved. `function` gives the text of a side from its name, the pair's index and the side's.
fn proofs(
    scratch: &Scratch,
    count: usize,
    extra: &[&str],
    function: impl Fn(&str, usize, usize) -> String,
) -> Vec<bool> {
    let sides = (0..count).flat_map(|at| [(format!("src_{at}"), at, 0), (format!("tgt_{at}"), at, 1)]);
    scratch.write("pairs", sides.map(|(name, at, side)| function(&name, at, side)).collect::<String>());
    let report = scratch.report(&[extra, &["pairs"]].concat());
    let results: Vec<_> = report.each("function").into_iter().zip(report.each("verdict")).collect();
    let verdict = |at| &results.iter().find(|(name, _)| *name == format!("src_{at}")).expect("each has a result").1;
    (0..count).map(|at| verdict(at) == "proved").collect()
}

fn identity(name: &str, attribute: &str) -> String {
    let line = if attribute.is_empty() { String::new() } else { format!("__attribute__(({attribute}))\n") };
    format!("{line}int {name} (int x)\n{{\n  <bb 2> :\n  return x_1(D);\n}}\n")
}

#[test]
fn an_option_that_is_neither_modelled_nor_inert_blocks_every_proof() {
    let scratch = Scratch::with(&[]);
    let help = ["--help=optimizers", "--help=common"].map(|list| scratch.tool("gcc", &[list]).stdout).concat();
    let listed = help.lines().filter_map(|line| line.strip_prefix("  -f")?.split([' ', '\t', '=', '<', '[']).next());
    let names: BTreeSet<_> = listed.map(|name| name.trim_start_matches("no-")).chain(["not-yet-invented"]).collect();
    assert!(names.len() > 300, "{help}");
    let options: Vec<_> =
        names.iter().flat_map(|name| ["", "no-"].map(|no| (format!("-f{name}"), format!("-f{no}{name}")))).collect();
    let proved = proofs(&scratch, options.len(), &[], |name, at, _| {
        identity(name, &format!("optimize (\"{}\")", options[at].1))
    });
    for ((name, option), is_proved) in options.iter().zip(proved) {
        let is_modelled =
            MODELLED_OPTIONS.split(' ').any(|it| it == name) || DEFAULTS.split(' ').any(|it| it == option);
        assert_eq!(is_proved, is_modelled || is_inert("option", name), "{option}");
    }
}

#[test]
fn an_option_counts_wherever_it_is_given() {
    let pair = identity("src", "") + &identity("tgt", "");
    let scratch = Scratch::with(&[("pair", &pair), ("f.c", "int x;")]);
    assert_eq!(scratch.tool("gcc", &["-g", "-c", "-fmerge-all-constants", "f.c"]).status, 0);
    for arguments in [["--object", "f.o", "pair"], ["--gcc-flags", "-fmerge-all-constants", "pair"]] {
        scratch.report(&arguments).assert_first_reason_has("`-fmerge-all-constants` is not modelled");
    }
}

#[test]
fn only_an_inert_attribute_may_come_or_go() {
    let attributes: Vec<_> = ATTRIBUTES.split('|').map(str::trim).collect();
    // Each is added, dropped and kept.
    let has_it = [[false, true], [true, false], [true, true]];
    let function =
        |name: &str, at: usize, side: usize| identity(name, if has_it[at % 3][side] { attributes[at / 3] } else { "" });
    let proved = proofs(&Scratch::with(&[]), 3 * attributes.len(), &[], function);
    for (attribute, proved) in attributes.iter().zip(proved.chunks(3)) {
        let may_change = is_inert("attribute", attribute.split(" (").next().unwrap());
        assert_eq!(proved, [may_change, may_change, true], "{attribute}");
    }
}

#[test]
fn only_an_inert_mark_may_come_and_only_a_claim_may_go() {
    let scratch = Scratch::with(&[("f.c", "struct big { long cells[3]; } example;")]);
    assert_eq!(scratch.tool("gcc", &["-g", "-O2", "-fno-strict-aliasing", "-c", "f.c"]).status, 0);
    // Even pairs add their mark, and odd ones drop it.
    let function = |name: &str, at: usize, side: usize| {
        let mark = if at % 2 == side { &[] } else { MARKS[at / 2].0 };
        let text = mark
            .iter()
            .chain(USUAL)
            .chain(&[("name", name)])
            .fold(BODY.to_string(), |text, (place, filling)| text.replace(&format!("{{{place}}}"), filling));
        let places = MARKS.iter().flat_map(|(fillings, _)| *fillings);
        places.fold(text, |text, (place, _)| text.replace(&format!("{{{place}}}"), ""))
    };
    let proved = proofs(&scratch, 2 * MARKS.len(), &["--object", "f.o", "--timeout", "120"], function);
    let is_wrong = |((_, excuse), proved): &(&(_, Excuse), &[bool])| match *excuse {
        Excuse::None => proved[0] || proved[1],
        Excuse::Claim => proved[0],
        Excuse::Inert(name) => !(proved[0] && proved[1] && is_inert("mark", name)),
    };
    let wrong: Vec<_> =
        MARKS.iter().zip(proved.chunks(2)).filter(is_wrong).map(|((mark, _), proved)| (mark, proved)).collect();
    assert!(wrong.is_empty(), "{wrong:?}");
}
