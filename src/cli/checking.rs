//! Has the workers check pairs as they come, and keeps of each only its result.

use super::answering::{Answer, Answerer, Job, Role};
use super::arguments::Options;
use super::failures;
use super::premise_verdicts::PremiseVerdicts;
use super::rationing::{Claimant, Rank, Rations};
use crate::check::Effort;
use crate::read::{Pending, Premises, Sides};
use crate::report::{Entry, Finding, Verdict, premises};
use crate::run::workers::{Finished, Limits, Loss, Pool, Stop};
use crate::solver::OUT_OF_MEMORY;
use crate::stats::{self, Step};
use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};
use std::collections::BTreeMap;
use std::rc::Rc;
use std::time::Duration;

pub struct Checker<'a> {
    options: &'a Options,
    answerer: Rc<Answerer<'a>>,
    pool: Pool<'a, Job, Answer>,
    progress: ProgressBar,
    pub stop: Stop,
    /// In the order of the pairs. A place is empty until its pair is concluded.
    results: Vec<Option<Entry>>,
    /// Proofs that wait for the verdicts of their premises.
    relying: Vec<(Job, Entry)>,
    verdicts: PremiseVerdicts,
    /// What each pair gets at first.
    effort: Effort,
    rations: Rations<Starved>,
    /// What the pairs that are being tried again had come to, by their ranks.
    earlier: BTreeMap<Rank, Entry>,
    /// Whether a premise that no pair so far stands for becomes a job. While a budget is shared, that waits for the
    /// last pair, or the timing would decide whether some step is checked and charged twice.
    adds_premises: bool,
    /// By message, since a broken solver or a full disk fails alike on every pair.
    failures: BTreeMap<String, Occurrences>,
}

/// A job that more work might decide, with its result so far.
struct Starved(Job, Entry);

impl Claimant for Starved {
    fn size(&self) -> usize {
        self.0.pair.content.size()
    }

    fn rank(&self) -> Rank {
        rank(&self.0)
    }
}

fn rank(job: &Job) -> Rank {
    (job.position, job.pair.premises.as_ref().filter(|_| job.role == Role::Premise).map(|premises| premises.own))
}

/// The pairs that one failure has struck.
struct Occurrences {
    /// The position and the name of the earliest.
    first: (usize, String),
    count: usize,
}

impl<'a> Checker<'a> {
    pub fn new(options: &'a Options, limits: Limits, effort: Effort) -> Result<Self, String> {
        let answerer = Rc::new(Answerer::new(options, limits)?);
        let in_workers = answerer.clone();
        let pool = Pool::new(limits, move |job, channel| in_workers.answer(job, channel));
        let style = ProgressStyle::with_template("{wide_bar} {pos}/{len} pairs").expect("the template is valid");
        let progress = ProgressBar::new(0).with_style(style).with_finish(ProgressFinish::AndClear);
        let stop = Stop::on_signals().map_err(|error| error.to_string())?;
        let (results, relying, verdicts, earlier, failures) = Default::default();
        let (rations, adds_premises) = (Rations::new(), effort == Effort::Timed);
        Ok(Self {
            options,
            answerer,
            pool,
            progress,
            stop,
            results,
            relying,
            verdicts,
            effort,
            rations,
            earlier,
            adds_premises,
            failures,
        })
    }

    pub fn hide_progress(&self) {
        self.progress.set_draw_target(indicatif::ProgressDrawTarget::hidden());
    }

    /// Returns once a worker has nothing to do. The others go on while more pairs are read.
    pub fn check(&mut self, pairs: Vec<Pending>) {
        for pair in pairs {
            self.rations.count_step(pair.content.size(), pair.block.is_some());
            self.results.push(None);
            self.add(Job { pair, effort: self.effort, position: self.results.len() - 1, role: Role::Reported });
        }
        self.work_until(Pool::has_room);
    }

    /// One result for each pair, and our own failures as errors.
    pub fn finish(&mut self) -> (Vec<Entry>, Vec<String>) {
        self.work_until(Pool::is_idle);
        self.adds_premises = true;
        loop {
            self.discharge();
            self.work_until(Pool::is_idle);
            if !self.start_wave() && !self.give_up() {
                break;
            }
        }
        let results = std::mem::take(&mut self.results).into_iter();
        let errors = self.failures.iter().map(|(failure, Occurrences { first: (_, name), count })| match count - 1 {
            0 => format!("error: {name}: {failure}\n"),
            more => format!("error: {name}, and {more} more: {failure}\n"),
        });
        (results.map(|entry| entry.expect("with no job left, no proof waits")).collect(), errors.collect())
    }

    /// Tells whether the budget allows any.
    fn start_wave(&mut self) -> bool {
        let wave = if self.stop.signal().is_some() { Vec::new() } else { self.rations.next_wave() };
        let is_any = !wave.is_empty();
        for (Starved(job, entry), allowance) in wave {
            self.earlier.insert(rank(&job), entry);
            self.add(Job { effort: Effort::Work(allowance), ..job });
        }
        is_any
    }

    /// Takes what the starved jobs have come to as final, and tells whether there were any.
    fn give_up(&mut self) -> bool {
        let starved = self.rations.give_up();
        let were_any = !starved.is_empty();
        starved.into_iter().for_each(|Starved(job, entry)| self.settle(job, entry));
        were_any
    }

    fn add(&mut self, job: Job) {
        job.pair.premises.iter().for_each(|premises| self.verdicts.expect(premises));
        self.progress.inc_length(1);
        match self.answerer.recall(&job) {
            Some(answer) => self.take(job, Finished { result: Ok(answer), failure: None, time: Duration::ZERO }),
            None => self.pool.add(job),
        }
    }

    fn work_until(&mut self, is_done: fn(&Pool<'a, Job, Answer>) -> bool) {
        while !is_done(&self.pool) {
            for (job, finished) in self.pool.advance(&self.stop) {
                self.take(job, finished);
            }
            if is_done(&self.pool) {
                self.discharge();
            }
        }
    }

    fn take(&mut self, job: Job, finished: Finished<Answer>) {
        self.progress.inc(1);
        let (failure, is_stopped) = (finished.failure.clone(), matches!(finished.result, Err(Loss::Stopped)));
        let (mut entry, work) = self.entry(&job, finished);
        let may_go_on = entry.finding.stopped_at_budget && failure.is_none();
        failure.into_iter().for_each(|failure| self.note_failure(failure, job.position, &entry));
        if let Some(earlier) = self.earlier.remove(&rank(&job)) {
            self.rations.charge(work);
            let (seconds, cached) = (earlier.seconds + entry.seconds, earlier.cached && entry.cached);
            let loses_bound = (earlier.finding.verdict, entry.finding.verdict) == (Verdict::Bounded, Verdict::Unknown);
            entry = Entry { seconds, cached, ..if is_stopped || loses_bound { earlier } else { entry } };
        }
        if may_go_on {
            self.rations.add(Starved(job, entry));
        } else if is_stopped && job.role == Role::Reported && job.effort == self.effort {
            // Nothing was found, so there is nothing to save.
            job.pair.premises.iter().for_each(|premises| self.verdicts.insert(premises, entry.finding.verdict));
            self.results[job.position] = Some(entry);
        } else {
            self.settle(job, entry);
        }
    }

    /// For a job that gets no more work.
    fn settle(&mut self, job: Job, entry: Entry) {
        job.pair.premises.iter().for_each(|premises| self.verdicts.insert(premises, entry.finding.verdict));
        match job.role {
            Role::Premise => {}
            Role::Reported if job.pair.premises.is_some() && premises::are_needed(&entry.finding) => {
                self.relying.push((job, entry));
            }
            Role::Reported => self.conclude(&job, entry),
        }
    }

    /// With the work that it took.
    fn entry(&self, job: &Job, Finished { result, failure, time }: Finished<Answer>) -> (Entry, u64) {
        let Answer { mut finding, work, cached, stats } = result.unwrap_or_else(|loss| {
            let finding = match loss {
                Loss::OutOfTime => Finding::out_of_time(),
                Loss::OutOfMemory => Finding::because(Verdict::Unknown, OUT_OF_MEMORY),
                Loss::Failed => Finding::new(Verdict::Unknown),
                Loss::Stopped => Finding::because(Verdict::Unknown, "the run was stopped first"),
            };
            let work = if let Effort::Work(allowance) = job.effort { allowance } else { 0 };
            let answer = Answer { work, ..Answer::bare(finding) };
            if failure.is_none() && matches!(loss, Loss::OutOfTime | Loss::OutOfMemory) {
                self.answerer.remember(job, &answer);
            }
            answer
        });
        if finding.verdict == Verdict::Unknown && failure.is_some() {
            finding.reason = failure;
        }
        stats.or_else(|| (!cached).then(|| Step::Lost.taking(time))).iter().for_each(stats::add);
        let Pending { file, function, block, step, location, .. } = job.pair.clone();
        let seconds = time.as_micros() as f64 / 1e6;
        (Entry { block, step, location, seconds, cached, ..Entry::new(file, function, finding) }, work)
    }

    /// Holds each proof to its premises, if their verdicts are in. Those that no pair so far stands for, as when
    /// `--function` or `--shard` has left them out, become jobs too.
    fn discharge(&mut self) {
        for (job, mut entry) in std::mem::take(&mut self.relying) {
            let own = job.pair.premises.as_ref().expect("only a pair with premises relies on any");
            let needed = own.needed();
            for &member in &needed {
                if self.adds_premises && !self.verdicts.is_expected(own, member) {
                    let content = Sides::Read(own.members[member].content.clone(), None);
                    let pair = Pending {
                        content,
                        premises: Some(Premises { own: member, ..own.clone() }),
                        ..job.pair.clone()
                    };
                    self.add(Job { pair, effort: self.effort, position: job.position, role: Role::Premise });
                }
            }
            if needed.iter().any(|&member| self.verdicts.get(own, member).is_none()) {
                self.relying.push((job, entry));
                continue;
            }
            let verdict = |member| self.verdicts.get(own, member).expect("all are in");
            entry.finding = premises::discharge(entry.finding, own, verdict);
            self.conclude(&job, entry);
        }
        self.verdicts.forget_finished_steps();
    }

    fn conclude(&mut self, job: &Job, mut entry: Entry) {
        if entry.finding.verdict != Verdict::Proved {
            entry.quote(&job.pair.sources());
            match self
                .options
                .save_failures
                .as_ref()
                .map(|folder| failures::save(folder, &job.pair.read(), &entry.finding))
            {
                Some(Ok(paths)) => entry.saved = paths.iter().map(|path| path.display().to_string()).collect(),
                Some(Err(failure)) => self.note_failure(failure, job.position, &entry),
                None => {}
            }
        }
        self.results[job.position] = Some(entry);
    }

    fn note_failure(&mut self, failure: String, position: usize, entry: &Entry) {
        let this = (position, format!("{} in {}", entry.title().escape_debug(), entry.file.escape_debug()));
        let occurrences = self.failures.entry(failure).or_insert_with(|| Occurrences { first: this.clone(), count: 0 });
        occurrences.count += 1;
        if this < occurrences.first {
            occurrences.first = this;
        }
    }
}
