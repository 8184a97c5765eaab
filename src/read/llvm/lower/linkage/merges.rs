//! The functions that a step has merged with others.
//!
//! One may take the place of another if `before` defines the two alike, and nothing tells their addresses apart.

use super::super::attributes::has;
use super::symbols::{is_about_symbol, linkage};
use crate::graph::module::{Linkage, Merges};
use crate::read::llvm::lexer::{self, Name};
use crate::read::llvm::mentions::mentions;
use crate::read::llvm::syntax::{Attribute, Function, Metadata, Symbol, Value, ValueKind};
use crate::read::llvm::{Unit, syntax};
use indexmap::IndexSet;
use rustc_hash::FxHashMap;
use std::fmt::Write;

/// A function's text, with its own names and its metadata numbered as they come.
struct Spelling<'u, 'a> {
    unit: &'u Unit<'a>,
    own: &'u str,
    merges: &'u Merges,
    locals: IndexSet<Name<'u>>,
    nodes: IndexSet<&'u str>,
    text: String,
}

impl<'a> Unit<'a> {
    /// Both units are whole modules.
    pub(in crate::read::llvm) fn merges_in(&self, after: &Self) -> Merges {
        let functions = || self.module.defined.iter().filter_map(|name| Some((name, self.module.function(name)?)));
        let is_bound = |function: &Function<'a>| {
            !self.may_be_interposed(function) && linkage(&function.leading) != Linkage::AvailableExternally
        };
        let may_go = |(name, function): &(&Name, &Function<'a>)| {
            let is_nameless = || has(&function.attributes, "unnamed_addr") || self.only_calls(name);
            !after.defines(name) && is_bound(function) && is_nameless()
        };
        let (mut gone, mut merges): (Vec<_>, _) = (functions().filter(may_go).collect(), Merges::new());
        loop {
            let mut found = FxHashMap::<_, Vec<_>>::default();
            let is_like_one = |new: &Function<'a>| {
                gone.iter().any(|(_, old)| (old.size(), &old.signature) == (new.size(), &new.signature))
            };
            for (name, function) in
                functions().filter(|(name, it)| is_like_one(it) && after.defines(name) && is_bound(it))
            {
                found.entry(Spelling::of(self, name, function, &merges)).or_default().push((name, function));
            }
            let (count, known) = (gone.len(), merges.clone());
            gone.retain(|&(name, old)| {
                let alike = (!found.is_empty()).then(|| found.get(&Spelling::of(self, name, old, &known))).flatten();
                let is_target = |new: &Name| match after.module.symbols.get(name) {
                    Some(Symbol::Alias(alias)) => matches!(&alias.target.kind, ValueKind::Global(to) if to == new),
                    _ => true,
                };
                // Another module's copy of an inexact function may do more than the one that is here.
                let fits =
                    |(new, it): &&(&Name, &Function<'a>)| is_target(new) && (self.is_exact(it) || !self.is_exact(old));
                alike
                    .into_iter()
                    .flatten()
                    .find(fits)
                    .map(|(new, _)| merges.insert(name.to_string(), new.to_string()))
                    .is_none()
            });
            if gone.len() == count {
                return merges;
            }
        }
    }

    /// Makes each function that is merged an alias of the one that stays.
    pub(in crate::read::llvm) fn merge(&mut self, merges: &Merges) {
        let symbols = &mut self.module_mut().symbols;
        for (old, new) in merges {
            let Some((old, Symbol::Function(function))) = symbols.remove_entry(&**old) else { continue };
            let (span, new) = (function.span, Name::from(new.clone()));
            let words = ["internal", "unnamed_addr"].map(|name| Attribute { name, ty: None, args: Vec::new(), span });
            let target = Value { ty: syntax::Type::Pointer(0), kind: ValueKind::Global(new.clone()), span };
            symbols.insert(old, Symbol::alias(span, words.into(), false, target));
            symbols.entry(new).or_insert(Symbol::Function(function));
        }
    }
}

impl<'u, 'a> Spelling<'u, 'a> {
    fn of(unit: &'u Unit<'a>, own: &'u str, function: &'u Function<'a>, merges: &'u Merges) -> String {
        let locals = function.parameters.iter().map(|it| &it.name).chain(function.blocks.iter().map(|it| &it.name));
        let all = || function.blocks.iter().flat_map(|block| &block.instructions);
        let locals = locals.chain(all().filter_map(|it| it.name.as_ref())).map(|it| Name::from(&**it)).collect();
        let mut this =
            Self { unit, own, merges, locals, nodes: IndexSet::new(), text: format!("{:?}", function.signature) };
        let lists = [&function.leading, &function.attributes].into_iter();
        for list in lists.chain(function.parameters.iter().map(|it| &it.attributes)) {
            let words =
                unit.expanded(list).filter(|it| !is_about_symbol(it.name) || matches!(it.name, "align" | "section"));
            this.text.extend(words.map(|it| unit.spell_attribute(it) + " ").chain(["\n".into()]));
        }
        for span in function.metadata.iter().map(|it| it.span).chain(all().map(|it| it.span)) {
            this.copy(&unit.source.text()[span.range()]);
        }
        for attachment in
            function.metadata.iter().chain(all().flat_map(|it| &it.metadata)).filter(|it| it.kind != "dbg")
        {
            this.text += attachment.kind;
            this.node(&attachment.node);
        }
        this.text
    }

    fn copy(&mut self, text: &'u str) {
        let (mut copied, mut names) = (0, mentions(text));
        while let Some(at) = names.next() {
            let (word, module) = (&text[at.clone()], &self.unit.module);
            let name = lexer::name(&word[1..]);
            self.text += &text[copied..=at.start];
            copied = at.end;
            match word.as_bytes()[0] {
                // A type may have the name of a local.
                b'%' if let Some(number) = self.locals.get_index_of(&name) => {
                    _ = write!(self.text, "#{number}{}", if module.types.contains_key(&*name) { word } else { "" });
                }
                b'@' if name == self.own => {}
                b'@' => _ = write!(self.text, "{:?}", self.merges.get(&*name).map_or(&*name, |it| it)),
                b'#' if let Some(members) = module.attribute_groups.get(word) => {
                    self.text.extend(members.iter().map(|it| self.unit.spell_attribute(it) + " "));
                }
                b'!' if word == "!dbg" => copied = names.next().map_or(copied, |node| node.end),
                b'!' if module.metadata.contains_key(word) => self.reference(word),
                _ => self.text += word,
            }
        }
        self.text.extend([&text[copied..], "\n"]);
    }

    fn reference(&mut self, id: &'u str) {
        match (self.nodes.insert_full(id), self.unit.module.metadata.get(id)) {
            ((_, true), Some(Metadata::Tuple(members))) => {
                // A node that starts with itself is known by that, and a string in it is only a label.
                let is_unique = matches!(members.first(), Some(Metadata::Reference(first)) if *first == id);
                self.text += "{";
                members
                    .iter()
                    .filter(|it| !is_unique || !matches!(it, Metadata::String(_)))
                    .for_each(|it| self.node(it));
                self.text += "}";
            }
            ((number, _), _) => _ = write!(self.text, "^{number}"),
        }
    }

    fn node(&mut self, node: &'u Metadata<'a>) {
        match node {
            Metadata::Reference(id) => stacker::maybe_grow(1 << 16, 1 << 20, || self.reference(id)),
            Metadata::Tuple(members) => members.iter().for_each(|it| self.node(it)),
            Metadata::String(string) => _ = write!(self.text, "{string:?}"),
            Metadata::Value(value) => self.copy(&self.unit.source.text()[value.span.range()]),
            Metadata::Other => {}
        }
        self.text += ",";
    }
}
