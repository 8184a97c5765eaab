//! Any SMT-LIB solver, as a child process that answers one query.
//!
//! rsmt2 reads the models. The process and the answer are handled here, since rsmt2 cannot limit a solver's CPU time,
//! and takes any line that starts with `unsat` for a proof.

mod process;

use super::{Failure, Limit, Reply};
use crate::bits::Bits;
use crate::term::smtlib::{Script, parse_value};
use process::{Ending, Process};
use rsmt2::SmtRes;
use rsmt2::parse::{ExprParser, SmtParser, ValueParser};
use std::io::{self, BufRead, BufReader, Read};

/// In bytes. No answer is a longer line, so a solver that never ends one does not use up the memory.
const MAX_LINE: u64 = 1 << 12;
/// What a model may have for each value besides its name and its digits.
const MAX_PADDING: u64 = 1 << 10;
/// How solvers say that they were refused memory.
const MEMORY_WORDS: [&str; 4] = ["out of memory", "memout", "bad_alloc", "cannot allocate memory"];

/// Why there is no reply.
enum Mishap {
    Ended,
    Said(String),
    BadModel(String),
    Io(io::Error),
}

pub fn check(command: &[String], script: &Script, limit: Limit) -> Result<Reply, Failure> {
    let failure = |what| Failure(format!("the solver `{}` {what}", command[0]));
    let process = Process::start(command, limit.deadline.time_left())
        .map_err(|it| failure(format!("could not be started: {it}")))?;
    let mut solver = BufReader::new(process);
    let outcome = converse(&mut solver, script);
    let ending = solver.into_inner().end(matches!(outcome, Ok(_) | Err(Mishap::Ended)));
    match (outcome, ending.map_err(|error| failure(format!("could not be ended: {error}")))?) {
        (Ok(reply), _) => Ok(reply),
        (Err(_), Ending { is_out_of_time: true, .. }) => Ok(Reply::OutOfBudget),
        (Err(Mishap::Said(text) | Mishap::BadModel(text)), _) if is_about_memory(&text) => Ok(Reply::out_of_memory()),
        (Err(_), ending) if is_about_memory(&ending.complaint) => Ok(Reply::out_of_memory()),
        (Err(Mishap::Ended), Ending { status, complaint, .. }) => {
            let complaint = complaint.lines().next().map_or_else(String::new, |line| format!(": {}", quoted(line)));
            Err(failure(format!("ended without an answer ({status}){complaint}")))
        }
        (Err(Mishap::Said(text)), _) => Err(failure(format!("answered {}", quoted(&text)))),
        (Err(Mishap::BadModel(text)), _) => {
            Err(failure(format!("gave a model that cannot be read: {}", quoted(&text))))
        }
        (Err(Mishap::Io(error)), _) => Err(failure(format!("could not be read: {error}"))),
    }
}

fn is_about_memory(text: &str) -> bool {
    let text = text.to_lowercase();
    MEMORY_WORDS.iter().any(|words| text.contains(words))
}

/// The text is not ours, and must not flood or drive the terminal.
fn quoted(text: &str) -> String {
    format!("`{}`", text.trim().chars().take(200).map(|c| if c.is_control() { ' ' } else { c }).collect::<String>())
}

fn converse(solver: &mut BufReader<Process>, script: &Script) -> Result<Reply, Mishap> {
    let options = "(set-option :print-success false)\n(set-option :produce-models true)\n";
    for text in [options, &format!("(set-logic {})\n", script.logic), &script.text, "(check-sat)\n"] {
        solver.get_mut().send(text);
    }
    let answer = answer(solver)?;
    match answer.as_str() {
        // An answer that comes before the question is none.
        _ if !solver.get_ref().has_taken_all() => Err(Mishap::Said(answer)),
        "unsat" => Ok(Reply::Unsatisfiable),
        "unknown" | "timeout" => Ok(Reply::OutOfBudget),
        "sat" if script.leaves.is_empty() => Ok(Reply::Satisfiable(Vec::new())),
        "sat" => {
            let names: Vec<_> = script.leaves.iter().map(|(_, name, _)| name.as_str()).collect();
            solver.get_mut().send(&format!("(get-value ({}))\n", names.join(" ")));
            let text = model(solver, script)?;
            values(&text, script).map(Reply::Satisfiable).ok_or(Mishap::BadModel(text))
        }
        _ => Err(Mishap::Said(answer)),
    }
}

/// With its line end, unless it is longer than `most` bytes or the last.
fn line(solver: &mut impl BufRead, most: u64) -> Result<String, Mishap> {
    let mut bytes = Vec::new();
    match solver.take(most).read_until(b'\n', &mut bytes).map_err(Mishap::Io)? {
        0 => Err(Mishap::Ended),
        _ => Ok(String::from_utf8_lossy(&bytes).into()),
    }
}

/// The first line that says something. A solver may acknowledge each command, whatever it was told.
fn answer(solver: &mut impl BufRead) -> Result<String, Mishap> {
    loop {
        let line = line(solver, MAX_LINE)?;
        match line.trim() {
            "" | "success" => {}
            comment if comment.starts_with(';') && line.ends_with('\n') => {}
            comment if comment.starts_with(';') => drop(solver.skip_until(b'\n').map_err(Mishap::Io)?),
            answer => return Ok(answer.into()),
        }
    }
}

/// The lines up to the one that closes all brackets.
fn model(solver: &mut impl BufRead, script: &Script) -> Result<String, Mishap> {
    let sizes = script.leaves.iter().map(|(_, name, width)| name.len() as u64 + u64::from(*width) + MAX_PADDING);
    let (most, mut text, mut open) = (MAX_LINE + sizes.sum::<u64>(), String::new(), 0);
    while (open > 0 || text.trim().is_empty()) && (text.len() as u64) < most {
        let line = line(solver, most)?;
        let code = line.split(';').next().unwrap_or_default();
        open = (open + code.matches('(').count()).saturating_sub(code.matches(')').count());
        text.extend([code.trim_end(), "\n"]);
    }
    Ok(text)
}

/// From `((name value) ...)`.
fn values(text: &str, script: &Script) -> Option<Vec<Bits>> {
    // rsmt2's parser panics on text that is not ASCII.
    text.is_ascii().then_some(())?;
    let answers: Vec<((), String)> = SmtParser::of_str(text).get_values(AsText, ()).ok()?;
    (answers.len() == script.leaves.len()).then_some(())?;
    answers.iter().zip(&script.leaves).map(|((_, value), (.., width))| parse_value(value, *width)).collect()
}

#[derive(Clone, Copy)]
struct AsText;

impl ExprParser<(), (), &str> for AsText {
    fn parse_expr(self, _: &str, (): ()) -> SmtRes<()> {
        Ok(())
    }
}

impl ValueParser<String, &str> for AsText {
    fn parse_value(self, text: &str) -> SmtRes<String> {
        Ok(text.into())
    }
}
