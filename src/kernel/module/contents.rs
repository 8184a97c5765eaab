//! Compares two initialisers of one type.

use crate::graph::module::{Address, Constant, Significance, Symbol, SymbolKind, Symbols};

/// From the best to the worst.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Relation {
    Refines,
    Unknown,
    /// Whoever reads it can tell.
    Differs,
}

/// `symbols` has, for each side, those that either constant leads to.
pub fn relate(sides: [&Constant; 2], symbols: &[Symbols; 2]) -> Relation {
    use Constant::{Number, Opaque, Parts, Poison, Undef, Zero};
    let worst = |parts: &mut dyn Iterator<Item = [&Constant; 2]>| {
        parts.map(|sides| relate(sides, symbols)).max().unwrap_or(Relation::Refines)
    };
    match sides {
        [Poison, _] => Relation::Refines,
        [Parts(old), Parts(new)] if old.len() == new.len() => worst(&mut old.iter().zip(new).map(Into::into)),
        [old @ (Zero | Undef), Parts(new)] => worst(&mut new.iter().map(|part| [old, part])),
        [Parts(old), new @ (Zero | Undef | Poison)] => worst(&mut old.iter().map(|part| [part, new])),
        [old, new] if old == new => Relation::Refines,
        [Opaque(_), _] | [_, Opaque(_)] | [Parts(_), _] | [_, Parts(_)] => Relation::Unknown,
        [Undef, Poison] => Relation::Differs,
        [Undef, Constant::Address(new)] if new.is_in_bounds => Relation::Unknown,
        [Undef, _] => Relation::Refines,
        [Constant::Address(old), Constant::Address(new)] => addresses([old, new], symbols),
        // A symbol that no module defines is null.
        [Constant::Address(old), Zero] if symbols[0].get(&old.symbol).is_none_or(may_be_null) => Relation::Unknown,
        [Zero | Number(_) | Constant::Address(_), _] => Relation::Differs,
    }
}

fn may_be_null(symbol: &std::sync::Arc<Symbol>) -> bool {
    symbol.linkage == crate::graph::module::Linkage::ExternWeak
}

/// The symbol and the offset, past all aliases that the linker cannot replace.
fn resolved<'s>(address: &'s Address, symbols: &'s Symbols) -> (&'s str, u64) {
    let aliasee = |&(name, offset): &(&str, u64)| {
        let alias = symbols.get(name).filter(|it| it.kind == SymbolKind::Alias && !it.is_interposable)?;
        let Some(Constant::Address(target)) = &alias.value else { return None };
        Some((&*target.symbol, offset.checked_add(target.offset)?))
    };
    let start = (&*address.symbol, address.offset);
    std::iter::successors(Some(start), aliasee).take(symbols.len() + 1).last().unwrap_or(start)
}

fn addresses(sides: [&Address; 2], symbols: &[Symbols; 2]) -> Relation {
    let [(from, old_offset), (to, new_offset)] = [0, 1].map(|side| resolved(sides[side], &symbols[side]));
    let (Some(old), Some(new)) = (symbols[0].get(from), symbols[1].get(to)) else { return Relation::Unknown };
    let is_fixed = |it: &Symbol| it.is_constant && it.value.is_some() && !it.is_interposable && it.section.is_none();
    let are_equal = is_fixed(old) && is_fixed(new) && (old.ty, &old.value) == (new.ty, &new.value);
    // Two equal constants may become one, unless both addresses matter.
    let may_merge = are_equal
        && old.linkage.is_local()
        && new.alignment >= old.alignment
        && (old.number.is_some() || !symbols[1].contains_key(from))
        && [old, symbols[0].get(to).unwrap_or(new)].iter().any(|it| it.address == Significance::Nobody);
    let is_unnamed = old.number.is_some() || new.number.is_some();
    if from == to && !is_unnamed || may_merge {
        let stays_in_bounds =
            !sides[1].is_in_bounds || sides[0].is_in_bounds || new.size.is_some_and(|size| new_offset <= size);
        return match old_offset == new_offset {
            true if stays_in_bounds && sides[0].limit == sides[1].limit => Relation::Refines,
            true => Relation::Unknown,
            false => Relation::Differs,
        };
    }
    // Both must be there on both sides, or one may have been renamed, split or merged.
    let is_its_own = |name: &str| {
        symbols
            .iter()
            .all(|side| side.get(name).is_some_and(|it| matches!(it.kind, SymbolKind::Function | SymbolKind::Variable)))
    };
    let have_other_contents = is_fixed(old)
        && is_fixed(new)
        && old.ty == new.ty
        && old.referents().is_empty()
        && old.value.as_ref().zip(new.value.as_ref()).is_some_and(|it| relate(it.into(), symbols) == Relation::Differs);
    let are_apart = is_its_own(from) && is_its_own(to) && !is_unnamed && old.address != Significance::Nobody;
    if are_apart || have_other_contents && old_offset == 0 && new_offset == 0 {
        Relation::Differs
    } else {
        Relation::Unknown
    }
}
