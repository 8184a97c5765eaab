//! Checks a function whose reader has given one pair for each of several cases, such as the values of `vscale`.

use super::{Settings, Telling, identical, stated_assumptions, undef, upstream};
use crate::budget::Deadline;
use crate::graph::Graph;
use crate::prove::{self, Shortcut};
use crate::report::{Finding, Verdict};
use crate::solver::Solver;
use crate::verdict::{Assumption, FloatAssumption, FloatGap, Gap};
use indexmap::IndexSet;

/// Greater values of `vscale` get this share of the time, so that the limit cannot take what the smaller have shown.
const GREATER_VSCALES_SHARE: f32 = 0.8;
const SVE_LIMIT: u32 = 16;

pub fn check(
    variants: &[[Graph; 2]],
    settings: &Settings,
    solver: &mut Solver,
    deadline: Deadline,
    telling: Telling,
) -> Finding {
    let mut left_out = variants[0][0].gaps.iter().find(|gap| is_about_vscale(gap)).cloned();
    // Past SVE's limit, whatever depends on `vscale` is a multiple of it. So sides that are the same up to there are
    // the same at all values.
    if settings.takes(Shortcut::Identical)
        && (left_out.is_none() || variants.len() > 1 && variants.last().and_then(vscale) >= Some(SVE_LIMIT))
        && variants.iter().all(prove::are_identical)
    {
        let vacuous = variants.iter().all(|[before, _]| before.is_plainly_undefined());
        return for_all(variants, vec![Finding { vacuous, ..identical(stated_assumptions(&variants[0])) }]);
    }
    let (mut findings, early) = (Vec::<Finding>::new(), deadline.part(GREATER_VSCALES_SHARE));
    for (at, graphs) in variants.iter().enumerate() {
        let has_fallback = at > 0 && vscale(graphs).is_some() && findings.iter().all(holds);
        let own_deadline = if has_fallback { early } else { deadline };
        let mut finding = upstream::check(graphs, settings, solver, own_deadline, telling);
        if finding.verdict == Verdict::Refuted {
            // It was proved for one variant only.
            finding.counterexample.iter_mut().for_each(|it| drop(it.suggestion.take_if(|_| variants.len() > 1)));
            return finding;
        }
        let finding = undef::with_undef_bits(finding, graphs, settings, solver, own_deadline);
        if has_fallback && !holds(&finding) && early.has_passed() {
            left_out = Some(FloatGap::OtherVscales(variants[..at].iter().filter_map(vscale).collect()).into());
            break;
        }
        findings.push(finding);
    }
    let finding = for_all(variants, findings);
    let Some(gap) = left_out.filter(|_| holds(&finding)) else { return finding };
    let reasons: Vec<_> = [gap.to_string()].into_iter().chain(finding.reason).collect();
    Finding { verdict: Verdict::Bounded, reason: Some(reasons.join("; ")), ..finding }
}

/// Such a gap leaves a bound on what was checked, and so is dealt with here.
pub fn is_about_vscale(gap: &Gap) -> bool {
    matches!(gap, Gap::Float(FloatGap::OtherVscales(_)))
}

fn holds(finding: &Finding) -> bool {
    matches!(finding.verdict, Verdict::Proved | Verdict::Bounded)
}

fn vscale([before, _]: &[Graph; 2]) -> Option<u32> {
    before.assumptions.iter().find_map(|assumption| match assumption {
        Assumption::Float(FloatAssumption::Vscale(vscale)) => Some(*vscale),
        _ => None,
    })
}

/// The weakest finding, with the least bound and the assumptions of all. The case is an input like any other, so a
/// proof is vacuous if it is in every case.
fn for_all(variants: &[[Graph; 2]], findings: Vec<Finding>) -> Finding {
    let cases = variants.iter().filter(|_| variants.len() > 1).filter_map(vscale);
    let cases: Vec<_> = cases.map(|vscale| FloatAssumption::Vscale(vscale).to_string()).collect();
    let assumptions = findings.iter().flat_map(|finding| &finding.assumptions).filter(|it| !cases.contains(it));
    let assumptions: IndexSet<_> = assumptions.cloned().collect();
    let bound = findings.iter().filter_map(|finding| finding.bound).min();
    let weakness = |it: &Finding| (it.verdict != Verdict::Proved, it.verdict != Verdict::Bounded, !it.vacuous);
    match findings.into_iter().max_by_key(weakness).expect("there is a variant") {
        weakest if holds(&weakest) => Finding { assumptions: assumptions.into_iter().collect(), bound, ..weakest },
        weakest => weakest,
    }
}
