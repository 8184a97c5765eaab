//! The state of one function body while it is lowered. Inlining a call pushes a frame for the callee.

use super::attributes::{FunctionAttributes, ValueAttributes};
use super::floats::FastMath;
use super::inline_plan::InlinePlan;
use crate::builder::{Builder, Outcome, invalid};
use crate::graph::{BlockId, Exit, FnAttr, NodeId, Op, Type};
use crate::read::llvm::lexer::Name;
use crate::read::llvm::syntax::{Block, Function, Value};
use crate::source::Span;
use enumset::EnumSet;
use index_vec::index_vec;
use rustc_hash::{FxBuildHasher, FxHashMap};

/// Seldom more, with its constants and its checks.
const NODES_PER_INSTRUCTION: usize = 3;

/// Tells apart the bodies in one graph. The default is the function's own.
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
pub struct BodyCopy(usize);

#[derive(Default)]
pub struct Frame<'a> {
    pub copy: BodyCopy,
    pub attributes: FunctionAttributes,
    pub result_attributes: ValueAttributes<'a>,
    /// The argument that is marked `returned`.
    pub returned: Option<NodeId>,
    /// What the function's contract has each `ret` give, which may be nothing.
    pub result_instead: Option<Option<Value<'a>>>,
    /// There may be stack objects that a call marked `tail` must not access.
    pub has_stack: bool,
    /// The calls in this body that are to be inlined.
    pub plan: InlinePlan,
    /// None for the function's own body.
    pub inlined: Option<Inlined>,
    /// The fast-math flags of phis, which are applied once all the phis of their block are there.
    pub pending_phis: Vec<(Name<'a>, NodeId, FastMath)>,
    /// The blocks that the entry reaches.
    pub labels: FxHashMap<Name<'a>, BlockId>,
    values: FxHashMap<Name<'a>, NodeId>,
    /// Placeholders for values that were used before the line that defines them.
    forward_references: Vec<(Name<'a>, NodeId)>,
}

/// How an inlined body is tied to its call site.
pub struct Inlined {
    /// The attributes that the calls in the body get from the call site.
    pub attributes: EnumSet<FnAttr>,
    /// The inlined `invoke`s that the body is within, the innermost first.
    pub invokes: Vec<Span>,
    /// Where the caller goes on.
    pub continuation: BlockId,
    /// The blocks that lead there, with the result or else the exception.
    pub returns: Vec<(BlockId, NodeId)>,
    pub throws: Vec<(BlockId, NodeId)>,
}

impl BodyCopy {
    pub fn next(self) -> Self {
        Self(self.0 + 1)
    }
}

impl<'a> Frame<'a> {
    pub fn new(attributes: FunctionAttributes, has_stack: bool, plan: InlinePlan) -> Self {
        Self { attributes, has_stack, plan, ..Self::default() }
    }

    /// Whether an `invoke` around this body catches what it throws.
    pub fn is_caught(&self) -> bool {
        self.inlined.as_ref().is_some_and(|inlined| !inlined.invokes.is_empty())
    }

    pub fn inherited_attributes(&self) -> EnumSet<FnAttr> {
        self.inlined.as_ref().map_or(EnumSet::empty(), |inlined| inlined.attributes)
    }

    /// Adds the blocks that the entry reaches. The others never run, and may even use their own results.
    pub fn declare_blocks<'f>(
        &mut self,
        function: &'f Function<'a>,
        graph: &mut Builder,
    ) -> Outcome<Vec<(BlockId, &'f Block<'a>)>> {
        let mut positions = FxHashMap::with_capacity_and_hasher(function.blocks.len(), FxBuildHasher);
        for (at, block) in function.blocks.iter().enumerate() {
            if positions.insert(&block.name, at).is_some() {
                return invalid(block.span, format!("there is already a block `%{}`", block.name));
            }
        }
        for (it, placement) in function.blocks.iter().flat_map(|block| block.instructions.with_placements()) {
            if let Some((name, span)) = it.labels.iter().find(|(name, _)| !positions.contains_key(name)) {
                return invalid(placement.map_or(*span, |it| it.place(*span)), format!("there is no block `%{name}`"));
            }
        }
        let (mut is_reached, mut pending) = (vec![false; function.blocks.len()], vec![0]);
        while let Some(at) = pending.pop() {
            if !std::mem::replace(&mut is_reached[at], true) {
                let terminator = function.blocks[at].instructions.last().expect("a block ends in one");
                pending.extend(terminator.labels.iter().map(|(name, _)| positions[name]));
            }
        }
        self.labels.reserve(function.blocks.len());
        self.values.reserve(function.size());
        graph.blocks.reserve(function.blocks.len());
        graph.nodes.reserve(NODES_PER_INSTRUCTION * function.size());
        let declare = |(block, _): (&'f Block<'a>, _)| {
            let id = graph.add_block(["%", &block.name].concat(), block.span);
            graph.blocks[id].nodes.reserve(block.instructions.len());
            self.labels.insert(block.name.clone(), id);
            (id, block)
        };
        Ok(function.blocks.iter().zip(is_reached).filter(|&(_, is_reached)| is_reached).map(declare).collect())
    }

    pub fn define(&mut self, name: &Name<'a>, node: NodeId, span: Span) -> Outcome<()> {
        self.values.insert(name.clone(), node).map_or(Ok(()), |_| invalid(span, format!("`%{name}` is defined twice")))
    }

    pub fn redefine(&mut self, name: &Name<'a>, node: NodeId) {
        self.values.insert(name.clone(), node);
    }

    /// The value of this name, or if that is yet to be defined, a placeholder of type `ty`.
    pub fn value(&mut self, name: &Name<'a>, ty: &Type, graph: &mut Builder) -> NodeId {
        self.values
            .get(name)
            .copied()
            .unwrap_or_else(|| self.forward_references.push_mut((name.clone(), graph.leaf(Op::Poison, ty.clone()))).1)
    }

    pub fn resolve_forward_references(&self, graph: &mut Builder) -> Outcome<()> {
        if self.forward_references.is_empty() {
            return Ok(());
        }
        let mut resolved = index_vec![None; graph.nodes.len()];
        for (name, placeholder) in &self.forward_references {
            let used = &graph.nodes[*placeholder];
            let Some(&node) = self.values.get(name) else {
                return invalid(used.span, format!("`%{name}` is not defined on any path to this use"));
            };
            graph.require_type(node, &used.ty, used.span)?;
            resolved[*placeholder] = Some(node);
        }
        // A name can stand for another value as it is, and that one may have been used early too.
        let last = |node| {
            std::iter::successors(Some(node), |&node: &NodeId| resolved[node])
                .take(self.forward_references.len() + 1)
                .last()
        };
        graph.replace_uses(|node| last(node).unwrap_or(node));
        Ok(())
    }

    /// For an inlined body, the jump by which the current block returns `value`, or throws it to an `invoke`.
    pub fn leave_inlined(&mut self, value: NodeId, has_unwound: bool, graph: &Builder) -> Option<Exit> {
        let is_caught = self.is_caught();
        let inlined = self.inlined.as_mut().filter(|_| is_caught || !has_unwound)?;
        let ends = if has_unwound { &mut inlined.throws } else { &mut inlined.returns };
        ends.push((graph.current_block(), value));
        Some(Exit::Jump(inlined.continuation))
    }

    /// Unwinds out of the body if `has_unwound`, and goes on in a new block if not.
    pub fn unwind_if(
        &mut self,
        has_unwound: NodeId,
        exception: impl FnOnce(&mut Builder) -> NodeId,
        graph: &mut Builder,
    ) {
        let (from, [thrown, next]) = (graph.current_block(), [(); 2].map(|()| graph.add_continuation()));
        let cases = vec![(true.into(), thrown)];
        graph.blocks[from].exit = Exit::Switch { selector: has_unwound, cases, default: Some(next) };
        graph.block = Some(thrown);
        let exception = exception(graph);
        graph.blocks[thrown].exit = self.leave_inlined(exception, true, graph).unwrap_or(Exit::Unwind(exception));
        graph.block = Some(next);
    }
}
