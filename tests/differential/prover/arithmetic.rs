//! What LLVM's LangRef says of one operation on single values. `None` is poison.

use super::syntax::{Binary, Cast, Flag, Predicate};
use enumset::EnumSet;

pub struct Ub;

/// The bits of a number, read both ways.
#[derive(Clone, Copy)]
struct Number {
    unsigned: i128,
    signed: i128,
}

fn read(bits: u32, width: u32) -> Number {
    let unsigned = i128::from(bits);
    Number { unsigned, signed: unsigned - (unsigned >> (width - 1) << width) }
}

pub fn wrap(number: i128, width: u32) -> u32 {
    (number & ((1 << width) - 1)) as u32
}

/// The low bits of an exact result, unless a flag forbids losing the others.
fn fit(exact: Number, flags: EnumSet<Flag>, width: u32) -> Option<u32> {
    let bits = wrap(exact.unsigned, width);
    let kept = read(bits, width);
    let is_broken = flags.contains(Flag::Nuw) && kept.unsigned != exact.unsigned
        || flags.contains(Flag::Nsw) && kept.signed != exact.signed;
    (!is_broken).then_some(bits)
}

pub fn binary(op: Binary, flags: EnumSet<Flag>, width: u32, operands: [Option<u32>; 2]) -> Result<Option<u32>, Ub> {
    use Binary::*;
    let [a, b] = operands.map(|bits| bits.map(|bits| read(bits, width)));
    let may_overflow = || a.is_none_or(|a| a.signed == -1 << (width - 1)) && b.is_some_and(|b| b.signed == -1);
    if matches!(op, UDiv | URem | SDiv | SRem) && b.is_none_or(|b| b.unsigned == 0)
        || matches!(op, SDiv | SRem) && may_overflow()
    {
        return Err(Ub);
    }
    let Some((a, b)) = a.zip(b) else { return Ok(None) };
    let unless = |flag, is_broken: bool, result| (!(is_broken && flags.contains(flag))).then(|| wrap(result, width));
    let plain = |result| Some(wrap(result, width));
    let fitted = |unsigned, signed| fit(Number { unsigned, signed }, flags, width);
    Ok(match op {
        Add => fitted(a.unsigned + b.unsigned, a.signed + b.signed),
        Sub => fitted(a.unsigned - b.unsigned, a.signed - b.signed),
        Mul => fitted(a.unsigned * b.unsigned, a.signed * b.signed),
        UDiv => unless(Flag::Exact, a.unsigned % b.unsigned != 0, a.unsigned / b.unsigned),
        SDiv => unless(Flag::Exact, a.signed % b.signed != 0, a.signed / b.signed),
        URem => plain(a.unsigned % b.unsigned),
        SRem => plain(a.signed % b.signed),
        Shl | LShr | AShr if b.unsigned >= width.into() => None,
        Shl => fitted(a.unsigned << b.unsigned, a.signed << b.unsigned),
        LShr => unless(Flag::Exact, a.unsigned % (1 << b.unsigned) != 0, a.unsigned >> b.unsigned),
        AShr => unless(Flag::Exact, a.unsigned % (1 << b.unsigned) != 0, a.signed >> b.unsigned),
        And => plain(a.unsigned & b.unsigned),
        Or => unless(Flag::Disjoint, a.unsigned & b.unsigned != 0, a.unsigned | b.unsigned),
        Xor => plain(a.unsigned ^ b.unsigned),
        UMin => plain(a.unsigned.min(b.unsigned)),
        UMax => plain(a.unsigned.max(b.unsigned)),
        SMin => plain(a.signed.min(b.signed)),
        SMax => plain(a.signed.max(b.signed)),
    })
}

pub fn compare(predicate: Predicate, flags: EnumSet<Flag>, width: u32, [a, b]: [Option<u32>; 2]) -> Option<u32> {
    use Predicate::*;
    let [a, b] = [a?, b?].map(|bits| read(bits, width));
    let order =
        if matches!(predicate, Slt | Sle | Sgt | Sge) { a.signed.cmp(&b.signed) } else { a.unsigned.cmp(&b.unsigned) };
    let holds = match predicate {
        Eq => order.is_eq(),
        Ne => order.is_ne(),
        Ult | Slt => order.is_lt(),
        Ule | Sle => order.is_le(),
        Ugt | Sgt => order.is_gt(),
        Uge | Sge => order.is_ge(),
    };
    (!flags.contains(Flag::SameSign) || (a.signed < 0) == (b.signed < 0)).then_some(holds.into())
}

pub fn cast(cast: Cast, flags: EnumSet<Flag>, [from, to]: [u32; 2], bits: Option<u32>) -> Option<u32> {
    let number = read(bits?, from);
    match cast {
        Cast::ZExt => bits.filter(|_| !flags.contains(Flag::Nneg) || number.signed >= 0),
        Cast::SExt => Some(wrap(number.signed, to)),
        Cast::Trunc => fit(number, flags, to),
    }
}
