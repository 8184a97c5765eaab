//! Any SMT-LIB solver, as a child process that answers one query.

use super::Reply;
use crate::term::smtlib::{Script, parse_value};
use rsmt2::parse::{ExprParser, ValueParser};
use rsmt2::{SmtConf, SmtRes};
use std::io::Write;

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
    Ok(match solver.check_sat_or_unk()? {
        None => Reply::Failed(format!("`{}` answered `unknown`", command[0])),
        Some(false) => Reply::Unsatisfiable,
        Some(true) if script.leaves.is_empty() => Reply::Satisfiable(Vec::new()),
        Some(true) => {
            let answers: Vec<((), String)> =
                solver.get_values(script.leaves.iter().map(|(_, name, _)| name.as_str()))?;
            let values =
                script.leaves.iter().enumerate().map(|(at, (.., width))| parse_value(&answers.get(at)?.1, *width));
            Reply::Satisfiable(values.collect::<Option<_>>().ok_or("its model could not be read")?)
        }
    })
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
