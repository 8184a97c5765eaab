//! Makes new modules out of the text of others, for reproducers and for reduction. What is not edited stays as written.

mod cuts;
mod interface;

pub use cuts::{cuts, tidy};
pub use interface::{Interface, Shape};

use super::mentions::mentions;
use super::{lexer, parse};
use crate::graph::Graph;
use indexmap::IndexMap;
use rustc_hash::FxHashSet;
use std::ops::Range;

/// Pieces of a text, and what to put in their places. They do not overlap.
pub type Edit = Vec<(Range<usize>, String)>;

/// The two functions of a pair as `@src` and `@tgt`, with all that they refer to.
pub struct Joined {
    pub layout: Option<String>,
    pub triple: Option<String>,
    /// The text of each definition by its name, which has its sigil. The two functions come last.
    pub entities: IndexMap<String, String>,
}

pub const NAMES: [&str; 2] = ["@src", "@tgt"];

pub fn apply(text: &str, edit: &[(Range<usize>, String)]) -> String {
    let mut pieces: Vec<_> = edit.iter().collect();
    pieces.sort_by_key(|(range, _)| (range.start, range.end));
    let (mut edited, mut done) = (String::new(), 0);
    for (range, replacement) in pieces {
        if range.start >= done {
            edited.extend([&text[done..range.start], replacement]);
            done = range.end;
        }
    }
    edited + &text[done..]
}

/// `text` with each name that `new_name` gives another for replaced.
pub fn renamed(text: &str, new_name: impl Fn(&str) -> Option<String>) -> String {
    apply(text, &mentions(text).filter_map(|at| Some((at.clone(), new_name(&text[at])?))).collect::<Edit>())
}

/// A mention as one spelling of it, however it is quoted.
pub fn key(mention: &str) -> String {
    format!("{}{}", &mention[..1], lexer::name(&mention[1..]))
}

fn defined_name(entity: &str) -> Option<&str> {
    let is_function = entity.starts_with("define") || entity.starts_with("declare");
    let mut names = mentions(entity).filter(|at| at.start == 0 || is_function || entity.starts_with("attributes"));
    names.find(|at| !is_function || entity[at.start..].starts_with('@')).map(|at| &entity[at])
}

impl Joined {
    /// None unless the graphs were read from LLVM IR.
    pub fn of(graphs: &[Graph; 2]) -> Option<Self> {
        let mut joined = Self { layout: None, triple: None, entities: IndexMap::new() };
        let (mut functions, mut next_number) = (Vec::new(), 0);
        let is_one_module = graphs[0].source.text() == graphs[1].source.text();
        for (graph, new_name) in graphs.iter().zip(NAMES) {
            let text = graph.source.text();
            let module = parse::module(text).ok()?;
            joined.layout = joined.layout.or(module.layout.map(|(layout, _)| layout.into()));
            joined.triple = joined.triple.or(module.triple.map(Into::into));
            let inside =
                graph.inputs.first().map_or(graph.blocks[Graph::ENTRY].exit_span, |&input| graph.nodes[input].span);
            let function =
                &text[module.entities.iter().find(|span| span.range().contains(&inside.range().start))?.range()];
            // Groups and metadata of two modules have their numbers by chance.
            let shift = if is_one_module { 0 } else { next_number };
            let number = |name: &str| name.strip_prefix(['#', '!'])?.parse::<u64>().ok();
            next_number = mentions(text).filter_map(|at| number(&text[at])).max().unwrap_or(0).saturating_add(1);
            let own = |entity: &str| {
                renamed(&without_comdat(entity), |name| {
                    Some(format!("{}{}", &name[..1], number(name)?.saturating_add(shift)))
                })
            };
            let name = defined_name(function)?;
            functions
                .push((new_name.to_string(), own(&function.replacen(&format!("{name}("), &format!("{new_name}("), 1))));
            for entity in module.entities.iter().map(|span| own(&text[span.range()])) {
                if let Some(name) = defined_name(&entity).map(key).filter(|name| !NAMES.contains(&name.as_str())) {
                    joined.entities.entry(name).or_insert(entity);
                }
            }
        }
        joined.entities.extend(functions);
        joined.prune();
        Some(joined)
    }

    fn parse(text: &str) -> Option<Self> {
        let module = parse::module(text).ok()?;
        let entities = module.entities.iter().map(|span| &text[span.range()]);
        Some(Self {
            layout: module.layout.map(|(layout, _)| layout.into()),
            triple: module.triple.map(Into::into),
            entities: entities.filter_map(|entity| Some((key(defined_name(entity)?), entity.into()))).collect(),
        })
    }

    /// Drops what neither function needs.
    pub fn prune(&mut self) {
        let (mut needed, mut pending) = (FxHashSet::default(), NAMES.map(String::from).to_vec());
        while let Some(name) = pending.pop() {
            if let Some(text) = self.entities.get(&name).filter(|_| needed.insert(name.clone())) {
                pending.extend(mentions(text).map(|at| key(&text[at])));
            }
        }
        self.entities.retain(|name, _| needed.contains(name));
    }

    pub fn text(&self) -> String {
        let target = [("datalayout", &self.layout), ("triple", &self.triple)];
        let mut text: String = target
            .iter()
            .filter_map(|(what, value)| Some(format!("target {what} = \"{}\"\n", value.as_ref()?)))
            .collect();
        // A type must be defined before a constant of it is written.
        let rank = |name: &str| if NAMES.contains(&name) { 2 } else { "%@ #!".find(&name[..1]).unwrap_or(1) };
        let mut entities: Vec<_> = self.entities.iter().collect();
        entities.sort_by_key(|(name, _)| rank(name));
        let mut was_long = true;
        for (_, entity) in entities {
            let is_long = entity.contains('\n');
            text.extend([if (is_long || was_long) && !text.is_empty() { "\n" } else { "" }, entity, "\n"]);
            was_long = is_long;
        }
        text
    }
}

/// Only the linker reads it, and it names the function that is being renamed.
fn without_comdat(entity: &str) -> String {
    let (head, rest) = entity.split_at(entity.find('\n').unwrap_or(entity.len()));
    if !head.contains(" comdat") || head.contains("c\"") {
        return entity.into();
    }
    let pattern = regex_lite::Regex::new(r",? comdat\b(\([^)]*\))?").expect("the pattern is valid");
    format!("{}{rest}", pattern.replace(head, ""))
}
