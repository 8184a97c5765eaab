//! GCC's GIMPLE, from the dumps of its passes. `docs/gimple.md` says how it is read.

mod attributes;
mod chain;
mod dump;
mod dwarf;
mod flags;
mod inert;
mod limits;
mod lines;
mod lower;
mod object;
mod parse;
mod program;
mod series;
mod steps;
mod syntax;
mod types;
mod unit;

pub use dump::recognises;
pub use program::Program;
pub use series::{DumpName, Origin, Series};

use super::{BadInput, Content, Options, Pair, Pairs, REVERSED, Unpaired};
use crate::source::Source;
use crate::verdict::GimpleDoubt;
use dump::Body;
use lower::Between;
use std::sync::Arc;
use syntax::Function;
use unit::Unit;

fn bodies(source: &Arc<Source>) -> Result<Vec<Body>, BadInput> {
    dump::bodies(source).map_err(|error| BadInput::at(source, &error))
}

/// The pairs of a file that holds `src` and `tgt` functions.
pub fn within(source: &Arc<Source>, options: &Options) -> Result<Pairs, BadInput> {
    let all = bodies(source)?;
    let prefixes = options.prefixes.clone().unwrap_or_else(|| ["src".into(), "tgt".into()]);
    Ok(paired([&all, &all], &prefixes, options))
}

pub fn between(sources: [&Arc<Source>; 2], options: &Options) -> Result<Pairs, BadInput> {
    if let Some(other) = sources.iter().find(|source| !recognises(source.text())) {
        return Err(BadInput(format!("error: {} holds no GIMPLE function, but the other side does\n", other.name())));
    }
    Ok(paired([&bodies(sources[0])?, &bodies(sources[1])?], &options.prefixes.clone().unwrap_or_default(), options))
}

/// Pairs the functions whose names are the same but for the prefixes.
fn paired(sides: [&[Body]; 2], prefixes: &[String; 2], options: &Options) -> Pairs {
    let mut unit = Unit::new(options.gcc.clone(), sides.into_iter().flatten());
    unit.note_owners(sides.into_iter().flatten());
    let mut found = Pairs::default();
    for (side, body) in [0, 1].into_iter().flat_map(|side| sides[side].iter().map(move |body| (side, body))) {
        let Some(rest) = body.name.strip_prefix(&prefixes[side]).filter(|_| options.wants(&body.name)) else {
            continue;
        };
        let (file, function) = (body.source.name().to_string(), body.name.clone());
        match sides[1 - side].iter().find(|other| other.name.strip_prefix(&prefixes[1 - side]) == Some(rest)) {
            None => found.unpaired.push(Unpaired { file, function, is_in_before: side == 0 }),
            Some(after) if side == 0 => {
                let pair = |step, bodies| {
                    let is_ambiguous = sides[1].iter().filter(|other| other.name == after.name).count() > 1;
                    let relation = if is_ambiguous { Relation::Unrelated(NAMESAKES) } else { Relation::Plain };
                    let content = content(&unit, bodies, Between::AnyDumps, |_| relation.clone());
                    Pair { function: function.clone(), ..pair_of(&file, step, bodies, content) }
                };
                found.pairs.push(pair(None, [body, after]));
                found.pairs.extend(options.both_ways.then(|| pair(Some(REVERSED.into()), [after, body])));
            }
            Some(_) => {}
        }
    }
    found
}

/// Why a function is not checked.
const NAMESAKES: &str = "one dump has two functions of this name, so the sides cannot be paired";

/// A result cites lines of the two dumps, so the pair keeps them.
fn pair_of<C>(file: &str, step: Option<String>, bodies: [&Body; 2], content: C) -> Pair<C> {
    Pair { step, dumps: bodies.map(|body| body.source.clone()).into(), ..Pair::new(file, &bodies[0].name, content) }
}

/// How far two dumps of a function are a pair.
#[derive(Clone)]
enum Relation {
    Plain,
    /// A mismatch may be excused, for this reason.
    Doubted(GimpleDoubt),
    /// Not at all, for this reason.
    Unrelated(&'static str),
}

fn content(
    unit: &Unit,
    bodies: [&Body; 2],
    between: Between,
    relation: impl Fn([&Function; 2]) -> Relation,
) -> Content {
    let lowered = || {
        let [before, after] = [0, 1].map(|side| parse::function(bodies[side], &unit.program).map_err(|it| (side, it)));
        let functions = [&before?, &after?];
        let doubt = match relation(functions) {
            Relation::Plain => None,
            Relation::Doubted(why) => Some(why.into()),
            Relation::Unrelated(why) => return Ok(Content::Unsupported(why.into())),
        };
        let mut graphs = lower::pair(unit, functions, bodies.map(|body| &body.source), between)?;
        graphs[0].doubts.extend(doubt);
        Ok(Content::Function([graphs].into()))
    };
    lowered().unwrap_or_else(|(side, what): lower::Refusal| {
        Content::unsupported(&bodies[side].source, what.span, &what.message)
    })
}
