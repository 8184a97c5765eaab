//! Reads `.graph` rules. `docs/graph-format.md` describes the format.

mod lower;
mod parse;

use super::{Content, Pair};
use crate::source::{Diagnostic, Source};
use rustc_hash::FxHashSet;
use std::sync::Arc;

/// Whether `text` starts as a `.graph` file does.
pub fn recognises(text: &str) -> bool {
    parse::starts_with_rule(text)
}

pub fn pairs(source: &Arc<Source>) -> Result<Vec<Pair>, Diagnostic> {
    let rules = parse::rules(source.text())?;
    let (mut pairs, mut names) = (Vec::new(), FxHashSet::default());
    for rule in &rules {
        if !names.insert(rule.name.text) {
            return Err(Diagnostic::new(rule.name.span, format!("there is already a rule `{}`", rule.name.text)));
        }
        let content = Content::Rule(lower::rule(source, rule)?.into());
        pairs.push(Pair::new(source.name(), rule.name.text, content));
    }
    Ok(pairs)
}
