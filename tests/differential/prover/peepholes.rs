//! Rewrites of expressions, in prefix notation. Some are right, some only in one direction or without poison and
//! undef, and some are near misses; the oracle says which.
//!
//! `a`, `b` and `c` stand for numbers, `p` and `q` for conditions, and `K` and `L` for constants.

use super::syntax::{Binary, Cast, Expression, Flag, Op, Predicate, Type, spelling};
use enumset::{EnumSet, EnumSetType};

pub const OF_NUMBERS: &str = "
    mul a 2 = add a a
    mul.nsw a 2 = shl.nsw a 1
    mul.nuw a 2 = add.nuw a a
    sub add a b b = a
    add.nsw add.nsw a b c = add.nsw a add.nsw b c
    add.nuw add.nuw a b c = add.nuw a add.nuw b c
    sub a K = add a sub 0 K
    sub 0 a = add xor a -1 1
    sub.nsw 0 sub.nsw a b = sub.nsw b a
    mul a add b c = add mul a b mul a c
    mul add a b sub a b = sub mul a a mul b b
    mul mul a b c = mul a mul c b
    mul select p a b c = select p mul a c mul b c
    mul a shl 1 b = shl a b
    add a b = add xor a b shl and a b 1
    add a b = add or a b and a b
    add a b = or a b
    or.disjoint a b = add.nuw.nsw a b
    or a b = sub add a b and a b
    urem a b = sub a mul b udiv a b
    srem a b = sub a mul b sdiv a b
    urem a K = sub a mul K udiv a K
    udiv select p a b or c 1 = select p udiv a or c 1 udiv b or c 1
    udiv udiv a K L = udiv a mul K L
    udiv a 2 = lshr a 1
    sdiv a 2 = ashr a 1
    sdiv.exact a 2 = ashr.exact a 1
    sdiv a -1 = sub.nsw 0 a
    sdiv sub 0 a K = sub 0 sdiv a K
    srem a K = srem a sub 0 K
    udiv a 3 = lshr mul a 171 9
    udiv a 7 = lshr mul a 37 8
    sdiv a 3 = sub ashr mul a 86 8 ashr a top
    udiv mul.nuw a K K = a
    mul udiv.exact a K K = a
    urem a shl 1 b = and a sub shl 1 b 1
    lshr shl a b b = and a lshr -1 b
    ashr shl.nsw a b b = a
    shl shl a b c = shl a add b c
    ashr a top = sext slt a 0
    lshr a top = zext sgt a max
    umin umin a b c = umin a umin c b
    smax smax a b c = smax smax c a b
    smin smax a b c = smax a smin b c
    umax umin a b a = a
    smin a b = select slt a b a b
    umax a b = add b select ugt a b sub a b 0
    xor smin a b -1 = smax xor a -1 xor b -1
    select p add a 1 a = add a zext p
    select p a 0 = and a sext p
    select p a undef = a
    add a undef = undef
    mul a undef = 0
    mul a undef = undef
    or a undef = -1
    and a undef = a
    freeze undef = K
    freeze undef = undef
    freeze or a undef = or freeze a undef
    freeze add.nsw a 1 = add freeze a 1
    freeze add a b = add freeze a freeze b
    freeze mul a 2 = mul freeze a 2
    sub freeze a freeze a = 0";

pub const OF_CONDITIONS: &str = "
    sgt add.nsw a 1 a = -1
    ult add a b a = ult add a b b
    ult add a b a = ugt b xor a -1
    slt add.nsw a c add.nsw b c = slt a b
    ule add.nuw a c add.nuw b c = ule a b
    ult add a K add b K = ult a b
    ult sub a K L = and uge a K ult a add K L
    slt sub add a b c add a K = slt sub b c K
    ugt sub a b a = ugt b a
    slt sub a b 0 = slt a b
    ult.samesign a b = slt a b
    ule a K = ult a add K 1
    eq mul a 3 mul b 3 = eq a b
    eq mul a b 0 = or eq a 0 eq b 0
    ult urem a b b = -1
    ule udiv a b a = -1
    ult udiv a K L = ult a mul K L
    eq srem a 2 0 = eq and a 1 0
    and eq a K ult a b = and eq a K ult K b
    and eq a b slt add a c K = and eq a b slt add b c K
    ult a umin b c = and ult a b ult a c
    eq a undef = undef";

/// These are also for rules, so they have no constant that depends on the width.
pub const OF_BITS: &str = "
    xor xor a b b = a
    or a and a b = a
    xor and a b -1 = or xor a -1 xor b -1
    or and a b and a c = and a or b c
    xor a b = and or a b xor and a b -1
    xor a b = or a b
    or and a c and b xor c -1 = xor b and c xor a b
    select p a b = select xor p -1 b a
    select p a a = a
    select p a poison = a
    select eq a b a b = b
    select eq a 0 0 -1 = a
    select eq a b 0 -1 = xor a b
    select eq a b c select eq a c b a = xor a xor b c
    select p select q a b b = select and p q a b
    freeze a = a
    freeze freeze a = freeze a
    freeze and a b = and freeze a freeze b
    freeze select p a b = select freeze p freeze a freeze b
    xor freeze a freeze a = 0";

pub const OF_TESTS: &str = "
    select p q 0 = and p q
    select p -1 q = or p freeze q
    eq xor a b 0 = eq a b
    eq a a = -1
    ne a 0 = eq a -1
    and eq a 0 eq b 0 = eq or a b 0
    or eq a 0 eq b 0 = eq and a b 0
    and eq a b eq b c = and eq a c eq b c
    or eq a b or eq b c eq a c = -1
    or or eq a 0 eq b 0 or eq a b ne and a b 0 = ne or a b -1
    or or eq and a b 0 eq and a b a or eq and a b b eq a -1 = -1
    freeze eq a b = eq freeze a freeze b";

/// What the letters stand for.
pub struct Bindings {
    pub numbers: [Expression; 3],
    pub conditions: [Expression; 2],
    pub constants: [i64; 2],
    pub width: u32,
}

fn named<T: EnumSetType + std::fmt::Debug>(name: &str) -> Option<T> {
    EnumSet::<T>::all().iter().find(|&it| spelling(it) == name)
}

impl Bindings {
    pub fn sides(&self, peephole: &str, ty: Type) -> [Expression; 2] {
        let (left, right) = peephole.split_once('=').unwrap();
        [left, right].map(|text| {
            let mut words = text.split_whitespace();
            let side = self.read(&mut words, ty);
            assert_eq!(words.next(), None, "{peephole}");
            side
        })
    }

    fn read(&self, words: &mut std::str::SplitWhitespace, ty: Type) -> Expression {
        let mut parts = words.next().unwrap().split('.');
        let (number, sign) = (self.numbers[0].ty, 1 << (self.width - 1));
        let (op, types) = match parts.next().unwrap() {
            name if let Some(at) = ["a", "b", "c"].iter().position(|&it| it == name) => {
                return self.numbers[at].clone();
            }
            name @ ("p" | "q") => return self.conditions[usize::from(name == "q")].clone(),
            name @ ("K" | "L") => (Op::Constant(self.constants[usize::from(name == "L")]), vec![]),
            "max" => (Op::Constant(sign - 1), vec![]),
            "top" => (Op::Constant(i64::from(self.width) - 1), vec![]),
            "poison" => (Op::Poison, vec![]),
            "undef" => (Op::Undef, vec![]),
            "freeze" => (Op::Freeze, vec![ty]),
            "select" => (Op::Select, vec![Type::Bit, ty, ty]),
            name if let Some(op) = named::<Binary>(name) => (Op::Binary(op), vec![ty, ty]),
            name if let Some(predicate) = named::<Predicate>(name) => (Op::Compare(predicate), vec![number, number]),
            name if let Some(cast) = named::<Cast>(name) => (Op::Cast(cast), vec![Type::Bit]),
            digits => (Op::Constant(digits.parse().unwrap()), vec![]),
        };
        let flags = parts.map(|flag| named::<Flag>(flag).unwrap()).collect();
        Expression { flags, ..op.of(ty, types.into_iter().map(|ty| self.read(words, ty))) }
    }
}
