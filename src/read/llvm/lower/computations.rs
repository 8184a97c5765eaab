//! Intrinsics that compute a value from their operands alone.

use super::calls::Site;
use super::intrinsics::x86_name;
use super::opaque::Opaque;
use super::{Lowering, Outcome, constrained, floats};
use crate::graph::{FastMathFlag, NodeId, Op, Operation, Scalar, Type};
use crate::read::c_library::{Accuracy, Function, Meaning, Precision};
use crate::read::llvm::parse::is_opcode;
use crate::read::llvm::syntax::Type as Written;
use crate::verdict::FloatAssumption;

/// These move bits and never round.
const EXACT_ON_BITS: &[&str] = &["llvm.fabs", "llvm.copysign", "llvm.is.fpclass", "llvm.arithmetic.fence"];

impl<'a> Lowering<'_, 'a> {
    /// An intrinsic that computes a value from its operands alone.
    pub(super) fn computation(&mut self, name: &str, site: &Site<'_, 'a>) -> Outcome<Option<NodeId>> {
        let (ty, mut arguments) = (site.result.clone(), site.arguments.clone());
        let (name, is_constrained) = name
            .strip_prefix("llvm.experimental.constrained.")
            .map_or((name.into(), false), |rest| (format!("llvm.{rest}"), true));
        let mut operation = Operation::named(&x86_name(&name).unwrap_or_else(|| name.clone()));
        match &name["llvm.".len()..] {
            "trunc" => operation.name = "llvm.roundtowardzero".into(),
            "ctlz" | "cttz" if arguments.len() == 1 => arguments.push(self.graph.integer(1, 0)),
            "minnum" | "maxnum" | "vector.reduce.fmin" | "vector.reduce.fmax"
                if !self.context.settings.release.minnum_orders_zeros() =>
            {
                operation.flags.push("either-zero".into())
            }
            "vector.insert" | "vector.extract" => self.scale_start(&mut arguments, site)?,
            // Either may then give anything near the true power.
            "powi"
                if site.flags.rewrite_flags.contains(FastMathFlag::ApproxFunc)
                    && !is_constrained
                    && self.has_exact_exponent(site) =>
            {
                let Some(format @ Scalar::Float(_)) = ty.element() else { return Ok(None) };
                arguments[1] =
                    self.graph.apply(Operation::named("llvm.sitofp"), vec![arguments[1]], Type::Scalar(format))?;
                arguments[1] = self.graph.emit(Op::Join, vec![arguments[1]; ty.lane_count()], ty.clone());
                operation.name = "llvm.pow".into();
            }
            "fcmps" => operation.name = "llvm.fcmp".into(),
            short
                if !is_constrained
                    && (is_opcode(short)
                        || short.starts_with("attribute.")
                        || short.starts_with("constrained.")
                        || short.contains('-')) =>
            {
                return Ok(None);
            }
            _ => {}
        }
        let math = Function::named(&name["llvm.".len()..]).filter(|it| it.precision == Precision::Double);
        let is_inexact = name == "llvm.powi"
            || math.is_some_and(|it| matches!(it.row.meaning, Some(Meaning::Math(Accuracy::Inexact, _))));
        let exceptions = if is_constrained {
            constrained::read_constraints(&mut operation, &mut arguments, site, &mut self.graph)?
        } else {
            None
        };
        if is_constrained && exceptions.is_none() {
            return Ok(None);
        }
        let types: Vec<_> = arguments.iter().map(|&argument| self.graph.type_of(argument)).collect();
        let fits = self.graph.definition(&operation, &arguments, &ty).is_ok_and(|it| !it.is_composite());
        if !fits && !is_inexact || is_inexact && is_constrained {
            return Ok(None);
        }
        if fits && is_inexact {
            self.graph.assume(FloatAssumption::MathLibrary);
        }
        let has_floats = types.iter().chain([&ty]).any(|ty| matches!(ty.element(), Some(Scalar::Float(_))));
        let is_exact = EXACT_ON_BITS.contains(&&*name);
        if !has_floats && !site.flags.is_empty() {
            return Ok(None);
        } else if has_floats && !is_exact {
            self.frame.attributes.subnormals.require_ieee(self.graph.span)?;
        }
        let (flags, graph) = (site.flags.clone().without(false, is_exact), &mut self.graph);
        let arguments = floats::operands(arguments, &flags, graph)?;
        let result = match exceptions {
            _ if !fits => Opaque::pure(&format!("`{name}`")).emit(arguments, ty, graph),
            None => graph.apply(operation, arguments, ty)?,
            Some(exceptions) => {
                let result = graph.apply(operation, arguments.clone(), ty)?;
                constrained::raise(&name["llvm.".len()..], exceptions, arguments, result, graph)?
            }
        };
        floats::result(result, &flags, graph).map(Some)
    }

    /// Whether the result's format holds the exponent of a `powi`. Rounding it could change its parity.
    fn has_exact_exponent(&self, site: &Site) -> bool {
        let (&[_, exponent], Some(Scalar::Float(format))) = (&site.arguments[..], site.result.element()) else {
            return false;
        };
        let node = &self.graph.nodes[exponent];
        let digits = match (&node.op, &node.ty) {
            (Op::Constant(bits), Type::Scalar(Scalar::Int(width))) => width - bits.abs().leading_zeros(),
            (_, Type::Scalar(Scalar::Int(width))) => width - 1,
            _ => return false,
        };
        digits <= format.fraction_bits() + 1
    }

    /// The start of a scalable part is counted in units of `vscale` lanes.
    fn scale_start(&mut self, arguments: &mut [NodeId], site: &Site<'_, 'a>) -> Outcome<()> {
        let part = if arguments.len() == 3 {
            Some(&site.it.operands[1].ty)
        } else {
            site.it.ty.as_ref().map(Written::call_result)
        };
        if let (Some(Written::Vector { scalable: true, .. }), Some(start)) = (part, arguments.last_mut()) {
            let scale = self.graph.integer(64, self.context.vscale().into());
            *start = self.graph.apply_alike("llvm.mul", vec![*start, scale])?;
        }
        Ok(())
    }
}
