//! Checks a function whose reader has given one pair for each of several cases, such as the values of `vscale`.

use super::{Bounded, Failure, Holds, Outcome, Task, is_about_vscale, upstream};
use crate::decide::{Budget, Shortcut};
use crate::graph::Graph;
use crate::kernel::{self, Lemma, Proof};
use crate::verdict::{Assumption, Cause, FloatAssumption, FloatGap, Gap};

/// Greater values of `vscale` get this share of the time, so that the limit cannot take what the smaller have shown.
const GREATER_VSCALES_SHARE: f32 = 0.8;

pub fn check(cases: &[[Graph; 2]], task: Task, budget: Budget) -> Outcome<Proof> {
    if task.takes(Shortcut::Identical)
        && let Some(proof) = Proof::of_identical(cases)
    {
        return Ok(Holds::Proved(proof));
    }
    // No attempt could refute these, and the gap keeps any from proving them.
    if let Some(gap) = cases.iter().flat_map(kernel::gaps).find(|gap| !is_about_vscale(gap))
        && cases.iter().all(kernel::are_identical)
    {
        return Err(Failure::Unknown(Cause::Gap(gap.clone())));
    }
    let mut left_out = kernel::gaps(&cases[0]).find(|gap| is_about_vscale(gap)).cloned();
    let (mut held, mut failure, early) = (Vec::new(), None, budget.part(GREATER_VSCALES_SHARE));
    for (at, pair) in cases.iter().enumerate() {
        let has_fallback = at > 0 && kernel::vscale(pair).is_some() && failure.is_none();
        match upstream::check(pair, task, if has_fallback { early } else { budget }) {
            Ok(holds) => held.push(holds),
            Err(refuted @ Failure::Refuted(_)) => {
                return Err(if cases.len() > 1 { refuted.without_suggestion() } else { refuted });
            }
            Err(_) if has_fallback && early.is_spent() => {
                left_out = Some(FloatGap::OtherVscales(cases[..at].iter().filter_map(kernel::vscale).collect()).into());
                break;
            }
            // A later case may yet be refuted.
            Err(other) => failure = Some(other),
        }
    }
    failure.map_or_else(|| in_all(cases, held, left_out), Err)
}

/// What holds in all the cases, given what holds in each but those that are `left_out`.
fn in_all(cases: &[[Graph; 2]], held: Vec<Holds<Lemma>>, left_out: Option<Gap>) -> Outcome<Proof> {
    if left_out.is_none() && held.iter().all(|holds| matches!(holds, Holds::Proved(_))) {
        let lemmas = held.into_iter().filter_map(|it| if let Holds::Proved(lemma) = it { Some(lemma) } else { None });
        return Proof::of_function(cases, lemmas.collect())
            .map(Holds::Proved)
            .map_err(|gap| Failure::Unknown(Cause::Gap(gap)));
    }
    let as_bounded = |holds| match holds {
        Holds::Bounded(bounded) => bounded,
        Holds::Proved(lemma @ Lemma { .. }) => Bounded {
            bound: None,
            remarks: Vec::new(),
            method: lemma.method(),
            assumptions: lemma.assumptions().clone(),
        },
    };
    let weaker = |mut earlier: Bounded, later: Bounded| {
        earlier.assumptions.extend(later.assumptions.iter().cloned());
        let bound = earlier.bound.into_iter().chain(later.bound).min();
        if later.bound.is_some() { Bounded { bound, assumptions: earlier.assumptions, ..later } } else { earlier }
    };
    let mut bounded = held.into_iter().map(as_bounded).reduce(weaker).expect("the first case holds");
    bounded.assumptions.retain(|it| cases.len() == 1 || !matches!(it, Assumption::Float(FloatAssumption::Vscale(_))));
    bounded.remarks.splice(0..0, left_out.map(|gap| gap.to_string()));
    Ok(Holds::Bounded(bounded))
}
