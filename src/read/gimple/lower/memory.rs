//! Loads and stores.

use super::access_types::Path;
use super::calls::Opaque;
use super::places::{Place, Purpose};
use super::{Feature, Lowering, Outcome, Value, sign};
use crate::float_format::FloatFormat;
use crate::graph::{Access, Aliasing, Effect, Op, Type};
use crate::read::gimple::flags::Switch;
use crate::read::gimple::syntax::{Expr, Mark, Rhs, Statement};
use crate::read::gimple::types::Ty;
use std::ops::Range;

impl Lowering<'_> {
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
        self.retype(&mut place, ty.clone());
        Ok(place)
    }

    /// Where the dump leaves out the type of an access, the alias type shows how far it is aligned.
    fn retype(&self, place: &mut Place, ty: Ty) {
        let [shown, whole, lane] = [&place.ty, &ty, ty.element()].map(|ty| self.program.alignment(ty));
        if place.is_vaguely_typed && shown != whole {
            (place.is_aligned, place.is_lane_aligned) = (place.is_aligned && shown == lane, true);
        }
        place.ty = ty;
    }

    pub(super) fn load_as(&mut self, expr: &Expr, ty: Option<&Ty>, is_volatile: bool) -> Outcome<Value> {
        let mut place = self.place_of(expr, ty)?;
        let holds_pointers =
            matches!(expr, Expr::Mem(mem) if matches!(&mem.alias, Ty::Pointer { to, .. } if to.is_pointer()));
        if let (Some(pointers), true) = (self.as_pointer_vector(&place.ty), holds_pointers) {
            let ty = std::mem::replace(&mut place.ty, pointers);
            let loaded = self.load(&place, is_volatile)?;
            return self.apply(&["ptrtoint"], &[&loaded], &ty);
        }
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
        let unit = if place.is_lane_aligned { container.element() } else { container };
        let alignment = if is_aligned { self.program.alignment(unit) } else { 1 };
        let lane_size = self.program.size(container.element()).filter(|_| matches!(container, Ty::Vector(..)));
        let aliasing = Aliasing { lane_size, ..self.aliasing(&place.path) };
        Ok(Access {
            size,
            alignment,
            fields: vec![(0, ty)],
            invariant: false,
            aliasing,
            is_volatile: false,
            is_unordered: false,
        })
    }

    pub(super) fn note_access(&mut self, path: &Path, is_regular: bool) {
        if !path.is_direct {
            self.features |= Feature::IndirectAccess;
            self.features.extend((!is_regular).then_some(Feature::IrregularAccess));
        }
    }

    fn accessed_address(&mut self, place: &Place) -> Outcome<Value> {
        let address = self.byte_address(place)?;
        if !place.path.is_direct {
            self.may_throw("access", &[&address])?;
        }
        Ok(address)
    }

    fn load_bytes(&mut self, place: &Place, container: &Ty, is_volatile: bool) -> Outcome<Value> {
        let address = self.accessed_address(place)?;
        if is_volatile {
            return self.opaque(Opaque::volatile("load"), vec![address.node], container);
        }
        let (access, always) = (self.access(place, container)?, self.always());
        let node = self.emit(Op::Effect(Effect::Load(access)), vec![address.node, always], self.graph_type(container)?);
        self.note_vector_access(node, place, container);
        Ok(Value { node, ty: container.clone() })
    }

    pub(super) fn load(&mut self, place: &Place, is_volatile: bool) -> Outcome<Value> {
        if place.ty.is_aggregate() {
            self.note_whole_access(place)?;
            let parts = self.leaf_places(place)?;
            let parts = parts.iter().map(|part| self.load(part, is_volatile)).collect::<Outcome<Vec<_>>>()?;
            return self.joined(&parts.iter().collect::<Vec<_>>(), &place.ty);
        }
        let (container, bits) = self.container(place)?;
        let bytes = self.load_bytes(place, &container, is_volatile)?;
        match (bits, &place.ty) {
            (Some(bits), ty) => self.extract(&bytes, bits.end - bits.start, bits.start.into(), ty),
            (None, ty @ Ty::Int(_)) if !ty.computes_like(&container) => {
                let value = self.apply(&["stored_value", sign(ty)], &[&bytes], ty)?;
                self.records.narrow_loads.extend((!place.path.is_direct).then_some(value.node));
                Ok(value)
            }
            (None, ty) if ty.element().is_pointer() => self.apply(&["loaded_pointer"], &[&bytes], ty),
            (None, ty) => self.view(bytes, ty),
        }
    }

    pub(super) fn store(&mut self, place: &Place, value: &Value, is_volatile: bool) -> Outcome<()> {
        if place.ty.is_aggregate() {
            self.note_whole_access(place)?;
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
        let is_narrow_constant = matches!(self.graph.nodes[value.node].op, Op::Constant(_))
            && self.program.size(&container) < self.program.size(&self.size_type());
        if !container.element().is_pointer() && !is_narrow_constant {
            let is_typed = place.path.is_to_number() && self.flags.has(Switch::StrictAliasing);
            self.features |= if is_typed { Feature::StoresNumbers } else { Feature::StoresRawData };
        }
        let address = self.accessed_address(place)?;
        if is_volatile {
            self.opaque(Opaque::volatile("store"), vec![address.node, bytes.node], &Ty::Void)?;
        }
        let (access, always) = (Access { is_volatile, ..self.access(place, &container)? }, self.always());
        let store = self.emit(Op::Effect(Effect::Store(access)), vec![address.node, always, bytes.node], Type::void());
        self.note_vector_access(store, place, &container);
        self.records.bit_field_stores.extend(place.run.map(|run| (store, run)));
        Ok(())
    }

    /// A statement that assigns to memory, or to nothing.
    pub(super) fn statement_on_memory(&mut self, statement: &Statement, never_returns: bool) -> Outcome<()> {
        let is_volatile = statement.is_volatile();
        let (target, source) = match (&statement.target, &statement.source) {
            (None, call) => return self.rhs(call, &Ty::Void, never_returns).map(drop),
            (Some(target), Rhs::Single(source)) => (target, source),
            (Some(target), Rhs::Internal(name, arguments)) if name == "DEFERRED_INIT" => {
                let place = self.place_of(target, None)?;
                return self.fill_by_default(&place, arguments);
            }
            (Some(target), call) => {
                let place = self.place_of(target, None)?;
                if statement.marks.contains(Mark::ReturnSlot) {
                    self.pending.slot = Some(self.byte_address(&place)?.node);
                }
                let value = self.rhs(call, &place.ty, never_returns)?;
                let value = self.retyped(value, &place.ty)?;
                return self.store(&place, &value, is_volatile);
            }
        };
        if let Expr::Clobber { ends_storage } = *source {
            return self.clobber(target, ends_storage);
        }
        if !Self::is_untyped(source) && !self.is_in_memory(source) && !matches!(source, Expr::Text(_)) {
            let value = self.typed_operand(source)?;
            let value = self.as_pointers(value);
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
            self.retype(&mut place, ty);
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
}
