//! Assumes all the relations that are proposed, and drops those that an arrival breaks until the rest are inductive.

use super::candidates::Proposal;
use super::premises::Reach;
use super::product::Product;
use crate::encode::{Obligation, Side};
use crate::prove::{Answer, Cause, Effort, Prover};
use crate::term::{Program, TermId};
use std::collections::BTreeSet;

/// Gives the visits in `heads` the strongest invariants that can be shown. After an error they are not to be used.
pub fn strengthen(prover: &mut Prover, product: &mut Product, heads: &BTreeSet<usize>) -> Result<(), Cause> {
    let (terms, unknowns) = (prover.terms, prover.unknowns);
    let mut proposals: Vec<_> = heads.iter().map(|&head| (head, Proposal::new(product, unknowns, head))).collect();
    let assume = |product: &mut Product, head: usize, proposal: &Proposal| {
        let mut at_start = proposal.at_start(product, unknowns);
        product.visits[head].invariants = proposal.relations.iter().map(|&it| at_start.apply(terms, it)).collect();
    };
    proposals.iter().for_each(|(head, proposal)| assume(product, *head, proposal));
    loop {
        let mut is_stable = true;
        for (head, proposal) in &mut proposals {
            for source in product.sources(*head).to_vec() {
                let count = proposal.relations.len();
                let started = std::time::Instant::now();
                while drop_broken(prover, product, proposal, source)? {
                    assume(product, *head, proposal);
                    is_stable = false;
                }
                super::trace(|| {
                    format!(
                        "  head {head} from {source:?}: {count} -> {} {:?}",
                        proposal.relations.len(),
                        started.elapsed()
                    )
                });
            }
        }
        if is_stable {
            return Ok(());
        }
    }
}

/// Drops some of the relations that do not hold at an arrival, and says whether there were any.
fn drop_broken(
    prover: &mut Prover,
    product: &Product,
    proposal: &mut Proposal,
    source: (usize, usize),
) -> Result<bool, Cause> {
    let terms = prover.terms;
    let (mut at_arrival, count) = (proposal.at(product, prover.unknowns, source), proposal.relations.len());
    let asked: Vec<TermId> = proposal.relations.iter().map(|&relation| at_arrival.apply(terms, relation)).collect();
    // An invariant must not commit `before` to a choice.
    let mut holds: Vec<_> = asked.iter().map(|&it| !terms.marks(it).meets(Side::Before.freedoms())).collect();
    let (premises, when) = (product.premises(source.0), product.arrival(source).condition(terms));
    // That an input is not undef follows only from what `before` may choose. The rest need no quantifier.
    let (flags, others): (Vec<_>, Vec<_>) =
        (0..count).partition(|&at| proposal.defined_inputs.contains(&proposal.relations[at]));
    for at in flags {
        holds[at] = prover.holds(&premises, &[Obligation::broken_by(terms.and_not(when, asked[at]))], Reach::Related);
    }
    let premises = premises.settled(prover.unknowns);
    let program = Program::new(terms, &asked);
    let mut batches = vec![others.into_iter().filter(|&at| holds[at] && !terms.is_true(asked[at])).collect::<Vec<_>>()];
    while let Some(mut batch) = batches.pop() {
        let broken = Obligation::broken_by(terms.and_not(when, terms.all(batch.iter().map(|&at| asked[at]))));
        match prover.break_under(&premises, &[&broken], Reach::Related, Effort::Brief) {
            Answer::Never => {}
            Answer::Unknown(Cause::Time) => return Err(Cause::Time),
            Answer::Found(model, _) => {
                let values = program.run_on(&model);
                let is_true = |at: usize| program.position(asked[at]).is_some_and(|it| values[it].is_one());
                let is_explained = batch.iter().any(|&at| !is_true(at));
                batch.iter().for_each(|&at| holds[at] = is_explained && is_true(at));
                break;
            }
            Answer::Unknown(_) if batch.len() > 1 => {
                let half = batch.split_off(batch.len() / 2);
                batches.extend([half, batch]);
            }
            Answer::Unknown(_) => batch.iter().for_each(|&at| holds[at] = false),
        }
    }
    let mut holds = holds.into_iter();
    proposal.relations.retain(|_| holds.next().unwrap_or(false));
    Ok(proposal.relations.len() < count)
}
