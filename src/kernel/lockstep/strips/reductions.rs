//! Reductions: some lanes of `after`, combined, refine an accumulator of `before`.
//!
//! The operations here are associative and commutative, and poison if an operand is. Each addend is read once, so that
//! holds for undef too. `before` may have flags on them, and `after` may not.

use super::Strip;
use super::phis::{New, Old, Tie};
use crate::bits::Bits;
use crate::encode::Side;
use crate::kernel::lockstep::values::Value;

/// A phi is looked for this deep in its next value.
const MAX_DEPTH: u32 = 72;
const MAX_SELECTS: u32 = 4;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Fold {
    Add,
    Mul,
    And,
    Or,
    Xor,
    Smax,
    Smin,
    Umax,
    Umin,
}

/// What a strip of `before` folds into a phi.
pub struct Accumulator {
    pub fold: Fold,
    addends: Vec<Value>,
}

/// Whose trip is taken apart, and the phi at its start.
#[derive(Clone, Copy)]
struct Subject {
    side: Side,
    fold: Fold,
    phi: Value,
}

impl Fold {
    const ALL: [Self; 9] =
        [Self::Add, Self::Mul, Self::And, Self::Or, Self::Xor, Self::Smax, Self::Smin, Self::Umax, Self::Umin];

    fn name(self) -> &'static str {
        ["llvm.add", "llvm.mul", "llvm.and", "llvm.or", "llvm.xor", "llvm.smax", "llvm.smin", "llvm.umax", "llvm.umin"]
            [self as usize]
    }

    fn identity(self, width: u32) -> Bits {
        match self {
            Self::Add | Self::Or | Self::Xor | Self::Umax => Bits::zero(width),
            Self::Mul => Bits::new(width, 1),
            Self::And | Self::Umin => Bits::ones(width),
            Self::Smax => Bits::signed_min(width),
            Self::Smin => Bits::signed_min(width).not(),
        }
    }

    /// It gives one of its operands, so a value may go in twice.
    fn selects(self) -> bool {
        matches!(self, Self::Smax | Self::Smin | Self::Umax | Self::Umin)
    }
}

impl Strip<'_, '_, '_> {
    pub(super) fn as_accumulator(&mut self, old: &Old) -> Option<Accumulator> {
        self.width(old.start).filter(|_| !old.is_induction())?;
        let starts: Vec<_> = [old.start].into_iter().chain(old.later.iter().copied()).collect();
        Fold::ALL.into_iter().find_map(|fold| {
            let of_trip = |trip: &[Value]| {
                self.addends(Subject { side: Side::Before, fold, phi: trip[0] }, trip[1], MAX_DEPTH, MAX_SELECTS)
            };
            let addends: Vec<_> = starts.windows(2).map(of_trip).collect::<Option<Vec<_>>>()?.concat();
            (!addends.is_empty()).then_some(Accumulator { fold, addends })
        })
    }

    /// What `value` folds into the phi, if it is such a fold.
    fn addends(&mut self, subject: Subject, value: Value, depth: u32, selects: u32) -> Option<Vec<Value>> {
        if value == subject.phi {
            return Some(Vec::new());
        }
        // A value is younger than its operands.
        let ((operation, operands), depth) =
            (self.parts(value).filter(|_| value > subject.phi)?, depth.checked_sub(1)?);
        (subject.side == Side::Before || operation.flags.is_empty()).then_some(())?;
        let (width, fold) = (self.width(value)?, subject.fold);
        match (&*operation.name, &operands[..]) {
            (name, &[left, right]) if name == fold.name() => {
                [[left, right], [right, left]].into_iter().find_map(|[sofar, more]| {
                    Some([self.addends(subject, sofar, depth, selects)?, self.flattened(fold, more)].concat())
                })
            }
            ("llvm.sub", &[sofar, less]) if fold == Fold::Add => {
                let zero = self.constant(width, 0);
                Some(
                    [
                        self.addends(subject, sofar, depth, selects)?,
                        vec![self.operate("llvm.sub", &[], &[zero, less], width)],
                    ]
                    .concat(),
                )
            }
            ("llvm.select", &[condition, then, otherwise]) => {
                let mut arms = Vec::new();
                for arm in [then, otherwise] {
                    let addends = self.addends(subject, arm, depth, selects.checked_sub(1)?)?;
                    arms.push(self.folded(fold, &addends, width));
                }
                Some(vec![self.operate("llvm.select", &[], &[condition, arms[0], arms[1]], width)])
            }
            _ => None,
        }
    }

    fn flattened(&self, fold: Fold, value: Value) -> Vec<Value> {
        let (mut pending, mut leaves) = (vec![value], Vec::new());
        while let Some(value) = pending.pop() {
            match self.parts(value).filter(|it| it.0.name == fold.name() && it.0.flags.is_empty()) {
                Some((_, operands)) if leaves.len() + pending.len() < 2 * super::MAX_TRIPS => {
                    pending.extend(operands.into_iter().rev())
                }
                _ => leaves.push(value),
            }
        }
        leaves
    }

    pub(super) fn folded(&mut self, fold: Fold, addends: &[Value], width: u32) -> Value {
        let all = addends.iter().copied().reduce(|sofar, next| self.operate(fold.name(), &[], &[sofar, next], width));
        all.unwrap_or_else(|| self.executor.reasoner.values.constant(fold.identity(width)))
    }

    /// Whether `value` folds just these lanes, each once.
    pub(super) fn is_fold_of(&mut self, value: Value, fold: Fold, lanes: &[Value]) -> bool {
        let [whole] = self.lanes_of(value)[..] else { return false };
        let (mut found, mut wanted) = (self.flattened(fold, whole), lanes.to_vec());
        found.sort_unstable();
        wanted.sort_unstable();
        found == wanted
    }

    /// The positions of those among the lanes that combine to the accumulator, on entry and after each strip. Each lane
    /// comes with its next value.
    pub(super) fn reduction(&mut self, old: &Old, sum: &Accumulator, lanes: &[(&New, Value)]) -> Option<Vec<usize>> {
        let (mut open, mut members, fold) = (sum.addends.clone(), Vec::new(), sum.fold);
        for (at, &(new, next)) in lanes.iter().enumerate() {
            if new.relation == Tie::Induction || self.values().info(new.start).ty != self.values().info(old.start).ty {
                continue;
            }
            let Some(addends) =
                self.addends(Subject { side: Side::After, fold, phi: new.start }, next, MAX_DEPTH, MAX_SELECTS)
            else {
                continue;
            };
            let mut rest = open.clone();
            if !addends.is_empty() && addends.into_iter().all(|addend| self.take_addend(&mut rest, addend)) {
                open = rest;
                members.push(at);
            }
        }
        let identity = fold.identity(self.width(old.start)?);
        let mut entries: Vec<_> = members.iter().map(|&at| lanes[at].0.entry).collect();
        entries.retain(|&it| self.values().bits(it) != Some(&identity));
        if fold.selects() {
            entries.dedup();
        }
        let entry = self.folded(fold, &entries, identity.width());
        (open.is_empty() && self.refines(old.entry, entry, self.always)).then_some(members)
    }

    /// Takes away one of `open` that `addend` refines. The lanes come in the order of the trips, so the first is likely.
    fn take_addend(&mut self, open: &mut Vec<Value>, addend: Value) -> bool {
        let same = open.iter().position(|&it| it == addend);
        let found = same.or_else(|| open.iter().position(|&it| self.is_congruent(it, addend, self.always)));
        let found =
            found.or_else(|| open.first().is_some_and(|&it| self.refines(it, addend, self.always)).then_some(0));
        found.map(|at| open.remove(at)).is_some()
    }
}
