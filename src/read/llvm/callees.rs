//! What is known of a function that the module defines, for those who call it.

use super::lexer::{self, Name};
use super::syntax::{Attribute, Function, Parameter};
use super::{Unit, marks, mentions};
use rustc_hash::FxHashSet;

/// What a function promises about an argument, as opposed to what it asks of its callers.
const PROMISES_OF_PARAMETERS: &[&str] =
    &["captures", "initializes", "nocapture", "nofree", "readnone", "readonly", "returned", "writeonly"];
pub const DEMANDS: &[&str] = &["nonnull", "noundef", "range"];
pub const INEXACT: &[&str] = &["available_externally", "linkonce", "linkonce_odr", "weak", "weak_odr"];
const PROMISES_OF_RESULTS: &[&str] = &["align", "noalias", "nofpclass", "nonnull", "noundef", "range"];
/// A function may not lean on these to show that it keeps them.
const PROMISES_TO_END: &[&str] = &["mustprogress", "norecurse", "willreturn"];

impl<'a> Unit<'a> {
    pub(super) fn is_marked(&self, function: &Function<'a>, mark: &str) -> bool {
        self.expanded(&function.attributes).any(|attribute| attribute.name == mark)
    }

    /// Whether a pass may take the module's body for the one that runs. `alwaysinline` asks it to, come what may.
    pub(super) fn has_body(&self, function: &Function<'a>) -> bool {
        (!function.blocks.is_empty() || self.is_marked(function, marks::DEFINED))
            && (!self.may_be_interposed(function) || self.is_marked(function, "alwaysinline"))
    }

    pub(super) fn may_be_interposed(&self, function: &Function<'a>) -> bool {
        match self.is_marked(function, marks::DEFINED) {
            true => self.is_marked(function, marks::INTERPOSABLE),
            false => self.is_interposable(&function.leading),
        }
    }

    /// Whether no other body can take the place of this one.
    pub(super) fn is_exact(&self, function: &Function<'a>) -> bool {
        let is_replaceable = self.is_marked(function, marks::REPLACEABLE)
            || function.leading.iter().any(|it| INEXACT.contains(&it.name));
        !is_replaceable && !self.may_be_interposed(function)
    }

    /// Whether the module has every call of `name`, so that no one else sees how it is called.
    pub(super) fn only_calls(&self, name: &str) -> bool {
        let addressed = || {
            let spellings = mentions::addressed(self.source.text()).into_iter();
            spellings.map(|spelled| lexer::name(&spelled[1..]).into_owned()).collect()
        };
        self.module.function(name).is_some_and(|function| match self.is_marked(function, marks::DEFINED) {
            true => self.is_marked(function, marks::ONLY_CALLED),
            false => function.is_local() && !self.addressed.get_or_init(addressed).contains(name),
        })
    }

    /// Lets the callers in this module rely on what `after` promises of the functions that both define. Each of those
    /// is held to its promises in its own pair.
    pub(super) fn adopt_promises(&mut self, after: &Self) {
        self.adopt_demands(after);
        // Only a body here could lean on its own promise to end, by way of a callee whose body is elsewhere.
        let promises = |unit: &Self, name: &str| {
            let attributes = unit.module.function(name).into_iter().flat_map(|it| unit.expanded(&it.attributes));
            attributes.map(|it| it.name).filter(|it| PROMISES_TO_END.contains(it)).collect::<FxHashSet<_>>()
        };
        let gains_end = after.module.defined.iter().any(|name| !promises(after, name).is_subset(&promises(self, name)));
        for name in self.module.symbols.keys() {
            let (Some(old), Some(new)) = (self.module.function(name), after.module.function(name)) else { continue };
            if !self.has_body(old) || !after.has_body(new) || old.signature != new.signature {
                continue;
            }
            // What it promises may rest on what it newly asks, and only a call that stays is held to that.
            let asks_more = new_demands(old, new).iter().any(|list| !list.is_empty());
            let has = |names: &[&str]| self.expanded(&old.attributes).any(|it| names.contains(&it.name));
            if !self.is_exact(old) || asks_more && has(&["willreturn", "memory", "readnone", "readonly"]) {
                continue;
            }
            let mut gains = false;
            let mut joined = |own: &[Attribute<'a>], theirs: &[Attribute<'a>], takes: &dyn Fn(&str) -> bool| {
                let own: Vec<_> = self.expanded(own).cloned().collect();
                let is_new = |it: &&Attribute| own.iter().all(|known| (known.name, &known.args) != (it.name, &it.args));
                let added: Vec<_> =
                    after.expanded(theirs).filter(is_new).filter(|it| takes(it.name)).cloned().collect();
                gains |= !added.is_empty();
                [own, added].concat()
            };
            let parameter = |(old, new): (&Parameter<'a>, &Parameter<'a>)| Parameter {
                attributes: joined(&old.attributes, &new.attributes, &|it| PROMISES_OF_PARAMETERS.contains(&it)),
                name: old.name.clone(),
                span: old.span,
            };
            let parameters = old.parameters.iter().zip(&new.parameters).map(parameter).collect();
            let leading = joined(&old.leading, &new.leading, &|it| PROMISES_OF_RESULTS.contains(&it));
            let is_promise = |it: &str| match it {
                _ if asks_more => false,
                "memory" | "readnone" | "readonly" | "writeonly" | "argmemonly" => true,
                "nofree" | "noreturn" | "nosync" | "nounwind" => true,
                _ => PROMISES_TO_END.contains(&it) && !(gains_end && self.may_recurse(name)),
            };
            let mut attributes = joined(&old.attributes, &new.attributes, &is_promise);
            attributes.push(Attribute { name: marks::DEFINED, ty: None, args: Vec::new(), span: old.span });
            if gains {
                let (span, signature, metadata, blocks) = (old.span, old.signature.clone(), Vec::new(), Vec::new());
                let promised = Function { span, signature, parameters, leading, attributes, metadata, blocks };
                self.adopted.insert(name.clone(), promised);
            }
        }
    }

    /// Lets a function that only the module calls rely on what `after` asks of its arguments. Each caller is held to
    /// that in its own pair.
    fn adopt_demands(&mut self, after: &Self) {
        for name in &self.module.defined {
            let (Some(old), Some(new)) = (self.module.function(name), after.module.function(name)) else { continue };
            let demands = new_demands(old, new);
            let is_new = old.signature == new.signature && demands.iter().any(|list| !list.is_empty());
            if is_new && !self.is_marked(old, marks::UNSEEN) && self.only_calls(name) && after.only_calls(name) {
                self.demands.insert(name.clone(), demands);
            }
        }
    }

    /// Whether `name` may get to call itself, for all that the module shows.
    fn may_recurse(&self, name: &Name<'a>) -> bool {
        let (mut pending, mut seen) = (vec![&**name], FxHashSet::default());
        while let Some(function) = pending.pop().map(|name| self.module.function(name)) {
            let Some(function) = function.filter(|function| self.has_body(function)) else { continue };
            let mut calls = function.blocks.iter().flat_map(|block| &block.instructions).filter(|it| it.call.is_some());
            let may_be_own = calls.any(|it| {
                pending.extend(it.callee_name().filter(|&callee| seen.insert(callee)));
                it.callee_name().is_none_or(|callee| callee == name)
            });
            if may_be_own || function.blocks.is_empty() {
                return true;
            }
        }
        false
    }
}

/// By parameter.
pub(super) fn new_demands<'a>(old: &Function<'a>, new: &Function<'a>) -> Vec<Vec<Attribute<'a>>> {
    let added = |(old, new): (&Parameter<'a>, &Parameter<'a>)| {
        let is_new = |it: &&Attribute| old.attributes.iter().all(|own| (own.name, &own.args) != (it.name, &it.args));
        // It follows from what was asked already, which the function's own pair shows.
        let is_implied =
            |it: &&Attribute| it.name == "nonnull" && old.attributes.iter().any(|own| own.name == "dereferenceable");
        let is_new = |it: &&Attribute| is_new(it) && !is_implied(it);
        new.attributes.iter().filter(|it| DEMANDS.contains(&it.name)).filter(is_new).cloned().collect()
    };
    old.parameters.iter().zip(&new.parameters).map(added).collect()
}
