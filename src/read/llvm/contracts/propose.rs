//! Proposes a contract for a function from its two versions, if the calls that are left in the module allow it.

use super::{
    Argument, BINDING, Contract, Contracts, FORBIDS_POISON, Return, instructions, parameters, pointers_loaded_for,
    values,
};
use crate::read::llvm::Unit;
use crate::read::llvm::callees::new_demands;
use crate::read::llvm::lexer::Name;
use crate::read::llvm::syntax::{Attribute, Function, Instruction, Metadata, Module, Type, Value, ValueKind};
use rustc_hash::{FxHashMap, FxHashSet};

/// What both sides say of a function's symbol.
#[derive(Clone, Copy)]
pub struct Linkage {
    /// The module has every call of it.
    pub is_only_called: bool,
    /// No other body can take its place.
    pub is_exact: bool,
}

/// A call of a function with none of these can only go if it is never reached.
const LETS_CALL_GO: &[&str] = &["memory", "readnone", "readonly", "willreturn"];

const LIMITS_MEMORY: &[&str] = &["argmemonly", "inaccessiblemem_or_argmemonly", "memory"];

/// A call in the new module.
type Call<'m, 'a> = (&'m Function<'a>, &'m Instruction<'a>);

/// `modules` need have only the `candidates`, and the new one also all the callers of those that are only called.
pub fn propose<'a>(modules: [&Module<'a>; 2], candidates: &[(Name<'a>, Linkage)]) -> Contracts<'a> {
    let mut calls: FxHashMap<&str, Vec<Call>> = candidates.iter().map(|(name, _)| (&**name, Vec::new())).collect();
    for caller in modules[1].defined.iter().filter_map(|name| modules[1].function(name)) {
        for it in instructions(caller) {
            it.callee_name().and_then(|name| calls.get_mut(name)).into_iter().for_each(|all| all.push((caller, it)));
        }
    }
    let contract = |(name, linkage): &(Name<'a>, Linkage)| {
        let [old, new] = modules.map(|module| module.function(name).filter(|it| !it.blocks.is_empty()));
        let (versions, calls) = ([old?, new?], &calls[&**name][..]);
        let is_plain = linkage.is_exact && versions.iter().all(|it| !it.signature.variadic);
        let has_all_calls = linkage.is_only_called && calls.iter().all(|(_, call)| Unit::fits(call, versions[1]));
        let contract = match versions[0].signature == versions[1].signature {
            _ if !is_plain => return None,
            true if has_all_calls && let Some(contract) = with_loaded_pointers(versions, calls) => contract,
            true => with_same_signature(versions, calls, has_all_calls, modules)?,
            false if has_all_calls => with_other_signature(versions)?,
            false => return None,
        };
        Some((name.clone(), contract))
    };
    candidates.iter().filter_map(contract).collect()
}

fn with_other_signature<'a>([old, new]: [&Function<'a>; 2]) -> Option<Contract<'a>> {
    let result = match &new.signature.result {
        same if *same == old.signature.result => Return::Kept,
        Type::Void => Return::Dropped,
        _ if !new.leading.iter().all(|it| Unit::is_about_symbol(it.name) || Unit::is_convention(it.name)) => {
            return None;
        }
        _ => {
            let [old, new] = [old, new]
                .map(|it| the_literal(results(it)).filter(|own| own.kind.is_plain() && !results(it).any(is_nothing)));
            Return::Retyped([old?.clone(), new?.clone()])
        }
    };
    let (arguments, signatures) = (parameters::align(old, new)?, [old, new].map(|it| it.signature.clone()));
    let is_lost = |(argument, ty): (&Argument, &Type)| matches!(argument, Argument::Dropped) && names_a_type(ty);
    let is_spelled_out = !arguments.iter().zip(&old.signature.parameters).any(is_lost);
    is_spelled_out.then_some(Contract { arguments, result, signatures, needs_proof: true })
}

/// A pointer that is loaded through a pointer leaves the signature as it was.
fn with_loaded_pointers<'a>([old, new]: [&Function<'a>; 2], calls: &[Call<'_, 'a>]) -> Option<Contract<'a>> {
    let loads = |function| instructions(function).filter(|it| it.opcode == "load").count();
    (!calls.is_empty() && loads(new) < loads(old)).then_some(())?;
    let contract = with_other_signature([old, new]).filter(Contract::loads)?;
    calls.iter().all(|(caller, call)| pointers_loaded_for(call, caller, &contract).is_some()).then_some(contract)
}

/// The new module need not define it.
fn names_a_type(ty: &Type) -> bool {
    match ty {
        Type::Named(_) => true,
        Type::Array(_, element) => names_a_type(element),
        Type::Struct { fields, .. } => fields.iter().any(names_a_type),
        _ => false,
    }
}

fn with_same_signature<'a>(
    [old, new]: [&Function<'a>; 2],
    calls: &[Call<'_, 'a>],
    has_all_calls: bool,
    [before, after]: [&Module<'a>; 2],
) -> Option<Contract<'a>> {
    // A call that limits the callee to the memory of its arguments forbids it to reach that by name.
    let may_limit = |it: &Attribute| match after.attribute_groups.get(it.name) {
        Some(members) => has_any(members, LIMITS_MEMORY),
        None => it.name.starts_with('#') || LIMITS_MEMORY.contains(&it.name),
    };
    let may_be_named = |constant: &&Value| {
        !matches!(constant.kind, ValueKind::Global(_))
            || !calls.iter().any(|(_, it)| it.attributes.iter().any(may_limit))
    };
    let used = [old, new].map(names_used);
    let is_used = |side: usize, at: usize| used[side].contains(&*[old, new][side].parameters[at].name);
    let argument = |at: usize| {
        let passed = calls.iter().filter_map(|(_, call)| call.operands.get(at));
        let is_bound = [old, new].iter().any(|it| has_any(&it.parameters[at].attributes, BINDING));
        if is_bound || is_used(1, at) {
            Argument::Kept
        } else if let Some(constant) =
            the_literal(passed.clone()).filter(|it| has_all_calls && is_used(0, at) && may_be_named(it))
        {
            Argument::Constant(constant.clone())
        } else if let Some(nothing) = passed.clone().next().filter(|_| passed.clone().all(is_nothing))
            && nothing.ty == new.signature.parameters[at]
            && !has_any(&new.parameters[at].attributes, FORBIDS_POISON)
        {
            Argument::Ignored(nothing.clone())
        } else {
            Argument::Kept
        }
    };
    let arguments: Vec<_> = (0..old.parameters.len()).map(argument).collect();
    let always = |function| the_literal(results(function)).filter(|_| !results(function).any(is_nothing));
    let is_unused = |&(caller, call): &Call| {
        call.name.as_ref().is_none_or(|name| !names_used(caller).contains(&**name))
            && !call.call.iter().any(|it| has_any(&it.leading, FORBIDS_POISON))
            && !call.call.iter().flat_map(|it| &it.argument_attributes).any(|it| has_any(it, &["returned"]))
    };
    let lets_call_go =
        |it: &Attribute| match before.attribute_groups.get(it.name).or(after.attribute_groups.get(it.name)) {
            Some(members) => has_any(members, LETS_CALL_GO),
            None => LETS_CALL_GO.contains(&it.name),
        };
    let may_be_dropped = old.attributes.iter().any(lets_call_go);
    let is_withheld = || {
        has_all_calls
            && results(new).next().is_some()
            && results(new).all(is_nothing)
            && !has_any(&new.leading, FORBIDS_POISON)
            && !new.parameters.iter().any(|it| has_any(&it.attributes, &["returned"]))
            && calls.iter().all(is_unused)
    };
    let result = match always(new) {
        // The result may rest on what it newly asks, and only a call that stays is held to that.
        _ if new_demands(old, new).iter().any(|list| !list.is_empty()) && may_be_dropped && always(old).is_none() => {
            Return::Kept
        }
        Some(constant) if constant.kind.is_plain() => Return::Constant(constant.clone()),
        _ if is_withheld() => guess_result(old, new, before, &arguments).map_or(Return::Kept, Return::Withheld),
        _ => Some(constant_fields(new)).filter(|it| !it.is_empty()).map_or(Return::Kept, Return::Fields),
    };
    let needs_proof = arguments.iter().enumerate().any(|(at, it)| matches!(it, Argument::Ignored(_)) && is_used(0, at))
        || match &result {
            Return::Kept => false,
            Return::Constant(constant) => !always(old).is_some_and(|it| is_same_literal(it, constant)),
            Return::Fields(fields) => {
                let olds = constant_fields(old);
                !fields.iter().all(|(at, new)| olds.iter().any(|(own, old)| own == at && is_same_literal(old, new)))
            }
            Return::Withheld(_) | Return::Dropped | Return::Retyped(_) => true,
        };
    let says_something = !matches!(result, Return::Kept) || arguments.iter().any(|it| !matches!(it, Argument::Kept));
    let signatures = [old, new].map(|it| it.signature.clone());
    says_something.then_some(Contract { arguments, result, signatures, needs_proof })
}

fn has_any(attributes: &[Attribute], names: &[&str]) -> bool {
    attributes.iter().any(|it| names.contains(&it.name))
}

/// Debug information uses nothing.
pub fn names_used<'f>(function: &'f Function) -> FxHashSet<&'f str> {
    let name = |value: &'f Value| match &value.kind {
        ValueKind::Local(name) => Some(&**name),
        ValueKind::Metadata(node) if let Metadata::Value(Value { kind: ValueKind::Local(name), .. }) = &**node => {
            Some(&**name)
        }
        _ => None,
    };
    let is_debug = |it: &&Instruction| it.callee_name().is_some_and(|name| name.starts_with("llvm.dbg."));
    instructions(function).filter(|it| !is_debug(it)).flat_map(values).filter_map(name).collect()
}

fn results<'f, 'a>(function: &'f Function<'a>) -> impl Iterator<Item = &'f Value<'a>> {
    function
        .blocks
        .iter()
        .filter_map(|block| block.instructions.last().filter(|it| it.opcode == "ret")?.operands.first())
}

/// The fields that are one literal in every result, if that is a structure of scalars.
fn constant_fields<'a>(function: &Function<'a>) -> Vec<(usize, Value<'a>)> {
    let Type::Struct { fields, .. } = &function.signature.result else { return Vec::new() };
    let is_scalar = |ty: &Type| matches!(ty, Type::Int(_) | Type::Pointer(_) | Type::Float(_));
    let insertions: FxHashMap<_, _> = instructions(function)
        .filter(|it| it.opcode == "insertvalue")
        .filter_map(|it| Some((it.name.as_ref()?, it)))
        .collect();
    let field = |whole, at: usize| {
        let earlier = |whole: &&Value| match &whole.kind {
            ValueKind::Local(name) => insertions.get(name).filter(|it| it.indices != [at as u32])?.operands.first(),
            _ => None,
        };
        match &std::iter::successors(Some(whole), earlier).take(insertions.len() + 1).last()?.kind {
            ValueKind::Local(name) => insertions.get(name).filter(|it| it.indices == [at as u32])?.operands.get(1),
            ValueKind::Elements(elements) => elements.get(at),
            _ => None,
        }
    };
    let constant = |at: usize| {
        let all =
            results(function).map(|whole| field(whole, at).filter(|it| !is_nothing(it))).collect::<Option<Vec<_>>>()?;
        the_literal(all.into_iter()).filter(|it| it.kind.is_plain() && it.ty == fields[at]).map(|it| (at, it.clone()))
    };
    (0..fields.len()).filter(|_| fields.iter().all(is_scalar)).filter_map(constant).collect()
}

fn is_nothing(value: &Value) -> bool {
    matches!(value.kind, ValueKind::Poison | ValueKind::Undef)
}

pub(super) fn is_same_literal(a: &Value, b: &Value) -> bool {
    use ValueKind::{Float, Global, Integer, Zero};
    match (&a.kind, &b.kind) {
        _ if a.ty != b.ty => false,
        (Integer(a), Integer(b)) | (Float(a), Float(b)) => a == b,
        (Global(a), Global(b)) => a == b,
        (a, b) => matches!((a, b), (Zero, Zero)),
    }
}

/// The one literal that all of them are, but for poison and undef.
fn the_literal<'v, 'a>(all: impl Iterator<Item = &'v Value<'a>>) -> Option<&'v Value<'a>> {
    let mut all = all.filter(|it| !is_nothing(it)).peekable();
    let first = *all.peek()?;
    all.all(|it| is_same_literal(it, first)).then_some(first)
}

/// A literal that can flow into the old function's result, along the edges that the new one still has.
fn guess_result<'a>(
    old: &Function<'a>,
    new: &Function<'a>,
    before: &Module<'a>,
    arguments: &[Argument<'a>],
) -> Option<Value<'a>> {
    let is_left = |label: &Name| new.blocks.iter().any(|block| block.name == *label);
    let (mut pending, mut seen) = (results(old).map(|it| (old, it)).collect::<Vec<_>>(), FxHashSet::default());
    while let Some((function, value)) = pending.pop() {
        let is_own = std::ptr::eq(function, old);
        match &value.kind {
            ValueKind::Local(name) if seen.insert((std::ptr::from_ref(function), name)) => {
                if let Some(at) = old.parameters.iter().position(|it| is_own && it.name == *name)
                    && let Argument::Constant(constant) = &arguments[at]
                {
                    pending.push((old, constant));
                }
                let Some(it) = instructions(function).find(|it| it.name.as_ref() == Some(name)) else { continue };
                let callee = it.callee_name().and_then(|name| before.function(name));
                pending.extend(callee.into_iter().flat_map(|callee| results(callee).map(move |it| (callee, it))));
                let is_way = |&(at, _): &(usize, _)| match it.opcode {
                    "phi" => !is_own || is_left(&it.labels[at].0),
                    opcode => opcode == "select" && at > 0,
                };
                pending.extend(it.operands.iter().enumerate().filter(is_way).map(|(_, it)| (function, it)));
            }
            literal if literal.is_plain() && !is_nothing(value) && value.ty == old.signature.result => {
                return Some(value.clone());
            }
            _ => {}
        }
    }
    // It is computed, so take the commonest.
    matches!(old.signature.result, Type::Int(_) | Type::Pointer(_)).then(|| Value {
        ty: old.signature.result.clone(),
        kind: ValueKind::Zero,
        span: old.span,
    })
}
