//! The oracle that folds constants: `opt`. It is the only one that takes and gives poison.

use super::inputs::Input;
use super::ir::{self, Body};
use super::oracle::{Answer, Answers, Seen, Trial};
use super::row::{Caveat, Row};
use super::tools;
use enumset::EnumSet;
use std::fmt::Write;

const REPORT: &str = "call void (...) @report(";

/// The last two settle `llvm.is.constant`, with which a row can ask what LLVM infers about a result of `@opaque`.
const PASSES: &str = "-passes=instsimplify,instcombine<no-verify-fixpoint>,lower-constant-intrinsics,instsimplify";

/// Each input gets a function, which passes the caveats and the lanes to `@report`.
pub fn answers(trials: &[Trial], big_endian: bool) -> Answers {
    let byte_order = if big_endian { "E" } else { "e" };
    let mut module = format!("target datalayout = \"{byte_order}\"\n{}\n", ir::TRIPLE);
    module += "declare void @report(...)\n@opaque = external global i8\n";
    for (at, trial) in trials.iter().enumerate() {
        let body = instructions(&trial.row);
        for (turn, input) in trial.inputs.iter().enumerate() {
            writeln!(module, "define void @f{at}.{turn}() {{\n{}{body}}}", constants(&trial.row, input)).unwrap();
        }
    }
    let folder = tempfile::tempdir().unwrap();
    let module = tools::save(folder.path(), "rows.ll", module);
    let folded = tools::run(tools::llvm("opt").args(["-S", PASSES]).arg(module));
    let mut functions = folded.split("\ndefine ").skip(1);
    let mut next = |row| answer(row, functions.next().expect("no function is lost"));
    trials.iter().map(|trial| trial.inputs.iter().map(|_| next(&trial.row)).collect()).collect()
}

fn constants(row: &Row, input: &Input) -> String {
    let (mut text, mut lanes) = (String::new(), input.iter());
    for (at, shape) in row.operands.iter().map(|it| it.shape).enumerate() {
        let lane =
            |lane: &Option<u128>| format!("i{} {}", shape.width(), lane.map_or("poison".into(), |it| it.to_string()));
        let mut bits = lanes.by_ref().take(shape.lanes()).map(lane).collect::<Vec<_>>().join(", ");
        if shape.count.is_some() {
            bits = format!("{} <{bits}>", ir::integers(shape, shape.width()));
        }
        writeln!(text, "%{} = {} {bits} to {}", ir::operand_name(at), ir::casts(shape)[0], shape.ty()).unwrap();
    }
    text
}

fn instructions(row: &Row) -> String {
    let mut body = Body::new(row);
    let mut reported: Vec<_> = EnumSet::<Caveat>::all().iter().map(|it| format!("i1 {}", body.condition(it))).collect();
    for (bits, shape) in body.results().into_iter().zip(row.results.iter().map(|it| it.shape)) {
        let ty = ir::integers(shape, shape.width());
        for lane in 0..shape.lanes() {
            let extract = |_| body.value(&format!("extractelement {ty} {bits}, i32 {lane}"));
            reported.push(format!("i{} {}", shape.width(), shape.count.map_or(bits.clone(), extract)));
        }
    }
    format!("{}{REPORT}{})\nret void\n", body.text, reported.join(", "))
}

/// None if something is left unfolded.
fn answer(row: &Row, function: &str) -> Option<Answer> {
    let Some((_, call)) = function.split_once(REPORT) else {
        // Only code that follows UB is deleted.
        let lanes = row.result_lanes().map(|_| Seen::Poison).collect();
        return Some(Answer { caveats: Some(Caveat::Ub.into()), lanes });
    };
    let (arguments, _) = call.split_once(")\n")?;
    let constant = |argument: &str| match argument.split_once(' ')?.1 {
        "poison" => Some(Seen::Poison),
        "undef" => Some(Seen::Undef),
        "true" => Some(Seen::Bits(1)),
        "false" => Some(Seen::Bits(0)),
        number => Some(Seen::Bits(number.parse::<i128>().ok()? as u128)),
    };
    let mut constants = arguments.split(", ").map(constant);
    let mut caveats = Some(EnumSet::new());
    for caveat in EnumSet::<Caveat>::all() {
        match constants.next()?? {
            Seen::Bits(0) => {}
            Seen::Bits(_) => caveats = caveats.map(|it| it | caveat),
            Seen::Undef | Seen::Poison => caveats = None,
        }
    }
    let within = |(lane, mask): (Option<Seen>, u128)| {
        lane.map(|it| if let Seen::Bits(bits) = it { Seen::Bits(bits & mask) } else { it })
    };
    let lanes = constants.zip(row.result_lanes().map(|it| it.shape.mask())).map(within).collect::<Option<_>>()?;
    Some(Answer { caveats, lanes })
}
