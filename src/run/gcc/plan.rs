//! Asks GCC's driver which jobs a command stands for. It has then read every spelling of every option, and knows the
//! language of every file.

use crate::run::compiler::{Compiler, finished};
use std::ffi::OsStr;
use std::path::Path;

/// The options of `cc1` and `as` whose value is the next word, as the driver spells them.
const WITH_VALUE: &str = "-A -D -F -I -MD -MF -MMD -MQ -MT -U -aux-info -auxbase -auxbase-strip -dumpbase -dumpbase-ext \
    -dumpdir -idirafter -imacros -imultiarch -imultilib -include -iprefix -iquote -isysroot -isystem -iwithprefix \
    -iwithprefixbefore -o --MD --debug-prefix-map --defsym --output-pch --param";

/// What the driver answers before it looks at `-###`. They are spelled without dashes.
const QUESTIONS: &[&str] = &["dumpversion", "dumpfullversion", "dumpmachine", "dumpspecs", "completion"];

/// One run of one of GCC's programs.
#[derive(Clone)]
pub struct Job {
    /// The program, after the words of `-wrapper` if there is one.
    pub start: Vec<String>,
    /// Each with its value, if that is a word of its own.
    pub options: Vec<(String, Option<String>)>,
    /// None if it reads from the job before it, through `-pipe`.
    pub input: Option<String>,
    /// What the driver puts in `COLLECT_GCC_OPTIONS`.
    pub driver_options: String,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Tool {
    /// `cc1` or `cc1plus`.
    Compiler,
    Assembler,
    Linker,
    Other,
}

/// The jobs for one source file.
pub struct Unit<'a> {
    /// With `-save-temps`, preprocessing is a job of its own.
    pub preprocess: Option<&'a Job>,
    pub compile: &'a Job,
    pub assemble: Option<&'a Job>,
}

pub struct Plan(pub Vec<Job>);

impl Plan {
    pub fn of(gcc: &Compiler, arguments: impl IntoIterator<Item = impl AsRef<OsStr>>) -> Result<Self, String> {
        let answer = finished(gcc.again()?.arg("-###").args(arguments))?.stderr;
        let answer = String::from_utf8_lossy(&answer);
        let (mut jobs, mut driver_options, mut lines) = (Vec::new(), "", answer.lines());
        while let Some(line) = lines.next() {
            driver_options = line.strip_prefix("COLLECT_GCC_OPTIONS=").unwrap_or(driver_options);
            if line.starts_with(' ') && line.contains(" -o ") || line.starts_with(" /") || line.starts_with(" \"") {
                jobs.push(Job::parse(words_from(line, &mut lines)?, driver_options));
            }
        }
        if jobs.is_empty() && !answer.contains("COLLECT_GCC") && !gcc.asks(QUESTIONS) {
            return Err(format!("`{}` does not answer `-###` as GCC does\n{answer}", gcc.program.display()));
        }
        Ok(Self(jobs))
    }

    /// The sources in C and C++ that are compiled to code.
    pub fn units(&self) -> impl Iterator<Item = Unit<'_>> {
        let compiles = self.0.iter().enumerate().filter(|(_, job)| job.tool() == Tool::Compiler && job.makes_code());
        compiles.map(|(at, compile)| Unit {
            preprocess: self.0[..at].last().filter(|job| job.has("-E") && job.output() == compile.input.as_deref()),
            compile,
            assemble: (self.0[at + 1..].iter().find(|job| !job.has("-E") && !job.has("-fcompare-debug-second")))
                .filter(|job| job.tool() == Tool::Assembler),
        })
    }

    pub fn first(&self, tool: Tool) -> Option<&Job> {
        self.0.iter().find(|job| job.tool() == tool)
    }
}

/// The words of the job that starts on `line`. A quoted word may go on over further lines.
fn words_from<'a>(line: &str, further: &mut impl Iterator<Item = &'a str>) -> Result<Vec<String>, String> {
    let mut text = line.to_string();
    loop {
        if let Some(words) = shlex::split(text.trim_end_matches(" |")) {
            return Ok(words);
        }
        text = text + "\n" + further.next().ok_or_else(|| format!("this job could not be read:{line}"))?;
    }
}

impl Tool {
    fn of(program: &str) -> Self {
        let name = Path::new(program).file_name().unwrap_or_default().to_string_lossy();
        match name.rsplit('-').next().unwrap_or_default() {
            "cc1" | "cc1plus" => Self::Compiler,
            "as" | "gas" => Self::Assembler,
            "collect2" | "ld" => Self::Linker,
            _ => Self::Other,
        }
    }
}

impl Job {
    fn parse(mut start: Vec<String>, driver_options: &str) -> Self {
        let program = start.iter().position(|word| Tool::of(word) != Tool::Other).unwrap_or(0);
        let mut words = start.split_off(start.len().min(program + 1)).into_iter();
        let (mut options, mut input) = (Vec::new(), None);
        while let Some(word) = words.next() {
            if word == "-" || !word.starts_with('-') {
                // An earlier one was the value of the option before it.
                let earlier = input.replace((options.len(), word));
                earlier.into_iter().for_each(|(at, value)| options.insert(at, (value, None)));
            } else {
                let value = WITH_VALUE.split_whitespace().any(|name| name == word).then(|| words.next()).flatten();
                options.push((word, value));
            }
        }
        Self { start, options, input: input.map(|(_, word)| word), driver_options: driver_options.into() }
    }

    pub fn tool(&self) -> Tool {
        self.start.last().map_or(Tool::Other, |program| Tool::of(program))
    }

    /// Whether it is a compiler proper, of any language, that goes on to optimise.
    pub fn makes_code(&self) -> bool {
        let stops_early =
            ["-E", "-fsyntax-only", "-fcompare-debug-second", "--output-pch", "--version", "--help", "--target-help"];
        self.has("-dumpbase") && !stops_early.iter().any(|option| self.has(option))
    }

    /// All but the input.
    pub fn option_words(&self) -> impl Iterator<Item = &String> {
        self.options.iter().flat_map(|(option, value)| [option].into_iter().chain(value))
    }

    /// As `NAME` or as `NAME=VALUE`.
    pub fn has(&self, name: &str) -> bool {
        self.options.iter().any(|(option, _)| option.split('=').next() == Some(name))
    }

    /// The last that is given to one of these options.
    pub fn value(&self, names: &[&str]) -> Option<&str> {
        self.options.iter().rev().find_map(|(option, value)| {
            let (name, value) = option.split_once('=').or_else(|| Some((option.as_str(), value.as_deref()?)))?;
            names.contains(&name).then_some(value)
        })
    }

    pub fn output(&self) -> Option<&str> {
        self.value(&["-o"])
    }

    /// Whether `-fNAME` is given, and no `-fno-NAME` after it.
    pub fn is_on(&self, name: &str) -> bool {
        let mut names = self.options.iter().filter_map(|(option, _)| option.strip_prefix("-f")?.split('=').next());
        names.rfind(|own| own.trim_start_matches("no-") == name) == Some(name)
    }

    /// Leaves out the options that start with one of these words.
    pub fn without(&self, starts: &str) -> Self {
        let mut job = self.clone();
        job.options.retain(|(option, _)| !starts.split_whitespace().any(|start| option.starts_with(start)));
        job
    }
}
