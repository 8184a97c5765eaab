//! The meaning of the metadata that is modelled. `markers` has the rest.

use super::attributes::ValueAttributes;
use super::frame::BodyCopy;
use super::markers::Hints;
use super::scopes::ScopeNames;
use super::treatments::{Class, Place, Treatment};
use super::{Outcome, constants, invalid, unsupported};
use crate::graph::{Aliasing, Scope, TbaaTag, Type};
use crate::read::llvm::syntax::{Attachment, Function, Metadata, Value, ValueKind};
use crate::read::llvm::{Release, Unit};
use indexmap::IndexSet;
use rustc_hash::{FxBuildHasher, FxHashMap};
use std::hash::{BuildHasher, DefaultHasher, Hash, Hasher};
use std::sync::Arc;

const MAX_TYPE_DEPTH: usize = 100;

/// What the metadata of a load, a store or a call says.
#[derive(Default)]
pub struct Claims<'a> {
    pub aliasing: Aliasing,
    pub invariant: bool,
    /// All that an indirect call can call.
    pub callees: Vec<Value<'a>>,
}

/// For a variable, a stack object or a callee's header: refuses what could change the meaning of code that uses it.
pub(super) fn require_no_meaning(metadata: &[Attachment]) -> Outcome<()> {
    let is_harmless = |attachment: &&Attachment| {
        let mut classes =
            [Place::Attachment, Place::Instruction].map(|it| Treatment::of(it, attachment.kind).class).into_iter();
        classes.any(|class| matches!(class, Class::Inert | Class::Opaque))
    };
    match metadata.iter().find(|attachment| !is_harmless(attachment)) {
        Some(attachment) => unsupported(attachment.span, format!("`!{}`", attachment.kind)),
        None => Ok(()),
    }
}

pub(super) fn number<'a>(item: &Metadata<'a>) -> Option<&'a str> {
    if let Metadata::Value(value) = item
        && let ValueKind::Integer(text) = value.kind
    {
        Some(text)
    } else {
        None
    }
}

impl<'a> Unit<'a> {
    pub(super) fn tuple<'m>(&'m self, node: &'m Metadata<'a>) -> Option<&'m [Metadata<'a>]> {
        match if let Metadata::Reference(id) = node { self.module.metadata.get(id)? } else { node } {
            Metadata::Tuple(items) => Some(items),
            _ => None,
        }
    }

    pub(super) fn has_loop_property(&self, metadata: &[Attachment<'a>], name: &str) -> bool {
        let properties = metadata
            .iter()
            .filter(|attachment| attachment.kind == "llvm.loop")
            .filter_map(|attachment| self.tuple(&attachment.node));
        properties
            .flatten()
            .any(|property| matches!(self.tuple(property), Some([Metadata::String(it), ..]) if *it == name))
    }
}

/// What a scope or a domain stands for.
#[derive(PartialEq, Eq, Hash)]
enum Identity<'a> {
    Node(&'a str),
    Call,
    Argument(usize),
}

/// Reads the metadata of one function. The two sides number their nodes differently, so it numbers those that matter
/// by identity as it meets them. Each inlined copy of a body gets numbers of its own, as from LLVM's inliner.
pub struct MetadataReader<'u, 'a> {
    pub(super) unit: &'u Unit<'a>,
    release: Release,
    pub(super) hints: Hints,
    /// The `distinct` nodes that stand only for themselves.
    pub(super) node_identities: IndexSet<(BodyCopy, &'a str)>,
    scope_numbers: IndexSet<(BodyCopy, Identity<'a>), FxBuildHasher>,
    pub(super) scope_names: ScopeNames,
    type_fingerprints: FxHashMap<&'a str, u64>,
    tags: FxHashMap<&'a str, Arc<TbaaTag>>,
    /// Some TBAA tag says that its memory is constant.
    pub reads_constant_tag: bool,
}

impl<'u, 'a> MetadataReader<'u, 'a> {
    pub fn new(unit: &'u Unit<'a>, release: Release, function: &Function<'a>) -> Self {
        let (node_identities, scope_numbers, scope_names, type_fingerprints, tags, reads_constant_tag) =
            Default::default();
        let hints = Hints::of(function, unit);
        Self {
            unit,
            release,
            hints,
            node_identities,
            scope_numbers,
            scope_names,
            type_fingerprints,
            tags,
            reads_constant_tag,
        }
    }

    /// Adds what `metadata` says about a result of type `ty` to `result`, and gives the rest.
    pub(super) fn claims(
        &mut self,
        metadata: &[Attachment<'a>],
        ty: &Type,
        result: &mut ValueAttributes,
        copy: BodyCopy,
    ) -> Outcome<Claims<'a>> {
        let mut claims = Claims::default();
        let is_claim = |attachment: &&Attachment| {
            Treatment::of(Place::Instruction, attachment.kind).class == Class::Modelled
                && !matches!(attachment.kind, "llvm.loop" | "llvm.access.group" | "tbaa.struct")
        };
        for attachment @ Attachment { kind, span, .. } in metadata.iter().filter(is_claim) {
            if self.claim(attachment, ty, result, &mut claims, copy).is_none() {
                return match *kind {
                    "range" | "align" | "dereferenceable" | "dereferenceable_or_null" => {
                        invalid(*span, format!("this is not a `!{kind}` for {ty}"))
                    }
                    _ => unsupported(*span, format!("`!{kind}`")),
                };
            }
            result.noundef |=
                matches!(attachment.kind, "range" | "nonnull" | "align") && !self.release.broken_metadata_is_poison();
        }
        Ok(claims)
    }

    fn claim(
        &mut self,
        attachment: &Attachment<'a>,
        ty: &Type,
        result: &mut ValueAttributes,
        claims: &mut Claims<'a>,
        copy: BodyCopy,
    ) -> Option<()> {
        if attachment.kind == "tbaa" {
            let tag = claims.aliasing.tag.insert(self.shared_tag(&attachment.node)?);
            claims.invariant |= tag.is_constant;
            self.reads_constant_tag |= tag.is_constant;
            return Some(());
        }
        let items = self.unit.tuple(&attachment.node)?;
        let amount = || number(items.first()?)?.parse::<u64>().ok();
        match attachment.kind {
            "noundef" => result.noundef = true,
            "nonnull" => result.nonnull = true,
            "align" => result.alignment = result.alignment.max(Some(amount().filter(|bytes| bytes.is_power_of_two())?)),
            "dereferenceable" => result.dereferenceable = result.dereferenceable.max(amount()?),
            "dereferenceable_or_null" => result.dereferenceable_or_null = result.dereferenceable_or_null.max(amount()?),
            "nofpclass" => result.excluded_classes |= u32::try_from(amount()?).ok()?,
            "range" => {
                let bounds = items
                    .iter()
                    .map(|item| constants::integer(number(item)?, ty.element()?.width()))
                    .collect::<Option<Vec<_>>>();
                result.ranges.push(bounds.filter(|bounds| !bounds.is_empty() && bounds.len() % 2 == 0)?);
            }
            "invariant.load" => claims.invariant = true,
            "alias.scope" => claims.aliasing.scopes = self.scopes(items, copy)?,
            "noalias" => claims.aliasing.excluded = self.scopes(items, copy)?,
            "callees" => {
                claims.callees = items
                    .iter()
                    .map(|item| if let Metadata::Value(value) = item { Some(value.clone()) } else { None })
                    .collect::<Option<_>>()?
            }
            _ => return None,
        }
        Some(())
    }

    pub(super) fn scopes(&mut self, items: &[Metadata<'a>], copy: BodyCopy) -> Option<Vec<Scope>> {
        let scope = |item: &Metadata<'a>| {
            let (Metadata::Reference(id), [_, Metadata::Reference(domain), name @ ..]) = (item, self.unit.tuple(item)?)
            else {
                return None;
            };
            let [domain, id] =
                [domain, id].map(|&it| self.scope_numbers.insert_full((copy, Identity::Node(it))).0 as u32);
            let name = if let [Metadata::String(name)] = name { name.trim_matches('"') } else { "" };
            self.scope_names.entry(id).or_insert_with(|| FxBuildHasher.hash_one(name));
            Some(Scope { domain, id })
        };
        items.iter().map(scope).collect()
    }

    /// A new scope, for the `noalias` argument at `position` of the call that `copy` stands for.
    pub(super) fn scope_of_argument(&mut self, position: usize, name: &str, copy: BodyCopy) -> Scope {
        let [domain, id] = [Identity::Call, Identity::Argument(position)]
            .map(|it| self.scope_numbers.insert_full((copy, it)).0 as u32);
        self.scope_names.insert(id, FxBuildHasher.hash_one(name));
        Scope { domain, id }
    }

    fn shared_tag(&mut self, node: &Metadata<'a>) -> Option<Arc<TbaaTag>> {
        let id = if let Metadata::Reference(id) = *node { Some(id) } else { None };
        if let Some(known) = id.and_then(|id| self.tags.get(id)) {
            return Some(known.clone());
        }
        let tag = Arc::new(self.tbaa_tag(self.unit.tuple(node)?)?);
        self.tags.extend(id.map(|id| (id, tag.clone())));
        Some(tag)
    }

    pub(super) fn tbaa_tag(&mut self, items: &[Metadata<'a>]) -> Option<TbaaTag> {
        let [base, accessed, offset, ..] = items else { return None };
        let (accessed, mut offset) = (self.type_fingerprint(accessed, 0)?, number(offset)?.parse::<u64>().ok()?);
        let is_constant = items.get(3).and_then(number) == Some("1");
        let (mut path, mut node) = (Vec::new(), Some(base));
        // A scalar type lists its parent as a field at offset 0, so one walk goes down the structures and up to the root.
        while let Some(ty) = node.filter(|_| path.len() < MAX_TYPE_DEPTH) {
            path.push((self.type_fingerprint(ty, 0)?, offset));
            let start = |field: &[Metadata]| {
                field.get(1).and_then(number).and_then(|start| start.parse::<u64>().ok()).unwrap_or(0)
            };
            let field = self.unit.tuple(ty)?[1..].chunks(2).take_while(|field| start(field) <= offset).last();
            offset -= field.map_or(0, start);
            node = field.map(|field| &field[0]);
        }
        Some(TbaaTag { accessed: path.iter().position(|&(ty, _)| ty == accessed)?, path, is_constant })
    }

    /// The same for types of the same name and layout, in whichever file.
    fn type_fingerprint(&mut self, ty: &Metadata<'a>, depth: usize) -> Option<u64> {
        let id = if let Metadata::Reference(id) = ty { Some(*id) } else { None };
        if let Some(&known) = id.and_then(|id| self.type_fingerprints.get(id)) {
            return Some(known);
        }
        let [Metadata::String(name), fields @ ..] = self.unit.tuple(ty).filter(|_| depth < MAX_TYPE_DEPTH)? else {
            return None;
        };
        let mut hasher = DefaultHasher::new();
        name.hash(&mut hasher);
        for item in fields {
            match number(item) {
                Some(offset) => offset.hash(&mut hasher),
                None => self.type_fingerprint(item, depth + 1)?.hash(&mut hasher),
            }
        }
        self.type_fingerprints.extend(id.map(|id| (id, hasher.finish())));
        Some(hasher.finish())
    }
}
