//! What the invariants at a cut mean: premises where its region starts, and obligations on each edge into it.

use super::{ClassVariables, EdgeId, Product, RegionId, settled_value};
use crate::decide::{Answer, Effort, Prover, Reach};
use crate::encode::{Arrival, Cell, Lane, Obligation, Region, Side};
use crate::simulation::Relation;
use crate::term::{Op, Program, Substitution, TermId, Terms};
use crate::verdict::Cause;
use rustc_hash::FxHashSet;

/// The variables of one cut: those of its classes, and those that stand for cells.
pub struct Frame<'f> {
    product: &'f Product<'f>,
    id: RegionId,
    relation: &'f Relation,
}

/// Whether every variable and every application of a function in `term` is among `symbols`.
pub fn is_built_from(terms: &Terms, term: TermId, symbols: &FxHashSet<TermId>) -> bool {
    let mut others = terms.cone_where(&[term], |term| !symbols.contains(&term)).into_iter();
    others.all(|term| !matches!(terms.node(term).op, Op::Symbol(_)))
}

/// The variables and applications in `roots` that are no one's choice.
fn symbols(terms: &Terms, roots: &[TermId]) -> impl Iterator<Item = TermId> {
    let is_free = |term: TermId| terms.marks(term).meets(Side::Before.freedoms() | Side::After.freedoms());
    terms.cone(roots).into_iter().filter(move |&term| matches!(terms.node(term).op, Op::Symbol(_)) && !is_free(term))
}

impl<'f> Frame<'f> {
    /// `id` is not the entry's region.
    pub fn new(product: &'f Product<'f>, id: RegionId) -> Self {
        Self { product, id, relation: &product.point(id).relation }
    }

    fn first_edge(&self) -> EdgeId {
        self.product.incoming(self.product.cut(self.id))[0]
    }

    /// Symbols that belong to earlier regions, since the region of the first edge into the cut has used them.
    pub fn earlier_symbols(&self) -> FxHashSet<TermId> {
        let (product, terms, edge) = (self.product, self.product.terms, self.first_edge());
        let (region, first) = (product.region(edge.from), product.arrival(edge));
        let lanes = first.slots().map(|slot| first.get(terms, slot)).chain(region.inputs());
        let cells = Side::BOTH.into_iter().flat_map(|side| region.cells(side, 0));
        let mut roots: Vec<_> = lanes.flat_map(|lane| [lane.bits, lane.poison]).collect();
        roots.extend(product.encoder.premises(region).into_iter().chain(first.when));
        roots.extend(cells.flat_map(|(cell, _)| [cell.object, cell.offset]));
        symbols(terms, &roots).collect()
    }

    /// What an invariant may mention: the cut's variables, their values on the first edge, and earlier symbols. Any
    /// other symbol could get a new value between the edge that shows the invariant and the region that assumes it.
    pub fn scope(&self) -> FxHashSet<TermId> {
        let (variables, values): (Vec<_>, Vec<_>) = self.bindings(self.first_edge()).into_iter().unzip();
        let values: Vec<_> =
            values.into_iter().map(|it| self.product.encoder.unknowns().without_freedoms(it)).collect();
        let mut scope = self.earlier_symbols();
        scope.extend(symbols(self.product.terms, &values).chain(variables));
        scope
    }

    /// Whether each cell stays at one place, and the invariants mention only what is in scope.
    pub(super) fn is_well_formed(&self) -> bool {
        let (terms, Relation { memory, invariants, .. }) = (self.product.terms, self.relation);
        if memory.loose.is_empty() && invariants.cells.is_empty() && invariants.conditions.is_empty() {
            return true;
        }
        let earlier = self.earlier_symbols();
        let is_fixed = |cell: &Cell| [cell.object, cell.offset].iter().all(|&it| is_built_from(terms, it, &earlier));
        // The memory that the sides share at a cut is that of `after`, so `before` has its own only in loose cells.
        let is_readable = |(side, cell, lane): &(Side, Cell, Lane)| {
            let are_variables = [(lane.bits, cell.ty.width()), (lane.poison, 1)]
                .iter()
                .all(|&(it, width)| terms.as_variable(it).is_some() && terms.width(it) == width);
            let is_own = *side == Side::After || memory.loose.contains(cell);
            are_variables && is_own && is_fixed(cell) && self.product.encoder.has(*side, *cell)
        };
        memory.loose.iter().all(is_fixed) && invariants.cells.iter().all(is_readable) && {
            let scope = self.scope();
            invariants.conditions.iter().all(|&it| terms.width(it) == 1 && is_built_from(terms, it, &scope))
        }
    }

    /// The variables for cells, each with its value when `region` starts, or else at an arrival from it.
    fn cell_bindings(&self, region: &Region, arrival: Option<&Arrival>) -> impl Iterator<Item = (TermId, TermId)> {
        let encoder = self.product.encoder;
        self.relation.invariants.cells.iter().flat_map(move |&(side, cell, variables)| {
            let held = encoder.peek(side, cell, region, arrival);
            [(variables.bits, held.bits), (variables.poison, held.poison)]
                .map(|(variable, term)| (variable, encoder.unknowns().settled(side, term)))
        })
    }

    /// Each variable of the cut, with the value that `edge` gives it.
    fn bindings(&self, edge: EdgeId) -> Vec<(TermId, TermId)> {
        let (encoder, terms, arrival) = (self.product.encoder, self.product.terms, self.product.arrival(edge));
        let mut pairs = Vec::new();
        for class in &self.relation.classes {
            let ClassVariables { provenance, number, poison } = ClassVariables::of(encoder, arrival.cut, class);
            let lane = settled_value(encoder, arrival, class.leader());
            pairs.extend(provenance.map(|provenance| (provenance, terms.above(lane.bits, terms.width(number)))));
            pairs.push((number, terms.resize(lane.bits, terms.width(number))));
            pairs.extend(class.may_be_poison.then_some((poison, lane.poison)));
        }
        pairs.extend(self.cell_bindings(self.product.region(edge.from), Some(arrival)));
        pairs
    }

    /// Turns a condition on the cut's variables into what it asks of `edge`.
    pub fn on(&self, edge: EdgeId) -> Substitution {
        Substitution::default().with(self.bindings(edge))
    }

    /// What the invariants say when the region starts.
    pub(super) fn at_start(&self) -> Vec<TermId> {
        let mut contents = Substitution::default().with(self.cell_bindings(self.product.region(self.id), None));
        self.relation.invariants.conditions.iter().map(|&it| contents.apply(self.product.terms, it)).collect()
    }

    /// For each invariant, false if `edge` may break it. Only if all are true have they been shown, since one model ends
    /// the work.
    pub fn survivors(&self, prover: &mut Prover, edge: EdgeId) -> Result<Vec<bool>, Cause> {
        let (terms, conditions, mut on_edge) = (prover.terms, &self.relation.invariants.conditions, self.on(edge));
        let asked: Vec<_> = conditions.iter().map(|&condition| on_edge.apply(terms, condition)).collect();
        // An invariant must not commit `before` to a choice.
        let mut holds: Vec<_> = asked.iter().map(|&it| !terms.marks(it).meets(Side::Before.freedoms())).collect();
        let (premises, when) = (self.product.premises(edge.from), self.product.arrival(edge).condition(terms));
        // That an argument is not undef follows only from what `before` may choose. The rest need no quantifier.
        let is_flag = |&at: &usize| {
            asked[at] == conditions[at] && terms.as_not(asked[at]).is_some_and(|it| terms.as_variable(it).is_some())
        };
        let (flags, mut others): (Vec<_>, Vec<_>) = (0..asked.len()).partition(is_flag);
        for at in flags {
            holds[at] &= prover.rules_out(&premises, terms.and_not(when, asked[at]), Reach::Related);
        }
        others.retain(|&at| holds[at] && !terms.is_true(asked[at]));
        let (premises, program) = (premises.settled(prover.unknowns), Program::new(terms, &asked));
        let mut batches = vec![others];
        while let Some(mut batch) = batches.pop() {
            let broken = Obligation::broken_by(terms.and_not(when, terms.all(batch.iter().map(|&at| asked[at]))));
            match prover.break_under(&premises, &[&broken], Reach::Related, Effort::Brief) {
                Answer::Never => {}
                Answer::Unknown(Cause::Time) => return Err(Cause::Time),
                Answer::Found(model, _) => {
                    let values = program.run_on(&model);
                    let is_true = |at: usize| program.position(asked[at]).is_some_and(|it| values[it].is_one());
                    // At least one must go, or the batches that are left would pass for proved.
                    let is_explained = batch.iter().any(|&at| !is_true(at));
                    batch.iter().for_each(|&at| holds[at] = is_explained && is_true(at));
                    break;
                }
                Answer::Unknown(_) if batch.len() > 1 => {
                    let half = batch.split_off(batch.len() / 2);
                    batches.extend([half, batch]);
                }
                Answer::Unknown(_) => batch.iter().for_each(|&at| holds[at] = false),
            }
        }
        Ok(holds)
    }
}
