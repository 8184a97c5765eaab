//! Input at and beyond the limits of `docs/limits.md`.

use crate::support::{Run, Scratch, pair};

const CHAIN: usize = 100_000;
/// Without cuts, the terms are as deep as the chain is long.
const WHOLE: &[&str] = &["--unroll=1"];
/// Explaining is slow, and the same for all dialects.
const UNEXPLAINED: &[&str] = &["--unroll=1", "--without=explanation"];

fn report(text: &str, options: &[&str]) -> Run {
    Scratch::with(&[("f", text)]).report(&[&["f"], options].concat())
}

/// `link` writes the node of a number from the number before it. Operations alternate, so that none folds away.
fn chain(length: usize, link: impl Fn(usize, usize, bool) -> String) -> String {
    (1..=length).map(|at| link(at, at - 1, at % 2 == 0)).collect()
}

#[test]
fn a_long_chain_overflows_no_stack_in_llvm() {
    let links =
        chain(CHAIN, |at, last, is_sum| format!("%v{at} = {} i8 %v{last}, %x\n", ["xor", "add"][is_sum as usize]));
    let side = |start| format!("%v0 = add i8 %x, {start}\n{links}ret i8 %v{CHAIN}");
    assert_eq!(report(&pair("", &side(1), &side(2)), WHOLE).each("verdict"), ["refuted"]);
}

#[test]
fn a_long_chain_overflows_no_stack_in_a_rule() {
    let links =
        chain(CHAIN, |at, last, is_sum| format!("v{at}: i8 = {} v{last}, x\n", ["xor", "add"][is_sum as usize]));
    let side = |start| format!("v0: i8 = add x, {start}\n{links}return v{CHAIN}\n");
    let rule = format!("rule r {{\ninput x: i8\nbefore {{\n{}}}\nafter {{\n{}}}\n}}\n", side(1), side(2));
    assert_eq!(report(&rule, UNEXPLAINED).each("verdict"), ["refuted"]);
}

#[test]
fn a_long_chain_overflows_no_stack_in_gimple() {
    let links =
        chain(CHAIN, |at, last, is_sum| format!("  v_{at} = v_{last} {} x_0(D);\n", ["^", "+"][is_sum as usize]));
    let side = |name, start| {
        let head = format!("unsigned int {name} (unsigned int x)\n{{\n  unsigned int v;\n\n  <bb 2> :\n");
        format!("{head}  v_0 = x_0(D) + {start};\n{links}  return v_{CHAIN};\n}}\n").replace("x_0", "x_999999")
    };
    assert_eq!(report(&(side("src_f", 1) + &side("tgt_f", 2)), UNEXPLAINED).each("verdict"), ["refuted"]);
}

#[test]
fn a_long_chain_is_checked_or_refused_in_a_dag() {
    let log = |length: usize| {
        let links = chain(length, |at, last, is_sum| {
            format!("  t{}: i32 = {} t{}, t1\n", at + 2, ["xor", "add"][is_sum as usize], last + 2)
        });
        let stage = |name, start| {
            format!(
                "{name} selection DAG: %bb.0 'f:'\n  t0: ch,glue = EntryToken\n  \
                 t1: i32,ch = CopyFromReg t0, Register:i32 %0\n  t2: i32 = add t1, Constant:i32<{start}>\n{links}  \
                 t{}: ch = CopyToReg t0, Register:i32 %1, t{}\n",
                length + 3,
                length + 2
            )
        };
        report(&(stage("Initial", 1) + &stage("Legalized", 2)), &[UNEXPLAINED, &["--target=x86_64"]].concat())
    };
    assert_eq!(log(29_000).each("verdict"), ["refuted"]);
    log(CHAIN).assert_first_reason_has("more than 30000 nodes");
}

#[test]
fn a_type_that_is_too_large_is_refused_with_the_limit() {
    let llvm = |ty: &str| {
        let side = |name, value| format!("define {ty} @{name}({ty} %x) {{\nret {ty} {value}\n}}\n");
        report(&(side("src", "poison") + &side("tgt", "%x")), &[])
    };
    for ty in ["i65536", "<16384 x i1>"] {
        assert_eq!(llvm(ty).each("verdict"), ["proved"], "{ty}");
    }
    llvm("i65537").assert_first_reason_has("over 65536 bits");
    for ty in ["<16385 x i1>", "[4000000000 x [4000000000 x i8]]"] {
        llvm(ty).assert_first_reason_has("over 16384 lanes");
    }
    for (ty, limit) in [("i65537", "1 to 65536 bits"), ("<16385 x i1>", "1 to 16384 lanes")] {
        let rule = format!("rule r {{\ninput x: {ty}\nbefore {{\nreturn x\n}}\nafter {{\nreturn x\n}}\n}}\n");
        Scratch::with(&[("f", &rule)]).check(&["f"]).assert_rejected(&[limit]);
    }
}

#[test]
fn a_file_that_is_too_large_is_refused_unread() {
    let scratch = Scratch::with(&[]);
    std::fs::File::create(scratch.path("f.ll")).unwrap().set_len(5 << 30).unwrap();
    // With this little memory, reading it would fail in another way.
    let run = scratch.tool("sh", &["-c", "ulimit -d 500000; exec \"$0\" check f.ll", env!("CARGO_BIN_EXE_refines")]);
    run.assert_rejected(&["larger than 4 GB"]);
}

#[test]
fn unrolling_too_far_costs_one_unknown() {
    let side = |step| {
        format!(
            "br label %loop\nloop:\n%i = phi i8 [ %x, %0 ], [ %next, %loop ]\n%square = mul i8 %i, %i\n\
             %next = add i8 %square, {step}\n%again = icmp ne i8 %next, 0\nbr i1 %again, label %loop, label %end\n\
             end:\nret i8 %i"
        )
    };
    report(&pair("", &side(1), &side(3)), &["--unroll", "1000000"]).assert_first_reason_has("too large");
}

#[test]
fn loops_that_are_nested_too_deeply_are_refused() {
    let nest = |depth: usize| {
        let heads = chain(depth, |at, last, _| format!("head{last}:\nbr label %head{at}\n"));
        let latches =
            chain(depth, |at, last, _| format!("latch{at}:\nbr i1 %c, label %head{last}, label %latch{last}\n"));
        let side = format!(
            "%c = trunc i8 %x to i1\nbr label %head0\n{heads}head{depth}:\nbr label %latch{depth}\n{latches}latch0:\nret i8 %x"
        );
        Scratch::with(&[("f.ll", &pair("", &side, &side))]).check(&["f.ll"])
    };
    assert_eq!(nest(200).status, 0);
    nest(201).assert_rejected(&["nested over 200 deep"]);
}

#[test]
fn the_parent_holds_only_a_few_pairs_at_a_time() {
    // Each graph has its own copy of the table, and all together would take over 250 MB.
    let table = format!("@table = constant [8000 x i8] c\"{}\"\n", "x".repeat(8000));
    let body = "%r = load i8, ptr @table\nret i8 %r";
    let both: String = (0..120).map(|at| pair(&at.to_string(), body, body)).collect();
    let scratch = Scratch::with(&[("f.ll", &(table + &both))]);
    let script = "ulimit -d 120000; exec \"$0\" check f.ll --jobs 1 --format json";
    let run = scratch.tool("sh", &["-c", script, env!("CARGO_BIN_EXE_refines")]);
    assert_eq!(run.each("verdict"), ["proved"; 120]);
}
