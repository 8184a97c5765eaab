//! The float operators of the encodings language.

use super::Scenario;
use super::unknowns::Site;
use crate::float_format::FloatFormat;
use crate::term::{Args, FloatOp, Mode, Op, TermId, Terms, Usual};

/// LLVM's widest integer.
const MAX_WIDTH: i128 = 1 << 23;

/// An argument of a float operator in the encodings language.
#[derive(Clone, Copy)]
pub enum Argument {
    Format(FloatFormat),
    Number(i128),
    Term(TermId),
}

/// None if `head` is not a float operator or the arguments do not fit it.
pub fn operator(terms: &Terms, head: &str, arguments: &[Argument]) -> Option<TermId> {
    let (&Argument::Format(format), rest) = arguments.split_first()? else { return None };
    let floats = terms.floats(format);
    let float = |argument: Argument| argument.term().filter(|&term| terms.width(term) == format.width());
    let rounded =
        |op, mode: Argument, operands: &[TermId]| Some(floats.apply(op, &[&[mode.mode(terms)?], operands].concat()));
    let to_integer = |op, width, x| terms.make(Op::Float(op, format), width, Args::from_slice(&[x]));
    Some(match (head.strip_prefix("fp.")?, rest) {
        ("add", &[mode, x, y]) => rounded(FloatOp::Add, mode, &[float(x)?, float(y)?])?,
        ("mul", &[mode, x, y]) => rounded(FloatOp::Mul, mode, &[float(x)?, float(y)?])?,
        ("div", &[mode, x, y]) => rounded(FloatOp::Div, mode, &[float(x)?, float(y)?])?,
        ("fma", &[mode, x, y, z]) => rounded(FloatOp::Fma, mode, &[float(x)?, float(y)?, float(z)?])?,
        ("sqrt", &[mode, x]) => rounded(FloatOp::Sqrt, mode, &[float(x)?])?,
        ("round", &[mode, x]) => rounded(FloatOp::Round, mode, &[float(x)?])?,
        ("scale", &[mode, x, n]) => rounded(FloatOp::Scale, mode, &[float(x)?, n.term()?])?,
        ("convert", &[mode, Argument::Format(from), Argument::Term(x)]) if terms.width(x) == from.width() => {
            rounded(FloatOp::Convert(from), mode, &[x])?
        }
        ("from-signed", &[mode, n]) => rounded(FloatOp::FromSigned, mode, &[n.term()?])?,
        ("from-unsigned", &[mode, n]) => rounded(FloatOp::FromUnsigned, mode, &[n.term()?])?,
        ("rem", &[x, y]) => floats.apply(FloatOp::Rem, &[float(x)?, float(y)?]),
        ("with-nan", &[result, choice]) => floats.apply(FloatOp::WithNan, &[float(result)?, float(choice)?]),
        ("to-signed", &[width, x]) => to_integer(FloatOp::ToSigned, width.width()?, float(x)?),
        ("to-unsigned", &[width, x]) => to_integer(FloatOp::ToUnsigned, width.width()?, float(x)?),
        ("fits-signed", &[width, x]) => floats.fits(float(x)?, width.width()?, true),
        ("fits-unsigned", &[width, x]) => floats.fits(float(x)?, width.width()?, false),
        ("nan?", &[x]) => floats.is_nan(float(x)?),
        ("infinite?", &[x]) => floats.is_infinite(float(x)?),
        ("zero?", &[x]) => floats.is_zero(float(x)?),
        ("subnormal?", &[x]) => floats.is_subnormal(float(x)?),
        ("lt", &[x, y]) => floats.lt(float(x)?, float(y)?),
        ("eq", &[x, y]) => floats.eq(float(x)?, float(y)?),
        _ => return None,
    })
}

/// A call of a math function that need not round correctly.
pub struct LibraryCall<'a> {
    scenario: Scenario<'a>,
    name: &'a str,
    format: FloatFormat,
    /// All NaNs are alike to it.
    operands: Vec<TermId>,
}

impl<'a> LibraryCall<'a> {
    pub fn new(scenario: Scenario<'a>, name: &'a str, format: FloatFormat, operands: &[TermId]) -> Self {
        let floats = scenario.terms().floats(format);
        Self { scenario, name, format, operands: operands.iter().map(|&it| floats.without_payload(it)).collect() }
    }

    /// What the library gives when the program runs: any one function of this name and format.
    pub fn result(&self) -> TermId {
        let (name, format) = (format!("{} of {}", self.name, self.format.name()), self.format);
        self.scenario.function(&name, format.width(), Usual::Float(format), &self.operands)
    }

    /// What a compiler on this machine folds it to.
    pub fn folded(&self) -> Option<TermId> {
        let terms = self.scenario.terms();
        let constants: Vec<_> = self.operands.iter().map(|&it| terms.as_const(it)).collect::<Option<_>>()?;
        crate::libm::fold(self.name, self.format, &constants).map(|value| terms.constant(value))
    }

    /// A choice between `exact`, which a compiler may put in its place, and the library's result; and whether that is
    /// the second. So the call may become `exact`, but `exact` may not become the call.
    pub fn or_exactly(&self, site: Site, exact: TermId) -> (TermId, TermId) {
        let is_called = self.scenario.loose_choice(site, 1, &self.operands);
        (self.scenario.terms().ite(is_called, self.result(), exact), is_called)
    }
}

impl Argument {
    fn term(self) -> Option<TermId> {
        if let Self::Term(term) = self { Some(term) } else { None }
    }

    fn width(self) -> Option<u32> {
        if let Self::Number(width @ 1..=MAX_WIDTH) = self { Some(width as u32) } else { None }
    }

    fn mode(self, terms: &Terms) -> Option<TermId> {
        match self {
            Self::Number(mode @ 0..) => Some(terms.number(Mode::WIDTH, mode.min(Mode::NearestAway as i128))),
            Self::Term(mode) if terms.width(mode) == Mode::WIDTH => Some(mode),
            _ => None,
        }
    }
}
