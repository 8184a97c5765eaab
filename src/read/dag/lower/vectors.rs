//! The generic nodes that build, split and join vectors.

use super::{Lowering, Outcome};
use crate::graph::{NodeId, Op, Operation, Type};

impl Lowering<'_, '_> {
    pub(super) fn vector(&mut self) -> Outcome<Option<Vec<NodeId>>> {
        let Some((ty, element)) = self.result_types()?.first().and_then(|ty| Some((ty.clone(), ty.element()?))) else {
            return Ok(None);
        };
        // An integer that is wider than its lane is truncated.
        let fitted = |this: &mut Self, value| this.resize(value, element, "");
        Ok(Some(vec![match self.node().opcode {
            "BUILD_VECTOR" => {
                let lanes = self.operands().into_iter().map(|lane| fitted(self, lane)).collect::<Outcome<_>>()?;
                self.graph.join(lanes, ty)?
            }
            "concat_vectors" => self.graph.join(self.operands(), ty)?,
            "scalar_to_vector" => {
                let [value] = self.exactly()?;
                let rest = if self.target.release.unset_dag_lanes_are_poison() { Op::Poison } else { Op::Undef };
                let (value, rest) = (fitted(self, value)?, self.graph.leaf(rest, ty));
                self.graph.splice(rest, 0, value)?
            }
            "extract_subvector" => {
                let [whole, _] = self.exactly()?;
                self.graph.slice(whole, self.start(1, self.node().types[0])?, ty)?
            }
            "insert_subvector" => {
                let [whole, part, _] = self.exactly()?;
                self.graph.splice(whole, self.start(2, self.dag.type_of(self.value_uses()[1]))?, part)?
            }
            "extract_vector_elt" => {
                let [whole, index] = self.exactly()?;
                let lane =
                    self.apply("llvm.extractelement", &[], &[whole, index], Type::Scalar(self.element_of(whole)))?;
                // LLVM counts on the instruction that gets selected for these.
                let is_unsigned =
                    matches!(self.dag.opcode_of(self.value_uses()[0]), "AArch64ISD::UMAXV" | "AArch64ISD::UMINV");
                self.resize(lane, element, if is_unsigned { "isd.zero_extend" } else { "isd.any_extend" })?
            }
            "insert_vector_elt" => {
                let [whole, value, index] = self.exactly()?;
                let value = fitted(self, value)?;
                match self.number(2).ok().and_then(|at| usize::try_from(at).ok()).filter(|&at| at < ty.lane_count()) {
                    Some(at) => self.graph.splice(whole, at, value)?,
                    None => self.apply("llvm.insertelement", &[], &[whole, value, index], ty)?,
                }
            }
            "vector_shuffle" => {
                let lanes = 2 * ty.lane_count() as i128;
                let index = |text: &str| {
                    if text == "u" { Some(-1) } else { text.parse().ok().filter(|at| (-1..lanes).contains(at)) }
                };
                let numbers = self
                    .node()
                    .bracketed()
                    .split(',')
                    .map(index)
                    .collect::<Option<_>>()
                    .ok_or_else(|| self.malformed())?;
                let shuffle = Operation { numbers, ..Operation::named("isd.vector_shuffle") };
                self.graph.apply(shuffle, self.operands(), ty)?
            }
            "vscale" => self.graph.constant(ty, self.number(0)?.wrapping_mul(self.variant.vscale.into())),
            _ => return Ok(None),
        }]))
    }

    /// The first lane of a part of type `part`. A scalable part's index is scaled too.
    fn start(&self, position: usize, part: &str) -> Outcome<usize> {
        let index = u32::try_from(self.number(position)?).map_err(|_| self.malformed())?;
        Ok(index as usize * if part.starts_with("nx") { self.variant.vscale as usize } else { 1 })
    }
}
