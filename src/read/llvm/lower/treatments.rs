//! Looks up what becomes of an attribute, a kind of metadata or a loop property. The table is `treatments.tsv`.

use rustc_hash::FxHashMap;
use std::sync::LazyLock;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Place {
    /// An attribute of a function or of a call.
    Function,
    /// An attribute of a parameter, an argument or a result.
    Value,
    /// Metadata on an instruction.
    Instruction,
    /// Metadata on a function or a variable.
    Attachment,
    Loop,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Class {
    /// Lowering gives it its meaning.
    Modelled,
    /// It allows more than is modelled, so it may excuse a mismatch.
    Promise,
    /// Callers rely on it, and no body is held to it.
    Trusted,
    Inert,
    /// Dropping it is a fault.
    Required,
    Opaque,
    /// A keyword that is not in the table. It is opaque, and may also excuse a mismatch.
    Unknown,
    /// It is a property of the symbol, which the module's results compare.
    Symbol,
    Unsupported,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Treatment {
    pub class: Class,
    pub may_add: bool,
    pub may_drop: bool,
    /// It is about the body, and so matters to a function into which the body is inlined.
    pub follows_body: bool,
}

impl Treatment {
    pub const OPAQUE: Self = Self { class: Class::Opaque, may_add: false, may_drop: false, follows_body: false };
    pub const PROMISE: Self = Self { class: Class::Promise, may_drop: true, ..Self::OPAQUE };
    pub const TRUSTED: Self = Self { class: Class::Trusted, ..Self::PROMISE };

    /// A string attribute's name has its quotes.
    pub fn of(place: Place, name: &str) -> Self {
        let by_start = || TABLE.by_start.iter().find(|row| row.0 == place && name.starts_with(row.1)).map(|row| row.2);
        // LLVM keeps string attributes for back ends, and gives the IR no other meaning by them.
        let class = if name.starts_with('"') { Class::Opaque } else { Class::Unknown };
        let unlisted = Self { class, follows_body: true, ..Self::OPAQUE };
        TABLE.by_name.get(&(place, name)).copied().or_else(by_start).unwrap_or(unlisted)
    }

    /// Whether the sides have to be compared in it.
    pub fn is_left_over(self) -> bool {
        self.class != Class::Modelled && !(self.may_add && self.may_drop)
    }

    pub fn may_excuse(self) -> bool {
        matches!(self.class, Class::Promise | Class::Unknown)
    }
}

#[derive(Default)]
struct Table {
    by_name: FxHashMap<(Place, &'static str), Treatment>,
    by_start: Vec<(Place, &'static str, Treatment)>,
}

static TABLE: LazyLock<Table> = LazyLock::new(|| {
    let mut table = Table::default();
    for line in include_str!("treatments.tsv").lines().filter(|line| !line.starts_with('#')) {
        let (place, treatment, names) = row(line).unwrap_or_else(|| panic!("treatments.tsv has a bad row: {line}"));
        for name in names.split(' ') {
            match name.split_once('*') {
                Some((start, _)) => table.by_start.push((place, start, treatment)),
                None => assert!(table.by_name.insert((place, name), treatment).is_none(), "{name} has two rows"),
            }
        }
    }
    table
});

fn row(line: &str) -> Option<(Place, Treatment, &str)> {
    let [written_place, class, may_be, names, _reason] = line.split('\t').collect::<Vec<_>>()[..] else { return None };
    let place = match written_place {
        "function" | "entry" => Place::Function,
        "value" => Place::Value,
        "instruction" => Place::Instruction,
        "attachment" => Place::Attachment,
        "loop" => Place::Loop,
        _ => return None,
    };
    let class = match class {
        "modelled" => Class::Modelled,
        "promise" => Class::Promise,
        "trusted" => Class::Trusted,
        "inert" => Class::Inert,
        "required" => Class::Required,
        "opaque" => Class::Opaque,
        "symbol" => Class::Symbol,
        "unsupported" => Class::Unsupported,
        _ => return None,
    };
    let (may_add, may_drop) = match may_be {
        "added" => (true, false),
        "dropped" => (false, true),
        "both" => (true, true),
        "neither" => (false, false),
        _ => return None,
    };
    Some((place, Treatment { class, may_add, may_drop, follows_body: written_place == "function" }, names))
}
