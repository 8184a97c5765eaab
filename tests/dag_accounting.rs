//! Adds and drops each flag and each field of a memory operand that LLVM's headers list, and what else a dump prints.
//! A pair may only be proved if the change drops a promise, or the table of inert things says why it does nothing.

#[path = "../src/read/dag/inert.rs"]
mod inert;
use crate::support::Scratch;
use inert::{Printed, is_inert};
use regex_lite::Regex;

const INPUTS: &str = "  t0: ch,glue = EntryToken
  t1: i64,ch = CopyFromReg t0, Register:i64 %0
  t2: i64,ch = CopyFromReg t0, Register:i64 %1
  t3: f32,ch = CopyFromReg t0, Register:f32 %2
  t4: f32,ch = CopyFromReg t0, Register:f32 %3
";

/// Two DAGs that differ in one thing, and whether each direction must be proved or must not be.
struct Change {
    without: String,
    with: String,
    may_add: bool,
    may_drop: bool,
}

/// A block that ends with `lines`. If the last of them gives a value, that is its output.
fn block(lines: &str) -> String {
    let last = lines.lines().last().unwrap();
    let (name, types) = last.split_once(" = ").unwrap().0.split_once(": ").unwrap();
    match types.split(',').collect::<Vec<_>>()[..] {
        ["ch", ..] => format!("{INPUTS}{lines}\n"),
        [ty] => format!("{INPUTS}{lines}\nt99: ch = CopyToReg t0, Register:{ty} %9, {name}\n"),
        [ty, ..] => format!("{INPUTS}{lines}\nt99: ch = CopyToReg {name}:1, Register:{ty} %9, {name}\n"),
        [] => unreachable!("a split has a part"),
    }
}

fn assert_accounted_for(changes: &[Change]) {
    let steps =
        changes.iter().flat_map(|it| [(&it.without, &it.with, it.may_add), (&it.with, &it.without, it.may_drop)]);
    let steps: Vec<_> = steps.collect();
    let mut log = String::from("; facts: release=22 triple=x86_64\n");
    for (at, (before, after, _)) in steps.iter().enumerate() {
        for (stage, lines) in [("Initial", before), ("Legalized", after)] {
            log += &format!("{stage} selection DAG: %bb.0 'f{at}:'\n{}", block(lines));
        }
    }
    let verdicts = Scratch::with(&[("all.dag", &log)]).report(&["all.dag", "--timeout", "120"]).each("verdict");
    assert_eq!(verdicts.len(), steps.len());
    let wrong = steps.iter().zip(verdicts).filter(|((.., is_right), verdict)| (verdict == "proved") != *is_right);
    let wrong: Vec<_> =
        wrong.map(|((before, after, _), verdict)| format!("{verdict}:\n{before}\n=>\n{after}")).collect();
    assert!(wrong.is_empty(), "{}", wrong.join("\n\n"));
}

/// The part of one of LLVM's headers from `start` to `end`.
fn excerpt(header: &str, start: &str, end: &str) -> String {
    let folder = Scratch::with(&[]).tool("llvm-config-22", &["--includedir"]).stdout;
    let text = std::fs::read_to_string(format!("{}/llvm/{header}", folder.trim())).unwrap();
    text.split_once(start).unwrap().1.split_once(end).unwrap().0.into()
}

fn names(text: &str, pattern: &str) -> Vec<String> {
    let found: Vec<_> = Regex::new(pattern).unwrap().captures_iter(text).map(|it| it[1].to_string()).collect();
    assert!(!found.is_empty(), "nothing matches {pattern}");
    found
}

/// As the dumper prints it. One that a later release adds stands for itself.
fn printed(flag: &str) -> String {
    let words = [
        ("NoUnsignedWrap", "nuw"),
        ("NoSignedWrap", "nsw"),
        ("NonNeg", "nneg"),
        ("NoNaNs", "nnan"),
        ("NoInfs", "ninf"),
        ("NoSignedZeros", "nsz"),
        ("AllowReciprocal", "arcp"),
        ("AllowContract", "contract"),
        ("ApproximateFuncs", "afn"),
        ("AllowReassociation", "reassoc"),
    ];
    words.iter().find(|(name, _)| *name == flag).map_or(flag.to_lowercase(), |(_, word)| (*word).into())
}

#[test]
fn each_flag_of_a_node() {
    use Printed::{Flag, FlagOfExact, FlagOfUnconstrained, FlagWithoutFloats};
    const INTEGER: &[Printed] = &[Flag, FlagOfUnconstrained, FlagOfExact, FlagWithoutFloats];
    const EXACT: &[Printed] = &[Flag, FlagOfUnconstrained, FlagOfExact];
    let carriers: [(&str, &[Printed]); 10] = [
        ("t5: i64 = add# t1, t2", INTEGER),
        ("t5: i64 = or# t1, t2", INTEGER),
        ("t5: i1 = setcc# t1, t2, setult:ch", INTEGER),
        ("t5: ch = store#<(store (s64))> t0, t1, t2, undef:i64", INTEGER),
        ("t5: ch = X86ISD::RET_GLUE# t0, TargetConstant:i32<0>", INTEGER),
        ("t5: i1 = setcc# t3, t4, setolt:ch", EXACT),
        ("t5: v2f32 = BUILD_VECTOR# t3, t4", EXACT),
        ("t5: f32,ch = load#<(load (s32))> t0, t1, undef:i64", EXACT),
        ("t5: f32 = fadd# t3, t4", &[Flag, FlagOfUnconstrained]),
        ("t5: f32,ch = strict_fadd# t0, t3, t4", &[Flag]),
    ];
    let header = excerpt("CodeGen/SelectionDAGNodes.h", "struct SDNodeFlags {", "};");
    let promises = header.split_once("PoisonGeneratingFlags =").unwrap().1;
    let mut changes = Vec::new();
    for flag in names(&header, r"(\w+) = 1 << \d+").into_iter().chain(["Invented".into()]) {
        for (line, places) in carriers {
            let word = printed(&flag);
            let may_add = places.iter().any(|&place| is_inert(place, &word));
            let (without, with) = (line.replace('#', ""), line.replace('#', &format!(" {word}")));
            changes.push(Change { without, with, may_add, may_drop: may_add || promises.contains(&flag) });
        }
    }
    assert_accounted_for(&changes);
}

/// For a flag or a field: the text of a load's memory operand that it replaces, what it replaces it with, and whether
/// it is a promise. A name that is missing here fails the test.
fn spellings(name: &str) -> Vec<(&'static str, String, bool)> {
    let word = |word: &str, is_promise| vec![("(load", format!("({word} load"), is_promise)];
    let field = |field: &str, is_promise| vec![("align 2", format!("align 2, {field}"), is_promise)];
    match name {
        "MOLoad" => vec![("(load", "(store".into(), false)],
        "MOStore" => vec![("(load", "(load store".into(), false)],
        "MOVolatile" => word("volatile", false),
        "MONonTemporal" => word("non-temporal", true),
        "MODereferenceable" => word("dereferenceable", true),
        "MOInvariant" => word("invariant", true),
        _ if name.starts_with("MOTargetFlag") => word(&format!("\"{name}\""), false),
        "V" => vec![("%ir.p", "%ir.q".into(), false), ("%ir.p", "got".into(), false)],
        "Offset" => vec![("%ir.p", "%ir.p + 2".into(), false)],
        "AddrSpace" => field("addrspace 256", false),
        "MemoryType" => vec![("(s32)", "(s16)".into(), true)],
        "BaseAlign" => vec![("align 2", "align 8".into(), true)],
        "SSID" => vec![("(load", "(load syncscope(\"singlethread\")".into(), false)],
        "Ordering" => vec![("(load", "(load monotonic".into(), false)],
        "FailureOrdering" => vec![("(load", "(load seq_cst acquire".into(), false)],
        "Ranges" => field("!range !1", true),
        "TBAA" => field("!tbaa !1", true),
        "Scope" => field("!alias.scope !1", true),
        "NoAlias" => field("!noalias !1", true),
        "NoAliasAddrSpace" => field("!noalias.addrspace !1", true),
        "Invented" => [word("invented", false), field("!invented !1", false)].concat(),
        // These only hold the others, or are never printed.
        "PtrInfo" | "FlagVals" | "AtomicInfo" | "AAInfo" | "StackID" | "TBAAStruct" => Vec::new(),
        _ => panic!("nothing says how a dump prints {name}"),
    }
}

#[test]
fn each_part_of_a_memory_operand() {
    const HEADER: &str = "CodeGen/MachineMemOperand.h";
    const MEMBER: &str = r"(?m)^ +\w[^(\n=:]* \*?(\w+)(?: = \w+| : \d+)?;";
    let parts = [
        names(&excerpt(HEADER, "enum Flags", "};"), r"(MO\w+) = 1u << \d+"),
        names(&excerpt(HEADER, "struct MachinePointerInfo {", "explicit"), MEMBER),
        names(&excerpt(HEADER, "struct MachineAtomicInfo {", "public:"), MEMBER),
        names(&excerpt("IR/Metadata.h", "struct AAMDNodes {", "\n};"), r"MDNode \*(\w+) = nullptr;"),
        vec!["Invented".into()],
    ];
    let load = "t5: i32,ch = load<(load (s32) from %ir.p, align 2)> t0, t1, undef:i64";
    let change = |(old, new, may_drop): (&str, String, bool)| Change {
        without: load.into(),
        with: load.replace(old, &new),
        may_add: false,
        may_drop,
    };
    let mut changes: Vec<_> = parts.concat().iter().flat_map(|name| spellings(name)).map(change).collect();
    let is_same_space = is_inert(Printed::AddressSpace, "below 256");
    changes
        .push(Change { may_add: is_same_space, ..change(("align 2", "align 2, addrspace 1".into(), is_same_space)) });
    changes.push(change((")>", "), invented>".into(), false)));
    assert_accounted_for(&changes);
}

#[test]
fn each_target_flag_of_a_symbol() {
    // A user, a flag that gives the address there, and the others that do.
    let users: [(&str, u32, &[u32]); 3] = [
        ("t5: i64 = X86ISD::WrapperRIP TargetGlobalAddress:i64<ptr @g> 0#", 0, &[]),
        ("t5: i64 = AArch64ISD::LOADgot TargetGlobalAddress:i64<ptr @g> 0#", 16, &[]),
        ("t5: ch,glue = X86ISD::TC_RETURN t0, TargetExternalSymbol:i64'g'#, RegisterMask:Untyped", 0, &[7]),
    ];
    let mut changes = Vec::new();
    for (line, usual, equals) in users {
        let with = |flag| line.replace('#', &if flag == 0 { String::new() } else { format!(" [TF={flag}]") });
        for flag in (0..=20).filter(|&flag| flag != usual) {
            let is_equal = equals.contains(&flag);
            changes.push(Change { without: with(usual), with: with(flag), may_add: is_equal, may_drop: is_equal });
        }
    }
    assert_accounted_for(&changes);
}

#[test]
fn each_operand_of_a_call_and_each_remark() {
    let call = "t5: ch,glue = callseq_start t0, TargetConstant:i64<16>, TargetConstant:i64<1>
t6: ch,glue = CopyToReg t5, Register:i64 $rdi, t1
t7: ch,glue = X86ISD::CALL t6, t2, Register:i64 $rdi, RegisterMask:Untyped<CSR_64>, t6:1
t8: ch,glue = callseq_end t7, TargetConstant:i64<17>, TargetConstant:i64<2>, t7:1
t9: i64,ch,glue = CopyFromReg t8, Register:i64 $rax, t8:1";
    let change = |old: &str, new: &str, may_add, may_drop| {
        assert!(call.contains(old), "{old}");
        Change { without: call.into(), with: call.replace(old, new), may_add, may_drop }
    };
    let opaque = [
        ("<16>", "<32>"),
        ("<1>", "<0>"),
        ("<17>", "<33>"),
        ("<2>", "<0>"),
        ("CSR_64", "CSR_64_AllRegs"),
        (", RegisterMask:Untyped<CSR_64>", ""),
        ("RegisterMask", "Register:i64 $rsi, RegisterMask"),
        ("RegisterMask", "TargetConstant:i32<1>, RegisterMask"),
        ("CALL", "CALL<invented>"),
    ];
    let mut changes: Vec<_> = opaque.map(|(old, new)| change(old, new, false, false)).into();
    changes.extend([", t6:1", ", t7:1", ", t8:1"].map(|glue| change(glue, "", false, true)));
    for remark in ["[ORD=3]", "[ID=3]", "# D:0", "# D:1", "[pcsections !3]", "[mmra !3]", "[invented]"] {
        let is_idle = is_inert(Printed::Remark, remark);
        changes.push(change("CALL", &format!("CALL {remark}"), is_idle, is_idle));
    }
    for node in ["pseudoprobe", "fake_use"] {
        let is_idle = is_inert(Printed::Node, node);
        let start = format!("t20: ch = {node} t0\nt5: ch,glue = callseq_start t20");
        changes.push(change("t5: ch,glue = callseq_start t0", &start, is_idle, is_idle));
    }
    assert_accounted_for(&changes);
}
