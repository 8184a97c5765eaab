//! What a module holds besides the bodies of its functions, and how two versions of it differ.
//!
//! Whether a difference is allowed is not said here.

use super::representation::{Cells, Representation};
use derive_more::Display;
use enumset::{EnumSet, EnumSetType};
use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

/// Symbols are known by their names, without a sigil.
#[derive(Clone, Debug, Default)]
pub struct Module {
    pub symbols: Symbols,
    /// The target, module-level assembly, each flag and the like, by what a report calls them. All are opaque.
    pub properties: BTreeMap<String, String>,
    /// A symbol that nothing refers to has no entry.
    pub uses: BTreeMap<String, EnumSet<Usage>>,
    /// Of the functions that run when the program starts or ends.
    pub outcomes: BTreeMap<String, Outcome>,
    /// Of the symbols that functions use only for plain accesses at constant places.
    pub cells: BTreeMap<String, Cells>,
}

/// For each function that a step does away with, one that `before` defines alike and that may take its place.
pub type Merges = BTreeMap<String, String>;

pub type Symbols = BTreeMap<String, Arc<Symbol>>;

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Symbol {
    pub kind: SymbolKind,
    pub is_defined: bool,
    /// For a symbol without a name, its position among those. That changes when another one goes.
    pub number: Option<u32>,
    pub linkage: Linkage,
    pub visibility: Visibility,
    /// Another definition, which does something else, may be the one that runs.
    pub is_interposable: bool,
    /// `dso_local`: it is bound within the program or library that it is linked into.
    pub is_within_library: bool,
    pub address: Significance,
    pub is_constant: bool,
    pub is_thread_local: bool,
    /// The one that is stated, or else the least that its type needs.
    pub alignment: u64,
    pub size: Option<u64>,
    /// A fingerprint. A function whose own result covers its signature has none.
    pub ty: Option<u64>,
    pub section: Option<String>,
    /// The group that the linker keeps or drops as a whole, and how it chooses among groups of that name.
    pub comdat: Option<(String, String)>,
    /// The initialiser, or what an alias stands for.
    pub value: Option<Constant>,
    /// The attributes that callers may rely on, each with its arguments, if the body that runs may be another module's.
    pub promises: BTreeMap<String, String>,
    /// For a function of the C library: those of `promises` that the standards guarantee.
    pub standard: Option<BTreeSet<String>>,
    /// What else a declaration says. It is opaque.
    pub attributes: BTreeMap<String, String>,
    /// Opaque, and it may limit who can get at the value.
    pub metadata: BTreeMap<String, String>,
    /// All other properties. They are opaque.
    pub rest: BTreeMap<String, String>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Display, Hash)]
pub enum SymbolKind {
    #[default]
    #[display("a function")]
    Function,
    #[display("a variable")]
    Variable,
    #[display("an alias")]
    Alias,
    /// An `ifunc`: its value is a function that gives the address when the program is loaded.
    #[display("an indirect function")]
    Resolved,
    /// Its entries name functions that run when the program starts or ends.
    #[display("a list of constructors or destructors")]
    Constructors,
    /// Its entries name symbols that are used in ways that the module does not show.
    #[display("a list of symbols to keep")]
    Kept,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Display, Hash)]
#[display(rename_all = "snake_case")]
pub enum Linkage {
    #[default]
    External,
    Internal,
    Private,
    /// A copy of a definition that another module has.
    AvailableExternally,
    Linkonce,
    /// All definitions are equivalent, but may have been optimised differently.
    LinkonceOdr,
    Weak,
    WeakOdr,
    Common,
    Appending,
    /// A declaration whose address is null if no module defines it.
    ExternWeak,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Display, Hash)]
#[display(rename_all = "snake_case")]
pub enum Visibility {
    #[default]
    Default,
    Protected,
    Hidden,
}

/// Who may tell a symbol's address from that of another with the same contents. The last two are `local_unnamed_addr`
/// and `unnamed_addr`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Significance {
    #[default]
    Anyone,
    OtherModules,
    Nobody,
}

/// What the module may do with a symbol's address. `Escapes` stands for all else that it could do.
#[derive(Debug, EnumSetType)]
pub enum Usage {
    /// Another pointer is made from it. What is done with that counts as done with this.
    Named,
    Called,
    Read,
    Written,
    Compared,
    Escapes,
    /// It is compared with another symbol's. This and the next are seen in the module, not just possible.
    ToldApart,
    /// An exported function returns it, or an exported symbol holds it.
    Published,
}

/// What a function without arguments is certain to do.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Outcome {
    Nothing,
    /// It calls this function of another module, which may do anything.
    Calls(String),
    /// It does nothing but give a whole variable this value.
    Sets(String, Constant),
}

/// In one form however it was written: what is all zeros is `Zero`.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Constant {
    Zero,
    Undef,
    Poison,
    Number(u64),
    Address(Box<Address>),
    Parts(Vec<Self>),
    /// As it is written.
    Opaque(String),
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Address {
    /// Or a digest of the contents, for a constant without a name whose address does not matter.
    pub symbol: String,
    pub offset: u64,
    /// It is poison unless the offset is within the symbol or at its end.
    pub is_in_bounds: bool,
    /// What else is said of it, such as a limit on what may be accessed through it. It is opaque.
    pub limit: Option<String>,
}

/// One difference between two versions of a module, with all that is needed to judge it.
#[derive(Clone, Debug, Hash)]
pub enum Change {
    Symbol(SymbolChange),
    Property { name: String, sides: [Option<String>; 2] },
}

#[derive(Clone, Debug, Default, Hash)]
pub struct SymbolChange {
    pub name: String,
    pub sides: [Option<Arc<Symbol>>; 2],
    /// In `after`.
    pub uses: EnumSet<Usage>,
    /// On each side, the symbols that its value leads to, and the other members of its comdat.
    pub neighbours: [Symbols; 2],
    /// Of the constructors and destructors that only `before` lists; none if it is not known. A compiler that has run
    /// a constructor leaves what it did in the initialisers.
    pub dropped: BTreeMap<String, Option<Outcome>>,
    pub request: Option<Request>,
    /// Those of itself and of the symbols in its value.
    pub merges: Merges,
    /// It is kept as a [flag](Representation::Flag) from now on.
    pub becomes_flag: bool,
}

/// What the step was asked to do, though it is no refinement.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Request {
    /// Take it that no other module refers to the symbols.
    Internalize,
    /// Put given attributes on functions.
    ForceAttributes,
}

impl Linkage {
    pub fn is_local(self) -> bool {
        matches!(self, Self::Internal | Self::Private)
    }

    /// No other module can count on this definition, so it may go once its own module does not refer to it.
    pub fn is_discardable(self) -> bool {
        self.is_local() || matches!(self, Self::AvailableExternally | Self::Linkonce | Self::LinkonceOdr)
    }

    /// The linker takes this very definition.
    pub fn is_strong(self) -> bool {
        self.is_local() || self == Self::External
    }
}

impl Constant {
    pub fn rename(&mut self, renamed: &impl Fn(&str) -> Option<String>) {
        match self {
            Self::Address(address) if let Some(name) = renamed(&address.symbol) => address.symbol = name,
            Self::Parts(parts) => parts.iter_mut().for_each(|part| part.rename(renamed)),
            _ => {}
        }
    }
}

impl Symbol {
    /// Other modules can count on it.
    pub fn is_exported(&self) -> bool {
        self.is_defined && !self.linkage.is_discardable()
    }

    /// The symbols in its value, in order. Those inside an opaque constant are left out.
    pub fn referents(&self) -> Vec<&str> {
        let (mut found, mut pending) = (Vec::new(), Vec::from_iter(&self.value));
        while let Some(constant) = pending.pop() {
            match constant {
                Constant::Address(address) => found.push(&*address.symbol),
                Constant::Parts(parts) => pending.extend(parts.iter().rev()),
                _ => {}
            }
        }
        found
    }

    /// The entries of a list of constructors, each with its function. That comes before any other symbol in an entry.
    pub fn entries(&self) -> Vec<(&Constant, &str)> {
        fn function(entry: &Constant) -> Option<&str> {
            match entry {
                Constant::Address(address) => Some(&address.symbol),
                Constant::Parts(fields) => fields.iter().find_map(function),
                _ => None,
            }
        }
        let Some(Constant::Parts(entries)) = &self.value else { return Vec::new() };
        entries.iter().map(|entry| (entry, function(entry).unwrap_or_default())).collect()
    }
}

impl Module {
    pub fn uses_of(&self, name: &str) -> EnumSet<Usage> {
        self.uses.get(name).copied().unwrap_or_default()
    }

    /// All the ways in which `after` differs from this.
    pub fn changes_to(&self, after: &Self, merges: &Merges) -> Vec<Change> {
        let modules = [self, after];
        let properties: BTreeSet<_> = self.properties.keys().chain(after.properties.keys()).collect();
        let properties = properties.into_iter().filter_map(|name| {
            let sides = modules.map(|module| module.properties.get(name).cloned());
            (sides[0] != sides[1]).then(|| Change::Property { name: name.clone(), sides })
        });
        let (dropped, groups) = (self.dropped_constructors(after), modules.map(Self::comdats));
        let symbols = self.counterparts(after).into_iter().map(|names| {
            let sides = [0, 1].map(|side| names[side].map(|name| modules[side].symbols[name].clone()));
            let comdats = sides.iter().flatten().filter_map(|symbol| Some(&*symbol.comdat.as_ref()?.0));
            let members = comdats.flat_map(|comdat| groups.iter().filter_map(move |all| all.get(comdat))).flatten();
            let mut near: Vec<_> =
                sides.iter().flatten().flat_map(|it| it.referents()).chain(members.copied()).collect();
            if sides.iter().flatten().any(|symbol| symbol.kind == SymbolKind::Constructors) {
                near.extend(dropped.values().filter_map(|outcome| match outcome {
                    Some(Outcome::Sets(variable, _)) => Some(&**variable),
                    _ => None,
                }));
            }
            let name = names[0].or(names[1]).unwrap_or_default();
            let merged = near.iter().chain([&name]).filter_map(|&it| Some((it.into(), merges.get(it)?.clone())));
            let merges: Merges = merged.collect();
            near.extend(merges.values().filter_map(|it| Some(&**self.symbols.get_key_value(it)?.0)));
            Change::Symbol(SymbolChange {
                name: name.into(),
                becomes_flag: matches!(self.representation(name, after), Some(Representation::Flag(_))),
                merges,
                uses: names[1].map(|name| after.uses_of(name)).unwrap_or_default(),
                neighbours: modules.map(|module| module.with_aliasees(&near)),
                dropped: dropped.clone(),
                request: None,
                sides,
            })
        });
        symbols.chain(properties).collect()
    }

    /// The symbols that differ, each by its name on either side.
    fn counterparts<'m>(&'m self, after: &'m Self) -> Vec<[Option<&'m str>; 2]> {
        let named = self.symbols.iter().chain(&after.symbols).filter(|(_, symbol)| symbol.number.is_none());
        let named: BTreeSet<_> = named.map(|(name, _)| &**name).collect();
        let changed = named.into_iter().filter(|&name| self.symbols.get(name) != after.symbols.get(name));
        let mut found: Vec<_> =
            changed.map(|name| [self, after].map(|module| module.symbols.contains_key(name).then_some(name))).collect();
        // Those without names keep their order, so each is paired with the next one that is like it.
        let [old, new] = [self, after].map(Self::unnamed);
        let (mut next, mut lone) = (0, [Vec::new(), Vec::new()]);
        let may_have_shifted = old.len() != new.len();
        for (name, symbol) in &new {
            let candidates = old[next..].iter().take(if may_have_shifted { old.len() } else { 1 });
            let distance = candidates.map(|(_, own)| own).position(|own| own == symbol);
            let passed = distance.unwrap_or(usize::from(!may_have_shifted));
            lone[0].extend(old[next..next + passed].iter().map(|&(own, _)| own));
            lone[1].extend(distance.is_none().then_some(*name));
            next += passed + usize::from(distance.is_some());
        }
        lone[0].extend(old[next..].iter().map(|&(own, _)| own));
        let count = lone[0].len().max(lone[1].len());
        found.extend((0..count).map(|at| [0, 1].map(|side| lone[side].get(at).copied())));
        found
    }

    /// In order, and without their numbers.
    fn unnamed(&self) -> Vec<(&str, Symbol)> {
        let mut found: Vec<_> = self.symbols.iter().filter(|(_, symbol)| symbol.number.is_some()).collect();
        found.sort_by_key(|(_, symbol)| symbol.number);
        found.into_iter().map(|(name, symbol)| (&**name, Symbol { number: None, ..Symbol::clone(symbol) })).collect()
    }

    fn comdats(&self) -> BTreeMap<&str, Vec<&str>> {
        let mut groups = BTreeMap::<_, Vec<_>>::new();
        for (name, symbol) in &self.symbols {
            symbol.comdat.iter().for_each(|(comdat, _)| groups.entry(&**comdat).or_default().push(&**name));
        }
        groups
    }

    fn with_aliasees<'m>(&'m self, names: &[&'m str]) -> Symbols {
        let (mut found, mut pending) = (Symbols::new(), names.to_vec());
        while let Some(name) = pending.pop() {
            if let Some(symbol) = self.symbols.get(name)
                && found.insert(name.into(), symbol.clone()).is_none()
                && symbol.kind == SymbolKind::Alias
            {
                pending.extend(symbol.referents());
            }
        }
        found
    }

    fn dropped_constructors(&self, after: &Self) -> BTreeMap<String, Option<Outcome>> {
        let mut dropped = BTreeMap::new();
        for (name, list) in self.symbols.iter().filter(|(_, symbol)| symbol.kind == SymbolKind::Constructors) {
            let left = after.symbols.get(name).map(|list| list.entries()).unwrap_or_default();
            for (_, function) in list.entries().into_iter().filter(|(_, own)| left.iter().all(|(_, it)| it != own)) {
                dropped.insert(function.into(), self.outcomes.get(function).cloned());
            }
        }
        dropped
    }
}

impl SymbolChange {
    /// What is left if the promises are taken to be unchanged. A caller's own result never trusts new ones.
    pub fn apart_from_promises(&self) -> Option<Self> {
        let bare = |symbol: &Arc<Symbol>| {
            let (promises, standard, attributes) = Default::default();
            Arc::new(Symbol { promises, standard, attributes, ..Symbol::clone(symbol) })
        };
        let sides = self.sides.each_ref().map(|side| side.as_ref().map(bare));
        (sides[0] != sides[1]).then(|| Self { sides, ..self.clone() })
    }
}
