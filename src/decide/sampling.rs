//! Finds models by evaluating: on corner and random values, or on all values where there are few.

use super::Effort;
use crate::bits::Bits;
use crate::float_format::FloatFormat;
use crate::stats::Step;
use crate::term::{Model, Op, Program, Symbol, TermId, Terms, Usual};

/// Budgets, in terms evaluated.
const SEARCH_WORK: usize = 60_000;
const ENUMERATION_WORK: usize = 1_000_000;
const MAX_SAMPLES: usize = 400;
const MIN_SAMPLES: usize = 12;
/// Before the solver is given all the time that is left, a longer search costs little.
const FULL_EFFORT_FACTOR: usize = 25;

/// On how many of a few samples each condition holds. That tells cheaply which are likely never to.
pub fn frequencies(terms: &Terms, conditions: &[TermId]) -> Vec<usize> {
    let (program, mut counts) = (Program::new(terms, conditions), vec![0; conditions.len()]);
    let mut sampler = Sampler::new(terms, &program);
    for _ in 0..MIN_SAMPLES {
        let values = program.run_on(&sampler.model(terms, &program));
        for (count, &condition) in counts.iter_mut().zip(conditions) {
            *count += usize::from(program.position(condition).is_some_and(|at| values[at].is_one()));
        }
    }
    counts
}

/// Draws the values that most often tell two programs apart. The same terms always get the same draws.
#[derive(Clone)]
pub struct Sampler {
    random: fastrand::Rng,
    constants: Vec<Bits>,
    /// This sample's values so far, which later ones may repeat.
    drawn: Vec<Bits>,
    /// If set, all of this sample's values are of one kind.
    theme: Option<u8>,
}

const KINDS: u8 = 10;

impl Sampler {
    pub fn new(terms: &Terms, program: &Program) -> Self {
        let constants = program.order().iter().filter_map(|&term| terms.as_const(term)).filter(|bits| bits.width() > 1);
        Self {
            random: fastrand::Rng::with_seed(1),
            constants: constants.cloned().collect(),
            drawn: Vec::new(),
            theme: None,
        }
    }

    pub fn next_sample(&mut self) {
        self.drawn.clear();
        self.theme = (self.random.u8(..3) == 0).then(|| self.random.u8(..KINDS));
    }

    pub fn draw(&mut self, symbol: &Symbol) -> Bits {
        match &symbol.usual {
            Usual::Value(usual) if self.theme.is_some() || self.random.u8(..8) != 0 => return usual.clone(),
            &Usual::Near(number) if self.random.u8(..8) == 0 => {
                return Bits::new(symbol.width, self.random.u64(..=number).into());
            }
            Usual::Near(number) => return Bits::new(symbol.width, (number + self.random.u64(..3)).into()),
            Usual::Offset if self.random.u8(..8) != 0 => {
                return Bits::new(symbol.width, self.random.u128(..4) << self.random.u32(2..7));
            }
            Usual::Address if self.random.u8(..8) != 0 => {
                return Bits::new(symbol.width, self.random.u128(1..1 << 15) << 16);
            }
            &Usual::Float(format) if self.random.u8(..8) != 0 => return self.float(format),
            _ if symbol.width == 1 => return self.random.bool().into(),
            _ => {}
        }
        let (width, random) = (symbol.width, &mut self.random);
        let nudge = [0, 0, 1, -1][random.usize(..4)];
        let value = match self.theme.unwrap_or_else(|| random.u8(..KINDS)) {
            // The bytes of one value in memory are drawn one by one.
            _ if self.theme.is_some()
                && width == 8
                && random.u8(..4) != 0
                && let Some(last) = self.drawn.last() =>
            {
                last.resize(8)
            }
            0 => Bits::new(width, random.u128(..4)),
            1 => Bits::from_signed(width, random.i128(-9..34)),
            2 => [Bits::zero, Bits::ones, Bits::signed_min][random.usize(..3)](width).plus(nudge),
            3 => Bits::new(width, 1).shl(random.u32(..width)).plus(nudge),
            4 => Bits::ones(width).shl(random.u32(..width)).plus(nudge),
            5 if let Some(constant) = random.choice(&self.constants) => {
                let constant = if random.bool() { constant.resize(width) } else { constant.resize_signed(width) };
                if random.u8(..4) == 0 { constant.neg().plus(nudge) } else { constant.plus(nudge) }
            }
            6 if let Some(earlier) = random.choice(&self.drawn) => earlier.resize(width).plus(nudge),
            7 => any_bits(random, width).ashr(random.u32(..width)),
            _ => any_bits(random, width),
        };
        self.drawn.push(value.clone());
        value
    }

    pub fn mostly_zero(&mut self, width: u32) -> Bits {
        if self.random.u8(..24) == 0 { any_bits(&mut self.random, width) } else { Bits::zero(width) }
    }

    /// Zeros, infinities, NaNs, the ends of the range and numbers near 1 are all likely.
    fn float(&mut self, format: FloatFormat) -> Bits {
        let random = &mut self.random;
        let (exponent_bits, fraction_bits) = (format.exponent_bits(), format.fraction_bits());
        let alike: Vec<_> =
            self.constants.iter().chain(&self.drawn).filter(|bits| bits.width() == format.width()).collect();
        let one = Bits::ones(exponent_bits).lshr(1);
        let exponent = match random.u8(..8) {
            0 if let Some(alike) = random.choice(alike) => return alike.plus(random.i128(-1..=1)),
            0 | 1 => Bits::zero(exponent_bits),
            2 => Bits::ones(exponent_bits),
            3 => Bits::ones(exponent_bits).plus(-1),
            4 => any_bits(random, exponent_bits),
            _ => one.plus(random.i128(-2..9)),
        };
        let fraction = match random.u8(..4) {
            // The product of two of these often lies halfway between two floats.
            _ if self.theme.is_some_and(|theme| theme < 4) => {
                let digits = fraction_bits / 2 + random.u32(..2);
                any_bits(random, fraction_bits).or(&Bits::new(fraction_bits, 1)).shl(fraction_bits - digits)
            }
            0 | 1 => Bits::zero(fraction_bits),
            2 => any_bits(random, fraction_bits).shl(fraction_bits - 3),
            _ => any_bits(random, fraction_bits),
        };
        self.drawn.push(Bits::from(random.bool()).concat(&exponent).concat(&fraction));
        self.drawn[self.drawn.len() - 1].clone()
    }

    /// A model with a value for everything that `program` reads.
    pub fn model(&mut self, terms: &Terms, program: &Program) -> Model {
        self.next_sample();
        let mut model = Model::default();
        program.run(|_, symbol, args| model.get_or_set(symbol, args, || self.draw(terms.symbol(symbol))));
        model
    }
}

fn any_bits(random: &mut fastrand::Rng, width: u32) -> Bits {
    (0..width.div_ceil(128)).fold(Bits::zero(width), |high, _| high.shl(128).or(&Bits::new(width, random.u128(..))))
}

/// Tries fresh samples, and variations of the one that has met most conjuncts so far.
pub fn search(terms: &Terms, program: &Program, goal: TermId, effort: Effort) -> Option<Model> {
    let _timer = Step::Sampling.begin();
    let factor = if effort == Effort::Full { FULL_EFFORT_FACTOR } else { 1 };
    let conjuncts: Vec<_> =
        terms.conjuncts(goal).into_iter().filter_map(|conjunct| program.position(conjunct)).collect();
    let leaves = program.order().iter().filter(|&&term| matches!(terms.node(term).op, Op::Symbol(_))).count();
    let mut sampler = Sampler::new(terms, program);
    let forced = forced_rows(terms, goal);
    let mut best: Option<(usize, Vec<Bits>)> = None;
    for round in 0..factor * (SEARCH_WORK / program.order().len()).clamp(MIN_SAMPLES, MAX_SAMPLES) {
        sampler.next_sample();
        let parent = best.as_ref().filter(|_| round >= MIN_SAMPLES / 2 && round % 2 == 1);
        let mut tables = forced.clone();
        let values = program.run(|term, symbol, args| {
            let mut draw = || match parent.zip(program.position(term)) {
                Some(((_, values), at)) if sampler.random.usize(..=leaves) > 1 => values[at].clone(),
                _ => sampler.draw(terms.symbol(symbol)),
            };
            if args.is_empty() { draw() } else { tables.get_or_set(symbol, args, draw) }
        });
        let met = conjuncts.iter().filter(|&&at| values[at].is_one()).count();
        if met == conjuncts.len() {
            return Some(with_variables(terms, program, &values, tables));
        }
        if best.as_ref().is_none_or(|(most, _)| met >= *most) {
            best = Some((met, values));
        }
    }
    None
}

/// The values that the conjuncts of `goal` give functions at constant arguments.
fn forced_rows(terms: &Terms, goal: TermId) -> Model {
    let mut rows = Model::default();
    for (term, value) in
        terms.conjuncts(goal).into_iter().map(|conjunct| super::propagate::as_assignment(terms, conjunct))
    {
        let args: Option<Vec<_>> = terms.node(term).args.iter().map(|&arg| terms.as_const(arg).cloned()).collect();
        if let (&Op::Symbol(symbol), Some(args), Some(value)) = (&terms.node(term).op, args, terms.as_const(value)) {
            rows.set(symbol, &args, value.clone());
        }
    }
    rows
}

fn with_variables(terms: &Terms, program: &Program, values: &[Bits], mut model: Model) -> Model {
    for (&term, value) in program.order().iter().zip(values) {
        if let Some(symbol) = terms.as_variable(term) {
            model.set(symbol, &[], value.clone());
        }
    }
    model
}

/// If all assignments can be tried within the budget: one that makes the program's last term true, if any does.
pub fn enumerate(terms: &Terms, program: &Program) -> Option<Option<Model>> {
    let _timer = Step::Enumeration.begin();
    let leaves = program.order().iter().map(|&term| terms.node(term)).filter(|node| matches!(node.op, Op::Symbol(_)));
    let bits = leaves.map(|leaf| leaf.args.is_empty().then_some(u64::from(leaf.width))).sum::<Option<u64>>()?;
    if bits > (ENUMERATION_WORK / program.order().len()).checked_ilog2()?.into() {
        return None;
    }
    Some((0..1u128 << bits).find_map(|mut rest| {
        let values = program.run(|term, _, _| {
            let value = Bits::new(terms.width(term), rest);
            rest >>= value.width();
            value
        });
        values.last()?.is_one().then(|| with_variables(terms, program, &values, Model::default()))
    }))
}
