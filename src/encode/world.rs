//! What the encodings of the two sides have in common.

use super::calls::PureCall;
use super::memory::{Class, Contents, Lives, ObjectId};
use super::survey::Survey;
use super::unknowns::Site;
use super::{Obstacle, Scenario, Side};
use crate::graph::{FastMathFlag, Graph};
use crate::term::{Substitution, TermId, Terms};
use enumset::EnumSet;
use indexmap::IndexSet;
use rustc_hash::{FxHashMap, FxHashSet};
use std::cell::{Cell, RefCell};

pub struct World<'a> {
    pub scenario: Scenario<'a>,
    pub terms: &'a Terms,
    pub graphs: &'a [Graph; 2],
    pub survey: Survey,
    pub contents: Contents,
    pub lives: Lives,
    pub claims: RefCell<super::flat::Claims>,
    /// The objects that no callee frees.
    pub kept_alive: RefCell<Vec<TermId>>,
    /// The objects other than arguments' that `before` was told are dereferenceable, each with when.
    pub dereferenced: RefCell<Vec<(TermId, TermId)>>,
    pub pure_calls: RefCell<Vec<PureCall>>,
    /// For each float result of `before`, the ways in which it may be rewritten.
    pub rewrite_flags: RefCell<FxHashMap<TermId, EnumSet<FastMathFlag>>>,
    /// The properties of objects whose functions have been tied to the known objects.
    pub linked_properties: RefCell<FxHashSet<&'static str>>,
    /// Something came from memory or from a callee.
    pub reads_outside: Cell<bool>,
    facts: RefCell<IndexSet<TermId>>,
    unpaired: RefCell<FxHashSet<ObjectId>>,
    leaking: RefCell<FxHashSet<ObjectId>>,
}

impl<'a> World<'a> {
    pub fn new(scenario: Scenario<'a>, graphs: &'a [Graph; 2]) -> Result<Self, Obstacle> {
        Ok(Self {
            scenario,
            terms: scenario.terms(),
            graphs,
            survey: Survey::of(graphs)?,
            contents: Contents::default(),
            lives: Lives::default(),
            claims: RefCell::default(),
            kept_alive: RefCell::default(),
            dereferenced: RefCell::default(),
            pure_calls: RefCell::default(),
            rewrite_flags: RefCell::default(),
            linked_properties: RefCell::default(),
            reads_outside: Cell::default(),
            facts: RefCell::default(),
            unpaired: RefCell::default(),
            leaking: RefCell::default(),
        })
    }

    /// Notes something that is true of every real execution.
    pub fn fact(&self, fact: TermId) {
        // It holds whatever `before` chooses, so one instance will do. All would have to hold in a counterexample.
        let (unknowns, marks) = (self.scenario.unknowns, Side::Before.freedoms());
        let is_pointer =
            |&free: &TermId| self.terms.width(free) > 64 || self.terms.marks(free).meets(Side::Before.picks());
        let settled = self
            .terms
            .marked_variables(&[fact], marks)
            .into_iter()
            .filter(is_pointer)
            .map(|free| (free, unknowns.freedom(free).settled));
        self.facts.borrow_mut().insert(Substitution::within(marks).with(settled).apply(self.terms, fact));
    }

    pub fn facts(&self) -> TermId {
        self.facts_within(u64::MAX)
    }

    fn facts_within(&self, constant_bytes: u64) -> TermId {
        let about_constants = self.facts_about_constants(constant_bytes);
        self.terms.all(self.facts.borrow().iter().copied().chain(about_constants))
    }

    /// The facts since they were last taken, for a proof alone: those about large tables are left out.
    pub fn take_facts(&self) -> TermId {
        const MAX_CONSTANT_BYTES: u64 = 256;
        let facts = self.facts_within(MAX_CONSTANT_BYTES);
        self.facts.take();
        self.linked_properties.take();
        facts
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
}
