//! Z3 as a library.
//!
//! Queries go in as the same text that other solvers get. That also keeps to the few calls that behave alike from
//! Z3 4.8.12 on: the crate's enums are numbered for a later release, so none is read here.

use super::{Limit, Reply};
use crate::term::smtlib::{Script, parse_value};
use z3::ast::{BV, Bool, Int};
use z3::{Params, SatResult, Solver, Tactic};

pub fn check(script: &Script, limit: Limit) -> Reply {
    let solver = match script.logic {
        "QF_LIA" => Tactic::new("simplify").and_then(&Tactic::new("smt")).solver(),
        logic => Solver::new_for_logic(logic).unwrap_or_default(),
    };
    let mut params = Params::new();
    params.set_u32("timeout", limit.time.as_millis().clamp(1, u32::MAX.into()) as u32);
    params.set_u32("rlimit", limit.work.unwrap_or(0));
    if script.logic == "QF_LIA" {
        // The older simplex is faster on address arithmetic, and keeps closer to the work limit.
        params.set_u32("arith.solver", 2);
    }
    solver.set_params(&params);
    solver.from_string(script.text.as_str());
    // The crate does not report a parse error; it leaves the assertion out.
    if solver.get_assertions().is_empty() {
        return Reply::Failed("Z3 could not read the query".into());
    }
    match solver.check() {
        SatResult::Unsat => Reply::Unsatisfiable,
        SatResult::Sat => {
            values(&solver, script).map_or_else(|| Reply::Failed("Z3 gave no model".into()), Reply::Satisfiable)
        }
        SatResult::Unknown if solver.get_reason_unknown().is_some_and(|reason| reason.contains("memory")) => {
            Reply::Failed("the memory limit was reached".into())
        }
        SatResult::Unknown => Reply::OutOfBudget,
    }
}

fn values(solver: &Solver, script: &Script) -> Option<Vec<crate::bits::Bits>> {
    let model = solver.get_model()?;
    let value = |(_, name, width): &(_, String, u32)| {
        let text = match width {
            1 => model.eval(&Bool::new_const(name.as_str()), true)?.to_string(),
            _ if script.logic == "QF_LIA" => model.eval(&Int::new_const(name.as_str()), true)?.to_string(),
            _ => model.eval(&BV::new_const(name.as_str(), *width), true)?.to_string(),
        };
        parse_value(&text, *width)
    };
    script.leaves.iter().map(value).collect()
}
