//! The library of encodings: which operations exist, what types they take, and the text of their meaning.
//!
//! A definition is parsed when it is first asked for, so the library's size does not show in the start-up time.
//! `encode` gives the clauses their meaning, but for `build`, which `builder` expands.

mod custom;
mod definition;
mod interpreter;
mod listing;
mod monotony;
mod samples;
mod signature;
#[cfg(test)]
mod tests;
mod traits;

pub use custom::Custom;
pub use definition::{Definition, Helper, Parameter, UndefTreatment};
pub use interpreter::{Evaluated, Form, Interpreter, Scope, fail};
pub use samples::Sample;
pub use signature::{Binding, Pattern};
pub use traits::{Arithmetic, Feature, MemoryAccess, Role};

use crate::graph::{Operation, Purity};
use crate::sexp::Sexp;
use crate::source::{Diagnostic, Source};
use custom::CUSTOM;
use enumset::EnumSet;
use rustc_hash::FxHashMap;
use std::sync::{LazyLock, OnceLock};

macro_rules! files {
    ($($path:literal),* $(,)?) => { &[$(($path, include_str!(concat!("../../encodings/", $path)))),*] };
}

const FILES: &[(&str, &str)] = files![
    "common.ops",
    "composite.ops",
    "libc.ops",
    "aarch64/intrinsics.ops",
    "aarch64/memory.ops",
    "aarch64/scalar.ops",
    "aarch64/shuffles.ops",
    "aarch64/neon.ops",
    "aarch64/sve.ops",
    "gimple/float.ops",
    "gimple/integer.ops",
    "gimple/memory.ops",
    "gimple/pointer.ops",
    "gimple/vector.ops",
    "gyre/data.ops",
    "gyre/rules.ops",
    "isd/float.ops",
    "isd/integer.ops",
    "isd/memory.ops",
    "isd/vector.ops",
    "llvm/attributes.ops",
    "llvm/exceptions.ops",
    "llvm/float.ops",
    "llvm/integer.ops",
    "llvm/math.ops",
    "llvm/memory.ops",
    "llvm/pointer.ops",
    "llvm/intrinsics.ops",
    "llvm/vector.ops",
    "riscv/scalar.ops",
    "x86/float.ops",
    "x86/memory.ops",
    "x86/packed.ops",
    "x86/scalar.ops",
    "x86/shuffles.ops",
    "x86/vector.ops",
];

pub struct Library {
    operations: FxHashMap<&'static str, Entry<Definition>>,
    helpers: FxHashMap<&'static str, Entry<Helper>>,
    /// Other names of operations.
    aliases: FxHashMap<&'static str, Entry<&'static str>>,
}

struct Entry<T> {
    file: usize,
    offset: usize,
    parsed: OnceLock<T>,
}

impl Library {
    pub fn get() -> &'static Self {
        static LIBRARY: LazyLock<Library> = LazyLock::new(|| Library {
            operations: index("\n(op "),
            helpers: index("\n(define ("),
            aliases: index("\n(alias "),
        });
        &LIBRARY
    }

    pub fn operation(&self, name: &str) -> Option<&Definition> {
        let custom = CUSTOM.get();
        let name = custom.and_then(|custom| custom.aliases.get(name).copied()).unwrap_or(name);
        custom.and_then(|custom| custom.operations.get(name)).or_else(|| self.built_in(name))
    }

    /// The same, but never one of the user's, which may hide a built-in composite.
    pub fn built_in(&self, name: &str) -> Option<&Definition> {
        let name = self.aliases.get(name).map_or(name, |alias| alias.get(definition::alias_target));
        self.operations.get(name).map(|entry| entry.get(Definition::parse))
    }

    pub fn role(&self, operation: &Operation) -> Option<Role> {
        self.operation(&operation.name)?.role()
    }

    pub fn features(&self, operation: &Operation) -> EnumSet<Feature> {
        self.operation(&operation.name).map_or(EnumSet::all(), |it| it.features_with(&operation.flags))
    }

    /// The user's helpers serve only the user's definitions, so that none can change what a built-in one means.
    pub fn helper(&self, name: &str, is_for_custom: bool) -> Option<&Helper> {
        let custom = CUSTOM.get().filter(|_| is_for_custom).and_then(|custom| custom.helpers.get(name));
        custom.or_else(|| Some(self.helpers.get(name)?.get(Helper::parse)))
    }

    /// All that `--encodings` has added.
    pub fn custom_text() -> &'static str {
        CUSTOM.get().map_or("", Custom::text)
    }

    pub fn aliases(&self) -> impl Iterator<Item = &'static str> {
        self.aliases.keys().copied()
    }

    /// The text of the file that has this built-in operation, and its offset there.
    pub fn place_of(&self, name: &str) -> (&'static str, usize) {
        (FILES[self.operations[name].file].1, self.operations[name].offset)
    }

    pub fn operations(&self) -> impl Iterator<Item = &Definition> {
        self.operations.values().map(|entry| entry.get(Definition::parse))
    }
}

impl Purity for Library {
    fn is_pure(&self, operation: &Operation) -> bool {
        self.operation(&operation.name).is_some_and(Definition::is_pure)
    }
}

/// Finds the top-level forms that start with `opening`, by the name that follows it.
fn index<T>(opening: &str) -> FxHashMap<&'static str, Entry<T>> {
    let mut entries = FxHashMap::default();
    for (file, (_, text)) in FILES.iter().enumerate() {
        for offset in memchr::memmem::find_iter(text.as_bytes(), opening) {
            let name = text[offset + opening.len()..].split([' ', '\r', '\n', ')']).next().unwrap_or_default();
            let earlier = entries.insert(name, Entry { file, offset, parsed: OnceLock::new() });
            assert!(earlier.is_none(), "`{name}` is defined twice in the built-in encodings");
        }
    }
    entries
}

impl<T> Entry<T> {
    fn get(&self, parse: fn(&Sexp<'static>) -> Result<T, Diagnostic>) -> &T {
        self.parsed.get_or_init(|| {
            let (name, text) = FILES[self.file];
            let parsed = Sexp::parse(text, self.offset).and_then(|form| parse(&form));
            parsed.unwrap_or_else(|error| {
                panic!("a built-in encoding is malformed\n{}", Source::new(name, text).render(&error))
            })
        })
    }
}
