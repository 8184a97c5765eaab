//! Parameters, blocks, phis and branches.

use super::call_marks::CallSite;
use super::calls::PendingCall;
use super::names::{self, stem};
use super::{Lowering, Outcome, Value};
use crate::graph::{self, BlockId, Effect, Graph, Input, MAX_POINTER_ARGUMENTS, NodeId, Op, Pointee};
use crate::read::gimple::flags::Switch;
use crate::read::gimple::limits::Limit;
use crate::read::gimple::program::without_uid;
use crate::read::gimple::syntax::{Case, Exit, Expr, Mark, MemoryUse, Phi, PointsTo, Rhs, Statement};
use crate::read::gimple::types::Ty;
use petgraph::graph::{DiGraph, NodeIndex};
use petgraph::visit::DfsPostOrder;

/// The keys of a longer `case` range are not listed one by one.
const MAX_LISTED_KEYS: u32 = 16;

/// The graph's first block is the entry, and the others follow in the order of the dump.
fn block_id(position: usize) -> BlockId {
    BlockId::new(position + 1)
}

impl<'a> Lowering<'a> {
    pub(super) fn function(&mut self) -> Outcome<()> {
        let function = self.function;
        if self.flags.has(Switch::Trapv) {
            return Err("`-ftrapv`".into());
        }
        self.graph.result = self.graph_type(&function.result)?;
        self.parameters()?;
        self.graph.blocks[Graph::ENTRY].exit = graph::Exit::Jump(block_id(0));
        let mut edges = DiGraph::<(), ()>::new();
        let mut successors = Vec::new();
        for (at, block) in function.blocks.iter().enumerate() {
            self.graph.add_block(format!("bb {}", block.number), block.exit_span);
            self.graph.span = block.exit_span;
            successors.push(self.successors(at)?);
            edges.add_node(());
        }
        for (at, ways) in successors.iter().enumerate() {
            edges.extend_with_edges(ways.iter().map(|&to| (at as u32, to as u32)));
        }
        let mut search = DfsPostOrder::new(&edges, NodeIndex::new(0));
        let order: Vec<_> = std::iter::from_fn(|| search.next(&edges)).map(NodeIndex::index).collect();
        if let Some(lost) = (0..function.blocks.len()).find(|&at| !search.discovered.contains(at)) {
            self.graph.span = function.blocks[lost].span;
            return Err("a block that no branch leads to, such as an exception handler".into());
        }
        let mut phis = Vec::new();
        for &at in order.iter().rev() {
            self.graph.block = Some(block_id(at));
            phis.extend(self.block(at, &successors[at])?);
        }
        phis.into_iter().try_for_each(|(phi, value)| self.complete_phi(phi, &value))
    }

    fn parameters(&mut self) -> Outcome<()> {
        let function = self.function;
        if function.parameters.len() > MAX_POINTER_ARGUMENTS {
            return Err(Limit::Parameters.to_string());
        }
        for (index, parameter) in function.parameters.iter().enumerate() {
            let input = Input { index: index as u32, may_be_poison: false, may_be_undef: false };
            let node = self.graph.leaf(Op::Input(input), self.graph_type(&parameter.ty)?);
            self.graph.nodes[node].name = Some(without_uid(&parameter.name).into());
            self.graph.inputs.push(node);
            self.graph.pointees.push(Pointee { noalias: parameter.is_restrict, ..Pointee::default() });
            let value = Value { node, ty: parameter.ty.clone() };
            if parameter.ty.is_pointer() && function.attributes.is_nonnull(index) && !self.flags.null_is_valid() {
                self.require_against_null("ne", &value)?;
            }
            let is_its_value = |name: &&str| match function.entry_values.iter().find(|it| it.name == *name) {
                Some(stated) => stated.variable == parameter.name,
                None => {
                    function.entry_values.is_empty()
                        && name.ends_with("(D)")
                        && stem(name) == Some(without_uid(&parameter.name))
                }
            };
            match self.types.keys().copied().filter(is_its_value).collect::<Vec<_>>()[..] {
                [] => {}
                [name] => drop(self.values.insert(name.into(), value)),
                _ => return Err(format!("two variables called `{}`; dump with `-uid-alias`", parameter.name)),
            }
        }
        for entry in &function.entry_values {
            self.graph.span = entry.span;
            let Some(value) = self.values.get(&entry.name).cloned() else { continue };
            self.annotate(&entry.name, &value, &entry.notes)?;
            // Only a look at every caller can show that an argument points to nothing.
            let is_empty = entry.notes.points_to.as_ref().is_some_and(|set| PointsTo::default().covers(set));
            if is_empty && !self.flags.has(Switch::IpaPta) {
                self.require_against_null("eq", &value)?;
            }
        }
        Ok(())
    }

    fn require_against_null(&mut self, relation: &str, pointer: &Value) -> Outcome<()> {
        let null = self.pointer_constant(&0.into())?;
        let holds = self.apply(&["pointer_compare", relation], &[pointer, &null], &Ty::BOOL)?;
        self.claim("require", &[&holds])
    }

    fn position(&self, number: u32) -> Outcome<usize> {
        let found = self.function.blocks.iter().position(|block| block.number == number);
        found.ok_or_else(|| format!("a reference to `<bb {number}>`, which is not there"))
    }

    /// Their positions: one for each way of an `if`, or each case of a `switch`.
    pub(super) fn successors(&self, at: usize) -> Outcome<Vec<usize>> {
        let blocks = &self.function.blocks;
        let labelled = |case: &Case| {
            let found = blocks.iter().position(|block| block.labels.contains(&case.label));
            found.ok_or_else(|| format!("a jump to `{}`, which is not there", case.label))
        };
        match &blocks[at].exit {
            Exit::Goto(to) => Ok(vec![self.position(*to)?]),
            Exit::If(_, ways) if ways.len() == 2 => ways.iter().map(|&to| self.position(to)).collect(),
            Exit::If(..) => Err("an `if` without two `goto`s".into()),
            Exit::Switch(_, cases) => cases.iter().map(labelled).collect(),
            Exit::Return(_) | Exit::Nowhere => Ok(Vec::new()),
            Exit::Unstated => {
                let callee = match blocks[at].statements.last().map(|last| &last.source) {
                    Some(Rhs::Call(callee, _)) => Some(callee.dotted_name().unwrap_or_default()),
                    _ => None,
                };
                let expects_this = |phi: &Phi| phi.arguments.iter().any(|&(_, from)| from == blocks[at].number);
                let goes_on = blocks.get(at + 1).is_some_and(|next| next.phis.iter().all(expects_this));
                match callee {
                    Some(callee) if !goes_on || super::builtins::never_returns(&callee) => Ok(Vec::new()),
                    _ if goes_on => Ok(vec![at + 1]),
                    _ => Err("a block with no way out".into()),
                }
            }
        }
    }

    /// Gives its phis, which have no operands yet.
    fn block(&mut self, position: usize, successors: &[usize]) -> Outcome<Vec<(&'a Phi, Value)>> {
        let (block, mut phis) = (&self.function.blocks[position], Vec::new());
        for phi in &block.phis {
            self.graph.span = phi.span;
            let ty =
                self.type_of_definition(&phi.name, phi.arguments.iter().map(|(argument, _)| argument).collect())?;
            let value = Value { node: self.emit(Op::Phi(Vec::new()), Vec::new(), self.graph_type(&ty)?), ty };
            self.define(&phi.name, &value);
            phis.push((phi, value));
        }
        for (phi, value) in &phis {
            self.graph.span = phi.span;
            self.annotate(&phi.name, value, &phi.notes)?;
        }
        for (at, statement) in block.statements.iter().enumerate() {
            self.graph.span = statement.span;
            let is_dead_end = at + 1 == block.statements.len() && matches!(block.exit, Exit::Nowhere | Exit::Unstated);
            let is_last =
                matches!(block.exit, Exit::Return(_)) && block.statements[at..].iter().all(Statement::is_clobber);
            // GCC 12's `nrv` leaves this clobber just before the return, too late for any pass to act on it.
            if is_last && matches!(&statement.target, Some(Expr::Name(name)) if name == "<retval>") {
                continue;
            }
            let first_node = self.graph.nodes.next_idx();
            self.statement(statement, is_dead_end && successors.is_empty())?;
            self.record_call(statement, first_node);
            if !statement.marks.is_disjoint(Mark::TailCall | Mark::MustTailCall)
                && !self.is_in_tail_position(position, at)
            {
                self.records.misplaced_tail_calls.push(statement.span);
            }
        }
        self.graph.span = block.exit_span;
        let (exit, current) = (self.exit(&block.exit, successors)?, self.graph.current_block());
        self.graph.blocks[current].exit = exit;
        Ok(phis)
    }

    /// The nodes from `first_node` on are those of `statement`.
    fn record_call(&mut self, statement: &'a Statement, first_node: NodeId) {
        let PendingCall { node, argument_types, slot } = std::mem::take(&mut self.pending);
        let Rhs::Call(callee, _) = &statement.source else { return };
        let callee = callee.dotted_name().filter(|name| !self.types.contains_key(&**name)).unwrap_or_default();
        let nodes = self.graph.nodes.iter_enumerated().skip(first_node.index());
        let is_effect = |op: &Op| matches!(op, Op::Effect(it) if !matches!(it, Effect::Allocate(_)));
        let effects = nodes.filter(|(_, node)| is_effect(&node.op)).map(|(id, _)| id).collect();
        self.records.calls.push(CallSite { statement, callee, node, effects, argument_types, slot });
    }

    /// An argument that needs computing, such as an address, is computed at the end of the block that it comes from.
    fn complete_phi(&mut self, phi: &Phi, value: &Value) -> Outcome<()> {
        self.graph.span = phi.span;
        let (mut from, mut operands) = (Vec::new(), Vec::new());
        for (argument, number) in &phi.arguments {
            self.graph.block = Some(if *number == 0 { Graph::ENTRY } else { block_id(self.position(*number)?) });
            from.extend(self.graph.block);
            operands.push(self.operand_as(argument, &value.ty)?.node);
        }
        let node = &mut self.graph.nodes[value.node];
        (node.op, node.operands) = (Op::Phi(from), operands);
        Ok(())
    }

    /// Where the declarations leave it open, it is that of an operand that has the same type.
    fn type_of_definition(&self, name: &str, alike: Vec<&Expr>) -> Outcome<Ty> {
        let mut known = alike.into_iter().filter_map(|operand| self.values.get(names::name_of(operand)?));
        self.ssa_type(name).or_else(|open| known.find(|it| !it.ty.is_pointer()).map(|it| it.ty.clone()).ok_or(open))
    }

    fn define(&mut self, name: &str, value: &Value) {
        self.graph.nodes[value.node].name.get_or_insert_with(|| name.into());
        self.values.insert(name.into(), value.clone());
    }

    fn statement(&mut self, statement: &'a Statement, never_returns: bool) -> Outcome<()> {
        let ssa_name = match &statement.target {
            Some(Expr::Name(name)) if self.types.contains_key(&**name) => Some(name),
            _ => None,
        };
        let Some(name) = ssa_name else { return self.statement_on_memory(statement, never_returns) };
        let value = match (&statement.source, self.types[&**name].clone()) {
            (Rhs::Single(source), ty) if self.is_in_memory(source) => {
                self.load_as(source, ty.as_ref(), statement.is_volatile())?
            }
            (Rhs::Single(_), _) if statement.memory_use != MemoryUse::None => {
                return self.lacking("the type of what is loaded");
            }
            (source, _) => {
                let ty = self.type_of_definition(name, names::same_typed_operands(source))?;
                let value = self.rhs(source, &ty, never_returns)?;
                self.retyped(value, &ty)?
            }
        };
        self.define(name, &value);
        self.annotate(name, &value, &statement.notes)
    }

    fn exit(&mut self, exit: &Exit, successors: &[usize]) -> Outcome<graph::Exit> {
        let result = &self.function.result;
        Ok(match (exit, successors) {
            (Exit::Return(None), _) => graph::Exit::Return(self.uninitialised(result)?.node),
            (Exit::Return(Some(value)), _) => graph::Exit::Return(self.operand_as(value, result)?.node),
            (Exit::If(condition, _), &[then, otherwise]) => graph::Exit::Switch {
                selector: self.rhs(condition, &Ty::BOOL, false)?.node,
                cases: vec![(true.into(), block_id(then))],
                default: Some(block_id(otherwise)),
            },
            (Exit::Switch(selector, cases), _) => self.switch(selector, cases, successors)?,
            (_, &[to]) => graph::Exit::Jump(block_id(to)),
            _ => graph::Exit::Unreachable,
        })
    }

    fn switch(&mut self, selector: &Expr, cases: &[Case], successors: &[usize]) -> Outcome<graph::Exit> {
        let given = self.operand(selector, &Ty::EXACT)?;
        let Ty::Int(integer) = given.ty else { return self.unusable(&given.ty) };
        let (mut selector, mut keys, mut default): (NodeId, _, _) = (given.node, Vec::new(), None);
        for (case, &to) in cases.iter().zip(successors) {
            let Some([low, high]) = &case.keys else {
                default = Some(block_id(to));
                continue;
            };
            let listed = u32::try_from(high - low).ok().filter(|&more| more < MAX_LISTED_KEYS);
            if listed.is_none() {
                // The whole range selects as its first key does.
                let unsigned = Ty::integer(integer.bits, false);
                let [first, length] = [self.integer(&unsigned, low)?, self.integer(&unsigned, &(high - low))?];
                let distance = self.apply(&["minus"], &[&given, &first], &unsigned)?;
                let is_within = self.apply(&["compare", "le"], &[&distance, &length], &Ty::BOOL)?;
                let otherwise = Value { node: selector, ty: unsigned.clone() };
                selector = self.apply(&["cond"], &[&is_within, &first, &otherwise], &unsigned)?.node;
            }
            let key = |more| (super::values::bits(integer.bits, &(low + more)), block_id(to));
            keys.extend((0..=listed.unwrap_or(0)).map(key));
        }
        Ok(graph::Exit::Switch { selector, cases: keys, default })
    }
}
