//! References to memory, as an address, a type and what is claimed of the access.

use super::access_types::Path;
use super::bit_fields::Run;
use super::names::AMBIGUOUS;
use super::origins::is_operation;
use super::{Feature, Lowering, Outcome, Value, flag, insert_before, operation};
use crate::graph::{Op, Type};
use crate::read::gimple::program::{uid, without_uid};
use crate::read::gimple::syntax::{Expr, Mem};
use crate::read::gimple::types::{Member, RecordId, Ty};
use crate::verdict::{GimpleAssumption, GimpleDoubt};

#[derive(Clone)]
pub struct Place {
    pub base: Value,
    /// From `base`.
    pub bit_offset: i128,
    pub ty: Ty,
    /// Of a bit-field, or of a `BIT_FIELD_REF`.
    pub bit_size: Option<u32>,
    /// The bytes that GCC may access for a bit-field.
    pub run: Option<Run>,
    /// Only the size of `ty` can be relied on, since a dump leaves out a type that is as large as the alias type.
    pub is_vaguely_typed: bool,
    /// It is aligned as its type requires.
    pub is_aligned: bool,
    /// Or rather as the lanes of that type do, as in the vectoriser's accesses.
    pub is_lane_aligned: bool,
    /// `base` is an SSA name with an `# ALIGN` note.
    pub has_alignment_note: bool,
    /// An array here may be longer than it is declared.
    is_open_ended: bool,
    pub path: Path,
}

/// What a reference is for. Taking an address claims nothing about the object.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Purpose {
    Access,
    Address,
}

impl Place {
    /// All of the object at `base`, of which nothing is claimed.
    pub fn at(base: Value, ty: Ty) -> Self {
        let path = Path::default();
        Self {
            base,
            bit_offset: 0,
            ty,
            bit_size: None,
            run: None,
            is_vaguely_typed: false,
            is_aligned: false,
            is_lane_aligned: false,
            has_alignment_note: false,
            is_open_ended: true,
            path,
        }
    }
}

impl Lowering<'_> {
    pub(super) fn address_of(&mut self, expr: &Expr) -> Outcome<Value> {
        let place = self.place(expr, Purpose::Address)?;
        let address = self.byte_address(&place)?;
        Ok(Value { ty: Ty::pointer(place.ty), ..address })
    }

    /// Of the byte in which it starts.
    pub(super) fn byte_address(&mut self, place: &Place) -> Outcome<Value> {
        match place.bit_offset.div_euclid(8) {
            0 => Ok(place.base.clone()),
            bytes => {
                let distance = self.size(bytes);
                self.advance(&place.base, &distance)
            }
        }
    }

    pub(super) fn advance(&mut self, pointer: &Value, distance: &Value) -> Outcome<Value> {
        self.apply(&["pointer_plus"], &[pointer, distance], &Ty::pointer(Ty::Void))
    }

    pub(super) fn place(&mut self, expr: &Expr, purpose: Purpose) -> Outcome<Place> {
        match expr {
            Expr::Name(name) if !self.types.contains_key(&**name) => {
                let variable = self.variable(name)?;
                Ok(whole_variable(variable))
            }
            Expr::Text(bytes) => Ok(whole_variable(self.string(bytes))),
            Expr::Deref(pointer) => {
                let base = self.typed_operand(pointer)?;
                let Ty::Pointer { to, aliases_all, is_unaligned } = base.ty.clone() else {
                    return self.unusable(&base.ty);
                };
                let path = if aliases_all { Path::anywhere() } else { Path::at(&to) };
                if matches!(&*to, Ty::Unknown(name) if **name == *AMBIGUOUS) {
                    self.graph.doubt(GimpleDoubt::AmbiguousPointer);
                }
                Ok(Place { is_aligned: !is_unaligned, path, ..Place::at(base, (*to).clone()) })
            }
            Expr::Mem(mem) => self.mem(mem, purpose),
            Expr::Member(..) if let Some(name) = expr.dotted_name().filter(|name| is_profile_counter(name)) => {
                let ty = Ty::Array(self.program.spelled_integer(&["long", "long"]).into(), None);
                Ok(whole_variable(self.instrumentation_variable(without_uid(&name), &ty)?))
            }
            Expr::Member(of, name) => self.member(of, name, purpose),
            Expr::Index(parts) => {
                let array = self.place(&parts[0], purpose)?;
                self.element(array, &parts[1], purpose)
            }
            Expr::BitField { of, size, position } => {
                let mut place = self.place(of, purpose)?;
                place.path.finish();
                let (bit_offset, ty) = (place.bit_offset + i128::from(*position), Ty::integer(*size, false));
                if !(1..=crate::graph::MAX_WIDTH).contains(size) {
                    return Err("a part of this size".into());
                }
                Ok(Place { bit_offset, ty, bit_size: Some(*size), is_vaguely_typed: true, is_aligned: false, ..place })
            }
            Expr::Part(of, lane) => {
                let place = self.place(of, purpose)?;
                let Ty::Complex(part) = &place.ty else { return self.unusable(&place.ty) };
                let bit_offset = place.bit_offset + 8 * i128::from(*lane) * i128::from(self.size_of(part)?);
                Ok(Place { bit_offset, ty: (**part).clone(), is_vaguely_typed: false, ..place })
            }
            Expr::View(ty, of) => {
                let mut place = self.place(of, purpose)?;
                place.path.finish();
                Ok(Place { ty: ty.clone(), is_vaguely_typed: false, is_aligned: false, ..place })
            }
            // An index into a vector that is in a register.
            _ => {
                let value = self.typed_operand(expr)?;
                let place = whole_variable(self.stack_object(None, &value.ty)?);
                self.store(&place, &value, false).map(|()| place)
            }
        }
    }

    fn mem(&mut self, mem: &Mem, purpose: Purpose) -> Outcome<Place> {
        let Ty::Pointer { to: alias, aliases_all, is_unaligned } = &mem.alias else { return self.unusable(&mem.alias) };
        let (size_type, mut bytes, mut varying) = (self.size_type(), 0, None);
        for (offset, factor) in &mem.offsets {
            if let Expr::Pointer(offset) | Expr::Integer(offset) = offset {
                let wrapped = super::values::bits(self.flags.pointer_bits, &(offset * factor));
                bytes += wrapped.to_i128().expect("an address is narrower");
                continue;
            }
            let (index, factor) = (self.typed_operand(offset)?, self.integer(&size_type, factor)?);
            let index = self.convert(index, &size_type)?;
            let step = self.apply(&["mult"], &[&index, &factor], &size_type)?;
            varying = Some(varying.map_or(Ok(step.clone()), |sum| self.apply(&["plus"], &[&sum, &step], &size_type))?);
        }
        let has_alignment_note = varying.is_none()
            && matches!(&mem.base, Expr::Name(name) if self.records.stated_alignments.contains(&**name));
        let base = match (&mem.base, varying) {
            (Expr::Pointer(base), Some(address)) if *base == 0.into() => self.convert(address, &mem.alias)?,
            (base, varying) => {
                let base = self.operand_as(base, &mem.alias)?;
                varying.map_or(Ok(base.clone()), |distance| self.advance(&base, &distance))?
            }
        };
        if bytes > 0 && purpose == Purpose::Access && !matches!(mem.base, Expr::Address(_)) {
            self.note_base_of_offset(&base)?;
        }
        let mut path = match (aliases_all, &mem.access) {
            (true, _) => Path::anywhere(),
            (false, None) => Path::at(alias),
            (false, Some(_)) => Path::within(alias),
        };
        (path.is_direct, path.clique_and_base) = (matches!(mem.base, Expr::Address(_)), mem.clique_and_base);
        let ty = mem.access.clone().unwrap_or_else(|| (**alias).clone());
        let (is_vaguely_typed, is_lane_aligned) = (mem.access.is_none(), mem.access.is_some());
        let alignment = self.program.alignment(if is_lane_aligned { ty.element() } else { &ty });
        let is_aligned = !is_unaligned
            && self.program.size(ty.element()) == self.program.size(alias.element())
            && bytes % i128::from(alignment) == 0;
        Ok(Place {
            bit_offset: 8 * bytes,
            is_vaguely_typed,
            is_aligned,
            is_lane_aligned,
            has_alignment_note,
            path,
            ..Place::at(base, ty)
        })
    }

    /// GCC takes `p` in `MEM[p + 4]` not to point before a variable. Its own arithmetic may break that, but not the source.
    fn note_base_of_offset(&mut self, base: &Value) -> Outcome<()> {
        let op = &self.graph.nodes[base.node].op;
        let is_from_source = matches!(op, Op::Input(_)) || is_operation(op, "loaded_pointer");
        if is_from_source {
            self.graph.assume(GimpleAssumption::PointerInBounds);
        }
        self.apply(&["base_of_offset", flag("from-source", is_from_source)], &[base], &Ty::Void).map(drop)
    }

    /// The way to the member `name`, through those that have no name.
    fn find_member(&self, record: RecordId, name: &str) -> Option<Vec<(RecordId, &Member)>> {
        self.program.records[record].members.iter().find_map(|member| match (&member.name, &member.ty) {
            (Some(own), _) => (own == name).then(|| vec![(record, member)]),
            (None, &Ty::Record(inner)) => Some([vec![(record, member)], self.find_member(inner, name)?].concat()),
            (None, _) => None,
        })
    }

    /// Where the dump does not show the structure, all those with such a member must agree.
    fn record_with(&self, name: &str, size: Option<u64>) -> Option<RecordId> {
        let records = self.program.records.iter_enumerated();
        let mut found =
            records.filter(|(_, record)| size.is_none() || record.size == size).filter_map(|(id, record)| {
                Some((id, record.members.iter().find(|member| member.name.as_deref() == Some(name))?))
            });
        let (id, first) = found.next()?;
        found.all(|(_, other)| other == first).then_some(id)
    }

    fn member(&mut self, mut of: &Expr, name: &str, purpose: Purpose) -> Outcome<Place> {
        while let Expr::Member(outer, nameless) = of
            && nameless.starts_with("D.")
        {
            of = outer;
        }
        let (mut place, number, name) = (self.place(of, purpose)?, uid(name), without_uid(name));
        let record = match place.ty {
            Ty::Record(id) if self.find_member(id, name).is_some() => Some(id),
            Ty::Record(_) if !place.is_vaguely_typed => None,
            _ => {
                place.path.finish();
                self.record_with(name, self.program.size(&place.ty))
            }
        };
        let Some(record) = record else { return self.lacking(&format!("the place of the member `{name}`")) };
        let way: Vec<_> =
            self.find_member(record, name).into_iter().flatten().map(|(id, it)| (id, it.clone())).collect();
        if purpose == Purpose::Access && matches!(of, Expr::Deref(_) | Expr::Mem(_)) && !place.path.is_direct {
            self.note_structure(&place)?;
        }
        if place.ty == Ty::Record(record) {
            self.records.members.extend(number.map(|number| (record, name.into(), number)));
            if let Some((_, member)) = way.first()
                && purpose == Purpose::Access
                && !matches!(of, Expr::Member(..))
                && !place.path.is_direct
            {
                self.claim_structure_alignment(&place, member)?;
            }
        }
        for (id, member) in way {
            if member.is_bit_field && purpose == Purpose::Access {
                place.run = self.claim_run(&place, id, &member)?;
            }
            let record = &self.program.records[id];
            place.is_open_ended &= record.is_union || record.members.last() == Some(&member);
            place.bit_size = member.ty.as_integer().filter(|_| member.is_bit_field).map(|integer| integer.bits);
            match place.bit_size {
                _ if record.is_union => place.path.finish(),
                Some(bits) => place.path.bit_field(member.bit_offset, bits),
                None => {}
            }
            // With one member, or at an odd offset, a structure may be packed though its layout does not show it.
            let is_odd = place.bit_offset % (8 * i128::from(self.program.alignment(&Ty::Record(id)))) != 0;
            if self.program.is_packed(id)
                || self.context.members_may_be_packed && !place.path.is_direct
                || is_odd
                || record.members.len() == 1 && matches!(of, Expr::Mem(_) | Expr::Deref(_))
            {
                self.features |= Feature::PackedAccess;
                place.is_aligned &= place.path.is_direct && !is_odd && !self.program.is_packed(id);
            }
            let size = self.program.size(&member.ty).filter(|_| !place.is_open_ended || !member.ty.is_aggregate());
            place.path.member(member.bit_offset / 8, size, &member.ty);
            place.bit_offset += i128::from(member.bit_offset);
            (place.ty, place.is_vaguely_typed, place.is_lane_aligned) = (member.ty, false, false);
        }
        Ok(place)
    }

    /// GCC hoists the loads of neighbouring members, and knows that a structure is in no smaller variable.
    fn note_structure(&mut self, place: &Place) -> Outcome<()> {
        let Ty::Record(id) = place.ty else { return Ok(()) };
        let record = &self.program.records[id];
        let size = match record.members.last() {
            _ if record.is_union => None,
            Some(last) if last.ty.is_aggregate() => Some(last.bit_offset / 8),
            _ => record.size,
        };
        let Some(size) = size.filter(|_| record.members.len() > 1) else { return Ok(()) };
        let (start, length) = (self.byte_address(place)?, self.size(size));
        let claim = self.apply(&["whole_object"], &[&start, &length], &Ty::Void)?;
        self.records.structures.push((claim.node, size));
        Ok(())
    }

    /// The variables are known only when all statements are lowered.
    pub(super) fn keep_structures_out_of_small_variables(&mut self) {
        let variable = |(id, node): (_, &crate::graph::Node)| {
            let Op::Global(global) = node.op else { return None };
            let global = Some(&self.graph.globals[global]).filter(|it| it.is_final && !it.is_constant)?;
            Some((global.name.clone(), global.size?, id))
        };
        let mut variables: Vec<_> = self.graph.nodes.iter_enumerated().filter_map(variable).collect();
        variables.sort_unstable();
        for (claim, size) in std::mem::take(&mut self.records.structures) {
            let smaller = variables.iter().filter(|(_, own, _)| *own < size).map(|&(.., address)| address);
            let operands: Vec<_> = [self.graph.nodes[claim].operands[0]].into_iter().chain(smaller).collect();
            if operands.len() > 1 {
                insert_before(&mut self.graph, claim, Op::Encoded(operation(&["elsewhere"])), operands, Type::void());
                self.graph.assume(GimpleAssumption::StructureFits);
            }
        }
    }

    fn element(&mut self, mut place: Place, index: &Expr, purpose: Purpose) -> Outcome<Place> {
        let Ty::Array(element, length) = place.ty.clone() else { return self.unusable(&place.ty) };
        let size = self.size_of(&element)?;
        let length = length.filter(|_| purpose == Purpose::Access && !place.is_open_ended);
        if let Expr::Integer(index) = index
            && let Ok(index) = u32::try_from(index)
            && length.is_none_or(|length| u64::from(index) < length)
        {
            place.bit_offset += 8 * i128::from(index) * i128::from(size);
            place.path.element(Some((size.saturating_mul(index.into()), size)), &element);
        } else {
            let size_type = self.size_type();
            let index = self.operand(index, &size_type)?;
            let index = self.convert(index, &size_type)?;
            if let Some(length) = length {
                let length = self.size(length);
                let is_within = self.compare("<", &index, &length)?;
                self.claim("require", &[&is_within])?;
            }
            let size = self.size(size);
            let distance = self.apply(&["mult"], &[&index, &size], &size_type)?;
            place.base = self.advance(&place.base, &distance)?;
            place.path.element(None, &element);
        }
        Ok(Place { ty: (*element).clone(), is_open_ended: false, ..place })
    }
}

/// `__gcov0.f` reads like a member, but is the array of one kind of counters of `f`.
fn is_profile_counter(name: &str) -> bool {
    let kind = name.strip_prefix("__gcov").and_then(|rest| rest.split_once('.'));
    kind.is_some_and(|(number, _)| number.parse::<u32>().is_ok())
}

/// `variable` is its address, with its own type.
pub fn whole_variable(variable: Value) -> Place {
    let Value { node, ty } = variable;
    let mut path = Path::at(&ty);
    path.is_direct = true;
    // An initialiser can make the last member of a structure longer.
    let is_open_ended = matches!(ty, Ty::Record(_));
    Place { is_aligned: true, is_open_ended, path, ..Place::at(Value { node, ty: Ty::pointer(ty.clone()) }, ty) }
}
