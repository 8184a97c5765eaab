//! Values as a counterexample shows them.

use crate::bits::Bits;
use crate::encode::{Lane, Problem, Side};
use crate::float_format::FloatFormat;
use crate::graph::{OBJECT_BITS, Scalar, Type};
use crate::term::{Model, TermId, Terms};
use rustc_apfloat::Float;
use rustc_apfloat::ieee::{BFloat, Double, Half, Quad, Single};

#[derive(Clone, Copy)]
pub struct Viewer<'a> {
    pub terms: &'a Terms,
    pub model: &'a Model,
    pub problem: &'a Problem<'a>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Address {
    /// None in flat memory.
    pub object: Option<u16>,
    pub offset: u64,
}

impl Viewer<'_> {
    pub fn holds(self, condition: TermId) -> bool {
        self.terms.as_bool(condition).unwrap_or_else(|| self.model.satisfies(self.terms, condition))
    }

    pub fn bits(self, term: TermId) -> Bits {
        self.terms.as_const(term).cloned().unwrap_or_else(|| self.model.evaluate(self.terms, term))
    }

    /// A number that is known to fit.
    pub fn number(self, term: TermId) -> u64 {
        self.bits(term).resize(64).to_u64().unwrap_or_default()
    }

    /// The bits, unless it is poison.
    pub fn read(self, lane: Lane) -> Option<Bits> {
        (!self.holds(lane.poison)).then(|| self.bits(lane.bits))
    }

    /// Another use may read it differently.
    pub fn is_undef(self, lane: Lane) -> bool {
        self.terms.marks(lane.bits).meets(Side::Before.undef_uses() | Side::After.undef_uses())
    }

    pub fn address(self, scalar: Scalar, bits: &Bits) -> Address {
        let Scalar::Pointer(pointer) = scalar else {
            return Address { object: None, offset: bits.resize(64).to_u64().unwrap_or_default() };
        };
        Address {
            object: Some(bits.extract(pointer.bits, OBJECT_BITS).to_u64().unwrap_or_default() as u16),
            offset: bits.resize(pointer.bits).resize_signed(64).to_u64().unwrap_or_default(),
        }
    }

    pub fn object(self, number: u16) -> TermId {
        self.terms.number(OBJECT_BITS, number)
    }

    pub fn show_address(self, Address { object, offset }: Address) -> String {
        match (object.map(|number| self.problem.object_name(number)), offset as i64) {
            (None, _) => format!("{offset:#x}"),
            (Some(object), 0) => object,
            (Some(object), offset) => {
                format!("{object} {} {}", if offset < 0 { '-' } else { '+' }, offset.unsigned_abs())
            }
        }
    }

    /// An undef lane is shown as such, or `with_reading` as the value that it was read as.
    pub fn show(self, ty: &Type, lanes: &[Lane], with_reading: bool) -> String {
        match ty {
            Type::Scalar(scalar) => self.lane(*scalar, lanes[0], with_reading),
            Type::Vector(_, scalar) => {
                format!(
                    "<{}>",
                    lanes.iter().map(|&lane| self.lane(*scalar, lane, with_reading)).collect::<Vec<_>>().join(", ")
                )
            }
            Type::Aggregate(fields) if fields.is_empty() => "void".into(),
            Type::Aggregate(fields) => {
                let shown = fields.iter().scan(0, |next, field| {
                    let first = std::mem::replace(next, *next + field.lane_count());
                    Some(self.show(field, &lanes[first..*next], with_reading))
                });
                format!("{{{}}}", shown.collect::<Vec<_>>().join(", "))
            }
        }
    }

    pub fn lane(self, scalar: Scalar, lane: Lane, with_reading: bool) -> String {
        let Some(bits) = self.read(lane) else { return "poison".into() };
        let plain = match scalar {
            Scalar::Int(_) => integer(&bits),
            Scalar::Float(format) => float(&bits, format),
            Scalar::Pointer(_) => self.show_address(self.address(scalar, &bits)),
        };
        match (self.is_undef(lane), with_reading) {
            (false, _) => plain,
            (true, true) => format!("{plain} (from undef)"),
            (true, false) => "undef".into(),
        }
    }
}

impl Address {
    pub fn plus(self, amount: u64) -> Self {
        Self { offset: self.offset.wrapping_add(amount), ..self }
    }
}

/// Signed, and with its bits if it is large.
fn integer(bits: &Bits) -> String {
    const SMALL_BITS: u32 = 16;
    match bits.width() {
        1 => bits.to_string(),
        width if width - bits.abs().leading_zeros() <= SMALL_BITS => bits.to_signed_string(),
        _ => format!("{} ({:#x})", bits.to_signed_string(), bits.to_big()),
    }
}

/// The number, and its bits, which tell NaNs apart.
fn float(bits: &Bits, format: FloatFormat) -> String {
    fn decimal<F: Float>(bits: u128) -> String {
        F::from_bits(bits).to_string()
    }
    let raw = bits.to_u128().unwrap_or_default();
    let decimal = [decimal::<Half>, decimal::<BFloat>, decimal::<Single>, decimal::<Double>, decimal::<Quad>]
        [format as usize](raw);
    format!("{decimal} (0x{raw:0digits$x})", digits = format.width() as usize / 4)
}
