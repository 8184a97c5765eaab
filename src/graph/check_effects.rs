//! Whether effects and globals have the operands and sizes that later stages rely on. The readers of compilers'
//! dialects make only such ones; a `.graph` file can spell any.

use super::{Access, Aliasing, Call, Callee, Effect, Flat, Global, Graph, Node, NodeId, Op, Scalar, Scan, Type};
use crate::source::{Diagnostic, Span};

const MAX_ACCESS_SIZE: u64 = 1 << 20;

fn is_pointer(ty: &Type) -> bool {
    matches!(ty, Type::Scalar(Scalar::Pointer(_)))
}

fn is_integer(ty: &Type) -> bool {
    matches!(ty, Type::Scalar(Scalar::Int(_)))
}

fn is_sound(aliasing: &Aliasing) -> bool {
    aliasing.tag.as_ref().is_none_or(|tag| tag.accessed < tag.path.len()) && aliasing.lane_size != Some(0)
}

fn moves(access: &Access, value: &Type) -> bool {
    let lanes = access.fields.iter().map(|(_, ty)| ty.lane_count()).sum::<usize>();
    let is_inside = |(offset, ty): &(u64, Type)| {
        ty.lane_count() > 0 && ty.stored_size().is_some_and(|size| offset.saturating_add(size) <= access.size)
    };
    lanes == value.lane_count()
        && access.fields.iter().flat_map(|(_, ty)| ty.lanes()).eq(value.lanes())
        && access.fields.iter().all(is_inside)
        && access.size <= MAX_ACCESS_SIZE
        && access.alignment.is_power_of_two()
        && is_sound(&access.aliasing)
}

fn call_fits(call: &Call, operands: &[&Type], result: &Type) -> bool {
    let arguments = match (&call.callee, operands) {
        (Callee::Pointer, [callee, arguments @ ..]) if is_pointer(callee) => arguments,
        (Callee::Pointer, _) => return false,
        (Callee::Opaque { .. }, arguments) => arguments,
    };
    let (pointers, integers) = match call.scan {
        None => return true,
        Some(Scan::Length) => (1, 0..=1),
        Some(Scan::Compare { .. }) => (2, 0..=1),
        Some(Scan::FindBackwards) => (1, 2..=2),
        Some(Scan::Find { .. } | Scan::FindLast) => (1, 1..=2),
    };
    let gives_number = matches!(call.scan, Some(Scan::Length | Scan::Compare { .. }));
    arguments.split_at_checked(pointers).is_some_and(|(first, rest)| {
        first.iter().all(|ty| is_pointer(ty)) && rest.iter().all(|ty| is_integer(ty)) && integers.contains(&rest.len())
    }) && if gives_number { is_integer(result) } else { *result == *arguments[0] }
}

fn flat_fits(flat: &Flat, operands: &[&Type], result: &Type) -> bool {
    let (access, address, when, bytes) = match (flat, operands) {
        (Flat::Load(access), [address, when]) => (access, address, when, result),
        (Flat::Store(access), [address, when, bytes]) if result.lane_count() == 0 => (access, address, when, *bytes),
        (Flat::Event { .. }, _) => return true,
        (Flat::Output(_), [_]) | (Flat::Claim(_), _) | (Flat::Past(_), []) => return result.lane_count() == 0,
        (Flat::Limit(_), [holds]) => return **holds == Type::BOOL && result.lane_count() == 0,
        (Flat::Lifetime(_), [address]) => return is_integer(address) && result.lane_count() == 0,
        _ => return false,
    };
    is_integer(address)
        && **when == Type::BOOL
        && *bytes == Type::Vector(access.size, Scalar::Int(8))
        && access.alignment.is_power_of_two()
}

fn fits(effect: &Effect, operands: &[&Type], result: &Type) -> bool {
    let is_flag = |ty: &Type| *ty == Type::BOOL;
    match (effect, operands) {
        (Effect::Allocate(it), [size]) => is_integer(size) && is_pointer(result) && it.alignment.is_power_of_two(),
        (Effect::StackSave, []) => is_pointer(result),
        (Effect::Load(access), [p, when]) => is_pointer(p) && is_flag(when) && moves(access, result),
        (Effect::Call(call), _) => call_fits(call, operands, result),
        (Effect::Flat(flat), _) => flat_fits(flat, operands, result),
        (Effect::Unwound, []) => is_flag(result),
        (Effect::Exception, []) => true,
        (Effect::FastMath(_), [value]) => *value == result,
        _ if result.lane_count() > 0 => false,
        (Effect::Store(access), [p, when, value]) => is_pointer(p) && is_flag(when) && moves(access, value),
        (Effect::Free, [p, when]) => is_pointer(p) && is_flag(when),
        (Effect::Realloc, [from, to]) => is_pointer(from) && from == to,
        (Effect::Fill(aliasing), [p, byte, length]) => {
            is_pointer(p) && **byte == Type::int(8) && is_integer(length) && is_sound(aliasing)
        }
        (Effect::Copy { aliasing, .. }, [to, from, length]) => {
            is_pointer(to) && is_pointer(from) && is_integer(length) && is_sound(aliasing)
        }
        (Effect::Lifetime { .. } | Effect::Clobber { .. } | Effect::StackRestore, [p]) => is_pointer(p),
        (Effect::Initialises { .. }, pointers @ [_, ..]) => pointers.iter().all(|p| is_pointer(p)),
        (Effect::AllocatorArgument { .. }, [p, Type::Scalar(_)]) => is_pointer(p),
        (Effect::Dereferenceable { .. }, [p, length]) => is_pointer(p) && is_integer(length),
        (Effect::NewScope(_), []) => true,
        _ => false,
    }
}

impl Graph {
    pub fn check_effects(&self) -> Result<(), Diagnostic> {
        let is_flat = |node: &Node| matches!(node.op, Op::Effect(Effect::Flat(_)));
        for node in &self.nodes {
            let operands: Vec<_> = node.operands.iter().map(|&operand| &self.nodes[operand].ty).collect();
            if matches!(&node.op, Op::Effect(effect) if !fits(effect, &operands, &node.ty)) {
                let given: Vec<_> = operands.iter().map(ToString::to_string).collect();
                return Err(Diagnostic::new(
                    node.span,
                    format!("this cannot take ({}) and give {}", given.join(", "), node.ty),
                ));
            }
            if is_flat(node) && self.blocks.len() > 1 {
                return Err(Diagnostic::new(node.span, "this effect is for a graph of one block"));
            }
        }
        let (homes, start) = (self.homes(), self.blocks.first().map_or_else(Span::default, |block| block.exit_span));
        let is_sound = |global: &Global| {
            let is_inside = |&(offset, part): &(u64, NodeId)| {
                let size = self.nodes[part].ty.stored_size().map(|size| offset.saturating_add(size));
                homes[part].is_none() && !self.reads_input(part) && size.is_some() && size <= global.size
            };
            global.alignment.is_power_of_two() && global.contents.iter().flatten().all(is_inside)
        };
        if let Some(global) = self.globals.iter().find(|global| !is_sound(global)) {
            return Err(Diagnostic::new(
                start,
                format!("`{}` has an alignment or contents that it cannot have", global.name),
            ));
        }
        match self.pointees.iter().all(|pointee| pointee.byval.is_none_or(|(_, alignment)| alignment.is_power_of_two()))
        {
            true => Ok(()),
            false => Err(Diagnostic::new(start, "the alignment of an argument must be a power of two")),
        }
    }

    fn reads_input(&self, node: NodeId) -> bool {
        let (mut pending, mut seen) = (vec![node], rustc_hash::FxHashSet::default());
        while let Some(node) = pending.pop() {
            if matches!(self.nodes[node].op, Op::Input(_)) {
                return true;
            }
            pending.extend(self.nodes[node].operands.iter().filter(|&&operand| seen.insert(operand)));
        }
        false
    }
}
