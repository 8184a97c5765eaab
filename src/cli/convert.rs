//! `refines convert`: any input, as rules.

use super::arguments::Check;
use super::inputs::{self, Inputs};
use super::{Status, complain, print};
use crate::read::{self, BadInput, Notation, Pairs};
use clap::{Args, FromArgMatches};
use std::ffi::OsString;
use std::io::Write;

/// The arguments of `check` that say what to read.
const READING: &[&str] = &[
    "input",
    "after",
    "object",
    "gcc_flags",
    "function",
    "llvm_dis",
    "llvm_version",
    "target",
    "vscale",
    "src_fn",
    "tgt_fn",
];

#[derive(Args)]
pub struct Convert {
    /// The form to write
    #[arg(long, value_name = "FORM", default_value = "graph")]
    to: Notation,
    #[command(flatten)]
    reading: Reading,
}

/// A `Check` whose other options have their defaults.
struct Reading(Box<Check>);

fn check() -> clap::Command {
    Check::augment_args(clap::Command::new("check"))
}

impl Args for Reading {
    fn augment_args(command: clap::Command) -> clap::Command {
        command.args(check().get_arguments().filter(|it| READING.contains(&it.get_id().as_str())).cloned())
    }

    fn augment_args_for_update(command: clap::Command) -> clap::Command {
        Self::augment_args(command)
    }
}

impl FromArgMatches for Reading {
    fn from_arg_matches(matches: &clap::ArgMatches) -> Result<Self, clap::Error> {
        let mut words = vec![OsString::from("check")];
        for argument in check().get_arguments().filter(|it| READING.contains(&it.get_id().as_str())) {
            for value in matches.get_raw(argument.get_id().as_str()).into_iter().flatten() {
                let option = argument.get_long().map(|long| OsString::from(format!("--{long}=")));
                words.push([option.unwrap_or_default(), value.into()].into_iter().collect());
            }
        }
        Check::from_arg_matches(&check().try_get_matches_from(words)?).map(|check| Self(check.into()))
    }

    fn update_from_arg_matches(&mut self, matches: &clap::ArgMatches) -> Result<(), clap::Error> {
        Self::from_arg_matches(matches).map(|new| *self = new)
    }
}

pub fn convert(Convert { to, reading: Reading(check) }: &Convert) -> Result<Status, String> {
    let Inputs { mut found, streams, .. } = inputs::read(check, None)?;
    found.extend(streams.into_iter().flatten());
    let Pairs { pairs, errors, .. } = found;
    errors.iter().for_each(|BadInput(error)| complain(error));
    if !errors.is_empty() {
        return Ok(Status::BadInput);
    }
    if let Some(missing) = check.options.unmatched_function(&pairs.iter().map(|pair| pair.selector().into()).collect())
    {
        return Err(format!("there is no pair for `--function {missing}`"));
    }
    if pairs.is_empty() {
        return Err(format!("there is nothing to convert: {}", super::why_no_pairs(check)));
    }
    let text = read::write_rules(&pairs, *to)?;
    print(|out| out.write_all(text.as_bytes()))
}
