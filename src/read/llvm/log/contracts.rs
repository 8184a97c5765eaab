//! Picks out the text from which the contracts of a step are proposed, so that most steps parse nothing more.

use super::dump::{Dump, Extent};
use super::excerpt::{self, Bodies};
use super::step::Link;
use crate::read::llvm::contracts::{Contracts, Linkage, propose};
use crate::read::llvm::{lexer, mentions, parse};
use rustc_hash::FxHashSet;
use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

#[derive(Default)]
pub struct Candidates {
    /// As they are spelled.
    functions: Vec<(String, Linkage)>,
    /// Their old definitions; and their new ones, with those of their callers.
    texts: [String; 2],
}

impl Candidates {
    pub fn may_arise_from(link: &Link) -> bool {
        let texts = link.dumps.each_ref().map(|dump| dump.entity(&link.function).unwrap_or_default());
        link.header.is_across_functions()
            && texts[0] != texts[1]
            && (link.header.is_on_module() || may_be_reshaped(texts))
    }

    /// `latest` has each function as the step leaves it, and `bodies` as it was.
    pub fn of(changed: &[&Link], bodies: &Bodies, latest: &BTreeMap<&str, &Rc<Dump>>) -> Self {
        let mut suspects = BTreeSet::new();
        for link in changed {
            suspects.insert(&*link.function);
            suspects.extend(
                excerpt::callees(&link.dumps[1], &link.function).into_iter().filter(|_| link.header.is_on_module()),
            );
        }
        suspects.retain(|name| {
            let texts = bodies
                .get(*name)
                .and_then(|dump| dump.entity(name))
                .zip(latest.get(name).and_then(|it| it.entity(name)));
            texts.is_some_and(|(old, new)| may_be_reshaped([old, new]) || ignores_something(new))
        });
        let (mut found, mut needed) = (Self::default(), FxHashSet::default());
        for name in suspects {
            let (Some(old), Some(new)) = (bodies.get(name), latest.get(name)) else { continue };
            let dumps = [&**old, &**new];
            if dumps.iter().all(|dump| matches!(dump.extent, Extent::Module | Extent::Excerpt)) {
                let is_only_called = dumps.iter().all(|dump| excerpt::is_only_called(dump, name));
                let is_exact = dumps.iter().all(|dump| excerpt::is_exact(dump, name));
                found.functions.push((name.into(), Linkage { is_only_called, is_exact }));
                found.texts[0].extend(old.entity(name));
                needed.insert(name);
            }
        }
        for (name, dump) in latest.iter().filter(|_| !needed.is_empty()) {
            let text = dump.entity(name).unwrap_or_default();
            found.texts[1].extend(mentions::symbols(text).any(|(name, _)| needed.contains(name)).then_some(text));
        }
        found
    }

    /// A text that cannot be parsed gives none, and is reported by its own pair.
    pub fn contracts(&self) -> Contracts<'_> {
        let names: Vec<_> = self.functions.iter().map(|(name, linkage)| (lexer::name(&name[1..]), *linkage)).collect();
        match self.texts.each_ref().map(|text| parse::module(text)) {
            [Ok(old), Ok(new)] => propose([&old, &new], &names),
            _ => Contracts::default(),
        }
    }
}

/// The line that starts a definition, and the rest.
fn head_and_body(text: &str) -> (&str, &str) {
    let start = if text.starts_with("define") { 0 } else { text.find("\ndefine").map_or(0, |at| at + 1) };
    text[start..].split_once('\n').unwrap_or_default()
}

/// A pointer may also be replaced by one that is loaded through it.
fn may_be_reshaped([old, new]: [&str; 2]) -> bool {
    let heads = [old, new].map(|text| head_and_body(text).0);
    let loads = |text: &str| text.matches(" = load ").count();
    heads[0] != heads[1] && (outline(heads[0]) != outline(heads[1]) || loads(new) < loads(old))
}

/// Whether it gives a result, and the first word of each parameter. That tells nearly any two signatures apart.
fn outline(head: &str) -> (bool, Vec<&str>) {
    let name = mentions::mentions(head).find(|at| head[at.start..].starts_with('@')).unwrap_or_default();
    let (start, rest) = (&head[..name.start], head[name.end..].trim_start_matches('('));
    let mut depth = 0;
    let ends_parameter = |c: char| {
        depth += i32::from(matches!(c, '(' | '{' | '<')) - i32::from(matches!(c, ')' | '}' | '>'));
        c == ',' && depth == 0
    };
    let firsts = rest.split(ends_parameter).filter_map(|it| it.split_whitespace().next());
    (start.ends_with(" void "), firsts.filter(|it| !it.starts_with(')')).collect())
}

/// Whether a definition leaves a parameter unused, or may return something that it has not computed.
fn ignores_something(text: &str) -> bool {
    let (head, body) = head_and_body(text);
    let mut results =
        body.lines().filter(|line| line.starts_with("  ret ") && !line.starts_with("  ret void")).peekable();
    let is_last_word = |at: &std::ops::Range<usize>| head[at.end..].starts_with([',', ')']);
    let mut unused: Vec<_> =
        mentions::mentions(head).filter(is_last_word).map(|at| &head[at]).filter(|it| it.starts_with('%')).collect();
    for line in body.lines().filter(|line| !excerpt::is_debug(line)) {
        if unused.is_empty() {
            break;
        }
        mentions::mentions(line).for_each(|at| unused.retain(|name| *name != &line[at.clone()]));
    }
    !unused.is_empty()
        || results.peek().is_some() && results.all(|line| !line.contains('%') || line.starts_with("  ret {"))
}
