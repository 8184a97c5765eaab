//! The float arithmetic that fast-math flags leave free, lane by lane.

use crate::bits::Bits;
use crate::builder::Builder;
use crate::float_format::FloatFormat;
use crate::graph::{Effect, FastMathFlag, Graph, NodeId, Op, Operation, Scalar, Type};
use crate::ops::{Arithmetic, Library, Parameter, Role};
use enumset::EnumSet;
use rustc_hash::FxHashMap;
use std::rc::Rc;

/// In operations, with a shared one counted for each use.
const MAX_SIZE: usize = 512;
/// What is written to apply `nnan`, `ninf` and `nsz`.
const WITH_FLAGS: &str = "llvm.fast-math";

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct LaneOf {
    pub node: NodeId,
    pub lane: usize,
}

#[derive(Clone, PartialEq)]
pub struct Flags {
    /// Of `nnan`, `ninf` and `nsz`.
    pub assumptions: Vec<String>,
    pub rewrite_flags: EnumSet<FastMathFlag>,
}

pub enum Formula {
    Leaf(LaneOf),
    Constant(Bits),
    Step(Step),
}

pub struct Step {
    pub kind: Arithmetic,
    pub flags: Flags,
    /// For a reduction, its start if it has one and then the lanes.
    pub operands: Vec<Rc<Formula>>,
    operation: Operation,
    format: FloatFormat,
    size: usize,
}

/// Finds the formulas of one graph.
pub struct Reader<'g> {
    graph: &'g Graph,
    known: FxHashMap<LaneOf, Rc<Formula>>,
}

impl Flags {
    pub fn has(&self, assumption: &str) -> bool {
        self.assumptions.iter().any(|own| own == assumption)
    }

    pub fn includes(&self, other: &Self) -> bool {
        self.rewrite_flags.is_superset(other.rewrite_flags) && other.assumptions.iter().all(|it| self.has(it))
    }

    fn permit(&self, kind: Arithmetic) -> bool {
        let reassociates = self.rewrite_flags.contains(FastMathFlag::Reassoc) && self.has("nsz");
        match kind {
            Arithmetic::Negation => true,
            Arithmetic::Sum | Arithmetic::Difference | Arithmetic::Product => reassociates,
            Arithmetic::Quotient => {
                reassociates && self.has("nnan") && self.rewrite_flags.contains(FastMathFlag::AllowReciprocal)
            }
            Arithmetic::Least | Arithmetic::Greatest => reassociates && self.has("nnan"),
        }
    }
}

impl Step {
    /// Whether it can be poison though its operands are numbers, by overflowing or by giving a NaN.
    pub fn may_break_its_flags(&self) -> bool {
        let one = ((1 << (self.format.exponent_bits() - 1)) - 1) << self.format.fraction_bits();
        let shrinks = |factor: &Rc<Formula>| match &**factor {
            Formula::Constant(bits) => bits.shl(1).lshr(1).to_u128().is_some_and(|it| (1..=one).contains(&it)),
            _ => false,
        };
        let is_safe = match self.kind {
            Arithmetic::Negation | Arithmetic::Least | Arithmetic::Greatest => true,
            Arithmetic::Product => self.operands.len() == 2 && self.operands.iter().any(shrinks),
            Arithmetic::Sum | Arithmetic::Difference | Arithmetic::Quotient => false,
        };
        !is_safe && (self.flags.has("nnan") || self.flags.has("ninf"))
    }
}

/// An operation that applies lane by lane has no vector in its signature.
fn is_reduction(operation: &Operation) -> bool {
    let is_vector = |(_, parameter): &(_, Parameter)| matches!(parameter, Parameter::One(it) if it.is_vector());
    Library::get().operation(&operation.name).is_some_and(|definition| definition.parameters.iter().any(is_vector))
}

impl<'g> Reader<'g> {
    pub fn new(graph: &'g Graph) -> Self {
        Self { graph, known: FxHashMap::default() }
    }

    pub fn formula(&mut self, of: LaneOf) -> Rc<Formula> {
        if let Some(known) = self.known.get(&of) {
            return known.clone();
        }
        let formula = match (&self.graph.nodes[of.node].op, self.origin(of)) {
            (Op::Constant(bits), _) => Formula::Constant(bits.clone()).into(),
            (_, Some(origin)) => crate::encode::deeper(|| self.formula(origin)),
            _ => crate::encode::deeper(|| self.step(of)).map_or(Formula::Leaf(of), Formula::Step).into(),
        };
        self.known.insert(of, Rc::clone(&formula));
        formula
    }

    /// Where a lane that has only been moved comes from.
    fn origin(&self, LaneOf { node, mut lane }: LaneOf) -> Option<LaneOf> {
        let (nodes, operands) = (&self.graph.nodes, &self.graph.nodes[node].operands[..]);
        let index = |at: usize| match &nodes[operands[at]].op {
            Op::Constant(bits) => {
                bits.to_u64().map(|it| it as usize).filter(|&it| it < nodes[operands[0]].ty.lane_count())
            }
            _ => None,
        };
        match &nodes[node].op {
            Op::Join => {}
            Op::Encoded(it) => match Library::get().role(it)? {
                Role::Shuffle => lane = it.numbers[lane].try_into().ok()?,
                Role::ExtractLane => lane = index(1)?,
                Role::InsertLane if index(2)? == lane => return Some(LaneOf { node: operands[1], lane: 0 }),
                Role::InsertLane => {}
                _ => return None,
            },
            _ => return None,
        }
        operands.iter().find_map(|&node| match lane.checked_sub(nodes[node].ty.lane_count()) {
            None => Some(LaneOf { node, lane }),
            Some(rest) => {
                lane = rest;
                None
            }
        })
    }

    /// What is under the flags that a reader has put on `node`, and those.
    fn under_flags(&self, node: NodeId) -> (NodeId, &'g [String]) {
        match &self.graph.nodes[node].op {
            Op::Encoded(it) if Library::get().role(it) == Some(Role::FastMathFlags) => {
                (self.graph.nodes[node].operands[0], &it.flags)
            }
            _ => (node, &[]),
        }
    }

    fn step(&mut self, of: LaneOf) -> Option<Step> {
        let (nodes, (marked, assumptions)) = (&self.graph.nodes, self.under_flags(of.node));
        let Op::Effect(Effect::FastMath(rewrite_flags)) = nodes[marked].op else { return None };
        let inner = &nodes[nodes[marked].operands[0]];
        let Op::Encoded(operation) = &inner.op else { return None };
        let Some(Scalar::Float(format)) = inner.ty.element() else { return None };
        let flags = Flags { assumptions: assumptions.to_vec(), rewrite_flags };
        let Role::Arithmetic(kind) = Library::get().role(operation)? else { return None };
        flags.permit(kind).then_some(())?;
        let mut operands = Vec::new();
        for &operand in &inner.operands {
            let (node, own) = if assumptions.is_empty() { (operand, assumptions) } else { self.under_flags(operand) };
            let lanes = if is_reduction(operation) { 0..nodes[node].ty.lane_count() } else { of.lane..of.lane + 1 };
            operands.extend(lanes.map(|lane| self.formula(LaneOf { node, lane })));
            (own == assumptions).then_some(())?;
        }
        let size_of = |formula: &Rc<Formula>| if let Formula::Step(step) = &**formula { step.size } else { 0 };
        let size = operands.len() + operands.iter().map(size_of).sum::<usize>();
        (size <= MAX_SIZE).then(|| Step { kind, flags, operands, operation: operation.clone(), format, size })
    }
}

impl Formula {
    /// This and all below it, each as often as it is used.
    pub fn parts(&self) -> Vec<&Self> {
        let (mut parts, mut next) = (vec![self], 0);
        while let Some(part) = parts.get(next) {
            if let Self::Step(step) = part {
                parts.extend(step.operands.iter().map(|operand| &**operand));
            }
            next += 1;
        }
        parts
    }
}

/// Adds the nodes of formulas to a graph.
pub struct Writer<'g, F> {
    pub graph: &'g mut Builder,
    pub format: FloatFormat,
    /// The lane of this graph that stands for a leaf.
    pub leaf: F,
}

impl<F: Fn(LaneOf) -> LaneOf> Writer<'_, F> {
    pub fn write(&mut self, formula: &Formula) -> NodeId {
        let scalar = Scalar::Float(self.format);
        let step = match formula {
            Formula::Constant(bits) => return self.graph.leaf(Op::Constant(bits.clone()), Type::Scalar(scalar)),
            Formula::Leaf(leaf) => {
                let LaneOf { node, lane } = (self.leaf)(*leaf);
                return self.graph.emit(Op::Slice { first: lane }, vec![node], Type::Scalar(scalar));
            }
            Formula::Step(step) => step,
        };
        let mut operands: Vec<_> = step.operands.iter().map(|operand| self.write(operand)).collect();
        if is_reduction(&step.operation) {
            let lanes = operands.split_off(usize::from(matches!(step.kind, Arithmetic::Sum | Arithmetic::Product)));
            operands.push(self.graph.emit(Op::Join, lanes.clone(), Type::Vector(lanes.len() as u32, scalar)));
        }
        let operands = operands.into_iter().map(|operand| self.with_flags(operand, &step.flags)).collect();
        let result = self.graph.emit(Op::Encoded(step.operation.clone()), operands, Type::Scalar(scalar));
        let marked =
            self.graph.emit(Op::Effect(Effect::FastMath(step.flags.rewrite_flags)), vec![result], Type::Scalar(scalar));
        self.with_flags(marked, &step.flags)
    }

    fn with_flags(&mut self, node: NodeId, flags: &Flags) -> NodeId {
        if flags.assumptions.is_empty() {
            return node;
        }
        let operation = Operation { flags: flags.assumptions.clone(), ..Operation::named(WITH_FLAGS) };
        self.graph.emit(Op::Encoded(operation), vec![node], self.graph.type_of(node))
    }
}
