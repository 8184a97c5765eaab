//! What a function promises its callers when the module has no body to hold it to, and what the C library keeps.

use super::super::library::builtin_kind;
use super::super::locations::Access;
use super::standard::Standard;
use super::symbols::is_about_symbol;
use crate::graph::FnAttr;
use crate::graph::module::Symbol;
use crate::read::c_library::BuiltinKind;
use crate::read::llvm::Unit;
use crate::read::llvm::layout::Shapes;
use crate::read::llvm::syntax::{Attribute, Function};
use std::fmt;

/// Those that become `FnAttr`s, so that it does not matter how a release spells them.
const OF_MEMORY: &[&str] = &[
    "argmemonly",
    "inaccessiblemem_or_argmemonly",
    "inaccessiblememonly",
    "memory",
    "readnone",
    "readonly",
    "writeonly",
];
const OF_FUNCTIONS: &str = "\"alloc-family\" allockind allocsize mustprogress nocallback nocreateundeforpoison nofree \
    norecurse noreturn nosync nounwind speculatable willreturn";
const OF_VALUES: &str = "align allocalign allocptr captures dead_on_return dead_on_unwind dereferenceable \
    dereferenceable_or_null initializes noalias nofpclass nofree nonnull noundef range readonly returned writable writeonly";
/// These say how to compile a body or whether to inline it, and a declaration has none. The last says how to call.
const INERT: &str = "\"frame-pointer\" \"min-legal-vector-width\" \"stack-protector-buffer-size\" \"target-cpu\" \
    \"tune-cpu\" alwaysinline ccc cold hot inlinehint minsize noinline optnone optsize uwtable nonlazybind";

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Place {
    Function,
    Result,
    Argument(usize),
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Promise<'a> {
    /// One of those that read or write.
    Memory(FnAttr),
    WritesOnlyErrno,
    Attribute(Place, &'a str),
}

pub fn is_library(name: &str) -> bool {
    builtin_kind(name) != BuiltinKind::NotBuiltin
}

fn lists(names: &str, name: &str) -> bool {
    names.split(' ').any(|own| own == name)
}

/// Fills in the promises, which of them are standard, and the other attributes.
pub fn describe<'a>(unit: &Unit<'a>, name: &str, function: &Function<'a>, shapes: &Shapes<'_, 'a>, into: &mut Symbol) {
    let (mut promises, known) = (Vec::new(), unit.function_attributes(&function.attributes).ok());
    let parameters = function.parameters.iter().enumerate().map(|(at, it)| (Place::Argument(at), &it.attributes));
    for (place, list) in
        [(Place::Function, &function.attributes), (Place::Result, &function.leading)].into_iter().chain(parameters)
    {
        let is_of_function = place == Place::Function;
        for Attribute { name, ty, args, .. } in unit.expanded(list) {
            let (named, args) = (|name| Promise::Attribute(place, name), args.join(" "));
            match *name {
                "align" if !is_of_function => promises.push((named(name), args)),
                _ if is_about_symbol(name) || lists(INERT, name) || name.starts_with('#') => {}
                _ if is_of_function && known.is_some() && OF_MEMORY.contains(name) => {}
                "nocapture" => promises.push((named("captures"), "none".into())),
                "readnone" if !is_of_function => {
                    promises.extend(["readonly", "writeonly"].map(|it| (named(it), String::new())))
                }
                _ if lists(if is_of_function { OF_FUNCTIONS } else { OF_VALUES }, name) => {
                    promises.push((named(name), args))
                }
                "personality" => {}
                _ => {
                    let ty = ty.as_ref().map(|ty| shapes.of(ty).fingerprint).unwrap_or_default();
                    into.attributes.insert(named(name).to_string(), format!("{args} {ty}"));
                }
            }
        }
    }
    if let Some(known) = known {
        let plain = |name| Promise::Attribute(Place::Function, name);
        let set = known.set & (FnAttr::NO_READS | FnAttr::NO_WRITES);
        let implied = [
            (Promise::WritesOnlyErrno, known.writes_only_errno() || set.contains(FnAttr::NoOtherWrite)),
            (plain("nofree"), set.is_superset(FnAttr::NO_WRITES)),
            (plain("nosync"), set == FnAttr::NO_READS | FnAttr::NO_WRITES && !known.is_convergent),
            (plain("mustprogress"), known.set.contains(FnAttr::WillReturn)),
        ];
        let implied = implied.into_iter().filter_map(|(promise, holds)| holds.then_some(promise));
        promises.extend(set.iter().map(Promise::Memory).chain(implied).map(|promise| (promise, String::new())));
        let finer = (known.finer_promises() - Access::OtherWrite).iter().filter(|_| !is_library(name));
        into.attributes.extend(finer.map(|access| (format!("`{access}`"), String::new())));
    }
    into.standard = is_library(name).then(|| {
        let is_own = ["nobuiltin", "\"no-builtins\""].iter().any(|mark| unit.is_marked(function, mark));
        let standard = Standard::of(name).filter(|_| !is_own && function.blocks.is_empty());
        let kept = promises.iter().filter(|(promise, args)| standard.is_some_and(|it| it.keeps(*promise, args)));
        kept.map(|(promise, _)| promise.to_string()).collect()
    });
    into.promises = promises.into_iter().map(|(promise, args)| (promise.to_string(), args)).collect();
}

impl fmt::Display for Promise<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match *self {
            Self::Memory(attribute) => {
                let memory = match attribute {
                    FnAttr::NoArgRead | FnAttr::NoArgWrite => "through its arguments",
                    FnAttr::NoInaccessibleRead | FnAttr::NoInaccessibleWrite => "inaccessible memory",
                    _ => "other memory",
                };
                write!(f, "not to {} {memory}", if FnAttr::NO_READS.contains(attribute) { "read" } else { "write" })
            }
            Self::WritesOnlyErrno => f.write_str("to write no variable but `errno`"),
            Self::Attribute(Place::Function, name) => write!(f, "`{name}`"),
            Self::Attribute(Place::Result, name) => write!(f, "`{name}` on its result"),
            Self::Attribute(Place::Argument(at), name) => write!(f, "`{name}` on argument {}", at + 1),
        }
    }
}
