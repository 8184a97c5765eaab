//! Judges a change outside the bodies of functions, by what other modules, the linker and later passes may count on.
//!
//! It needs no solver. A change is proved only if a rule here allows each property that differs.

mod contents;

use super::Proof;
use crate::graph::module::{
    Change, Constant, Linkage, Outcome, Request, Significance, Symbol, SymbolChange, SymbolKind, Usage, Visibility,
};
use crate::verdict::{Method, ModuleAssumption};
use contents::Relation;
use std::collections::{BTreeMap, BTreeSet};

/// Each with what changed, in words.
pub enum Judgement {
    Allowed(Proof, Option<String>),
    Open(String),
    Broken(String),
}

/// What one rule says of one property, from the best to the worst.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
enum Ruling {
    Allowed,
    Open,
    Broken,
}

struct Judge<'c> {
    change: &'c SymbolChange,
    /// Each with words that go on from the symbol's name.
    rulings: Vec<(Ruling, String)>,
    assumptions: Vec<ModuleAssumption>,
}

pub fn judge(change: &Change) -> Judgement {
    let change = match change {
        Change::Symbol(change) => change,
        Change::Property { name, sides } => {
            return Judgement::Open(format!("{name} {}, which is not modelled", fate(sides)));
        }
    };
    let mut judge = Judge { change, rulings: Vec::new(), assumptions: Vec::new() };
    match change.sides.each_ref().map(Option::as_deref) {
        [Some(list), new] if list.kind == SymbolKind::Constructors => judge.constructors(list, new),
        [old, new] if old.iter().chain(&new).all(|list| list.kind == SymbolKind::Kept) => judge.kept([old, new]),
        [Some(old), None] => judge.removed(old),
        [None, Some(new)] => judge.added(new),
        [Some(old), Some(new)] => judge.changed(old, new),
        [None, None] => {}
    }
    judge.judgement()
}

fn fate<T>(sides: &[Option<T>; 2]) -> &'static str {
    match sides {
        [None, _] => "is added",
        [_, None] => "is dropped",
        _ => "changes",
    }
}

impl Ruling {
    fn broken_if(is_certain: bool) -> Self {
        if is_certain { Self::Broken } else { Self::Open }
    }
}

impl Judge<'_> {
    fn rule(&mut self, ruling: Ruling, words: impl Into<String>) {
        self.rulings.push((ruling, words.into()));
    }

    fn judgement(self) -> Judgement {
        let worst = self.rulings.iter().map(|(ruling, _)| ruling).max().unwrap_or(&Ruling::Allowed);
        let words: Vec<_> = self.rulings.iter().filter(|(own, _)| own == worst).map(|(_, words)| &**words).collect();
        let account = (!words.is_empty()).then(|| format!("`@{}` {}", self.change.name, words.join("; it ")));
        let assumptions = self.assumptions.into_iter().map(Into::into).collect();
        match worst {
            Ruling::Allowed => {
                Judgement::Allowed(Proof { method: Method::Module, is_vacuous: false, assumptions }, account)
            }
            Ruling::Open => Judgement::Open(account.unwrap_or_default()),
            Ruling::Broken => Judgement::Broken(account.unwrap_or_default()),
        }
    }

    /// A constructor that the compiler has run accounts for any new initialiser.
    fn may_have_run_constructor(&self) -> bool {
        self.change.dropped.values().any(|outcome| *outcome != Some(Outcome::Nothing))
    }

    fn removed(&mut self, old: &Symbol) {
        // If the linker takes this module's copy of a group, it drops the others, with their copies of this symbol.
        let is_in_group = |other: &&Symbol| other.comdat.is_some() && other.comdat == old.comdat;
        let mut left = self.change.neighbours[1].values().map(|it| &**it).filter(is_in_group);
        if old.is_exported() {
            self.rule(Ruling::Broken, "is exported, and after does not define it");
        } else if !old.linkage.is_local() && left.any(|other| other.is_defined && !other.linkage.is_local()) {
            self.rule(Ruling::Open, "is discarded, but the rest of its comdat stays");
        } else {
            self.rule(Ruling::Allowed, "is discarded");
        }
    }

    fn added(&mut self, new: &Symbol) {
        if !new.is_defined {
            self.rule(Ruling::Allowed, "is newly declared");
            self.promises(&Symbol::default(), new, false);
        } else if !new.linkage.is_local() {
            self.rule(Ruling::Open, "is newly defined, and may take the place of another module's symbol");
        } else if new.section.is_some() {
            self.rule(Ruling::Open, "is added to a section, which the linker or the loader may act on");
        } else {
            self.rule(Ruling::Allowed, "is added, and only this module can name it");
        }
    }

    fn changed(&mut self, old: &Symbol, new: &Symbol) {
        if self.change.request == Some(Request::Internalize)
            && new.linkage.is_local()
            && old.is_defined
            && !old.linkage.is_local()
        {
            self.assumptions.push(ModuleAssumption::Internalized);
            self.rule(Ruling::Allowed, "is internalized");
            let Symbol { linkage, visibility, is_interposable, is_within_library, comdat, .. } = new.clone();
            let promises = BTreeMap::new();
            return self.changed(
                &Symbol { linkage, visibility, is_interposable, is_within_library, comdat, promises, ..old.clone() },
                new,
            );
        }
        match (old.is_defined, new.is_defined) {
            (true, false) if (old.linkage, new.linkage) == (Linkage::AvailableExternally, Linkage::External) => {
                self.rule(Ruling::Allowed, "loses its copy of another module's definition");
            }
            (true, false) if old.is_exported() || self.change.uses.is_empty() => return self.removed(old),
            (true, false) => return self.rule(Ruling::Broken, "loses its definition, but is still referred to"),
            (false, true) => {
                let is_copy = new.linkage == Linkage::AvailableExternally;
                return self.rule(Ruling::broken_if(!is_copy), "was another module's, and gets a definition here");
            }
            _ => self.linkage(old, new),
        }
        self.visibility(old, new);
        if let ([target], SymbolKind::Alias) = (&new.referents()[..], new.kind)
            && self.change.merges.get(&self.change.name).is_some_and(|it| it == target)
            && new
                .value
                .as_ref()
                .is_some_and(|it| matches!(it, Constant::Address(it) if it.offset == 0 && it.limit.is_none()))
            && (old.comdat.is_none() && self.change.neighbours[1].get(*target).is_some_and(|it| it.linkage.is_strong()))
            && self.change.neighbours[1][*target].alignment >= old.alignment
        {
            self.opaque([&old.rest, &new.rest]);
            return self.rule(Ruling::Allowed, format!("becomes an alias of `@{target}`, which is defined alike"));
        }
        if self.change.becomes_flag {
            return self.rule(Ruling::Allowed, "only ever holds two values, and becomes a bit");
        }
        if old.kind != new.kind {
            return self.rule(Ruling::Open, format!("was {} and becomes {}", old.kind, new.kind));
        }
        if old.is_defined == new.is_defined {
            self.placement(old, new);
        }
        self.address(old, new);
        self.alignment(old, new);
        self.contents(old, new);
        self.promises(old, new, !old.is_defined || old.is_interposable);
        if !new.is_defined {
            self.opaque([&old.attributes, &new.attributes]);
        }
        if old.is_thread_local != new.is_thread_local {
            let words = if new.is_thread_local { "becomes thread-local" } else { "is no longer thread-local" };
            self.rule(Ruling::broken_if(!old.linkage.is_local() || self.change.uses.contains(Usage::Written)), words);
        }
        self.opaque([&old.metadata, &new.metadata]);
        self.opaque([&old.rest, &new.rest]);
    }

    fn opaque(&mut self, sides: [&BTreeMap<String, String>; 2]) {
        for name in sides[0].keys().chain(sides[1].keys()).collect::<BTreeSet<_>>() {
            let values = sides.map(|side| side.get(name));
            if values[0] != values[1] {
                self.rule(Ruling::Open, format!("has {name} that {}, which is not modelled", fate(&values)));
            }
        }
    }

    fn linkage(&mut self, old: &Symbol, new: &Symbol) {
        use Linkage::{Common, ExternWeak, External, Linkonce, LinkonceOdr, Weak, WeakOdr};
        let (ruling, consequence) = match (old.linkage, new.linkage) {
            (from, to) if from == to => return,
            (from, to) if from.is_local() && to.is_local() => (Ruling::Allowed, ""),
            (Linkonce, Weak) | (LinkonceOdr, WeakOdr) => (Ruling::Allowed, ""),
            _ if old.is_exported() && !new.is_exported() => (Ruling::Broken, ", so other modules may not find it"),
            (Linkonce | LinkonceOdr | Weak | WeakOdr | Common, External) => {
                (Ruling::Broken, ", so no other module may define it")
            }
            (Linkonce | Weak, _) if !new.is_interposable => (Ruling::Broken, ", so no other module can replace it"),
            (ExternWeak, External) => (Ruling::Broken, ", so some module must define it"),
            _ => (Ruling::Open, ""),
        };
        self.rule(ruling, format!("changes its linkage from `{}` to `{}`{consequence}", old.linkage, new.linkage));
    }

    fn visibility(&mut self, old: &Symbol, new: &Symbol) {
        if old.visibility != new.visibility {
            let is_lost = old.is_exported() && new.visibility == Visibility::Hidden;
            let words = format!("changes its visibility from `{}` to `{}`", old.visibility, new.visibility);
            self.rule(Ruling::broken_if(is_lost), words);
        } else if old.is_within_library != new.is_within_library {
            self.rule(Ruling::Open, "changes whether it may be bound to another library's symbol");
        }
    }

    fn placement(&mut self, old: &Symbol, new: &Symbol) {
        if old.section != new.section {
            let words = format!("has a section that {}", fate(&[old.section.as_ref(), new.section.as_ref()]));
            self.rule(Ruling::broken_if(old.is_defined && old.section.is_some()), words);
        }
        if old.comdat != new.comdat {
            self.rule(Ruling::Open, format!("has a comdat that {}", fate(&[old.comdat.as_ref(), new.comdat.as_ref()])));
        }
    }

    fn address(&mut self, old: &Symbol, new: &Symbol) {
        let uses = self.change.uses;
        if new.address < old.address {
            self.rule(Ruling::Allowed, "gets an address of its own");
        } else if new.address > old.address {
            let (ruling, but) = match new.address == Significance::Nobody {
                true if new.is_exported() || !new.is_defined => (Ruling::Broken, ", but other modules may compare it"),
                true if uses.contains(Usage::Published) => (Ruling::Broken, ", but other modules are given it"),
                _ if uses.contains(Usage::ToldApart) => (Ruling::Broken, ", but it is compared with another"),
                true if !new.linkage.is_local() => (Ruling::Open, ", but other modules may compare it"),
                _ if !uses.is_disjoint(Usage::Compared | Usage::Escapes) => (Ruling::Open, ", but it may be compared"),
                _ => (Ruling::Allowed, ""),
            };
            self.rule(ruling, format!("is said to have an address that does not matter{but}"));
        }
    }

    fn alignment(&mut self, old: &Symbol, new: &Symbol) {
        let (ruling, but) = match new.alignment.cmp(&old.alignment) {
            std::cmp::Ordering::Equal => return,
            std::cmp::Ordering::Less if !new.is_defined => (Ruling::Allowed, ""),
            std::cmp::Ordering::Less => (Ruling::broken_if(new.is_exported()), ", which its users may count on"),
            // That is harmless unless a pass takes it for a fact about a pointer to the function.
            _ if new.kind == SymbolKind::Function && !new.linkage.is_strong() => (Ruling::Open, ""),
            _ if !new.is_defined => (Ruling::Open, ", which only its definition can justify"),
            _ if !new.linkage.is_strong() || new.is_interposable => {
                (Ruling::Broken, ", but the definition that is linked may be another module's")
            }
            _ if new.section.is_some() && new.kind == SymbolKind::Variable => {
                (Ruling::Broken, ", which may put padding into its section")
            }
            _ => (Ruling::Allowed, ""),
        };
        self.rule(ruling, format!("changes its alignment from {} to {}{but}", old.alignment, new.alignment));
    }

    fn contents(&mut self, old: &Symbol, new: &Symbol) {
        let (uses, is_local) = (self.change.uses, new.linkage.is_local());
        let is_certain = !self.may_have_run_constructor();
        if new.is_constant && !old.is_constant {
            match is_local && new.section.is_none() && uses.is_disjoint(Usage::Written | Usage::Escapes) {
                true => self.rule(Ruling::Allowed, "is never written, and becomes constant"),
                false => self.rule(Ruling::broken_if(is_certain && !is_local), "becomes constant, but may be written"),
            }
        } else if old.is_constant && !new.is_constant {
            self.rule(Ruling::Allowed, "is no longer constant");
        }
        let relation = match (&old.value, &new.value) {
            _ if old.ty.zip(new.ty).is_some_and(|(old, new)| old != new) => {
                let has_shrunk = new.is_exported() && old.size.zip(new.size).is_some_and(|(old, new)| new < old);
                return self
                    .rule(Ruling::broken_if(has_shrunk), if has_shrunk { "shrinks" } else { "changes its type" });
            }
            (Some(old), Some(new)) if old != new => {
                let mut merged = old.clone();
                merged.rename(&|name| self.change.merges.get(name).cloned());
                [old, &merged]
                    .map(|old| contents::relate([old, new], &self.change.neighbours))
                    .into_iter()
                    .min()
                    .expect("there are two")
            }
            _ => return,
        };
        let words = if new.kind == SymbolKind::Variable { "has another initialiser" } else { "has another target" };
        let is_seen = !is_local || uses.contains(Usage::Published);
        // What is not modelled of it, such as who can call through a table, may say that a part is never read.
        let is_plain = new.metadata.is_empty();
        match relation {
            Relation::Refines => self.rule(Ruling::Allowed, format!("{words}, which refines the old one")),
            _ if is_local
                && new.section.is_none()
                && uses.is_disjoint(Usage::Read | Usage::Called | Usage::Escapes) =>
            {
                self.rule(Ruling::Allowed, format!("{words}, but is never read"));
            }
            Relation::Differs if is_seen && is_certain && is_plain => {
                self.rule(Ruling::Broken, format!("{words}, and other modules can see it"));
            }
            _ => self.rule(Ruling::Open, format!("{words}, which may be read")),
        }
    }

    /// `is_foreign` if the body that runs may be any that keeps the old promises.
    fn promises(&mut self, old: &Symbol, new: &Symbol, is_foreign: bool) {
        let gained = new.promises.iter().filter(|&(name, arguments)| old.promises.get(name) != Some(arguments));
        let is_standard = |name: &&String| new.standard.as_ref().is_some_and(|standard| standard.contains(*name));
        let (standard, unfounded): (Vec<_>, Vec<_>) = gained.map(|(name, _)| name).partition(is_standard);
        if !standard.is_empty() {
            self.assumptions.push(ModuleAssumption::Library(self.change.name.clone()));
            self.rule(Ruling::Allowed, "promises what the C library does");
        }
        if unfounded.is_empty() {
            if old.promises.keys().any(|name| !new.promises.contains_key(name)) {
                self.rule(Ruling::Allowed, "promises less");
            }
            return;
        }
        // Other arguments may also make a promise weaker.
        let is_stronger = unfounded.iter().any(|name| !old.promises.contains_key(*name));
        let promise = unfounded.into_iter().cloned().collect::<Vec<_>>().join(" and ");
        if self.change.request == Some(Request::ForceAttributes) {
            self.assumptions.push(ModuleAssumption::ForcedAttributes);
            self.rule(Ruling::Allowed, format!("is given {promise}"));
        } else if new.standard.is_some() {
            self.rule(Ruling::Open, format!("newly promises {promise}, which is not known of this library function"));
        } else {
            let ruling = Ruling::broken_if(is_foreign && is_stronger);
            self.rule(ruling, format!("newly promises {promise}, but the body that runs may be another module's"));
        }
    }

    fn constructors(&mut self, old: &Symbol, new: Option<&Symbol>) {
        let entries = [old.entries(), new.map(Symbol::entries).unwrap_or_default()];
        let stays = entries[0].iter().filter(|(_, function)| !self.change.dropped.contains_key(*function));
        if !stays.eq(&entries[1]) || new.is_some_and(|new| (new.kind, new.linkage) != (old.kind, old.linkage)) {
            self.rule(Ruling::Open, "gains, moves or alters an entry");
        }
        let effective = self.change.dropped.values().filter(|it| **it != Some(Outcome::Nothing)).count();
        for (_, function) in &entries[0] {
            let Some(outcome) = self.change.dropped.get(*function) else { continue };
            let (ruling, which) = match outcome {
                Some(Outcome::Nothing) => (Ruling::Allowed, "does nothing".into()),
                Some(Outcome::Calls(callee)) => (Ruling::Broken, format!("calls `@{callee}`")),
                Some(Outcome::Sets(name, value)) => {
                    let sides = self.change.neighbours.each_ref().map(|side| side.get(name));
                    let is_lost = sides[0].zip(sides[1]).is_some_and(|(old, new)| {
                        let differs = |it| contents::relate([value, it], &self.change.neighbours) == Relation::Differs;
                        new.is_exported() && old.value == new.value && new.value.as_ref().is_some_and(differs)
                    });
                    (Ruling::broken_if(is_lost && effective == 1), format!("sets `@{name}`"))
                }
                None => (Ruling::Open, "may do something".into()),
            };
            self.rule(ruling, format!("no longer has `@{function}`, which {which}"));
        }
    }

    fn kept(&mut self, sides: [Option<&Symbol>; 2]) {
        let [old, new] = sides.map(|list| BTreeSet::from_iter(list.map(Symbol::referents).unwrap_or_default()));
        self.rule(Ruling::Allowed, "still keeps all that it kept");
        for &lost in old.difference(&new) {
            // Another entry may stand for it, or the other list may have it.
            let is_gone = new.is_subset(&old) && !self.change.neighbours[1].contains_key(lost);
            self.rule(Ruling::broken_if(is_gone), format!("no longer keeps `@{lost}`"));
        }
    }
}
