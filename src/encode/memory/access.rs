//! Loads, stores and block operations, with the conditions under which they are UB.

use super::bytes::{Bytes, Plane, stored_size};
use super::contents::{Change, Read, TagId};
use super::objects::Class;
use super::{ObjectId, Place, Pointer, Version};
use crate::encode::machine::Machine;
use crate::encode::unknowns::{Site, Step};
use crate::encode::{Fault, Lane, Value};
use crate::graph::{Access, Aliasing, OBJECT_BITS, Scalar, Type};
use crate::term::{TermId, Usual};

fn only_scalar(access: &Access) -> Option<Scalar> {
    if let [(0, Type::Scalar(scalar))] = access.fields[..] { Some(scalar) } else { None }
}

impl Machine<'_> {
    pub fn place(&self, pointer: Pointer, alignment: u64) -> Place {
        Place { object: pointer.object, offset: self.terms.resize(pointer.offset, 64), alignment }
    }

    /// Whether the `length` bytes from `pointer` on are within its object.
    pub fn is_inside(&mut self, pointer: Pointer, length: TermId) -> TermId {
        let (terms, bits) = (self.terms, self.terms.width(pointer.offset));
        self.rely_on_object(pointer);
        let least = self.world.global(pointer.object).and_then(|global| global.size);
        let [start, count] = [pointer.offset, length].map(|term| terms.as_const(term).and_then(|bits| bits.to_u64()));
        if start
            .zip(count)
            .and_then(|(start, count)| start.checked_add(count))
            .zip(least)
            .is_some_and(|(end, least)| end <= least)
        {
            return terms.bool(true);
        }
        let size = self.size_of(pointer.object, bits);
        let is_modest = terms.is_zero(terms.above(terms.resize(length, terms.width(length).max(bits)), bits - 1));
        terms.all([
            is_modest,
            terms.ule(pointer.offset, size),
            terms.ule(terms.add(pointer.offset, terms.resize(length, bits)), size),
        ])
    }

    /// The pointer of an access that happens if `when` holds. All its UB is noted, but for the object being dead.
    fn checked(&mut self, pointer: Lane, length: TermId, alignment: u64, is_write: bool, when: TermId) -> Pointer {
        let terms = self.terms;
        let pointer = Pointer::of(terms, self.defined_if(when, pointer));
        if alignment > 1 {
            let address = self.location(pointer);
            let low_bits = terms.resize(address, alignment.trailing_zeros().min(terms.width(address)));
            self.fault(Fault::Misaligned(alignment), terms.and(when, terms.is_nonzero(low_bits)));
        }
        let when = terms.and(when, terms.is_nonzero(length));
        let is_inside = self.is_inside(pointer, length);
        // Its size implies that null is no object, but only a solver would see that.
        let is_real = terms.or(
            terms.bool(self.world.survey.null_can_be_valid),
            terms.ult(ObjectId::AT_ZERO.term(terms), pointer.object),
        );
        let is_null = ObjectId::NULL.is(terms, pointer.object);
        self.fault(Fault::Outside, terms.and(when, terms.any([is_null, terms.not(is_real), terms.not(is_inside)])));
        if is_write {
            self.fault(Fault::ReadOnly, terms.and_not(when, self.world.is_writable(pointer.object)));
        }
        self.touch(pointer, is_write, when);
        pointer
    }

    /// The pointer of an access that needs a live object, and is listed for the rules on aliasing.
    pub fn accessed(
        &mut self,
        pointer: Lane,
        length: TermId,
        is_write: bool,
        aliasing: &Aliasing,
        when: TermId,
    ) -> Pointer {
        let when = self.terms.and(when, self.terms.is_nonzero(length));
        let pointer = self.checked(pointer, length, 1, is_write, when);
        self.fault(Fault::Dead, self.terms.and_not(when, self.is_alive(pointer.object)));
        self.note_access(pointer, length, is_write, aliasing, when);
        pointer
    }

    /// A scalar or a vector as it is in `version`, without any check.
    pub fn peek(&mut self, version: Version, place: Place, ty: &Type) -> Vec<Lane> {
        self.read_as(None, version, place, ty)
    }

    fn read_as(&mut self, tag: Option<TagId>, version: Version, place: Place, ty: &Type) -> Vec<Lane> {
        let (world, side) = (self.world, self.side);
        self.lanes_of_bytes(ty, |plane, start, count| {
            world.resolve(version, Read { side, plane, place: place.plus(world.terms, start.into()), count, tag })
        })
    }

    pub fn load(&mut self, site: Site, access: &Access, pointer: Lane, is_wanted: Lane) -> Value {
        let (terms, world) = (self.terms, self.world);
        let (when, length) = (self.defined(is_wanted), terms.number(64, access.size));
        let checked_size = if access.is_volatile { 0 } else { access.size };
        let pointer = self.checked(pointer, terms.number(64, checked_size), access.alignment, false, when);
        // A stack object outside its lifetime reads as poison.
        let is_dead = terms.and_not(terms.bool(checked_size > 0), self.is_alive(pointer.object));
        let is_tolerated =
            terms.and(terms.bool(self.graph.target.dead_stack_reads_poison), Class::Stack.has(terms, pointer.object));
        self.fault(Fault::Dead, terms.all([when, is_dead, terms.not(is_tolerated)]));
        self.note_access(pointer, length, false, &access.aliasing, when).ty = only_scalar(access);
        let mut value = Value::new();
        for (at, (offset, ty)) in access.fields.iter().enumerate() {
            let place = self.place(pointer, access.alignment).plus(terms, *offset);
            let lanes = self.read_as(world.contents.tag(access.aliasing.tag.as_ref()), self.state.contents, place, ty);
            if access.invariant {
                self.require_invariant(place, ty, &lanes, when);
            }
            self.note_reinterpretation(place, ty, when);
            let lanes = lanes
                .into_iter()
                .map(|lane| Lane { poison: terms.or(lane.poison, terms.and(is_dead, is_tolerated)), ..lane });
            value.extend(
                world.scenario.unknowns.anew(Site { step: Step::Within(at, 0), ..site }, &lanes.collect::<Value>()),
            );
        }
        value
    }

    fn require_invariant(&mut self, place: Place, ty: &Type, lanes: &[Lane], when: TermId) {
        let terms = self.terms;
        let is_new = Class::is_new(terms, place.object);
        self.suspect(terms.and(when, is_new), "`!invariant.load` is on memory that the function itself makes");
        let stays =
            self.world.scenario.function("is invariant", 1, Usual::Value(true.into()), &[place.object, place.offset]);
        let at_start = self.peek(Version::default(), place, ty);
        let changed = lanes
            .iter()
            .zip(at_start)
            .map(|(now, then)| terms.or(terms.ne(now.bits, then.bits), terms.xor(now.poison, then.poison)));
        let is_broken = terms.any(changed.chain([terms.not(terms.or(stays, self.world.is_constant(place.object)))]));
        self.fault(Fault::NotInvariant, terms.all([when, terms.not(is_new), is_broken]));
    }

    /// Loading part of a pointer as a number lets its object escape.
    fn note_reinterpretation(&mut self, place: Place, ty: &Type, when: TermId) {
        let (terms, world, version) = (self.terms, self.world, self.state.contents);
        if version == Version::default() || matches!(ty.element(), Some(Scalar::Pointer(_))) {
            return;
        }
        for pointee in world.pointers_stored_over(self.side, version, place, stored_size(ty)) {
            let object = world.scenario.unknowns.settled(self.side, terms.resize(pointee, OBJECT_BITS));
            self.doubt(terms.and(when, terms.is_nonzero(object)), "part of a pointer is loaded as an integer");
            self.expose(object, when);
        }
    }

    pub fn store(&mut self, site: Site, access: &Access, pointer: Lane, is_wanted: Lane, value: &[Lane]) {
        let (terms, world) = (self.terms, self.world);
        let (when, length) = (self.defined(is_wanted), terms.number(64, access.size));
        let checked_size = if access.is_volatile { 0 } else { access.size };
        let pointer = self.checked(pointer, terms.number(64, checked_size), access.alignment, true, when);
        self.fault(
            Fault::Dead,
            terms.and_not(terms.and(when, terms.bool(checked_size > 0)), self.is_alive(pointer.object)),
        );
        if access.is_volatile {
            self.touch(pointer, true, when);
        }
        self.note_access(pointer, length, true, &access.aliasing, when).ty = only_scalar(access);
        let tag = world.contents.tag(access.aliasing.tag.as_ref());
        let (start, mut lanes, mut done) = (self.place(pointer, access.alignment), value, 0);
        for (at, (offset, ty)) in
            access.fields.iter().map(|(offset, ty)| (*offset, Some(ty))).chain([(access.size, None)]).enumerate()
        {
            let site = |order| Site { step: Step::Within(at, order), ..site };
            if offset > done {
                let count = (offset - done) as u32;
                let bytes =
                    Bytes::zero(world, count).with(Plane::Data, world.scenario.unknowns.undef(site(0), 8 * count));
                self.write(Change::Store { place: start.plus(terms, done), bytes, when, tag });
            }
            let Some(ty) = ty else { break };
            let own = lanes.split_off(..ty.lane_count()).expect("the fields cover the value");
            if let Some(Scalar::Pointer(_)) = ty.element() {
                own.iter().for_each(|lane| self.store_pointer(*lane, pointer.object, when));
            }
            let bytes = self.bytes_of(site(1), ty, own);
            self.write(Change::Store { place: start.plus(terms, offset), bytes, when, tag });
            done = offset + u64::from(bytes.count);
        }
    }

    fn store_pointer(&mut self, stored: Lane, into: TermId, when: TermId) {
        let terms = self.terms;
        let [bits, poison] =
            [stored.bits, stored.poison].map(|term| self.world.scenario.unknowns.settled(self.side, term));
        let (pointer, when) = (Pointer::of(terms, bits), terms.and_not(when, poison));
        self.store_pointer_to(pointer.object, into, when);
        self.publish(pointer, when, terms.not(Class::is_private(terms, into)));
    }

    pub fn fill(&mut self, site: Site, aliasing: &Aliasing, pointer: Lane, byte: Lane, length: Lane) {
        let length = self.defined(length);
        let pointer = self.accessed(pointer, length, true, aliasing, self.terms.bool(true));
        let byte = self.bytes_of(site, &Type::int(8), &[byte]);
        self.write(Change::Fill { place: self.place(pointer, 1), length: self.terms.resize(length, 64), byte });
    }

    pub fn copy(&mut self, may_overlap: bool, aliasing: &Aliasing, to: Lane, from: Lane, length: Lane) {
        let terms = self.terms;
        let length = self.defined(length);
        let [from, to] = [(from, false), (to, true)]
            .map(|(pointer, is_write)| self.accessed(pointer, length, is_write, aliasing, terms.bool(true)));
        let length = terms.resize(length, 64);
        if !may_overlap {
            let [a, b] = [from, to].map(|pointer| self.place(pointer, 1).offset);
            let is_near = terms.or(terms.ult(terms.sub(a, b), length), terms.ult(terms.sub(b, a), length));
            self.fault(Fault::Overlap, terms.all([terms.eq(from.object, to.object), terms.ne(a, b), is_near]));
        }
        self.copy_bytes(to, from, length);
    }

    pub(super) fn copy_bytes(&mut self, to: Pointer, from: Pointer, length: TermId) {
        self.copy_pointers(from.object, to.object);
        self.write(Change::Copy { place: self.place(to, 1), length, source: self.place(from, 1) });
    }

    pub fn forget(&mut self, pointer: Lane, start: i64, length: u64) {
        let terms = self.terms;
        let mut place =
            self.place(Pointer::of(terms, self.world.scenario.unknowns.settled(self.side, pointer.bits)), 1);
        place.offset = terms.plus(place.offset, start);
        self.write(Change::Fill { place, length: terms.number(64, length), byte: Bytes::poison(self.world, 1) });
    }

    pub fn require_dereferenceable(&mut self, pointer: Lane, length: Lane, or_null: bool, writable: bool) {
        let terms = self.terms;
        let (pointer, length) = (Pointer::of(terms, self.defined(pointer)), self.defined(length));
        // A stack object can be read without trapping even outside its lifetime.
        let exists = terms.or(
            self.is_alive(pointer.object),
            terms.and(terms.bool(!writable), Class::Stack.has(terms, pointer.object)),
        );
        let may_write = if writable { self.world.is_writable(pointer.object) } else { terms.bool(true) };
        let holds = terms.all([self.is_inside(pointer, length), exists, may_write]);
        let is_excused = if or_null { terms.is_zero(self.location(pointer)) } else { terms.bool(false) };
        self.fault(Fault::NotDereferenceable, terms.not(terms.any([holds, is_excused, terms.is_zero(length)])));
    }
}
