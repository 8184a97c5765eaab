//! Makes a counterexample plainer, one value at a time. Every step is replayed, so the result is one too.

mod candidates;
mod memory;

use super::replay::{Cell, Replay, Subject};
use crate::bits::Bits;
use crate::decide::{Answer, Effort, Prover};
use crate::encode::{Problem, Side};
use crate::term::{Model, Program, Symbol, SymbolId, TermId, Usual};
use crate::verdict::Kind;
use candidates::{SMALL_NUMBERS, plainer, smaller};
use indexmap::IndexMap;
use rustc_hash::{FxHashMap, FxHashSet};
use std::cell::RefCell;

/// In terms asked for or evaluated.
const WORK: usize = 300_000;
/// What a replay costs besides its terms.
const REPLAY_WORK: usize = 60;
const MAX_ROUNDS: usize = 3;

struct Shrinker<'a, 'p> {
    subject: Subject<'a>,
    prover: &'a mut Prover<'p>,
    kind: Kind,
    model: Model,
    cells: Vec<Cell>,
    /// Some doubts show only while the inputs are symbols. This is what the model must go on satisfying there.
    guard: Option<Program<'a>>,
    work_left: usize,
}

/// A model that fails in the same way as `model`, which `query` gave.
pub fn shrink(subject: Subject, prover: &mut Prover, query: &Problem, model: &Model, kind: Kind) -> Model {
    let terms = subject.scenario.terms();
    let undoubted = terms.not(query.doubt());
    let broken = terms.any(query.obligations.iter().map(|obligation| obligation.broken));
    let guards = [terms.all([undoubted, query.can_run(), broken]), undoubted];
    let guard = guards.into_iter().find(|&guard| model.satisfies(terms, guard));
    // Without doubts or flat memory the replay says all, and can also follow loops further.
    let is_needed = !terms.is_true(undoubted) || query.can_run() != query.premise;
    let guard = guard.filter(|_| is_needed).map(|guard| Program::new(terms, &[guard]));
    let (model, cells) = (model.clone(), subject.cells(model));
    let mut shrinker = Shrinker { subject, prover, kind, model, cells, guard, work_left: WORK };
    for _ in 0..MAX_ROUNDS {
        if !shrinker.round() {
            break;
        }
    }
    shrinker.model
}

/// The replay's model, with `after` reading undef as small numbers where that still fails.
pub fn readings(prover: &mut Prover, replay: Replay) -> Model {
    const MAX_READINGS: usize = 16;
    let (terms, mut model) = (replay.viewer.terms, replay.viewer.model.clone());
    let picks = terms.marked_variables(&[replay.fails], Side::After.undef_uses());
    for symbol in picks.into_iter().filter_map(|pick| terms.as_variable(pick)).take(MAX_READINGS) {
        let changed = smaller(&model.value(terms, symbol, &[])).into_iter().take(SMALL_NUMBERS.len()).map(|value| {
            let mut changed = model.clone();
            changed.set(symbol, &[], value);
            changed
        });
        let mut same = changed.filter(|changed| changed.satisfies(terms, replay.failed.broken));
        if let Some(plainer) =
            same.find(|changed| matches!(prover.find_choices(replay.fails, changed, Effort::NoSolver), Answer::Never))
        {
            model = plainer;
        }
    }
    model
}

impl<'a> Shrinker<'a, '_> {
    fn symbol(&self, cell: &Cell) -> &'a Symbol {
        self.subject.scenario.terms().symbol(cell.0)
    }

    fn value(&self, (symbol, args): &Cell) -> Bits {
        self.model.value(self.subject.scenario.terms(), *symbol, args)
    }

    /// Says whether anything changed.
    fn round(&mut self) -> bool {
        // Arguments go before memory: they decide how long loops run, and so how much memory there is to shrink.
        let variables: Vec<_> = self.cells.iter().filter(|(_, args)| args.is_empty()).cloned().collect();
        let flags: Vec<_> =
            variables.iter().filter(|cell| matches!(self.symbol(cell).usual, Usual::Value(_))).cloned().collect();
        let mut has_changed = self.reset(&flags);
        has_changed |= self.renumber_objects();
        has_changed |= self.move_objects();
        let mut equals = IndexMap::<_, Vec<_>>::new();
        for cell in variables.iter().filter(|cell| self.symbol(cell).usual == Usual::Anything) {
            equals.entry(self.value(cell)).or_default().push(cell.clone());
        }
        for group in equals.values().filter(|group| group.len() > 1) {
            has_changed |= self.simplify(group);
        }
        has_changed |= self.reset(&variables);
        for cell in variables {
            has_changed |= self.simplify(&[cell]);
        }
        let pinned = self.stored_addresses();
        let rows = |this: &Self| {
            this.cells.iter().filter(|cell| !cell.1.is_empty() && !pinned.contains(*cell)).cloned().collect::<Vec<_>>()
        };
        has_changed |= self.reset(&rows(self));
        // A word that is a small number stays as it is: clearing a byte of -1 would not make it plainer.
        let mut settled = FxHashSet::default();
        for word in [8, 4, 2].into_iter().flat_map(|size| self.words(size)).collect::<Vec<_>>() {
            if !settled.contains(&word[0]) && !pinned.contains(&word[0]) && self.simplify_word(&word) {
                settled.extend(word);
            }
        }
        for cell in rows(self).into_iter().filter(|cell| !settled.contains(cell)) {
            has_changed |= self.simplify(&[cell]);
        }
        has_changed
    }

    /// Gives as many of the cells as it can their plainest value, by halves.
    fn reset(&mut self, cells: &[Cell]) -> bool {
        let plainest =
            |cell: &Cell| Some((cell.clone(), plainer(self.symbol(cell), &self.value(cell)).into_iter().next()?));
        let changes: Vec<_> = cells.iter().filter_map(plainest).collect();
        if changes.is_empty() || self.work_left == 0 {
            return false;
        }
        let cells: Vec<_> = changes.iter().map(|(cell, _)| cell.clone()).collect();
        let (first, second) = cells.split_at(cells.len() / 2);
        self.attempt(changes) || cells.len() > 1 && self.reset(first) | self.reset(second)
    }

    /// Gives cells that have one value a plainer one, for as long as there is one.
    fn simplify(&mut self, cells: &[Cell]) -> bool {
        let (mut has_changed, mut tried) = (false, FxHashSet::default());
        loop {
            let mut candidates = plainer(self.symbol(&cells[0]), &self.value(&cells[0])).into_iter();
            let changes = |value: &Bits| cells.iter().map(|cell| (cell.clone(), value.clone())).collect();
            if !candidates.any(|value| tried.insert(value.clone()) && self.attempt(changes(&value))) {
                return has_changed;
            }
            has_changed = true;
        }
    }

    /// Keeps the changes if the pair still fails with them.
    fn attempt(&mut self, changes: Vec<(Cell, Bits)>) -> bool {
        if self.work_left == 0 || self.prover.budget().is_spent() {
            self.work_left = 0;
            return false;
        }
        let terms = self.subject.scenario.terms();
        let (start, mut model) = (terms.requests(), self.model.clone());
        changes.into_iter().for_each(|((symbol, args), value)| model.set(symbol, &args, value));
        let following = Following::new(&self.cells, model);
        let values = |symbol, args: &[TermId]| following.lookup(self.subject, symbol, args);
        let readings = self.subject.replay_with(self.prover, &values, &self.model, Effort::Brief, |_, replay| {
            (replay.kind == self.kind).then(|| replay.viewer.model.clone())
        });
        let mut work = terms.requests() - start + REPLAY_WORK + self.cells.len();
        let (mut model, cells) = following.finish();
        let fails = readings.ok().flatten().is_some_and(|readings| {
            model.adopt(&readings, |symbol| terms.symbol(symbol).marks.meets(Side::After.undef_uses()));
            work += self.guard.as_ref().map_or(0, |guard| guard.order().len());
            self.guard.as_ref().is_none_or(|guard| guard.run_on(&model).last().is_some_and(Bits::is_one))
        });
        // A value on which a loop never ends must not use up the chance of all others.
        self.work_left = self.work_left.saturating_sub(work.min(WORK / 4));
        if fails {
            (self.model, self.cells) = (model, cells);
        }
        fails
    }
}

/// A model whose tables follow the execution: when an address changes, the bytes that were read there move with it.
struct Following<'a> {
    model: RefCell<Model>,
    earlier: FxHashMap<SymbolId, Vec<&'a [Bits]>>,
    was_asked: FxHashSet<&'a Cell>,
    asked: RefCell<(indexmap::IndexSet<Cell>, FxHashMap<SymbolId, usize>)>,
}

impl<'a> Following<'a> {
    fn new(cells: &'a [Cell], model: Model) -> Self {
        let mut earlier = FxHashMap::<_, Vec<_>>::default();
        cells.iter().for_each(|(symbol, args)| earlier.entry(*symbol).or_default().push(&args[..]));
        Self { model: model.into(), earlier, was_asked: cells.iter().collect(), asked: RefCell::default() }
    }

    fn lookup(&self, subject: Subject, symbol: SymbolId, args: &[TermId]) -> TermId {
        let (terms, mut model) = (subject.scenario.terms(), self.model.borrow_mut());
        let (asked, counts) = &mut *self.asked.borrow_mut();
        let row = args.iter().map(|&arg| terms.as_const(arg).cloned()).collect::<Option<Vec<_>>>();
        if let Some(cell) = row.map(|row| (symbol, row)).filter(|cell| asked.insert(cell.clone())) {
            let count = counts.entry(symbol).or_default();
            let old = self.earlier.get(&symbol).and_then(|rows| rows.get(*count));
            if let Some(old) = old.filter(|_| !self.was_asked.contains(&cell)) {
                let value = model.value(terms, symbol, old);
                model.set(symbol, &cell.1, value);
            }
            *count += 1;
        }
        model.lookup(terms, symbol, args)
    }

    fn finish(self) -> (Model, Vec<Cell>) {
        (self.model.into_inner(), self.asked.into_inner().0.into_iter().collect())
    }
}
