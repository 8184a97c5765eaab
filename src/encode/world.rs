//! What the encodings of the two sides have in common.

use super::fast_math::FastMath;
use super::memory::aliasing::{Tags, all_misreads, conflicts};
use super::memory::{Contents, Footprint, Lives, Objects, Region, tbaa};
use super::run::Run;
use super::state::State;
use super::survey::Survey;
use super::unknowns::PureCallee;
use super::{Obstacle, Scenario, Side, flat};
use crate::graph::Graph;
use crate::term::{TermId, Terms};
use std::cell::RefCell;
use std::rc::Rc;

pub struct World<'a> {
    pub scenario: Scenario<'a>,
    pub terms: &'a Terms,
    pub graphs: &'a [Graph; 2],
    pub survey: Rc<Survey>,
    pub objects: Rc<Objects<'a>>,
    pub contents: Contents<'a>,
    pub lives: Lives<'a>,
    pub claims: RefCell<flat::Claims>,
    pub fast_math: FastMath,
    /// The objects other than arguments' that `before` was told are dereferenceable, each with when.
    pub dereferenced: RefCell<Vec<(TermId, TermId)>>,
    pub pure_calls: RefCell<Vec<PureCall>>,
}

/// One call that reads memory.
#[derive(Clone)]
pub struct PureCall {
    pub function: Rc<PureCallee>,
    pub arguments: Vec<TermId>,
    pub side: Side,
    pub state: State,
    pub region: Region,
    /// The same for calls that are known to read the same.
    pub reading: TermId,
}

impl<'a> World<'a> {
    pub fn new(scenario: Scenario<'a>, graphs: &'a [Graph; 2]) -> Result<Self, Obstacle> {
        let survey = Rc::new(Survey::of(graphs)?);
        let objects = Rc::new(Objects::new(scenario, survey.clone())?);
        Ok(Self {
            scenario,
            terms: scenario.terms(),
            graphs,
            contents: Contents::new(scenario, graphs, survey.clone(), objects.clone()),
            lives: Lives::new(scenario, objects.clone()),
            survey,
            objects,
            claims: RefCell::default(),
            fast_math: FastMath::of(graphs),
            dereferenced: RefCell::default(),
            pure_calls: RefCell::default(),
        })
    }

    /// What is true of every real execution.
    pub fn facts(&self) -> TermId {
        self.facts_within(u64::MAX)
    }

    fn facts_within(&self, constant_bytes: u64) -> TermId {
        let about_constants = self.contents.facts_about_constants(constant_bytes);
        self.terms.all(self.objects.facts().into_iter().chain(about_constants))
    }

    /// The facts since they were last taken, for a proof alone: those about large tables are left out.
    pub fn take_facts(&self) -> TermId {
        const MAX_CONSTANT_BYTES: u64 = 256;
        let facts = self.facts_within(MAX_CONSTANT_BYTES);
        self.objects.forget_facts();
        facts
    }

    /// That `before` breaks no claim in `run`, by itself or together with one of the `earlier` accesses.
    pub fn keeps_claims(&self, run: &Run, earlier: impl Iterator<Item = Footprint>) -> TermId {
        let (terms, footprints): (_, Vec<_>) = (self.terms, earlier.chain(run.footprints.clone()).collect());
        let mut broken = conflicts(terms, &footprints, Tags::Tolerantly, |_| true);
        broken.extend(all_misreads(terms, &footprints));
        terms.not(terms.or(terms.any(broken), tbaa::reads_wrong_type(&self.contents, &run.accesses)))
    }
}
