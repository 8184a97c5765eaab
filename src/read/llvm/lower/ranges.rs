//! `inrange`, by which a constant pointer into a table of virtual functions may access only one part of it.
//!
//! It is read as a plain `getelementptr`, which gives `before` less UB. That is no loss for `after` as long as it puts no
//! limit on a pointer that `before` has without.

use super::Lowering;
use crate::graph::{Graph, NodeId, Op};
use crate::read::llvm::syntax::{Instruction, ValueKind};
use crate::verdict::{LlvmDoubt, LlvmGap};
use std::collections::BTreeSet;

/// The bytes of a global that a pointer may access. Releases before 19 name an index instead, so they are not known.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
enum Limit {
    Bytes(i128, i128),
    Index { position: usize, offset: i128, ty: String },
}

#[derive(Default)]
pub struct Ranges {
    /// The global, the limit, and where the pointer is.
    limited: BTreeSet<(String, Limit, i128)>,
    /// The mentions of globals that those start from.
    bases: Vec<NodeId>,
}

impl<'a> Lowering<'_, 'a> {
    /// `node` is what the expression has been lowered to. Gives None if its limit is not understood.
    pub(super) fn note_range(&mut self, it: &Instruction<'a>, node: NodeId) -> Option<()> {
        let (ValueKind::Global(name), Op::Encoded(step)) = (&it.operands[0].kind, &self.graph.nodes[node].op) else {
            return None;
        };
        let (&base, indices) = self.graph.nodes[node].operands.split_first()?;
        let number = |index: NodeId| match (&self.graph.nodes[index].op, &self.graph.nodes[index].operands[..]) {
            (Op::Encoded(cast), &[narrow]) if cast.name == "llvm.sext" => &self.graph.nodes[narrow].op,
            (op, _) => op,
        };
        let distance = |(&index, scale): (&NodeId, &i128)| match number(index) {
            Op::Constant(bits) => bits.to_i128()?.checked_mul(*scale),
            _ => None,
        };
        let offset = indices.iter().zip(&step.numbers).try_fold(0i128, |sum, it| sum.checked_add(distance(it)?))?;
        let bound = |text: &str| offset.checked_add(text.parse::<i64>().ok()?.into());
        let limit = match it.attributes.iter().find(|it| it.name == "inrange").map(|it| &it.args[..]) {
            Some([low, high]) => Some(Limit::Bytes(bound(low)?, bound(high)?)),
            Some(_) => None,
            None => {
                let (position, ty) = (*it.indices.first()? as usize, self.context.unit.spell_type(it.ty.as_ref()?));
                Some(Limit::Index { position, offset, ty })
            }
        };
        let limit = limit.filter(|it| !matches!(*it, Limit::Bytes(low, high) if !(low..=high).contains(&offset)))?;
        self.facts.ranges.limited.insert((name.to_string(), limit, offset));
        self.facts.ranges.bases.push(base);
        Some(())
    }
}

impl Ranges {
    pub fn compare(&self, after: &Self, before: &mut Graph) {
        for (global, limit, offset) in &after.limited {
            let own = || self.limited.iter().filter(|it| it.0 == *global);
            let is_rival = |(_, other, at): &&(String, Limit, i128)| match *limit {
                Limit::Bytes(low, high) => other != limit && ((low..high).contains(at) || at == offset),
                Limit::Index { .. } => other != limit && at == offset,
            };
            let is_free = |id: NodeId| {
                matches!(before.nodes[id].op, Op::Global(it) if before.globals[it].name[1..] == *global)
                    && !self.bases.contains(&id)
            };
            if own().all(|it| it.1 != *limit) || own().any(|it| is_rival(&it)) || before.nodes.indices().any(is_free) {
                before.note_gap(LlvmGap::Added("inrange".into()));
            }
        }
        if !self.limited.is_empty() {
            before.doubt(LlvmDoubt::NotModelled("inrange".into()));
        }
    }
}
