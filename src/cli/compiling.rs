//! What `run` does with and without `--results`: the real run, the capture, and their cost.

use super::arguments::Options;
use super::judging::{self, Judgement};
use crate::read::Pairs;
use crate::report::Cost;
use crate::run::compiler::{Capture, Compiler};
use crate::run::workers::{Limits, Stop, StopSignal};
use nix::sys::resource::{UsageWho, getrusage};
use nix::sys::time::TimeValLike;
use std::process::ExitStatus;

/// The real run, once it has ended.
pub struct Compiled {
    pub status: ExitStatus,
    seconds: f64,
    stop: Stop,
}

fn cpu_seconds(whose: UsageWho) -> f64 {
    getrusage(whose).map_or(0.0, |usage| (usage.user_time() + usage.system_time()).num_microseconds() as f64 / 1e6)
}

/// None if the command compiles nothing.
pub fn capture(compiler: &Compiler, options: &Options) -> Result<Option<Capture>, String> {
    let capture = compiler.capture(&options.read_options())?;
    let Pairs { pairs, unpaired, unclaimed, errors } = &capture.found;
    let records = capture.streams.len() + pairs.len() + unpaired.len() + unclaimed.len() + errors.len();
    Ok((records > 0).then_some(capture))
}

impl Compiled {
    /// From here on, a signal that asks the process to end is put off until there is a report.
    pub fn by(compiler: &Compiler) -> Result<Self, String> {
        let (stop, earlier) =
            (Stop::on_signals().map_err(|error| error.to_string())?, cpu_seconds(UsageWho::RUSAGE_CHILDREN));
        let status = compiler.run_as_given(&stop)?;
        Ok(Self { status, seconds: cpu_seconds(UsageWho::RUSAGE_CHILDREN) - earlier, stop })
    }

    pub fn signal(&self) -> Option<StopSignal> {
        self.stop.signal()
    }

    pub fn judge(
        &self,
        compiler: &Compiler,
        capture: Capture,
        options: &Options,
        limits: Limits,
        shows_progress: bool,
    ) -> Result<Judgement, String> {
        if self.signal().is_some() {
            return Err(super::STOPPED.into());
        }
        let mut judgement = judging::judge(capture.into(), options, limits, options.effort_of_run(), shows_progress)?;
        let in_all = cpu_seconds(UsageWho::RUSAGE_SELF) + cpu_seconds(UsageWho::RUSAGE_CHILDREN);
        judgement.report.cost = Some(Cost { compile_seconds: self.seconds, check_seconds: in_all - self.seconds });
        judgement.report.inputs = options.shard.map(|_| compiler.portable_digest());
        Ok(judgement)
    }
}
