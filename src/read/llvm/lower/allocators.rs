//! `malloc`, `operator new`, the functions that `allockind` marks, and those that free what they give.

use super::calls::Site;
use super::frame::Frame;
use super::leftovers::of_argument;
use super::{Outcome, ValueAttributes, library, memory, releases};
use crate::builder::Builder;
use crate::graph::{Allocation, Effect, FnAttr, NodeId, Op, Operation, Scalar, Throwing, Type};
use crate::read::c_library::{Behaviour, Family, Function, Integer, Meaning, Row};
use crate::read::llvm::Unit;

/// What `malloc` gives is aligned at least this well, wherever pointers have 32 bits or more.
const MALLOC_ALIGNMENT: u64 = 8;

const HEAP: Allocation =
    Allocation { on_heap: true, alignment: 1, zeroed: false, may_fail: true, has_lifetime: false, throws: None };

/// As `"alloc-family"` names it.
fn family_name(family: Family) -> &'static str {
    match family {
        Family::Malloc => "malloc",
        Family::New => "_Znwm",
        Family::NewArray => "_Znam",
    }
}

/// The words of the `allockind` that LLVM infers for a library function.
pub(super) fn allocation_kinds(row: &Row) -> Vec<&'static str> {
    let aligned = row.signature.positions_of(Integer::Alignment).map(|_| "aligned");
    match row.behaviour {
        Some(Behaviour::Allocates { zeroed }) => {
            ["alloc", if zeroed { "zeroed" } else { "uninitialized" }].into_iter().chain(aligned).collect()
        }
        Some(Behaviour::Reallocates) => vec!["realloc"],
        Some(Behaviour::Frees) => vec!["free"],
        _ => Vec::new(),
    }
}

/// The arguments of its `allocsize`.
pub(super) fn size_positions(row: &Row) -> Vec<String> {
    row.signature.positions_of(Integer::Size).map(|at| at.to_string()).collect()
}

/// What LLVM infers of an allocator whose meaning is encoded, spelled as leftovers are.
pub(super) fn inferred_attributes(name: &str) -> Vec<String> {
    let Some((Function { row, stem, .. }, Meaning::Heap(family))) = library::encoded(name) else { return Vec::new() };
    let (sizes, frees) =
        (size_positions(row), matches!(row.behaviour, Some(Behaviour::Reallocates | Behaviour::Frees)));
    let mut all = vec![format!(r#""alloc-family"="{}""#, family_name(family))];
    all.extend(allocation_kinds(row).into_iter().map(|word| format!(r#"allockind("{word}")"#)));
    all.extend((!sizes.is_empty()).then(|| format!("allocsize({})", sizes.join(", "))));
    all.extend(row.signature.positions_of(Integer::Alignment).map(|at| of_argument("allocalign", at)));
    all.extend(frees.then(|| of_argument("allocptr", 0)));
    all.extend((stem == "malloc").then(|| r#""alloc-variant-zeroed"="calloc""#.into()));
    all
}

/// An allocator of C or C++, or what frees its memory. None if the call has to stay one.
pub(super) fn standard_allocator(
    function: Function,
    family: Family,
    site: &Site,
    frame: &Frame,
    graph: &mut Builder,
) -> Outcome<Option<NodeId>> {
    let arguments = |ty| function.row.signature.positions_of(ty).map(|at| site.arguments[at]);
    let is_wide = matches!(site.result, Type::Scalar(Scalar::Pointer(pointer)) if pointer.bits >= 32);
    let usual = if is_wide { MALLOC_ALIGNMENT } else { 1 };
    let alignment = arguments(Integer::Alignment).next().map_or(Some(usual), |it| constant_alignment(it, graph));
    let (Some(alignment), Some(behaviour)) = (alignment, function.row.behaviour) else { return Ok(None) };
    let (size, heap) = (Vec::from_iter(arguments(Integer::Size)), Allocation { alignment, ..HEAP });
    let (name, first) = (family_name(family), site.arguments[0]);
    Ok(Some(match behaviour {
        Behaviour::Allocates { zeroed } if family == Family::Malloc => {
            allocate(site, name, &size, Allocation { zeroed, ..heap }, graph)?
        }
        // Where an `invoke` around this body would catch what `operator new` throws, it stays a call.
        Behaviour::Allocates { .. } if !frame.is_caught() => {
            let set = site.fn_attrs() | frame.inherited_attributes();
            let throws = if set.contains(FnAttr::NoUnwind) { Throwing::Forbidden } else { Throwing::ToCaller };
            allocate(site, name, &size, Allocation { may_fail: false, throws: Some(throws), ..heap }, graph)?
        }
        Behaviour::Reallocates => reallocate(site, name, first, &size, heap, graph)?,
        Behaviour::Frees => {
            pass_other_arguments(site, true, first, &[first], graph);
            free(site, name, first, graph)
        }
        _ => return Ok(None),
    }))
}

/// A function that `allockind` marks as an allocator, as Rust's are. None if its attributes say too little.
pub(super) fn allocator_call<'a>(site: &Site<'_, 'a>, unit: &Unit<'a>, graph: &mut Builder) -> Outcome<Option<NodeId>> {
    let is = |kind: &str| site.declared.allocation_kind.split(['"', ',']).any(|word| word == kind);
    let marked = |mark: fn(&ValueAttributes) -> bool| {
        site.argument_attributes.iter().position(mark).map(|at| site.arguments[at])
    };
    let old = marked(|attributes| attributes.is_freed)
        .filter(|&old| matches!(graph.type_of(old), Type::Scalar(Scalar::Pointer(_))));
    let size = site.allocation_size().filter(|_| matches!(site.result, Type::Scalar(Scalar::Pointer(_))));
    let aligner = marked(|attributes| attributes.allocates_alignment);
    let alignment = aligner.map_or(Some(1), |alignment| constant_alignment(alignment, graph));
    if site.arguments.iter().any(|&argument| !matches!(graph.type_of(argument), Type::Scalar(_))) {
        return Ok(None);
    }
    let family = family(site, unit);
    Ok(Some(match (old, size, alignment) {
        (Some(old), ..) if is("free") && site.result == Type::void() => {
            pass_other_arguments(site, true, old, &[old], graph);
            free(site, &family, old, graph)
        }
        (None, Some(size), Some(alignment)) if is("alloc") && (is("zeroed") || is("uninitialized")) => {
            let new = allocate(site, &family, &size, Allocation { alignment, zeroed: is("zeroed"), ..HEAP }, graph)?;
            pass_other_arguments(site, false, new, &size, graph);
            new
        }
        (Some(old), Some(size), Some(alignment)) if is("realloc") && !is("zeroed") => {
            let new = reallocate(site, &family, old, &size, Allocation { alignment, ..HEAP }, graph)?;
            pass_other_arguments(site, true, old, &[&size[..], &[old]].concat(), graph);
            pass_other_arguments(site, false, new, &[&size[..], &[old]].concat(), graph);
            new
        }
        _ => return Ok(None),
    }))
}

/// A function without the attribute is a family of its own.
fn family<'a>(site: &Site<'_, 'a>, unit: &Unit<'a>) -> String {
    let name = site.it.callee_name().unwrap_or_default();
    let declared = unit.module.function(name).into_iter().flat_map(|callee| unit.expanded(&callee.attributes));
    let mut all = unit.expanded(&site.it.attributes).chain(declared);
    let given = all.find(|attribute| attribute.name == "\"alloc-family\"");
    given.map_or_else(|| name.into(), |attribute| attribute.args.concat().trim_matches('"').into())
}

pub(super) fn allocation_alignment(site: &Site, graph: &Builder) -> Option<u64> {
    constant_alignment(
        site.arguments[site.argument_attributes.iter().position(|attributes| attributes.allocates_alignment)?],
        graph,
    )
}

fn constant_alignment(node: NodeId, graph: &Builder) -> Option<u64> {
    graph.as_constant(node).filter(|bytes| bytes.is_power_of_two())
}

/// Holds the arguments that the model has no use for, such as a pool or the size to be freed, to those of `before`.
fn pass_other_arguments(site: &Site, frees: bool, object: NodeId, used: &[NodeId], graph: &mut Builder) {
    let mut used = used.to_vec();
    for (position, &argument) in (1..).zip(&site.arguments) {
        // One value may stand both where it is used and elsewhere.
        match used.iter().position(|&other| other == argument) {
            Some(at) => drop(used.swap_remove(at)),
            None => drop(graph.perform(Effect::AllocatorArgument { frees, position }, vec![object, argument])),
        }
    }
}

fn pass_family(frees: bool, object: NodeId, family: &str, graph: &mut Builder) {
    let number = graph.integer(32, crc32fast::hash(family.as_bytes()).into());
    graph.perform(Effect::AllocatorArgument { frees, position: 0 }, vec![object, number]);
}

fn allocate(
    site: &Site,
    family: &str,
    factors: &[NodeId],
    allocation: Allocation,
    graph: &mut Builder,
) -> Outcome<NodeId> {
    let factors = factors
        .iter()
        .map(|&factor| graph.apply_alike("llvm.attribute.noundef", vec![factor]))
        .collect::<Outcome<Vec<_>>>()?;
    let size = memory::product(&factors, graph)?;
    let new = graph.emit(Op::Effect(Effect::Allocate(allocation)), vec![size], site.result.clone());
    pass_family(false, new, family, graph);
    Ok(new)
}

/// The old object stays only if a new one of some size was wanted and could not be had.
fn reallocate(
    site: &Site,
    family: &str,
    old: NodeId,
    factors: &[NodeId],
    allocation: Allocation,
    graph: &mut Builder,
) -> Outcome<NodeId> {
    let new = allocate(site, family, factors, allocation, graph)?;
    pass_family(true, old, family, graph);
    graph.perform(Effect::Realloc, vec![old, new]);
    let size = graph.nodes[new].operands[0];
    let frees = graph.apply(Operation::named("llvm.libc.realloc-frees"), vec![new, size], Type::BOOL)?;
    releases::mark(site, old, graph);
    graph.perform(Effect::Free, vec![old, frees]);
    Ok(new)
}

fn free(site: &Site, family: &str, pointer: NodeId, graph: &mut Builder) -> NodeId {
    pass_family(true, pointer, family, graph);
    let always = graph.always();
    releases::mark(site, pointer, graph);
    graph.perform(Effect::Free, vec![pointer, always])
}
