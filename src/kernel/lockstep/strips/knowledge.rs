//! What follows from `before` having no UB in a strip, and the claims about single lanes that rest on it.
//!
//! A *guard* is the bit that says whether a block is executed on a trip. Those of `before` are defined.

use super::Strip;
use super::forms::{Key, has_flag};
use crate::graph::{Op, Operation};
use crate::kernel::lockstep::facts::{Fact, FactSet, Keys};
use crate::kernel::lockstep::operators::Kind;
use crate::kernel::lockstep::reasoner::{Claim, Effort};
use crate::kernel::lockstep::values::Value;
use crate::ops::Library;
use crate::work::{self, Weight};
use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::smallvec;

/// Each is poison if an operand is. With no flag it is poison in no other way, unless it shifts too far.
const STRICT: [&str; 22] = [
    "llvm.add",
    "llvm.sub",
    "llvm.mul",
    "llvm.and",
    "llvm.or",
    "llvm.xor",
    "llvm.shl",
    "llvm.lshr",
    "llvm.ashr",
    "llvm.udiv",
    "llvm.urem",
    "llvm.trunc",
    "llvm.zext",
    "llvm.sext",
    "llvm.icmp",
    "llvm.smax",
    "llvm.smin",
    "llvm.umax",
    "llvm.umin",
    "llvm.ptrtoint",
    "llvm.ptrtoaddr",
    "llvm.getelementptr",
];

#[derive(Default)]
pub struct Knowledge {
    /// Each value with a guard under which it is defined, not shown to be, or at least not poison.
    defined: FxHashSet<(Value, Value)>,
    doubted: FxHashSet<(Value, Value)>,
    unpoisoned: FxHashSet<(Value, Value)>,
    /// By their operands, the operations whose flags hold under a guard.
    flags: FxHashMap<Vec<Key>, Vec<(Value, Value)>>,
    /// By guard. What holds under none is among the facts of the path.
    facts: FxHashMap<Value, Vec<Fact>>,
    /// By the two values and the guard.
    congruent: FxHashMap<[Value; 3], bool>,
}

/// Whether `new` is `old` with no more flags.
fn claims_no_more(new: &Operation, old: &Operation) -> bool {
    let is_implied = |flag: &String| has_flag(old, flag) || flag == "nusw" && has_flag(old, "inbounds");
    let adds_poison = |flag: &String| {
        matches!(&**flag, "nsw" | "nuw" | "nusw" | "inbounds" | "exact" | "disjoint" | "nneg" | "samesign")
    };
    (&new.name, &new.numbers) == (&old.name, &old.numbers)
        && new.flags.iter().all(is_implied)
        && old.flags.iter().all(|flag| new.flags.contains(flag) || adds_poison(flag))
}

impl Strip<'_, '_, '_> {
    pub(super) fn take_as_defined(&mut self, value: Value) {
        self.knowledge.defined.insert((value, self.always));
    }

    /// For something that `before` needs wherever `guard` holds.
    pub(super) fn learn(&mut self, fact: Fact, guard: Value) {
        match guard == self.always {
            true => self.executor.reasoner.learn(&mut self.path.facts, fact),
            false => self.knowledge.facts.entry(guard).or_default().push(fact),
        }
        if let Fact::Defined(value) = fact {
            self.knowledge.doubted.clear();
            self.knowledge.defined.insert((value, guard));
            self.learn_unpoisoned(value, guard);
        }
    }

    fn learn_unpoisoned(&mut self, value: Value, guard: Value) {
        if !self.knowledge.unpoisoned.insert((value, guard)) {
            return;
        }
        if self.counters.contains(&value) {
            self.knowledge.defined.insert((value, guard));
        }
        let is_restriction = self.values().kind(value) == Some(Kind::Restriction);
        let Some((_, operands)) = self.parts(value).filter(|it| is_restriction || STRICT.contains(&&*it.0.name)) else {
            return;
        };
        for &operand in &operands[..if is_restriction { 1 } else { operands.len() }] {
            crate::encode::deeper(|| self.learn_unpoisoned(operand, guard));
        }
        if self.may_add_poison(value) {
            let keys = operands.into_iter().map(|it| self.key(it)).collect();
            self.knowledge.flags.entry(keys).or_default().push((value, guard));
        }
    }

    /// False only for an operation that is defined wherever its operands are.
    pub(super) fn may_add_poison(&self, value: Value) -> bool {
        let Some(Op::Encoded(operation)) = self.values().op(value) else { return true };
        let amount = || self.number(self.values().operands(value)[1]);
        let is_total = match &*operation.name {
            "llvm.shl" | "llvm.lshr" | "llvm.ashr" => {
                amount().zip(self.width(value)).is_some_and(|(it, width)| (0..width.into()).contains(&it))
            }
            "llvm.udiv" | "llvm.urem" => amount().is_some_and(|it| it != 0),
            name => name == "llvm.select" || STRICT.contains(&name),
        };
        let is_mode =
            |flag: &String| Library::get().operation(&operation.name).is_some_and(|it| it.modes.contains(&&**flag));
        !is_total || !operation.flags.iter().all(is_mode)
    }

    /// Whether it is neither poison nor undef wherever `guard` holds.
    pub(super) fn is_defined(&mut self, value: Value, guard: Value) -> bool {
        let (reasoner, known) = (&self.executor.reasoner, &self.knowledge.defined);
        if reasoner.is_plainly_defined(value)
            || [self.always, guard].iter().any(|&it| known.contains(&(value, it)))
            || reasoner.facts.find(&reasoner.values, &self.path.facts, Fact::Defined(value)).is_some()
        {
            return true;
        }
        if !self.knowledge.doubted.insert((value, guard)) {
            return false;
        }
        work::spend(Weight::Term, 2);
        let holds = crate::encode::deeper(|| self.keeps_defined(value, guard))
            || !self.varies(value)
                && self.executor.reasoner.shows(Claim::Fact(Fact::Defined(value)), &self.path.facts, Effort::Local);
        self.knowledge.defined.extend(holds.then_some((value, guard)));
        holds
    }

    fn keeps_defined(&mut self, value: Value, guard: Value) -> bool {
        let Some((operation, operands)) = self.parts(value) else { return false };
        let is_followed = STRICT.contains(&&*operation.name)
            || operation.name == "llvm.select"
            || self.values().kind(value) == Some(Kind::Restriction);
        if !is_followed || !operands.iter().all(|&it| self.is_defined(it, guard)) {
            return false;
        }
        let is_division =
            self.values().kind(value) == Some(Kind::Hazard) && !self.executor.reasoner.is_plain_division(value);
        !self.may_add_poison(value)
            || self.has_flags_of_before(value, guard)
            || self.stays_within_accessed(value, guard)
            || !is_division
                && operands.iter().all(|&it| self.width(it).is_some() && self.is_defined(it, self.always))
                && self.keeps_flags(value)
    }

    fn has_flags_of_before(&mut self, value: Value, guard: Value) -> bool {
        let keys: Vec<_> = self.values().operands(value).clone().into_iter().map(|it| self.key(it)).collect();
        let values = self.values();
        self.knowledge.flags.get(&keys).into_iter().flatten().any(|&(old, own)| {
            let (Some(Op::Encoded(first)), Some(Op::Encoded(second))) = (values.op(old), values.op(value)) else {
                return false;
            };
            (own == self.always || own == guard) && values.ty(old) == values.ty(value) && claims_no_more(second, first)
        })
    }

    /// For a constant step from one pointer to another, both of which lie among bytes that `before` accesses.
    fn stays_within_accessed(&mut self, pointer: Value, guard: Value) -> bool {
        let Some((operation, operands)) = self.parts(pointer).filter(|it| it.0.name == "llvm.getelementptr") else {
            return false;
        };
        let (&[base, index], &[scale @ 0..0x1000_0000]) = (&operands[..], &operation.numbers[..]) else { return false };
        let Some(step) = self.number(index).filter(|it| it.unsigned_abs() < 1 << 30).map(|it| it * scale as i64) else {
            return false;
        };
        let from = self.place(base);
        let made = self.olds.iter().filter(|it| it.guard == self.always || it.guard == guard);
        let extents = made.filter_map(|it| from.distance(&it.place).map(|start| (start, start + it.size)));
        (step >= 0 || !has_flag(&operation, "nuw"))
            && self.width(index) == Some(64)
            && extents.clone().any(|(start, _)| start <= step.min(0))
            && extents.clone().any(|(_, end)| end >= step.max(0))
    }

    fn facts_under(&mut self, guard: Value) -> FactSet {
        let (reasoner, mut facts) = (&mut self.executor.reasoner, self.path.facts.clone());
        if guard != self.always {
            let truth = reasoner.facts.keys_id(Keys { listed: smallvec![true.into()], is_inverse: false });
            let own = self.knowledge.facts.get(&guard).into_iter().flatten().copied();
            own.chain([Fact::Among(guard, truth)]).for_each(|fact| reasoner.learn(&mut facts, fact));
        }
        facts
    }

    /// For an obligation of `after`, whose `guard` is defined.
    pub(super) fn meets(&mut self, fact: Fact, guard: Value) -> bool {
        matches!(fact, Fact::Defined(value) if self.is_defined(value, guard)) || {
            let facts = self.facts_under(guard);
            self.executor.reasoner.shows(Claim::Fact(fact), &facts, Effort::Full)
        }
    }

    pub(super) fn refines(&mut self, old: Value, new: Value, guard: Value) -> bool {
        let holds = self.is_congruent(old, new, guard) || {
            let facts = self.facts_under(guard);
            self.executor.reasoner.shows(Claim::Refines(old, new), &facts, Effort::Full)
        };
        if holds && old != new {
            self.executor.reasoner.note_misplaced(new);
        }
        holds
    }

    /// Whether `new` refines `old` because they are computed alike, from integers and pointers with the same forms.
    pub(super) fn is_congruent(&mut self, old: Value, new: Value, guard: Value) -> bool {
        if old == new || self.values().info(old).ty != self.values().info(new).ty {
            return old == new;
        }
        if let Some(&known) = self.knowledge.congruent.get(&[old, new, guard]) {
            return known;
        }
        work::spend(Weight::Term, 2);
        let holds = crate::encode::deeper(|| {
            self.key(old) == self.key(new) && self.is_defined(new, guard)
                || self.has_congruent_operands(old, new, guard)
        });
        *self.knowledge.congruent.entry([old, new, guard]).or_insert(holds)
    }

    fn has_congruent_operands(&mut self, old: Value, new: Value, guard: Value) -> bool {
        let Some((first, second)) = self.values().operator(old).zip(self.values().operator(new)) else { return false };
        let operators = &self.values().operators;
        let is_weaker = match [first, second].map(|it| operators.op(it)) {
            [Op::Encoded(old), Op::Encoded(new)] => claims_no_more(new, old),
            _ => operators.is_weaker(second, first),
        };
        let [olds, news] = [old, new].map(|it| self.values().operands(it).clone());
        is_weaker
            && operators.traits(first).kind != Kind::Erratic
            && olds.len() == news.len()
            && olds.into_iter().zip(news).all(|(old, new)| self.is_congruent(old, new, guard))
    }
}
