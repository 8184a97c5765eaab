//! Whether a function plainly keeps the promise of `noalias` on its result.

use super::attributes::has;
use crate::read::llvm::Unit;
use crate::read::llvm::syntax::{Function, Instruction, Value, ValueKind};
use rustc_hash::{FxHashMap, FxHashSet};

fn local<'v>(value: &'v Value) -> Option<&'v str> {
    if let ValueKind::Local(name) = &value.kind { Some(name) } else { None }
}

/// The operands whose objects the result may point into.
fn sources<'i, 'a>(it: &'i Instruction<'a>) -> &'i [Value<'a>] {
    match it.opcode {
        "phi" => &it.operands[..],
        "select" => it.operands.get(1..).unwrap_or_default(),
        "getelementptr" => it.operands.get(..1).unwrap_or_default(),
        _ => &[],
    }
}

impl<'a> Unit<'a> {
    /// Each result is null or comes from a call with the same promise, and no copy of one is kept.
    pub(super) fn gives_fresh_result(&self, function: &Function<'a>) -> bool {
        let all = || function.blocks.iter().flat_map(|block| &block.instructions);
        let defined: FxHashMap<_, _> = all().filter_map(|it| Some((&**it.name.as_ref()?, it))).collect();
        let mut pending: Vec<_> = all().filter(|it| it.opcode == "ret").flat_map(|it| &it.operands).collect();
        let mut fresh = FxHashSet::default();
        while let Some(value) = pending.pop() {
            match local(value).map(|name| (name, defined.get(name))) {
                None if matches!(value.kind, ValueKind::Zero | ValueKind::Poison) => {}
                Some((name, _)) if !fresh.insert(name) => {}
                Some((_, Some(it))) if !sources(it).is_empty() => pending.extend(sources(it)),
                Some((_, Some(it))) if self.allocates(it) => {}
                _ => return false,
            }
        }
        let is_fresh = |fresh: &FxHashSet<&str>, value| local(value).is_some_and(|name| fresh.contains(name));
        while let derived = all().filter(|it| sources(it).iter().any(|value| is_fresh(&fresh, value)))
            && let new = Vec::from_iter(derived.filter_map(|it| it.name.as_deref()).filter(|it| !fresh.contains(it)))
            && !new.is_empty()
        {
            fresh.extend(new);
        }
        all().all(|it| {
            let bundled = it.call.iter().flat_map(|call| &call.bundles).flat_map(|(_, values)| values);
            let mut operands = it.operands.iter().enumerate();
            operands.all(|(at, value)| !is_fresh(&fresh, value) || self.keeps_no_copy(it, at))
                && !bundled.into_iter().any(|it| is_fresh(&fresh, it))
        })
    }

    fn allocates(&self, it: &Instruction<'a>) -> bool {
        let callee = it.callee_name().and_then(|name| self.module.function(name));
        it.call.iter().map(|call| &call.leading).chain(callee.map(|it| &it.leading)).any(|list| has(list, "noalias"))
    }

    fn keeps_no_copy(&self, it: &Instruction<'a>, at: usize) -> bool {
        match (it.opcode, &it.call) {
            ("ret" | "phi" | "select" | "getelementptr" | "icmp", _) => true,
            ("load" | "store", _) => at + 1 == it.operands.len() && it.flags.is_empty(),
            (_, Some(call)) => {
                let callee = it.callee_name().and_then(|name| self.module.function(name));
                let declared = callee.and_then(|it| it.parameters.get(at)).map(|it| &it.attributes);
                let mut all = declared.into_iter().chain(call.argument_attributes.get(at)).flatten();
                all.any(|it| it.name == "nocapture" || it.name == "captures" && it.args == ["none"])
            }
            _ => false,
        }
    }
}
