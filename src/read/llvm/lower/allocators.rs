//! `malloc`, `operator new`, the functions that `allockind` marks, and those that free what they give.

use super::calls::Site;
use super::leftovers::of_argument;
use super::{Lowering, Outcome, ValueAttributes, library};
use crate::graph::{Allocation, Effect, FnAttr, NodeId, Op, Operation, Scalar, Throwing, Type};
use crate::read::c_library::{Behaviour, Family, Function, Integer, Meaning, Row};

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

impl<'a> Lowering<'_, 'a> {
    /// An allocator of C or C++, or what frees its memory. None if the call has to stay one.
    pub(super) fn standard_allocator(
        &mut self,
        function: Function,
        family: Family,
        site: &Site<'_, 'a>,
    ) -> Outcome<Option<NodeId>> {
        let arguments = |ty| function.row.signature.positions_of(ty).map(|at| site.arguments[at]);
        let is_wide = matches!(site.result, Type::Scalar(Scalar::Pointer(pointer)) if pointer.bits >= 32);
        let usual = if is_wide { MALLOC_ALIGNMENT } else { 1 };
        let alignment = arguments(Integer::Alignment).next().map_or(Some(usual), |it| self.constant_alignment(it));
        let (Some(alignment), Some(behaviour)) = (alignment, function.row.behaviour) else { return Ok(None) };
        let (size, heap) = (Vec::from_iter(arguments(Integer::Size)), Allocation { alignment, ..HEAP });
        let (name, first) = (family_name(family), site.arguments[0]);
        Ok(Some(match behaviour {
            Behaviour::Allocates { zeroed } if family == Family::Malloc => {
                self.allocate(site, name, &size, Allocation { zeroed, ..heap })?
            }
            // Where an `invoke` around this body would catch what `operator new` throws, it stays a call.
            Behaviour::Allocates { .. } if self.frame.as_ref().is_none_or(|it| !it.is_caught) => {
                let set = site.promised() | self.frame.as_ref().map(|frame| frame.set).unwrap_or_default();
                let throws = if set.contains(FnAttr::NoUnwind) { Throwing::Forbidden } else { Throwing::ToCaller };
                self.allocate(site, name, &size, Allocation { may_fail: false, throws: Some(throws), ..heap })?
            }
            Behaviour::Reallocates => self.reallocate(site, name, first, &size, heap)?,
            Behaviour::Frees => {
                self.pass_other_arguments(site, true, first, &[first]);
                self.free(name, first)
            }
            _ => return Ok(None),
        }))
    }

    /// A function that `allockind` marks as an allocator, as Rust's are. None if its attributes say too little.
    pub(super) fn allocator_call(&mut self, site: &Site<'_, 'a>) -> Outcome<Option<NodeId>> {
        let is = |kind: &str| site.declared.allocation_kind.split(['"', ',']).any(|word| word == kind);
        let marked = |mark: fn(&ValueAttributes) -> bool| {
            site.argument_attributes.iter().position(mark).map(|at| site.arguments[at])
        };
        let old = marked(|attributes| attributes.is_freed)
            .filter(|&old| matches!(self.graph.type_of(old), Type::Scalar(Scalar::Pointer(_))));
        let size = site.allocation_size().filter(|_| matches!(site.result, Type::Scalar(Scalar::Pointer(_))));
        let aligner = marked(|attributes| attributes.allocates_alignment);
        let alignment = aligner.map_or(Some(1), |alignment| self.constant_alignment(alignment));
        if site.arguments.iter().any(|&argument| !matches!(self.graph.type_of(argument), Type::Scalar(_))) {
            return Ok(None);
        }
        let family = self.family(site);
        Ok(Some(match (old, size, alignment) {
            (Some(old), ..) if is("free") && site.result == Type::void() => {
                self.pass_other_arguments(site, true, old, &[old]);
                self.free(&family, old)
            }
            (None, Some(size), Some(alignment)) if is("alloc") && (is("zeroed") || is("uninitialized")) => {
                let new =
                    self.allocate(site, &family, &size, Allocation { alignment, zeroed: is("zeroed"), ..HEAP })?;
                self.pass_other_arguments(site, false, new, &size);
                new
            }
            (Some(old), Some(size), Some(alignment)) if is("realloc") && !is("zeroed") => {
                let new = self.reallocate(site, &family, old, &size, Allocation { alignment, ..HEAP })?;
                self.pass_other_arguments(site, true, old, &[&size[..], &[old]].concat());
                self.pass_other_arguments(site, false, new, &[&size[..], &[old]].concat());
                new
            }
            _ => return Ok(None),
        }))
    }

    /// A function without the attribute is a family of its own.
    fn family(&self, site: &Site<'_, 'a>) -> String {
        let name = site.it.callee_name().unwrap_or_default();
        let declared =
            self.unit.module.function(name).into_iter().flat_map(|callee| self.unit.expanded(&callee.attributes));
        let mut all = self.unit.expanded(&site.it.attributes).chain(declared);
        let given = all.find(|attribute| attribute.name == "\"alloc-family\"");
        given.map_or_else(|| name.into(), |attribute| attribute.args.concat().trim_matches('"').into())
    }

    pub(super) fn allocation_alignment(&self, site: &Site) -> Option<u64> {
        self.constant_alignment(
            site.arguments[site.argument_attributes.iter().position(|attributes| attributes.allocates_alignment)?],
        )
    }

    fn constant_alignment(&self, node: NodeId) -> Option<u64> {
        self.graph.as_constant(node).filter(|bytes| bytes.is_power_of_two())
    }

    /// Holds the arguments that the model has no use for, such as a pool or the size to be freed, to those of `before`.
    fn pass_other_arguments(&mut self, site: &Site, frees: bool, object: NodeId, used: &[NodeId]) {
        let mut used = used.to_vec();
        for (position, &argument) in (1..).zip(&site.arguments) {
            // One value may stand both where it is used and elsewhere.
            match used.iter().position(|&other| other == argument) {
                Some(at) => drop(used.swap_remove(at)),
                None => drop(self.graph.perform(Effect::AllocatorArgument { frees, position }, vec![object, argument])),
            }
        }
    }

    fn pass_family(&mut self, frees: bool, object: NodeId, family: &str) {
        let number = self.integer(32, crc32fast::hash(family.as_bytes()).into());
        self.graph.perform(Effect::AllocatorArgument { frees, position: 0 }, vec![object, number]);
    }

    fn allocate(&mut self, site: &Site, family: &str, factors: &[NodeId], allocation: Allocation) -> Outcome<NodeId> {
        let factors = factors
            .iter()
            .map(|&factor| self.graph.apply_alike("llvm.attribute.noundef", vec![factor]))
            .collect::<Outcome<Vec<_>>>()?;
        let size = self.product(&factors)?;
        let new = self.graph.emit(Op::Effect(Effect::Allocate(allocation)), vec![size], site.result.clone());
        self.pass_family(false, new, family);
        Ok(new)
    }

    /// The old object stays only if a new one of some size was wanted and could not be had.
    fn reallocate(
        &mut self,
        site: &Site,
        family: &str,
        old: NodeId,
        factors: &[NodeId],
        allocation: Allocation,
    ) -> Outcome<NodeId> {
        let new = self.allocate(site, family, factors, allocation)?;
        self.pass_family(true, old, family);
        self.graph.perform(Effect::Realloc, vec![old, new]);
        let size = self.graph.nodes[new].operands[0];
        let frees = self.graph.apply(Operation::named("llvm.libc.realloc-frees"), vec![new, size], Type::BOOL)?;
        self.graph.perform(Effect::Free, vec![old, frees]);
        Ok(new)
    }

    fn free(&mut self, family: &str, pointer: NodeId) -> NodeId {
        self.pass_family(true, pointer, family);
        let always = self.graph.always();
        self.graph.perform(Effect::Free, vec![pointer, always])
    }
}
