//! The only code that can say `proved`. A [`Proof`] has no public constructor: each function here that returns one
//! checks a rule of inference first. The search for proofs lives elsewhere, and may be wrong. What the kernel itself
//! relies on is that the readers and `encode` give the IR's meaning, that the edits in `graph` keep it, and that `decide`
//! is right when it finds no model.
//!
//! # Refinement
//!
//! `after` *refines* `before` if, on every input on which `before` cannot reach undefined behaviour (UB), each
//! behaviour of `after` is one of `before`. A behaviour is the sequence of events, how the run ends if it does, and the
//! result and visible memory at that end.
//!
//! # Simulations
//!
//! A *cut* is a block of `before` paired with a block of `after`; the two entries are one. A *step* takes a side from
//! a block of a cut to the next such block, or to the end of the function. A *simulation* gives each cut `c` a
//! relation `R(c)` between a state of `before` and a state of `after`, and gives each edge `c -> d` a count `m >= 1`.
//! It is *valid* if `R(entry)` is "the same inputs" and, for all states `(s, t)` in `R(c)` from which `before` cannot
//! reach UB, and for every way in which `after` takes one step from `t`:
//!
//! 1. **Safety.** The step has no UB, and is finite.
//! 2. **Events.** `before` can make its choices so that it has the same events meanwhile, with operands and visible
//!    memory that those of `after` refine. If `after` returns or unwinds, so does `before`, in the same sense.
//! 3. **Arrival.** If `after` stops at a cut `d` in state `t'`, there is an edge `c -> d`, and with those same choices
//!    `before` is at `d` after 1 to `m` steps, in a state `s'` with `(s', t')` in `R(d)`.
//! 4. **Progress.** If `after` stays in a loop that it promises to leave, `before` stays in one too.
//!
//! # Why a valid simulation implies refinement
//!
//! Take an input on which `before` cannot reach UB, and a run of `after` on it. By (1) the run falls into steps. By
//! induction on their number, using (3), there is a run of `before` that is at the same cut in a related state after
//! each; the hypothesis on UB carries over, since each such state is one that `before` can reach. By (1) `after` has no
//! UB in any step, and by (2) the two runs have the same events. If the run of `after` ends, (2) gives the same end. If
//! it does not, `before` takes infinitely many steps as well, since it takes one on every edge. Never ending is UB where a
//! loop is promised to end, and by (4) that would be so for `before` too, which the input excludes.
//!
//! For example, if `after` is `before` with its loop unrolled twice, the loop heads form a cut, its relation says that
//! the counters, the sums and the memories are equal, and the back edge has `m = 2`.
//!
//! # How a simulation is checked
//!
//! `relation` turns `R(c)` into a symbolic state that stands for all its members. `encode` executes the *region* from
//! there to the next cuts, and states (1), (2), (4) and the part of (3) that is about memory. `relation` and
//! `invariants` state the rest of (3). `product` gives the premises under which `decide` must prove them all, and
//! `simulation` puts these together.
//!
//! Three details are not in the definition. `before` is followed for a *look-ahead* of some more steps, since its UB
//! there also excuses `after`. A value of `after` may be replaced by one that it refines (`equalities`). And a claim about
//! aliasing is broken by two accesses that may lie in different regions, so (1) requires each access of `after` that
//! makes a claim to lie within one of `before` that claims as much.
//!
//! A relation may mention values of earlier regions, such as "`%i` is below the `%n` that the entry computed". Each
//! region has its own symbols, and going through a cut gives new values to those of its region alone. So what `R(d)`
//! says of earlier symbols means the same before and after the edge, and the kernel rejects any other symbol.
//!
//! # The rules
//!
//! | rule | gives a lemma for a pair if |
//! |---|---|
//! | `congruence` | the graphs are the same but for names and the placement of pure nodes |
//! | `lockstep` | the sides can be executed together, and what differs refines in small windows |
//! | `simulation` | a simulation is valid |
//! | `unrolling` | the simulation with no cut but the entry is valid: the pair is encoded whole, and no loop outlasts its unrolling |
//! | `columns` | it is a bitwise rule, and a lemma holds for narrower values |
//!
//! A lemma may be shown for an edited pair, if `goal` made the edit: one that keeps the meaning, or that uses the freedom
//! of fast-math flags (`reassociate`). `undef` says when undef bits in memory cannot matter. `module` judges symbols.

mod columns;
mod congruence;
mod equalities;
mod goal;
mod invariants;
mod lockstep;
pub mod module;
mod product;
mod reassociate;
mod relation;
mod simulation;
mod undef;
mod unrolling;

pub use congruence::are_identical;
pub use equalities::Merge;
pub use goal::{Goal, Inputs};
pub use invariants::{Frame, is_built_from};
pub use lockstep::{Lead, Lockstep};
pub use product::{EdgeId, Product, RegionId};
pub use relation::{ClassVariables, is_renaming, keeps, membership, settled_value};
pub use simulation::{Rejection, SimulationChecker};
pub use unrolling::{Objection, Unrolling};

use crate::graph::pair::Content;
use crate::graph::{GREATEST_SVE_VSCALE, Graph};
use crate::verdict::{Assumption, FloatAssumption, FloatGap, Gap, Method};
use indexmap::IndexSet;

/// That `after` refines `before`, under the assumptions.
pub struct Proof {
    method: Method,
    is_vacuous: bool,
    assumptions: IndexSet<Assumption>,
}

/// A proof for one pair of graphs, of all that they model. A function may have several pairs, and gaps besides.
pub struct Lemma<'g> {
    pair: &'g [Graph; 2],
    proof: Proof,
    /// It leaves out undef bits that could matter, so no [`Proof`] can rest on it.
    is_partial: bool,
}

impl Proof {
    /// `cases` has one pair for each value of `vscale`, and `lemmas` must have one for each of those.
    pub fn of_function(cases: &[[Graph; 2]], lemmas: Vec<Lemma>) -> Result<Self, Gap> {
        let pairs = lemmas.iter().map(|lemma| std::ptr::from_ref(lemma.pair));
        assert!(pairs.eq(cases.iter().map(std::ptr::from_ref)), "each case has its own lemma");
        let mut proof = Self::of_sizes(lemmas)?;
        if cases.len() > 1 {
            proof.assumptions.retain(|it| !matches!(it, Assumption::Float(FloatAssumption::Vscale(_))));
        }
        Ok(proof)
    }

    /// For a function whose sides are identical in every case.
    pub fn of_identical(cases: &[[Graph; 2]]) -> Option<Self> {
        // Past SVE's limit, whatever depends on `vscale` is a multiple of it. So sides that are the same up to there
        // are the same at the values that the reader left out.
        let covers_all = cases.len() > 1 && cases.last().and_then(vscale) >= Some(GREATEST_SVE_VSCALE);
        let is_closed = |gap: &Gap| covers_all && matches!(gap, Gap::Float(FloatGap::OtherVscales(_)));
        let holds = |pair: &[Graph; 2]| gaps(pair).all(is_closed) && are_identical(pair);
        let is_general =
            |it: &Assumption| cases.len() == 1 || !matches!(it, Assumption::Float(FloatAssumption::Vscale(_)));
        (!cases.is_empty() && cases.iter().all(holds)).then(|| Self {
            method: Method::Identical,
            is_vacuous: cases.iter().all(|[before, _]| before.is_plainly_undefined()),
            assumptions: cases.iter().flat_map(stated_assumptions).filter(is_general).collect(),
        })
    }

    /// For two texts that their reader found to be the same.
    pub fn of_same_text(content: &Content) -> Option<Self> {
        let Content::Identical(assumptions) = content else { return None };
        Some(Self { method: Method::Identical, is_vacuous: false, assumptions: assumptions.iter().cloned().collect() })
    }

    /// For a rule, at the sizes of `lemmas` and no others. There is at least one.
    pub fn of_sizes(lemmas: Vec<Lemma>) -> Result<Self, Gap> {
        assert!(lemmas.iter().all(|lemma| !lemma.is_partial), "undef bits are covered");
        if let Some(gap) = lemmas.iter().flat_map(|lemma| gaps(lemma.pair)).next() {
            return Err(gap.clone());
        }
        // The case is an input like any other, so a proof is vacuous if it is in every case.
        let both = |mut earlier: Self, later: Self| {
            earlier.assumptions.extend(later.assumptions);
            Self { is_vacuous: earlier.is_vacuous && later.is_vacuous, assumptions: earlier.assumptions, ..later }
        };
        Ok(lemmas.into_iter().map(|lemma| lemma.proof).reduce(both).expect("there is a lemma"))
    }

    pub fn method(&self) -> Method {
        self.method
    }

    /// `before` has UB on every input, so that anything refines it.
    pub fn is_vacuous(&self) -> bool {
        self.is_vacuous
    }

    pub fn assumptions(&self) -> &IndexSet<Assumption> {
        &self.assumptions
    }
}

impl<'g> Lemma<'g> {
    pub fn method(&self) -> Method {
        self.proof.method
    }

    pub fn is_vacuous(&self) -> bool {
        self.proof.is_vacuous
    }

    pub fn assumptions(&self) -> &IndexSet<Assumption> {
        &self.proof.assumptions
    }

    /// With what a `partial` lemma for the same pair has found out. More undef only gives `before` more UB.
    pub fn extending(self, partial: &Lemma) -> Self {
        assert!(std::ptr::eq(self.pair, partial.pair), "they are about one pair");
        let is_vacuous = self.is_vacuous() || partial.is_vacuous();
        Self { proof: Proof { method: partial.method(), is_vacuous, ..self.proof }, ..self }
    }

    /// Described as `identical` if the sides are.
    pub fn or_identical(mut self) -> Self {
        if are_identical(self.pair) {
            self.proof.method = Method::Identical;
        }
        self
    }

    /// The lemma for the same rule on `wider` values, if it follows from this one.
    pub fn widened<'w>(&self, wider: &'w [Graph; 2]) -> Option<Lemma<'w>> {
        columns::carries_over(self.pair, wider).then(|| {
            let proof = Proof { assumptions: self.assumptions().clone(), ..self.proof };
            Lemma { pair: wider, proof, is_partial: self.is_partial }
        })
    }
}

/// How the sides differ in what their reader does not model.
pub fn gaps(pair: &[Graph; 2]) -> impl Iterator<Item = &Gap> {
    pair.iter().flat_map(|graph| &graph.gaps)
}

/// What the reader took for granted.
pub fn stated_assumptions(pair: &[Graph; 2]) -> impl Iterator<Item = Assumption> {
    pair.iter().flat_map(|graph| &graph.assumptions).cloned()
}

/// The value that a pair was read at, if it has scalable vectors.
pub fn vscale(pair: &[Graph; 2]) -> Option<u32> {
    stated_assumptions(pair).find_map(|assumption| match assumption {
        Assumption::Float(FloatAssumption::Vscale(vscale)) => Some(vscale),
        _ => None,
    })
}
