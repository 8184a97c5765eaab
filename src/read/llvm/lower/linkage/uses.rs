//! What a module does with the address of each symbol. A use that is not recognised lets the address escape.

use super::symbols::linkage;
use crate::graph::module::Usage;
use crate::read::llvm::Unit;
use crate::read::llvm::lexer::{self, Name};
use crate::read::llvm::mentions::mentions;
use crate::read::llvm::syntax::{Function, Instruction, Symbol, Value, ValueKind};
use crate::source::Span;
use enumset::EnumSet;
use rustc_hash::FxHashMap;
use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;

/// For a local value, the symbols into which it may point.
type Roots<'f> = FxHashMap<&'f str, BTreeSet<&'f str>>;

struct Survey<'u> {
    text: &'u str,
    found: BTreeMap<String, EnumSet<Usage>>,
}

pub fn of(unit: &Unit) -> BTreeMap<String, EnumSet<Usage>> {
    let mut survey = Survey { text: unit.source.text(), found: BTreeMap::new() };
    let held = |is_exported: bool| Usage::Escapes | if is_exported { Usage::Published } else { Usage::Escapes };
    for (name, symbol) in &unit.module.symbols {
        match symbol {
            Symbol::Function(function) => survey.function(function),
            Symbol::Variable(variable) => {
                let is_exported = !linkage(&variable.attributes).is_discardable() && !name.starts_with("llvm.");
                variable.initializer.iter().for_each(|value| survey.all_in(value.span, held(is_exported)));
            }
            Symbol::Alias(alias) => {
                survey.all_in(alias.target.span, held(!linkage(&alias.attributes).is_discardable()))
            }
        }
    }
    survey.found
}

/// The operands that the result may be, but for an offset.
fn sources<'i, 'a>(it: &'i Instruction<'a>) -> &'i [Value<'a>] {
    let is_thread_local = it.callee_name().is_some_and(|name| name.starts_with("llvm.threadlocal.address"));
    match it.opcode {
        "getelementptr" | "bitcast" | "addrspacecast" => it.operands.get(..1),
        "select" => it.operands.get(1..),
        "phi" => Some(&it.operands[..]),
        _ => it.operands.get(..1).filter(|_| is_thread_local),
    }
    .unwrap_or_default()
}

/// The local value or the symbol that a constant offset is from.
fn base<'v, 'a>(value: &'v Value<'a>) -> &'v Value<'a> {
    match &value.kind {
        ValueKind::Expression(it) if let [source] = sources(it) => base(source),
        _ => value,
    }
}

/// The symbol that a constant points into.
pub fn named<'v>(value: &'v Value) -> Option<&'v str> {
    if let ValueKind::Global(name) = &base(value).kind { Some(name) } else { None }
}

/// For each store of a function that is certain to be into one symbol: where the store is, and the symbol.
pub fn stores<'f, 'a>(function: &'f Function<'a>) -> impl Iterator<Item = (Span, &'f Name<'a>)> {
    let instructions = || function.blocks.iter().flat_map(|block| &block.instructions);
    let defined: FxHashMap<_, _> = instructions().filter_map(|it| Some((it.name.as_ref()?, it))).collect();
    instructions().filter(|it| it.opcode == "store").filter_map(move |store| {
        let source = |value: &&'f Value<'a>| match &value.kind {
            ValueKind::Local(name) if let [source] = sources(defined.get(name)?) => Some(base(source)),
            _ => None,
        };
        let chain = std::iter::successors(store.operands.get(1).map(base), source).take(defined.len() + 1);
        if let ValueKind::Global(name) = &chain.last()?.kind { Some((store.span, name)) } else { None }
    })
}

fn roots<'f>(function: &'f Function) -> Roots<'f> {
    let (mut users, mut pending) = (FxHashMap::<&str, Vec<&str>>::default(), Vec::new());
    for it in function.blocks.iter().flat_map(|block| &block.instructions) {
        for (source, name) in sources(it).iter().filter_map(|source| Some((base(source), it.name.as_deref()?))) {
            match &source.kind {
                ValueKind::Global(symbol) => pending.push((name, &**symbol)),
                ValueKind::Local(local) => users.entry(local).or_default().push(name),
                _ => {}
            }
        }
    }
    let mut roots = Roots::default();
    while let Some((local, symbol)) = pending.pop() {
        if roots.entry(local).or_default().insert(symbol) {
            pending.extend(users.get(local).into_iter().flatten().map(|&user| (user, symbol)));
        }
    }
    roots
}

/// What an instruction does with the pointer that is its operand `at`, other than give it as its result.
fn usage(it: &Instruction, at: usize) -> EnumSet<Usage> {
    let is_any = |starts: &[&str]| it.callee_name().is_some_and(|name| starts.iter().any(|it| name.starts_with(it)));
    let is_volatile = it.flags.contains(&"volatile")
        || it.call.is_some()
            && it.operands.last().is_some_and(|it| matches!(it.kind, ValueKind::Integer("true" | "1")));
    let plain = match (it.opcode, at) {
        ("icmp", _) => return Usage::Compared.into(),
        ("load", 0) => Usage::Read.into(),
        // An atomic store may order other accesses, so it is no more dead than one that is read.
        ("store", 1) if !it.flags.contains(&"atomic") => Usage::Written.into(),
        ("store", 1) | ("atomicrmw" | "cmpxchg", 0) => Usage::Read | Usage::Written,
        (_, 0) if is_any(&["llvm.memcpy.", "llvm.memmove.", "llvm.memset."]) => Usage::Written.into(),
        (_, 1) if is_any(&["llvm.memcpy.", "llvm.memmove."]) => Usage::Read.into(),
        _ => return Usage::Escapes.into(),
    };
    if is_volatile { Usage::Read | Usage::Written } else { plain }
}

impl Survey<'_> {
    fn note(&mut self, symbol: &str, usage: EnumSet<Usage>) {
        match self.found.get_mut(symbol) {
            Some(known) => *known |= usage,
            None => drop(self.found.insert(symbol.into(), usage)),
        }
    }

    fn all_in(&mut self, span: Span, usage: EnumSet<Usage>) {
        let text = &self.text[span.range()];
        // The address of a block says nothing of its function's.
        let is_symbol =
            |at: &Range<usize>| text[at.start..].starts_with('@') && !text[..at.start].ends_with("blockaddress(");
        mentions(text).filter(is_symbol).for_each(|at| self.note(&lexer::name(&text[at][1..]), usage));
    }

    fn operand(&mut self, value: &Value, roots: &Roots, usage: EnumSet<Usage>) {
        match &value.kind {
            ValueKind::Global(name) => self.note(name, usage),
            ValueKind::Local(name) => roots.get(&**name).into_iter().flatten().for_each(|it| self.note(it, usage)),
            ValueKind::Expression(it) if let [source] = sources(it) => {
                self.operand(source, roots, usage);
                it.operands[1..].iter().for_each(|index| self.all_in(index.span, Usage::Escapes.into()));
            }
            ValueKind::Metadata(_) => {}
            kind if kind.is_plain() => {}
            _ => self.all_in(value.span, Usage::Escapes.into()),
        }
    }

    fn function(&mut self, function: &Function) {
        function.attributes.iter().for_each(|attribute| self.all_in(attribute.span, Usage::Escapes.into()));
        let (roots, is_exported) = (roots(function), !linkage(&function.leading).is_discardable());
        for it in function.blocks.iter().flat_map(|block| &block.instructions) {
            for (at, value) in it.operands.iter().enumerate() {
                let is_passed_on = sources(it).iter().any(|source| std::ptr::eq(source, value));
                self.operand(value, &roots, if is_passed_on { Usage::Named.into() } else { usage(it, at) });
            }
            if let Some(call) = &it.call {
                self.operand(&call.callee, &roots, Usage::Called.into());
                let bundled = call.bundles.iter().flat_map(|(_, values)| values);
                bundled.for_each(|value| self.operand(value, &roots, Usage::Escapes.into()));
            }
            let named = |at: usize| named(it.operands.get(at)?);
            match (it.opcode, named(0), named(1)) {
                ("ret", Some(name), _) if is_exported => self.note(name, Usage::Published.into()),
                ("icmp", Some(left), Some(right)) if left != right => {
                    [left, right].into_iter().for_each(|name| self.note(name, Usage::ToldApart.into()));
                }
                _ => {}
            }
        }
    }
}
