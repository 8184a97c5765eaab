//! Has the workers check the pairs, through the cache if there is one.

use super::arguments::Options;
use crate::check;
use crate::read::Pair;
use crate::report::{Entry, Finding, Verdict};
use crate::run::cache::{Cache, Keys};
use crate::run::workers::{self, Finished, Loss, StopSignal};
use indicatif::{ProgressBar, ProgressStyle};
use serde::{Deserialize, Serialize};
use std::path::{Path, PathBuf};
use std::time::Instant;

#[derive(Serialize, Deserialize)]
struct Answer {
    finding: Finding,
    cached: bool,
}

/// One entry for each pair, and the signal that cut the work short, if one did.
pub fn check_all(options: &Options, pairs: &[Pair]) -> Result<(Vec<Entry>, Option<StopSignal>), String> {
    let (limits, settings) = (options.limits(), options.settings());
    let unusable = |folder: &Path, error| format!("{} could not be made: {error}", folder.display());
    if let Some(folder) = &options.emit_smt {
        std::fs::create_dir_all(folder).map_err(|error| unusable(folder, error))?;
    }
    let open = |folder| Cache::open(folder, &settings, limits).map_err(|error| unusable(folder, error));
    let cache = options.cache.as_deref().map(open).transpose()?;
    let work = |job: usize| {
        let entry = cache.as_ref().map(|cache| (cache, cache.keys(&pairs[job].content)));
        if let Some(finding) = entry.filter(|_| options.emit_smt.is_none()).and_then(|(cache, keys)| cache.get(keys)) {
            return Answer { finding, cached: true };
        }
        let transcript = options.emit_smt.as_ref().map(|folder| transcript(folder, job, &pairs[job]));
        // A little earlier than the hard limit, so that the worker can usually answer and be kept.
        let finding =
            check::check(&pairs[job].content, &settings, transcript, Instant::now() + limits.time.mul_f64(0.98));
        entry.into_iter().for_each(|(cache, keys)| remember(cache, keys, &finding));
        Answer { finding, cached: false }
    };
    let style = ProgressStyle::with_template("{wide_bar} {pos}/{len} pairs").expect("the template is valid");
    let progress = ProgressBar::new(pairs.len() as u64).with_style(style);
    let outcome = workers::run(pairs.len(), limits, work, || progress.inc(1));
    progress.finish_and_clear();
    let (finished, signal) = outcome.map_err(|error| format!("a worker could not be run: {error}"))?;
    let entry = |(pair, finished): (&Pair, Finished<Answer>)| {
        let Answer { finding, cached } = finished.result.unwrap_or_else(|loss| {
            let finding = match &loss {
                Loss::OutOfTime => Finding::out_of_time(),
                Loss::Died(how) => Finding::because(Verdict::Unknown, &format!("the worker {how}")),
                Loss::Stopped => Finding::because(Verdict::Unknown, "the run was stopped first"),
            };
            let cache = cache.as_ref().filter(|_| matches!(loss, Loss::OutOfTime));
            cache.into_iter().for_each(|cache| remember(cache, cache.keys(&pair.content), &finding));
            Answer { finding, cached: false }
        });
        let (file, function, block, step) =
            (pair.file.clone(), pair.function.clone(), pair.block.clone(), pair.step.clone());
        let seconds = finished.elapsed.as_micros() as f64 / 1e6;
        Entry { file, function, block, step, finding, seconds, cached, known: false, is_allowed: false }
    };
    Ok((pairs.iter().zip(finished).map(entry).collect(), signal))
}

/// A cache that cannot be written costs time, and no result.
fn remember(cache: &Cache, keys: Keys, finding: &Finding) {
    if let Err(error) = cache.put(keys, finding) {
        super::complain(&format!("warning: the cache could not be written: {error}\n"));
    }
}

fn transcript(folder: &Path, job: usize, pair: &Pair) -> PathBuf {
    let name: String =
        pair.function.chars().take(60).map(|c| if c.is_ascii_alphanumeric() { c } else { '_' }).collect();
    folder.join(format!("{job:04}-{name}"))
}
