//! What it takes for `after` to refine `before`, as one question for each thing that can be observed.

use super::execute::{Run, execute};
use super::{Lane, Obstacle, Scenario, Side};
use crate::graph::{Graph, Op};
use crate::term::{TermId, Terms};

/// Refinement fails if some inputs and choices of `after`, for all choices of `before`, satisfy `premise` and break
/// an obligation.
pub struct Problem {
    /// `before` has no UB and ends within the bound.
    pub premise: TermId,
    pub obligations: Vec<Obligation>,
    pub runs: [Run; 2],
}

pub struct Obligation {
    pub kind: Kind,
    pub broken: TermId,
    /// What is observed, as the subject of a sentence.
    pub subject: String,
    /// Terms of `before` and of `after` that must agree, which suggests how `before` should choose.
    pub counterparts: Vec<[TermId; 2]>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Kind {
    Ub,
    Poison,
    Value,
    Undef,
}

impl Obligation {
    pub fn broken_by(broken: TermId) -> Self {
        Self { kind: Kind::Ub, broken, subject: String::new(), counterparts: Vec::new() }
    }
}

impl Run {
    pub fn ub(&self, terms: &Terms) -> TermId {
        terms.any(self.hazards.iter().map(|hazard| hazard.condition))
    }
}

impl Problem {
    pub fn new(scenario: Scenario, [before, after]: &[Graph; 2]) -> Result<Self, Obstacle> {
        let terms = scenario.terms();
        let inputs = before
            .inputs
            .iter()
            .filter_map(|&id| if let Op::Input(input) = before.nodes[id].op { Some(input) } else { None });
        let inputs: Vec<_> = inputs.collect();
        let runs = [execute(scenario, Side::Before, before, &inputs)?, execute(scenario, Side::After, after, &inputs)?];
        let mut list = List { scenario, terms, obligations: Vec::new() };
        for hazard in &runs[1].hazards {
            list.require(Kind::Ub, hazard.condition, "after", Vec::new());
        }
        let both_return = terms.and(runs[0].returns, runs[1].returns);
        for (at, (&old, &new)) in runs[0].result.iter().zip(&runs[1].result).enumerate() {
            let subject =
                if runs[0].result.len() == 1 { "the result".into() } else { format!("lane {at} of the result") };
            list.refines(both_return, old, new, &subject);
        }
        let premise = terms.not(terms.or(runs[0].ub(terms), runs[0].overruns));
        Ok(Self { premise, obligations: list.obligations, runs })
    }
}

struct List<'a> {
    scenario: Scenario<'a>,
    terms: &'a Terms,
    obligations: Vec<Obligation>,
}

impl List<'_> {
    fn require(&mut self, kind: Kind, broken: TermId, subject: &str, counterparts: Vec<[TermId; 2]>) {
        if !self.terms.is_false(broken) {
            self.obligations.push(Obligation { kind, broken, subject: subject.into(), counterparts });
        }
    }

    /// Under `condition`, whoever sees `new` sees nothing that `old` could not show.
    fn refines(&mut self, condition: TermId, old: Lane, new: Lane, subject: &str) {
        let (terms, unknowns) = (self.terms, self.scenario.unknowns);
        let mut looks = vec![(Kind::Value, old, new)];
        // A choice that is made once can match any one reading of an undef value, but not two.
        let before_marks = terms.marks(old.bits) | terms.marks(old.poison) | terms.marks(condition);
        if before_marks.meets(Side::Before.choices())
            && (terms.marks(new.bits) | terms.marks(new.poison)).meets(Side::After.picks())
        {
            looks.push((Kind::Undef, unknowns.second_look(Side::Before, old), unknowns.second_look(Side::After, new)));
        }
        for (kind, old, new) in looks {
            let matters = terms.and_not(condition, old.poison);
            self.require(Kind::Poison, terms.and(matters, new.poison), subject, vec![[old.poison, new.poison]]);
            let differs = terms.all([matters, terms.not(new.poison), terms.ne(old.bits, new.bits)]);
            self.require(kind, differs, subject, vec![[old.bits, new.bits], [old.poison, new.poison]]);
        }
    }
}
