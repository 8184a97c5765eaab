//! Registers, calls, returns and branches.

use super::convention::Convention;
use super::events::Nature;
use super::order::Reach;
use super::remainder::Topic;
use super::{Lowering, Outcome};
use crate::graph::{Basis, NodeId, Scalar, Type};
use crate::read::dag::inert::{Printed, is_inert};
use crate::read::dag::registers;
use crate::read::dag::syntax::{Dag, Id, Node, Use};
use crate::read::dag::target::Architecture;
use crate::verdict::{DagAssumption, DagDoubt, DagGap};
use rustc_hash::{FxHashMap, FxHashSet};

const STACK_POINTERS: &[&str] = &["$rsp", "$esp", "$sp", "$x2"];
pub const ACCUMULATORS: &[&str] = &["$al", "$ax", "$eax", "$rax"];
const SUCCESSOR: Type = Type::int(64);

#[derive(Default)]
pub struct Control<'a> {
    /// Each `CopyToReg` so far, with its register and value.
    copies: Vec<(Id, &'a str, NodeId)>,
    /// The copies to physical registers that some node has taken as its arguments.
    taken: FxHashSet<Id>,
    /// What the nodes that set registers left in them.
    pub left: FxHashMap<Id, Left<'a>>,
    /// In order: each branch, whether it is taken, and where it goes.
    branches: Vec<(Id, NodeId, NodeId)>,
    has_ended: bool,
}

#[derive(Clone)]
pub enum Left<'a> {
    /// Anything, by the event of this name.
    By(String),
    /// One value in as many registers as it needs, the low part first.
    Result(NodeId, Convention<'a>),
    /// A value, and x86's flags.
    WithFlags(NodeId, NodeId),
}

fn short_name<'a>(node: &Node<'a>) -> Option<&'a str> {
    let (target, name) = node.opcode.split_once(':')?;
    name.strip_prefix(':').filter(|_| target.ends_with("ISD"))
}

pub fn is_call(node: &Node) -> bool {
    short_name(node) == Some("CALL") || is_tail_call(node)
}

pub fn is_tail_call(node: &Node) -> bool {
    matches!(short_name(node), Some("TC_RETURN" | "TAIL"))
}

pub fn is_return(node: &Node) -> bool {
    matches!(short_name(node), Some("RET_GLUE" | "RET_FLAG"))
}

fn register<'a>(dag: &Dag<'a>, node: &Node) -> Option<&'a str> {
    node.operands
        .get(1)
        .map(|operand| &dag.nodes[operand.node])
        .filter(|it| it.opcode == "Register")
        .map(|it| it.details)
}

impl<'a> Lowering<'a, '_> {
    pub(super) fn control(&mut self) -> Outcome<Option<Vec<NodeId>>> {
        let node = self.node();
        match node.opcode {
            opcode if is_inert(Printed::Node, opcode) => {}
            // They are read with their calls.
            "callseq_start" | "callseq_end" => {}
            "merge_values" => return Ok(Some(self.operands())),
            "CopyFromReg" => return Ok(Some(vec![self.read_register()?])),
            "CopyToReg" => {
                let (name, [_, value]) = (register(self.dag, node).ok_or_else(|| self.malformed())?, self.exactly()?);
                self.require_no_overlap(name)?;
                self.control.copies.push((self.id, name, value));
            }
            "trap" | "debugtrap" => {
                self.event(format!("the {}", node.opcode), Nature::Open, true)?;
                self.exits.push(self.id);
            }
            "br_jt" => self.jump_by_table()?,
            "brind" => {
                let [address] = self.exactly()?;
                self.jump_to(address)?;
            }
            _ if is_call(node) => self.call()?,
            _ if is_return(node) => {
                let arguments = self.arguments()?;
                self.keep_further_operands(&arguments);
                self.direct_operands(0)
                    .into_iter()
                    .for_each(|(name, value)| self.output(format!("the returned {name}"), value));
                self.return_with(arguments)?;
            }
            _ => return self.branch(),
        }
        Ok(Some(Vec::new()))
    }

    pub(super) fn returns(&self) -> bool {
        let root = &self.dag.nodes[self.dag.root()];
        is_return(root) || is_tail_call(root)
    }

    fn is_zero_register(&self, name: &str) -> bool {
        matches!((self.target.architecture, name), (Architecture::RiscV, "$x0") | (_, "$xzr" | "$wzr" | "$noreg"))
    }

    /// A register as an operand is mostly a name, whose value nothing reads. Otherwise it is a reserved one.
    pub(super) fn register_operand(&mut self, ty: Type) -> Outcome<NodeId> {
        let name = self.node().details;
        let reads_it = |user: &Node| {
            let names = if matches!(user.opcode, "CopyToReg" | "CopyFromReg") { 2 } else { 0 };
            user.operands.iter().skip(names).any(|operand| operand.node == self.id)
                && !is_call(user)
                && !is_return(user)
                && !user.opcode.starts_with("inlineasm")
        };
        if self.is_zero_register(name) || !self.dag.nodes.iter().any(reads_it) {
            return Ok(self.graph.constant(ty, 0));
        }
        if self.dag.nodes.iter().any(|it| it.opcode == "CopyToReg" && register(self.dag, it) == Some(name)) {
            return Err(self.refuse("a register that is both set and used as an operand"));
        }
        Ok(self.input(name.into(), ty))
    }

    fn read_register(&mut self) -> Outcome<NodeId> {
        let (name, ty) = (register(self.dag, self.node()).ok_or_else(|| self.malformed())?, self.ty()?);
        let is_stack_pointer =
            STACK_POINTERS.contains(&name) && (name != "$x2" || self.target.architecture == Architecture::RiscV);
        if is_stack_pointer {
            self.claim(self.stack_depth_claim("a reading of the stack pointer"), Basis::Hidden, Vec::new());
        } else if let Some((producer, is_glued)) = self.producer(name) {
            if !is_glued && self.is_newly_unglued(name) && self.may_be_clobbered(producer) {
                return Ok(self.input(format!("{name} after whichever call runs last"), ty));
            }
            let left = self.control.left[&producer].clone();
            return match left {
                Left::By(event) => Ok(self.input(format!("{name} after {event}"), ty)),
                Left::Result(value, convention) => self.part_of_result(convention, value, name, ty),
                Left::WithFlags(_, flags) if name == "$eflags" => Ok(flags),
                Left::WithFlags(value, _) if ACCUMULATORS.contains(&name) => Ok(value),
                Left::WithFlags(..) => Err(self.refuse("reading a register that the exchange before it does not set")),
            };
        }
        self.require_no_overlap(name)?;
        if name.starts_with('$') && !is_stack_pointer && !self.is_zero_register(name) {
            self.claim(format!("a reading of {name} {}", self.order.position(self.id)), Basis::Hidden, Vec::new());
        }
        let written =
            self.control.copies.iter().rfind(|&&(copy, own, _)| own == name && self.order.follows(self.id, copy));
        match written {
            _ if self.is_zero_register(name) => Ok(self.graph.constant(ty, 0)),
            Some(&(_, _, value)) if name.starts_with('%') || is_stack_pointer => self.cast(value, ty),
            Some(_) => Err(self.refuse("reading back a physical register")),
            None if name.starts_with('%') || is_stack_pointer || self.events.is_empty() => {
                Ok(self.input(name.into(), ty))
            }
            None => Ok(self.input(format!("{name} after {}", self.latest_event()), ty)),
        }
    }

    /// Registers are followed by name, so a value that no call has taken may not be met under another.
    fn require_no_overlap(&self, name: &str) -> Outcome<()> {
        let mut pending = self.control.copies.iter().filter(|(copy, ..)| !self.control.taken.contains(copy));
        if pending.any(|&(_, other, _)| registers::overlap(self.target.architecture, name, other)) {
            return Err(self.refuse("using a register under two names"));
        }
        Ok(())
    }

    /// The node that sets this register, and whether glue leads all the way to it.
    fn producer(&self, name: &str) -> Option<(Id, bool)> {
        let (mut at, mut is_glued) = (self.id, true);
        loop {
            let glue = self.dag.edge(at, "glue");
            is_glued &= glue.is_some();
            at = glue.or_else(|| self.dag.edge(at, "ch").filter(|_| name.starts_with('$')))?.node;
            match self.dag.nodes[at].opcode {
                "callseq_end" | "CopyFromReg" => {}
                _ => return self.control.left.contains_key(&at).then_some((at, is_glued)),
            }
        }
    }

    /// Only glue keeps the scheduler from putting a node that clobbers a physical register between its writer and its
    /// reader. Notes that there is none for this one, and says whether that is the doing of `after`.
    fn is_newly_unglued(&mut self, name: &str) -> bool {
        if !self.is_after {
            self.shared.unglued.insert(name.into());
        } else if !self.shared.unglued.contains(name) {
            self.graph.note_gap(DagGap::Unglued(name.into()));
            return true;
        }
        false
    }

    /// Whether a call may run between `producer` and the current node.
    fn may_be_clobbered(&self, producer: Id) -> bool {
        let mut calls = self.dag.nodes.iter_enumerated().filter(|(_, node)| is_call(node));
        calls.any(|(call, _)| !self.order.follows(producer, call) && !self.order.follows(call, self.id))
    }

    /// The copies to registers that lead straight to the current node, in their order.
    pub(super) fn arguments(&mut self) -> Outcome<Vec<(&'a str, NodeId)>> {
        let (mut at, mut is_glued, mut found) = (self.id, true, Vec::new());
        while let Some(edge) = self.dag.edge(at, "glue").or_else(|| self.dag.edge(at, "ch")) {
            (at, is_glued) = (edge.node, is_glued && self.dag.type_of(edge) == "glue");
            match self.control.copies.iter().rfind(|(copy, ..)| *copy == at) {
                Some(&(_, name, value)) if name.starts_with('$') && found.iter().all(|&(later, _)| later != name) => {
                    if self.takes(name) {
                        self.control.taken.insert(at);
                        found.push((name, value));
                        if !is_glued {
                            self.is_newly_unglued(name);
                        }
                    }
                }
                Some(_) => {}
                None if self.dag.nodes[at].opcode == "callseq_end" && is_tail_call(self.node()) => {}
                None => break,
            }
        }
        found.reverse();
        Ok(found)
    }

    /// A register that a call or a return does not list is not kept alive for it.
    fn takes(&self, name: &str) -> bool {
        let node = self.node();
        !is_call(node) && !is_return(node) || self.listed_registers().any(|listed| listed == name)
    }

    fn listed_registers(&self) -> impl Iterator<Item = &'a str> {
        let operands = self.node().operands.iter().map(|operand| &self.dag.nodes[operand.node]);
        operands.filter(|it| it.opcode == "Register").map(|it| it.details)
    }

    /// The register mask of a call or a return, and the registers that it lists and that no copy has `set`.
    fn keep_further_operands(&mut self, set: &[(&str, NodeId)]) {
        let unset = self.listed_registers().filter(|listed| set.iter().all(|(name, _)| name != listed));
        let words: Vec<_> = self.labels().into_iter().flat_map(|it| [it.opcode, it.details]).chain(unset).collect();
        if !words.is_empty() {
            self.keep(Topic::Calls, format!("{} {}", self.exits.len(), words.join(" ")));
        }
    }

    /// Shows the registers that the latest event takes, and lets it set others.
    pub(super) fn pass_registers(&mut self) -> Outcome<()> {
        self.arguments()?.into_iter().for_each(|(name, value)| self.show(name, value));
        // Inline assembly takes virtual registers; they are outputs of the block anyway.
        self.control.left.insert(self.id, Left::By(self.latest_event()));
        Ok(())
    }

    /// The operands that say how a call or a return treats the stack.
    pub(super) fn immediates(&self) -> String {
        let is_immediate = |operand: &&Use| self.dag.opcode_of(**operand) == "TargetConstant";
        let numbers =
            self.node().operands.iter().filter(is_immediate).filter_map(|&operand| self.dag.constant(operand));
        let mut numbers: Vec<_> = numbers.collect();
        while numbers.pop_if(|last| *last == "0").is_some() {}
        numbers.into_iter().map(|number| format!(" with {number}")).collect()
    }

    /// The values that a call or a return takes other than in registers, as x87's results are.
    pub(super) fn direct_operands(&self, first: usize) -> Vec<(String, NodeId)> {
        let is_direct = |&operand: &Use| !matches!(self.dag.opcode_of(operand), "Register" | "TargetConstant");
        let values =
            self.value_uses().into_iter().skip(first).filter(is_direct).filter_map(|operand| self.value(operand));
        values.enumerate().map(|(at, value)| (format!("operand {}", at + 1), value)).collect()
    }

    fn call(&mut self) -> Outcome<()> {
        if self.library_call()? {
            return Ok(());
        }
        let (node, callee) = (self.node(), *self.value_uses().first().ok_or_else(|| self.malformed())?);
        let is_made_up = self.dag.nodes[callee.node].plain_opcode() == "ExternalSymbol";
        let name = if is_made_up { self.dag.nodes[callee.node].details.split(" [").next() } else { None };
        let kind = if is_tail_call(node) { "tail call" } else { "call" };
        let label =
            format!("the {kind}{}{}", name.map_or(String::new(), |name| format!(" of {name}")), self.immediates());
        self.event(label, if is_made_up { Nature::Open } else { Nature::Firm }, true)?;
        self.show("the callee", self.operands()[0]);
        self.show_sequence()?;
        let arguments = self.arguments()?;
        self.keep_further_operands(&arguments);
        self.exits.push(self.id);
        self.direct_operands(1).into_iter().for_each(|(name, value)| self.show(&name, value));
        self.control.has_ended |= is_tail_call(node);
        self.pass_registers()
    }

    pub(super) fn return_with(&mut self, registers: Vec<(&str, NodeId)>) -> Outcome<()> {
        registers.into_iter().for_each(|(name, value)| self.output(format!("the returned {name}"), value));
        self.control.has_ended = true;
        self.event(format!("the return{}", self.immediates()), Nature::Firm, true)
    }

    fn jump_to(&mut self, address: NodeId) -> Outcome<()> {
        let (always, address) = (self.graph.always(), self.resize(address, Scalar::Int(64), "isd.zero_extend")?);
        self.control.branches.push((self.id, always, address));
        Ok(())
    }

    /// A table is taken to hold addresses, as it does unless the code is position independent.
    fn jump_by_table(&mut self) -> Outcome<()> {
        let [table, index] = self.exactly()?;
        if self.other.nodes.iter().all(|node| node.opcode != "br_jt") {
            self.graph.assume(DagAssumption::JumpTableOfAddresses);
        }
        let index = self.resize(index, self.element_of(table), "isd.zero_extend")?;
        let size = self.graph.constant(self.graph.type_of(table), (self.width_of(table) / 8).into());
        let distance = self.binary("isd.mul", index, size)?;
        let entry = self.binary("isd.add", table, distance)?;
        let address = self.jump_table_entry(entry, self.graph.type_of(table));
        self.jump_to(address)
    }

    pub(super) fn jump_table_entry(&mut self, address: NodeId, ty: Type) -> NodeId {
        self.uninterpreted("jump-table", vec![address], ty, true)
    }

    /// Any node that names a block and whose condition is encoded.
    fn branch(&mut self) -> Outcome<Option<Vec<NodeId>>> {
        let mut blocks = self.node().operands.iter().map(|operand| &self.dag.nodes[operand.node]);
        let Some(block) = blocks.find(|it| it.opcode == "BasicBlock").filter(|_| self.node().types == ["ch"]) else {
            return Ok(None);
        };
        let is_taken = match self.node().opcode {
            "br" => self.graph.always(),
            "br_cc" | "RISCVISD::BR_CC" => {
                let [a, b] = self.exactly()?;
                self.condition(a, b)?
            }
            _ => match self.encoded(vec![Type::BOOL])? {
                Some(results) => results[0],
                None => return Ok(None),
            },
        };
        // A branch on undef or poison goes either way.
        let is_taken = self.apply("isd.freeze", &[], &[is_taken], Type::BOOL)?;
        let successor = self.block_named(block.bracketed());
        self.control.branches.push((self.id, is_taken, successor));
        Ok(Some(Vec::new()))
    }

    /// A block prints as a name, which may be empty or shared, and an address, which differs from run to run.
    fn block_named(&mut self, text: &'a str) -> NodeId {
        let blocks = |dag: &Dag<'a>| {
            dag.nodes.iter().filter(|it| it.opcode == "BasicBlock").map(Node::bracketed).collect::<Vec<_>>()
        };
        let (ours, theirs) = (blocks(self.dag), blocks(self.other));
        let name = |text: &'a str| text.rsplit_once("0x").map_or(text, |(name, _)| name.trim());
        let is_one_run = theirs.is_empty() || ours.iter().any(|block| theirs.contains(block));
        let is_unique = |blocks: &[&'a str]| blocks.iter().filter(|other| name(other) == name(text)).count() == 1;
        let goes_by_name = !is_one_run && !name(text).is_empty() && is_unique(&ours) && is_unique(&theirs);
        if !is_one_run && !goes_by_name {
            self.doubt(DagDoubt::UnmatchedBlocks);
        }
        self.input(format!("block {}", if goes_by_name { name(text) } else { text }), SUCCESSOR)
    }

    /// Where the branches so far lead.
    pub(super) fn successor(&mut self) -> Outcome<NodeId> {
        let next = self.input("the next block".into(), SUCCESSOR);
        let mut branches = self.control.branches.clone().into_iter().rev();
        branches.try_fold(next, |rest, (_, is_taken, block)| self.select(is_taken, block, rest))
    }

    /// Whether each branch follows all stores, events and copies, and the branches before it.
    fn branches_come_last(&self) -> bool {
        let branches = self.control.branches.iter().map(|&(branch, ..)| branch);
        let Some(first) = branches.clone().next() else { return true };
        branches.is_sorted_by(|&earlier, &later| self.order.follows(later, earlier))
            && self.control.copies.iter().all(|&(copy, ..)| self.order.follows(first, copy))
            && !self.order.unordered_with(first).any(|reach| reach == Reach::Changes)
    }

    /// What the rest of the function gets from this block.
    pub(super) fn finish(&mut self) -> Outcome<()> {
        self.turn_to(self.dag.root());
        self.keep_other_sequences()?;
        self.show_exceptions();
        if self.is_after && !self.branches_come_last() {
            self.graph.note_gap(DagGap::EarlyBranch);
        }
        let mut seen = FxHashMap::<&str, u32>::default();
        for (copy, name, value) in std::mem::take(&mut self.control.copies) {
            if !self.control.taken.contains(&copy) {
                // A callee sees a physical register, and may change it.
                if name.starts_with('$') {
                    self.claim(format!("a copy to {name} {}", self.order.position(copy)), Basis::Hidden, vec![value]);
                }
                let count = seen.entry(name).and_modify(|count| *count += 1).or_insert(1);
                self.output(if *count == 1 { name.into() } else { format!("copy {count} to {name}") }, value);
            }
        }
        if self.control.has_ended {
            return Ok(());
        }
        let successor = self.successor()?;
        self.output("the successor".into(), successor);
        self.event("the end of the block".into(), Nature::Firm, true)
    }
}
