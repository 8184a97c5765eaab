//! The instructions that make, index and access memory.

use super::attributes::{self, ValueAttributes};
use super::opaque::Opaque;
use super::{Lowering, Outcome, invalid, unsupported};
use crate::builder::Builder;
use crate::graph::{Access, Aliasing, Allocation, Effect, Node, NodeId, Op, Operation, Scalar, Type};
use crate::read::llvm::syntax::{Instruction, Type as Written};
use smallvec::SmallVec;

impl<'a> Lowering<'_, 'a> {
    pub(super) fn alloca(&mut self, it: &Instruction<'a>) -> Outcome<NodeId> {
        if let Some(flag) = it.flags.first() {
            return unsupported(it.span, format!("`{flag}` on `alloca`"));
        }
        super::metadata::require_no_meaning(&it.metadata)?;
        let extent = self.types().extent(it.ty.as_ref().expect("the parser requires it"), it.span)?;
        let mut factors = self.operands(&it.operands)?;
        factors.retain(|&count| !matches!(&self.graph.nodes[count].op, Op::Constant(bits) if bits.is_one()));
        factors.push(self.graph.integer(64, extent.size));
        let size = product(&factors, &mut self.graph)?;
        let space = it.attributes.iter().find(|attribute| attribute.name == "addrspace");
        let space = space.map_or(0, |attribute| attribute.args.concat().parse().unwrap_or(u32::MAX));
        let alignment = attributes::alignment(&it.attributes)?.unwrap_or(extent.preferred);
        let allocation =
            Allocation { on_heap: false, alignment, zeroed: false, may_fail: false, has_lifetime: false, throws: None };
        let ty = Type::Scalar(Scalar::Pointer(self.types().pointer_type(space, it.span)?));
        Ok(self.graph.emit(Op::Effect(Effect::Allocate(allocation)), vec![size], ty))
    }

    pub(super) fn get_element_pointer(&mut self, it: &Instruction<'a>) -> Outcome<NodeId> {
        let (operands, span) = (self.operands(&it.operands)?, it.span);
        let (Some((&base, indices)), Some(mut ty)) = (operands.split_first(), it.ty.clone()) else {
            return invalid(span, "this needs a pointer");
        };
        let Some(Scalar::Pointer(pointer)) = self.graph.type_of(base).element() else {
            return invalid(span, "this needs a pointer");
        };
        let index_bits = self.context.unit.layout.pointer(pointer.space).index_bits.clamp(1, pointer.bits);
        let mut operation = Operation::with_flags("llvm.getelementptr", &it.flags);
        let has = |flag| it.flags.contains(&flag);
        operation.numbers.reserve_exact(indices.len());
        operation.flags.extend(
            (has("inbounds") && !self.context.settings.release.zero_offset_is_in_bounds())
                .then(|| "even-at-zero".into()),
        );
        let cuts: SmallVec<[_; 2]> = [("nsw", has("inbounds") || has("nusw")), ("nuw", has("nuw"))]
            .into_iter()
            .filter(|flag| flag.1)
            .map(|flag| flag.0)
            .collect();
        let mut steps = Vec::with_capacity(operands.len());
        steps.push(base);
        for (at, &index) in indices.iter().enumerate() {
            let is_in_vector = at > 0 && matches!(self.types().resolved(&ty, span)?, Written::Vector { .. });
            match self.types().resolved(&ty, span)?.clone() {
                _ if at == 0 => {}
                Written::Array(_, element) | Written::Vector { element, .. } => ty = (*element).clone(),
                Written::Struct { packed, fields } => {
                    let Some(field) = self.graph.as_constant(index).filter(|&field| field < fields.len() as u64) else {
                        return invalid(span, "a structure's index must be a constant that names a field");
                    };
                    let offset = self.types().field_offsets(&fields, packed, span, 0)?.0[field as usize];
                    steps.push(self.graph.integer(index_bits, offset));
                    operation.numbers.push(1);
                    ty = fields[field as usize].clone();
                    continue;
                }
                _ => return invalid(span, "there are more indices than the type has levels"),
            }
            steps.push(self.graph.resize(index, index_bits, true, &cuts)?);
            let extent = self.types().extent(&ty, span)?;
            operation.numbers.push(if is_in_vector { extent.stored } else { extent.size }.into());
        }
        let shape =
            operands.iter().map(|&operand| self.graph.type_of(operand)).find(|ty| matches!(ty, Type::Vector(..)));
        let result = shape.unwrap_or(Type::BOOL).with_element(Scalar::Pointer(pointer));
        if indices.is_empty() { Ok(base) } else { self.graph.apply(operation, steps, result) }
    }

    pub(super) fn load_or_store(&mut self, it: &Instruction<'a>) -> Outcome<NodeId> {
        let (operands, span) = (self.operands(&it.operands)?, it.span);
        let (written, pointer, stored) = match (it.opcode, &it.ty, &operands[..]) {
            ("load", Some(ty), &[pointer]) => (ty, pointer, None),
            ("store", _, &[value, pointer]) => (&it.operands[0].ty, pointer, Some(value)),
            _ => return invalid(span, format!("these operands do not fit `{}`", it.opcode)),
        };
        self.graph.pointer_type(pointer)?;
        let ty = if stored.is_some() { Type::void() } else { self.types().value_type(written, span)? };
        let mut result = ValueAttributes::default();
        let claims = self.metadata.claims(&it.metadata, &ty, &mut result, self.frame.copy)?;
        let access = Access {
            invariant: claims.invariant && stored.is_none(),
            is_volatile: it.flags.contains(&"volatile"),
            is_unordered: it.flags.contains(&"unordered"),
            ..self.types().access(written, attributes::alignment(&it.attributes)?, claims.aliasing, span)?
        };
        let is_ordered = it.flags.iter().any(|flag| !matches!(*flag, "volatile" | "atomic" | "unordered"));
        if is_ordered || it.flags.contains(&"volatile") {
            let pointer = self.graph.apply_alike("llvm.attribute.noundef", vec![pointer])?;
            let always = self.graph.always();
            self.graph.require_aligned(pointer, always, access.alignment);
            let kind = if is_ordered { Opaque::atomic(it) } else { Opaque::volatile(it.opcode, stored.is_none()) };
            // A volatile store may be meant to crash the program.
            let kind = if access.is_volatile && stored.is_some() { kind.may_not_return() } else { kind };
            let seen = kind.emit([pointer].into_iter().chain(stored).collect(), ty.clone(), &mut self.graph);
            if stored.is_none() {
                // The value is the event's. This load is only there to make the claims, and to say which bytes are read.
                if access.invariant {
                    self.graph.emit(Op::Effect(Effect::Load(access)), vec![pointer, always], ty);
                } else if access.is_volatile || access.aliasing != Aliasing::default() {
                    self.graph.perform(Effect::Load(Access { fields: Vec::new(), ..access }), vec![pointer, always]);
                }
                return result.constrain(seen, &mut self.graph);
            }
        }
        let always = self.graph.always();
        let Some(value) = stored else {
            let loaded = self.graph.emit(Op::Effect(Effect::Load(access)), vec![pointer, always], ty);
            return result.constrain(loaded, &mut self.graph);
        };
        Ok(self.graph.perform(Effect::Store(access), vec![pointer, always, value]))
    }
}

/// The product of some unsigned integers, in a width that holds it.
pub(super) fn product(factors: &[NodeId], graph: &mut Builder) -> Outcome<NodeId> {
    let width = factors
        .iter()
        .map(|&factor| graph.type_of(factor).lanes().iter().map(|lane| lane.width()).sum::<u32>())
        .sum::<u32>();
    let mut product = graph.resize(factors[0], width, false, &[])?;
    for &factor in &factors[1..] {
        let factor = graph.resize(factor, width, false, &[])?;
        product = graph.apply_alike("llvm.mul", vec![product, factor])?;
    }
    Ok(product)
}

/// A stack object whose lifetime is started somewhere is dead until then. Gives how many lifetimes are started
/// through a `select` or a phi.
pub(super) fn mark_lifetimes(graph: &mut Builder) -> usize {
    let mut indirect = 0;
    let nodes = &graph.nodes;
    let starts = nodes.iter().filter(|node| matches!(node.op, Op::Effect(Effect::Lifetime { starts: true })));
    let is_zero = |&index: &NodeId| matches!(&nodes[index].op, Op::Constant(bits) if bits.is_zero());
    let base = |&id: &NodeId| match &nodes[id].op {
        Op::Encoded(operation)
            if operation.name == "llvm.getelementptr" && !nodes[id].operands[1..].iter().all(is_zero) =>
        {
            None
        }
        Op::Encoded(operation)
            if operation.name == "llvm.getelementptr" || operation.name.starts_with("llvm.attribute.") =>
        {
            Some(nodes[id].operands[0])
        }
        _ => None,
    };
    for object in
        starts.filter_map(|start| std::iter::successors(Some(start.operands[0]), base).last()).collect::<Vec<_>>()
    {
        if let Op::Effect(Effect::Allocate(allocation)) = &mut graph.nodes[object].op {
            allocation.has_lifetime = !allocation.on_heap;
        }
        let is_choice = |node: &Node| {
            matches!(&node.op, Op::Phi(_)) || matches!(&node.op, Op::Encoded(it) if it.name == "llvm.select")
        };
        indirect += usize::from(is_choice(&graph.nodes[object]));
    }
    indirect
}
