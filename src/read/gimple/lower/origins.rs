//! Gives a pointer that is made from an integer the object of the pointer that the integer was computed from.
//!
//! `ivopts` turns addresses into integers and back. An integer is seen as a sum of multiples of pointers, so that in
//! `a + (b - a)` only `b` is left.

use super::{Feature, Lowering, operation};
use crate::graph::{Effect, Graph, Input, Node, NodeId, Op, Scope, Type};
use crate::verdict::{GimpleAssumption, GimpleDoubt};
use index_vec::{IndexVec, index_vec};
use std::collections::BTreeMap;

/// Each round carries what is known once more around the loops.
const MAX_ROUNDS: usize = 32;

#[derive(Clone, PartialEq)]
enum Origin {
    /// Not reached yet.
    Pending,
    /// The factor of each pointer that is derived from no other.
    Sum(BTreeMap<NodeId, i128>),
    /// It differs from path to path.
    Mixed,
}

impl Origin {
    fn plus(&self, factor: i128, other: &Self) -> Self {
        match (self, other) {
            (Self::Sum(own), Self::Sum(others)) => {
                let mut sum = own.clone();
                for (&pointer, &count) in others {
                    let entry = sum.entry(pointer).or_default();
                    *entry = entry.wrapping_add(factor.wrapping_mul(count));
                }
                sum.retain(|_, count| *count != 0);
                Self::Sum(sum)
            }
            (Self::Mixed, _) | (_, Self::Mixed) => Self::Mixed,
            _ => Self::Pending,
        }
    }

    fn only_pointer(&self) -> Option<NodeId> {
        let Self::Sum(sum) = self else { return None };
        sum.first_key_value().filter(|&(_, &count)| sum.len() == 1 && count == 1).map(|(&pointer, _)| pointer)
    }
}

pub fn is_operation(op: &Op, name: &str) -> bool {
    matches!(op, Op::Encoded(operation) if operation.name.strip_prefix("gimple.") == Some(name))
}

fn origin(graph: &Graph, id: NodeId, known: &IndexVec<NodeId, Origin>, pointer_type: &Type) -> Origin {
    let (node, none) = (&graph.nodes[id], Origin::Sum(BTreeMap::new()));
    let of = |at: usize| &known[node.operands[at]];
    let constant =
        |at: usize| if let Op::Constant(bits) = &graph.nodes[node.operands[at]].op { bits.to_i128() } else { None };
    let origin = match &node.op {
        Op::Phi(_) => {
            let mut reached = node.operands.iter().map(|&operand| &known[operand]).filter(|it| **it != Origin::Pending);
            let first = reached.next().unwrap_or(&Origin::Pending);
            if reached.all(|other| other == first) { first.clone() } else { Origin::Mixed }
        }
        Op::Encoded(operation) => match operation.name.trim_start_matches("gimple.").trim_end_matches(".strict") {
            "ptrtoint" | "inttoptr" | "pointer_plus" => of(0).clone(),
            "plus" => of(0).plus(1, of(1)),
            "minus" | "pointer_diff" => of(0).plus(-1, of(1)),
            "mult" if let Some(factor) = constant(1) => none.plus(factor, of(0)),
            "bitwise" if operation.flags == ["xor"] && constant(1) == Some(-1) => none.plus(-1, of(0)),
            _ => none,
        },
        _ => none,
    };
    let own = Origin::Sum([(id, 1)].into());
    let is_underived = origin != Origin::Pending && origin.only_pointer().is_none();
    if node.ty == *pointer_type && (is_underived || known[id] == own) { own } else { origin }
}

impl Lowering<'_> {
    pub(super) fn trace_pointers(&mut self) {
        let matters = |op: &Op| is_operation(op, "ptrtoint") || clique_and_base(op).is_some();
        if !self.graph.nodes.iter().any(|node| matters(&node.op)) {
            return;
        }
        let (mut known, pointer_type) = (index_vec![Origin::Pending; self.graph.nodes.len()], self.pointer_type());
        let is_stable = (0..MAX_ROUNDS).any(|_| {
            let earlier = known.clone();
            for id in self.graph.nodes.indices() {
                known[id] = origin(&self.graph, id, &known, &pointer_type);
            }
            known == earlier
        });
        // By node: what its first operand comes from.
        let of_operand = |node: &Node| known[*node.operands.first()?].only_pointer().filter(|_| is_stable);
        let origins: IndexVec<NodeId, _> = self.graph.nodes.iter().map(of_operand).collect();
        self.drop_implied_cliques(&origins);
        for (id, origin) in origins.iter_enumerated().filter_map(|(id, origin)| Some((id, (*origin)?))) {
            let node = &mut self.graph.nodes[id];
            if is_operation(&node.op, "inttoptr") {
                node.op = Op::Encoded(operation(&["pointer_from"]));
                node.operands.push(origin);
                self.graph.assume(GimpleAssumption::IntegerProvenance);
            } else if is_operation(&node.op, "range") {
                node.op = Op::Encoded(operation(&["range", "of-address"]));
            } else if ["bitwise", "mod", "convert"].iter().any(|name| is_operation(&node.op, name)) {
                self.graph.doubt(GimpleDoubt::ObjectAlignment);
                self.features |= Feature::InspectsAddress;
            }
        }
    }

    /// Marks the narrow values and the differences of pointers that are put to a use which counts on their being valid.
    pub(super) fn mark_telling_uses(&mut self) {
        let (graph, homes, mut marked) = (&self.graph, self.graph.homes(), Vec::new());
        for (value, block, user) in graph.uses() {
            let Some(op @ Op::Encoded(user)) = user.map(|user| &graph.nodes[user].op) else { continue };
            if is_operation(op, "convert") && homes[value] == Some(block) && self.records.narrow_loads.contains(&value)
            {
                marked.push((value, "widened"));
            } else if is_operation(&graph.nodes[value].op, "pointer_diff") && user.flags.iter().any(|it| it == "signed")
            {
                marked.push((value, "signed"));
            }
        }
        for (value, flag) in marked {
            if let Op::Encoded(operation) = &mut self.graph.nodes[value].op
                && !operation.flags.iter().any(|it| it == flag)
            {
                operation.flags.push(flag.into());
            }
        }
    }

    /// A clique says nothing new if each of its bases stands for one `restrict` parameter, or for none of them.
    fn drop_implied_cliques(&mut self, origins: &IndexVec<NodeId, Option<NodeId>>) {
        let mut cliques = BTreeMap::<u32, Option<BTreeMap<Option<u32>, u32>>>::new();
        for (id, node) in self.graph.nodes.iter_enumerated() {
            let Some(Scope { domain, id: base }) = clique_and_base(&node.op) else { continue };
            let parameter = origins[id].and_then(|origin| match self.graph.nodes[origin].op {
                Op::Input(Input { index, .. }) => Some(self.graph.pointees[index as usize].noalias.then_some(index)),
                Op::Global(_) | Op::Effect(Effect::Allocate(_)) => Some(None),
                _ => None,
            });
            let bases = cliques.entry(domain).or_insert_with(|| Some(BTreeMap::new()));
            bases.take_if(|bases| parameter.is_none_or(|parameter| *bases.entry(parameter).or_insert(base) != base));
        }
        for node in &mut self.graph.nodes {
            if let Op::Effect(Effect::Load(access) | Effect::Store(access)) = &mut node.op {
                access.aliasing.scopes.retain(|scope| cliques[&scope.domain].is_none());
            }
        }
    }
}

fn clique_and_base(op: &Op) -> Option<Scope> {
    let Op::Effect(Effect::Load(access) | Effect::Store(access)) = op else { return None };
    access.aliasing.scopes.first().copied()
}
