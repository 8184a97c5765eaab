//! The library as `refines ops` shows it.

use super::custom::CUSTOM;
use super::{Definition, Entry, FILES, Library};
use crate::sexp::Sexp;
use std::collections::BTreeSet;

/// A form, and the text that it stands in.
type Found = (Sexp<'static>, &'static str);

impl<T> Entry<T> {
    fn form(&self) -> Option<Found> {
        let text = FILES[self.file].1;
        Some((Sexp::parse(text, self.offset).ok()?, text))
    }
}

fn custom_form(start: usize) -> Option<Found> {
    let text = CUSTOM.get()?.text();
    Some((Sexp::parse(text, start).ok()?, text))
}

/// The form with the comment above it.
fn quote((form, text): &Found) -> String {
    let above = text[..form.span.range().start].lines().rev().take_while(|line| line.starts_with(';'));
    let mut lines: Vec<_> = above.collect();
    lines.reverse();
    lines.into_iter().chain(text[form.span.range()].lines()).map(|line| format!("{line}\n")).collect()
}

impl Library {
    fn form(&self, name: &str) -> Option<Found> {
        let custom = || custom_form(CUSTOM.get()?.forms.get(name)?.range().start);
        custom().or_else(|| self.operations.get(name)?.form()).or_else(|| self.aliases.get(name)?.form())
    }

    /// A line for each operation whose name starts with `prefix`: its parameters and result, or what it is an alias of.
    pub fn list(&self, prefix: &str) -> String {
        let custom = CUSTOM.get().into_iter().flat_map(|custom| custom.forms.keys());
        let names: BTreeSet<_> = self.operations.keys().chain(self.aliases.keys()).chain(custom).collect();
        let line = |name: &&str| {
            let (form, text) = self.form(name)?;
            let (head, parts) = form.form()?;
            let words = parts[1..].iter().take(2).flat_map(|part| text[part.span.range()].split_whitespace());
            Some(format!("{name} {}{}\n", if head == "alias" { "= " } else { "" }, words.collect::<Vec<_>>().join(" ")))
        };
        names.into_iter().filter(|name| name.starts_with(prefix)).filter_map(line).collect()
    }

    /// The definition of an operation, and of the helpers and composites that it uses.
    pub fn describe(&self, name: &str) -> Option<String> {
        let definition = self.operation(name)?;
        let mut forms = vec![self.form(name)?];
        forms.extend(self.form(definition.name).filter(|_| name != definition.name));
        let clauses = [&definition.lets, &definition.values, &definition.poison, &definition.build];
        for head in definition.operators(clauses.into_iter().flatten().chain(&definition.ub).rev().collect()) {
            let is_part = || definition.is_composite() && self.operation(head).is_some_and(Definition::is_composite);
            forms.extend(match self.helper(head, definition.is_custom) {
                Some(helper) if helper.is_custom => custom_form(helper.span.range().start),
                Some(_) => self.helpers[head].form(),
                None => self.form(head).filter(|_| head != definition.name && is_part()),
            });
        }
        Some(forms.iter().map(quote).collect::<Vec<_>>().join("\n"))
    }
}
