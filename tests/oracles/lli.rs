//! The oracle that compiles LLVM IR for the host, and runs it.

use super::ir::{self, Body};
use super::oracle::{Answers, Trial};
use super::records::{self, Layout};
use super::row::{Caveat, Row};
use super::tools;
use enumset::EnumSet;
use std::fmt::Write;

/// Calls a row's function on each of its records, and then undoes any change of the rounding mode.
const EACH: &str = "
define void @each(ptr %row, i64 %count, ptr %in, i64 %in.size, ptr %out, i64 %out.size) {
start:
  br label %loop
loop:
  %at = phi i64 [0, %start], [%next, %loop]
  %in.offset = mul i64 %at, %in.size
  %out.offset = mul i64 %at, %out.size
  %from = getelementptr i8, ptr %in, i64 %in.offset
  %to = getelementptr i8, ptr %out, i64 %out.offset
  call void %row(ptr %from, ptr %to)
  %next = add i64 %at, 1
  %more = icmp ult i64 %next, %count
  br i1 %more, label %loop, label %done
done:
  call void @llvm.set.rounding(i32 1)
  ret void
}
declare i64 @read(i32, ptr, i64)
declare i64 @write(i32, ptr, i64)
";

pub fn answers(trials: &[Trial]) -> Answers {
    let [read, written] = records::sizes(trials);
    let mut module = format!("{}{EACH}@in = global [{read} x i8] zeroinitializer\n", ir::TRIPLE);
    writeln!(module, "@out = global [{written} x i8] zeroinitializer").unwrap();
    let (mut calls, mut from, mut to) = (String::new(), 0, 0);
    for (at, Trial { row, inputs }) in trials.iter().enumerate() {
        writeln!(module, "define void @row{at}(ptr %in, ptr %out) {{\n{}}}", instructions(row)).unwrap();
        let (count, operands, results) = (inputs.len(), Layout::of_operands(row).size, Layout::of_results(row).size);
        let input = format!("ptr getelementptr (i8, ptr @in, i64 {from}), i64 {operands}");
        let output = format!("ptr getelementptr (i8, ptr @out, i64 {to}), i64 {results}");
        writeln!(calls, "call void @each(ptr @row{at}, i64 {count}, {input}, {output})").unwrap();
        (from, to) = (from + count * operands, to + count * results);
    }
    writeln!(module, "define i32 @main() {{\ncall i64 @read(i32 0, ptr @in, i64 {read})\n{calls}").unwrap();
    writeln!(module, "call i64 @write(i32 1, ptr @out, i64 {written})\nret i32 0\n}}").unwrap();
    let folder = tempfile::tempdir().unwrap();
    let module = tools::save(folder.path(), "rows.ll", module);
    // The same code on every host. Without a triple in the module, `lli` would add the host's features.
    records::exchange(trials, folder.path(), tools::llvm("lli").args(["-O0", "-mcpu=x86-64"]).arg(module))
}

fn instructions(row: &Row) -> String {
    let mut body = Body::new(row);
    for (at, (offset, shape)) in Layout::of_operands(row).fields.into_iter().enumerate() {
        let (stored, exact) = (ir::integers(shape, 8 * shape.lane_bytes() as u32), ir::integers(shape, shape.width()));
        let address = body.value(&format!("getelementptr i8, ptr %in, i64 {offset}"));
        let mut bits = body.value(&format!("load {stored}, ptr {address}, align 1"));
        if stored != exact {
            bits = body.value(&format!("trunc {stored} {bits} to {exact}"));
        }
        body.line(&format!("%{} = {} {exact} {bits} to {}", ir::operand_name(at), ir::casts(shape)[0], shape.ty()));
    }
    let mut caveats = "0".to_string();
    for caveat in EnumSet::<Caveat>::all().iter().filter(|&it| row.caveats.iter().any(|(own, _)| *own == it)) {
        let holds = body.condition(caveat);
        let bit = body.value(&format!("select i1 {holds}, i8 {}, i8 0", EnumSet::only(caveat).as_u8()));
        caveats = body.value(&format!("or i8 {caveats}, {bit}"));
    }
    // Where there is no value to compare, the code might trap.
    let no_value = body.value(&format!("and i8 {caveats}, {}", (Caveat::Ub | Caveat::Poison).as_u8()));
    let has_value = body.value(&format!("icmp eq i8 {no_value}, 0"));
    body.line(&format!("store i8 {caveats}, ptr %out\nbr i1 {has_value}, label %run, label %done\nrun:"));
    for (mut bits, (offset, shape)) in body.results().into_iter().zip(Layout::of_results(row).fields) {
        let (stored, exact) = (ir::integers(shape, 8 * shape.lane_bytes() as u32), ir::integers(shape, shape.width()));
        if stored != exact {
            bits = body.value(&format!("zext {exact} {bits} to {stored}"));
        }
        let address = body.value(&format!("getelementptr i8, ptr %out, i64 {offset}"));
        body.line(&format!("store {stored} {bits}, ptr {address}, align 1"));
    }
    body.text + "br label %done\ndone:\nret void\n"
}
