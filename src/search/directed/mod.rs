//! Looks for a counterexample along single paths, so that a large function is never encoded whole.
//!
//! This is concolic execution. `before` is steered from the entry to a place where the sides differ, and `after` is then
//! run on the same inputs. Addresses are settled as they are used, and memory and callees are filled in as they are
//! asked for. What is left open are the numbers, for which the obligations of that one path are solved.
//!
//! Everything here is a guess. The caller replays what it finds.

mod constraints;
mod inputs;
mod route;
mod targets;

use crate::decide::{Budget, Prover};
use crate::encode::{Guide, Problem, Scenario, Side};
use crate::graph::{BlockId, Graph, Scalar};
use crate::stats::Step;
use crate::term::{Model, SymbolId, TermId};
use constraints::Constraints;
use inputs::Inputs;
use route::{Map, Route};
use std::cell::{Cell, RefCell};
use tracing::debug;

/// The trips of all loops together that one path may make.
pub const MAX_TRIPS: u32 = 2000;
const MAX_PATHS: usize = 600;
/// How many ways of one branch, and how many obligations of one path, are put to the solver.
const WAYS_TRIED: usize = 3;
const OBLIGATIONS_TRIED: usize = 12;

/// One path, while it is followed.
struct Path<'p, 'a, 'g> {
    constraints: RefCell<Constraints<'p, 'a>>,
    inputs: Inputs<'a>,
    route: RefCell<Route<'p, 'g>>,
    /// The blocks of `after` that some path has come to.
    visited: &'p RefCell<Vec<BlockId>>,
    is_lost: Cell<bool>,
    /// Once this is spent, a path goes on only if it has come to its goal.
    share: Budget,
}

/// Gives each counterexample to `confirm`, with the problem that it is of, until that accepts one or `share` is spent.
/// `lead` is a block of `before` at which a proof has failed.
pub fn run<'a, T>(
    scenario: Scenario<'a>,
    graphs: &[Graph; 2],
    lead: Option<BlockId>,
    first_seed: u64,
    share: Budget,
    prover: &mut Prover<'a>,
    mut confirm: impl FnMut(&mut Prover<'a>, &Problem, &Model) -> Option<T>,
) -> Option<T> {
    let (mut map, visited, mut hint) = (Map::new(graphs, lead), RefCell::default(), None);
    for seed in (first_seed..).take(map.paths_worth_trying().min(MAX_PATHS)) {
        if share.is_spent() {
            break;
        }
        let timer = Step::Sampling.begin();
        let route = Route::new(&mut map, seed);
        let inputs = Inputs::new(scenario.unknowns, graphs, seed, &route);
        let constraints = RefCell::new(Constraints::new(prover, seed, hint.take()));
        let path = Path {
            constraints,
            inputs,
            route: RefCell::new(route),
            visited: &visited,
            is_lost: Cell::new(false),
            share,
        };
        let model = path.follow(scenario, graphs);
        debug!(seed, is_lost = path.is_lost.get(), is_found = model.is_some(), "a path: {}", path.route.borrow());
        hint = path.constraints.into_inner().hint;
        drop(timer);
        if let Some(model) = model {
            let values = |symbol, args: &[TermId]| model.lookup(scenario.terms(), symbol, args);
            let problem = Problem::new(scenario.with_values(&values, graphs), graphs).ok();
            if let Some(found) = problem.and_then(|problem| confirm(prover, &problem, &model)) {
                return Some(found);
            }
        }
    }
    None
}

impl Path<'_, '_, '_> {
    fn value(&self, symbol: SymbolId, args: &[TermId]) -> TermId {
        self.inputs.value(&self.constraints, symbol, args, self.route.borrow().is_over())
    }

    /// Gives inputs that break an obligation on this path.
    fn follow(&self, scenario: Scenario, graphs: &[Graph; 2]) -> Option<Model> {
        let (terms, values) = (scenario.terms(), |symbol, args: &[TermId]| self.value(symbol, args));
        let problem =
            Problem::new(Scenario { guide: Some(self), ..scenario.with_values(&values, graphs) }, graphs).ok()?;
        if self.is_lost.get() || problem.obligations.is_empty() {
            return None;
        }
        // Some inputs only make an obligation doubtful, and so are of no use. The axioms may ask for further inputs.
        let is_real = terms.and_not(terms.and(problem.premise, problem.lazy_axioms().keeps_claims), problem.doubt());
        let mut constraints = self.constraints.borrow_mut();
        let mut broken: Vec<_> = problem.obligations.iter().map(|it| constraints.simplified(it.broken)).collect();
        broken.retain(|&it| !terms.is_false(it));
        if broken.is_empty() {
            return None;
        }
        terms.conjuncts(is_real).into_iter().all(|it| constraints.require(it)).then_some(())?;
        broken.sort_by_cached_key(|&it| (!constraints.holds(it), terms.marks(it).meets(Side::Before.freedoms())));
        broken.dedup();
        broken.into_iter().take(OBLIGATIONS_TRIED).find(|&it| constraints.require(it))?;
        drop(constraints);

        let model = RefCell::new(Model::default());
        let settled = |symbol, args: &[TermId]| {
            if let Some(row) = args.iter().map(|&arg| terms.as_const(arg).cloned()).collect::<Option<Vec<_>>>() {
                let value = self.value(symbol, args);
                model.borrow_mut().get_or_set(symbol, &row, || self.constraints.borrow().evaluate(value));
            }
            model.borrow().lookup(terms, symbol, args)
        };
        drop(Problem::new(scenario.with_values(&settled, graphs), graphs).ok()?);
        Some(model.into_inner())
    }
}

impl Guide for Path<'_, '_, '_> {
    fn branch(&self, side: Side, ways: &[(BlockId, TermId)]) -> Option<BlockId> {
        let (mut constraints, mut route) = (self.constraints.borrow_mut(), self.route.borrow_mut());
        let is_late = constraints.is_spent() || self.share.is_spent() && !route.is_worth_finishing();
        (!self.is_lost.get() && !is_late).then_some(())?;
        // A loop that has missed its end is stopped by the end of its array.
        if route.has_run_away() {
            self.inputs.tighten();
        }
        if let [(block, _)] = *ways {
            return route.enter(side, block).map(|()| block);
        }
        let taken = ways.iter().position(|&(_, condition)| constraints.holds(condition));
        let blocks: Vec<_> = ways.iter().map(|it| it.0).collect();
        let order = match side {
            Side::Before => route.preferences(&blocks, taken),
            // Where the path of `before` leaves it a choice, it takes a way that no path has.
            Side::After => {
                (0..ways.len()).filter(|&at| route.explores(!self.visited.borrow().contains(&blocks[at]))).collect()
            }
        };
        let mut tried = order.into_iter().take(WAYS_TRIED).chain(taken);
        let (block, _) = ways[tried.find(|&at| constraints.require_way(ways[at].1, side == Side::Before))?];
        if side == Side::After && !self.visited.borrow().contains(&block) {
            self.visited.borrow_mut().push(block);
        }
        route.enter(side, block).map(|()| block)
    }

    fn avoid(&self, condition: TermId) {
        let mut constraints = self.constraints.borrow_mut();
        let is_avoided = constraints.terms.not(condition);
        if !self.is_lost.get() && !constraints.require_way(is_avoided, true) {
            self.is_lost.set(true);
            self.route.borrow_mut().note_failure();
        }
    }

    fn pin(&self, term: TermId) -> TermId {
        self.constraints.borrow_mut().pin(term)
    }

    fn note_extent(&self, object: TermId, end: TermId) {
        let terms = self.constraints.borrow().terms;
        terms.as_const(end).into_iter().for_each(|end| self.inputs.note_extent(object, end));
    }

    fn interpret(&self, bytes: TermId, ty: Scalar) -> TermId {
        let mut constraints = self.constraints.borrow_mut();
        if constraints.terms.as_const(bytes).is_some() {
            return bytes;
        }
        self.inputs.interpret(&mut constraints, bytes, ty);
        if self.route.borrow().is_routine() { constraints.pin(bytes) } else { constraints.simplified(bytes) }
    }
}
