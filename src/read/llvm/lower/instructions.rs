//! Hands each instruction to what lowers it, and lowers those that compute a value from their operands alone.

use super::floats::{FastMath, is_fast_math_flag};
use super::opaque::Opaque;
use super::subnormals::Role;
use super::{Lowering, Outcome, floats, invalid, unsupported};
use crate::graph::{NodeId, Op, Operation, Scalar, Type};
use crate::ops::Library;
use crate::read::llvm::lexer::Name;
use crate::read::llvm::syntax::{Instruction, Type as Written};
use crate::source::Span;
use crate::verdict::LlvmAssumption;
use smallvec::SmallVec;

const ON_FLOATS: &[&str] = &[
    "fadd", "fsub", "fmul", "fdiv", "frem", "fneg", "fcmp", "fptrunc", "fpext", "fptoui", "fptosi", "uitofp", "sitofp",
];

impl<'a> Lowering<'_, 'a> {
    pub(super) fn instruction(&mut self, it: &Instruction<'a>) -> Outcome<()> {
        let is_known = |name| it.call.is_some() || matches!(name, "align" | "addrspace" | "syncscope");
        if let Some(attribute) = it.attributes.iter().find(|attribute| !is_known(attribute.name)) {
            return unsupported(attribute.span, format!("`{}` on `{}`", attribute.name, it.opcode));
        }
        let mut marks = self.metadata.marks(it, self.frame.copy)?;
        if !self.frame.pending_phis.is_empty() && it.opcode != "phi" {
            for (name, phi, flags) in std::mem::take(&mut self.frame.pending_phis) {
                let span = self.graph.nodes[phi].span;
                let value = self.at(span, |this| floats::assuming(phi, &flags, &mut this.graph))?;
                self.name(&name, value, span)?;
            }
        }
        if it.name.is_none() || it.opcode == "invoke" {
            self.mark(std::mem::take(&mut marks), it, None)?;
        }
        let node = match it.opcode {
            "ret" | "br" | "switch" | "indirectbr" | "unreachable" | "resume" => return self.terminator(it),
            "phi" => {
                let phi = self.phi(it)?;
                self.frame
                    .pending_phis
                    .extend(it.name.clone().map(|name| (name, phi, FastMath::among(it.flags.iter().copied()))));
                return Ok(());
            }
            "call" => self.call(it)?.finish(&mut self.graph)?,
            "invoke" => self.invoke(it)?,
            "landingpad" => self.landing_pad(it)?,
            "alloca" if self.frame.inlined.is_some() => return Ok(()),
            "alloca" => self.alloca(it)?,
            "load" | "store" => self.load_or_store(it)?,
            "fence" | "atomicrmw" | "cmpxchg" | "va_arg" => self.opaque_instruction(it)?,
            _ => self.expression(it)?,
        };
        let node = self.mark(marks, it, Some(node))?.unwrap_or(node);
        it.name.as_ref().map_or(Ok(()), |name| self.name(name, node, it.span))
    }

    fn name(&mut self, name: &Name<'a>, node: NodeId, span: Span) -> Outcome<()> {
        self.graph.nodes[node].name.get_or_insert_with(|| ["%", name].concat());
        self.frame.define(name, node, span)
    }

    fn opaque_instruction(&mut self, it: &Instruction<'a>) -> Outcome<NodeId> {
        let operands = self.operands(&it.operands)?;
        let last = operands.last().map_or_else(Type::void, |&last| self.graph.type_of(last));
        let claims = self.metadata.claims(&it.metadata, &Type::void(), &mut Default::default(), self.frame.copy)?;
        let (kind, ty) = match it.opcode {
            "va_arg" if let Some(written) = &it.ty => {
                self.graph.assume(LlvmAssumption::VaArgAccessesOnlyItsList);
                (Opaque::next_argument(&self.context.unit.spell_type(written)), self.types().written_type(it)?)
            }
            "cmpxchg" => (Opaque::atomic(it), Type::Aggregate([last, Type::BOOL].into())),
            _ => (Opaque::atomic(it), last),
        };
        Ok(kind.claiming(claims.aliasing).emit(operands, ty, &mut self.graph))
    }

    /// What an instruction and a constant expression have in common.
    pub(super) fn expression(&mut self, it: &Instruction<'a>) -> Outcome<NodeId> {
        if it.opcode == "getelementptr" && it.flags.contains(&"inrange") {
            let flags = it.flags.iter().copied().filter(|&flag| flag != "inrange").collect();
            let plain = self.get_element_pointer(&Instruction { flags, ..it.clone() })?;
            return self
                .note_range(it, plain)
                .map_or_else(|| unsupported(it.span, "this use of `inrange`"), |()| Ok(plain));
        }
        if let Some(attribute) = it.attributes.first() {
            return invalid(attribute.span, format!("`{}` takes no `{}`", it.opcode, attribute.name));
        }
        if it.opcode == "getelementptr" {
            return self.get_element_pointer(it);
        }
        let flags: SmallVec<[_; 4]> = it.flags.iter().copied().filter(|flag| !is_fast_math_flag(flag)).collect();
        let mut operation = Operation { name: ["llvm.", it.opcode].concat(), ..Operation::with_flags("", &flags) };
        match it.opcode {
            "extractvalue" | "insertvalue" if it.flags.is_empty() => {
                return self.operands(&it.operands).and_then(|operands| self.move_field(it, operands));
            }
            "addrspacecast" | "bitcast" if let Some(flag) = flags.first() => {
                return unsupported(it.span, format!("`{flag}` on `{}`", it.opcode));
            }
            "addrspacecast" => {}
            _ if Library::get().operation(&operation.name).is_none() => {
                return unsupported(it.span, format!("`{}`", it.opcode));
            }
            _ => {}
        }
        let mut operands = self.operands(&it.operands)?;
        let types: SmallVec<[_; 3]> = operands.iter().map(|&operand| self.graph.type_of(operand)).collect();
        let ty = match (it.opcode, &types[..]) {
            _ if it.ty.is_some() => self.types().written_type(it)?,
            ("icmp" | "fcmp", [compared, _]) => compared.with_element(Scalar::Int(1)),
            ("select", [_, chosen, other]) if chosen == other => chosen.clone(),
            ("extractelement", [Type::Vector(_, lane), _]) => Type::Scalar(*lane),
            ("shufflevector", [Type::Vector(_, lane), _, Type::Vector(count, _)]) => {
                operation.numbers = self.shuffle_mask(operands.remove(2), 2 * types[0].lane_count())?;
                operation
                    .flags
                    .extend((!self.context.settings.release.open_mask_lane_is_poison()).then(|| "undef-lanes".into()));
                Type::Vector(*count, *lane)
            }
            ("select" | "extractelement" | "shufflevector", _) | (_, []) => {
                return invalid(it.span, format!("these operands do not fit `{}`", it.opcode));
            }
            (_, [first, ..]) => first.clone(),
        };
        match (it.opcode, types[0].element()) {
            ("bitcast", _) if types[0] == ty => return Ok(operands[0]),
            ("addrspacecast", _) => return Ok(Opaque::pure("`addrspacecast`").emit(operands, ty, &mut self.graph)),
            ("icmp", Some(Scalar::Pointer(pointer))) => {
                let address = types[0].with_element(Scalar::Int(pointer.bits));
                for operand in &mut operands {
                    *operand = self.graph.apply(Operation::named("llvm.ptrtoaddr"), vec![*operand], address.clone())?;
                }
            }
            (opcode, _) if ON_FLOATS.contains(&opcode) => return self.float_instruction(it, operation, operands, ty),
            _ => {}
        }
        let result = self.graph.apply(operation, operands, ty)?;
        floats::assuming(result, &FastMath::among(it.flags.iter().copied()), &mut self.graph)
    }

    fn float_instruction(
        &mut self,
        it: &Instruction<'a>,
        operation: Operation,
        operands: Vec<NodeId>,
        ty: Type,
    ) -> Outcome<NodeId> {
        let unencoded = |ty: &Written<'a>| match if let Written::Vector { element, .. } = ty { element } else { ty } {
            Written::Float(name @ ("x86_fp80" | "ppc_fp128")) => Some(*name),
            _ => None,
        };
        if let Some(format) = it.operands.iter().map(|operand| &operand.ty).chain(&it.ty).find_map(unencoded) {
            return Ok(Opaque::pure(&format!("`{}` on {format}", [&[it.opcode], &it.flags[..]].concat().join(" ")))
                .emit(operands, ty, &mut self.graph));
        }
        let flushes = matches!(it.opcode, "fadd" | "fsub" | "fmul" | "fdiv" | "frem" | "fcmp");
        if !flushes && it.opcode != "fneg" {
            self.frame.attributes.subnormals.require_ieee(self.graph.span)?;
        }
        let flags = FastMath::among(it.flags.iter().copied())
            .without(it.opcode == "fcmp", matches!(it.opcode, "fcmp" | "fneg"));
        let (subnormals, graph) =
            (if flushes { self.frame.attributes.subnormals } else { Default::default() }, &mut self.graph);
        let operands = floats::operands(operands, &flags, graph)?.into_iter();
        let operands =
            operands.map(|operand| subnormals.flush(operand, Role::Operand, graph)).collect::<Outcome<_>>()?;
        let result = graph.apply(operation, operands, ty)?;
        floats::result(subnormals.flush(result, Role::Result, graph)?, &flags, graph)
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
        let Some(whole) = operands.first().map(|&whole| self.graph.type_of(whole)).filter(|_| !it.indices.is_empty())
        else {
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
            ("extractvalue", [_]) => Ok(self.graph.emit(Op::Slice { first }, operands, field.clone())),
            ("insertvalue", &[_, part]) => {
                self.graph.require_type(part, field, it.operands[1].span)?;
                Ok(self.graph.emit(Op::Splice { first }, operands, whole.clone()))
            }
            _ => invalid(it.span, format!("these operands do not fit `{}`", it.opcode)),
        }
    }
}
