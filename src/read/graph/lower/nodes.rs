//! The statements that compute a value.

use super::Lowering;
use crate::builder::Failure;
use crate::graph::{NodeId, Op, Operation, Type};
use crate::ops::Library;
use crate::read::graph::fail;
use crate::read::graph::syntax::{Expr, Node};
use crate::read::tokens::Parsed;
use crate::source::Span;
use num_traits::ToPrimitive;

pub(super) type Lowered = (Op, Vec<NodeId>);

impl<'a> Lowering<'a> {
    pub(super) fn node(&mut self, node: &'a Node) -> Result<(), Failure> {
        let named = node.result.as_ref().map(|result| self.scope.values[&result.name.text[..]]);
        let (name, ty) = (&node.op.text[..], named.map_or_else(Type::void, |id| self.type_at(id)));
        if (node.floats || name == "internal") && (!self.context.may_use_internals || self.scope.depth > 0) {
            self.no_internals(node.span)?;
        }
        if node.details.is_some() != (name == "internal") || node.callee.is_some() != (name == "call") {
            fail(node.span, "details belong to `internal`, and a callee to `call`")?;
        }
        if let Some(flag) = node.flags.first().filter(|_| name != "call" && Library::get().operation(name).is_none()) {
            fail(node.span, format!("`{name}` has no flag `{flag}`"))?;
        }
        let (op, operands) = match name {
            "phi" => self.phi(node, &ty)?,
            "" | "field" | "pack" | "slice" | "splice" => self.regrouping(node, &ty)?,
            "load" | "store" => self.access(node, &ty)?,
            "call" => self.call(node, &ty)?,
            "internal" => match self.internal(node, &ty)? {
                Some(lowered) => lowered,
                None => return Ok(()),
            },
            _ if let Some(it) = self.context.macros.iter().find(|it| it.name.text == name) => {
                self.expand(it, node, &ty)?
            }
            _ => self.operation(node, &ty)?,
        };
        let id = named.unwrap_or_else(|| self.graph.add(Op::Poison, Vec::new(), ty, node.span));
        if !node.floats {
            let block = self.block(node.span)?;
            self.graph.blocks[block].nodes.push(id);
            self.scope.phis.extend((name == "phi").then_some((id, block)));
        } else if matches!(op, Op::Phi(_)) || !operands.iter().all(|operand| self.floating.contains(operand)) {
            fail(node.span, "a `constant` is made of inputs, literals and the constants before it")?;
        } else {
            self.floating.insert(id);
        }
        let defined = &mut self.graph.nodes[id];
        (defined.op, defined.operands, defined.span) = (op, operands, node.span);
        Ok(())
    }

    pub(super) fn plain_operands<'n>(&self, node: &'n Node) -> Parsed<Vec<&'n Expr>> {
        match node.operands.iter().find_map(|(key, _)| key.as_ref()) {
            Some(key) => fail(key.span, format!("`{}` takes no keys", node.op.text)),
            None => Ok(node.operands.iter().map(|(_, operand)| operand).collect()),
        }
    }

    fn numbers(&self, node: &Node) -> Parsed<Vec<i128>> {
        let number =
            |it: &Expr| self.scope.sizes.value(it)?.to_i128().map_or_else(|| fail(it.span, "this is too large"), Ok);
        node.numbers.iter().map(number).collect()
    }

    fn phi(&mut self, node: &Node, ty: &Type) -> Parsed<Lowered> {
        if node.operands.is_empty() && !self.context.may_use_internals || !node.numbers.is_empty() {
            return fail(node.span, "expected `phi label: value, ...`");
        }
        let (mut from, mut operands) = (Vec::new(), Vec::new());
        for (label, value) in &node.operands {
            let Some(label) = label else { return fail(value.span, "a phi's values are written `label: value`") };
            from.push(self.join(label)?.block);
            operands.push(self.operand(value, Some(ty))?);
        }
        Ok((Op::Phi(from), operands))
    }

    /// The operations that only pick and group lanes.
    fn regrouping(&mut self, node: &Node, ty: &Type) -> Parsed<Lowered> {
        let (written, numbers) = (self.plain_operands(node)?, self.numbers(node)?);
        let index = numbers.first().and_then(|&index| usize::try_from(index).ok()).unwrap_or(usize::MAX);
        let has_part =
            |whole: &Type, part: &Type| whole.lanes().get(index..).is_some_and(|it| it.starts_with(&part.lanes()));
        let require = |fits: bool| if fits { Ok(()) } else { fail(node.span, format!("these lanes do not make {ty}")) };
        let lane = ty.element().map(Type::Scalar);
        match (&node.op.text[..], &written[..], numbers.len()) {
            ("", [value], 0) => {
                let value = self.operand_of_type(value, ty)?;
                Ok(match &self.graph.nodes[value].op {
                    literal @ (Op::Constant(_) | Op::Undef) => (literal.clone(), Vec::new()),
                    Op::Poison if self.floating.contains(&value) => (Op::Poison, Vec::new()),
                    _ => (Op::Join, vec![value]),
                })
            }
            ("pack", _, 0) => {
                let wanted = |at| ty.field(at).map(|(_, field)| field).or(lane.as_ref());
                let parts = written.iter().enumerate().map(|(at, part)| self.operand(part, wanted(at)));
                let parts = parts.collect::<Parsed<Vec<_>>>()?;
                require(parts.iter().flat_map(|&part| self.type_at(part).lanes()).eq(ty.lanes()))?;
                Ok((Op::Join, parts))
            }
            ("field", [whole], 1) => {
                let whole = self.operand(whole, None)?;
                let outer = self.type_at(whole);
                match outer.field(index) {
                    Some((first, field)) if field == ty => Ok((Op::Slice { first }, vec![whole])),
                    _ => fail(node.numbers[0].span, format!("field {} of {outer} is not {ty}", numbers[0])),
                }
            }
            ("slice", [whole], 1) => {
                let whole = self.operand(whole, None)?;
                require(has_part(&self.type_at(whole), ty)).map(|()| (Op::Slice { first: index }, vec![whole]))
            }
            ("splice", [whole, part], 1) => {
                let operands = vec![self.operand_of_type(whole, ty)?, self.operand(part, lane.as_ref())?];
                require(has_part(ty, &self.type_at(operands[1]))).map(|()| (Op::Splice { first: index }, operands))
            }
            ("", ..) => fail(node.span, "expected an operation or one value"),
            ("pack", ..) => fail(node.span, "expected `pack value, ...`"),
            ("splice", ..) => fail(node.span, "expected `splice whole, part, [index]`"),
            (name, ..) => fail(node.span, format!("expected `{name} value, [index]`")),
        }
    }

    fn operation(&mut self, node: &Node, ty: &Type) -> Parsed<Lowered> {
        let is_symbolic = node.op.text == "shuffle" && node.operands.len() == 3;
        let name = if is_symbolic { "shuffle.symbolic" } else { &node.op.text };
        let Some(definition) = Library::get().operation(name) else {
            return fail(node.op.span, format!("there is no operation `{name}`"));
        };
        let written = match definition.name {
            "mux" => node.operands.iter().map(|(_, operand)| operand).collect(),
            _ => self.plain_operands(node)?,
        };
        let name = if self.context.may_use_internals { name } else { definition.name };
        let mut operation = Operation { name: name.into(), flags: node.flags.clone(), numbers: self.numbers(node)? };
        let types: Vec<_> = written.iter().map(|operand| self.type_of(operand)).collect();
        let types: Vec<_> = types.iter().map(Option::as_ref).collect();
        let binding = definition.bind(&operation, &types, ty).or_else(|why| fail(node.span, why))?;
        let patterns = definition.patterns(written.len()).expect("binding has counted the operands");
        let operands =
            written.iter().zip(patterns).map(|(it, pattern)| self.operand(it, binding.type_of(pattern).as_ref()));
        let operands = operands.collect::<Parsed<Vec<_>>>()?;
        let lanes = operands.first().map_or(0, |&first| self.graph.nodes[first].ty.lane_count());
        match definition.name {
            "mux" => operation.numbers = self.keys(node, &self.type_at(operands[0]))?,
            "shuffle" | "llvm.shufflevector" => {
                if let Some(at) = operation.numbers.iter().position(|entry| !(-1..2 * lanes as i128).contains(entry)) {
                    return fail(node.numbers[at].span, format!("a mask's entries go from -1 to {}", 2 * lanes - 1));
                }
            }
            "shuffle.symbolic" if self.masks.get(&operands[2]) != Some(&(lanes as u32)) => {
                return fail(written[2].span, format!("this is not a `mask` for vectors of {lanes} lanes"));
            }
            _ => {}
        }
        self.check_use(&operation, &operands, ty, node.span)?;
        Ok((Op::Encoded(operation), operands))
    }

    pub(super) fn check_use(&self, operation: &Operation, operands: &[NodeId], ty: &Type, span: Span) -> Parsed<()> {
        let definition = Library::get().operation(&operation.name).expect("it has been looked up");
        let types: Vec<_> = operands.iter().map(|&operand| Some(&self.graph.nodes[operand].ty)).collect();
        definition.bind(operation, &types, ty).map(drop).or_else(|why| fail(span, why))
    }

    fn keys(&self, node: &Node, selector: &Type) -> Parsed<Vec<i128>> {
        if node.operands[0].0.is_some() || !node.numbers.is_empty() {
            return fail(node.span, "expected `mux selector, key: value, ...`");
        }
        let mut keys = Vec::new();
        for (word, operand) in &node.operands[1..] {
            let Some(word) = word else { return fail(operand.span, "each input of a mux is written `key: value`") };
            match self.key(word, selector)?.to_u64().map(i128::from) {
                None => return fail(word.span, "a key has at most 64 bits"),
                Some(key) if keys.contains(&key) => return fail(word.span, format!("key {key} appears twice")),
                Some(key) => keys.push(key),
            }
        }
        Ok(keys)
    }
}
