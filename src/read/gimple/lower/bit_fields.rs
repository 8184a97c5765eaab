//! A run of bit-fields, with the padding that follows it, is one location: GCC may read and write all of it for any one.

use super::aggregates::no_fields;
use super::places::Place;
use super::{Lowering, Outcome, Side, insert_before};
use crate::graph::{Access, Effect, NodeId, Op, Type};
use crate::read::gimple::types::{Member, RecordId, Ty};

/// In bytes. GCC merges no more stores than fit in a few words.
const MAX_RUN: u64 = 64;

#[derive(Clone, Copy)]
pub struct Run {
    start: NodeId,
    size: u64,
}

impl Lowering<'_> {
    /// Claims that the run of `field` is there. `place` is its structure.
    pub(super) fn claim_run(&mut self, place: &Place, id: RecordId, field: &Member) -> Outcome<Option<Run>> {
        let record = &self.program.records[id];
        let mut runs = record.members.split(|member| !member.is_bit_field);
        let first = runs.find(|run| run.contains(field)).map_or(field, |run| &run[0]).bit_offset / 8;
        let next = record.members.iter().find(|it| !it.is_bit_field && it.bit_offset > field.bit_offset);
        let end = next.map(|member| member.bit_offset / 8).or(record.size);
        let Some(end) = end.filter(|&end| !record.is_union && end > first) else { return Ok(None) };
        let mut run = place.clone();
        run.bit_offset += 8 * i128::from(first);
        let (start, length) = (self.byte_address(&run)?, self.size(end - first));
        if !place.path.is_direct {
            self.apply(&["whole_object", "bit-fields"], &[&start, &length], &Ty::Void)?;
        }
        Ok(Some(Run { start: start.node, size: end - first }))
    }
}

/// Where `after` may have merged stores to bit-fields, each store of `before` first writes its run back as it is.
pub fn let_stores_merge([before, after]: &mut [Side; 2]) {
    if after.records.bit_field_stores.len() >= before.records.bit_field_stores.len() {
        return;
    }
    let graph = &mut before.graph;
    for &(store, Run { start, size }) in before.records.bit_field_stores.iter().filter(|(_, run)| run.size <= MAX_RUN) {
        let (ty, always) = (Type::int(8 * size as u32), graph.nodes[store].operands[1]);
        let access = Access { fields: vec![(0, ty.clone())], ..no_fields(size) };
        let bytes = insert_before(graph, store, Op::Effect(Effect::Load(access.clone())), vec![start, always], ty);
        insert_before(graph, store, Op::Effect(Effect::Store(access)), vec![start, always, bytes], Type::void());
    }
}
