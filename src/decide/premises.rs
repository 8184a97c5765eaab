//! What may be taken for granted in one region, and proofs that use as little of it as they can.

use super::{Answer, Cause, Effort, Prover, propagate};
use crate::encode::{Obligation, Side, Unknowns};
use crate::graph::OBJECT_BITS;
use crate::term::{Op, Substitution, TermId, Terms};
use rustc_hash::{FxHashMap, FxHashSet};
use std::cell::{Cell, LazyCell, OnceCell, RefCell};
use std::rc::Rc;

const MANY_GOALS: usize = 32;

type Lazy<'p, T> = LazyCell<T, Box<dyn FnOnce() -> T + 'p>>;

pub struct Premises<'p> {
    /// The conditions and the facts as they were given, sorted.
    given: Rc<[TermId]>,
    /// That the claims about aliasing are kept. It is quadratic in size, and few proofs need it.
    claims: Rc<Lazy<'p, TermId>>,
    prepared: Lazy<'p, Prepared<'p>>,
}

/// What a proof had to go on. It stands wherever all of that is given again.
pub(super) struct Grounds {
    given: Rc<[TermId]>,
    claims: Option<TermId>,
}

/// The premises in the form in which they go into queries.
struct Prepared<'p> {
    /// Each holds whatever `before` chooses.
    conditions: Vec<TermId>,
    /// What is true of all objects.
    facts: Vec<TermId>,
    claims: Lazy<'p, TermId>,
    /// Clears the flags that the conditions rule out, which takes away the readings of inputs that are not undef.
    cleared: Option<RefCell<Substitution>>,
    skolemised: RefCell<Substitution>,
    skolemised_conditions: OnceCell<FxHashSet<TermId>>,
    goals: Cell<usize>,
}

/// How many of the premises a proof may use.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Reach {
    /// Those about nothing but what the obligation is about.
    Near,
    /// Also those about the properties of its objects.
    Objects,
    /// All that have something in common with it.
    Related,
    All,
}

impl<'p> Premises<'p> {
    pub fn new(
        terms: &'p Terms,
        conditions: Vec<TermId>,
        facts: Vec<TermId>,
        claims: impl FnOnce() -> TermId + 'p,
    ) -> Self {
        let mut given = [&conditions[..], &facts].concat();
        given.sort_unstable();
        given.dedup();
        let claims: Rc<Lazy<TermId>> = Rc::new(LazyCell::new(Box::new(claims)));
        let shared = claims.clone();
        let prepare = move || Prepared::new(terms, [conditions, facts], move || **shared);
        Self { given: given.into(), claims, prepared: LazyCell::new(Box::new(prepare)) }
    }

    /// The same premises, of which proofs use only the instances for one way in which `before` can choose. Those leave
    /// no quantifier.
    pub fn settled(self, unknowns: &'p Unknowns) -> Self {
        let Self { given, claims, prepared } = self;
        Self {
            given,
            claims: claims.clone(),
            prepared: LazyCell::new(Box::new(move || prepared.settled(unknowns, claims))),
        }
    }

    pub fn all(&self, terms: &Terms) -> TermId {
        let Prepared { conditions, facts, claims, .. } = &*self.prepared;
        terms.all(conditions.iter().chain(facts).copied().chain([**claims]))
    }

    fn include(&self, grounds: &Grounds) -> bool {
        let mut own = self.given.iter();
        grounds.given.iter().all(|wanted| own.any(|it| it == wanted))
            && grounds.claims.is_none_or(|claims| claims == **self.claims)
    }
}

impl<'p> Prepared<'p> {
    fn new(terms: &Terms, lists: [Vec<TermId>; 2], claims: impl FnOnce() -> TermId + 'p) -> Self {
        let split = |list: Vec<TermId>| {
            let mut list: Vec<_> = list.into_iter().flat_map(|condition| terms.conjuncts(condition)).collect();
            list.sort_unstable();
            list.dedup();
            list
        };
        let [mut conditions, facts] = lists.map(split);
        let is_flag = |&term: &TermId| terms.as_variable(term).is_some() && !has_freedom(terms, term);
        let flags = conditions.iter().filter_map(|&condition| terms.as_not(condition)).filter(is_flag);
        let flags: Vec<_> = flags.map(|flag| (flag, terms.bool(false))).collect();
        let mut cleared = (!flags.is_empty()).then(|| Substitution::default().with(flags));
        if let Some(cleared) = &mut cleared {
            conditions = split(conditions.into_iter().map(|condition| cleared.apply(terms, condition)).collect());
        }
        let skolemised = Substitution::within(Side::Before.freedoms() | Side::After.freedoms()).into();
        Self {
            conditions,
            facts,
            claims: LazyCell::new(Box::new(claims)),
            cleared: cleared.map(Into::into),
            skolemised,
            skolemised_conditions: OnceCell::new(),
            goals: Cell::new(0),
        }
    }

    fn settled(&self, unknowns: &'p Unknowns, claims: Rc<Lazy<'p, TermId>>) -> Self {
        let settle = |list: &[TermId]| {
            unknowns
                .terms
                .conjuncts(unknowns.without_freedoms_of(Side::Before, unknowns.terms.all(list.iter().copied())))
        };
        Self {
            conditions: settle(&self.conditions),
            facts: settle(&self.facts),
            claims: LazyCell::new(Box::new(move || unknowns.without_freedoms_of(Side::Before, **claims))),
            cleared: self.cleared.clone(),
            skolemised: self.skolemised.clone(),
            skolemised_conditions: OnceCell::new(),
            goals: Cell::new(0),
        }
    }

    fn given(&self, terms: &Terms, term: TermId) -> TermId {
        self.cleared.as_ref().map_or(term, |cleared| cleared.borrow_mut().apply(terms, term))
    }

    /// `term` if `before` chooses as `after` does, wherever there is a Skolem guess. The variables of `after` are renamed too:
    /// a term that is rebuilt may get another normal form, so like terms come out the same only if both are.
    fn skolemised(&self, unknowns: &Unknowns, term: TermId) -> TermId {
        let terms = unknowns.terms;
        self.skolemised.borrow_mut().apply_with(terms, term, |term, args| match unknowns.skolem_guess(term) {
            Some(guess) => unknowns.double(guess),
            None if args.is_empty() && !has_freedom(terms, term) => unknowns.double(term),
            None => terms.rebuild(term, args),
        })
    }

    /// Whether one condition is the very negation of `alike`, once it is skolemised too. So it is with each hazard that a
    /// step has left alone, and a region may have too many of those to search the premises for each.
    fn deny_outright(&self, unknowns: &Unknowns, alike: TermId) -> bool {
        // That pays only where there are many such goals.
        if self.goals.replace(self.goals.get() + 1) < MANY_GOALS {
            return false;
        }
        let skolemised = || self.conditions.iter().map(|&condition| self.skolemised(unknowns, condition)).collect();
        self.skolemised_conditions.get_or_init(skolemised).contains(&unknowns.terms.not(alike))
    }

    /// Splits `goal` into the conjuncts that premises mention, which are mostly its path condition, and its core. Gives
    /// the core, and the premises as they read on that path: "on path `p`, no overflow" becomes "no overflow".
    fn core(&self, terms: &Terms, goal: TermId) -> (TermId, Vec<TermId>) {
        let hazards: Vec<_> = self.conditions.iter().map(|&it| terms.conjuncts(terms.not(it))).collect();
        let mentioned: FxHashSet<_> = hazards.iter().flatten().copied().collect();
        let (way, core): (Vec<_>, Vec<_>) = terms.conjuncts(goal).into_iter().partition(|it| mentioned.contains(it));
        let given_way = |hazard: Vec<TermId>| terms.not(terms.all(hazard.into_iter().filter(|it| !way.contains(it))));
        (terms.all(core), hazards.into_iter().map(given_way).chain(way.iter().copied()).collect())
    }

    fn within(&self, terms: &Terms, conditions: &[TermId], goal: TermId, reach: Reach) -> TermId {
        let cone: FxHashSet<_> = terms.cone(&[goal]).into_iter().collect();
        let is_symbol = |term| matches!(terms.node(term).op, Op::Symbol(_));
        let is_property = |args: &[TermId]| {
            reach == Reach::Objects && matches!(args, [it] if terms.width(*it) == OBJECT_BITS && cone.contains(it))
        };
        let is_free = |term| terms.marks(term).meets(Side::Before.freedoms() | Side::After.freedoms());
        let facts = self.facts.iter().filter(|_| reach > Reach::Near);
        let mut list: Vec<_> = conditions.iter().chain(facts).copied().collect();
        match reach {
            Reach::Near | Reach::Objects => {
                let mut search = Search::new(terms, |term| match &terms.node(term).args[..] {
                    _ if cone.contains(&term) => Some(false),
                    args if is_symbol(term) && !is_free(term) => Some(!is_property(args)),
                    _ => None,
                });
                list.retain(|&condition| !search.finds(condition));
            }
            Reach::Related => {
                let mut search = Search::new(terms, |term| (is_symbol(term) && cone.contains(&term)).then_some(true));
                list.retain(|&condition| search.finds(condition));
            }
            Reach::All => {}
        }
        terms.all(list)
    }
}

/// Looks below terms for one that `test` accepts. It does not look below those that `test` decides.
struct Search<'t, F> {
    terms: &'t Terms,
    test: F,
    known: FxHashMap<TermId, bool>,
}

impl<'t, F: Fn(TermId) -> Option<bool>> Search<'t, F> {
    fn new(terms: &'t Terms, test: F) -> Self {
        Self { terms, test, known: FxHashMap::default() }
    }

    fn finds(&mut self, root: TermId) -> bool {
        let mut pending = vec![root];
        while let Some(&term) = pending.last() {
            let open = self.terms.node(term).args.iter().find(|arg| self.known.get(arg) != Some(&false));
            match ((self.test)(term), open) {
                (None, Some(open)) if !self.known.contains_key(open) => pending.push(*open),
                (verdict, _) => {
                    self.known.insert(term, verdict.unwrap_or(open.is_some()));
                    pending.pop();
                }
            }
        }
        self.known[&root]
    }
}

fn has_freedom(terms: &Terms, term: TermId) -> bool {
    terms.marks(term).meets(Side::Before.freedoms())
}

impl Prover<'_> {
    /// Looks for a state that satisfies `premises` and breaks one of `group`, whatever `before` chooses.
    pub fn break_under(&mut self, premises: &Premises, group: &[&Obligation], most: Reach, effort: Effort) -> Answer {
        let key: Vec<_> = group.iter().map(|obligation| obligation.broken).collect();
        if self.proved.get(&key).is_some_and(|proofs| proofs.iter().any(|grounds| premises.include(grounds))) {
            return Answer::Never;
        }
        let answer = self.break_prepared(&premises.prepared, group, most, effort);
        if matches!(answer, Answer::Never) {
            // No proof has used claims that have not been worked out.
            let claims = LazyCell::get(&premises.claims).copied();
            self.proved.entry(key).or_default().push(Grounds { given: premises.given.clone(), claims });
        }
        answer
    }

    /// Whether `condition` never holds under `premises`, with no help from a choice of `before`.
    pub fn rules_out(&mut self, premises: &Premises, condition: TermId, most: Reach) -> bool {
        self.terms.is_false(condition)
            || !self.terms.marks(condition).meets(Side::Before.choices())
                && self.holds(premises, &[Obligation::broken_by(condition)], most)
    }

    fn break_prepared(&mut self, premises: &Prepared, group: &[&Obligation], most: Reach, effort: Effort) -> Answer {
        let (terms, unknowns) = (self.terms, self.unknowns);
        let brief = if self.honours_work_limits() { Effort::Brief } else { Effort::Full };
        let given = |obligation: &&Obligation| Obligation {
            counterparts: obligation.counterparts.iter().map(|pair| pair.map(|it| premises.given(terms, it))).collect(),
            ..Obligation::broken_by(premises.given(terms, obligation.broken))
        };
        let group: Vec<_> = group.iter().map(given).collect();
        let (broken, group) = (terms.any(group.iter().map(|it| it.broken)), group.iter().collect::<Vec<_>>());
        let is_open = premises.conditions.iter().chain([&broken]).any(|&it| has_freedom(terms, it));
        let skolemised = |term| if is_open { premises.skolemised(unknowns, term) } else { term };
        let alike = skolemised(broken);
        if terms.is_false(alike) || is_open && !has_freedom(terms, alike) && premises.deny_outright(unknowns, alike) {
            return Answer::Never;
        }
        let near = premises.within(terms, &premises.conditions, broken, Reach::Near);
        let skolemised_goal = terms.and(skolemised(near), alike);
        if !has_freedom(terms, alike) && self.fails_by_logic(skolemised_goal) {
            return Answer::Never;
        }
        if alike != broken && matches!(self.exists_forall(near, &group, Effort::NoSolver), Answer::Never) {
            return Answer::Never;
        }
        // Many premises slow a solver down, but rewriting is glad of them.
        let related = premises.within(terms, &premises.conditions, broken, most.min(Reach::Related));
        let widest = terms.and(self.unknowns.without_freedoms_of(Side::Before, skolemised(related)), alike);
        if !has_freedom(terms, alike) && related != near && self.fails_by_logic(propagate::simplify(terms, widest).0) {
            return Answer::Never;
        }
        if !has_freedom(terms, broken) && self.fails_at_core(premises, broken, most) {
            return Answer::Never;
        }
        let (mut answer, mut tried) = (Answer::Unknown(Cause::Effort), None);
        for reach in [Reach::Near, Reach::Objects, Reach::Related, Reach::All].into_iter().filter(|&it| it <= most) {
            let mut premise =
                if reach == Reach::Near { near } else { premises.within(terms, &premises.conditions, broken, reach) };
            if reach == most && reach >= Reach::Related {
                premise = terms.and(premise, premises.given(terms, *premises.claims));
            }
            let effort = if reach == most { effort.max(brief) } else { brief };
            if tried.replace((premise, effort)) == Some((premise, effort)) {
                continue;
            }
            let skolemised = skolemised(premise);
            if (skolemised, alike) != (premise, broken) && reach < Reach::All {
                answer = self.exists_forall(skolemised, &[&Obligation::broken_by(alike)], brief);
            }
            if !matches!(answer, Answer::Never)
                && ((skolemised, alike) == (premise, broken) || reach == most || reach == Reach::Objects)
            {
                answer = self.exists_forall(premise, &group, effort);
            }
            if matches!(answer, Answer::Never | Answer::Unknown(Cause::Time)) {
                break;
            }
        }
        answer
    }

    /// Whether `goal` cannot hold, by the few premises about what is new in it.
    fn fails_at_core(&mut self, premises: &Prepared, goal: TermId, most: Reach) -> bool {
        let terms = self.terms;
        let (core, mut conditions) = premises.core(terms, goal);
        conditions.retain(|&condition| !has_freedom(terms, condition));
        let mut reaches = [Reach::Near, Reach::Objects].into_iter().filter(|&reach| core != goal && reach <= most);
        reaches.any(|reach| {
            let premise = premises.within(terms, &conditions, core, reach);
            let goal = terms.and(self.unknowns.without_freedoms_of(Side::Before, premise), core);
            matches!(self.satisfy(goal, Effort::Brief), Answer::Never)
        })
    }

    /// Whether `goal` cannot hold, whatever the comparisons in it come to. That settles most changes to branches.
    fn fails_by_logic(&mut self, goal: TermId) -> bool {
        let terms = self.terms;
        let is_logic =
            |term| terms.width(term) == 1 && matches!(terms.node(term).op, Op::Not | Op::And | Op::Xor | Op::Ite);
        let gates = terms.cone_where(&[goal], is_logic);
        let atoms = gates.iter().flat_map(|&gate| &terms.node(gate).args).filter(|&&arg| !is_logic(arg));
        let skeleton = self.hiding(atoms.copied(), goal);
        terms.is_false(goal) || is_logic(goal) && matches!(self.satisfy(skeleton, Effort::Brief), Answer::Never)
    }

    pub fn holds(&mut self, premises: &Premises, obligations: &[Obligation], most: Reach) -> bool {
        let mut groups = self.groups(obligations).into_iter();
        groups.all(|group| matches!(self.break_under(premises, &group, most, Effort::Brief), Answer::Never))
    }
}
