//! Turns all that a module has outside its functions' bodies into the IR's `Module`.
//!
//! What is neither given a field there nor listed here as inert becomes an opaque property.

use super::super::attributes::{alignment, has};
use super::initializers::{Constants, refer_by_contents};
use super::promises;
use crate::graph::module::{Linkage, Module, Outcome, Significance, Symbol, SymbolKind, Visibility};
use crate::read::llvm::layout::{Layout, Shapes};
use crate::read::llvm::lexer::{self, Name};
use crate::read::llvm::syntax::{self, Attachment, Attribute, Function, Metadata, Type, ValueKind};
use crate::read::llvm::{Unit, marks};
use indexmap::IndexSet;
use std::collections::BTreeMap;

const LINKAGES: &[(&str, Linkage)] = &[
    ("external", Linkage::External),
    ("internal", Linkage::Internal),
    ("private", Linkage::Private),
    ("available_externally", Linkage::AvailableExternally),
    ("linkonce", Linkage::Linkonce),
    ("linkonce_odr", Linkage::LinkonceOdr),
    ("weak", Linkage::Weak),
    ("weak_odr", Linkage::WeakOdr),
    ("common", Linkage::Common),
    ("appending", Linkage::Appending),
    ("extern_weak", Linkage::ExternWeak),
];
/// The other words that have a field in `Symbol`, or that spell out a default.
const MODELLED: &[&str] = &[
    "align",
    "comdat",
    "default",
    "dso_local",
    "dso_preemptable",
    "hidden",
    "local_unnamed_addr",
    "protected",
    "section",
    "unnamed_addr",
];
/// The other words of a function's first line that are about its symbol. The function's own result covers the rest.
const OF_SYMBOL: &[&str] = &["dllexport", "dllimport", "partition"];
/// Debug information and profiles describe the program, and no pass may draw a fact from them.
const INERT_ATTACHMENTS: &[&str] = &["dbg", "prof", "section_prefix"];
/// The last only gives the default of an attribute that says how to compile a function.
const INERT_FLAGS: &[&str] = &[
    "CG Profile",
    "CodeView",
    "Debug Info Version",
    "Dwarf Version",
    "ProfileSummary",
    "debug-info-assignment-tracking",
    "frame-pointer",
];
/// Besides those, these only record how the file was made.
const INERT_LISTS: &[&str] = &["!llvm.commandline", "!llvm.dbg.cu", "!llvm.debugify", "!llvm.ident"];
const FLAGS: &str = "!llvm.module.flags";
/// Metadata that is nested deeper is compared by its numbers.
const MAX_DEPTH: usize = 100;

/// Whether `word`, in the first line of a function, is about its symbol.
pub fn is_about_symbol(word: &str) -> bool {
    MODELLED.contains(&word) || OF_SYMBOL.contains(&word) || LINKAGES.iter().any(|&(name, _)| name == word)
}

pub fn linkage(attributes: &[Attribute]) -> Linkage {
    LINKAGES.iter().find(|(name, _)| has(attributes, name)).map_or(Linkage::External, |&(_, linkage)| linkage)
}

impl<'a> Unit<'a> {
    pub(in crate::read::llvm) fn outline(&self) -> Module {
        let shapes = Shapes::new(&self.layout, &self.module.types);
        let constants = Constants { text: self.source.text(), shapes: &shapes };
        // LLVM gives an intrinsic its attributes whatever the file says, and it is no symbol of the object file.
        // Neither is the variable that tells a profiling intrinsic the name of its function.
        let is_intrinsic = |name: &str| match self.module.function(name) {
            Some(_) => name.starts_with("llvm."),
            None => name.starts_with("__profn_"),
        };
        let symbols = self.module.symbols.iter().filter(|(name, _)| !is_intrinsic(name));
        let symbols = symbols.map(|(name, symbol)| (name.to_string(), self.symbol(name, symbol, &constants).into()));
        let mut module = Module { symbols: symbols.collect(), properties: self.properties(), ..Module::default() };
        refer_by_contents(&mut module.symbols);
        let lists = module.symbols.values().filter(|symbol| symbol.kind == SymbolKind::Constructors);
        let listed = lists.flat_map(|list| list.entries()).map(|(_, function)| function);
        module.outcomes = listed.filter_map(|name| Some((name.into(), self.outcome(name, &constants)?))).collect();
        (module.uses, module.cells) = (self.uses().clone(), self.cells(&constants));
        module
    }

    fn symbol(&self, name: &Name<'a>, written: &syntax::Symbol<'a>, constants: &Constants<'_, 'a>) -> Symbol {
        let mut symbol = match written {
            syntax::Symbol::Function(function) => self.function_symbol(name, function, constants.shapes),
            syntax::Symbol::Variable(variable) => {
                let shape = constants.shapes.of(&variable.ty);
                let mut symbol = self.linked(name, self.expanded(&variable.attributes), &variable.metadata);
                symbol.kind = match &**name {
                    "llvm.global_ctors" | "llvm.global_dtors" => SymbolKind::Constructors,
                    "llvm.used" | "llvm.compiler.used" => SymbolKind::Kept,
                    _ => SymbolKind::Variable,
                };
                symbol.alignment = alignment(&variable.attributes).ok().flatten().unwrap_or(shape.alignment);
                (symbol.ty, symbol.size, symbol.is_constant) = (Some(shape.fingerprint), shape.size, variable.constant);
                symbol.value = variable.initializer.as_ref().map(|value| constants.lower(value));
                Symbol { is_defined: symbol.value.is_some(), ..symbol }
            }
            syntax::Symbol::Alias(alias) => Symbol {
                kind: if alias.is_ifunc { SymbolKind::Resolved } else { SymbolKind::Alias },
                is_defined: true,
                value: Some(constants.lower(&alias.target)),
                ..self.linked(name, alias.attributes.iter(), &[])
            },
        };
        symbol.number = name.parse().ok().filter(|_| lexer::is_number(name));
        symbol
    }

    fn function_symbol(&self, name: &str, function: &Function<'a>, shapes: &Shapes<'_, 'a>) -> Symbol {
        // Before the result's type, `align` is about the result.
        let leading = function.leading.iter().filter(|it| it.name != "align");
        let words = leading.chain(self.expanded(&function.attributes));
        let mut symbol = self.linked(name, words.filter(|it| is_about_symbol(it.name)), &function.metadata);
        symbol.is_defined = !function.blocks.is_empty();
        if !symbol.is_defined || !symbol.linkage.is_strong() || symbol.is_interposable {
            promises::describe(self, name, function, shapes, &mut symbol);
        }
        if !symbol.is_defined || symbol.linkage == Linkage::AvailableExternally {
            symbol.ty = Some(shapes.of(&Type::Function(function.signature.clone().into())).fingerprint);
        } else {
            symbol.attributes.clear();
        }
        symbol
    }

    /// What symbols of all kinds have.
    fn linked<'s>(
        &self,
        name: &str,
        words: impl Iterator<Item = &'s Attribute<'a>>,
        metadata: &[Attachment<'a>],
    ) -> Symbol
    where
        'a: 's,
    {
        let words: Vec<_> = words.cloned().collect();
        let mut symbol = Symbol {
            linkage: linkage(&words),
            is_interposable: self.is_interposable(&words),
            alignment: alignment(&words).ok().flatten().unwrap_or(1),
            ..Symbol::default()
        };
        for word in &words {
            match word.name {
                "hidden" => symbol.visibility = Visibility::Hidden,
                "protected" => symbol.visibility = Visibility::Protected,
                "unnamed_addr" => symbol.address = Significance::Nobody,
                "local_unnamed_addr" => symbol.address = Significance::OtherModules,
                "section" => symbol.section = Some(lexer::name(&word.args.concat()).into()),
                "comdat" => {
                    let group = word.args.first().map_or(name.into(), |it| lexer::name(it.trim_start_matches('$')));
                    let selection = self.module.comdats.get(&*group).copied().unwrap_or_default();
                    symbol.comdat = Some((group.into(), selection.into()));
                }
                "thread_local" if word.args.is_empty() => symbol.is_thread_local = true,
                "addrspace" if word.args == ["0"] => {}
                other if other.starts_with('#') || is_about_symbol(other) && !OF_SYMBOL.contains(&other) => {}
                other => {
                    symbol.is_thread_local |= other == "thread_local";
                    symbol.rest.insert(format!("`{other}`"), word.args.join(" "));
                }
            }
        }
        symbol.is_within_library =
            has(&words, "dso_local") || symbol.linkage.is_local() || symbol.visibility != Visibility::Default;
        for attachment in metadata.iter().filter(|attachment| !INERT_ATTACHMENTS.contains(&attachment.kind)) {
            *symbol.metadata.entry(format!("`!{}`", attachment.kind)).or_default() += &self.spelled(&attachment.node);
        }
        symbol
    }

    /// For a definition with these words.
    pub(in crate::read::llvm) fn is_interposable(&self, words: &[Attribute]) -> bool {
        let stays_within = ["dso_local", "hidden", "protected"].iter().any(|word| has(words, word));
        match linkage(words) {
            Linkage::Weak | Linkage::Linkonce | Linkage::Common | Linkage::ExternWeak => true,
            linkage => has(words, marks::INTERPOSABLE) || self.is_interposing && !linkage.is_local() && !stays_within,
        }
    }

    /// Whether the module says that the loader may put another library's definition in place of one of its own.
    pub(in crate::read::llvm) fn has_semantic_interposition(&self) -> bool {
        let is_zero = |it: &Metadata| matches!(it, Metadata::Value(it) if matches!(it.kind, ValueKind::Integer("0")));
        self.flags().any(|(name, parts)| name == Some("SemanticInterposition") && !parts.last().is_some_and(is_zero))
    }

    fn members_of<'s>(&'s self, node: &'s Metadata<'a>) -> &'s [Metadata<'a>] {
        let node = if let Metadata::Reference(id) = node { self.module.metadata.get(id) } else { Some(node) };
        if let Some(Metadata::Tuple(members)) = node { members } else { &[] }
    }

    fn flags(&self) -> impl Iterator<Item = (Option<&'a str>, &[Metadata<'a>])> {
        let flags = self.module.metadata.get(FLAGS).map_or(&[][..], |list| self.members_of(list));
        flags.iter().map(|flag| match self.members_of(flag) {
            parts @ [_, Metadata::String(name), ..] => (Some(*name), parts),
            parts => (None, parts),
        })
    }

    fn properties(&self) -> BTreeMap<String, String> {
        let mut found = BTreeMap::<_, String>::new();
        let triple = self.module.triple.filter(|triple| !triple.is_empty());
        found.extend(triple.map(|triple| ("the target triple".into(), triple.into())));
        let layout = Vec::from_iter(Layout::entries(&self.module)).join("-");
        found.extend((!layout.is_empty()).then(|| ("the data layout".into(), layout)));
        for line in &self.module.assembly {
            let text = found.entry("the module's assembly".into()).or_default();
            text.extend([String::from_utf8_lossy(&lexer::unescape(line)).trim_end_matches('\n'), "\n"]);
        }
        for (name, parts) in self.flags().filter(|(name, _)| !name.is_some_and(|name| INERT_FLAGS.contains(&name))) {
            let flag = found.entry(format!("the module flag `{}`", name.unwrap_or_default())).or_default();
            flag.extend(parts.iter().map(|part| self.spelled(part)));
        }
        for (&name, list) in &self.module.metadata {
            let is_inert = lexer::is_number(&name[1..]) || name == FLAGS || INERT_LISTS.contains(&name);
            if !is_inert && !self.members_of(list).is_empty() {
                found.insert(format!("the metadata `{name}`"), self.spelled(list));
            }
        }
        found
    }

    /// With its nodes numbered in the order in which they are met.
    fn spelled(&self, node: &Metadata<'a>) -> String {
        let mut text = String::new();
        self.spell(node, 0, &mut IndexSet::new(), &mut text);
        text
    }

    fn spell(&self, node: &Metadata<'a>, depth: usize, seen: &mut IndexSet<&'a str>, text: &mut String) {
        match node {
            Metadata::Reference(id) if depth > MAX_DEPTH => *text += id,
            Metadata::Reference(id) => match (seen.insert_full(id), self.module.metadata.get(id)) {
                ((_, true), Some(node)) => self.spell(node, depth + 1, seen, text),
                ((number, _), _) => *text += &format!("^{number}"),
            },
            Metadata::Tuple(members) => {
                *text += "{";
                members.iter().for_each(|member| self.spell(member, depth + 1, seen, text));
                *text += "}";
            }
            Metadata::String(string) => text.extend(["\"", string, "\""]),
            Metadata::Value(value) => *text += &self.source.text()[value.span.range()],
            _ => *text += "null",
        }
        *text += ",";
    }

    /// A compiler that runs a constructor gives up at a call that it cannot see into.
    fn outcome(&self, name: &str, constants: &Constants<'_, 'a>) -> Option<Outcome> {
        let function = self.module.function(name).filter(|function| !self.is_interposable(&function.leading))?;
        let instructions = &function.blocks.first()?.instructions;
        if let Some(call) = instructions.iter().find(|it| it.call.is_some()) {
            let name = call.callee_name().filter(|name| !name.starts_with("llvm.") && !promises::is_library(name))?;
            let callee = self.module.function(name).filter(|callee| callee.blocks.is_empty())?;
            let lists = [&call.attributes, &callee.attributes].map(|list| self.function_attributes(list));
            let may_write =
                lists.iter().all(|it| it.as_ref().is_ok_and(|it| it.set.is_disjoint(crate::graph::FnAttr::NO_WRITES)));
            return may_write.then(|| Outcome::Calls(name.into()));
        }
        match Vec::from_iter(instructions)[..] {
            [end] if end.opcode == "ret" => Some(Outcome::Nothing),
            [store, end] if (store.opcode, end.opcode) == ("store", "ret") => {
                let [value, syntax::Value { kind: ValueKind::Global(name), .. }] = &store.operands[..] else {
                    return None;
                };
                let variable = self.module.variable(name)?;
                (variable.ty == value.ty).then(|| Outcome::Sets(name.to_string(), constants.lower(value)))
            }
            _ => None,
        }
    }
}
