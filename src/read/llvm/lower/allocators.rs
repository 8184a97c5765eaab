//! `malloc`, `operator new`, the functions that `allockind` marks, and those that free what they give.

use super::calls::Site;
use super::{Lowering, Outcome, ValueAttributes};
use crate::graph::{Allocation, Effect, FnAttr, NodeId, Op, Operation, Scalar, Throwing, Type};

/// What `malloc` gives is aligned at least this well, wherever pointers have 32 bits or more.
const MALLOC_ALIGNMENT: u64 = 8;

/// Families as `"alloc-family"` names them. Memory must be freed by the family that gave it.
const MALLOC: &str = "malloc";
const NEW: &str = "_Znwm";
const NEW_ARRAY: &str = "_Znam";

const HEAP: Allocation =
    Allocation { on_heap: true, alignment: 1, zeroed: false, may_fail: true, has_lifetime: false, throws: None };

impl<'a> Lowering<'_, 'a> {
    /// None if `name`, with the types that `letters` stand for, is not an allocator of C or C++.
    pub(super) fn standard_allocator(
        &mut self,
        name: &str,
        letters: &str,
        site: &Site<'_, 'a>,
    ) -> Outcome<Option<NodeId>> {
        let is_wide = matches!(site.result, Type::Scalar(Scalar::Pointer(pointer)) if pointer.bits >= 32);
        let usual = Allocation { alignment: if is_wide { MALLOC_ALIGNMENT } else { 1 }, ..HEAP };
        let of_new = if name.starts_with("_Zna") || name.starts_with("_Zda") { NEW_ARRAY } else { NEW };
        Ok(Some(match (name, letters, &site.arguments[..]) {
            ("malloc", "ip", size) | ("calloc", "iip", size) => {
                self.allocate(site, MALLOC, size, Allocation { zeroed: name == "calloc", ..usual })?
            }
            // Where an `invoke` around this body would catch what it throws, it stays a call.
            ("_Znwm" | "_Znam" | "_Znwj" | "_Znaj", "ip", size)
                if self.frame.as_ref().is_none_or(|it| !it.is_caught) =>
            {
                let set = site.promised() | self.frame.as_ref().map(|frame| frame.set).unwrap_or_default();
                let throws =
                    Some(if set.contains(FnAttr::NoUnwind) { Throwing::Forbidden } else { Throwing::ToCaller });
                self.allocate(site, of_new, size, Allocation { may_fail: false, throws, ..usual })?
            }
            ("aligned_alloc", "iip", &[alignment, size])
                if let Some(alignment) = self.constant_alignment(alignment) =>
            {
                self.allocate(site, MALLOC, &[size], Allocation { alignment, ..HEAP })?
            }
            ("realloc", "pip", &[old, size]) => self.reallocate(site, MALLOC, old, &[size], usual)?,
            ("free", "pv", &[pointer]) => self.free(MALLOC, pointer),
            ("_ZdlPv" | "_ZdaPv", "pv", &[pointer]) | ("_ZdlPvm" | "_ZdaPvm", "piv", &[pointer, _]) => {
                self.pass_other_arguments(site, true, pointer, &[pointer]);
                self.free(of_new, pointer)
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
        self.uniform_constant(node).filter(|bytes| bytes.is_power_of_two())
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
