//! Guesses which calls of `before` a step has inlined. A wrong guess only costs the proof.
//!
//! An inliner puts the callee's instructions where the call was. So the guess is the choice of calls to inline that
//! brings the list of instructions closest to that of `after`.

use super::calls::fits;
use crate::read::llvm::Unit;
use crate::read::llvm::syntax::{Attribute, Function, Instruction, Metadata, Type as Written, Value, ValueKind};
use rustc_hash::{FxBuildHasher, FxHashMap};
use std::hash::BuildHasher;

/// The budget for comparing instructions, which is the product of the two lengths.
const MAX_WORK: usize = 60_000_000;
const MAX_DEPTH: usize = 8;
const MAX_INLINED_SIZE: usize = 30_000;
/// The limits where all calls are inlined: the instructions in all, and the copies of a body within each other.
const MAX_PROGRAM_SIZE: usize = 3_000;
const MAX_RECURSION: usize = 3;
/// A callee up to this size is tried even if `after` calls it as often.
const SMALL: usize = 60;

/// What it costs to leave an instruction without a counterpart. Most of an inlined body may be folded away.
const DROPPED_FROM_CALLEE: u32 = 1;
const DROPPED: u32 = 4;
const ADDED: u32 = 6;
const DROPPED_CALL: u32 = 40;
const ADDED_CALL: u32 = 60;
const NOT_INLINED: u32 = 160;
const VANISHED: u32 = 1 << 14;

/// The calls to inline, by where they start in the text, each with those to inline in its callee.
#[derive(Default)]
pub struct InlinePlan {
    calls: FxHashMap<usize, InlinePlan>,
    /// The call is of a `norecurse` function that is running.
    pub is_undefined: bool,
}

impl InlinePlan {
    pub fn is_empty(&self) -> bool {
        self.calls.is_empty()
    }

    pub fn take(&mut self, call: &Instruction) -> Option<Self> {
        self.calls.remove(&call.span.range().start)
    }

    /// Every call that can be inlined, as far as the limits allow. A recursion is followed for a few levels.
    pub fn of_all_calls(unit: &Unit, root: &str) -> Self {
        let Some(function) = unit.module.function(root) else { return Self::default() };
        let (counts, goal, path, links) = Default::default();
        let (callers, personality) = (vec![(function, Bindings::default())], function.personality());
        Search { unit, counts, goal, budget: MAX_PROGRAM_SIZE, personality, callers, path, links }.take_all(function)
    }

    pub fn guess([before, after]: [&Unit; 2], names: [&str; 2]) -> Self {
        let [Some(old), Some(new)] = [before.module.function(names[0]), after.module.function(names[1])] else {
            return Self::default();
        };
        let counts = [old, new].map(|function| {
            let mut counts = FxHashMap::<_, usize>::default();
            instructions(function)
                .filter_map(Instruction::callee_name)
                .for_each(|name| *counts.entry(name).or_default() += 1);
            counts
        });
        let has_lost = |(name, count): (&&str, &usize)| before.defines(name) && counts[1].get(name) < Some(count);
        if !counts[0].iter().any(has_lost) {
            return Self::default();
        }
        let goal: Vec<_> = instructions(new).filter_map(token).collect();
        let mut row = vec![Alignment::default()];
        goal.iter().for_each(|token| row.push(Alignment { cost: row[row.len() - 1].cost + token.added(), last: None }));
        let budget = (MAX_WORK / row.len()).min(MAX_INLINED_SIZE);
        let (callers, personality) = (vec![(old, Bindings::default())], new.personality());
        let mut search =
            Search { unit: before, counts, goal, budget, personality, callers, path: Vec::new(), links: Vec::new() };
        search.follow(old, &mut row);
        let mut chosen = Self::default();
        for link in std::iter::successors(row[row.len() - 1].last, |&link| search.links[link].earlier) {
            search.links[link].path.iter().fold(&mut chosen, |within, &call| within.calls.entry(call).or_default());
        }
        chosen
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
struct Token {
    hash: u64,
    is_call: bool,
}

impl Token {
    fn added(self) -> u32 {
        if self.is_call { ADDED_CALL } else { ADDED }
    }
}

/// The cheapest alignment found with some prefix of `after`, as in an edit distance.
#[derive(Clone, Copy, Default)]
struct Alignment {
    cost: u32,
    last: Option<usize>,
}

/// One call that an alignment inlines, and the one before it.
struct Link {
    path: Vec<usize>,
    earlier: Option<usize>,
}

/// The parameters for which a call passes functions.
type Bindings<'u> = FxHashMap<&'u str, &'u str>;

struct Search<'u, 'a> {
    unit: &'u Unit<'a>,
    /// How often each side calls each function.
    counts: [FxHashMap<&'u str, usize>; 2],
    goal: Vec<Token>,
    budget: usize,
    /// That of `after`, under which the landing pads of an inlined body are compared.
    personality: Option<&'a str>,
    callers: Vec<(&'u Function<'a>, Bindings<'u>)>,
    path: Vec<usize>,
    links: Vec<Link>,
}

fn instructions<'f, 'a>(function: &'f Function<'a>) -> impl Iterator<Item = &'f Instruction<'a>> + Clone {
    function.blocks.iter().flat_map(|block| &block.instructions)
}

fn reference<'a>(node: &Metadata<'a>) -> Option<&'a str> {
    if let Metadata::Reference(id) = node { Some(id) } else { None }
}

fn attached<'i, 'a>(it: &'i Instruction<'a>, kind: &'i str) -> impl Iterator<Item = &'i Metadata<'a>> {
    it.metadata.iter().filter(move |attachment| attachment.kind == kind).map(|attachment| &attachment.node)
}

/// Each call has its own variables, which it may give their own types. In place, the calls of a loop share them.
fn retypes_a_local(callee: &Function) -> bool {
    let locals = callee.blocks[0].instructions.iter().filter(|it| it.opcode == "alloca");
    locals.filter_map(|it| it.name.as_ref()).any(|local| {
        let is_to_it = |it: &&Instruction| {
            it.operands.last().is_some_and(|to| matches!(&to.kind, ValueKind::Local(name) if name == local))
        };
        let accesses = instructions(callee).filter(is_to_it);
        let mut tags = accesses.flat_map(|it| attached(it, "tbaa")).map(reference);
        tags.next().is_some_and(|first| tags.any(|tag| tag != first))
    })
}

fn token(it: &Instruction) -> Option<Token> {
    let name = it.callee_name();
    let is_noise = matches!(it.opcode, "phi" | "alloca" | "ret") || it.opcode == "br" && it.operands.is_empty();
    let is_call = it.call.is_some() && name.is_none_or(|name| !name.starts_with("llvm."));
    let offset = it.operands.last().filter(|_| it.opcode == "getelementptr");
    let offset = offset.and_then(|index| if let ValueKind::Integer(text) = index.kind { Some(text) } else { None });
    let hash = FxBuildHasher.hash_one((if is_call { "call" } else { it.opcode }, name, &it.ty, offset));
    (!is_noise).then_some(Token { hash, is_call })
}

impl<'u, 'a> Search<'u, 'a> {
    fn follow(&mut self, function: &'u Function<'a>, row: &mut [Alignment]) {
        for (it, token) in instructions(function).filter_map(|it| Some((it, token(it)?))) {
            let Some((callee, has_vanished)) = self.candidate(it) else {
                let other = if self.path.is_empty() { DROPPED } else { DROPPED_FROM_CALLEE };
                self.step(row, token, if token.is_call { other * DROPPED_CALL / DROPPED } else { other });
                continue;
            };
            let mut inlined = row.to_vec();
            self.callers.push((callee, self.bindings(it, callee)));
            self.path.push(it.span.range().start);
            self.follow(callee, &mut inlined);
            let is_outermost = self.path.len() == 1;
            self.step(row, token, if has_vanished && is_outermost { VANISHED } else { NOT_INLINED });
            let mut made = FxHashMap::default();
            for (kept, inlined) in row.iter_mut().zip(inlined).filter(|(kept, inlined)| inlined.cost < kept.cost) {
                let link = *made.entry(inlined.last).or_insert_with(|| {
                    self.links.push(Link { path: self.path.clone(), earlier: inlined.last });
                    self.links.len() - 1
                });
                *kept = Alignment { cost: inlined.cost, last: Some(link) };
            }
            self.path.pop();
            self.callers.pop();
        }
    }

    fn take_all(&mut self, function: &'u Function<'a>) -> InlinePlan {
        let mut plan = InlinePlan::default();
        for it in instructions(function) {
            let name = it.call.as_ref().and_then(|call| self.function_in(&call.callee));
            let Some(callee) = name.and_then(|name| self.unit.module.function(name)).filter(|it| !it.blocks.is_empty())
            else {
                continue;
            };
            let running = self.callers.iter().filter(|&&(caller, _)| std::ptr::eq(caller, callee)).count();
            let fits = running < MAX_RECURSION && self.callers.len() <= MAX_DEPTH && callee.size() <= self.budget;
            if fits && self.unit.is_exact(callee) && self.can_inline(it, callee) {
                self.budget -= callee.size();
                self.callers.push((callee, self.bindings(it, callee)));
                let is_undefined = running > 0 && self.unit.is_marked(callee, "norecurse");
                plan.calls.insert(it.span.range().start, InlinePlan { is_undefined, ..self.take_all(callee) });
                self.callers.pop();
            }
        }
        plan
    }

    fn bindings(&self, call: &'u Instruction<'a>, callee: &'u Function<'a>) -> Bindings<'u> {
        let bound = callee.parameters.iter().zip(&call.operands);
        bound.filter_map(|(parameter, value)| Some((&*parameter.name, self.function_in(value)?))).collect()
    }

    /// Takes one more instruction of `before` into every alignment.
    fn step(&self, row: &mut [Alignment], token: Token, dropped: u32) {
        let mut diagonal = row[0];
        row[0].cost += dropped;
        for (at, &goal) in self.goal.iter().enumerate() {
            let (above, left) = (row[at + 1], row[at]);
            let mut best = Alignment { cost: above.cost + dropped, ..above };
            if left.cost + goal.added() < best.cost {
                best = Alignment { cost: left.cost + goal.added(), ..left };
            }
            if goal == token && diagonal.cost <= best.cost {
                best = diagonal;
            }
            (diagonal, row[at + 1]) = (above, best);
        }
    }

    /// The function that `value` is known to be, in the body that is being followed.
    fn function_in(&self, value: &'u Value<'a>) -> Option<&'u str> {
        match &value.kind {
            ValueKind::Global(name) => self.unit.module.function(name).map(|_| &**name),
            ValueKind::Local(name) => self.callers.last()?.1.get(&**name).copied(),
            _ => None,
        }
    }

    /// The callee, if it may have been inlined here, and whether `after` never calls it.
    fn candidate(&mut self, it: &'u Instruction<'a>) -> Option<(&'u Function<'a>, bool)> {
        let name = self.function_in(&it.call.as_ref()?.callee)?;
        let callee = self.unit.module.function(name).filter(|callee| !callee.blocks.is_empty())?;
        let size = instructions(callee).count();
        let [old, new] = [0, 1].map(|side| self.counts[side].get(name).copied().unwrap_or(0));
        let is_likely = new == 0 || size <= SMALL || self.path.is_empty() && new < old;
        let is_recursive = self.callers.iter().any(|&(caller, _)| std::ptr::eq(caller, callee));
        if !is_likely || is_recursive || self.path.len() == MAX_DEPTH || !self.can_inline(it, callee) {
            return None;
        }
        self.budget = self.budget.checked_sub(size)?;
        Some((callee, new == 0))
    }

    fn members(&self, list: &Metadata<'a>) -> Vec<&'a str> {
        match reference(list).map_or(Some(list), |id| self.unit.module.metadata.get(id)) {
            Some(Metadata::Tuple(items)) => items.iter().filter_map(reference).collect(),
            _ => Vec::new(),
        }
    }

    /// Whether the body, in place of the call, does just what the call does.
    fn can_inline(&self, call: &Instruction<'a>, callee: &Function<'a>) -> bool {
        let is_replaceable = self.unit.may_be_interposed(callee);
        let catches_otherwise = callee.catches() && callee.personality() != self.personality;
        let mut later = callee.blocks[1..].iter().flat_map(|block| &block.instructions);
        let grows_stack = later.any(|it| it.opcode == "alloca")
            || instructions(callee).any(|it| {
                it.opcode == "alloca" && it.operands.iter().any(|count| !matches!(count.kind, ValueKind::Integer(_)))
            });
        let calls =
            |start: &str| instructions(callee).filter_map(Instruction::callee_name).any(|name| name.starts_with(start));
        let sees_frame = ["llvm.returnaddress", "llvm.frameaddress", "llvm.addressofreturn", "llvm.stack"].map(calls);
        // Scopes that nothing declares would claim too much of a call that is made twice.
        let declaring =
            instructions(callee).filter(|it| it.callee_name() == Some("llvm.experimental.noalias.scope.decl"));
        let lists = declaring.filter_map(|it| match &it.operands.first()?.kind {
            ValueKind::Metadata(list) => Some(&**list),
            _ => None,
        });
        let declared: Vec<_> = lists.flat_map(|list| self.members(list)).collect();
        let claimed =
            instructions(callee).flat_map(|it| attached(it, "alias.scope")).flat_map(|list| self.members(list));
        let excluded =
            || instructions(callee).flat_map(|it| attached(it, "noalias")).flat_map(|list| self.members(list));
        let has_loose_scopes =
            claimed.into_iter().any(|scope| !declared.contains(&scope) && excluded().any(|it| it == scope));
        let site = call.call.as_deref().expect("it names a callee");
        let mut passed = callee.parameters.iter().zip(&site.argument_attributes);
        let copies_otherwise = passed.any(|(parameter, own)| copied(&parameter.attributes) != copied(own));
        fits(call, callee)
            && !(is_replaceable
                || catches_otherwise
                || copies_otherwise
                || grows_stack
                || has_loose_scopes
                || retypes_a_local(callee)
                || sees_frame.contains(&true))
            && !callee.signature.variadic
            && site.bundles.is_empty()
            && self.unit.function_attributes(&callee.attributes).is_ok()
    }
}

/// The type that is passed `byval`.
fn copied<'l, 'a>(attributes: &'l [Attribute<'a>]) -> Option<&'l Written<'a>> {
    attributes.iter().find(|it| it.name == "byval")?.ty.as_ref()
}
