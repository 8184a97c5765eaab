//! Constrained float operations, which read the rounding mode and raise exceptions.
//!
//! A block that has any is checked twice. In the default environment they are the plain operations, and a mismatch
//! refutes. In any environment they are unknown functions of their operands and of the mode, which each call may
//! change, and the exceptions that they raise between two calls are an output.

use super::order::Position;
use super::{Lowering, Outcome};
use crate::graph::{Basis, NodeId, Scalar, Type};
use crate::read::dag::syntax::Node;

/// The rounding mode has no effect on their results.
const EXACT: &[&str] = &[
    "fsetcc",
    "fsetccs",
    "FCMP",
    "FCMPS",
    "FCMPE",
    "fp_to_sint",
    "fp_to_uint",
    "fp_extend",
    "fceil",
    "ffloor",
    "ftrunc",
    "fround",
    "froundeven",
    "lround",
    "llround",
    "fminnum",
    "fmaxnum",
    "fminimum",
    "fmaximum",
];
/// The comparisons that raise what `fsetcc` raises, and those that raise what `fsetccs` does.
const QUIET: &[&str] = &["fsetcc", "FCMP"];
const SIGNALLING: &[&str] = &["fsetccs", "FCMPS", "FCMPE"];
const EXCEPTIONS: Type = Type::int(8);
const MODE: Type = Type::int(32);

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Environment {
    Default,
    Any,
}

/// The operation that `node` is the constrained form of.
pub fn constrained<'a>(node: &Node<'a>) -> Option<&'a str> {
    node.opcode.strip_prefix("strict_").or(node.opcode.split_once("ISD::STRICT_").map(|(_, name)| name))
}

impl Lowering<'_, '_> {
    /// The results of the current node, which is the constrained form of `name`, given those of the plain form.
    pub(super) fn constrain(&mut self, name: &str, plain: Vec<NodeId>) -> Outcome<Vec<NodeId>> {
        let raises = !self.node().flags.contains(&"nofpexcept");
        if self.variant.environment == Environment::Default {
            if raises || !EXACT.contains(&name) {
                self.require_same_calls_around();
            }
            return Ok(plain);
        }
        let (operands, ty) = (self.operands(), self.ty()?);
        if raises {
            match [QUIET, SIGNALLING].into_iter().find(|family| family.contains(&name)) {
                Some(family) => self.raise(family[0], &operands[..operands.len().min(2)])?,
                None => self.raise(&format!("{name} {}", ty.element().map_or(0, Scalar::width)), &operands)?,
            }
        }
        if EXACT.contains(&name) {
            return Ok(plain);
        }
        let result = self.in_any_mode(name, &operands, ty)?;
        Ok(vec![self.assuming(result, true)?])
    }

    /// The same for a library routine that stands for the operation `name`.
    pub(super) fn constrain_routine(&mut self, name: &str, arguments: &[NodeId], plain: NodeId) -> Outcome<NodeId> {
        let has_floats = arguments.iter().chain([&plain]).any(|&it| matches!(self.element_of(it), Scalar::Float(_)));
        if self.variant.environment == Environment::Default || !has_floats {
            return Ok(plain);
        }
        self.raise(&format!("{name} {}", self.width_of(plain)), arguments)?;
        if EXACT.contains(&name) { Ok(plain) } else { self.in_any_mode(name, arguments, self.graph.type_of(plain)) }
    }

    /// For each lane, a function of that lane of each operand and of the mode. A target's node may mix its lanes.
    fn applications(&mut self, name: &str, operands: &[NodeId], ty: &Type) -> Outcome<Vec<NodeId>> {
        let mode = self.input(format!("the floating-point mode {}", self.order.position(self.id)), MODE);
        let lanes = operands.iter().map(|&operand| self.lanes_in(operand)).max().unwrap_or(1);
        if lanes == 1 || self.node().opcode.contains("ISD::") {
            return Ok(vec![self.uninterpreted(name, [operands, &[mode]].concat(), ty.clone(), false)]);
        }
        let element = Type::Scalar(ty.element().ok_or_else(|| self.malformed())?);
        let lane = |at| {
            let own = operands.iter().map(|&it| self.graph.lane(it, if self.lanes_in(it) == 1 { 0 } else { at }));
            let own = own.chain([Ok(mode)]).collect::<Outcome<_>>()?;
            Ok(self.uninterpreted(name, own, element.clone(), false))
        };
        (0..lanes).map(lane).collect()
    }

    fn in_any_mode(&mut self, name: &str, operands: &[NodeId], ty: Type) -> Outcome<NodeId> {
        let parts = self.applications(&format!("strict_{name}"), operands, &ty)?;
        self.graph.join(parts, ty)
    }

    fn raise(&mut self, name: &str, operands: &[NodeId]) -> Outcome<()> {
        let position = self.order.position(self.id);
        for raised in self.applications(&format!("strict_{name} exceptions"), operands, &EXCEPTIONS)? {
            let earlier = self.exceptions.get(&position).copied();
            let all = earlier.map_or(Ok(raised), |earlier| self.binary("isd.or", earlier, raised))?;
            self.exceptions.insert(position, all);
        }
        Ok(())
    }

    pub(super) fn show_exceptions(&mut self) {
        for (position, raised) in std::mem::take(&mut self.exceptions) {
            self.output(format!("the exceptions raised {position}"), raised);
        }
    }

    /// One that is where `before` has none has moved past a call, which may set the mode or read the exceptions.
    fn require_same_calls_around(&mut self) {
        let (position, olds) = (self.order.position(self.id), &mut self.shared.constrained);
        if !self.is_after {
            return olds.push(position);
        }
        let has_same_calls = olds.first().is_some_and(|old: &Position| old.barriers == position.barriers);
        if has_same_calls && !olds.iter().any(|old| old.includes(position)) {
            self.claim(format!("`{}` {position}", self.node().opcode), Basis::Shown, Vec::new());
        }
    }
}
