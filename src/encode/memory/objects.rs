//! Objects: their numbers, sizes and addresses.
//!
//! An object that the caller may know is *shared*, and an unknown pointer may point to any of those. The others are
//! *private* until they escape. Properties of an object whose number is not a constant are uninterpreted functions;
//! what ties those to the known objects is kept among the facts, which most proofs never need.

use super::Pointer;
use super::pointer::GUESSED;
use crate::bits::Bits;
use crate::encode::Side;
use crate::encode::machine::Machine;
use crate::encode::world::World;
use crate::graph::{Global, OBJECT_BITS, PointerType};
use crate::term::{TermId, Terms, Usual};
use crate::verdict::ModelDoubt;

/// Pairs of compared objects are kept apart up to this many objects.
const MAX_COMPARED: usize = 24;
const CLASS_BITS: u32 = 3;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct ObjectId(pub u16);

/// The top bits of a private object's number.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Class {
    /// What a `noalias` argument points to. Whether it is really part of a shared object cannot matter.
    Unaliased = 0b100,
    /// The copy behind a `byval` argument.
    Copy = 0b101,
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
    pub born: Option<super::Version>,
}

/// How far an address gets.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Use {
    /// Tested for null or for alignment, or stored as part of its pointer.
    Internal,
    Compared,
    /// Turned into an integer that could be turned back.
    Exposed,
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
        [Class::Unaliased, Class::Copy, Class::Stack, Class::Heap]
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
        terms.or(Self::Stack.has(terms, object), Self::Copy.has(terms, object))
    }
}

pub fn aligned(terms: &Terms, address: TermId, alignment: u64) -> TermId {
    terms.and(address, terms.constant(Bits::ones(terms.width(address)).shl(alignment.trailing_zeros())))
}

impl World<'_> {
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
            (_, Some(Class::Unaliased | Class::Copy)) => format!("argument{index}"),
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
        name: &'static str,
        width: u32,
        usual: Usual,
        object: TermId,
        known: impl Fn(TermId) -> Option<TermId>,
    ) -> TermId {
        let unknown = |object| self.scenario.function(name, width, usual.clone(), &[object]);
        if self.terms.as_const(object).is_some() {
            return known(object).unwrap_or_else(|| unknown(object));
        }
        if self.linked_properties.borrow_mut().insert(name) {
            for id in
                [ObjectId::NULL, ObjectId::AT_ZERO].into_iter().chain(self.global_ids()).map(|id| id.term(self.terms))
            {
                known(id).into_iter().for_each(|value| self.fact(self.terms.eq(unknown(id), value)));
            }
        }
        unknown(object)
    }

    fn shared_base(&self, object: TermId) -> TermId {
        let terms = self.terms;
        self.property("base", 64, Usual::Address, object, |id| match self.global(id) {
            Some(global) => {
                Some(aligned(terms, self.scenario.function("base", 64, Usual::Address, &[id]), global.alignment))
            }
            None => (ObjectId::of(terms, id)? <= ObjectId::AT_ZERO).then(|| terms.zero(64)),
        })
    }

    fn shared_size(&self, object: TermId) -> TermId {
        let terms = self.terms;
        self.property("size", 64, Usual::Value(Bits::new(64, 1 << 14)), object, |id| match ObjectId::of(terms, id)? {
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
        })
    }

    pub fn is_writable(&self, object: TermId) -> TermId {
        let terms = self.terms;
        let shared = self.property("writable", 1, Usual::Value(true.into()), object, |id| {
            Some(terms.bool(!self.global(id)?.is_constant))
        });
        terms.any([Class::is_new(terms, object), Class::Copy.has(terms, object), shared])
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
            let is_callers = terms.not(terms.or(Class::is_new(terms, whole), Class::Copy.has(terms, whole)));
            terms.all([Class::Unaliased.has(terms, part), is_callers, is_so])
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

impl Machine<'_> {
    /// Takes in the object behind an argument: a copy of this size and alignment, or else one like any shared object.
    pub fn adopt(&mut self, id: ObjectId, copy: Option<(u64, u64)>) -> TermId {
        let (terms, object) = (self.terms, id.term(self.terms));
        let (size, alignment) = copy.map_or_else(
            || (self.world.shared_size(object), 1),
            |(size, alignment)| (terms.number(64, size), alignment),
        );
        self.run.privates.insert(
            id,
            Private {
                id,
                base: aligned(terms, self.world.shared_base(object), alignment),
                size,
                alignment,
                born: None,
            },
        );
        object
    }

    fn of_private(
        &self,
        object: TermId,
        field: impl Fn(&Private) -> TermId,
        shared: impl FnOnce() -> TermId,
    ) -> TermId {
        let terms = self.terms;
        if let Some(private) = ObjectId::of(terms, object).and_then(|id| self.run.privates.get(&id)) {
            return field(private);
        }
        if terms.is_false(Class::is_private(terms, object)) {
            return shared();
        }
        self.run
            .privates
            .values()
            .fold(shared(), |rest, private| terms.ite(private.id.is(terms, object), field(private), rest))
    }

    /// The size and the alignment of a private object, which may differ between the sides.
    pub fn outline_if_private(&self, object: TermId) -> TermId {
        let terms = self.terms;
        let outline =
            |private: &Private| terms.concat([private.size, terms.number(8, private.alignment.trailing_zeros())]);
        self.of_private(object, outline, || terms.zero(72))
    }

    /// No object takes half the address space or more.
    pub fn size_of(&self, object: TermId, bits: u32) -> TermId {
        let size = self.of_private(object, |private| private.size, || self.world.shared_size(object));
        self.terms.resize(self.terms.resize(size, bits - 1), bits)
    }

    pub fn base_of(&mut self, object: TermId, bits: u32) -> TermId {
        let terms = self.terms;
        let base =
            terms.resize(self.of_private(object, |private| private.base, || self.world.shared_base(object)), bits);
        if self.placed.insert((object, bits)) {
            let is_real = terms.ult(ObjectId::AT_ZERO.term(terms), object);
            let fits = terms.ule(self.size_of(object, bits), terms.not(base));
            self.world.fact(terms.implies(is_real, terms.and(terms.is_nonzero(base), fits)));
        }
        base
    }

    /// The address, for the model's own purposes.
    pub fn location(&mut self, pointer: Pointer) -> TermId {
        self.terms.add(self.base_of(pointer.object, self.terms.width(pointer.offset)), pointer.offset)
    }

    pub fn address(&mut self, pointer: Pointer, how: Use) -> TermId {
        let (terms, address) = (self.terms, self.location(pointer));
        // The facts about bases imply this, but only through wide arithmetic.
        let size = self.size_of(pointer.object, terms.width(address));
        let is_within =
            terms.and(terms.ult(ObjectId::AT_ZERO.term(terms), pointer.object), terms.ule(pointer.offset, size));
        self.world.fact(terms.implies(is_within, terms.is_nonzero(address)));
        if how != Use::Internal {
            self.keep_apart(pointer.object, terms.width(pointer.offset));
            self.inspect_address(pointer, how == Use::Exposed);
        }
        if how == Use::Exposed && self.world.survey.both_expose {
            self.expose(pointer.object, terms.bool(true));
        }
        if how != Use::Internal && self.side == Side::Before {
            self.note_chance_meetings(pointer.object, address);
        }
        address
    }

    /// That a pointer outside its own object happens to point at a new one is `before`'s to avoid.
    fn note_chance_meetings(&mut self, object: TermId, address: TermId) {
        let terms = self.terms;
        let alike =
            self.addresses.iter().take(MAX_COMPARED).filter(|&&(_, other)| terms.width(other) == terms.width(address));
        let meets = terms.any(alike.map(|&(other_object, other)| {
            terms.and(
                terms.xor(Class::is_new(terms, object), Class::is_new(terms, other_object)),
                terms.eq(address, other),
            )
        }));
        if self.world.scenario.fixed.is_none() {
            self.doubt(meets, ModelDoubt::LocalPlacement);
        }
        self.addresses.push((object, address));
    }

    /// Notes that `object` overlaps none of the live objects whose addresses were compared before.
    fn keep_apart(&mut self, object: TermId, bits: u32) {
        let terms = self.terms;
        if ObjectId::of(terms, object) == Some(ObjectId::NULL) || self.compared.contains(&(self.reached, object, bits))
        {
            return;
        }
        if self.compared.len() == MAX_COMPARED {
            return self.doubt(terms.bool(true), ModelDoubt::ManyComparedObjects);
        }
        let extent = |this: &mut Self, object| {
            let (base, size) = (this.base_of(object, bits), this.size_of(object, bits));
            (base, terms.add(base, size), this.is_alive(object))
        };
        let (start, end, exists) = extent(self, object);
        for (reached, other, _) in self.compared.clone().into_iter().filter(|&(.., width)| width == bits) {
            let (other_start, other_end, other_exists) = extent(self, other);
            let births = [object, other]
                .map(|object| ObjectId::of(terms, object).and_then(|id| self.run.privates.get(&id)?.born));
            let together_since_birth = births[0]
                .zip(births[1])
                .map(|(a, b)| terms.all([object, other].map(|object| self.world.is_alive(a.max(b), object))));
            let coexist = terms.any([terms.and(exists, other_exists)].into_iter().chain(together_since_birth));
            let meet = terms.all([
                self.reached,
                reached,
                terms.ne(object, other),
                terms.ult(start, other_end),
                terms.ult(other_start, end),
                terms.ne(start, end),
                terms.ne(other_start, other_end),
            ]);
            let overlap = terms.and(coexist, meet);
            let is_reused = terms.xor(Class::is_private(terms, object), Class::is_private(terms, other));
            self.doubt(terms.and(meet, is_reused), ModelDoubt::ReusedAddress);
            let [first, second] =
                [object, other].map(|object| self.world.global(object).filter(|global| global.is_constant));
            let may_merge = first.zip(second).is_some_and(|(a, b)| a.may_merge || b.may_merge);
            let may_be_one = terms.any([
                Class::Unaliased.has(terms, object),
                Class::Unaliased.has(terms, other),
                terms.bool(may_merge),
            ]);
            self.world.fact(terms.implies(overlap, may_be_one));
            self.doubt(terms.and(overlap, may_be_one), ModelDoubt::MergedObjects);
        }
        self.compared.push((self.reached, object, bits));
        // An object that only `before` has can be put where no argument points, which is how LLVM folds such tests.
        if self.side == Side::Before
            && self.world.scenario.fixed.is_none()
            && ObjectId::of(terms, object).is_some_and(|id| self.world.is_unpaired(id))
        {
            for argument in
                self.pointer_arguments.clone().into_iter().filter(|argument| terms.width(argument.offset) == bits)
            {
                let address = self.location(argument);
                self.world.fact(terms.or(terms.ult(address, start), terms.ult(end, address)));
            }
        }
    }

    /// Some pointer with this address. Which object it may access is one fixed guess for each address.
    pub fn pointer_at(&mut self, address: TermId, ty: PointerType) -> Pointer {
        let terms = self.terms;
        let owner =
            self.world.scenario.function("owner", OBJECT_BITS, self.world.usual_object(), &[terms.resize(address, 64)]);
        let (is_null, known) = (terms.is_zero(address), self.state.escapes.known(terms));
        let object =
            terms.ite(is_null, ObjectId::NULL.term(terms), super::escape::object_from_outside(terms, owner, &known));
        let object = self.world.for_type(object, ty);
        let tag =
            terms.ite(is_null, terms.zero(super::pointer::TAG_BITS), terms.number(super::pointer::TAG_BITS, GUESSED));
        Pointer { tag, object, offset: terms.sub(address, self.base_of(object, ty.bits)) }
    }

    /// For anything that depends on which object `pointer` is in.
    pub fn rely_on_object(&mut self, pointer: Pointer) {
        self.doubt(pointer.is_guessed(self.terms), ModelDoubt::GuessedProvenance);
    }
}
