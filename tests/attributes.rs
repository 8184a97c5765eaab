//! Holds the treatment of attributes, metadata, intrinsics and library functions against LLVM's own tables.

use crate::support::Scratch;
use regex_lite::Regex;
use serde_json::Value;
use std::collections::{BTreeMap, HashMap};
use std::fmt::Write;

const TREATMENTS: &str = include_str!("../src/read/llvm/lower/treatments.tsv");
const INTRINSIC_EFFECTS: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/src/read/llvm/lower/intrinsic_effects.tsv");

const DECLARATIONS: &str = r#"
declare ptr @takes.ptr(ptr)
declare i32 @takes.i32(i32)
declare float @takes.float(float)
!0 = !{}
!1 = !{i64 8}
!2 = !{i32 1, i32 5}
!3 = !{!"root"}
!4 = !{!"int", !3, i64 0}
!5 = !{!4, !4, i64 0}
!6 = distinct !{!6}
!7 = distinct !{!7, !6}
!8 = !{!7}
!9 = !{ptr @takes.ptr}
"#;

/// A file of LLVM 22's headers.
fn llvm_table(path: &str) -> String {
    let run = Scratch::with(&[]).tool("llvm-config-22", &["--includedir"]);
    let path = format!("{}/llvm/{path}", run.stdout.trim());
    std::fs::read_to_string(&path).unwrap_or_else(|error| panic!("{path}: {error}; scripts/test installs it"))
}

fn captures<'t, const N: usize>(pattern: &str, text: &'t str) -> Vec<[&'t str; N]> {
    Regex::new(pattern).unwrap().captures_iter(text).map(|found| found.extract().1).collect()
}

/// The class of `name`, and in which direction it may change.
fn treatment(places: &[&str], name: &str) -> (&'static str, &'static str) {
    let rows =
        TREATMENTS.lines().filter(|line| !line.starts_with('#')).map(|line| line.split('\t').collect::<Vec<_>>());
    let rows: Vec<_> = rows.filter(|row| places.contains(&row[0])).collect();
    assert!(rows.iter().all(|row| row.len() == 5 && row[4].ends_with('.')), "every row gives its reason");
    let starts = |listed: &str| listed.split_once('*').is_some_and(|(start, _)| name.starts_with(start));
    let by_name = rows.iter().find(|row| row[3].split(' ').any(|listed| listed == name));
    let row = by_name.or_else(|| rows.iter().find(|row| row[3].split(' ').any(starts)));
    row.map_or(("opaque", "neither"), |row| (row[1], row[2]))
}

/// One file of pairs, with what is expected of each.
#[derive(Default)]
struct Pairs {
    text: String,
    /// Whether the pair must be proved or must not, and what it is.
    expected: Vec<(bool, String)>,
}

impl Pairs {
    /// `template` is a function `@NAME` with a `HOLE`, which `spelled` fills on one side or on both.
    fn add_and_drop(&mut self, template: &str, spelled: &str, (class, may_be): (&str, &str)) {
        for (change, sides) in [("added", ["", spelled]), ("dropped", [spelled, ""]), ("kept", [spelled; 2])] {
            let is_allowed = [change, "both"].contains(&may_be);
            let is_proved = match class {
                "unsupported" => false,
                // Whether it is proved depends on whether it makes sense in this place.
                "modelled" if is_allowed || change == "kept" => continue,
                _ => is_allowed || change == "kept",
            };
            for (prefix, filling) in ["src", "tgt"].into_iter().zip(sides) {
                let name = format!("{prefix}_{}", self.expected.len());
                self.text += &template.replace("NAME", &name).replace("HOLE", filling);
            }
            self.expected.push((is_proved, format!("`{spelled}` is {change} in\n{template}")));
        }
    }

    fn verdicts(&self) -> Vec<Value> {
        let run = Scratch::with(&[("f.ll", &(self.text.clone() + DECLARATIONS))]).report(&["f.ll", "--unroll", "1"]);
        let results = run.json()["results"].as_array().unwrap().clone();
        assert_eq!(results.len(), self.expected.len());
        results
    }

    fn assert_as_expected(&self) {
        let wrong = self.verdicts().into_iter().zip(&self.expected).filter(|(result, (is_proved, _))| {
            ["proved", "bounded"].iter().any(|verdict| result["verdict"] == *verdict) != *is_proved
        });
        let wrong: Vec<_> =
            wrong.map(|(result, (_, what))| format!("{} {}: {what}", result["verdict"], result["reason"])).collect();
        assert!(wrong.is_empty(), "{}", wrong.join("\n"));
    }
}

/// The last of the places in a [`forwarder`].
const ON_CALL: usize = 5;

/// A function that passes its argument on and returns the result, with a hole at one of its numbered places. No promise
/// about it or its callee is true, but for one of progress unless it `spins`.
fn forwarder(ty: &str, place: usize, spins: bool) -> String {
    let hole = |at: usize| if at == place { "HOLE" } else { "" };
    let [result, parameter, function, returned, argument, call] = std::array::from_fn(hole);
    let end = if spins { "br label %spin\nspin:\n  br label %spin".into() } else { format!("ret {ty} %r") };
    format!(
        "define {result} {ty} @NAME({ty} {parameter} %x) {function} {{
  %r = call {returned} {ty} @takes.{ty}({ty} {argument} %x) {call}
  {end}
}}\n"
    )
}

/// An attribute with arguments that fit it, and a type that it applies to.
fn example(class: &str, name: &str) -> (String, &'static str) {
    let (arguments, ty) = match (class, name) {
        (_, "range") => ("(i32 1, 5)", "i32"),
        (_, "nofpclass") => ("(nan)", "float"),
        (_, "initializes") => ("((0, 4))", "ptr"),
        (_, "allockind") => ("(\"alloc,zeroed\")", "ptr"),
        (_, "allocsize") => ("(1)", "ptr"),
        (_, "memory" | "captures") => ("(none)", "ptr"),
        (_, "uwtable") => ("", "ptr"),
        (_, "align") => (" 8", "ptr"),
        (_, "zeroext" | "signext" | "noext" | "allocalign") => ("", "i32"),
        ("IntAttr", _) => ("(8)", "ptr"),
        ("TypeAttr", _) => ("(i64)", "ptr"),
        ("StrBoolAttr", _) => ("=\"true\"", "ptr"),
        ("ComplexStrAttr", _) => ("=\"preserve-sign\"", "ptr"),
        _ => ("", "ptr"),
    };
    (format!("{name}{arguments}"), ty)
}

#[test]
fn no_attribute_comes_or_goes_unless_the_table_says_why() {
    let table = llvm_table("IR/Attributes.td");
    let mut attributes = captures(r#"def \w+\s*:\s*(\w+Attr)<"([^"]+)"([^>]*)>"#, &table);
    assert!(attributes.len() > 100);
    let anywhere = "FnAttr ParamAttr RetAttr";
    attributes.extend([["EnumAttr", "invented_later", anywhere], ["StrBoolAttr", "invented-later", anywhere]]);
    let mut pairs = Pairs::default();
    for [class, name, properties] in attributes {
        let name = if class.contains("Str") { format!("\"{name}\"") } else { name.into() };
        let properties = if properties.is_empty() { "FnAttr" } else { properties };
        let (spelled, ty) = example(class, &name);
        for (property, places, holes) in [
            ("RetAttr", &["value"][..], [0, 3]),
            ("ParamAttr", &["value"], [1, 4]),
            ("FnAttr", &["function", "entry"], [2, ON_CALL]),
        ] {
            for hole in holes.into_iter().filter(|_| properties.contains(property)) {
                let (class, may_be) = match treatment(places, &name) {
                    // On a call, what may only be added is opaque.
                    (class, "added") if hole == ON_CALL => (class, "neither"),
                    listed => listed,
                };
                pairs.add_and_drop(&forwarder(ty, hole, name == "mustprogress"), &spelled, (class, may_be));
            }
        }
    }
    pairs.assert_as_expected();
}

#[test]
fn no_metadata_comes_or_goes_unless_the_table_says_why() {
    let table = llvm_table("IR/FixedMetadataKinds.def");
    let mut kinds = captures(r#"LLVM_FIXED_MD_KIND\(MD_\w+,\s*"([^"]+)""#, &table);
    assert!(kinds.len() > 40);
    kinds.push(["invented.later"]);
    let mut pairs = Pairs::default();
    for [kind] in kinds {
        let (node, ty) = match kind {
            "range" => ("!2", "i32"),
            "tbaa" => ("!5", "ptr"),
            "alias.scope" | "noalias" => ("!8", "ptr"),
            "callees" => ("!9", "ptr"),
            "align" | "dereferenceable" | "dereferenceable_or_null" => ("!1", "ptr"),
            _ => ("!0", "ptr"),
        };
        // A scope claims nothing until another access names it.
        let other = match kind {
            "alias.scope" => ", !noalias !8",
            "noalias" => ", !alias.scope !8",
            _ => "",
        };
        for hole in 0..5 {
            let [function, load, store, call, exit] = std::array::from_fn(|at| if at == hole { "HOLE" } else { "" });
            let template = format!(
                "define {ty} @NAME(ptr %p, ptr %q, ptr %f) {function} {{
  store i8 0, ptr %q {other}
  %v = load {ty}, ptr %p {load}
  store {ty} %v, ptr %f {store}
  %r = call {ty} %f({ty} %v) {call}
  ret {ty} %r {exit}
}}\n"
            );
            let (comma, place) = if hole == 0 { ("", "attachment") } else { (",", "instruction") };
            pairs.add_and_drop(&template, &format!("{comma} !{kind} {node}"), treatment(&[place], kind));
        }
    }
    pairs.assert_as_expected();
}

#[test]
fn no_loop_property_comes_or_goes_unless_the_table_says_why() {
    let mut pairs = Pairs::default();
    let template = "define void @NAME() {\n  br label %spin\nspin:\n  br label %spin HOLE\n}\n";
    for name in ["mustprogress", "parallel_accesses", "unroll.disable", "isvectorized", "invented.later"] {
        let name = format!("llvm.loop.{name}");
        pairs.add_and_drop(template, &format!(", !llvm.loop !{{!6, !{{!\"{name}\"}}}}"), treatment(&["loop"], &name));
    }
    pairs.assert_as_expected();
}

#[test]
fn what_llvm_may_know_of_a_library_function_is_never_refuted() {
    let table = llvm_table("Analysis/TargetLibraryInfo.td");
    let mut names = captures(r#"TargetLibCall<\s*"([^"]+)""#, &table);
    assert!(names.len() > 500);
    names.insert(0, ["stranger"]);
    let mut pairs = Pairs::default();
    for (number, [name]) in names.into_iter().enumerate() {
        writeln!(pairs.text, "declare void @\"{name}\"()").unwrap();
        for (prefix, promise) in [("src", ""), ("tgt", "nounwind")] {
            writeln!(pairs.text, "define void @{prefix}_{number}() {{ call void @\"{name}\"() {promise} ret void }}")
                .unwrap();
        }
        pairs.expected.push((false, name.into()));
    }
    let refuted =
        pairs.verdicts().into_iter().zip(&pairs.expected).filter(|(result, _)| result["verdict"] == "refuted");
    assert_eq!(refuted.map(|(_, (_, name))| name).collect::<Vec<_>>(), ["stranger"]);
}

/// The verdict and the reason for `@f`, whose declarations differ between the sides.
fn with_declarations(declarations: [&str; 2], body: &str) -> (Value, String) {
    let [before, after] =
        declarations.map(|declarations| format!("{declarations}\ndefine ptr @f(ptr %p, i64 %n) {{\n{body}\n}}\n"));
    let report =
        Scratch::with(&[("a.ll", &before), ("b.ll", &after)]).report(&["a.ll", "b.ll", "--function", "f"]).json();
    (report["results"][0]["verdict"].clone(), report["results"][0].to_string())
}

#[test]
fn an_allocator_may_lose_its_claims_but_not_gain_one() {
    let declare = |kind: &str| format!("declare ptr @grab(i64, i64) allockind(\"{kind}\") allocsize(0)");
    let body = "%a = call ptr @grab(i64 4, i64 %n)\nstore i32 1, ptr %a, align 1\nret ptr %a";
    let (plain, aligned) = (declare("alloc,uninitialized"), declare("alloc,uninitialized,aligned"));
    assert_eq!(with_declarations([&aligned, &plain], body).0, "proved");
    let (verdict, result) = with_declarations([&plain, &declare("alloc,zeroed")], body);
    assert!(verdict == "refuted" && result.contains("zeroed"), "{result}");
    assert_eq!(with_declarations([&plain, &plain.replace("size(0)", "size(1)")], body).0, "refuted");
}

#[test]
fn malloc_may_gain_only_what_is_true_of_it() {
    let body = "%a = call ptr @malloc(i64 %n)\nret ptr %a";
    let inferred = r#"declare ptr @malloc(i64) allockind("alloc,uninitialized") allocsize(0) "alloc-family"="malloc""#;
    assert_eq!(with_declarations(["declare ptr @malloc(i64)", inferred], body).0, "proved");
    assert_eq!(with_declarations([inferred, &inferred.replace("uninitialized", "zeroed")], body).0, "unknown");
}

#[test]
fn a_metadata_operand_is_compared_by_its_contents() {
    let module =
        |nodes: &str| format!("declare i1 @llvm.type.test(ptr, metadata) nounwind willreturn memory(none)\n{nodes}");
    let body = "%c = call i1 @llvm.type.test(ptr %p, metadata !0)\n%r = select i1 %c, ptr %p, ptr null\nret ptr %r";
    let before = module("!0 = !{!1, i32 1}\n!1 = !{!\"A\"}");
    assert_eq!(with_declarations([&before, &module("!0 = !{!7, i32 1}\n!7 = !{!\"\\41\"}")], body).0, "proved");
    assert_eq!(with_declarations([&before, &module("!0 = !{!1, i32 1}\n!1 = !{!\"B\"}")], body).0, "unknown");
}

/// The cases of one of the functions in `IntrinsicImpl.inc` that give a set of attributes.
fn attribute_sets<'t>(table: &'t str, function: &str) -> HashMap<&'t str, &'t str> {
    let body = table.split_once(&format!("static AttributeSet {function}")).unwrap().1.split_once("\n}").unwrap().0;
    body.split("  case ").skip(1).filter_map(|case| case.split_once(':')).collect()
}

/// What follows the start of a table's definition.
fn array<'t>(table: &'t str, name: &str) -> &'t str {
    table.split_once(&format!(" {name}[] = {{")).unwrap().1.split_once("};").unwrap().0
}

fn deed_letters(set: &str) -> String {
    let mut letters = String::new();
    let kinds = [
        (&["ArgMem"][..], 'a'),
        (&["Other", "ErrnoMem"], 'o'),
        (&["InaccessibleMem", "TargetMem0", "TargetMem1"], 'h'),
    ];
    for (kinds, read) in kinds {
        for (others, letter) in [(["NoModRef", "Mod"], read), (["NoModRef", "Ref"], read.to_ascii_uppercase())] {
            let says = |kind: &str, access: &str| {
                [',', '\n'].iter().any(|end| set.contains(&format!(" {kind}: {access}{end}")))
            };
            letters.extend(kinds.iter().any(|kind| !others.iter().any(|access| says(kind, access))).then_some(letter));
        }
    }
    let has = |name: &str| set.contains(&format!("::{name})"));
    let denials = ["NoUnwind", "WillReturn", "NoFree", "NoSync", "NoCallback", "Speculatable"];
    letters.extend(denials.into_iter().zip("unfsrb".chars()).filter(|(name, _)| !has(name)).map(|(_, letter)| letter));
    letters.extend([("Convergent", 'c'), ("NoDuplicate", 'd')].into_iter().filter(|it| has(it.0)).map(|it| it.1));
    letters
}

fn argument_letters(set: &str) -> String {
    let meanings = [("CaptureInfo::none", "k"), ("ReadNone", "rw"), ("WriteOnly", "r"), ("ReadOnly", "w")];
    meanings.into_iter().filter(|(name, _)| set.contains(name)).map(|(_, letters)| letters).collect()
}

/// The columns after the name, for each intrinsic.
fn effects_of_intrinsics(table: &str) -> BTreeMap<&str, String> {
    let [functions, arguments] =
        ["getIntrinsicFnAttributeSet", "getIntrinsicArgAttributeSet"].map(|it| attribute_sets(table, it));
    let [slots, lists] =
        ["ArgAttrIdTable", "ArgAttributesInfoTable"].map(|it| captures(r"\{(\d+), (\d+)\}", array(table, it)));
    let list = |&[start, count]: &[&str; 2]| {
        let mut letters = Vec::new();
        for [slot, set] in &slots[start.parse().unwrap()..][..count.parse().unwrap()] {
            // The first slot is the result's.
            if let Some(at) = slot.parse::<usize>().unwrap().checked_sub(1) {
                letters.resize(at, String::new());
                letters.push(argument_letters(arguments[set]));
            }
        }
        letters.join(",").trim_end_matches(',').to_string()
    };
    let lists: Vec<_> = lists.iter().map(list).collect();
    let deeds: HashMap<_, _> = functions.iter().map(|(&id, set)| (id, deed_letters(set))).collect();
    let rows = array(table, "IntrinsicsToAttributesMap").lines().filter_map(|line| {
        let [function, _, _, _, list, _, name] = line.split_whitespace().collect::<Vec<_>>()[..] else { return None };
        let deeds = deeds.get(function).cloned().unwrap_or_else(|| deed_letters(""));
        let columns = format!("\t{deeds}\t{}", lists[list.trim_end_matches(',').parse::<usize>().unwrap()]);
        Some((name.strip_prefix("llvm.")?, columns.trim_end().to_string()))
    });
    rows.collect()
}

/// With `REFINES_BLESS` set, this writes the file.
#[test]
fn the_effects_of_intrinsics_are_those_that_llvm_gives_them() {
    let table = llvm_table("IR/IntrinsicImpl.inc");
    let effects = effects_of_intrinsics(&table);
    assert!(effects.len() > 10_000);
    // A name with types after it belongs to its longest start that is an intrinsic, and `/` sorts just after `.`.
    let mut starts: BTreeMap<_, _> = effects.iter().map(|(name, columns)| (name.to_string(), columns)).collect();
    for name in effects.keys() {
        let enclosing = name.rmatch_indices('.').find_map(|(at, _)| effects.get(&name[..at]));
        starts.extend(enclosing.map(|columns| (format!("{name}/"), columns)));
    }
    let mut text = String::from(
        "# Written by tests/attributes.rs from LLVM 22's tables. A row holds from its name up to the next row's.
# It may read (a, o, h) or write (A, O, H) argument, other or hidden memory, (u)nwind, (n)ever return, (f)ree,
# (s)ynchronise, (r)ecurse or have U(b); it is (c)onvergent, or no(d)uplicate.
# Then, by argument: it does not (k)eep, (r)ead or (w)rite it.\n",
    );
    let mut last = None;
    for (name, columns) in starts.into_iter().filter(|&(_, columns)| last.replace(columns) != Some(columns)) {
        writeln!(text, "{name}{columns}").unwrap();
    }
    if std::env::var_os("REFINES_BLESS").is_some() {
        std::fs::write(INTRINSIC_EFFECTS, &text).unwrap();
    }
    assert!(std::fs::read_to_string(INTRINSIC_EFFECTS).unwrap() == text, "run this test with REFINES_BLESS=1");
}
