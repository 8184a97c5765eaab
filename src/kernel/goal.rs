//! What is to be proved: a pair, in a form whose refinement implies that of the pair as it was read.

use super::{Lemma, Proof, congruence, reassociate, stated_assumptions, undef};
use crate::encode::{Scenario, Side, Unknowns};
use crate::graph::{BlockId, Graph, NodeId};
use crate::ops::Library;
use crate::stats::Step;
use crate::term::Terms;
use crate::verdict::{Assumption, CheckAssumption, FloatAssumption, Method, ModelAssumption};
use indexmap::IndexSet;
use std::borrow::Cow;
use std::cell::OnceCell;

/// The budgets for trips that do not count against a bound: their number times the size of the function, and the
/// terms that one side asks for.
const FORCED_WORK: usize = 20_000;
const FORCED_TERMS: usize = 1_000_000;

/// What the user lets the inputs be.
#[derive(Clone, Copy)]
pub struct Inputs {
    pub may_be_poison: bool,
    pub may_be_undef: bool,
}

/// Its graphs change only through the methods here, each of which keeps the implication.
pub struct Goal<'g> {
    pair: &'g [Graph; 2],
    graphs: Cow<'g, [Graph; 2]>,
    inputs: Inputs,
    is_reassociated: bool,
    /// Undef bits are left out even if they can matter.
    ignores_undef_bits: bool,
    /// Computed when first asked for.
    tidied: OnceCell<[Graph; 2]>,
    undef_bits_matter: OnceCell<bool>,
}

impl<'g> Goal<'g> {
    pub fn new(pair: &'g [Graph; 2], inputs: Inputs) -> Self {
        let (tidied, undef_bits_matter) = Default::default();
        let graphs = Cow::Borrowed(pair);
        Self { pair, graphs, inputs, is_reassociated: false, ignores_undef_bits: false, tidied, undef_bits_matter }
    }

    pub fn graphs(&self) -> &[Graph; 2] {
        &self.graphs
    }

    fn with_graphs(&self, graphs: Cow<'g, [Graph; 2]>) -> Self {
        Self { graphs, tidied: OnceCell::new(), undef_bits_matter: self.undef_bits_matter().into(), ..*self }
    }

    /// With local variables as values, and without dead code and trivial phis.
    pub fn tidied(&self) -> Self {
        self.with_graphs(Cow::Owned(self.tidied_graphs().clone()))
    }

    pub(super) fn inputs_are_defined(&self) -> bool {
        !self.inputs.may_be_poison && !self.inputs.may_be_undef
    }

    pub(super) fn tidied_graphs(&self) -> &[Graph; 2] {
        self.tidied.get_or_init(|| {
            let _timer = Step::Aligning.begin();
            self.graphs().clone().map(|mut graph| {
                graph.fold_branches();
                // A variable whose address was kept in another can be promoted once that has been.
                while graph.promote_variables(Library::get()) {
                    graph.fold_branches();
                    graph.tidy(Library::get());
                }
                graph.tidy(Library::get());
                graph
            })
        })
    }

    /// Moves what follows `node` to a new block, so that a cut can be there.
    pub fn split_after(&mut self, side: Side, block: BlockId, node: NodeId) -> BlockId {
        self.graphs.to_mut()[side as usize].split_after(block, node)
    }

    /// With a `before` that uses its fast-math flags to compute as `after` does, if that changes it.
    pub fn reassociated(&self) -> Option<Self> {
        let terms = Terms::default();
        let unknowns = Unknowns::new(&terms);
        let graphs = reassociate::reassociated(self.plain_scenario(&unknowns), self.graphs())?;
        Some(Self { is_reassociated: true, undef_bits_matter: OnceCell::new(), ..self.with_graphs(Cow::Owned(graphs)) })
    }

    /// The goal for memory, results of calls and parts of arguments that are not undef. Only this can be refuted, since
    /// LLVM's own passes overlook such bits, as when they make a `switch` of comparisons.
    pub fn without_undef_bits(&self) -> Self {
        Self { ignores_undef_bits: true, ..self.with_graphs(self.graphs.clone()) }
    }

    /// Whether a lemma for [`Self::without_undef_bits`] would leave a part of this goal open.
    pub fn needs_undef_bits(&self) -> bool {
        !self.ignores_undef_bits && self.undef_bits_matter()
    }

    fn undef_bits_matter(&self) -> bool {
        self.has_undef_bits() && *self.undef_bits_matter.get_or_init(|| undef::can_matter(self.tidied_graphs()))
    }

    fn has_undef_bits(&self) -> bool {
        self.pair[0].target.has_undef_bits && self.inputs.may_be_undef
    }

    /// All the executions that the goal is about, with loops followed for one trip.
    pub fn scenario<'a>(&self, unknowns: &'a Unknowns<'a>) -> Scenario<'a> {
        Scenario { undef_bits: self.needs_undef_bits(), ..self.plain_scenario(unknowns) }
    }

    fn plain_scenario<'a>(&self, unknowns: &'a Unknowns<'a>) -> Scenario<'a> {
        let size: usize = self.pair.iter().map(|graph| graph.nodes.len()).sum();
        Scenario {
            unknowns,
            poison_inputs: self.inputs.may_be_poison,
            undef_inputs: self.inputs.may_be_undef,
            undef_bits: false,
            unroll: [1; 2],
            forced_trips: (FORCED_WORK / (size + 1)) as u32,
            forced_work: FORCED_TERMS,
            looks_closer: false,
            fixed: None,
            guide: None,
            traces: false,
        }
    }

    /// The rule of congruence. The method is only how the result is described.
    pub fn by_congruence(&self, method: Method) -> Option<Lemma<'g>> {
        let holds = congruence::are_congruent(self.graphs());
        holds.then(|| self.lemma(method, self.graphs[0].is_plainly_undefined(), false))
    }

    /// What a verdict rests on, if it comes from an encoding that `reads_outside`: memory on entry, or a call's result.
    pub fn assumptions(&self, reads_outside: bool) -> IndexSet<Assumption> {
        let own = [
            (reads_outside && !self.has_undef_bits()).then_some(ModelAssumption::OutsideIsDefined.into()),
            (!self.inputs.may_be_poison).then_some(CheckAssumption::NoPoisonInputs.into()),
            (!self.inputs.may_be_undef).then_some(CheckAssumption::NoUndefInputs.into()),
        ];
        let reassociation = self.is_reassociated.then_some(FloatAssumption::Reassociation.into());
        own.into_iter().flatten().chain(stated_assumptions(self.graphs())).chain(reassociation).collect()
    }

    /// For a rule that has shown refinement of the graphs, in all executions of [`Self::scenario`].
    pub(super) fn lemma(&self, method: Method, is_vacuous: bool, reads_outside: bool) -> Lemma<'g> {
        let proof = Proof { method, is_vacuous, assumptions: self.assumptions(reads_outside) };
        Lemma { pair: self.pair, proof, is_partial: self.ignores_undef_bits && self.undef_bits_matter() }
    }
}
