//! Calls of functions whose meaning is not encoded, and the other things that are known only by name.

use super::{Feature, Lowering, Outcome, Value, builtins};
use crate::float_format::FloatFormat;
use crate::graph::{Attributes, Call, Callee, Effect, FnAttr, Knowledge, NodeId, Op, Type, Use};
use crate::read::gimple::flags::Switch;
use crate::read::gimple::program::without_uid;
use crate::read::gimple::syntax::{Expr, MemoryUse};
use crate::read::gimple::types::Ty;
use crate::verdict::{GimpleAssumption, GimpleDoubt};
use enumset::EnumSet;

/// The parts of a `CallSite` that are found while its statement is lowered.
#[derive(Default)]
pub struct PendingCall {
    pub node: Option<NodeId>,
    pub argument_types: Vec<Option<Type>>,
    pub slot: Option<NodeId>,
}

pub struct Opaque {
    name: String,
    /// It has every attribute but these: one that may trap lacks `WillReturn`.
    lacks: EnumSet<FnAttr>,
    /// What it may do with each pointer among its operands.
    may_use: EnumSet<Use>,
    knowledge: Knowledge,
}

impl Opaque {
    /// A function of its operands and nothing else.
    pub fn inexact(name: &str) -> Self {
        let knowledge = Knowledge::Unmodelled(GimpleDoubt::Inexact(name.into()).into());
        Self { name: name.into(), lacks: EnumSet::empty(), may_use: Use::Return.into(), knowledge }
    }

    /// Something that may do anything that a callee can.
    pub fn event(name: &str) -> Self {
        Self { lacks: EnumSet::all() - FnAttr::NoUnwind, may_use: EnumSet::all(), ..Self::inexact(name) }
    }

    /// That the access happens. What a volatile store writes is a plain store beside this.
    pub fn volatile(what: &str) -> Self {
        let mut lacks = FnAttr::NoInaccessibleRead | FnAttr::NoInaccessibleWrite | FnAttr::NoSync;
        lacks.extend((what == "load").then_some(FnAttr::NoArgRead));
        Self { name: format!("volatile {what}"), lacks, may_use: Use::Read.into(), knowledge: Knowledge::None }
    }

    /// A function of its operands that GIMPLE leaves open, so that no pass may count on any one.
    pub fn by_target(name: &str) -> Self {
        Self { knowledge: Knowledge::None, ..Self::inexact(name) }
    }

    /// Calls may change it.
    pub fn rounding_mode() -> Self {
        Self { lacks: FnAttr::NoInaccessibleRead.into(), ..Self::by_target("rounding mode") }
    }

    /// Where a statement may trap. The handler sees memory, and need not come back. So the statement can only be proved
    /// to stay where it is, with the same operands.
    pub fn trap_point(what: &str) -> Self {
        let lacks = FnAttr::NO_READS | FnAttr::NoInaccessibleWrite | FnAttr::WillReturn;
        Self { lacks, may_use: Use::Read.into(), ..Self::inexact(&format!("the trap of `{what}`")) }
    }

    /// Ends the program. What is in memory then is not seen.
    pub fn trap() -> Self {
        let lacks = FnAttr::NoInaccessibleRead | FnAttr::NoInaccessibleWrite | FnAttr::WillReturn;
        Self { name: "trap".into(), lacks, may_use: EnumSet::empty(), knowledge: Knowledge::None }
    }
}

impl Lowering<'_> {
    fn emit_call(&mut self, mut call: Call, operands: Vec<NodeId>, ty: &Ty) -> Outcome<Value> {
        let types: Vec<_> = operands.iter().map(|&operand| self.graph.nodes[operand].ty.to_string()).collect();
        // A result that is not used is not printed, so its type cannot tell calls apart.
        call.signature += &types.join(", ");
        let node = self.emit(Op::Effect(Effect::Call(call.into())), operands, self.graph_type(ty)?);
        Ok(Value { node, ty: ty.clone() })
    }

    pub(super) fn opaque(&mut self, opaque: Opaque, operands: Vec<NodeId>, ty: &Ty) -> Outcome<Value> {
        let declared = Attributes {
            function: !(opaque.lacks | FnAttr::NoCallerStack),
            forbidden_uses: vec![!opaque.may_use; operands.len()],
        };
        let signature = if opaque.lacks.contains(FnAttr::NoOtherWrite) {
            String::new()
        } else {
            format!("{} of ", self.graph_type(ty)?)
        };
        let callee = Callee::Opaque { name: opaque.name, is_deterministic: true };
        self.emit_call(Call { signature, ..plain_call(callee, declared, opaque.knowledge) }, operands, ty)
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
            self.pending
                .argument_types
                .push((!Self::is_untyped(expr)).then(|| self.graph.nodes[value.node].ty.clone()));
            match value.ty {
                Ty::Int(_) => self.convert(value, &integer),
                Ty::Float(format) if format.width() < 64 => {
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
            Some(printed) => {
                let symbol = self.symbol(printed);
                self.function_address(symbol)
            }
            None => self.typed_operand(callee)?,
        };
        if self.graph.nodes[address.node].ty != self.pointer_type() {
            return Err("a call of something that is no function".into());
        }
        let declared = self.declared_attributes(printed.as_deref().filter(|_| !never_returns), library.is_some());
        let shown = String::from(name.unwrap_or("the callee"));
        let is_defined = name.is_some_and(|name| self.unit.defines(name));
        let doubt = match () {
            // All that there is to know of these is that they end the program.
            () if never_returns && library.is_some() => None,
            () if library.is_some() => Some(GimpleDoubt::LibraryCallee(shown)),
            () if is_defined => Some(GimpleDoubt::CalleeBody(shown)),
            () if !self.function.shows_memory_use => Some(GimpleDoubt::CalleeAttributes(shown)),
            () if ty.is_pointer() || ty.is_aggregate() => Some(GimpleDoubt::ResultAttributes(shown)),
            () => None,
        };
        let knowledge = doubt.map_or(Knowledge::None, |doubt| Knowledge::Unmodelled(doubt.into()));
        let is_foreign = library.is_none() && !is_defined && !declared.function.contains(FnAttr::NoOtherWrite);
        let operands = [vec![address.node], self.arguments(arguments)?].concat();
        let result = self.emit_call(plain_call(Callee::Pointer, declared, knowledge), operands, ty)?;
        self.pending.node = Some(result.node);
        self.records.foreign_calls.extend((is_foreign && self.function.shows_memory_use).then_some(result.node));
        Ok(result)
    }

    /// An exception that leaves the function is like a call that does not return, since no handler is supported.
    fn declared_attributes(&mut self, callee: Option<&str>, is_library: bool) -> Attributes {
        let mut attributes = Attributes { function: FnAttr::NoUnwind.into(), forbidden_uses: Vec::new() };
        let purity =
            callee.and_then(|callee| self.context.callees.get(callee)).filter(|it| it.memory_use < MemoryUse::Writes);
        let Some((callee, purity)) = callee.zip(purity) else { return attributes };
        if self.flags.has(Switch::NonCallExceptions) {
            return attributes;
        }
        self.graph.assume(match purity.is_declared {
            true => GimpleAssumption::DeclaredPure,
            false => GimpleAssumption::PureBody(without_uid(callee).into()),
        });
        attributes.function |= FnAttr::NO_WRITES | FnAttr::NoFree | FnAttr::NoSync;
        attributes.function.extend((purity.returns || is_library).then_some(FnAttr::WillReturn));
        attributes.function |= if purity.memory_use == MemoryUse::None { FnAttr::NO_READS } else { EnumSet::empty() };
        attributes
    }

    /// The name by which GCC would know it as part of the library, if it does.
    fn library_name<'n>(&self, name: &'n str) -> Option<&'n str> {
        let is_usable = self.flags.knows_function(name) && !self.unit.defines(name) && builtins::is_known(name);
        name.strip_prefix("__builtin_").or(is_usable.then_some(name))
    }
}

fn plain_call(callee: Callee, declared: Attributes, knowledge: Knowledge) -> Call {
    let (signature, at_site, unchecked) = (String::new(), Attributes::default(), Vec::new());
    Call {
        callee,
        signature,
        declared,
        at_site,
        unchecked,
        knowledge,
        is_caught: false,
        scan: None,
        aliasing: Default::default(),
    }
}
