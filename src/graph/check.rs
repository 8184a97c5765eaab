//! The verifier: phis match their predecessors, exits are well typed, and definitions dominate their uses. Later stages
//! rely on all of it.

use super::{BlockId, Exit, Graph, NodeId, Op, Scalar, Type, flow};
use crate::source::Diagnostic;
use index_vec::{IndexVec, index_vec};
use petgraph::graph::NodeIndex;
use rustc_hash::FxHashSet;
use std::ops::Range;

const MAX_LOOP_NESTING: usize = 200;

impl Graph {
    pub fn check(&self) -> Result<(), Diagnostic> {
        let predecessors = self.predecessors();
        if let Some(&from) = predecessors[Self::ENTRY].first() {
            return Err(Diagnostic::new(self.blocks[from].exit_span, "control cannot return to the first block"));
        }
        super::Flow::nested_at_most(self, MAX_LOOP_NESTING).map_err(|head| {
            Diagnostic::new(self.blocks[head].exit_span, format!("loops are nested over {MAX_LOOP_NESTING} deep"))
        })?;
        for id in self.blocks.indices() {
            self.check_phis(id, &predecessors[id])?;
            self.check_exit(id)?;
        }
        self.check_dominance()
    }

    /// In debug builds, panics if `edit` has left the graph ill-formed.
    pub(super) fn assert_well_formed(&self, edit: &str) {
        if cfg!(debug_assertions)
            && let Err(error) = self.check().and_then(|()| self.check_effects())
        {
            panic!("`{edit}` broke the graph\n{}", self.source.render(&error));
        }
    }

    fn check_phis(&self, block: BlockId, predecessors: &[BlockId]) -> Result<(), Diagnostic> {
        let mut may_be_phi = true;
        for node in self.blocks[block].nodes.iter().map(|&id| &self.nodes[id]) {
            let Op::Phi(from) = &node.op else {
                may_be_phi = false;
                continue;
            };
            let name = |block: &BlockId| &self.blocks[*block].name;
            let message = if !may_be_phi {
                "a phi must come before the other operations of its block".into()
            } else if block == Self::ENTRY {
                "the first block cannot have a phi".into()
            } else if let Some(missing) = predecessors.iter().find(|block| !from.contains(block)) {
                format!("this phi has no value for `{}`", name(missing))
            } else if let Some(extra) = from.iter().find(|block| !predecessors.contains(block)) {
                format!("`{}` does not lead to this phi", name(extra))
            } else if let Some((_, twice)) = from.iter().enumerate().find(|(at, block)| from[..*at].contains(block)) {
                format!("this phi has two values for `{}`", name(twice))
            } else if let Some(&odd) = node.operands.iter().find(|&&operand| self.nodes[operand].ty != node.ty) {
                format!("this phi is {}, but one of its values is {}", node.ty, self.nodes[odd].ty)
            } else {
                continue;
            };
            return Err(Diagnostic::new(node.span, message));
        }
        Ok(())
    }

    fn check_exit(&self, block: BlockId) -> Result<(), Diagnostic> {
        let fail = |message: String| Err(Diagnostic::new(self.blocks[block].exit_span, message));
        match &self.blocks[block].exit {
            Exit::Return(value) if self.nodes[*value].ty != self.result => {
                fail(format!("this returns {}, but the result is {}", self.nodes[*value].ty, self.result))
            }
            Exit::Switch { selector, cases, .. } => {
                let ty = &self.nodes[*selector].ty;
                if !matches!(ty, Type::Scalar(Scalar::Int(_)))
                    || cases.iter().any(|(key, _)| *ty != Type::int(key.width()))
                {
                    return fail(format!("a branch needs an integer selector as wide as its keys, but this is {ty}"));
                }
                let mut keys = FxHashSet::default();
                cases
                    .iter()
                    .find(|(key, _)| !keys.insert(key))
                    .map_or(Ok(()), |(key, _)| fail(format!("key {key} appears twice")))
            }
            _ => Ok(()),
        }
    }

    /// Numbers the dominator tree in preorder, and gives for each block that the entry reaches the numbers of its
    /// subtree, which start with its own.
    fn dominated(&self) -> IndexVec<BlockId, Option<Range<usize>>> {
        let edges = flow::edges_among(self, &self.blocks.indices().collect::<Vec<_>>());
        let dominators = petgraph::algo::dominators::simple_fast(&edges, NodeIndex::new(0));
        let mut children: IndexVec<BlockId, Vec<BlockId>> = index_vec![Vec::new(); self.blocks.len()];
        for block in edges.node_indices() {
            dominators.immediate_dominator(block).into_iter().for_each(|it| children[edges[it]].push(edges[block]));
        }
        let (mut subtrees, mut path, mut count) = (index_vec![None; self.blocks.len()], vec![(Self::ENTRY, 0)], 1);
        while let Some(&(block, own)) = path.last() {
            if let Some(child) = children[block].pop() {
                path.push((child, count));
                count += 1;
            } else {
                subtrees[block] = Some(own..count);
                path.pop();
            }
        }
        subtrees
    }

    fn check_dominance(&self) -> Result<(), Diagnostic> {
        let dominated = self.dominated();
        let homes = self.homes();
        let mut position: IndexVec<NodeId, usize> = index_vec![0; self.nodes.len()];
        for block in &self.blocks {
            block.nodes.iter().enumerate().for_each(|(at, &node)| position[node] = at);
        }
        for (operand, block, user) in self.uses() {
            let (Some(home), Some(here)) = (homes[operand], &dominated[block]) else { continue };
            let is_defined = match user {
                Some(user) if home == block && !matches!(self.nodes[user].op, Op::Phi(_)) => {
                    position[operand] < position[user]
                }
                _ => dominated[home].as_ref().is_some_and(|below| below.contains(&here.start)),
            };
            if !is_defined {
                let span = user.map_or(self.blocks[block].exit_span, |user| self.nodes[user].span);
                let name = self.nodes[operand].name.as_deref().unwrap_or("a value");
                return Err(Diagnostic::new(span, format!("`{name}` is not defined on every path to this use")));
            }
        }
        Ok(())
    }
}
