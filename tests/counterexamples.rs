//! What a counterexample says: its values, its blame and its suggestion.

use crate::support;
use crate::support::{Run, Scratch, pair};
use serde_json::{Value, json};

fn found(name: &str, text: &str) -> Value {
    let run = Scratch::with(&[(name, text)]).report(&[name]);
    assert_eq!(run.each("verdict"), ["refuted"], "{run:#?}");
    run.each("counterexample").remove(0)
}

fn llvm(signature: &str, before: &str, after: &str) -> String {
    let (result, parameters) = signature.split_once('(').unwrap();
    format!("define {result} @src({parameters} {{\n{before}\n}}\ndefine {result} @tgt({parameters} {{\n{after}\n}}\n")
}

fn values(list: &Value) -> Vec<&str> {
    list.as_array().unwrap().iter().map(|named| named["value"].as_str().unwrap()).collect()
}

#[track_caller]
fn assert_blames(found: &Value, text: &str, cause: &str) {
    let blame = &found["blame"];
    assert!(
        blame["text"].as_str().unwrap().contains(text) && blame["cause"].as_str().unwrap().contains(cause),
        "{blame:#}"
    );
}

#[test]
fn inputs_are_as_small_as_the_fault_allows() {
    let before = "%q = sdiv i64 %x, 8\n%r = add i64 %q, %y\nret i64 %r";
    let found =
        found("f.ll", &llvm("i64(i64 %x, i64 %y)", before, &before.replace("sdiv i64 %x, 8", "ashr i64 %x, 3")));
    assert_eq!(values(&found["inputs"]), ["-1", "0"]);
    assert_blames(&found, "%q = ashr", "`ashr` of -1 and 3 is -1, where before has 0");
    assert_eq!(found["blame"]["counterpart"], json!({"line": 2, "text": "%q = sdiv i64 %x, 8"}));
}

#[test]
fn a_defined_input_is_preferred_to_poison() {
    let after = "%is = icmp eq i16 %x, 12345\n%r = zext i1 %is to i16\nret i16 %r";
    assert_eq!(values(&found("f.ll", &llvm("i16(i16 %x)", "ret i16 0", after))["inputs"]), ["12345"]);
}

#[test]
fn a_loop_runs_no_longer_than_it_must() {
    let sum = |step: u32| {
        format!(
            "entry:\nbr label %loop\nloop:\n%i = phi i32 [ 0, %entry ], [ %next, %loop ]\n%s = phi i32 [ 0, %entry ], [ %t, %loop ]\n\
             %t = add i32 %s, {step}\n%next = add i32 %i, 1\n%more = icmp slt i32 %i, %n\nbr i1 %more, label %loop, label %done\ndone:\nret i32 %s"
        )
    };
    let found = found("f.ll", &llvm("i32(i32 noundef %n)", &sum(2), &sum(3)));
    assert_eq!(found["after"]["path"], json!(["%entry", "%loop", "%loop", "%done"]));
    assert_blames(&found, "%t = add i32 %s, 3", "3, where before has 2");
}

#[test]
fn only_the_memory_and_the_values_that_matter_are_shown() {
    let before = "%other = load i64, ptr %q\n%at = getelementptr i8, ptr %p, i64 4\n%v = load i32, ptr %at\n%r = lshr i32 %v, 1\nret i32 %r";
    let text = llvm("i32(ptr %p, ptr %q)", before, &before.replace("lshr", "ashr"));
    assert_eq!(
        found("f.ll", &text)["memory"],
        json!([{"name": "object2 + 4", "type": "i32", "value": "-1", "line": 4}])
    );
    let report = Scratch::with(&[("f.ll", &text)]).check(&["f.ll"]).stdout;
    assert!(report.contains("  memory\n    object2 + 4: i32 = -1\n") && !report.contains("%other"), "{report}");
}

#[test]
fn pointers_neither_alias_nor_have_offsets_without_need() {
    let before = "%q = load ptr, ptr %p\n%v = load i8, ptr %q\n%w = sext i8 %v to i16\nret i16 %w";
    let found = found("f.ll", &llvm("i16(ptr %p)", before, &before.replace("sext", "zext")));
    let pointers = [&found["inputs"][0]["value"], &found["before"]["values"][0]["value"]];
    assert!(
        pointers[0] != pointers[1] && pointers.iter().all(|it| !it.as_str().unwrap().contains(' ')),
        "{pointers:?}"
    );
}

#[test]
fn a_lost_store_is_named_by_its_byte() {
    let found = found("f.ll", &llvm("void(ptr %p)", "store i16 258, ptr %p\nret void", "store i8 2, ptr %p\nret void"));
    assert_blames(&found, "store i8 2", "the byte at object2 + 1 is 0, where before has 1");
}

#[test]
fn poison_is_followed_from_the_flag_that_makes_it_through_memory() {
    let before = "%slot = alloca i8\n%a = add nsw i8 %x, 8\nstore i8 %a, ptr %slot\n%b = load i8, ptr %slot\nret i8 %b";
    let found = found("f.ll", &pair("", before, &before.replace("nsw", "nuw nsw")));
    assert_blames(&found, "%a = add nuw nsw", "`nuw` broken: 255 + 8 wraps");
    let lines: Vec<_> = found["blame"]["flow"].as_array().unwrap().iter().map(|place| &place["line"]).collect();
    assert_eq!(lines, [10, 11, 12, 13]);
    assert_eq!(found["suggestion"], json!({"action": "drop", "subject": "nuw", "line": 10}));
}

#[test]
fn nothing_is_suggested_that_mends_only_the_counterexample() {
    let after = "%a = add nuw i8 %x, 8\n%odd = icmp eq i8 %x, 77\n%r = select i1 %odd, i8 0, i8 %a\nret i8 %r";
    assert_eq!(found("f.ll", &pair("", "%a = add i8 %x, 8\nret i8 %a", after)).get("suggestion"), None);
}

#[test]
fn an_attribute_or_a_freeze_is_suggested_where_that_is_the_fix() {
    let select = "%r = select i1 %a, i1 %b, i1 false\nret i1 %r";
    let and = found("f.ll", &llvm("i1(i1 %a, i1 %b)", select, "%r = and i1 %a, %b\nret i1 %r"));
    assert_blames(&and, "%r = and", "passes on poison that before does not let out (from the input `%b`)");
    assert_eq!(and["suggestion"], json!({"action": "freeze", "subject": "%b", "line": 5}));
    let text = "define ptr @src(ptr %p) {\nret ptr %p\n}\ndefine nonnull ptr @tgt(ptr %p) {\nret ptr %p\n}\n";
    let nonnull = found("f.ll", text);
    assert_blames(&nonnull, "ret ptr %p", "`nonnull` broken");
    assert_eq!(nonnull["suggestion"]["subject"], "nonnull");
}

#[test]
fn undefined_behaviour_has_its_cause() {
    let causes = [
        ("%r = udiv i32 1, %x\nret i32 0", "division by zero"),
        ("%r = load i32, ptr null\nret i32 0", "through null"),
        ("%s = alloca i16\n%r = load i32, ptr %s, align 1\nret i32 0", "is outside its object, which has 2 bytes"),
        ("br i1 poison, label %a, label %a\na:\nret i32 0", "branches on poison"),
        ("unreachable", "said to be unreachable"),
    ];
    for (after, cause) in causes {
        assert_blames(&found("f.ll", &llvm("i32(i32 noundef %x)", "ret i32 0", after)), "", cause);
    }
}

#[test]
fn a_branch_that_goes_the_other_way_is_traced_to_its_condition() {
    let before = "entry:\n%c = icmp slt i8 %x, 5\nbr i1 %c, label %call, label %done\ncall:\ncall void @f()\nbr label %done\ndone:\nret i8 0";
    let found = found("f.ll", &("declare void @f()\n".to_string() + &pair("", before, &before.replace("slt", "sle"))));
    assert_blames(&found, "icmp sle", "so after goes to `%call` where before goes to `%done`");
}

#[test]
fn rules_are_blamed_by_lane_and_by_key() {
    let rule = |ty: &str, before: &str, after: &str| {
        let side = |body: &str| format!("{{\nr: {ty} = {body}\nreturn r\n}}");
        found(
            "f.graph",
            &format!(
                "rule r {{\ninput defined s: i2, defined v: {ty}\nbefore {}\nafter {}\n}}\n",
                side(before),
                side(after)
            ),
        )
    };
    let shuffle = rule("<4 x i8>", "shuffle v, v, [1, 0, 3, 2]", "shuffle v, v, [1, 0, -1, 2]");
    assert_blames(&shuffle, "[1, 0, -1, 2]", "lane 2 comes from mask index -1");
    let mux = rule("i8", "mux s, 0: v, 1: 1, 2: 2, 3: 3", "mux s, 0: v, 1: 1, 2: 2");
    assert_blames(&mux, "mux s", "selector 3 matches no key");
}

#[test]
fn accesses_that_lose_their_order_are_named() {
    let stage = |name: &str, chain: &str| {
        format!(
            "{name} selection DAG: %bb.0 'f:entry'\n  t0: ch = EntryToken\n  t2: i64,ch = CopyFromReg t0, Register:i64 %0\n  \
             t45: ch = store<(store (s8))> t0, Constant:i8<1>, t2, undef:i64\n  t46: ch = store<(store (s8))> {chain}, Constant:i8<2>, t2, undef:i64\n  \
             t47: ch = TokenFactor t45, t46\n  t48: ch = X86ISD::RET_GLUE t47, TargetConstant:i32<0>\n\n"
        )
    };
    let found = found("f.dag", &(stage("Initial", "t45") + &stage("Optimized lowered", "t0")));
    assert_blames(&found, "t46", "t45 and t46 overlap and are no longer ordered");
}

#[test]
fn the_same_input_gives_the_same_report() {
    let report = |jobs| Run::of(&mut support::check(&["cases/examples", "--timeout=120", "--jobs", jobs])).stdout;
    let first = report("1");
    assert!(first.contains("where before has") && first == report("2"), "{first}");
}
