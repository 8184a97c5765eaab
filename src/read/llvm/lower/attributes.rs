//! The meaning of the attributes that are modelled. `leftovers` has the others.

use super::locations::Access;
use super::treatments::{Class, Place, Treatment};
use super::types::Types;
use super::{Outcome, constants, invalid, unsupported};
use crate::bits::Bits;
use crate::builder::Builder;
use crate::graph::{Effect, FnAttr, NodeId, Op, Operation, Scalar, Type, Use};
use crate::read::llvm::Unit;
use crate::read::llvm::syntax::{Attribute, Type as Written};
use enumset::EnumSet;
use smallvec::SmallVec;

/// How a value is passed, on which the two sides must agree.
const PASSING: &[&str] =
    &["addrspace", "alignstack", "inreg", "nest", "noext", "signext", "swiftasync", "swiftself", "zeroext"];

const LOCAL_CONVENTIONS: [&str; 2] = ["fastcc", "coldcc"];

const FLOAT_CLASSES: &[(&str, u32)] = &[
    ("nan", 3),
    ("inf", 516),
    ("norm", 264),
    ("sub", 144),
    ("zero", 96),
    ("all", 1023),
    ("snan", 1),
    ("qnan", 2),
    ("ninf", 4),
    ("nnorm", 8),
    ("nsub", 16),
    ("nzero", 32),
    ("pzero", 64),
    ("psub", 128),
    ("pnorm", 256),
    ("pinf", 512),
];

#[derive(Clone, Default)]
pub struct ValueAttributes<'a> {
    pub noundef: bool,
    pub returned: bool,
    pub nonnull: bool,
    pub noalias: bool,
    pub nofree: bool,
    pub writable: bool,
    pub alignment: Option<u64>,
    pub dereferenceable: u64,
    pub dereferenceable_or_null: u64,
    /// Each is a list of bounds, in pairs, of which the value is within one pair.
    pub ranges: Vec<Vec<Bits>>,
    pub excluded_classes: u32,
    pub never: EnumSet<Use>,
    pub byval: Option<Written<'a>>,
    /// The ranges of bytes that are written before they are read.
    pub initializes: Vec<(i64, u64)>,
    pub allocates_alignment: bool,
    /// For the result of an allocator: its size, unless it is null.
    pub allocated_size: Option<NodeId>,
    pub is_freed: bool,
    pub passing: Vec<String>,
    /// Promises that are neither used nor checked, so `after` may not add one.
    pub unchecked: Vec<String>,
}

#[derive(Clone, Default)]
pub struct FunctionAttributes {
    pub set: EnumSet<FnAttr>,
    pub noreturn: bool,
    pub must_progress: bool,
    pub null_is_valid: bool,
    pub subnormals: super::subnormals::Subnormals,
    /// The rounding mode may not be the default.
    pub is_strict: bool,
    /// What `memory(...)` rules out, of which `set` may lack some.
    ruled_out: EnumSet<Access>,
    pub no_callback: bool,
    /// It may synchronise with other threads without any access.
    pub is_convergent: bool,
    /// `builtin` or `nobuiltin`.
    pub builtin: Option<bool>,
    /// Whether all library functions are taken to be ordinary ones in this function, or else which are.
    pub no_builtins: bool,
    pub not_builtin: Vec<String>,
    pub vscale_range: Option<(u32, u32)>,
    pub allocation_kind: String,
    /// The arguments whose product is the size of the result.
    pub allocation_size: Vec<usize>,
}

pub(super) fn is_calling_convention(name: &str) -> bool {
    name.ends_with("cc")
        || ["amdgpu_", "ptx_", "spir_", "aarch64_", "riscv_", "cc", "hhvm"].iter().any(|start| name.starts_with(start))
}

/// Whether a word before a result's type is a fast-math flag or a calling convention, and so no attribute.
pub(super) fn is_flag_or_convention(name: &str) -> bool {
    super::floats::is_fast_math_flag(name) || is_calling_convention(name)
}

fn require_support(place: Place, attribute: &Attribute) -> Outcome<()> {
    match Treatment::of(place, attribute.name).class {
        Class::Unsupported => unsupported(attribute.span, format!("the attribute `{}`", attribute.name)),
        _ => Ok(()),
    }
}

/// The calling convention among what is written before a result's type, unless it is C's.
pub(super) fn convention<'a>(leading: &[Attribute<'a>]) -> Option<&'a str> {
    leading.iter().map(|attribute| attribute.name).find(|&name| is_calling_convention(name) && name != "ccc")
}

pub(super) fn says_how_passed(attribute: &Attribute) -> bool {
    PASSING.contains(&attribute.name) || matches!(attribute.name, "byref" | "byval" | "sret")
}

pub(super) fn has(attributes: &[Attribute], name: &str) -> bool {
    attributes.iter().any(|attribute| attribute.name == name)
}

fn numbers<N: std::str::FromStr>(attribute: &Attribute) -> Outcome<SmallVec<[N; 2]>> {
    let args = attribute.args.iter().filter(|arg| !matches!(**arg, "(" | ")"));
    let parsed: Option<SmallVec<_>> = args.map(|arg| arg.parse().ok()).collect();
    parsed
        .filter(|numbers| !numbers.is_empty())
        .map_or_else(|| invalid(attribute.span, format!("`{}` needs numbers", attribute.name)), Ok)
}

pub(super) fn alignment(attributes: &[Attribute]) -> Outcome<Option<u64>> {
    let Some(attribute) = attributes.iter().find(|attribute| attribute.name == "align") else { return Ok(None) };
    match numbers::<u64>(attribute)?[..] {
        [0] => Ok(None),
        [bytes] if bytes.is_power_of_two() && bytes <= 1 << 32 => Ok(Some(bytes)),
        _ => invalid(attribute.span, "an alignment is a power of two, up to 2^32"),
    }
}

/// What `captures(...)` rules out, and whether that is all that it says. Without `ret:`, what is listed holds for the
/// result too. A result that may be a copy is taken to be a whole one.
fn captures(args: &[&str]) -> (EnumSet<Use>, bool) {
    let (other, by_result) =
        args.iter().position(|&arg| arg == "ret:").map_or((args, args), |at| (&args[..at], &args[at + 1..]));
    let lacks = |listed: &[&str], part: &str| listed.iter().all(|arg| !arg.contains(part));
    let gives_copy = !lacks(by_result, "provenance") || !lacks(other, "provenance");
    // A result with the address alone is no pointer that could be followed, so that counts as revealing it.
    let revealed = if gives_copy { other.to_vec() } else { [other, by_result].concat() };
    let ruled_out = [
        (Use::Capture, lacks(other, "provenance")),
        (Use::CaptureToWrite, other.contains(&"read_provenance") && !args.contains(&"provenance")),
        (Use::Reveal, lacks(&revealed, "address")),
        (Use::RevealFully, revealed.contains(&"address_is_null") && !revealed.contains(&"address")),
        (Use::Return, !gives_copy),
    ];
    let is_whole = match by_result {
        ["address", "provenance"] => !other.contains(&"read_provenance"),
        ["address", "read_provenance"] => other == by_result,
        _ => !gives_copy && (other == by_result || lacks(by_result, "address") && lacks(other, "address")),
    };
    (ruled_out.into_iter().filter(|&(_, is_ruled_out)| is_ruled_out).map(|(usage, _)| usage).collect(), is_whole)
}

/// It is UB if `pointer` is to the stack, unless `amount` is zero.
pub(super) fn require_off_stack(graph: &mut Builder, pointer: NodeId, amount: NodeId) -> Outcome<()> {
    graph.apply(Operation::named("llvm.attribute.off-stack"), vec![pointer, amount], Type::void()).map(drop)
}

impl<'a> Unit<'a> {
    /// `attributes` with each group replaced by its members.
    pub(in crate::read::llvm) fn expanded<'s>(
        &'s self,
        attributes: &'s [Attribute<'a>],
    ) -> impl Iterator<Item = &'s Attribute<'a>> {
        attributes.iter().flat_map(|attribute| match self.module.attribute_groups.get(attribute.name) {
            Some(members) => members,
            None => std::slice::from_ref(attribute),
        })
    }

    pub(super) fn function_attributes(&self, attributes: &[Attribute<'a>]) -> Outcome<FunctionAttributes> {
        let mut found = FunctionAttributes::default();
        let only = |kept: EnumSet<FnAttr>| (FnAttr::NO_READS | FnAttr::NO_WRITES) - kept;
        let (arguments, hidden) =
            (FnAttr::NoArgRead | FnAttr::NoArgWrite, FnAttr::NoInaccessibleRead | FnAttr::NoInaccessibleWrite);
        for attribute in self.expanded(attributes) {
            match attribute.name {
                "noreturn" => found.noreturn = true,
                "convergent" => found.is_convergent = true,
                "strictfp" => found.is_strict = true,
                "mustprogress" => found.must_progress = true,
                "null_pointer_is_valid" => found.null_is_valid = true,
                "builtin" | "nobuiltin" => found.builtin = Some(attribute.name == "builtin"),
                "memory" => {
                    let Some(ruled_out) = Access::ruled_out_by(&attribute.args) else {
                        return unsupported(attribute.span, "this kind of `memory`");
                    };
                    found.ruled_out |= ruled_out;
                    found.set |= Access::attributes_allowing(!ruled_out);
                }
                "readnone" => found.set |= FnAttr::NO_READS | FnAttr::NO_WRITES,
                "readonly" => found.set |= FnAttr::NO_WRITES,
                "writeonly" => found.set |= FnAttr::NO_READS,
                "argmemonly" => found.set |= only(arguments),
                "inaccessiblememonly" => found.set |= only(hidden),
                "inaccessiblemem_or_argmemonly" => found.set |= only(arguments | hidden),
                "nounwind" => found.set |= FnAttr::NoUnwind,
                "willreturn" => found.set |= FnAttr::WillReturn,
                "nofree" => found.set |= FnAttr::NoFree,
                "nosync" => found.set |= FnAttr::NoSync,
                "norecurse" => found.set |= FnAttr::NoRecurse,
                "nocallback" => (found.set, found.no_callback) = (found.set | FnAttr::NoRecurse, true),
                "speculatable" => found.set |= FnAttr::Speculatable,
                "vscale_range" => {
                    found.vscale_range = numbers(attribute).map(|bounds| Some((bounds[0], bounds[bounds.len() - 1])))?
                }
                "allockind" => found.allocation_kind = attribute.args.concat(),
                "allocsize" => found.allocation_size = numbers(attribute)?.into_vec(),
                "\"no-builtins\"" => found.no_builtins = true,
                name if let Some(function) = name.strip_prefix("\"no-builtin-") => {
                    found.not_builtin.push(function.trim_end_matches('"').into())
                }
                name if name.starts_with("\"denormal-fp-math") => {
                    found.subnormals.set(name.contains("-f32"), &attribute.args.concat());
                }
                _ => require_support(Place::Function, attribute)?,
            }
        }
        Ok(found)
    }
}

impl<'a> Types<'_, 'a> {
    /// The meaning of all of `lists` together, for a value of type `ty`.
    pub(super) fn value_attributes(&self, lists: &[&[Attribute<'a>]], ty: &Type) -> Outcome<ValueAttributes<'a>> {
        let mut found = ValueAttributes::default();
        for attribute in lists.iter().copied().flatten() {
            match (attribute.name, &attribute.args[..], ty.element()) {
                ("noundef", ..) => found.noundef = true,
                ("returned", ..) => found.returned = true,
                ("allocalign", ..) => found.allocates_alignment = true,
                ("range", &[written, low, high], Some(scalar @ Scalar::Int(width)))
                    if written == scalar.to_string()
                        && let Some((low, high)) =
                            constants::integer(low, width).zip(constants::integer(high, width)) =>
                {
                    found.ranges.push(vec![low, high]);
                }
                ("range", ..) => return invalid(attribute.span, format!("this is not a range of {ty}")),
                ("nofpclass", names, Some(Scalar::Float(_))) => {
                    let mask = |name: &&str| {
                        FLOAT_CLASSES
                            .iter()
                            .find(|(known, _)| known == name)
                            .map(|&(_, mask)| mask)
                            .or(name.parse().ok())
                    };
                    let Some(masks) = names.iter().map(mask).collect::<Option<Vec<u32>>>() else {
                        return invalid(attribute.span, "these are not classes of floats");
                    };
                    found.excluded_classes |= masks.into_iter().fold(0, |all, mask| all | mask);
                }
                ("ccc", ..) => {}
                ("elementtype", ..) => found.passing.push(self.context.unit.spell_attribute(attribute)),
                ("dead_on_unwind" | "dead_on_return", ..) => {
                    found.unchecked.push(self.context.unit.spell_attribute(attribute))
                }
                ("allocptr", ..) => found.is_freed = true,
                (name, args, _) if PASSING.contains(&name) || is_calling_convention(name) => {
                    found.passing.push(format!("{name}{}", args.concat()))
                }
                (name, ..) if Treatment::of(Place::Value, name).class != Class::Modelled => {
                    require_support(Place::Value, attribute)?
                }
                (.., Some(Scalar::Pointer(_))) => self.pointer_attribute(attribute, &mut found)?,
                (name, ..) => return unsupported(attribute.span, format!("the attribute `{name}` on {ty}")),
            }
        }
        // The type gives the alignment where no attribute does: that of the copy, or that of the result's place.
        for attribute in lists.iter().copied().flatten() {
            match (attribute.name, &attribute.ty, found.alignment) {
                ("byval", _, Some(bytes)) => found.passing.push(format!("align({bytes})")),
                ("byval", Some(ty), None) => found.passing.push(format!("align({})", self.context.unit.spell_type(ty))),
                ("sret", Some(ty), None) => found.alignment = Some(self.extent(ty, attribute.span)?.alignment),
                _ => {}
            }
        }
        // It will apply to whatever `dereferenceable` a later pass finds.
        found.unchecked.extend((found.writable && found.dereferenceable == 0).then(|| "writable".into()));
        found.passing.sort_unstable();
        found.passing.dedup();
        Ok(found)
    }

    fn pointer_attribute(&self, attribute: &Attribute<'a>, found: &mut ValueAttributes<'a>) -> Outcome<()> {
        match (attribute.name, &attribute.ty) {
            ("nonnull", _) => found.nonnull = true,
            ("noalias", _) => found.noalias = true,
            ("writable", _) => found.writable = true,
            ("align", _) => found.alignment = found.alignment.max(alignment(std::slice::from_ref(attribute))?),
            ("dereferenceable", _) => found.dereferenceable = found.dereferenceable.max(numbers(attribute)?[0]),
            ("dereferenceable_or_null", _) => {
                found.dereferenceable_or_null = found.dereferenceable_or_null.max(numbers(attribute)?[0])
            }
            ("nocapture", _) => found.never |= captures(&[]).0,
            ("captures", _) => {
                let (ruled_out, is_whole) = captures(&attribute.args);
                found.never |= ruled_out;
                found.unchecked.extend((!is_whole).then(|| format!("captures({})", attribute.args.join(" "))));
            }
            ("readnone", _) => found.never |= Use::Read | Use::Write | Use::Free,
            ("readonly", _) => found.never |= Use::Write | Use::Free,
            ("writeonly", _) => found.never |= Use::Read,
            ("nofree", _) => (found.never, found.nofree) = (found.never | Use::Free, true),
            ("initializes", _) => {
                let bounds = numbers::<i64>(attribute)?;
                found.initializes.extend(bounds.chunks_exact(2).map(|pair| (pair[0], pair[1].abs_diff(pair[0]))));
            }
            ("byval" | "sret" | "byref", Some(ty)) => {
                let size = self.extent(ty, attribute.span)?.size;
                found.passing.push(format!("{}({size})", attribute.name));
                found.dereferenceable = found.dereferenceable.max(size);
                found.byval = found.byval.take().or((attribute.name == "byval").then(|| ty.clone()));
            }
            (name, _) => return unsupported(attribute.span, format!("the attribute `{name}`")),
        }
        Ok(())
    }
}

impl FunctionAttributes {
    /// What `memory(...)` rules out and `set` does not.
    pub fn finer_promises(&self) -> EnumSet<Access> {
        self.ruled_out.iter().filter(|access| !self.set.contains(access.attribute())).collect()
    }

    pub fn possible_accesses(&self) -> EnumSet<Access> {
        (!self.ruled_out).iter().filter(|access| !self.set.contains(access.attribute())).collect()
    }

    pub fn writes_only_errno(&self) -> bool {
        self.finer_promises().contains(Access::OtherWrite)
    }

    /// What a caller may take to be ruled out: what is promised, and what follows from that.
    pub fn for_callers(&self) -> EnumSet<FnAttr> {
        let mut set = self.set;
        if set.is_superset(FnAttr::NO_WRITES) {
            set |= FnAttr::NoFree;
            set.extend(self.must_progress.then_some(FnAttr::WillReturn));
            set.extend((set.is_superset(FnAttr::NO_READS) && !self.is_convergent).then_some(FnAttr::NoSync));
        }
        set
    }
}

impl ValueAttributes<'_> {
    /// For the result of a function that only its own module calls: these conventions are the module's own affair.
    pub fn drop_local_convention(&mut self) {
        self.passing.retain(|word| !LOCAL_CONVENTIONS.contains(&&**word));
    }

    /// The same for one of its arguments, if the call and the function agree on that.
    pub fn drop_local_sret(&mut self) {
        self.passing.retain(|word| !word.starts_with("sret("));
    }

    pub fn spell_initializes(&self) -> Option<String> {
        let ranges: Vec<_> = self.initializes.iter().map(|(start, length)| format!("{length} from {start}")).collect();
        (!ranges.is_empty()).then(|| format!("initializes({})", ranges.join(", ")))
    }

    /// Whether the memory that it points to holds poison once the callee has returned, or else has unwound.
    pub fn is_dead_after(&self, may_unwind: bool) -> bool {
        self.unchecked.iter().any(|it| it.starts_with("dead_on_return") || may_unwind && it == "dead_on_unwind")
    }

    pub fn is_defined(&self) -> bool {
        self.noundef || self.dereferenceable > 0 || self.dereferenceable_or_null > 0
    }

    /// The value as its users see it, given these attributes. Those that make poison come before those that forbid it.
    pub fn constrain(&self, mut value: NodeId, graph: &mut Builder) -> Outcome<NodeId> {
        for bounds in &self.ranges {
            let bounds: Vec<_> =
                bounds.iter().map(|bound| graph.leaf(Op::Constant(bound.clone()), Type::int(bound.width()))).collect();
            value = graph.apply_alike("llvm.attribute.range", [vec![value], bounds].concat())?;
        }
        if self.excluded_classes != 0 {
            let mask = graph.integer(32, self.excluded_classes.into());
            value = graph.apply_alike("llvm.attribute.nofpclass", vec![value, mask])?;
        }
        if self.nonnull {
            value = graph.apply_alike("llvm.attribute.nonnull", vec![value])?;
        }
        if let Some(alignment @ 2..) = self.alignment {
            let alignment = graph.integer(64, alignment);
            value = graph.apply_alike("llvm.attribute.align", vec![value, alignment])?;
        }
        if self.is_defined() {
            value = graph.apply_alike("llvm.attribute.noundef", vec![value])?;
        }
        if let Some(size) = self.allocated_size {
            graph.perform(Effect::Dereferenceable { or_null: true, writable: false }, vec![value, size]);
        }
        for (size, or_null) in [(self.dereferenceable, false), (self.dereferenceable_or_null, true)] {
            if size > 0 {
                let size = graph.integer(64, size);
                graph.pointer_type(value)?;
                graph.perform(
                    Effect::Dereferenceable { or_null, writable: self.writable && !or_null },
                    vec![value, size],
                );
            }
        }
        Ok(value)
    }

    /// For the pointer that a function is entered with: what it will write first does not matter.
    pub fn clobber_initialized(&self, pointer: NodeId, graph: &mut Builder) {
        for &(start, length) in &self.initializes {
            graph.perform(Effect::Clobber { start, length }, vec![pointer]);
        }
    }
}
