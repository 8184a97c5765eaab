//! Calls of functions whose meaning is not encoded, and the other things that are known only by name.

use super::{Feature, Lowering, Outcome, Value, builtins};
use crate::float_format::FloatFormat;
use crate::graph::{Call, Callee, Deed, Effect, Insight, NodeId, Op, Promises, Scan, Use};
use crate::read::gimple::program::without_uid;
use crate::read::gimple::syntax::{Expr, MemoryUse};
use crate::read::gimple::types::Ty;
use enumset::EnumSet;

pub struct Opaque {
    name: String,
    may: EnumSet<Deed>,
    /// What it may do with each pointer among its operands.
    may_use: EnumSet<Use>,
    insight: Insight,
}

impl Opaque {
    /// A function of its operands and nothing else.
    pub fn inexact(name: &str) -> Self {
        let insight = Insight::Full(format!("{name} is not modelled exactly").into());
        Self { name: name.into(), may: EnumSet::empty(), may_use: Use::Return.into(), insight }
    }

    /// Something that may do anything that a callee can.
    pub fn event(name: &str) -> Self {
        Self { may: EnumSet::all() - Deed::Unwinds, may_use: EnumSet::all(), ..Self::inexact(name) }
    }

    /// That the access happens. What a volatile store writes is a plain store beside this.
    pub fn volatile(what: &str) -> Self {
        let mut may = Deed::ReadsHidden | Deed::WritesHidden | Deed::Synchronises;
        may.extend((what == "load").then_some(Deed::ReadsArguments));
        Self { name: format!("volatile {what}"), may, may_use: Use::Read.into(), insight: Insight::None }
    }

    /// Ends the program. What is in memory then is not seen.
    pub fn trap() -> Self {
        let may = Deed::ReadsHidden | Deed::WritesHidden | Deed::NeverReturns;
        Self { name: "trap".into(), may, may_use: EnumSet::empty(), insight: Insight::None }
    }
}

impl Lowering<'_> {
    fn emit_call(&mut self, mut call: Call, operands: Vec<NodeId>, ty: &Ty) -> Outcome<Value> {
        let types: Vec<_> = operands.iter().map(|&operand| self.graph.nodes[operand].ty.to_string()).collect();
        // A result that is not used is not printed, so its type cannot tell calls apart.
        call.shape += &types.join(", ");
        let node = self.emit(Op::Effect(Effect::Call(call.into())), operands, self.graph_type(ty)?);
        Ok(Value { node, ty: ty.clone() })
    }

    pub(super) fn opaque(&mut self, opaque: Opaque, operands: Vec<NodeId>, ty: &Ty) -> Outcome<Value> {
        let declared =
            Promises { deeds: !(opaque.may | Deed::TouchesStack), uses: vec![!opaque.may_use; operands.len()] };
        let shape = if opaque.may.contains(Deed::WritesOther) {
            String::new()
        } else {
            format!("{} of ", self.graph_type(ty)?)
        };
        let callee = Callee::Opaque { name: opaque.name, is_deterministic: true };
        self.emit_call(Call { shape, ..plain_call(callee, declared, opaque.insight) }, operands, ty)
    }

    /// A constant has no type, and must match the variable that it replaces. So each number is passed by its value.
    pub(super) fn arguments(&mut self, arguments: &[Expr]) -> Outcome<Vec<NodeId>> {
        let [integer, float] = [Ty::integer(128, true), Ty::Float(FloatFormat::Double)];
        let mut argument = |expr: &Expr| {
            let value = match expr {
                Expr::Integer(_) => self.operand(expr, &integer)?,
                Expr::Real(_) => self.operand(expr, &float)?,
                _ => self.typed_operand(expr)?,
            };
            match value.ty {
                Ty::Int(_) => self.convert(value, &integer),
                Ty::Float(format) if format.width() <= 64 => {
                    self.apply(&["float.convert", "as-argument"], &[&value], &float)
                }
                _ => Ok(value),
            }
        };
        arguments.iter().map(|expr| Ok(argument(expr)?.node)).collect()
    }

    pub(super) fn call(&mut self, callee: &Expr, arguments: &[Expr], ty: &Ty, never_returns: bool) -> Outcome<Value> {
        let printed = callee.dotted_name().filter(|name| !self.types.contains_key(&**name));
        let name = printed.as_deref().map(without_uid);
        let library = name.and_then(|name| self.library_name(name));
        if let Some(library) = library
            && let Some(value) = self.builtin(library, arguments, ty)?
        {
            return Ok(value);
        }
        self.features |= Feature::Calls;
        let address = match &printed {
            // Clones differ only in their numbers.
            Some(printed) if without_uid(printed).contains('.') => self.function_address(printed),
            Some(printed) => self.function_address(without_uid(printed)),
            None => self.typed_operand(callee)?,
        };
        if self.graph.nodes[address.node].ty != self.pointer_type() {
            return Err("a call of something that is no function".into());
        }
        let memory_use = printed.as_ref().and_then(|printed| self.memory_uses.get(printed)).filter(|_| !never_returns);
        let mut declared = Promises { deeds: Deed::Unwinds.into(), uses: Vec::new() };
        if let Some(&memory_use @ (MemoryUse::None | MemoryUse::Reads)) = memory_use {
            self.assume("a `const` or `pure` function returns");
            declared.deeds |= Deed::WRITES | Deed::Frees | Deed::NeverReturns | Deed::Synchronises;
            declared.deeds |= if memory_use == MemoryUse::None { Deed::READS } else { EnumSet::empty() };
        }
        let full = |reason: &str| Insight::Full(format!("{reason} `{}`", name.unwrap_or("the callee")).into());
        let insight = match name {
            _ if library.is_some() => full("GCC may know what is done by"),
            Some(name) if self.unit.defines(name) => full("GCC may have learnt more from the body of"),
            _ if !self.function.shows_memory_use => full("without `-vops`, a dump does not show the attributes of"),
            _ if ty.is_pointer() || ty.is_aggregate() => full("no dump shows the attributes of the result of"),
            _ => Insight::None,
        };
        let operands = [vec![address.node], self.arguments(arguments)?].concat();
        self.emit_call(plain_call(Callee::Pointer, declared, insight), operands, ty)
    }

    /// The name by which GCC would know it as part of the library, if it does.
    fn library_name<'n>(&self, name: &'n str) -> Option<&'n str> {
        let is_usable = self.flags.knows_function(name) && !self.unit.defines(name) && builtins::is_known(name);
        name.strip_prefix("__builtin_").or(is_usable.then_some(name))
    }

    pub(super) fn scan(&mut self, name: &str, scan: Scan, operands: Vec<NodeId>, ty: &Ty) -> Outcome<Value> {
        let declared = Promises { deeds: !(Deed::ReadsArguments | Deed::TouchesStack | Deed::HasUb), uses: Vec::new() };
        self.features |= Feature::Calls;
        let callee = Callee::Opaque { name: name.into(), is_deterministic: true };
        self.emit_call(
            Call { scan: Some(scan), ..plain_call(callee, declared, Insight::Library(name.into())) },
            operands,
            ty,
        )
    }
}

fn plain_call(callee: Callee, declared: Promises, insight: Insight) -> Call {
    let (shape, at_site, unchecked) = (String::new(), Promises::default(), Vec::new());
    Call { callee, shape, declared, at_site, unchecked, insight, is_caught: false, scan: None }
}
