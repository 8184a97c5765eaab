//! The one IR that every dialect is read into: a control-flow graph in SSA form, with poison and undef as in LLVM.
//!
//! It says how values flow, not what pure operations mean; that is in `encodings/`. A value is a list of scalar
//! *lanes*, each of which is poison or not by itself.

mod aliasing;
mod calls;
mod check;
mod check_effects;
mod edit;
mod effects;
mod flat;
mod flow;
mod live;
pub mod module;
pub mod pair;
mod promote;
pub mod representation;
mod straighten;
mod types;

pub use aliasing::{Aliasing, EffectiveType, EnclosingType, Scope, TbaaTag};
pub use calls::{Atomic, Attributes, Call, Callee, FnAttr, Knowledge, Pointee, Scan, Use};
pub use edit::Purity;
pub use effects::{Access, Allocation, Effect, FastMathFlag, Global, Throwing};
pub use flat::{Area, Basis, Claim, Flat, FlatAccess, Lifetime, Order, StepId};
pub use flow::{Flow, LoopId, Step};
pub use types::{
    GREATEST_SVE_VSCALE, MAX_LANES, MAX_POINTER_ARGUMENTS, MAX_WIDTH, OBJECT_AT_ZERO, OBJECT_BITS, PROVENANCE_BITS,
    PointerType, Scalar, Type,
};

use crate::bits::Bits;
use crate::source::{Source, Span};
use crate::verdict::{Assumption, Defect, Doubt, Gap};
use index_vec::IndexVec;
use std::hash::{Hash, Hasher};
use std::sync::Arc;

index_vec::define_index_type! {
    pub struct NodeId = u32;
    DEBUG_FORMAT = "n{}";
}

index_vec::define_index_type! {
    pub struct BlockId = u32;
    DEBUG_FORMAT = "b{}";
}

index_vec::define_index_type! {
    pub struct GlobalId = u32;
}

/// One function. A node that is in no block is an input or a constant expression, and may be used anywhere.
#[derive(Clone, Debug)]
pub struct Graph {
    pub source: Arc<Source>,
    pub target: Target,
    pub inputs: Vec<NodeId>,
    pub result: Type,
    pub nodes: IndexVec<NodeId, Node>,
    pub blocks: IndexVec<BlockId, Block>,
    /// Those that the function refers to.
    pub globals: IndexVec<GlobalId, Global>,
    pub attributes: Attributes,
    /// By argument; a missing entry is the default.
    pub pointees: Vec<Pointee>,
    /// The latches of `mustprogress` loops. It is UB for one of those to run for ever with no event that the outside
    /// sees.
    pub finite_loops: Vec<BlockId>,
    /// The dialect has no poison, so neither memory nor callees give any.
    pub lacks_poison: bool,
    /// What the reader left out that could excuse any mismatch.
    pub doubts: Vec<Doubt>,
    /// What any verdict on this graph rests on.
    pub assumptions: Vec<Assumption>,
    /// How it differs from the other side in what is not modelled. A pair with any of these is never proved.
    pub gaps: Vec<Gap>,
    /// The graph is given the relaxed reading of this known defect. The checker sets it, not a reader.
    pub excuses: Option<Defect>,
}

/// The rules that differ between targets, dialects and releases.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Target {
    pub big_endian: bool,
    /// Loading from a stack object outside its lifetime gives poison instead of being UB.
    pub dead_stack_reads_poison: bool,
    /// Other threads may be using the bytes that `before` leaves alone, so `after` may not store to them.
    pub forbids_new_stores: bool,
    /// Any bit of an argument, of memory or of a call's result may be undef.
    pub has_undef_bits: bool,
}

#[derive(Clone, Debug)]
pub struct Node {
    pub op: Op,
    pub operands: Vec<NodeId>,
    pub ty: Type,
    /// As the file spells it. Nodes that only a reader needed have none.
    pub name: Option<String>,
    pub span: Span,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Op {
    Input(Input),
    /// The same bits in every lane.
    Constant(Bits),
    Poison,
    /// Any value, chosen anew at each use.
    Undef,
    /// The address of the global.
    Global(GlobalId),
    Effect(Effect),
    /// An operation from `encodings/`.
    Encoded(Operation),
    /// Takes the operand that is listed with the block that control came from.
    Phi(Vec<BlockId>),
    /// All the lanes of all the operands, which builds a vector or an aggregate.
    Join,
    /// As many of the operand's lanes, from `first` on, as the result has. `extractvalue` is one.
    Slice {
        first: usize,
    },
    /// The first operand, with its lanes from `first` on replaced by the second's. `insertvalue` is one.
    Splice {
        first: usize,
    },
}

/// An argument. Each of its lanes may be poison or undef unless this rules it out.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Input {
    pub index: u32,
    pub may_be_poison: bool,
    pub may_be_undef: bool,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Operation {
    pub name: String,
    pub flags: Vec<String>,
    /// A shuffle's mask, a `mux`'s keys, and the like.
    pub numbers: Vec<i128>,
}

#[derive(Clone, Debug)]
pub struct Block {
    pub name: String,
    /// Phis come first.
    pub nodes: Vec<NodeId>,
    pub exit: Exit,
    pub exit_span: Span,
}

/// A block's terminator.
#[derive(Clone, Debug, Hash)]
pub enum Exit {
    Return(NodeId),
    /// Throws this exception to the caller.
    Unwind(NodeId),
    Jump(BlockId),
    /// Also a conditional branch. UB if the selector is poison or undef, or matches no key when there is no default.
    Switch {
        selector: NodeId,
        cases: Vec<(Bits, BlockId)>,
        default: Option<BlockId>,
    },
    Unreachable,
}

fn add_once<T: PartialEq>(list: &mut Vec<T>, item: T) {
    if !list.contains(&item) {
        list.push(item);
    }
}

impl Graph {
    pub const ENTRY: BlockId = BlockId::from_raw_unchecked(0);

    pub fn new(source: Arc<Source>, target: Target, result: Type) -> Self {
        Self {
            source,
            target,
            inputs: Vec::new(),
            result,
            nodes: IndexVec::new(),
            blocks: IndexVec::new(),
            globals: IndexVec::new(),
            attributes: Attributes::default(),
            pointees: Vec::new(),
            finite_loops: Vec::new(),
            lacks_poison: false,
            doubts: Vec::new(),
            assumptions: Vec::new(),
            gaps: Vec::new(),
            excuses: None,
        }
    }

    pub fn assume(&mut self, assumption: impl Into<Assumption>) {
        add_once(&mut self.assumptions, assumption.into());
    }

    pub fn doubt(&mut self, doubt: impl Into<Doubt>) {
        add_once(&mut self.doubts, doubt.into());
    }

    pub fn note_gap(&mut self, gap: impl Into<Gap>) {
        add_once(&mut self.gaps, gap.into());
    }

    /// Adds a node that is in no block yet.
    pub fn add(&mut self, op: Op, operands: Vec<NodeId>, ty: Type, span: Span) -> NodeId {
        self.nodes.push(Node { op, operands, ty, name: None, span })
    }

    pub fn add_block(&mut self, name: impl Into<String>, span: Span) -> BlockId {
        self.blocks.push(Block { name: name.into(), nodes: Vec::new(), exit: Exit::Unreachable, exit_span: span })
    }

    pub fn may_have_undef_input(&self) -> bool {
        self.inputs.iter().any(|&id| matches!(self.nodes[id].op, Op::Input(input) if input.may_be_undef))
    }

    /// Whether some call is a scan, or writes through its arguments and nowhere else.
    pub fn has_limited_calls(&self) -> bool {
        let is_limited =
            |call: &Call| call.scan.is_some() || FnAttr::NO_WRITES - call.attributes() == FnAttr::NoArgWrite;
        self.nodes.iter().any(|node| matches!(&node.op, Op::Effect(Effect::Call(call)) if is_limited(call)))
    }

    /// What a call calls, unless it is indirect.
    pub fn callee_name(&self, call: NodeId) -> Option<&str> {
        let node = &self.nodes[call];
        let Op::Effect(Effect::Call(call)) = &node.op else { return None };
        match &call.callee {
            Callee::Opaque { name, .. } => Some(name),
            Callee::Pointer if let Op::Global(global) = self.nodes[node.operands[0]].op => {
                Some(&self.globals[global].name)
            }
            Callee::Pointer => None,
        }
    }

    pub fn effects(&self) -> impl Iterator<Item = (NodeId, &Effect)> {
        let nodes = self.nodes.iter_enumerated();
        nodes.filter_map(|(id, node)| if let Op::Effect(effect) = &node.op { Some((id, effect)) } else { None })
    }

    /// The block that defines each node, if any.
    pub fn homes(&self) -> IndexVec<NodeId, Option<BlockId>> {
        let mut homes = index_vec::index_vec![None; self.nodes.len()];
        for (id, block) in self.blocks.iter_enumerated() {
            block.nodes.iter().for_each(|&node| homes[node] = Some(id));
        }
        homes
    }

    /// Each use of a node in a block: the node, the block at which it is read, and the user unless that is the exit.
    /// A phi reads its operand at the end of the block that it comes from.
    pub fn uses(&self) -> impl Iterator<Item = (NodeId, BlockId, Option<NodeId>)> {
        self.blocks.iter_enumerated().flat_map(move |(id, block)| {
            let by_nodes = block.nodes.iter().flat_map(move |&user| {
                self.nodes[user].operands.iter().enumerate().map(move |(at, &operand)| match &self.nodes[user].op {
                    Op::Phi(from) => (operand, from[at], Some(user)),
                    _ => (operand, id, Some(user)),
                })
            });
            by_nodes.chain(block.exit.operand().map(|operand| (operand, id, None)))
        })
    }

    /// Makes every use of a node a use of what `replacement` gives for it.
    pub fn replace_uses(&mut self, replacement: impl Fn(NodeId) -> NodeId) {
        let of_nodes = self.nodes.iter_mut().flat_map(|node| &mut node.operands);
        let of_exits = self.blocks.iter_mut().filter_map(|block| match &mut block.exit {
            Exit::Return(operand) | Exit::Unwind(operand) | Exit::Switch { selector: operand, .. } => Some(operand),
            Exit::Jump(_) | Exit::Unreachable => None,
        });
        of_nodes.chain(of_exits).for_each(|operand| *operand = replacement(*operand));
    }
}

/// Of all but where its text stands, so that equal hashes mean equal verdicts.
impl Hash for Graph {
    fn hash<H: Hasher>(&self, state: &mut H) {
        let Self {
            source: _,
            target,
            inputs,
            result,
            nodes,
            blocks,
            globals,
            attributes,
            pointees,
            finite_loops,
            lacks_poison,
            doubts,
            assumptions,
            gaps,
            excuses,
        } = self;
        (target, inputs, result, globals, attributes, pointees, finite_loops, lacks_poison).hash(state);
        (doubts, assumptions, gaps, excuses, nodes.len(), blocks.len()).hash(state);
        for Node { op, operands, ty, name, span: _ } in nodes {
            (op, operands, ty, name).hash(state);
        }
        for Block { name, nodes, exit, exit_span: _ } in blocks {
            (name, nodes, exit).hash(state);
        }
    }
}

impl Operation {
    pub fn with_flags(name: &str, flags: &[&str]) -> Self {
        let mut flags: Vec<String> = flags.iter().map(|&flag| flag.into()).collect();
        flags.sort_unstable();
        Self { flags, ..Self::named(name) }
    }

    pub fn named(name: &str) -> Self {
        Self { name: name.into(), flags: Vec::new(), numbers: Vec::new() }
    }
}

impl Exit {
    pub fn operand(&self) -> Option<NodeId> {
        match *self {
            Self::Return(operand) | Self::Unwind(operand) | Self::Switch { selector: operand, .. } => Some(operand),
            Self::Jump(_) | Self::Unreachable => None,
        }
    }

    pub fn successors(&self) -> Vec<BlockId> {
        match self {
            Self::Jump(to) => vec![*to],
            Self::Switch { cases, default, .. } => cases.iter().map(|&(_, to)| to).chain(*default).collect(),
            Self::Return(_) | Self::Unwind(_) | Self::Unreachable => Vec::new(),
        }
    }
}
