//! The texts by which calls that are not encoded are matched between the sides.

use super::attributes::{ValueAttributes, has, says_how_passed};
use super::calls::Site;
use super::leftovers::{Leftovers, of_argument};
use super::library::builtin_kind;
use super::spelling;
use super::treatments::{Class, Place, Treatment};
use crate::graph::{Aliasing, FnAttr, Knowledge};
use crate::read::c_library::BuiltinKind;
use crate::read::llvm::syntax::{Attribute, Function, Type as Written, ValueKind};
use crate::read::llvm::{Unit, marks};
use crate::verdict::LlvmDoubt;
use std::collections::BTreeSet;

/// These are modelled for a body, and not for a call.
const ONLY_ON_FUNCTIONS: [&str; 4] =
    ["null_pointer_is_valid", "vscale_range", "\"denormal-fp-math\"", "\"denormal-fp-math-f32\""];

pub(super) fn spell_assembly(parts: &[&str]) -> String {
    let (keywords, strings) = parts.split_at(parts.len() - 2);
    let words = keywords.iter().map(|&word| word.into()).chain(strings.iter().map(|text| spelling::string(text)));
    format!("assembly {}", words.collect::<Vec<String>>().join(" "))
}

/// The promises at a call that are neither used nor checked. A call of `after` matches only one of `before` that has
/// them all, and none of them supports a refutation.
pub(super) fn unchecked(site: &Site, own: &Leftovers, declared: &Leftovers) -> Vec<String> {
    let at_site = own.iter().filter(|(_, it)| it.may_drop || it.may_excuse());
    let mut all: BTreeSet<String> =
        at_site.chain(declared.iter().filter(|(_, it)| it.may_excuse())).map(|(text, _)| text.into()).collect();
    for (at, attributes) in site.argument_attributes.iter().enumerate() {
        let flags = [("noalias", attributes.noalias), ("returned", attributes.returned && site.it.opcode != "call")];
        let flags = flags.into_iter().filter(|flag| flag.1).map(|flag| flag.0);
        all.extend(attributes.unchecked.iter().map(String::as_str).chain(flags).map(|text| of_argument(text, at)));
    }
    let flags = [
        ("noalias", site.result_attributes.noalias),
        ("!invariant.load", site.claims.invariant),
        ("!tbaa", site.claims.aliasing.tag.is_some()),
        ("nocallback", site.attributes.no_callback),
        ("mustprogress", site.attributes.must_progress && !site.fn_attrs().is_superset(FnAttr::NO_WRITES)),
    ];
    let flags = flags.into_iter().filter(|flag| flag.1).map(|flag| flag.0);
    all.extend(flags.chain(of_scopes(&site.claims.aliasing)).chain(site.flags.names()).map(String::from));
    all.extend((site.attributes.finer_promises() & site.declared.possible_accesses()).iter().map(|it| it.to_string()));
    all.into_iter().collect()
}

pub(super) fn of_scopes(claims: &Aliasing) -> impl Iterator<Item = &'static str> + use<> {
    let kinds = [("!alias.scope", claims.scopes.is_empty()), ("!noalias", claims.excluded.is_empty())];
    kinds.into_iter().filter(|&(_, is_absent)| !is_absent).map(|(kind, _)| kind)
}

/// What the declaration says of how values are passed, and the call does not. LangRef wants it in both, although the
/// code generator makes do with one; so it counts as an unchecked promise that this will do.
pub(super) fn unsaid(site: &Site, declaration: &Function) -> Vec<String> {
    let missing = |declared: &[Attribute], own: &[Attribute]| {
        let names = declared.iter().filter(|it| says_how_passed(it) && !has(own, it.name));
        names.map(|it| format!("no {}", it.name)).collect::<Vec<_>>()
    };
    let mut all = missing(&declaration.leading, &site.call.leading);
    for (at, (parameter, own)) in declaration.parameters.iter().zip(&site.call.argument_attributes).enumerate() {
        all.extend(missing(&parameter.attributes, own).iter().map(|text| of_argument(text, at)));
    }
    all
}

impl<'a> Unit<'a> {
    /// What the call itself leaves over, beyond what its callee's declaration does.
    pub(super) fn site_leftovers(&self, site: &Site<'_, 'a>, declared: &Leftovers) -> Leftovers {
        let mut own = self.leftovers(&site.it.attributes, &site.call.leading, site.call.argument_attributes.iter());
        own.forget_facts_of(site.it.callee_name().unwrap_or_default());
        // Whether the callee counts as a builtin is worked out from all of these together.
        own.retain(|text| !declared.contains(text) && text != "nobuiltin" && !text.starts_with("\"no-builtin"));
        for attribute in self.expanded(&site.it.attributes).filter(|it| ONLY_ON_FUNCTIONS.contains(&it.name)) {
            own.insert(self.spell_attribute(attribute), Treatment::OPAQUE);
        }
        if site.is_must_tail {
            own.insert(if site.it.flags.contains(&"...") { "musttail ..." } else { "musttail" }, Treatment::OPAQUE);
        }
        if site.it.flags.contains(&"notail") {
            own.insert("notail", Treatment::OPAQUE);
        }
        own
    }

    /// The types as they are written, how each value is passed, and `opaque`.
    pub(super) fn signature(&self, site: &Site<'_, 'a>, opaque: &[String]) -> String {
        let passed = |ty: &Written<'a>, attributes: &ValueAttributes| {
            [&[self.spell_type(ty)], &attributes.passing[..]].concat().join(" ")
        };
        let values = site.it.operands.iter().filter(|operand| !matches!(operand.kind, ValueKind::Metadata(_)));
        let mut arguments: Vec<_> =
            values.zip(&site.argument_attributes).map(|(value, attributes)| passed(&value.ty, attributes)).collect();
        let ty = site.it.ty.as_ref().expect("the parser gives every call one");
        if let Written::Function(signature) = ty
            && signature.variadic
        {
            arguments.insert(signature.parameters.len().min(arguments.len()), "...".into());
        }
        let mut signature = format!("{} ({})", passed(ty.call_result(), &site.result_attributes), arguments.join(", "));
        opaque.iter().for_each(|text| signature.extend([" ", text]));
        for (tag, values) in &site.call.bundles {
            let types: Vec<_> = values.iter().map(|value| self.spell_type(&value.ty)).collect();
            signature += &format!(" [{}({})]", spelling::string(tag), types.join(", "));
        }
        signature
    }

    pub(super) fn knowledge(
        &self,
        name: &str,
        site: &Site<'_, 'a>,
        declaration: &Function<'a>,
        is_as_declared: bool,
    ) -> Knowledge {
        let doubt = match builtin_kind(name) {
            _ if self.has_body(declaration) && !self.is_marked(declaration, marks::UNSEEN) => {
                LlvmDoubt::CalleeBody(name.into())
            }
            _ if !is_as_declared => LlvmDoubt::CalleeTypes(name.into()),
            _ if site.declared.writes_only_errno() || site.attributes.writes_only_errno() => LlvmDoubt::Errno,
            BuiltinKind::Folded => LlvmDoubt::FoldedCall(name.into()),
            BuiltinKind::NotBuiltin => return Knowledge::None,
            BuiltinKind::Known => return Knowledge::Library(self.spell_library_call(name, site, declaration)),
        };
        Knowledge::Unmodelled(doubt.into())
    }

    /// The callee, and each list of attributes at the call and in the declaration, less those that say nothing of it.
    fn spell_library_call(&self, name: &str, site: &Site<'_, 'a>, declaration: &Function<'a>) -> String {
        let spell = |place: Place, list: &Vec<Attribute<'a>>| {
            let counts = |it: &&Attribute| {
                let treatment = Treatment::of(place, it.name);
                treatment.class == Class::Modelled || treatment.is_left_over()
            };
            let spelled: BTreeSet<_> = self.expanded(list).filter(counts).map(|it| self.spell_attribute(it)).collect();
            Vec::from_iter(spelled).join(" ")
        };
        let parameters = declaration.parameters.iter().map(|parameter| &parameter.attributes);
        let values = site.call.argument_attributes.iter().chain([&site.call.leading, &declaration.leading]);
        let functions = [&site.it.attributes, &declaration.attributes].map(|list| spell(Place::Function, list));
        let lists: Vec<_> = values.chain(parameters).map(|list| spell(Place::Value, list)).chain(functions).collect();
        format!("{name}: {}", lists.join("; "))
    }
}
