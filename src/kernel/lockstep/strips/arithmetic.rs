//! Questions about trip counts and addresses, as windows whose inputs are the atoms of the forms.
//!
//! Only defined values go in, so no input is poison and none needs a second reading.

use super::Strip;
use super::linear::Linear;
use crate::bits::Bits;
use crate::graph::{Op, Operation, Scalar, Type};
use crate::kernel::lockstep::facts::{Fact, Keys};
use crate::kernel::lockstep::operators::{Kind, OperatorId};
use crate::kernel::lockstep::values::{Head, Value};
use crate::kernel::lockstep::window::{Condition, Piece, PieceId, Question, Window};
use crate::work::{self, Mark, Weight};
use indexmap::IndexSet;
use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};
use smallvec::{SmallVec, smallvec};
use tracing::trace;

const CONDITIONS_SEARCHED: usize = 200;
const MAX_PREMISES: usize = 16;
/// Past this many pieces, the rest are inputs.
const MAX_PIECES: usize = 300;

/// A defined integer, with the values that it may have.
#[derive(Clone)]
pub struct Premise {
    subject: Value,
    keys: Option<Keys>,
    inputs: FxHashSet<Value>,
}

#[derive(Default)]
struct Cut {
    pieces: IndexSet<Piece, FxBuildHasher>,
    premises: Vec<Condition>,
    made: FxHashMap<Value, PieceId>,
    inputs: FxHashSet<Value>,
}

#[derive(Clone, Copy)]
enum Goal {
    True(Value),
    /// Its operands are defined.
    NotPoison(Value),
}

/// The unsigned comparisons.
#[derive(Clone, Copy)]
pub enum Relation {
    Equal,
    Unequal,
    Below,
    AtMost,
}

fn only(truth: bool) -> Keys {
    Keys { listed: smallvec![truth.into()], is_inverse: false }
}

impl Cut {
    fn add(&mut self, piece: Piece) -> PieceId {
        PieceId::new(self.pieces.insert_full(piece).0)
    }

    fn assume(&mut self, condition: Condition) {
        self.premises.extend((!self.premises.contains(&condition)).then_some(condition));
    }
}

impl Strip<'_, '_, '_> {
    pub(super) fn compare(&mut self, left: &Linear, relation: Relation, right: &Linear) -> Value {
        let operands = [self.spell(left), self.spell(right)];
        self.operate("llvm.icmp", &[["eq", "ne", "ult", "ule"][relation as usize]], &operands, 1)
    }

    pub(super) fn shows(&mut self, left: &Linear, relation: Relation, right: &Linear) -> bool {
        let goal = self.compare(left, relation, right);
        self.holds(goal, &[])
    }

    pub(super) fn are_equal(&mut self, left: &Linear, right: &Linear) -> bool {
        left.distance(right).map_or_else(|| self.shows(left, Relation::Equal, right), |distance| distance == 0)
    }

    /// Whether a bit is defined and true wherever the defined bits that are `given` are.
    pub(super) fn holds(&mut self, goal: Value, given: &[Value]) -> bool {
        self.values().bits(goal).is_some_and(Bits::is_one)
            || self.is_defined(goal, self.always) && self.ask(Goal::True(goal), given)
    }

    /// For an operation on defined integers.
    pub(super) fn keeps_flags(&mut self, value: Value) -> bool {
        self.ask(Goal::NotPoison(value), &[])
    }

    /// Takes the conditions of the path for premises.
    pub(super) fn gather_premises(&mut self) {
        let facts = &self.executor.reasoner.facts;
        let conditions: Vec<_> =
            facts.latest_conditions(&self.path.facts, CONDITIONS_SEARCHED).map(|id| facts.get(id)).collect();
        for fact in conditions.into_iter().rev() {
            match fact {
                Fact::Among(subject, keys) => {
                    self.assume(subject, Some(self.executor.reasoner.facts.keys(keys).clone()))
                }
                Fact::Defined(subject) => self.assume(subject, None),
                _ => {}
            }
        }
    }

    /// For a bit that is true wherever the loop is entered, now and past it.
    pub(super) fn learn_truth(&mut self, bit: Value) {
        let truth = self.executor.reasoner.facts.keys_id(only(true));
        self.executor.reasoner.learn(&mut self.path.facts, Fact::Among(bit, truth));
        self.assume(bit, Some(only(true)));
    }

    /// The parts of a conjunction go in one by one, since a question needs few of the checks that guard a loop.
    fn assume(&mut self, subject: Value, keys: Option<Keys>) {
        let truth = keys.as_ref().and_then(Keys::only).filter(|it| it.width() == 1).map(Bits::is_one);
        let operands = self.values().operands(subject).clone();
        let name = self.parts(subject).map(|(operation, _)| operation.name).unwrap_or_default();
        let conjuncts: SmallVec<[_; 2]> = match (truth, &*name) {
            _ if !self.is_defined(subject, self.always) => SmallVec::new(),
            (Some(truth), _) if self.values().head(subject) == Head::Complement => smallvec![(operands[0], !truth)],
            (Some(truth @ true), "llvm.and") | (Some(truth @ false), "llvm.or") => {
                operands.iter().map(|&it| (it, truth)).collect()
            }
            _ => SmallVec::new(),
        };
        for &(part, truth) in &conjuncts {
            self.take_as_defined(part);
            self.assume(part, Some(only(truth)));
        }
        if conjuncts.is_empty() && self.width(subject).is_some() && self.is_defined(subject, self.always) {
            let mut cut = Cut::default();
            self.piece(&mut cut, subject);
            self.premises.push(Premise { subject, keys, inputs: cut.inputs });
        }
    }

    /// First with the premises that bring in no other input, and then with all that share one.
    fn ask(&mut self, goal: Goal, given: &[Value]) -> bool {
        let (mut cut, start) = (Cut::default(), Mark::now());
        let (Goal::True(subject) | Goal::NotPoison(subject)) = goal;
        let question = match goal {
            Goal::True(_) => Condition::Among(self.piece(&mut cut, subject), only(true)),
            Goal::NotPoison(_) => Condition::Defined(self.computed(&mut cut, subject)),
        };
        let bounds = if self.varies(subject) { self.bounds.clone() } else { Vec::new() };
        for &bit in given.iter().chain(&bounds) {
            let piece = self.piece(&mut cut, bit);
            cut.assume(Condition::Among(piece, only(true)));
        }
        let inputs = cut.inputs.clone();
        let bearing = self.premises.iter().rev().filter(|it| !it.inputs.is_disjoint(&inputs)).cloned();
        let (near, far): (Vec<_>, Vec<_>) = bearing.partition(|it| it.inputs.is_subset(&inputs));
        let rounds = [Some(near), Some(far).filter(|it| !it.is_empty())];
        let holds = rounds.into_iter().flatten().any(|premises| {
            for Premise { subject, keys, .. } in premises.into_iter().take(MAX_PREMISES) {
                let piece = self.piece(&mut cut, subject);
                keys.into_iter().for_each(|keys| cut.assume(Condition::Among(piece, keys)));
            }
            let reasoner = &mut self.executor.reasoner;
            let window = Window {
                pieces: cut.pieces.iter().cloned().collect(),
                premises: cut.premises.clone(),
                question: Question::Holds(question.clone()),
                big_endian: false,
            };
            !reasoner.is_exhausted() && reasoner.windows.holds(reasoner.values.operators, window)
        });
        trace!(holds, work = start.units_since(), "{}", self.executor.reasoner.spell_value(subject));
        holds
    }

    /// For a defined integer.
    fn piece(&mut self, cut: &mut Cut, value: Value) -> PieceId {
        if let Some(&known) = cut.made.get(&value) {
            return known;
        }
        work::spend(Weight::Term, 2);
        let has_flags = self.may_add_poison(value);
        let form = self.form(value).filter(|_| self.is_composed(value));
        let computed = ((form.is_none() || has_flags) && cut.pieces.len() < MAX_PIECES && self.is_open(value))
            .then(|| crate::encode::deeper(|| self.computed(cut, value)));
        computed.filter(|_| has_flags).into_iter().for_each(|piece| cut.assume(Condition::Defined(piece)));
        let piece = match (form, computed) {
            (Some(form), _) => self.sum(cut, &form),
            (None, Some(piece)) => piece,
            (None, None) => {
                cut.inputs.insert(value);
                let (number, ty) = (cut.pieces.len() as u32, self.values().info(value).ty);
                cut.add(Piece::Input { number, ty, may_be_poison: false })
            }
        };
        *cut.made.entry(value).or_insert(piece)
    }

    fn is_open(&mut self, value: Value) -> bool {
        let Some(operator) = self.values().operator(value) else { return false };
        let traits = self.values().operators.traits(operator);
        let is_total = traits.kind != Kind::Hazard || self.executor.reasoner.is_plain_division(value);
        let is_number = |this: &mut Self, operand| {
            matches!(this.values().ty(operand), Type::Scalar(Scalar::Int(_))) && this.is_defined(operand, this.always)
        };
        traits.is_transparent
            && is_total
            && self.values().operands(value).clone().into_iter().all(|it| is_number(self, it))
    }

    fn computed(&mut self, cut: &mut Cut, value: Value) -> PieceId {
        let operands = self.values().operands(value).clone().into_iter().map(|it| self.piece(cut, it)).collect();
        cut.add(Piece::Apply(self.values().operator(value).expect("it is an operation"), operands))
    }

    fn sum(&mut self, cut: &mut Cut, form: &Linear) -> PieceId {
        let mut sum = self.literal(cut, form.width, form.offset);
        for &(atom, weight) in &form.terms {
            let mut part = self.piece(cut, atom);
            if self.width(atom) != Some(form.width) {
                part = cut.add(Piece::Apply(self.operator("llvm.trunc", form.width), smallvec![part]));
            }
            if weight != 1 {
                let factor = self.literal(cut, form.width, weight);
                part = cut.add(Piece::Apply(self.operator("llvm.mul", form.width), smallvec![part, factor]));
            }
            sum = cut.add(Piece::Apply(self.operator("llvm.add", form.width), smallvec![sum, part]));
        }
        sum
    }

    fn literal(&mut self, cut: &mut Cut, width: u32, number: i64) -> PieceId {
        let literal = self.constant(width, number);
        cut.add(Piece::Apply(self.values().operator(literal).expect("a constant is an operator"), SmallVec::new()))
    }

    fn operator(&mut self, name: &str, width: u32) -> OperatorId {
        self.executor.reasoner.values.operators.id(&Op::Encoded(Operation::named(name)), &Type::int(width))
    }
}
