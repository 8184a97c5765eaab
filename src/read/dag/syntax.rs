//! One printed DAG. Leaves that were printed inside their users are nodes like the others.

use crate::source::Span;
use index_vec::IndexVec;

index_vec::define_index_type! {
    pub struct Id = u32;
}

/// Only what the root reaches. Each node comes after its operands, so the root is the last.
pub struct Dag<'a> {
    pub nodes: IndexVec<Id, Node<'a>>,
}

pub struct Node<'a> {
    /// `t5` or an address; empty for a leaf that was printed inside its user.
    pub name: &'a str,
    pub opcode: &'a str,
    pub types: Vec<&'a str>,
    /// With the remarks in square brackets that are not inert.
    pub flags: Vec<&'a str>,
    /// What stands between the flags and the operands, with its brackets.
    pub details: &'a str,
    pub operands: Vec<Use>,
    pub span: Span,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Use {
    pub node: Id,
    pub result: usize,
}

impl<'a> Dag<'a> {
    pub fn root(&self) -> Id {
        self.nodes.last_idx()
    }

    pub fn type_of(&self, value: Use) -> &'a str {
        self.nodes[value.node].types[value.result]
    }

    pub fn opcode_of(&self, value: Use) -> &'a str {
        self.nodes[value.node].opcode
    }

    /// The operand that is an edge of this kind: `ch` or `glue`.
    pub fn edge(&self, node: Id, kind: &str) -> Option<Use> {
        self.nodes[node]
            .operands
            .iter()
            .copied()
            .find(|&operand| self.type_of(operand) == kind && !self.is_label(operand))
    }

    /// Blocks, condition codes and types have the type of a chain without being one.
    pub fn is_label(&self, value: Use) -> bool {
        let node = &self.nodes[value.node];
        node.operands.is_empty() && node.opcode != "EntryToken" && matches!(node.types[0], "ch" | "Untyped")
    }

    /// The text of a constant, if `value` is one.
    pub fn constant(&self, value: Use) -> Option<&'a str> {
        let node = &self.nodes[value.node];
        matches!(node.plain_opcode(), "Constant" | "OpaqueConstant" | "OpaqueTargetConstant").then(|| node.bracketed())
    }

    pub fn number(&self, value: Use) -> Option<i128> {
        self.constant(value)?.parse().ok()
    }

    /// Whether the two differ only in ids and in the order of their lines.
    pub fn is_same_as(&self, other: &Self) -> bool {
        let outline = |node: &Node<'a>| (node.opcode, node.details);
        self.nodes.len() == other.nodes.len()
            && self.nodes.iter().zip(&other.nodes).all(|(a, b)| {
                outline(a) == outline(b) && (&a.types, &a.flags, &a.operands) == (&b.types, &b.flags, &b.operands)
            })
    }
}

impl<'a> Node<'a> {
    /// A leaf's `Target` prefix only keeps it from being selected.
    pub fn plain_opcode(&self) -> &'a str {
        self.opcode.strip_prefix("Target").unwrap_or(self.opcode)
    }

    /// What is between the outermost angle brackets of the details.
    pub fn bracketed(&self) -> &'a str {
        self.details.strip_prefix('<').and_then(|rest| rest.rsplit_once('>')).map_or("", |(inside, _)| inside)
    }

    /// The number after the brackets of a global or a pool entry: ` 0`, ` + 4` or ` -4`.
    pub fn offset(&self) -> Option<i128> {
        let after = self.details.rsplit_once('>')?.1.split('[').next()?.replace(['+', ' '], "");
        if after.is_empty() { Some(0) } else { after.parse().ok() }
    }

    /// Of a symbol; 0 if it has none, and None if that cannot be read.
    pub fn target_flag(&self) -> Option<u32> {
        self.details.rsplit_once(" [TF=").map_or(Some(0), |(_, flag)| flag.strip_suffix(']')?.parse().ok())
    }

    pub fn has_chain(&self) -> bool {
        self.types.contains(&"ch") && !self.operands.is_empty()
    }
}
