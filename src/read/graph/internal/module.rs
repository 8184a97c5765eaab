//! The stored form of what lies around a function: changes to symbols, premises, and its place in the program.

use super::mirror::{Stored, mirror};
use std::collections::{BTreeMap, BTreeSet};

mod ir {
    pub use crate::graph::module::*;
    pub use crate::graph::pair::Claim;
    pub use crate::source::Location;
}

type Words = BTreeMap<String, String>;

mirror! {
    struct Location { file: String, line: u32 }
    enum Claim { Function(name: String), Symbol(name: String) }

    enum Change { Symbol(change: SymbolChange), Property { name: String, sides: [Option<String>; 2] } }
    struct SymbolChange {
        name: String, sides: [Option<Symbol>; 2], uses: Vec<Usage>;
        neighbours: [BTreeMap<String, Symbol>; 2], dropped: BTreeMap<String, Option<Outcome>>, request: Option<Request>,
        merges: Words, becomes_flag: bool
    }
    enum Usage { Named, Called, Read, Written, Compared, Escapes, ToldApart, Published }
    enum Outcome { Nothing, Calls(callee: String), Sets(variable: String, value: Constant) }
    enum Request { Internalize, ForceAttributes }

    struct Symbol {
        kind: SymbolKind, is_defined: bool, linkage: Linkage, visibility: Visibility, address: Significance,
        alignment: u64;
        number: Option<u32>, is_interposable: bool, is_within_library: bool, is_constant: bool, is_thread_local: bool,
        size: Option<u64>, ty: Option<u64>, section: Option<String>, comdat: Option<(String, String)>,
        value: Option<Constant>, promises: Words, standard: Option<BTreeSet<String>>, attributes: Words,
        metadata: Words, rest: Words
    }
    enum SymbolKind { Function, Variable, Alias, Resolved, Constructors, Kept }
    enum Linkage {
        External, Internal, Private, AvailableExternally, Linkonce, LinkonceOdr, Weak, WeakOdr, Common, Appending,
        ExternWeak
    }
    enum Visibility { Default, Protected, Hidden }
    enum Significance { Anyone, OtherModules, Nobody }
    enum Constant {
        Zero, Undef, Poison, Number(value: u64), Address(address: Address), Parts(parts: Vec<Constant>),
        Opaque(text: String)
    }
    struct Address { symbol: String; offset: u64, is_in_bounds: bool, limit: Option<String> }
}
