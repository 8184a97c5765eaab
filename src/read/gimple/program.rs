//! What a dump leaves out: options, type definitions, layouts, and the variables with their contents.

use super::flags::{Flags, Switch};
use super::types::{Integer, IntegerKind, Member, Record, RecordId, Ty};
use crate::float_format::FloatFormat;
use index_vec::IndexVec;
use rustc_hash::{FxHashMap, FxHashSet};

/// By default, what is assumed of a dump that comes alone.
#[derive(Clone, Default)]
pub struct Program {
    pub(super) flags: Flags,
    /// GCC's major version. It is known if, and only if, an object file was read.
    pub(super) release: Option<u32>,
    /// The object file records the options.
    pub(super) has_options: bool,
    pub(super) records: IndexVec<RecordId, Record>,
    /// A name that several scopes define differently is `Ty::Unknown`.
    pub(super) typedefs: FxHashMap<String, Ty>,
    pub(super) tags: FxHashMap<String, Ty>,
    /// What the enumerations that have no tag are stored as.
    pub(super) nameless_enumerations: Vec<Ty>,
    pub(super) variables: Vec<Variable>,
    /// The constants that GCC invents, by their symbols.
    pub(super) tables: FxHashMap<String, Data>,
    /// The symbols that may be absent, or share their place with another.
    pub(super) irregular_names: Vec<String>,
    /// The typedefs that lower the alignment of their types.
    pub(super) unaligned_types: FxHashSet<String>,
    /// The symbols whose addresses are in the object's data.
    pub(super) addressed_by_data: FxHashSet<String>,
    /// The symbols that a shared library would export.
    pub(super) exported: FxHashSet<String>,
    pub(super) code: Vec<Code>,
}

/// A function that the object file defines.
#[derive(Clone)]
pub struct Code {
    /// At least one. Aliases share their code.
    pub symbols: Vec<String>,
    /// The debugging information has it, so the compiler made it.
    pub is_described: bool,
}

#[derive(Clone)]
pub struct Variable {
    pub name: String,
    /// The linker's name for it, where the debugging information gives another.
    pub linkage_name: Option<String>,
    /// The function that declares it.
    pub scope: Option<String>,
    pub ty: Ty,
    /// Only if an attribute sets it, on the variable or on its type.
    pub stated_alignment: Option<u64>,
    pub is_const: bool,
    pub is_external: bool,
    /// This file does more than declare it.
    pub is_defined: bool,
    pub data: Option<Data>,
    pub placement: Option<Placement>,
}

/// Where the object file has a variable.
#[derive(Clone)]
pub struct Placement {
    pub symbol: String,
    pub alignment: u64,
    pub is_writable: bool,
}

#[derive(Clone)]
pub struct Data {
    pub bytes: Vec<u8>,
    /// By offset.
    pub pointers: Vec<(u64, Referent)>,
}

#[derive(Clone)]
pub enum Referent {
    Symbol { name: String, offset: u64 },
    Text(Vec<u8>),
}

/// With `-uid`, a declaration's name ends in `D.` and its number. A nameless one is only that.
pub fn without_uid(name: &str) -> &str {
    match name.rsplit_once("D.") {
        Some((bare, uid)) if !bare.is_empty() && !uid.is_empty() && uid.bytes().all(|it| it.is_ascii_digit()) => bare,
        _ => name,
    }
}

pub fn uid(name: &str) -> Option<u32> {
    name.rsplit_once("D.")?.1.parse().ok()
}

impl Variable {
    pub fn symbol(&self) -> &str {
        self.linkage_name.as_deref().or(self.placement.as_ref().map(|it| &*it.symbol)).unwrap_or(&self.name)
    }
}

impl Program {
    /// Takes in options of the compiler, as its command line spells them.
    pub fn apply_flags(&mut self, options: &str) {
        options.split_whitespace().for_each(|option| self.flags.apply(option));
    }

    /// The integer type that these of C's keywords spell.
    pub(super) fn spelled_integer(&self, words: &[&str]) -> Ty {
        let has = |word| words.contains(&word);
        let (bits, kind) = match words.iter().filter(|&&word| word == "long").count() {
            0 if has("char") => (8, IntegerKind::Plain),
            0 if has("short") => (16, IntegerKind::Plain),
            0 if has("__int128") => (128, IntegerKind::Plain),
            0 => (32, IntegerKind::Plain),
            1 => (self.flags.pointer_bits, IntegerKind::Long),
            _ => (64, IntegerKind::LongLong),
        };
        let is_signed = if words == ["char"] { self.flags.has(Switch::SignedChar) } else { !has("unsigned") };
        Ty::Int(Integer { bits, is_signed, kind })
    }

    /// The type that one word names. With `-uid` a typedef's name has a number, and a tag has none.
    pub(super) fn named_type(&self, word: &str) -> Ty {
        let name = without_uid(word);
        let tables = if name == word { [&self.tags, &self.typedefs] } else { [&self.typedefs, &self.tags] };
        let defined = tables.into_iter().find_map(|table| table.get(name)).cloned();
        defined.or_else(|| self.standard_type(name)).unwrap_or_else(|| Ty::Unknown(name.into()))
    }

    /// The structure without a tag that has these members, if there is just one. The names have commas between them.
    pub(super) fn record_of(&self, members: &str) -> Option<Ty> {
        let has_them =
            |record: &Record| record.members.iter().filter_map(|it| it.name.as_deref()).eq(members.split(','));
        let mut found = self.records.iter_enumerated().filter(|(_, record)| !record.has_tag && has_them(record));
        found.next().filter(|_| found.next().is_none()).map(|(id, _)| Ty::Record(id))
    }

    fn standard_type(&self, name: &str) -> Option<Ty> {
        let long = |is_signed| Ty::Int(Integer { bits: self.flags.pointer_bits, is_signed, kind: IntegerKind::Long });
        Some(match name {
            "void" => Ty::Void,
            "_Bool" | "bool" => Ty::BOOL,
            "_Float16" => Ty::Float(FloatFormat::Half),
            "float" | "_Float32" => Ty::Float(FloatFormat::Single),
            "double" | "_Float64" | "_Float32x" => Ty::Float(FloatFormat::Double),
            "_Float128" | "__float128" => Ty::Float(FloatFormat::Quad),
            "sizetype" | "size_t" | "uintptr_t" => long(false),
            "ssizetype" | "ssize_t" | "intptr_t" | "ptrdiff_t" => long(true),
            "bitsizetype" => Ty::integer(2 * self.flags.pointer_bits, false),
            _ => {
                let signed = name.trim_start_matches("__").strip_suffix("_t")?;
                let is_signed = !signed.starts_with('u');
                match signed.trim_start_matches('u').strip_prefix("int")?.parse().ok()? {
                    64 if self.flags.pointer_bits == 64 => long(is_signed),
                    64 => Ty::Int(Integer { bits: 64, is_signed, kind: IntegerKind::LongLong }),
                    bits @ (8 | 16 | 32 | 128) => Ty::integer(bits, is_signed),
                    _ => return None,
                }
            }
        })
    }

    /// In bytes.
    pub(super) fn size(&self, ty: &Ty) -> Option<u64> {
        match ty {
            Ty::Int(integer) => Some(u64::from(integer.bits.div_ceil(8).next_power_of_two())),
            Ty::Float(format) => Some(u64::from(format.width() / 8)),
            Ty::Pointer { .. } => Some(u64::from(self.flags.pointer_bits / 8)),
            Ty::Vector(count, lane) if let Ty::Int(Integer { bits: bits @ ..8, .. }) = **lane => {
                Some(u64::from(count * bits).div_ceil(8))
            }
            Ty::Vector(..) | Ty::Complex(_) => Some(self.size(ty.element())? * u64::from(ty.lane_count())),
            Ty::Array(element, length) => self.size(element)?.checked_mul((*length)?).filter(|&size| size < 1 << 56),
            Ty::Record(id) => self.records[*id].size,
            Ty::Void | Ty::Function | Ty::Unknown(_) | Ty::Beyond(_) => None,
        }
    }

    /// What every object of the type is aligned to.
    pub(super) fn alignment(&self, ty: &Ty) -> u64 {
        match ty {
            Ty::Vector(..) if let Some(size) = self.size(ty).filter(|size| size.is_power_of_two()) => size.min(16),
            Ty::Vector(_, element) | Ty::Complex(element) | Ty::Array(element, _) => self.alignment(element),
            Ty::Record(id) if let Some(stated) = self.records[*id].alignment => stated,
            Ty::Record(id) if self.is_packed(*id) => 1,
            Ty::Record(id) => self.member_alignment(*id),
            _ => self.size(ty).unwrap_or(1).min(u64::from(self.flags.pointer_bits / 8)),
        }
    }

    fn member_alignment(&self, id: RecordId) -> u64 {
        let whole = self.records[id].members.iter().filter(|member| !member.is_bit_field);
        whole.map(|member| self.alignment(&member.ty)).max().unwrap_or(1)
    }

    /// DWARF does not say, so this is only where the layout shows it.
    pub(super) fn is_packed(&self, id: RecordId) -> bool {
        let Record { size, members, .. } = &self.records[id];
        let is_misplaced = |it: &Member| !it.is_bit_field && !it.bit_offset.is_multiple_of(8 * self.alignment(&it.ty));
        members.iter().any(is_misplaced) || size.is_some_and(|size| size % self.member_alignment(id) != 0)
    }

    /// The variable of this name that `scope` declares, if there is just one.
    pub(super) fn variable(&self, name: &str, scope: Option<&str>) -> Option<&Variable> {
        let mut found = self.variables_called(name, scope);
        found.next().filter(|_| found.next().is_none())
    }

    /// A dump of C++ prints a variable's name without its namespace or class.
    pub(super) fn variables_called(&self, name: &str, scope: Option<&str>) -> impl Iterator<Item = &Variable> {
        self.variables.iter().filter(move |it| it.name == name && it.scope.as_deref() == scope)
    }

    /// Whether the object lacks the contents of a variable that is not external, as when GCC has folded it away.
    pub fn may_lack_contents(&self, first_dump: &str) -> bool {
        // A variable of a structure without a tag is named after the closing brace.
        let may_declare_static = |line: &str| line.starts_with("  static ") || line.starts_with("  } ");
        let is_used = |it: &Variable| match it.scope {
            None => first_dump.contains(&format!("{}D.", it.name)),
            Some(_) => first_dump.lines().any(|line| may_declare_static(line) && line.contains(&it.name)),
        };
        self.variables.iter().any(|it| it.data.is_none() && !it.is_external && is_used(it))
    }

    /// Takes the contents that this lacks from another build of the same source.
    pub fn add_contents(&mut self, other: &Self) {
        for variable in self.variables.iter_mut().filter(|variable| variable.data.is_none()) {
            variable.data = other.variable(&variable.name, variable.scope.as_deref()).and_then(|it| it.data.clone());
        }
    }
}
