//! Floating-point operations under the options that make more of them observable, and statements that may trap.

use super::calls::Opaque;
use super::{Lowering, Outcome, Value, flag, sign};
use crate::graph::{Effect, Op};
use crate::read::gimple::flags::Switch;
use crate::read::gimple::types::Ty;
use crate::verdict::GimpleAssumption;

/// An operation whose result is rounded, or is quiet if it is a NaN.
#[derive(Clone, Copy)]
pub enum Computation<'a> {
    /// `plus`, `minus`, `mult` or `rdiv`.
    Arithmetic(&'a str),
    Fma,
    Sqrt,
    /// `trunc`, `floor`, `ceil` or `round`.
    Integral(&'a str),
    Convert,
    FromInteger,
}

impl Lowering<'_> {
    pub(super) fn compute(&mut self, computation: Computation, operands: &[&Value], ty: &Ty) -> Outcome<Value> {
        let signed = sign(&operands[0].ty);
        // To nearest, and in the current mode if that can matter.
        let (usual, rounded) = match computation {
            Computation::Arithmetic(name) => (["float.arithmetic", name], Some(["float.rounded", name])),
            Computation::Fma => (["float.fma", ""], Some(["float.rounded", "fma"])),
            Computation::Sqrt => (["float.unary", "sqrt"], Some(["float.rounded", "sqrt"])),
            Computation::Integral(name) => (["float.unary", name], None),
            Computation::Convert => (["float.convert", ""], Some(["float.rounded_convert", ""])),
            Computation::FromInteger => (["float", signed], Some(["float.rounded_integer", signed])),
        };
        self.may_raise_exception(&usual, operands)?;
        let mode = if rounded.is_some() { self.rounding_mode()? } else { None };
        let result = match rounded.zip(mode) {
            Some((words, mode)) => self.apply(&words, &[&[&mode], operands].concat(), ty)?,
            None => self.apply(&usual, operands, ty)?,
        };
        if self.flags.has(Switch::SignalingNans) { self.apply(&["float.quieted"], &[&result], ty) } else { Ok(result) }
    }

    /// None if it is always to nearest.
    pub(super) fn rounding_mode(&mut self) -> Outcome<Option<Value>> {
        let is_dynamic = self.flags.has(Switch::RoundingMath);
        is_dynamic.then(|| self.opaque(Opaque::rounding_mode(), Vec::new(), &Ty::integer(2, false))).transpose()
    }

    /// Negation, `fabs` and `copysign`, which change the sign alone.
    pub(super) fn change_sign(&mut self, words: &[&str], operands: &[&Value], ty: &Ty) -> Outcome<Value> {
        let is_given = matches!(self.graph.nodes[operands[0].node].op, Op::Input(_) | Op::Effect(Effect::Load(_)));
        self.apply(&[words, &[flag("of-result", !is_given)]].concat(), operands, ty)
    }

    /// `-ftrapping-math` is on by default, but then GCC drops and moves operations whatever they raise, as C allows
    /// without `FENV_ACCESS`. So exceptions count only where an option asks for them.
    pub(super) fn may_raise_exception(&mut self, words: &[&str], operands: &[&Value]) -> Outcome<()> {
        let can_throw = self.flags.has(Switch::NonCallExceptions) && self.flags.has(Switch::TrappingMath);
        if can_throw || self.flags.asks_for(Switch::TrappingMath) {
            return self.trap_point(words.join(" ").trim_end(), operands);
        }
        self.graph.assume(GimpleAssumption::DefaultFloatEnvironment);
        Ok(())
    }

    /// Under `-fnon-call-exceptions`, a statement that is about to trap throws instead of having UB.
    pub(super) fn may_throw(&mut self, what: &str, operands: &[&Value]) -> Outcome<()> {
        if self.flags.has(Switch::NonCallExceptions) { self.trap_point(what, operands) } else { Ok(()) }
    }

    fn trap_point(&mut self, what: &str, operands: &[&Value]) -> Outcome<()> {
        let operands = operands.iter().map(|operand| operand.node).collect();
        self.opaque(Opaque::trap_point(what), operands, &Ty::Void).map(drop)
    }
}
