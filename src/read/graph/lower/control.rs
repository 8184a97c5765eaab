//! Blocks and the ways between them. The parameters of a join become phis.

use super::{Join, Lowering};
use crate::bits::Bits;
use crate::builder::{Failure, unsupported};
use crate::graph::{self, BlockId, NodeId, Op, Type};
use crate::read::graph::fail;
use crate::read::graph::syntax::{Body, ELSE, Exit, Expr, ExprKind, Statement, Target, Word};
use crate::read::tokens::Parsed;
use crate::source::Span;

const OPEN: &str = "the block before this needs a `return`, `jump` or `cond` at its end";

impl<'a> Lowering<'a> {
    /// Gives every name its node and every label its block, so that a use may come before its definition.
    pub(super) fn declare(&mut self, body: &'a Body) -> Result<(), Failure> {
        for statement in &body.statements {
            match statement {
                Statement::Exit(span, Exit::Fork(_)) => return unsupported(*span, "`fork`"),
                Statement::Exit(..) => {}
                Statement::Node(node) if node.op.text == "inst" => return unsupported(node.span, "`inst`"),
                Statement::Node(node) => {
                    if let Some(result) = &node.result {
                        self.name(&result.name, Op::Poison, self.scope.sizes.resolve(&result.ty)?)?;
                    }
                }
                Statement::Join(channels) => {
                    let label = &channels[0].label;
                    if channels.len() > 1 {
                        return unsupported(label.span, "a `join` with several channels");
                    }
                    let (block, mut parameters) = (self.graph.add_block(label.shown(), label.span), Vec::new());
                    for it in &channels[0].parameters {
                        parameters.push(self.name(&it.name, Op::Phi(Vec::new()), self.scope.sizes.resolve(&it.ty)?)?);
                    }
                    self.graph.blocks[block].nodes.clone_from(&parameters);
                    if self.scope.joins.insert(&label.text, Join { block, parameters }).is_some() {
                        fail(label.span, format!("there is already a label `{}`", label.text))?;
                    }
                }
            }
        }
        Ok(())
    }

    pub(super) fn define(&mut self, body: &'a Body, result: Option<&Type>) -> Result<(), Failure> {
        self.scope.written = self.current;
        for statement in &body.statements {
            match statement {
                Statement::Join(channels) if self.current.is_some() => fail(channels[0].label.span, OPEN)?,
                Statement::Join(channels) => {
                    self.current = Some(self.join(&channels[0].label)?.block);
                    self.scope.written = self.current;
                }
                Statement::Node(node) => self.node(node)?,
                Statement::Exit(span, exit) => self.exit(exit, *span, result)?,
            }
        }
        if self.current.is_some() {
            fail(body.end, OPEN)?;
        }
        self.follow_departures();
        Ok(())
    }

    /// A written phi names written blocks, but control may come from blocks that were added after them.
    fn follow_departures(&mut self) {
        for &(phi, home) in &self.scope.phis {
            let node = &mut self.graph.nodes[phi];
            let Op::Phi(written) = &node.op else { continue };
            let mut pairs = Vec::new();
            for (&block, &operand) in written.iter().zip(&node.operands) {
                let departures = self.scope.departures.get(&block).into_iter().flatten();
                let mut actual: Vec<_> = departures.filter(|(_, to)| *to == home).map(|&(from, _)| from).collect();
                actual.sort_unstable();
                actual.dedup();
                actual.extend(actual.is_empty().then_some(block));
                pairs.extend(actual.into_iter().map(|from| (from, operand)));
            }
            let (from, operands) = pairs.into_iter().unzip();
            (node.op, node.operands) = (Op::Phi(from), operands);
        }
    }

    pub(super) fn block(&self, span: Span) -> Parsed<BlockId> {
        self.current.map_or_else(|| fail(span, "nothing leads here: this needs a label before it"), Ok)
    }

    pub(super) fn join(&self, label: &Word) -> Parsed<Join> {
        let join = self.scope.joins.get(&label.text[..]).cloned();
        join.map_or_else(|| fail(label.span, format!("there is no label `{}`", label.text)), Ok)
    }

    pub(super) fn close(&mut self, block: BlockId, exit: graph::Exit, span: Span) {
        (self.graph.blocks[block].exit, self.graph.blocks[block].exit_span) = (exit, span);
    }

    fn exit(&mut self, exit: &Exit, span: Span, result: Option<&Type>) -> Parsed<()> {
        let block = self.block(span)?;
        let exit = match exit {
            Exit::Unreachable => graph::Exit::Unreachable,
            Exit::Fork(_) => unreachable!("declaring has stopped at it"),
            Exit::Unwind(_) if !self.context.may_use_internals => return self.no_internals(span),
            Exit::Unwind(exception) => graph::Exit::Unwind(self.operand(exception, None)?),
            Exit::Jump(target) => graph::Exit::Jump(self.depart(block, target)?),
            Exit::Return(values) => {
                let value = self.returned(values, result, span)?;
                self.scope.returns.iter_mut().for_each(|returns| returns.push((block, value)));
                graph::Exit::Return(value)
            }
            Exit::Cond(selector, ways) => {
                let (selector, mut cases, mut default) = (self.operand(selector, None)?, Vec::new(), None);
                for (key, target) in ways {
                    let to = self.branch(block, target)?;
                    if key.text != ELSE {
                        cases.push((self.key(key, &self.type_at(selector))?, to));
                    } else if default.replace(to).is_some() {
                        return fail(key.span, "`else` appears twice");
                    }
                }
                graph::Exit::Switch { selector, cases, default }
            }
        };
        self.close(block, exit, span);
        self.current = None;
        Ok(())
    }

    fn returned(&mut self, values: &[Expr], result: Option<&Type>, span: Span) -> Parsed<NodeId> {
        if let [only] = values {
            return self.operand(only, result);
        }
        let wanted = |at| Some(result?.field(at)?.1);
        let fields = values.iter().enumerate().map(|(at, value)| self.operand(value, wanted(at)));
        let fields = fields.collect::<Parsed<Vec<_>>>()?;
        let ty = Type::Aggregate(fields.iter().map(|&field| self.type_at(field)).collect());
        let (all, block) = (self.graph.add(Op::Join, fields, ty, span), self.block(span)?);
        self.graph.blocks[block].nodes.extend((!values.is_empty()).then_some(all));
        Ok(all)
    }

    /// Two ways of one `cond` may bring different arguments to one join, so each gets a block of its own.
    fn branch(&mut self, from: BlockId, target: &Target) -> Parsed<BlockId> {
        if target.arguments.is_empty() {
            return self.depart(from, target);
        }
        let edge = self.graph.add_block(format!("the way to {}", target.label.shown()), target.label.span);
        self.graph.blocks[edge].exit = graph::Exit::Jump(self.depart(edge, target)?);
        Ok(edge)
    }

    fn depart(&mut self, from: BlockId, Target { label, arguments }: &Target) -> Parsed<BlockId> {
        let Join { block, parameters } = self.join(label)?;
        if parameters.len() != arguments.len() {
            let (wanted, given) = (parameters.len(), arguments.len());
            return fail(label.span, format!("`{}` has {wanted} parameters, but this gives it {given}", label.text));
        }
        for (parameter, argument) in parameters.into_iter().zip(arguments) {
            let value = self.operand_of_type(argument, &self.type_at(parameter))?;
            let phi = &mut self.graph.nodes[parameter];
            phi.operands.push(value);
            if let Op::Phi(blocks) = &mut phi.op {
                blocks.push(from);
            }
        }
        self.scope.departures.entry(self.scope.written.unwrap_or(from)).or_default().push((from, block));
        Ok(block)
    }

    pub(super) fn key(&self, word: &Word, selector: &Type) -> Parsed<Bits> {
        match selector.element() {
            Some(scalar) => self.bits(&Expr::new(ExprKind::Number(word.text.clone()), word.span), scalar),
            None => fail(word.span, format!("{selector} cannot be a selector")),
        }
    }
}
