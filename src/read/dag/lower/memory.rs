//! Loads and stores: plain, extending, truncating, indexed, masked, and by a vector of addresses.

use super::build::bytes;
use super::order::Reach;
use super::{Lowering, Outcome};
use crate::graph::{self, Area, Claim, Effect, Flat, FlatAccess, NodeId, Op, Operation, Scalar, Type};
use crate::read::dag::constants::{value_type, width};
use crate::read::dag::inert::{Printed, is_inert};
use crate::read::dag::memory_operand::{INDEXED_MODES, MemoryOperand};
use crate::read::dag::syntax::Use;
use crate::read::dag::target::Architecture;
use crate::verdict::DagAssumption;

/// Where an access goes, and whether it happens.
#[derive(Clone)]
pub struct Place {
    /// The operand that the address is derived from.
    pub pointer: Use,
    pub address: NodeId,
    pub when: NodeId,
    pub alignment: u64,
    pub skew: u64,
    pub has_alias_facts: bool,
    pub is_invariant: bool,
    pub claims: Vec<Claim>,
}

impl<'a> Lowering<'a, '_> {
    pub(super) fn memory(&mut self) -> Outcome<Option<Vec<NodeId>>> {
        let (opcode, uses) = (self.node().opcode, self.value_uses());
        if matches!(opcode, "lifetime.start" | "lifetime.end") {
            return self.mark_lifetime().map(|()| Some(Vec::new()));
        }
        let Some(operand) = MemoryOperand::of(self.node()) else { return Ok(None) };
        Ok(Some(match (opcode, &uses[..]) {
            ("load", &[_, _]) if self.reads_slot() => {
                vec![self.object_address(self.ty()?)?]
            }
            ("load", &[_, _]) if operand.place == Some("jump-table") && !operand.is_event() => {
                self.claim_jump_table(&operand);
                let entry = self.jump_table_entry(self.operands()[0], self.type_in_memory(&operand, self.ty()?)?);
                vec![self.widened(entry, &operand, self.ty()?)?]
            }
            ("load", &[pointer, step]) => {
                let (place, updated) = self.indexed(pointer, step, &operand)?;
                let stored = self.type_in_memory(&operand, self.ty()?)?;
                self.claim_extent(&place, width(&stored).div_ceil(8), &operand);
                let value = self.load_as_stated(&place, stored, &operand)?;
                [self.widened(value, &operand, self.ty()?)?].into_iter().chain(updated).collect()
            }
            ("store", &[_, pointer, step]) => {
                let (place, updated) = self.indexed(pointer, step, &operand)?;
                let value = self.narrowed(self.operands()[0], &operand)?;
                self.claim_extent(&place, self.width_of(value).div_ceil(8), &operand);
                self.store_as_stated(&place, value, &operand)?;
                updated.into_iter().collect()
            }
            _ if operand.is_event() => return Ok(None),
            ("masked_load", &[pointer, step, _, _]) => {
                let ([_, _, mask, rest], (start, updated)) = (self.exactly()?, self.indexed(pointer, step, &operand)?);
                let (stored, mask) = (self.type_in_memory(&operand, self.ty()?)?, self.mask(mask)?);
                self.align_packed(mask, &start, &operand)?;
                let loaded = self.masked(Vec::new(), vec![start.address, mask], stored, (&start, &operand))?;
                [self.merged(mask, loaded, rest, &operand)?].into_iter().chain(updated).collect()
            }
            ("masked_store", &[_, pointer, step, _]) => {
                let ([value, _, _, mask], (start, updated)) = (self.exactly()?, self.indexed(pointer, step, &operand)?);
                let operands = vec![self.narrowed(value, &operand)?, start.address, self.mask(mask)?];
                self.align_packed(operands[2], &start, &operand)?;
                self.masked(Vec::new(), operands, Type::void(), (&start, &operand))?;
                updated.into_iter().collect()
            }
            ("masked_gather" | "masked_scatter", &[_, _, base, _, _]) => self.scattered(base, &operand)?,
            _ => return Ok(None),
        }))
    }

    fn scattered(&mut self, base: Use, operand: &MemoryOperand<'a>) -> Outcome<Vec<NodeId>> {
        let [value, mask, _, indices, _] = self.exactly()?;
        let (start, mask) = (self.place_of(base, operand)?, self.mask(mask)?);
        let stored = self.type_in_memory(operand, self.graph.type_of(value))?;
        let lane_size = stored.element().map_or(8, Scalar::width).div_ceil(8);
        let start = Place { alignment: start.alignment.min(1 << lane_size.trailing_zeros()), skew: 0, ..start };
        let scale = vec![if operand.has("unscaled") { 1 } else { self.number(4)? }];
        if operand.loads {
            let loaded = self.masked(scale, vec![mask, start.address, indices], stored, (&start, operand))?;
            return Ok(vec![self.merged(mask, loaded, value, operand)?]);
        }
        let operands = vec![self.narrowed(value, operand)?, mask, start.address, indices];
        self.masked(scale, operands, Type::void(), (&start, operand)).map(|_| Vec::new())
    }

    /// Applies the definition of the current node, whose flags are among the remarks of its memory operand.
    fn masked(
        &mut self,
        numbers: Vec<i128>,
        operands: Vec<NodeId>,
        ty: Type,
        at: (&Place, &MemoryOperand<'a>),
    ) -> Outcome<NodeId> {
        let definition = self.definition().ok_or_else(|| self.malformed())?;
        let flags: Vec<_> = definition.flags.iter().copied().filter(|flag| at.1.has(flag)).collect();
        let operation = Operation { numbers, ..Operation::with_flags(definition.name, &flags) };
        Ok(self.access_by(operation, operands, ty, at)?.0)
    }

    /// The first lane that is on, whichever that is, lies at the address of an expanding or compressing access. So if there
    /// is one, the byte there is accessed with the stated alignment.
    fn align_packed(&mut self, mask: NodeId, start: &Place, operand: &MemoryOperand) -> Outcome<()> {
        if start.alignment == 1 || !operand.has("expanding") && !operand.has("compressing") {
            return Ok(());
        }
        let mut when = self.graph.lane(mask, 0)?;
        for at in 1..self.lanes_in(mask) {
            let lane = self.graph.lane(mask, at)?;
            when = self.binary("isd.or", when, lane)?;
        }
        self.load_bytes(&Place { when, ..start.clone() }, 1).map(drop)
    }

    /// The lanes of `loaded` that `mask` selects, extended, and the others from `rest`.
    fn merged(&mut self, mask: NodeId, loaded: NodeId, rest: NodeId, operand: &MemoryOperand) -> Outcome<NodeId> {
        let loaded = self.widened(loaded, operand, self.graph.type_of(rest))?;
        self.select(mask, loaded, rest)
    }

    pub(super) fn place_of(&mut self, pointer: Use, operand: &MemoryOperand) -> Outcome<Place> {
        let place = self.locate(pointer, operand)?;
        self.claim_place(&place, operand)?;
        Ok(place)
    }

    fn locate(&mut self, pointer: Use, operand: &MemoryOperand) -> Outcome<Place> {
        let mut address = self.value(pointer).ok_or_else(|| self.malformed())?;
        let Type::Scalar(Scalar::Int(bits @ (32 | 64))) = self.graph.type_of(address) else {
            return Err(self.refuse("an address that has neither 32 nor 64 bits"));
        };
        if *self.shared.address_width.get_or_insert(bits) != bits {
            return Err(self.refuse("addresses of two widths"));
        }
        match (self.target.architecture, operand.space) {
            (_, 0) => {}
            (known, ..256) if known != Architecture::Other && is_inert(Printed::AddressSpace, "below 256") => {}
            (Architecture::X86, 256..=258) => {
                let base = self.input(format!("the base of address space {}", operand.space), Type::int(bits));
                address = self.binary("isd.add", address, base)?;
            }
            _ => return Err(self.refuse("this address space")),
        }
        let when = self.graph.always();
        Ok(Place {
            pointer,
            address,
            when,
            alignment: operand.alignment,
            skew: operand.skew,
            has_alias_facts: operand.has_alias_facts(),
            is_invariant: operand.is_invariant && !operand.stores && !operand.is_event(),
            claims: self.claims_of(pointer, operand),
        })
    }

    /// The place of an access that may also step its pointer, and the stepped pointer.
    fn indexed(&mut self, pointer: Use, step: Use, operand: &MemoryOperand) -> Outcome<(Place, Option<NodeId>)> {
        let Some(mode) = INDEXED_MODES.into_iter().find(|mode| operand.has(mode)) else {
            return match self.dag.opcode_of(step) {
                "undef" | "poison" => Ok((self.place_of(pointer, operand)?, None)),
                _ => Err(self.malformed()),
            };
        };
        if self.is_scratch(pointer) {
            return Err(self.refuse("an indexed access to a temporary"));
        }
        let (mut place, name) =
            (self.locate(pointer, operand)?, if mode.ends_with("inc>") { "isd.add" } else { "isd.sub" });
        let updated = self.binary(name, place.address, self.value(step).ok_or_else(|| self.malformed())?)?;
        if mode.starts_with("<pre") {
            place.address = updated;
        }
        self.claim_place(&place, operand)?;
        Ok((place, Some(updated)))
    }

    pub(super) fn type_in_memory(&self, operand: &MemoryOperand, in_register: Type) -> Outcome<Type> {
        let Some((_, name)) = operand.conversion() else { return Ok(in_register) };
        value_type(name, self.variant.vscale)
            .filter(|ty| ty.lane_count() == in_register.lane_count())
            .ok_or_else(|| self.malformed())
    }

    pub(super) fn widened(&mut self, value: NodeId, operand: &MemoryOperand, ty: Type) -> Outcome<NodeId> {
        let element = ty.element().ok_or_else(|| self.malformed())?;
        match (operand.conversion(), element) {
            (None, _) => Ok(value),
            (_, Scalar::Float(_)) => self.apply("isd.fp_extend", &[], &[value], ty),
            (Some(("sext", _)), _) => self.resize(value, element, "isd.sign_extend"),
            (Some(("zext", _)), _) => self.resize(value, element, "isd.zero_extend"),
            _ => self.resize(value, element, "isd.any_extend"),
        }
    }

    fn narrowed(&mut self, value: NodeId, operand: &MemoryOperand) -> Outcome<NodeId> {
        match self.type_in_memory(operand, self.graph.type_of(value))? {
            ty if ty == self.graph.type_of(value) => Ok(value),
            ty if matches!(ty.element(), Some(Scalar::Float(_))) => self.apply("llvm.fptrunc", &[], &[value], ty),
            ty => self.apply("isd.truncate", &[], &[value], ty),
        }
    }

    /// A value that does not fill its bytes is padded with zeros.
    pub(super) fn encode_bytes(&mut self, mut value: NodeId) -> Outcome<NodeId> {
        let size = self.width_of(value).div_ceil(8);
        if self.width_of(value) != 8 * size {
            value = self.as_integer(value)?;
            value = self.resize(value, Scalar::Int(8 * size), "isd.zero_extend")?;
        }
        self.cast(value, bytes(size))
    }

    /// It is poison if the padding is not zero.
    pub(super) fn decode_bytes(&mut self, mut value: NodeId, ty: Type) -> Outcome<NodeId> {
        if self.width_of(value) != width(&ty) {
            value = self.as_integer(value)?;
            value = self.apply("isd.truncate", &["nuw"], &[value], Type::int(width(&ty)))?;
        }
        self.cast(value, ty)
    }

    fn access(&mut self, place: &Place, size: u32, reach: Reach) -> Outcome<FlatAccess> {
        let area = self.area(place.pointer, place.address, size, place.when)?;
        let reach = if area == Area::Scratch { Reach::Private } else { reach };
        let may_conflict =
            |other| ![reach, other].contains(&Reach::Private) && [reach, other].contains(&Reach::Changes);
        if !self.is_after && self.order.unordered_with(self.id).any(may_conflict) {
            self.graph.assume(DagAssumption::UnorderedAccessesAreApart);
        }
        Ok(FlatAccess {
            size,
            alignment: place.alignment,
            skew: place.skew,
            area,
            order: self.order.step(self.id, reach),
            has_alias_facts: place.has_alias_facts && area != Area::Scratch,
            is_invariant: place.is_invariant,
            claims: place.claims.clone(),
        })
    }

    pub(super) fn load_bytes(&mut self, place: &Place, size: u32) -> Outcome<NodeId> {
        let access = self.access(place, size, Reach::Reads)?;
        let may_be_poison = self.variant.has_poison_byte && access.area != Area::Scratch;
        let loaded =
            self.graph.emit(Op::Effect(Effect::Flat(Flat::Load(access))), vec![place.address, place.when], bytes(size));
        if may_be_poison { self.with_poison_byte(place.address, loaded) } else { Ok(loaded) }
    }

    fn with_poison_byte(&mut self, start: NodeId, loaded: NodeId) -> Outcome<NodeId> {
        let count = self.lanes_in(loaded);
        let poisoned = self.input("the address of a poison byte".into(), self.graph.type_of(start));
        let (distance, poison) = (self.binary("isd.sub", poisoned, start)?, self.graph.leaf(Op::Poison, Type::int(8)));
        let byte = |at: usize| {
            let (offset, byte) =
                (self.graph.constant(self.graph.type_of(start), at as i128), self.graph.lane(loaded, at)?);
            let is_poisoned = self.compare("eq", distance, offset)?;
            self.select(is_poisoned, poison, byte)
        };
        let all = (0..count).map(byte).collect::<Outcome<_>>()?;
        self.graph.join(all, self.graph.type_of(loaded))
    }

    pub(super) fn store_bytes(&mut self, place: &Place, value: NodeId) -> Outcome<()> {
        let access = self.access(place, self.lanes_in(value) as u32, Reach::Changes)?;
        if self.is_pool(place.pointer) {
            return Err(self.refuse("a store to the constant pool"));
        }
        self.graph.perform(Effect::Flat(Flat::Store(access)), vec![place.address, place.when, value]);
        Ok(())
    }

    /// Gives a pool entry its contents.
    pub(super) fn initialise(&mut self, address: NodeId, value: NodeId) -> Outcome<()> {
        let order = graph::Order { unordered: [].into(), ..self.order.step(self.id, Reach::Private) };
        let size = self.lanes_in(value) as u32;
        let access = FlatAccess {
            size,
            alignment: 1,
            skew: 0,
            area: Area::Scratch,
            order,
            has_alias_facts: false,
            is_invariant: false,
            claims: Vec::new(),
        };
        let always = self.graph.always();
        self.graph.perform(Effect::Flat(Flat::Store(access)), vec![address, always, value]);
        Ok(())
    }

    pub(super) fn load_value(&mut self, place: &Place, ty: Type) -> Outcome<NodeId> {
        let loaded = self.load_bytes(place, width(&ty).div_ceil(8))?;
        self.decode_bytes(loaded, ty)
    }

    /// A load that is an event if its memory operand makes it one.
    pub(super) fn load_as_stated(&mut self, place: &Place, ty: Type, operand: &MemoryOperand) -> Outcome<NodeId> {
        let size = width(&ty).div_ceil(8);

        let loaded =
            if operand.is_event() { self.visible_access(place, size, operand) } else { self.load_bytes(place, size) }?;
        let value = self.decode_bytes(loaded, ty)?;
        self.claim_range(operand, value);
        Ok(value)
    }

    pub(super) fn store_as_stated(&mut self, place: &Place, value: NodeId, operand: &MemoryOperand) -> Outcome<()> {
        let value = self.encode_bytes(value)?;

        if !operand.is_event() {
            return self.store_bytes(place, value);
        }
        self.visible_access(place, self.lanes_in(value) as u32, operand)?;
        self.visible_store(place, value)
    }

    /// The lanes of a mask as conditions. They are fixed once, since several accesses depend on each.
    pub(super) fn mask(&mut self, mask: NodeId) -> Outcome<NodeId> {
        let ty = self.graph.type_of(mask).with_element(Scalar::Int(1));
        // x86 simplifies its masks on the knowledge that the instructions read only the top bit.
        let conditions = if self.target.architecture == Architecture::X86 {
            self.top_bits(mask)?
        } else {
            self.resize(mask, Scalar::Int(1), "")?
        };
        self.apply("isd.freeze", &[], &[conditions], ty)
    }

    fn top_bits(&mut self, mask: NodeId) -> Outcome<NodeId> {
        let bits = self.resize(mask, Scalar::Int(self.element_of(mask).width()), "")?;
        let zero = self.graph.constant(self.graph.type_of(bits), 0);
        self.compare("slt", bits, zero)
    }
}
