//! The rule of lockstep: a simulation that is checked as it is found, with no term for code that did not change.
//!
//! Both sides are executed together along each path, on hash-consed [values](values). Code that is the same gives the
//! same values, whatever it computes, and needs no more thought. The rule holds if on every path:
//!
//! 1. **Events.** The sides have the same events in the same order, and end alike, with operands and shared memory that
//!    refine (`events`). From an event they go on with one result and one memory.
//! 2. **Safety.** Whatever could be UB in `after` is ruled out by the time of the next event, given the branches taken
//!    and that `before` has had no UB (`execute`, `safety`). An access needs one of `before` to the same bytes between
//!    the same events, with claims as strong, unless the object is one that no one else can see or write.
//! 3. **Branches.** `after` branches only on what is shown to be defined, and the paths cover all its ways (`branches`).
//! 4. **Junctions.** Each path that comes to a junction is an instance of the state there (`junctions`), and each back
//!    edge keeps the invariants that were assumed (`reasoner`).
//! 5. **Progress.** Neither side can go round a loop alone, except `before` where that is UB (`progress`).
//!
//! These are the conditions of a valid simulation, with the junctions as its cuts. Where two values differ, `reasoner`
//! shows that one refines the other, and only what is left of that becomes a [window](window) for the solver.
//!
//! Every operation that is followed is monotone, so a value of `after` may be replaced by one that it refines. That is
//! how equal memory becomes one state again, and why a difference does not spread.

mod allowance;
mod branches;
mod contents;
mod cutout;
mod cutter;
mod definedness;
mod events;
mod execute;
mod facts;
mod flat;
mod interface;
mod junctions;
mod lead;
mod lookahead;
mod memory;
mod objects;
mod operators;
mod path;
mod print;
mod program;
mod progress;
mod promises;
mod reasoner;
mod safety;
mod stores;
mod strips;
mod table;
mod transcription;
mod values;
mod walk;
mod window;

pub use lead::Lead;

use super::{Goal, Lemma};
use crate::decide::{Budget, Shortcut};
use crate::encode::Side;
use crate::graph::{Flow, Graph, Scope, Type};
use crate::solver::Solver;
use crate::stats::Step;
use crate::verdict::{Assumption, Defect, Method, ModelAssumption};
use allowance::Allowance;
use derive_more::Display;
use enumset::EnumSet;
use execute::Executor;
use interface::Interface;
use memory::Layout;
use objects::Objects;
use operators::Operators;
use program::{Program, Setting};
use reasoner::{Claim, Doubts, Reasoner};
use rustc_hash::FxHashSet;
use std::cell::{Cell, RefCell};
use tracing::debug;
use values::Values;
use walk::{Plans, Walk};
use window::{Memo, Windows};

/// Each pass but the last weakens the plan of some loop.
const MAX_PASSES: usize = 12;
/// A claim that is false can be taken for an invariant in many forms, so only this many passes may end for that reason.
const MAX_DOUBTS: usize = 3;
/// What a thread remembers is dropped once it has this many entries.
const MAX_REMEMBERED: usize = 200_000;

thread_local!(static REMEMBERED: Cell<Option<Box<(Operators, Memo)>>> = const { Cell::new(None) });

/// Why the rule was not shown to hold.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Display)]
enum Stuck {
    #[display("the sides differ outside their bodies, or in a stack object that others can see")]
    Interface,
    #[display("an attribute of `after` does not plainly hold")]
    Attributes,
    #[display("there is an operation that it does not follow")]
    Unsupported,
    #[display("the sides come to different events")]
    Events,
    #[display("`after` may branch on poison or undef")]
    Branch,
    #[display("a claim is not shown")]
    Unshown(Claim),
    #[display("one side may go round a loop alone")]
    Progress,
    #[display("its share of the work is spent")]
    Effort,
}

type Progress<T> = Result<T, Stuck>;

pub struct Lockstep<'a> {
    pub solver: &'a RefCell<Solver>,
    pub without: EnumSet<Shortcut>,
    pub budget: Budget,
    /// The units of work that it may lose on what does not hold, besides some for each node.
    pub allowance: u64,
    /// The units of work that one window may take.
    pub window_work: u64,
    /// Gets the text of the proof.
    pub on_proof: Option<&'a dyn Fn(String)>,
    /// Is told where it fails.
    pub lead: Option<&'a RefCell<Option<Lead>>>,
}

/// What is known of `before` not to be poison or undef.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Defined {
    AsStated,
    Inputs,
    /// Each value, for it is a [transcription].
    All,
}

/// What a successful pass has found.
struct Success {
    has_loops: bool,
    has_behaviour: bool,
    /// It takes memory from outside to be defined.
    reads_outside: bool,
    assumptions: Vec<ModelAssumption>,
}

impl Lockstep<'_> {
    pub fn prove<'g>(&self, goal: &Goal<'g>) -> Option<Lemma<'g>> {
        let Success { has_loops, has_behaviour, reads_outside, assumptions } = self.attempt(goal, None)?;
        let mut lemma =
            goal.lemma(if has_loops { Method::Induction } else { Method::Alignment }, !has_behaviour, reads_outside);
        lemma.proof.assumptions.extend(assumptions.into_iter().map(Assumption::from));
        Some(lemma)
    }

    /// Whether the pair would be proved, were it not for a known defect of the compiler.
    pub fn holds_but_for(&self, goal: &Goal, defect: Defect) -> bool {
        Self { on_proof: None, lead: None, ..*self }
            .attempt(goal, Some(defect))
            .is_some_and(|success| success.has_behaviour)
    }

    fn attempt(&self, goal: &Goal, excuses: Option<Defect>) -> Option<Success> {
        let _timer = Step::Lockstep.begin();
        let [old, new] = goal.graphs().each_ref().map(objects::count_allocations);
        // Local variables that only one side has are better followed as values.
        let graphs = if old == new { goal.graphs() } else { goal.tidied_graphs() };
        let mut remembered =
            REMEMBERED.take().filter(|it| it.0.len() + it.1.len() < MAX_REMEMBERED).unwrap_or_default();
        let (operators, memo) = &mut *remembered;
        let mut windows = Windows::new(memo, self.solver, self.without, self.budget, self.window_work);
        let given = if goal.inputs_are_defined() { Defined::Inputs } else { Defined::AsStated };
        let [old, new] = graphs.each_ref().map(|it| Flow::of(it).loops.len());
        let has_vectors = |graph: &Graph| graph.nodes.iter().any(|it| matches!(it.ty, Type::Vector(..)));
        let may_have_strips = old > 0 && new >= old && has_vectors(&graphs[1]) && !has_vectors(&graphs[0]);
        let in_strips = may_have_strips.then(|| transcription::transcribed(graphs)).flatten();
        let outcome = match in_strips.map(|it| self.check(&it, Defined::All, excuses, operators, &mut windows)) {
            Some(Ok(success)) => Ok(success),
            _ => self.check(graphs, given, excuses, operators, &mut windows),
        };
        match &outcome {
            Ok(_) => debug!(windows = windows.count, "proved in lockstep"),
            Err(stuck) => debug!(windows = windows.count, "lockstep stops: {stuck}"),
        }
        REMEMBERED.set(Some(remembered));
        outcome.ok()
    }

    fn check(
        &self,
        graphs: &[Graph; 2],
        defined: Defined,
        excuses: Option<Defect>,
        operators: &mut Operators,
        windows: &mut Windows,
    ) -> Progress<Success> {
        let allowance = Allowance::new(self.allowance, graphs.iter().map(|graph| graph.nodes.len()).sum(), self.budget);
        let (interface, objects) = Interface::of(graphs).zip(Objects::of(graphs)).ok_or(Stuck::Interface)?;
        promises::added_attributes_hold(graphs).then_some(()).ok_or(Stuck::Attributes)?;
        let mut programs = programs(graphs, &objects, operators).ok_or(Stuck::Unsupported)?;
        if defined == Defined::All {
            programs[0].take_as_total();
        }
        let inputs_are_defined = defined != Defined::AsStated;
        let layout = Layout { graphs, interface: &interface, objects: &objects, excuses };
        let (mut plans, mut doubts, mut has_parted) = (Plans::default(), Doubts::default(), false);
        if graphs.iter().any(flat::is_flat) {
            let reasoner = Reasoner::new(Values::new(operators), layout, windows, &doubts, allowance);
            let (executor, entry) = Executor::new(reasoner, &programs, inputs_are_defined);
            flat::Block::check(executor, entry)?;
            self.on_proof.iter().for_each(|take| take("each effect has a partner, and their order is kept\n".into()));
            return Ok(Success { has_loops: false, has_behaviour: true, reads_outside: true, assumptions: Vec::new() });
        }
        for pass in 0..MAX_PASSES {
            debug!(pass, "lockstep");
            let reasoner = Reasoner::new(Values::new(operators), layout, windows, &doubts, allowance);
            let (executor, entry) = Executor::new(reasoner, &programs, inputs_are_defined);
            let mut walk = Walk::new(executor, &mut plans);
            walk.explore(entry);
            if let Some((lead, (stuck, path))) = self.lead.zip(walk.failure.zip(walk.failed.take())) {
                lead.replace(Some(walk.executor.lead(&path, stuck)));
            }
            let is_exhausted = walk.executor.reasoner.is_exhausted();
            // A path may have failed for having assumed an invariant that is false.
            let broken =
                if walk.has_revised || is_exhausted { Vec::new() } else { walk.executor.reasoner.check_invariants() };
            let is_settled = !walk.has_revised && broken.is_empty();
            match walk.failure {
                _ if is_exhausted => break,
                None if is_settled => return self.conclude(&walk),
                Some(stuck) if is_settled => {
                    let (guess, wants_guess) =
                        (walk.executor.reasoner.last_guess(), walk.executor.reasoner.wants_guess);
                    let has_guessed = walk.executor.has_guessed_bit;
                    match guess {
                        Some(guess) => doubts.broken.extend([guess]),
                        None if !has_parted && walk.part_doubtful() => has_parted = true,
                        None if has_guessed && !doubts.undecided_is_true => doubts.undecided_is_true = true,
                        None if wants_guess => doubts.guesses_branches = true,
                        None => return Err(stuck),
                    }
                }
                _ if !broken.is_empty() && doubts.rounds == MAX_DOUBTS => break,
                _ => {
                    doubts.rounds += usize::from(!broken.is_empty());
                    doubts.broken.extend(broken);
                }
            }
        }
        Err(Stuck::Effort)
    }

    /// For a pass in which every path has come to its end, and every back edge has fitted.
    fn conclude(&self, walk: &Walk) -> Progress<Success> {
        let junctions: Vec<_> = walk.junctions.keys().copied().collect();
        progress::is_kept(walk.executor.programs, &junctions, &walk.links).then_some(()).ok_or(Stuck::Progress)?;
        let reasoner = &walk.executor.reasoner;
        if !promises::capture_promises_hold(&reasoner.layout.graphs[1], reasoner.misplaced) {
            return Err(Stuck::Attributes);
        }
        self.on_proof.iter().for_each(|take| take(walk.describe()));
        let has_loops = walk.executor.has_strips || walk.executor.reasoner.joins.iter().any(|join| join.is_loop);
        let reads_outside = walk.executor.programs[0].defined.is_some();
        let makes_pointers = walk.executor.programs.iter().any(|it| it.makes_pointers(reasoner.values.operators));
        let assumptions = [
            (walk.executor.has_loose_switch, ModelAssumption::SwitchGoesOneWay),
            (makes_pointers, ModelAssumption::CastsHaveNoEffect),
        ];
        let assumptions = assumptions.into_iter().filter_map(|(is_used, it)| is_used.then_some(it)).collect();
        Ok(Success { has_loops, has_behaviour: walk.has_behaviour, reads_outside, assumptions })
    }
}

fn programs<'g>(graphs: &'g [Graph; 2], objects: &Objects, operators: &mut Operators) -> Option<[Program<'g>; 2]> {
    let (scopes, off_stack) =
        (scopes_of(&graphs[0]).and(scopes_of(&graphs[1]))?, [FxHashSet::default(), promises::off_stack(graphs)]);
    let [old, new] = graphs.each_ref().map(|it| it.nodes.iter().filter(|it| matches!(it.ty, Type::Vector(..))).count());
    let keeps_heads = new > old;
    let [old, new] = Side::BOTH.map(|side| {
        let setting = Setting { side, objects, keeps_heads, scopes: &scopes, off_stack: &off_stack[side as usize] };
        Program::of(&graphs[side as usize], &setting, operators)
    });
    Some([old?, new?])
}

/// The alias scopes that its accesses mention. None if one rules out itself, since it cannot then be repeated.
fn scopes_of(graph: &Graph) -> Option<FxHashSet<Scope>> {
    let mut scopes = FxHashSet::default();
    for aliasing in graph.effects().filter_map(|(_, effect)| effect.aliasing()) {
        (aliasing.excluded.is_empty() || !aliasing.rules_out_itself()).then_some(())?;
        scopes.extend(aliasing.scopes.iter().chain(&aliasing.excluded));
    }
    Some(scopes)
}
