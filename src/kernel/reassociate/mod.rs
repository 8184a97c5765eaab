//! Uses the freedom that `reassoc` gives: `before` may compute such a result by any formula that is algebraically
//! equal, and here it takes the one that `after` has. What is then left of the change is proved as usual.
//!
//! Which value of `after` is which of `before` is only a guess. The equality is over the values of `before` alone.

mod formula;
mod normal;

use crate::bits::Bits;
use crate::builder::Builder;
use crate::encode::{Problem, Scenario, Side};
use crate::float_format::FloatFormat;
use crate::graph::{BlockId, Effect, FastMathFlag, Graph, NodeId, Op, Scalar};
use crate::ops::Arithmetic;
use crate::ops::Library;
use crate::source::Span;
use crate::term::TermId;
use formula::{Formula, LaneOf, Reader, Writer};
use normal::{Algebra, Polynomial};
use rustc_hash::FxHashMap;
use std::collections::BTreeMap;
use std::rc::Rc;

/// The results that a side may compute in other ways, and what its lanes come to on the first trip.
struct Survey {
    results: Vec<(BlockId, NodeId, FloatFormat, Vec<Rc<Formula>>)>,
    values: FxHashMap<LaneOf, TermId>,
}

/// A formula of `after`, and the lane of `before` for each of its leaves.
type Match = (Rc<Formula>, FxHashMap<LaneOf, LaneOf>);

fn may_reassociate(graph: &Graph) -> bool {
    let is_free = |op: &Op| matches!(op, Op::Effect(Effect::FastMath(it)) if it.contains(FastMathFlag::Reassoc));
    graph.nodes.iter().any(|node| is_free(&node.op))
}

/// The pair with a `before` that computes as `after` does, if that takes reassociation.
pub fn reassociated(scenario: Scenario, graphs: &[Graph; 2]) -> Option<[Graph; 2]> {
    if !may_reassociate(&graphs[0]) {
        return None;
    }
    let scenario = Scenario { undef_inputs: false, unroll: [1; 2], forced_trips: 0, traces: true, ..scenario };
    let problem = Problem::new(scenario, graphs).ok()?;
    let [old, new] = Side::BOTH.map(|side| Survey::of(scenario, &problem, &graphs[side as usize], side));
    let mut offers: BTreeMap<Polynomial, Vec<Rc<Formula>>> = BTreeMap::new();
    for (_, _, format, formulas) in &new.results {
        for formula in formulas {
            let form = new.normal_form(scenario, formula, *format, false);
            form.into_iter().for_each(|form| offers.entry(form).or_default().push(formula.clone()));
        }
    }
    let kept: rustc_hash::FxHashSet<_> = new.values.values().collect();
    let (mut before, mut replacements) = (Builder::new(graphs[0].clone(), None, Span::default()), FxHashMap::default());
    for (block, node, format, formulas) in &old.results {
        let is_kept = |lane| old.values.get(&LaneOf { node: *node, lane }).is_none_or(|value| kept.contains(value));
        let matching = |formula: &Rc<Formula>| {
            let form = old.normal_form(scenario, formula, *format, true)?;
            let known: Vec<_> = form.coefficients().filter_map(|it| scenario.terms().as_const(it)).collect();
            let mut offered =
                offers.get(&form)?.iter().rev().filter(|offer| has_no_new_constant(offer, formula, &known));
            offered.find_map(|offer| Some((offer.clone(), old.correspondence(formula, &new, offer)?)))
        };
        let simplest = |formula: &Rc<Formula>| old.simplest(scenario, formula, *format);
        let lanes: Option<Vec<_>> = formulas.iter().map(|it| matching(it).or_else(|| simplest(it))).collect();
        if let Some(lanes) = lanes.filter(|_| !(0..formulas.len()).all(is_kept)) {
            replacements.insert(*node, add_after(&mut before, *block, *node, *format, &lanes));
        }
    }
    before.replace_uses(|node| replacements.get(&node).copied().unwrap_or(node));
    before.tidy(Library::get());
    (!replacements.is_empty()).then(|| [before.finish(), graphs[1].clone()])
}

fn add_after(graph: &mut Builder, block: BlockId, node: NodeId, format: FloatFormat, lanes: &[Match]) -> NodeId {
    let nodes = &mut graph.blocks[block].nodes;
    let later = nodes.split_off(1 + nodes.iter().position(|&other| other == node).expect("it is in its block"));
    (graph.block, graph.span) = (Some(block), graph.nodes[node].span);
    let write = |(formula, leaves): &Match| Writer { graph, format, leaf: |leaf| leaves[&leaf] }.write(formula);
    let written = lanes.iter().map(write).collect();
    let whole = graph.emit(Op::Join, written, graph.type_of(node));
    graph.blocks[block].nodes.extend(later);
    whole
}

fn leaves(formula: &Formula) -> impl Iterator<Item = LaneOf> {
    formula.parts().into_iter().filter_map(|part| if let Formula::Leaf(leaf) = part { Some(*leaf) } else { None })
}

fn steps(formula: &Formula) -> impl Iterator<Item = &formula::Step> {
    formula.parts().into_iter().filter_map(|part| if let Formula::Step(step) = part { Some(step) } else { None })
}

/// A constant that is put in and taken out again can make a formula overflow, or lose all its digits.
fn has_no_new_constant(offer: &Formula, formula: &Formula, coefficients: &[&Bits]) -> bool {
    let magnitude = |part: &Formula| if let Formula::Constant(bits) = part { Some(bits.shl(1)) } else { None };
    let known: Vec<_> =
        formula.parts().into_iter().filter_map(magnitude).chain(coefficients.iter().map(|it| it.shl(1))).collect();
    offer.parts().into_iter().filter_map(magnitude).all(|it| it.is_zero() || known.contains(&it))
}

impl Survey {
    fn of(scenario: Scenario, problem: &Problem, graph: &Graph, side: Side) -> Self {
        let (run, mut reader) = (&problem.runs[side as usize], Reader::new(graph));
        let computed = run.trace.iter().filter_map(|it| Some((it.node?, &it.value)));
        let mut values = FxHashMap::default();
        for (node, value) in graph.inputs.iter().copied().zip(&run.inputs).chain(computed) {
            if let Some(Scalar::Float(_)) = graph.nodes[node].ty.element() {
                let settled = value.iter().map(|lane| scenario.unknowns.without_freedoms(lane.bits));
                values.extend(settled.enumerate().map(|(lane, term)| (LaneOf { node, lane }, term)));
            }
        }
        let nodes =
            graph.blocks.iter_enumerated().flat_map(|(id, block)| block.nodes.iter().map(move |&node| (id, node)));
        let result = |(block, node): (BlockId, NodeId)| {
            let Some(Scalar::Float(format)) = graph.nodes[node].ty.element() else { return None };
            let lanes = (0..graph.nodes[node].ty.lane_count()).map(|lane| reader.formula(LaneOf { node, lane }));
            let formulas: Vec<_> = lanes.collect();
            let is_free = |formula: &Rc<Formula>| steps(formula).any(|step| step.kind != Arithmetic::Negation);
            formulas.iter().all(is_free).then_some((block, node, format, formulas))
        };
        Self { results: nodes.filter_map(result).collect(), values }
    }

    fn normal_form(
        &self,
        scenario: Scenario,
        formula: &Formula,
        format: FloatFormat,
        may_round: bool,
    ) -> Option<Polynomial> {
        let leaf = &|leaf| self.values.get(&leaf).copied();
        Algebra { terms: scenario.terms(), format, may_round, leaf }.normal_form(formula)
    }

    /// By their values, with how often each is read. None if two have one value, as they need not always.
    fn distinct_leaves(&self, formula: &Formula) -> Option<FxHashMap<TermId, (LaneOf, usize)>> {
        let mut found = FxHashMap::default();
        for leaf in leaves(formula) {
            let (first, readings) = found.entry(*self.values.get(&leaf)?).or_insert((leaf, 0));
            *readings += 1;
            (*first == leaf).then_some(())?;
        }
        Some(found)
    }

    /// If `offer`, which has the same normal form, may stand for `formula`: it has no flag that a step there lacks,
    /// and reads nothing more often, which would matter for undef. LangRef lets a new step
    /// keep `nnan` and `ninf` only if it cannot meet such a value, and one that is ordered otherwise may overflow.
    fn correspondence(&self, formula: &Formula, other: &Self, offer: &Formula) -> Option<FxHashMap<LaneOf, LaneOf>> {
        let mut own = self.distinct_leaves(formula)?;
        (!steps(offer).any(formula::Step::may_break_its_flags)).then_some(())?;
        let mut licensing = steps(formula).filter(|step| step.kind != Arithmetic::Negation);
        licensing.all(|old| steps(offer).all(|new| old.flags.includes(&new.flags))).then_some(())?;
        let partner = |leaf| {
            let (partner, readings) = own.get_mut(other.values.get(&leaf)?)?;
            *readings = readings.checked_sub(1)?;
            Some((leaf, *partner))
        };
        leaves(offer).map(partner).collect()
    }

    /// The leaf or the constant that all of `formula` comes to, if it does. `after` then has no formula to offer.
    fn simplest(&self, scenario: Scenario, formula: &Formula, format: FloatFormat) -> Option<Match> {
        let (form, own) = (self.normal_form(scenario, formula, format, true)?, self.distinct_leaves(formula)?);
        let constant = form.as_constant(scenario.terms(), format).map(Formula::Constant);
        let mut candidates = own.values().map(|&(leaf, _)| Formula::Leaf(leaf)).chain(constant);
        let found = candidates.find(|it| self.normal_form(scenario, it, format, false).as_ref() == Some(&form))?;
        Some((found.into(), own.values().map(|&(leaf, _)| (leaf, leaf)).collect()))
    }
}
