//! The oracles that run machine instructions, on the host or under QEMU.
//!
//! Operand `k` is loaded into both the `k`th general register and the `k`th vector register, with whatever follows it
//! in the record above it. A scalar integer result is taken from the former, and any other from the latter.

use super::oracle::{Answers, Trial};
use super::records::{self, Layout};
use super::row::Row;
use super::shape::Shape;
use super::tools;
use enumset::EnumSet;
use refines::testing::Scalar;
use std::fmt::Write;
use std::path::Path;
use std::process::Command;

/// The size of a vector register, and so of what a load or a store may overrun.
const VECTOR_BYTES: usize = 32;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Machine {
    X86,
    AArch64,
    RiscV,
}

impl Machine {
    pub fn answers(self, trials: &[Trial]) -> Answers {
        let [read, written] = records::sizes(trials);
        let mut text = format!(".globl _start\n_start: {}\n", self.start(read));
        for trial in trials {
            writeln!(text, "{}", self.each(&trial.row, trial.inputs.len())).unwrap();
        }
        writeln!(text, "{}\n.bss", self.finish(written)).unwrap();
        writeln!(text, "inputs: .zero {}\noutputs: .zero {}", read + VECTOR_BYTES, written + VECTOR_BYTES).unwrap();
        let folder = tempfile::tempdir().unwrap();
        let source = tools::save(folder.path(), "rows.s", text);
        let [object, program] = ["rows.o", "rows"].map(|name| folder.path().join(name));
        tools::run(
            tools::llvm("llvm-mc").args(self.assembler_flags()).args(["-filetype=obj", "-o"]).args([&object, &source]),
        );
        // `origin` lets a row put any address in a relocation.
        tools::run(tools::llvm("ld.lld").args(["--defsym=origin=0", "-o"]).args([&program, &object]));
        records::exchange(trials, folder.path(), &mut self.runner(&program))
    }

    fn assembler_flags(self) -> [&'static str; 2] {
        match self {
            Self::X86 => ["-triple=x86_64", "-x86-asm-syntax=intel"],
            Self::AArch64 => ["-triple=aarch64", "-mattr=+sve2,+fullfp16,+crc"],
            Self::RiscV => ["-triple=riscv64", "-mattr=+m,+d,+zfh,+zba,+zbb,+zbc,+xventanacondops"],
        }
    }

    fn runner(self, program: &Path) -> Command {
        let (emulator, processor) = match self {
            Self::X86 if host_is_x86_64_v3() && std::env::var_os("REFINES_ORACLE_EMULATE").is_none() => {
                return Command::new(program);
            }
            Self::X86 => ("qemu-x86_64", "max".into()),
            Self::AArch64 => ("qemu-aarch64", format!("max,sve-default-vector-length={VECTOR_BYTES}")),
            Self::RiscV => ("qemu-riscv64", "rv64,Zfh=true,xventanacondops=true".into()),
        };
        let mut command = Command::new(emulator);
        command.args(["-cpu", &processor]).arg(program);
        command
    }

    /// Reads the inputs, and points a register at them and one at the outputs.
    fn start(self, size: usize) -> String {
        match self {
            Self::X86 => {
                format!("lea rsi, [inputs]; mov edi, 0; mov edx, {size}; mov eax, 0; syscall; lea rdi, [outputs]")
            }
            Self::AArch64 => format!(
                "ldr x20, =inputs; ldr x21, =outputs; mov x0, 0; mov x1, x20; ldr x2, ={size}; mov x8, 63; svc 0; b 1f; \
                 .ltorg; 1:"
            ),
            Self::RiscV => {
                format!("la s1, inputs; la s2, outputs; li a0, 0; mv a1, s1; li a2, {size}; li a7, 63; ecall")
            }
        }
    }

    /// Writes the outputs, and exits.
    fn finish(self, size: usize) -> String {
        match self {
            Self::X86 => {
                format!(
                    "mov edi, 1; lea rsi, [outputs]; mov edx, {size}; mov eax, 1; syscall; mov edi, 0; mov eax, 60; syscall"
                )
            }
            Self::AArch64 => {
                format!("mov x0, 1; ldr x1, =outputs; ldr x2, ={size}; mov x8, 64; svc 0; mov x0, 0; mov x8, 93; svc 0")
            }
            Self::RiscV => {
                format!("li a0, 1; la a1, outputs; li a2, {size}; li a7, 64; ecall; li a0, 0; li a7, 93; ecall")
            }
        }
    }

    /// The loop over one row's records.
    fn each(self, row: &Row, count: usize) -> String {
        assert!(row.caveats.iter().all(|it| it.1.is_none()), "{}: assembly has no conditions", row.place);
        let caveats = row.caveats.iter().map(|it| it.0).collect::<EnumSet<_>>().as_u8();
        let (operands, results) = (Layout::of_operands(row), Layout::of_results(row));
        let loads = operands.fields.iter().enumerate().map(|(k, &(offset, shape))| self.load(k, offset, shape));
        let stores = results.fields.iter().enumerate().map(|(k, &(offset, shape))| self.store(k, offset, shape));
        let body = loads.chain([row.code.clone()]).chain(stores).collect::<Vec<_>>().join("\n");
        let (read, written) = (operands.size, results.size);
        match self {
            Self::X86 => format!(
                "mov r15d, {count}; 9: mov byte ptr [rdi], {caveats}\n{body}\n\
                 add rsi, {read}; add rdi, {written}; dec r15d; jnz 9b"
            ),
            Self::AArch64 => format!(
                "mov x22, {}; movk x22, {}, lsl 16; 9: mov w9, {caveats}; strb w9, [x21]\n{body}\n\
                 add x20, x20, {read}; add x21, x21, {written}; sub x22, x22, 1; cbnz x22, 9b",
                count & 0xffff,
                count >> 16
            ),
            Self::RiscV => format!(
                "li s3, {count}; 9: li t0, {caveats}; sb t0, (s2)\n{body}\n\
                 addi s1, s1, {read}; addi s2, s2, {written}; addi s3, s3, -1; bnez s3, 9b"
            ),
        }
    }

    fn load(self, k: usize, offset: usize, shape: Shape) -> String {
        match self {
            Self::X86 => format!("mov r{}, [rsi + {offset}]; vmovdqu ymm{k}, [rsi + {offset}]", 8 + k),
            Self::AArch64 => format!("add x9, x20, {offset}; ldr x{k}, [x9]; ldr z{k}, [x9]"),
            Self::RiscV => {
                // A narrow float must be loaded as one, or it counts as a NaN.
                let size = ["d", "h", "w"].get(shape.bytes() / 2).unwrap_or(&"d");
                format!("ld a{k}, {offset}(s1); fl{size} fa{k}, {offset}(s1)")
            }
        }
    }

    fn store(self, k: usize, offset: usize, shape: Shape) -> String {
        match (self, matches!(shape, Shape { element: Scalar::Int(_), count: None, .. })) {
            (Self::X86, true) => format!("mov [rdi + {offset}], r{}", 8 + k),
            (Self::X86, false) => format!("vmovdqu [rdi + {offset}], ymm{k}"),
            (Self::AArch64, true) => format!("stur x{k}, [x21, {offset}]"),
            (Self::AArch64, false) => format!("add x9, x21, {offset}; str z{k}, [x9]"),
            (Self::RiscV, true) => format!("sd a{k}, {offset}(s2)"),
            (Self::RiscV, false) => format!("fsd fa{k}, {offset}(s2)"),
        }
    }
}

fn host_is_x86_64_v3() -> bool {
    let processor = std::fs::read_to_string("/proc/cpuinfo").unwrap_or_default();
    ["avx2", "bmi1", "bmi2", "fma", "f16c"].iter().all(|&feature| processor.split_whitespace().any(|it| it == feature))
}
