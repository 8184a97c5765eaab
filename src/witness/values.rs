//! Values as a counterexample shows them.

use super::Named;
use crate::encode::{Lane, Side};
use crate::graph::{Graph, NodeId, Scalar, Type};
use crate::term::{Model, Terms};

#[derive(Clone, Copy)]
pub struct Viewer<'a> {
    pub terms: &'a Terms,
    pub model: &'a Model,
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
        };
        match (self.terms.marks(lane.bits).meets(Side::Before.picks() | Side::After.picks()), with_reading) {
            (false, _) => plain,
            (true, true) => format!("{plain} (from undef)"),
            (true, false) => "undef".into(),
        }
    }
}
