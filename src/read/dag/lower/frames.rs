//! Call sequences: `callseq_start` makes room on the stack for a call's arguments, and `callseq_end` gives it back.

use super::control::{is_call, is_tail_call};
use super::remainder::Topic;
use super::{Lowering, Outcome};
use crate::graph::Type;
use crate::read::dag::syntax::{Dag, Id};
use rustc_hash::FxHashSet;

const START: &str = "callseq_start";
const END: &str = "callseq_end";
/// What the operands of the start and of the end are.
const AMOUNTS: [[&str; 2]; 2] = [
    ["the room for arguments", "the room that was made earlier"],
    ["the room that is given back", "the room that the callee pops"],
];

/// The start and the end of the sequence around `call`, as far as it has them.
fn sequence_of(dag: &Dag, call: Id) -> [Option<Id>; 2] {
    if is_tail_call(&dag.nodes[call]) {
        return [None, None];
    }
    let (mut pending, mut seen, mut start) = (vec![call], FxHashSet::default(), None);
    while let Some(id) = pending.pop() {
        match dag.nodes[id].opcode {
            START => start = start.max(Some(id)),
            END => {}
            _ => {
                let chains = dag.nodes[id].operands.iter().filter(|&&operand| dag.type_of(operand) == "ch");
                pending.extend(chains.map(|chain| chain.node).filter(|&chain| seen.insert(chain)));
            }
        }
    }
    let is_end = |&id: &Id| dag.nodes[id].opcode == END && dag.edge(id, "ch").is_some_and(|chain| chain.node == call);
    [start, dag.nodes.indices().skip(call.index()).find(is_end)]
}

impl Lowering<'_, '_> {
    fn amounts(&self, node: Id) -> Outcome<Vec<i128>> {
        let operands =
            self.dag.nodes[node].operands.iter().filter(|&&it| !matches!(self.dag.type_of(it), "ch" | "glue"));
        let amounts: Option<Vec<_>> = operands.map(|&operand| self.dag.number(operand)).collect();
        amounts.filter(|all| all.len() <= 2).ok_or_else(|| self.refuse("a call sequence with these operands"))
    }

    /// Shows the amounts of the sequence around the current call along with its event.
    pub(super) fn show_sequence(&mut self) -> Outcome<()> {
        for (node, names) in sequence_of(self.dag, self.id).into_iter().zip(AMOUNTS) {
            let amounts = node.map(|node| self.amounts(node)).transpose()?;
            for (amount, name) in amounts.into_iter().flatten().zip(names) {
                let amount = self.graph.constant(Type::int(64), amount);
                self.show(name, amount);
            }
        }
        Ok(())
    }

    /// Whether the current call has a sequence that leaves the stack pointer as it was, if the callee pops nothing.
    pub(super) fn has_balanced_sequence(&self) -> Outcome<bool> {
        let [Some(start), Some(end)] = sequence_of(self.dag, self.id) else { return Ok(false) };
        Ok(matches!((&self.amounts(start)?[..], &self.amounts(end)?[..]), (&[made, 0], &[given, 0]) if made == given))
    }

    /// Those around no call, as tail calls and stack allocations have, must stay as they are.
    pub(super) fn keep_other_sequences(&mut self) -> Outcome<()> {
        let dag = self.dag;
        let calls = dag.nodes.indices().filter(|&id| is_call(&dag.nodes[id]));
        let mut owned: Vec<_> = calls.flat_map(|call| sequence_of(dag, call)).flatten().collect();
        for (id, node) in dag.nodes.iter_enumerated().filter(|(_, node)| matches!(node.opcode, START | END)) {
            let count = owned.len();
            owned.retain(|&own| own != id);
            if count - owned.len() != 1 {
                let numbers: Vec<_> = self.amounts(id)?.iter().map(i128::to_string).collect();
                self.keep(
                    Topic::Sequences,
                    format!("{} {} {}", node.opcode, numbers.join(" "), self.order.position(id)),
                );
            }
        }
        Ok(())
    }

    /// `what`, with whether the current node is in a call sequence that makes room.
    pub(super) fn stack_depth_claim(&self, what: &str) -> String {
        let count = |opcode: &str| {
            let makes_room = |id: Id| self.amounts(id).is_ok_and(|amounts| amounts.iter().any(|&amount| amount != 0));
            let nodes = self.dag.nodes.iter_enumerated().filter(|(_, node)| node.opcode == opcode);
            nodes.filter(|&(id, _)| self.order.follows(self.id, id) && makes_room(id)).count()
        };
        format!("{what} {} a call sequence", if count(START) > count(END) { "within" } else { "outside" })
    }
}
