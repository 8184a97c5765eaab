//! Values as a counterexample shows them.

use super::Named;
use crate::bits::Bits;
use crate::encode::{Lane, Problem, Side};
use crate::float_format::FloatFormat;
use crate::graph::{Graph, NodeId, OBJECT_BITS, Scalar, Type};
use crate::term::{Model, Terms};
use rustc_apfloat::Float;
use rustc_apfloat::ieee::{BFloat, Double, Half, Quad, Single};

#[derive(Clone, Copy)]
pub struct Viewer<'a> {
    pub terms: &'a Terms,
    pub model: &'a Model,
    pub problem: &'a Problem<'a>,
}

impl Viewer<'_> {
    pub fn named(self, graph: &Graph, node: NodeId, value: &[Lane], with_reading: bool) -> Named {
        let node = &graph.nodes[node];
        Named {
            name: node.name.clone().unwrap_or_default(),
            ty: node.ty.to_string(),
            value: self.show(&node.ty, value, with_reading),
            line: graph.source.line(node.span),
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

    fn lane(self, scalar: Scalar, lane: Lane, with_reading: bool) -> String {
        if self.model.satisfies(self.terms, lane.poison) {
            return "poison".into();
        }
        let bits = self.model.evaluate(self.terms, lane.bits);
        let plain = match scalar {
            Scalar::Int(1) => bits.to_string(),
            Scalar::Int(_) => bits.to_signed_string(),
            Scalar::Float(format) => float(&bits, format),
            Scalar::Pointer(pointer) => {
                let object = self
                    .problem
                    .object_name(bits.extract(pointer.bits, OBJECT_BITS).to_u64().unwrap_or_default() as u16);
                match bits.resize(pointer.bits) {
                    offset if offset.is_zero() => object,
                    offset => format!("{object} {} {}", if offset.is_negative() { '-' } else { '+' }, offset.abs()),
                }
            }
        };
        match (self.terms.marks(lane.bits).meets(Side::Before.picks() | Side::After.picks()), with_reading) {
            (false, _) => plain,
            (true, true) => format!("{plain} (from undef)"),
            (true, false) => "undef".into(),
        }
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
