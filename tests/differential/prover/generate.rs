//! Random functions, with both sides of some peephole rewrites planted in them.

use super::peepholes::{self, Bindings};
use super::syntax::{
    Binary, Block, COUNTER, Cast, Dialect, ELEMENTS, Expression, Frame, Function, Op, Place, Predicate, Statement,
    Type, VARIABLES,
};
use enumset::EnumSet;
use fastrand::Rng;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Family {
    Values,
    /// Few input bits, but arithmetic that is wide enough for abstraction and for the integers.
    WideValues,
    Branches,
    Memory,
    Loops,
    LoopsOverMemory,
    /// Enough code to be cut without a loop.
    Long,
    BitwiseRules,
    /// Dozens of statements and a few loops, of which a rewrite changes one or two.
    Large,
}

impl Family {
    pub fn is_straight(self) -> bool {
        matches!(self, Self::Values | Self::WideValues | Self::BitwiseRules)
    }

    /// So much code would nearly always have UB, unless that is made rare.
    fn is_long(self) -> bool {
        matches!(self, Self::Long | Self::Large)
    }
}

pub struct Generator {
    pub random: Rng,
    pub frame: Frame,
    family: Family,
    places: Vec<Place>,
    /// The variables that are worth reading.
    assigned: Vec<usize>,
    open_loops: usize,
}

impl Generator {
    pub fn new(family: Family, mut random: Rng) -> Self {
        use Family::*;
        let (narrow, arguments, defined_percent) = match family {
            Values => (random.u32(2..=4), random.usize(1..=3), 40),
            WideValues => (random.u32(3..=5), 2, 90),
            Branches => (random.u32(2..=3), random.usize(2..=3), 60),
            Loops => (random.u32(2..=4), 2, 75),
            Memory | LoopsOverMemory => (2, random.usize(1..=2), 75),
            Long => (random.u32(2..=3), 2, 95),
            Large => (2, 2, 97),
            BitwiseRules => (4, random.usize(2..=3), 60),
        };
        let frame = Frame {
            dialect: if family == BitwiseRules { Dialect::Rule } else { Dialect::Llvm },
            narrow,
            wide: [9, 16, 16, 32][random.usize(..4)],
            is_defined: (0..arguments).map(|_| random.u8(..100) < defined_percent).collect(),
            fills_bytes: random.bool(),
        };
        let mut places =
            vec![Place::GlobalArray, Place::LocalArray, Place::Local, Place::Pointee(0), Place::Pointee(1)];
        random.shuffle(&mut places);
        places.truncate(match family {
            Memory => random.usize(1..=3),
            LoopsOverMemory => random.usize(1..=2),
            Long => random.usize(..=1),
            Large => 1,
            _ => 0,
        });
        Self { random, frame, family, places, assigned: (0..arguments).collect(), open_loops: 0 }
    }

    pub fn chance(&mut self, percent: u8) -> bool {
        self.random.u8(..100) < percent
    }

    pub fn pick<T: Copy>(&mut self, among: &[T]) -> T {
        among[self.random.usize(..among.len())]
    }

    pub fn is_rule(&self) -> bool {
        self.frame.dialect == Dialect::Rule
    }

    pub fn function(&mut self) -> Function {
        use Family::*;
        let count = match self.family {
            Values | WideValues | BitwiseRules | Loops | LoopsOverMemory => self.random.usize(..=1),
            Branches => self.random.usize(1..=2),
            Memory => self.random.usize(2..=5),
            Long => self.random.usize(9..=13),
            Large => self.random.usize(40..=60),
        };
        let mut body = Block::new();
        for _ in 0..count {
            let is_loop = self.family == Large && self.chance(5);
            body.extend(if is_loop { self.counted_loop() } else { vec![self.statement(2)] });
        }
        if matches!(self.family, Loops | LoopsOverMemory) {
            body.extend(self.counted_loop());
            if self.chance(10) {
                body.extend(self.counted_loop());
            }
        }
        let ty = if self.family.is_straight() && self.chance(30) { Type::Bit } else { self.number_type() };
        // What was computed last should matter.
        let last = Expression::variable(self.assigned[self.assigned.len() - 1]);
        let result = match self.expression(ty, if body.is_empty() { 2 } else { 1 }) {
            other if last.ty == ty && !body.is_empty() => Op::Binary(Binary::Xor).of(ty, [last, other]),
            other => other,
        };
        Function { body, result }
    }

    fn number_type(&self) -> Type {
        if self.family == Family::WideValues { Type::Wide } else { Type::Narrow }
    }

    fn block(&mut self, least: usize, depth: u32) -> Block {
        (0..self.random.usize(least..=2)).map(|_| self.statement(depth)).collect()
    }

    fn counted_loop(&mut self) -> Block {
        use Predicate::*;
        let (counter, ty) = (COUNTER + self.open_loops, Type::Narrow);
        let start = if self.chance(70) { Expression::constant(ty, 0) } else { self.leaf(ty) };
        let limit = if self.chance(70) { Expression::variable(0) } else { self.leaf(ty) };
        let predicate = self.pick(&[Eq, Eq, Uge, Uge, Sge, Ugt]);
        let test = Op::Compare(predicate).of(Type::Bit, [Expression::variable(counter), limit]);
        let stride = Expression::constant(ty, self.pick(&[1, 1, 1, 1, 1, -1, 2, 3]));
        let step = self.flagged(Op::Binary(Binary::Add).of(ty, [Expression::variable(counter), stride]));
        self.assigned.push(counter);
        self.open_loops += 1;
        let mut body = self.block(1, 1);
        if self.open_loops == 1 && self.chance(8) {
            body.extend(self.counted_loop());
        }
        self.open_loops -= 1;
        body.push(Statement::Assign(counter, step));
        body.insert(if self.chance(60) { 0 } else { body.len() }, Statement::LeaveIf(test));
        vec![Statement::Assign(counter, start), Statement::Loop(body)]
    }

    pub fn statement(&mut self, depth: u32) -> Statement {
        let has_control = !self.family.is_straight();
        let branch_percent = if self.family == Family::Branches { 30 * depth as u8 } else { 14 };
        if has_control && depth > 0 && self.chance(branch_percent) {
            let (ty, arms) = if self.chance(85) { (Type::Bit, 2) } else { (Type::Narrow, 3) };
            let selector = self.expression(ty, 1);
            return Statement::Branch(selector, (0..arms).map(|arm| self.block(arm % 2, depth - 1)).collect());
        }
        match self.random.u8(..100) {
            0..45 if !self.places.is_empty() => {
                let (value, (place, index)) = (self.expression(Type::Narrow, 1), self.address());
                Statement::Store(place, [value].into_iter().chain(index).collect())
            }
            45..60 if has_control => Statement::Emit(self.expression(Type::Narrow, 1)),
            60..64 if has_control && (self.family != Family::Large || self.chance(20)) => {
                Statement::LeaveIf(self.expression(Type::Bit, 1))
            }
            64..66 if !self.is_rule() && !self.family.is_long() => Statement::Assume(self.expression(Type::Bit, 1)),
            _ => {
                let ty = if self.chance(12) { Type::Bit } else { self.number_type() };
                // The first argument stays, as the limit of loops.
                let fitting: Vec<_> = (1..COUNTER).filter(|&at| VARIABLES[at] == ty).collect();
                let variable = self.pick(&fitting);
                let mut value = self.expression(ty, if self.open_loops > 0 { 1 } else { 2 });
                if self.open_loops > 0 && self.chance(50) {
                    value = Op::Binary(self.binary()).of(ty, [Expression::variable(variable), value]);
                }
                self.assigned.push(variable);
                Statement::Assign(variable, value)
            }
        }
    }

    fn address(&mut self) -> (Place, Option<Expression>) {
        let place = self.places[self.random.usize(..self.places.len())];
        let index = match self.random.u8(..4) {
            _ if !place.is_array() => return (place, None),
            0 | 1 => Expression::constant(Type::Narrow, self.random.i64(0..ELEMENTS as i64)),
            2 => self.variable(Type::Narrow).unwrap(),
            _ => Op::Binary(Binary::And)
                .of(Type::Narrow, [self.leaf(Type::Narrow), Expression::constant(Type::Narrow, 1)]),
        };
        (place, Some(index))
    }

    /// Division and shifts are rare, since their UB and poison excuse so much.
    pub fn binary(&mut self) -> Binary {
        use Binary::*;
        match self.random.u8(..100) {
            _ if self.is_rule() => self.pick(&[And, Or, Xor, Xor]),
            0..70 => self.pick(&[Add, Add, Sub, Mul, And, Or, Xor]),
            70..90 if self.family == Family::Long => Add,
            70..99 if self.family == Family::Large => Add,
            _ => self.random.choice(EnumSet::<Binary>::all()).unwrap(),
        }
    }

    pub fn predicate(&mut self) -> Predicate {
        let among = if self.is_rule() { Predicate::Eq | Predicate::Ne } else { EnumSet::all() };
        self.random.choice(among).unwrap()
    }

    pub fn number(&mut self, ty: Type) -> i64 {
        let sign = 1 << (self.frame.width(ty) - 1);
        match self.random.u8(..4) {
            _ if self.is_rule() => self.pick(&[0, -1]),
            0 => self.pick(&[0, -1, sign, sign - 1]),
            1 => self.random.i64(-sign..sign),
            _ => self.random.i64(1..8),
        }
    }

    fn flagged(&mut self, mut expression: Expression) -> Expression {
        let percent = match self.family {
            Family::Large => 1,
            Family::Long => 4,
            _ => 15,
        };
        expression.flags =
            expression.op.possible_flags().iter().filter(|_| !self.is_rule() && self.chance(percent)).collect();
        expression
    }

    fn variable(&mut self, ty: Type) -> Option<Expression> {
        let fitting: Vec<_> = self.assigned.iter().copied().filter(|&at| VARIABLES[at] == ty).collect();
        self.random.choice(fitting).map(Expression::variable)
    }

    pub fn leaf(&mut self, ty: Type) -> Expression {
        match self.random.u8(..100) {
            0..20 if ty != Type::Bit => Expression::constant(ty, self.number(ty)),
            21..23 if self.family == Family::Long => self.leaf(ty),
            20..23 if self.family == Family::Large && self.chance(97) => self.leaf(ty),
            20..23 if ty != Type::Wide && !self.is_rule() => Op::Undef.of(ty, []),
            23 if !self.family.is_long() => Op::Poison.of(ty, []),
            24..50 if ty == Type::Narrow && !self.places.is_empty() => {
                let (place, index) = self.address();
                Op::Load(place).of(ty, index)
            }
            0..65 if let Some(variable) = self.variable(ty) => variable,
            _ => match ty {
                Type::Bit => self.comparison(0),
                Type::Narrow => self.variable(ty).unwrap(),
                Type::Wide => {
                    Op::Cast(self.pick(&[Cast::ZExt, Cast::SExt, Cast::SExt])).of(ty, [self.leaf(Type::Narrow)])
                }
            },
        }
    }

    fn comparison(&mut self, depth: u32) -> Expression {
        let (op, ty) = (Op::Compare(self.predicate()), self.number_type());
        let operands = [self.expression(ty, depth), self.expression(ty, depth)];
        self.flagged(op.of(Type::Bit, operands))
    }

    fn expression(&mut self, ty: Type, depth: u32) -> Expression {
        let Some(depth) = depth.checked_sub(1) else { return self.leaf(ty) };
        let (op, types) = match self.random.u8(..100) {
            0..12 => return self.leaf(ty),
            15..22 if self.family.is_long() => return self.leaf(ty),
            12..22 if ty != Type::Wide => (Op::Freeze, vec![ty]),
            22..32 => (Op::Select, vec![Type::Bit, ty, ty]),
            32..80 if ty == Type::Bit => return self.comparison(depth),
            32..36 if !self.is_rule() => (Op::Cast(self.pick(&[Cast::ZExt, Cast::SExt])), vec![Type::Bit]),
            80..85 if ty == Type::Bit && !self.is_rule() => (Op::Cast(Cast::Trunc), vec![self.number_type()]),
            _ => (Op::Binary(self.binary()), vec![ty, ty]),
        };
        let expression = op.of(ty, types.into_iter().map(|ty| self.expression(ty, depth)));
        self.flagged(expression)
    }

    /// Makes `site` an operand of a peephole, whose two sides take its place.
    pub fn plant(&mut self, site: &mut Expression) {
        let ty = if site.ty == Type::Bit { self.number_type() } else { site.ty };
        let mut bindings = Bindings {
            numbers: [(); 3].map(|()| self.leaf(ty)),
            conditions: [(); 2].map(|()| self.leaf(Type::Bit)),
            constants: [(); 2].map(|()| self.number(ty)),
            width: self.frame.width(ty),
        };
        *if site.ty == Type::Bit { &mut bindings.conditions[0] } else { &mut bindings.numbers[0] } = site.clone();
        let table = match (site.ty, self.is_rule() || self.chance(20)) {
            (Type::Bit, true) => peepholes::OF_TESTS,
            (Type::Bit, false) => peepholes::OF_CONDITIONS,
            (_, true) => peepholes::OF_BITS,
            (_, false) => peepholes::OF_NUMBERS,
        };
        let fits = |line: &&str| ty != Type::Wide || !line.contains("undef") && !line.contains("freeze");
        let fitting: Vec<_> = table.trim().lines().filter(fits).collect();
        let mut sides = bindings.sides(self.pick(&fitting), site.ty);
        if self.chance(25) {
            sides.reverse();
        }
        *site = Op::Either.of(site.ty, sides);
    }
}
