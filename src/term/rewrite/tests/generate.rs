//! Random terms that share many operands, since that is what makes rules fire.

use crate::bits::Bits;
use crate::float_format::FloatFormat;
use crate::term::float::tests::{any_float, any_integer};
use crate::term::{FloatOp, Mode, Node, Op, TermId, Terms};
use fastrand::Rng;

const STEPS: usize = 60;

pub struct Generator<'t> {
    terms: &'t Terms,
    random: Rng,
    pool: Vec<TermId>,
    /// Each node that was asked for, with what it came to.
    asked: Vec<(Node, TermId)>,
}

impl<'t> Generator<'t> {
    pub fn new(terms: &'t Terms, seed: u64) -> Self {
        let pool = vec![terms.fresh("c", 1), terms.fresh("d", 1)];
        Self { terms, random: Rng::with_seed(seed), pool, asked: Vec::new() }
    }

    pub fn integers(mut self, width: u32) -> Vec<(Node, TermId)> {
        use Op::*;
        self.pool.extend([(); 3].map(|()| self.terms.fresh("x", width)));
        for _ in 0..STEPS {
            let width = if self.random.u8(..6) == 0 { 1 } else { width };
            let [a, b, c] = [width, width, 1].map(|width| self.integer(width));
            let cut = self.random.u32(..width);
            match self.random.u8(..16) {
                0 | 1 => self.ask(Not, width, &[a]),
                2..=6 => self.ask_one_of(&[And, And, Xor, Add, Add, Mul], width, &[a, b]),
                7 | 8 => self.ask_one_of(&[UDiv, URem, SDiv, SRem, Shl, LShr, AShr], width, &[a, b]),
                9..=11 => self.ask_one_of(&[Eq, Ult, Slt], 1, &[a, b]),
                14 | 15 if cut > 0 => {
                    let [low, other] = [cut, width - cut].map(|spare| self.random.u32(..=spare));
                    let part = self.ask(Extract { low }, width - cut, &[a]);
                    let rest = match self.random.u8(..3) {
                        0 => self.terms.zero(cut),
                        1 => self.terms.fill(self.terms.sign(part), cut),
                        _ => self.ask(Extract { low: other }, cut, &[b]),
                    };
                    let parts = if self.random.u8(..3) == 0 { [part, rest] } else { [rest, part] };
                    self.ask(Concat, width, &parts)
                }
                _ => self.ask(Ite, width, &[c, a, b]),
            };
        }
        self.asked
    }

    /// Variables are labelled with their format. Where two formats have one width, they share their terms.
    pub fn floats(mut self, formats: [FloatFormat; 2]) -> Vec<(Node, TermId)> {
        use FloatOp::*;
        let terms = self.terms;
        self.pool.extend([0, 0, 1].map(|at| terms.fresh(formats[at].name(), formats[at].width())));
        self.pool.extend([terms.fresh("mode", Mode::WIDTH), terms.fresh("n", 8)]);
        for _ in 0..STEPS {
            let [format, other] = if self.random.bool() { formats } else { [formats[1], formats[0]] };
            let (width, on) = (format.width(), |op| Op::Float(op, format));
            let [x, y, z, foreign] = [format, format, format, other].map(|format| self.float(format));
            let mode = if self.random.u8(..3) == 0 { self.integer(Mode::WIDTH) } else { terms.number(Mode::WIDTH, 1) };
            let [n, c] = [8, 1].map(|width| self.integer(width));
            match self.random.u8(..20) {
                0..=3 => self.ask_one_of(&[Add, Mul, Div].map(on), width, &[mode, x, y]),
                4 => self.ask(on(Fma), width, &[mode, x, y, z]),
                5 | 6 => self.ask_one_of(&[Sqrt, Round, Round, Convert(format)].map(on), width, &[mode, x]),
                7..=10 => self.ask(on(Convert(other)), width, &[mode, foreign]),
                11 | 12 => self.ask_one_of(&[WithNan, WithNan, WithNan, Rem].map(on), width, &[x, y]),
                13 => {
                    let extended = if self.random.bool() { terms.resize(n, 20) } else { terms.resize_signed(n, 20) };
                    self.ask_one_of(&[FromSigned, FromUnsigned].map(on), width, &[mode, extended])
                }
                14 if self.random.bool() => self.ask(on(Scale), width, &[mode, x, n]),
                14 => self.ask_one_of(&[ToSigned, ToUnsigned].map(on), 8, &[x]),
                15 => self.ask(Op::Ite, width, &[c, x, y]),
                16 | 17 => {
                    let signs = [terms.not(terms.sign(x)), terms.sign(y), terms.bool(false), c];
                    let sign = signs[self.random.usize(..signs.len())];
                    self.ask(Op::Concat, width, &[sign, terms.resize(x, width - 1)])
                }
                _ => self.classify(format, [x, y]),
            };
        }
        self.asked
    }

    /// Asks that a test which looks into its operands equal the same test on hidden ones.
    fn classify(&mut self, format: FloatFormat, operands: [TermId; 2]) -> TermId {
        let (terms, floats, choice) = (self.terms, self.terms.floats(format), self.random.u8(..8));
        let hidden =
            operands.map(|x| terms.unsimplified(Node { op: Op::Wire, width: format.width(), args: [x][..].into() }));
        let [plain, clever] = [hidden, operands].map(|[x, y]| match choice {
            0 => floats.is_nan(x),
            1 => floats.is_infinite(x),
            2 => floats.is_zero(x),
            3 => floats.is_subnormal(x),
            4 => floats.lt(x, y),
            5 => floats.eq(x, y),
            _ => floats.fits(x, 16, choice == 6),
        });
        self.asked.push((Node { op: Op::Wire, width: 1, args: [plain][..].into() }, clever));
        self.pool.push(clever);
        clever
    }

    fn ask(&mut self, op: Op, width: u32, args: &[TermId]) -> TermId {
        let term = self.terms.make(op.clone(), width, args.into());
        self.asked.push((Node { op, width, args: args.into() }, term));
        if self.terms.as_const(term).is_none() {
            self.pool.push(term);
        }
        term
    }

    fn ask_one_of(&mut self, ops: &[Op], width: u32, args: &[TermId]) -> TermId {
        let op = ops[self.random.usize(..ops.len())].clone();
        self.ask(op, width, args)
    }

    /// Recent terms half of the time, which makes for depth.
    fn earlier(&mut self, width: u32) -> TermId {
        let fitting: Vec<_> = self.pool.iter().copied().filter(|&term| self.terms.width(term) == width).collect();
        let start = if self.random.bool() { fitting.len().saturating_sub(3) } else { 0 };
        fitting[self.random.usize(start..fitting.len())]
    }

    fn integer(&mut self, width: u32) -> TermId {
        let [a, b] = [(); 2].map(|()| self.terms.constant(any_integer(&mut self.random, width)));
        match self.random.u8(..16) {
            0..=3 => a,
            4 => self.terms.ite(self.earlier(1), a, b),
            _ => self.earlier(width),
        }
    }

    fn float(&mut self, format: FloatFormat) -> TermId {
        let bias = (1 << (format.exponent_bits() - 1)) - 1;
        let exponent = [0, bias, bias, bias + 1, bias - 2, 1, 2 * bias, 2 * bias + 1][self.random.usize(..8)];
        let round =
            Bits::from(self.random.bool()).concat(&Bits::new(format.width() - 1, exponent).shl(format.fraction_bits()));
        match self.random.u8(..12) {
            0 | 1 => self.terms.constant(round),
            2 => self.terms.constant(any_float(&mut self.random, format)),
            _ => self.earlier(format.width()),
        }
    }
}
