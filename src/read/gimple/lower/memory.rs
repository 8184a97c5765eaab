//! Loads, stores, and assignments of whole aggregates.

use super::access_types::Path;
use super::calls::Opaque;
use super::places::{Place, Purpose};
use super::{Feature, Lowering, Outcome, Value, sign};
use crate::float_format::FloatFormat;
use crate::graph::{Access, Aliasing, Effect, Op, Type};
use crate::read::gimple::syntax::{Expr, Rhs, Statement};
use crate::read::gimple::types::{Member, Ty};
use std::ops::Range;

/// An aggregate with more scalars is not passed by value, and its padding is copied with it.
const MAX_LEAVES: usize = 512;
/// The most bytes that a clobber of anything but a whole local variable covers.
const MAX_CLOBBER: u64 = 1 << 12;

impl Lowering<'_> {
    /// The scalars and vectors in a `ty`. A union is the bytes of its largest member.
    pub(super) fn leaves(&self, ty: &Ty) -> Outcome<Vec<Member>> {
        let mut leaves = Vec::new();
        self.add_leaves(Member { name: None, ty: ty.clone(), bit_offset: 0, is_bit_field: false }, &mut leaves)?;
        Ok(leaves)
    }

    fn add_leaves(&self, whole: Member, leaves: &mut Vec<Member>) -> Outcome<()> {
        let too_large = || Err("so large an aggregate as a value".into());
        let mut add = |offset: u64, ty: &Ty, is_bit_field| {
            let part = Member { name: None, ty: ty.clone(), bit_offset: whole.bit_offset + offset, is_bit_field };
            self.add_leaves(part, leaves)
        };
        match &whole.ty {
            Ty::Array(_, Some(length)) if *length > MAX_LEAVES as u64 => too_large(),
            Ty::Array(element, length) => {
                let size = self.size_of(element)?;
                (0..length.unwrap_or(0)).try_for_each(|at| add(8 * at * size, element, false))
            }
            Ty::Record(id) if self.program.records[*id].is_union => {
                let members = &self.program.records[*id].members;
                let size = members.iter().filter_map(|member| self.program.size(&member.ty)).max().unwrap_or(0);
                let unit = 1 << size.trailing_zeros().min(3);
                add(0, &Ty::Array(Ty::integer(8 * unit, false).into(), Some(size / u64::from(unit))), false)
            }
            Ty::Record(id) => {
                self.size_of(&whole.ty)?;
                self.program.records[*id].members.iter().try_for_each(|it| add(it.bit_offset, &it.ty, it.is_bit_field))
            }
            _ if leaves.len() == MAX_LEAVES => too_large(),
            _ => {
                leaves.push(whole);
                Ok(())
            }
        }
    }

    fn leaf_places(&self, place: &Place) -> Outcome<Vec<Place>> {
        let part = |leaf: Member| {
            let mut part = place.clone();
            part.bit_offset += i128::from(leaf.bit_offset);
            part.bit_size = leaf.ty.as_integer().filter(|_| leaf.is_bit_field).map(|integer| integer.bits);
            (part.ty, part.is_aligned) = (leaf.ty, false);
            part
        };
        Ok(self.leaves(&place.ty)?.into_iter().map(part).collect())
    }

    /// The place of `expr`, where the other side of the statement says that it holds a `ty`.
    fn place_of(&mut self, expr: &Expr, ty: Option<&Ty>) -> Outcome<Place> {
        if let Some(ty) = ty {
            self.type_table(expr, ty)?;
        }
        let mut place = self.place(expr, Purpose::Access)?;
        let Some(ty) = ty else { return Ok(place) };
        let sizes = [&place.ty, ty].map(|ty| self.program.size(ty));
        if sizes[0].is_some() && sizes[0] != sizes[1] && place.bit_size.is_none() {
            self.size_of(ty)?;
            return Err("an access that is not as large as its value".into());
        }
        if place.is_vaguely_typed && self.program.alignment(&place.ty) != self.program.alignment(ty) {
            place.is_aligned = false;
        }
        place.ty = ty.clone();
        Ok(place)
    }

    pub(super) fn load_as(&mut self, expr: &Expr, ty: Option<&Ty>, is_volatile: bool) -> Outcome<Value> {
        let place = self.place_of(expr, ty)?;
        self.load(&place, is_volatile)
    }

    /// The bytes that hold `place`, as the type in which they are accessed; and the bits of its value among them, if it
    /// does not fill them.
    fn container(&self, place: &Place) -> Outcome<(Ty, Option<Range<u32>>)> {
        let (start, stored) = (place.bit_offset.rem_euclid(8) as u32, 8 * self.size_of(&place.ty)? as u32);
        Ok(match (place.bit_size, &place.ty) {
            (Some(size), _) if start != 0 || size != stored => {
                (Ty::integer((start + size).next_multiple_of(8), false), Some(start..start + size))
            }
            (_, Ty::Int(integer)) => (Ty::integer(stored, integer.is_signed), None),
            (_, ty) if ty.as_integer().is_some_and(|lane| lane.bits % 8 != 0) => (Ty::integer(stored, false), None),
            (_, ty) => (ty.clone(), None),
        })
    }

    pub(super) fn access(&mut self, place: &Place, container: &Ty) -> Outcome<Access> {
        let ty = self.graph_type(container)?;
        let size =
            if let Ty::Int(integer) = container { u64::from(integer.bits / 8) } else { self.size_of(container)? };
        let is_aligned = place.is_aligned && place.bit_size.is_none();
        self.note_access(&place.path, is_aligned);
        let alignment = if is_aligned { self.program.alignment(container) } else { 1 };
        let aliasing = self.aliasing(&place.path);
        Ok(Access { size, alignment, fields: vec![(0, ty)], invariant: false, aliasing, is_volatile: false })
    }

    fn note_access(&mut self, path: &Path, is_regular: bool) {
        if !path.is_direct {
            self.features |= Feature::IndirectAccess;
            self.features.extend((!is_regular).then_some(Feature::IrregularAccess));
        }
    }

    fn load_bytes(&mut self, place: &Place, container: &Ty, is_volatile: bool) -> Outcome<Value> {
        let address = self.byte_address(place)?;
        if is_volatile {
            return self.opaque(Opaque::volatile("load"), vec![address.node], container);
        }
        let (access, always) = (self.access(place, container)?, self.always());
        let node = self.emit(Op::Effect(Effect::Load(access)), vec![address.node, always], self.graph_type(container)?);
        Ok(Value { node, ty: container.clone() })
    }

    pub(super) fn load(&mut self, place: &Place, is_volatile: bool) -> Outcome<Value> {
        if place.ty.is_aggregate() {
            let parts = self.leaf_places(place)?;
            let parts = parts.iter().map(|part| self.load(part, is_volatile)).collect::<Outcome<Vec<_>>>()?;
            return self.joined(&parts.iter().collect::<Vec<_>>(), &place.ty);
        }
        let (container, bits) = self.container(place)?;
        let bytes = self.load_bytes(place, &container, is_volatile)?;
        match (bits, &place.ty) {
            (Some(bits), ty) => self.extract(&bytes, bits.end - bits.start, bits.start.into(), ty),
            (None, ty @ Ty::Int(_)) if !ty.computes_like(&container) => {
                self.assume("memory that is read as a `_Bool` or another narrow type holds a value of that type");
                self.apply(&["stored_value", sign(ty)], &[&bytes], ty)
            }
            (None, ty) => self.view(bytes, ty),
        }
    }

    pub(super) fn store(&mut self, place: &Place, value: &Value, is_volatile: bool) -> Outcome<()> {
        if place.ty.is_aggregate() {
            let mut first = 0;
            for part in self.leaf_places(place)? {
                let slice = self.emit(Op::Slice { first }, vec![value.node], self.graph_type(&part.ty)?);
                first += part.ty.lane_count() as usize;
                self.store(&part, &Value { node: slice, ty: part.ty.clone() }, is_volatile)?;
            }
            return Ok(());
        }
        let (container, bits) = self.container(place)?;
        let bytes = match bits {
            Some(bits) => {
                // The bits around a bit-field are kept, whatever type they were written as.
                let mut around = place.clone();
                around.path = Path::default();
                around.path.is_direct = place.path.is_direct;
                let old = self.load_bytes(&around, &container, is_volatile)?;
                let part = self.view(value.clone(), &Ty::integer(bits.end - bits.start, false))?;
                self.insert(&old, part, bits.start.into())?
            }
            None => self.view(value.clone(), &container)?,
        };
        let address = self.byte_address(place)?;
        if is_volatile {
            self.opaque(Opaque::volatile("store"), vec![address.node, bytes.node], &Ty::Void)?;
        }
        let (access, always) = (Access { is_volatile, ..self.access(place, &container)? }, self.always());
        self.perform(Effect::Store(access), vec![address.node, always, bytes.node]);
        Ok(())
    }

    /// A statement that assigns to memory, or to nothing.
    pub(super) fn statement_on_memory(&mut self, statement: &Statement, never_returns: bool) -> Outcome<()> {
        let is_volatile = statement.is_volatile;
        let (target, source) = match (&statement.target, &statement.source) {
            (None, call) => return self.rhs(call, &Ty::Void, never_returns).map(drop),
            (Some(target), Rhs::Single(source)) => (target, source),
            (Some(target), call) => {
                let place = self.place_of(target, None)?;
                let value = self.rhs(call, &place.ty, never_returns)?;
                let value = self.retyped(value, &place.ty)?;
                return self.store(&place, &value, is_volatile);
            }
        };
        if let Expr::Clobber = source {
            return self.clobber(target);
        }
        if !Self::is_untyped(source) && !self.is_in_memory(source) && !matches!(source, Expr::Text(_)) {
            let value = self.typed_operand(source)?;
            let place = self.place_of(target, Some(&value.ty))?;
            return self.store(&place, &value, is_volatile);
        }
        let mut place = self.place_of(target, None)?;
        let is_block = matches!(source, Expr::Elements(all) if all.is_empty()) || !Self::is_untyped(source);
        if is_block
            && !is_volatile
            && (place.ty.is_aggregate() || place.is_vaguely_typed && !matches!(source, Expr::Text(_)))
        {
            return self.assign_block(&place, source);
        }
        if place.is_vaguely_typed {
            let ty = self.type_of_constant(source, &place)?;
            place.is_aligned &= self.program.alignment(&ty) == self.program.alignment(&place.ty);
            place.ty = ty;
        }
        let value = match source {
            _ if self.is_in_memory(source) && is_volatile => return Err("a copy of a volatile aggregate".into()),
            _ => self.operand_as(source, &place.ty)?,
        };
        self.store(&place, &value, is_volatile)
    }

    /// The type of a constant that fills `place`.
    fn type_of_constant(&self, constant: &Expr, place: &Place) -> Outcome<Ty> {
        let bits =
            place.bit_size.map_or_else(|| self.size_of(&place.ty).map(|size| 8 * size), |bits| Ok(bits.into()))?;
        let lane = |example: &Expr, bits: u64| match example {
            Expr::Integer(_) if (1..=128).contains(&bits) => Some(Ty::integer(bits as u32, false)),
            Expr::Real(_) => FloatFormat::ALL.into_iter().find(|it| u64::from(it.width()) == bits).map(Ty::Float),
            _ => None,
        };
        let ty = match constant {
            Expr::Text(_) => Some(place.ty.clone()),
            Expr::Elements(all) => all
                .first()
                .and_then(|first| Some(Ty::Vector(all.len() as u32, lane(first, bits / all.len() as u64)?.into()))),
            _ => lane(constant, bits),
        };
        ty.ok_or_else(|| "a constant whose type the dump does not show".into())
    }

    fn assign_block(&mut self, place: &Place, source: &Expr) -> Outcome<()> {
        let bytes = place.bit_size.map_or_else(|| self.size_of(&place.ty), |bits| Ok(u64::from(bits / 8)))?;
        let (to, size) = (self.byte_address(place)?, self.size(bytes));
        let untyped = self.aliasing(&Path::default());
        let aliasing = Aliasing { scopes: Vec::new(), ..self.aliasing(&place.path) };
        self.note_access(&place.path, false);
        if matches!(source, Expr::Elements(_) | Expr::Text(_)) {
            let zero = self.number(&Ty::BYTE, 0)?;
            self.perform(Effect::Fill(aliasing.clone()), vec![to.node, zero.node, size.node]);
        }
        if let Expr::Text(text) = source {
            let (from, length) = (self.string(text), self.size(bytes.min(text.len() as u64 + 1)));
            self.perform(Effect::Copy { may_overlap: false, aliasing: untyped }, vec![to.node, from.node, length.node]);
        } else if self.is_in_memory(source) {
            self.type_table(source, &place.ty)?;
            let origin = self.place(source, Purpose::Access)?;
            self.note_access(&origin.path, false);
            let (from, read_as) = (self.byte_address(&origin)?, self.aliasing(&origin.path));
            if read_as.access_type != untyped.access_type {
                // A copy has one type, that of the write. An access of no fields makes the claims of the read.
                let (access, always) = (Access { aliasing: read_as, ..no_fields(bytes) }, self.always());
                self.emit(Op::Effect(Effect::Load(access)), vec![from.node, always], Type::void());
            }
            self.perform(Effect::Copy { may_overlap: false, aliasing }, vec![to.node, from.node, size.node]);
            if origin.ty == place.ty {
                self.forget_padding(place, bytes)?;
            }
        }
        Ok(())
    }

    /// GCC may copy a structure member by member.
    fn forget_padding(&mut self, place: &Place, size: u64) -> Outcome<()> {
        let Ok(leaves) = self.leaves(&place.ty) else { return Ok(()) };
        let mut done = 0;
        let extents = leaves.iter().map(|leaf| {
            let bits = leaf.ty.as_integer().filter(|_| leaf.is_bit_field).map(|integer| integer.bits.into());
            let bits = bits.or_else(|| Some(8 * self.program.size(&leaf.ty)?)).unwrap_or(8 * size);
            leaf.bit_offset / 8..(leaf.bit_offset + bits).div_ceil(8)
        });
        for extent in extents.chain(std::iter::once(size..size)).collect::<Vec<_>>() {
            if extent.start > done {
                let mut gap = place.clone();
                gap.bit_offset += 8 * i128::from(done);
                self.forget(&gap, extent.start - done)?;
            }
            done = done.max(extent.end);
        }
        Ok(())
    }

    /// Makes bytes uninitialised.
    fn forget(&mut self, place: &Place, size: u64) -> Outcome<()> {
        if size > MAX_CLOBBER {
            return Err("a clobber of so large a part of an object".into());
        }
        let (address, always, nothing) = (self.byte_address(place)?, self.always(), self.uninitialised(&Ty::Void)?);
        let access = Access { aliasing: self.aliasing(&Path::default()), ..no_fields(size) };
        self.perform(Effect::Store(access), vec![address.node, always, nothing.node]);
        Ok(())
    }

    /// Nothing marks where a variable in a loop comes to life again, so its end is only a loss of its contents.
    fn clobber(&mut self, target: &Expr) -> Outcome<()> {
        let place = self.place(target, Purpose::Address)?;
        let is_local = matches!(self.graph.nodes[place.base.node].op, Op::Effect(Effect::Allocate(_)));
        if is_local && matches!(target, Expr::Name(_)) {
            self.perform(Effect::Lifetime { starts: true }, vec![place.base.node]);
            return Ok(());
        }
        self.forget(&place, self.size_of(&place.ty)?)
    }
}

/// An access to bytes that are all padding.
fn no_fields(size: u64) -> Access {
    Access {
        size,
        alignment: 1,
        fields: Vec::new(),
        invariant: false,
        aliasing: Aliasing::default(),
        is_volatile: false,
    }
}
