//! Variables and uninterpreted functions.

use super::{Args, Op, TermId, Terms};
use crate::bits::Bits;
use crate::float_format::FloatFormat;

index_vec::define_index_type! {
    pub struct SymbolId = u32;
    DEBUG_FORMAT = "s{}";
}

#[derive(Clone, Debug)]
pub struct Symbol {
    /// For people who read saved queries; it need not be unique.
    pub label: String,
    pub width: u32,
    pub marks: Marks,
    pub usual: Usual,
}

/// The values worth trying first. It guides simulation and has no bearing on meaning.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Usual {
    Anything,
    /// Nearly always this value.
    Value(Bits),
    /// This number or one just above it; now and then one below.
    Near(u64),
    /// Small, and a multiple of a power of two.
    Offset,
    /// Far from zero and from the others, and well aligned.
    Address,
    Float(FloatFormat),
}

/// A set of properties that a term inherits from the symbols below it. Their meaning is up to whoever declares them.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Marks(pub u8);

impl Marks {
    pub const NONE: Self = Self(0);

    pub fn meets(self, other: Self) -> bool {
        self.0 & other.0 != 0
    }
}

impl std::ops::BitOr for Marks {
    type Output = Self;

    fn bitor(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }
}

impl Terms {
    /// Declares a symbol that is distinct from every other.
    pub fn declare(&self, symbol: Symbol) -> SymbolId {
        self.symbols.push(Box::new(symbol));
        SymbolId::new(self.symbols.len() - 1)
    }

    pub fn symbol(&self, symbol: SymbolId) -> &Symbol {
        &self.symbols[symbol.index()]
    }

    pub fn variable(&self, symbol: SymbolId) -> TermId {
        self.call(symbol, &[])
    }

    pub fn call(&self, function: SymbolId, args: &[TermId]) -> TermId {
        self.make(Op::Symbol(function), self.symbol(function).width, Args::from_slice(args))
    }

    pub fn fresh(&self, label: &str, width: u32) -> TermId {
        self.variable(self.declare(Symbol { label: label.into(), width, marks: Marks::NONE, usual: Usual::Anything }))
    }

    pub fn as_variable(&self, term: TermId) -> Option<SymbolId> {
        let node = self.node(term);
        match node.op {
            Op::Symbol(symbol) if node.args.is_empty() => Some(symbol),
            _ => None,
        }
    }
}
