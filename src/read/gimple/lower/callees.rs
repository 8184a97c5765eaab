//! What the callees of a pair do with memory.
//!
//! A call without a `VDEF` says that its callee is `const` or `pure`. That is believed of a declaration, since the user
//! wrote it. Of a function whose body is here it is GCC's own finding, which counts only if the body bears it out.

use super::names;
use crate::read::gimple::flags::{Flags, Switch};
use crate::read::gimple::parse;
use crate::read::gimple::program::without_uid;
use crate::read::gimple::syntax::{Exit, Expr, Function, MemoryUse, Rhs, Statement};
use crate::read::gimple::unit::Unit;
use rustc_hash::{FxHashMap, FxHashSet};
use std::cell::RefCell;
use std::collections::BTreeMap;
use std::rc::Rc;

/// By a callee's printed name. That of an indirect call is empty.
pub type Callees = BTreeMap<String, Purity>;

#[derive(Clone, Copy)]
pub struct Purity {
    /// What both sides may count on.
    pub memory_use: MemoryUse,
    pub returns: bool,
    pub is_declared: bool,
    pub claim: Claim,
}

/// How the purity that `after` gives a callee stands.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Claim {
    /// It is justified, or no more than `before` says.
    Stands,
    Unfounded,
    /// The first thing that the body does is to write a variable.
    False,
}

/// What a function does itself, apart from the functions of this file that it calls.
#[derive(Default)]
struct Summary {
    memory_use: MemoryUse,
    may_loop: bool,
    callees: Vec<String>,
    /// Some body has no store to a global variable at its start.
    may_not_write: bool,
    is_declared_pure: bool,
}

#[derive(Default)]
pub struct Summaries(RefCell<FxHashMap<String, Rc<Summary>>>);

pub fn callees(unit: &Unit, functions: [&Function; 2], flags: &Flags) -> Callees {
    let [old, new] = functions.map(claims);
    let purity = |callee: &String| {
        let [old, new] = [&old, &new].map(|claims| claims.get(callee).copied());
        let is_new = old.zip(new).is_some_and(|(old, new)| new.least < old.least);
        let stated = old.or(new).map_or(MemoryUse::Writes, |claims| claims.most);
        let summary = unit.defines(callee).then(|| summary(unit, callee)).filter(|it| !it.is_declared_pure);
        let Some(summary) = summary else {
            // A call that may throw is kept, unless an option lets dead ones go.
            let returns = !flags.has(Switch::Exceptions) || flags.has(Switch::DeleteDeadExceptions);
            let claim = if is_new { Claim::Unfounded } else { Claim::Stands };
            return Purity { memory_use: stated, returns, is_declared: true, claim };
        };
        let claimed = new.map_or(stated, |new| new.least.min(stated));
        let (shown, returns) = if claimed == MemoryUse::Writes { (claimed, false) } else { shown(unit, callee) };
        let claim = match new {
            Some(new) if is_new && new.most < MemoryUse::Writes && !summary.may_not_write => Claim::False,
            Some(new) if is_new && new.least < shown => Claim::Unfounded,
            _ => Claim::Stands,
        };
        Purity { memory_use: claimed.max(shown), returns, is_declared: false, claim }
    };
    old.keys().chain(new.keys()).map(|callee| (callee.clone(), purity(callee))).collect()
}

/// The least and the most that the calls of one callee are said to do.
#[derive(Clone, Copy)]
struct Claims {
    least: MemoryUse,
    most: MemoryUse,
}

fn claims(function: &Function) -> FxHashMap<String, Claims> {
    let scope = Scope::of(function);
    let dead_ends = function.blocks.iter().filter(|block| matches!(block.exit, Exit::Nowhere));
    let last_calls: Vec<_> = dead_ends.filter_map(|block| Some(block.statements.last()?.span)).collect();
    // An operand in memory gives a statement a `VUSE` or a `VDEF` of its own, so the other calls tell more.
    let [mut telling, mut all] = [(); 2].map(|()| FxHashMap::<_, Claims>::default());
    for statement in function.statements() {
        let Rhs::Call(callee, arguments) = &statement.source else { continue };
        let reads = statement.memory_use == MemoryUse::Reads;
        // GCC calls a function that does not return `pure`, since nothing here can see what it writes.
        let is_moot = !function.shows_memory_use || reads && last_calls.contains(&statement.span);
        let stated = if is_moot { MemoryUse::Writes } else { statement.memory_use };
        let is_for_operand =
            statement.target.iter().chain(arguments.iter().filter(|_| reads)).any(|it| scope.may_be_memory(it));
        for found in [&mut all].into_iter().chain((!is_for_operand).then_some(&mut telling)) {
            let claims = found.entry(scope.callee(callee)).or_insert(Claims { least: stated, most: stated });
            *claims = Claims { least: claims.least.min(stated), most: claims.most.max(stated) };
        }
    }
    all.extend(telling);
    all
}

/// What `callee` and all that it calls do with memory, and whether it is sure to return.
fn shown(unit: &Unit, callee: &str) -> (MemoryUse, bool) {
    let (mut memory_use, mut returns) = (MemoryUse::None, true);
    let (mut pending, mut finished, mut active) = (vec![(callee.to_string(), false)], FxHashSet::default(), Vec::new());
    while let Some((name, is_leaving)) = pending.pop() {
        if is_leaving {
            finished.extend(active.pop());
        } else if active.contains(&name) {
            returns = false;
        } else if !finished.contains(&name) {
            let summary = summary(unit, &name);
            (memory_use, returns) = (memory_use.max(summary.memory_use), returns && !summary.may_loop);
            active.push(name.clone());
            pending.push((name, true));
            pending.extend(summary.callees.iter().map(|callee| (callee.clone(), false)));
        }
    }
    (memory_use, returns)
}

fn summary(unit: &Unit, callee: &str) -> Rc<Summary> {
    let mut known = unit.summaries.0.borrow_mut();
    known.entry(callee.into()).or_insert_with(|| summarise(unit, callee).into()).clone()
}

fn summarise(unit: &Unit, callee: &str) -> Summary {
    let unknown = Summary { memory_use: MemoryUse::Writes, may_not_write: true, ..Summary::default() };
    let bodies = unit.bodies_of(callee).into_iter().map(|body| parse::function(body, &unit.program));
    let functions = bodies.collect::<Result<Vec<_>, _>>().unwrap_or_default();
    let declares = |name| !functions.is_empty() && functions.iter().all(|it| it.attributes.has(name));
    if declares("const") || declares("pure") {
        let memory_use = if declares("const") { MemoryUse::None } else { MemoryUse::Reads };
        return Summary { memory_use, is_declared_pure: true, ..unknown };
    }
    let flags = &unit.program.flags;
    let can_interpose = flags.has(Switch::Pic) && flags.has(Switch::SemanticInterposition);
    let is_replaceable =
        |it: &Function| it.attributes.has("weak") || can_interpose && unit.program.exported.contains(&it.name);
    if functions.is_empty() || functions.iter().any(is_replaceable) {
        return unknown;
    }
    let mut summary = Summary::default();
    for function in &functions {
        let scope = Scope::of(function);
        function.statements().for_each(|statement| scope.add_statement(unit, statement, &mut summary));
        for block in &function.blocks {
            if let Exit::Return(Some(value)) = &block.exit {
                summary.memory_use = summary.memory_use.max(scope.reading(unit, value));
            }
        }
        summary.may_loop |= may_loop(function);
        summary.may_not_write |= !scope.starts_by_writing(unit);
    }
    summary
}

fn may_loop(function: &Function) -> bool {
    let blocks = &function.blocks;
    let mut edges = petgraph::graph::DiGraph::<(), ()>::new();
    for (at, block) in blocks.iter().enumerate() {
        let is_target = |&to: &usize| match &block.exit {
            Exit::Unstated => to == at + 1,
            Exit::Goto(number) => blocks[to].number == *number,
            Exit::If(_, numbers) => numbers.contains(&blocks[to].number),
            Exit::Switch(_, cases) => cases.iter().any(|case| blocks[to].labels.contains(&case.label)),
            Exit::Nowhere | Exit::Return(_) => false,
        };
        edges.extend_with_edges((0..blocks.len()).filter(is_target).map(|to| (at as u32, to as u32)));
    }
    petgraph::algo::toposort(&edges, None).is_err()
}

/// What the names in a function stand for.
struct Scope<'a> {
    function: &'a Function,
    ssa_names: FxHashSet<&'a str>,
}

impl<'a> Scope<'a> {
    fn of(function: &'a Function) -> Self {
        Self { function, ssa_names: names::ssa_names(function) }
    }

    fn callee(&self, callee: &Expr) -> String {
        callee.dotted_name().filter(|name| !self.ssa_names.contains(&**name)).unwrap_or_default()
    }

    fn may_be_memory(&self, expr: &Expr) -> bool {
        match expr.whole() {
            Expr::Name(name) => !self.ssa_names.contains(&**name),
            whole => matches!(whole, Expr::Deref(_) | Expr::Mem(_)),
        }
    }

    /// The variable that a reference names.
    fn variable(expr: &Expr) -> Option<&str> {
        match expr.whole() {
            Expr::Mem(mem) if let Expr::Address(of) = &mem.base => Self::variable(of),
            whole => names::name_of(whole),
        }
    }

    /// Whether it is an access to memory that may outlive the call.
    fn reaches_out(&self, expr: &Expr) -> bool {
        let mut locals = self.function.parameters.iter().chain(&self.function.locals).filter(|it| !it.is_static);
        let is_own = |name: &str| name == "<retval>" || locals.any(|local| local.name == name);
        self.may_be_memory(expr) && !Self::variable(expr).is_some_and(is_own)
    }

    fn reading(&self, unit: &Unit, expr: &Expr) -> MemoryUse {
        let is_constant = |printed: &str| {
            let variable = unit.program.variable(without_uid(printed), unit.owner(printed));
            super::globals::is_invented(printed) || variable.is_some_and(|it| it.is_const || unit.only_reads(it))
        };
        let reads = self.reaches_out(expr) && !Self::variable(expr).is_some_and(is_constant);
        if reads { MemoryUse::Reads } else { MemoryUse::None }
    }

    fn add_statement(&self, unit: &Unit, statement: &Statement, summary: &mut Summary) {
        let is_observed = statement.is_volatile() && !statement.is_clobber();
        let writes = is_observed || statement.target.iter().any(|target| self.reaches_out(target));
        let stated = if self.function.shows_memory_use { statement.memory_use } else { MemoryUse::Writes };
        let by_call = match &statement.source {
            _ if writes => MemoryUse::Writes,
            Rhs::Call(callee, _) if unit.defines(&self.callee(callee)) => {
                summary.callees.push(self.callee(callee));
                MemoryUse::None
            }
            // One that does not return may lack a `VDEF`, though it ends the program.
            Rhs::Call(callee, _) if super::builtins::ends_program(&self.callee(callee)) => MemoryUse::Writes,
            Rhs::Call(..) | Rhs::Internal(..) => stated,
            _ => MemoryUse::None,
        };
        let by_operands = statement.source.operands().into_iter().map(|operand| self.reading(unit, operand));
        summary.memory_use = by_operands.fold(summary.memory_use.max(by_call), MemoryUse::max);
    }

    fn starts_by_writing(&self, unit: &Unit) -> bool {
        let is_global = |name: &str| unit.program.variable(without_uid(name), None).is_some_and(|it| it.is_external);
        let first = self.function.blocks[0].statements.iter().take_while(|it| !matches!(it.source, Rhs::Call(..)));
        let mut targets = first.filter(|it| !it.is_clobber()).filter_map(|statement| statement.target.as_ref());
        targets.any(|target| self.reaches_out(target) && Self::variable(target).is_some_and(is_global))
    }
}
