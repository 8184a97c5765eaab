//! The NEON intrinsics that LLVM turns into its own instructions.

use super::calls::Site;
use super::{Lowering, Outcome};
use crate::graph::{NodeId, Operation, Scalar, Type};

impl<'a> Lowering<'_, 'a> {
    /// None if the intrinsic is not known, or not at these types. `name` is that of Arm or of AArch64.
    pub(super) fn neon_intrinsic(&mut self, name: &str, site: &Site<'_, 'a>) -> Outcome<Option<NodeId>> {
        let ty = site.result.clone();
        let (&[x, y], Type::Vector(lanes, Scalar::Int(width))) = (&site.arguments[..], &ty) else { return Ok(None) };
        let both_have =
            |width| [x, y].iter().all(|&it| self.graph.type_of(it) == Type::Vector(*lanes, Scalar::Int(width)));
        Ok(Some(match name {
            "vmullu" | "vmulls" | "umull" | "smull" if both_have(width / 2) => {
                let is_signed = matches!(name, "vmulls" | "smull");
                let [x, y] = [x, y].map(|factor| self.resized(factor, *width, is_signed, &[]));
                self.graph.apply_alike("llvm.mul", vec![x?, y?])?
            }
            "vtbl1" | "tbl1" if *width == 8 && both_have(8) => {
                self.graph.apply(Operation::named("aarch64.sve.tbl"), vec![x, y], ty)?
            }
            _ => return Ok(None),
        }))
    }
}
