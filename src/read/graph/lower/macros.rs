//! A use of a macro means its body, with names of its own.

use super::{Lowering, Scope};
use crate::builder::Failure;
use crate::graph::pair::Sizes;
use crate::graph::{Exit, NodeId, Op, Type};
use crate::ops::Library;
use crate::read::graph::fail;
use crate::read::graph::syntax::{KEYWORDS, Macro, Node, Statement};
use crate::read::tokens::Parsed;
use std::sync::Arc;

const MAX_DEPTH: usize = 50;
const MAX_EXPANSIONS: usize = 10_000;
const STATEMENTS: &[&str] = &["return", "jump", "cond", "join", "fork", "unwind", "unreachable", "constant", ""];

/// A macro may use only those before it, which rules out recursion.
pub fn check_macros(macros: &[Arc<Macro>]) -> Parsed<()> {
    for (at, it) in macros.iter().enumerate() {
        let name = &it.name.text[..];
        let is_built_in =
            KEYWORDS.contains(&name) || STATEMENTS.contains(&name) || Library::get().operation(name).is_some();
        if is_built_in || macros[..at].iter().any(|earlier| earlier.name.text == name) {
            return fail(it.name.span, format!("there is already an operation or a macro `{name}`"));
        }
        if let Some(node) = it.body.nodes().find(|node| macros[at..].iter().any(|it| it.name.text == node.op.text)) {
            return fail(node.op.span, "a macro may use only the macros before it");
        }
    }
    Ok(())
}

impl<'a> Lowering<'a> {
    /// Gives the operation and the operands of the node that stands for the macro's result.
    pub(super) fn expand(&mut self, it: &'a Macro, node: &Node, ty: &Type) -> Result<(Op, Vec<NodeId>), Failure> {
        self.expansions += 1;
        if self.scope.depth == MAX_DEPTH || self.expansions > MAX_EXPANSIONS {
            fail(node.span, "this expands to too many macros")?;
        }
        let operands = self.plain_operands(node)?;
        if operands.len() != it.parameters.len() || !node.numbers.is_empty() || node.floats {
            fail(node.span, format!("`{}` takes {} operands", it.name.text, it.parameters.len()))?;
        }
        let mut sizes = Sizes::default();
        for (parameter, operand) in it.parameters.iter().zip(&operands) {
            self.type_of(operand).inspect(|ty| sizes.learn(&parameter.ty, ty));
        }
        let mut arguments = Vec::new();
        for (parameter, operand) in it.parameters.iter().zip(operands) {
            arguments.push(self.operand_of_type(operand, &sizes.resolve(&parameter.ty)?)?);
        }
        let inner = Scope { sizes, returns: Some(Vec::new()), depth: self.scope.depth + 1, ..Scope::default() };
        let (start, outer) = (self.block(node.span)?, std::mem::replace(&mut self.scope, inner));
        it.parameters.iter().zip(arguments).try_for_each(|(parameter, value)| self.bind(&parameter.name, value))?;
        self.declare(&it.body)?;
        if let Some(Statement::Join(channels)) = it.body.statements.first() {
            let first = self.join(&channels[0].label)?;
            self.close(start, Exit::Jump(first.block), node.span);
            self.current = None;
        }
        self.define(&it.body, Some(ty))?;
        let returns = std::mem::replace(&mut self.scope, outer).returns.unwrap_or_default();
        if let Some(other) = returns.iter().map(|&(_, value)| self.type_at(value)).find(|other| other != ty) {
            fail(node.span, format!("`{}` gives {other} here, not {ty}", it.name.text))?;
        }
        if let [(block, value)] = returns[..] {
            self.current = Some(block);
            return Ok((Op::Join, vec![value]));
        }
        let rest = self.graph.add_block(format!("the end of {}", it.name.text), node.span);
        returns.iter().for_each(|&(block, _)| self.graph.blocks[block].exit = Exit::Jump(rest));
        self.current = Some(rest);
        let (from, values) = returns.into_iter().unzip();
        Ok((Op::Phi(from), values))
    }
}
