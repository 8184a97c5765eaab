//! The instructions that make, index and access memory.

use super::attributes::{self, ValueAttributes};
use super::opaque::Opaque;
use super::{Lowering, Outcome, invalid, unsupported};
use crate::graph::{Access, Aliasing, Allocation, Effect, Node, NodeId, Op, Operation, PointerType, Scalar, Type};
use crate::read::llvm::syntax::{Instruction, Type as Written};
use crate::source::Span;

impl<'a> Lowering<'_, 'a> {
    pub(super) fn require_pointer(&self, node: NodeId) -> Outcome<PointerType> {
        match self.graph.type_of(node) {
            Type::Scalar(Scalar::Pointer(pointer)) => Ok(pointer),
            other => invalid(self.graph.span, format!("expected a pointer, but this is {other}")),
        }
    }

    /// An integer, or a vector of them, at another width. A cut has `flags`.
    pub(super) fn resized(&mut self, node: NodeId, width: u32, is_signed: bool, flags: &[&str]) -> Outcome<NodeId> {
        let ty = self.graph.type_of(node);
        let Some(Scalar::Int(own)) = ty.element() else {
            return invalid(self.graph.span, format!("expected an integer, but this is {ty}"));
        };
        let operation = match own.cmp(&width) {
            std::cmp::Ordering::Equal => return Ok(node),
            std::cmp::Ordering::Less => Operation::named(if is_signed { "llvm.sext" } else { "llvm.zext" }),
            std::cmp::Ordering::Greater => Operation::with_flags("llvm.trunc", flags),
        };
        self.graph.apply(operation, vec![node], ty.with_element(Scalar::Int(width)))
    }

    /// The product of some unsigned integers, in a width that holds it.
    pub(super) fn product(&mut self, factors: &[NodeId]) -> Outcome<NodeId> {
        let width = factors
            .iter()
            .map(|&factor| self.graph.type_of(factor).lanes().iter().map(|lane| lane.width()).sum::<u32>())
            .sum::<u32>();
        let mut product = self.resized(factors[0], width, false, &[])?;
        for &factor in &factors[1..] {
            let factor = self.resized(factor, width, false, &[])?;
            product = self.graph.apply_alike("llvm.mul", vec![product, factor])?;
        }
        Ok(product)
    }

    pub(super) fn alloca(&mut self, it: &Instruction<'a>) -> Outcome<NodeId> {
        if let Some(flag) = it.flags.first() {
            return unsupported(it.span, format!("`{flag}` on `alloca`"));
        }
        super::metadata::require_no_meaning(&it.metadata)?;
        let extent = self.extent(it.ty.as_ref().expect("the parser requires it"), it.span)?;
        let mut factors = self.operands(&it.operands)?;
        factors.retain(|&count| !matches!(&self.graph.nodes[count].op, Op::Constant(bits) if bits.is_one()));
        factors.push(self.integer(64, extent.size));
        let size = self.product(&factors)?;
        let space = it.attributes.iter().find(|attribute| attribute.name == "addrspace");
        let space = space.map_or(0, |attribute| attribute.args.concat().parse().unwrap_or(u32::MAX));
        let alignment = attributes::alignment(&it.attributes)?.unwrap_or(extent.preferred);
        let allocation =
            Allocation { on_heap: false, alignment, zeroed: false, may_fail: false, has_lifetime: false, throws: None };
        let ty = Type::Scalar(Scalar::Pointer(self.pointer_type(space, it.span)?));
        Ok(self.graph.emit(Op::Effect(Effect::Allocate(allocation)), vec![size], ty))
    }

    /// A stack object whose lifetime is started somewhere is dead until then.
    pub(super) fn mark_lifetimes(&mut self) {
        self.notes.indirect_lifetimes = 0;
        let nodes = &self.graph.nodes;
        let starts = nodes.iter().filter(|node| node.op == Op::Effect(Effect::Lifetime { starts: true }));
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
            if let Op::Effect(Effect::Allocate(allocation)) = &mut self.graph.nodes[object].op {
                allocation.has_lifetime = !allocation.on_heap;
            }
            let is_choice = |node: &Node| {
                matches!(&node.op, Op::Phi(_)) || matches!(&node.op, Op::Encoded(it) if it.name == "llvm.select")
            };
            self.notes.indirect_lifetimes += usize::from(is_choice(&self.graph.nodes[object]));
        }
    }

    pub(super) fn get_element_pointer(&mut self, it: &Instruction<'a>) -> Outcome<NodeId> {
        let (operands, span) = (self.operands(&it.operands)?, it.span);
        let (Some((&base, indices)), Some(mut ty)) = (operands.split_first(), it.ty.clone()) else {
            return invalid(span, "this needs a pointer");
        };
        let Some(Scalar::Pointer(pointer)) = self.graph.type_of(base).element() else {
            return invalid(span, "this needs a pointer");
        };
        let index_bits = self.unit.layout.pointer(pointer.space).index_bits.clamp(1, pointer.bits);
        let mut operation = Operation::with_flags("llvm.getelementptr", &it.flags);
        let has = |flag| it.flags.contains(&flag);
        operation.flags.extend(
            (has("inbounds") && !self.settings.release.zero_offset_is_in_bounds()).then(|| "even-at-zero".into()),
        );
        let cuts: Vec<_> = [("nsw", has("inbounds") || has("nusw")), ("nuw", has("nuw"))]
            .into_iter()
            .filter(|flag| flag.1)
            .map(|flag| flag.0)
            .collect();
        let mut steps = vec![base];
        for (at, &index) in indices.iter().enumerate() {
            let is_in_vector = at > 0 && matches!(self.resolved(&ty, span)?, Written::Vector { .. });
            match self.resolved(&ty, span)?.clone() {
                _ if at == 0 => {}
                Written::Array(_, element) | Written::Vector { element, .. } => ty = (*element).clone(),
                Written::Struct { packed, fields } => {
                    let Some(field) = self.uniform_constant(index).filter(|&field| field < fields.len() as u64) else {
                        return invalid(span, "a structure's index must be a constant that names a field");
                    };
                    let offset = self.field_offsets(&fields, packed, span, 0)?.0[field as usize];
                    steps.push(self.integer(index_bits, offset));
                    operation.numbers.push(1);
                    ty = fields[field as usize].clone();
                    continue;
                }
                _ => return invalid(span, "there are more indices than the type has levels"),
            }
            steps.push(self.resized(index, index_bits, true, &cuts)?);
            let extent = self.extent(&ty, span)?;
            operation.numbers.push(if is_in_vector { extent.stored } else { extent.size }.into());
        }
        let shape =
            operands.iter().map(|&operand| self.graph.type_of(operand)).find(|ty| matches!(ty, Type::Vector(..)));
        let result = shape.unwrap_or(Type::BOOL).with_element(Scalar::Pointer(pointer));
        if indices.is_empty() { Ok(base) } else { self.graph.apply(operation, steps, result) }
    }

    /// The value of an integer constant, or of all lanes of a vector of them.
    pub(super) fn uniform_constant(&self, node: NodeId) -> Option<u64> {
        let node = &self.graph.nodes[node];
        match &node.op {
            Op::Constant(bits) => bits.to_u64(),
            Op::Encoded(operation) if operation.name == "llvm.attribute.noundef" => {
                self.uniform_constant(node.operands[0])
            }
            Op::Join => {
                node.operands.iter().map(|&lane| self.uniform_constant(lane)).reduce(|a, b| a.filter(|_| a == b))?
            }
            _ => None,
        }
    }

    pub(super) fn access(
        &self,
        ty: &Written<'a>,
        alignment: Option<u64>,
        aliasing: Aliasing,
        span: Span,
    ) -> Outcome<Access> {
        self.value_type(ty, span)?;
        let extent = self.extent(ty, span)?;
        if extent.stored > 1 << 20 {
            return unsupported(span, "an access of over a megabyte");
        }
        Ok(Access {
            size: extent.stored,
            alignment: alignment.unwrap_or(extent.alignment),
            fields: self.fields(ty, span)?,
            invariant: false,
            aliasing,
            is_volatile: false,
            is_unordered: false,
        })
    }

    pub(super) fn load_or_store(&mut self, it: &Instruction<'a>) -> Outcome<NodeId> {
        let (operands, span) = (self.operands(&it.operands)?, it.span);
        let (written, pointer, stored) = match (it.opcode, &it.ty, &operands[..]) {
            ("load", Some(ty), &[pointer]) => (ty, pointer, None),
            ("store", _, &[value, pointer]) => (&it.operands[0].ty, pointer, Some(value)),
            _ => return invalid(span, format!("these operands do not fit `{}`", it.opcode)),
        };
        self.require_pointer(pointer)?;
        let ty = if stored.is_some() { Type::void() } else { self.value_type(written, span)? };
        let mut result = ValueAttributes::default();
        let claims = self.claims(&it.metadata, &ty, &mut result)?;
        let access = Access {
            invariant: claims.invariant && stored.is_none(),
            is_volatile: it.flags.contains(&"volatile"),
            is_unordered: it.flags.contains(&"unordered"),
            ..self.access(written, attributes::alignment(&it.attributes)?, claims.aliasing, span)?
        };
        let is_ordered = it.flags.iter().any(|flag| !matches!(*flag, "volatile" | "atomic" | "unordered"));
        if is_ordered || it.flags.contains(&"volatile") {
            let pointer = self.graph.apply_alike("llvm.attribute.noundef", vec![pointer])?;
            let always = self.graph.always();
            self.require_aligned(pointer, always, access.alignment);
            let kind = if is_ordered { Opaque::atomic(it) } else { Opaque::volatile(it.opcode, stored.is_none()) };
            // A volatile store may be meant to crash the program.
            let kind = if access.is_volatile && stored.is_some() { kind.may_not_return() } else { kind };
            let seen = self.opaque(kind, [pointer].into_iter().chain(stored).collect(), ty.clone());
            if stored.is_none() {
                // The value is the event's. This load is only there to make the claims, and to say which bytes are read.
                if access.invariant {
                    self.graph.emit(Op::Effect(Effect::Load(access)), vec![pointer, always], ty);
                } else if access.is_volatile || access.aliasing != Aliasing::default() {
                    self.graph.perform(Effect::Load(Access { fields: Vec::new(), ..access }), vec![pointer, always]);
                }
                return self.constrain(seen, &result);
            }
        }
        let always = self.graph.always();
        let Some(value) = stored else {
            let loaded = self.graph.emit(Op::Effect(Effect::Load(access)), vec![pointer, always], ty);
            return self.constrain(loaded, &result);
        };
        Ok(self.graph.perform(Effect::Store(access), vec![pointer, always, value]))
    }

    /// `llvm.masked.load`, `store`, `gather` and `scatter`, as one conditional access for each lane.
    pub(super) fn masked(
        &mut self,
        is_load: bool,
        it: &Instruction<'a>,
        mut arguments: Vec<NodeId>,
        aliasing: Aliasing,
    ) -> Outcome<NodeId> {
        let (span, at) = (it.span, usize::from(!is_load));
        // Up to LLVM 21 the alignment is an operand after the pointer, and from then on an attribute of it.
        let alignment = match &it.call.as_ref().expect("it is a call").argument_attributes[..] {
            [_, _, _, _] => self.uniform_constant(arguments.remove(at + 1)).filter(|bytes| bytes.is_power_of_two()),
            lists @ [_, _, _] => attributes::alignment(&lists[at])?,
            _ => return invalid(span, "this intrinsic takes three or four operands"),
        };
        let (pointers, mask, data) = if is_load {
            (arguments[0], arguments[1], arguments[2])
        } else {
            (arguments[1], arguments[2], arguments[0])
        };
        let written = self.resolved(&it.operands[if is_load { it.operands.len() - 1 } else { 0 }].ty, span)?.clone();
        let (Written::Vector { element, .. }, ty @ Type::Vector(count, scalar)) = (written, self.graph.type_of(data))
        else {
            return invalid(span, "this intrinsic needs a vector");
        };
        if scalar.width() % 8 != 0 {
            return unsupported(span, "a masked access of lanes that do not fill bytes");
        }
        self.require_type(mask, &Type::Vector(count, Scalar::Int(1)), span)?;
        let whole = self.access(&element, alignment.or(Some(1)), aliasing, span)?;
        let mut lanes = Vec::new();
        for lane in 0..count as usize {
            let [is_wanted, value] = [mask, data].map(|vector| self.lane(vector, lane));
            let (pointer, access) = self.masked_lane(pointers, lane, is_wanted, &whole)?;
            lanes.push(if is_load {
                let loaded =
                    self.graph.emit(Op::Effect(Effect::Load(access)), vec![pointer, is_wanted], Type::Scalar(scalar));
                self.graph.apply(
                    Operation::named("llvm.select"),
                    vec![is_wanted, loaded, value],
                    Type::Scalar(scalar),
                )?
            } else {
                self.graph.perform(Effect::Store(access), vec![pointer, is_wanted, value])
            });
        }
        Ok(self.graph.emit(Op::Join, lanes, if is_load { ty } else { Type::void() }))
    }

    fn require_aligned(&mut self, pointer: NodeId, when: NodeId, alignment: u64) {
        let nothing = Access {
            size: 0,
            alignment,
            fields: Vec::new(),
            invariant: false,
            aliasing: Aliasing::default(),
            is_volatile: false,
            is_unordered: false,
        };
        self.graph.perform(Effect::Load(nothing), vec![pointer, when]);
    }

    fn lane(&mut self, vector: NodeId, first: usize) -> NodeId {
        let ty = self.graph.type_of(vector).element().map_or_else(Type::void, Type::Scalar);
        self.graph.emit(Op::Slice { first }, vec![vector], ty)
    }

    fn masked_lane(
        &mut self,
        pointers: NodeId,
        lane: usize,
        is_wanted: NodeId,
        whole: &Access,
    ) -> Outcome<(NodeId, Access)> {
        if matches!(self.graph.type_of(pointers), Type::Vector(count, _) if lane < count as usize) {
            let pointer = self.lane(pointers, lane);
            return self.require_pointer(pointer).map(|_| (pointer, whole.clone()));
        }
        // The alignment is that of the first lane, whichever are accessed.
        let bits = self.require_pointer(pointers)?.bits;
        self.require_aligned(pointers, is_wanted, whole.alignment);
        let offset = lane as u64 * whole.size;
        let operands = vec![pointers, self.integer(bits, offset)];
        let pointer = self.graph.apply(
            Operation { numbers: vec![1], ..Operation::named("llvm.getelementptr") },
            operands,
            self.graph.type_of(pointers),
        )?;
        Ok((pointer, Access { alignment: 1 << (offset | whole.alignment).trailing_zeros(), ..whole.clone() }))
    }
}
