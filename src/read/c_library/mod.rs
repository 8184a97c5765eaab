//! What is known of the C library's functions, for all dialects. The table is `functions.tsv`.
//!
//! Whether a call is to the library at all is for each reader to say: an option or an attribute may deny it.

mod changes;
mod signature;
mod standards;

pub use changes::CallChanges;
pub use signature::{CType, Escape, Integer, Precision, Signature};
pub use standards::Standard;

use crate::graph::Scan;
use rustc_hash::FxHashMap;
use std::cell::RefCell;
use std::sync::LazyLock;

/// One row of the table.
pub struct Row {
    pub signature: Signature,
    pub behaviour: Option<Behaviour>,
    pub llvm: BuiltinKind,
    pub gcc: BuiltinKind,
    node: Option<&'static str>,
    pub meaning: Option<Meaning>,
}

/// A function, as one name refers to it.
#[derive(Clone, Copy)]
pub struct Function {
    /// The name in the table.
    pub stem: &'static str,
    pub row: &'static Row,
    /// What `real` is in the signature.
    pub precision: Precision,
    pub variant: Variant,
}

/// What a name has around the one in the table, besides a suffix for the precision. Later ones differ more from it.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Variant {
    Plain,
    Unlocked,
    /// As in `__isoc99_sscanf` and `fopen64`. It does the same with the same parameters.
    Alias,
    /// As in `__memcpy_chk`. It has other parameters, or a narrower contract.
    Other,
}

/// How well a compiler knows a function by its name.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum BuiltinKind {
    NotBuiltin,
    /// It may replace a call by another, or add attributes to it.
    Known,
    /// It also works out what a call gives from its arguments.
    Folded,
}

/// What C and POSIX let a function do.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Behaviour {
    /// It returns a function of its arguments.
    Computes,
    /// It returns, and may set `errno` and write through its arguments.
    Math,
    /// It returns, and only reads through its arguments.
    Searches,
    /// The same, but it depends on the locale.
    Reads,
    /// It returns, and only accesses memory through its arguments.
    Copies,
    /// It returns, and may have state of its own.
    Parses,
    /// It returns new memory, whose size is the product of its `size` parameters.
    Allocates {
        zeroed: bool,
    },
    /// The same, and moves its first argument there.
    Reallocates,
    Frees,
    /// It returns a copy of a string in new memory.
    Duplicates,
    /// It only reads, but may wait for a lock.
    Queries,
    /// It may do anything but throw, or free memory that its caller can reach.
    Streams,
    /// It may also be left by an exception, from a callback or because the thread is cancelled.
    Blocks,
    Ends,
    Throws,
}

/// How a call is encoded. An operation is named as [`Function::spell`] takes it.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Meaning {
    /// An operation from `encodings/`, on the arguments.
    Operation(&'static str),
    /// This intrinsic of LLVM's.
    Math(Accuracy, &'static str),
    /// The magnitude of an integer. The dialects differ in what the least one gives.
    Abs,
    Scan(Scan),
    /// The model of the heap does what its behaviour says.
    Heap(Family),
    /// The rest are encoded only for some constant arguments.
    ParseInteger {
        is_signed: bool,
    },
    Printf,
    Snprintf,
    Fputs,
    Fwrite,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Accuracy {
    /// It has one right result, and never sets `errno`.
    Exact,
    /// It is correctly rounded, and may set `errno`.
    Rounded,
    /// Libraries differ in its result, and it may set `errno`.
    Inexact,
}

/// Memory must be freed by the family that gave it.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Family {
    Malloc,
    New,
    NewArray,
}

const PREFIXES: [(&str, Variant); 3] =
    [("__isoc99_", Variant::Alias), ("__small_", Variant::Other), ("__", Variant::Alias)];
const SUFFIXES: [(&str, Variant); 5] = [
    ("_unlocked", Variant::Unlocked),
    ("64", Variant::Alias),
    ("_finite", Variant::Other),
    ("_chk", Variant::Other),
    ("_stret", Variant::Other),
];

static ROWS: LazyLock<FxHashMap<&str, &Row>> = LazyLock::new(|| {
    let mut rows = FxHashMap::default();
    for line in include_str!("functions.tsv").lines().filter(|line| !line.starts_with('#')) {
        let (names, row) = Row::parse(line).unwrap_or_else(|| panic!("functions.tsv has a bad row: {line}"));
        let row = &*Box::leak(row.into());
        names.split(' ').for_each(|name| assert!(rows.insert(name, row).is_none(), "{name} has two rows"));
    }
    rows
});

impl Function {
    /// None for a name that is not in the table, with or without a suffix for the precision.
    pub fn named(name: &str) -> Option<Self> {
        Precision::SUFFIXES.into_iter().find_map(|(suffix, precision)| {
            let (&stem, &row) = ROWS.get_key_value(name.strip_suffix(suffix)?)?;
            let function = Self { stem, row, precision, variant: Variant::Plain };
            (suffix.is_empty() || row.signature.has_precision()).then_some(function)
        })
    }

    /// The same, or a function of which this names a variant.
    pub fn or_variant(name: &str) -> Option<Self> {
        // Lowering asks this several times of every call.
        thread_local!(static LATEST: RefCell<(String, Option<Function>)> = RefCell::default());
        LATEST.with_borrow_mut(|(asked, answer)| {
            if asked != name {
                name.clone_into(asked);
                *answer = Self::look_up_variant(name);
            }
            *answer
        })
    }

    fn look_up_variant(name: &str) -> Option<Self> {
        Self::named(name).or_else(|| {
            let start = PREFIXES.into_iter().find_map(|(prefix, variant)| Some((name.strip_prefix(prefix)?, variant)));
            let (name, by_prefix) = start.unwrap_or((name, Variant::Plain));
            let end = SUFFIXES.into_iter().find_map(|(suffix, variant)| Some((name.strip_suffix(suffix)?, variant)));
            let (name, by_suffix) = end.unwrap_or((name, Variant::Plain));
            let variant = Some(by_prefix.max(by_suffix)).filter(|&it| it != Variant::Plain)?;
            Some(Self { variant, ..Self::named(name)? })
        })
    }

    /// A name from the table, in which `*` stands for the function's.
    pub fn spell(self, pattern: &str) -> String {
        pattern.replace('*', self.stem)
    }

    /// The opcode of the SelectionDAG node for which legalisation calls it.
    pub fn node(self) -> Option<String> {
        self.row.node.map(|pattern| self.spell(pattern))
    }

    /// The function that legalisation calls for a node whose opcode is `f` and the function's name.
    pub fn of_node(opcode: &str) -> Option<Self> {
        Self::named(opcode.strip_prefix('f')?).filter(|function| function.node().as_deref() == Some(opcode))
    }
}

impl Row {
    /// Gives the names too.
    fn parse(line: &'static str) -> Option<(&'static str, Self)> {
        let [names, signature, behaviour, llvm, gcc, node, meaning] = Vec::from_iter(line.split('\t'))[..] else {
            return None;
        };
        let [llvm, gcc] = [llvm, gcc].map(|word| match word {
            "-" => Some(BuiltinKind::NotBuiltin),
            "knows" => Some(BuiltinKind::Known),
            "folds" => Some(BuiltinKind::Folded),
            _ => None,
        });
        let row = Self {
            signature: Signature::parse(signature)?,
            behaviour: if behaviour == "-" { None } else { Some(Behaviour::parse(behaviour)?) },
            llvm: llvm?,
            gcc: gcc?,
            node: Some(node).filter(|&node| node != "-"),
            meaning: if meaning == "-" { None } else { Some(Meaning::parse(meaning)?) },
        };
        Some((names, row))
    }
}

impl Behaviour {
    fn parse(word: &str) -> Option<Self> {
        Some(match word {
            "computes" => Self::Computes,
            "math" => Self::Math,
            "searches" => Self::Searches,
            "reads" => Self::Reads,
            "copies" => Self::Copies,
            "parses" => Self::Parses,
            "allocates" => Self::Allocates { zeroed: false },
            "allocates-zeros" => Self::Allocates { zeroed: true },
            "reallocates" => Self::Reallocates,
            "frees" => Self::Frees,
            "duplicates" => Self::Duplicates,
            "queries" => Self::Queries,
            "streams" => Self::Streams,
            "blocks" => Self::Blocks,
            "ends" => Self::Ends,
            "throws" => Self::Throws,
            _ => return None,
        })
    }
}

impl Meaning {
    fn parse(text: &'static str) -> Option<Self> {
        Some(match text.split_once(' ').unwrap_or((text, "")) {
            ("operation", name) => Self::Operation(name),
            ("exact", name) => Self::Math(Accuracy::Exact, name),
            ("rounded", name) => Self::Math(Accuracy::Rounded, name),
            ("inexact", name) => Self::Math(Accuracy::Inexact, name),
            ("abs", "") => Self::Abs,
            ("length", "") => Self::Scan(Scan::Length),
            ("compare", what @ ("bytes" | "strings")) => {
                Self::Scan(Scan::Compare { stops_at_zero: what == "strings", is_ordered: true })
            }
            ("differ", "") => Self::Scan(Scan::Compare { stops_at_zero: false, is_ordered: false }),
            ("find", what @ ("bytes" | "strings")) => Self::Scan(Scan::Find { stops_at_zero: what == "strings" }),
            ("find-last", "bytes") => Self::Scan(Scan::FindBackwards),
            ("find-last", "strings") => Self::Scan(Scan::FindLast),
            ("heap", "malloc") => Self::Heap(Family::Malloc),
            ("heap", "new") => Self::Heap(Family::New),
            ("heap", "new[]") => Self::Heap(Family::NewArray),
            ("parse", sign @ ("signed" | "unsigned")) => Self::ParseInteger { is_signed: sign == "signed" },
            ("printf", "") => Self::Printf,
            ("snprintf", "") => Self::Snprintf,
            ("fputs", "") => Self::Fputs,
            ("fwrite", "") => Self::Fwrite,
            _ => return None,
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::bits::Bits;
    use crate::float_format::FloatFormat;
    use crate::ops::Library;

    #[test]
    fn a_name_may_have_a_precision_and_be_a_variant() {
        let rows = [
            ("ceil", Some(("ceil", Precision::Double, Variant::Plain))),
            ("modff", Some(("modf", Precision::Float, Variant::Plain))),
            ("__expl_finite", Some(("exp", Precision::LongDouble, Variant::Other))),
            ("__isoc99_sscanf", Some(("sscanf", Precision::Double, Variant::Alias))),
            ("fputs_unlocked", Some(("fputs", Precision::Double, Variant::Unlocked))),
            ("strlenf", None),
            ("cxa_throw", None),
        ];
        for (name, expected) in rows {
            assert!(Function::or_variant(name).map(|it| (it.stem, it.precision, it.variant)) == expected, "{name}");
        }
    }

    #[test]
    fn each_meaning_is_defined() {
        let half = Bits::new(64, 0.5f64.to_bits().into());
        for function in ROWS.keys().filter_map(|name| Function::named(name)) {
            let parameters = &function.row.signature.parameters;
            match function.row.meaning {
                Some(Meaning::Operation(name)) => {
                    let definition = Library::get().operation(&function.spell(name)).expect(function.stem);
                    assert!(definition.patterns(parameters.len()).is_some(), "{}", function.stem);
                }
                Some(Meaning::Math(Accuracy::Inexact, _)) if parameters.iter().all(|&it| it == CType::Real) => {
                    let folded = crate::libm::fold(function.stem, FloatFormat::Double, &vec![&half; parameters.len()]);
                    assert!(folded.is_some(), "{}", function.stem);
                }
                _ => {}
            }
        }
    }
}
