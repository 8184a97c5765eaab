//! Z3 as a library.
//!
//! Queries go in as the same text that other solvers get. That also keeps to the few calls that behave alike from
//! Z3 4.8.12 on: the crate's enums are numbered for a later release, so none is read here.

use super::{Failure, Limit, Reply};
use crate::cpu::Clock;
use crate::term::smtlib::{Script, parse_value};
use crate::work::{self, Weight};
use nix::errno::Errno;
use std::cell::Cell;
use std::sync::mpsc::{Receiver, RecvTimeoutError, channel};
use std::time::Duration;
use z3::ast::{BV, Bool, Int};
use z3::{Config, Context, ContextHandle, Params, SatResult, Solver, StatisticsValue, Tactic};

/// How often the clock is read near the deadline, and an interrupt repeated that came before Z3 was listening.
const WATCH_PERIOD: Duration = Duration::from_millis(2);
/// The units of work that it takes to set up a context, and a query.
const CONTEXT_WORK: usize = 5_000;
const QUERY_WORK: usize = 1_000;
const WATCHER_STACK: usize = 64 << 10;

/// Z3's search depends on the terms that its context has seen, so each pair gets a context of its own.
#[derive(Default)]
pub struct Session(Option<Context>);

impl Session {
    pub fn check(&mut self, script: &Script, limit: Limit) -> Result<Reply, Failure> {
        let clock = Clock::of_this_thread();
        let end = clock.now() + limit.deadline.time_left();
        work::spend(Weight::Unit, if self.0.is_some() { QUERY_WORK } else { QUERY_WORK + CONTEXT_WORK });
        let affordable = limit.affords(Weight::SolverStep).map(|steps| u32::try_from(steps).unwrap_or(u32::MAX));
        if affordable == Some(0) {
            return Ok(Reply::OutOfBudget);
        }
        let steps = limit.work.into_iter().chain(affordable).min();
        Errno::clear();
        let context = self.0.take().unwrap_or_else(fresh_context);
        let (handle, (done, is_done)) = (context.handle(), channel());
        let outcome = std::thread::scope(|scope| {
            let watcher = std::thread::Builder::new().stack_size(WATCHER_STACK);
            let watcher = watcher.spawn_scoped(scope, move || watch(&handle, clock, end, &is_done));
            let watcher = watcher.map_err(|error| Failure(format!("Z3 could not be timed: {error}")))?;
            let reply = z3::with_z3_context(&context, || solve(script, steps));
            drop(done);
            match (reply, watcher.join().expect("the watcher does not panic")) {
                (reply @ Ok(Reply::Unsatisfiable), _) | (reply, false) => reply,
                // What was interrupted may be the reading of the query, or of the model.
                (_, true) => Ok(Reply::OutOfBudget),
            }
        });
        let was_refused_memory = Errno::last() == Errno::ENOMEM;
        Errno::clear();
        match outcome {
            Err(_) if was_refused_memory => Ok(Reply::out_of_memory()),
            // An interrupt may linger in the context.
            outcome if clock.now() >= end => outcome,
            outcome => {
                self.0 = Some(context);
                outcome
            }
        }
    }
}

/// The crate makes a context for each thread in any case, and gives others only to a closure.
fn fresh_context() -> Context {
    struct Fresh(Context);
    // SAFETY: the closure runs on this thread, so the context never leaves it.
    unsafe impl Send for Fresh {}
    unsafe impl Sync for Fresh {}
    thread_local!(static IS_FIRST: Cell<bool> = const { Cell::new(true) });
    match IS_FIRST.replace(false) {
        true => Context::thread_local(),
        false => z3::with_z3_config(&Config::new(), || Fresh(Context::thread_local())).0,
    }
}

/// Interrupts Z3 once `clock` has reached `end`, and says whether it has. Z3's own `timeout` goes by the wall clock.
fn watch(context: &ContextHandle, clock: Clock, end: Duration, is_done: &Receiver<()>) -> bool {
    let mut has_interrupted = false;
    // CPU time passes no faster than that on the wall.
    while is_done.recv_timeout(end.saturating_sub(clock.now()).max(WATCH_PERIOD)) == Err(RecvTimeoutError::Timeout) {
        if clock.now() >= end {
            context.interrupt();
            has_interrupted = true;
        }
    }
    has_interrupted
}

fn solve(script: &Script, work: Option<u32>) -> Result<Reply, Failure> {
    let solver = match script.logic {
        "QF_LIA" => Tactic::new("simplify").and_then(&Tactic::new("smt")).solver(),
        logic => Solver::new_for_logic(logic).unwrap_or_default(),
    };
    let mut params = Params::new();
    params.set_u32("rlimit", work.unwrap_or(0));
    if script.logic == "QF_LIA" {
        // The older simplex is faster on address arithmetic, and keeps closer to the work limit.
        params.set_u32("arith.solver", 2);
    }
    solver.set_params(&params);
    solver.from_string(script.text.as_str());
    // The crate does not report a parse error; it leaves the assertion out.
    if solver.get_assertions().is_empty() {
        return Err(Failure("Z3 could not read the query".into()));
    }
    let earlier = steps_so_far(&solver);
    let answer = solver.check();
    work::spend(Weight::SolverStep, steps_so_far(&solver).wrapping_sub(earlier) as usize);
    Ok(match answer {
        SatResult::Unsat => Reply::Unsatisfiable,
        SatResult::Sat => {
            Reply::Satisfiable(values(&solver, script).ok_or_else(|| Failure("Z3 gave no model".into()))?)
        }
        SatResult::Unknown if solver.get_reason_unknown().is_some_and(|reason| reason.contains("memory")) => {
            Reply::out_of_memory()
        }
        SatResult::Unknown => Reply::OutOfBudget,
    })
}

/// Those of the solver's whole context.
fn steps_so_far(solver: &Solver) -> u32 {
    match solver.get_statistics().value("rlimit count") {
        Some(StatisticsValue::UInt(steps)) => steps,
        Some(StatisticsValue::Double(steps)) => steps as u64 as u32,
        None => 0,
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
