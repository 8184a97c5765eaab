//! Calls of intrinsics.

use super::{Lowering, Outcome, invalid, unsupported};
use crate::bits::Bits;
use crate::graph::{NodeId, Op, Operation, Type};
use crate::ops::Library;
use crate::read::llvm::syntax::{Call, Instruction, ValueKind};

/// Whether a piece of an intrinsic's name spells a type, as `i32`, `v4f32` and `p0` do.
fn is_type_suffix(piece: &str) -> bool {
    let starts = ["i", "f", "bf", "v", "nxv", "p", "a", "ppcf"];
    starts
        .iter()
        .any(|start| piece.strip_prefix(start).is_some_and(|rest| rest.starts_with(|c: char| c.is_ascii_digit())))
}

/// The name under which `encodings/` has an intrinsic: without its types, and as the newest release spells it.
fn intrinsic_name(callee: &str) -> String {
    let name = callee.split('.').take_while(|piece| !is_type_suffix(piece)).collect::<Vec<_>>().join(".");
    match name.strip_prefix("llvm.experimental.") {
        Some(rest) if rest.starts_with("vector.") || rest == "stepvector" => format!("llvm.{rest}"),
        _ => name,
    }
}

impl<'a> Lowering<'_, 'a> {
    pub(super) fn call(&mut self, it: &Instruction<'a>) -> Outcome<NodeId> {
        let call = it.call.as_ref().expect("the parser gives every call one");
        let name = match &call.callee.kind {
            ValueKind::Global(callee) if callee.starts_with("llvm.") => intrinsic_name(callee),
            ValueKind::Global(callee) => return unsupported(it.span, format!("a call of `@{callee}`")),
            _ => return unsupported(it.span, "an indirect call"),
        };
        if name.starts_with("llvm.dbg.") || matches!(&*name, "llvm.donothing" | "llvm.pseudoprobe") {
            return Ok(self.graph.add(Op::Join, Vec::new(), Type::void(), it.span));
        }
        // `llvm.trunc` rounds a float; the encoding of that name is the instruction.
        if Library::built_in().operation(&name).is_none() || name == "llvm.trunc" {
            return unsupported(it.span, format!("the intrinsic `{name}`"));
        }
        let ty = self.written_type(it)?;
        let mut arguments = Vec::new();
        for (value, attributes) in it.operands.iter().zip(&call.argument_attributes) {
            let argument = self.operand(value)?;
            let attributes = self.unit.value_attributes(attributes, &self.type_of(argument))?;
            if attributes.returned {
                return unsupported(value.span, "`returned` on the argument of an intrinsic");
            }
            arguments.push(self.constrain(argument, &attributes, value.span)?);
        }
        self.bundles(&name, call, it)?;
        let result = self.apply(Operation::named(&name), arguments, ty.clone(), it.span)?;
        if self.unit.function_attributes(&it.attributes)?.noreturn {
            let never = self.literal(Bits::from(false), Type::BOOL, it.span);
            self.apply(Operation::named("llvm.assume"), vec![never], Type::void(), it.span)?;
        }
        let mut attributes = self.unit.value_attributes(&call.leading, &ty)?;
        self.unit.add_metadata(&it.metadata, &ty, &mut attributes)?;
        self.constrain(result, &attributes, it.span)
    }

    fn bundles(&mut self, intrinsic: &str, call: &Call<'a>, it: &Instruction<'a>) -> Outcome<()> {
        for (tag, values) in &call.bundles {
            match (intrinsic, *tag, &values[..]) {
                ("llvm.assume", "ignore" | "cold", _) => {}
                ("llvm.assume", "noundef", [value]) => {
                    let value = self.operand(value)?;
                    self.adjust("llvm.attribute.noundef", vec![value], it.span)?;
                }
                ("llvm.assume", "noundef", _) => return invalid(it.span, "a `noundef` bundle holds one value"),
                _ => return unsupported(it.span, format!("the operand bundle `{tag}`")),
            }
        }
        Ok(())
    }
}
