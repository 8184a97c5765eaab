//! Nodes whose accesses to memory are a composite operation, and what a memory operand says about those accesses.

use super::memory::Place;
use super::{Lowering, Outcome};
use crate::builder::{self, Alignment, Builder, Dialect, Failure, apply_in, one_type};
use crate::graph::{Basis, NodeId, Op, Operation, Scalar, Type};
use crate::ops::{Definition, MemoryAccess, Pattern};
use crate::read::dag::memory_operand::MemoryOperand;
use crate::read::dag::syntax::Use;

/// The accesses of the current node, which all go through one of its operands.
struct NodeAccesses<'l, 'a, 's> {
    lowering: &'l mut Lowering<'a, 's>,
    start: &'l Place,
    operand: &'l MemoryOperand<'a>,
    /// How far past `start` they reach. None if one is at a distance that is not a constant, or is negative.
    extent: Option<u32>,
    /// The sum of their sizes.
    total: u32,
    guarded_loads: Vec<NodeId>,
}

impl Dialect for NodeAccesses<'_, '_, '_> {
    fn graph(&mut self) -> &mut Builder {
        &mut self.lowering.graph
    }

    fn stated_size(&self) -> Option<u64> {
        self.operand.size
    }

    fn advance(&mut self, address: NodeId, bytes: NodeId) -> Outcome<NodeId> {
        self.lowering.binary("isd.add", address, bytes)
    }

    fn load(&mut self, place: builder::Place, when: Option<NodeId>, ty: Type) -> Outcome<NodeId> {
        let place = self.locate(place, when, &ty)?;
        match when {
            None => self.lowering.load_as_stated(&place, ty, self.operand),
            Some(_) => self.lowering.load_value(&place, ty).inspect(|&lane| self.guarded_loads.push(lane)),
        }
    }

    fn store(&mut self, place: builder::Place, when: Option<NodeId>, value: NodeId) -> Outcome<()> {
        let place = self.locate(place, when, &self.lowering.graph.type_of(value))?;
        self.lowering.store_as_stated(&place, value, self.operand)
    }
}

impl NodeAccesses<'_, '_, '_> {
    fn locate(&mut self, place: builder::Place, when: Option<NodeId>, ty: &Type) -> Outcome<Place> {
        // The object that is accessed is taken from the operand.
        if place.origin != self.start.address {
            return Err(self.lowering.refuse("an access that is not through the node's address"));
        }
        let size = ty.stored_size().unwrap_or_default() as u32;
        let end = u32::try_from(place.offset).ok().filter(|_| place.base == place.origin);
        self.extent = self.extent.zip(end.and_then(|it| it.checked_add(size))).map(|(extent, end)| extent.max(end));
        self.total = self.total.saturating_add(size);
        let (alignment, skew) = match place.alignment {
            Alignment::Stated => (self.start.alignment, self.start.skew),
            Alignment::Bytes(bytes) => (bytes, 0),
        };
        let (address, when) = (place.address(self)?, when.unwrap_or(self.start.when));
        Ok(Place {
            address,
            when,
            alignment,
            skew: skew.wrapping_add_signed(place.offset) % alignment,
            ..self.start.clone()
        })
    }

    /// What the size and the range in the memory operand claim of all the accesses together.
    fn claim_whole(self) {
        let Self { lowering, start, operand, .. } = self;
        let is_packed = operand.has("expanding") || operand.has("compressing");
        match (if is_packed { Some(self.total) } else { self.extent }, operand.extent(lowering.variant.vscale)) {
            (Some(extent), _) => lowering.claim_extent(start, extent, operand),
            (None, Some(size)) => {
                lowering.claim(format!("a size of {size} for scattered lanes"), Basis::Hidden, vec![start.address])
            }
            (None, None) => {}
        }
        if operand.range.is_some() && !self.guarded_loads.is_empty() {
            let types = self.guarded_loads.iter().map(|&lane| lowering.graph.type_of(lane)).collect();
            let loaded = lowering.graph.emit(Op::Join, self.guarded_loads, Type::Aggregate(types));
            lowering.claim_range(operand, loaded);
        }
    }
}

fn is_mask(pattern: &Pattern) -> bool {
    pattern.is_vector() && pattern.element().is_boolean()
}

impl<'a> Lowering<'a, '_> {
    /// Applies a composite whose address operand is that of `start`. Gives its result, and how far it reaches.
    pub(super) fn access_by(
        &mut self,
        operation: Operation,
        operands: Vec<NodeId>,
        ty: Type,
        (start, operand): (&Place, &MemoryOperand<'a>),
    ) -> Outcome<(NodeId, Option<u32>)> {
        let (extent, total, guarded_loads) = (Some(0), 0, Vec::new());
        let mut accesses = NodeAccesses { lowering: self, start, operand, extent, total, guarded_loads };
        let (result, extent) = (apply_in(&mut accesses, operation, operands, ty), accesses.extent);
        match result {
            // An access that has been given its place in the order cannot be taken back.
            Err(Failure::Invalid(_)) if accesses.total > 0 => Err(self.malformed()),
            result => result.map(|result| (result, extent)).inspect(|_| accesses.claim_whole()),
        }
    }

    /// A node or an intrinsic of a target, or one of the user's. None if it has no definition that covers it.
    pub(super) fn structured(&mut self) -> Outcome<Option<Vec<NodeId>>> {
        let node = self.node();
        let operand = MemoryOperand::of(node).or(node.has_chain().then(MemoryOperand::unstated));
        let Some((operand, definition)) = operand.zip(self.definition()) else { return Ok(None) };
        let accesses = definition.accesses();
        let is_generic = !definition.is_custom && definition.name.starts_with("isd.");
        let is_guarded_event = accesses.contains(MemoryAccess::Guarded) && operand.is_event();
        if accesses.is_empty() || accesses.contains(MemoryAccess::Blocks) || is_generic || is_guarded_event {
            return Ok(None);
        }
        let lacks = |access, is_stated: bool| accesses.contains(access) && !is_stated;
        let is_denied = lacks(MemoryAccess::Reads, operand.loads) || lacks(MemoryAccess::Writes, operand.stores);
        if is_denied && (operand.loads || operand.stores) {
            return Err(self.malformed());
        }
        let (mut uses, mut types) = (self.value_uses(), self.result_types()?);
        let step = self.take_step(&mut uses, &mut types)?;
        let Some((operation, uses, at)) = self.bind_access(definition, uses, &types) else { return Ok(None) };
        let start = self.place_of(uses[at], &operand)?;
        let mut operands: Vec<_> = uses.iter().filter_map(|&it| self.value(it)).collect();
        let address = std::mem::replace(&mut operands[at], start.address);
        for (value, pattern) in operands.iter_mut().zip(definition.patterns(uses.len()).into_iter().flatten()) {
            *value = if is_mask(pattern) { self.mask(*value)? } else { *value };
        }
        let (result, extent) = match self.access_by(operation, operands, one_type(&types), (&start, &operand)) {
            Err(Failure::Invalid(_)) => return Ok(None),
            applied => applied?,
        };
        let mut results = self.graph.results(result);
        results.extend(step.map(|step| self.stepped(address, step, extent)).transpose()?);
        Ok(Some(results))
    }

    /// The use of `definition` that the node is, its operands, and which of them is the address.
    fn bind_access(
        &self,
        definition: &Definition,
        uses: Vec<Use>,
        results: &[Type],
    ) -> Option<(Operation, Vec<Use>, usize)> {
        let (numbers, uses) = self.arguments_for(definition, uses)?;
        let operation = Operation { numbers, ..Operation::with_flags(definition.name, &self.modes()) };
        let type_of = |(&operand, pattern): (&Use, &Pattern)| {
            let ty = self.graph.type_of(self.value(operand)?);
            Some(if is_mask(pattern) { ty.with_element(Scalar::Int(1)) } else { ty })
        };
        let types: Vec<_> = uses.iter().zip(definition.patterns(uses.len())?).map(type_of).collect::<Option<_>>()?;
        definition.bind(&operation, &Vec::from_iter(types.iter().map(Some)), &one_type(results)).ok()?;
        Some((operation, uses, definition.address_position()?))
    }

    /// A node of AArch64's whose name ends in `post` has a step as its last operand, and the stepped address as its
    /// last value.
    fn take_step(&self, uses: &mut Vec<Use>, results: &mut Vec<Type>) -> Outcome<Option<Use>> {
        let opcode = self.node().opcode;
        if !opcode.starts_with("AArch64ISD::") || !opcode.ends_with("post") {
            return Ok(None);
        }
        if uses.iter().any(|&operand| self.is_scratch(operand)) {
            return Err(self.refuse("an indexed access to a temporary"));
        }
        // It may have a vector that it ignores.
        if opcode == "AArch64ISD::LD1DUPpost" && uses.len() == 3 {
            uses.remove(0);
        }
        results.pop();
        Ok(uses.pop())
    }

    /// The zero register stands for the size of the access.
    fn stepped(&mut self, address: NodeId, step: Use, extent: Option<u32>) -> Outcome<NodeId> {
        match (self.dag.opcode_of(step), extent, self.value(step)) {
            ("Register", Some(extent), _) => self.plus(address, extent.into()),
            ("Register", ..) | (.., None) => Err(self.malformed()),
            (.., Some(step)) => self.binary("isd.add", address, step),
        }
    }
}
