//! The data layout string, and the room that it gives the types of symbols.

use super::lexer::Name;
use super::syntax::{Module, Type};
use crate::float_format::FloatFormat;
use crate::source::Diagnostic;
use rustc_hash::FxHashMap;
use std::cell::RefCell;
use std::collections::{BTreeMap, BTreeSet};
use std::hash::{DefaultHasher, Hash, Hasher};

/// The alignment that a type needs and the one that it prefers, in bytes.
pub type Alignments = [u64; 2];

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Layout {
    pub big_endian: bool,
    /// For each kind of type, `i`, `f` or `v`, and width.
    by_width: BTreeMap<(char, u64), Alignments>,
    pub aggregate: Alignments,
    pointers: BTreeMap<u32, PointerLayout>,
    /// The alignment of every pointer to a function, and whether the function's own alignment adds to it.
    functions: Option<(u64, bool)>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct PointerLayout {
    pub bits: u32,
    pub index_bits: u32,
    pub alignments: Alignments,
}

const DEFAULTS: &str = "p:64:64-i1:8-i8:8-i16:16-i32:32-i64:32:64-f16:16-f32:32-f64:64-f128:128-v64:64-v128:128-a:0:64";
/// Newer releases add these to an older layout when they read it.
const UPGRADES: &[&str] = &["p270:32:32", "p271:32:32", "p272:64:64", "i128:128", "Fn32"];
/// What LLVM fills in for a triple that starts so, less the upgrades and what bears on no function.
const OF_TARGETS: &[(&str, &str)] = &[
    ("x86_64-", "i64:64-f80:128"),
    ("i386- i486- i586- i686-", "p:32:32-f64:32:64-f80:32"),
    ("aarch64- arm64-", "i8:8:32-i16:16:32-i64:64"),
    ("aarch64- arm64- loongarch64- riscv64-", "i64:64"),
    ("aarch64_be-", "E-i8:8:32-i16:16:32-i64:64"),
    ("arm- armv thumbv", "p:32:32-Fi8-i64:64-v128:64:128-a:0:32"),
    ("riscv32-", "p:32:32-i64:64"),
    ("powerpc64le-", "i64:64-v256:256-v512:512"),
    ("powerpc64-", "E-Fi64-i64:64-v256:256-v512:512"),
    ("s390x-", "E-i1:8:16-i8:8:16-i64:64-f128:64-v128:64-a:8:16"),
    ("wasm32-", "p:32:32-p10:8:8-p20:8:8-i64:64"),
];
/// No type that LLVM accepts is nested deeper than the parser allows, unless it contains itself.
const MAX_DEPTH: u32 = 200;

impl Layout {
    pub fn of(module: &Module) -> Result<Self, Diagnostic> {
        let (text, span) = module.layout.unwrap_or_default();
        Self::with(text.split('-'))
            .map_err(|entry| Diagnostic::new(span, format!("`{entry}` is not a data layout entry")))
    }

    fn with<'t>(entries: impl IntoIterator<Item = &'t str>) -> Result<Self, &'t str> {
        let (big_endian, by_width, pointers, functions) = Default::default();
        let mut layout = Self { big_endian, by_width, aggregate: [1; 2], pointers, functions };
        for entry in DEFAULTS.split('-').chain(entries).filter(|entry| !entry.is_empty()) {
            layout.add(entry).ok_or(entry)?;
        }
        Ok(layout)
    }

    /// The entries that `module` states.
    pub fn entries<'a>(module: &Module<'a>) -> BTreeSet<&'a str> {
        module.layout.iter().flat_map(|(text, _)| text.split('-')).filter(|entry| !entry.is_empty()).collect()
    }

    /// Whether a tool that read `module` would have printed `other`'s layout: it fills one in from the triple, and
    /// brings an old one up to date.
    pub fn is_completed_by(module: &Module, other: &Module) -> bool {
        let (own, mut theirs) = (Self::entries(module), Self::entries(other));
        theirs.retain(|entry| own.contains(entry) || !UPGRADES.contains(entry));
        let Some(triple) = other.triple.filter(|&triple| module.triple.is_none_or(|own| own == triple)) else {
            return false;
        };
        if !own.is_empty() {
            return own == theirs && module.triple.is_some();
        }
        let mut known =
            OF_TARGETS.iter().filter(|(starts, _)| starts.split(' ').any(|start| triple.starts_with(start)));
        known.any(|(_, entries)| Self::with(entries.split('-')) == Self::with(theirs.iter().copied()))
    }

    /// That of a pointer to a function that states this one for itself.
    pub fn function_alignment(&self, own: u64) -> u64 {
        self.functions.map_or(own, |(least, follows_own)| if follows_own { least.max(own) } else { least })
    }

    pub fn pointer(&self, space: u32) -> PointerLayout {
        self.pointers.get(&space).copied().unwrap_or(self.pointers[&0])
    }

    /// An integer without an entry follows the next wider one, or the widest. Anything else is aligned to its size.
    pub fn alignments(&self, kind: char, width: u64) -> Alignments {
        let wider = self.by_width.range((kind, width)..=(kind, if kind == 'i' { u64::MAX } else { width })).next();
        let found = wider.or_else(|| self.by_width.range((kind, 0)..(kind, width)).next_back().filter(|_| kind == 'i'));
        found.map_or([width.div_ceil(8).next_power_of_two(); 2], |(_, &alignments)| alignments)
    }

    fn add(&mut self, entry: &str) -> Option<()> {
        let (kind, fields) = entry.split_at(entry.find(|c: char| !c.is_ascii_alphabetic()).unwrap_or(entry.len()));
        // These guide code generation or the linker. The module's own result compares them.
        if kind.starts_with(['m', 'n', 'S', 'P', 'A', 'G', 's']) {
            return Some(());
        }
        let number = |field: &str| if field.is_empty() { Some(0) } else { field.split('(').next()?.parse().ok() };
        // Up to release 19, what follows the fields that an entry needs is passed over.
        let needed = if kind.starts_with('p') { 5 } else { 3 };
        let fields: Vec<u32> = fields.split(':').take(needed).map(number).collect::<Option<_>>()?;
        let bytes = |bits: &u32| Some(u64::from(bits / 8).max(1)).filter(|bytes| bytes.is_power_of_two());
        let alignments = |given: &[u32]| Some([bytes(given.first()?)?, bytes(given.get(1).or(given.first())?)?]);
        match (kind, &fields[..]) {
            ("e" | "E", _) => self.big_endian = kind == "E",
            ("Fi" | "Fn", [bits]) => self.functions = Some((bytes(bits)?, kind == "Fn")),
            ("a", [_, given @ ..]) => self.aggregate = alignments(given)?,
            ("i" | "f" | "v", &[width, ref given @ ..]) => {
                self.by_width.insert((kind.chars().next()?, width.into()), alignments(given)?);
            }
            (_, &[space, bits @ (1..), ref given @ ..]) if kind.starts_with('p') => {
                self.pointers.insert(
                    space,
                    PointerLayout { bits, index_bits: *given.get(2).unwrap_or(&bits), alignments: alignments(given)? },
                );
            }
            _ => return None,
        }
        Some(())
    }
}

/// A type, whatever the names of its structures.
#[derive(Clone, Copy)]
pub struct Shape {
    pub fingerprint: u64,
    pub size: Option<u64>,
    pub alignment: u64,
}

/// Unlike the lowering of a function, this takes every type: one that it cannot measure has no size.
pub struct Shapes<'u, 'a> {
    layout: &'u Layout,
    types: &'u FxHashMap<Name<'a>, Type<'a>>,
    named: RefCell<FxHashMap<Name<'a>, Shape>>,
}

impl<'u, 'a> Shapes<'u, 'a> {
    pub fn new(layout: &'u Layout, types: &'u FxHashMap<Name<'a>, Type<'a>>) -> Self {
        Self { layout, types, named: RefCell::default() }
    }

    pub fn of(&self, ty: &Type<'a>) -> Shape {
        self.within(ty, 0)
    }

    /// What the indices of a `getelementptr` add up to.
    pub fn offset(&self, ty: &Type<'a>, indices: &[u64]) -> Option<u64> {
        let (mut ty, mut offset) = (ty, self.of(ty).size?.checked_mul(*indices.first()?)?);
        for &index in &indices[1..] {
            let step;
            (ty, step) = match if let Type::Named(name) = ty { self.types.get(name)? } else { ty } {
                Type::Array(_, element) => (&**element, self.of(element).size?.checked_mul(index)?),
                Type::Struct { packed, fields } => {
                    let upto: Vec<_> = fields.get(..=index as usize)?.iter().map(|field| self.of(field)).collect();
                    (&fields[index as usize], end_of(&upto, *packed)? - upto[index as usize].size?)
                }
                _ => return None,
            };
            offset = offset.checked_add(step)?;
        }
        Some(offset)
    }

    fn bits(&self, ty: &Type) -> Option<u64> {
        match *ty {
            Type::Int(width) => Some(width.into()),
            Type::Float("x86_fp80") => Some(80),
            Type::Float(name) => Some(FloatFormat::named(name).map_or(128, FloatFormat::width).into()),
            Type::Pointer(space) => Some(self.layout.pointer(space).bits.into()),
            Type::Vector { count, scalable: false, ref element } => self.bits(element)?.checked_mul(count.into()),
            _ => None,
        }
    }

    fn within(&self, ty: &Type<'a>, depth: u32) -> Shape {
        let mut hasher = DefaultHasher::new();
        std::mem::discriminant(ty).hash(&mut hasher);
        let mut inner = |ty| {
            let shape = self.within(ty, depth + 1);
            shape.fingerprint.hash(&mut hasher);
            shape
        };
        let (stored, alignment) = match ty {
            Type::Named(name) if let Some(defined) = self.types.get(name).filter(|_| depth < MAX_DEPTH) => {
                let known = self.named.borrow().get(name).copied();
                let shape = known.unwrap_or_else(|| self.within(defined, depth + 1));
                self.named.borrow_mut().insert(name.clone(), shape);
                return shape;
            }
            Type::Array(count, element) => {
                let element = inner(element);
                count.hash(&mut hasher);
                (element.size.and_then(|size| size.checked_mul(*count)), element.alignment)
            }
            Type::Struct { packed, fields } => {
                let fields: Vec<_> = fields.iter().map(inner).collect();
                packed.hash(&mut hasher);
                let greatest = fields.iter().map(|it| it.alignment).fold(self.layout.aggregate[0], u64::max);
                (end_of(&fields, *packed), if *packed { 1 } else { greatest })
            }
            Type::Function(signature) => {
                signature.parameters.iter().chain([&signature.result]).for_each(|ty| _ = inner(ty));
                signature.variadic.hash(&mut hasher);
                (None, 1)
            }
            simple => {
                simple.hash(&mut hasher);
                let alignments = |bits| match *simple {
                    Type::Pointer(space) => self.layout.pointer(space).alignments,
                    Type::Int(_) => self.layout.alignments('i', bits),
                    Type::Float(_) => self.layout.alignments('f', bits),
                    _ => self.layout.alignments('v', bits),
                };
                let bits = self.bits(simple);
                (bits.map(|bits| bits.div_ceil(8)), bits.map_or(1, |bits| alignments(bits)[0]))
            }
        };
        Shape {
            fingerprint: hasher.finish(),
            size: stored.and_then(|it| it.checked_next_multiple_of(alignment)),
            alignment,
        }
    }
}

/// Where the last of these fields of a structure ends.
fn end_of(fields: &[Shape], is_packed: bool) -> Option<u64> {
    fields.iter().try_fold(0u64, |end, field| {
        end.checked_next_multiple_of(if is_packed { 1 } else { field.alignment })?.checked_add(field.size?)
    })
}
