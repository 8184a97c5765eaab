//! The loads that a step moves from a function into its callers.

use super::{Argument, Contract, Part};
use crate::read::llvm::syntax::{Function, Instruction, Type, Value, ValueKind};
use rustc_hash::FxHashSet;

/// These make a loaded value poison, unless `!noundef` makes that UB.
const POISONING: &[&str] = &["align", "nofpclass", "nonnull", "range"];

pub fn is_plain_load(it: &Instruction) -> bool {
    it.opcode == "load" && it.flags.is_empty() && it.operands.len() == 1
}

/// For `getelementptr i8` with a constant index: the pointer, and the index.
pub fn byte_offset<'i, 'a>(it: &'i Instruction<'a>) -> Option<(&'i Value<'a>, &'a str)> {
    match (it.opcode, &it.ty, &it.operands[..]) {
        (
            "getelementptr",
            Some(Type::Int(8)),
            [base, Value { ty: Type::Int(64), kind: ValueKind::Integer(index), .. }],
        ) => Some((base, index)),
        _ => None,
    }
}

/// For each old parameter that is `Loaded`, the pointer through which `call` has just loaded what it passes.
pub fn pointers_loaded_for<'a>(
    call: &Instruction<'a>,
    caller: &Function<'a>,
    contract: &Contract<'a>,
) -> Option<Vec<Value<'a>>> {
    // Lines that are the same may share their instruction, and then it must hold at each.
    let mut places = caller.blocks.iter().flat_map(|block| {
        let positions = block.instructions.iter().enumerate().filter(|(_, it)| std::ptr::eq(*it, call));
        positions.map(move |(at, _)| block.instructions.iter().take(at).collect::<Vec<_>>())
    });
    let pointers = |earlier: Vec<&Instruction<'a>>| {
        let writes_nothing = |it: &&Instruction| is_plain_load(it) || it.opcode == "getelementptr";
        let recent: Vec<_> = earlier.into_iter().rev().take_while(writes_nothing).collect();
        let loaded = contract.positions().filter_map(|(argument, at)| match argument {
            Argument::Loaded(parts) => Some(common_base(parts, &call.operands[at], &recent)),
            _ => None,
        });
        loaded.collect::<Option<Vec<_>>>()
    };
    let first = pointers(places.next()?)?;
    places.next().is_none().then_some(first)
}

/// The pointer from which `recent` load each of `passed`, at the offset of its part.
fn common_base<'a>(parts: &[Part<'a>], passed: &[Value<'a>], recent: &[&Instruction<'a>]) -> Option<Value<'a>> {
    let definition = |value: &Value| match &value.kind {
        ValueKind::Local(name) => recent.iter().copied().find(|it| it.name.as_ref() == Some(name)),
        _ => None,
    };
    let base = |(part, value): (&Part<'a>, &Value<'a>)| {
        let load = definition(value).filter(|it| is_plain_load(it) && it.ty.as_ref() == Some(&part.ty))?;
        let has = |kinds: &[&str]| load.metadata.iter().any(|it| kinds.contains(&it.kind));
        let address = load.operands.first().filter(|_| has(&["noundef"]) || !has(POISONING))?;
        let step = match &address.kind {
            ValueKind::Local(_) | ValueKind::Global(_) if part.offset == "0" => return Some(address.clone()),
            ValueKind::Expression(step) => step,
            _ => definition(address)?,
        };
        byte_offset(step).filter(|&(_, offset)| offset == part.offset).map(|(base, _)| base.clone())
    };
    let bases = parts.iter().zip(passed).map(base).collect::<Option<Vec<_>>>()?;
    let is_first = |it: &Value| match (&it.kind, &bases[0].kind) {
        (ValueKind::Local(a), ValueKind::Local(b)) | (ValueKind::Global(a), ValueKind::Global(b)) => a == b,
        _ => false,
    };
    bases.iter().all(is_first).then(|| bases[0].clone())
}

/// The loads through its `Loaded` parameters with which the old function begins, and the steps to their addresses.
/// Each reads the memory as it was at the call.
pub fn certain_loads<'f, 'a>(old: &'f Function<'a>, contract: &Contract) -> Vec<&'f Instruction<'a>> {
    let loaded = old.parameters.iter().zip(&contract.arguments).filter(|(_, it)| matches!(it, Argument::Loaded(_)));
    let mut pointers: FxHashSet<_> = loaded.clone().map(|(parameter, _)| &parameter.name).collect();
    // Nothing writes what is read through these while the function runs.
    let are_frozen = loaded.clone().all(|(parameter, _)| {
        ["noalias", "readonly"].iter().all(|name| parameter.attributes.iter().any(|it| it.name == *name))
    });
    let (mut locals, mut found) = (FxHashSet::default(), Vec::new());
    let is_among = |value: Option<&Value>, names: &FxHashSet<_>| {
        value.is_some_and(|it| matches!(&it.kind, ValueKind::Local(name) if names.iter().any(|own| *own == name)))
    };
    for it in old.blocks.iter().take(1).flat_map(|block| &block.instructions) {
        let is_marker = |name: &str| {
            ["llvm.lifetime.", "llvm.dbg.", "llvm.experimental.noalias."].iter().any(|it| name.starts_with(it))
        };
        match it.opcode {
            "alloca" => locals.extend(&it.name),
            "getelementptr" if byte_offset(it).is_some() && is_among(it.operands.first(), &pointers) => {
                pointers.extend(&it.name);
                found.push(it);
            }
            "load" if is_plain_load(it) => found.extend(is_among(it.operands.first(), &pointers).then_some(it)),
            "store" if it.flags.is_empty() && (are_frozen || is_among(it.operands.last(), &locals)) => {}
            "call" if it.callee_name().is_some_and(is_marker) => {}
            "load" | "store" | "call" | "invoke" | "callbr" | "atomicrmw" | "cmpxchg" | "fence" | "va_arg" => break,
            _ => {}
        }
    }
    found
}
