//! Attributes and metadata: which have a meaning, and what it is.

use super::{Lowering, Outcome, constants, invalid, unsupported};
use crate::bits::Bits;
use crate::graph::{NodeId, Scalar, Type};
use crate::read::llvm::Unit;
use crate::read::llvm::syntax::{Attachment, Attribute, Metadata, ValueKind};
use crate::source::Span;

/// They steer the optimizer, code generation or linking, and allow or forbid no behaviour.
const FUNCTION_HINTS: &[&str] = &[
    "addrspace",
    "align",
    "alignstack",
    "alwaysinline",
    "builtin",
    "cold",
    "comdat",
    "convergent",
    "disable_sanitizer_instrumentation",
    "fn_ret_thunk_extern",
    "gc",
    "hot",
    "hybrid_patchable",
    "inlinehint",
    "jumptable",
    "local_unnamed_addr",
    "minsize",
    "nobuiltin",
    "nocf_check",
    "nodivergencesource",
    "noduplicate",
    "noimplicitfloat",
    "noinline",
    "nomerge",
    "nonlazybind",
    "nooutline",
    "noprofile",
    "noredzone",
    "nosanitize_bounds",
    "nosanitize_coverage",
    "optdebug",
    "optforfuzzing",
    "optnone",
    "optsize",
    "partition",
    "personality",
    "safestack",
    "section",
    "shadowcallstack",
    "skipprofile",
    "speculative_load_hardening",
    "ssp",
    "sspreq",
    "sspstrong",
    "unnamed_addr",
    "uwtable",
];

/// Promises about memory, calls and floats, which hold for a function that has none of them.
const ABOUT_EFFECTS: &[&str] = &[
    "argmemonly",
    "inaccessiblemem_or_argmemonly",
    "inaccessiblememonly",
    "memory",
    "mustprogress",
    "nocallback",
    "nofree",
    "norecurse",
    "nosync",
    "nounwind",
    "null_pointer_is_valid",
    "readnone",
    "readonly",
    "strictfp",
    "vscale_range",
    "willreturn",
    "writeonly",
];

/// Promises that are neither used nor checked, so `after` may not add one.
const UNCHECKED: &[&str] = &["speculatable", "nocreateundeforpoison"];

const LINKAGE: &[&str] = &[
    "available_externally",
    "default",
    "dllexport",
    "dllimport",
    "dso_local",
    "dso_preemptable",
    "extern_weak",
    "external",
    "hidden",
    "internal",
    "linkonce",
    "linkonce_odr",
    "private",
    "protected",
    "weak",
    "weak_odr",
];

/// How a value is passed, on which the two sides must agree.
const PASSING: &[&str] = &["alignstack", "inreg", "nest", "noext", "signext", "swiftasync", "swiftself", "zeroext"];

const METADATA_WITHOUT_MEANING: &[&str] = &[
    "DIAssignID",
    "annotation",
    "callsite",
    "dbg",
    "func_sanitize",
    "heapallocsite",
    "irr_loop",
    "kcfi_type",
    "llvm.loop",
    "make.implicit",
    "memprof",
    "nosanitize",
    "pcsections",
    "prof",
    "section_prefix",
    "srcloc",
    "type",
    "unpredictable",
];

#[derive(Clone, Default)]
pub struct ValueAttributes {
    pub noundef: bool,
    pub returned: bool,
    /// Each is a list of bounds, in pairs, of which the value is within one pair.
    ranges: Vec<Vec<Bits>>,
    pub passing: Vec<String>,
}

#[derive(Default)]
pub struct FunctionAttributes {
    pub noreturn: bool,
    pub unchecked: Vec<(String, Span)>,
}

fn is_calling_convention(name: &str) -> bool {
    name.ends_with("cc")
        || ["amdgpu_", "ptx_", "spir_", "aarch64_", "riscv_", "cc", "hhvm"].iter().any(|start| name.starts_with(start))
}

pub(super) fn require_no_meaning(metadata: &[Attachment]) -> Outcome<()> {
    match metadata.iter().find(|attachment| !METADATA_WITHOUT_MEANING.contains(&attachment.kind)) {
        Some(attachment) => unsupported(attachment.span, format!("`!{}`", attachment.kind)),
        None => Ok(()),
    }
}

impl<'a> Unit<'a> {
    /// `attributes` with each group replaced by its members.
    fn expanded<'s>(&'s self, attributes: &'s [Attribute<'a>]) -> impl Iterator<Item = &'s Attribute<'a>> {
        attributes.iter().flat_map(|attribute| match self.module.attribute_groups.get(attribute.name) {
            Some(members) => members,
            None => std::slice::from_ref(attribute),
        })
    }

    pub(super) fn function_attributes(&self, attributes: &[Attribute<'a>]) -> Outcome<FunctionAttributes> {
        let mut found = FunctionAttributes::default();
        for attribute in self.expanded(attributes) {
            match attribute.name {
                "noreturn" => found.noreturn = true,
                name if UNCHECKED.contains(&name) => found.unchecked.push((name.into(), attribute.span)),
                name if FUNCTION_HINTS.contains(&name) || ABOUT_EFFECTS.contains(&name) => {}
                // LLVM reads a group that the file does not define as empty.
                name if name.starts_with(['"', '#']) || name.starts_with("sanitize_") => {}
                name => return unsupported(attribute.span, format!("the attribute `{name}`")),
            }
        }
        Ok(found)
    }

    pub(super) fn value_attributes(&self, attributes: &[Attribute<'a>], ty: &Type) -> Outcome<ValueAttributes> {
        let mut found = ValueAttributes::default();
        for attribute in attributes {
            match (attribute.name, &attribute.args[..], ty.element()) {
                ("noundef", ..) => found.noundef = true,
                ("returned", ..) => found.returned = true,
                ("range", &[written, low, high], Some(scalar @ Scalar::Int(width)))
                    if written == scalar.to_string()
                        && let Some((low, high)) =
                            constants::integer(low, width).zip(constants::integer(high, width)) =>
                {
                    found.ranges.push(vec![low, high]);
                }
                ("range", ..) => return invalid(attribute.span, format!("this is not a range of {ty}")),
                ("ccc" | "immarg", ..) => {}
                (name, ..) if LINKAGE.contains(&name) || name.starts_with('"') => {}
                (name, args, _) if PASSING.contains(&name) || is_calling_convention(name) => {
                    found.passing.push(format!("{name}{}", args.concat()));
                }
                (name, ..) => return unsupported(attribute.span, format!("the attribute `{name}`")),
            }
        }
        found.passing.sort_unstable();
        Ok(found)
    }

    /// Adds what the metadata of a call says about its result.
    pub(super) fn add_metadata(&self, metadata: &[Attachment<'a>], ty: &Type, to: &mut ValueAttributes) -> Outcome<()> {
        for attachment in metadata {
            match attachment.kind {
                "noundef" => to.noundef = true,
                "range" => {
                    let bound = |item: &Metadata| match item {
                        Metadata::Value(value) if let ValueKind::Integer(text) = value.kind => {
                            constants::integer(text, ty.element()?.width())
                        }
                        _ => None,
                    };
                    match self
                        .tuple(&attachment.node)
                        .and_then(|items| items.iter().map(bound).collect::<Option<Vec<_>>>())
                    {
                        Some(bounds) if !bounds.is_empty() && bounds.len() % 2 == 0 => to.ranges.push(bounds),
                        _ => return invalid(attachment.span, format!("this is not a list of ranges of {ty}")),
                    }
                }
                _ => require_no_meaning(std::slice::from_ref(attachment))?,
            }
        }
        Ok(())
    }

    fn tuple<'s>(&'s self, node: &'s Metadata<'a>) -> Option<&'s [Metadata<'a>]> {
        match if let Metadata::Reference(id) = node { self.module.metadata.get(id)? } else { node } {
            Metadata::Tuple(items) => Some(items),
            _ => None,
        }
    }
}

impl Lowering<'_, '_> {
    /// The value as its users see it, given its attributes. Those that make poison come before the one that forbids it.
    pub(super) fn constrain(&mut self, mut value: NodeId, attributes: &ValueAttributes, span: Span) -> Outcome<NodeId> {
        for bounds in &attributes.ranges {
            let bounds: Vec<_> =
                bounds.iter().map(|bound| self.literal(bound.clone(), Type::int(bound.width()), span)).collect();
            value = self.adjust("llvm.attribute.range", [vec![value], bounds].concat(), span)?;
        }
        if attributes.noundef {
            value = self.adjust("llvm.attribute.noundef", vec![value], span)?;
        }
        Ok(value)
    }
}
