//! What is not modelled of one instruction becomes a marker beside it: an event that the other side must have too.
//!
//! A marker takes the instruction's operands and passes on its result. So it matches only a marker with the same text,
//! on the same values, at the same point among the events.

use super::frame::BodyCopy;
use super::metadata::MetadataReader;
use super::opaque::Opaque;
use super::treatments::{Class, Place, Treatment};
use super::{Lowered, Lowering, Outcome, unsupported};
use crate::graph::{Graph, NodeId, Op, Type};
use crate::read::llvm::Unit;
use crate::read::llvm::syntax::{Attachment, Function, Instruction, Metadata, ValueKind};
use crate::verdict::{LlvmDoubt, LlvmGap};

const PARALLEL_ACCESSES: &str = "llvm.loop.parallel_accesses";
/// Followups list the properties of the loops that a pass will make, and may have followups themselves.
const MAX_FOLLOWUPS: usize = 1000;

pub struct Mark {
    /// As `!fpmath`.
    kind: String,
    contents: String,
    /// `after` may do without marks of this kind.
    is_promise: bool,
}

impl Mark {
    pub fn promise(kind: &str) -> Self {
        Self { kind: kind.into(), contents: String::new(), is_promise: true }
    }
}

pub struct Marker {
    mark: Mark,
    node: NodeId,
}

/// What in a function makes an optimisation hint change its meaning.
#[derive(Clone, Copy, Default)]
pub struct Hints {
    has_parallel_loop: bool,
    has_float_arithmetic: bool,
}

impl Hints {
    pub fn of<'a>(function: &Function<'a>, unit: &Unit<'a>) -> Self {
        let mut all = function.blocks.iter().flat_map(|block| &block.instructions);
        let is_arithmetic = |it: &Instruction| {
            matches!(it.opcode, "fadd" | "fsub" | "fmul")
                || it.callee_name().is_some_and(|it| it.starts_with("llvm.fm"))
        };
        Self {
            has_parallel_loop: all.clone().any(|it| unit.has_loop_property(&it.metadata, PARALLEL_ACCESSES)),
            has_float_arithmetic: all.any(is_arithmetic),
        }
    }
}

/// Whether lowering gives a meaning to this modelled kind of metadata on `it`.
fn is_consumed(kind: &str, it: &Instruction) -> bool {
    match kind {
        "callees" => it.call.is_some(),
        "invariant.load" => it.call.is_some() || it.opcode == "load",
        "tbaa" | "alias.scope" | "noalias" => {
            it.call.is_some() || matches!(it.opcode, "load" | "store" | "atomicrmw" | "cmpxchg" | "va_arg")
        }
        _ => it.call.is_some() || it.opcode == "load",
    }
}

/// Takes markers out of a graph, as if they had never been there.
pub(super) fn erase(graph: &mut Graph, markers: &[NodeId]) {
    for &marker in markers {
        let node = &mut graph.nodes[marker];
        let passed_on = node.operands.last().copied().filter(|_| node.ty != Type::void());
        (node.op, node.operands) = (Op::Poison, Vec::new());
        if let Some(value) = passed_on {
            graph.nodes[value].name = graph.nodes[marker].name.take().or(graph.nodes[value].name.take());
            graph.replace_uses(|node| if node == marker { value } else { node });
        }
    }
    graph.blocks.iter_mut().for_each(|block| block.nodes.retain(|node| !markers.contains(node)));
}

pub(super) fn compare(before: &mut Lowered, after: &Lowered) {
    let is_kept = |old: &Marker| after.interface.facts.markers.iter().any(|new| new.mark.kind == old.mark.kind);
    let mut dropped = Vec::new();
    for marker in before.interface.facts.markers.iter().filter(|marker| marker.mark.is_promise && !is_kept(marker)) {
        before.graph.doubt(LlvmDoubt::NotModelled(marker.mark.kind.clone()));
        dropped.push(marker.node);
    }
    erase(&mut before.graph, &dropped);
    // Any execution may come to a marker, and saying so at once spares the search for a counterexample.
    if let Some(marker) = after.interface.facts.markers.first() {
        before.graph.doubt(LlvmDoubt::NotModelled(marker.mark.kind.clone()));
    }
    // A marker counts as progress, although its instruction may make none.
    if let Some(marker) = after.interface.facts.markers.first()
        && after.graph.finite_loops.len() > before.graph.finite_loops.len()
    {
        before.graph.note_gap(LlvmGap::ProgressBeside(marker.mark.kind.clone()));
    }
}

impl<'a> MetadataReader<'_, 'a> {
    /// The metadata of `it` that is neither modelled nor inert.
    pub(super) fn marks(&mut self, it: &Instruction<'a>, copy: BodyCopy) -> Outcome<Vec<Mark>> {
        let mut marks = Vec::new();
        for attachment @ &Attachment { kind, span, .. } in &it.metadata {
            let treatment = Treatment::of(Place::Instruction, kind);
            let is_promise = match (kind, treatment.class) {
                ("llvm.loop", _) => {
                    marks.extend(self.loop_marks(attachment, copy)?);
                    continue;
                }
                ("llvm.access.group", _) if !self.hints.has_parallel_loop => continue,
                ("tbaa.struct", _) if self.copied_fields(it).is_some() => continue,
                ("llvm.access.group" | "tbaa.struct", _) => true,
                (_, Class::Modelled) if is_consumed(kind, it) => continue,
                (_, Class::Modelled | Class::Unsupported) => {
                    return unsupported(span, format!("`!{kind}` on `{}`", it.opcode));
                }
                _ if !treatment.is_left_over() => continue,
                _ => treatment.may_drop,
            };
            if matches!(it.opcode, "phi" | "alloca" | "landingpad") {
                return unsupported(span, format!("`!{kind}` on `{}`", it.opcode));
            }
            let contents = self.spell(&attachment.node, span, copy)?;
            marks.push(Mark { kind: format!("!{kind}"), contents, is_promise });
        }
        marks.sort_by(|a, b| a.kind.cmp(&b.kind));
        Ok(marks)
    }

    fn loop_marks(&mut self, attachment: &Attachment<'a>, copy: BodyCopy) -> Outcome<Vec<Mark>> {
        let must_progress = self.unit.has_loop_property(std::slice::from_ref(attachment), "llvm.loop.mustprogress");
        let mut pending: Vec<_> = self.unit.tuple(&attachment.node).unwrap_or_default().iter().collect();
        let (mut marks, mut followups) = (Vec::new(), 0);
        while let Some(property) = pending.pop() {
            // The rest are the loop's own node and its places in the source.
            let Some([Metadata::String(name), operands @ ..]) = self.unit.tuple(property) else { continue };
            let treatment = Treatment::of(Place::Loop, name);
            let is_marked = match *name {
                _ if name.contains(".followup") => {
                    followups += 1;
                    if followups > MAX_FOLLOWUPS {
                        return unsupported(attachment.span, "loop properties that contain themselves");
                    }
                    // Older releases wrap the properties in a loop's node.
                    let wrapped = operands.iter().filter_map(|operand| self.unit.tuple(operand)).flatten();
                    pending.extend(operands.iter().chain(wrapped));
                    false
                }
                "llvm.loop.mustprogress" => !must_progress,
                "llvm.loop.vectorize.enable" | "llvm.loop.vectorize.width" => {
                    let off = if name.ends_with("width") { ["0", "1"] } else { ["0", "false"] };
                    let is_off = operands.first().and_then(super::metadata::number).is_some_and(|it| off.contains(&it));
                    self.hints.has_float_arithmetic && !is_off
                }
                _ => treatment.is_left_over(),
            };
            if is_marked {
                let contents = self.spell(property, attachment.span, copy)?;
                marks.push(Mark { kind: (*name).into(), contents, is_promise: treatment.may_drop });
            }
        }
        Ok(marks)
    }
}

impl<'a> Lowering<'_, 'a> {
    /// Emits a marker for each of `marks`, and gives what stands for `result` from then on.
    pub(super) fn mark(
        &mut self,
        marks: Vec<Mark>,
        it: &Instruction<'a>,
        mut result: Option<NodeId>,
    ) -> Outcome<Option<NodeId>> {
        for mark in marks {
            let values = it.operands.iter().filter(|operand| !matches!(operand.kind, ValueKind::Metadata(_)));
            let mut operands = values.map(|value| self.operand(value)).collect::<Outcome<Vec<_>>>()?;
            operands.extend(result);
            let ty = result.map_or_else(Type::void, |result| self.graph.type_of(result));
            let node = self.marker(mark, it.opcode, operands, ty);
            result = result.map(|_| node);
        }
        Ok(result)
    }

    fn marker(&mut self, mark: Mark, opcode: &str, operands: Vec<NodeId>, ty: Type) -> NodeId {
        let name = format!("`{} {}` on `{opcode}`", mark.kind, mark.contents);
        let node = Opaque::marker(name, LlvmDoubt::NotModelled(mark.kind.clone())).emit(operands, ty, &mut self.graph);
        self.facts.markers.push(Marker { mark, node });
        node
    }
}
