//! What the outside sees happen, and nodes that are not understood.

use super::build::bytes;
use super::memory::Place;
use super::order::Reach;
use super::{Lowering, Outcome};
use crate::builder::{one_type, opaque_call};
use crate::graph::{Attributes, Effect, Flat, FnAttr, Knowledge, NodeId, Op, Type};
use crate::read::dag::memory_operand::MemoryOperand;
use crate::read::dag::syntax::Use;
use crate::verdict::DagDoubt;
use enumset::EnumSet;

const MAX_UNKNOWN_ACCESS: u64 = 1024;

#[derive(Clone, PartialEq, Eq)]
pub struct Summary {
    label: String,
    nature: Nature,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Nature {
    /// No step of the back end adds or drops one.
    Firm,
    /// A volatile access that every target can make in one piece.
    Volatile,
    /// A volatile access that may be lowered to other accesses or to a call, but not to fences alone.
    WideOrAtomicVolatile,
    Fence,
    /// It may be what another event was lowered to.
    Open,
    Unknown,
}

/// Why different events may still be right, if they may.
pub fn doubt_about_change(before: &[Summary], after: &[Summary]) -> Option<DagDoubt> {
    let (mut lost, mut added) = (before.to_vec(), Vec::new());
    for event in after {
        match lost.iter().position(|old| old == event) {
            Some(at) => drop(lost.remove(at)),
            None => added.push(event.clone()),
        }
    }
    let is_resized =
        lost.len() == added.len() && lost.iter().chain(&added).all(|event| event.nature == Nature::Volatile);
    let loses_access = lost.iter().any(|event| matches!(event.nature, Nature::Volatile | Nature::WideOrAtomicVolatile))
        && added.iter().all(|event| event.nature == Nature::Fence);
    match (lost.first(), added.first()) {
        (Some(old), Some(new)) if !is_resized && !loses_access => {
            Some(DagDoubt::LoweredEvent { old: old.label.clone(), new: new.label.clone() })
        }
        (None, Some(new)) if !matches!(new.nature, Nature::Firm | Nature::Volatile | Nature::Unknown) => {
            Some(DagDoubt::NewEvent(new.label.clone()))
        }
        _ => None,
    }
}

impl Lowering<'_, '_> {
    pub(super) fn output(&mut self, label: String, value: NodeId) {
        self.graph.perform(Effect::Flat(Flat::Output(label)), vec![value]);
    }

    /// Shows a value along with the latest event.
    pub(super) fn show(&mut self, what: &str, value: NodeId) {
        self.output(format!("{what} of {}", self.latest_event()), value);
    }

    /// A value that the latest event gives.
    pub(super) fn receive(&mut self, what: &str, ty: Type) -> NodeId {
        self.input(format!("{what} of {}", self.latest_event()), ty)
    }

    pub(super) fn latest_event(&self) -> String {
        format!("event {} ({})", self.events.len(), self.events.last().map_or("", |event| &event.label))
    }

    pub(super) fn event(&mut self, label: String, nature: Nature, is_barrier: bool) -> Outcome<()> {
        if is_barrier && self.order.unordered_with(self.id).any(|reach| reach != Reach::Private) {
            return Err(self.refuse("a call or fence that has no order with an earlier effect"));
        }
        if self.latest_event_node.replace(self.id).is_some_and(|earlier| !self.order.follows(self.id, earlier)) {
            self.unordered_events.get_or_insert(self.placed(DagDoubt::UnorderedEvents));
        }
        let order = self.order.step(self.id, Reach::Changes);
        self.events.push(Summary { label: label.clone(), nature });
        self.graph.perform(Effect::Flat(Flat::Event { label, is_barrier, order }), Vec::new());
        Ok(())
    }

    /// A volatile or atomic access. Gives the bytes that it finds, which need not be those last stored.
    pub(super) fn visible_access(&mut self, place: &Place, size: u32, operand: &MemoryOperand) -> Outcome<NodeId> {
        let is_atomic = !operand.atomicity.is_empty();
        let words = [operand.is_volatile.then_some("volatile"), is_atomic.then_some("atomic")].into_iter().flatten();
        let action = if !operand.stores {
            "load"
        } else if operand.loads {
            "update"
        } else {
            "store"
        };
        let words: Vec<_> = words.chain(operand.atomicity.iter().copied()).chain([action]).collect();
        let nature = match (operand.is_volatile, is_atomic, size) {
            (true, false, 1 | 2 | 4 | 8) => Nature::Volatile,
            (true, ..) => Nature::WideOrAtomicVolatile,
            _ => Nature::Open,
        };
        // What was stored before must have arrived.
        let stored = if operand.loads { Some(self.load_bytes(place, size)?) } else { None };
        self.event(format!("the {} of {size} bytes", words.join(" ")), nature, operand.synchronises())?;
        self.show("the address", place.address);
        stored.into_iter().for_each(|stored| self.show("the memory", stored));
        Ok(if operand.loads {
            self.receive("the result", bytes(size))
        } else {
            self.graph.leaf(Op::Undef, bytes(size))
        })
    }

    /// What the access that was just made leaves in memory.
    pub(super) fn visible_store(&mut self, place: &Place, value: NodeId) -> Outcome<()> {
        self.show("the value", value);
        self.store_bytes(place, value)
    }

    /// A function of its operands, of which only the name is known.
    pub(super) fn uninterpreted(&mut self, name: &str, operands: Vec<NodeId>, ty: Type, may_trap: bool) -> NodeId {
        let doubt = DagDoubt::NotEncoded(name.split(' ').next().unwrap_or(name).into());
        let function = if may_trap { !FnAttr::Speculatable } else { EnumSet::all() };
        let (signature, declared) =
            (self.graph.signature(&operands, &ty), Attributes { function, ..Default::default() });
        let call = opaque_call(name, signature, declared, Knowledge::Unmodelled(doubt.into()));
        self.graph.emit(Op::Effect(Effect::Call(call.into())), operands, ty)
    }

    /// All that is printed of the current node but for the values of its operands.
    fn signature(&self) -> String {
        let node = self.node();
        let is_named = |operand: &&_| self.dag.is_label(**operand) || self.dag.opcode_of(**operand) == "Register";
        let labels = node.operands.iter().filter(is_named).map(|label| &self.dag.nodes[label.node]);
        let labels = labels.flat_map(|label| [label.opcode, label.details]);
        let words = [node.opcode].into_iter().chain(node.flags.iter().copied()).chain([node.details]).chain(labels);
        words.filter(|word| !word.is_empty()).collect::<Vec<_>>().join(" ")
    }

    pub(super) fn unknown(&mut self) -> Outcome<Vec<NodeId>> {
        let (node, name, types) = (self.node(), self.signature(), self.result_types()?);
        let (uses, mut operands) = (self.value_uses(), self.operands());
        let access = MemoryOperand::of(node);
        let reach = access.as_ref().filter(|it| !it.synchronises()).and_then(|it| self.reach_of_unknown(it, &uses));
        if reach.is_none() && uses.iter().any(|&operand| self.is_scratch(operand)) && node.has_chain() {
            return Err(self.refuse(&format!("`{}` on a temporary or a pool entry", node.opcode)));
        }
        let reach =
            reach.map(|(pointer, size, it)| self.place_of(pointer, it).map(|place| (place, size))).transpose()?;
        if let Some((place, size)) = &reach {
            operands.push(self.load_bytes(place, *size)?);
        }
        let only_reads = access.as_ref().is_some_and(|it| {
            !it.stores && !it.is_event() && (reach.is_some() || self.order.precedes_all_writes(self.dag, self.id))
        });
        if !node.has_chain() && self.dag.edge(self.id, "glue").is_none() && !node.types.contains(&"glue") || only_reads
        {
            let results = self.uninterpreted(&name, operands, one_type(&types), true);
            return Ok(self.graph.results(results));
        }
        self.doubt(DagDoubt::NotEncoded(node.opcode.into()));
        self.event(format!("`{name}`"), Nature::Unknown, reach.is_none())?;
        operands.into_iter().enumerate().for_each(|(at, operand)| self.show(&format!("operand {}", at + 1), operand));
        self.pass_registers()?;
        if reach.is_none() {
            self.exits.push(self.id);
        }
        if node.operands.iter().any(|&operand| self.dag.opcode_of(operand) == "BasicBlock") {
            let successor = self.successor()?;
            self.show("the earlier branch", successor);
        }
        if let Some((place, size)) = reach.filter(|_| access.is_some_and(|it| it.stores)) {
            let written = self.receive("the memory", bytes(size));
            self.store_bytes(&place, written)?;
        }
        Ok(types.into_iter().enumerate().map(|(at, ty)| self.receive(&format!("result {}", at + 1), ty)).collect())
    }

    /// The address and the size of what an unknown node accesses, if its memory operand and its operands tell.
    fn reach_of_unknown<'m>(
        &self,
        operand: &'m MemoryOperand<'m>,
        uses: &[Use],
    ) -> Option<(Use, u32, &'m MemoryOperand<'m>)> {
        let size = operand.size.filter(|size| (1..=MAX_UNKNOWN_ACCESS).contains(size) && operand.place.is_some())?;
        let may_point = |it: &&_| matches!(self.dag.type_of(**it), "i32" | "i64") && self.dag.constant(**it).is_none();
        match uses.iter().filter(may_point).collect::<Vec<_>>()[..] {
            [&pointer] if self.dag.type_of(pointer) == "i64" => Some((pointer, size as u32, operand)),
            _ => None,
        }
    }
}
