//! `mem2reg`: turns the stack objects that are only ever loaded and stored whole into SSA values.

use super::edit::Replacements;
use super::{Aliasing, Block, BlockId, Effect, Exit, Flow, Graph, NodeId, Op, Purity, Type};
use index_vec::IndexVec;
use rustc_hash::{FxHashMap, FxHashSet};
use std::collections::BTreeMap;

#[derive(Clone, Copy)]
enum Mention {
    Load,
    Store(NodeId),
    Start,
    End,
}

/// A stack object whose address does not escape.
#[derive(Default)]
struct Variable {
    ty: Option<Type>,
    claims: Vec<Aliasing>,
    /// In the order of execution within each block.
    mentions: BTreeMap<BlockId, Vec<(NodeId, Mention)>>,
}

impl Graph {
    /// Says whether there were any.
    pub fn promote_variables(&mut self, library: &impl Purity) -> bool {
        let predecessors = self.predecessors();
        // The search for a value ends at the entry, so it must be able to get there.
        let is_idle = |block: &&Block| block.nodes.is_empty() && matches!(block.exit, Exit::Unreachable);
        let reached = Flow::of(self).order().into_iter().map(|block| &self.blocks[block]).filter(|it| !is_idle(it));
        if self.has_trapping_constant(library) || reached.count() < self.blocks.iter().filter(|it| !is_idle(it)).count()
        {
            return false;
        }
        let (mut loads, mut gone) = (Vec::new(), FxHashSet::default());
        for (object, variable) in self.variables() {
            if self.is_alive_at_each_access(object, &variable) {
                gone.extend(variable.mentions.values().flatten().map(|&(node, _)| node).chain([object]));
                loads.extend(self.values_of_loads(object, &variable, &predecessors));
            }
        }
        if gone.is_empty() {
            return false;
        }
        let mut replacements = Replacements::none(self);
        loads.into_iter().for_each(|(load, value)| replacements.add(load, value));
        replacements.apply(self);
        self.remove(|node| gone.contains(&node));
        self.assert_well_formed("promote_variables");
        true
    }

    fn variables(&self) -> BTreeMap<NodeId, Variable> {
        let is_on_stack = |&&node: &&NodeId| {
            matches!(&self.nodes[node].op, Op::Effect(Effect::Allocate(it)) if !it.on_heap && !it.zeroed && !it.may_fail)
                && self.constant(self.nodes[node].operands[0]).is_some_and(|size| size <= u16::MAX.into())
        };
        // A `stackrestore` could end the others.
        let is_early = |&&node: &&NodeId| self.nodes[node].op != Op::Effect(Effect::StackSave);
        let objects = self.blocks[Self::ENTRY].nodes.iter().take_while(is_early).filter(is_on_stack);
        let mut variables: BTreeMap<_, _> = objects.map(|&object| (object, Variable::default())).collect();
        for (object, block, user) in self.uses() {
            let Some(variable) = variables.get_mut(&object) else { continue };
            match user.and_then(|user| Some((user, self.mention(object, user, variable)?))) {
                Some(mention) => variable.mentions.entry(block).or_default().push(mention),
                None => drop(variables.remove(&object)),
            }
        }
        variables
    }

    fn constant(&self, node: NodeId) -> Option<u64> {
        if let Op::Constant(bits) = &self.nodes[node].op { bits.to_u64() } else { None }
    }

    /// What `user` does with `object`, if that is something that a plain value allows.
    fn mention(&self, object: NodeId, user: NodeId, variable: &mut Variable) -> Option<Mention> {
        let (node, allocation) = (&self.nodes[user], &self.nodes[object]);
        let (Op::Effect(effect), Op::Effect(Effect::Allocate(room))) = (&node.op, &allocation.op) else { return None };
        let (access, mention, value) = match effect {
            _ if node.operands[1..].contains(&object) => return None,
            Effect::Lifetime { starts } => return Some(if *starts { Mention::Start } else { Mention::End }),
            Effect::Load(access) => (access, Mention::Load, user),
            Effect::Store(access) => (access, Mention::Store(node.operands[2]), node.operands[2]),
            _ => return None,
        };
        let own = &self.nodes[value].ty;
        let is_plain = !access.invariant && !access.is_volatile && self.constant(node.operands[1]) == Some(1);
        let fits = access.alignment <= room.alignment && Some(access.size) <= self.constant(allocation.operands[0]);
        let is_whole = matches!(&access.fields[..], [(0, field)] if field == own);
        if !variable.claims.contains(&access.aliasing) {
            variable.claims.push(access.aliasing.clone());
        }
        // Claims that clash are UB, which would vanish with the accesses.
        let clashes = variable.claims.iter().any(|other| other.rules_out(&access.aliasing));
        let has_one_type = variable.ty.get_or_insert_with(|| own.clone()) == own;
        (is_plain && fits && is_whole && has_one_type && !clashes).then_some(mention)
    }

    fn is_alive_at_each_access(&self, object: NodeId, variable: &Variable) -> bool {
        let starts_dead = matches!(&self.nodes[object].op, Op::Effect(Effect::Allocate(it)) if it.has_lifetime);
        let (mut pending, mut seen) = (vec![(Self::ENTRY, starts_dead)], FxHashSet::default());
        while let Some((block, mut is_dead)) = pending.pop() {
            if !seen.insert((block, is_dead)) {
                continue;
            }
            for (_, mention) in variable.mentions.get(&block).into_iter().flatten() {
                match mention {
                    Mention::Start | Mention::End => is_dead = matches!(mention, Mention::End),
                    Mention::Load | Mention::Store(_) if is_dead => return false,
                    Mention::Load | Mention::Store(_) => {}
                }
            }
            pending.extend(self.blocks[block].exit.successors().into_iter().map(|next| (next, is_dead)));
        }
        true
    }

    /// Adds a phi to each block that a value must pass on its way to a load. `tidy` removes the trivial ones.
    fn values_of_loads(
        &mut self,
        object: NodeId,
        variable: &Variable,
        predecessors: &IndexVec<BlockId, Vec<BlockId>>,
    ) -> Vec<(NodeId, NodeId)> {
        let Some(ty) = &variable.ty else { return Vec::new() };
        let span = self.nodes[object].span;
        let undef = self.add(Op::Undef, Vec::new(), ty.clone(), span);
        let written = |&(_, mention): &(NodeId, Mention)| match mention {
            Mention::Load => None,
            Mention::Store(value) => Some(value),
            Mention::Start | Mention::End => Some(undef),
        };
        let at_end = |block| variable.mentions.get(&block)?.iter().rev().find_map(written);
        let (mut known, mut open) = (FxHashMap::from_iter([(Self::ENTRY, undef)]), Vec::new());
        let mut at_start = |graph: &mut Self, open: &mut Vec<_>, mut block: BlockId| {
            while let [only] = predecessors[block][..] {
                match at_end(only) {
                    Some(value) => return value,
                    None => block = only,
                }
            }
            *known.entry(block).or_insert_with(|| {
                let phi = graph.add(Op::Phi(predecessors[block].clone()), Vec::new(), ty.clone(), span);
                graph.blocks[block].nodes.insert(0, phi);
                open.push((block, phi));
                phi
            })
        };
        let mut loads = Vec::new();
        for (&block, mentions) in &variable.mentions {
            let mut current = None;
            for mention in mentions {
                current = written(mention).or(current);
                if let (load, Mention::Load) = *mention {
                    loads.push((load, *current.get_or_insert_with(|| at_start(self, &mut open, block))));
                }
            }
        }
        while let Some((block, phi)) = open.pop() {
            for &from in &predecessors[block] {
                let value = at_end(from).unwrap_or_else(|| at_start(self, &mut open, from));
                self.nodes[phi].operands.push(value);
            }
        }
        loads
    }
}
