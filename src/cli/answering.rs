//! What a worker does with one pair: it asks the cache, checks the pair, and saves what was asked for.

use super::arguments::Options;
use super::{failures, proofs, reproducers};
use crate::budget::Deadline;
use crate::check::{self, Conclusion, Effort, Failure, Reporting, Settings};
use crate::read::{Content, Pending};
use crate::report::{Finding, Verdict};
use crate::run::cache::{Cache, Kept, Keys};
use crate::run::workers::{Channel, Limits};
use crate::solver::Monitor;
use crate::stats::{self, Stats, Step};
use crate::witness::Detail;
use serde::{Deserialize, Serialize};
use std::borrow::Cow;
use std::cell::RefCell;
use std::path::{Path, PathBuf};

/// The prover is asked to stop a little before the hard limit, so that the worker can usually answer and be kept.
const SOFT_LIMIT: f64 = 0.98;

pub struct Job {
    pub pair: Pending,
    pub effort: Effort,
    /// The position in the report of its result, or of the result that relies on it.
    pub position: usize,
    pub role: Role,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Role {
    Reported,
    /// Only its verdict is needed, by another pair.
    Premise,
}

#[derive(Serialize, Deserialize)]
pub struct Answer<F = Finding> {
    pub finding: F,
    /// In the units of [`crate::work`].
    pub work: u64,
    pub cached: bool,
    pub stats: Option<Stats>,
}

pub struct Answerer<'a> {
    options: &'a Options,
    limits: Limits,
    settings: Settings,
    cache: Option<Cache>,
}

/// A job's place in the cache.
type Slot<'c> = (&'c Cache, Keys);

impl<F> Answer<F> {
    pub fn bare(finding: F) -> Self {
        Self { finding, work: 0, cached: false, stats: None }
    }
}

impl<'a> Answerer<'a> {
    pub fn new(options: &'a Options, limits: Limits) -> Result<Self, String> {
        let settings = options.settings();
        let unusable = |folder: &Path, error| format!("{} could not be made: {error}", folder.display());
        for folder in
            [&options.emit_smt, &options.emit_proof, &options.save_failures, &options.reproducer].into_iter().flatten()
        {
            std::fs::create_dir_all(folder).map_err(|error| unusable(folder, error))?;
        }
        let open = |folder| Cache::open(folder, &settings, limits).map_err(|error| unusable(folder, error));
        let cache = options.cache.as_deref().map(open).transpose()?;
        Ok(Self { options, limits, settings, cache })
    }

    /// The answer that the cache has for the text of the job, which then needs no worker.
    pub fn recall(&self, job: &Job) -> Option<Answer> {
        self.look_up(job, self.slot_by_text(job)?)
    }

    pub fn answer(&self, job: &Job, channel: &Channel) -> Answer {
        let deadline = Deadline::after(self.limits.time.mul_f64(SOFT_LIMIT));
        if self.options.stats {
            stats::start();
        }
        let pair = &Step::Reading.time(|| job.pair.read());
        let slot = self.slot_by_text(job).or_else(|| self.slot_by_graphs(job, &pair.content));
        if let Some(answer) = slot.and_then(|slot| self.look_up(job, slot)) {
            return Answer { stats: stats::finish(), ..answer };
        }
        let (reproducer, settings) = (self.reproducer(job), Settings { effort: job.effort, ..self.settings.clone() });
        let simulations = RefCell::new(Vec::new());
        let keep = |text| simulations.borrow_mut().push(text);
        let reporting = Reporting {
            detail: if reproducer.is_some() { Detail::Runnable } else { Detail::Explained },
            on_draft: &|draft| channel.send_draft(&Answer::bare(Finding::from(draft))),
            on_simulation: self.options.emit_proof.as_ref().map(|_| &keep as &dyn Fn(String)),
        };
        let _span = tracing::error_span!("pair", function = ?pair.function, step = pair.step).entered();
        let monitor = monitor(channel, self.options.emit_smt.as_deref().map(|folder| stem(folder, job)));
        let mut conclusion = check::check(&pair.content, &settings, Some(monitor), deadline, reporting);
        // What the programs show depends on more than the pair, so the cache keeps none of it.
        let programs = if conclusion.may_be_excused() { job.pair.content.programs() } else { Vec::new() };
        let (slot, mut pair) = (slot.filter(|_| programs.is_empty()), Cow::Borrowed(pair));
        for program in programs {
            let whole = check::refute_program(&program.root, &program.graphs, &settings, deadline, reporting.detail);
            conclusion.work += whole.work;
            if let Err(Failure::Refuted(_)) = whole.outcome {
                conclusion = Conclusion { work: conclusion.work, ..whole };
                (pair.to_mut().function, pair.to_mut().content) =
                    (program.root, Content::Function([program.graphs].into()));
                break;
            }
        }
        let (work, mut finding) = (conclusion.work, Finding::from(conclusion));
        if let Some(folder) = self.options.emit_proof.as_ref().filter(|_| finding.verdict == Verdict::Proved)
            && let Err(failure) =
                proofs::save(&stem(folder, job).with_extension("proof"), &pair, &finding, &simulations.take())
        {
            channel.fail(&failure);
        }
        if let Some((cache, keys)) = slot.filter(|_| self.is_enough(job, &finding) && !channel.has_failed()) {
            remember(cache, keys, &finding, work);
        }
        if let Some((folder, counterexample)) = reproducer.zip(finding.counterexample.as_mut()) {
            match reproducers::save(folder, &pair, counterexample) {
                Ok(saved) => counterexample.reproducer = Some(saved),
                Err(failure) => channel.fail(&failure),
            }
        }
        Answer { finding, work, cached: false, stats: stats::finish() }
    }

    /// For a pair whose worker was ended at a limit, and so could not store that.
    pub fn remember(&self, job: &Job, Answer { finding, work, .. }: &Answer) {
        if self.cache.is_some()
            && let Some((cache, keys)) =
                self.slot_by_text(job).or_else(|| self.slot_by_graphs(job, &job.pair.content.read()))
        {
            remember(cache, keys, finding, *work);
        }
    }

    fn slot_by_text(&self, job: &Job) -> Option<Slot<'_>> {
        let cache = self.cache.as_ref()?;
        Some((cache, cache.keys_of_text(job.pair.content.digest()?, job.effort)))
    }

    fn slot_by_graphs(&self, job: &Job, content: &Content) -> Option<Slot<'_>> {
        self.cache.as_ref().map(|cache| (cache, cache.keys(content, job.effort)))
    }

    fn look_up(&self, job: &Job, (cache, keys): Slot) -> Option<Answer> {
        let needs_the_work = self.options.emit_smt.is_some() || self.options.emit_proof.is_some();
        let Kept { finding, work } =
            cache.get(keys).filter(|kept| !needs_the_work && self.is_enough(job, &kept.finding))?;
        Some(Answer { finding, work, cached: true, stats: None })
    }

    fn reproducer(&self, job: &Job) -> Option<&Path> {
        self.options.reproducer.as_deref().filter(|_| job.role == Role::Reported)
    }

    /// Whether it has all that was asked for. A finding has no reproducer in it.
    fn is_enough(&self, job: &Job, finding: &Finding) -> bool {
        self.reproducer(job).is_none() || finding.verdict != Verdict::Refuted
    }
}

/// Passes the solvers' failures on to the parent.
pub fn monitor(channel: &Channel, transcript: Option<PathBuf>) -> Monitor {
    let channel = channel.clone();
    Monitor { transcript, on_failure: Box::new(move |failure| channel.fail(&failure.to_string())) }
}

/// A cache that cannot be written costs time, and no result.
fn remember(cache: &Cache, keys: Keys, finding: &Finding, work: u64) {
    if let Err(error) = cache.put(keys, &Kept { finding, work }) {
        super::complain(&format!("warning: the cache could not be written: {error}\n"));
    }
}

/// What the paths of the files about one pair start with.
fn stem(folder: &Path, Job { pair, position, role, .. }: &Job) -> PathBuf {
    let premise = pair.premises.as_ref().filter(|_| *role == Role::Premise);
    let suffix = premise.map_or_else(String::new, |premises| format!("-premise{}", premises.own));
    folder.join(format!("{position:04}-{}{suffix}", failures::file_name(&pair.function)))
}
