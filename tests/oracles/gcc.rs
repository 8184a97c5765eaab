//! The oracle that compiles C with `gcc`, and runs it. A trap of UBSan is UB.

use super::oracle::{Answers, Trial};
use super::records::{self, Layout};
use super::row::{Caveat, Row};
use super::shape::Shape;
use super::{ir, tools};
use enumset::EnumSet;
use refines::testing::Scalar;
use std::fmt::Write;
use std::process::Command;

/// Not `shift-base` or `float-cast-overflow`: those are UB in C, but not in GIMPLE.
const SANITIZERS: &str = "-fsanitize=signed-integer-overflow,integer-divide-by-zero,shift-exponent,builtin,\
                          pointer-overflow,bool,unreachable";

const DRIVER: &str = "
#include <setjmp.h>
#include <signal.h>
#include <string.h>
#include <unistd.h>

static unsigned char inputs[READ], outputs[WRITTEN], *in = inputs, *out = outputs;
static sigjmp_buf back;

static void trapped(int signal) { siglongjmp(back, 1); }

static void once(void (*row)(void)) {
    if (sigsetjmp(back, 0)) *out |= UB; else row();
}

static void each(void (*row)(void), int count, int in_size, int out_size) {
    for (; count > 0; count--, in += in_size, out += out_size) once(row);
}

static void all(void);

int main(void) {
    sigaction(SIGILL, &(struct sigaction){.sa_handler = trapped, .sa_flags = SA_NODEFER}, 0);
    if (read(0, inputs, READ) != READ) return 1;
    all();
    return write(1, outputs, WRITTEN) != WRITTEN;
}
";

pub fn answers(trials: &[Trial]) -> Answers {
    let ([read, written], ub) = (records::sizes(trials), EnumSet::only(Caveat::Ub).as_u8());
    let mut source = format!("enum {{ READ = {read}, WRITTEN = {written}, UB = {ub} }};{DRIVER}");
    let mut calls = String::new();
    for (at, Trial { row, inputs }) in trials.iter().enumerate() {
        writeln!(source, "static void row{at}(void) {{\n{}}}", statements(row)).unwrap();
        let (operands, results) = (Layout::of_operands(row).size, Layout::of_results(row).size);
        writeln!(calls, "each(row{at}, {}, {operands}, {results});", inputs.len()).unwrap();
    }
    writeln!(source, "static void all(void) {{\n{calls}}}").unwrap();
    let folder = tempfile::tempdir().unwrap();
    let (source, program) = (tools::save(folder.path(), "rows.c", source), folder.path().join("rows"));
    let flags = ["-w", SANITIZERS, "-fsanitize-undefined-trap-on-error", "-lm", "-o"];
    tools::run(Command::new("gcc").arg(source).args(flags).arg(&program));
    records::exchange(trials, folder.path(), &mut Command::new(program))
}

fn statements(row: &Row) -> String {
    let mut text = String::new();
    let mut declare = |name: char, shape| {
        writeln!(text, "typedef {0} {1}; {1} {name};", type_name(shape), name.to_ascii_uppercase()).unwrap();
    };
    let operands: Vec<_> = (0..).map(ir::operand_name).zip(Layout::of_operands(row).fields).collect();
    let results: Vec<_> = ('r'..).zip(Layout::of_results(row).fields).collect();
    operands.iter().chain(&results).for_each(|&(name, (_, shape))| declare(name, shape));
    for (name, (offset, _)) in operands {
        writeln!(text, "memcpy(&{name}, in + {offset}, sizeof {name});").unwrap();
    }
    for (caveat, condition) in &row.caveats {
        let (condition, bit) = (condition.as_deref().unwrap_or("1"), EnumSet::only(*caveat).as_u8());
        writeln!(text, "if ({condition}) *out |= {bit};").unwrap();
    }
    writeln!(text, "if (*out & UB) return;\n{};", row.code).unwrap();
    for (name, (offset, _)) in results {
        writeln!(text, "memcpy(out + {offset}, &{name}, sizeof {name});").unwrap();
    }
    text
}

fn type_name(shape: Shape) -> String {
    let element = match shape.element {
        Scalar::Pointer(_) => "char *".into(),
        Scalar::Float(format) => format!("_Float{}", format.width()),
        Scalar::Int(_) => {
            let name = ["char", "short", "int", "long", "__int128"][shape.lane_bytes().ilog2() as usize];
            format!("{} {name}", if shape.is_signed { "signed" } else { "unsigned" })
        }
    };
    if shape.count.is_some() { format!("{element} __attribute__((vector_size({})))", shape.bytes()) } else { element }
}
