//! Decides refinement by trying every input. An input is given values only once a run asks for it.

use super::interpret::{End, Input, Obstacle, Outcome, SHARED_CELLS, Value, World};
use super::syntax::{Dialect, Frame, Function, Pair};
use std::collections::BTreeMap;

#[derive(Debug, Default)]
pub struct Truth {
    /// Some input cannot lead `before` to UB.
    pub can_run: bool,
    /// The one that takes the fewest trips.
    pub counterexample: Option<Counterexample>,
}

#[derive(Debug)]
pub struct Counterexample {
    pub trips: usize,
    #[expect(dead_code, reason = "a failing test prints it")]
    inputs: BTreeMap<Input, Value>,
}

/// None if there is too much to try.
pub fn decide(pair: &Pair, fuel: usize) -> Option<Truth> {
    let mut truth = Truth::default();
    let least = if pair.frame.dialect == Dialect::Rule { 1 } else { pair.frame.narrow };
    for narrow in least..=pair.frame.narrow {
        let frame = Frame { narrow, ..pair.frame.clone() };
        explore(&mut World { frame: &frame, inputs: BTreeMap::new(), fuel: fuel.into() }, &pair.sides, &mut truth)?;
    }
    Some(truth)
}

fn explore(world: &mut World, sides: &[Function; 2], truth: &mut Truth) -> Option<()> {
    if truth.counterexample.as_ref().is_some_and(|found| found.trips <= 1) {
        return Some(());
    }
    match compare(world, sides, truth) {
        Ok(()) => {}
        Err(Obstacle::TooLong) => return None,
        Err(Obstacle::Needs(input)) => {
            for value in domain(world.frame, input) {
                world.inputs.insert(input, value);
                explore(world, sides, truth)?;
            }
            world.inputs.remove(&input);
        }
    }
    Some(())
}

/// As `docs/llvm.md` says, an argument is undef in all its bits or in none, and memory on entry is not undef.
fn domain(frame: &Frame, input: Input) -> Vec<Value> {
    let numbers = |count: u32| (0..count).map(Value::of);
    let mut values: Vec<_> =
        numbers(if let Input::Pointer(_) = input { SHARED_CELLS as u32 } else { 1 << frame.narrow }).collect();
    match input {
        Input::Argument(at) if frame.is_defined[at] => {}
        Input::Argument(_) if frame.dialect == Dialect::Llvm => {
            values.extend([Value::Poison, Value::undef(frame.narrow)])
        }
        _ => values.push(Value::Poison),
    }
    values
}

fn compare(world: &World, [before, after]: &[Function; 2], truth: &mut Truth) -> Result<(), Obstacle> {
    let olds = world.outcomes(before)?;
    if olds.iter().any(|old| matches!(old.end, End::Ub)) {
        return Ok(());
    }
    truth.can_run = true;
    'outcomes: for new in world.outcomes(after)? {
        for old in &olds {
            if covers(world, old, &new)? {
                continue 'outcomes;
            }
        }
        let trips = olds.iter().map(|old| old.trips).fold(new.trips, usize::max);
        if truth.counterexample.as_ref().is_none_or(|found| trips < found.trips) {
            truth.counterexample = Some(Counterexample { trips, inputs: world.inputs.clone() });
        }
    }
    Ok(())
}

fn allows(old: &Value, new: &Value) -> bool {
    match (old, new) {
        (Value::Poison, _) => true,
        (_, Value::Poison) => false,
        (Value::OneOf(olds), Value::OneOf(news)) => news.iter().all(|new| olds.binary_search(new).is_ok()),
    }
}

fn covers(world: &World, old: &Outcome, new: &Outcome) -> Result<bool, Obstacle> {
    if old.emitted.len() != new.emitted.len() || !old.emitted.iter().zip(&new.emitted).all(|(a, b)| allows(a, b)) {
        return Ok(false);
    }
    let (olds, news) = match (&old.end, &new.end) {
        (End::Never, End::Never) => return Ok(true),
        (End::Returns(a, olds), End::Returns(b, news)) if allows(a, b) => (olds, news),
        _ => return Ok(false),
    };
    for (cell, stored) in olds.iter().zip(news).enumerate() {
        // The high bits of a byte are never read, so the worst case has them set on entry. A store clears them if
        // it fills the byte, and otherwise makes them undef.
        let is_allowed = match stored {
            (None, None) => true,
            (Some(old), Some(new)) => allows(old, new),
            (None, Some(_)) => *world.input(Input::Cell(cell))? == Value::Poison,
            (Some(old), None) if world.frame.fills_bytes => *old == Value::Poison,
            (Some(old), None) => allows(old, world.input(Input::Cell(cell))?),
        };
        if !is_allowed {
            return Ok(false);
        }
    }
    Ok(true)
}
