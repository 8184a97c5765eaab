//! The attributes of a header, a declaration or a call that lowering does not consume, and how two sets of them differ.

use super::attributes::is_flag_or_convention;
use super::frame::BodyCopy;
use super::metadata::MetadataReader;
use super::treatments::{Class, Place, Treatment};
use super::{Outcome, allocators, unsupported};
use crate::read::llvm::Unit;
use crate::read::llvm::syntax::{Attribute, Function};
use std::collections::BTreeMap;

/// By their canonical text, which says where each stands.
#[derive(Clone, Default)]
pub struct Leftovers(BTreeMap<String, Treatment>);

const STACK_PROTECTORS: [&str; 3] = ["ssp", "sspstrong", "sspreq"];

pub(super) fn of_argument(text: &str, index: usize) -> String {
    format!("{text} (argument {})", index + 1)
}

impl Leftovers {
    pub fn insert(&mut self, text: impl Into<String>, treatment: Treatment) {
        self.0.insert(text.into(), treatment);
    }

    pub fn contains(&self, text: &str) -> bool {
        self.0.contains_key(text)
    }

    pub fn iter(&self) -> impl Iterator<Item = (&str, Treatment)> {
        self.0.iter().map(|(text, &treatment)| (&**text, treatment))
    }

    pub fn retain(&mut self, keeps: impl Fn(&str) -> bool) {
        self.0.retain(|text, _| keeps(text));
    }

    /// Those that `other` does not have.
    pub fn beyond<'s>(&'s self, other: &'s Self) -> impl Iterator<Item = (&'s str, Treatment)> {
        self.iter().filter(|(text, _)| !other.contains(text))
    }

    /// Leaves out what is true of the library function `name` whatever the file says.
    pub fn forget_facts_of(&mut self, name: &str) {
        let facts = allocators::inferred_attributes(name);
        self.retain(|text| facts.iter().all(|fact| fact != text));
    }

    /// An attribute that says several things is split, so that weakening it is only a dropping.
    fn add_function_attribute(&mut self, text: String, attribute: &Attribute, treatment: Treatment) {
        let words = || attribute.args.iter().flat_map(|arg| arg.trim_matches('"').split(','));
        match attribute.name {
            _ if treatment.class == Class::Promise && attribute.args == ["\"false\""] => {}
            "allockind" => words().for_each(|word| self.insert(format!("allockind(\"{word}\")"), treatment)),
            "uwtable" => {
                self.insert("uwtable(sync)", treatment);
                self.0.extend((attribute.args != ["sync"]).then(|| ("uwtable(async)".into(), treatment)));
            }
            name if let Some(level) = STACK_PROTECTORS.iter().position(|known| *known == name) => {
                STACK_PROTECTORS[..=level].iter().for_each(|&included| self.insert(included, treatment))
            }
            // A body needs each feature that it had, wherever it is inlined.
            "\"target-features\"" => {
                self.insert(text, Treatment::OPAQUE);
                let features = words().filter(|word| word.starts_with('+'));
                features.for_each(|word| self.insert(format!("\"target-features\"=\"{word}\""), treatment));
            }
            _ => self.insert(text, treatment),
        }
    }
}

impl<'a> Unit<'a> {
    /// `leading` are those before the result's type.
    pub(super) fn leftovers<'l>(
        &self,
        attributes: &[Attribute<'a>],
        leading: &'l [Attribute<'a>],
        arguments: impl Iterator<Item = &'l Vec<Attribute<'a>>>,
    ) -> Leftovers
    where
        'a: 'l,
    {
        let mut found = Leftovers::default();
        // LLVM reads a group that the file does not define as empty.
        for attribute in self.expanded(attributes).filter(|attribute| !attribute.name.starts_with('#')) {
            let treatment = Treatment::of(Place::Function, attribute.name);
            if treatment.is_left_over() {
                found.add_function_attribute(self.spell_attribute(attribute), attribute, treatment);
            }
        }
        let of_result = leading.iter().filter(|it| !is_flag_or_convention(it.name)).map(|it| (None, it));
        let of_arguments = arguments.enumerate().flat_map(|(at, list)| list.iter().map(move |it| (Some(at), it)));
        for (at, attribute) in of_result.chain(of_arguments) {
            let treatment = Treatment { follows_body: false, ..Treatment::of(Place::Value, attribute.name) };
            if treatment.is_left_over() {
                let text = self.spell_attribute(attribute);
                found.insert(at.map_or_else(|| format!("{text} (result)"), |at| of_argument(&text, at)), treatment);
            }
        }
        found
    }
}

impl<'a> MetadataReader<'_, 'a> {
    /// Of a definition or a declaration, with its metadata.
    pub(super) fn header_leftovers(&mut self, function: &Function<'a>, copy: BodyCopy) -> Outcome<Leftovers> {
        let parameters = function.parameters.iter().map(|parameter| &parameter.attributes);
        let mut found = self.unit.leftovers(&function.attributes, &function.leading, parameters);
        for attachment in &function.metadata {
            let treatment = Treatment { follows_body: false, ..Treatment::of(Place::Attachment, attachment.kind) };
            if treatment.class == Class::Unsupported {
                return unsupported(attachment.span, format!("`!{}`", attachment.kind));
            } else if treatment.is_left_over() {
                let contents = self.spell(&attachment.node, attachment.span, copy)?;
                found.insert(format!("!{} {contents}", attachment.kind), treatment);
            }
        }
        Ok(found)
    }
}
