//! Guesses which parameters of a function with a new signature stand for each of the old ones.

use super::sites::{byte_offset, is_plain_load};
use super::{Argument, Part, instructions, values};
use crate::read::llvm::syntax::{Function, Instruction, Parameter, Value, ValueKind};

/// What it costs to drop a parameter, for each use other than passing it on.
const LOST_USE: usize = 100;
/// The table has an entry for each pair of an old and a new parameter.
const MAX_PARAMETERS: usize = 256;

/// How a body uses a parameter.
struct Usage<'a> {
    /// How many it has. A promoted argument has none.
    attributes: usize,
    uses: usize,
    /// As an argument or as the result, where it may be dead too.
    passed_on: usize,
    /// What is loaded through it, by offset.
    parts: Vec<Part<'a>>,
    /// It goes into nothing but those loads, their addresses, and calls, which may be of the function itself.
    is_only_loaded: bool,
}

fn is_named(value: &Value, name: &str) -> bool {
    matches!(&value.kind, ValueKind::Local(own) if own == name)
}

impl<'a> Usage<'a> {
    fn of(function: &Function<'a>, parameter: &Parameter<'a>) -> Self {
        let name = &*parameter.name;
        let count = |it: &Instruction| values(it).filter(|value| is_named(value, name)).count();
        let passes_on = |it: &&Instruction| it.call.is_some() || it.opcode == "ret";
        let steps = instructions(function).filter_map(|it| {
            let (_, offset) = byte_offset(it).filter(|(base, _)| is_named(base, name))?;
            Some((&**it.name.as_ref()?, offset))
        });
        let pointers: Vec<_> = steps.chain([(name, "0")]).collect();
        let part = |load: &Instruction<'a>| {
            let &(_, offset) = pointers.iter().find(|(name, _)| is_named(&load.operands[0], name))?;
            Some(Part { offset, ty: load.ty.clone()? })
        };
        let mut parts: Vec<_> = instructions(function).filter(|it| is_plain_load(it)).filter_map(part).collect();
        parts.sort_by_key(|part| part.offset.parse::<i64>().ok());
        parts.dedup();
        let (uses, passed_on) =
            (instructions(function).map(count), instructions(function).filter(passes_on).map(count));
        let is_other_use = |it: &Instruction| count(it) > 0 && !matches!(it.opcode, "load" | "getelementptr" | "call");
        let is_only_loaded = !instructions(function).any(is_other_use);
        Self {
            is_only_loaded,
            attributes: parameter.attributes.len(),
            uses: uses.sum(),
            passed_on: passed_on.sum(),
            parts,
        }
    }
}

/// The choice that keeps the order and the types, and leaves each parameter most nearly with the uses that it had.
pub fn align<'a>(old: &Function<'a>, new: &Function<'a>) -> Option<Vec<Argument<'a>>> {
    (old.parameters.len().max(new.parameters.len()) <= MAX_PARAMETERS).then_some(())?;
    let [olds, news] = [old, new].map(|it| it.parameters.iter().map(|own| Usage::of(it, own)).collect::<Vec<_>>());
    let types = &new.signature.parameters;
    // By how many of the new parameters the old ones so far account for: the least cost, and the choices.
    let mut best: Vec<Option<(usize, Vec<Argument>)>> = vec![None; types.len() + 1];
    best[0] = Some((0, Vec::new()));
    for (usage, ty) in olds.iter().zip(&old.signature.parameters) {
        let mut next = vec![None; best.len()];
        for (at, (cost, chosen)) in best.iter().enumerate().filter_map(|(at, it)| Some((at, it.as_ref()?))) {
            let mut offer = |taken: usize, extra: usize, argument: Argument<'a>| {
                if next[at + taken].as_ref().is_none_or(|(least, _)| cost + extra < *least) {
                    next[at + taken] = Some((cost + extra, [&chosen[..], &[argument]].concat()));
                }
            };
            offer(0, LOST_USE * (usage.uses - usage.passed_on) + usage.passed_on, Argument::Dropped);
            if types.get(at) == Some(ty) {
                let is_used_alike = usage.parts == news[at].parts;
                let is_alike = is_used_alike && usage.attributes == news[at].attributes;
                offer(1, 2 * usage.uses.abs_diff(news[at].uses) + 3 * usize::from(!is_alike), Argument::Kept);
            }
            let count = usage.parts.len();
            if count > 0
                && usage.is_only_loaded
                && usage.parts.iter().map(|part| &part.ty).eq(types[at..].iter().take(count))
            {
                offer(count, 2, Argument::Loaded(usage.parts.clone()));
            }
        }
        best = next;
    }
    best.pop()?.map(|(_, chosen)| chosen)
}
