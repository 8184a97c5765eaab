//! What a block operation says beyond its effect: the fields in `!tbaa.struct`, and that it must be inline.

use super::Outcome;
use super::intrinsics::plain_name;
use super::metadata::{MetadataReader, number};
use crate::builder::Builder;
use crate::graph::{Aliasing, Effect, Graph, NodeId, Op, TbaaTag};
use crate::read::llvm::syntax::{Instruction, ValueKind};
use crate::verdict::LlvmGap;
use std::ops::Range;
use std::sync::Arc;

#[derive(Default)]
pub struct Copies {
    /// For each copy or fill, whether it is one that may call no function.
    pub are_inline: Vec<bool>,
    /// For each copy that has any.
    padding: Vec<Padding>,
}

/// The bytes of one copy that are in no field, which LangRef lets a later pass leave out.
struct Padding {
    length: u64,
    holes: Vec<Range<u64>>,
}

impl Padding {
    /// Whether it could be that of a part of `whole`, as when a pass splits a copy.
    fn is_part_of(&self, whole: &Self) -> bool {
        let first = &self.holes[0];
        let fits_at = |start: u64| {
            let is_hole = |own: &Range<u64>| {
                whole.holes.iter().any(|it| it.start <= start + own.start && start + own.end <= it.end)
            };
            start.checked_add(self.length).is_some_and(|end| end <= whole.length) && self.holes.iter().all(is_hole)
        };
        let starts =
            whole.holes.iter().flat_map(|it| [it.start.checked_sub(first.start), it.end.checked_sub(first.end)]);
        starts.flatten().any(fits_at)
    }
}

impl Copies {
    /// Follows `whole`, the copy itself. Copying a field again changes nothing, but makes the field's claim.
    pub fn claim_fields(&mut self, fields: Fields, whole: NodeId, graph: &mut Builder) -> Outcome<()> {
        let holes = fields.holes();
        let copy = &mut graph.nodes[whole];
        let (to, from) = (copy.operands[0], copy.operands[1]);
        let Op::Effect(Effect::Copy { aliasing, .. }) = &mut copy.op else { unreachable!("it is a `memcpy`") };
        if let ([(_, tag)], [], None) = (&fields.tagged[..], &holes[..], &aliasing.tag) {
            aliasing.tag = Some(tag.clone());
            return Ok(());
        }
        let others = aliasing.clone();
        for (bytes, tag) in fields.tagged {
            let [start, length] = [bytes.start, bytes.end - bytes.start].map(|count| graph.integer(64, count));
            let operands = vec![graph.advance(to, start)?, graph.advance(from, start)?, length];
            let aliasing = Aliasing { tag: Some(tag), ..others.clone() };
            graph.perform(Effect::Copy { may_overlap: true, aliasing }, operands);
        }
        self.padding.extend((!holes.is_empty()).then_some(Padding { length: fields.length, holes }));
        Ok(())
    }

    pub fn compare(&self, after: &Self, graph: &mut Graph) {
        if self.are_inline.contains(&true) && after.are_inline.contains(&false) && self.are_inline != after.are_inline {
            graph.note_gap(LlvmGap::NoLongerInline);
        }
        if after.padding.iter().any(|padding| !self.padding.iter().any(|whole| padding.is_part_of(whole))) {
            graph.note_gap(LlvmGap::Padding);
        }
    }
}

pub struct Fields {
    length: u64,
    /// In order. Neighbours with one tag are joined.
    tagged: Vec<(Range<u64>, Arc<TbaaTag>)>,
}

impl Fields {
    fn holes(&self) -> Vec<Range<u64>> {
        let ends = [0].into_iter().chain(self.tagged.iter().map(|(bytes, _)| bytes.end));
        let starts = self.tagged.iter().map(|(bytes, _)| bytes.start).chain([self.length]);
        ends.zip(starts).map(|(end, start)| end..start).filter(|between| !between.is_empty()).collect()
    }
}

impl<'a> MetadataReader<'_, 'a> {
    /// None unless `it` is a `memcpy` of a constant length with well-formed `!tbaa.struct`.
    pub(super) fn copied_fields(&mut self, it: &Instruction<'a>) -> Option<Fields> {
        let items = self.unit.tuple(&it.metadata.iter().find(|attachment| attachment.kind == "tbaa.struct")?.node)?;
        let ValueKind::Integer(length) = it.operands.get(2)?.kind else { return None };
        let is_copy = matches!(&*plain_name(it.callee_name()?), "llvm.memcpy" | "llvm.memcpy.inline");
        let mut fields = Fields { length: length.parse().ok().filter(|_| is_copy)?, tagged: Vec::new() };
        for field in items.chunks(3) {
            let [offset, size, tag] = field else { return None };
            let start = number(offset)?.parse::<u64>().ok()?;
            // A pass that shortens a copy may leave fields that are beyond its end.
            let bytes = start..start.checked_add(number(size)?.parse().ok()?)?.min(fields.length);
            let tag = Arc::new(self.tbaa_tag(self.unit.tuple(tag)?)?);
            match fields.tagged.last_mut() {
                _ if bytes.is_empty() => {}
                Some((last, _)) if last.end > start => return None,
                Some((last, known)) if last.end == start && *known == tag => last.end = bytes.end,
                _ => fields.tagged.push((bytes, tag)),
            }
        }
        Some(fields)
    }
}
