//! Takes inputs to a report. Pairs are read in batches as the workers need them, so only a few are held at a time.

use super::arguments::Options;
use super::checking::Checker;
use super::inputs::Inputs;
use crate::check::Effort;
use crate::read::{BadInput, Pairs, Pending, Record};
use crate::report::{Filter, Report, Side, Unpaired};
use crate::run::workers::{Limits, StopSignal};
use crate::stats::Step;
use std::collections::BTreeSet;

/// A batch ends once its pairs take this many bytes. Each batch costs a `fork` for each worker.
const BATCH_WEIGHT: usize = 16 << 20;

pub struct Judgement {
    pub report: Report,
    /// The one that cut the work short.
    pub signal: Option<StopSignal>,
    /// Those of all pairs, in whichever shard.
    pub functions: BTreeSet<String>,
}

/// With `Effort::Cheap`, the pairs that need more share a budget.
pub fn judge(
    inputs: Inputs,
    options: &Options,
    limits: Limits,
    effort: Effort,
    shows_progress: bool,
) -> Result<Judgement, String> {
    let Inputs { found: Pairs { pairs, mut unpaired, mut unclaimed, mut errors, .. }, streams, lone_files } = inputs;
    let is_ours = |file: &str, function: &str| options.shard.is_none_or(|shard| shard.holds(file, function));
    let (mut checker, mut functions) = (Checker::new(options, limits, effort)?, BTreeSet::new());
    if !shows_progress {
        checker.hide_progress();
    }
    let mut step_filter = Filter::of_steps(&options.step);
    let (mut batch, mut steps) = (Vec::from_iter(pairs.into_iter().map(Pending::from)), streams.into_iter().flatten());
    loop {
        let mut room = BATCH_WEIGHT;
        while room > 0
            && checker.stop.signal().is_none()
            && let Some(step) = Step::Reading.time(|| steps.next())
        {
            match step {
                Record::Step(pair) => room = room.saturating_sub(batch.push_mut(*pair).weight()),
                Record::Unpaired(function) => unpaired.push(function),
                Record::Unclaimed(stage) => unclaimed.push(stage),
                Record::Error(error) => errors.push(error),
            }
        }
        functions.extend(batch.iter().map(|pair| pair.selector().to_string()));
        batch.retain(|pair| step_filter.admits_step(&options.step, pair.step.as_deref()));
        batch.retain(|pair| is_ours(&pair.file, &pair.function));
        checker.check(std::mem::take(&mut batch));
        if room > 0 {
            break;
        }
    }
    let (results, failures) = checker.finish();
    let signal = checker.stop.signal();
    let mut errors: Vec<_> = errors.into_iter().map(|BadInput(message)| message).collect();
    errors.extend(failures);
    errors.extend(signal.map(|_| "error: the run was stopped before it was done\n".into()));
    let lone = unpaired.into_iter().map(|it| (it.file, Some(it.function), it.is_in_before));
    let lone = lone.chain(lone_files.into_iter().map(|(file, is_in_before)| (file, None, is_in_before)));
    let unpaired = lone.filter(|(file, function, _)| is_ours(file, function.as_deref().unwrap_or_default())).map(
        |(file, function, is_in_before)| Unpaired {
            file,
            directory: None,
            function,
            only_in: if is_in_before { Side::Before } else { Side::After },
        },
    );
    let unchecked = unclaimed.iter().map(ToString::to_string).collect();
    let function_filter = Filter::of_functions(&options.function, &functions);
    let mut report = Report {
        shard: options.shard,
        unchecked,
        function_filter,
        step_filter,
        ..Report::new(results, unpaired.collect(), errors)
    };
    report.locate();
    Ok(Judgement { report, signal, functions })
}
