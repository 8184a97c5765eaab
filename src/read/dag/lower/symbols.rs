//! What a symbol stands for. Its target flag picks a relocation, which must be the one that its user's instruction takes.

use crate::read::dag::syntax::{Dag, Id, Node};
use index_vec::{IndexVec, index_vec};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Reference {
    Address,
    /// The place in the global offset table that holds the address.
    Slot,
    /// Some value of its own, the same wherever the symbol is printed alike.
    Opaque,
}

/// The user, the flag as LLVM 14 to 22 number it, and what the two mean. A user that is not here takes no flag.
const FORMS: &[(&str, u32, Reference)] = &[
    ("X86ISD::WrapperRIP", 0, Reference::Address),
    ("X86ISD::WrapperRIP", 5, Reference::Slot),      // MO_GOTPCREL
    ("X86ISD::WrapperRIP", 6, Reference::Slot),      // MO_GOTPCREL_NORELAX
    ("AArch64ISD::ADRP", 1, Reference::Address),     // MO_PAGE
    ("AArch64ISD::ADDlow", 34, Reference::Address),  // MO_PAGEOFF | MO_NC
    ("AArch64ISD::LOADgot", 16, Reference::Address), // MO_GOT; the node loads the slot itself
    ("RISCVISD::ADD_LO", 3, Reference::Address),     // MO_LO
    ("RISCVISD::HI", 4, Reference::Address),         // MO_HI
];

/// The flags of a callee that is reached directly or through the procedure linkage table: x86's `MO_PLT`, and RISC-V's
/// `MO_CALL` and `MO_PLT`.
const CALLEE_FLAGS: &[(&str, u32)] = &[("X86ISD::", 7), ("RISCVISD::", 1), ("RISCVISD::", 2)];

fn is_symbol(node: &Node) -> bool {
    matches!(node.plain_opcode(), "GlobalAddress" | "ExternalSymbol" | "ConstantPool" | "JumpTable" | "BlockAddress")
}

/// What `symbol` is as this operand of `user`.
pub fn reference(user: &Node, position: usize, symbol: &Node) -> Reference {
    let Some(flag) = symbol.target_flag() else { return Reference::Opaque };
    let is_callee = super::control::is_call(user) && position == 1;
    let mut forms = FORMS.iter().filter(|(opcode, ..)| *opcode == user.opcode).peekable();
    let is_plain = flag == 0 && forms.peek().is_none();
    if is_plain || is_callee && CALLEE_FLAGS.iter().any(|&(target, own)| user.opcode.starts_with(target) && own == flag)
    {
        return Reference::Address;
    }
    match forms.find(|&&(_, own, _)| own == flag) {
        Some((.., Reference::Slot)) if symbol.plain_opcode() != "GlobalAddress" || symbol.offset() != Some(0) => {
            Reference::Opaque
        }
        form => form.map_or(Reference::Opaque, |&(.., reference)| reference),
    }
}

/// For each node that is a symbol, what all its users take it for.
pub fn references(dag: &Dag) -> IndexVec<Id, Option<Reference>> {
    let mut found = index_vec![None; dag.nodes.len()];
    for user in &dag.nodes {
        for (position, operand) in user.operands.iter().enumerate().filter(|(_, it)| is_symbol(&dag.nodes[it.node])) {
            let own = reference(user, position, &dag.nodes[operand.node]);
            let agrees = found[operand.node].is_none_or(|earlier| earlier == own);
            found[operand.node] = Some(if agrees { own } else { Reference::Opaque });
        }
    }
    found
}
