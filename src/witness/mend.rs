//! Looks for one small change to `after` with which the pair is proved.

use super::blame::Finding;
use super::blame::cause::{self, PROMISES};
use super::history::History;
use super::replay::Subject;
use super::{Action, Suggestion};
use crate::decide::{Answer, Effort, Prover};
use crate::encode::{Fault, Problem, Scenario};
use crate::graph::{Exit, FnAttr, Graph, NodeId, Op, Operation};
use crate::kernel;
use crate::source::Span;
use crate::term::Model;
use indexmap::IndexSet;

const MAX_CHANGES: usize = 12;
/// For all of them, in terms asked for.
const WORK: usize = 200_000;

#[derive(Clone, PartialEq, Eq, Hash)]
pub enum Change {
    /// From all the nodes of this one's statement.
    DropFlag(NodeId, String),
    DropAttribute(NodeId),
    DropFnAttr(FnAttr),
    Freeze(NodeId),
}

/// The changes worth trying, the likeliest first.
pub fn changes(after: &History, finding: &Finding) -> Vec<Change> {
    let graph = after.graph;
    let slice = after.slice([finding.step]);
    let earlier = (0..slice.len()).rev().filter(|&step| slice[step]);
    let mut spans = Vec::new();
    let mut changes = IndexSet::new();
    if let Some(&Fault::Attribute(attribute)) = after
        .fault
        .filter(|fault| matches!(fault, Fault::Attribute(attribute) if cause::attribute_name(*attribute).is_some()))
    {
        changes.insert(Change::DropFnAttr(attribute));
    }
    for step in [finding.step].into_iter().chain(finding.flow.iter().copied()).chain(earlier).take(200) {
        let (Some(operation), Some(node)) = (after[step].operation(), after[step].traced.node) else { continue };
        let span = after[step].span;
        for flag in
            operation.flags.iter().filter(|flag| PROMISES.contains(&flag.as_str()) && is_written(graph, span, flag))
        {
            if !spans.contains(&(span, flag)) {
                spans.push((span, flag));
                changes.insert(Change::DropFlag(node, flag.clone()));
            }
        }
        // One that comes from a callee's declaration cannot be dropped here.
        let is_result =
            graph.blocks.iter().any(|block| block.exit_span == span && matches!(block.exit, Exit::Return(_)));
        let is_own = cause::attribute(operation).is_some_and(|name| is_result || is_written(graph, span, name));
        changes.extend(is_own.then_some(Change::DropAttribute(node)));
    }
    let carriers = finding.flow.iter().rev().skip(1).rev().filter_map(|&step| after[step].traced.node);
    let can_freeze = |&id: &NodeId| {
        let node = &graph.nodes[id];
        // A parameter's attributes apply before any instruction can.
        let is_constrained = graph.nodes.iter().any(|user| user.span == node.span && user.operands.contains(&id));
        node.name.is_some() && !is_constrained && !graph.lacks_poison && node.ty.element().is_some()
    };
    changes.extend(finding.origin.into_iter().chain(carriers).filter(can_freeze).map(Change::Freeze));
    let (freezes, drops): (Vec<_>, Vec<_>) =
        changes.into_iter().partition(|change| matches!(change, Change::Freeze(_)));
    drops.into_iter().take(MAX_CHANGES).chain(freezes.into_iter().take(MAX_CHANGES)).collect()
}

fn is_written(graph: &Graph, span: Span, word: &str) -> bool {
    graph.source.text()[span.range()]
        .split(|c: char| !c.is_ascii_alphanumeric() && c != '%' && c != '.')
        .any(|own| own == word)
}

/// The first change with which the pair is proved. `model` is the counterexample, which rules out most of them cheaply.
pub fn suggest(subject: Subject, prover: &mut Prover, model: &Model, changes: &[Change]) -> Option<Suggestion> {
    let terms = subject.scenario.terms();
    let start = terms.requests();
    changes.iter().take_while(|_| terms.requests() - start < WORK).find_map(|change| {
        let mut graphs = subject.graphs.clone();
        let suggestion = change.apply(&mut graphs[1])?;
        let mended = Subject { graphs: &graphs, ..subject };
        let still_fails = mended.replay(prover, model, Effort::NoSolver, |_, _| ()).is_ok();
        (!still_fails && is_proved(mended, prover)).then_some(suggestion)
    })
}

/// For all inputs and trip counts, without the time that a hard proof takes.
fn is_proved(Subject { scenario, graphs }: Subject, prover: &mut Prover) -> bool {
    let terms = scenario.terms();
    let mut holds = |undef_inputs| {
        Problem::new(Scenario { undef_inputs, looks_closer: false, ..scenario }, graphs).is_ok_and(|problem| {
            let [before, after] = &problem.runs;
            let goes_on = terms.and_not(terms.or(before.overruns(terms), after.overruns(terms)), before.ub(terms));
            matches!(prover.satisfy(goes_on, Effort::Brief), Answer::Never)
                && matches!(prover.counterexample(&problem, Effort::Brief), Answer::Never)
        })
    };
    kernel::are_identical(graphs) || holds(false) && (!scenario.undef_inputs || holds(true))
}

impl Change {
    fn apply(&self, graph: &mut Graph) -> Option<Suggestion> {
        let (action, subject, span) = match *self {
            Self::DropFlag(node, ref flag) => {
                let span = graph.nodes[node].span;
                for node in graph.nodes.iter_mut().filter(|node| node.span == span) {
                    if let Op::Encoded(operation) = &mut node.op {
                        operation.flags.retain(|own| own != flag);
                    }
                }
                (Action::Drop, flag.clone(), span)
            }
            Self::DropAttribute(node) => {
                let Op::Encoded(operation) = &graph.nodes[node].op else { return None };
                let name = cause::attribute(operation)?.into();
                let node = &mut graph.nodes[node];
                node.op = Op::Join;
                node.operands.truncate(1);
                (Action::Drop, name, node.span)
            }
            Self::DropFnAttr(attribute) => {
                graph.attributes.function.remove(attribute);
                let first =
                    graph.inputs.first().map_or(graph.blocks[Graph::ENTRY].exit_span, |&input| graph.nodes[input].span);
                (Action::Drop, cause::attribute_name(attribute)?.into(), first)
            }
            Self::Freeze(node) => {
                let (ty, span, name) =
                    (graph.nodes[node].ty.clone(), graph.nodes[node].span, graph.nodes[node].name.clone()?);
                let (frozen, home) = (graph.nodes.next_idx(), graph.homes()[node].unwrap_or(Graph::ENTRY));
                graph.replace_uses(|used| if used == node { frozen } else { used });
                graph.add(Op::Encoded(Operation::named("llvm.freeze")), vec![node], ty, span);
                let after_it = graph.blocks[home].nodes.iter().position(|&other| other == node).map_or(0, |at| at + 1);
                let at = after_it.max(graph.phis(home).len());
                graph.blocks[home].nodes.insert(at, frozen);
                (Action::Freeze, name, span)
            }
        };
        Some(Suggestion { action, subject, line: graph.source.line(span) })
    }
}
