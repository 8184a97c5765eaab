//! The C library, as far as LLVM knows what it does.

use super::calls::Site;
use super::computations::INEXACT;
pub(super) use super::library_names::{BuiltinKind, builtin_kind};
use super::library_names::{EXACT_MATH, MATH_WITH_ERRNO, math_name};
use super::{Lowering, Outcome};
use crate::float_format::FloatFormat;
use crate::graph::{FnAttr, Node, NodeId, Op, Operation, Scalar, Scan, Type};
use crate::read::llvm::Unit;
use crate::read::llvm::syntax::Instruction;

/// The functions of the C library that a function calls, each as often as it does.
pub fn library_calls<'u>(unit: &'u Unit, function: &str) -> Vec<&'u str> {
    let blocks = unit.module.function(function).into_iter().flat_map(|function| &function.blocks);
    let mut names: Vec<_> = blocks.flat_map(|block| &block.instructions).filter_map(Instruction::callee_name).collect();
    names.retain(|name| builtin_kind(name) != BuiltinKind::NotBuiltin);
    names.sort_unstable();
    names
}

/// The parameters and the result as one letter each: `p` for a pointer, `i` for an integer, `v` for nothing.
fn letters(types: impl Iterator<Item = Type>) -> String {
    let letter = |ty: Type| match ty {
        Type::Scalar(Scalar::Pointer(_)) => 'p',
        Type::Scalar(Scalar::Int(8..)) => 'i',
        _ if ty.lane_count() == 0 => 'v',
        _ => '?',
    };
    types.map(letter).collect()
}

impl<'a> Lowering<'_, 'a> {
    fn letters(&self, site: &Site) -> String {
        letters(site.arguments.iter().map(|&argument| self.graph.type_of(argument)).chain([site.result.clone()]))
    }

    pub(super) fn scan(&self, name: &str, site: &Site) -> Option<Scan> {
        Some(match (name, &*self.letters(site)) {
            ("strlen", "pi") | ("strnlen", "pii") => Scan::Length,
            ("memcmp" | "bcmp" | "strncmp", "ppii") | ("strcmp", "ppi") => {
                Scan::Compare { stops_at_zero: name.starts_with("str"), is_ordered: name != "bcmp" }
            }
            ("memchr", "piip") | ("strchr", "pip") if self.graph.type_of(site.arguments[0]) == site.result => {
                Scan::Find { stops_at_zero: name == "strchr" }
            }
            ("memrchr", "piip") if self.graph.type_of(site.arguments[0]) == site.result => Scan::FindBackwards,
            ("strrchr", "pip") if self.graph.type_of(site.arguments[0]) == site.result => Scan::FindLast,
            _ => return None,
        })
    }

    /// What `tail` promises of a scan.
    pub(super) fn keep_scan_off_stack(&mut self, scan: Scan, site: &Site) -> Outcome<()> {
        let limit = site.arguments.get(if scan == Scan::Length { 1 } else { 2 });
        let length = limit.copied().unwrap_or_else(|| self.graph.always());
        for &pointer in &site.arguments[..if matches!(scan, Scan::Compare { .. }) { 2 } else { 1 }] {
            self.graph.apply(Operation::named("llvm.attribute.off-stack"), vec![pointer, length], Type::void())?;
        }
        Ok(())
    }

    /// None if the function is not one whose meaning is encoded, or is declared with other types.
    pub(super) fn library_call(&mut self, name: &str, site: &Site<'_, 'a>) -> Outcome<Option<NodeId>> {
        let writes_nothing = site.promised().is_superset(FnAttr::NO_WRITES);
        let is_harmless = |math: &&str| writes_nothing || self.settings.folds_library && self.can_fold(math, site);
        let without_errno = || math_name(name, MATH_WITH_ERRNO).or(math_name(name, INEXACT)).filter(is_harmless);
        let fits = |math: &&str| match (&name[math.len()..], site.result.element()) {
            ("", Some(Scalar::Float(FloatFormat::Double))) | ("f", Some(Scalar::Float(FloatFormat::Single))) => true,
            (suffix, element) => {
                suffix == "l" && matches!(element, Some(Scalar::Float(FloatFormat::Double | FloatFormat::Quad)))
            }
        };
        if let Some(math) =
            math_name(name, EXACT_MATH).or_else(without_errno).filter(fits).filter(|_| !site.attributes.is_strict)
        {
            // C leaves open which of two zeros `fmin` and `fmax` give.
            let intrinsic = match math {
                "fmin" | "fmax" => format!("llvm.libm.{math}"),
                _ => format!("llvm.{math}"),
            };
            return self.computation(&intrinsic, site);
        }
        Ok(Some(match (name, &*self.letters(site), &site.arguments[..]) {
            ("abs" | "labs" | "llabs", "ii", &[x]) if self.graph.type_of(x) == site.result => {
                let least_is_poison = self.graph.always();
                self.graph.apply_alike("llvm.abs", vec![x, least_is_poison])?
            }
            ("ffs" | "ffsl" | "ffsll" | "isdigit" | "isascii" | "toascii", "ii", &[x]) => {
                let name = if name.starts_with("ffs") { "ffs" } else { name };
                self.graph.apply(Operation::named(&format!("llvm.libc.{name}")), vec![x], site.result.clone())?
            }
            _ if writes_nothing => return Ok(None),
            ("memcpy" | "memmove", "ppip", &[to, from, length]) | ("memset", "piip", &[to, from, length])
                if self.graph.type_of(to) == site.result =>
            {
                self.block_operation(name, [to, from, length], site).map(|_| to)?
            }
            ("fwrite", "piipi", &[_, size, count, _])
                if [size, count].iter().any(|&factor| self.uniform_constant(factor) == Some(0)) =>
            {
                self.integer(site.result.lanes()[0].width(), 0)
            }
            ("bzero", "piv", &[to, length]) => {
                let zero = self.integer(8, 0);
                self.block_operation("memset", [to, zero, length], site)?
            }
            (_, letters, _) if let Some(result) = self.standard_allocator(name, letters, site)? => result,
            (_, letters, _) if self.settings.folds_library => return self.string_call(name, letters, site),
            _ => return Ok(None),
        }))
    }

    /// Whether the operands are constants at which this math function does not set `errno`.
    fn can_fold(&self, math: &str, site: &Site) -> bool {
        let Type::Scalar(Scalar::Float(format)) = site.result else { return false };
        let constant = |&argument: &NodeId| match &self.graph.nodes[argument] {
            Node { op: Op::Constant(bits), ty, .. } if *ty == site.result => Some(bits),
            _ => None,
        };
        let constants: Option<Vec<_>> = site.arguments.iter().map(constant).collect();
        constants.is_some_and(|constants| crate::libm::fold(math, format, &constants).is_some())
    }
}
