//! Constructors for terms, including those that are spelled with other operators.

use super::{Args, Known, Node, Op, TermId, Terms};
use crate::bits::Bits;
use smallvec::smallvec;

impl Terms {
    pub fn constant(&self, bits: Bits) -> TermId {
        match bits.to_u64() {
            Some(value) => self.word(bits.width(), value),
            None => self.intern(Node { width: bits.width(), op: Op::Const(bits), args: Args::new() }),
        }
    }

    fn word(&self, width: u32, value: u64) -> TermId {
        *self.words.borrow_mut().entry((width, value)).or_insert_with(|| {
            let bits = Bits::new(width, value.into());
            let known = Known { min: bits.clone(), max: bits.clone() };
            self.push(Node { width, op: Op::Const(bits), args: Args::new() }, known)
        })
    }

    pub fn number(&self, width: u32, value: impl Into<i128>) -> TermId {
        self.constant(Bits::from_signed(width, value.into()))
    }

    pub fn zero(&self, width: u32) -> TermId {
        self.word(width, 0)
    }

    pub fn ones(&self, width: u32) -> TermId {
        self.constant(Bits::ones(width))
    }

    pub fn bool(&self, value: bool) -> TermId {
        self.word(1, value.into())
    }

    /// An operator whose operands and result have one width.
    pub fn binary(&self, op: Op, a: TermId, b: TermId) -> TermId {
        debug_assert_eq!(self.width(a), self.width(b), "{op:?}");
        self.make(op, self.width(a), smallvec![a, b])
    }

    /// `And`, `Xor`, `Add` or `Mul` of any number of operands.
    pub fn fold(&self, op: Op, width: u32, args: impl IntoIterator<Item = TermId>) -> TermId {
        let args: Args = args.into_iter().collect();
        match (&args[..], &op) {
            ([], Op::And) => self.ones(width),
            ([], Op::Mul) => self.number(width, 1),
            ([], _) => self.zero(width),
            ([only], _) => *only,
            _ => self.make(op, width, args),
        }
    }

    pub fn not(&self, a: TermId) -> TermId {
        self.make(Op::Not, self.width(a), smallvec![a])
    }

    pub fn and(&self, a: TermId, b: TermId) -> TermId {
        self.binary(Op::And, a, b)
    }

    pub fn and_not(&self, a: TermId, b: TermId) -> TermId {
        self.and(a, self.not(b))
    }

    pub fn or(&self, a: TermId, b: TermId) -> TermId {
        self.not(self.and(self.not(a), self.not(b)))
    }

    pub fn xor(&self, a: TermId, b: TermId) -> TermId {
        self.binary(Op::Xor, a, b)
    }

    pub fn implies(&self, a: TermId, b: TermId) -> TermId {
        self.not(self.and_not(a, b))
    }

    pub fn all(&self, conditions: impl IntoIterator<Item = TermId>) -> TermId {
        self.fold(Op::And, 1, conditions)
    }

    pub fn any(&self, conditions: impl IntoIterator<Item = TermId>) -> TermId {
        self.not(self.all(conditions.into_iter().map(|condition| self.not(condition))))
    }

    pub fn add(&self, a: TermId, b: TermId) -> TermId {
        self.binary(Op::Add, a, b)
    }

    pub fn plus(&self, a: TermId, amount: impl Into<i128>) -> TermId {
        self.add(a, self.number(self.width(a), amount))
    }

    pub fn neg(&self, a: TermId) -> TermId {
        self.mul(self.ones(self.width(a)), a)
    }

    pub fn sub(&self, a: TermId, b: TermId) -> TermId {
        self.add(a, self.neg(b))
    }

    pub fn mul(&self, a: TermId, b: TermId) -> TermId {
        self.binary(Op::Mul, a, b)
    }

    pub fn ite(&self, condition: TermId, then: TermId, otherwise: TermId) -> TermId {
        debug_assert_eq!((self.width(condition), self.width(then)), (1, self.width(otherwise)));
        self.make(Op::Ite, self.width(then), smallvec![condition, then, otherwise])
    }

    pub fn compare(&self, op: Op, a: TermId, b: TermId) -> TermId {
        debug_assert_eq!(self.width(a), self.width(b), "{op:?}");
        self.make(op, 1, smallvec![a, b])
    }

    pub fn eq(&self, a: TermId, b: TermId) -> TermId {
        self.compare(Op::Eq, a, b)
    }

    pub fn ne(&self, a: TermId, b: TermId) -> TermId {
        self.not(self.eq(a, b))
    }

    pub fn is_zero(&self, a: TermId) -> TermId {
        self.eq(a, self.zero(self.width(a)))
    }

    pub fn is_nonzero(&self, a: TermId) -> TermId {
        self.not(self.is_zero(a))
    }

    pub fn ult(&self, a: TermId, b: TermId) -> TermId {
        self.compare(Op::Ult, a, b)
    }

    pub fn ule(&self, a: TermId, b: TermId) -> TermId {
        self.not(self.ult(b, a))
    }

    pub fn slt(&self, a: TermId, b: TermId) -> TermId {
        self.compare(Op::Slt, a, b)
    }

    pub fn sle(&self, a: TermId, b: TermId) -> TermId {
        self.not(self.slt(b, a))
    }

    /// `width` bits of `a`, from bit `low` up.
    pub fn extract(&self, a: TermId, low: u32, width: u32) -> TermId {
        debug_assert!(width > 0 && low + width <= self.width(a));
        if width == self.width(a) { a } else { self.make(Op::Extract { low }, width, smallvec![a]) }
    }

    /// All of `a` from bit `low` up.
    pub fn above(&self, a: TermId, low: u32) -> TermId {
        self.extract(a, low, self.width(a) - low)
    }

    pub fn bit(&self, a: TermId, index: u32) -> TermId {
        self.extract(a, index, 1)
    }

    pub fn sign(&self, a: TermId) -> TermId {
        self.bit(a, self.width(a) - 1)
    }

    /// Joins parts, the most significant first.
    pub fn concat(&self, parts: impl IntoIterator<Item = TermId>) -> TermId {
        let parts: Args = parts.into_iter().collect();
        match parts[..] {
            [only] => only,
            _ => self.make(Op::Concat, parts.iter().map(|&part| self.width(part)).sum(), parts),
        }
    }

    /// `width` copies of one bit.
    pub fn fill(&self, bit: TermId, width: u32) -> TermId {
        self.ite(bit, self.ones(width), self.zero(width))
    }

    /// Truncates or extends with zeros.
    pub fn resize(&self, a: TermId, width: u32) -> TermId {
        match width.saturating_sub(self.width(a)) {
            0 => self.extract(a, 0, width),
            extra => self.concat([self.zero(extra), a]),
        }
    }

    /// Truncates or extends with the sign.
    pub fn resize_signed(&self, a: TermId, width: u32) -> TermId {
        match width.saturating_sub(self.width(a)) {
            0 => self.extract(a, 0, width),
            extra => self.concat([self.fill(self.sign(a), extra), a]),
        }
    }

    pub fn shl_by(&self, a: TermId, amount: u32) -> TermId {
        let width = self.width(a);
        match amount {
            0 => a,
            _ if amount >= width => self.zero(width),
            _ => self.concat([self.extract(a, 0, width - amount), self.zero(amount)]),
        }
    }

    pub fn lshr_by(&self, a: TermId, amount: u32) -> TermId {
        let width = self.width(a);
        if amount >= width { self.zero(width) } else { self.resize(self.above(a, amount), width) }
    }

    pub fn ashr_by(&self, a: TermId, amount: u32) -> TermId {
        let width = self.width(a);
        self.resize_signed(self.above(a, amount.min(width - 1)), width)
    }
}
