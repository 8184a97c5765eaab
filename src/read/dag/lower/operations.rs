//! Nodes whose meaning is in `encodings/`. `docs/encodings.md` says how a node's operands meet a definition.

use super::remainder::Topic;
use super::strict::constrained;
use super::{Lowering, Outcome};
use crate::builder::{Failure, one_type};
use crate::graph::{Effect, Input, Node, NodeId, Op, Operation, Scalar, Type};
use crate::ops::{Definition, Library, Pattern};
use crate::read::c_library::Function;
use crate::read::dag::constants::{value_type, width};
use crate::read::dag::syntax::{Id, Use};
use crate::read::dag::target::{Architecture, Booleans};
use crate::read::floats::FastMath;
use crate::read::llvm::x86_name;

fn operation_name(opcode: &str) -> String {
    match opcode.split_once("ISD::") {
        Some((target, name)) => format!("{}.{name}", target.to_lowercase()),
        None if let Some(name) = x86_name(opcode).filter(|name| Library::get().operation(name).is_some()) => name,
        None if let Some(name) = opcode.strip_prefix("llvm.") => name.into(),
        None => format!("isd.{opcode}"),
    }
}

impl<'a> Lowering<'a, '_> {
    /// That of the plain form of a constrained float operation.
    fn opcode(&self) -> &'a str {
        match self.node().opcode {
            "strict_fsetcc" | "strict_fsetccs" => "setcc",
            opcode => opcode.strip_prefix("strict_").unwrap_or(opcode),
        }
    }

    pub(super) fn operation(&mut self) -> Outcome<Option<Vec<NodeId>>> {
        match constrained(self.node()) {
            Some(name) => self.plain_operation()?.map(|results| self.constrain(name, results)).transpose(),
            None if self.node().has_chain() => Ok(None),
            None => self.plain_operation(),
        }
    }

    fn plain_operation(&mut self) -> Outcome<Option<Vec<NodeId>>> {
        let opcode = self.opcode();
        let results = match opcode {
            "setcc" => {
                let [a, b] = self.exactly()?;
                let holds = self.condition(a, b)?;
                vec![self.widen_boolean(holds, self.ty()?, matches!(self.element_of(a), Scalar::Float(_)))?]
            }
            "select_cc" | "RISCVISD::SELECT_CC" if self.modes().len() == 1 => {
                let [a, b, then, otherwise] = self.exactly()?;
                let holds = self.condition(a, b)?;
                let chosen = self.select(holds, then, otherwise)?;
                vec![self.assuming(chosen, true)?]
            }
            // Each part of a register that AArch64 can name starts at its lowest bit.
            "EXTRACT_SUBREG" | "INSERT_SUBREG" if self.target.architecture == Architecture::AArch64 => {
                return self.low_part();
            }
            "or" if let Some(sum) = self.or_as_sum()? => {
                self.read_flags.push("disjoint");
                vec![sum]
            }
            // It is not encoded, but is known to work on each lane alone.
            _ if (opcode == "fpowi" || Function::of_node(opcode).is_some()) && self.definition().is_none() => {
                vec![self.lane_by_lane()?]
            }
            _ => return self.encoded(self.result_types()?),
        };
        Ok(Some(results))
    }

    fn low_part(&mut self) -> Outcome<Option<Vec<NodeId>>> {
        let (uses, ty) = (self.value_uses(), self.ty()?);
        let value = match uses[..] {
            [_, _] => self.operands()[0],
            [rest, _, _] if matches!(self.dag.opcode_of(rest), "undef" | "poison" | "IMPLICIT_DEF") => {
                self.operands()[1]
            }
            _ => return Ok(None),
        };
        let (own, wanted) = (self.width_of(value), width(&ty));
        let is_in_bytes = [own, wanted].iter().all(|&bits| bits > 0 && bits % 8 == 0);
        if self.target.big_endian || self.dag.type_of(uses[0]).starts_with("nx") || !is_in_bytes {
            return Ok(None);
        }
        let index = self.number(uses.len() - 1)?;
        self.keep(Topic::Subregisters, format!("{} {} {ty} {index}", self.node().opcode, self.graph.type_of(value)));
        // As one integer, a poison lane would spoil the others.
        let bytes = |bits: u32| Type::Vector(bits / 8, Scalar::Int(8));
        let value = self.cast(value, bytes(own))?;
        let resized = if wanted <= own {
            self.graph.slice(value, 0, bytes(wanted))?
        } else {
            let rest = self.graph.leaf(Op::Undef, bytes(wanted));
            self.graph.splice(rest, 0, value)?
        };
        Ok(Some(vec![self.cast(resized, ty)?]))
    }

    fn fast_math(&self) -> FastMath {
        FastMath::among(self.node().flags.iter().copied())
    }

    /// An operand or a result as `nnan`, `ninf` and, if zeros are computed with, `nsz` leave it.
    pub(super) fn assuming(&mut self, value: NodeId, with_zeros: bool) -> Outcome<NodeId> {
        let flags = self.fast_math().without(!with_zeros, true);
        if flags.is_empty() || !matches!(self.element_of(value), Scalar::Float(_)) {
            return Ok(value);
        }
        self.read_flags.extend(["nnan", "ninf"]);
        self.apply("llvm.fast-math", &flags.names().collect::<Vec<_>>(), &[value], self.graph.type_of(value))
    }

    fn finish_float(&mut self, value: NodeId) -> Outcome<NodeId> {
        let rewrite_flags = self.fast_math().rewrite_flags;
        let has_rewrite_flags = !rewrite_flags.is_empty() && matches!(self.element_of(value), Scalar::Float(_));
        let value = if has_rewrite_flags {
            self.graph.emit(Op::Effect(Effect::FastMath(rewrite_flags)), vec![value], self.graph.type_of(value))
        } else {
            value
        };
        self.assuming(value, true)
    }

    fn lane_by_lane(&mut self) -> Outcome<NodeId> {
        let (ty, operands) = (self.ty()?, self.operands());
        let element = Type::Scalar(ty.element().ok_or_else(|| self.malformed())?);
        let operands: Vec<_> =
            operands.into_iter().map(|operand| self.assuming(operand, true)).collect::<Outcome<_>>()?;
        let lane = |at| {
            let own = operands
                .iter()
                .map(|&operand| self.graph.lane(operand, if self.lanes_in(operand) == 1 { 0 } else { at }));
            let own = own.collect::<Outcome<_>>()?;
            Ok(self.uninterpreted(self.opcode(), own, element.clone(), false))
        };
        let lanes = (0..ty.lane_count()).map(lane).collect::<Outcome<_>>()?;
        let whole = self.graph.join(lanes, ty)?;
        self.finish_float(whole)
    }

    /// The condition codes among the operands.
    pub(super) fn modes(&self) -> Vec<&'a str> {
        self.labels().into_iter().map(|label| label.opcode).filter(|name| name.starts_with("set")).collect()
    }

    /// Whether the node's condition code holds of `a` and `b`.
    pub(super) fn condition(&mut self, a: NodeId, b: NodeId) -> Outcome<NodeId> {
        let ([a, b], ty) =
            ([self.assuming(a, false)?, self.assuming(b, false)?], self.graph.type_of(a).with_element(Scalar::Int(1)));
        let is_float = matches!(self.element_of(a), Scalar::Float(_));
        if !is_float && self.dag.type_of(self.value_uses()[0]).contains('f') {
            return Ok(self.uninterpreted(&format!("setcc {}", self.modes().join(" ")), vec![a, b], ty, false));
        }
        let mut flags = self.modes();
        flags.extend(self.node().flags.iter().filter(|&&flag| flag == "samesign" && !is_float));
        self.read_flags.extend(&flags);
        self.apply(if is_float { "isd.setcc.float" } else { "isd.setcc" }, &flags, &[a, b], ty)
    }

    fn booleans(&self, ty: &Type, is_of_floats: bool) -> Booleans {
        match ty {
            Type::Vector(..) => self.target.vector_booleans,
            _ if is_of_floats => self.target.float_booleans,
            _ => self.target.scalar_booleans,
        }
    }

    pub(super) fn widen_boolean(&mut self, value: NodeId, ty: Type, is_of_floats: bool) -> Outcome<NodeId> {
        let extension = match self.booleans(&ty, is_of_floats) {
            Booleans::One => "isd.zero_extend",
            Booleans::AllOnes => "isd.sign_extend",
            Booleans::LowBit => "isd.any_extend",
        };
        self.resize(value, ty.element().ok_or_else(|| self.malformed())?, extension)
    }

    /// A wide boolean as one bit, and whether it is written as the target requires.
    fn narrow_boolean(&mut self, value: NodeId) -> Outcome<(NodeId, Option<NodeId>)> {
        let (ty, bit) = (self.graph.type_of(value), self.resize(value, Scalar::Int(1), "")?);
        let mode = match self.booleans(&ty, false) {
            _ if bit == value => return Ok((bit, None)),
            Booleans::One if self.is_zero_or_one(value) => return Ok((bit, None)),
            Booleans::LowBit => return Ok((bit, None)),
            Booleans::One => "one",
            Booleans::AllOnes => "all-ones",
        };
        Ok((bit, Some(self.apply("isd.is-boolean", &[mode], &[value], self.graph.type_of(bit))?)))
    }

    /// Whether its form says so, as that of a condition does once its type is legal.
    fn is_zero_or_one(&self, value: NodeId) -> bool {
        let Node { op: Op::Encoded(operation), operands, .. } = &self.graph.nodes[value] else { return false };
        match (operation.name.as_str(), &operands[..]) {
            ("llvm.zext", &[bit]) => self.element_of(bit) == Scalar::Int(1),
            ("llvm.and", &[_, mask]) => matches!(&self.graph.nodes[mask].op, Op::Constant(bits) if bits.is_one()),
            _ => false,
        }
    }

    /// An assertion about a register is a fact about the block's inputs. Any other may be about a poison value.
    fn is_about_register(&self, mut at: Id) -> bool {
        loop {
            let node = &self.dag.nodes[at];
            match (node.opcode, node.operands.first()) {
                ("CopyFromReg", _) => return true,
                (opcode, Some(operand)) if opcode.starts_with("Assert") || matches!(opcode, "truncate" | "bitcast") => {
                    at = operand.node
                }
                _ => return false,
            }
        }
    }

    /// An input that is asserted to be an extension, in a form that lockstep sees through. It means the same as the
    /// assertion only because the input is never poison.
    fn extended_input(&mut self, assertion: &Definition, value: NodeId, numbers: &[i128]) -> Outcome<Option<NodeId>> {
        let (flag, extension) = match assertion.name {
            "isd.AssertZext" => ("nuw", "llvm.zext"),
            "isd.AssertSext" => ("nsw", "llvm.sext"),
            _ => return Ok(None),
        };
        let Node { op: Op::Input(Input { may_be_poison: false, may_be_undef: false, .. }), ty, .. } =
            self.graph.nodes[value].clone()
        else {
            return Ok(None);
        };
        let is_narrower = |&bits: &u32| matches!(ty, Type::Scalar(Scalar::Int(width)) if (1..width).contains(&bits));
        let Some(bits) = numbers.first().and_then(|&bits| bits.try_into().ok()).filter(is_narrower) else {
            return Ok(None);
        };
        let narrow = self.apply("llvm.trunc", &[flag], &[value], Type::int(bits))?;
        let narrow = self.apply("llvm.attribute.noundef", &[], &[narrow], Type::int(bits))?;
        self.apply(extension, &[], &[narrow], ty).map(Some)
    }

    /// The number that an operand stands for: a constant without its sign, or the width of a type's lanes.
    fn as_number(&self, operand: Use) -> Option<i128> {
        let node = &self.dag.nodes[operand.node];
        if node.opcode == "ValueType" {
            return Some(value_type(node.details.trim_start_matches(':'), 1)?.element()?.width().into());
        }
        let width = self.width_of(self.value(operand)?);
        Some(self.dag.number(operand)? & (i128::MAX >> 127u32.checked_sub(width)?))
    }

    pub(super) fn definition(&self) -> Option<&'static Definition> {
        Library::get().operation(&operation_name(self.opcode()).replace("STRICT_", ""))
    }

    /// Splits the node's values and types into the `numbers` of `definition` and its operands.
    pub(super) fn arguments_for(&self, definition: &Definition, mut uses: Vec<Use>) -> Option<(Vec<i128>, Vec<Use>)> {
        uses.extend(self.node().operands.iter().filter(|&&operand| self.dag.opcode_of(operand) == "ValueType"));
        let numbers = match definition.place_of_numbers(uses.len()) {
            none if none.is_empty() => self.node().bracketed().parse().into_iter().collect(),
            place => uses.drain(place).map(|operand| self.as_number(operand)).collect::<Option<_>>()?,
        };
        Some((numbers, uses))
    }

    /// The current node as its definition gives it, unless it has none that fits.
    pub(super) fn encoded(&mut self, types: Vec<Type>) -> Outcome<Option<Vec<NodeId>>> {
        let Some(definition) = self.definition().filter(|it| it.accesses().is_empty()) else { return Ok(None) };
        let Some((numbers, uses)) = self.arguments_for(definition, self.value_uses()) else { return Ok(None) };
        let (node, Some(patterns)) = (self.node(), definition.patterns(uses.len())) else { return Ok(None) };
        let (mut operands, mut conformities) = (Vec::new(), Vec::new());
        for (operand, pattern) in uses.into_iter().zip(patterns) {
            let Some(value) = self.value(operand) else { return Ok(None) };
            let (value, conforms) = if pattern.is_boolean() { self.narrow_boolean(value)? } else { (value, None) };
            conformities.extend(conforms);
            // The arm that a select does not choose may be anything. In a sum or a product, the sign of a zero can
            // only reach a result that is zero too.
            let is_arithmetic = matches!(self.opcode(), "fadd" | "fsub" | "fmul" | "fma");
            operands.push(if definition.name == "llvm.select" { value } else { self.assuming(value, !is_arithmetic)? });
        }
        let mut flags = self.modes();
        flags.extend(node.flags.iter().filter(|flag| definition.flags.contains(flag)));
        let is_fact = definition.accepts_flag("of-register") && self.is_about_register(self.id);
        if is_fact && let Some(value) = self.extended_input(definition, operands[0], &numbers)? {
            return Ok(Some(vec![value]));
        }
        flags.extend(is_fact.then_some("of-register"));
        let narrowed = |(ty, pattern): (&Type, &Pattern)| {
            if pattern.is_boolean() { ty.with_element(Scalar::Int(1)) } else { ty.clone() }
        };
        let own_types: Vec<_> = types.iter().zip(&definition.results).map(narrowed).collect();
        let (operation, ty) =
            (Operation { numbers, ..Operation::with_flags(definition.name, &flags) }, one_type(&own_types));
        if own_types.len() != types.len() || !flags.iter().all(|flag| definition.accepts_flag(flag)) {
            return Ok(None);
        }
        let applied = match self.graph.apply(operation, operands, ty) {
            Err(Failure::Invalid(_)) => return Ok(None),
            applied => applied?,
        };
        self.read_flags.extend(flags);
        let mut results = Vec::new();
        for (value, ty) in self.graph.results(applied).into_iter().zip(types) {
            let mut value = self.widen_boolean(value, ty.clone(), false)?;
            for &conforms in &conformities {
                let anything = self.graph.leaf(Op::Undef, ty.clone());
                value = self.select(conforms, value, anything)?;
            }
            results.push(self.finish_float(value)?);
        }
        Ok(Some(results))
    }
}
