//! Lowers the two sides of a pair, and settles what depends on both.

use super::callees::callees;
use super::origins::is_operation;
use super::{
    Context, Feature, Side, alignments, bit_fields, call_marks, lifetimes, lower, names, nans, pointer_claims,
    points_to, prototypes, type_claims,
};
use crate::graph::{Effect, Flow, Graph, Scalar};
use crate::read::gimple::flags::Switch;
use crate::read::gimple::program::{uid, without_uid};
use crate::read::gimple::syntax::{Declaration, Function};
use crate::read::gimple::unit::Unit;
use crate::source::{Diagnostic, Source};
use crate::verdict::{GimpleAssumption, GimpleDoubt, GimpleGap};
use rustc_hash::{FxHashMap, FxHashSet};
use std::sync::Arc;

/// A side, and what is not supported in it.
pub type Refusal = (usize, Diagnostic);

/// What is known to lie between the two sides.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Between {
    /// Nothing: they may be of two compilations.
    AnyDumps,
    /// A pass of one compilation.
    Pass,
}

pub fn pair(
    unit: &Unit,
    functions: [&Function; 2],
    sources: [&Arc<Source>; 2],
    between: Between,
) -> Result<[Graph; 2], Refusal> {
    let is_one_compilation = uid(&functions[0].printed_name) == uid(&functions[1].printed_name);
    let is_cpp = unit.program.flags.is_cpp
        || functions[0].name != without_uid(&functions[0].printed_name) && functions[0].name.starts_with("_Z");
    let may_overload = is_cpp || unit.program.release.is_none() && is_one_compilation;
    let context = Context {
        callees: callees(unit, functions, &unit.program.flags.with(&functions[0].attributes)),
        library_calls: super::builtins::call_changes(functions),
        homonyms: if may_overload { homonyms(functions) } else { FxHashSet::default() },
        is_one_compilation,
        members_may_be_packed: false,
    };
    let cautious = Context { members_may_be_packed: true, ..context.clone() };
    let lower_both = |context| {
        let [before, after] =
            [0, 1].map(|side| lower(unit, functions[side], sources[side], context).map_err(|it| (side, it)));
        Ok::<_, Refusal>([before?, after?])
    };
    let mut sides = lower_both(&context)?;
    // Nothing shows that a structure is packed if its members lie where they would anyway, so the low bits of an address
    // must not follow from an access to one.
    if sides.iter().any(|side| side.features.contains(Feature::InspectsAddress)) {
        sides = lower_both(&cautious)?;
    }
    let [old_interface, new_interface] = sides.each_ref().map(|Side { graph, .. }| {
        (graph.inputs.iter().map(|&input| &graph.nodes[input].ty).collect::<Vec<_>>(), &graph.result)
    });
    if old_interface != new_interface {
        return Err((1, Diagnostic::new(functions[1].span, "the two sides have different signatures")));
    }
    doubts(&sides).into_iter().for_each(|doubt| sides[0].graph.doubt(doubt));
    gaps(&sides, between).into_iter().for_each(|gap| sides[1].graph.note_gap(gap));
    if is_cpp && uid(&functions[0].printed_name).is_none() && !sides[1].graph.globals.is_empty() {
        sides[1].graph.note_gap(GimpleGap::Overloads);
    }
    if let Some(name) = renumbered_member(&sides, is_one_compilation) {
        sides[1].graph.note_gap(GimpleGap::OtherMember(name));
    }
    if !unit.program.has_options {
        sides[0].graph.assume(GimpleAssumption::Options(unit.program.flags.description()));
    }
    let has_locals = sides[0].graph.effects().any(|(_, effect)| matches!(effect, Effect::Allocate(it) if !it.on_heap));
    if between == Between::AnyDumps && (unit.program.release.is_some() || has_locals) {
        sides[0].graph.assume(GimpleAssumption::SharedDeclarations);
    }
    if sides.iter().any(Side::may_confuse_symbols) {
        sides[0].graph.assume(GimpleAssumption::DistinctSymbols);
    }
    call_marks::settle(&mut sides, &context.callees);
    prototypes::settle(&mut sides);
    nans::fix_visible_bits(&mut sides[0]);
    lifetimes::end_lives(&mut sides);
    pointer_claims::settle(&mut sides);
    alignments::settle_vector_accesses(&mut sides);
    bit_fields::let_stores_merge(&mut sides);
    Ok(sides.map(|side| side.graph))
}

/// The names that several global variables or functions have, which only their uids tell apart.
fn homonyms(functions: [&Function; 2]) -> FxHashSet<String> {
    let mut spellings = FxHashMap::<_, FxHashSet<_>>::default();
    for function in functions {
        let locals: FxHashSet<_> = function.parameters.iter().chain(&function.locals).map(|it| &*it.name).collect();
        for name in names::all(function).into_iter().filter(|name| !locals.contains(name) && uid(name).is_some()) {
            spellings.entry(without_uid(name)).or_default().insert(name);
        }
    }
    spellings.into_iter().filter(|(_, all)| all.len() > 1).map(|(name, _)| name.into()).collect()
}

/// A member that is named by two uids in one compilation. There are then two structures of one tag, and the object file
/// has the layout of only one.
fn renumbered_member(sides: &[Side; 2], is_one_compilation: bool) -> Option<String> {
    let mut uids = FxHashMap::default();
    sides.iter().find_map(|side| {
        if !is_one_compilation {
            uids.clear();
        }
        let mut members = side.records.members.iter();
        members.find(|(record, name, uid)| *uids.entry((record, name)).or_insert(uid) != uid).map(|it| it.1.clone())
    })
}

impl Side<'_> {
    /// Whether it could matter that another file makes one symbol an alias of another.
    fn may_confuse_symbols(&self) -> bool {
        let shared = self.graph.globals.iter().filter(|global| !global.is_private);
        let compares = self.count("pointer_compare") > 0;
        shared.filter(|global| compares || !global.is_constant && global.size.is_some()).count() > 1
    }

    /// Whether GCC has invented an object for a pointer that is loaded, as it does for one that is `restrict`.
    fn loads_restricted_pointer(&self) -> bool {
        let is_invented = |uid: &u32| !self.records.uids.values().any(|known| known == uid);
        self.records.noted.iter().any(|noted| {
            let set = noted.notes.points_to.as_ref().filter(|set| set.has_nonlocal && !set.nonlocal);
            is_operation(&self.graph.nodes[noted.value].op, "loaded_pointer")
                && set.is_some_and(|set| set.variables.iter().any(is_invented))
        })
    }

    fn has_cliques(&self) -> bool {
        self.graph.effects().filter_map(|(_, effect)| effect.aliasing()).any(|it| !it.scopes.is_empty())
    }

    fn opaque_notes(&self) -> impl Iterator<Item = (&str, &String)> {
        self.records.noted.iter().flat_map(|noted| noted.notes.opaque.iter().map(|note| (noted.name, note)))
    }
}

/// What GCC may know that the dumps do not show, and what its options allow beyond the encoding.
fn doubts([before, after]: &[Side; 2]) -> Vec<GimpleDoubt> {
    let (flags, old) = (&before.flags, before.features);
    let has_floats = before.graph.nodes.iter().any(|node| matches!(node.ty.element(), Some(Scalar::Float(_))));
    let drops = |name| after.count(name) < before.count(name);
    let drops_global =
        before.graph.globals.iter().any(|old| after.graph.globals.iter().all(|new| new.name != old.name));
    let reaches_out = !old.is_disjoint(Feature::Calls | Feature::IndirectAccess);
    let may_fuse = after.records.fused > 0 && before.records.products > 0;
    let fuses =
        may_fuse && (after.records.fused > before.records.fused || after.records.products < before.records.products);
    let loops_end =
        flags.has(Switch::FiniteLoops) || ["const", "pure"].iter().any(|it| before.function.attributes.has(it));
    let loops = |side: &Side| Flow::of(&side.graph).loops.len();
    let may_not_wrap = flags.null_is_valid() && !flags.has(Switch::WrapvPointer) && before.count("pointer_plus") > 0;
    let gains_cliques = after.has_cliques() && !before.has_cliques() && before.count("loaded_pointer") > 0;
    let doubts = [
        (gains_cliques || before.loads_restricted_pointer(), GimpleDoubt::HiddenRestrict),
        (flags.has(Switch::FastMath) && has_floats, GimpleDoubt::FastMath),
        (flags.has(Switch::Sanitize), GimpleDoubt::Instrumentation),
        (flags.has(Switch::FpContract) && fuses, GimpleDoubt::Contraction),
        (loops_end && loops(after) < loops(before), GimpleDoubt::FiniteLoops),
        (may_not_wrap && before.count("pointer_compare") > 0, GimpleDoubt::PointerWrap),
        (drops("pointer_compare") && old.contains(Feature::Calls), GimpleDoubt::NonnullCallee),
        (old.contains(Feature::UsesPrivateVariable) && (reaches_out || drops_global), GimpleDoubt::PrivateVariable),
    ];
    let options = flags.opaque.iter().cloned().map(GimpleDoubt::Option);
    let notes = before.opaque_notes().take(1).map(|(_, note)| GimpleDoubt::Note(note.clone()));
    doubts.into_iter().filter(|(applies, _)| *applies).map(|(_, doubt)| doubt).chain(options).chain(notes).collect()
}

/// What is not modelled, and is not the same on both sides. An option that is not modelled may change what any statement
/// means, so it is a gap though both sides have it.
fn gaps(sides: &[Side; 2], between: Between) -> Vec<GimpleGap> {
    let [before, after] = sides;
    let [old, new] = [before.function, after.function];
    let [old_types, new_types] = [old, new].map(|it| it.parameters.iter().map(|it| &it.ty).chain([&it.result]));
    let changes_sign = old_types.zip(new_types).any(|(old, new)| old.is_signed() != new.is_signed());
    let drops_barrier = before.flags.has(Switch::FastMath) && after.records.barriers < before.records.barriers;
    let folds_address = before.flags.null_is_valid()
        && before.graph.globals.iter().any(|global| global.size.is_some())
        && after.count("pointer_compare") < before.count("pointer_compare");
    let new_note = after.opaque_notes().find(|note| before.opaque_notes().all(|old| old != *note));
    let redeclared = new.locals.iter().find(|new| old.locals.iter().any(|old| is_redeclared(old, new, between)));
    let gaps = [
        old.attributes.difference(&new.attributes).map(|attribute| GimpleGap::Attribute(attribute.name.clone())),
        after.flags.opaque.first().cloned().map(GimpleGap::Option),
        changes_sign.then_some(GimpleGap::Signature),
        redeclared.map(|variable| GimpleGap::StaticVariable(without_uid(&variable.name).into())),
        new_note.map(|(_, note)| GimpleGap::Note(note.clone())),
        drops_barrier.then_some(GimpleGap::AssociationBarrier),
        folds_address.then_some(GimpleGap::VariableAtNull),
        alignments::lost_attribute(sides, between),
        points_to::unjustified(sides),
        type_claims::unjustified(sides),
    ];
    gaps.into_iter().flatten().collect()
}

/// GCC prints `<<< error >>>` for an initialiser that it has written out and forgotten.
fn is_redeclared(old: &Declaration, new: &Declaration, between: Between) -> bool {
    let is_forgotten = |it: &Declaration| it.initialiser.as_ref().is_some_and(|text| text.starts_with("<<<"));
    // Two compilations may have different NaNs there, which are printed alike.
    let may_hide = between == Between::AnyDumps && old.initialiser.as_ref().is_some_and(|text| text.contains("Nan"));
    let changes_start = (old.initialiser != new.initialiser || may_hide) && !is_forgotten(old) && !is_forgotten(new);
    old.is_static && new.is_static && old.name == new.name && (old.ty != new.ty || changes_start)
}
