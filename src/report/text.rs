//! The report for people.

use super::{Entry, Report, Summary, Verdict};
use crate::witness::{Execution, Mismatch, Named};
use std::io::{self, Write};

/// Of a longer list of values, the two ends are shown.
const MAX_VALUES: usize = 40;

pub fn write(report: &Report, out: &mut impl Write) -> io::Result<()> {
    report.results.iter().try_for_each(|entry| write_entry(entry, out))?;
    for unpaired in &report.unpaired {
        let function = unpaired.function.as_ref().map_or_else(String::new, |name| format!(" {}", printable(name)));
        writeln!(out, "unpaired    {}{function}: only in {}", printable(&unpaired.file), unpaired.only_in)?;
    }
    let Summary { proved, bounded, refuted, unknown, unsupported } = report.summary;
    writeln!(out, "{proved} proved, {bounded} bounded, {refuted} refuted, {unknown} unknown, {unsupported} unsupported")
}

/// Names come from the input, and must not drive the terminal or start a line of their own.
fn printable(text: &str) -> String {
    text.chars().map(|c| if c.is_control() { c.escape_default().to_string() } else { c.to_string() }).collect()
}

fn write_entry(entry: &Entry, out: &mut impl Write) -> io::Result<()> {
    let finding = &entry.finding;
    let verdict = format!("{:?}", finding.verdict).to_lowercase();
    let block = entry.block.as_ref().map_or_else(String::new, |block| format!(" {block}"));
    let step = entry.step.as_ref().map_or_else(String::new, |step| format!(" ({step})"));
    let detail = match (finding.verdict, &finding.reason, finding.bound) {
        (Verdict::Bounded, _, Some(bound)) => format!(": no counterexample within {bound} trips of each loop"),
        (_, Some(reason), _) => format!(": {reason}"),
        _ => String::new(),
    };
    writeln!(out, "{}", printable(&format!("{verdict:<11} {} {}{block}{step}{detail}", entry.file, entry.function)))?;
    if let (Verdict::Bounded, Some(reason)) = (finding.verdict, &finding.reason) {
        writeln!(out, "  {}", printable(reason))?;
    }
    if finding.vacuous {
        writeln!(out, "  warning: before has undefined behaviour on every input, so anything refines it")?;
    }
    finding.assumptions.iter().try_for_each(|assumption| writeln!(out, "  assuming {}", printable(assumption)))?;
    let Some(counterexample) = &finding.counterexample else { return Ok(()) };
    if !counterexample.inputs.is_empty() {
        writeln!(out, "  inputs")?;
        counterexample.inputs.iter().try_for_each(|input| write_value(input, out))?;
    }
    write_execution("before", &counterexample.before, out)?;
    write_execution("after", &counterexample.after, out)?;
    match counterexample.mismatch.as_ref().filter(|mismatch| mismatch.what != "the result") {
        Some(Mismatch { what, before, after }) => {
            writeln!(out, "  {}", printable(&format!("{what}: {before} before, {after} after")))
        }
        None => Ok(()),
    }
}

fn write_value(named: &Named, out: &mut impl Write) -> io::Result<()> {
    writeln!(out, "    {}: {} = {}", printable(&named.name), named.ty, printable(&named.value))
}

fn write_execution(side: &str, execution: &Execution, out: &mut impl Write) -> io::Result<()> {
    writeln!(out, "  {side}")?;
    let omitted = MAX_VALUES / 2..execution.values.len().saturating_sub(MAX_VALUES / 2);
    for (at, value) in execution.values.iter().enumerate() {
        if !omitted.contains(&at) {
            write_value(value, out)?;
        } else if at == omitted.start {
            writeln!(out, "    ... {} more, which the JSON report has", omitted.len())?;
        }
    }
    for event in execution.events.iter().take(MAX_VALUES) {
        writeln!(out, "    event at line {}: {}", event.line, printable(&event.text))?;
    }
    match (&execution.ub, &execution.result) {
        (Some(place), _) => writeln!(out, "    undefined behaviour at line {}: {}", place.line, printable(&place.text)),
        (_, Some(result)) => writeln!(out, "    returns {}", printable(result)),
        _ => writeln!(out, "    does not return"),
    }
}
