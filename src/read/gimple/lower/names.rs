//! Which names are SSA names, and what types they have.
//!
//! `x_3` has the type of the variable `x`, but a function may have several of that name. Then the statements that
//! define and use it decide.

use super::operators::relation;
use crate::read::gimple::program::without_uid;
use crate::read::gimple::syntax::{Exit, Expr, Function, MemoryUse, Rhs};
use crate::read::gimple::types::Ty;
use rustc_hash::{FxHashMap, FxHashSet};

/// The result and the operands of these have one type, unless one is a pointer.
const UNIFORM: &[&str] = &[
    "+",
    "-",
    "*",
    "/",
    "%",
    "/[ex]",
    "&",
    "|",
    "^",
    "MIN_EXPR",
    "MAX_EXPR",
    "ABS_EXPR",
    "NEGATE_EXPR",
    "BIT_NOT_EXPR",
];
const SHIFTS: &[&str] = &["<<", ">>", "r<<", "r>>"];

/// The name of a pointer's target where the variables of its name disagree.
pub const AMBIGUOUS: &str = "what a pointer of this name points to";

/// The variable's name in an SSA name, which is empty for `_3`.
pub fn stem(name: &str) -> Option<&str> {
    let (stem, version) = name.trim_end_matches("(D)").rsplit_once('_')?;
    version.parse::<u32>().is_ok().then_some(stem)
}

pub fn name_of(expr: &Expr) -> Option<&str> {
    if let Expr::Name(name) = expr { Some(name) } else { None }
}

/// Calls `visit` with each name in `expr`, and whether it must be in memory there.
fn each_name<'a>(expr: &'a Expr, is_addressed: bool, visit: &mut impl FnMut(&'a str, bool)) {
    match expr {
        Expr::Name(name) => visit(name, is_addressed),
        Expr::Address(of) | Expr::Member(of, _) => each_name(of, true, visit),
        Expr::Deref(pointer) => each_name(pointer, false, visit),
        Expr::BitField { of, .. } | Expr::Part(of, _) => each_name(of, is_addressed, visit),
        Expr::View(_, of) => each_name(of, false, visit),
        Expr::Index(parts) => parts.iter().zip([true, false]).for_each(|(part, is)| each_name(part, is, visit)),
        Expr::Elements(all) => all.iter().for_each(|element| each_name(element, false, visit)),
        Expr::Mem(mem) => {
            let parts = mem.offsets.iter().map(|(offset, _)| offset).chain([&mem.base]);
            parts.for_each(|part| each_name(part, false, visit));
        }
        Expr::Integer(_) | Expr::Pointer(_) | Expr::Real(_) | Expr::Text(_) | Expr::Clobber { .. } => {}
    }
}

fn expressions(function: &Function) -> Vec<&Expr> {
    let mut all = Vec::new();
    for block in &function.blocks {
        all.extend(block.phis.iter().flat_map(|phi| &phi.arguments).map(|(argument, _)| argument));
        for statement in &block.statements {
            all.extend(statement.source.operands().into_iter().chain(&statement.target));
            all.extend(if let Rhs::Call(callee @ Expr::Name(_), _) = &statement.source { Some(callee) } else { None });
        }
        match &block.exit {
            Exit::If(condition, _) => all.extend(condition.operands()),
            Exit::Switch(value, _) | Exit::Return(Some(value)) => all.push(value),
            _ => {}
        }
    }
    all
}

/// Every name that the statements mention.
pub fn all(function: &Function) -> Vec<&str> {
    let mut names = Vec::new();
    expressions(function).into_iter().for_each(|expr| each_name(expr, false, &mut |name, _| names.push(name)));
    names
}

/// Without `-uid`, a variable can be called `x_1` too. An SSA name is assigned once, and has no address.
pub fn ssa_names(function: &Function) -> FxHashSet<&str> {
    let (mut names, mut in_memory) = (FxHashSet::default(), FxHashSet::default());
    let phis = function.blocks.iter().flat_map(|block| &block.phis).map(|phi| &*phi.name);
    for name in function.statements().filter_map(|statement| name_of(statement.target.as_ref()?)).chain(phis) {
        if stem(name).is_some() && !names.insert(name) {
            in_memory.insert(name);
        }
    }
    let stores = function.statements().filter(|it| it.memory_use == MemoryUse::Writes);
    let stores = stores.filter(|statement| matches!(statement.source, Rhs::Single(_)));
    in_memory.extend(stores.filter_map(|statement| name_of(statement.target.as_ref()?)));
    in_memory.extend(function.locals.iter().filter(|local| local.is_static).map(|local| &*local.name));
    names.extend(function.entry_values.iter().map(|value| &*value.name));
    for expr in expressions(function) {
        each_name(expr, false, &mut |name, is_addressed| {
            names.extend(name.ends_with("(D)").then_some(name));
            in_memory.extend(is_addressed.then_some(name));
        });
    }
    &names - &in_memory
}

/// Those that have the type of the result, unless one is a pointer.
pub fn same_typed_operands(rhs: &Rhs) -> Vec<&Expr> {
    match rhs {
        Rhs::Single(only) => vec![only],
        Rhs::Select(_, arms) => arms.iter().collect(),
        Rhs::Operator(name, operands) if SHIFTS.contains(&&**name) => operands.iter().take(1).collect(),
        Rhs::Operator(name, operands) if UNIFORM.contains(&&**name) => operands.iter().collect(),
        _ => Vec::new(),
    }
}

/// Groups of names that have one type.
fn alike(function: &Function) -> Vec<Vec<&str>> {
    let mut groups: Vec<Vec<&str>> = Vec::new();
    for block in &function.blocks {
        for phi in &block.phis {
            groups.push(phi.arguments.iter().filter_map(|(value, _)| name_of(value)).chain([&*phi.name]).collect());
        }
        for statement in &block.statements {
            let group = match &statement.source {
                Rhs::Operator(name, compared) if relation(name).is_some() => compared.iter().collect(),
                source => [same_typed_operands(source), statement.target.iter().collect()].concat(),
            };
            groups.push(group.into_iter().filter_map(name_of).collect());
        }
        if let Exit::If(condition, _) = &block.exit {
            groups.push(condition.operands().into_iter().filter_map(name_of).collect());
        }
    }
    groups
}

pub fn types(function: &Function) -> FxHashMap<&str, Option<Ty>> {
    let mut declared = FxHashMap::<&str, Vec<&Ty>>::default();
    let declarations = function.parameters.iter().chain(&function.locals).map(|it| (without_uid(&it.name), &it.ty));
    for (name, ty) in declarations.chain([("<retval>", &function.result)]).filter(|(_, ty)| !ty.is_aggregate()) {
        let types = declared.entry(name).or_default();
        types.extend((!types.contains(&ty)).then_some(ty));
    }
    let mut candidates = FxHashMap::<&str, Vec<&Ty>>::default();
    for name in ssa_names(function) {
        let spellings = [name, name.trim_end_matches("(D)"), stem(name).unwrap_or_default()];
        // What is declared nowhere is a global variable, unless it has no name of its own.
        match spellings.into_iter().find_map(|spelling| declared.get(spelling)) {
            None if !spellings[2].is_empty() && !function.shows_memory_use && !name.ends_with("(D)") => {}
            types => drop(candidates.insert(name, types.cloned().unwrap_or_default())),
        }
    }
    for statement in function.statements() {
        if let (Some(Expr::Name(name)), Rhs::Convert(ty, _)) = (&statement.target, &statement.source) {
            candidates.entry(name).and_modify(|types| *types = vec![ty]);
        }
    }
    if candidates.values().any(|types| settled(types).is_none()) {
        narrow(&mut candidates, &alike(function));
    }
    candidates.into_iter().map(|(name, types)| (name, settled(&types))).collect()
}

fn narrow<'a>(candidates: &mut FxHashMap<&'a str, Vec<&'a Ty>>, groups: &[Vec<&'a str>]) {
    let mut has_changed = true;
    while std::mem::take(&mut has_changed) {
        for group in groups {
            let all = || group.iter().filter_map(|name| candidates.get(name));
            let Some(known) = all().find(|types| settled(types).is_some()).map(|types| types[0]) else { continue };
            if all().flatten().any(|ty| ty.is_pointer()) {
                continue;
            }
            for name in group {
                if let Some(types) = candidates.get_mut(name).filter(|types| settled(types).is_none()) {
                    (*types, has_changed) = (vec![known], true);
                }
            }
        }
    }
}

fn settled(candidates: &[&Ty]) -> Option<Ty> {
    match candidates {
        [first, rest @ ..] if rest.iter().all(|other| other.computes_like(first)) => {
            Some(if first.is_pointer() && !rest.is_empty() {
                Ty::pointer(Ty::Unknown(AMBIGUOUS.into()))
            } else {
                (*first).clone()
            })
        }
        _ => None,
    }
}
