//! What bears on behaviour in IR and assembly.

use super::{Likeness, Parts, RECORDS};

/// The directives with which LLVM's printers lay out data, and define and export symbols.
const DEFINING: &str = ".byte .short .hword .half .word .long .quad .xword .dword .2byte .4byte .8byte .ascii .asciz \
    .string .zero .space .fill .zerofill .uleb128 .sleb128 .comm .lcomm .set .globl .weak .hidden .protected .inst .insn";

/// For two texts of one program: all but the paths of the run, and the bitcode that is embedded for a later link.
pub fn essence(text: &[u8], parts: Parts) -> Vec<u8> {
    let has = |line: &[u8], part: &str| memchr::memmem::find(line, part.as_bytes()).is_some();
    let (mut essence, mut is_in_record) = (Vec::new(), false);
    for line in text.split_inclusive(|&byte| byte == b'\n') {
        let statement = line.strip_prefix(b"module asm \"").unwrap_or(line).trim_ascii_start();
        let is_one_of = |starts: &[&str]| starts.iter().any(|start| statement.starts_with(start.as_bytes()));
        if is_one_of(&[".section", ".text", ".data", ".bss"]) {
            is_in_record = RECORDS.iter().any(|name| has(line, name));
        }
        let is_record = is_in_record && is_one_of(&[".asci", ".size"])
            || is_one_of(&["@llvm.embedded.module ", "@llvm.cmdline ", "@rustc.embedded."]);
        // A line of the summary starts with `^`. The second run writes its notes for gcov elsewhere.
        let names_path = is_one_of(&["; ModuleID", "source_filename", "^"])
            || line.starts_with(b"!") && has(line, ".gcno\"")
            || parts == Parts::Code && line.contains(&b'"');
        if !is_record && !names_path {
            essence.extend(line);
        }
    }
    essence
}

/// For assembly from two programs that share LLVM's printer, but not its options for the form of other directives.
pub fn compare_assembly(ours: &[u8], real: &[u8]) -> Likeness {
    let (ours, real) = (String::from_utf8_lossy(ours), String::from_utf8_lossy(real));
    let (ours, real) = (statements(&ours), statements(&real));
    let differs = |&at: &usize| ours.get(at).map(|it| it.1) != real.get(at).map(|it| it.1);
    match (0..ours.len().max(real.len())).find(differs) {
        None => Likeness::Same,
        Some(at) => Likeness::Different(real.get(at).map_or("its end".into(), |(line, _)| format!("line {line}"))),
    }
}

/// The instructions, labels and data outside debug information, with the numbers of their lines.
fn statements(assembly: &str) -> Vec<(usize, &str)> {
    let (mut statements, mut is_inline, mut is_debug) = (Vec::new(), false, false);
    for (number, line) in (1..).zip(assembly.lines()) {
        match line.split_whitespace().next().unwrap_or_default() {
            // Inline assembly is spelled as it was given or anew, as the options say.
            "#APP" | "//APP" => is_inline = true,
            "#NO_APP" | "//NO_APP" => is_inline = false,
            _ if is_inline => {}
            ".section" | ".text" | ".data" | ".bss" => {
                is_debug = ["\t.debug", "\t__DWARF,"].iter().any(|name| line.contains(name));
            }
            _ if is_debug => {}
            first => {
                let is_instruction = line.starts_with('\t') && first.starts_with(|it: char| it.is_ascii_alphabetic());
                if is_instruction || first.ends_with(':') || DEFINING.split_whitespace().any(|it| it == first) {
                    statements.push((number, line));
                }
            }
        }
    }
    statements
}
