//! The operations of LLVM that stand for one of GIMPLE. One that has none stays as it is.

use crate::bits::Bits;
use crate::encode::Side;
use crate::graph::{Effect, Graph, Node, NodeId, Op, Operation, Scalar, Type};
use index_vec::IndexVec;

const STRICT_SUM: &str = "gimple.pointer_plus.strict";

/// The nodes of one block, or of none, as they are restated.
struct Writer<'g> {
    graph: &'g mut Graph,
    side: Side,
    /// Some sum of pointers in `after` must not wrap, so those of `before` stay known not to.
    keeps_sums: bool,
    written: Vec<NodeId>,
}

pub fn is_compared_sum(op: &Op) -> bool {
    matches!(op, Op::Encoded(it) if it.name == STRICT_SUM && !it.flags.is_empty())
}

pub fn restate(graph: &mut Graph, side: Side, keeps_sums: bool) {
    let (homes, mut same): (_, IndexVec<NodeId, _>) = (graph.homes(), graph.nodes.indices().collect());
    let mut writer = Writer { graph, side, keeps_sums, written: Vec::new() };
    // A constant expression stays in no block, so it can have no check.
    for id in homes.indices().filter(|&id| homes[id].is_none()) {
        if matches!(&writer.graph.nodes[id].op, Op::Encoded(it) if it.name == "gimple.pointer_plus") {
            same[id] = writer.restated(id, &[]).unwrap_or(id);
        }
    }
    for block in writer.graph.blocks.indices() {
        let nodes = std::mem::take(&mut writer.graph.blocks[block].nodes);
        writer.written.clear();
        for (at, &id) in nodes.iter().enumerate() {
            let Node { op, operands, .. } = &writer.graph.nodes[id];
            // A constant vector is the same on each trip.
            if *op == Op::Join && operands.iter().all(|&it| matches!(writer.graph.nodes[it].op, Op::Constant(_))) {
                continue;
            }
            match writer.restated(id, &nodes[at + 1..]) {
                Some(value) => {
                    same[id] = value;
                    (writer.graph.nodes[id].op, writer.graph.nodes[id].operands) = (Op::Poison, Vec::new());
                }
                None => writer.written.push(id),
            }
        }
        writer.graph.blocks[block].nodes = writer.written.clone();
    }
    let next = |&node: &NodeId| same.get(node).copied().filter(|&it| it != node);
    graph.replace_uses(|node| std::iter::successors(Some(node), next).last().expect("it has one"));
}

impl Writer<'_> {
    fn emit(&mut self, like: &Node, operation: Operation, operands: &[NodeId], ty: &Type) -> NodeId {
        let node = self.graph.add(Op::Encoded(operation), operands.into(), ty.clone(), like.span);
        self.graph.nodes[node].name = like.name.clone();
        *self.written.push_mut(node)
    }

    fn llvm(&mut self, like: &Node, name: &str, flags: &[&str], operands: &[NodeId]) -> NodeId {
        self.emit(like, Operation::with_flags(&format!("llvm.{name}"), flags), operands, &like.ty)
    }

    fn number(&self, node: NodeId) -> Option<u64> {
        match &self.graph.nodes[node] {
            Node { op: Op::Constant(bits), ty: Type::Scalar(_), .. } => bits.to_u64(),
            _ => None,
        }
    }

    fn lanes(&self, node: NodeId) -> Option<Vec<u64>> {
        let node = Some(&self.graph.nodes[node]).filter(|it| it.op == Op::Join)?;
        node.operands.iter().map(|&it| self.number(it)).collect()
    }

    /// In each lane of `ty`.
    fn constant(&mut self, like: &Node, ty: &Type, number: u64) -> Option<NodeId> {
        let Scalar::Int(width) = ty.element()? else { return None };
        let lane =
            self.graph.add(Op::Constant(Bits::new(width, number.into())), Vec::new(), Type::int(width), like.span);
        Some(match ty {
            Type::Scalar(_) => lane,
            _ => self.graph.add(Op::Join, vec![lane; ty.lane_count()], ty.clone(), like.span),
        })
    }

    fn advanced(&mut self, like: &Node, operands: &[NodeId]) -> NodeId {
        self.emit(like, Operation { numbers: vec![1], ..Operation::named("llvm.getelementptr") }, operands, &like.ty)
    }

    fn address(&mut self, like: &Node, pointer: NodeId, ty: &Type) -> NodeId {
        self.emit(like, Operation::named("llvm.ptrtoaddr"), &[pointer], ty)
    }

    /// Gives the alignment to an access through the pointer, if one comes before anything that could end the run.
    fn align_access(&mut self, later: &[NodeId], pointer: NodeId, alignment: u64) -> Option<()> {
        let nodes = &self.graph.nodes;
        let mut later = later.iter().copied().take_while(|&it| !matches!(nodes[it].op, Op::Effect(Effect::Call(_))));
        let access = later.find(|&it| {
            matches!(&nodes[it].op, Op::Effect(Effect::Load(it) | Effect::Store(it)) if it.size > 0)
                && nodes[it].operands[0] == pointer
                && self.number(nodes[it].operands[1]) == Some(1)
        })?;
        let Op::Effect(Effect::Load(access) | Effect::Store(access)) = &mut self.graph.nodes[access].op else {
            return None;
        };
        alignment.is_power_of_two().then(|| access.alignment = access.alignment.max(alignment))
    }

    /// The node that has its value, which for a check that goes is itself. `later` are those after it in its block.
    fn restated(&mut self, id: NodeId, later: &[NodeId]) -> Option<NodeId> {
        let node = &self.graph.nodes[id].clone();
        let Op::Encoded(operation) = &node.op else { return None };
        let (has, operands) = (|flag: &str| operation.flags.iter().any(|it| it == flag), &node.operands[..]);
        let types: Vec<_> = operands.iter().map(|&it| self.graph.nodes[it].ty.clone()).collect();
        let is_uniform = types.iter().all(|it| it.lane_count() == node.ty.lane_count());
        let (sign, width) = (if has("signed") { "s" } else { "u" }, |ty: &Type| Some(ty.element()?.width()));
        let mode = |modes: &[(&str, &'static str)]| modes.iter().find(|it| has(it.0)).map(|it| it.1);
        let bitwise = || mode(&[("and", "and"), ("ior", "or"), ("xor", "xor")]).map(String::from);
        let extreme = || mode(&[("min", "min"), ("max", "max")]).map(|it| format!("{sign}{it}"));
        Some(match (operation.name.strip_prefix("gimple.")?, operands) {
            (name @ ("plus" | "minus" | "mult" | "plus.strict" | "minus.strict" | "mult.strict"), _) if is_uniform => {
                let flags: &[_] = if name.ends_with(".strict") { &["nsw"] } else { &[] };
                let own = match name.trim_end_matches(".strict") {
                    "plus" => "add",
                    "minus" => "sub",
                    _ => "mul",
                };
                let value = self.llvm(node, own, flags, operands);
                if self.side == Side::After && !flags.is_empty() {
                    self.llvm(node, "attribute.noundef", &[], &[value]);
                }
                value
            }
            ("convert", &[from]) if types[0] == node.ty => from,
            ("convert", _) if is_uniform && width(&types[0])? > width(&node.ty)? => {
                self.llvm(node, "trunc", &[], operands)
            }
            ("convert", _) if is_uniform && width(&types[0])? < width(&node.ty)? => {
                self.llvm(node, if has("signed") { "sext" } else { "zext" }, &[], operands)
            }
            ("bitwise", _) if is_uniform => self.llvm(node, &bitwise()?, &[], operands),
            ("extreme", _) if is_uniform => self.llvm(node, &extreme()?, &[], operands),
            ("reduce", _) => {
                let fold = bitwise().or_else(extreme).or(has("plus").then(|| "add".into()))?;
                self.llvm(node, &format!("vector.reduce.{fold}"), &[], operands)
            }
            ("shift", &[value, places]) if types[0] == node.ty => {
                let name = mode(&[("left", "shl"), ("right", if has("signed") { "ashr" } else { "lshr" })])?;
                let places = self.number(places).filter(|&it| width(&node.ty).is_some_and(|own| it < own.into()))?;
                let places = self.constant(node, &node.ty, places)?;
                self.llvm(node, name, &[], &[value, places])
            }
            ("compare", _) if is_uniform => {
                let order = ["lt", "le", "gt", "ge"].into_iter().find(|it| has(it)).map(|it| format!("{sign}{it}"));
                let predicate = order.or(mode(&[("eq", "eq"), ("ne", "ne")]).map(String::from))?;
                self.llvm(node, "icmp", &[&predicate], operands)
            }
            ("cond", &[condition, then, otherwise]) if is_uniform && node.ty.element().is_some() => {
                let test = match width(&types[0])? {
                    1 => condition,
                    _ => {
                        let (zero, ty) = (self.constant(node, &types[0], 0)?, types[0].with_element(Scalar::Int(1)));
                        self.emit(node, Operation::with_flags("llvm.icmp", &["ne"]), &[condition, zero], &ty)
                    }
                };
                self.llvm(node, "select", &[], &[test, then, otherwise])
            }
            ("vec_perm", &[vector, mask]) => {
                let count = types[0].lane_count() as u64;
                let numbers = self.lanes(mask)?.into_iter().map(|it| (it % count).into()).collect();
                self.emit(node, Operation { numbers, ..Operation::named("llvm.shufflevector") }, &[vector; 2], &node.ty)
            }
            ("pointer_plus" | "pointer_plus.strict", _) if matches!(node.ty, Type::Scalar(_)) => {
                let is_checked = if self.side == Side::Before { self.keeps_sums } else { has("compared") };
                if is_checked && operation.name == STRICT_SUM {
                    self.emit(node, operation.clone(), operands, &node.ty);
                }
                self.advanced(node, operands)
            }
            ("pointer_diff", &[to, from]) if !has("signed") && is_uniform => {
                let addresses = [to, from].map(|it| self.address(node, it, &node.ty));
                self.llvm(node, "sub", &[], &addresses)
            }
            ("ptrtoint", _) => self.llvm(node, "ptrtoint", &[], operands),
            ("pointer_from", &[address, origin]) if matches!(node.ty, Type::Scalar(_)) => {
                let start = self.address(node, origin, &types[0]);
                let distance = self.emit(node, Operation::named("llvm.sub"), &[address, start], &types[0]);
                self.advanced(node, &[origin, distance])
            }
            ("loaded_pointer", &[pointer]) if operation.flags.is_empty() => pointer,
            // These are never UB in `after`.
            ("elsewhere" | "base_of_offset", _) => id,
            ("whole_object", _) if !has("bit-fields") => id,
            ("aligned", &[pointer, alignment, offset]) if self.number(offset) == Some(0) => {
                self.align_access(later, pointer, self.number(alignment)?).map(|()| id)?
            }
            _ => return None,
        })
    }
}
