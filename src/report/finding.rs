//! Puts the conclusion of a check into the words of a report.

use super::{Coverage, CrossCheck, Finding, Verdict};
use crate::check::{Bounded, Conclusion, Evidence, Failure, Holds, Refutation, SizesCovered};
use crate::graph::pair::Sizes;
use crate::verdict::{Assumption, Method};
use indexmap::IndexSet;

impl From<Conclusion> for Finding {
    fn from(Conclusion { outcome, account, sizes, cross_check, is_starved, suspicion, .. }: Conclusion) -> Self {
        let mut finding = match outcome {
            Ok(Holds::Proved(proof)) => Self {
                reason: account,
                vacuous: proof.is_vacuous(),
                ..Self::decided(Verdict::Proved, Some(proof.method()), proof.assumptions())
            },
            Ok(Holds::Bounded(Bounded { bound, remarks, method, assumptions })) => Self {
                bound,
                reason: (!remarks.is_empty()).then(|| remarks.join("; ")),
                ..Self::decided(Verdict::Bounded, Some(method), &assumptions)
            },
            Err(Failure::Refuted(refutation)) => Self::refuted(*refutation),
            Err(Failure::Unknown(cause)) => Self::because(Verdict::Unknown, &cause.to_string()),
            Err(Failure::Unsupported(what)) => Self::because(Verdict::Unsupported, &what),
        };
        if let Some(SizesCovered { proved, inapplicable, at }) = sizes {
            finding.reason =
                finding.reason.map(|reason| at.iter().fold(reason, |reason, at| format!("{reason} at {at}")));
            let [proved, inapplicable] =
                [&proved, &inapplicable].map(|all| all.iter().map(|Sizes(it)| it).collect::<Vec<_>>());
            finding.sizes = Some(Coverage::new(&proved, &inapplicable, at.as_ref().map(|Sizes(it)| it)));
        }
        let cross_check = cross_check.map(|(confirmed, disputed)| CrossCheck { confirmed, disputed });
        Self { cross_check, stopped_at_budget: is_starved, suspicion, ..finding }
    }
}

impl Finding {
    fn decided(verdict: Verdict, method: Option<Method>, assumptions: &IndexSet<Assumption>) -> Self {
        // One that a converted pair has stored may have the words of another.
        let assumptions: IndexSet<_> = assumptions.iter().map(ToString::to_string).collect();
        Self {
            method: method.map(|it| it.to_string()),
            assumptions: assumptions.into_iter().collect(),
            ..Self::new(verdict)
        }
    }

    fn refuted(Refutation { evidence, reason, assumptions, upstream }: Refutation) -> Self {
        let (method, kind, counterexample) = match evidence {
            Evidence::Counterexample(it, kind, technique) => {
                (Some(Method::Query(technique)), Some(kind.to_string()), Some(*it))
            }
            Evidence::Symbol => (Some(Method::Module), Some("symbol".into()), None),
            Evidence::Requirement => (None, None, None),
        };
        let upstream = upstream.map(|defect| defect.report().into());
        Self {
            reason: Some(reason),
            kind,
            counterexample,
            upstream,
            ..Self::decided(Verdict::Refuted, method, &assumptions)
        }
    }
}
