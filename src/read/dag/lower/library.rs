//! The routines that legalisation calls in place of nodes, as those nodes again.

use super::control::{Left, is_call, is_tail_call};
use super::symbols::{Reference, reference};
use super::{Lowering, Outcome};
use crate::graph::{Operation, Scalar, Type};
use crate::read::c_library::{CType, Function, Integer, Precision, Signature};
use crate::read::dag::constants::{value_type, width};
use crate::read::dag::syntax::{Dag, Node};
use crate::read::dag::target::{Abi, Architecture};
use crate::verdict::DagGap;
use regex_lite::Regex;
use std::sync::LazyLock;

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
    let function = Function::named(name)?;
    let type_of = |ty: &CType| match (ty, function.precision) {
        (CType::Real, Precision::Float) => value_type("f32", 1),
        (CType::Real, Precision::Double) => value_type("f64", 1),
        (CType::Real, Precision::LongDouble | Precision::Float128) => value_type("f128", 1),
        (CType::Integer(Integer::Int), _) => Some(Type::int(32)),
        (CType::Integer(Integer::LongLong), _) => Some(Type::int(64)),
        _ => None,
    };
    let Signature { parameters, result, .. } = &function.row.signature;
    let parameters = parameters.iter().map(type_of).collect::<Option<_>>()?;
    Some(Routine { opcode: function.node()?, parameters, result: type_of(result)? })
}

/// What `node` calls, if that is a routine that the back end chose itself and all its arguments are in registers.
pub fn routine_called(dag: &Dag, node: &Node) -> Option<Routine> {
    let name = match callee(dag, node)? {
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

/// The name of the routine that a call of a symbol calls.
fn callee<'a>(dag: &Dag<'a>, node: &Node) -> Option<&'a str> {
    let symbol = &dag.nodes[node.operands.get(1).filter(|_| is_call(node))?.node];
    let is_routine = symbol.plain_opcode() == "ExternalSymbol" && reference(node, 1, symbol) == Reference::Address;
    symbol.details.split('\'').nth(1).filter(|_| is_routine)
}

impl Lowering<'_, '_> {
    /// Says whether the current call was of a known routine.
    pub(super) fn library_call(&mut self) -> Outcome<bool> {
        let Some((routine, name)) = routine_called(self.dag, self.node()).zip(callee(self.dag, self.node())) else {
            return Ok(false);
        };
        // On x86, and on Apple's systems and Windows, `long double` is not the 128-bit format.
        let is_long_double = Function::named(name).is_some_and(|function| function.precision == Precision::LongDouble);
        let is_other_system = matches!(self.target.abi, Some(Abi::Apple | Abi::Windows));
        if is_long_double && (self.target.architecture == Architecture::X86 || is_other_system) {
            return Ok(false);
        }
        if self.target.big_endian {
            return Err(self.refuse("a library call on a big-endian target"));
        }
        let convention = self.convention(name)?;
        let arguments = self.passed(convention, &routine.parameters)?;
        let operation = Operation::named(&format!("isd.{}", routine.opcode));
        let result = match self.graph.apply(operation, arguments.clone(), routine.result.clone()) {
            Ok(result) => result,
            Err(_) => self.uninterpreted(&routine.opcode, arguments.clone(), routine.result.clone(), false),
        };
        if routine.parameters.iter().chain([&routine.result]).any(|ty| matches!(ty.element(), Some(Scalar::Float(_)))) {
            self.keep_between_calls(name);
        }
        let result = self.constrain_routine(&routine.opcode, &arguments, result)?;
        self.control.left.insert(self.id, Left::Result(result, convention));
        if is_tail_call(self.node()) {
            self.return_result(result)?;
        }
        Ok(true)
    }

    /// A routine that is chained to calls may stand for a constrained operation that an earlier stage had.
    fn keep_between_calls(&mut self, name: &str) {
        let (position, routines) = (self.order.position(self.id), &mut self.shared.routines);
        if !self.is_after {
            return routines.push((name.into(), position));
        }
        let mut olds = routines.iter().filter(|(own, _)| own == name).peekable();
        if olds.peek().is_some() && !olds.any(|(_, old)| old.includes(position)) {
            self.graph.note_gap(DagGap::MovedRoutine(name.into()));
        }
    }
}
