//! Which objects are alive: allocation, freeing and lifetimes.

use super::contents::Change as Write;
use super::history::{Entry, History, Version};
use super::objects::{Class, ObjectId, Private, Use, aligned};
use super::pointer::TAG_BITS;
use super::{Bytes, Manner, Place, Pointer};
use crate::encode::machine::{Machine, OCCASION_BITS};
use crate::encode::survey::leaking;
use crate::encode::unknowns::{Site, Step};
use crate::encode::world::World;
use crate::encode::{Fault, Lane, Obstacle, Side};
use crate::graph::{Aliasing, Allocation, FnAttr, PointerType, Scalar, Throwing, Use as PointerUse};
use crate::term::{TermId, Usual};
use crate::verdict::ModelDoubt;
use rustc_hash::FxHashMap;
use std::cell::RefCell;

#[derive(Clone, PartialEq, Eq, Hash)]
pub enum Change {
    Set {
        object: TermId,
        is_alive: bool,
        when: TermId,
    },
    /// A callee may free any heap object that it can reach.
    Call {
        occasion: TermId,
        region: std::rc::Rc<super::Region>,
    },
    /// Any heap object may have been freed before the cut with this occasion.
    Summary(TermId),
}

#[derive(Default)]
pub struct Lives {
    pub history: History<Change>,
    known: RefCell<FxHashMap<(Version, TermId), TermId>>,
}

impl World<'_> {
    pub fn is_alive(&self, version: Version, object: TermId) -> TermId {
        let terms = self.terms;
        if self.global(object).is_some() {
            return terms.bool(true);
        }
        if let Some(&known) = self.lives.known.borrow().get(&(version, object)) {
            return known;
        }
        let earlier = |version| crate::encode::deeper(|| self.is_alive(version, object));
        let is_alive = match &*self.lives.history.entry(version) {
            Entry::Start => {
                let shared = self.property("alive", 1, Usual::Value(true.into()), object, |id| {
                    self.global(id).map(|_| terms.bool(true))
                });
                terms.or(Class::Copy.has(terms, object), terms.and_not(shared, Class::is_new(terms, object)))
            }
            &Entry::Merge(condition, then, otherwise) => terms.ite(condition, earlier(then), earlier(otherwise)),
            &Entry::Change(before, Change::Set { object: changed, is_alive, when }) => {
                match terms.and(when, terms.eq(object, changed)) {
                    applies if terms.is_true(applies) => terms.bool(is_alive),
                    applies => terms.ite(applies, terms.bool(is_alive), earlier(before)),
                }
            }
            &Entry::Change(before, Change::Summary(occasion)) => {
                let is_chosen = self.scenario.function("was freed", 1, Usual::Value(false.into()), &[occasion, object]);
                terms.and_not(earlier(before), terms.and(self.is_on_heap(object), is_chosen))
            }
            Entry::Change(before, Change::Call { occasion, region }) => {
                let is_chosen = self.scenario.function("frees object", 1, Usual::Anything, &[*occasion, object]);
                let is_kept = terms.any(self.kept_alive.borrow().iter().map(|&kept| terms.eq(kept, object)));
                let is_freed =
                    terms.all([region.contains(terms, object), self.is_on_heap(object), terms.not(is_kept), is_chosen]);
                terms.and_not(earlier(*before), is_freed)
            }
        };
        self.lives.known.borrow_mut().insert((version, object), is_alive);
        is_alive
    }
}

impl Machine<'_> {
    pub fn is_alive(&self, object: TermId) -> TermId {
        self.world.is_alive(self.state.lives, object)
    }

    pub fn set_alive(&mut self, object: TermId, is_alive: bool, when: TermId) {
        if !self.terms.is_false(when) {
            self.state.lives =
                self.world.lives.history.change(self.state.lives, Change::Set { object, is_alive, when });
        }
    }

    pub fn free_in(&mut self, occasion: TermId, region: super::Region) {
        if !region.is_empty(self.terms) {
            self.state.lives =
                self.world.lives.history.change(self.state.lives, Change::Call { occasion, region: region.into() });
        }
    }

    pub fn allocate(
        &mut self,
        site: Site,
        allocation: &Allocation,
        size: Lane,
        ty: PointerType,
    ) -> Result<Pointer, Obstacle> {
        let (terms, scenario) = (self.terms, self.world.scenario);
        let size = self.defined(size);
        let class = if allocation.on_heap { Class::Heap } else { Class::Stack };
        if allocation.on_heap {
            self.use_allocator();
        }
        let (id, shared_alignment) = self.world.new_object(site, class)?;
        let alignment = shared_alignment.unwrap_or(allocation.alignment);
        let place = [id.term(terms), terms.bool(self.side == Side::After && shared_alignment.is_none())];
        let mut base = scenario.function("private base", 64, Usual::Address, &place);
        if scenario.fixed.is_some() && self.side == Side::Before {
            // A counterexample must hold wherever `before` puts its objects.
            base = terms.xor(base, scenario.choice(Site { step: Step::Within(1, 0), ..site }, 64));
        }
        let is_too_large =
            terms.is_nonzero(terms.above(terms.resize(size, terms.width(size).max(ty.bits)), ty.bits - 1));
        if let Some(throwing) = allocation.throws {
            self.throw_if_short(id, throwing, is_too_large);
        }
        self.set_alive(id.term(terms), !allocation.has_lifetime, terms.bool(true));
        let private = Private {
            id,
            base: aligned(terms, base, alignment),
            size: terms.resize(size, 64),
            alignment,
            born: Some(self.state.lives),
        };
        self.run.privates.insert(id, private);
        let fails = if allocation.may_fail {
            let is_short = scenario.function("memory is short", 1, Usual::Value(false.into()), &[]);
            terms.or(is_too_large, terms.and(is_short, scenario.choice(site, 1)))
        } else {
            self.hazard(terms.and(is_too_large, terms.bool(allocation.throws.is_none())));
            terms.bool(false)
        };
        if allocation.zeroed {
            let place = Place { object: id.term(terms), offset: terms.zero(64), alignment };
            self.write(Write::Fill { place, length: private.size, byte: Bytes::zero(self.world, 1) });
        }
        let object = self.world.for_type(terms.ite(fails, ObjectId::NULL.term(terms), id.term(terms)), ty);
        Ok(Pointer::untagged(terms, object, terms.zero(ty.bits)))
    }

    /// Whether an allocation that both sides make throws is an input. One that only `before` makes has been left out,
    /// which is to say that it succeeds.
    fn throw_if_short(&mut self, id: ObjectId, throwing: Throwing, is_too_large: TermId) {
        let (terms, world) = (self.terms, self.world);
        if self.side == Side::Before && world.is_unpaired(id) {
            return;
        }
        let is_short = world.scenario.function("allocation throws", 1, Usual::Value(false.into()), &[id.term(terms)]);
        let throws = terms.or(is_too_large, is_short);
        let may_differ = world.is_unpaired(id) || world.survey.objects_are_renamed;
        self.doubt(terms.and(throws, terms.bool(may_differ)), ModelDoubt::NewAllocationThrows);
        match throwing {
            Throwing::ToCaller => self.unwind_through(terms.ones(OCCASION_BITS), throws, false),
            Throwing::Forbidden => self.fault(Fault::CalleeAttribute(FnAttr::NoUnwind), throws),
        }
    }

    /// An allocator may do anything if it is given another family, size or pool than the object has. What is right is
    /// an input, so `before` says what it is by not being UB, and `after` must pass the same.
    pub fn pass_to_allocator(&mut self, site: Site, frees: bool, position: u32, pointer: Lane, value: Lane) {
        let (terms, world) = (self.terms, self.world);
        let side = self.side;
        let settled = |term| world.scenario.unknowns.settled(side, term);
        let pointer = Pointer::of(terms, settled(pointer.bits));
        let (object, is_some) = (pointer.object, terms.is_nonzero(self.location(pointer)));
        let bits = match self.graph.nodes[self.graph.nodes[site.node].operands[1]].ty.element() {
            Some(Scalar::Pointer(_)) => terms.resize(value.bits, terms.width(value.bits) - TAG_BITS),
            _ => value.bits,
        };
        let given = settled(terms.concat([value.poison, terms.ite(value.poison, terms.zero(terms.width(bits)), bits)]));
        let usual = terms.as_const(given).map_or(Usual::Anything, |bits| Usual::Value(bits.clone()));
        let differs_from = |whose: &str| {
            let name = format!("{whose} argument {position}");
            terms.ne(given, world.scenario.function(&name, terms.width(given), usual.clone(), &[object]))
        };
        let differs = match (frees, position, self.side) {
            (false, ..) => differs_from("allocator's"),
            // `before` need not free it on this path; the family that made it is right too.
            (true, 0, Side::After) => terms.and(differs_from("deallocator's"), differs_from("allocator's")),
            (true, ..) => differs_from("deallocator's"),
        };
        let paired =
            self.privates_among(object, terms.bool(true)).into_iter().filter(|&(id, _)| !world.is_unpaired(id));
        let is_shared =
            terms.and_not(terms.ult(ObjectId::AT_ZERO.term(terms), object), Class::is_private(terms, object));
        let is_local = terms.any(paired.map(|(_, is_it)| is_it));
        let is_wrong = terms.all([terms.or(terms.and(is_shared, is_some), is_local), differs]);
        if self.side == Side::After && world.survey.objects_are_renamed {
            self.doubt(terms.and(is_wrong, is_local), ModelDoubt::MovedObjects);
        }
        self.fault(Fault::AllocatorArgument, is_wrong);
    }

    /// `pointer`, which must be null or the start of a live heap object, and whether it is not null.
    fn owned(&mut self, pointer: Lane) -> (Pointer, TermId) {
        let terms = self.terms;
        let pointer = Pointer::of(terms, self.defined(pointer));
        self.rely_on_object(pointer);
        let is_some = terms.is_nonzero(self.address(pointer, Use::Internal));
        let is_owned = terms.all([
            terms.is_zero(pointer.offset),
            self.world.is_on_heap(pointer.object),
            self.is_alive(pointer.object),
        ]);
        self.hazard(terms.and_not(is_some, is_owned));
        (pointer, is_some)
    }

    pub fn free(&mut self, pointer: Lane, is_wanted: Lane) {
        let terms = self.terms;
        let (pointer, is_some) = self.owned(pointer);
        let frees = terms.and(is_some, self.defined(is_wanted));
        self.violate(FnAttr::NoFree, terms.and_not(frees, Class::is_new(terms, pointer.object)));
        self.use_argument(pointer, PointerUse::Free, frees);
        self.touch(pointer, true, frees);
        self.use_allocator();
        self.note_access(pointer, self.size_of(pointer.object, 64), true, &Aliasing::default(), frees).manner =
            Manner::ByCallee;
        self.set_alive(pointer.object, false, frees);
    }

    pub fn move_contents(&mut self, from: Lane, to: Lane) {
        let terms = self.terms;
        let (from, _) = self.owned(from);
        let to = Pointer::of(terms, self.defined(to));
        let [old, new] = [from, to].map(|pointer| self.size_of(pointer.object, 64));
        self.copy_bytes(to, from, terms.ite(terms.ult(old, new), old, new));
    }

    pub fn lifetime(&mut self, pointer: Lane, starts: bool) {
        let terms = self.terms;
        let Pointer { object, offset, .. } =
            Pointer::of(terms, self.world.scenario.unknowns.settled(self.side, pointer.bits));
        let is_marker = terms.and(Class::Stack.has(terms, object), terms.is_zero(offset));
        // On anything but the start of a stack object, older releases took it to fill the object with poison.
        let byte = Bytes::poison(self.world, 1);
        let when = terms.and_not(terms.not(is_marker), pointer.poison);
        if !terms.is_false(when) {
            let length = terms.ite(when, self.size_of(object, 64), terms.zero(64));
            self.write(Write::Fill { place: Place { object, offset: terms.zero(64), alignment: 1 }, length, byte });
        }
        let when = terms.and_not(is_marker, pointer.poison);
        self.set_alive(object, starts, when);
        if starts {
            self.write(Write::Renew { object, when });
        }
    }

    fn stack_pointer_on_entry(&self, bits: u32) -> TermId {
        self.world.scenario.function("stack pointer", bits, Usual::Address, &[])
    }

    /// An address that says how many objects there are so far.
    pub fn stack_mark(&mut self, site: Site, ty: PointerType) -> Pointer {
        let terms = self.terms;
        let may_be_seen = self.world.survey.objects_are_renamed && leaking(self.graph).contains(&site.node);
        self.doubt(terms.bool(may_be_seen), ModelDoubt::StackPointer);
        let address = terms.plus(self.stack_pointer_on_entry(ty.bits), self.run.privates.len() as u64);
        Pointer::untagged(terms, ObjectId::NULL.term(terms), address)
    }

    pub fn restore_stack(&mut self, mark: Lane) {
        let terms = self.terms;
        let mark = Pointer::of(terms, self.defined(mark)).offset;
        let mark = terms.sub(mark, self.stack_pointer_on_entry(terms.width(mark)));
        for (ordinal, id) in self.run.privates.keys().copied().enumerate().collect::<Vec<_>>() {
            if id.class() == Some(Class::Stack) {
                self.set_alive(id.term(terms), false, terms.ule(mark, terms.number(terms.width(mark), ordinal as u64)));
            }
        }
    }
}
