//! Any SMT-LIB solver, as a child process that answers one query.

use super::Reply;
use crate::bits::Bits;
use crate::term::smtlib::{Script, parse_value};
use rsmt2::parse::{ExprParser, SmtParser, ValueParser};
use rsmt2::{SmtConf, SmtRes};
use std::io::{BufRead, BufReader, Read, Write};

/// In bytes. With it, a solver that never ends its line does not use up the memory.
const MAX_ANSWER_LENGTH: u64 = 1 << 12;

pub fn check(command: &[String], script: &Script) -> Reply {
    converse(command, script).unwrap_or_else(|error| {
        Reply::Failed(format!("`{}` failed: {}", command[0], error.to_string().lines().next().unwrap_or_default()))
    })
}

fn converse(command: &[String], script: &Script) -> SmtRes<Reply> {
    // Of rsmt2's styles only Yices adds no arguments. It never reads a solver's standard error, which would fill up.
    let mut configuration = SmtConf::yices_2("sh");
    for word in ["-c", "exec \"$@\" 2>/dev/null", "sh"].into_iter().chain(command.iter().map(String::as_str)) {
        configuration.option(word);
    }
    let mut solver = configuration.spawn(AsText)?;
    write!(solver, "(set-option :produce-models true)\n(set-logic {})\n{}", script.logic, script.text)?;
    writeln!(solver, "(check-sat)")?;
    solver.flush()?;
    let mut solver = BufReader::new(solver);
    Ok(match answer(&mut solver)?.as_str() {
        "unsat" => Reply::Unsatisfiable,
        "sat" if script.leaves.is_empty() => Reply::Satisfiable(Vec::new()),
        "sat" => {
            let names: Vec<_> = script.leaves.iter().map(|(_, name, _)| name.as_str()).collect();
            writeln!(solver.get_mut(), "(get-value ({}))", names.join(" "))?;
            solver.get_mut().flush()?;
            Reply::Satisfiable(values(&mut solver, script).ok_or("its model could not be read")?)
        }
        other => Reply::Failed(format!("`{}` answered `{other:.200}`", command[0])),
    })
}

/// The first line that says something. rsmt2's own reader takes any text that starts with `unsat` for a proof.
fn answer(solver: &mut impl BufRead) -> SmtRes<String> {
    for line in solver.take(MAX_ANSWER_LENGTH).split(b'\n') {
        let line = String::from_utf8_lossy(&line?).trim().to_string();
        if !line.is_empty() && !line.starts_with(';') && line != "success" {
            return Ok(line);
        }
    }
    Err("it ended without an answer".into())
}

fn values(solver: &mut impl BufRead, script: &Script) -> Option<Vec<Bits>> {
    let (mut text, mut open) = (String::new(), 0);
    while open > 0 || text.trim().is_empty() {
        // rsmt2's parser panics on text that is not ASCII.
        let line = solver.lines().next()?.ok().filter(|line| line.is_ascii())?;
        open = (open + line.matches('(').count()).checked_sub(line.matches(')').count())?;
        text.extend([&line, "\n"]);
    }
    let answers: Vec<((), String)> = SmtParser::of_str(&text).get_values(AsText, ()).ok()?;
    script.leaves.iter().enumerate().map(|(at, (.., width))| parse_value(&answers.get(at)?.1, *width)).collect()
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
