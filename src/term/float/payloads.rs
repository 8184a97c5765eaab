//! Looks through the choice of a NaN's sign and payload, so that it does not reach terms to which it cannot matter.

use super::{FloatOp, Floats};
use crate::term::{Op, TermId, Terms};

/// Arms may be shared, so the work can double with each level.
const MAX_ARM_DEPTH: u32 = 6;
const MAX_SIGN_DEPTH: u32 = 5;

impl Floats<'_> {
    /// `x`, with one NaN for all.
    pub fn without_payload(self, x: TermId) -> TermId {
        self.canonical(self.number(x))
    }

    /// A term that is a NaN where `x` is one, and equal to `x` elsewhere.
    pub(super) fn number(self, x: TermId) -> TermId {
        self.number_within(x, MAX_ARM_DEPTH)
    }

    fn number_within(self, x: TermId, depth: u32) -> TermId {
        let terms = self.terms;
        if let Some([condition, then, otherwise]) = terms.as_ite(x).filter(|_| depth > 0) {
            let [then, otherwise] = [then, otherwise].map(|arm| self.number_within(arm, depth - 1));
            return terms.ite(condition, then, otherwise);
        }
        if let Some(args) = terms.args_of(x, &Op::Float(FloatOp::WithNan, self.format)) {
            return args[0];
        }
        let Some(&[sign, magnitude]) = terms.args_of(x, &Op::Concat).filter(|parts| terms.width(parts[0]) == 1) else {
            return x;
        };
        self.number_in_parts(sign, magnitude, depth).map_or(x, |[sign, magnitude]| self.join(sign, magnitude))
    }

    /// The same for a float whose sign has been worked on, if there is anything to look through.
    fn number_in_parts(self, sign: TermId, magnitude: TermId, depth: u32) -> Option<[TermId; 2]> {
        let terms = self.terms;
        if let Some((FloatOp::WithNan, args)) = self.origin(magnitude) {
            // Only a NaN has another sign than the operand's, and then the sign does not matter.
            let sign = replace(terms, sign, [terms.sign(self.whole(magnitude)?), terms.sign(args[0])], MAX_SIGN_DEPTH);
            return Some([sign, self.magnitude(args[0])]);
        }
        let [condition, then, otherwise] = terms.as_ite(magnitude).filter(|_| depth > 0)?;
        let arms = [(true, then), (false, otherwise)].map(|(truth, arm)| {
            let sign = replace(terms, sign, [condition, terms.bool(truth)], MAX_SIGN_DEPTH);
            self.number_in_parts(sign, arm, depth - 1).unwrap_or([sign, arm])
        });
        let has_changed = [arms[0][1], arms[1][1]] != [then, otherwise];
        has_changed.then(|| [0, 1].map(|part| terms.ite(condition, arms[0][part], arms[1][part])))
    }
}

/// Replaces one bit by another in the logic at the top of `bit`.
fn replace(terms: &Terms, bit: TermId, [old, new]: [TermId; 2], depth: u32) -> TermId {
    let node = terms.node(bit);
    match node.op {
        _ if bit == old => new,
        Op::Not | Op::And | Op::Xor | Op::Ite if depth > 0 && bit > old => {
            terms.rebuild(bit, node.args.iter().map(|&arg| replace(terms, arg, [old, new], depth - 1)).collect())
        }
        _ => bit,
    }
}
