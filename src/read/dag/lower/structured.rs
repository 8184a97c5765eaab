//! The targets' own nodes and intrinsics that access memory.

use super::{Lowering, Outcome};
use crate::graph::{NodeId, Scalar, Type};
use crate::read::dag::constants::width;
use crate::read::dag::memory_operand::MemoryOperand;
use regex_lite::Regex;
use std::sync::LazyLock;

/// How AArch64's `ldN` and `stN` lay N vectors out in memory.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Layout {
    Interleaved,
    Consecutive,
    /// One lane of each.
    Lane,
    /// One element for all lanes of each.
    Replicated,
}

fn structure(opcode: &str) -> Option<(usize, Layout)> {
    static NAME: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r"^(?:llvm\.aarch64\.neon\.(?:ld|st)|AArch64ISD::(?:LD|ST))(1x)?([1-4])(lane|LANE|r|DUP)?(?:post)?$")
            .expect("it is valid")
    });
    let parts = NAME.captures(opcode)?;
    let layout = match parts.get(3).map(|suffix| suffix.as_str()) {
        Some("lane" | "LANE") => Layout::Lane,
        Some(_) => Layout::Replicated,
        None if parts.get(1).is_some() => Layout::Consecutive,
        None => Layout::Interleaved,
    };
    Some((parts[2].parse().ok()?, layout))
}

impl Lowering<'_, '_> {
    pub(super) fn structured(&mut self) -> Outcome<Option<Vec<NodeId>>> {
        let (opcode, uses) = (self.node().opcode, self.value_uses());
        let Some(operand) = MemoryOperand::of(self.node()).or(self.node().has_chain().then(MemoryOperand::unstated))
        else {
            return Ok(None);
        };
        let is_x86 = |name: &str| {
            opcode
                .strip_prefix("llvm.x86.")
                .and_then(|rest| rest.split_once('.'))
                .is_some_and(|(set, rest)| set != "avx512" && !operand.is_event() && rest.starts_with(name))
        };
        Ok(Some(match (opcode, &uses[..]) {
            ("X86ISD::VBROADCAST_LOAD" | "X86ISD::SUBV_BROADCAST_LOAD" | "X86ISD::VZEXT_LOAD", &[pointer]) => {
                let (ty, place) = (self.ty()?, self.place_of(pointer, &operand)?);
                let part = self.part_stated(&operand, &ty)?;
                let first = self.load_as_stated(&place, part.clone(), &operand)?;
                let rest = if opcode.ends_with("VZEXT_LOAD") { self.graph.constant(part.clone(), 0) } else { first };
                let mut parts = vec![rest; (width(&ty) / width(&part)) as usize];
                parts[0] = first;
                let whole = Type::Vector(parts.len() as u32 * part.lane_count() as u32, self.element_of(first));
                let whole = self.graph.join(parts, whole)?;
                vec![self.cast(whole, ty)?]
            }
            ("X86ISD::VEXTRACT_STORE", &[_, pointer]) => {
                let (value, place) = (self.operands()[0], self.place_of(pointer, &operand)?);
                let all = self.encode_bytes(value)?;
                let low = self.graph.slice(all, 0, self.part_stated(&operand, &self.graph.type_of(all))?)?;
                self.store_as_stated(&place, low, &operand)?;
                Vec::new()
            }
            (_, &[pointer]) if is_x86("ldu.dq") => {
                let place = self.place_of(pointer, &operand)?;
                self.claim_extent(&place, width(&self.ty()?) / 8, &operand);
                let value = self.load_value(&place, self.ty()?)?;
                self.claim_range(&operand, value);
                vec![value]
            }
            (_, &[pointer, _] | &[pointer, _, _]) if is_x86("maskload") || is_x86("maskstore") => {
                let (values, start) = (self.operands(), self.place_of(pointer, &operand)?);
                let mask = self.mask(values[1])?;
                if let Some(&value) = values.get(2) {
                    let places = self.consecutive(&start, &self.graph.type_of(value), mask, &operand)?;
                    self.store_lanes(&places, value)?;
                    return Ok(Some(Vec::new()));
                }
                let (places, zeros) =
                    (self.consecutive(&start, &self.ty()?, mask, &operand)?, self.graph.constant(self.ty()?, 0));
                vec![self.load_lanes(&places, self.ty()?, &operand, mask, zeros)?]
            }
            (_, [_, _, _, _, _]) if is_x86("gather.") || opcode == "X86ISD::MGATHER" && !operand.is_event() => {
                let [mask_at, base_at, indices_at] = if opcode == "X86ISD::MGATHER" { [1, 2, 3] } else { [3, 1, 2] };
                let (values, start) = (self.operands(), self.place_of(uses[base_at], &operand.unaligned())?);
                if self.lanes_in(values[indices_at]) < self.lanes_in(values[mask_at]) {
                    return Ok(None);
                }
                let mask = self.mask(values[mask_at])?;
                let places = self.scattered(&start, values[indices_at], true, self.number(4)?, mask, &operand)?;
                vec![self.load_lanes(&places, self.ty()?, &operand, mask, values[0])?]
            }
            ("AArch64ISD::LDP" | "AArch64ISD::LDNP", &[pointer]) if !self.target.big_endian => {
                let (ty, place) = (self.ty()?, self.place_of(pointer, &operand)?);
                let both = self.load_as_stated(&place, doubled(&ty).ok_or_else(|| self.malformed())?, &operand)?;
                vec![self.graph.slice(both, 0, ty.clone())?, self.graph.slice(both, ty.lane_count(), ty)?]
            }
            ("AArch64ISD::STP" | "AArch64ISD::STNP", &[_, _, pointer]) if !self.target.big_endian => {
                let (halves, place) = (self.operands()[..2].to_vec(), self.place_of(pointer, &operand)?);
                let ty = doubled(&self.graph.type_of(halves[0])).ok_or_else(|| self.malformed())?;
                let both = self.graph.join(halves, ty)?;
                self.store_as_stated(&place, both, &operand)?;
                Vec::new()
            }
            _ if let Some((count, layout)) = structure(opcode) => {
                if opcode.ends_with("post") && uses.iter().any(|&operand| self.is_scratch(operand)) {
                    return Err(self.refuse("an indexed access to a temporary"));
                }
                self.structure(count, layout, &operand)?
            }
            _ => return Ok(None),
        }))
    }

    /// The type of the part of `whole` that a memory operand gives the size of.
    fn part_stated(&self, operand: &MemoryOperand, whole: &Type) -> Outcome<Type> {
        let bits = operand.size.and_then(|size| u32::try_from(size).ok()?.checked_mul(8));
        let bits =
            bits.filter(|&bits| bits > 0 && width(whole).is_multiple_of(bits)).ok_or_else(|| self.malformed())?;
        let lane = whole.element().filter(|lane| bits.is_multiple_of(lane.width())).unwrap_or(Scalar::Int(8));
        Ok(Type::Vector(bits / lane.width(), lane))
    }

    /// Operands: the vectors, if it stores or keeps lanes; the lane; the address; and the step, if it has one.
    fn structure(&mut self, count: usize, layout: Layout, operand: &MemoryOperand) -> Outcome<Vec<NodeId>> {
        let (uses, values) = (self.value_uses(), self.operands());
        let given = if operand.stores || layout == Layout::Lane { count } else { 0 };
        let (pointer_at, has_step) =
            (given + usize::from(layout == Layout::Lane), self.node().opcode.ends_with("post"));
        // A replicating load has a vector that it ignores.
        let pointer_at = pointer_at + usize::from(self.node().opcode == "AArch64ISD::LD1DUPpost" && uses.len() == 3);
        if uses.len() != pointer_at + 1 + usize::from(has_step) || !operand.loads && !operand.stores {
            return Err(self.malformed());
        }
        let ty = if given > 0 { self.graph.type_of(values[0]) } else { self.ty()? };
        let (lanes, element) = (ty.lane_count(), ty.element().ok_or_else(|| self.malformed())?);
        let chosen = if layout == Layout::Lane {
            usize::try_from(self.number(count)?).map_err(|_| self.malformed())?
        } else {
            0
        };
        // For each element in memory: its vector and its lane.
        let elements: Vec<(usize, usize)> = match layout {
            Layout::Interleaved => (0..count * lanes).map(|at| (at % count, at / count)).collect(),
            Layout::Consecutive => (0..count * lanes).map(|at| (at / lanes, at % lanes)).collect(),
            Layout::Lane | Layout::Replicated => (0..count).map(|at| (at, chosen)).collect(),
        };
        // The alignment printed is that of the vectors' type, which the instructions do not need.
        let place = self.place_of(uses[pointer_at], &operand.unaligned())?;
        let stored = Type::Vector(elements.len() as u32, element);
        let mut results = Vec::new();
        if operand.stores {
            let parts =
                elements.iter().map(|&(vector, lane)| self.graph.lane(values[vector], lane)).collect::<Outcome<_>>()?;
            let all = self.graph.join(parts, stored.clone())?;
            self.store_as_stated(&place, all, operand)?;
        } else {
            let all = self.load_as_stated(&place, stored.clone(), operand)?;
            for vector in 0..count {
                let kept = values.get(vector).copied().filter(|_| layout == Layout::Lane);
                let own = (0..elements.len()).filter(|&at| elements[at].0 == vector);
                let parts: Vec<_> = own.map(|at| self.graph.lane(all, at)).collect::<Outcome<_>>()?;
                results.push(match kept {
                    Some(kept) => self.graph.splice(kept, chosen, parts[0])?,
                    None if layout == Layout::Replicated => self.graph.join(vec![parts[0]; lanes], ty.clone())?,
                    None => self.graph.join(parts, ty.clone())?,
                });
            }
        }
        if has_step {
            // The zero register stands for the size of the access.
            results.push(match self.dag.opcode_of(uses[pointer_at + 1]) {
                "Register" => self.plus(values[pointer_at], (width(&stored) / 8).into())?,
                _ => self.binary("isd.add", values[pointer_at], values[pointer_at + 1])?,
            });
        }
        Ok(results)
    }
}

fn doubled(ty: &Type) -> Option<Type> {
    Some(Type::Vector(2 * ty.lane_count() as u32, ty.element()?))
}
