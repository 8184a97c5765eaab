//! Proposes invariants for the head of a loop, for Houdini to weed out.

use super::explore::Exploration;
use crate::bits::Bits;
use crate::encode::{Cell, Lane, Side};
use crate::graph::{PROVENANCE_BITS, Scalar};
use crate::kernel::{ClassVariables, Frame, RegionId, is_built_from};
use crate::simulation::Invariants;
use crate::term::{Linear, Op, Substitution, TermId, Terms};
use indexmap::IndexSet;
use rustc_hash::FxHashSet;

const MAX_BOUNDS: usize = 6;
const MAX_CELLS: usize = 12;
const MAX_RELATED: usize = 12;
const MAX_CONDITIONS: usize = 24;

/// Something that changes from trip to trip.
#[derive(Clone, Copy)]
struct Quantity {
    ty: Scalar,
    lane: Lane,
    /// The integer, or the offset of the pointer; what it starts as; and what each trip adds, if that is always the same.
    number: TermId,
    first: TermId,
    step: Option<TermId>,
}

/// Makes all the candidates the invariants of `head`.
pub fn assume_all(exploration: &mut Exploration, head: RegionId) {
    // The conditions are about the variables for these cells, so those come first.
    let cells = cells(exploration, head);
    exploration.product.assume(head, Invariants { cells: cells.clone(), conditions: Vec::new() });
    let conditions = conditions(exploration, head);
    exploration.product.assume(head, Invariants { cells, conditions });
}

fn conditions(exploration: &Exploration, head: RegionId) -> Vec<TermId> {
    let (product, terms, unknowns) =
        (&exploration.product, exploration.product.terms, exploration.product.encoder.unknowns());
    let (frame, region) = (Frame::new(product, head), product.region(head));
    let earlier = frame.earlier_symbols();
    let (quantities, mut found) = quantities(exploration, head, &earlier);
    let uses = region.inputs().flat_map(|lane| terms.marked_variables(&[lane.bits], Side::After.undef_uses()));
    found.extend(uses.map(|undef_use| terms.not(unknowns.freedom(undef_use).guard)));

    let tests = exploration.cycle(head).into_iter().flat_map(|id| product.region(id).branches());
    let tests: Vec<_> = tests.map(|condition| unknowns.without_freedoms(condition)).collect();
    let bounds = bounds(terms, &tests, &earlier);
    let numbers = quantities.iter().filter(|it| !matches!(it.ty, Scalar::Float(_)) && terms.width(it.number) > 1);
    found.extend(numbers.flat_map(|quantity| quantity.ranges(terms, &bounds)));
    for (at, a) in quantities.iter().enumerate().take(2 * MAX_RELATED) {
        let is_worth = |b: &&Quantity| quantities.len() <= MAX_RELATED || a.ty == b.ty || a.step.and(b.step).is_some();
        found.extend(quantities[..at].iter().filter(is_worth).flat_map(|b| a.relations(terms, b)));
    }
    let back_edges = product.incoming(product.cut(head)).iter().filter(|edge| edge.from >= head);
    let ways_back = back_edges.flat_map(|&edge| product.arrival(edge).when).chain(product.encoder.premises(region));
    let conditions = ways_back.flat_map(|condition| terms.conjuncts(unknowns.without_freedoms(condition)));
    found.extend(of_last_trip(terms, &quantities, conditions, earlier));
    let scope = frame.scope();
    let is_usable = |&it: &TermId| terms.as_const(it).is_none() && is_built_from(terms, it, &scope);
    found.into_iter().collect::<IndexSet<_>>().into_iter().filter(is_usable).collect()
}

/// The classes and cells of the cut, and the candidates that say of one that it stays as it started.
fn quantities(exploration: &Exploration, head: RegionId, earlier: &FxHashSet<TermId>) -> (Vec<Quantity>, Vec<TermId>) {
    let (product, encoder, terms) = (&exploration.product, exploration.product.encoder, exploration.product.terms);
    let (frame, cut, relation) = (Frame::new(product, head), product.cut(head), &product.point(head).relation);
    let (edges, plain) = (product.incoming(cut), |term| encoder.unknowns().without_freedoms(term));
    let mut on_entry = frame.on(edges[0]);
    let mut on_return: Vec<_> = edges.iter().filter(|edge| edge.from >= head).map(|&edge| frame.on(edge)).collect();
    let values = relation.classes.iter().filter_map(|class| {
        Some((encoder.type_of(class.leader())?, ClassVariables::of(encoder, cut, class).value(terms, class)))
    });
    let (mut quantities, mut found) = (Vec::new(), Vec::new());
    for (ty, lane) in values.chain(relation.invariants.cells.iter().map(|&(_, cell, lane)| (cell.ty, lane))) {
        let number = if let Scalar::Pointer(ty) = ty { terms.resize(lane.bits, ty.bits) } else { lane.bits };
        let steps = on_return.iter_mut().map(|it| Linear::difference(terms, it.apply(terms, number), number));
        let steps: Vec<_> = steps.map(|step| plain(step.to_term(terms))).collect();
        let is_fixed = |step: &TermId| steps.iter().all(|other| other == step) && is_built_from(terms, *step, earlier);
        let [whole, first, poison] = [lane.bits, number, lane.poison].map(|term| plain(on_entry.apply(terms, term)));
        let provenance = |bits| terms.above(bits, terms.width(bits).saturating_sub(PROVENANCE_BITS));
        found.extend([terms.not(lane.poison), terms.implies(lane.poison, poison), terms.implies(poison, lane.poison)]);
        found.push(terms.or(lane.poison, terms.eq(lane.bits, whole)));
        if let Scalar::Pointer(_) = ty {
            found.push(terms.eq(provenance(lane.bits), provenance(whole)));
        }
        quantities.push(Quantity { ty, lane, number, first, step: steps.first().copied().filter(is_fixed) });
    }
    (quantities, found)
}

/// The cells that one side accesses in the loop and the other does not, each with variables to stand for it.
///
/// The common memory at a cut is that of `after`, so `before` has cells of its own only where it is loose.
fn cells(exploration: &Exploration, head: RegionId) -> Vec<(Side, Cell, Lane)> {
    let (product, terms) = (&exploration.product, exploration.product.terms);
    let memory = &product.point(head).relation.memory;
    let [old, new] = Side::BOTH.map(|side| exploration.fixed_cells(head, side));
    let unmatched = |own: &[(Cell, bool)], other: &[(Cell, bool)]| {
        own.iter().filter(|access| !other.contains(access)).map(|&(cell, _)| (Side::After, cell)).collect::<Vec<_>>()
    };
    let loose = memory.loose.iter().flat_map(|&cell| Side::BOTH.map(|side| (side, cell)));
    let cells: IndexSet<_> = loose.chain(unmatched(&old, &new)).chain(unmatched(&new, &old)).collect();
    let cells = cells.into_iter().filter(|&(side, cell)| !memory.keeps_contents && product.encoder.has(side, cell));
    let variables =
        |cell: Cell| Lane { bits: terms.fresh("cell", cell.ty.width()), poison: terms.fresh("cell is poison", 1) };
    cells.take(MAX_CELLS).map(|(side, cell)| (side, cell, variables(cell))).collect()
}

/// What the loop's tests compare with, that does not change in it.
fn bounds(terms: &Terms, tests: &[TermId], earlier: &FxHashSet<TermId>) -> Vec<TermId> {
    let comparisons = terms.cone_where(tests, |term| terms.width(term) == 1).into_iter().map(|term| terms.node(term));
    let sides = comparisons.filter(|node| matches!(node.op, Op::Eq | Op::Ult | Op::Slt)).flat_map(|node| {
        let is_fixed = [0, 1].map(|at| is_built_from(terms, node.args[at], earlier));
        (is_fixed[0] != is_fixed[1]).then(|| node.args[usize::from(is_fixed[1])])
    });
    sides.collect::<IndexSet<_>>().into_iter().take(MAX_BOUNDS).collect()
}

/// That `conditions` held on the last trip, if there was one, for those about nothing but counters.
fn of_last_trip(
    terms: &Terms,
    quantities: &[Quantity],
    conditions: impl Iterator<Item = TermId>,
    earlier: FxHashSet<TermId>,
) -> Vec<TermId> {
    let counters: Vec<_> = quantities.iter().filter_map(|it| Some((it, it.step?))).collect();
    let mut back =
        Substitution::default().with(counters.iter().map(|&(it, step)| (it.number, terms.sub(it.number, step))));
    let is_first = terms.all(counters.iter().map(|(it, _)| terms.eq(it.number, it.first)));
    let mut symbols = earlier.clone();
    symbols.extend(counters.iter().flat_map(|(it, _)| [it.number, it.lane.poison]));
    let conditions = conditions.filter(|&it| is_built_from(terms, it, &symbols) && !is_built_from(terms, it, &earlier));
    let conditions: IndexSet<_> = conditions.collect();
    let held = conditions.into_iter().take(MAX_CONDITIONS).map(|condition| back.apply(terms, condition));
    held.flat_map(|held| [held, terms.or(is_first, held)]).collect()
}

impl Quantity {
    fn ranges(&self, terms: &Terms, bounds: &[TermId]) -> Vec<TermId> {
        let (value, width) = (self.number, terms.width(self.number));
        let mut found = vec![terms.not(terms.sign(value))];
        let step = self.step.and_then(|step| terms.as_const(step));
        if let Some(zeros @ 1..) = step.filter(|step| !step.is_zero()).map(Bits::trailing_zeros) {
            found.push(terms.eq(terms.resize(value, zeros), terms.resize(self.first, zeros)));
        }
        let bounds = bounds.iter().filter(|_| self.step.is_some() || matches!(self.ty, Scalar::Int(_)));
        for (&bound, is_strict) in bounds.flat_map(|it| [(it, true), (it, false)]).chain([(&self.first, false)]) {
            for (op, bound) in [(Op::Ult, terms.resize(bound, width)), (Op::Slt, terms.resize_signed(bound, width))] {
                let orders = [[value, bound], [bound, value]].map(|[a, b]| terms.compare(op.clone(), a, b));
                found.extend(orders.map(|less| if is_strict { less } else { terms.not(less) }));
            }
        }
        found.into_iter().map(|relation| terms.or(self.lane.poison, relation)).collect()
    }

    /// Equal, equal after extension, or in step.
    fn relations(&self, terms: &Terms, other: &Self) -> Vec<TermId> {
        let (narrow, wide) =
            if terms.width(self.number) <= terms.width(other.number) { (self, other) } else { (other, self) };
        let (low, width) = (terms.width(narrow.number), terms.width(wide.number));
        let mut found = Vec::new();
        found.extend((self.ty == other.ty).then(|| terms.eq(self.lane.bits, other.lane.bits)));
        let are_numbers = [self, other].iter().all(|it| !matches!(it.ty, Scalar::Float(_))) && low > 1;
        let steps = [narrow, wide].map(|it| it.step.and_then(|step| terms.as_const(step)));
        let conversions: [(&dyn Fn(TermId) -> TermId, u32); 3] = [
            (&|term| terms.resize_signed(term, width), width),
            (&|term| terms.resize(term, width), width),
            (&|term| terms.resize(term, low), low),
        ];
        for (convert, width) in conversions.into_iter().filter(|_| are_numbers) {
            let [a, b] = [narrow, wide].map(|it| terms.sub(convert(it.number), convert(it.first)));
            let [x, y] = match steps.map(|step| step.map(|step| step.resize_signed(width))) {
                [Some(x), Some(y)] if x.is_zero() || y.is_zero() => continue,
                [Some(x), Some(y)] if y.srem(&x).is_zero() => [Bits::new(width, 1), y.sdiv(&x)],
                [Some(x), Some(y)] if x.srem(&y).is_zero() => [x.sdiv(&y), Bits::new(width, 1)],
                [Some(x), Some(y)] => [x, y],
                _ => [Bits::new(width, 1), Bits::new(width, 1)],
            };
            found.push(terms.eq(terms.mul(a, terms.constant(y)), terms.mul(b, terms.constant(x))));
            found.push(terms.eq(convert(narrow.number), convert(wide.number)));
        }
        let (own, theirs) = (self.lane.poison, other.lane.poison);
        let poisons = [terms.implies(own, theirs), terms.implies(theirs, own)].into_iter().take(2 * found.len());
        poisons.chain(found.into_iter().map(|relation| terms.any([own, theirs, relation]))).collect()
    }
}
