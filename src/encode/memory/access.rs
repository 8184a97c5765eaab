//! Loads, stores and block operations, with the conditions under which they are UB.

use super::bytes::{Bytes, Plane, stored_size};
use super::contents::{Change, Read, TagId};
use super::objects::Class;
use super::{Manner, ObjectId, Place, Pointer, Touch, Version};
use crate::encode::machine::Machine;
use crate::encode::unknowns::{Site, Step};
use crate::encode::{Fault, Lane, Side, Value};
use crate::graph::{Access, Aliasing, OBJECT_BITS, Scalar, Type};
use crate::term::{TermId, Usual};
use crate::verdict::{Defect, ModelDoubt};

/// Tells apart the writes of other threads that one load may see. Number 0 is the function's own.
const RACING_WRITE_BITS: u32 = 2;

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
        self.read_as(None, false, version, place, ty)
    }

    pub fn read_as(
        &mut self,
        tag: Option<TagId>,
        sees_undef: bool,
        version: Version,
        place: Place,
        ty: &Type,
    ) -> Vec<Lane> {
        let (world, side) = (self.world, self.side);
        self.lanes_of_bytes(ty, |plane, start, count| {
            world.resolve(
                version,
                Read { side, plane, place: place.plus(world.terms, start.into()), count, tag, sees_undef },
            )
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
        let reads_dead = terms.all([when, is_dead, terms.not(is_tolerated)]);
        self.doubt_if_once_dereferenceable(pointer, reads_dead);
        self.fault(Fault::Dead, reads_dead);
        let touch = self.note_access(pointer, length, false, &access.aliasing, when);
        (touch.ty, touch.manner) = (only_scalar(access), Manner::of(access));
        self.doubt_forwarding();
        let (tag, sees_undef) =
            (world.contents.tag(access.aliasing.tag.as_ref()), self.graph.undef_sources.contains(&site.node));
        let mut value = Value::new();
        for (at, (offset, ty)) in access.fields.iter().enumerate() {
            let place = self.place(pointer, access.alignment).plus(terms, *offset);
            let mut lanes = self.read_as(tag, sees_undef, self.state.contents, place, ty);
            if access.invariant {
                self.require_invariant(place, ty, tag, when);
            }
            if world.survey.has_unordered {
                self.race(Site { step: Step::Within(at, 1), ..site }, access, place, ty, &mut lanes);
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

    /// Whether another thread is writing a place is an input. If so, an atomic load gives some value that was written
    /// there, and a plain one gives undef.
    fn race(&mut self, site: Site, access: &Access, place: Place, ty: &Type, lanes: &mut [Lane]) {
        let (terms, scenario) = (self.terms, self.world.scenario);
        let is_racy = scenario.function("is raced for", 1, Usual::Value(false.into()), &[place.object, place.offset]);
        let is_fixed = terms.or(Class::is_private(terms, place.object), self.world.is_constant(place.object));
        let is_racy = terms.all([is_racy, terms.not(is_fixed), terms.bool(!access.invariant)]);
        if access.is_unordered {
            let write = scenario.choice(site, RACING_WRITE_BITS);
            let others = self.value_from_outside("racing write", write, ty, &[]);
            let sees_other = terms.and(is_racy, terms.is_nonzero(write));
            lanes
                .iter_mut()
                .zip(others)
                .for_each(|(lane, other)| *lane = Lane::choose(terms, sees_other, other, *lane));
            return;
        }
        for (at, lane) in lanes.iter_mut().enumerate() {
            let Step::Within(field, _) = site.step else { unreachable!("it is within the load") };
            let site = Site { step: Step::Within(field, 1 + at as u32), ..site };
            lane.bits = terms.ite(is_racy, scenario.unknowns.undef(site, terms.width(lane.bits)), lane.bits);
        }
    }

    /// LLVM gives a plain load, the access just noted, the value of a volatile or invariant load of the same bytes.
    fn doubt_forwarding(&mut self) {
        let (terms, survey) = (self.terms, &self.world.survey);
        let Some((load, earlier)) = self.run.accesses.split_last() else { return };
        if self.side == Side::After
            || load.manner == Manner::Volatile
            || !survey.has_volatile_loads && !survey.has_invariant_loads
        {
            return;
        }
        let follows = |is_source: &dyn Fn(&Touch) -> bool| {
            let sources = earlier.iter().filter(|other| !other.is_write && is_source(other));
            terms.any(sources.map(|other| terms.and(other.when, other.overlaps(terms, load))))
        };
        let after_volatile = follows(&|other| other.manner == Manner::Volatile);
        let after_invariant = follows(&|other| {
            (other.manner == Manner::Invariant) != (load.manner == Manner::Invariant) && other.contents != load.contents
        });
        self.doubt(after_volatile, ModelDoubt::VolatileForwarded);
        self.doubt(after_invariant, ModelDoubt::InvariantForwarded);
    }

    fn doubt_if_once_dereferenceable(&mut self, pointer: Pointer, is_dead: TermId) {
        let (terms, world) = (self.terms, self.world);
        if self.side == Side::After && !terms.is_false(is_dead) {
            let known = world.dereferenced.borrow();
            let was_told =
                terms.any(known.iter().map(|&(when, object)| terms.and(when, terms.eq(object, pointer.object))));
            self.doubt(terms.and(is_dead, was_told), ModelDoubt::StaysDereferenceable);
        }
    }

    fn require_invariant(&mut self, place: Place, ty: &Type, tag: Option<TagId>, when: TermId) {
        let (terms, scenario) = (self.terms, self.world.scenario);
        let lanes = self.read_as(tag, false, self.state.contents, place, ty);
        let is_new = Class::is_new(terms, place.object);
        self.suspect(terms.and(when, is_new), ModelDoubt::InvariantLocal);
        let byte_stays = |at| {
            scenario.function(
                "is invariant",
                1,
                Usual::Value(true.into()),
                &[place.object, terms.plus(place.offset, at)],
            )
        };
        let stays = terms.all((0..stored_size(ty)).map(byte_stays));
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
            self.doubt(terms.and(when, terms.is_nonzero(object)), ModelDoubt::PointerLoadedAsInteger);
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
        let touch = self.note_access(pointer, length, true, &access.aliasing, when);
        (touch.ty, touch.manner) = (only_scalar(access), Manner::of(access));
        touch.stored = touch.ty.and(value.first().copied());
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
        if self.graph.excuses == Some(Defect::CopyAsInteger) {
            self.require_plain_numbers(from, length);
        }
        self.copy_bytes(to, from, length);
    }

    /// That a short run of bytes has no poison and no part of a pointer.
    fn require_plain_numbers(&mut self, start: Pointer, length: TermId) {
        let (terms, world) = (self.terms, self.world);
        let Some(count @ 1..=Defect::MAX_COPY) = terms.as_const(length).and_then(|length| length.to_u64()) else {
            return;
        };
        for plane in [Plane::Poison, Plane::Provenance] {
            let bytes = world.read(self.side, self.state.contents, plane, self.place(start, 1), count as u32);
            self.hazard(terms.is_nonzero(world.scenario.unknowns.settled(self.side, bytes)));
        }
    }

    pub(super) fn copy_bytes(&mut self, to: Pointer, from: Pointer, length: TermId) {
        self.copy_pointers(from.object, to.object);
        self.write(Change::Copy { place: self.place(to, 1), length, source: self.place(from, 1) });
    }

    fn settled_pointer(&self, pointer: Lane) -> Pointer {
        Pointer::of(self.terms, self.world.scenario.unknowns.settled(self.side, pointer.bits))
    }

    pub fn forget(&mut self, pointer: Lane, start: i64, length: u64) {
        self.forget_if(self.terms.bool(true), self.settled_pointer(pointer), start, length);
    }

    fn forget_if(&mut self, when: TermId, pointer: Pointer, start: i64, length: u64) {
        let (terms, place) = (self.terms, self.place(pointer, 1));
        let place = Place { offset: terms.plus(place.offset, start), ..place };
        if !terms.is_false(when) {
            let length = terms.ite(when, terms.number(64, length), terms.zero(64));
            self.write(Change::Fill { place, length, byte: Bytes::poison(self.world, 1) });
        }
    }

    /// The first of `pointers` is the argument that the callee writes before it reads through it.
    pub fn let_callee_initialise(&mut self, pointers: &[Value], start: i64, length: u64, reads_other: bool) {
        let (terms, pointer) = (self.terms, self.settled_pointer(pointers[0][0]));
        let is_passed =
            pointers[1..].iter().map(|other| terms.eq(self.settled_pointer(other[0]).object, pointer.object));
        let privates = self.privates_among(pointer.object, terms.bool(true)).into_iter();
        let is_held = privates.map(|(id, is_it)| terms.and(is_it, self.state.escapes.is_held(terms, id)));
        let is_known = terms.any(is_held.chain([terms.not(Class::is_private(terms, pointer.object))]));
        let has_other_way = terms.any(is_passed.chain([terms.and(terms.bool(reads_other), is_known)]));
        self.forget_if(terms.not(has_other_way), pointer, start, length);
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
        if !or_null && self.side == Side::Before {
            self.doubt(terms.is_zero(length), ModelDoubt::NoBytesDereferenceable);
        }
        if writable {
            self.note_touch(pointer, length, true, terms.not(is_excused)).manner = Manner::Permitted;
        }
        if self.side == Side::Before && !terms.is_true(terms.is_nonzero(pointer.tag)) {
            self.world.dereferenced.borrow_mut().push((self.is_executing(), pointer.object));
        }
    }
}
