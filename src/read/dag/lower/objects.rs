//! Frame objects, globals and pool entries: their addresses, and which values point into them.
//!
//! Pool entries and the temporaries that legalisation makes are scratch: only their own side sees them.

use super::build::bytes;
use super::order::Reach;
use super::symbols::{self, Reference};
use super::{Lowering, Outcome, Setting, Side};
use crate::graph::{Area, Basis, Effect, Flat, Lifetime, NodeId, Op, Type};
use crate::read::dag::constants::{Element, pool_entry};
use crate::read::dag::log;
use crate::read::dag::memory_operand::MemoryOperand;
use crate::read::dag::syntax::{Dag, Id, Node, Use};
use crate::verdict::{DagAssumption, DagDoubt, DagGap};
use index_vec::IndexVec;
use indexmap::IndexMap;

/// Scratch objects lie this far apart.
const SCRATCH_STRIDE: i128 = 1 << 20;
/// The numbers of the areas for objects that may overlap each other.
const STACK_ARGUMENTS: u32 = u32::MAX;
const POSSIBLE_ALIASES: u32 = u32::MAX - 1;
/// They give the address of their first operand, or a part of it that is only used to complete it.
const WRAPPERS: &[&str] = &[
    "X86ISD::Wrapper",
    "X86ISD::WrapperRIP",
    "AArch64ISD::ADRP",
    "AArch64ISD::ADDlow",
    "AArch64ISD::ADR",
    "AArch64ISD::LOADgot",
    "RISCVISD::HI",
    "RISCVISD::ADD_LO",
    "RISCVISD::LLA",
    "AssertAlign",
    "freeze",
];

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct ObjectId(usize);

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Key<'a> {
    Frame(i64),
    Global(&'a str),
    Pool(&'a str),
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Origin {
    Plain,
    Within {
        object: ObjectId,
        offset: Option<i128>,
    },
    /// To where the global offset table holds the address of this global.
    Slot(ObjectId),
    /// It is a symbol with a target flag that is not understood.
    Opaque,
    /// Into one of several pool entries.
    Pools,
    /// Computed from addresses of objects in some other way.
    Mixed,
}

#[derive(Default)]
struct Object {
    stated: Option<log::Object>,
    /// The greatest alignment that the accesses of each side claim for its start.
    claimed: [u64; 2],
    is_temporary: bool,
    may_be_alias: bool,
    /// The two sides state different facts about it.
    is_disputed: bool,
    /// Only `after` has it, and does not load from it.
    is_new_and_unread: bool,
}

pub struct Objects<'a>(IndexMap<Key<'a>, Object>);

fn key<'a>(node: &Node<'a>) -> Option<Key<'a>> {
    match node.plain_opcode() {
        "FrameIndex" => node.bracketed().parse().ok().map(Key::Frame),
        "GlobalAddress" => node.bracketed().find('@').map(|at| Key::Global(&node.bracketed()[at..])),
        "ConstantPool" => Some(Key::Pool(node.bracketed())),
        _ => None,
    }
}

impl std::fmt::Display for Key<'_> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            Self::Frame(index) => write!(f, "fi#{index}"),
            Self::Global(text) | Self::Pool(text) => f.write_str(text),
        }
    }
}

/// Whether a memory operand's place is a value of the IR, or a frame object that has the name of one: `%stack.0.x`.
fn names_variable(place: &str) -> bool {
    place.starts_with("%ir.") || place.strip_prefix("%stack.").is_some_and(|rest| rest.contains('.'))
}

fn mentions(dag: &Dag, wanted: Key) -> bool {
    dag.nodes.iter().any(|node| key(node) == Some(wanted))
}

/// Whether this is a plain load of a whole address, which says nothing that is not true of a slot.
fn can_read_slot(dag: &Dag, node: &Node) -> bool {
    let is_plain = |it: MemoryOperand| {
        let has_marks = it.is_event() || it.range.is_some() || !it.alias_tags.is_empty() || !it.opaque.is_empty();
        !has_marks && it.conversion().is_none() && it.space == 0 && it.place.is_none_or(|place| place == "got")
    };
    let is_whole = |address: &Use| node.types.len() == 2 && node.types[0] == dag.type_of(*address);
    node.opcode == "load" && node.operands.get(1).is_some_and(is_whole) && MemoryOperand::of(node).is_some_and(is_plain)
}

/// Its low bits tell it from the others and from the start of a page, and it is no better aligned than is stated.
fn scratch_address(id: ObjectId, object: &Object) -> i128 {
    let low_bits =
        object.stated.map_or((id.0 as i128 % 15 + 1) << 8, |stated| i128::from(stated.alignment) % SCRATCH_STRIDE);
    (id.0 as i128 + 1) * SCRATCH_STRIDE + low_bits
}

impl<'a> Objects<'a> {
    pub fn survey(setting: &Setting, sides: [Side<'a>; 2]) -> (Self, [IndexVec<Id, Origin>; 2]) {
        let mut objects = Self(IndexMap::new());
        let origins = sides.map(|side| objects.trace(side.dag));
        for (key, object) in &mut objects.0 {
            let stated = |side: &Side| match key {
                Key::Frame(index) => side.function.frame.get(index).copied(),
                Key::Global(name) => side.function.globals.get(name).copied(),
                Key::Pool(_) => None,
            };
            object.stated = sides.iter().find_map(stated);
            // The back end may raise an object's alignment.
            let layouts = sides.each_ref().map(|side| stated(side).map(|it| (it.size, it.fixed_offset)));
            object.is_disputed = matches!(layouts, [Some(old), Some(new)] if old != new);
            object.is_new_and_unread = !mentions(sides[0].dag, *key);
            object.may_be_alias = matches!(key, Key::Global(name) if sides[0].function.aliases.contains(name));
            let is_new = !mentions(sides[0].dag, *key) || setting.knows_first_stage;
            let is_in_source = setting.initials.iter().any(|dag| mentions(dag, *key));
            object.is_temporary = matches!(key, Key::Frame(0..)) && is_new && !is_in_source;
        }
        for (at, side) in sides.iter().enumerate() {
            for node in &side.dag.nodes {
                for operand in node.operands.iter().filter(|_| node.has_chain() && node.opcode != "store") {
                    if let Origin::Within { object, .. } = origins[at][operand.node] {
                        objects.0[object.0].is_new_and_unread = false;
                    }
                }
                let position = match node.opcode {
                    "load" => 1,
                    "store" => 2,
                    _ => continue,
                };
                let Some((operand, address)) = MemoryOperand::of(node).zip(node.operands.get(position)) else {
                    continue;
                };
                let Origin::Within { object, offset } = origins[at][address.node] else { continue };
                let object = &mut objects.0[object.0];
                object.is_temporary &= !operand.place.is_some_and(names_variable);
                let Some(offset) = offset else { continue };
                let distance = offset.wrapping_sub(operand.skew.into()) | i128::from(operand.alignment);
                object.claimed[at] = object.claimed[at].max(1 << distance.trailing_zeros());
            }
        }
        (objects, origins)
    }

    /// What `after` takes for granted of the objects.
    pub fn gaps(&self) -> impl Iterator<Item = DagGap> {
        self.0.iter().filter_map(|(&key, object)| match (key, object.claimed) {
            (Key::Pool(_), _) => None,
            _ if object.is_disputed => Some(DagGap::ObjectFacts(key.to_string())),
            (Key::Frame(index), _) if object.is_temporary => {
                object.is_new_and_unread.then_some(DagGap::UnreadTemporary(index))
            }
            (_, [before, after]) if object.stated.is_none() && after > before.max(1) => {
                Some(DagGap::Alignment { object: key.to_string(), alignment: after })
            }
            _ => None,
        })
    }

    fn trace(&mut self, dag: &Dag<'a>) -> IndexVec<Id, Origin> {
        let mut origins: IndexVec<Id, Origin> = IndexVec::new();
        for (node, reference) in dag.nodes.iter().zip(symbols::references(dag)) {
            let of = |at: usize| node.operands.get(at).map_or(Origin::Plain, |operand| origins[operand.node]);
            let moved = |origin, by: Use| match origin {
                Origin::Within { object, offset } => {
                    Origin::Within { object, offset: offset.zip(dag.number(by)).and_then(|(a, b)| a.checked_add(b)) }
                }
                origin => origin,
            };
            let pointers: Vec<_> = (0..node.operands.len()).map(of).filter(|&origin| origin != Origin::Plain).collect();
            let origin = match (node.opcode, &node.operands[..]) {
                _ if reference == Some(Reference::Opaque) => Origin::Opaque,
                _ if let Some(key) = key(node) => {
                    let entry = self.0.entry(key);
                    let object = ObjectId(entry.index());
                    entry.or_default();
                    if reference == Some(Reference::Slot) {
                        Origin::Slot(object)
                    } else {
                        Origin::Within { object, offset: node.offset() }
                    }
                }
                _ if let Origin::Slot(object) = of(1)
                    && can_read_slot(dag, node) =>
                {
                    Origin::Within { object, offset: Some(0) }
                }
                _ if pointers.is_empty() || node.has_chain() => Origin::Plain,
                (opcode, _) if WRAPPERS.contains(&opcode) => of(0),
                // An `or` may set bits that are set already.
                ("or", &[_, b])
                    if of(1) == Origin::Plain
                        && let Origin::Within { object, offset } = of(0) =>
                {
                    Origin::Within {
                        object,
                        offset: offset.zip(dag.number(b)).filter(|(a, b)| a & b == 0).map(|(a, b)| a | b),
                    }
                }
                ("add" | "ptradd", &[_, b]) if of(1) == Origin::Plain => moved(of(0), b),
                ("add", &[a, _]) if of(0) == Origin::Plain => moved(of(1), a),
                ("sub", [_, _])
                    if of(1) == Origin::Plain
                        && let Origin::Within { object, .. } = of(0) =>
                {
                    Origin::Within { object, offset: None }
                }
                (opcode, _)
                    if is_choice(opcode) && pointers.len() == 2 && pointers.iter().all(|&it| self.is_pool(it)) =>
                {
                    Origin::Pools
                }
                _ => Origin::Mixed,
            };
            origins.push(origin);
        }
        origins
    }

    fn key(&self, object: ObjectId) -> Key<'a> {
        *self.0.get_index(object.0).expect("ids are positions").0
    }

    fn is_pool(&self, origin: Origin) -> bool {
        match origin {
            Origin::Within { object, .. } => matches!(self.key(object), Key::Pool(_)),
            origin => origin == Origin::Pools,
        }
    }

    fn is_scratch(&self, origin: Origin) -> bool {
        self.is_pool(origin) || matches!(origin, Origin::Within { object, .. } if self.0[object.0].is_temporary)
    }
}

fn is_choice(opcode: &str) -> bool {
    matches!(opcode, "select" | "select_cc" | "X86ISD::CMOV" | "AArch64ISD::CSEL" | "RISCVISD::SELECT_CC")
}

impl Lowering<'_, '_> {
    /// The address of a scratch object means nothing to the other side, so it may only be used to get at the object.
    pub(super) fn require_scratch_stays_private(&mut self) -> Outcome<()> {
        let node = self.node();
        let own =
            |operand: &&Use| self.dag.type_of(**operand) != "ch" && self.objects.is_scratch(self.origins[operand.node]);
        let stays = match node.operands.iter().filter(own).collect::<Vec<_>>()[..] {
            [] => true,
            [address] if MemoryOperand::of(node).is_some() => node.opcode != "store" || *address != node.operands[1],
            _ => self.objects.is_scratch(self.origins[self.id]),
        };
        let unsure = |operand: &Use| match self.origins[operand.node] {
            Origin::Within { object, .. } => {
                self.objects.0[object.0].stated.is_none() && !self.objects.is_scratch(self.origins[operand.node])
            }
            _ => false,
        };
        if matches!(node.opcode, "and" | "or" | "setcc" | "truncate" | "srl") && node.operands.iter().any(unsure) {
            self.doubt(DagDoubt::HiddenAlignment);
        }
        if stays { Ok(()) } else { Err(self.refuse("this use of the address of a temporary or of a pool entry")) }
    }

    pub(super) fn is_scratch(&self, pointer: Use) -> bool {
        self.objects.is_scratch(self.origins[pointer.node])
    }

    pub(super) fn reads_slot(&self) -> bool {
        self.origins[self.id] != Origin::Plain
    }

    pub(super) fn is_pool(&self, pointer: Use) -> bool {
        self.objects.is_pool(self.origins[pointer.node])
    }

    /// Whether `pointer` is into an object that can be read anywhere in the function. A global may be a weak symbol.
    pub(super) fn is_always_there(&self, pointer: Use) -> bool {
        let is_in_frame = |object| matches!(self.objects.key(object), Key::Frame(_));
        self.is_pool(pointer)
            || matches!(self.origins[pointer.node], Origin::Within { object, offset: Some(_) } if is_in_frame(object))
    }

    /// Whether `pointer` is evidently `offset` bytes into the object that a memory operand calls `place`.
    pub(super) fn is_at(&self, pointer: Use, place: &str, offset: i64) -> bool {
        let Origin::Within { object, offset: Some(own) } = self.origins[pointer.node] else { return false };
        let index = place.strip_prefix("%stack.").and_then(|rest| rest.split('.').next()?.parse().ok());
        own == offset.into() && self.objects.key(object) == index.map_or(Key::Global(place), Key::Frame)
    }

    /// An `or` into the low bits of an aligned object's address, as the sum that it is.
    pub(super) fn or_as_sum(&mut self) -> Outcome<Option<NodeId>> {
        let &[pointer, bits] = &self.node().operands[..] else { return Ok(None) };
        let (Origin::Within { object, offset: Some(offset) }, Some(bits)) =
            (self.origins[pointer.node], self.dag.number(bits))
        else {
            return Ok(None);
        };
        let alignment = self.objects.0[object.0].stated.map_or(1, |stated| stated.alignment);
        let is_sum = (0..alignment.into()).contains(&bits) && offset & bits == 0;
        is_sum.then(|| self.plus(self.exactly::<2>()?[0], bits)).transpose()
    }

    pub(super) fn object_address(&mut self, ty: Type) -> Outcome<NodeId> {
        if let Origin::Slot(id) = self.origins[self.id]
            && let Key::Global(name) = self.objects.key(id)
        {
            return Ok(self.input(format!("the slot of {name}"), ty));
        }
        let Origin::Within { object: id, offset: Some(offset) } = self.origins[self.id] else {
            return Err(self.malformed());
        };
        let (key, object) = (self.objects.key(id), &self.objects.0[id.0]);
        match key {
            Key::Pool(text) => {
                let start = self.graph.constant(ty, scratch_address(id, object));
                self.fill_pool_entry(id, start, text)?;
                return self.plus(start, offset);
            }
            Key::Frame(index) if object.is_temporary => {
                self.graph.assume(DagAssumption::Temporary(index));
                return Ok(self.graph.constant(ty, scratch_address(id, object)));
            }
            Key::Frame(_) | Key::Global(_) => {}
        }
        let start = match (key, object.stated.and_then(|stated| stated.fixed_offset)) {
            (_, Some(distance)) => {
                let stack = self.input("the stack pointer on entry".into(), ty.clone());
                self.plus(stack, distance.into())?
            }
            (Key::Frame(..0), None) => {
                self.doubt(DagDoubt::HiddenStackArguments);
                self.input(key.to_string(), ty.clone())
            }
            _ => self.input(key.to_string(), ty.clone()),
        };
        // What only `after` claims is a gap. It is granted here so that it refutes nothing.
        let [before, after] = object.claimed;
        let alignment = object.stated.map_or(if after > before { after } else { 1 }, |stated| stated.alignment);
        if alignment > 1 {
            let (mask, zero) = (self.graph.constant(ty.clone(), i128::from(alignment) - 1), self.graph.constant(ty, 0));
            let low_bits = self.binary("isd.and", start, mask)?;
            let is_aligned = self.compare("eq", low_bits, zero)?;
            self.require(is_aligned)?;
        }
        self.plus(start, offset)
    }

    fn fill_pool_entry(&mut self, id: ObjectId, start: NodeId, text: &str) -> Outcome<()> {
        let (lane, elements) = pool_entry(text).ok_or_else(|| self.refuse("this kind of constant pool entry"))?;
        let ty = Type::Vector(elements.len() as u32, lane);
        let op = |element| if let Element::Bits(bits) = element { Op::Constant(bits) } else { Op::Undef };
        let lanes = elements.into_iter().map(|element| self.graph.leaf(op(element), Type::Scalar(lane))).collect();
        let value = self.graph.join(lanes, ty)?;
        let contents = self.encode_bytes(value)?;
        self.extents.insert(id, self.lanes_in(contents) as u64);
        self.initialise(start, contents)
    }

    /// Where an access of `size` bytes at `address`, which is derived from `pointer`, lies.
    pub(super) fn area(&mut self, pointer: Use, address: NodeId, size: u32, when: NodeId) -> Outcome<Area> {
        let origin = self.origins[pointer.node];
        let Origin::Within { object: id, offset } = origin else {
            return Ok(if origin == Origin::Pools { Area::Scratch } else { Area::Anywhere });
        };
        let object = &self.objects.0[id.0];
        let is_shared = |(key, it): &(&Key, &Object)| !matches!(key, Key::Pool(_)) && !it.is_temporary;
        if self.objects.0.iter().filter(is_shared).nth(1).is_some() {
            self.graph.assume(DagAssumption::ObjectsAreApart);
        }
        match self.objects.key(id) {
            Key::Frame(..0) => return Ok(Area::Object { number: STACK_ARGUMENTS, outlives_block: true }),
            Key::Frame(_) if !object.is_temporary => {
                return Ok(Area::Object { number: id.0 as u32, outlives_block: !self.returns() });
            }
            Key::Global(_) if object.may_be_alias => return Ok(Area::Anywhere),
            Key::Global(_) => {
                let number = if object.stated.is_some() { id.0 as u32 } else { POSSIBLE_ALIASES };
                return Ok(Area::Object { number, outlives_block: true });
            }
            Key::Frame(_) | Key::Pool(_) => {}
        }
        let extent = self.extents.entry(id).or_default();
        if let Some(offset) = offset.and_then(|offset| u32::try_from(offset).ok()).filter(|_| object.is_temporary) {
            *extent = (*extent).max(u64::from(offset) + u64::from(size));
        }
        let room = i128::from(object.stated.and_then(|stated| stated.size).unwrap_or(*extent)) - i128::from(size);
        let ty = self.graph.type_of(address);
        let distance = self.plus(address, -scratch_address(id, object))?;
        let (limit, yes) = (self.graph.constant(ty, (room + 1).max(0)), self.graph.always());
        let is_inside = self.compare("ult", distance, limit)?;
        let is_fine = self.select(when, is_inside, yes)?;
        let is_size_known = !object.is_temporary || object.stated.is_some_and(|stated| stated.size.is_some());
        if is_size_known || self.is_after {
            self.require(is_fine)?;
        } else {
            self.limit(is_fine, "the access stays within a temporary whose size the dump does not show");
        }
        Ok(Area::Scratch)
    }

    /// `lifetime.start` and `lifetime.end` leave nothing of an object's contents.
    pub(super) fn mark_lifetime(&mut self) -> Outcome<()> {
        const MAX_SIZE: u64 = 4096;
        let (node, [address]) = (self.node(), self.exactly()?);
        let pointer = self.value_uses()[0];
        let Origin::Within { object, .. } = self.origins[pointer.node] else { return Err(self.malformed()) };
        let printed = node.bracketed().strip_prefix("0 to ").and_then(|size| size.parse().ok());
        let stated = self.objects.0[object.0].stated.and_then(|stated| stated.size);
        let size = if node.details.is_empty() { stated } else { printed };
        let size = size.filter(|size| (1..=MAX_SIZE).contains(size)).map(|size| size as u32);
        if let Some(size) = size {
            let (nothing, place) =
                (self.graph.leaf(Op::Poison, bytes(size)), self.place_of(pointer, &MemoryOperand::unnamed())?);
            self.store_bytes(&place, nothing)?;
        } else {
            self.doubt(DagDoubt::Lifetime);
            self.claim(format!("`{}{}`", node.opcode, node.details), Basis::Hidden, vec![address]);
        }
        let order = self.order.step(self.id, Reach::Changes);
        let marker = Lifetime { object: object.0 as u32, is_start: node.opcode == "lifetime.start", size, order };
        self.graph.perform(Effect::Flat(Flat::Lifetime(marker)), vec![address]);
        Ok(())
    }
}
