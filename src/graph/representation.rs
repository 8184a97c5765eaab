//! How a step keeps an internal variable in another form, as far as the whole module bears that out.
//!
//! The module has every access to such a variable. So if all its functions are read with the accesses rewritten, the
//! module behaves as it did. Each function's own pair then shows that `after` refines that reading.

use super::module::{Constant, Module, Symbol, SymbolKind, Usage};
use enumset::EnumSet;
use std::collections::{BTreeMap, BTreeSet};

/// The bytes of a variable that some plain loads and stores access, by their offset and size.
pub type Cells = BTreeMap<(u64, u64), Cell>;

#[derive(Clone, Debug, Default)]
pub struct Cell {
    pub is_read: bool,
    /// The integers that are stored. None stands for any other value, and for an access of another type.
    pub stored: BTreeSet<Option<u64>>,
}

pub enum Representation {
    /// It only ever holds these two numbers, at first the former. A bit now says which.
    Flag([u64; 2]),
    /// It starts as zeros, and is split. The cells are known by their offsets.
    Fields(BTreeMap<u64, Field>),
}

pub enum Field {
    Variable(String),
    AlwaysZero,
    Unread,
}

impl Cell {
    fn is_always_zero(&self) -> bool {
        self.stored.iter().all(|&it| it == Some(0))
    }
}

impl Module {
    /// What the module does with `name`, if that is a variable which nothing else can reach.
    pub fn confined_uses(&self, name: &str) -> Option<EnumSet<Usage>> {
        let symbol = self.symbols.get(name).filter(|it| it.kind == SymbolKind::Variable && it.linkage.is_local())?;
        let is_plain = symbol.section.is_none() && symbol.rest.is_empty() && symbol.metadata.is_empty();
        let uses = self.uses_of(name) - Usage::Named;
        (is_plain && !symbol.is_constant && uses.is_disjoint(Usage::Escapes | Usage::Called)).then_some(uses)
    }

    /// Those of a variable that the module uses in no other way. No two overlap.
    fn cells_of(&self, name: &str) -> Option<(&Symbol, &Cells)> {
        self.confined_uses(name)?;
        let (symbol, cells) = (&*self.symbols[name], self.cells.get(name)?);
        let end =
            cells.keys().try_fold(0, |end, &(offset, size)| (end <= offset).then(|| offset.checked_add(size))?)?;
        (end <= symbol.size?).then_some((symbol, cells))
    }

    pub fn representation(&self, name: &str, after: &Self) -> Option<Representation> {
        let (old, cells) = self.cells_of(name)?;
        match after.symbols.get(name) {
            Some(new) if new.ty != old.ty => flag([(old, cells), after.cells_of(name)?]),
            Some(_) => None,
            None => self.fields(name, after).filter(|_| old.value == Some(Constant::Zero)),
        }
    }

    /// LLVM numbers the new variables in the order of their offsets.
    fn fields(&self, name: &str, after: &Self) -> Option<Representation> {
        let is_new = |new: &String| after.symbols.contains_key(new) && !self.symbols.contains_key(new);
        let names: Vec<_> = (0..).map(|number| format!("{name}.{number}")).take_while(is_new).collect();
        let (cells, mut news) = (&self.cells[name], names.iter());
        let field = |(&(offset, size), cell): (&(u64, u64), &Cell)| {
            let field = match () {
                () if names.len() < cells.len() && cell.is_always_zero() => Field::AlwaysZero,
                () if names.len() < cells.len() && !cell.is_read => Field::Unread,
                () => {
                    let new = news.next()?;
                    let (symbol, _) = after.cells_of(new)?;
                    (starts_as_zero_in_place_of(symbol, &self.symbols[name]) && symbol.size? >= size)
                        .then(|| Field::Variable(new.clone()))?
                }
            };
            Some((offset, field))
        };
        let fields = cells.iter().map(field).collect::<Option<_>>()?;
        (!names.is_empty()).then_some(Representation::Fields(fields))
    }
}

fn starts_as_zero_in_place_of(new: &Symbol, old: &Symbol) -> bool {
    new.value == Some(Constant::Zero) && new.is_thread_local == old.is_thread_local
}

fn flag([(old, olds), (new, _)]: [(&Symbol, &Cells); 2]) -> Option<Representation> {
    let first = match old.value.as_ref()? {
        Constant::Zero => 0,
        &Constant::Number(number) => number,
        _ => return None,
    };
    let mut others = olds.get(&(0, old.size?))?.stored.iter().filter(|&&it| it != Some(first));
    let second = (*others.next()?)?;
    (others.next().is_none() && new.size == Some(1) && starts_as_zero_in_place_of(new, old))
        .then_some(Representation::Flag([first, second]))
}
