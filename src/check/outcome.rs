//! What a check comes to. `report` puts it into words.

use crate::encode::Obstacle;
use crate::graph::pair::Sizes;
use crate::kernel::Proof;
use crate::verdict::{Assumption, Cause, Defect, Kind, Method, Technique};
use crate::witness::Counterexample;
use indexmap::IndexSet;

/// `P` is the kernel's evidence: a lemma for one pair of graphs, or a proof for a whole function, rule or symbol.
pub type Outcome<P> = Result<Holds<P>, Failure>;

pub enum Holds<P> {
    Proved(P),
    Bounded(Bounded),
}

/// No counterexample lies within some limits.
pub struct Bounded {
    /// On the trips of each loop.
    pub bound: Option<u32>,
    /// The other limits, and why there is no proof, in words.
    pub remarks: Vec<String>,
    pub method: Method,
    pub assumptions: IndexSet<Assumption>,
}

#[derive(Clone)]
pub enum Failure {
    Refuted(Box<Refutation>),
    Unknown(Cause),
    Unsupported(String),
}

#[derive(Clone)]
pub struct Refutation {
    pub evidence: Evidence,
    pub reason: String,
    pub assumptions: IndexSet<Assumption>,
    /// The known defect of the compiler that alone explains it.
    pub upstream: Option<Defect>,
}

#[derive(Clone)]
pub enum Evidence {
    /// It has been replayed.
    Counterexample(Box<Counterexample>, Kind, Technique),
    /// The reason names a symbol that was broken.
    Symbol,
    /// The reason names a stated requirement that was broken.
    Requirement,
}

/// The outcome for a function, rule or symbol, with what else its result tells.
pub struct Conclusion {
    pub outcome: Outcome<Proof>,
    /// What changed, for a change to a symbol that is allowed.
    pub account: Option<String>,
    /// Of a rule with size variables.
    pub sizes: Option<SizesCovered>,
    /// How many queries a second solver has confirmed, if there is one, and the number of one that it disputes.
    pub cross_check: Option<(u32, Option<u32>)>,
    /// The units of [work](crate::work) that it took.
    pub work: u64,
    /// It is not decided for all inputs, and more work might do that.
    pub is_starved: bool,
    /// For an undecided pair: a place and a state in which the sides differ, though no input is known to lead there.
    pub suspicion: Option<String>,
}

pub struct SizesCovered {
    pub proved: Vec<Sizes>,
    /// Where nothing satisfies the precondition, or `before` always has UB.
    pub inapplicable: Vec<Sizes>,
    /// The smallest with the outcome, unless that is a proof.
    pub at: Option<Sizes>,
}

impl From<Outcome<Proof>> for Conclusion {
    fn from(outcome: Outcome<Proof>) -> Self {
        Self { outcome, account: None, sizes: None, cross_check: None, work: 0, is_starved: false, suspicion: None }
    }
}

impl Conclusion {
    /// Whether the sides were found to differ, in a way that the code around them might account for.
    pub fn may_be_excused(&self) -> bool {
        matches!(self.outcome, Err(Failure::Unknown(Cause::Doubt(_) | Cause::Gap(_)) | Failure::Unsupported(_)))
    }
}

impl From<Obstacle> for Failure {
    fn from(obstacle: Obstacle) -> Self {
        match obstacle {
            Obstacle::TooLarge => Self::Unknown(Cause::TooLarge),
            Obstacle::Unsupported(what) => Self::Unsupported(what),
        }
    }
}

impl Failure {
    pub(super) fn unknown(reason: impl Into<String>) -> Self {
        Self::Unknown(Cause::Other(reason.into()))
    }

    pub(super) fn refuted(evidence: Evidence, reason: String) -> Self {
        Self::Refuted(Refutation { evidence, reason, assumptions: IndexSet::new(), upstream: None }.into())
    }

    /// For one of several cases. A suggested change was only proved for that one.
    pub(super) fn without_suggestion(mut self) -> Self {
        if let Self::Refuted(refutation) = &mut self
            && let Evidence::Counterexample(counterexample, ..) = &mut refutation.evidence
        {
            counterexample.suggestion = None;
        }
        self
    }
}
