//! The routines that legalisation calls in place of nodes, as those nodes again.

use super::control::{Left, is_call, is_tail_call};
use super::{Lowering, Outcome};
use crate::graph::{NodeId, Operation, Scalar, Type};
use crate::read::dag::constants::{value_type, width};
use crate::read::dag::syntax::{Dag, Node};
use crate::read::dag::target::Architecture;
use regex_lite::Regex;
use std::sync::LazyLock;

/// The C library's names, less `f` or `l`, with their numbers of arguments. The node has an `f` in front.
const MATHS: &[(&str, usize)] = &[
    ("ceil", 1),
    ("floor", 1),
    ("trunc", 1),
    ("round", 1),
    ("roundeven", 1),
    ("rint", 1),
    ("nearbyint", 1),
    ("sqrt", 1),
    ("cbrt", 1),
    ("sin", 1),
    ("cos", 1),
    ("tan", 1),
    ("asin", 1),
    ("acos", 1),
    ("atan", 1),
    ("sinh", 1),
    ("cosh", 1),
    ("tanh", 1),
    ("exp", 1),
    ("exp2", 1),
    ("exp10", 1),
    ("log", 1),
    ("log2", 1),
    ("log10", 1),
    ("pow", 2),
    ("atan2", 2),
];

const ODD_REGISTERS: &str = "a library call with this use of registers";

#[derive(Clone, Copy)]
enum Class {
    Integer,
    Float,
}

pub struct Routine {
    opcode: String,
    parameters: Vec<Type>,
    result: Type,
}

/// The type that the compiler's runtime library writes with these two letters.
fn mode(letters: &str) -> Option<Type> {
    let names = [
        ("hf", "f16"),
        ("bf", "bf16"),
        ("sf", "f32"),
        ("df", "f64"),
        ("tf", "f128"),
        ("si", "i32"),
        ("di", "i64"),
        ("ti", "i128"),
    ];
    value_type(names.iter().find(|(own, _)| *own == letters)?.1, 1)
}

fn runtime_routine(name: &str) -> Option<Routine> {
    static NAME: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r"^__([a-z]+?)([hbsdt][fi])([hbsdt][fi])?[23]?$").expect("it is valid"));
    let parts = NAME.captures(name)?;
    let (first, second) = (mode(&parts[2])?, parts.get(3).and_then(|letters| mode(letters.as_str())));
    let is_float = parts[2].ends_with('f');
    let routine = |opcode: &str, parameters: &[&Type], result: &Type| {
        Some(Routine {
            opcode: opcode.into(),
            parameters: parameters.iter().copied().cloned().collect(),
            result: result.clone(),
        })
    };
    let binary = |opcode: &str| routine(opcode, &[&first, &first], &first);
    let shift = |opcode| routine(opcode, &[&first, &Type::int(32)], &first);
    let comparison = |opcode| routine(opcode, &[&first, &first], &Type::int(32));
    let conversion = |opcode| routine(opcode, &[&first], second.as_ref()?);
    match &parts[1] {
        verb @ ("add" | "sub" | "mul" | "div") if is_float => binary(&format!("f{verb}")),
        verb @ ("mul" | "udiv") => binary(verb),
        "div" => binary("sdiv"),
        "mod" => binary("srem"),
        "umod" => binary("urem"),
        "ashl" => shift("shl"),
        "lshr" => shift("srl"),
        "ashr" => shift("sra"),
        "powi" => shift("fpowi"),
        "eq" | "ne" | "lt" | "le" => comparison("runtime-compare-high"),
        "gt" | "ge" => comparison("runtime-compare-low"),
        "unord" => comparison("runtime-unordered"),
        "extend" => conversion("fp_extend"),
        "trunc" => conversion("runtime-round"),
        "fix" => conversion("fp_to_sint"),
        "fixuns" => conversion("fp_to_uint"),
        "float" => conversion("sint_to_fp"),
        "floatun" => conversion("uint_to_fp"),
        _ => None,
    }
}

fn maths_routine(name: &str) -> Option<Routine> {
    [("", "f64"), ("f", "f32"), ("l", "f128"), ("f128", "f128")].into_iter().find_map(|(suffix, ty)| {
        let (stem, ty) = (name.strip_suffix(suffix)?, value_type(ty, 1)?);
        let (opcode, count) = match stem {
            "fmod" => ("frem".into(), 2),
            "fmin" | "fmax" => (format!("{stem}num"), 2),
            "fma" => (stem.into(), 3),
            "ldexp" => {
                return Some(Routine {
                    opcode: "fldexp".into(),
                    parameters: vec![ty.clone(), Type::int(32)],
                    result: ty,
                });
            }
            "llround" | "llrint" => {
                return Some(Routine { opcode: stem.into(), parameters: vec![ty], result: Type::int(64) });
            }
            _ => (format!("f{stem}"), MATHS.iter().find(|(own, _)| *own == stem)?.1),
        };
        Some(Routine { opcode, parameters: vec![ty.clone(); count], result: ty })
    })
}

/// What `node` calls, if that is a routine that the back end chose itself and all its arguments are in registers.
pub fn routine_called(dag: &Dag, node: &Node) -> Option<Routine> {
    let callee = &dag.nodes[node.operands.get(1).filter(|_| is_call(node))?.node];
    let name = match callee.details.split('\'').nth(1).filter(|_| callee.plain_opcode() == "ExternalSymbol")? {
        "__gnu_h2f_ieee" => "__extendhfsf2",
        "__gnu_f2h_ieee" => "__truncsfhf2",
        name => name,
    };
    let routine = runtime_routine(name).or_else(|| maths_routine(name))?;
    let registers = node.operands.iter().filter(|&&operand| dag.opcode_of(operand) == "Register");
    let mut widths = registers.map(|&register| value_type(dag.type_of(register), 1).map_or(0, |ty| width(&ty)));
    let mut is_passed = |ty: &Type| {
        (&mut widths)
            .scan(0, |sum, next| {
                *sum += next;
                Some(*sum)
            })
            .any(|sum| sum >= width(ty))
    };
    (routine.parameters.iter().all(&mut is_passed) && widths.next().is_none()).then_some(routine)
}

impl Lowering<'_, '_> {
    /// Says whether the current call was of a known routine.
    pub(super) fn library_call(&mut self) -> Outcome<bool> {
        let Some(routine) = routine_called(self.dag, self.node()) else { return Ok(false) };
        let callee = self.dag.nodes[self.node().operands[1].node].details;
        // On x86, `long double` is not the 128-bit format.
        let is_long_double =
            callee.contains("l'") && routine.parameters.iter().any(|ty| width(ty) == 128) && !callee.contains("'__");
        if is_long_double && self.target.architecture == Architecture::X86 {
            return Ok(false);
        }
        if self.target.big_endian {
            return Err(self.refuse("a library call on a big-endian target"));
        }
        let set = self.arguments()?;
        let listed = self.node().operands.iter().filter(|&&operand| self.dag.opcode_of(operand) == "Register");
        let registers =
            listed.map(|operand| set.iter().find(|(name, _)| *name == self.dag.nodes[operand.node].details));
        let registers: Vec<_> = registers.collect::<Option<_>>().ok_or_else(|| self.malformed())?;
        let (mut registers, mut used, mut arguments) = (registers.into_iter(), [0, 0], Vec::new());
        for ty in routine.parameters {
            let mut parts: Option<NodeId> = None;
            while parts.is_none_or(|bits| self.width_of(bits) < width(&ty)) {
                let &(name, value) = registers.next().ok_or_else(|| self.malformed())?;
                let (class, at) = self.register_for(&ty, name, ["di", "si", "dx", "cx"])?;
                if at != std::mem::replace(&mut used[class as usize], at + 1) {
                    return Err(self.refuse(ODD_REGISTERS));
                }
                let high = self.as_integer(value)?;
                let pair = |low| self.apply("isd.build_pair", &[], &[low, high], Type::int(2 * self.width_of(high)));
                parts = Some(parts.map(pair).transpose()?.unwrap_or(high));
            }
            let bits = parts.expect("there is a register");
            arguments.push(match ty {
                // RISC-V passes a word sign-extended, and the routine may count on that.
                Type::Scalar(Scalar::Int(32))
                    if self.target.architecture == Architecture::RiscV && self.width_of(bits) > 32 =>
                {
                    self.apply("isd.truncate", &["nsw"], &[bits], ty)?
                }
                _ => self.resize(bits, ty.element().ok_or_else(|| self.malformed())?, "")?,
            });
        }
        let operation = Operation::named(&format!("isd.{}", routine.opcode));
        let result = match self.try_apply(operation, &arguments, routine.result.clone()) {
            Some(result) => result,
            None => self.uninterpreted(&routine.opcode, arguments, routine.result, false),
        };
        self.control.left.insert(self.id, Left::Result(result));
        if is_tail_call(self.node()) {
            self.return_result(result)?;
        }
        Ok(true)
    }

    /// The class of a register that holds some of a `ty`, and its position among those of the convention. x86's integer
    /// registers are known by how their names end.
    fn register_for<const N: usize>(&self, ty: &Type, name: &str, endings: [&str; N]) -> Outcome<(Class, u32)> {
        let number = || name.trim_start_matches(|it: char| !it.is_ascii_digit()).split('_').next()?.parse::<u32>().ok();
        let (is_float, at) = match self.target.architecture {
            Architecture::X86 if name.starts_with("$xmm") => (true, number()),
            Architecture::X86 => (false, endings.iter().position(|end| name.ends_with(end)).map(|at| at as u32)),
            Architecture::AArch64 => (!name.starts_with("$w") && !name.starts_with("$x"), number()),
            Architecture::RiscV => (name.starts_with("$f"), number().and_then(|number| number.checked_sub(10))),
            Architecture::Other => (false, None),
        };
        // Where halves go has changed over time, and RISC-V has conventions without float registers.
        let fits = match ty.element() {
            Some(Scalar::Float(_)) => is_float || width(ty) == 16 || self.target.architecture == Architecture::RiscV,
            _ => !is_float,
        };
        let class = if is_float { Class::Float } else { Class::Integer };
        Ok((class, at.filter(|_| fits).ok_or_else(|| self.refuse(ODD_REGISTERS))?))
    }

    /// What the register `name` holds of a routine's result.
    pub(super) fn part_of_result(&mut self, result: NodeId, name: &str, ty: Type) -> Outcome<NodeId> {
        let earlier = self.register_for(&self.type_of(result), name, ["ax", "dx"])?.1.saturating_mul(width(&ty));
        if earlier >= self.width_of(result) {
            return Err(self.refuse(ODD_REGISTERS));
        }
        if self.type_of(result) == ty {
            return Ok(result);
        }
        // RISC-V keeps integers sign-extended, and a comparison's result fills its register everywhere.
        let is_integer = matches!(self.element_of(result), Scalar::Int(_));
        let extension = if is_integer { "isd.sign_extend" } else { "isd.any_extend" };
        let bits = self.as_integer(result)?;
        let whole = self.resize(bits, Scalar::Int(self.width_of(bits).max(earlier + width(&ty))), extension)?;
        let distance = self.constant(Type::int(32), earlier.into());
        let part = self.binary("isd.srl", whole, distance)?;
        let part = self.resize(part, Scalar::Int(width(&ty)), "")?;
        self.cast(part, ty)
    }

    /// A tail call returns its result in the first register of its class, as the other side's return names it.
    fn return_result(&mut self, result: NodeId) -> Outcome<()> {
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
            self.doubt("the registers in which this routine returns its result are not known");
        }
        self.return_with(vec![(name, result)])
    }
}
