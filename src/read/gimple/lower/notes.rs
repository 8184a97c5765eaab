//! What the comments above a statement claim of its value. `before` may rely on a claim, and `after` must keep it.

use super::{Lowering, Outcome, Value};
use crate::graph::NodeId;
use crate::read::gimple::syntax::{Alignment, Bound, Notes, Range};
use crate::read::gimple::types::Ty;
use num_bigint::BigInt;

/// An SSA name with notes that are settled only when both sides are there.
pub struct Noted<'a> {
    pub name: &'a str,
    pub notes: &'a Notes,
    pub value: NodeId,
    /// The name is the value's first, and not that of a copy, whose notes may hold on one path only.
    pub is_definition: bool,
    /// The node that claims that it is not null.
    pub nonnull: Option<NodeId>,
}

impl<'a> Lowering<'a> {
    pub(super) fn annotate(&mut self, name: &'a str, value: &Value, notes: &'a Notes) -> Outcome<()> {
        notes.ranges.iter().try_for_each(|range| self.claim_range(value, range))?;
        if (notes.is_nonnull || notes.points_to.is_some() || !notes.alignments.is_empty()) && !value.ty.is_pointer() {
            return Err("a note on a pointer, for a value that is none".into());
        }
        notes.alignments.iter().try_for_each(|&alignment| self.claim_alignment(value, alignment))?;
        self.records.stated_alignments.extend((!notes.alignments.is_empty()).then_some(name));
        let nonnull = notes.is_nonnull.then(|| self.apply(&["nonnull"], &[value], &Ty::Void)).transpose()?;
        if nonnull.is_some() || notes.points_to.is_some() || !notes.opaque.is_empty() {
            let is_definition = name.ends_with("(D)") || self.graph.nodes[value.node].name.as_deref() == Some(name);
            let nonnull = nonnull.map(|claim| claim.node);
            self.records.noted.push(Noted { name, notes, value: value.node, is_definition, nonnull });
        }
        Ok(())
    }

    pub(super) fn claim_alignment(&mut self, pointer: &Value, Alignment { bytes, offset }: Alignment) -> Outcome<()> {
        if bytes <= 1 {
            return Ok(());
        }
        let (bytes, offset) = (self.size(bytes), self.size(offset));
        self.claim("aligned", &[pointer, &bytes, &offset])
    }

    fn claim_range(&mut self, value: &Value, range: &Range) -> Outcome<()> {
        let Ty::Int(integer) = value.ty else { return Err("a range of a value that is no integer".into()) };
        let half = BigInt::from(1) << (integer.bits - 1);
        let ends = if integer.is_signed { [-&half, half - 1] } else { [0.into(), 2 * half - 1] };
        let mut numbers = vec![range.mask.clone(), range.known.clone()];
        for bounds in range.bounds.iter().chain(range.bounds.is_empty().then_some(&[Bound::Least, Bound::Greatest])) {
            let [low, high] = bounds.each_ref().map(|bound| match bound {
                Bound::Least => ends[0].clone(),
                Bound::Greatest => ends[1].clone(),
                Bound::Exactly(value) => value.clone(),
            });
            numbers.extend(if range.is_inverted { [high + 1, low - 1] } else { [low, high] });
        }
        let constants = numbers.iter().map(|number| self.integer(&value.ty, number)).collect::<Outcome<Vec<_>>>()?;
        self.claim("range", &[value].into_iter().chain(&constants).collect::<Vec<_>>())
    }
}
