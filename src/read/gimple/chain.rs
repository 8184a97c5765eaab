//! Checks that the dumps of a series follow each function from the front end to code generation.
//!
//! Each step starts from the dump with which the last one ended, so a dump that is lost in the middle only makes a step
//! longer. What can break is either end, and the set of functions.

use super::program::{Code, Program};
use super::series::{AFTER_IPA, FIRST_PASS, History};
use derive_more::Display;
use indexmap::IndexMap;

const LAST_PASS: &str = "optimized";
/// The last dump before the interprocedural passes that every function has.
const BEFORE_IPA: &str = "release_ssa";
/// The start of the symbol of a C++ thunk, which adjusts `this` and jumps.
const THUNK: &str = "_ZT";

pub type Histories = IndexMap<String, History>;

/// A part of a compilation that the dumps do not show.
#[derive(Display, PartialEq, Eq, Hash)]
pub enum Break {
    #[display("the passes before `{_0}`")]
    Start(String),
    #[display("the passes after `{_0}`")]
    End(String),
    #[display("the pass `{_0}`")]
    Skipped(&'static str),
    #[display("any pass")]
    Absent,
}

/// Where a function comes from.
pub enum Birth {
    FrontEnd,
    /// A clone, a part or a thunk, which an interprocedural pass makes.
    Made,
    /// The dumps start too late to tell.
    Unseen,
}

/// `passes` are those that have dumps.
pub fn birth(function: &str, history: &History, passes: &[&str]) -> Birth {
    match &*history[0].0.pass {
        FIRST_PASS => Birth::FrontEnd,
        AFTER_IPA if passes.contains(&FIRST_PASS) && passes.contains(&BEFORE_IPA) => Birth::Made,
        _ if function.contains('.') || function.starts_with(THUNK) => Birth::Made,
        _ => Birth::Unseen,
    }
}

/// Each break, with the function that has it. `passes` are those that have dumps, in order, and `is_whole` says that every
/// pass was asked for one.
pub fn breaks<'a>(
    histories: &'a Histories,
    passes: &[&str],
    program: &'a Program,
    is_whole: bool,
) -> Vec<(Break, &'a str)> {
    let mut found = Vec::new();
    for (function, history) in histories {
        let has = |pass| history.iter().any(|(name, _)| name.pass == pass);
        let (first, last) = (&history[0].0.pass, &history[history.len() - 1].0.pass);
        match birth(function, history, passes) {
            Birth::Unseen => {
                found.push((Break::Start(first.clone()), &**function));
            }
            Birth::FrontEnd if is_whole && has(LAST_PASS) => {
                let skipped = [BEFORE_IPA, AFTER_IPA].into_iter().filter(|pass| !has(pass));
                found.extend(skipped.map(|pass| (Break::Skipped(pass), &**function)));
            }
            _ => {}
        }
        // The interprocedural passes remove what is inlined, unreachable or made an alias. No later pass removes a function.
        let may_be_gone = match program.release {
            Some(_) => program.code.iter().all(|code| !code.symbols.contains(function) || is_finished(code, histories)),
            None => passes.contains(&LAST_PASS),
        };
        if !has(LAST_PASS) && (has(AFTER_IPA) || !may_be_gone) {
            found.push((Break::End(last.clone()), function));
        }
    }
    let lost = undumped(histories, program).filter(|code| is_compiled(code));
    found.extend(lost.map(|code| (Break::Absent, &*code.symbols[0])));
    found
}

/// Whether the object file has a function that was never GIMPLE: one in a top-level `asm`, or a thunk.
pub fn has_assembly(histories: &Histories, program: &Program) -> bool {
    undumped(histories, program).any(|code| !is_compiled(code))
}

fn undumped<'a>(histories: &Histories, program: &'a Program) -> impl Iterator<Item = &'a Code> {
    program.code.iter().filter(|code| code.symbols.iter().all(|symbol| !histories.contains_key(whole_function(symbol))))
}

fn is_compiled(code: &Code) -> bool {
    code.is_described && !code.symbols.iter().all(|symbol| symbol.starts_with(THUNK))
}

/// Whether the last dump has it, under one of its names.
fn is_finished(code: &Code, histories: &Histories) -> bool {
    let mut dumps = code.symbols.iter().filter_map(|symbol| histories.get(symbol)).flatten();
    dumps.any(|(name, _)| name.pass == LAST_PASS)
}

/// Code generation moves the blocks of `f` that seldom run to `f.cold`.
fn whole_function(symbol: &str) -> &str {
    symbol.split(".cold").next().unwrap_or(symbol)
}
