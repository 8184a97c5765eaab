//! Contracts: how the calls of a function after a step stand for those before it.
//!
//! Let `W` be the new function behind an adaptor that has the old parameters. The function's own pair shows that `W`
//! refines the old function, for the arguments that the module still passes. A caller's pair has each side's calls
//! rewritten as calls of `W`, and relies on that result. For example, if `@f(i32 %x, ptr %p)` becomes `@f(i8 %v)`, then
//! `W(%x, %p)` is `@f(load i8 %p)`.
//!
//! Which parameter stands for which is only a guess, which those pairs check. What they cannot check is read off the
//! module in `propose`: that nothing else calls the function, and what each call passes and uses.

mod parameters;
mod propose;
mod sites;

pub use propose::{Linkage, names_used, propose};
pub use sites::{certain_loads, pointers_loaded_for};

use super::Unit;
use super::lexer::Name;
use super::syntax::{Attribute, Function, Instruction, Parameter, Signature, Type, Value, ValueKind};
use crate::source::Span;
use rustc_hash::FxHashMap;
use std::rc::Rc;

/// By the function's name.
pub type Contracts<'a> = FxHashMap<Name<'a>, Contract<'a>>;

pub struct Contract<'a> {
    /// One for each old parameter.
    pub arguments: Vec<Argument<'a>>,
    pub result: Return<'a>,
    /// The old one, and the new.
    pub signatures: [Signature<'a>; 2],
    /// What callers assume does not follow from the old function alone.
    pub needs_proof: bool,
}

#[derive(Clone)]
pub enum Argument<'a> {
    Kept,
    /// Every call still passes this, and the new function no longer looks at it.
    Constant(Value<'a>),
    /// The new function never looks at it, and the calls pass this poison or undef.
    Ignored(Value<'a>),
    Dropped,
    /// The callers load these through it, and pass them in its place.
    Loaded(Vec<Part<'a>>),
}

#[derive(Clone, PartialEq)]
pub struct Part<'a> {
    /// In bytes, as it is written.
    pub offset: &'a str,
    pub ty: Type<'a>,
}

pub enum Return<'a> {
    Kept,
    /// The new function returns nothing else.
    Constant(Value<'a>),
    /// The same of some fields of a structure of scalars, by their positions.
    Fields(Vec<(usize, Value<'a>)>),
    /// The old one returned this. The new one returns poison, which no call uses.
    Withheld(Value<'a>),
    Dropped,
    /// Each side returns one constant, of its own type. `W` returns nothing.
    Retyped([Value<'a>; 2]),
}

/// These make it UB to pass poison.
pub const FORBIDS_POISON: &[&str] = &["dereferenceable", "dereferenceable_or_null", "noundef"];
/// With one of these, an argument matters even if the body never looks at it.
pub const BINDING: &[&str] = &[
    "allocalign",
    "allocptr",
    "byref",
    "byval",
    "dead_on_return",
    "dead_on_unwind",
    "immarg",
    "inalloca",
    "initializes",
    "preallocated",
    "returned",
    "sret",
    "swifterror",
    "writable",
];

impl<'a> Contract<'a> {
    /// Whether the new function takes or gives other values than the old one.
    pub fn is_reshaped(&self) -> bool {
        self.signatures[0] != self.signatures[1] || self.loads()
    }

    pub fn drops_result(&self) -> bool {
        matches!(self.result, Return::Dropped | Return::Retyped(_))
    }

    /// That of `W`.
    pub fn result_type(&self) -> Type<'a> {
        if self.drops_result() { Type::Void } else { self.signatures[1].result.clone() }
    }

    /// Whether the new calls are rewritten too.
    pub fn concerns_new_calls(&self) -> bool {
        self.loads() || matches!(self.result, Return::Retyped(_))
    }

    pub fn loads(&self) -> bool {
        self.arguments.iter().any(|it| matches!(it, Argument::Loaded(_)))
    }

    /// Whether callers see anything of it.
    pub fn concerns_calls(&self) -> bool {
        !matches!(self.result, Return::Kept)
            || self.arguments.iter().any(|it| !matches!(it, Argument::Kept | Argument::Constant(_)))
    }

    /// Whether the function's own pair is read in another way for it.
    pub fn concerns_body(&self) -> bool {
        self.is_reshaped()
            || matches!(self.result, Return::Withheld(_))
            || self.arguments.iter().any(|it| matches!(it, Argument::Constant(_)))
    }

    /// The constants that an old call does not plainly pass, each with what it passes instead.
    pub fn doubtful_constants<'s>(
        &'s self,
        call: &'s Instruction<'a>,
    ) -> impl Iterator<Item = (&'s Value<'a>, &'s Value<'a>)> {
        self.arguments.iter().zip(&call.operands).filter_map(|(argument, passed)| match argument {
            Argument::Constant(constant) if !propose::is_same_literal(constant, passed) => Some((constant, passed)),
            _ => None,
        })
    }

    pub fn passed_symbols(&self) -> impl Iterator<Item = &str> {
        self.arguments.iter().filter_map(|it| match it {
            Argument::Constant(Value { kind: ValueKind::Global(name), .. }) => Some(&**name),
            _ => None,
        })
    }

    /// The positions among the new parameters of those that stand for each old one.
    pub fn positions(&self) -> impl Iterator<Item = (&Argument<'a>, std::ops::Range<usize>)> {
        self.arguments.iter().scan(0, |next, argument| {
            let start = *next;
            *next += match argument {
                Argument::Dropped => 0,
                Argument::Loaded(parts) => parts.len(),
                _ => 1,
            };
            Some((argument, start..*next))
        })
    }

    /// What is left of the attributes of a parameter or an argument of the old function, in a call of `W`.
    pub fn attributes_for(&self, argument: &Argument, attributes: &[Attribute<'a>]) -> Vec<Attribute<'a>> {
        let stays = |it: &&Attribute| match argument {
            Argument::Ignored(_) => !FORBIDS_POISON.contains(&it.name) && !BINDING.contains(&it.name),
            _ => it.name != "returned" || !self.drops_result(),
        };
        attributes.iter().filter(stays).cloned().collect()
    }

    /// The same for those before the result's type.
    pub fn leading(&self, attributes: &[Attribute<'a>]) -> Vec<Attribute<'a>> {
        let stays =
            |it: &&Attribute| !self.drops_result() || Unit::is_about_symbol(it.name) || Unit::is_convention(it.name);
        attributes.iter().filter(stays).cloned().collect()
    }

    /// The declaration of `W`, less the parameters that it drops. It refines `old`, so it keeps the promises of that.
    /// All of it is put at `span`, since `old` may be in another text.
    fn declaration(&self, old: &Function<'a>, unit: &Unit<'a>, span: Span) -> Function<'a> {
        let plain = |name| Attribute { name, ty: None, args: Vec::new(), span };
        let placed = |all: Vec<Attribute<'a>>| all.into_iter().map(|it| Attribute { span, ..it }).collect();
        let all = self.arguments.iter().zip(&old.parameters).zip(&old.signature.parameters);
        let (parameters, types) = all
            .filter(|((argument, _), _)| !matches!(argument, Argument::Dropped))
            .map(|((argument, own), ty)| {
                let mut attributes = self.attributes_for(argument, &own.attributes);
                if let Argument::Loaded(_) = argument {
                    attributes.extend(["readonly", "nocapture"].map(plain));
                }
                (Parameter { name: own.name.clone(), attributes: placed(attributes), span }, ty.clone())
            })
            .unzip();
        let stays = |it: &&Attribute| !self.is_reshaped() || it.name != "allocsize";
        let attributes = unit.expanded(&old.attributes).filter(stays).cloned().chain([plain(super::marks::DEFINED)]);
        Function {
            span,
            signature: Signature { parameters: types, result: self.result_type(), ..self.signatures[1].clone() },
            parameters,
            leading: placed(self.leading(&old.leading)),
            attributes: placed(attributes.collect()),
            metadata: Vec::new(),
            blocks: Vec::new(),
        }
    }
}

/// What a unit knows of the contracts of its step.
#[derive(Default)]
pub struct Terms<'a> {
    pub contracts: Rc<Contracts<'a>>,
    /// Of `W`, where this side's calls are rewritten.
    pub declarations: FxHashMap<Name<'a>, Function<'a>>,
}

impl<'a> Unit<'a> {
    /// For two whole modules.
    pub(super) fn contracts_with(&self, after: &Self) -> Contracts<'a> {
        let units = [self, after];
        let candidate = |name: &Name<'a>| {
            let is_only_called = units.iter().all(|unit| unit.only_calls(name));
            let is_exact = units.iter().all(|unit| unit.module.function(name).is_some_and(|it| unit.is_exact(it)));
            (name.clone(), Linkage { is_only_called, is_exact })
        };
        propose(units.map(|unit| &*unit.module), &self.module.defined.iter().map(candidate).collect::<Vec<_>>())
    }

    /// `self` is `before`, and has adopted the promises of `after`.
    pub(super) fn agree_on(&mut self, after: &mut Self, contracts: &Rc<Contracts<'a>>) {
        let is_mentioned = |name: &Name| [&*self, after].iter().any(|unit| unit.module.function(name).is_some());
        if !contracts.keys().any(is_mentioned) {
            return;
        }
        (self.terms.contracts, after.terms.contracts) = (contracts.clone(), contracts.clone());
        contracts.iter().for_each(|(name, contract)| self.limit_reliance(name, contract));
        for (name, contract) in contracts.iter().filter(|(_, contract)| contract.concerns_calls()) {
            let Some(old) = self.adopted.get(name).or(self.module.function(name)) else { continue };
            if old.signature != contract.signatures[0] {
                continue;
            }
            if let Some(new) = after.module.function(name).filter(|_| contract.concerns_new_calls()) {
                after.terms.declarations.insert(name.clone(), contract.declaration(old, self, new.span));
            }
            let declaration = contract.declaration(old, self, old.span);
            self.terms.declarations.insert(name.clone(), declaration);
        }
    }

    /// Takes back the promises and the demands of `after` that its contract leaves unchecked.
    fn limit_reliance(&mut self, name: &Name<'a>, contract: &Contract<'a>) {
        let bodies = self.module.defined.iter().filter_map(|it| self.module.function(it));
        let mut calls = bodies.flat_map(instructions).filter(|it| it.callee_name() == Some(name));
        // The promises are shown only for the constants.
        let is_unshown =
            self.adopted.contains_key(name) && calls.any(|it| contract.doubtful_constants(it).next().is_some());
        if contract.is_reshaped() || is_unshown {
            self.adopted.remove(name);
        }
        // No caller is held to a demand on what it no longer passes.
        if contract.is_reshaped() {
            self.demands.remove(name);
        }
        for (demands, argument) in self.demands.get_mut(name).into_iter().flatten().zip(&contract.arguments) {
            demands.retain(|_| !matches!(argument, Argument::Ignored(_)));
        }
    }
}

fn instructions<'f, 'a>(function: &'f Function<'a>) -> impl Iterator<Item = &'f Instruction<'a>> + Clone {
    function.blocks.iter().flat_map(|block| &block.instructions)
}

/// All that an instruction reads.
fn values<'i, 'a>(it: &'i Instruction<'a>) -> impl Iterator<Item = &'i Value<'a>> {
    let of_call = it.call.iter().flat_map(|call| call.bundles.iter().flat_map(|(_, all)| all).chain([&call.callee]));
    it.operands.iter().chain(of_call)
}
