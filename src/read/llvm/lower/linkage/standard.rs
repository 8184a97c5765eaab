//! Which attributes C and POSIX bear out for a declaration of a library function.
//!
//! A declaration that gains any other is `unknown`.

use super::super::{allocators, library};
use super::promises::{Place, Promise};
use crate::graph::{FnAttr, Use};
use crate::read::c_library::Behaviour::{
    Allocates, Blocks, Computes, Copies, Duplicates, Ends, Frees, Math, Parses, Queries, Reads, Reallocates, Searches,
    Streams, Throws,
};
use crate::read::c_library::{Behaviour, CType, Escape, Family, Integer, Meaning, Row, Signature, Variant};
use enumset::EnumSet;

#[derive(Clone, Copy)]
pub struct Standard {
    behaviour: Behaviour,
    row: &'static Row,
}

impl Standard {
    /// None for `operator new` and `operator delete`, which a program may replace.
    pub fn of(name: &str) -> Option<Self> {
        let row = library::builtin(name).filter(|function| function.variant != Variant::Other)?.row;
        let is_replaceable = matches!(row.meaning, Some(Meaning::Heap(Family::New | Family::NewArray)));
        row.behaviour.filter(|_| !is_replaceable).map(|behaviour| Self { behaviour, row })
    }

    /// The memory attributes that it does not have.
    fn lacked(self) -> EnumSet<FnAttr> {
        let arguments = FnAttr::NoArgRead | FnAttr::NoArgWrite;
        let has_buffer = self.row.signature.parameters.iter().any(|ty| matches!(ty, CType::Buffer { .. }));
        let own = if has_buffer { arguments } else { EnumSet::empty() };
        match self.behaviour {
            Computes => EnumSet::empty(),
            // Those that give a second result cannot fail.
            Math if has_buffer => FnAttr::NoArgWrite.into(),
            Math => FnAttr::NoOtherWrite.into(),
            Searches => FnAttr::NoArgRead.into(),
            Reads | Queries => FnAttr::NO_READS,
            Copies => arguments,
            Allocates { .. } | Duplicates | Reallocates | Frees => {
                own | FnAttr::NoInaccessibleRead | FnAttr::NoInaccessibleWrite
            }
            Parses | Streams | Blocks | Ends | Throws => FnAttr::NO_READS | FnAttr::NO_WRITES,
        }
    }

    /// `arguments` are those of the attribute, with spaces between them.
    pub fn keeps(self, promise: Promise, arguments: &str) -> bool {
        let Signature { result, parameters, .. } = &self.row.signature;
        match promise {
            Promise::Memory(attribute) => !self.lacked().contains(attribute),
            Promise::WritesOnlyErrno => self.behaviour == Math || !self.lacked().contains(FnAttr::NoOtherWrite),
            Promise::Attribute(Place::Function, name) => self.function_keeps(name, arguments),
            // C allows no indeterminate value as an argument or a result.
            Promise::Attribute(_, "noundef") => true,
            Promise::Attribute(Place::Result, name) => name == "noalias" && *result == CType::New,
            Promise::Attribute(Place::Argument(at), name) => match (name, parameters.get(at)) {
                ("captures", Some(&CType::Buffer { escape, .. })) => escape == Escape::Nothing,
                ("returned", Some(&CType::Buffer { escape, .. })) => escape == Escape::Returned,
                ("readonly", Some(&CType::Buffer { accesses, .. })) => accesses == Use::Read,
                ("writeonly", Some(&CType::Buffer { accesses, .. })) => accesses == Use::Write,
                ("noalias", Some(&CType::Buffer { is_restrict, .. })) => is_restrict,
                ("allocptr", _) => at == 0 && matches!(self.behaviour, Reallocates | Frees),
                ("allocalign", Some(&ty)) => ty == CType::Integer(Integer::Alignment),
                _ => false,
            },
        }
    }

    fn function_keeps(self, name: &str, arguments: &str) -> bool {
        let returns = !matches!(self.behaviour, Queries | Streams | Blocks | Ends | Throws);
        match (name, self.behaviour) {
            ("nounwind", behaviour) => !matches!(behaviour, Blocks | Throws),
            ("nofree", behaviour) => !matches!(behaviour, Reallocates | Frees),
            ("willreturn" | "mustprogress" | "nocallback", _) => returns,
            ("nosync", behaviour) => matches!(behaviour, Computes | Math | Searches | Copies),
            ("noreturn", behaviour) => matches!(behaviour, Ends | Throws),
            ("\"alloc-family\"", Allocates { .. } | Duplicates | Reallocates | Frees) => arguments == "\"malloc\"",
            ("allockind", Allocates { .. } | Reallocates | Frees) => {
                arguments == format!("\"{}\"", allocators::allocation_kinds(self.row).join(","))
            }
            ("allocsize", Allocates { .. } | Reallocates) => {
                arguments == allocators::size_positions(self.row).join(" ")
            }
            _ => false,
        }
    }
}
