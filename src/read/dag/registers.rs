//! Which names of physical registers share their storage.

use super::target::Architecture;

/// Whether two different names are of one register, or of parts of one.
pub fn overlap(architecture: Architecture, a: &str, b: &str) -> bool {
    a != b && storage(architecture, a).is_some_and(|own| storage(architecture, b) == Some(own))
}

/// The file of a physical register, and what tells it from the others there.
fn storage(architecture: Architecture, name: &str) -> Option<(char, &str)> {
    let name = name.strip_prefix('$')?;
    let start = name.find(|letter: char| letter.is_ascii_digit());
    let Some((file, rest)) = start.map(|start| name.split_at(start)) else {
        return Some(('r', unnumbered(architecture, name)));
    };
    let number = rest.split(|letter: char| !letter.is_ascii_digit()).next()?;
    Some(match (architecture, file) {
        (Architecture::X86, "xmm" | "ymm" | "zmm") => ('v', number),
        (Architecture::AArch64, "b" | "h" | "s" | "d" | "q" | "z") => ('v', number),
        (Architecture::X86, "r") | (Architecture::AArch64, "w" | "x") | (Architecture::RiscV, "x") => ('r', number),
        (Architecture::RiscV, "f") => ('f', number),
        _ => ('?', name),
    })
}

fn unnumbered(architecture: Architecture, name: &str) -> &str {
    match (architecture, name.as_bytes()) {
        (Architecture::AArch64, b"fp") => "29",
        (Architecture::AArch64, b"lr") => "30",
        (Architecture::AArch64, b"wsp") => "sp",
        // `al`, `ah`, `ax`, `eax` and `rax`; then `sil`, `si`, `esi` and `rsi`.
        (Architecture::X86, [b'a'..=b'd', b'l' | b'h' | b'x']) => &name[..1],
        (Architecture::X86, [b'e' | b'r', b'a'..=b'd', b'x']) => &name[1..2],
        (Architecture::X86, [b'e' | b'r', b's' | b'd' | b'b', b'i' | b'p']) => &name[1..],
        (Architecture::X86, [b's' | b'd' | b'b', b'i' | b'p', b'l']) => &name[..2],
        _ => name,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn parts_overlap_their_register_and_no_other() {
        for (architecture, part, whole, other) in [
            (Architecture::X86, "$al", "$rax", "$rdx"),
            (Architecture::X86, "$dil", "$edi", "$dl"),
            (Architecture::X86, "$r8d", "$r8", "$xmm8"),
            (Architecture::X86, "$xmm1", "$ymm1", "$xmm10"),
            (Architecture::AArch64, "$w30", "$lr", "$d30"),
            (Architecture::RiscV, "$f10_f", "$f10_d", "$x10"),
        ] {
            assert!(overlap(architecture, part, whole), "{part} {whole}");
            assert!(!overlap(architecture, part, other), "{part} {other}");
        }
    }
}
