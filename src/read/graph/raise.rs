//! Turns pairs of any dialect into rules that are read back as the same graphs.

use super::internal::{self, Conversion, FORMAT, Internal, Stored, Traits, is_default};
use super::parse::{LITERALS, is_scalar_type};
use super::syntax::{
    Body, Channel, Document, ELSE, Exit, Expr, ExprKind, Input, InputKind, Node, Parameter, Rule, Shape, Statement,
    Target, Ty, Word,
};
use crate::bits::Bits;
use crate::graph::{self, BlockId, Graph, NodeId, Op, Scalar, Type};
use crate::read::{Content, Pair, Premises};
use crate::source::Span;
use index_vec::IndexVec;
use rustc_hash::{FxHashMap, FxHashSet};
use std::sync::Arc;

pub fn document(pairs: &[Pair]) -> Result<Document, String> {
    let (mut document, mut names, mut originals) = (Document::default(), Names::default(), FxHashMap::default());
    // The file and its excerpts are the text that the rules replace.
    for Pair { function, block, step, content, location, premises, file: _, excerpts: _, dumps: _ } in pairs {
        let conversion = |continues, alike| {
            Some(internal::write(&Conversion {
                format: FORMAT,
                block: block.clone(),
                step: step.clone(),
                continues,
                alike,
                module: if let Content::Module(change) = content { Some(change.store()) } else { None },
                premises: premises.as_ref().map(Premises::claims).unwrap_or_default().store(),
                location: location.store(),
            }))
        };
        let without_graphs = |alike| {
            let empty = Body { statements: vec![exit(Exit::Return(Vec::new()))], ..Body::default() };
            vec![Rule { converted: conversion(false, alike), sides: [empty.clone(), empty], ..Rule::default() }]
        };
        let rules = match content {
            Content::Unsupported(why) => {
                vec![Rule { converted: conversion(false, None), unsupported: Some(why.clone()), ..Rule::default() }]
            }
            Content::Identical(assumptions) => without_graphs(Some(assumptions.clone())),
            Content::Module(_) => without_graphs(None),
            Content::Function(variants) => {
                let variant = |(at, graphs)| Rule { converted: conversion(at > 0, None), ..rule(graphs) };
                variants.iter().enumerate().map(variant).collect()
            }
            Content::Rule(rule) => {
                let (source, position) = &rule.written;
                let parse = || super::with_document(source, Ok).expect("it has been read once");
                let written = originals.entry(Arc::as_ptr(source)).or_insert_with(parse);
                for own in &written.macros {
                    match document.macros.iter().find(|known| known.name.text == own.name.text) {
                        None => document.macros.push(own.clone()),
                        Some(known) if Arc::ptr_eq(known, own) => {}
                        Some(_) => return Err(format!("two files have a macro `{}`: convert them apart", own.name)),
                    }
                }
                vec![Rule::clone(&written.rules[*position])]
            }
        };
        document.rules.extend(rules.into_iter().map(|rule| Rule { name: names.fresh(function), ..rule }.into()));
    }
    Ok(document)
}

pub fn is_empty(body: &Body) -> bool {
    matches!(&body.statements[..], [Statement::Exit(_, Exit::Return(values))] if values.is_empty())
}

/// Hands out names that differ from each other, and that are shown as the wanted ones.
#[derive(Clone, Default)]
struct Names(FxHashMap<String, usize>);

impl Names {
    fn fresh(&mut self, wanted: &str) -> Word {
        let uses = self.0.entry(wanted.into()).or_default();
        *uses += 1;
        let is_odd = wanted.is_empty() || wanted.contains('$') || LITERALS.contains(&wanted) || is_scalar_type(wanted);
        word(if *uses == 1 && !is_odd { wanted.into() } else { format!("{wanted}${uses}") })
    }
}

fn word(text: impl Into<String>) -> Word {
    Word::new(text, Span::default())
}

fn expr(kind: ExprKind) -> Expr {
    Expr::new(kind, Span::default())
}

fn number(value: impl ToString) -> Expr {
    expr(ExprKind::Number(value.to_string()))
}

fn exit(exit: Exit) -> Statement {
    Statement::Exit(Span::default(), exit)
}

fn ty(ty: &Type) -> Ty {
    let shape = match ty {
        Type::Scalar(Scalar::Int(width)) => Shape::Int(number(width).into()),
        Type::Scalar(other) => Shape::Other(*other),
        Type::Vector(count, lane) => Shape::Vector(number(count).into(), self::ty(&Type::Scalar(*lane)).into()),
        Type::Aggregate(fields) => Shape::Aggregate(fields.iter().map(self::ty).collect()),
    };
    Ty { shape, span: Span::default() }
}

fn constant(bits: &Bits, ty: &Type) -> ExprKind {
    match ty.element() {
        Some(Scalar::Int(2..)) => ExprKind::Number(bits.to_signed_string()),
        Some(Scalar::Float(_)) => ExprKind::Number(format!("{:#x}", bits.to_big())),
        _ => ExprKind::Number(bits.to_string()),
    }
}

fn freedoms(graph: &Graph) -> Vec<[bool; 2]> {
    let of = |&id: &NodeId| match graph.nodes[id].op {
        Op::Input(graph::Input { index: _, may_be_poison, may_be_undef }) => [may_be_poison, may_be_undef],
        _ => unreachable!("an input is one"),
    };
    graph.inputs.iter().map(of).collect()
}

fn rule(graphs: &[Graph; 2]) -> Rule {
    let (before, mut names) = (&graphs[0], Names::default());
    let input = |(&id, [may_be_poison, is_loose]): (&NodeId, [bool; 2])| Input {
        name: names.fresh(before.nodes[id].name.as_deref().unwrap_or_default()),
        kind: InputKind::Value { ty: ty(&before.nodes[id].ty), is_defined: !may_be_poison, is_loose },
    };
    let inputs: Vec<_> = before.inputs.iter().zip(freedoms(before)).map(input).collect();
    let sides = graphs.each_ref().map(|graph| Side::new(graph, &inputs, names.clone()).body(before));
    Rule { inputs, sides, ..Rule::default() }
}

struct Side<'a> {
    graph: &'a Graph,
    homes: IndexVec<NodeId, Option<BlockId>>,
    names: FxHashMap<NodeId, Word>,
    labels: IndexVec<BlockId, Word>,
    /// The nodes in no block that are used and are not literals, each after its operands.
    constants: Vec<NodeId>,
}

impl<'a> Side<'a> {
    fn new(graph: &'a Graph, inputs: &[Input], mut names: Names) -> Self {
        let mut labels = Names::default();
        let mut this = Self {
            graph,
            homes: graph.homes(),
            names: graph.inputs.iter().zip(inputs).map(|(&id, input)| (id, input.name.clone())).collect(),
            labels: graph.blocks.iter().map(|block| labels.fresh(&block.name)).collect(),
            constants: Vec::new(),
        };
        let contents = graph.globals.iter().flat_map(|global| global.contents.iter().flatten()).map(|part| part.1);
        let used: Vec<_> = contents.chain(graph.uses().map(|(node, ..)| node)).collect();
        let (mut pending, mut seen): (Vec<_>, _) =
            (used.iter().rev().map(|&id| (id, false)).collect(), FxHashSet::default());
        while let Some((id, is_ready)) = pending.pop() {
            if is_ready {
                this.constants.push(id);
            } else if this.homes[id].is_none()
                && !this.names.contains_key(&id)
                && this.literal(id).is_none()
                && seen.insert(id)
            {
                pending.push((id, true));
                pending.extend(graph.nodes[id].operands.iter().rev().map(|&operand| (operand, false)));
            }
        }
        let used: FxHashSet<_> = used.into_iter().collect();
        for &id in this.constants.iter().chain(graph.blocks.iter().flat_map(|block| &block.nodes)) {
            let node = &graph.nodes[id];
            let is_statement = matches!(node.op, Op::Effect(_) | Op::Encoded(_)) && node.ty == Type::void();
            if !is_statement || node.name.is_some() || used.contains(&id) || this.homes[id].is_none() {
                this.names.insert(id, names.fresh(node.name.as_deref().unwrap_or_default()));
            }
        }
        this
    }

    fn scalar_literal(&self, id: NodeId) -> Option<ExprKind> {
        let node = &self.graph.nodes[id];
        match &node.op {
            Op::Constant(bits) => Some(constant(bits, &node.ty)),
            Op::Poison => Some(ExprKind::Poison),
            Op::Undef => Some(ExprKind::LooseUndef),
            _ => None,
        }
    }

    /// How a node in no block is written where it is used, if it needs no name.
    fn literal(&self, id: NodeId) -> Option<ExprKind> {
        let node = &self.graph.nodes[id];
        let (Op::Join, &Type::Vector(_, scalar)) = (&node.op, &node.ty) else { return self.scalar_literal(id) };
        let lane = |&lane: &NodeId| {
            let is_free = self.homes[lane].is_none() && self.graph.nodes[lane].ty == Type::Scalar(scalar);
            self.scalar_literal(lane).filter(|_| is_free).map(expr)
        };
        node.operands.iter().map(lane).collect::<Option<_>>().map(ExprKind::Lanes)
    }

    fn operand(&self, id: NodeId) -> Expr {
        match self.names.get(&id) {
            Some(name) => expr(ExprKind::Name(name.text.clone())),
            None => Expr {
                ty: Some(ty(&self.graph.nodes[id].ty)),
                ..expr(self.literal(id).expect("all else that is used has a name"))
            },
        }
    }

    fn body(&self, before: &Graph) -> Body {
        let declaration = |details: Internal, operands: Vec<NodeId>| {
            let operands = operands.into_iter().map(|id| (None, self.operand(id))).collect();
            let details = Some(internal::write(&details));
            Statement::Node(Node { op: word("internal"), operands, details, floats: true, ..Node::default() }.into())
        };
        let traits = Traits {
            finite_loops: self.graph.finite_loops.iter().map(|&block| self.labels[block].text.clone()).collect(),
            inputs: Some(freedoms(self.graph)).filter(|own| *own != freedoms(before)).unwrap_or_default(),
            ..Traits::of(self.graph)
        };
        let mut statements = Vec::new();
        statements.extend((!is_default(&traits)).then(|| declaration(Internal::Function(traits), Vec::new())));
        for mut global in self.graph.globals.iter().cloned() {
            let parts = global.contents.iter_mut().flatten().enumerate();
            let operands = parts.map(|(at, (_, part))| std::mem::replace(part, NodeId::new(at))).collect();
            statements.push(declaration(Internal::Global(global.store()), operands));
        }
        statements.extend(self.constants.iter().map(|&id| self.node(id)));
        for (graph::Block { nodes, exit: way_out, name: _, exit_span: _ }, label) in
            self.graph.blocks.iter().zip(&self.labels)
        {
            statements.push(Statement::Join(vec![Channel { label: label.clone(), parameters: Vec::new() }]));
            statements.extend(nodes.iter().map(|&id| self.node(id)));
            statements.push(exit(self.exit(way_out)));
        }
        Body { statements, ..Body::default() }
    }

    fn node(&self, id: NodeId) -> Statement {
        let graph::Node { op, operands, ty: result, name: _, span: _ } = &self.graph.nodes[id];
        let mut written = Node {
            result: self.names.get(&id).map(|name| Parameter { name: name.clone(), ty: ty(result) }),
            operands: operands.iter().map(|&operand| (None, self.operand(operand))).collect(),
            floats: self.homes[id].is_none(),
            ..Node::default()
        };
        let (mut keys, mut details) = (Vec::new(), None);
        written.op = word(match op {
            Op::Input(_) => unreachable!("an input is in no block, and has its name"),
            Op::Constant(_) | Op::Poison | Op::Undef => {
                written.operands = self.scalar_literal(id).map(|literal| (None, expr(literal))).into_iter().collect();
                ""
            }
            Op::Join => "pack",
            Op::Slice { first } | Op::Splice { first } => {
                written.numbers.push(number(first));
                if matches!(op, Op::Slice { .. }) { "slice" } else { "splice" }
            }
            Op::Phi(from) => {
                keys = from.iter().map(|&block| Some(self.labels[block].clone())).collect();
                "phi"
            }
            Op::Encoded(operation) if operation.name == "mux" => {
                keys =
                    [None].into_iter().chain(operation.numbers.iter().map(|key| Some(word(key.to_string())))).collect();
                "mux"
            }
            Op::Encoded(graph::Operation { name, flags, numbers }) => {
                (written.flags, written.numbers) = (flags.clone(), numbers.iter().map(number).collect());
                name
            }
            Op::Global(global) => {
                details = Some(Internal::Address(self.graph.globals[*global].name.clone()));
                "internal"
            }
            Op::Effect(effect) => {
                details = Some(Internal::Effect(effect.store()));
                "internal"
            }
        });
        written.operands.iter_mut().zip(keys).for_each(|(operand, key)| operand.0 = key);
        Statement::Node(Node { details: details.as_ref().map(internal::write), ..written }.into())
    }

    fn exit(&self, exit: &graph::Exit) -> Exit {
        let target = |block: BlockId| Target { label: self.labels[block].clone(), arguments: Vec::new() };
        match exit {
            graph::Exit::Return(value) => Exit::Return(vec![self.operand(*value)]),
            graph::Exit::Unwind(exception) => Exit::Unwind(self.operand(*exception)),
            graph::Exit::Jump(to) => Exit::Jump(target(*to)),
            graph::Exit::Unreachable => Exit::Unreachable,
            graph::Exit::Switch { selector, cases, default } => {
                let keyed = cases.iter().map(|(key, to)| (word(key.to_string()), target(*to)));
                Exit::Cond(self.operand(*selector), keyed.chain(default.map(|to| (word(ELSE), target(to)))).collect())
            }
        }
    }
}
