//! The C convention, by which the routines that legalisation calls take their arguments and give their results.

use super::control::is_tail_call;
use super::{Lowering, Outcome};
use crate::graph::{NodeId, Scalar, Type};
use crate::read::dag::constants::width;
use crate::read::dag::target::{Abi, Architecture};
use crate::verdict::{DagAssumption, DagDoubt, DagGap};

const ODD_REGISTERS: &str = "a library call with this use of registers";
/// The register masks of the C conventions, with the widest float that RISC-V's pass in a float register.
const MASKS: &[(&str, Option<u32>)] = &[
    ("CSR_32", None),
    ("CSR_64", None),
    ("CSR_AArch64_AAPCS", None),
    ("CSR_AArch64_AAPCS_SCS", None),
    ("CSR_Darwin_AArch64_AAPCS", None),
    ("CSR_ILP32_LP64", Some(0)),
    ("CSR_ILP32E_LP64E", Some(0)),
    ("CSR_ILP32F_LP64F", Some(32)),
    ("CSR_ILP32D_LP64D", Some(64)),
];

#[derive(Clone, Copy, PartialEq, Eq)]
enum Class {
    Integer,
    Float,
}

/// That of one call.
#[derive(Clone, Copy)]
pub struct Convention<'a> {
    callee: &'a str,
    /// The width of an integer register.
    word: u32,
    /// On RISC-V, if the dump shows it.
    widest_float: Option<u32>,
}

impl<'a> Lowering<'a, '_> {
    /// That of the current call, which must have what every call of a C function has and no more.
    pub(super) fn convention(&mut self, callee: &'a str) -> Outcome<Convention<'a>> {
        let (node, labels) = (self.node(), self.labels());
        let mask = match labels[..] {
            [mask] if mask.opcode == "RegisterMask" && mask.details.is_empty() => Some(None),
            [mask] if mask.opcode == "RegisterMask" => {
                MASKS.iter().find(|(name, _)| *name == mask.bracketed()).map(|&(_, widest)| widest)
            }
            [] if is_tail_call(node) => Some(None),
            _ => None,
        };
        let has_sequence = is_tail_call(node) || self.has_balanced_sequence()?;
        if mask.is_none() || !has_sequence || !self.immediates().is_empty() || !self.direct_operands(1).is_empty() {
            self.graph.note_gap(DagGap::Convention(callee.into()));
        }
        let word = self.operands().first().map(|&address| self.width_of(address)).ok_or_else(|| self.malformed())?;
        match (self.target.abi, self.target.architecture, word) {
            (Some(Abi::Windows), ..) => return Err(self.refuse("a library call on Windows")),
            (Some(Abi::I386), ..) | (_, Architecture::X86, ..64) => {
                return Err(self.refuse("a library call on 32-bit x86"));
            }
            (None, ..) => self.graph.assume(DagAssumption::SystemVConvention),
            _ => {}
        }
        Ok(Convention { callee, word, widest_float: mask.flatten() })
    }

    /// The arguments of the current call, from the registers that it lists.
    pub(super) fn passed(&mut self, convention: Convention, parameters: &[Type]) -> Outcome<Vec<NodeId>> {
        let set = self.arguments()?;
        let listed = self.node().operands.iter().filter(|&&operand| self.dag.opcode_of(operand) == "Register");
        let registers = listed.map(|it| set.iter().find(|(name, _)| *name == self.dag.nodes[it.node].details));
        let registers: Vec<_> = registers.collect::<Option<_>>().ok_or_else(|| self.malformed())?;
        let (mut registers, mut used, mut arguments) = (registers.into_iter(), [0, 0], Vec::new());
        for ty in parameters {
            let mut parts: Option<NodeId> = None;
            while parts.is_none_or(|bits| self.width_of(bits) < width(ty)) {
                let &(name, value) = registers.next().ok_or_else(|| self.malformed())?;
                let (class, at) = self.register_for(convention, ty, name, &["di", "si", "dx", "cx"])?;
                // Only whole integer registers hold a part of a value.
                let is_part = class == Class::Integer && self.width_of(value) == convention.word;
                let is_next = at == std::mem::replace(&mut used[class as usize], at + 1);
                if !is_next || !is_part && self.width_of(value) < width(ty) {
                    return Err(self.refuse(ODD_REGISTERS));
                }
                let high = self.as_integer(value)?;
                let pair = |low| self.apply("isd.build_pair", &[], &[low, high], Type::int(2 * self.width_of(high)));
                parts = Some(parts.map(pair).transpose()?.unwrap_or(high));
            }
            let bits = parts.expect("there is a register");
            // RISC-V passes a word sign-extended, and the routine may count on that.
            let is_extended = *ty == Type::int(32) && self.target.architecture == Architecture::RiscV;
            arguments.push(if is_extended && self.width_of(bits) > 32 {
                self.apply("isd.truncate", &["nsw"], &[bits], ty.clone())?
            } else {
                self.resize(bits, ty.element().ok_or_else(|| self.malformed())?, "")?
            });
        }
        Ok(arguments)
    }

    /// The class of a register that holds some of a `ty`, and its position among those of the convention. x86's integer
    /// registers are known by how their names end.
    fn register_for(
        &mut self,
        convention: Convention,
        ty: &Type,
        name: &str,
        endings: &[&str],
    ) -> Outcome<(Class, u32)> {
        let number = || name.trim_start_matches(|it: char| !it.is_ascii_digit()).split('_').next()?.parse::<u32>().ok();
        let (is_float, at) = match self.target.architecture {
            Architecture::X86 if name.starts_with("$xmm") => (true, number()),
            Architecture::X86 => (false, endings.iter().position(|end| name.ends_with(end)).map(|at| at as u32)),
            Architecture::AArch64 => (!name.starts_with("$w") && !name.starts_with("$x"), number()),
            Architecture::RiscV => (name.starts_with("$f"), number().and_then(|number| number.checked_sub(10))),
            Architecture::Other => (false, None),
        };
        let fits = match ty.element() {
            Some(Scalar::Float(_)) if self.target.architecture == Architecture::RiscV => {
                self.riscv_passes(convention, width(ty), is_float)
            }
            // GNU's conversions hold a half in an integer.
            Some(Scalar::Float(_)) => is_float || width(ty) == 16 && convention.callee.starts_with("__gnu_"),
            _ => !is_float,
        };
        let class = if is_float { Class::Float } else { Class::Integer };
        Ok((class, at.filter(|_| fits).ok_or_else(|| self.refuse(ODD_REGISTERS))?))
    }

    /// Whether a float of this width can be in a register of this class. That depends on the ABI, which only a register
    /// mask shows.
    fn riscv_passes(&mut self, convention: Convention, bits: u32, is_in_float_register: bool) -> bool {
        match (bits, convention.widest_float) {
            // Where halves go has changed over time.
            (16, _) => return true,
            (128.., _) => return !is_in_float_register,
            (_, Some(widest)) => return is_in_float_register == (bits <= widest),
            (_, None) => {}
        }
        // Type legalisation leaves no value of a format that the processor has no registers for.
        let format = format!("f{bits}");
        if is_in_float_register {
            self.graph.assume(DagAssumption::HardFloatConvention);
        } else if self.dag.nodes.iter().any(|node| node.types.contains(&&*format)) {
            self.graph.note_gap(DagGap::SoftFloatConvention(convention.callee.into()));
        }
        true
    }

    /// What the register `name` holds of a routine's result.
    pub(super) fn part_of_result(
        &mut self,
        convention: Convention,
        result: NodeId,
        name: &str,
        ty: Type,
    ) -> Outcome<NodeId> {
        let (class, at) = self.register_for(convention, &self.graph.type_of(result), name, &["ax", "dx"])?;
        let (room, size) = (if class == Class::Integer { convention.word } else { 128 }, self.width_of(result));
        let earlier = at.saturating_mul(room);
        if earlier >= size || width(&ty) > room {
            return Err(self.refuse(ODD_REGISTERS));
        }
        if self.graph.type_of(result) == ty {
            return Ok(result);
        }
        // Only RISC-V says what is above a result that does not fill its register.
        let is_integer = matches!(self.element_of(result), Scalar::Int(_));
        let is_extended = is_integer && self.target.architecture == Architecture::RiscV;
        let extension = if is_extended { "isd.sign_extend" } else { "isd.any_extend" };
        let bits = self.as_integer(result)?;
        let whole = self.resize(bits, Scalar::Int(size.max(earlier + width(&ty))), extension)?;
        let distance = self.graph.constant(Type::int(32), earlier.into());
        let part = self.binary("isd.srl", whole, distance)?;
        let part = self.resize(part, Scalar::Int(width(&ty)), "")?;
        self.cast(part, ty)
    }

    /// A tail call returns its result in the first register of its class, as the other side's return names it.
    pub(super) fn return_result(&mut self, result: NodeId) -> Outcome<()> {
        let is_float = matches!(self.element_of(result), Scalar::Float(_));
        let size = self.width_of(result);
        let name = match (self.target.architecture, is_float, size) {
            (Architecture::X86, true, _) => "$xmm0",
            (Architecture::X86, false, 32) => "$eax",
            (Architecture::X86, false, 64) => "$rax",
            (Architecture::AArch64, true, _) => ["$h0", "$s0", "$d0", "$q0"][size.ilog2() as usize - 4],
            (Architecture::AArch64, false, 32) => "$w0",
            (Architecture::AArch64, false, 64) => "$x0",
            (Architecture::RiscV, true, 32) => "$f10_f",
            (Architecture::RiscV, true, 64) => "$f10_d",
            _ => return Err(self.refuse("a tail call of a library routine with this result")),
        };
        let other_root = &self.other.nodes[self.other.root()];
        let returned = other_root.operands.iter().map(|operand| &self.other.nodes[operand.node]);
        if !is_tail_call(other_root) && returned.filter(|it| it.opcode == "Register").map(|it| it.details).ne([name]) {
            self.doubt(DagDoubt::ResultRegisters);
        }
        self.return_with(vec![(name, result)])
    }
}
