//! Gives a source that expands `__DATE__` or `__TIME__` the same moment in its second compilation as in the real one.

use super::job::Job;
use crate::run::compiler::{Compiler, finished, output_of};
use std::time::{SystemTime, UNIX_EPOCH};

/// No source holds this. It is as long as a time.
const MARKER: &str = "9Z:9Q:9J";
/// Each costs a compilation. The real one most likely read the clock soon after it began.
const MAX_TRIES: usize = 64;

/// `reproduces` runs jobs and tells whether their outputs are the real ones. If no time does that, `jobs` stay as they
/// are, and the comparison after the second run reports it.
pub fn turn_back(jobs: &mut Vec<Job>, compiler: &Compiler, reproduces: impl Fn(&[Job]) -> bool) {
    let now = SystemTime::now();
    let readers: Vec<_> = (0..jobs.len()).filter(|&at| reads_clock(&jobs[at], compiler)).collect();
    let Some(offset) = readers.first().and_then(|_| zone_offset(compiler)) else { return };
    // `time` reads a coarser clock than ours, which may still be in the second before.
    let seconds = |time: SystemTime| time.duration_since(UNIX_EPOCH).map_or(0, |it| it.as_millis() as i64 - 20) / 1000;
    let (first, last) = (seconds(compiler.started) + offset, seconds(now) + 1 + offset);
    // The jobs ran in turn, so their times do not fall.
    let mut times = vec![first; readers.len()];
    for _ in 0..MAX_TRIES {
        let mut tried = jobs.clone();
        readers.iter().zip(&times).for_each(|(&at, &time)| set(&mut tried[at], &date_at(time), &time_at(time)));
        if reproduces(&tried) {
            *jobs = tried;
            return;
        }
        let Some(at) = times.iter().rposition(|&time| time < last) else { return };
        let next = times[at] + 1;
        times[at..].fill(next);
    }
}

fn reads_clock(job: &Job, compiler: &Compiler) -> bool {
    if !job.compiles() || job.reads_ir() || job.has("-source-date-epoch") {
        return false;
    }
    let mut probe = job.preprocessing();
    set(&mut probe, MARKER, MARKER);
    let output = probe.command(compiler).and_then(|mut command| finished(&mut command));
    output.is_ok_and(|output| memchr::memmem::find(&output.stdout, MARKER.as_bytes()).is_some())
}

/// It comes first, so that a definition of the user's replaces it.
fn set(job: &mut Job, date: &str, time: &str) {
    job.words.splice(2..2, ["-w".into(), format!("-D__DATE__=\"{date}\""), format!("-D__TIME__=\"{time}\"")]);
}

/// As `__DATE__` spells it.
fn date_at(seconds: i64) -> String {
    const MONTHS: [&str; 12] = ["Jan", "Feb", "Mar", "Apr", "May", "Jun", "Jul", "Aug", "Sep", "Oct", "Nov", "Dec"];
    let (mut year, mut month, mut day) = (1970, 0, seconds / 86_400);
    loop {
        let is_leap = year % 4 == 0 && (year % 100 != 0 || year % 400 == 0);
        let length = [31, 28 + i64::from(is_leap), 31, 30, 31, 30, 31, 31, 30, 31, 30, 31][month];
        if day < length {
            return format!("{} {:2} {year}", MONTHS[month], day + 1);
        }
        (year, month, day) = (year + i32::from(month == 11), (month + 1) % 12, day - length);
    }
}

fn time_at(seconds: i64) -> String {
    format!("{:02}:{:02}:{:02}", seconds / 3600 % 24, seconds / 60 % 60, seconds % 60)
}

/// In seconds. The compiler's environment may have a time zone of its own.
fn zone_offset(compiler: &Compiler) -> Option<i64> {
    let zone: i64 = output_of(compiler.command("date").ok()?.arg("+%z")).ok()?.trim().parse().ok()?;
    Some(zone / 100 * 3600 + zone % 100 * 60)
}
