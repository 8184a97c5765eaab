//! The alignments that no dump prints: that of a local variable, and that of a vector access.

use super::objects::Objects;
use super::places::Place;
use super::{Between, Lowering, Side, insert_before, operation};
use crate::graph::{Effect, Input, NodeId, Op, Pointee, Type};
use crate::read::gimple::program::without_uid;
use crate::read::gimple::types::Ty;
use crate::verdict::GimpleGap;

/// An access such as `MEM <vector(4) int> [(int *)p]`, which may claim anything from the alignment of a lane to that of
/// the vector. The latter gives instructions that fault if it is false.
pub struct VectorAccess {
    /// The load or store.
    node: NodeId,
    ty: Ty,
    /// Its pointer has an `# ALIGN` note, which is checked, or it is right even if it claims the most.
    is_accounted_for: bool,
}

/// The vectoriser states what it claims in an `# ALIGN` note on the pointer. An access that has none, and is not known
/// to be aligned for the whole vector, must be to an address at which `before` accesses the same type.
///
/// The prover shows that. Both sides get one more input for the type: an address at which its accesses are UB. That may
/// be any address, so `after` keeps clear of it only if it goes nowhere that `before` does not.
pub fn settle_vector_accesses(sides: &mut [Side; 2]) {
    let [before, after] = sides;
    after.records.vector_accesses.retain(|access| !access.is_accounted_for);
    while let Some(VectorAccess { node, ty, .. }) = after.records.vector_accesses.first() {
        if before.records.vector_accesses.iter().all(|old| old.ty != *ty) {
            let line = after.graph.source.line(after.graph.nodes[*node].span);
            return after.graph.note_gap(GimpleGap::VectorAlignment(line));
        }
        let ty = ty.clone();
        before.forbid_one_address(&ty);
        after.forbid_one_address(&ty);
    }
}

impl Lowering<'_> {
    /// `node` loads or stores `place` as a `ty`.
    pub(super) fn note_vector_access(&mut self, node: NodeId, place: &Place, ty: &Ty) {
        let Some(size) = self.program.size(ty).filter(|_| place.is_lane_aligned && matches!(ty, Ty::Vector(..))) else {
            return;
        };
        let alignment = match &self.graph.nodes[place.base.node].op {
            Op::Global(id) => self.graph.globals[*id].alignment,
            Op::Effect(Effect::Allocate(allocation)) => allocation.alignment,
            _ => 1,
        };
        let is_fully_aligned = alignment >= size && place.bit_offset % (8 * i128::from(size)) == 0;
        let is_accounted_for = place.has_alignment_note || is_fully_aligned;
        self.records.vector_accesses.push(VectorAccess { node, ty: ty.clone(), is_accounted_for });
    }
}

/// A variable keeps its `aligned` attribute through the passes of one compilation. But the object file does not say
/// what a variable that takes its place has, or one of its name in a dump that may be of another compilation.
pub fn lost_attribute([before, after]: &[Side; 2], between: Between) -> Option<GimpleGap> {
    if before.records.aligned_locals.is_empty() {
        return None;
    }
    let [old, new] = [before, after].map(Side::locals_with_visible_address);
    let may_be_replaced = |name| !new.contains(name) && new.iter().any(|it| !old.contains(it));
    let may_differ = |name| if between == Between::AnyDumps { !new.is_empty() } else { may_be_replaced(name) };
    let lost =
        old.iter().find(|&name| before.records.aligned_locals.iter().any(|it| it == name) && may_differ(name))?;
    Some(GimpleGap::LocalAlignment(without_uid(lost).into()))
}

impl Side<'_> {
    /// That of a variable, for its address, or else the SSA name.
    fn name_of(&self, node: NodeId) -> Option<&str> {
        match self.graph.nodes[node].op {
            Op::Global(id) => Some(&self.graph.globals[id].name),
            _ => self.graph.nodes[node].name.as_deref().map(|name| name.trim_start_matches('&')),
        }
    }

    /// Adds an input, and makes the vector accesses of type `ty` UB at that address. They are then settled.
    fn forbid_one_address(&mut self, ty: &Ty) {
        let graph = &mut self.graph;
        let input = Input { index: graph.inputs.len() as u32, may_be_poison: false, may_be_undef: false };
        let address = graph.add(Op::Input(input), Vec::new(), Type::int(self.flags.pointer_bits), self.function.span);
        graph.nodes[address].name = Some(format!("misaligned.{}", graph.inputs.len()));
        graph.inputs.push(address);
        graph.pointees.push(Pointee::default());
        for access in self.records.vector_accesses.extract_if(.., |access| access.ty == *ty) {
            let operands = vec![graph.nodes[access.node].operands[0], address];
            insert_before(graph, access.node, Op::Encoded(operation(&["not_at"])), operands, Type::void());
        }
    }

    fn locals_with_visible_address(&self) -> Vec<&str> {
        let has_integers = self.count("ptrtoint") > 0;
        let objects = Objects::of(&self.graph).all.into_iter();
        let visible = objects.filter(|object| object.is_on_stack && (has_integers || !object.leaks.is_empty()));
        visible.map(|object| self.name_of(object.node).unwrap_or_default()).collect()
    }
}
