//! Hash-consed bit-vector terms. A condition is a term one bit wide.
//!
//! Terms are simplified as they are built, so equal meanings often have equal ids. An operand's id is always smaller
//! than its user's. Nothing here starts a solver.

mod build;
mod evaluate;
mod float;
mod integers;
mod known;
mod linear;
mod rewrite;
pub mod smtlib;
mod symbol;
mod walk;

pub use evaluate::{Model, Program};
pub use float::{FloatOp, Mode, lower as lower_floats};
pub use known::Known;
pub use linear::Linear;
pub use rewrite::spare_sign_bits;
pub use symbol::{Marks, Symbol, SymbolId, Usual};
pub use walk::Substitution;

use crate::bits::Bits;
use crate::float_format::FloatFormat;
use crate::work::{self, Weight};
use elsa::FrozenVec;
use indexmap::IndexMap;
use rustc_hash::{FxBuildHasher, FxHashMap};
use smallvec::SmallVec;
use std::cell::{Cell, RefCell};

index_vec::define_index_type! {
    pub struct TermId = u32;
    DEBUG_FORMAT = "t{}";
}

pub type Args = SmallVec<[TermId; 4]>;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Op {
    Const(Bits),
    /// A variable, or with arguments an uninterpreted function.
    Symbol(SymbolId),
    Not,
    And,
    Xor,
    Add,
    Mul,
    UDiv,
    URem,
    SDiv,
    SRem,
    Shl,
    LShr,
    AShr,
    Extract {
        low: u32,
    },
    /// The first argument is the most significant.
    Concat,
    Ite,
    Eq,
    Ult,
    Slt,
    Float(FloatOp, FloatFormat),
    /// Its argument, hidden from the rules so that a circuit keeps its shape.
    Wire,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Node {
    pub op: Op,
    pub width: u32,
    pub args: Args,
}

struct Entry {
    node: Node,
    known: Known,
    marks: Marks,
}

/// The table of all terms of one check. It only grows, so building needs no exclusive borrow.
#[derive(Default)]
pub struct Terms {
    entries: FrozenVec<Box<Entry>>,
    symbols: FrozenVec<Box<Symbol>>,
    /// What each node asked for so far came to, simplified or not.
    built: RefCell<IndexMap<Node, TermId, FxBuildHasher>>,
    /// The constants that fit a machine word, by width and value. Most terms asked for are among them.
    words: RefCell<FxHashMap<(u32, u64), TermId>>,
    /// For walks: the number of the last one, and that of the last to reach each term.
    reached: Cell<(u64, Vec<u64>)>,
    /// For a simplified extract, the term that it was cut from and where, so that the pieces can be joined again.
    cut_from: RefCell<FxHashMap<TermId, (TermId, u32)>>,
    /// For the magnitude of a float, whether it is a NaN.
    nan_tests: RefCell<FxHashMap<(TermId, FloatFormat), TermId>>,
    rewrite_depth: Cell<u32>,
    requests: Cell<usize>,
    /// Whether rewriting has ever gone too deep.
    #[cfg(test)]
    gave_up: Cell<bool>,
    #[cfg(test)]
    fired: RefCell<Vec<(&'static str, Node, TermId)>>,
}

/// Rules call each other through chains of terms; past this depth a node stays as it is, which bounds the stack.
const MAX_REWRITE_DEPTH: u32 = 120;

impl Terms {
    pub fn len(&self) -> usize {
        self.entries.len()
    }

    /// How many terms have been asked for, new or not: a measure of work that is the same on every machine.
    pub fn requests(&self) -> usize {
        self.requests.get()
    }

    pub fn node(&self, term: TermId) -> &Node {
        &self.entries[term.index()].node
    }

    pub fn width(&self, term: TermId) -> u32 {
        self.node(term).width
    }

    pub fn known(&self, term: TermId) -> &Known {
        &self.entries[term.index()].known
    }

    /// The marks of all symbols below `term`.
    pub fn marks(&self, term: TermId) -> Marks {
        self.entries[term.index()].marks
    }

    pub fn as_const(&self, term: TermId) -> Option<&Bits> {
        match &self.node(term).op {
            Op::Const(bits) => Some(bits),
            _ => None,
        }
    }

    pub fn as_bool(&self, term: TermId) -> Option<bool> {
        self.as_const(term).map(|bits| !bits.is_zero())
    }

    pub fn is_false(&self, term: TermId) -> bool {
        self.as_bool(term) == Some(false)
    }

    pub fn is_true(&self, term: TermId) -> bool {
        self.as_bool(term) == Some(true)
    }

    /// The arguments of `term` if its operator is `op`.
    pub fn args_of(&self, term: TermId, op: &Op) -> Option<&[TermId]> {
        let node = self.node(term);
        (node.op == *op).then_some(&node.args)
    }

    /// The term that `term` is the complement of.
    pub fn as_not(&self, term: TermId) -> Option<TermId> {
        self.args_of(term, &Op::Not).map(|args| args[0])
    }

    pub fn as_ite(&self, term: TermId) -> Option<[TermId; 3]> {
        self.args_of(term, &Op::Ite).map(|args| [args[0], args[1], args[2]])
    }

    /// Builds a term, simplified.
    pub fn make(&self, op: Op, width: u32, mut args: Args) -> TermId {
        self.requests.update(|count| count + 1);
        work::spend(Weight::Term, 1);
        if !matches!(op, Op::Symbol(_) | Op::Const(_)) && args.iter().all(|&arg| self.as_const(arg).is_some()) {
            let operand = |index: usize| self.as_const(args[index]).expect("all are constants");
            return self.constant(evaluate::apply(&op, width, args.len(), operand));
        }
        if let Op::Const(bits) = op {
            return self.constant(bits);
        }
        if op.commutes() {
            args.sort_unstable();
        }
        let node = Node { op, width, args };
        if let Some(&term) = self.built.borrow().get(&node) {
            return term;
        }
        let depth = self.rewrite_depth.replace(self.rewrite_depth.get() + 1);
        let simpler = if depth < MAX_REWRITE_DEPTH { rewrite::simplify(self, &node) } else { None };
        self.rewrite_depth.set(depth);
        #[cfg(test)]
        self.gave_up.update(|before| before || depth >= MAX_REWRITE_DEPTH);
        match simpler {
            Some(term) => {
                debug_assert_eq!(self.width(term), width, "{node:?}");
                if let Op::Extract { low } = node.op {
                    self.cut_from.borrow_mut().insert(term, (node.args[0], low));
                }
                self.built.borrow_mut().insert(node, term);
                term
            }
            None => self.intern(node),
        }
    }

    /// Adds a node that is already in normal form.
    fn intern(&self, node: Node) -> TermId {
        if let Some(&term) = self.built.borrow().get(&node) {
            return term;
        }
        let known = Known::of(self, &node);
        let term = match known.value() {
            Some(bits) if !matches!(node.op, Op::Const(_)) => self.constant(bits.clone()),
            _ => self.push(node.clone(), known),
        };
        self.built.borrow_mut().insert(node, term);
        term
    }

    /// Adds a node behind the back of the rules and of the known bits, so that tests can compare them with it.
    #[cfg(test)]
    pub fn unsimplified(&self, node: Node) -> TermId {
        let known = Known { min: Bits::zero(node.width), max: Bits::ones(node.width) };
        self.push(node, known)
    }

    fn push(&self, node: Node, known: Known) -> TermId {
        let own = if let Op::Symbol(symbol) = node.op { self.symbol(symbol).marks } else { Marks::NONE };
        let marks = node.args.iter().fold(own, |marks, &arg| marks | self.marks(arg));
        self.entries.push(Box::new(Entry { node, known, marks }));
        TermId::new(self.len() - 1)
    }
}

impl Op {
    pub fn commutes(&self) -> bool {
        matches!(self, Self::And | Self::Xor | Self::Add | Self::Mul | Self::Eq)
    }
}
