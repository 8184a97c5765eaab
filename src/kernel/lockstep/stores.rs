//! Compares two memories by the chains of writes that have made them, from the last write back.

use super::facts::{Fact, FactSet};
use super::memory::Cell;
use super::operators::{OperatorId, pointer_bits};
use super::reasoner::{Claim, Effort, Reasoner};
use super::values::{Age, Head, JoinId, Symbol, Value};
use crate::bits::Bits;
use crate::graph::{Op, Operation, Type};
use smallvec::SmallVec;

/// A write of `after` is looked for among this many of `before`.
const WRITES_SEARCHED: usize = 32;
const MAX_SETTLED: usize = 64;

index_vec::define_index_type! {
    pub struct ViewId = u32;
}

/// The bytes that a comparison is about.
#[derive(Clone, Default, PartialEq, Eq, Hash)]
pub struct View {
    /// Only those that a load reads. It has one cell for each side, and the two are the same bytes.
    focus: Option<[Cell; 2]>,
    /// Not these, which later writes have settled. A cell with no size is a whole object.
    settled: SmallVec<[Cell; 2]>,
    ignores_stack: bool,
}

impl View {
    pub const WHOLE: ViewId = ViewId::from_raw_unchecked(0);

    /// What the caller sees.
    pub fn of_caller() -> Self {
        Self { ignores_stack: true, ..Self::default() }
    }

    pub fn without(objects: Vec<Value>) -> Self {
        let settled = objects.into_iter().map(|object| Cell { address: Some(object), size: None, claims: None });
        Self { settled: settled.collect(), ..Self::default() }
    }

    pub fn of_cells(cells: [Cell; 2]) -> Self {
        Self { focus: Some(cells), ..Self::default() }
    }

    pub fn addresses(&self) -> impl Iterator<Item = Value> {
        self.focus.iter().flatten().chain(&self.settled).filter_map(|cell| cell.address)
    }

    pub fn map_addresses(mut self, mut map: impl FnMut(Value) -> Value) -> Self {
        let cells = self.focus.iter_mut().flatten().chain(&mut self.settled);
        cells.for_each(|cell| cell.address = cell.address.map(&mut map));
        self
    }

    fn settle(&mut self, cell: Cell) {
        let cell = Cell { claims: None, ..cell };
        if !self.settled.contains(&cell) && self.settled.len() < MAX_SETTLED {
            self.settled.push(cell);
        }
    }
}

impl Reasoner<'_, '_> {
    pub fn view_id(&mut self, view: View) -> ViewId {
        ViewId::new(self.views.insert_full(view).0)
    }

    pub(super) fn loads_refine(
        &mut self,
        values: [Value; 2],
        loads: [OperatorId; 2],
        set: &FactSet,
        effort: Effort,
    ) -> bool {
        let [old, new] = values.map(|value| self.values.operands(value).clone());
        let [old_fields, new_fields] = loads.map(|load| self.values.operators.access(load).map(|it| &it.fields));
        if old_fields != new_fields || !self.refines(old[1], new[1], set, effort) {
            return false;
        }
        let view = View::of_cells([self.values.read_by(loads[0], old[1]), self.values.read_by(loads[1], new[1])]);
        let view = self.view_id(view);
        // `after` may have tagged a store less strictly than the one that the load of `before` has looked past.
        let reads = self
            .facts
            .about(set, values[0])
            .find_map(|(id, fact)| if let Fact::Read(_, memory) = fact { Some((id, memory)) } else { None });
        self.prove(Claim::Memory(old[0], new[0], view), set, effort)
            || reads.is_some_and(|(id, memory)| {
                self.grounds.push(id);
                self.prove(Claim::Memory(memory, new[0], view), set, effort)
            })
    }

    /// A pointer that is loaded from the bytes of an integer can access nothing, so any with its address refines it.
    pub(super) fn pointer_from_integer(&mut self, loaded: Value) -> Option<Value> {
        let values = &mut self.values;
        let (Head::Load(load), &[memory, address]) = (values.head(loaded), &values.operands(loaded)[..]) else {
            return None;
        };
        let (Head::Store(_), &[_, place, stored]) = (values.head(memory), &values.operands(memory)[..]) else {
            return None;
        };
        let is_whole = place == address && *values.ty(stored) == Type::int(pointer_bits(values.ty(loaded))?);
        let is_plain = values.operators.aliasing(load)?.access_type.is_none();
        (is_whole && is_plain).then(|| values.operate("llvm.inttoptr", &[stored], &values.ty(loaded).clone()))
    }

    /// A load that follows a store of its own size gives what was stored or what was there, if both are aligned.
    pub(super) fn is_stored_back(&mut self, old: Value, new: Value, set: &FactSet, effort: Effort) -> bool {
        let (Head::Load(load), &[memory, address]) = (self.values.head(old), &self.values.operands(old)[..]) else {
            return false;
        };
        let (Head::Store(store), &[earlier, place, stored]) =
            (self.values.head(memory), &self.values.operands(memory)[..])
        else {
            return false;
        };
        let accesses = self.values.operators.access(load).zip(self.values.operators.access(store));
        let size = accesses
            .filter(|(load, store)| (&load.fields, load.size) == (&store.fields, store.size))
            .map(|it| it.0.size);
        let is_aligned = |size: u64| {
            size == 1 || size.is_power_of_two() && [address, place].iter().all(|&it| self.is_aligned(it, size, set))
        };
        stored == new && size.is_some_and(is_aligned) && {
            let held = self.layout.load(&mut self.values, load, earlier, address);
            self.refines(held, new, set, effort)
        }
    }

    pub(super) fn compare_memories(
        &mut self,
        mut memories: [Value; 2],
        view: ViewId,
        set: &FactSet,
        effort: Effort,
    ) -> bool {
        let mut view = self.views[view.index()].clone();
        while memories[0] != memories[1] {
            let places = memories.map(|memory| self.values.written(memory).map(|cell| (cell.address, cell.size)));
            let outside = [0, 1].map(|side| {
                let by_type = || self.layout.skip_by_type(&self.values, memories[side], view.focus?[side]);
                self.outside_view(memories[side], &view).or_else(by_type)
            });
            // Two writes to one place go together, even if the tag of only one rules out that they matter.
            let go_together =
                places[0].is_some() && places[0] == places[1] && outside[0].is_some() != outside[1].is_some();
            if let Some(earlier) = self.before_twins(memories) {
                memories = earlier;
            } else if go_together && self.writes_refine(memories, set, effort) {
                memories = memories.map(|memory| self.values.operands(memory)[0]);
            } else if let Some((side, earlier)) = (0..2).find_map(|side| Some((side, outside[side]?))) {
                if let (1, Head::Store(_), None) = (side, self.values.head(memories[1]), view.focus) {
                    self.note_misplaced(self.values.operands(memories[1])[2]);
                }
                memories[side] = earlier;
            } else if let Some(side) = (0..2).find(|&side| self.is_beside_focus(memories, side, &view, set, effort)) {
                memories[side] = self.values.operands(memories[side])[0];
            } else if let Some(old) = self.counterpart(memories, &view, set, effort) {
                for write in [old, memories[1]] {
                    let cell = self.values.written(write).expect("it is a write");
                    if cell.size.is_some() || matches!(self.values.head(write), Head::Erase(_)) {
                        view.settle(cell);
                    }
                }
                memories[1] = self.values.operands(memories[1])[0];
                if old == memories[0] {
                    memories[0] = self.values.operands(old)[0];
                }
            } else if let Some(cell) = self.agreeing_cell(memories, &view, set, effort) {
                view.settle(cell);
            } else {
                return effort > Effort::Congruence && self.compare_at_join(memories, view, set, effort);
            }
        }
        true
    }

    /// For the two memories after one event, those before it. What it could see refines already, and the rest is as it was.
    fn before_twins(&self, memories: [Value; 2]) -> Option<[Value; 2]> {
        match memories.map(|memory| self.values.symbol(memory)) {
            [Some(Symbol::Aftermath(old)), Some(Symbol::Aftermath(new))] if new.twin == Some(memories[0]) => {
                Some([old.earlier, new.earlier])
            }
            _ => None,
        }
    }

    /// The memory before the last change to `memory`, if that is to nothing in the view.
    fn outside_view(&self, memory: Value, view: &View) -> Option<Value> {
        let (values, mut focus) = (&self.values, view.focus.iter().flatten());
        if let Some(earlier) = focus.find_map(|&cell| self.layout.skip(values, memory, cell)) {
            return Some(earlier);
        }
        let written = values.written(memory)?;
        let root = values.root(written.address?);
        let is_on_stack = matches!(values.symbol(root), Some(Symbol::Object(_)));
        let is_settled =
            |&cell: &Cell| values.contains(cell, written) || cell.size.is_none() && cell.address == Some(root);
        (view.ignores_stack && is_on_stack || view.settled.iter().any(is_settled)).then(|| values.operands(memory)[0])
    }

    /// Whether the last write of a side, which the other lacks, is to the object in focus but can be shown to miss it.
    fn is_beside_focus(
        &mut self,
        memories: [Value; 2],
        side: usize,
        view: &View,
        set: &FactSet,
        effort: Effort,
    ) -> bool {
        let [own, other] = [side, 1 - side].map(|side| self.values.written(memories[side]));
        let (Some(written), Some(focus)) = (own.filter(|_| effort > Effort::Congruence && own != other), view.focus)
        else {
            return false;
        };
        let mut conditions = focus.into_iter().filter_map(|cell| self.misses(written, cell));
        let (condition, truth) = (conditions.next(), self.values.constant(true.into()));
        // Both accesses have been made, so the condition is neither poison nor undef.
        condition.is_some_and(|condition| self.refines(condition, truth, set, effort))
    }

    /// A bit that says that two cells with one root share no byte.
    fn misses(&mut self, a: Cell, b: Cell) -> Option<Value> {
        let (from, to, sizes) = (a.address?, b.address?, [a.size?, b.size?]);
        let bits = pointer_bits(self.values.ty(from)).filter(|&bits| (32..=64).contains(&bits))?;
        let is_open = self.values.root(from) == self.values.root(to) && self.values.distance(from, to).is_none();
        (is_open && sizes.iter().all(|size| (1..1 << 30).contains(size))).then_some(())?;
        let apply = |this: &mut Self, operation: Operation, old: Value, new: Value, width| {
            let operator = this.values.operators.id(&Op::Encoded(operation), &Type::int(width));
            this.apply(operator, [old, new].into_iter().collect())
        };
        let number = |this: &mut Self, number: i64| this.values.constant(Bits::from_signed(bits, number.into()));
        // They overlap if the distance, plus the second size less one, is below the sum of the sizes less one.
        let start = self.values.offset(to).wrapping_sub(self.values.offset(from)).wrapping_add(sizes[1] as i64 - 1);
        let mut sum = number(self, start);
        let back = self.values.indices(from).map(|(index, scale)| (index, scale.wrapping_neg()));
        for (index, scale) in self.values.indices(to).chain(back).collect::<Vec<_>>() {
            let scale = number(self, scale);
            let step = apply(self, Operation::named("llvm.mul"), index, scale, bits);
            sum = apply(self, Operation::named("llvm.add"), sum, step, bits);
        }
        let limit = number(self, (sizes[0] + sizes[1] - 1) as i64);
        Some(apply(self, Operation::with_flags("llvm.icmp", &["uge"]), sum, limit, 1))
    }

    /// A write of `before` that nothing later has changed, and that the last write of `after` refines.
    fn counterpart(&mut self, [old, new]: [Value; 2], view: &View, set: &FactSet, effort: Effort) -> Option<Value> {
        let cell = self.values.written(new)?;
        let earlier = |&memory: &Value| {
            let is_apart =
                self.layout.are_apart(&self.values, self.values.written(memory)?, cell) && cell.size.is_some();
            if is_apart { Some(self.values.operands(memory)[0]) } else { self.outside_view(memory, view) }
        };
        let mut chain = std::iter::successors(Some(old), earlier).take(WRITES_SEARCHED);
        let at_same_place = chain.find(|&it| self.values.written(it).is_some_and(|own| own.address == cell.address));
        // Below the top, it must be possible to settle the cell.
        let is_reachable = |&it: &Value| it == old || cell.size.is_some() && view.settled.len() + 2 <= MAX_SETTLED;
        let candidate = at_same_place.filter(is_reachable).unwrap_or(old);
        self.writes_refine([candidate, new], set, effort).then_some(candidate)
    }

    fn writes_refine(&mut self, writes: [Value; 2], set: &FactSet, effort: Effort) -> bool {
        let [old, new] = writes.map(|write| self.values.operands(write).clone());
        let operators = &self.values.operators;
        let is_alike = match writes.map(|write| self.values.head(write)) {
            [Head::Store(first), Head::Store(second)] => {
                operators.access(first).zip(operators.access(second)).is_some_and(|(old, new)| {
                    (&old.fields, old.size) == (&new.fields, new.size) && old.aliasing.claims_as_much_as(&new.aliasing)
                })
            }
            [Head::Block(first), Head::Block(second)] => operators.is_weaker(second, first),
            [Head::Erase(first), Head::Erase(second)] => first == second,
            _ => false,
        };
        // An operand that is a memory is the source of a copy.
        is_alike
            && (1..old.len()).rev().all(|at| match self.values.info(old[at]).ty == self.values.memory {
                true => self.sources_refine([&old[..], &new[..]], set, effort),
                false => self.refines(old[at], new[at], set, effort),
            })
    }

    fn sources_refine(&mut self, copies: [&[Value]; 2], set: &FactSet, effort: Effort) -> bool {
        let size = self.values.bits(copies[0][2]).and_then(|length| length.to_u64());
        let focus = Some(copies.map(|copy| Cell { address: Some(copy[4]), size, claims: None }));
        let view = self.view_id(View { focus, ..View::default() });
        self.prove(Claim::Memory(copies[0][3], copies[1][3], view), set, effort)
    }

    /// The cell of the last write of either side, if the contents of `after` refine those of `before` there.
    fn agreeing_cell(&mut self, memories: [Value; 2], view: &View, set: &FactSet, effort: Effort) -> Option<Cell> {
        let cells =
            memories.map(|memory| self.values.written(memory).filter(|cell| cell.size.is_some_and(|size| size > 0)));
        // In GIMPLE a write also gives the bytes a type.
        let is_typed = |cell: &Cell| {
            cell.claims.and_then(|it| self.values.operators.aliasing(it)).is_some_and(|it| it.access_type.is_some())
        };
        (view.settled.len() < MAX_SETTLED && !cells.iter().flatten().any(is_typed)).then_some(())?;
        cells.into_iter().rev().flatten().find(|&cell| {
            let open = self.unsettled(cell, view);
            open.into_iter().all(|part| self.contents_refine(memories, part, set, effort))
        })
    }

    /// The parts of a cell that are left when those which are plainly settled are taken out.
    fn unsettled(&mut self, cell: Cell, view: &View) -> SmallVec<[Cell; 2]> {
        let (Some(address), Some(size)) = (cell.address, cell.size) else { return [cell].into_iter().collect() };
        let mut open: SmallVec<[_; 2]> = std::iter::once(0..i128::from(size)).collect();
        let bytes = |other: &Cell| {
            let start = i128::from(self.values.distance(address, other.address?)?);
            Some(start..start + i128::from(other.size?))
        };
        let in_focus = view.focus.iter().flatten().find_map(bytes);
        let outside = in_focus.into_iter().flat_map(|it| [i128::MIN..it.start, it.end..i128::MAX]);
        for gone in view.settled.iter().filter_map(bytes).chain(outside) {
            let parts = open.iter().flat_map(|it| [it.start..it.end.min(gone.start), it.start.max(gone.end)..it.end]);
            open = parts.filter(|part| !part.is_empty()).collect();
        }
        let part = |bytes: std::ops::Range<i128>| {
            let address =
                if bytes.start == 0 { address } else { self.values.advanced(address, bytes.start as i64, &[]) };
            Cell { address: Some(address), size: Some((bytes.end - bytes.start) as u64), ..cell }
        };
        open.into_iter().map(part).collect()
    }

    fn compare_at_join(&mut self, [old, new]: [Value; 2], view: View, set: &FactSet, effort: Effort) -> bool {
        let Some(join) = self.values.info(old).join.max(self.values.info(new).join) else { return false };
        let view = self.generalised(view, join);
        let whole = View { settled: SmallVec::new(), ..view.clone() };
        let [whole, own] = [whole, view].map(|view| Claim::Memory(old, new, self.view_id(view)));
        if self.recalls(whole, set) || self.recalls(own, set) || self.follows_from_invariant(own, join) {
            return true;
        }
        self.establish(own, effort)
            || effort == Effort::Full && self.limited(true, |this| this.by_edges_with_facts(own, set))
    }

    fn follows_from_invariant(&self, claim: Claim, join: JoinId) -> bool {
        let Claim::Memory(old, new, view) = claim else { return false };
        let wanted = &self.views[view.index()];
        self.joins[join].is_loop
            && self.invariants(join).any(|invariant| {
                let Claim::Memory(first, second, view) = invariant else { return false };
                let known = &self.views[view.index()];
                (first, second) == (old, new)
                    && (known.focus.is_none() || known.focus == wanted.focus)
                    && known.ignores_stack <= wanted.ignores_stack
                    && known.settled.iter().all(|cell| wanted.settled.contains(cell))
            })
    }

    /// A view with at least the same bytes that mentions no later join; and nothing that varies, if `join` is a loop's.
    fn generalised(&self, mut view: View, join: JoinId) -> View {
        let is_fixed = |value: Value| match self.joins[join].is_loop {
            true => self.values.info(value).age < Age::of_join(join),
            false => self.values.info(value).join <= Some(join),
        };
        view.settled.retain(|cell| cell.address.is_some_and(is_fixed));
        view.settled.sort_by_key(|cell| (cell.address, cell.size));
        for cell in view.focus.iter_mut().flatten().filter(|cell| cell.address.is_some_and(|it| !is_fixed(it))) {
            let root = cell.address.map(|address| self.values.root(address));
            *cell = Cell { address: root.filter(|&root| is_fixed(root)), size: None, ..*cell };
        }
        view
    }
}
