//! A *window* is a question about a few pure operations, cut out of the two functions. It is the only part of them
//! that becomes terms. Its inputs may be poison but not undef: whoever cuts it out gives each reading its own input.
//!
//! One rewrite recurs all over a build, so the answers are remembered for as long as the thread lives.

use super::facts::Keys;
use super::operators::{OperatorId, Operators, TypeId};
use crate::bits::Bits;
use crate::decide::{Budget, Effort, Prover, Shortcut};
use crate::encode::{Problem, Unknowns};
use crate::graph::{Effect, Exit, Global, Graph, Input, NodeId, Op, Operation, Target, Type};
use crate::kernel::{Goal, Inputs, Objection, Unrolling};
use crate::solver::Solver;
use crate::source::{Source, Span};
use crate::term::Terms;
use crate::work::{self, Mark, Weight};
use enumset::EnumSet;
use index_vec::{IndexVec, index_vec};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;
use std::cell::RefCell;
use std::sync::Arc;

const INPUTS: Inputs = Inputs { may_be_poison: true, may_be_undef: false };

index_vec::define_index_type! {
    pub struct PieceId = u32;
}

#[derive(Clone, PartialEq, Eq, Hash)]
pub enum Piece {
    /// The number only tells it from others.
    Input {
        number: u32,
        ty: TypeId,
        may_be_poison: bool,
    },
    /// A pointer to the start of an object that no other such piece points to.
    Object {
        number: u32,
        ty: TypeId,
        outline: Outline,
    },
    Apply(OperatorId, SmallVec<[PieceId; 3]>),
    /// An operation that chooses, which must not be taken for another with the same operands.
    Choose(u32, OperatorId, PieceId),
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Outline {
    pub size: Option<u64>,
    pub alignment: u64,
    pub is_final: bool,
    pub is_constant: bool,
    pub may_merge: bool,
}

#[derive(Clone, PartialEq, Eq, Hash)]
pub enum Condition {
    Defined(PieceId),
    Among(PieceId, Keys),
    Safe(PieceId),
    /// That many bytes from the pointer on are in its object.
    Inside(PieceId, u64),
}

#[derive(Clone, PartialEq, Eq, Hash)]
pub enum Question {
    Refines([PieceId; 2]),
    Holds(Condition),
    /// Whether the premises contradict each other.
    Absurd,
}

#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Window {
    pub pieces: IndexVec<PieceId, Piece>,
    pub premises: Vec<Condition>,
    pub question: Question,
    pub big_endian: bool,
}

#[derive(Clone, Copy)]
struct Answer {
    holds: bool,
    work: u64,
    /// The last proof that was charged for it.
    charged_to: u64,
}

/// What outlasts a proof. Its keys are made of the numbers in an [`Operators`].
#[derive(Default)]
pub struct Memo {
    /// By the window and the work that it was given.
    answers: FxHashMap<(Window, u64), Answer>,
    folded: FxHashMap<(SmallVec<[OperatorId; 4]>, bool), Option<Op>>,
    proofs: u64,
}

pub struct Windows<'a> {
    memo: &'a mut Memo,
    solver: &'a RefCell<Solver>,
    without: EnumSet<Shortcut>,
    budget: Budget,
    /// The units of work that one window may take.
    limit: u64,
    source: Arc<Source>,
    /// The work on windows that hold, which is not lost.
    pub fruitful_work: u64,
    pub count: usize,
}

impl Memo {
    pub fn len(&self) -> usize {
        self.answers.len() + self.folded.len()
    }
}

impl<'a> Windows<'a> {
    pub fn new(
        memo: &'a mut Memo,
        solver: &'a RefCell<Solver>,
        without: EnumSet<Shortcut>,
        budget: Budget,
        limit: u64,
    ) -> Self {
        memo.proofs += 1;
        // Z3 takes longer to set up than a window is worth.
        let without = without | Shortcut::Integers;
        Self { memo, solver, without, budget, limit, source: Source::new("", "").into(), fruitful_work: 0, count: 0 }
    }

    /// Each proof is charged once for each of its windows, so its verdict does not depend on which came before it.
    pub fn holds(&mut self, operators: &Operators, window: Window) -> bool {
        let (charged_to, key) = (self.memo.proofs, (window, self.limit));
        let answer = match self.memo.answers.get_mut(&key) {
            Some(known) if known.charged_to == charged_to => return known.holds,
            Some(known) => {
                work::spend(Weight::Unit, known.work as usize);
                known.charged_to = charged_to;
                *known
            }
            None => {
                let start = Mark::now();
                let holds = self.decide(&key.0.graphs(operators, &self.source));
                let answer = Answer { holds, work: start.round_up(), charged_to };
                if holds || !self.budget.deadline.time_left().is_zero() {
                    self.memo.answers.insert(key, answer);
                }
                answer
            }
        };
        self.count += 1;
        self.fruitful_work += if answer.holds { answer.work } else { 0 };
        answer.holds
    }

    fn decide(&self, graphs: &[Graph; 2]) -> bool {
        let (goal, terms) = (Goal::new(graphs, INPUTS), Terms::default());
        let unknowns = Unknowns::new(&terms);
        let Ok(mut unrolling) = Unrolling::new(&goal, goal.scenario(&unknowns)) else { return false };
        let mut prover = Prover::new(&unknowns, self.solver, self.budget.with_work(self.limit), self.without);
        let efforts = [Effort::NoSolver, Effort::Brief, Effort::Full].into_iter();
        let outcomes = efforts.map(|effort| match unrolling.decide(&mut prover, effort) {
            Ok(()) => Some(true),
            Err(Objection::Undecided(crate::verdict::Cause::Effort)) => None,
            Err(_) => Some(false),
        });
        outcomes.flatten().next().unwrap_or(false)
    }

    /// For each input of a window that fails: its value then, if it is one number.
    pub fn counterexample(&self, operators: &Operators, window: &Window) -> Option<Vec<Option<String>>> {
        let (graphs, terms) = (window.graphs(operators, &self.source), Terms::default());
        let (goal, unknowns) = (Goal::new(&graphs, INPUTS), Unknowns::new(&terms));
        let problem = Problem::new(goal.scenario(&unknowns), &graphs).ok()?;
        let mut prover = Prover::new(&unknowns, self.solver, self.budget.with_work(self.limit), self.without);
        let model = prover.counterexample(&problem, Effort::Brief).into_model()?;
        let words = |(&input, value): (&NodeId, &crate::encode::Value)| match (&graphs[0].nodes[input].ty, &value[..]) {
            (_, [lane]) if model.satisfies(&terms, lane.poison) => Some("poison".into()),
            (&Type::BOOL, [lane]) => Some(model.satisfies(&terms, lane.bits).to_string()),
            (ty, [lane]) if !ty.has_pointers() => Some(model.evaluate(&terms, lane.bits).to_signed_string()),
            _ => None,
        };
        Some(graphs[0].inputs.iter().zip(&problem.runs[0].inputs).map(words).collect())
    }

    /// The literal that an operation gives for literals. The first of `applied` is the operation.
    pub fn fold(&mut self, operators: &Operators, applied: SmallVec<[OperatorId; 4]>, big_endian: bool) -> Option<Op> {
        let source = &self.source;
        let evaluate = |(applied, _): &(SmallVec<[OperatorId; 4]>, bool)| {
            let mut pieces: IndexVec<_, _> = applied[1..].iter().map(|&it| Piece::Apply(it, SmallVec::new())).collect();
            let root = pieces.push(Piece::Apply(applied[0], pieces.indices().collect()));
            let window = Window { pieces, premises: Vec::new(), question: Question::Refines([root; 2]), big_endian };
            let (graphs, terms) = (window.graphs(operators, source), Terms::default());
            let unknowns = Unknowns::new(&terms);
            let problem = Problem::new(Goal::new(&graphs, INPUTS).scenario(&unknowns), &graphs).ok()?;
            let [lane] = problem.runs[0].result.as_ref()?.1[..] else { return None };
            if terms.as_bool(lane.poison)? {
                Some(Op::Poison)
            } else {
                terms.as_const(lane.bits).cloned().map(Op::Constant)
            }
        };
        work::spend(Weight::Unit, 1);
        self.memo
            .folded
            .entry((applied, big_endian))
            .or_insert_with_key(|key| work::uncounted(|| evaluate(key)))
            .clone()
    }
}

impl Window {
    /// `before` has UB where a premise fails, and `after` where the condition in question does.
    fn graphs(&self, operators: &Operators, source: &Arc<Source>) -> [Graph; 2] {
        let [mut before, mut after] = [(); 2].map(|()| Writer::new(self, operators, source));
        self.premises.iter().for_each(|premise| before.require(premise));
        match &self.question {
            &Question::Refines([old, new]) => return [before.give(Some(old)), after.give(Some(new))],
            Question::Holds(condition) => after.require(condition),
            // The entry is left to end in `unreachable`.
            Question::Absurd => drop(after.graph.add_block("", Span::default())),
        }
        [before.give(None), after.give(None)]
    }
}

/// Writes one side of a window as a graph.
struct Writer<'w> {
    window: &'w Window,
    operators: &'w Operators,
    graph: Graph,
    nodes: IndexVec<PieceId, Option<NodeId>>,
}

impl<'w> Writer<'w> {
    fn new(window: &'w Window, operators: &'w Operators, source: &Arc<Source>) -> Self {
        let target = Target { big_endian: window.big_endian, ..Target::default() };
        let (mut graph, mut nodes) =
            (Graph::new(source.clone(), target, Type::void()), index_vec![None; window.pieces.len()]);
        graph.add_block("", Span::default());
        for (id, piece) in window.pieces.iter_enumerated() {
            let (op, ty) = match *piece {
                Piece::Input { ty, may_be_poison, .. } => {
                    (Op::Input(Input { index: graph.inputs.len() as u32, may_be_poison, may_be_undef: false }), ty)
                }
                Piece::Object { number, ty, outline } => (Op::Global(graph.globals.push(outline.global(number))), ty),
                Piece::Apply(..) | Piece::Choose(..) => continue,
            };
            let node = graph.add(op, Vec::new(), operators.ty(ty).clone(), Span::default());
            graph.inputs.extend(matches!(piece, Piece::Input { .. }).then_some(node));
            nodes[id] = Some(node);
        }
        Self { window, operators, graph, nodes }
    }

    fn emit(&mut self, op: Op, operands: Vec<NodeId>, ty: Type) -> NodeId {
        let node = self.graph.add(op, operands, ty, Span::default());
        self.graph.blocks.last_mut().expect("it has an entry").nodes.push(node);
        node
    }

    fn node(&mut self, piece: PieceId) -> NodeId {
        let (operator, operands) = match (&self.window.pieces[piece], self.nodes[piece]) {
            (_, Some(node)) => return node,
            (Piece::Apply(operator, operands), _) => (*operator, &operands[..]),
            (Piece::Choose(_, operator, operand), _) => (*operator, std::slice::from_ref(operand)),
            (Piece::Input { .. } | Piece::Object { .. }, None) => unreachable!("these are made first"),
        };
        let operands = operands.iter().map(|&operand| self.node(operand)).collect();
        let ty = self.operators.ty(self.operators.traits(operator).ty).clone();
        let node = self.emit(self.operators.op(operator).clone(), operands, ty);
        *self.nodes[piece].insert(node)
    }

    fn require(&mut self, condition: &Condition) {
        match *condition {
            Condition::Safe(piece) => drop(self.node(piece)),
            Condition::Defined(piece) => {
                let node = self.node(piece);
                let ty = self.graph.nodes[node].ty.clone();
                self.emit(Op::Encoded(Operation::named("llvm.attribute.noundef")), vec![node], ty);
            }
            Condition::Inside(piece, size) => {
                let length = self.emit(Op::Constant(Bits::new(64, size.into())), Vec::new(), Type::int(64));
                let operands = vec![self.node(piece), length];
                self.emit(
                    Op::Effect(Effect::Dereferenceable { or_null: false, writable: false }),
                    operands,
                    Type::void(),
                );
            }
            Condition::Among(piece, ref keys) => {
                let (selector, from) = (self.node(piece), self.graph.blocks.last_idx());
                let [outside, inside] = [(); 2].map(|()| self.graph.add_block("", Span::default()));
                let [listed, rest] = if keys.is_inverse { [outside, inside] } else { [inside, outside] };
                let cases = keys.listed.iter().map(|key| (key.clone(), listed)).collect();
                self.graph.blocks[from].exit = Exit::Switch { selector, cases, default: Some(rest) };
            }
        }
    }

    fn give(mut self, result: Option<PieceId>) -> Graph {
        let node = match result {
            Some(piece) => self.node(piece),
            None => self.emit(Op::Join, Vec::new(), Type::void()),
        };
        self.graph.result = self.graph.nodes[node].ty.clone();
        self.graph.blocks.last_mut().expect("it has an entry").exit = Exit::Return(node);
        self.graph
    }
}

impl Outline {
    fn global(self, number: u32) -> Global {
        let Self { size, alignment, is_final, is_constant, may_merge } = self;
        let (name, contents, bare_signature) = (number.to_string(), None, None);
        Global { name, size, alignment, is_constant, is_final, is_private: false, may_merge, contents, bare_signature }
    }
}
