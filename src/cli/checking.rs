//! Has the workers check the pairs, through the cache if there is one.

use super::arguments::Options;
use super::failures;
use super::reproducers;
use crate::budget::Deadline;
use crate::check::{self, Settings, Telling, premises};
use crate::read::{Pair, Premises};
use crate::report::{Entry, Finding, Verdict};
use crate::run::cache::{Cache, Keys};
use crate::run::workers::{self, Drafts, Finished, Limits, Loss, Stop};
use crate::stats::{self, Stats, Step};
use crate::witness::Detail;
use indexmap::IndexMap;
use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};
use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};
use std::path::{Path, PathBuf};
use std::sync::Arc;

#[derive(Serialize, Deserialize)]
struct Answer<F = Finding> {
    finding: F,
    cached: bool,
    stats: Option<Stats>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Role {
    Reported,
    /// Only its verdict is needed, by another pair.
    Premise,
}

/// Takes the pairs of a run, one batch after another.
pub struct Checker<'a> {
    options: &'a Options,
    limits: Limits,
    settings: Settings,
    cache: Option<Cache>,
    progress: ProgressBar,
    /// How many pairs the workers have been given.
    checked: usize,
    pub stop: Stop,
    pub results: Vec<Entry>,
}

impl<'a> Checker<'a> {
    pub fn new(options: &'a Options, limits: Limits) -> Result<Self, String> {
        let settings = options.settings();
        let unusable = |folder: &Path, error| format!("{} could not be made: {error}", folder.display());
        for folder in options.emit_smt.iter().chain(&options.save_failures).chain(&options.reproducer) {
            std::fs::create_dir_all(folder).map_err(|error| unusable(folder, error))?;
        }
        let open = |folder| Cache::open(folder, &settings, limits).map_err(|error| unusable(folder, error));
        let cache = options.cache.as_deref().map(open).transpose()?;
        let style = ProgressStyle::with_template("{wide_bar} {pos}/{len} pairs").expect("the template is valid");
        let progress = ProgressBar::new(0).with_style(style).with_finish(ProgressFinish::AndClear);
        let stop = Stop::on_signals().map_err(|error| error.to_string())?;
        Ok(Self { options, limits, settings, cache, progress, checked: 0, stop, results: Vec::new() })
    }

    pub fn hide_progress(&self) {
        self.progress.set_draw_target(indicatif::ProgressDrawTarget::hidden());
    }

    /// Adds one result for each pair.
    pub fn check(&mut self, pairs: &[Pair]) -> Result<(), String> {
        let mut entries = self.check_each(pairs, Role::Reported)?;
        self.discharge(pairs, &mut entries)?;
        for (pair, entry) in pairs.iter().zip(entries) {
            if let Some(folder) = &self.options.save_failures
                && entry.finding.verdict != Verdict::Proved
                && self.stop.signal().is_none()
            {
                failures::save(folder, pair, &entry.finding)?;
            }
            self.results.push(entry);
        }
        Ok(())
    }

    fn check_each(&mut self, pairs: &[Pair], role: Role) -> Result<Vec<Entry>, String> {
        self.progress.inc_length(pairs.len() as u64);
        let work = |job: usize, drafts: &Drafts| self.answer(&pairs[job], self.checked + job, role, drafts);
        let finished = workers::run(pairs.len(), self.limits, &self.stop, work, || self.progress.inc(1));
        let finished = finished.map_err(|error| format!("a worker could not be run: {error}"))?;
        self.checked += pairs.len();
        Ok(pairs.iter().zip(finished).map(|(pair, finished)| self.entry(pair, finished)).collect())
    }

    /// Holds each proof to its premises. Those that `--function` or `--shard` has left out are checked too.
    fn discharge(&mut self, pairs: &[Pair], entries: &mut [Entry]) -> Result<(), String> {
        let key = |premises: &Premises, member: usize| (Arc::as_ptr(&premises.members).cast::<()>(), member);
        let relying =
            || pairs.iter().zip(&*entries).filter_map(|(pair, it)| Some((pair, pair.premises.as_ref()?, &it.finding)));
        let mut verdicts: FxHashMap<_, _> =
            relying().map(|(_, it, finding)| (key(it, it.own), finding.verdict)).collect();
        let mut missing = IndexMap::new();
        for (pair, premises, _) in relying().filter(|(.., finding)| premises::are_needed(finding)) {
            for member in premises.needed().into_iter().filter(|&it| !verdicts.contains_key(&key(premises, it))) {
                let content = premises.members[member].content.clone();
                missing.entry(key(premises, member)).or_insert_with(|| Pair { content, ..pair.clone() });
            }
        }
        if !missing.is_empty() {
            let (keys, others): (Vec<_>, Vec<_>) = missing.into_iter().unzip();
            let others = self.check_each(&others, Role::Premise)?;
            verdicts.extend(keys.into_iter().zip(others.iter().map(|entry| entry.finding.verdict)));
        }
        for (premises, entry) in pairs.iter().zip(entries).filter_map(|(pair, it)| Some((pair.premises.as_ref()?, it)))
        {
            let finding = std::mem::replace(&mut entry.finding, Finding::new(Verdict::Unknown));
            entry.finding = premises::discharge(finding, premises, |member| verdicts[&key(premises, member)]);
        }
        Ok(())
    }

    fn answer(&self, pair: &Pair, number: usize, role: Role, drafts: &Drafts) -> Answer {
        let (entry, emit_smt) =
            (self.cache.as_ref().map(|cache| (cache, cache.keys(&pair.content))), &self.options.emit_smt);
        let reproducer = self.options.reproducer.as_deref().filter(|_| role == Role::Reported);
        let is_enough = |finding: &Finding| reproducer.is_none() || finding.verdict != Verdict::Refuted;
        if let Some(finding) =
            entry.filter(|_| emit_smt.is_none()).and_then(|(cache, keys)| cache.get(keys)).filter(is_enough)
        {
            return Answer { finding, cached: true, stats: None };
        }
        if self.options.stats {
            stats::start();
        }
        let transcript = emit_smt.as_ref().map(|folder| transcript(folder, number, pair));
        // A little earlier than the hard limit, so that the worker can usually answer and be kept.
        let deadline = Deadline::after(self.limits.time.mul_f64(0.98));
        let telling = Telling {
            detail: if reproducer.is_some() { Detail::Runnable } else { Detail::Explained },
            on_draft: &|finding| drafts.send(&Answer { finding, cached: false, stats: None }),
        };
        let mut finding = check::check(&pair.content, &self.settings, transcript, deadline, telling);
        entry.filter(|_| is_enough(&finding)).into_iter().for_each(|(cache, keys)| remember(cache, keys, &finding));
        if let Some((folder, counterexample)) = reproducer.zip(finding.counterexample.as_mut()) {
            counterexample.reproducer = Some(reproducers::save(folder, pair, counterexample));
        }
        Answer { finding, cached: false, stats: stats::finish() }
    }

    fn entry(&self, pair: &Pair, finished: Finished<Answer>) -> Entry {
        let Answer { finding, cached, stats } = finished.result.unwrap_or_else(|loss| {
            let finding = match &loss {
                Loss::OutOfTime => Finding::out_of_time(),
                Loss::Died(how) => Finding::because(Verdict::Unknown, &format!("the worker {how}")),
                Loss::Stopped => Finding::because(Verdict::Unknown, "the run was stopped first"),
            };
            let cache = self.cache.as_ref().filter(|_| matches!(loss, Loss::OutOfTime));
            cache.into_iter().for_each(|cache| remember(cache, cache.keys(&pair.content), &finding));
            Answer { finding, cached: false, stats: None }
        });
        if !cached {
            stats::add(&stats.unwrap_or_else(|| Step::Lost.taking(finished.elapsed)));
        }
        let Pair { file, function, block, step, location, .. } = pair.clone();
        let seconds = finished.elapsed.as_micros() as f64 / 1e6;
        Entry { block, step, location, seconds, cached, ..Entry::new(file, function, finding) }
    }
}

/// A cache that cannot be written costs time, and no result.
fn remember(cache: &Cache, keys: Keys, finding: &Finding) {
    if let Err(error) = cache.put(keys, finding) {
        super::complain(&format!("warning: the cache could not be written: {error}\n"));
    }
}

fn transcript(folder: &Path, number: usize, pair: &Pair) -> PathBuf {
    folder.join(format!("{number:04}-{}", failures::file_name(&pair.function)))
}
