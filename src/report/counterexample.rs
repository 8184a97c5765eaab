//! A counterexample as text: the cause first, and then only what it depends on.

use super::escape::printable;
use crate::witness::{
    Action, Blame, Counterexample, Evaluation, Execution, Mismatch, Named, Place, Reproducer, Suggestion,
};
use std::io::{self, Write};

/// Of a longer list, only some are shown.
const MAX_VALUES: usize = 10;
const MAX_INPUTS: usize = 8;
const MAX_EVENTS: usize = 4;
const MAX_STOPS: usize = 12;

fn line(out: &mut impl Write, depth: usize, text: &str) -> io::Result<()> {
    writeln!(out, "{:1$}{2}", "", 2 * depth, printable(text))
}

pub fn write(counterexample: &Counterexample, out: &mut impl Write) -> io::Result<()> {
    let Counterexample { inputs, memory, before, after, mismatch, blame, suggestion, .. } = counterexample;
    if let Some(Blame { file, place, cause, counterpart, flow }) = blame {
        line(out, 1, &format!("at {file}:{}: {}", place.line, place.text))?;
        line(out, 2, cause)?;
        counterpart.iter().try_for_each(|old| line(out, 2, &format!("before, at line {}: {}", old.line, old.text)))?;
        if flow.len() > 1 {
            line(
                out,
                2,
                &format!(
                    "it flows through lines {}",
                    shortened(flow.iter().map(|place| place.line.to_string()).collect())
                ),
            )?;
        }
    }
    suggestion.iter().try_for_each(|suggestion| line(out, 1, &advice(suggestion)))?;
    let shown = |inputs: &'_ [Named]| inputs.len() <= MAX_INPUTS;
    write_values(
        "inputs",
        inputs.iter().filter(|input| shown(inputs) || !input.incidental).collect(),
        2 * MAX_INPUTS,
        out,
    )?;
    write_values("memory", memory.iter().collect(), MAX_INPUTS, out)?;
    write_execution("before", before, Some(blame.as_ref().and_then(|blame| blame.counterpart.as_ref())), out)?;
    write_execution("after", after, Some(blame.as_ref().map(|blame| &blame.place)), out)?;
    if let Some(Mismatch { what, before, after }) = mismatch.as_ref().filter(|mismatch| mismatch.what != "the result") {
        line(out, 1, &format!("{what}: {before} before, {after} after"))?;
    }
    Ok(())
}

pub fn reproducer(reproducer: &Reproducer) -> String {
    match reproducer {
        Reproducer::File(path) => format!("reproducer: {path}"),
        Reproducer::Omitted(why) => format!("no reproducer: {why}"),
    }
}

pub fn write_evaluation(evaluation: &Evaluation, out: &mut impl Write) -> io::Result<()> {
    write_values("inputs", evaluation.inputs.iter().collect(), usize::MAX, out)?;
    for (side, execution) in [("before", &evaluation.before), ("after", &evaluation.after)] {
        execution.iter().try_for_each(|execution| write_execution(side, execution, None, out))?;
    }
    evaluation.caveats.iter().try_for_each(|caveat| line(out, 1, &format!("caveat: {caveat}")))
}

pub fn advice(Suggestion { action, subject, line }: &Suggestion) -> String {
    match action {
        Action::Drop => format!("fix: without `{subject}` at line {line}, the pair is proved"),
        Action::Freeze => format!("fix: with a `freeze` of `{subject}` from line {line}, the pair is proved"),
    }
}

/// The two ends of a long way.
fn shortened(mut stops: Vec<String>) -> String {
    if stops.len() > MAX_STOPS {
        let omitted = MAX_STOPS / 2..stops.len() - MAX_STOPS / 2;
        stops.splice(omitted.clone(), [format!("({} more)", omitted.len())]);
    }
    stops.join(" -> ")
}

fn write_value(named: &Named, out: &mut impl Write) -> io::Result<()> {
    line(out, 2, &format!("{}: {} = {}", named.name, named.ty, named.value))
}

fn write_gap(count: usize, out: &mut impl Write) -> io::Result<()> {
    if count > 0 { line(out, 2, &format!("... {count} more")) } else { Ok(()) }
}

fn write_values(title: &str, values: Vec<&Named>, most: usize, out: &mut impl Write) -> io::Result<()> {
    if !values.is_empty() {
        line(out, 1, title)?;
    }
    values.iter().take(most).try_for_each(|value| write_value(value, out))?;
    write_gap(values.len().saturating_sub(most), out)
}

/// With a `focus`, it shows only what leads up to that place, and the end.
fn write_execution(
    side: &str,
    execution: &Execution,
    focus: Option<Option<&Place>>,
    out: &mut impl Write,
) -> io::Result<()> {
    let path =
        if execution.path.len() > 1 { format!(", by {}", shortened(execution.path.clone())) } else { String::new() };
    line(out, 1, &format!("{side}{path}"))?;
    let values: Vec<_> = execution.values.iter().filter(|value| !value.incidental).collect();
    let (most_values, most_events) = if focus.is_some() { (MAX_VALUES, MAX_EVENTS) } else { (usize::MAX, usize::MAX) };
    let tail = values.len().saturating_sub(most_values / 3);
    let blamed = focus.flatten().and_then(|place| values.iter().rposition(|value| value.line == place.line));
    let end = blamed.map_or(tail, |at| (at + 1).max(most_values - most_values / 3).min(tail));
    let start = if values.len() > most_values { end.saturating_sub(most_values - most_values / 3) } else { 0 };
    let end = if values.len() > most_values { end } else { tail };
    write_gap(start, out)?;
    values[start..end].iter().try_for_each(|value| write_value(value, out))?;
    write_gap(tail - end, out)?;
    values[tail..].iter().try_for_each(|value| write_value(value, out))?;
    let skipped = execution.events.len().saturating_sub(most_events);
    write_gap(skipped, out)?;
    execution.events[skipped..]
        .iter()
        .try_for_each(|event| line(out, 2, &format!("event at line {}: {}", event.line, event.text)))?;
    match (&execution.ub, &execution.result) {
        (Some(place), _) => line(out, 2, &format!("undefined behaviour at line {}: {}", place.line, place.text)),
        (_, Some(result)) if result == "void" => Ok(()),
        (_, Some(result)) => line(out, 2, &format!("returns {result}")),
        _ => line(out, 2, "does not return"),
    }
}
