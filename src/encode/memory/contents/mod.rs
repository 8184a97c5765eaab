//! What memory holds. A read walks back through the writes, and stops as soon as their addresses decide it.

mod compare;
mod summary;
mod undef;

pub use compare::Piece;
pub use summary::Summary;

use super::bytes::{ByteFormat, Bytes, Plane, join};
use super::escape::{Region, object_from_outside};
use super::history::{Entry, History, Version};
use super::objects::{Class, ObjectId, Objects};
use super::pointer::are_plainly_apart;
use crate::encode::survey::Survey;
use crate::encode::{InputName, Scenario, Side, deeper};
use crate::graph::{Graph, OBJECT_BITS, PROVENANCE_BITS, TbaaTag};
use crate::term::{TermId, Terms, Usual};
use indexmap::IndexSet;
use rustc_hash::FxHashMap;
use std::cell::{Cell, RefCell};
use std::rc::Rc;
use std::sync::Arc;

/// Where an access starts. An access that is not aligned as it claims is UB, so what it reads may be anything.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Place {
    pub object: TermId,
    /// 64 bits wide.
    pub offset: TermId,
    pub alignment: u64,
}

#[derive(Clone, PartialEq, Eq, Hash)]
pub enum Change {
    Store {
        place: Place,
        bytes: Bytes,
        when: TermId,
        tag: Option<TagId>,
    },
    Fill {
        place: Place,
        length: TermId,
        byte: Bytes,
    },
    Copy {
        place: Place,
        length: TermId,
        source: Place,
    },
    /// The object is uninitialised again.
    Renew {
        object: TermId,
        when: TermId,
    },
    /// A callee writes what it likes in `region`, pointers to the objects that it knows of included.
    Call {
        occasion: TermId,
        region: Rc<Region>,
        known: Rc<[(ObjectId, TermId)]>,
        /// Then the other side has the same call, or the events differ anyway.
        is_event: bool,
    },
    /// Stands for all that was written before a cut.
    Summary(Rc<Summary>),
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Read {
    pub side: Side,
    pub plane: Plane,
    pub place: Place,
    pub count: u32,
    pub tag: Option<TagId>,
    /// What was written outside the function may have undef bits.
    pub sees_undef: bool,
}

/// An interned TBAA tag.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct TagId(u32);

type Initialiser = Rc<[Bytes]>;

pub struct Contents<'a> {
    scenario: Scenario<'a>,
    terms: &'a Terms,
    graphs: &'a [Graph; 2],
    survey: Rc<Survey>,
    objects: Rc<Objects<'a>>,
    pub format: ByteFormat<'a>,
    /// Something came from memory or from a callee.
    pub reads_outside: Cell<bool>,
    pub history: History<Change>,
    /// The bytes of each constant global, as each side defines them.
    constants: RefCell<FxHashMap<(Side, ObjectId), Initialiser>>,
    tags: RefCell<IndexSet<Arc<TbaaTag>>>,
    known: RefCell<FxHashMap<(Version, Read), TermId>>,
    /// What was read from outside through pointers whose objects are not known.
    deferred_reads: RefCell<Vec<(Read, TermId)>>,
}

impl Place {
    pub fn plus(self, terms: &Terms, amount: u64) -> Self {
        let alignment = if amount == 0 { self.alignment } else { self.alignment.min(1 << amount.trailing_zeros()) };
        Self { offset: terms.plus(self.offset, amount), alignment, ..self }
    }
}

impl<'a> Contents<'a> {
    pub fn new(scenario: Scenario<'a>, graphs: &'a [Graph; 2], survey: Rc<Survey>, objects: Rc<Objects<'a>>) -> Self {
        let (terms, Survey { big_endian, poison_bits_per_byte, .. }) = (scenario.terms(), &*survey);
        let format = ByteFormat { terms, big_endian: *big_endian, poison_bits_per_byte: *poison_bits_per_byte };
        let (reads_outside, history, constants, tags, known, deferred_reads) = Default::default();
        Self {
            scenario,
            terms,
            graphs,
            survey,
            objects,
            format,
            reads_outside,
            history,
            constants,
            tags,
            known,
            deferred_reads,
        }
    }

    pub fn define_constant(&self, side: Side, id: ObjectId, bytes: Vec<Bytes>) {
        self.constants.borrow_mut().insert((side, id), bytes.into());
    }

    pub fn tag(&self, tag: Option<&Arc<TbaaTag>>) -> Option<TagId> {
        tag.map(|tag| TagId(self.tags.borrow_mut().insert_full(tag.clone()).0 as u32))
    }

    pub fn are_apart(&self, tags: [Option<TagId>; 2]) -> bool {
        let ([Some(a), Some(b)], known) = (tags, self.tags.borrow()) else { return false };
        !known[a.0 as usize].may_alias(&known[b.0 as usize])
    }

    /// One plane of `count` bytes. Uninitialised ones come as undef uses that the reader must renew.
    pub fn read(&self, side: Side, version: Version, plane: Plane, place: Place, count: u32) -> TermId {
        self.resolve(version, Read { side, plane, place, count, tag: None, sees_undef: false })
    }

    pub fn resolve(&self, version: Version, read: Read) -> TermId {
        if let Some(&known) = self.known.borrow().get(&(version, read)) {
            return known;
        }
        let value = deeper(|| self.resolve_anew(version, read));
        self.known.borrow_mut().insert((version, read), value);
        value
    }

    fn resolve_anew(&self, mut version: Version, read: Read) -> TermId {
        let terms = self.terms;
        if self.objects.global(read.place.object).is_some_and(|global| global.is_constant) {
            version = Version::default();
        }
        loop {
            match &*self.history.entry(version) {
                Entry::Start => return self.at_start(read),
                &Entry::Merge(condition, then, otherwise) => {
                    return terms.ite(condition, self.resolve(then, read), self.resolve(otherwise, read));
                }
                Entry::Change(earlier, Change::Store { place, bytes, .. })
                    if are_plainly_apart(
                        terms,
                        (place.object, place.offset, bytes.count.into()),
                        (read.place.object, read.place.offset, read.count.into()),
                    ) =>
                {
                    crate::work::spend(crate::work::Weight::Visit, 1);
                    version = *earlier;
                }
                Entry::Change(earlier, change) => match self.patches(*earlier, change, read) {
                    patches if patches.is_empty() => version = *earlier,
                    patches => return self.patched(*earlier, read, &patches),
                },
            }
        }
    }

    /// Applies patches, each a condition, the first byte that it covers, and its bytes.
    fn patched(&self, earlier: Version, read: Read, patches: &[(TermId, u32, TermId)]) -> TermId {
        let (terms, unit) = (self.terms, read.plane.bits_per_byte(self.format));
        let is_covered = patches.iter().all(|&(condition, ..)| terms.is_true(condition))
            && patches.iter().map(|&(.., bytes)| terms.width(bytes)).sum::<u32>() == read.count * unit;
        let old = if is_covered { terms.zero(read.count * unit) } else { self.resolve(earlier, read) };
        let (mut pieces, mut done) = (Vec::new(), 0);
        for at_one_place in patches.chunk_by(|a, b| a.1 == b.1) {
            let (start, width) = (at_one_place[0].1 * unit, terms.width(at_one_place[0].2));
            pieces.extend((start > done).then(|| terms.extract(old, done, start - done)));
            let unpatched = terms.extract(old, start, width);
            pieces.push(
                at_one_place.iter().fold(unpatched, |rest, &(condition, _, bytes)| terms.ite(condition, bytes, rest)),
            );
            done = start + width;
        }
        pieces.extend((done < terms.width(old)).then(|| terms.above(old, done)));
        join(terms, pieces)
    }

    /// What `change` may put in the bytes that are read, in the order of their places.
    fn patches(&self, earlier: Version, change: &Change, read: Read) -> Vec<(TermId, u32, TermId)> {
        let (terms, unit, Place { object, offset, .. }) =
            (self.terms, read.plane.bits_per_byte(self.format), read.place);
        let applies = match change {
            Change::Store { place: Place { object: written, .. }, when, .. }
            | Change::Renew { object: written, when } => terms.and(*when, terms.eq(object, *written)),
            Change::Fill { place, .. } | Change::Copy { place, .. } => terms.eq(object, place.object),
            Change::Call { region, .. } => region.contains(terms, object),
            Change::Summary(_) => terms.bool(true),
        };
        if terms.is_false(applies) {
            return Vec::new();
        }
        let each_byte_within = |place: &Place, length: TermId| {
            let start = terms.sub(offset, place.offset);
            let covers = (0..read.count).map(|at| (terms.and(applies, terms.ult(terms.plus(start, at), length)), at));
            covers.filter(|&(covers, _)| !terms.is_false(covers)).collect::<Vec<_>>()
        };
        match change {
            Change::Store { place, bytes, tag, .. } => {
                let mut patches = self.overlaps(read, *place, *bytes, applies);
                // Such an overlap is UB in `before`, and `after` is shown to have it only where `before` does.
                if self.are_apart([read.tag, *tag]) {
                    patches.retain(|&(condition, ..)| terms.is_true(condition));
                }
                patches
            }
            Change::Summary(summary) => vec![(applies, 0, self.summarised(summary, read))],
            Change::Renew { .. } => vec![(applies, 0, self.uninitialised(read))],
            Change::Call { occasion, known, .. } => {
                vec![(applies, 0, self.written_outside(read, Some(*occasion), known))]
            }
            Change::Fill { place, length, byte } => each_byte_within(place, *length)
                .into_iter()
                .map(|(covers, at)| (covers, at, byte.plane(read.plane)))
                .collect(),
            Change::Copy { place, length, source } => {
                let source = Place {
                    offset: terms.add(source.offset, terms.sub(offset, place.offset)),
                    alignment: 1,
                    ..*source
                };
                let copied = |at| {
                    let mut bytes = self.resolve(earlier, Read { place: source, tag: None, ..read });
                    // A read of one byte cannot meet two copies of it.
                    if read.sees_undef && read.count > 1 {
                        bytes = self.scenario.unknowns.copied(read.side, [place.object, place.offset], bytes);
                    }
                    terms.extract(bytes, at * unit, unit)
                };
                each_byte_within(place, *length).into_iter().map(|(covers, at)| (covers, at, copied(at))).collect()
            }
        }
    }

    fn overlaps(&self, read: Read, place: Place, bytes: Bytes, applies: TermId) -> Vec<(TermId, u32, TermId)> {
        let (terms, unit) = (self.terms, read.plane.bits_per_byte(self.format));
        let slice = |first: u32, count: u32| terms.extract(bytes.plane(read.plane), first * unit, count * unit);
        let distance = terms.sub(read.place.offset, place.offset);
        if let Some(distance) = terms.as_const(distance).and_then(crate::bits::Bits::to_i128) {
            let (first, end) = (distance.max(0), (distance + i128::from(read.count)).min(bytes.count.into()));
            return (first < end)
                .then(|| (applies, (first - distance) as u32, slice(first as u32, (end - first) as u32)))
                .into_iter()
                .collect();
        }
        // Both start on a multiple of the step, so each step of the one meets a whole step of the other or none.
        let step = place.alignment.min(read.place.alignment).min(1 << bytes.count.trailing_zeros()) as u32;
        let pairs = (0..read.count)
            .step_by(step as usize)
            .flat_map(|at| (0..bytes.count).step_by(step as usize).map(move |from| (at, from)));
        let patch = |(at, from): (u32, u32)| {
            let meets = terms
                .and(applies, terms.eq(terms.plus(read.place.offset, i64::from(at) - i64::from(from)), place.offset));
            (!terms.is_false(meets)).then(|| (meets, at, slice(from, step.min(read.count - at))))
        };
        pairs.filter_map(patch).collect()
    }

    fn uninitialised(&self, read: Read) -> TermId {
        match read.plane {
            Plane::Poison | Plane::Stamp => self.terms.zero(read.count * read.plane.bits_per_byte(self.format)),
            plane => self.scenario.unknowns.uninitialised(
                read.side,
                plane == Plane::Data,
                read.count * plane.bits_per_byte(self.format),
            ),
        }
    }

    fn at_start(&self, read: Read) -> TermId {
        let is_new = Class::is_new(self.terms, read.place.object);
        let constant = ObjectId::of(self.terms, read.place.object).and_then(|id| self.constant_bytes(read, id));
        match constant {
            Some(bytes) => bytes,
            None if self.terms.is_true(is_new) => self.uninitialised(read),
            None if self.terms.is_false(is_new) => self.written_outside(read, None, &[]),
            None => self.terms.ite(is_new, self.uninitialised(read), self.written_outside(read, None, &[])),
        }
    }

    /// What the caller left there, or what the callee on `occasion` did.
    fn written_outside(&self, read: Read, occasion: Option<TermId>, known: &[(ObjectId, TermId)]) -> TermId {
        let (terms, object) = (self.terms, read.place.object);
        let byte = |at: u32| {
            let args: Vec<_> = [object, terms.plus(read.place.offset, at)].into_iter().chain(occasion).collect();
            match read.plane {
                Plane::Data => self.scenario.function(InputName::Byte, 8, Usual::Anything, &args),
                Plane::Poison if self.graphs[0].lacks_poison => terms.zero(self.survey.poison_bits_per_byte),
                Plane::Poison => terms.fill(
                    self.scenario.function("byte is poison", 1, Usual::Value(false.into()), &args),
                    self.survey.poison_bits_per_byte,
                ),
                Plane::Stamp => terms.zero(8),
                Plane::Provenance => {
                    let pointee =
                        self.scenario.function(InputName::Pointee, OBJECT_BITS, self.objects.usual_object(), &args);
                    terms.resize(object_from_outside(terms, pointee, known), PROVENANCE_BITS)
                }
            }
        };
        self.with_undef_bytes(read, occasion, self.arbitrary_bytes(read, byte))
    }

    fn arbitrary_bytes(&self, read: Read, byte: impl Fn(u32) -> TermId) -> TermId {
        self.reads_outside.set(true);
        let bytes = join(self.terms, (0..read.count).map(byte));
        if self.terms.as_const(read.place.object).is_none() {
            self.deferred_reads.borrow_mut().push((Read { sees_undef: false, ..read }, bytes));
        }
        bytes
    }

    /// That a read through an unknown pointer gives a constant global's contents if it points into one. Nothing is
    /// said of a read that may be from more than `most_bytes` of constants.
    pub fn facts_about_constants(&self, most_bytes: u64) -> Vec<TermId> {
        let terms = self.terms;
        let mut facts = Vec::new();
        for (read @ Read { side, place, count, .. }, bytes) in self.deferred_reads.take() {
            let globals = self.objects.global_ids().zip(&self.survey.globals);
            let sources =
                globals.filter(|(id, global)| global.is_constant && !terms.is_false(id.is(terms, place.object)));
            let sources: Vec<_> = sources.collect();
            if sources.iter().filter_map(|(_, global)| global.size).fold(0, u64::saturating_add) > most_bytes {
                continue;
            }
            for (id, _) in sources {
                let contents = self.at_start(Read { place: Place { object: id.term(terms), ..place }, ..read });
                let size = self.objects.global(id.term(terms)).and_then(|global| global.size).unwrap_or(u64::MAX >> 1);
                let last_start = size.checked_sub(count.into()).map(|last| terms.number(64, last));
                // Undef among the contents could be read as anything, so it says nothing.
                if let Some(last_start) = last_start.filter(|_| !terms.marks(contents).meets(side.undef_uses())) {
                    let is_inside = terms.and(id.is(terms, place.object), terms.ule(place.offset, last_start));
                    facts.push(terms.implies(is_inside, terms.eq(bytes, contents)));
                }
            }
        }
        facts
    }

    fn constant_bytes(&self, read: Read, id: ObjectId) -> Option<TermId> {
        let terms = self.terms;
        let contents = self.constants.borrow().get(&(read.side, id))?.clone();
        let outside = terms.zero(read.plane.bits_per_byte(self.format));
        let at = |start: usize| {
            join(
                terms,
                (start..)
                    .take(read.count as usize)
                    .map(|at| contents.get(at).map_or(outside, |byte| byte.plane(read.plane))),
            )
        };
        Some(look_up(terms, read.place.offset, contents.len().next_power_of_two().ilog2(), 0, contents.len(), &at))
    }
}

/// `at(offset)`, as a tree over the low `bits` bits of an offset below `limit` whose higher bits make `start`.
fn look_up(
    terms: &Terms,
    offset: TermId,
    bits: u32,
    start: usize,
    limit: usize,
    at: &impl Fn(usize) -> TermId,
) -> TermId {
    let Some(bit) = bits.checked_sub(1) else { return at(start) };
    let half = |start| look_up(terms, offset, bit, start, limit, at);
    match terms.as_bool(terms.bit(offset, bit)) {
        _ if start + (1 << bit) >= limit => half(start),
        Some(is_set) => half(start + (usize::from(is_set) << bit)),
        None => terms.ite(terms.bit(offset, bit), half(start + (1 << bit)), half(start)),
    }
}
