//! Calls whose meaning is a composite operation, and what a call says about the accesses that it makes.

use super::calls::{Site, is_masked};
use super::intrinsics::x86_name;
use super::{Lowering, Outcome, attributes, floats};
use crate::builder::{Builder, Dialect, Failure, apply_in, write_block};
use crate::graph::{Aliasing, Effect, NodeId, Op, Operation, Scalar, Type};
use crate::ops::{Definition, Library, Parameter, Pattern};
use crate::read::llvm::syntax::{Value, ValueKind};

/// How the names of SVE's loads, stores and prefetches start.
const SVE_ACCESSES: &[&str] = &["ld1", "ld2", "ld3", "ld4", "ldnt1", "st1", "st2", "st3", "st4", "stnt1", "prf"];

/// The accesses of one call.
pub(super) struct CallAccesses<'l, 'u, 'a> {
    lowering: &'l mut Lowering<'u, 'a>,
    aliasing: Aliasing,
    is_tail: bool,
    alignment: u64,
    /// A string that is not a constant may be measured by a call of `strlen`.
    pub may_scan: bool,
}

impl Dialect for CallAccesses<'_, '_, '_> {
    fn graph(&mut self) -> &mut Builder {
        &mut self.lowering.graph
    }

    fn stated_alignment(&self) -> u64 {
        self.alignment
    }

    fn vscale(&self) -> Option<u32> {
        Some(self.lowering.context.vscale())
    }

    fn aliasing(&mut self) -> Aliasing {
        self.aliasing.clone()
    }

    fn before_access(&mut self, pointer: NodeId, amount: NodeId) -> Outcome<()> {
        if self.is_tail {
            attributes::require_off_stack(self.graph(), pointer, amount)?;
        }
        Ok(())
    }

    fn constant_length(&self, pointer: NodeId) -> Option<u64> {
        Some(self.lowering.text_at(pointer, 0)?.bytes.len() as u64)
    }

    /// A scan makes no claim about aliasing, so it cannot stand for the accesses of a call that does.
    fn string_length(&mut self, pointer: NodeId) -> Outcome<Option<NodeId>> {
        if !self.may_scan || self.aliasing != Aliasing::default() {
            return Ok(None);
        }
        let always = self.graph().always();
        self.before_access(pointer, always)?;
        self.graph().strlen(pointer).map(Some)
    }
}

impl CallAccesses<'_, '_, '_> {
    /// None if the definition does not cover these operands.
    pub fn apply(mut self, operation: Operation, operands: Vec<NodeId>, ty: Type) -> Outcome<Option<NodeId>> {
        let first = self.graph().nodes.next_idx();
        let result = match apply_in(&mut self, operation, operands, ty) {
            Err(Failure::Invalid(_)) => return Ok(None),
            result => result?,
        };
        let effects = self.lowering.graph.nodes[first..].iter().map(|node| &node.op);
        let blocks = effects.filter(|op| matches!(op, Op::Effect(Effect::Copy { .. } | Effect::Fill(_))));
        self.lowering.facts.copies.are_inline.extend(blocks.map(|_| false));
        Ok(Some(result))
    }

    pub fn write_block(mut self, operands: [NodeId; 3], may_overlap: bool) -> Outcome<NodeId> {
        write_block(&mut self, operands, may_overlap)
    }
}

/// The composite that an intrinsic stands for. The last piece of the name may be a flag, as in `sve.add.u`.
pub(super) fn composite_named(name: &str) -> Option<(&'static Definition, Operation)> {
    let named = |name: &str| Library::get().operation(name).filter(|definition| definition.is_composite());
    let name = x86_name(name).unwrap_or_else(|| name.into());
    if let Some(definition) = named(&name) {
        return Some((definition, Operation::named(&name)));
    }
    let (stem, flag) = name.rsplit_once('.').filter(|_| Library::get().operation(&name).is_none())?;
    named(stem).filter(|it| it.accepts_flag(flag)).map(|it| (it, Operation::with_flags(stem, &[flag])))
}

/// One that only moves lanes takes any type, and so has no `float` in its signature.
fn computes_with_floats(definition: &Definition) -> bool {
    let is_float = |pattern: &Pattern| matches!(pattern.element(), Pattern::Float(_));
    let takes = |(_, it): &(_, Parameter)| matches!(it, Parameter::One(it) | Parameter::Many(it) if is_float(it));
    definition.parameters.iter().any(takes) || definition.results.iter().any(is_float)
}

impl<'u, 'a> Lowering<'u, 'a> {
    pub(super) fn accesses_of(&mut self, site: &Site) -> CallAccesses<'_, 'u, 'a> {
        let (aliasing, is_tail) = (site.claims.aliasing.clone(), site.is_tail);
        CallAccesses { lowering: self, aliasing, is_tail, alignment: 1, may_scan: true }
    }

    /// None if the definition does not cover this call.
    pub(super) fn composite(
        &mut self,
        (definition, operation): (&Definition, Operation),
        site: &Site<'_, 'a>,
    ) -> Outcome<Option<NodeId>> {
        let (mut arguments, ty) = (site.arguments.clone(), site.result.clone());
        let alignment = self.take_alignment(definition, site, &mut arguments)?.unwrap_or(1);
        let is_arithmetic = computes_with_floats(definition);
        // Under `strictfp` the rounding mode is not known.
        if is_arithmetic && (self.frame.attributes.is_strict || site.attributes.is_strict) {
            return Ok(None);
        }
        // A NaN among the arguments of a call with `nnan` may spoil lanes that it is not moved to, and no rule says which.
        if !is_arithmetic && !site.flags.assumptions.is_empty() && arguments.iter().any(|&it| self.may_be_special(it)) {
            return Ok(None);
        }
        if is_arithmetic {
            self.frame.attributes.subnormals.require_ieee(self.graph.span)?;
            arguments = floats::operands(arguments, &site.flags, &mut self.graph)?;
        }
        match (CallAccesses { alignment, ..self.accesses_of(site) }).apply(operation, arguments, ty)? {
            Some(result) if is_arithmetic => floats::result(result, &site.flags, &mut self.graph).map(Some),
            Some(result) => floats::assuming(result, &site.flags, &mut self.graph).map(Some),
            None => Ok(None),
        }
    }

    /// Whether it may hold a NaN or an infinity. Poison has no lanes that a flag could spoil.
    fn may_be_special(&self, value: NodeId) -> bool {
        matches!(self.graph.type_of(value).element(), Some(Scalar::Float(_)))
            && self.graph.nodes[value].op != Op::Poison
            && self.graph.as_constant(value) != Some(0)
    }

    /// The alignment of a masked access. Up to LLVM 21 it is an operand after the pointer, which this removes.
    fn take_alignment(
        &self,
        definition: &Definition,
        site: &Site,
        arguments: &mut Vec<NodeId>,
    ) -> Outcome<Option<u64>> {
        let Some(at) = definition.address_position().filter(|&at| is_masked(site.it) && at < arguments.len()) else {
            return Ok(None);
        };
        if arguments.len() <= definition.parameters.len() {
            return attributes::alignment(&site.call.argument_attributes[at]);
        }
        Ok(self.graph.as_constant(arguments.remove(at + 1)).filter(|bytes| bytes.is_power_of_two()))
    }

    /// An access of SVE's with no active lane touches no memory, and a load gives zeros. There are hundreds of them,
    /// and no more is known of any.
    pub(super) fn idle_sve_access(&mut self, name: &str, site: &Site<'_, 'a>) -> Outcome<Option<NodeId>> {
        let is_predicate = |it: &&NodeId| matches!(self.graph.type_of(**it), Type::Vector(_, Scalar::Int(1)));
        let is_idle = site.arguments.iter().find(is_predicate).is_some_and(|&it| self.graph.as_constant(it) == Some(0));
        let is_access = |name: &str| SVE_ACCESSES.iter().any(|start| name.starts_with(start));
        if !is_idle || !name.strip_prefix("llvm.aarch64.sve.").is_some_and(is_access) {
            return Ok(None);
        }
        let zero = Value { kind: ValueKind::Zero, ..site.call.callee.clone() };
        self.outside_blocks(|this| this.constant(&zero, site.result.clone())).map(Some)
    }
}
