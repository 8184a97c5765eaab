//! Reads and writes rules, as `.graph` text or as JSON. `docs/graph-format.md` describes both.

mod internal;
mod json;
mod lower;
mod parse;
mod print;
mod raise;
mod sizes;
mod syntax;

pub use print::spelled;

use super::tokens::Parsed;
use super::{BadInput, Content, Options, Pair, Pairs, REVERSED};
use crate::builder::Failure;
use crate::graph::Graph;
use crate::graph::pair::{Instance, Rule, Sizes};
use crate::source::{Diagnostic, Source, Span};
use internal::{Conversion, FORMAT, Stored};
use rustc_hash::FxHashSet;
use std::sync::Arc;
use syntax::Document;

#[derive(Clone, Copy, clap::ValueEnum)]
pub enum Notation {
    Graph,
    Json,
}

fn fail<T>(span: Span, message: impl Into<String>) -> Parsed<T> {
    Err(Diagnostic::new(span, message))
}

/// Whether `text` starts as a file of rules does.
pub fn recognises(text: &str) -> bool {
    json::recognises(text) || parse::starts_a_document(text)
}

pub fn within(source: &Arc<Source>, options: &Options) -> Result<Pairs, BadInput> {
    let read = with_document(source, |document| pairs(source, document, options));
    let mut pairs = Vec::new();
    for pair in read.map_err(|error| BadInput::at(source, &error))? {
        let content = if options.both_ways { reversed(&pair.content) } else { None };
        let reversed = content.map(|content| Pair { step: Some(REVERSED.into()), content, ..pair.clone() });
        pairs.extend([pair].into_iter().chain(reversed));
    }
    Ok(Pairs { pairs, ..Pairs::default() })
}

fn with_document<T>(source: &Source, then: impl FnOnce(Document) -> Parsed<T>) -> Parsed<T> {
    match json::recognises(source.text()) {
        true => json::read(source.text(), then),
        false => parse::document(source.text()).and_then(then),
    }
}

/// Writes pairs of any dialect as rules that get the same verdicts.
pub fn write(pairs: &[Pair], notation: Notation) -> Result<String, String> {
    let document = raise::document(pairs)?;
    Ok(match notation {
        Notation::Graph => document.to_string(),
        Notation::Json => json::write(&document),
    })
}

fn reversed(content: &Content) -> Option<Content> {
    let exchanged = |all: &[[Graph; 2]]| all.iter().map(|[a, b]| [b.clone(), a.clone()]).collect::<Vec<_>>();
    match content {
        Content::Function(variants) => Some(Content::Function(exchanged(variants).into())),
        Content::Rule(rule) => {
            let (instances, written) = (rule.instances.clone(), rule.written.clone());
            Some(Content::Rule(Rule { instances, graphs: exchanged(&rule.graphs), written }.into()))
        }
        Content::Identical(_) | Content::Module(_) | Content::Unsupported(_) => None,
    }
}

fn pairs(source: &Arc<Source>, document: Document, options: &Options) -> Parsed<Vec<Pair>> {
    let (mut pairs, mut names, mut claims) = (Vec::<Pair>::new(), FxHashSet::default(), Vec::new());
    lower::check_macros(&document.macros)?;
    for (position, rule) in document.rules.iter().enumerate() {
        if !names.insert(&rule.name.text) {
            return fail(rule.name.span, format!("there is already a rule `{}`", rule.name.text));
        }
        let function = rule.name.shown();
        if !options.wants(function) {
            continue;
        }
        let mut conversion = rule.converted.as_ref().map(internal::read::<Conversion>).transpose()?;
        let content = content(source, &document, position, conversion.as_mut())?;
        let Conversion { block, step, continues, premises, location, .. } = conversion.unwrap_or_default();
        match (pairs.last_mut().map(|last| &mut last.content), &content) {
            (Some(Content::Function(earlier)), Content::Function(more)) if continues => {
                *earlier = earlier.iter().chain(more.iter()).cloned().collect()
            }
            _ => {
                claims.push(Vec::load(premises));
                let location = Stored::load(location);
                pairs.push(Pair { block, step, location, ..Pair::new(source.name(), function, content) });
            }
        }
    }
    for (at, claims) in claims.iter().enumerate() {
        pairs[at].premises = super::premises::restore(&pairs[at], claims, &pairs);
    }
    Ok(pairs)
}

fn content(
    source: &Arc<Source>,
    document: &Document,
    position: usize,
    mut conversion: Option<&mut Conversion>,
) -> Parsed<Content> {
    let rule = &document.rules[position];
    if let Some(reason) = &rule.unsupported {
        return Ok(Content::Unsupported(reason.clone()));
    }
    if let Some(change) =
        conversion.as_mut().and_then(|it| it.module.take()).filter(|_| rule.sides.iter().all(raise::is_empty))
    {
        return Ok(Content::Module(Stored::load(change)));
    }
    let context = lower::Context {
        source,
        macros: &document.macros,
        may_use_internals: conversion.as_ref().is_some_and(|conversion| conversion.format == FORMAT),
    };
    let (mut instances, mut graphs) = (Vec::new(), Vec::new());
    for sizes in sizes::all(rule)? {
        match lower::rule(context, rule, &sizes) {
            Ok(None) => {}
            Ok(Some((pair, precondition))) => {
                instances.push(Instance { sizes, precondition });
                graphs.push(pair);
            }
            Err(Failure::Unsupported(span, what)) => return Ok(Content::unsupported(source, span, &what)),
            Err(Failure::Invalid(error)) if sizes.0.is_empty() => return Err(error),
            Err(Failure::Invalid(error)) => return Err(at_sizes(context, rule, &sizes, error)),
        }
    }
    Ok(match conversion {
        // A precondition makes it a rule again, which must apply to something.
        Some(Conversion { alike, .. }) if matches!(&instances[..], [it] if it.precondition == 0 && it.sizes.0.is_empty()) => {
            match alike {
                Some(assumptions) if rule.sides.iter().all(raise::is_empty) => Content::Identical(assumptions.clone()),
                _ => Content::Function(graphs.into()),
            }
        }
        _ => Content::Rule(Rule { instances, graphs, written: (source.clone(), position) }.into()),
    })
}

/// A size at which a rule is ill-typed is never passed over in silence. If others are fine, the error says what to do.
fn at_sizes(context: lower::Context, rule: &syntax::Rule, sizes: &Sizes, error: Diagnostic) -> Diagnostic {
    let others = sizes::all(rule).unwrap_or_default();
    let some_fit = others.iter().any(|other| matches!(lower::rule(context, rule, other), Ok(Some(_))));
    let advice = if some_fit { "; leave such sizes out with `for` or `require`" } else { "" };
    Diagnostic::new(error.span, format!("at {sizes}: {}{advice}", error.message))
}
