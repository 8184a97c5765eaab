//! Instructions that compute a value from their operands alone.

use super::{Lowering, Outcome, attributes, invalid, unsupported};
use crate::graph::{NodeId, Op, Operation, Scalar, Type};
use crate::ops::Library;
use crate::read::llvm::syntax::Instruction;

impl<'a> Lowering<'_, 'a> {
    pub(super) fn instruction(&mut self, it: &Instruction<'a>) -> Outcome<()> {
        if it.call.is_none() {
            attributes::require_no_meaning(&it.metadata)?;
        }
        let node = match it.opcode {
            "ret" | "br" | "switch" | "unreachable" => return self.terminator(it),
            "phi" => self.phi(it)?,
            "call" => self.call(it)?,
            _ => self.expression(it)?,
        };
        let Some(name) = &it.name else { return Ok(()) };
        self.graph.nodes[node].name = Some(format!("%{name}"));
        self.define(name, node, it.span)
    }

    /// What an instruction and a constant expression have in common.
    pub(super) fn expression(&mut self, it: &Instruction<'a>) -> Outcome<NodeId> {
        let mut operation = Operation::named(&format!("llvm.{}", it.opcode));
        let moves_fields = matches!(it.opcode, "extractvalue" | "insertvalue");
        if !moves_fields && Library::built_in().operation(&operation.name).is_none() {
            return unsupported(it.span, format!("`{}`", it.opcode));
        }
        if let Some(attribute) = it.attributes.first() {
            return invalid(attribute.span, format!("`{}` takes no `{}`", it.opcode, attribute.name));
        }
        let mut operands = self.operands(&it.operands)?;
        if moves_fields {
            return self.move_field(it, operands);
        }
        operation.flags = it.flags.iter().map(|&flag| flag.into()).collect();
        operation.flags.sort_unstable();
        let types: Vec<_> = operands.iter().map(|&operand| self.type_of(operand)).collect();
        let ty = match (it.opcode, &types[..]) {
            _ if it.ty.is_some() => self.written_type(it)?,
            ("icmp", [compared, _]) => compared.with_element(Scalar::Int(1)),
            ("select", [_, chosen, other]) if chosen == other => chosen.clone(),
            ("extractelement", [Type::Vector(_, lane), _]) => Type::Scalar(*lane),
            ("shufflevector", [Type::Vector(_, lane), _, Type::Vector(count, _)]) => {
                operation.numbers =
                    operands.pop().map_or(Ok(Vec::new()), |mask| self.shuffle_mask(mask, 2 * types[0].lane_count()))?;
                Type::Vector(*count, *lane)
            }
            ("select" | "extractelement" | "shufflevector", _) | (_, []) => {
                return invalid(it.span, format!("these operands do not fit `{}`", it.opcode));
            }
            (_, [first, ..]) => first.clone(),
        };
        self.apply(operation, operands, ty, it.span)
    }

    fn shuffle_mask(&self, mask: NodeId, lanes: usize) -> Outcome<Vec<i128>> {
        let mask = &self.graph.nodes[mask];
        let entry = |op: &Op| match op {
            Op::Poison | Op::Undef => Ok(-1),
            Op::Constant(bits) if let Some(lane) = bits.to_u64().filter(|&lane| lane < lanes as u64) => Ok(lane.into()),
            _ => invalid(mask.span, format!("a shuffle mask holds constants below {lanes}")),
        };
        match &mask.op {
            Op::Join => mask.operands.iter().map(|&lane| entry(&self.graph.nodes[lane].op)).collect(),
            uniform => Ok(vec![entry(uniform)?; mask.ty.lane_count()]),
        }
    }

    fn move_field(&mut self, it: &Instruction<'a>, operands: Vec<NodeId>) -> Outcome<NodeId> {
        let Some(whole) = operands.first().map(|&whole| self.type_of(whole)).filter(|_| !it.indices.is_empty()) else {
            return invalid(it.span, format!("`{}` needs an aggregate and an index", it.opcode));
        };
        let (mut first, mut field) = (0, &whole);
        for &index in &it.indices {
            let Some((start, inner)) = field.field(index as usize) else {
                return invalid(it.span, format!("{field} has no field {index}"));
            };
            (first, field) = (first + start, inner);
        }
        match (it.opcode, &operands[..]) {
            ("extractvalue", [_]) => Ok(self.emit(Op::Slice { first }, operands, field.clone(), it.span)),
            ("insertvalue", &[_, part]) => {
                self.require_type(part, field, it.operands[1].span)?;
                Ok(self.emit(Op::Splice { first }, operands, whole.clone(), it.span))
            }
            _ => invalid(it.span, format!("these operands do not fit `{}`", it.opcode)),
        }
    }
}
