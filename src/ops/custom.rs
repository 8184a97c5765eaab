//! Encodings from the user's files. Unlike the built-in ones they are all parsed at once, and may be laid out freely.

use super::definition::{alias_target, expected};
use super::{Definition, Helper, Library};
use crate::sexp::Sexp;
use crate::source::{Diagnostic, Source, Span};
use indexmap::IndexMap;
use std::sync::OnceLock;

pub(super) static CUSTOM: OnceLock<Custom> = OnceLock::new();

#[derive(Default)]
pub struct Custom {
    /// All the files, end to end, so that a span also says which file it is in.
    text: &'static str,
    files: Vec<(usize, Source)>,
    pub(super) operations: IndexMap<&'static str, Definition>,
    pub(super) helpers: IndexMap<&'static str, Helper>,
    pub(super) aliases: IndexMap<&'static str, &'static str>,
    /// The form that defines each operation or alias.
    pub(super) forms: IndexMap<&'static str, Span>,
}

impl Custom {
    /// Adds these files to the library for the rest of the process. An error is rendered.
    pub fn install(files: Vec<Source>) -> Result<&'static Self, String> {
        CUSTOM.set(Self::parse(files)?).map_err(|_| "error: encodings can be added only once\n")?;
        Ok(CUSTOM.get().expect("it has been set"))
    }

    /// The text is kept for the rest of the process, because definitions borrow it.
    pub fn parse(files: Vec<Source>) -> Result<Self, String> {
        let text = files.iter().map(Source::text).collect::<String>().leak();
        let mut custom = Self { text, ..Self::default() };
        let mut start = 0;
        for file in files {
            let (end, mark) = (start + file.text().len(), if file.text().starts_with('\u{feff}') { 3 } else { 0 });
            custom.files.push((start, file));
            custom.add_all(start + mark, end).map_err(|error| custom.render(&error))?;
            start = end;
        }
        Ok(custom)
    }

    pub fn text(&self) -> &'static str {
        self.text
    }

    pub fn operations(&self) -> impl Iterator<Item = (&Definition, Span)> {
        self.operations.iter().map(|(name, definition)| (definition, self.forms[name]))
    }

    /// The message, at its line of its file.
    pub fn render(&self, error: &Diagnostic) -> String {
        let range = error.span.range();
        let (start, file) = self.files.iter().rfind(|(start, _)| *start <= range.start).expect("the first starts at 0");
        file.render(&Diagnostic::new((range.start - start..range.end - start).into(), &error.message))
    }

    fn add_all(&mut self, mut at: usize, end: usize) -> Result<(), Diagnostic> {
        while !Sexp::is_blank(&self.text[at..end]) {
            let form = Sexp::parse(&self.text[..end], at)?;
            self.add(&form)?;
            at = form.span.range().end;
        }
        Ok(())
    }

    fn add(&mut self, form: &Sexp<'static>) -> Result<(), Diagnostic> {
        let twice = |name| Err(Diagnostic::new(form.span, format!("`{name}` is already defined")));
        let built_in = |name| Library::get().built_in(name);
        // No graph has a composite in it, so the user's files may define one anew and change the meaning of no node.
        let is_taken = |name| self.forms.contains_key(name) || built_in(name).is_some_and(|it| !it.is_composite());
        match form.form() {
            Some(("op", _)) => {
                let definition = Definition { is_custom: true, ..Definition::parse(form)? };
                if is_taken(definition.name) {
                    return twice(definition.name);
                }
                self.forms.insert(definition.name, form.span);
                self.operations.insert(definition.name, definition);
            }
            Some(("alias", [name, _])) if let Some(name) = name.atom() => {
                let target = alias_target(form)?;
                if is_taken(name) {
                    return twice(name);
                }
                if !is_taken(target) && built_in(target).is_none() {
                    return Err(Diagnostic::new(form.span, format!("there is no operation `{target}` before this")));
                }
                self.forms.insert(name, form.span);
                self.aliases.insert(name, self.aliases.get(target).copied().unwrap_or(target));
            }
            Some(("define", [head, ..])) if let Some((name, _)) = head.form() => {
                if self.helpers.insert(name, Helper { is_custom: true, ..Helper::parse(form)? }).is_some() {
                    return twice(name);
                }
            }
            _ => return Err(expected(form, "`(op ...)`, `(alias NAME OPERATION)` or `(define (NAME ...) BODY)`")),
        }
        Ok(())
    }
}
