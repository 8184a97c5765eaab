//! Atomic accesses and fences. An update is known by the value that it leaves for the one that it finds.

use super::control::{ACCUMULATORS, Left};
use super::events::Nature;
use super::remainder::Topic;
use super::{Lowering, Outcome};
use crate::builder::one_type;
use crate::graph::{NodeId, Scalar, Type};
use crate::read::dag::constants::{value_type, width};
use crate::read::dag::memory_operand::MemoryOperand;
use crate::read::dag::target::Architecture;

const SEQUENTIALLY_CONSISTENT: i128 = 7;
const SINGLE_THREAD: i128 = 0;
const FULL_FENCE: &str = "the full fence";
const COMPILER_FENCE: &str = "the fence for the compiler alone";

/// The operation that combines the old value with the operand.
fn combiner(opcode: &str) -> Option<String> {
    let name = opcode.strip_prefix("AtomicLoad").or_else(|| opcode.strip_prefix("X86ISD::L"))?.to_lowercase();
    match &*name {
        "add" | "sub" | "and" | "or" | "xor" | "umin" | "umax" | "fadd" | "fsub" | "nand" | "clr" => {
            Some(format!("isd.{name}"))
        }
        "min" | "max" => Some(format!("isd.s{name}")),
        _ => None,
    }
}

impl Lowering<'_, '_> {
    pub(super) fn atomic(&mut self) -> Outcome<Option<Vec<NodeId>>> {
        if let Some(label) = self.fence()? {
            self.event(label, Nature::Fence, true)?;
            if self.node().opcode == "AtomicFence" {
                self.keep(Topic::Fences, format!("{} {}", self.number(0)?, self.number(1)?));
            }
            return Ok(Some(self.result_types()?.into_iter().map(|ty| self.receive("the result", ty)).collect()));
        }
        let Some(operand) = MemoryOperand::of(self.node()) else { return Ok(None) };
        let (opcode, uses, values) = (self.node().opcode, self.value_uses(), self.operands());
        let Some(size) = operand.size.filter(|size| (1..=16).contains(size) && !uses.is_empty()) else {
            return Ok(None);
        };
        let is_known = matches!(opcode, "AtomicLoad" | "AtomicStore" | "AtomicSwap" | "X86ISD::LCMPXCHG_DAG")
            || opcode.starts_with("AtomicCmpSwap")
            || combiner(opcode).is_some();
        let has_direction = (operand.loads, operand.stores) == (opcode != "AtomicStore", opcode != "AtomicLoad");
        let has_size = |(_, name)| value_type(name, 1).is_some_and(|ty| u64::from(width(&ty)) == 8 * size);
        if !is_known || !has_direction || !operand.conversion().is_none_or(has_size) {
            return Ok(None);
        }
        let pointer_at = usize::from(opcode == "AtomicStore" && self.target.release.atomic_store_has_value_first());
        let place = self.place_of(*uses.get(pointer_at).ok_or_else(|| self.malformed())?, &operand)?;
        let found = self.visible_access(&place, size as u32, &operand)?;
        let narrow = Scalar::Int(8 * size as u32);
        let old = self.as_integer(found)?;
        self.claim_range(&operand, old);
        let argument = |this: &mut Self, value: Option<&NodeId>| {
            let bits = this.as_integer(*value.ok_or_else(|| this.malformed())?)?;
            this.resize(bits, narrow, "")
        };
        let mut results = Vec::new();
        let new = match opcode {
            "AtomicLoad" => None,
            "AtomicStore" | "AtomicSwap" => Some(argument(self, values.get(1 - pointer_at))?),
            "X86ISD::LCMPXCHG_DAG" => {
                let expected =
                    self.arguments()?.into_iter().find(|(name, _)| ACCUMULATORS.contains(name)).map(|(_, value)| value);
                let [expected, new] = [argument(self, expected.as_ref())?, argument(self, values.get(1))?];
                let flags = self.apply("x86.CMP", &[], &[expected, old], Type::int(32))?;
                self.control.left.insert(self.id, Left::WithFlags(old, flags));
                Some(self.exchange(old, expected, new)?.0)
            }
            "AtomicCmpSwap" | "AtomicCmpSwapWithSuccess" => {
                let [expected, new] = [argument(self, values.get(1))?, argument(self, values.get(2))?];
                // Without Zacas, the whole register is compared.
                if self.is_after
                    && self.target.architecture == Architecture::RiscV
                    && self.width_of(values[1]) > narrow.width()
                {
                    let extended = self.resize(expected, self.element_of(values[1]), "isd.sign_extend")?;
                    let is_extended = self.compare("eq", extended, values[1])?;
                    self.limit(is_extended, "the expected value is sign-extended");
                }
                let (new, succeeds) = self.exchange(old, expected, new)?;
                let flag = self.result_types()?.get(1).cloned();
                results.extend(flag.map(|ty| self.widen_boolean(succeeds, ty, false)).transpose()?);
                Some(new)
            }
            _ if let Some(name) = opcode.strip_prefix("X86ISD::L") => {
                let (by, both) = (argument(self, values.get(1))?, one_type(&[Type::Scalar(narrow), Type::int(32)]));
                let both = self.apply(&format!("x86.{name}"), &[], &[old, by], both)?;
                let both = self.graph.results(both);
                results.push(both[1]);
                Some(both[0])
            }
            _ => {
                let by = *values.get(1).ok_or_else(|| self.malformed())?;
                let by = if matches!(self.element_of(by), Scalar::Float(_)) { by } else { argument(self, Some(&by))? };
                let old = self.cast(old, self.graph.type_of(by))?;
                Some(self.binary(&combiner(opcode).unwrap_or_default(), old, by)?)
            }
        };
        if let Some(new) = new {
            let new = self.encode_bytes(new)?;
            self.visible_store(&place, new)?;
        }
        if let Some(ty) = self.result_types()?.first().filter(|_| opcode.starts_with("Atomic")) {
            results.insert(0, self.found_value(old, ty.clone(), &operand)?);
        }
        Ok(Some(results))
    }

    /// What a compare-and-swap leaves, and whether it succeeds.
    fn exchange(&mut self, old: NodeId, expected: NodeId, new: NodeId) -> Outcome<(NodeId, NodeId)> {
        let succeeds = self.compare("eq", old, expected)?;
        self.show("the success", succeeds);
        Ok((self.select(succeeds, new, old)?, succeeds))
    }

    /// A narrow value fills its register in the target's way, unless the node says another.
    fn found_value(&mut self, old: NodeId, ty: Type, operand: &MemoryOperand) -> Outcome<NodeId> {
        let usual = if self.target.architecture == Architecture::RiscV { "sext" } else { "zext" };
        let extension = match operand.conversion().map_or(usual, |(how, _)| how) {
            "sext" => "isd.sign_extend",
            "zext" => "isd.zero_extend",
            _ => "isd.any_extend",
        };
        let bits = self.resize(old, Scalar::Int(width(&ty)), extension)?;
        self.cast(bits, ty)
    }

    /// x86 orders all but a store before a load by itself, so its weaker fences need no instruction.
    fn fence(&self) -> Outcome<Option<String>> {
        let is_x86 = self.target.architecture == Architecture::X86;
        let is_on_stack =
            || self.node().operands.first().is_some_and(|base| self.dag.nodes[base.node].details == "$rsp");
        Ok(Some(match self.node().opcode {
            "AtomicFence" => match (self.number(0)?, self.number(1)?) {
                (_, SINGLE_THREAD) => COMPILER_FENCE.into(),
                (SEQUENTIALLY_CONSISTENT, _) => FULL_FENCE.into(),
                _ if is_x86 => COMPILER_FENCE.into(),
                (ordering, scope) => format!("the fence of ordering {ordering} in scope {scope}"),
            },
            "MemBarrier" | "MEMBARRIER" | "X86ISD::MEMBARRIER" => COMPILER_FENCE.into(),
            "X86ISD::MFENCE" | "llvm.x86.sse2.mfence" => FULL_FENCE.into(),
            // A locked `or` of zero into the stack.
            "OR32mi8Locked" if is_on_stack() && self.number(5).is_ok_and(|bits| bits == 0) => FULL_FENCE.into(),
            _ => return Ok(None),
        }))
    }
}
