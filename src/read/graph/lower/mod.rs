//! Turns a rule, at given sizes, into two graphs. Each literal gets the type that its place needs.

mod control;
mod effects;
mod macros;
mod nodes;
mod values;

pub use macros::check_macros;

use super::fail;
use super::syntax::{Body, Exit, Expr, InputKind, Macro, Rule, Statement, Word};
use crate::builder::{Failure, expand_all, unsupported};
use crate::graph::pair::Sizes;
use crate::graph::{BlockId, Graph, Input, NodeId, Op, Operation, Scalar, Target, Type};
use crate::read::tokens::Parsed;
use crate::source::Source;
use num_traits::Zero;
use rustc_hash::{FxHashMap, FxHashSet};
use std::sync::Arc;
use values::Allowed;

#[derive(Clone, Copy)]
pub struct Context<'a> {
    pub source: &'a Arc<Source>,
    pub macros: &'a [Arc<Macro>],
    pub may_use_internals: bool,
}

/// The sides, and how many of their first nodes test the precondition. None if that rules these sizes out.
pub fn rule(context: Context, rule: &Rule, sizes: &Sizes) -> Result<Option<([Graph; 2], usize)>, Failure> {
    let (on_sizes, on_values): (Vec<_>, Vec<_>) =
        conjuncts(&rule.requires).into_iter().partition(|it| sizes.decide(it));
    for condition in on_sizes {
        if sizes.value(condition)?.is_zero() {
            return Ok(None);
        }
    }
    let mut sides = [0, 1].map(|_| Lowering::new(context, sizes.clone()));
    let mut precondition = 0;
    for (lowering, side) in sides.iter_mut().zip(&rule.sides) {
        lowering.inputs(rule)?;
        on_values.iter().try_for_each(|condition| lowering.require(condition))?;
        precondition = lowering.prelude.len();
        lowering.declare_side(side)?;
    }
    let result = sides.iter().zip(&rule.sides).find_map(|(lowering, side)| lowering.result_type(side));
    let mut callees = FxHashMap::default();
    for (lowering, side) in sides.iter_mut().zip(&rule.sides) {
        lowering.callees = callees;
        lowering.define_side(side, result.as_ref())?;
        callees = std::mem::take(&mut lowering.callees);
    }
    if sides[0].graph.target.big_endian != sides[1].graph.target.big_endian {
        return unsupported(rule.name.span, "sides with different byte orders");
    }
    let [before, after] = sides.map(|lowering| expand_all(lowering.graph));
    Ok(Some(([before?, after?], precondition)))
}

fn conjuncts(conditions: &[Expr]) -> Vec<&Expr> {
    let split = |condition| match condition {
        &Expr { kind: super::syntax::ExprKind::Operator("&&", ref parts), ty: None, .. } => conjuncts(parts),
        whole => vec![whole],
    };
    conditions.iter().flat_map(split).collect()
}

struct Lowering<'a> {
    context: Context<'a>,
    graph: Graph,
    scope: Scope<'a>,
    /// The block that statements go into, unless the last one ended it.
    current: Option<BlockId>,
    /// The precondition and the constant expressions. They go to the start of the first block.
    prelude: Vec<NodeId>,
    /// What a constant expression may be made of.
    constants: FxHashSet<NodeId>,
    /// For each symbolic mask, the lanes of the vectors that it picks from.
    masks: FxHashMap<NodeId, u32>,
    /// The nodes that are in no block, once they are defined.
    floating: FxHashSet<NodeId>,
    /// The flags and types of the first call of each function, on either side.
    callees: FxHashMap<&'a str, String>,
    expansions: usize,
}

/// The names of one side, or of one expansion of a macro.
#[derive(Default)]
struct Scope<'a> {
    sizes: Sizes,
    values: FxHashMap<&'a str, NodeId>,
    joins: FxHashMap<&'a str, Join>,
    /// The blocks that a written block leaves from, each with where it goes. Macros and arguments add blocks.
    departures: FxHashMap<BlockId, Vec<(BlockId, BlockId)>>,
    /// The written block that statements now belong to.
    written: Option<BlockId>,
    phis: Vec<(NodeId, BlockId)>,
    /// In a macro: the blocks that return, and what.
    returns: Option<Vec<(BlockId, NodeId)>>,
    depth: usize,
}

#[derive(Clone)]
struct Join {
    block: BlockId,
    parameters: Vec<NodeId>,
}

impl<'a> Lowering<'a> {
    fn new(context: Context<'a>, sizes: Sizes) -> Self {
        Self {
            context,
            graph: Graph::new(context.source.clone(), Target::default(), Type::void()),
            scope: Scope { sizes, ..Scope::default() },
            current: None,
            prelude: Vec::new(),
            constants: FxHashSet::default(),
            masks: FxHashMap::default(),
            floating: FxHashSet::default(),
            callees: FxHashMap::default(),
            expansions: 0,
        }
    }

    fn inputs(&mut self, rule: &'a Rule) -> Parsed<()> {
        for (index, input) in (0..).zip(&rule.inputs) {
            let (sizes, mut mask) = (&self.scope.sizes, None);
            let (ty, may_be_poison, may_be_undef) = match &input.kind {
                InputKind::Value { ty, is_defined, is_loose } => (sizes.resolve(ty)?, !is_defined, *is_loose),
                InputKind::Constant(ty) => (sizes.resolve(ty)?, false, false),
                InputKind::Mask { entries, lanes } => {
                    let lanes = *mask.insert(sizes.lane_count(lanes)?);
                    // Just wide enough for -1 and for the last lane of the second vector.
                    let entry = Scalar::Int((2 * lanes - 1).ilog2() + 2);
                    (Type::Vector(sizes.lane_count(entries)?, entry), false, false)
                }
            };
            let node = self.name(&input.name, Op::Input(Input { index, may_be_poison, may_be_undef }), ty)?;
            self.graph.inputs.push(node);
            self.floating.insert(node);
            self.constants.extend((!matches!(input.kind, InputKind::Value { .. })).then_some(node));
            if let Some(lanes) = mask {
                self.masks.insert(node, lanes);
                let operation = Operation { numbers: vec![lanes.into()], ..Operation::named("require.mask") };
                self.compute(operation, vec![node], Type::void(), input.name.span)?;
            }
        }
        Ok(())
    }

    fn require(&mut self, condition: &Expr) -> Parsed<()> {
        let holds = self.value(condition, Some(&Type::BOOL), Allowed::Inputs)?;
        let ty = self.type_at(holds);
        if ty.element() != Some(Scalar::Int(1)) {
            return fail(condition.span, format!("a precondition must be true or false, but this is {ty}"));
        }
        self.compute(Operation::named("require"), vec![holds], Type::void(), condition.span).map(drop)
    }

    fn name(&mut self, name: &'a Word, op: Op, ty: Type) -> Parsed<NodeId> {
        let node = self.graph.add(op, Vec::new(), ty, name.span);
        self.graph.nodes[node].name = Some(name.shown().to_string()).filter(|shown| !shown.is_empty());
        self.bind(name, node).map(|()| node)
    }

    fn bind(&mut self, name: &'a Word, node: NodeId) -> Parsed<()> {
        match self.scope.values.insert(&name.text, node) {
            _ if super::parse::LITERALS.contains(&&name.text[..]) => {
                fail(name.span, format!("`{}` cannot be a name", name.text))
            }
            _ if self.scope.sizes.0.contains_key(&name.text) => {
                fail(name.span, format!("`{}` is already a size", name.text))
            }
            Some(_) => fail(name.span, format!("`{}` is defined twice", name.text)),
            None => Ok(()),
        }
    }

    fn type_at(&self, node: NodeId) -> Type {
        self.graph.nodes[node].ty.clone()
    }

    fn result_type(&self, side: &Body) -> Option<Type> {
        side.statements.iter().find_map(|statement| match statement {
            Statement::Exit(_, Exit::Return(values)) if let [only] = &values[..] => self.type_of(only),
            Statement::Exit(_, Exit::Return(values)) => {
                values.iter().map(|value| self.type_of(value)).collect::<Option<_>>().map(Type::Aggregate)
            }
            _ => None,
        })
    }

    fn declare_side(&mut self, side: &'a Body) -> Result<(), Failure> {
        let first = side.statements.iter().find(|it| !matches!(it, Statement::Node(node) if node.floats));
        if !matches!(first, Some(Statement::Join(_))) {
            self.current = Some(self.graph.add_block("the first block", side.end));
        }
        self.declare(side)
    }

    fn define_side(&mut self, side: &'a Body, result: Option<&Type>) -> Result<(), Failure> {
        self.graph.result = result.cloned().unwrap_or_else(Type::void);
        self.define(side, result)?;
        let entry = &self.graph.blocks[Graph::ENTRY].nodes;
        if let Some(&phi) = entry.first().filter(|&&first| matches!(self.graph.nodes[first].op, Op::Phi(_))) {
            fail(self.graph.nodes[phi].span, "the first block cannot have a phi or a parameter")?;
        }
        self.graph.blocks[Graph::ENTRY].nodes.splice(0..0, self.prelude.drain(..));
        self.graph.check()?;
        Ok(self.graph.check_effects()?)
    }
}
