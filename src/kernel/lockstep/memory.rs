//! Addresses, which of them cannot overlap, and what a load finds in a chain of writes.

use super::interface::Interface;
use super::objects::{Objects, Origin, Reach};
use super::operators::{Kind, OperatorId, pointer_bits};
use super::values::{Aftermath, Blank, Head, Operands, Symbol, Value, Values};
use crate::bits::Bits;
use crate::graph::{Access, Aliasing, Effect, Graph, NodeId, Op, Operation, Scalar, Type};
use crate::ops::Role;
use crate::verdict::Defect;
use crate::work::{self, Weight};
use smallvec::{SmallVec, smallvec};

/// A load looks back over this many writes.
const MAX_WRITES_SKIPPED: usize = 200;
const MAX_LANES_LOADED: u32 = 4;
const MAX_BYTES_ASSEMBLED: u32 = 16;

/// Some bytes that are accessed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Cell {
    /// With none, they may be in any object.
    pub address: Option<Value>,
    /// With none, they may be anywhere in that object.
    pub size: Option<u64>,
    /// The operation that has the claims of the access.
    pub claims: Option<OperatorId>,
}

enum Content {
    Literal(Op),
    /// By its position in `Interface::globals`.
    Global(usize),
}

/// What is known of the objects, on every path.
#[derive(Clone, Copy)]
pub struct Layout<'a> {
    pub graphs: &'a [Graph; 2],
    pub interface: &'a Interface<'a>,
    pub objects: &'a Objects,
    /// `before` is given the relaxed reading of this known defect.
    pub excuses: Option<Defect>,
}

/// The low `bits` of a distance, as a signed number.
fn wrapped(distance: i64, bits: u32) -> i64 {
    distance << (64 - bits) >> (64 - bits)
}

impl Values<'_> {
    pub fn root(&self, address: Value) -> Value {
        if let Head::Address { .. } = self.head(address) { self.operands(address)[0] } else { address }
    }

    pub fn offset(&self, address: Value) -> i64 {
        if let Head::Address { offset, .. } = self.head(address) { offset } else { 0 }
    }

    /// Each index of an address, with its scale.
    pub fn indices(&self, address: Value) -> impl Iterator<Item = (Value, i64)> + '_ {
        let (indices, scales) = match self.head(address) {
            Head::Address { scales, .. } => (&self.operands(address)[1..], self.scales(scales)),
            _ => (&[][..], &[][..]),
        };
        indices.iter().copied().zip(scales.iter().copied())
    }

    /// How far `to` is from `from`, if that is constant.
    pub fn distance(&self, from: Value, to: Value) -> Option<i64> {
        let bits = pointer_bits(self.ty(from)).filter(|&bits| bits <= 64)?;
        let is_near = self.root(from) == self.root(to) && self.indices(from).eq(self.indices(to));
        is_near.then(|| wrapped(self.offset(to).wrapping_sub(self.offset(from)), bits))
    }

    /// A value that is equal to `pointer` if that is neither poison nor undef.
    pub fn address(&mut self, pointer: Value) -> Value {
        if !matches!(self.head(pointer), Head::Apply(_)) {
            return pointer;
        }
        if let Some(&address) = self.addresses.get(&pointer) {
            return address;
        }
        let address = crate::encode::deeper(|| self.decompose(pointer)).unwrap_or(pointer);
        self.addresses.insert(pointer, address);
        address
    }

    fn decompose(&mut self, pointer: Value) -> Option<Value> {
        let (operator, operands) = (self.operator(pointer)?, self.operands(pointer).clone());
        let (traits, bits) = (self.operators.traits(operator), pointer_bits(self.ty(pointer))?);
        if traits.kind == Kind::Restriction {
            return Some(self.address(operands[0]));
        }
        let Op::Encoded(operation) = self.operators.op(operator) else { return None };
        let is_plain = bits <= 64 && operands.iter().skip(1).all(|&index| *self.ty(index) == Type::int(bits));
        (traits.role == Some(Role::Offset) && is_plain).then_some(())?;
        let scales = operation.numbers.iter().map(|&scale| scale as i64).chain(std::iter::repeat(1));
        let indices: SmallVec<[_; 4]> = operands[1..].iter().copied().zip(scales).collect();
        Some(self.advanced(operands[0], 0, &indices))
    }

    /// The address of `base`, advanced. Its width is at most 64.
    pub fn advanced(&mut self, base: Value, mut offset: i64, indices: &[(Value, i64)]) -> Value {
        let (base, bits) = (self.address(base), pointer_bits(self.ty(base)).expect("it is a pointer"));
        let (mut operands, mut scales): (Operands, SmallVec<_>) = (smallvec![self.root(base)], SmallVec::new());
        offset = offset.wrapping_add(self.offset(base));
        for (mut index, mut scale) in self.indices(base).chain(indices.iter().copied()) {
            while let Some((inner, factor, addend)) = self.as_linear(index) {
                (index, offset, scale) =
                    (inner, offset.wrapping_add(addend.wrapping_mul(scale)), scale.wrapping_mul(factor));
            }
            match self.bits(index).and_then(|it| it.to_u64()) {
                Some(count) => offset = offset.wrapping_add((count as i64).wrapping_mul(scale)),
                None => {
                    operands.push(index);
                    scales.push(scale);
                }
            }
        }
        if wrapped(offset, bits) == 0 && scales.is_empty() {
            return operands[0];
        }
        let head = Head::Address { offset: wrapped(offset, bits), scales: self.scales_id(scales) };
        self.make(head, operands, self.info(base).ty)
    }

    pub fn operate(&mut self, name: &str, operands: &[Value], ty: &Type) -> Value {
        let operator = self.operators.id(&Op::Encoded(Operation::named(name)), ty);
        self.apply(operator, operands.into())
    }

    /// Some of the bytes of an integer, counted from its low end.
    pub fn bytes_of(&mut self, value: Value, start: u64, count: u64) -> Option<Value> {
        let (&Type::Scalar(Scalar::Int(width)), [start, count]) =
            (self.ty(value), [start, count].map(|it| 8 * it as u32))
        else {
            return None;
        };
        if let Some(bits) = self.bits(value) {
            return Some(self.constant(bits.extract(start, count)));
        }
        let distance = self.constant(Bits::new(width, start.into()));
        let shifted = if start == 0 { value } else { self.operate("llvm.lshr", &[value, distance], &Type::int(width)) };
        Some(if count == width { shifted } else { self.operate("llvm.trunc", &[shifted], &Type::int(count)) })
    }

    /// `(x, a, b)`, if an index is `x * a + b` unless it is poison.
    fn as_linear(&self, index: Value) -> Option<(Value, i64, i64)> {
        let (Op::Encoded(operation), &[inner, constant]) = (self.op(index)?, &self.operands(index)[..]) else {
            return None;
        };
        let constant = self.bits(constant)?.to_u64()? as i64;
        match &*operation.name {
            "llvm.add" => Some((inner, 1, constant)),
            "llvm.or" if operation.flags.iter().any(|flag| flag == "disjoint") => Some((inner, 1, constant)),
            "llvm.sub" => Some((inner, 1, constant.wrapping_neg())),
            "llvm.mul" => Some((inner, constant, 0)),
            "llvm.shl" if (0..64).contains(&constant) => Some((inner, 1 << constant, 0)),
            _ => None,
        }
    }

    /// The bytes that the last change to `memory` has written, if it is a write.
    pub fn written(&self, memory: Value) -> Option<Cell> {
        let operands = self.operands(memory);
        let (size, claims) = match self.head(memory) {
            Head::Store(operator) => (self.operators.access(operator).map(|access| access.size), Some(operator)),
            Head::Block(operator) => (self.bits(operands[2]).and_then(|length| length.to_u64()), Some(operator)),
            Head::Erase(_) => (None, None),
            _ => return None,
        };
        Some(Cell { address: Some(operands[1]), size, claims })
    }

    pub fn read_by(&self, load: OperatorId, address: Value) -> Cell {
        Cell { address: Some(address), size: self.operators.access(load).map(|it| it.size), claims: Some(load) }
    }

    pub fn contains(&self, outer: Cell, inner: Cell) -> bool {
        let (Some(from), Some(to), Some(room), Some(size)) = (outer.address, inner.address, outer.size, inner.size)
        else {
            return false;
        };
        self.distance(from, to).is_some_and(|start| start >= 0 && (start as u64).saturating_add(size) <= room)
    }
}

impl Layout<'_> {
    /// Whether accesses to the two cells share no byte, unless `before` has UB.
    pub fn are_apart(self, values: &Values, a: Cell, b: Cell) -> bool {
        work::spend(Weight::Visit, 1);
        if let Some((from, to)) = a.address.zip(b.address) {
            // Where the addresses show an overlap, LLVM forwards the bytes whatever the tags say.
            if let Some(((distance, room), size)) = values.distance(from, to).zip(a.size).zip(b.size) {
                return are_far(values, from, distance, [room, size]);
            }
            if self.are_other_objects(values, [from, to].map(|it| values.root(it))) {
                return true;
            }
            if values.distance(from, to).is_some() {
                return false;
            }
        }
        // `after` may tag an access to a private object as it likes, so there the tags of the two sides say nothing.
        let is_private = |address| matches!(values.symbol(values.root(address)), Some(&Symbol::Object(id)) if self.objects.all[id].reach == Reach::Private);
        let has_claims = ![a, b].iter().any(|cell| cell.address.is_some_and(is_private));
        let [a, b] = [a, b].map(|cell| values.operators.aliasing(cell.claims.filter(|_| has_claims)?));
        a.zip(b).is_some_and(|(a, b)| a.rules_out_by_type(b))
    }

    /// The same by their addresses alone.
    pub fn are_disjoint(self, values: &Values, a: Cell, b: Cell) -> bool {
        self.are_apart(values, Cell { claims: None, ..a }, Cell { claims: None, ..b })
    }

    /// The same for any accesses that are based on the two roots, of which one writes.
    pub fn are_other_objects(self, values: &Values, [a, b]: [Value; 2]) -> bool {
        a != b && (self.excludes(values, a, b) || self.excludes(values, b, a))
    }

    fn is_named(values: &Values, root: Value) -> bool {
        matches!(values.symbol(root), Some(Symbol::Argument(_) | Symbol::Global(_) | Symbol::Object(_)))
    }

    fn origin(values: &Values, root: Value) -> Origin {
        match values.symbol(root) {
            _ if Self::is_named(values, root) => Origin::Named,
            Some(&Symbol::Phi(.., origin)) => origin,
            Some(Symbol::Input) => Origin::Outside,
            None if matches!(values.head(root), Head::Load(_)) || values.fixed_address(root).is_some() => {
                Origin::Outside
            }
            _ => Origin::Anywhere,
        }
    }

    /// Whether `root` cannot point to a stack object that has not been captured.
    pub fn is_foreign(values: &Values, object: Value, root: Value) -> bool {
        object != root && Self::origin(values, root) != Origin::Anywhere
    }

    fn excludes(self, values: &Values, own: Value, other: Value) -> bool {
        let is_noalias = |at: usize| self.graphs[1].pointees.get(at).is_some_and(|it| it.noalias);
        let (origin, is_named) = (Self::origin(values, other), Self::is_named(values, other));
        let is_foreign = origin == Origin::Named || origin == Origin::Outside && self.is_uncaptured(values, own);
        match values.symbol(own) {
            Some(&Symbol::Object(_)) => is_foreign,
            Some(&Symbol::Argument(at)) if is_noalias(at) => is_foreign,
            // Whatever was there before cannot depend on it.
            Some(Symbol::Allocation) => is_named || other < own,
            Some(Symbol::Global(_)) => matches!(values.symbol(other), Some(Symbol::Global(_))),
            _ => false,
        }
    }

    /// Whether only pointers that the function has computed from `root` can be used to write its object.
    fn is_uncaptured(self, values: &Values, root: Value) -> bool {
        match values.symbol(root) {
            Some(&Symbol::Object(id)) => self.objects.all[id].reach < Reach::Captured,
            Some(&Symbol::Argument(at)) => self.objects.is_exclusive[at],
            _ => false,
        }
    }

    /// The earliest that is the same as `epoch` for an access to `address`.
    pub fn epoch_of(self, values: &Values, address: Value, mut epoch: Value) -> Value {
        while let Some(&Symbol::Lifetime { earlier, object }) = values.symbol(epoch)
            && self.are_other_objects(values, [object, values.root(address)])
        {
            epoch = earlier;
        }
        epoch
    }

    pub fn is_constant(self, values: &Values, cell: Cell) -> bool {
        let root = cell.address.and_then(|address| values.symbol(values.root(address)));
        matches!(root, Some(&Symbol::Global(at)) if self.interface.globals[at].is_constant)
    }

    /// The memory before the last change to `memory`, if that has left the cell alone.
    pub fn skip(self, values: &Values, memory: Value, cell: Cell) -> Option<Value> {
        match values.symbol(memory) {
            Some(Symbol::Aftermath(event)) => self.spares(values, event, cell).then_some(event.earlier),
            _ => {
                let is_spared =
                    |&written: &Cell| self.are_apart(values, written, cell) || is_copied(values, memory, cell);
                values.written(memory).filter(is_spared).map(|_| values.operands(memory)[0])
            }
        }
    }

    fn spares(self, values: &Values, event: &Aftermath, cell: Cell) -> bool {
        let Some(root) = cell.address.map(|address| values.root(address)) else {
            return !event.writes_other && event.through.is_empty();
        };
        if matches!(values.symbol(root), Some(Symbol::Object(id)) if event.unknown.contains(id)) {
            return event.through.iter().all(|&pointer| Self::is_foreign(values, root, values.root(pointer)));
        }
        let is_off_limits = !event.writes_stack && matches!(values.symbol(root), Some(Symbol::Object(_)));
        (!event.writes_other || is_off_limits || self.is_uncaptured(values, root))
            && event.through.iter().all(|&pointer| self.are_other_objects(values, [root, values.root(pointer)]))
    }

    /// What `load` gives, if it is not UB.
    pub fn load(self, values: &mut Values, load: OperatorId, mut memory: Value, address: Value) -> Value {
        let (cell, ty) = (values.read_by(load, address), values.operators.traits(load).ty);
        if self.is_constant(values, cell) {
            memory = values.make(Head::Constants, Operands::new(), values.memory);
            return match self.constant_at(values, load, address) {
                Some(Content::Literal(literal)) => values.literal(&literal, ty),
                Some(Content::Global(at))
                    if let Some(global) = values.globals[at].filter(|&it| values.info(it).ty == ty) =>
                {
                    global
                }
                _ => values.make(Head::Load(load), smallvec![memory, address], ty),
            };
        }
        for _ in 0..MAX_WRITES_SKIPPED {
            let Some(earlier) = self.skip(values, memory, cell).or_else(|| self.skip_by_type(values, memory, cell))
            else {
                break;
            };
            memory = earlier;
        }
        self.forwarded(values, load, memory, address)
            .or_else(|| self.by_pieces(values, load, memory, address))
            .or_else(|| self.by_lanes(values, load, memory, address))
            .unwrap_or_else(|| values.make(Head::Load(load), smallvec![memory, address], ty))
    }

    /// How many bytes of a constant global come before a zero, from `address` on.
    pub fn length_of_constant(self, values: &Values, address: Value) -> Option<u16> {
        let root = values.root(address);
        let &Symbol::Global(at) = values.symbol(root)? else { return None };
        let (global, start) = (self.interface.globals[at], u64::try_from(values.distance(root, address)?).ok()?);
        let graph = &self.graphs[self.interface.owners[at]];
        let contents = global.contents.as_ref().filter(|_| global.is_constant)?;
        let is_letter = |&(_, node): &(u64, NodeId)| {
            matches!(&graph.nodes[node].op, Op::Constant(bits) if bits.width() == 8 && !bits.is_zero())
                && graph.nodes[node].ty == Type::int(8)
        };
        contents.iter().all(is_letter).then_some(())?;
        let rest = contents.iter().skip_while(|&&(offset, _)| offset < start);
        let length = rest.zip(start..).take_while(|&(&(offset, _), next)| offset == next).count();
        u16::try_from(length).ok().filter(|&length| Some(start + u64::from(length)) < global.size && length < 1 << 15)
    }

    /// What a load of one scalar from a constant global gives.
    fn constant_at(self, values: &Values, load: OperatorId, address: Value) -> Option<Content> {
        let (root, access) = (values.root(address), values.operators.access(load).filter(|&it| is_whole_bytes(it))?);
        let (&Symbol::Global(at), &Type::Scalar(scalar)) = (values.symbol(root)?, &access.fields[0].1) else {
            return None;
        };
        (*values.operators.ty(values.operators.traits(load).ty) == access.fields[0].1).then_some(())?;
        let (side, global) = (self.interface.owners[at], self.interface.globals[at]);
        let (start, graph) = (u64::try_from(values.distance(root, address)?).ok()?, &self.graphs[side]);
        let end = start.checked_add(access.size).filter(|&end| Some(end) <= global.size && access.size <= 16)?;
        let contents = global.contents.as_ref()?;
        let extent = |&(offset, node): &(u64, NodeId)| Some(offset..offset + graph.nodes[node].ty.stored_size()?);
        work::spend(Weight::Visit, contents.len() / 8);
        let parts = contents.iter().filter(|part| extent(part).is_none_or(|it| it.start < end && start < it.end));
        let (mut bytes, mut undef) = (vec![Bits::zero(8); access.size as usize], 0);
        for part in parts {
            let (own, node) = (extent(part)?, &graph.nodes[part.1]);
            let shared = own.start.max(start)..own.end.min(end);
            match (&node.op, &node.ty) {
                (&Op::Global(it), ty) if own == (start..end) && *ty == access.fields[0].1 => {
                    return Some(Content::Global(self.interface.positions[side][it.index()]));
                }
                (Op::Undef, _) => undef += shared.end - shared.start,
                (Op::Constant(bits), Type::Scalar(Scalar::Int(_) | Scalar::Float(_))) if bits.width() % 8 == 0 => {
                    for byte in shared {
                        let low = if graph.target.big_endian { own.end - 1 - byte } else { byte - own.start };
                        bytes[(byte - start) as usize] = bits.extract(8 * low as u32, 8);
                    }
                }
                _ => return None,
            }
        }
        if !graph.target.big_endian {
            bytes.reverse();
        }
        let width = 8 * access.size as u32;
        let number = bytes.iter().fold(Bits::zero(width), |high, byte| high.shl(8).or(&byte.resize(width)));
        match scalar {
            _ if undef > 0 => (undef == access.size).then_some(Content::Literal(Op::Undef)),
            Scalar::Pointer(it) => (number.is_zero() && !it.null_is_valid)
                .then(|| Content::Literal(Op::Constant(Bits::zero(scalar.width())))),
            _ => Some(Content::Literal(Op::Constant(number))),
        }
    }

    /// An integer that is loaded from a part of a stored one, or from bytes of which the last write has only some, is
    /// computed as SROA does it. Only private objects are treated so.
    fn by_pieces(self, values: &mut Values, load: OperatorId, memory: Value, address: Value) -> Option<Value> {
        let access =
            values.operators.access(load).filter(|&it| is_whole_bytes(it) && it.aliasing.access_type.is_none())?;
        let (size, &Symbol::Object(object)) = (access.size, values.symbol(values.root(address))?) else { return None };
        let ty = Type::int(8 * u32::try_from(size).ok().filter(|&size| size <= MAX_BYTES_ASSEMBLED)?);
        let is_private = self.objects.all[object].reach == Reach::Private && !self.graphs[0].target.big_endian;
        (is_private && access.fields[0].1 == ty && *values.operators.ty(values.operators.traits(load).ty) == ty)
            .then_some(())?;
        let written = values.written(memory)?;
        let (start, room) = (values.distance(address, written.address?)?, i64::try_from(written.size?).ok()?);
        let Some(cut) = [start, start.checked_add(room)?].into_iter().find(|cut| (1..size as i64).contains(cut)) else {
            let (Head::Store(store), 0..) = (values.head(memory), -start) else { return None };
            let stored = values.operands(memory)[2];
            (values.operators.access(store).is_some_and(is_whole_bytes) && size as i64 - start <= room).then_some(())?;
            return values.bytes_of(stored, start.unsigned_abs(), size);
        };
        let mut piece = |from: i64, to: i64| {
            let part = Type::int(8 * (to - from) as u32);
            let load = values.operators.id(&Op::Effect(Effect::Load(plain_access(&part, Aliasing::NONE)?)), &part);
            let place = values.advanced(address, from, &[]);
            let loaded = self.load(values, load, memory, place);
            Some(values.operate("llvm.zext", &[loaded], &ty))
        };
        let (low, high) = (piece(0, cut)?, piece(cut, size as i64)?);
        let distance = values.constant(Bits::new(8 * size as u32, 8 * cut as u128));
        let high = values.operate("llvm.shl", &[high, distance], &ty);
        Some(values.operate("llvm.or", &[low, high], &ty))
    }

    /// A short vector is loaded lane by lane, as the code that it was made from does.
    fn by_lanes(self, values: &mut Values, load: OperatorId, memory: Value, address: Value) -> Option<Value> {
        let access =
            values.operators.access(load).filter(|&it| is_whole_bytes(it) && it.aliasing.access_type.is_none())?;
        let whole = access.fields[0].1.clone();
        let Type::Vector(count @ ..=MAX_LANES_LOADED, lane) = whole else { return None };
        (*values.operators.ty(values.operators.traits(load).ty) == whole && pointer_bits(values.ty(address))? <= 64)
            .then_some(())?;
        let part = plain_access(&Type::Scalar(lane), access.aliasing.clone())?;
        let (size, part) =
            (part.size as i64, values.operators.id(&Op::Effect(Effect::Load(part)), &Type::Scalar(lane)));
        let lane = |at| {
            let place = values.advanced(address, i64::from(at) * size, &[]);
            self.load(values, part, memory, place)
        };
        let (lanes, join) = ((0..count).map(lane).collect(), values.operators.id(&Op::Join, &whole));
        Some(values.apply(join, lanes))
    }

    /// What `load` gives, if the last change to `memory` says so.
    /// In GIMPLE, the memory before a write whose type the read disagrees with. The two must be of one side, and nothing
    /// else may have written the bytes since. Then the read has UB if they overlap.
    pub fn skip_by_type(self, values: &Values, memory: Value, read: Cell) -> Option<Value> {
        let written = values.written(memory)?;
        let [old, new] = [written, read].map(|cell| values.operators.aliasing(cell.claims?)?.access_type.as_ref());
        let (from, to) = written.address.zip(read.address)?;
        // `after` may access a local as it likes, and GCC forwards the bytes where the addresses show an overlap.
        let is_local = |address| matches!(values.symbol(values.root(address)), Some(Symbol::Object(_)));
        let counts = !is_local(from) && !is_local(to) && values.distance(from, to).is_none();
        (counts && !old?.agrees_with(new?)).then(|| values.operands(memory)[0])
    }

    fn forwarded(self, values: &mut Values, load: OperatorId, memory: Value, address: Value) -> Option<Value> {
        let (access, ty) = (values.operators.access(load)?, values.operators.traits(load).ty);
        let (operands, cell) = (values.operands(memory).clone(), values.read_by(load, address));
        let is_within = values.written(memory).is_some_and(|written| values.contains(written, cell));
        match values.head(memory) {
            Head::Store(store) => {
                let stored = values.operators.access(store).filter(|_| operands[1] == address)?;
                if stored.fields == access.fields && values.info(operands[2]).ty == ty {
                    return Some(operands[2]);
                }
                let is_plain = |it: &Access| is_whole_bytes(it) && it.aliasing.access_type.is_none();
                let [from, to] = [values.ty(operands[2]), values.operators.ty(ty)];
                let fits = is_plain(stored) && is_plain(access) && stored.size == access.size;
                let cast = match (from, to) {
                    _ if !fits || *from != stored.fields[0].1 || *to != access.fields[0].1 => return None,
                    (Type::Scalar(Scalar::Pointer(_)), Type::Scalar(Scalar::Int(_))) => "llvm.ptrtoint",
                    _ if !from.has_pointers() && !to.has_pointers() => "llvm.bitcast",
                    _ => return None,
                };
                Some(values.operate(cast, &[operands[2]], &to.clone()))
            }
            Head::Erase(blank) if values.root(address) == operands[1] => Some(blank_value(values, blank, load)),
            Head::Blank(blank) => Some(blank_value(values, blank, load)),
            Head::Block(block) if is_within && is_whole_bytes(access) => match values.operators.op(block) {
                Op::Effect(Effect::Fill(_)) => {
                    let Type::Scalar(scalar) = *values.operators.ty(ty) else { return None };
                    let is_plain = !matches!(scalar, Scalar::Pointer(pointer) if pointer.null_is_valid);
                    (values.bits(operands[3])?.is_zero() && is_plain)
                        .then(|| values.literal(&Op::Constant(Bits::zero(scalar.width())), ty))
                }
                _ => {
                    // The claims of the load are not about the source.
                    let plain = Op::Effect(Effect::Load(Access { aliasing: Default::default(), ..access.clone() }));
                    let plain = values.operators.id(&plain, &values.operators.ty(ty).clone());
                    pointer_bits(values.ty(operands[4])).filter(|&bits| bits <= 64)?;
                    let source = values.advanced(operands[4], values.distance(operands[1], address)?, &[]);
                    Some(crate::encode::deeper(|| self.load(values, plain, operands[3], source)))
                }
            },
            _ => None,
        }
    }
}

/// Whether the last change to `memory` is a `memcpy` from the cell. Its target is elsewhere, or the very same bytes.
fn is_copied(values: &Values, memory: Value, cell: Cell) -> bool {
    let (Head::Block(copy), &[earlier, _, length, from, source]) = (values.head(memory), &values.operands(memory)[..])
    else {
        return false;
    };
    let source = Cell { address: Some(source), size: values.bits(length).and_then(|it| it.to_u64()), claims: None };
    matches!(values.operators.op(copy), Op::Effect(Effect::Copy { may_overlap: false, .. }))
        && from == earlier
        && values.contains(source, cell)
}

/// An access to one scalar or vector, each lane of which fills its bytes.
pub fn plain_access(ty: &Type, aliasing: Aliasing) -> Option<Access> {
    let (size, fields) = (ty.stored_size()?, vec![(0, ty.clone())]);
    Some(Access { size, alignment: 1, fields, invariant: false, aliasing, is_volatile: false, is_unordered: false })
        .filter(is_whole_bytes)
}

/// Whether two cells at this distance share no byte. Large ones could meet around the end of the address space.
fn are_far(values: &Values, address: Value, distance: i64, [first, second]: [u64; 2]) -> bool {
    let half = 1u64 << (pointer_bits(values.ty(address)).unwrap_or(1) - 1);
    first.max(second) < half && distance.unsigned_abs() >= if distance < 0 { second } else { first }
}

/// Whether the access moves one scalar or vector, each lane of which fills its bytes.
pub fn is_whole_bytes(access: &Access) -> bool {
    let [(0, ty)] = &access.fields[..] else { return false };
    ty.element().is_some_and(|lane| lane.width() % 8 == 0) && ty.stored_size() == Some(access.size)
}

fn blank_value(values: &mut Values, blank: Blank, load: OperatorId) -> Value {
    values.literal(if blank == Blank::Dead { &Op::Poison } else { &Op::Undef }, values.operators.traits(load).ty)
}
