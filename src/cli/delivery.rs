//! Where a report goes, in which forms, and what exit status it amounts to.

use super::Status;
use crate::report::{Baseline, Entry, Format, Listing, Report, Standing, Style, Verdict};
use clap::{Args, ValueEnum};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

#[derive(Args)]
#[group(skip)]
pub struct Arguments {
    /// How to write the report; with --output, may be repeated [default: text, or by the file's ending]
    #[arg(long, value_enum)]
    format: Vec<Format>,
    /// Write the report to this file; the first takes the first --format, and so on
    #[arg(long, value_name = "FILE")]
    output: Vec<PathBuf>,
    /// Results that still give exit status 0
    #[arg(long, value_enum, value_delimiter = ',', value_name = "VERDICTS")]
    allow: Vec<Allowance>,
    /// Findings in this file do not change the exit status
    #[arg(long, value_name = "FILE")]
    baseline: Option<PathBuf>,
    /// Write all findings to this file, and take it as the baseline
    #[arg(long, value_name = "FILE", conflicts_with = "baseline")]
    write_baseline: Option<PathBuf>,
    /// Make it an error if no result is `proved`, whatever --allow and the baseline excuse
    #[arg(long)]
    require_proof: bool,
    /// List every result in the text report, also those that are proved
    #[arg(long, short)]
    verbose: bool,
}

#[derive(Clone, Copy, ValueEnum)]
enum Allowance {
    Bounded,
    Unknown,
    Unsupported,
    /// Refutations that a known defect of the compiler alone explains
    Upstream,
}

impl Allowance {
    fn covers(self, entry: &Entry) -> bool {
        match self {
            Self::Bounded => entry.finding.verdict == Verdict::Bounded,
            Self::Unknown => entry.finding.verdict == Verdict::Unknown,
            Self::Unsupported => entry.finding.verdict == Verdict::Unsupported,
            Self::Upstream => entry.upstream().is_some(),
        }
    }
}

/// What can be wrong with the arguments is found before the work, and not after it.
pub struct Delivery<'a> {
    files: Vec<(Format, &'a Path)>,
    on_standard_output: Format,
    allowed: &'a [Allowance],
    baseline: Option<Baseline>,
    new_baseline: Option<&'a Path>,
    requires_proof: bool,
    listing: Listing,
}

fn unwritable(path: &Path, error: impl std::fmt::Display) -> String {
    format!("{} could not be written: {error}", path.display())
}

fn write_file(path: &Path, write: impl FnOnce(&mut Vec<u8>) -> io::Result<()>) -> Result<(), String> {
    crate::run::replace_file(path, write).map_err(|error| unwritable(path, error))
}

/// The report of a run that came to nothing but this error.
pub fn failure(why: &str) -> Report {
    Report::new(Vec::new(), Vec::new(), vec![format!("error: {why}\n")])
}

/// Makes sure that the file no longer holds an older report. On a full disk it is left empty, which nothing takes for one.
pub fn leave_error(path: &Path, format: Format, why: &str) -> io::Result<()> {
    let written = crate::run::replace_file(path, |out| failure(why).write(format, Style::default(), out));
    written.or_else(|_| std::fs::File::create(path).map(drop))
}

impl Arguments {
    pub fn written_files(&self) -> impl Iterator<Item = &Path> {
        self.output.iter().chain(&self.write_baseline).map(PathBuf::as_path)
    }

    /// Each `--output` with its format. Their folders are made.
    fn files(&self) -> Result<Vec<(Format, &Path)>, String> {
        let mut files = Vec::new();
        for (at, path) in self.output.iter().enumerate() {
            let Some(format) = self.format.get(at).copied().or_else(|| Format::of_file(path)) else {
                return Err(format!("the ending of {} does not name a format; give a --format for it", path.display()));
            };
            files.push((format, path.as_path()));
        }
        for path in self.written_files() {
            let folder = path.parent().filter(|folder| !folder.as_os_str().is_empty());
            folder.map_or(Ok(()), std::fs::create_dir_all).map_err(|error| unwritable(path, error))?;
        }
        Ok(files)
    }

    /// Puts this error in place of each older report. Pipes and devices keep none, and must get only the last word.
    /// A file that cannot be written is told of when the real report is.
    pub fn leave_error(&self, why: &str) {
        let keeps_report = |path: &Path| {
            let is_descriptor =
                ["/dev/fd", "/dev/stdout", "/dev/stderr", "/proc"].iter().any(|it| path.starts_with(it));
            !is_descriptor && path.metadata().map_or(true, |file| file.is_file())
        };
        for (format, path) in self.files().unwrap_or_default().into_iter().filter(|(_, path)| keeps_report(path)) {
            let _ = leave_error(path, format, why);
        }
    }

    /// `listing` is that of the text report without `--verbose`.
    pub fn prepare(&self, listing: Listing) -> Result<Delivery<'_>, String> {
        let on_standard_output = match self.format.get(self.output.len()..).unwrap_or_default() {
            [] => Format::Text,
            &[format] => format,
            _ => return Err("only one --format can go to standard output; give the others an --output".into()),
        };
        let files = self.files()?;
        let read = |path: &Path| {
            let baseline = std::fs::read_to_string(path)
                .map_err(|error| error.to_string())
                .and_then(|text| Baseline::parse(&text));
            baseline.map_err(|why| format!("{} could not be read: {why}", path.display()))
        };
        Ok(Delivery {
            files,
            on_standard_output,
            allowed: &self.allow,
            baseline: self.baseline.as_deref().map(read).transpose()?,
            new_baseline: self.write_baseline.as_deref(),
            requires_proof: self.require_proof,
            listing: if self.verbose { Listing::Verbose } else { listing },
        })
    }
}

impl Delivery<'_> {
    pub fn deliver(self, mut report: Report) -> Result<Status, String> {
        // The errors are on standard error, so text would only repeat them.
        let has_no_text = report.results.is_empty() && report.unpaired.is_empty() && !report.errors.is_empty();
        if self.requires_proof {
            report.require_proof().into_iter().for_each(super::complain);
        }
        let mut baseline = self.baseline;
        if let Some(path) = self.new_baseline {
            if report.errors.is_empty() {
                let new = baseline.insert(Baseline::of(&report));
                write_file(path, |out| {
                    serde_json::to_writer_pretty(&mut *out, new).map_err(Into::into).and_then(|()| writeln!(out))
                })?;
            } else {
                super::complain(&format!(
                    "warning: {} is left as it was, because the run is not whole\n",
                    path.display()
                ));
            }
        }
        for entry in &mut report.results {
            (entry.known, entry.is_allowed) = (false, self.allowed.iter().any(|it| it.covers(entry)));
        }
        baseline.into_iter().for_each(|baseline| baseline.mark(&mut report));
        let plain = Style { is_coloured: false, listing: self.listing };
        // One file that cannot be written does not cost the others.
        let written: Vec<_> =
            self.files.iter().map(|&(format, path)| write_file(path, |out| report.write(format, plain, out))).collect();
        let is_coloured = anstream::AutoStream::choice(&io::stdout()) != anstream::ColorChoice::Never;
        if !(has_no_text && matches!(self.on_standard_output, Format::Text)) {
            let mut out = io::BufWriter::new(io::stdout().lock());
            let shown = report.write(self.on_standard_output, Style { is_coloured, ..plain }, &mut out);
            shown.map_err(|error| format!("the report could not be written: {error}"))?;
        }
        written.into_iter().collect::<Result<(), _>>()?;
        let mut failing = report.results.iter().filter(|entry| entry.standing() == Standing::Fails);
        Ok(if failing.clone().any(|entry| entry.finding.verdict == Verdict::Refuted) {
            Status::Refuted
        } else if !report.errors.is_empty() {
            Status::BadInput
        } else if failing.next().is_none() {
            Status::AllProved
        } else {
            Status::NotAllProved
        })
    }
}
