//! Objects: their numbers, sizes and addresses.
//!
//! An object that the caller may know is *shared*, and an unknown pointer may point to any of those. The others are
//! *private* until they escape. Properties of an object whose number is not a constant are uninterpreted functions;
//! what ties those to the known objects is kept among the facts, which most proofs never need.

use super::history::Version;
use crate::bits::Bits;
use crate::encode::survey::Survey;
use crate::encode::unknowns::Site;
use crate::encode::{InputName, Obstacle, Scenario, Side};
use crate::graph::{Global, OBJECT_BITS, PointerType};
use crate::term::{Substitution, TermId, Terms, Usual};
use indexmap::IndexSet;
use rustc_hash::FxHashSet;
use std::cell::RefCell;
use std::rc::Rc;

const CLASS_BITS: u32 = 3;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct ObjectId(pub u16);

/// The top bits of a private object's number.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Class {
    /// What a `noalias` argument points to. Whether it is really part of a shared object cannot matter.
    Noalias = 0b100,
    /// The copy behind a `byval` argument.
    Byval = 0b101,
    Stack = 0b110,
    Heap = 0b111,
}

#[derive(Clone, Copy)]
pub struct Private {
    pub id: ObjectId,
    /// Both 64 bits wide.
    pub base: TermId,
    pub size: TermId,
    pub alignment: u64,
    /// What was alive just after the function made it.
    pub born: Option<Version>,
}

impl ObjectId {
    pub const NULL: Self = Self(0);
    /// What null points to where it is a valid address.
    pub const AT_ZERO: Self = Self(crate::graph::OBJECT_AT_ZERO);
    pub const FIRST_GLOBAL: u16 = 2;
    pub const MAX_IN_CLASS: usize = 1 << (OBJECT_BITS - CLASS_BITS);

    pub fn private(class: Class, index: usize) -> Self {
        Self((class as u16) << (OBJECT_BITS - CLASS_BITS) | index as u16)
    }

    pub fn of(terms: &Terms, object: TermId) -> Option<Self> {
        Some(Self(terms.as_const(object)?.to_u64()? as u16))
    }

    pub fn term(self, terms: &Terms) -> TermId {
        terms.number(OBJECT_BITS, self.0)
    }

    pub fn is(self, terms: &Terms, object: TermId) -> TermId {
        terms.eq(object, self.term(terms))
    }

    pub fn class(self) -> Option<Class> {
        [Class::Noalias, Class::Byval, Class::Stack, Class::Heap]
            .into_iter()
            .find(|&class| class as u16 == self.0 >> (OBJECT_BITS - CLASS_BITS))
    }
}

impl Class {
    pub fn has(self, terms: &Terms, object: TermId) -> TermId {
        terms.eq(terms.above(object, OBJECT_BITS - CLASS_BITS), terms.number(CLASS_BITS, self as u8))
    }

    pub fn is_private(terms: &Terms, object: TermId) -> TermId {
        terms.sign(object)
    }

    /// Whether the function itself made the object.
    pub fn is_new(terms: &Terms, object: TermId) -> TermId {
        terms.and(terms.sign(object), terms.bit(object, OBJECT_BITS - 2))
    }

    pub fn is_on_stack(terms: &Terms, object: TermId) -> TermId {
        terms.or(Self::Stack.has(terms, object), Self::Byval.has(terms, object))
    }
}

pub fn aligned(terms: &Terms, address: TermId, alignment: u64) -> TermId {
    terms.and(address, terms.constant(Bits::ones(terms.width(address)).shl(alignment.trailing_zeros())))
}

pub struct Objects<'a> {
    scenario: Scenario<'a>,
    terms: &'a Terms,
    survey: Rc<Survey>,
    facts: RefCell<IndexSet<TermId>>,
    /// The properties whose functions have been tied to the known objects.
    linked_properties: RefCell<FxHashSet<InputName>>,
    unpaired: RefCell<FxHashSet<ObjectId>>,
    leaking: RefCell<FxHashSet<ObjectId>>,
}

impl<'a> Objects<'a> {
    pub fn new(scenario: Scenario<'a>, survey: Rc<Survey>) -> Result<Self, Obstacle> {
        if survey.globals.len() > ObjectId::MAX_IN_CLASS {
            return Err(Obstacle::TooLarge);
        }
        let (facts, linked_properties, unpaired, leaking) = Default::default();
        Ok(Self { scenario, terms: scenario.terms(), survey, facts, linked_properties, unpaired, leaking })
    }

    /// Notes something that is true of every real execution.
    pub fn fact(&self, fact: TermId) {
        // It holds whatever `before` chooses, so one instance will do. All would have to hold in a counterexample.
        let (unknowns, marks) = (self.scenario.unknowns, Side::Before.freedoms());
        let is_pointer =
            |&free: &TermId| self.terms.width(free) > 64 || self.terms.marks(free).meets(Side::Before.undef_uses());
        let settled = self
            .terms
            .marked_variables(&[fact], marks)
            .into_iter()
            .filter(is_pointer)
            .map(|free| (free, unknowns.freedom(free).settled));
        self.facts.borrow_mut().insert(Substitution::within(marks).with(settled).apply(self.terms, fact));
    }

    pub fn facts(&self) -> Vec<TermId> {
        self.facts.borrow().iter().copied().collect()
    }

    pub fn forget_facts(&self) {
        self.facts.take();
        self.linked_properties.take();
    }

    /// The number of the object that is made at `site`, and its alignment if both sides put it in the same place.
    pub fn new_object(&self, site: Site, class: Class) -> Result<(ObjectId, Option<u64>), Obstacle> {
        let pairing = self.survey.allocations[&(site.side, site.node)];
        let index = self.scenario.unknowns.object_index(pairing.key, site.trip);
        if index >= ObjectId::MAX_IN_CLASS {
            return Err(Obstacle::TooLarge);
        }
        let id = ObjectId::private(class, index);
        self.unpaired.borrow_mut().extend((!pairing.is_paired).then_some(id));
        self.leaking.borrow_mut().extend((pairing.is_paired && pairing.leaks).then_some(id));
        Ok((id, pairing.shared_alignment))
    }

    /// Whether both sides have the object, and a pointer to it may get out at some time.
    pub fn may_leak(&self, id: ObjectId) -> bool {
        self.leaking.borrow().contains(&id)
    }

    pub fn is_unpaired(&self, id: ObjectId) -> bool {
        self.unpaired.borrow().contains(&id)
    }

    pub fn global(&self, object: TermId) -> Option<&Global> {
        let index = ObjectId::of(self.terms, object)?.0.checked_sub(ObjectId::FIRST_GLOBAL)?;
        self.survey.globals.get(usize::from(index))
    }

    pub fn global_ids(&self) -> impl Iterator<Item = ObjectId> {
        (ObjectId::FIRST_GLOBAL..).map(ObjectId).take(self.survey.globals.len())
    }

    pub fn object_name(&self, number: u16) -> String {
        let (id, index) = (ObjectId(number), usize::from(number) % ObjectId::MAX_IN_CLASS);
        match (self.global(id.term(self.terms)), id.class()) {
            (Some(global), _) => global.name.clone(),
            (_, Some(Class::Stack)) => format!("stack{index}"),
            (_, Some(Class::Heap)) => format!("heap{index}"),
            (_, Some(Class::Noalias | Class::Byval)) => format!("argument{index}"),
            _ if id <= ObjectId::AT_ZERO => "null".into(),
            _ => format!("object{number}"),
        }
    }

    /// An object that is neither null nor a global, as most unknown pointers point to.
    pub fn usual_object(&self) -> Usual {
        Usual::Near(self.survey.globals.len() as u64 + u64::from(ObjectId::FIRST_GLOBAL))
    }

    /// A property of an object: `known` if that gives it for a constant, or else an uninterpreted function.
    pub(super) fn property(
        &self,
        name: impl Into<InputName>,
        width: u32,
        usual: Usual,
        object: TermId,
        known: impl Fn(TermId) -> Option<TermId>,
    ) -> TermId {
        let name = name.into();
        let unknown = |object| self.scenario.function(name.clone(), width, usual.clone(), &[object]);
        if self.terms.as_const(object).is_some() {
            return known(object).unwrap_or_else(|| unknown(object));
        }
        if self.linked_properties.borrow_mut().insert(name.clone()) {
            for id in
                [ObjectId::NULL, ObjectId::AT_ZERO].into_iter().chain(self.global_ids()).map(|id| id.term(self.terms))
            {
                known(id).into_iter().for_each(|value| self.fact(self.terms.eq(unknown(id), value)));
            }
        }
        unknown(object)
    }

    pub fn shared_base(&self, object: TermId) -> TermId {
        let terms = self.terms;
        self.property("base", 64, Usual::Address, object, |id| match self.global(id) {
            Some(global) => {
                Some(aligned(terms, self.scenario.function("base", 64, Usual::Address, &[id]), global.alignment))
            }
            None => (ObjectId::of(terms, id)? <= ObjectId::AT_ZERO).then(|| terms.zero(64)),
        })
    }

    pub fn shared_size(&self, object: TermId) -> TermId {
        let terms = self.terms;
        self.property(InputName::Size, 64, Usual::Value(Bits::new(64, 1 << 14)), object, |id| {
            match ObjectId::of(terms, id)? {
                ObjectId::AT_ZERO if self.survey.null_can_be_valid => None,
                ObjectId::NULL | ObjectId::AT_ZERO => Some(terms.zero(64)),
                _ => {
                    let global = self.global(id)?;
                    let extra = if global.is_final {
                        terms.zero(64)
                    } else {
                        terms.resize(self.scenario.function("extra size", 62, Usual::Value(Bits::zero(62)), &[id]), 64)
                    };
                    Some(terms.plus(extra, global.size?))
                }
            }
        })
    }

    pub fn is_writable(&self, object: TermId) -> TermId {
        let terms = self.terms;
        let shared = self.property("writable", 1, Usual::Value(true.into()), object, |id| {
            Some(terms.bool(!self.global(id)?.is_constant))
        });
        terms.any([Class::is_new(terms, object), Class::Byval.has(terms, object), shared])
    }

    pub fn is_on_heap(&self, object: TermId) -> TermId {
        let terms = self.terms;
        let is_static = |id| self.global(id).is_some() || ObjectId::of(terms, id) <= Some(ObjectId::AT_ZERO);
        let shared = self
            .property("on heap", 1, Usual::Value(true.into()), object, |id| is_static(id).then(|| terms.bool(false)));
        terms.or(Class::Heap.has(terms, object), terms.and_not(shared, Class::is_on_stack(terms, object)))
    }

    /// What a `noalias` argument points to has a number of its own, but may be part of any object that the caller has.
    pub fn are_one_object(&self, [a, b]: [TermId; 2]) -> TermId {
        let terms = self.terms;
        let is_part = |part, whole| {
            let is_so = self.scenario.function("is part of", 1, Usual::Value(false.into()), &[part, whole]);
            let is_callers = terms.not(terms.or(Class::is_new(terms, whole), Class::Byval.has(terms, whole)));
            terms.all([Class::Noalias.has(terms, part), is_callers, is_so])
        };
        terms.any([terms.eq(a, b), is_part(a, b), is_part(b, a)])
    }

    /// Whether `object` is a global that is never written.
    pub fn is_constant(&self, object: TermId) -> TermId {
        let constants = self.global_ids().zip(&self.survey.globals).filter(|(_, global)| global.is_constant);
        self.terms.any(constants.map(|(id, _)| id.is(self.terms, object)))
    }

    /// `object` for a pointer of type `ty` that comes from outside: which object null points to depends on the type.
    pub fn for_type(&self, object: TermId, ty: PointerType) -> TermId {
        let (from, to) =
            if ty.null_is_valid { (ObjectId::NULL, ObjectId::AT_ZERO) } else { (ObjectId::AT_ZERO, ObjectId::NULL) };
        if self.survey.null_can_be_valid {
            self.terms.ite(from.is(self.terms, object), to.term(self.terms), object)
        } else {
            object
        }
    }
}
