//! The value of a term under an assignment to its symbols.

#[cfg(test)]
pub(super) mod tests;

use super::{Args, Op, Substitution, SymbolId, TermId, Terms, Usual, float};
use crate::bits::Bits;
use crate::work::{self, Weight};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

/// Values for variables and tables for functions. Whatever is missing has its symbol's usual value, or zero.
#[derive(Clone, Debug, Default)]
pub struct Model {
    tables: FxHashMap<SymbolId, FxHashMap<Vec<Bits>, Bits>>,
}

/// Terms laid out for being evaluated many times.
pub struct Program<'t> {
    terms: &'t Terms,
    order: Vec<TermId>,
    operands: Vec<SmallVec<[u32; 4]>>,
}

impl Model {
    pub fn get(&self, symbol: SymbolId, args: &[Bits]) -> Option<&Bits> {
        self.tables.get(&symbol)?.get(args)
    }

    pub fn set(&mut self, symbol: SymbolId, args: &[Bits], value: Bits) {
        self.tables.entry(symbol).or_default().insert(args.to_vec(), value);
    }

    pub fn get_or_set(&mut self, symbol: SymbolId, args: &[Bits], value: impl FnOnce() -> Bits) -> Bits {
        let table = self.tables.entry(symbol).or_default();
        table.get(args).cloned().unwrap_or_else(|| table.entry(args.to_vec()).or_insert(value()).clone())
    }

    /// Takes over the values that `other` gives to the symbols that `is_wanted` accepts.
    pub fn adopt(&mut self, other: &Self, is_wanted: impl Fn(SymbolId) -> bool) {
        let wanted = other.tables.iter().filter(|(symbol, _)| is_wanted(**symbol));
        self.tables.extend(wanted.map(|(&symbol, table)| (symbol, table.clone())));
    }

    pub fn value(&self, terms: &Terms, symbol: SymbolId, args: &[Bits]) -> Bits {
        self.get(symbol, args).cloned().unwrap_or_else(|| default_value(terms, symbol))
    }

    pub fn evaluate(&self, terms: &Terms, term: TermId) -> Bits {
        Program::new(terms, &[term]).run_on(self).pop().expect("the root comes last")
    }

    pub fn satisfies(&self, terms: &Terms, condition: TermId) -> bool {
        self.evaluate(terms, condition).is_one()
    }

    /// What the model says of `symbol` at `args`, as a term: the arguments need not be constants.
    pub fn lookup(&self, terms: &Terms, symbol: SymbolId, args: &[TermId]) -> TermId {
        if let Some(values) = args.iter().map(|&arg| terms.as_const(arg).cloned()).collect::<Option<Vec<_>>>() {
            return terms.constant(self.value(terms, symbol, &values));
        }
        let rows = self.tables.get(&symbol).into_iter().flatten();
        rows.fold(terms.constant(default_value(terms, symbol)), |rest, (row, value)| {
            let matches = args.iter().zip(row).map(|(&arg, bits)| terms.eq(arg, terms.constant(bits.clone())));
            terms.ite(terms.all(matches), terms.constant(value.clone()), rest)
        })
    }

    /// `root` with the model's values in place of the symbols that `is_fixed` accepts.
    pub fn fix(&self, terms: &Terms, root: TermId, is_fixed: impl Fn(SymbolId) -> bool) -> TermId {
        Substitution::default().apply_with(terms, root, |term, args: Args| match terms.node(term).op {
            Op::Symbol(symbol) if is_fixed(symbol) => self.lookup(terms, symbol, &args),
            _ => terms.rebuild(term, args),
        })
    }
}

fn default_value(terms: &Terms, symbol: SymbolId) -> Bits {
    let symbol = terms.symbol(symbol);
    match &symbol.usual {
        Usual::Value(bits) => bits.clone(),
        _ => Bits::zero(symbol.width),
    }
}

impl<'t> Program<'t> {
    pub fn new(terms: &'t Terms, roots: &[TermId]) -> Self {
        let order = terms.cone(roots);
        let position = |arg: &TermId| order.binary_search(arg).expect("the cone is closed") as u32;
        let operands = order.iter().map(|&term| terms.node(term).args.iter().map(position).collect()).collect();
        Self { terms, order, operands }
    }

    /// The terms that a run gives values for, in the same order.
    pub fn order(&self) -> &[TermId] {
        &self.order
    }

    pub fn position(&self, term: TermId) -> Option<usize> {
        self.order.binary_search(&term).ok()
    }

    pub fn run_on(&self, model: &Model) -> Vec<Bits> {
        self.run(|_, symbol, args| model.value(self.terms, symbol, args))
    }

    /// Evaluates every term, asking `leaf` for the value of each use of a symbol.
    pub fn run(&self, mut leaf: impl FnMut(TermId, SymbolId, &[Bits]) -> Bits) -> Vec<Bits> {
        work::spend(Weight::Visit, self.order.len());
        let mut values: Vec<Bits> = Vec::with_capacity(self.order.len());
        for (&term, operands) in self.order.iter().zip(&self.operands) {
            let node = self.terms.node(term);
            let value = if let Op::Symbol(symbol) = node.op {
                let args: SmallVec<[_; 4]> = operands.iter().map(|&at| values[at as usize].clone()).collect();
                leaf(term, symbol, &args)
            } else {
                apply(&node.op, node.width, operands.len(), |index| &values[operands[index] as usize])
            };
            values.push(value);
        }
        values
    }
}

/// The meaning of every operator but `Symbol`.
pub(super) fn apply<'a>(op: &Op, width: u32, count: usize, arg: impl Fn(usize) -> &'a Bits) -> Bits {
    let fold = |step: fn(&Bits, &Bits) -> Bits| (1..count).fold(arg(0).clone(), |sofar, next| step(&sofar, arg(next)));
    match op {
        Op::Const(bits) => bits.clone(),
        Op::Symbol(_) => unreachable!("a symbol has no meaning of its own"),
        Op::Not => arg(0).not(),
        Op::And => fold(Bits::and),
        Op::Xor => fold(Bits::xor),
        Op::Add => fold(Bits::add),
        Op::Mul => fold(Bits::mul),
        Op::Concat => fold(Bits::concat),
        Op::UDiv => arg(0).udiv(arg(1)),
        Op::URem => arg(0).urem(arg(1)),
        Op::SDiv => arg(0).sdiv(arg(1)),
        Op::SRem => arg(0).srem(arg(1)),
        Op::Shl => arg(0).shl(arg(1).shift_amount()),
        Op::LShr => arg(0).lshr(arg(1).shift_amount()),
        Op::AShr => arg(0).ashr(arg(1).shift_amount()),
        Op::Extract { low } => arg(0).extract(*low, width),
        Op::Ite => arg(if arg(0).is_zero() { 2 } else { 1 }).clone(),
        Op::Eq => (arg(0) == arg(1)).into(),
        Op::Ult => arg(0).ult(arg(1)).into(),
        Op::Slt => arg(0).slt(arg(1)).into(),
        Op::Float(op, format) => float::apply(*op, *format, width, &(0..count).map(&arg).collect::<SmallVec<[_; 4]>>()),
        Op::Wire => arg(0).clone(),
    }
}
