//! `inrange`, by which a constant pointer into a table of virtual functions may access only one part of it.
//!
//! It is read as a plain `getelementptr`, which gives `before` less UB. That is no loss for `after` as long as it puts no
//! limit on a pointer that `before` has without, and accesses nothing through one whose limit leaves out part of the table.

use super::Lowering;
use crate::graph::{Effect, Graph, Node, NodeId, Op};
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
    /// The pointers that may not access all of their global.
    narrow: Vec<NodeId>,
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
        let size =
            if let Op::Global(global) = self.graph.nodes[base].op { self.graph.globals[global].size } else { None };
        let is_whole = match &limit {
            &Limit::Bytes(low, high) => low <= 0 && size.is_some_and(|size| i128::from(size) <= high),
            Limit::Index { position, ty, .. } => *position <= 1 && ty.starts_with('{') && !ty.contains(','),
        };
        self.facts.ranges.narrow.extend((!is_whole).then_some(node));
        self.facts.ranges.limited.insert((name.to_string(), limit, offset));
        self.facts.ranges.bases.push(base);
        Some(())
    }
}

impl Ranges {
    /// Whether `graph` may access memory through a narrow pointer, even after keeping it in memory.
    fn may_follow_narrow(&self, graph: &Graph) -> bool {
        let follows = |node: &Node| match &node.op {
            Op::Effect(Effect::Load(_) | Effect::Call(_)) if node.ty.has_pointers() => true,
            Op::Effect(Effect::Store(_)) => self.narrow.contains(&node.operands[0]),
            _ => node.operands.iter().any(|it| self.narrow.contains(it)),
        };
        !self.narrow.is_empty() && graph.nodes.iter().any(follows)
    }

    pub fn compare(&self, after: &Self, before: &mut Graph, graph_after: &Graph) {
        if after.may_follow_narrow(graph_after) {
            before.note_gap(LlvmGap::Added("inrange".into()));
        }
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
