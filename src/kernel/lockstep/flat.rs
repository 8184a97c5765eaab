//! The rule of lockstep for one block of machine-level code, whose effects are only partly ordered.
//!
//! Each effect of `after` is matched with one of `before` that does the same, claims as much, and has operands that it
//! refines. If `after` keeps the order of every two that could affect each other, any way to run it is a way to run
//! `before`. So a load gives both sides one value, and memory itself is never modelled.

use super::execute::Executor;
use super::facts::{Fact, FactSet, Keys};
use super::operators::{Kind, OperatorId};
use super::path::{Part, Path, Slot};
use super::program::Action;
use super::reasoner::{Claim, Effort};
use super::values::{Operands, Symbol, Value};
use super::{Progress, Stuck};
use crate::encode::Side;
use crate::graph::{Area, Basis, Effect, Exit, Flat, FlatAccess, Graph, NodeId, Op, Order, Type};
use crate::work::{self, Weight};
use smallvec::smallvec;
use tracing::debug;

/// An effect is compared with this many that look like it, with more than congruence.
const CANDIDATES_TRIED: usize = 2;

/// An effect that has been executed.
struct Deed<'g> {
    flat: &'g Flat,
    operands: Operands,
    /// How many of the block's exits control has come back from.
    past: usize,
    result: Option<Value>,
}

pub struct Block<'r, 'w> {
    executor: Executor<'r, 'w>,
    path: Path,
    /// What follows from `before` having had no UB, by the number of exits that control has come back from.
    facts: Vec<FactSet>,
    olds: Vec<Deed<'r>>,
    is_matched: Vec<bool>,
    /// The ordered effects of `after` so far, each with the position of its partner.
    news: Vec<(&'r Order, usize)>,
    /// The choices of `before` that `after` has not made yet.
    choices: Vec<Value>,
}

pub fn is_flat(graph: &Graph) -> bool {
    graph.effects().any(|(_, effect)| matches!(effect, Effect::Flat(_)))
}

fn order_of(flat: &Flat) -> Option<&Order> {
    match flat {
        Flat::Load(access) | Flat::Store(access) => Some(&access.order),
        Flat::Event { order, .. } => Some(order),
        Flat::Lifetime(lifetime) => Some(&lifetime.order),
        Flat::Output(_) | Flat::Past(_) | Flat::Claim(_) | Flat::Limit(_) => None,
    }
}

fn claims_no_more(new: &FlatAccess, old: &FlatAccess) -> bool {
    let is_made = |claim: &crate::graph::Claim| {
        claim.basis == Basis::Evident || old.claims.iter().any(|it| it.label == claim.label)
    };
    (new.size, new.area) == (old.size, old.area)
        && new.alignment <= old.alignment
        && new.skew % new.alignment == old.skew % new.alignment
        && new.is_invariant <= old.is_invariant
        && new.claims.iter().all(is_made)
}

/// Apart from their order and their operands.
fn does_the_same(new: &Flat, old: &Flat) -> bool {
    match (new, old) {
        (Flat::Load(new), Flat::Load(old)) | (Flat::Store(new), Flat::Store(old)) => claims_no_more(new, old),
        (Flat::Event { label, is_barrier, .. }, Flat::Event { label: own, is_barrier: was_barrier, .. }) => {
            (label, is_barrier) == (own, was_barrier)
        }
        (Flat::Lifetime(new), Flat::Lifetime(old)) => {
            (new.object, new.is_start, new.size) == (old.object, old.is_start, old.size)
        }
        (Flat::Output(new), Flat::Output(old)) => new == old,
        (Flat::Claim(new), Flat::Claim(old)) => new.label == old.label,
        _ => false,
    }
}

impl<'r, 'w> Block<'r, 'w> {
    pub fn check(executor: Executor<'r, 'w>, path: Path) -> Progress<()> {
        let (facts, (olds, is_matched, news, choices)) = (vec![path.facts.clone()], Default::default());
        let mut block = Self { executor, path, facts, olds, is_matched, news, choices };
        block.compare().inspect_err(|stuck| {
            if let &Stuck::Unshown(claim) = stuck {
                debug!("it is not shown that {}", block.executor.reasoner.spell_claim(&|_| None, claim));
            }
        })
    }

    fn compare(&mut self) -> Progress<()> {
        self.run(Side::Before)?;
        self.gather_facts();
        self.is_matched = vec![false; self.olds.len()];
        let limits = self.olds.iter().filter(|it| matches!(it.flat, Flat::Limit(_)));
        for (condition, past) in limits.map(|it| (it.operands[0], it.past)).collect::<Vec<_>>() {
            self.require_within_limit(condition, past)?;
        }
        self.run(Side::After)?;
        let may_go = |deed: &Deed| matches!(deed.flat, Flat::Load(_) | Flat::Claim(_) | Flat::Limit(_));
        let is_done = self.olds.iter().zip(&self.is_matched).all(|(deed, &is_matched)| is_matched || may_go(deed));
        is_done.then_some(()).ok_or(Stuck::Events)
    }

    fn run(&mut self, side: Side) -> Progress<()> {
        let (program, mut past) = (&self.executor.programs[side as usize], 0);
        let [block] = &program.graph.blocks.raw[..] else { return Err(Stuck::Unsupported) };
        let has_no_result =
            matches!(block.exit, Exit::Return(result) if program.graph.nodes[result].ty.lane_count() == 0);
        has_no_result.then_some(()).ok_or(Stuck::Unsupported)?;
        self.path.facts = self.facts[0].clone();
        for &node in &block.nodes {
            work::spend(Weight::Visit, 2);
            match (&program.graph.nodes[node].op, program.actions[node]) {
                (&Op::Effect(Effect::Flat(Flat::Past(exits))), _) => past = self.go_past(side, past, exits.into()),
                (Op::Effect(Effect::Flat(flat)), _) => {
                    let deed =
                        Deed { flat, operands: self.executor.operands(&self.path, side, node)?, past, result: None };
                    let result = if side == Side::Before { self.record(deed, node)? } else { self.find_partner(deed)? };
                    result
                        .into_iter()
                        .for_each(|it| self.executor.set(&mut self.path, Slot::Own(side, Part::Node(node)), it));
                }
                (_, Action::Operator(operator)) => self.operate(side, node, operator)?,
                (_, Action::None) => {}
                _ => return Err(Stuck::Unsupported),
            }
        }
        self.go_past(side, past, 0);
        Ok(())
    }

    /// Puts away the facts of one stretch of the block, and takes out those of the next.
    fn go_past(&mut self, side: Side, from: usize, to: usize) -> usize {
        if side == Side::Before {
            self.facts.resize(self.facts.len().max(to + 1), self.facts[0].clone());
            self.facts[from] = self.path.facts.clone();
        }
        self.path.facts = self.facts_past(to).clone();
        to
    }

    fn facts_past(&self, exits: usize) -> &FactSet {
        &self.facts[exits.min(self.facts.len() - 1)]
    }

    /// What holds past some exits holds past more.
    fn gather_facts(&mut self) {
        for past in 1..self.facts.len() {
            for fact in self.facts[past - 1].beyond(&self.facts[past]) {
                self.executor.reasoner.facts.insert(&mut self.facts[past], fact);
            }
        }
    }

    fn operate(&mut self, side: Side, node: NodeId, operator: OperatorId) -> Progress<()> {
        let slot = Slot::Own(side, Part::Node(node));
        let chooses =
            matches!(self.executor.reasoner.values.operators.traits(operator).kind, Kind::Choice | Kind::Freeze);
        if chooses
            && side == Side::After
            && let Some(choice) = self.shared_choice(node, operator)?
        {
            self.executor.set(&mut self.path, slot, choice);
            return Ok(());
        }
        self.executor.operate(&mut self.path, side, node, operator)?.then_some(()).ok_or(Stuck::Unsupported)?;
        if chooses && side == Side::Before {
            self.choices.push(self.executor.get(&self.path, slot)?);
        }
        self.executor.meet_obligations(&mut self.path, Effort::Full);
        self.path.pending.first().map_or(Ok(()), |&fact| Err(Stuck::Unshown(Claim::Fact(fact))))
    }

    /// One of `before` that may come out as this one of `after` does. It need do so only where `after` gets this far.
    fn shared_choice(&mut self, node: NodeId, operator: OperatorId) -> Progress<Option<Value>> {
        let (news, reasoner) = (self.executor.operands(&self.path, Side::After, node)?, &mut self.executor.reasoner);
        let traits = reasoner.values.operators.traits(operator);
        // A branch is often turned round.
        let may_be_inverted = traits.kind == Kind::Freeze && *reasoner.values.operators.ty(traits.ty) == Type::BOOL;
        for effort in [Effort::Congruence, Effort::Local, Effort::Full] {
            let tries = if effort == Effort::Congruence { usize::MAX } else { CANDIDATES_TRIED };
            for (at, &choice) in self.choices.iter().enumerate().take(tries) {
                let Some(Symbol::Choice(own, olds)) = reasoner.values.symbol(choice).cloned() else { continue };
                for is_inverted in [false, true].into_iter().take(1 + usize::from(may_be_inverted)) {
                    let refines = |(&old, &new)| {
                        let old = if is_inverted { reasoner.complement(old) } else { old };
                        reasoner.shows(Claim::Refines(old, new), &self.path.facts, effort)
                    };
                    if own == operator && olds.len() == news.len() && olds.iter().zip(&news).all(refines) {
                        let choice = self.choices.remove(at);
                        return Ok(Some(if is_inverted { reasoner.complement(choice) } else { choice }));
                    }
                }
            }
        }
        Ok(None)
    }

    /// For an effect of `before`. Gives its result, if it has one.
    fn record(&mut self, mut deed: Deed<'r>, node: NodeId) -> Progress<Option<Value>> {
        if let Flat::Load(access) | Flat::Store(access) = deed.flat {
            (access.area != Area::Scratch).then_some(()).ok_or(Stuck::Unsupported)?;
            if self.executor.reasoner.values.bits(deed.operands[1]).is_some_and(|happens| happens.is_one()) {
                self.executor.require(&mut self.path, Side::Before, Fact::Defined(deed.operands[0]));
            }
        }
        if let Flat::Load(load) = deed.flat {
            let ty = self.executor.reasoner.values.operators.type_id(&self.executor.programs[0].graph.nodes[node].ty);
            let bytes = *deed.result.insert(self.executor.fresh(&mut self.path, Symbol::Input, ty));
            // Only the block's own stores put poison or undef into memory.
            let is_followed = |it: &&Deed| matches!(it.flat, Flat::Store(store) if load.order.follows(&store.order));
            let is_defined = |store: &Deed| {
                self.executor.reasoner.shows(
                    Claim::Fact(Fact::Defined(store.operands[2])),
                    &self.path.facts,
                    Effort::Local,
                )
            };
            if self.olds.iter().filter(is_followed).all(is_defined) {
                self.executor.require(&mut self.path, Side::Before, Fact::Defined(bytes));
            }
        }
        Ok(self.olds.push_mut(deed).result)
    }

    fn require_within_limit(&mut self, condition: Value, past: usize) -> Progress<()> {
        let truth = self.executor.reasoner.facts.keys_id(Keys { listed: smallvec![true.into()], is_inverse: false });
        let (claim, facts) = (Claim::Fact(Fact::Among(condition, truth)), self.facts_past(past).clone());
        self.executor.reasoner.shows(claim, &facts, Effort::Full).then_some(()).ok_or(Stuck::Unshown(claim))
    }

    /// For an effect of `after`. Gives its result, if it has one.
    fn find_partner(&mut self, new: Deed<'r>) -> Progress<Option<Value>> {
        let is_statement = match new.flat {
            Flat::Limit(_) => return self.require_within_limit(new.operands[0], new.past).map(|()| None),
            Flat::Claim(claim) if claim.basis == Basis::Evident => return Ok(None),
            flat => matches!(flat, Flat::Claim(_)),
        };
        work::spend(Weight::Visit, self.olds.len());
        let is_like = |&at: &usize| {
            let old = &self.olds[at];
            let is_free =
                if is_statement { old.past <= new.past } else { old.past == new.past && !self.is_matched[at] };
            is_free
                && old.operands.len() == new.operands.len()
                && does_the_same(new.flat, old.flat)
                && self.keeps_order(at, &new)
        };
        let (candidates, mut stuck): (Vec<_>, _) = ((0..self.olds.len()).filter(is_like).collect(), Stuck::Events);
        for (effort, tries) in [(Effort::Congruence, usize::MAX), (Effort::Full, CANDIDATES_TRIED)] {
            for &at in candidates.iter().take(tries) {
                let mut claims =
                    self.olds[at].operands.iter().zip(&new.operands).map(|(&old, &new)| Claim::Refines(old, new));
                match claims.find(|&claim| !self.executor.reasoner.shows(claim, &self.path.facts, effort)) {
                    Some(claim) => stuck = Stuck::Unshown(claim),
                    None => {
                        self.is_matched[at] = true;
                        self.news.extend(order_of(new.flat).map(|order| (order, at)));
                        return Ok(self.olds[at].result);
                    }
                }
            }
        }
        Err(stuck)
    }

    /// Whether, with the effect at `at` for its partner, `new` follows all that it must and nothing that must follow it.
    fn keeps_order(&self, at: usize, new: &Deed) -> bool {
        let Some((own, order)) = order_of(self.olds[at].flat).zip(order_of(new.flat)) else { return true };
        self.news.iter().all(|&(earlier, other)| {
            let theirs = order_of(self.olds[other].flat).expect("its partner has an order");
            let are_loads = [at, other].iter().all(|&it| matches!(self.olds[it].flat, Flat::Load(_)));
            are_loads || if other < at { !own.follows(theirs) || order.follows(earlier) } else { !theirs.follows(own) }
        })
    }
}
