//! A call whose meaning is encoded has no use for its promises, so they must be ones that it keeps.

use super::calls::Site;
use crate::graph::{FnAttr, Scalar, Type, Use};
use crate::read::llvm::syntax::ValueKind;
use enumset::EnumSet;

/// What the encoded functions do with their first arguments.
fn uses(name: &str, site: &Site) -> Vec<EnumSet<Use>> {
    let [none, read, write] = [EnumSet::empty(), Use::Read.into(), Use::Write.into()];
    let (is_intrinsic, name) = name.strip_prefix("llvm.").map_or((false, name), |rest| (true, rest));
    let [first, second] = match name.split('.').next().unwrap_or(name) {
        "memcpy" | "memmove" | "strcpy" | "stpcpy" | "strncpy" | "stpncpy" | "strlcpy" => [write, read],
        "atoi" | "atol" | "atoll" | "printf" | "fputs" => [read, none],
        "snprintf" => return vec![write, none, read, read],
        "strtol" | "strtoll" | "strtoul" | "strtoull" => {
            let stores_end = site.it.operands.get(1).is_some_and(|end| !matches!(end.kind, ValueKind::Zero));
            if stores_end { [read | Use::Capture, write] } else { [read, none] }
        }
        "memset" | "bzero" => [write, none],
        "masked" if matches!(name, "masked.store" | "masked.scatter") => [none, write],
        "masked" | "strlen" | "strnlen" | "memchr" | "memrchr" | "strchr" | "strrchr" => [read, none],
        "memcmp" | "bcmp" | "strcmp" | "strncmp" => [read, read],
        "free" | "realloc" | "_ZdlPv" | "_ZdaPv" | "_ZdlPvm" | "_ZdaPvm" => return vec![Use::Free.into()],
        _ if is_intrinsic => [none, none],
        _ => return [0, 1].map(|at| freed(site, at)).into(),
    };
    let gives_pointer = matches!(site.result.element(), Some(Scalar::Pointer(_))) && !name.starts_with("masked");
    vec![if gives_pointer { first | Use::Return } else { first }, second]
}

fn freed(site: &Site, at: usize) -> EnumSet<Use> {
    let is_freed = site.argument_attributes.get(at).is_some_and(|attributes| attributes.is_freed);
    is_freed.then_some(Use::Free).into_iter().collect()
}

/// Such a call is left opaque, with its promises as obligations.
pub(super) fn may_break_promise(name: &str, site: &Site) -> bool {
    let uses = uses(name, site);
    let breaks = |usage| match usage {
        Use::Read => Some(FnAttr::NoArgRead),
        Use::Write => Some(FnAttr::NoArgWrite),
        Use::Free => Some(FnAttr::NoFree),
        Use::Capture | Use::Return | Use::Reveal => None,
    };
    let mut lacked: EnumSet<_> = uses.iter().copied().flatten().filter_map(breaks).collect();
    lacked.extend(matches!(name, "llvm.trap" | "llvm.ubsantrap").then_some(FnAttr::WillReturn));
    lacked.extend(site.is_volatile_block().then_some(FnAttr::NoSync));
    lacked.extend(
        matches!(name, "llvm.trap" | "llvm.ubsantrap" | "llvm.debugtrap").then_some(FnAttr::NoInaccessibleWrite),
    );
    // LLVM gives an intrinsic its own attributes, whatever the file declares.
    let promised = if name.starts_with("llvm.") { site.attributes.set } else { site.promised() };
    let claims_more = site.argument_attributes.iter().any(|it| it.byval.is_some() || !it.initializes.is_empty())
        || site.result_attributes.noalias && uses[0].contains(Use::Return);
    let mut arguments = site.argument_attributes.iter().zip(uses);
    claims_more
        || !promised.is_disjoint(lacked)
        || arguments.any(|(it, uses)| !it.never.is_disjoint(uses) || it.noalias && name.contains("memmove"))
        || site.claims.invariant && site.result != Type::void()
}
