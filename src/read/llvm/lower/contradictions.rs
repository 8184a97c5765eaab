//! A call whose meaning is encoded has no use for its promises, so they must be ones that it keeps.

use super::calls::Site;
use super::composites::composite_named;
use super::library;
use crate::graph::{FnAttr, Scalar, Type, Use};
use crate::ops::{Definition, MemoryAccess};
use crate::read::c_library::{Behaviour, CType, Escape, Function, Meaning};
use crate::read::llvm::syntax::ValueKind;
use enumset::EnumSet;

/// What the encoded call does with its argument `at`.
fn uses(callee: &Callee, site: &Site, at: usize) -> EnumSet<Use> {
    let gives_pointer = matches!(site.result.element(), Some(Scalar::Pointer(_)));
    match *callee {
        Callee::Library(_, Meaning::ParseInteger { .. }) => {
            let stores_end = site.it.operands.get(1).is_some_and(|end| !matches!(end.kind, ValueKind::Zero));
            match (at, stores_end) {
                (0, true) => Use::Read | Use::Capture | Use::CaptureToWrite,
                (0, false) => Use::Read.into(),
                (1, true) => Use::Write.into(),
                _ => EnumSet::empty(),
            }
        }
        Callee::Library(function, meaning) => match function.row.signature.parameters.get(at) {
            Some(CType::Buffer { .. }) if matches!(meaning, Meaning::Heap(_)) => Use::Free.into(),
            Some(&CType::Buffer { accesses, escape, .. }) if escape != Escape::Nothing && gives_pointer => {
                accesses | Use::Return
            }
            Some(&CType::Buffer { accesses, .. }) => accesses,
            None if function.row.signature.is_variadic => Use::Read.into(),
            _ => EnumSet::empty(),
        },
        Callee::Composite(definition) if definition.is_custom => !Use::Free,
        Callee::Composite(definition) if definition.address_position() == Some(at) => {
            let accesses = [(MemoryAccess::Reads, Use::Read), (MemoryAccess::Writes, Use::Write)];
            accesses.into_iter().filter(|(access, _)| definition.accesses().contains(*access)).map(|it| it.1).collect()
        }
        Callee::Other if site.argument_attributes[at].is_freed => Use::Free.into(),
        Callee::Composite(_) | Callee::Other => EnumSet::empty(),
    }
}

enum Callee {
    /// Or the intrinsic of the same name, as `llvm.memcpy` is.
    Library(Function, Meaning),
    /// One that accesses memory.
    Composite(&'static Definition),
    Other,
}

impl Callee {
    fn named(name: &str) -> Self {
        let intrinsic = name.strip_prefix("llvm.");
        if let Some((function, meaning)) =
            library::encoded(intrinsic.and_then(|it| it.split('.').next()).unwrap_or(name))
        {
            return Self::Library(function, meaning);
        }
        let composite = intrinsic.and_then(|_| composite_named(name)).filter(|(it, _)| !it.accesses().is_empty());
        composite.map_or(Self::Other, |(definition, _)| Self::Composite(definition))
    }

    /// Whether its source and its destination may be the same bytes, as `noalias` denies.
    fn allows_overlap(&self) -> bool {
        let is_source =
            |ty: &CType| matches!(*ty, CType::Buffer { accesses, is_restrict: false, .. } if accesses == Use::Read);
        match self {
            Self::Library(Function { row, .. }, _) => {
                row.behaviour == Some(Behaviour::Copies) && row.signature.parameters.iter().any(is_source)
            }
            Self::Composite(definition) => definition.is_custom,
            Self::Other => false,
        }
    }
}

/// Such a call is left opaque, with its promises as obligations.
pub(super) fn may_break_promise(name: &str, site: &Site) -> bool {
    let callee = Callee::named(name);
    let uses: Vec<_> = (0..site.arguments.len()).map(|at| uses(&callee, site, at)).collect();
    let breaks = |usage| match usage {
        Use::Read => Some(FnAttr::NoArgRead),
        Use::Write => Some(FnAttr::NoArgWrite),
        Use::Free => Some(FnAttr::NoFree),
        Use::Capture | Use::CaptureToWrite | Use::Return | Use::Reveal | Use::RevealFully => None,
    };
    let mut lacked: EnumSet<_> = uses.iter().copied().flatten().filter_map(breaks).collect();
    lacked.extend(matches!(name, "llvm.trap" | "llvm.ubsantrap").then_some(FnAttr::WillReturn));
    // It may follow the pointers that it loads.
    if matches!(callee, Callee::Composite(definition) if definition.is_custom) {
        lacked |= FnAttr::NO_READS | FnAttr::NO_WRITES;
    }
    lacked.extend(site.is_volatile_block().then_some(FnAttr::NoSync));
    lacked.extend(
        matches!(name, "llvm.trap" | "llvm.ubsantrap" | "llvm.debugtrap").then_some(FnAttr::NoInaccessibleWrite),
    );
    // LLVM gives an intrinsic its own attributes, whatever the file declares.
    let promised = if name.starts_with("llvm.") { site.attributes.set } else { site.fn_attrs() };
    let claims_more = site.argument_attributes.iter().any(|it| it.byval.is_some() || !it.initializes.is_empty())
        || site.result_attributes.noalias && uses.iter().any(|it| it.contains(Use::Return));
    let mut arguments = site.argument_attributes.iter().zip(uses);
    claims_more
        || !promised.is_disjoint(lacked)
        || arguments.any(|(it, uses)| !it.never.is_disjoint(uses) || it.noalias && callee.allows_overlap())
        || site.claims.invariant && site.result != Type::void()
}
