//! Calls of the C library, as far as LLVM knows what they do.

use super::calls::Site;
use super::{Lowering, Outcome, allocators, attributes};
use crate::builder::Builder;
use crate::graph::{FnAttr, Node, NodeId, Op, Operation, Scalar, Scan, Type};

use crate::read::c_library::{Accuracy, BuiltinKind, CallChanges, Function, Meaning, Precision, Variant};
use crate::read::llvm::Unit;
use crate::read::llvm::syntax::Instruction;

/// How the many forms of `operator new` and `operator delete` start, in Itanium's mangling and in Microsoft's.
const NEW_AND_DELETE: &[&str] =
    &["_Znw", "_Zna", "_Zdl", "_Zda", "??2@", "??3@", "??_U@", "??_V@", "__size_returning_new"];

/// The function that LLVM takes `name` for, or for a variant of.
pub(super) fn builtin(name: &str) -> Option<Function> {
    Function::or_variant(name)
        .filter(|it| it.row.llvm != BuiltinKind::NotBuiltin && it.precision != Precision::Float128)
}

pub(super) fn builtin_kind(name: &str) -> BuiltinKind {
    match NEW_AND_DELETE.iter().any(|start| name.starts_with(start)) {
        true => BuiltinKind::Known,
        false => builtin(name).map_or(BuiltinKind::NotBuiltin, |function| function.row.llvm),
    }
}

/// The function, if its calls can be encoded, and how.
pub(super) fn encoded(name: &str) -> Option<(Function, Meaning)> {
    builtin(name).filter(|it| it.variant == Variant::Plain).and_then(|it| Some((it, it.row.meaning?)))
}

pub fn library_call_changes(units: [&Unit; 2], functions: [&str; 2]) -> CallChanges {
    CallChanges::between([0, 1].map(|side| {
        let blocks = units[side].module.function(functions[side]).into_iter().flat_map(|function| &function.blocks);
        let callees = blocks.flat_map(|block| &block.instructions).filter_map(Instruction::callee_name);
        callees.filter(|name| builtin_kind(name) != BuiltinKind::NotBuiltin)
    }))
}

impl<'a> Lowering<'_, 'a> {
    /// None also if the call does not have the function's types.
    fn encoded_callee(&self, name: &str, site: &Site) -> Option<(Function, Meaning)> {
        let (function, meaning) = encoded(name)?;
        let types: Vec<_> = site.arguments.iter().map(|&argument| self.graph.type_of(argument)).collect();
        function.row.signature.fits(function.precision, &types, &site.result).then_some((function, meaning))
    }

    /// A scan stays a call, which the prover follows only where it has to.
    pub(super) fn scan(&self, name: &str, site: &Site) -> Option<Scan> {
        let (_, Meaning::Scan(scan)) = self.encoded_callee(name, site)? else { return None };
        let gives_number = matches!(scan, Scan::Length | Scan::Compare { .. });
        (gives_number || self.graph.type_of(site.arguments[0]) == site.result).then_some(scan)
    }

    /// None if the call is not one whose meaning is encoded.
    pub(super) fn library_call(&mut self, name: &str, site: &Site<'_, 'a>) -> Outcome<Option<NodeId>> {
        if let Some(result) = self.output_call(name, site)? {
            return Ok(Some(result));
        }
        let Some((function, meaning)) = self.encoded_callee(name, site) else { return Ok(None) };
        let writes_nothing = site.fn_attrs().is_superset(FnAttr::NO_WRITES);
        let may_be_folded = !self.context.settings.library_calls.is_empty();
        match (meaning, &site.arguments[..]) {
            (Meaning::Math(accuracy, intrinsic), _) => {
                let leaves_errno =
                    accuracy == Accuracy::Exact || writes_nothing || may_be_folded && self.can_fold(function, site);
                let is_intrinsic = leaves_errno && !site.attributes.is_strict;
                if is_intrinsic { self.computation(&function.spell(intrinsic), site) } else { Ok(None) }
            }
            (Meaning::Abs, &[x]) if self.graph.type_of(x) == site.result => {
                let least_is_poison = self.graph.always();
                self.graph.apply_alike("llvm.abs", vec![x, least_is_poison]).map(Some)
            }
            (Meaning::Operation(operation), _) if function.row.llvm == BuiltinKind::Known => {
                let operation = Operation::named(&function.spell(operation));
                self.accesses_of(site).apply(operation, site.arguments.clone(), site.result.clone())
            }
            _ if writes_nothing => Ok(None),
            (Meaning::Heap(family), _) => {
                allocators::standard_allocator(function, family, site, &self.frame, &mut self.graph)
            }
            (Meaning::Fwrite, &[_, size, count, _]) => {
                let is_idle = [size, count].iter().any(|&factor| self.graph.as_constant(factor) == Some(0));
                Ok(is_idle.then(|| self.graph.constant(site.result.clone(), 0)))
            }
            _ if may_be_folded => self.folded_call(function, meaning, site),
            _ => Ok(None),
        }
    }

    /// Whether the operands are constants at which this math function does not set `errno`.
    fn can_fold(&self, function: Function, site: &Site) -> bool {
        let Type::Scalar(Scalar::Float(format)) = site.result else { return false };
        let constant = |&argument: &NodeId| match &self.graph.nodes[argument] {
            Node { op: Op::Constant(bits), ty, .. } if *ty == site.result => Some(bits),
            _ => None,
        };
        let constants: Option<Vec<_>> = site.arguments.iter().map(constant).collect();
        constants.is_some_and(|constants| crate::libm::fold(function.stem, format, &constants).is_some())
    }
}

/// What `tail` promises of a scan.
pub(super) fn keep_scan_off_stack(scan: Scan, site: &Site, graph: &mut Builder) -> Outcome<()> {
    let limit = site.arguments.get(if scan == Scan::Length { 1 } else { 2 });
    let length = limit.copied().unwrap_or_else(|| graph.always());
    let pointers = &site.arguments[..if matches!(scan, Scan::Compare { .. }) { 2 } else { 1 }];
    pointers.iter().try_for_each(|&pointer| attributes::require_off_stack(graph, pointer, length))
}
