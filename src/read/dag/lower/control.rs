//! Registers, calls, returns and branches.

use super::events::Nature;
use super::{Lowering, Outcome};
use crate::graph::{NodeId, Scalar, Type};
use crate::read::dag::syntax::{Dag, Id, Node, Use};
use crate::read::dag::target::Architecture;
use rustc_hash::{FxHashMap, FxHashSet};

/// They order other nodes or carry remarks for tools, and do nothing themselves.
const IDLE: &[&str] = &["TokenFactor", "callseq_start", "callseq_end", "JUMP_TABLE_DEBUG_INFO", "pseudoprobe"];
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
    pub left: FxHashMap<Id, Left>,
    /// In order: whether each branch is taken, and where it goes.
    branches: Vec<(NodeId, NodeId)>,
    has_ended: bool,
}

#[derive(Clone)]
pub enum Left {
    /// Anything, by the event of this name.
    By(String),
    /// One value in as many registers as it needs, the low part first.
    Result(NodeId),
    /// A value, and x86's flags.
    WithFlags(NodeId, NodeId),
}

fn short_name<'a>(node: &Node<'a>) -> Option<&'a str> {
    Some(node.opcode.split_once("ISD::")?.1)
}

pub fn is_call(node: &Node) -> bool {
    short_name(node) == Some("CALL") || is_tail_call(node)
}

pub fn is_tail_call(node: &Node) -> bool {
    matches!(short_name(node), Some("TC_RETURN" | "TAIL"))
}

fn is_return(node: &Node) -> bool {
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
            opcode if IDLE.contains(&opcode) => {}
            "merge_values" => return Ok(Some(self.operands())),
            "CopyFromReg" => return Ok(Some(vec![self.read_register()?])),
            "CopyToReg" => {
                let (name, [_, value]) = (register(self.dag, node).ok_or_else(|| self.malformed())?, self.exactly()?);
                self.control.copies.push((self.id, name, value));
            }
            "trap" | "debugtrap" => self.event(format!("the {}", node.opcode), Nature::Open, true)?,
            "br_jt" => self.jump_by_table()?,
            "brind" => {
                let [address] = self.exactly()?;
                self.jump_to(address)?;
            }
            _ if is_call(node) => self.call()?,
            _ if is_return(node) => {
                let arguments = self.arguments()?;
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
            !is_call(user)
                && !is_return(user)
                && !user.opcode.starts_with("inlineasm")
                && user.operands.iter().skip(names).any(|operand| operand.node == self.id)
        };
        if self.is_zero_register(name) || !self.dag.nodes.iter().any(reads_it) {
            return Ok(self.constant(ty, 0));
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
        if let Some(left) = self.producer(name).filter(|_| !is_stack_pointer) {
            return match left {
                Left::By(event) => Ok(self.input(format!("{name} after {event}"), ty)),
                Left::Result(value) => self.part_of_result(value, name, ty),
                Left::WithFlags(_, flags) if name == "$eflags" => Ok(flags),
                Left::WithFlags(value, _) if ACCUMULATORS.contains(&name) => Ok(value),
                Left::WithFlags(..) => Err(self.refuse("reading a register that the exchange before it does not set")),
            };
        }
        let written =
            self.control.copies.iter().rfind(|&&(copy, own, _)| own == name && self.order.follows(self.id, copy));
        match written {
            _ if self.is_zero_register(name) => Ok(self.constant(ty, 0)),
            Some(&(_, _, value)) if name.starts_with('%') || is_stack_pointer => self.cast(value, ty),
            Some(_) => Err(self.refuse("reading back a physical register")),
            None if name.starts_with('%') || is_stack_pointer || self.events.is_empty() => {
                Ok(self.input(name.into(), ty))
            }
            None => Ok(self.input(format!("{name} after {}", self.latest_event()), ty)),
        }
    }

    /// What the node that sets this register left.
    fn producer(&self, name: &str) -> Option<Left> {
        let mut at = self.id;
        loop {
            let chain = || self.dag.edge(at, "ch").filter(|_| name.starts_with('$'));
            at = self.dag.edge(at, "glue").or_else(chain)?.node;
            match self.dag.nodes[at].opcode {
                "callseq_end" | "CopyFromReg" => {}
                _ => return self.control.left.get(&at).cloned(),
            }
        }
    }

    /// The copies to registers that lead straight to the current node, in their order.
    pub(super) fn arguments(&mut self) -> Outcome<Vec<(&'a str, NodeId)>> {
        let (mut at, mut found) = (self.id, Vec::new());
        while let Some(edge) = self.dag.edge(at, "glue").or_else(|| self.dag.edge(at, "ch")) {
            at = edge.node;
            match self.control.copies.iter().rfind(|(copy, ..)| *copy == at) {
                Some(&(_, name, value)) if name.starts_with('$') => {
                    self.control.taken.insert(at);
                    found.extend(Some((name, value)).filter(|_| found.iter().all(|&(later, _)| later != name)));
                }
                Some(_) => {}
                None if self.dag.nodes[at].opcode == "callseq_end" && is_tail_call(self.node()) => {}
                None => break,
            }
        }
        found.reverse();
        // A register that the node does not list is not kept alive for it.
        let listed =
            |name: &str| self.node().operands.iter().any(|operand| self.dag.nodes[operand.node].details == name);
        found.retain(|(name, _)| listed(name) || !is_call(self.node()) && !is_return(self.node()));
        Ok(found)
    }

    /// Shows the registers that the latest event takes, and lets it set others.
    pub(super) fn pass_registers(&mut self) -> Outcome<()> {
        self.arguments()?.into_iter().for_each(|(name, value)| self.show(name, value));
        // Inline assembly takes virtual registers; they are outputs of the block anyway.
        self.control.left.insert(self.id, Left::By(self.latest_event()));
        Ok(())
    }

    /// The operands that say how a call or a return treats the stack.
    fn immediates(&self) -> String {
        let is_immediate = |operand: &&Use| self.dag.opcode_of(**operand) == "TargetConstant";
        let numbers =
            self.node().operands.iter().filter(is_immediate).filter_map(|&operand| self.dag.constant(operand));
        numbers.filter(|&number| number != "0").map(|number| format!(" with {number}")).collect()
    }

    /// The values that a call or a return takes other than in registers, as x87's results are.
    fn direct_operands(&self, first: usize) -> Vec<(String, NodeId)> {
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
        let mut starts = self
            .dag
            .nodes
            .iter_enumerated()
            .filter(|&(id, it)| it.opcode == "callseq_start" && self.order.follows(self.id, id));
        let room = starts.next_back().and_then(|(_, start)| self.value(*start.operands.get(1)?));
        room.filter(|_| !is_tail_call(node)).into_iter().for_each(|room| self.show("the room for arguments", room));
        if !is_tail_call(node) {
            self.assume("calls return".into());
        }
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
        let (always, address) =
            (self.constant(Type::BOOL, 1), self.resize(address, Scalar::Int(64), "isd.zero_extend")?);
        self.control.branches.push((always, address));
        Ok(())
    }

    /// A table is taken to hold addresses, as it does unless the code is position independent.
    fn jump_by_table(&mut self) -> Outcome<()> {
        let [table, index] = self.exactly()?;
        let index = self.resize(index, self.element_of(table), "isd.zero_extend")?;
        let size = self.constant(self.type_of(table), (self.width_of(table) / 8).into());
        let distance = self.binary("isd.mul", index, size)?;
        let entry = self.binary("isd.add", table, distance)?;
        let address = self.jump_table_entry(entry, self.type_of(table));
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
            "br" => self.constant(Type::BOOL, 1),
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
        self.control.branches.push((is_taken, successor));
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
            self.doubt("the blocks of the two sides could not be matched");
        }
        self.input(format!("block {}", if goes_by_name { name(text) } else { text }), SUCCESSOR)
    }

    /// Where the branches so far lead.
    pub(super) fn successor(&mut self) -> Outcome<NodeId> {
        let next = self.input("the next block".into(), SUCCESSOR);
        let mut branches = self.control.branches.clone().into_iter().rev();
        branches.try_fold(next, |rest, (is_taken, block)| self.select(is_taken, block, rest))
    }

    /// What the rest of the function gets from this block.
    pub(super) fn finish(&mut self) -> Outcome<()> {
        self.id = self.dag.root();
        let mut seen = FxHashMap::<&str, u32>::default();
        for (copy, name, value) in std::mem::take(&mut self.control.copies) {
            if !self.control.taken.contains(&copy) {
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
