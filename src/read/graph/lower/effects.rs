//! Loads, stores and calls, and the other effects that `refines convert` writes.

use super::Lowering;
use super::nodes::Lowered;
use crate::graph::{
    Access, Aliasing, Attributes, Call, Callee, Effect, FnAttr, Global, Knowledge, NodeId, Op, PointerType, Scalar,
    Type, Use,
};
use crate::read::graph::fail;
use crate::read::graph::internal::{self, FORMAT, Internal, Stored, Traits};
use crate::read::graph::syntax::{Node, Word};
use crate::read::tokens::Parsed;
use crate::source::Span;
use enumset::EnumSet;

impl<'a> Lowering<'a> {
    pub(super) fn access(&mut self, node: &Node, ty: &Type) -> Parsed<Lowered> {
        let (pointer, stored) = match (&node.op.text[..], &self.plain_operands(node)?[..], &node.numbers[..]) {
            ("load", [pointer], []) => (*pointer, None),
            ("store", [pointer, value], []) => (*pointer, Some(self.operand(value, None)?)),
            _ => return fail(node.span, "expected `name: type = load pointer` or `store pointer, value`"),
        };
        let pointer = self.operand(pointer, Some(&Type::Scalar(Scalar::Pointer(PointerType::PLAIN))))?;
        let moved = stored.map_or_else(|| ty.clone(), |value| self.type_at(value));
        let Some(size) = moved.stored_size() else {
            return fail(node.span, format!("only scalars and vectors are loaded and stored, and this is {moved}"));
        };
        let (fields, aliasing) = (vec![(0, moved)], Aliasing::default());
        let access =
            Access { size, alignment: 1, fields, invariant: false, aliasing, is_volatile: false, is_unordered: false };
        let always = self.graph.add(Op::Constant(true.into()), Vec::new(), Type::BOOL, node.span);
        let effect = if stored.is_some() { Effect::Store(access) } else { Effect::Load(access) };
        Ok((Op::Effect(effect), [pointer, always].into_iter().chain(stored).collect()))
    }

    pub(super) fn call(&mut self, node: &'a Node, ty: &Type) -> Parsed<Lowered> {
        let name = &node.callee.as_ref().expect("a call has been seen to have one").text;
        let operands = self.any_operands(node)?;
        let reading = FnAttr::NO_READS | FnAttr::NoCallerStack;
        let (lacks, may_use) = match &node.flags.iter().map(String::as_str).collect::<Vec<_>>()[..] {
            [] => (EnumSet::all() - FnAttr::NoUnwind, EnumSet::all()),
            ["reads"] => (reading | FnAttr::Speculatable, Use::Read | Use::Return),
            ["pure"] => (FnAttr::NoCallerStack.into(), Use::Return.into()),
            _ => return fail(node.span, "a call may be `pure` or `reads`, and has no other flag"),
        };
        let types: Vec<_> = operands.iter().map(|&operand| self.type_at(operand).to_string()).collect();
        let signature = format!("{}({}): {ty}", node.flags.concat(), types.join(", "));
        let first = self.callees.entry(name).or_insert_with(|| signature.clone());
        if *first != signature {
            return fail(
                node.span,
                format!("`{name}` is called as `{first}` elsewhere in this rule, but as `{signature}` here"),
            );
        }
        let call = Call {
            callee: Callee::Opaque { name: name.clone(), is_deterministic: true },
            signature,
            declared: Attributes { function: !lacks, forbidden_uses: vec![!may_use; operands.len()] },
            at_site: Attributes::default(),
            unchecked: Vec::new(),
            knowledge: Knowledge::None,
            is_caught: false,
            scan: None,
            aliasing: Default::default(),
        };
        Ok((Op::Effect(Effect::Call(call.into())), operands))
    }

    /// Those of an operation that says nothing of their types.
    fn any_operands(&mut self, node: &Node) -> Parsed<Vec<NodeId>> {
        if let Some(number) = node.numbers.first() {
            return fail(number.span, format!("`{}` takes no numbers", node.op.text));
        }
        self.plain_operands(node)?.into_iter().map(|operand| self.operand(operand, None)).collect()
    }

    pub(super) fn no_internals<T>(&self, span: Span) -> Parsed<T> {
        fail(span, format!("this is only for rules that `refines convert` has written in format {FORMAT}"))
    }

    /// None for a statement that is about the function, and makes no node.
    pub(super) fn internal(&mut self, node: &Node, ty: &Type) -> Parsed<Option<Lowered>> {
        let details = internal::read(node.details.as_ref().expect("it has been seen to have them"))?;
        let operands = self.any_operands(node)?;
        match details {
            Internal::Effect(effect) => match Effect::load(effect) {
                effect if node.floats && !effect.is_pure() => fail(node.span, "an effect is no constant"),
                effect => Ok(Some((Op::Effect(effect), operands))),
            },
            Internal::Address(name) if operands.is_empty() && matches!(ty.element(), Some(Scalar::Pointer(_))) => {
                match self.graph.globals.position(|global| global.name == name) {
                    Some(global) => Ok(Some((Op::Global(global), operands))),
                    None => fail(node.span, format!("there is no global `{name}` before this")),
                }
            }
            Internal::Global(global) if node.result.is_none() => {
                self.global(Global::load(global), &operands, node.span).map(|()| None)
            }
            Internal::Function(traits) if node.result.is_none() => self.traits(traits, node.span).map(|()| None),
            _ => fail(node.span, "these details do not fit this statement"),
        }
    }

    /// Contents may point to globals, so the nodes that give them come later; `check_effects` looks at them.
    fn global(&mut self, mut global: Global, operands: &[NodeId], span: Span) -> Parsed<()> {
        if self.graph.globals.iter().any(|earlier| earlier.name == global.name) {
            return fail(span, format!("there is already a global `{}`", global.name));
        }
        for (_, part) in global.contents.iter_mut().flatten() {
            *part = operands.get(part.index()).map_or_else(|| fail(span, "this lacks an operand"), |&it| Ok(it))?;
        }
        self.graph.globals.push(global);
        Ok(())
    }

    fn traits(&mut self, traits: Traits, span: Span) -> Parsed<()> {
        let Traits { target, attributes, pointees, finite_loops, inputs, lacks_poison, doubts, assumptions, gaps } =
            traits;
        let finite_loops = finite_loops.into_iter().map(|label| Ok(self.join(&Word::new(label, span))?.block));
        self.graph.finite_loops = finite_loops.collect::<Parsed<_>>()?;
        let graph = &mut self.graph;
        (graph.target, graph.attributes, graph.pointees) =
            (Stored::load(target), Stored::load(attributes), Stored::load(pointees));
        (graph.lacks_poison, graph.doubts, graph.assumptions, graph.gaps) = (lacks_poison, doubts, assumptions, gaps);
        for (&node, [poison, undef]) in graph.inputs.iter().zip(inputs) {
            if let Op::Input(input) = &mut graph.nodes[node].op {
                (input.may_be_poison, input.may_be_undef) = (poison, undef);
            }
        }
        Ok(())
    }
}
