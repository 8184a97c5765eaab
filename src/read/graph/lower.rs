//! Turns a parsed rule into two graphs, giving each literal the type that its place needs.

use super::parse::{Node, Operand, OperandKind, Rule, Side, Statement, Word};
use crate::bits::Bits;
use crate::graph::{BlockId, Exit, Graph, Input, MAX_WIDTH, NodeId, Op, Operation, Target, Type};
use crate::ops::Library;
use crate::read::tokens::Parsed;
use crate::source::{Diagnostic, Source, Span};
use rustc_hash::FxHashMap;
use std::sync::Arc;

pub fn rule(source: &Arc<Source>, rule: &Rule) -> Parsed<[Graph; 2]> {
    let mut sides =
        [Lowering::declare(source, rule, &rule.sides[0])?, Lowering::declare(source, rule, &rule.sides[1])?];
    let result = sides.iter().zip(&rule.sides).find_map(|(lowering, side)| lowering.result_type(side));
    for (lowering, side) in sides.iter_mut().zip(&rule.sides) {
        lowering.define(side, result.as_ref())?;
        lowering.graph.check()?;
    }
    Ok(sides.map(|lowering| lowering.graph))
}

struct Lowering<'a> {
    graph: Graph,
    values: FxHashMap<&'a str, NodeId>,
    labels: FxHashMap<&'a str, BlockId>,
}

fn fail<T>(span: Span, message: impl Into<String>) -> Parsed<T> {
    Err(Diagnostic::new(span, message))
}

/// A literal must fit its width as a signed or as an unsigned number.
fn literal(text: &str, width: u32, span: Span) -> Parsed<Bits> {
    let digits = text.trim_start_matches('-');
    let (digits, radix) = match digits.split_at_checked(2) {
        Some(("0x", rest)) => (rest, 16),
        Some(("0b", rest)) => (rest, 2),
        _ => (digits, 10),
    };
    let room = (4 * digits.len().min(MAX_WIDTH as usize) as u32).max(width) + 1;
    let magnitude = Bits::parse(room, digits, radix).ok_or_else(|| Diagnostic::new(span, "expected a number"))?;
    let exact = if text.starts_with('-') { magnitude.neg() } else { magnitude };
    let bits = exact.resize(width);
    if bits.resize(room) != exact && bits.resize_signed(room) != exact || digits.len() > MAX_WIDTH as usize {
        return fail(span, format!("{text} does not fit in i{width}"));
    }
    Ok(bits)
}

fn key(word: Word, selector: &Type) -> Parsed<Bits> {
    match selector.element() {
        _ if word.text.starts_with('-') => {
            fail(word.span, "a key is the selector's unsigned value, so it cannot be negative")
        }
        Some(scalar) => literal(word.text, scalar.width(), word.span),
        None => fail(word.span, format!("{selector} cannot be a selector")),
    }
}

impl<'a> Lowering<'a> {
    /// Gives every name its node and every label its block, so that a use may come before its definition.
    fn declare(source: &Arc<Source>, rule: &Rule<'a>, side: &Side<'a>) -> Parsed<Self> {
        let graph = Graph::new(source.clone(), Target::default(), Type::void());
        let mut this = Self { graph, values: FxHashMap::default(), labels: FxHashMap::default() };
        for (index, input) in (0..).zip(&rule.inputs) {
            let op = Op::Input(Input { index, may_be_poison: !input.defined, may_be_undef: false });
            let node = this.name(input.name, op, &input.ty, input.name.span)?;
            this.graph.inputs.push(node);
        }
        if !matches!(side.statements.first(), Some(Statement::Label(_))) {
            this.graph.add_block("the first block", side.end);
        }
        for statement in &side.statements {
            match statement {
                Statement::Label(label) if this.labels.contains_key(label.text) => {
                    return fail(label.span, format!("there is already a label `{}`", label.text));
                }
                Statement::Label(label) => {
                    this.labels.insert(label.text, this.graph.add_block(label.text, label.span));
                }
                Statement::Node(node) => {
                    this.name(node.name, Op::Poison, &node.ty, node.span)?;
                }
                _ => {}
            }
        }
        Ok(this)
    }

    fn name(&mut self, name: Word<'a>, op: Op, ty: &Type, span: Span) -> Parsed<NodeId> {
        let node = self.graph.add(op, Vec::new(), ty.clone(), span);
        self.graph.nodes[node].name = Some(name.text.into());
        match self.values.insert(name.text, node) {
            _ if matches!(name.text, "poison" | "undef") => {
                fail(name.span, format!("`{}` cannot be a name", name.text))
            }
            Some(_) => fail(name.span, format!("`{}` is defined twice", name.text)),
            None => Ok(node),
        }
    }

    fn type_of(&self, operand: &Operand) -> Option<Type> {
        match operand.kind {
            OperandKind::Name(name) => self.values.get(name).map(|&node| self.graph.nodes[node].ty.clone()),
            _ => operand.ty.clone(),
        }
    }

    fn result_type(&self, side: &Side) -> Option<Type> {
        side.statements.iter().find_map(|statement| match statement {
            Statement::Return(_, values) if let [only] = &values[..] => self.type_of(only),
            Statement::Return(_, values) => {
                values.iter().map(|value| self.type_of(value)).collect::<Option<_>>().map(Type::Aggregate)
            }
            _ => None,
        })
    }

    fn define(&mut self, side: &Side, result: Option<&Type>) -> Parsed<()> {
        const OPEN: &str = "the block before this needs a `return`, `jump` or `cond` at its end";
        self.graph.result = result.cloned().unwrap_or_else(Type::void);
        let mut current = (!matches!(side.statements.first(), Some(Statement::Label(_)))).then_some(Graph::ENTRY);
        for statement in &side.statements {
            let span = match statement {
                Statement::Label(label) if current.is_some() => return fail(label.span, OPEN),
                Statement::Label(label) => {
                    current = Some(self.labels[label.text]);
                    continue;
                }
                Statement::Node(Node { span, .. }) | Statement::Return(span, _) | Statement::Cond { span, .. } => *span,
                Statement::Jump(label) => label.span,
            };
            let Some(block) = current else { return fail(span, "nothing leads here: this needs a label before it") };
            if let Some(exit) = self.statement(statement, block, result)? {
                (self.graph.blocks[block].exit, self.graph.blocks[block].exit_span) = (exit, span);
                current = None;
            }
        }
        current.map_or(Ok(()), |_| fail(side.end, OPEN))
    }

    fn statement(&mut self, statement: &Statement, block: BlockId, result: Option<&Type>) -> Parsed<Option<Exit>> {
        Ok(Some(match statement {
            Statement::Label(_) => return Ok(None),
            Statement::Node(node) => return self.node(node, block).map(|()| None),
            Statement::Jump(label) => Exit::Jump(self.label(*label)?),
            Statement::Return(_, values) if let [only] = &values[..] => Exit::Return(self.operand(only, result)?),
            Statement::Return(span, values) => {
                let wanted = |at| Some(result?.field(at)?.1);
                let fields = values
                    .iter()
                    .enumerate()
                    .map(|(at, value)| self.operand(value, wanted(at)))
                    .collect::<Parsed<Vec<_>>>()?;
                let ty = Type::Aggregate(fields.iter().map(|&field| self.graph.nodes[field].ty.clone()).collect());
                let all = self.graph.add(Op::Join, fields, ty, *span);
                self.graph.blocks[block].nodes.push(all);
                Exit::Return(all)
            }
            Statement::Cond { selector, cases, .. } => {
                let selector = self.operand(selector, None)?;
                let case = |&(word, label): &(Word, Word)| {
                    Ok((key(word, &self.graph.nodes[selector].ty)?, self.label(label)?))
                };
                Exit::Switch { selector, cases: cases.iter().map(case).collect::<Parsed<_>>()?, default: None }
            }
        }))
    }

    fn label(&self, label: Word) -> Parsed<BlockId> {
        self.labels
            .get(label.text)
            .map_or_else(|| fail(label.span, format!("there is no label `{}`", label.text)), |&block| Ok(block))
    }

    fn node(&mut self, node: &Node, block: BlockId) -> Parsed<()> {
        let (op, operands) = match (node.op.text, &node.operands[..], &node.mask[..]) {
            ("", [(None, value)], []) => (Op::Join, vec![self.operand_of_type(value, &node.ty)?]),
            ("phi", [_, ..], []) => {
                let (mut from, mut operands) = (Vec::new(), Vec::new());
                for (label, value) in &node.operands {
                    let Some(label) = label else {
                        return fail(value.span, "a phi's values are written `label: value`");
                    };
                    from.push(self.label(*label)?);
                    operands.push(self.operand(value, Some(&node.ty))?);
                }
                (Op::Phi(from), operands)
            }
            ("field", [(None, whole)], [index]) => {
                let whole = self.operand(whole, None)?;
                let ty = &self.graph.nodes[whole].ty;
                match index.text.parse().ok().and_then(|index| ty.field(index)) {
                    Some((first, field)) if *field == node.ty => (Op::Slice { first }, vec![whole]),
                    _ => return fail(index.span, format!("field {} of {ty} is not {}", index.text, node.ty)),
                }
            }
            ("", ..) => return fail(node.span, "expected an operation or one value"),
            ("phi", ..) => return fail(node.span, "expected `phi label: value, ...`"),
            ("field", ..) => return fail(node.span, "expected `field value, [index]`"),
            _ => self.operation(node)?,
        };
        let id = self.values[node.name.text];
        (self.graph.nodes[id].op, self.graph.nodes[id].operands) = (op, operands);
        self.graph.blocks[block].nodes.push(id);
        Ok(())
    }

    fn operation(&mut self, node: &Node) -> Parsed<(Op, Vec<NodeId>)> {
        let Some(definition) = Library::built_in().operation(node.op.text) else {
            return fail(node.op.span, format!("there is no operation `{}`", node.op.text));
        };
        let written: Vec<_> = node.operands.iter().map(|(_, operand)| self.type_of(operand)).collect();
        let mut operation = Operation::named(definition.name);
        operation.flags = node.flags.iter().map(|&flag| flag.into()).collect();
        operation.numbers = vec![0; node.mask.len()];
        let bind = |operation: &Operation, types: &[Option<Type>]| {
            let types: Vec<_> = types.iter().map(Option::as_ref).collect();
            definition.bind(operation, &types, &node.ty).map_err(|message| Diagnostic::new(node.span, message))
        };
        let binding = bind(&operation, &written)?;
        let patterns = definition.patterns(written.len()).expect("binding has counted the operands");
        let mut operands = Vec::new();
        for ((_, operand), pattern) in node.operands.iter().zip(patterns) {
            operands.push(self.operand(operand, binding.type_of(pattern).as_ref())?);
        }
        let types: Vec<_> = operands.iter().map(|&operand| self.graph.nodes[operand].ty.clone()).collect();
        operation.numbers = if definition.name == "mux" { keys(node, &types[0])? } else { mask(node, &types)? };
        bind(&operation, &types.into_iter().map(Some).collect::<Vec<_>>())?;
        Ok((Op::Encoded(operation), operands))
    }

    fn operand_of_type(&mut self, operand: &Operand, ty: &Type) -> Parsed<NodeId> {
        let node = self.operand(operand, Some(ty))?;
        let actual = &self.graph.nodes[node].ty;
        if actual == ty { Ok(node) } else { fail(operand.span, format!("expected {ty}, but this is {actual}")) }
    }

    fn operand(&mut self, operand: &Operand, wanted: Option<&Type>) -> Parsed<NodeId> {
        let span = operand.span;
        let (ty, op, lanes) = match (&operand.kind, operand.ty.as_ref().or(wanted)) {
            (OperandKind::Name(name), _) if operand.ty.is_some() => {
                return fail(span, format!("`{name}` is a name, so it takes no type"));
            }
            (OperandKind::Name(name), _) => {
                return self
                    .values
                    .get(name)
                    .map_or_else(|| fail(span, format!("there is no value `{name}`")), |&node| Ok(node));
            }
            (_, None) => return fail(span, "nothing says what type this has: write one before it, as in `i8 0`"),
            (OperandKind::Poison, Some(ty)) => (ty, Op::Poison, Vec::new()),
            (OperandKind::Undef, Some(ty)) if ty.element().is_some() => {
                (ty, Op::Encoded(Operation::named("undef")), Vec::new())
            }
            (OperandKind::Number(text), Some(ty)) if let Some(scalar) = ty.element() => {
                (ty, Op::Constant(literal(text, scalar.width(), span)?), Vec::new())
            }
            (OperandKind::Lanes(lanes), Some(ty @ &Type::Vector(count, scalar))) if lanes.len() == count as usize => {
                if let Some(named) = lanes.iter().find(|lane| matches!(lane.kind, OperandKind::Name(_))) {
                    return fail(named.span, "the lanes of a literal must be numbers, `poison` or `undef`");
                }
                (
                    ty,
                    Op::Join,
                    lanes
                        .iter()
                        .map(|lane| self.operand_of_type(lane, &Type::Scalar(scalar)))
                        .collect::<Parsed<_>>()?,
                )
            }
            (_, Some(ty)) => return fail(span, format!("this is not a literal of type {ty}")),
        };
        Ok(self.graph.add(op, lanes, ty.clone(), span))
    }
}

fn keys(node: &Node, selector: &Type) -> Parsed<Vec<i128>> {
    if node.operands[0].0.is_some() || !node.mask.is_empty() {
        return fail(node.span, "expected `mux selector, key: value, ...`");
    }
    let mut keys = Vec::new();
    for (word, operand) in &node.operands[1..] {
        let Some(word) = *word else { return fail(operand.span, "each input of a mux is written `key: value`") };
        match key(word, selector)?.to_u64().map(i128::from) {
            None => return fail(word.span, "a key has at most 64 bits"),
            Some(key) if keys.contains(&key) => return fail(word.span, format!("key {key} appears twice")),
            Some(key) => keys.push(key),
        }
    }
    Ok(keys)
}

fn mask(node: &Node, operands: &[Type]) -> Parsed<Vec<i128>> {
    if let Some(key) = node.operands.iter().find_map(|(key, _)| *key) {
        return fail(key.span, format!("`{}` takes no keys", node.op.text));
    }
    let lanes = operands.iter().map(Type::lane_count).sum::<usize>() as i128;
    let index = |word: &Word| match word.text.parse() {
        Ok(index) if (-1..lanes).contains(&index) => Ok(index),
        _ => fail(word.span, format!("a mask's entries go from -1 to {}", lanes - 1)),
    };
    node.mask.iter().map(index).collect()
}
