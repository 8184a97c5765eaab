//! Structures and arrays as a whole: the scalars in them, copies and clobbers.

use super::access_types::Path;
use super::places::{Place, Purpose};
use super::{Lowering, Outcome, flag};
use crate::graph::{Access, Aliasing, Effect, Op, Type};
use crate::read::gimple::flags::Switch;
use crate::read::gimple::program::Program;
use crate::read::gimple::syntax::{Alignment, Expr};
use crate::read::gimple::types::{Member, Ty};
use crate::verdict::GimpleDoubt;

/// An aggregate with more scalars is not passed by value, and its padding is copied with it.
const MAX_LEAVES: usize = 512;
/// The most bytes that a clobber of anything but a whole local variable covers.
const MAX_CLOBBER: u64 = 1 << 12;
/// A structure with more scalars is copied as a block of bytes.
const MAX_COPIED_LEAVES: usize = 32;

impl Lowering<'_> {
    /// The scalars and vectors in a `ty`. A union is the bytes of its largest member.
    pub(super) fn leaves(&self, ty: &Ty) -> Outcome<Vec<Member>> {
        let mut leaves = Vec::new();
        self.add_leaves(Member { name: None, ty: ty.clone(), bit_offset: 0, is_bit_field: false }, &mut leaves)?;
        Ok(leaves)
    }

    fn add_leaves(&self, whole: Member, leaves: &mut Vec<Member>) -> Outcome<()> {
        let too_large = || Err("so large an aggregate as a value".into());
        let mut add = |offset: u64, ty: &Ty, is_bit_field| {
            let part = Member { name: None, ty: ty.clone(), bit_offset: whole.bit_offset + offset, is_bit_field };
            self.add_leaves(part, leaves)
        };
        match &whole.ty {
            Ty::Array(_, Some(length)) if *length > MAX_LEAVES as u64 => too_large(),
            Ty::Array(element, length) => {
                let size = self.size_of(element)?;
                (0..length.unwrap_or(0)).try_for_each(|at| add(8 * at * size, element, false))
            }
            Ty::Record(id) if self.program.records[*id].is_union => {
                let members = &self.program.records[*id].members;
                let size = members.iter().filter_map(|member| self.program.size(&member.ty)).max().unwrap_or(0);
                let unit = 1 << size.trailing_zeros().min(3);
                add(0, &Ty::Array(Ty::integer(8 * unit, false).into(), Some(size / u64::from(unit))), false)
            }
            Ty::Record(id) => {
                self.size_of(&whole.ty)?;
                self.program.records[*id].members.iter().try_for_each(|it| add(it.bit_offset, &it.ty, it.is_bit_field))
            }
            _ if leaves.len() == MAX_LEAVES => too_large(),
            _ => {
                leaves.push(whole);
                Ok(())
            }
        }
    }

    pub(super) fn leaf_places(&self, place: &Place) -> Outcome<Vec<Place>> {
        let part = |leaf: Member| {
            let mut part = place.clone();
            part.bit_offset += i128::from(leaf.bit_offset);
            part.bit_size = leaf.ty.as_integer().filter(|_| leaf.is_bit_field).map(|integer| integer.bits);
            (part.ty, part.is_aligned) = (leaf.ty, false);
            part
        };
        Ok(self.leaves(&place.ty)?.into_iter().map(part).collect())
    }

    pub(super) fn assign_block(&mut self, place: &Place, source: &Expr) -> Outcome<()> {
        let bytes = place.bit_size.map_or_else(|| self.size_of(&place.ty), |bits| Ok(u64::from(bits / 8)))?;
        let (to, size) = (self.byte_address(place)?, self.size(bytes));
        let untyped = self.aliasing(&Path::default());
        let aliasing = Aliasing { scopes: Vec::new(), ..self.aliasing(&place.path) };
        self.note_whole_access(place)?;
        let is_filled = matches!(source, Expr::Elements(_) | Expr::Text(_));
        if place.path.clique_and_base.is_some() && is_filled {
            // A fill has no clique. A store of no fields makes that claim.
            let (access, always) = (Access { aliasing: self.aliasing(&place.path), ..no_fields(bytes) }, self.always());
            let nothing = self.uninitialised(&Ty::Void)?;
            self.perform(Effect::Store(access), vec![to.node, always, nothing.node]);
        } else if place.path.clique_and_base.is_some() {
            self.graph.doubt(GimpleDoubt::CopiedClique);
        }
        if is_filled {
            let zero = self.number(&Ty::BYTE, 0)?;
            self.perform(Effect::Fill(aliasing.clone()), vec![to.node, zero.node, size.node]);
        }
        if let Expr::Text(text) = source {
            let (from, length) = (self.string(text), self.size(bytes.min(text.len() as u64 + 1)));
            self.perform(Effect::Copy { may_overlap: false, aliasing: untyped }, vec![to.node, from.node, length.node]);
        } else if self.is_in_memory(source) {
            self.type_table(source, &place.ty)?;
            let origin = self.place(source, Purpose::Access)?;
            self.note_whole_access(&origin)?;
            if origin.ty == place.ty && self.is_plain_structure(&place.ty) {
                self.claim_no_overlap(place, &origin, bytes)?;
                self.copy_members(place, &origin)?;
                return self.forget_padding(place, bytes);
            }
            let (from, read_as) = (self.byte_address(&origin)?, self.aliasing(&origin.path));
            if read_as.access_type != untyped.access_type {
                // A copy has one type, that of the write. An access of no fields makes the claims of the read.
                let (access, always) = (Access { aliasing: read_as, ..no_fields(bytes) }, self.always());
                self.emit(Op::Effect(Effect::Load(access)), vec![from.node, always], Type::void());
            }
            self.perform(Effect::Copy { may_overlap: false, aliasing }, vec![to.node, from.node, size.node]);
            if origin.ty == place.ty {
                self.forget_padding(place, bytes)?;
            }
        }
        Ok(())
    }

    /// For an access to all of an aggregate, whose parts then claim no alignment of their own.
    pub(super) fn note_whole_access(&mut self, place: &Place) -> Outcome<()> {
        self.note_access(&place.path, false);
        if place.path.is_direct {
            return Ok(());
        }
        let address = self.byte_address(place)?;
        self.may_throw("access", &[&address])?;
        let bytes = if place.is_aligned && !place.is_lane_aligned { self.aggregate_alignment(&place.ty) } else { 1 };
        self.claim_alignment(&address, Alignment { bytes, offset: 0 })
    }

    /// An access to a member claims the alignment of the structure at `place`, and GCC chooses instructions by that.
    pub(super) fn claim_structure_alignment(&mut self, place: &Place, member: &Member) -> Outcome<()> {
        let Ty::Record(id) = place.ty else { return Ok(()) };
        let (record, bytes) = (&self.program.records[id], self.aggregate_alignment(&place.ty));
        let may_be_packed = record.members.len() == 1;
        let is_implied =
            !member.is_bit_field && !member.ty.is_aggregate() && self.program.alignment(&member.ty) >= bytes;
        if !place.is_aligned || bytes == 1 || record.alignment.is_none() && (may_be_packed || is_implied) {
            return Ok(());
        }
        let address = self.byte_address(place)?;
        self.claim_alignment(&address, Alignment { bytes, offset: 0 })
    }

    /// What an attribute states holds even of a structure that is packed.
    fn aggregate_alignment(&self, ty: &Ty) -> u64 {
        let is_stated = matches!(ty, Ty::Record(id) if self.program.records[*id].alignment.is_some());
        if is_stated || !self.context.members_may_be_packed { self.program.alignment(ty) } else { 1 }
    }

    /// A copy member by member reads all before it writes, which the code for an assignment need not do.
    fn claim_no_overlap(&mut self, to: &Place, from: &Place, size: u64) -> Outcome<()> {
        let is_variable =
            |it: &Place| matches!(self.graph.nodes[it.base.node].op, Op::Global(_) | Op::Effect(Effect::Allocate(_)));
        if is_variable(to) && is_variable(from) && to.base.node != from.base.node {
            return Ok(());
        }
        let (to, from, size) = (self.byte_address(to)?, self.byte_address(from)?, self.size(size));
        let words = ["assignable", flag("typed", self.flags.has(Switch::StrictAliasing))];
        self.apply(&words, &[&to, &from, &size], &Ty::Void).map(drop)
    }

    /// Whether it is small, and each of its bytes has one type, so that only its pointers can hold a pointer.
    fn is_plain_structure(&self, ty: &Ty) -> bool {
        fn has_one_reading(program: &Program, ty: &Ty) -> bool {
            match ty {
                Ty::Array(element, length) => {
                    let may_be_storage = program.size(element) == Some(1) && length.is_none_or(|length| length >= 4);
                    !may_be_storage && has_one_reading(program, element)
                }
                Ty::Record(id) => {
                    let record = &program.records[*id];
                    !record.is_union
                        && record.members.iter().all(|it| !it.is_bit_field && has_one_reading(program, &it.ty))
                }
                _ => program.size(ty).is_some(),
            }
        }
        matches!(ty, Ty::Record(_))
            && has_one_reading(self.program, ty)
            && self.leaves(ty).is_ok_and(|leaves| leaves.len() <= MAX_COPIED_LEAVES)
    }

    fn copy_members(&mut self, to: &Place, from: &Place) -> Outcome<()> {
        let [mut to, mut from] = [self.leaf_places(to)?, self.leaf_places(from)?];
        // A copy claims nothing of what a `_Bool` holds.
        to.iter_mut().chain(&mut from).filter(|part| part.ty == Ty::BOOL).for_each(|part| part.ty = Ty::BYTE);
        let values = from.iter().map(|part| self.load(part, false)).collect::<Outcome<Vec<_>>>()?;
        to.iter().zip(&values).try_for_each(|(part, value)| self.store(part, value, false))
    }

    /// GCC may copy a structure member by member.
    fn forget_padding(&mut self, place: &Place, size: u64) -> Outcome<()> {
        let Ok(leaves) = self.leaves(&place.ty) else { return Ok(()) };
        let mut done = 0;
        let extents = leaves.iter().map(|leaf| {
            let bits = leaf.ty.as_integer().filter(|_| leaf.is_bit_field).map(|integer| integer.bits.into());
            let bits = bits.or_else(|| Some(8 * self.program.size(&leaf.ty)?)).unwrap_or(8 * size);
            leaf.bit_offset / 8..(leaf.bit_offset + bits).div_ceil(8)
        });
        for extent in extents.chain(std::iter::once(size..size)).collect::<Vec<_>>() {
            if extent.start > done {
                let mut gap = place.clone();
                gap.bit_offset += 8 * i128::from(done);
                self.forget(&gap, extent.start - done)?;
            }
            done = done.max(extent.end);
        }
        Ok(())
    }

    /// Makes bytes uninitialised.
    fn forget(&mut self, place: &Place, size: u64) -> Outcome<()> {
        if size > MAX_CLOBBER {
            return Err("a clobber of so large a part of an object".into());
        }
        let (address, always, nothing) = (self.byte_address(place)?, self.always(), self.uninitialised(&Ty::Void)?);
        let access = Access { aliasing: self.padding_aliasing(), ..no_fields(size) };
        self.perform(Effect::Store(access), vec![address.node, always, nothing.node]);
        Ok(())
    }

    /// This is only a loss of contents. `lifetimes` finds the clobbers that are more.
    pub(super) fn clobber(&mut self, target: &Expr, ends_storage: bool) -> Outcome<()> {
        let place = self.place(target, Purpose::Address)?;
        let is_local = matches!(self.graph.nodes[place.base.node].op, Op::Effect(Effect::Allocate(_)));
        if is_local && matches!(target, Expr::Name(_)) {
            let node = self.emit(Op::Effect(Effect::Lifetime { starts: true }), vec![place.base.node], Type::void());
            self.records.ends.extend(ends_storage.then_some(node));
            return Ok(());
        }
        self.forget(&place, self.size_of(&place.ty)?)
    }
}

/// An access to bytes that are all padding.
pub fn no_fields(size: u64) -> Access {
    Access {
        is_unordered: false,
        size,
        alignment: 1,
        fields: Vec::new(),
        invariant: false,
        aliasing: Aliasing::default(),
        is_volatile: false,
    }
}
