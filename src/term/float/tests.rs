//! Each circuit, outline and class against the evaluator, and the evaluator against the host.

mod theory;

use super::fields::{bias, infinity, nan};
use super::{FloatOp, Mode, lower};
use crate::bits::Bits;
use crate::float_format::FloatFormat;
use crate::term::{Args, Op, Program, TermId, Terms};
use fastrand::Rng;

/// Runs of equal bits are what make ties and long carries.
pub fn any_integer(random: &mut Rng, width: u32) -> Bits {
    let noise = (0..width.div_ceil(128))
        .fold(Bits::zero(width), |high, _| high.shl(128).or(&Bits::new(width, random.u128(..))));
    let [a, b] = [(); 2].map(|()| random.u32(..=width));
    let value = match random.u8(..8) {
        0 => Bits::zero(width),
        1 => Bits::new(width, 1).shl(a).plus(random.i128(-1..=1)),
        2 => Bits::low_mask(width, a).xor(&Bits::low_mask(width, b)),
        3 => noise.shl(a),
        4 => noise.lshr(a),
        5 => Bits::new(width, random.u128(..40)),
        _ => noise,
    };
    if random.u8(..4) == 0 { value.not() } else { value }
}

pub fn any_float(random: &mut Rng, format: FloatFormat) -> Bits {
    let (bias, digits) = (bias(format), format.fraction_bits() as i32);
    let other = super::fields::bias(FloatFormat::ALL[random.usize(..5)]);
    let exponent = match random.u8(..12) {
        0 | 1 => 0,
        2 => 2 * bias + random.i32(-1..=1),
        3 => random.i32(1..digits + 3),
        4..=6 => bias + random.i32(-2..=2),
        7 => bias + random.i32(-digits - 3..digits + 3),
        8 => bias + [7, 8, 31, 32, other, -other, -other - digits / 2][random.usize(..7)] + random.i32(-1..=1),
        9 => bias / 2 + random.i32(-digits..digits),
        _ => random.i32(0..=2 * bias),
    };
    let top = Bits::from(random.bool()).concat(&Bits::from_signed(format.exponent_bits(), exponent.into()));
    top.concat(&any_integer(random, format.fraction_bits()))
}

/// An operation on variables, which no rule has seen.
struct Case {
    op: FloatOp,
    format: FloatFormat,
    width: u32,
    widths: Vec<u32>,
}

impl Case {
    fn all() -> impl Iterator<Item = Self> {
        use FloatOp::*;
        FloatFormat::ALL.into_iter().flat_map(|format| {
            let (w, m) = (format.width(), Mode::WIDTH);
            let mut shapes = vec![(Fma, w, vec![m, w, w, w])];
            shapes.extend([Add, Mul, Div].map(|op| (op, w, vec![m, w, w])));
            shapes.extend([Sqrt, Round].map(|op| (op, w, vec![m, w])));
            shapes.extend([Rem, WithNan].map(|op| (op, w, vec![w, w])));
            shapes.extend(FloatFormat::ALL.map(|from| (Convert(from), w, vec![m, from.width()])));
            for n in [1, 8, 32, 140] {
                shapes.extend([(FromSigned, w, vec![m, n]), (FromUnsigned, w, vec![m, n]), (Scale, w, vec![m, w, n])]);
                shapes.extend([(ToSigned, n, vec![w]), (ToUnsigned, n, vec![w])]);
            }
            shapes.into_iter().map(move |(op, width, widths)| Self { op, format, width, widths })
        })
    }

    fn node(&self, terms: &Terms, args: &[TermId]) -> TermId {
        terms.unsimplified(crate::term::Node {
            op: Op::Float(self.op, self.format),
            width: self.width,
            args: args.into(),
        })
    }

    fn inputs(&self, random: &mut Rng) -> Vec<Bits> {
        let (numbers, source) =
            (self.op.numbers(), if let FloatOp::Convert(from) = self.op { from } else { self.format });
        let mut inputs: Vec<Bits> = Vec::new();
        for (at, &width) in self.widths.iter().enumerate() {
            let near = |random: &mut Rng, x: &Bits| {
                x.plus(random.i128(-2..=2)).xor(&Bits::signed_min(width).shl(random.u32(..2)))
            };
            inputs.push(match at {
                0 if self.op.rounds() => Bits::new(width, random.u128(..6)),
                3 if random.bool() => near(random, &evaluate(FloatOp::Mul, source, &inputs)),
                _ if !numbers.contains(&at) => any_integer(random, width),
                _ if at > numbers.start && random.u8(..6) == 0 => near(random, &inputs[at - 1]),
                _ => any_float(random, source),
            });
        }
        inputs
    }

    /// `claim` gets variables for the arguments, and gives a condition that must hold for all their values.
    fn assert_always(&self, claim: impl Fn(&Terms, &[TermId]) -> TermId) {
        let (terms, mut random) = (Terms::default(), Rng::with_seed(1));
        let args: Args = self.widths.iter().map(|&width| terms.fresh("x", width)).collect();
        let program = Program::new(&terms, &[claim(&terms, &args)]);
        for _ in 0..(effort() * 60_000 / program.order().len()).clamp(60, effort() * 400) {
            let inputs = self.inputs(&mut random);
            let values = program.run(|term, _, _| inputs[args.iter().position(|&arg| arg == term).unwrap()].clone());
            let shown = || inputs.iter().map(|input| format!("{:#x}", input.to_big())).collect::<Vec<_>>();
            assert!(
                values.last().unwrap().is_one(),
                "{:?} {:?} to {} bits: {:?}",
                self.op,
                self.format,
                self.width,
                shown()
            );
        }
    }
}

/// Set `REFINES_TEST_EFFORT` for a longer search.
pub fn effort() -> usize {
    std::env::var("REFINES_TEST_EFFORT").map_or(1, |text| text.parse().unwrap())
}

fn evaluate(op: FloatOp, format: FloatFormat, args: &[Bits]) -> Bits {
    super::apply(op, format, format.width(), &args.iter().collect::<Vec<_>>())
}

#[test]
fn circuits_agree_with_the_evaluator() {
    for case in Case::all() {
        case.assert_always(|terms, args| {
            let node = case.node(terms, args);
            let circuit = lower(terms, node);
            assert!(terms.cone(&[circuit]).iter().all(|&term| !matches!(terms.node(term).op, Op::Float(..))));
            terms.eq(terms.wire(circuit), node)
        });
    }
}

#[test]
fn outlines_are_exact_and_their_facts_true() {
    for case in Case::all().filter(|case| case.op != FloatOp::WithNan) {
        case.assert_always(|terms, args| {
            let outline = terms.floats(case.format).outline(case.op, args, |args| terms.wire(case.node(terms, args)));
            terms.and(outline.fact, terms.eq(terms.wire(outline.result), case.node(terms, args)))
        });
    }
}

#[test]
fn a_result_is_a_nan_when_its_operands_say_so() {
    for case in Case::all().filter(|case| case.op.gives_float()) {
        case.assert_always(|terms, args| {
            let (floats, node) = (terms.floats(case.format), case.node(terms, args));
            terms.eq(floats.is_nan(node), floats.is_nan(terms.wire(node)))
        });
    }
}

macro_rules! agrees_with_host {
    ($name:ident, $float:ty, $format:expr) => {
        #[test]
        fn $name() {
            let (format, mut random, terms) = ($format, Rng::with_seed(2), Terms::default());
            let bits = |x: $float| if x.is_nan() { nan(format) } else { Bits::new(format.width(), x.to_bits().into()) };
            let fused = Case::all().find(|case| case.op == FloatOp::Fma && case.format == format).unwrap();
            for _ in 0..1500 * effort() {
                let inputs = fused.inputs(&mut random);
                let [x, y, z] = [1, 2, 3].map(|at| <$float>::from_bits(inputs[at].to_u64().unwrap() as _));
                let check = |op: FloatOp, mode: Mode, operands: &[$float], expected: $float| {
                    let mode = op.rounds().then(|| Bits::new(Mode::WIDTH, mode as u128));
                    let args: Vec<_> = mode.into_iter().chain(operands.iter().map(|&x| bits(x))).collect();
                    assert_eq!(evaluate(op, format, &args), bits(expected), "{op:?} {operands:?}");
                };
                check(FloatOp::Add, Mode::NearestEven, &[x, y], x + y);
                check(FloatOp::Mul, Mode::NearestEven, &[x, y], x * y);
                check(FloatOp::Div, Mode::NearestEven, &[x, y], x / y);
                check(FloatOp::Fma, Mode::NearestEven, &[x, y, z], x.mul_add(y, z));
                check(FloatOp::Sqrt, Mode::NearestEven, &[x], x.sqrt());
                check(FloatOp::Rem, Mode::NearestEven, &[x, y], x % y);
                let integral = [x.trunc(), x.round_ties_even(), x.ceil(), x.floor(), x.round()];
                Mode::ALL.into_iter().zip(integral).for_each(|(mode, whole)| check(FloatOp::Round, mode, &[x], whole));

                let (nearest, n) = (Bits::new(Mode::WIDTH, 1), any_integer(&mut random, 128));
                let from = |op| evaluate(op, format, &[nearest.clone(), n.clone()]);
                assert_eq!(from(FloatOp::FromSigned), bits(n.to_i128().unwrap() as $float));
                assert_eq!(from(FloatOp::FromUnsigned), bits(n.to_u128().unwrap() as $float));
                let to = |op, width| super::apply(op, format, width, &[&inputs[1]]);
                assert_eq!(to(FloatOp::ToSigned, 32), Bits::from_signed(32, (x as i32).into()));
                assert_eq!(to(FloatOp::ToUnsigned, 8), Bits::new(8, (x as u8).into()));

                let (floats, [a, b]) = (terms.floats(format), [1, 2].map(|at| terms.constant(inputs[at].clone())));
                let whole = f64::from(x.trunc());
                let tests = [
                    (floats.lt(a, b), x < y),
                    (floats.eq(a, b), x == y),
                    (floats.is_nan(a), x.is_nan()),
                    (floats.is_infinite(a), x.is_infinite()),
                    (floats.is_zero(a), x == 0.0),
                    (floats.is_subnormal(a), x.is_subnormal()),
                    (floats.fits(a, 32, true), (f64::from(i32::MIN)..=f64::from(i32::MAX)).contains(&whole)),
                    (floats.fits(a, 8, false), (0.0..=255.0).contains(&whole)),
                    (floats.fits(a, 1, true), (-1.0..=0.0).contains(&whole)),
                    (floats.fits(a, 2000, true), x.is_finite()),
                ];
                for (at, (test, expected)) in tests.into_iter().enumerate() {
                    assert_eq!(terms.as_bool(test), Some(expected), "test {at} of {x:?} and {y:?}");
                }
            }
        }
    };
}

agrees_with_host!(singles_agree_with_the_host, f32, FloatFormat::Single);
agrees_with_host!(doubles_agree_with_the_host, f64, FloatFormat::Double);

#[test]
fn a_chosen_nan_is_never_an_infinity() {
    let format = FloatFormat::Half;
    assert_eq!(evaluate(FloatOp::WithNan, format, &[nan(format), infinity(format)]), nan(format));
}

#[test]
fn chosen_payloads_do_not_reach_later_arithmetic() {
    let terms = Terms::default();
    let floats = terms.floats(FloatFormat::Single);
    let [x, y, choice] = [(); 3].map(|()| terms.fresh("x", 32));
    let (mode, condition) = (Mode::NearestEven.term(&terms), terms.fresh("c", 1));
    let [sum, product] = [FloatOp::Add, FloatOp::Mul]
        .map(|op| floats.apply(FloatOp::WithNan, &[floats.apply(op, &[mode, x, y]), choice]));
    let negate = |x| terms.xor(x, terms.constant(Bits::signed_min(32)));
    let abs = |x| terms.and(x, terms.constant(Bits::low_mask(32, 31)));
    let either = |a, b| terms.ite(condition, a, b);
    let copied_sign = terms.concat([terms.sign(y), floats.magnitude(sum)]);
    let operands = [
        sum,
        negate(sum),
        abs(product),
        copied_sign,
        negate(either(sum, product)),
        either(negate(sum), abs(either(x, sum))),
    ];
    for (at, operand) in operands.into_iter().enumerate() {
        let uses = [floats.apply(FloatOp::Add, &[mode, operand, x]), floats.lt(operand, y), floats.is_nan(operand)];
        assert!(!terms.cone(&uses).contains(&choice), "operand {at}");
    }
}
