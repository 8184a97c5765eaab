//! What an access claims about the others: by its type, and by the `restrict` pointer that it is based on.

use super::Lowering;
use crate::graph::{Access, Aliasing, Effect, EffectiveType, EnclosingType, Op, Scope};
use crate::read::gimple::flags::Switch;
use crate::read::gimple::types::{IntegerKind, Ty};
use std::collections::BTreeSet;

/// `void *` agrees with every pointer: it answers to the first of these and holds both, and the others the reverse.
const VOID_POINTER: &str = "void *";
const ANY_POINTER: &str = "any pointer";

/// The types that a reference has gone through so far.
#[derive(Clone, Default)]
pub struct Path {
    /// Empty if it may be to anything.
    within: Vec<EnclosingType>,
    /// How many of those no longer know just where the access is, because an index varies.
    vague: usize,
    /// The type that the access counts as being to. It stays at a union, and at a type that is only a view.
    accessed: Option<Ty>,
    is_final: bool,
    is_bit_field: bool,
    pub is_direct: bool,
    pub clique_and_base: Option<(u32, u32)>,
}

fn without_lanes(ty: &Ty) -> &Ty {
    match ty {
        Ty::Array(element, _) | Ty::Vector(_, element) | Ty::Complex(element) => without_lanes(element),
        _ => ty,
    }
}

/// The same for types that may alias. None for those that alias everything.
fn class(ty: &Ty) -> Option<String> {
    match without_lanes(ty) {
        Ty::Int(integer) if integer.bits == 8 || integer.kind == IntegerKind::Mask => None,
        Ty::Int(integer) => Some(format!("{} {}", integer.kind, integer.bits)),
        Ty::Float(format) => Some(format.name().into()),
        Ty::Record(id) => Some(format!("record {}", id.index())),
        Ty::Pointer { to, .. } => Some(match without_lanes(to) {
            // Signs do not matter among integers, but they do among pointers to them.
            Ty::Int(integer) => format!("{} {} {} *", integer.kind, integer.bits, integer.is_signed),
            Ty::Function => "function *".into(),
            to => class(to).filter(|class| class != VOID_POINTER).map_or(VOID_POINTER.into(), |class| class + " *"),
        }),
        _ => None,
    }
}

impl Path {
    /// Through a pointer that may alias anything, whatever members follow.
    pub fn anywhere() -> Self {
        Self { is_final: true, ..Self::default() }
    }

    /// At a whole object of type `ty`.
    pub fn at(ty: &Ty) -> Self {
        let mut path = Self::default();
        path.enter(ty);
        path.is_final |= path.within.is_empty();
        path
    }

    /// Somewhere within an object of type `ty`.
    pub fn within(ty: &Ty) -> Self {
        Self { is_final: true, ..Self::at(ty) }
    }

    fn enter(&mut self, ty: &Ty) {
        self.accessed = Some(ty.clone());
        let Some(class) = class(ty) else { return };
        let is_typed_pointer = without_lanes(ty).is_pointer() && class != VOID_POINTER;
        let names = [class].into_iter().chain(is_typed_pointer.then(|| ANY_POINTER.into())).collect();
        self.within
            .push(EnclosingType { names, bytes: matches!(without_lanes(ty), Ty::Record(_)).then_some(0..u64::MAX) });
    }

    fn narrow(&mut self, among: usize, offset: u64, size: Option<u64>) {
        for bytes in self.within[self.vague.min(among)..among].iter_mut().filter_map(|it| it.bytes.as_mut()) {
            let start = bytes.start.saturating_add(offset);
            *bytes = start..size.map_or(u64::MAX, |size| start.saturating_add(size));
        }
    }

    /// `size` is None for an array that may be longer than it is declared.
    pub fn member(&mut self, offset: u64, size: Option<u64>, ty: &Ty) {
        if !self.is_final {
            self.narrow(self.within.len(), offset, size);
            self.enter(ty);
        }
    }

    /// It has no type of its own, and counts as part of its structure.
    pub fn bit_field(&mut self, bit_offset: u64, bits: u32) {
        if !self.is_final {
            self.narrow(self.within.len(), bit_offset / 8, Some((bit_offset % 8 + u64::from(bits)).div_ceil(8)));
            (self.is_final, self.is_bit_field) = (true, true);
        }
    }

    /// `place` is the offset and the size of the element, if the index is a constant.
    pub fn element(&mut self, place: Option<(u64, u64)>, ty: &Ty) {
        if self.is_final {
            return;
        }
        // The innermost type is the element's own, unless that is a byte.
        let around = self.within.len() - usize::from(class(ty).is_some());
        match place {
            Some((offset, size)) => self.narrow(around, offset, Some(size)),
            None => self.vague = around,
        }
    }

    /// Whether the memory is claimed to be a number, and not some bytes of another type.
    pub fn is_to_number(&self) -> bool {
        !self.within.is_empty() && self.accessed.as_ref().is_some_and(|ty| ty.as_integer().is_some() || ty.is_float())
    }

    /// What follows says no more about the type.
    pub fn finish(&mut self) {
        self.is_final = true;
    }
}

impl Lowering<'_> {
    /// Adds the classes of all that lies in a `ty`, and says whether it is free of bytes, which could hold anything.
    fn gather_classes(&mut self, ty: &Ty, classes: &mut BTreeSet<String>) -> bool {
        let Some(class) = class(ty) else { return false };
        if without_lanes(ty).is_pointer() {
            classes
                .extend([VOID_POINTER.into()].into_iter().chain((class == VOID_POINTER).then(|| ANY_POINTER.into())));
        }
        let is_new = classes.insert(class.clone());
        let (Ty::Record(id), true) = (without_lanes(ty), is_new) else { return true };
        let record = &self.program.records[*id];
        self.records.union_classes.extend(record.is_union.then_some(class));
        record.members.iter().filter(|member| !self.gather_classes(&member.ty, classes)).count() == 0
    }

    pub(super) fn aliasing(&mut self, path: &Path) -> Aliasing {
        let scopes = path.clique_and_base.map(|(domain, id)| Scope { domain, id }).into_iter().collect();
        if !self.flags.has(Switch::StrictAliasing) {
            return Aliasing { scopes, ..Aliasing::default() };
        }
        let mut ty = EffectiveType { is_direct: path.is_direct, ..EffectiveType::default() };
        if let Some(accessed) = path.accessed.as_ref().filter(|_| !path.within.is_empty()) {
            let mut holds = BTreeSet::new();
            ty.is_byte = !self.gather_classes(accessed, &mut holds);
            let may_be_storage = ty.is_byte && matches!(without_lanes(accessed), Ty::Record(_)) && !path.is_bit_field;
            if !may_be_storage {
                (ty.within, ty.holds) = (path.within.clone(), holds.into_iter().collect());
            } else {
                self.records.untracked_classes.extend(path.within.iter().flat_map(|it| it.names.clone()).chain(holds));
            }
        }
        Aliasing { access_type: Some(ty.into()), scopes, ..Aliasing::default() }
    }

    pub(super) fn padding_aliasing(&self) -> Aliasing {
        let storage = EffectiveType { is_byte: true, ..EffectiveType::default() };
        Aliasing { access_type: self.flags.has(Switch::StrictAliasing).then(|| storage.into()), ..Aliasing::default() }
    }

    /// An access excludes the other bases of its clique, which are known only at the end.
    pub(super) fn exclude_other_bases(&mut self) {
        let mut accesses: Vec<&mut Access> = Vec::new();
        for node in &mut self.graph.nodes {
            if let Op::Effect(Effect::Load(access) | Effect::Store(access)) = &mut node.op {
                accesses.push(access);
            }
        }
        let scopes = accesses.iter().flat_map(|access| &access.aliasing.scopes);
        let bases: BTreeSet<_> = scopes.map(|scope| (scope.domain, scope.id)).collect();
        for Access { aliasing, .. } in accesses {
            let Some(&own) = aliasing.scopes.first() else { continue };
            let others = bases.iter().filter(|&&(domain, id)| domain == own.domain && id != own.id);
            aliasing.excluded = others.map(|&(domain, id)| Scope { domain, id }).collect();
        }
    }
}
