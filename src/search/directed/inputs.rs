//! Says what each input of the encoding is on a path: a variable, or something plain.
//!
//! Objects from outside are large, and lie at their numbers times a power of two. So a pointer in memory is just its
//! address, and the object is read off that. Nothing from outside is poison.

use super::constraints::Constraints;
use super::route::Route;
use crate::bits::Bits;
use crate::encode::{InputName, Unknowns};
use crate::float_format::FloatFormat;
use crate::graph::{FnAttr, Graph, OBJECT_BITS, Scalar, Use};
use crate::term::{SymbolId, TermId, Usual};
use rustc_hash::{FxHashMap, FxHashSet};
use std::cell::RefCell;

pub struct Inputs<'a> {
    unknowns: &'a Unknowns<'a>,
    /// How many bytes of an address are its offset, and how many it has in all.
    offset_bytes: u32,
    pointer_bytes: u32,
    big_endian: bool,
    may_stop: bool,
    /// The trips that loops are meant to make.
    trips: u32,
    /// Pointers are near the starts of their objects.
    is_at_start: bool,
    /// Most pointers are into one object, at this distance or at none.
    gap: Option<u64>,
    callees_write: bool,
    /// How often, in 256 times, a pointer is into an object that another is into.
    aliasing: u8,
    state: RefCell<State>,
}

struct State {
    random: fastrand::Rng,
    rows: FxHashMap<(SymbolId, Vec<TermId>), TermId>,
    bytes: Option<SymbolId>,
    /// The variables for the bytes that have been taken for parts of pointers.
    in_pointers: FxHashSet<TermId>,
    objects: std::ops::Range<u64>,
    occasions: u64,
    /// By object, where the accesses of `before` end, and whether the object ends there too.
    extents: FxHashMap<TermId, Bits>,
    is_tight: bool,
    /// The last pointer has been put at the far end of the gap.
    is_ahead: bool,
}

impl<'a> Inputs<'a> {
    pub fn new(unknowns: &'a Unknowns<'a>, graphs: &[Graph; 2], seed: u64, route: &Route) -> Self {
        let widths = graphs[0]
            .nodes
            .iter()
            .filter_map(|it| if let Some(Scalar::Pointer(it)) = it.ty.element() { Some(it.bits) } else { None });
        let (pointer_bytes, mut random) =
            (widths.min().unwrap_or(64).clamp(32, 64) / 8, fastrand::Rng::with_seed(!seed));
        let first = (graphs[0].globals.len() + graphs[1].globals.len() + 2) as u64;
        Self {
            unknowns,
            offset_bytes: if pointer_bytes == 8 { 5 } else { 2 },
            pointer_bytes,
            big_endian: graphs[0].target.big_endian,
            may_stop: !graphs[0].attributes.will_return(),
            trips: route.trips,
            is_at_start: route.expects_runaway,
            gap: route.gap,
            callees_write: random.u8(..4) > 0,
            aliasing: if route.gap.is_some() { 230 } else { [0, 0, 0, 40, 200][random.usize(..5)] },
            state: RefCell::new(State {
                random,
                rows: FxHashMap::default(),
                bytes: None,
                in_pointers: FxHashSet::default(),
                objects: first..first,
                occasions: 0,
                extents: FxHashMap::default(),
                is_tight: false,
                is_ahead: seed.is_multiple_of(2),
            }),
        }
    }

    /// With `is_over`, the path has done what it was meant to, and the next callee need not return.
    pub fn value(
        &self,
        constraints: &RefCell<Constraints>,
        symbol: SymbolId,
        args: &[TermId],
        is_over: bool,
    ) -> TermId {
        let (terms, name) = (self.unknowns.terms, self.unknowns.input_name(symbol));
        let (own, shift) = (terms.symbol(symbol), 8 * self.offset_bytes);
        match (&name, &own.usual, args) {
            (_, Usual::Address, []) => return terms.number(own.width, 1 << 14),
            (_, Usual::Address, [object, ..]) => {
                return terms.resize(terms.shl_by(terms.resize(*object, 64), shift), own.width);
            }
            (Some(InputName::Size), _, &[object]) => {
                let state = self.state.borrow();
                if state.is_tight && terms.as_const(object).is_some() {
                    return state.extents.get(&object).map_or(terms.zero(64), |end| terms.constant(end.clone()));
                }
                return terms.ite(
                    terms.is_zero(terms.above(object, 1)),
                    terms.zero(64),
                    terms.number(64, 1u64 << (shift - 1)),
                );
            }
            (Some(InputName::Violates(FnAttr::WillReturn, _)), ..) => {}
            (_, Usual::Value(usual), _) => return terms.constant(usual.clone()),
            _ => {}
        }
        let row: Vec<_> = args.iter().map(|&arg| constraints.borrow_mut().pin(arg)).collect();
        if let Some(&known) = self.state.borrow().rows.get(&(symbol, row.clone())) {
            return known;
        }
        let is_event = row.first().and_then(|&occasion| terms.as_const(occasion)).is_some_and(|it| !it.is_negative());
        let value = match name {
            Some(InputName::Violates(FnAttr::WillReturn, _)) => terms.bool(is_over && is_event && self.may_stop),
            Some(InputName::Violates(attribute, by)) => {
                terms.bool(by.is_empty() && (self.callees_write || !FnAttr::NO_WRITES.contains(attribute)))
            }
            Some(InputName::Uses(usage, _)) => {
                terms.bool(usage == Use::Read || usage == Use::Write && self.callees_write)
            }
            Some(InputName::Occasion(_)) => {
                self.state.borrow_mut().occasions += 1;
                terms.number(own.width, self.state.borrow().occasions)
            }
            Some(InputName::Pointee) => self.pointee(constraints, &row),
            _ => self.variable(&mut constraints.borrow_mut(), symbol, &row, name == Some(InputName::Byte)),
        };
        *self.state.borrow_mut().rows.entry((symbol, row)).or_insert(value)
    }

    pub fn note_extent(&self, object: TermId, end: &Bits) {
        let extents = &mut self.state.borrow_mut().extents;
        if extents.get(&object).is_none_or(|known| known.ult(end)) {
            extents.insert(object, end.clone());
        }
    }

    /// From now on, no object is larger than `before` needs.
    pub fn tighten(&self) {
        self.state.borrow_mut().is_tight = true;
    }

    /// It is the same variable on each path, so that one can leave values for the next.
    fn variable(&self, constraints: &mut Constraints, symbol: SymbolId, row: &[TermId], is_byte: bool) -> TermId {
        let (own, variable) = (self.unknowns.terms.symbol(symbol), self.unknowns.stand_in(symbol, row));
        let value = match own.usual {
            _ if is_byte => {
                let mut state = self.state.borrow_mut();
                state.bytes = Some(symbol);
                constraints.default_to(variable, || Bits::new(8, state.random.u8(..).into()));
                return variable;
            }
            Usual::Near(_) => Bits::new(own.width, self.object().into()),
            Usual::Offset => Bits::new(own.width, self.offset().into()),
            Usual::Float(format) => self.float(format),
            _ => self.number(own.width, row.is_empty()),
        };
        constraints.suggest(variable, &value);
        variable
    }

    /// The object of the pointer that starts at the byte in this row, if one has been loaded from there.
    fn pointee(&self, constraints: &RefCell<Constraints>, row: &[TermId]) -> TermId {
        let (terms, bytes) = (self.unknowns.terms, self.state.borrow().bytes);
        let byte = |at: u32| {
            let place = if self.big_endian { self.pointer_bytes - 1 - at } else { at };
            let row: Vec<_> = [row[0], terms.plus(row[1], place)].into_iter().chain(row.get(2).copied()).collect();
            Some(self.value(constraints, bytes?, &row, false)).filter(|it| self.state.borrow().in_pointers.contains(it))
        };
        let parts = [self.offset_bytes + 1, self.offset_bytes].map(byte).into_iter().collect::<Option<Vec<_>>>();
        parts.map_or(terms.zero(OBJECT_BITS), |parts| terms.concat(parts))
    }

    pub fn interpret(&self, constraints: &mut Constraints, bytes: TermId, ty: Scalar) {
        let terms = self.unknowns.terms;
        let value = match ty {
            Scalar::Pointer(_) => {
                self.state.borrow_mut().in_pointers.extend(constraints.variables(bytes));
                Bits::new(terms.width(bytes), (self.object() << (8 * self.offset_bytes) | self.offset()).into())
            }
            Scalar::Float(format) => self.float(format),
            Scalar::Int(width) => self.number(width, false),
        };
        constraints.suggest(bytes, &value);
    }

    fn object(&self) -> u64 {
        let State { random, objects, .. } = &mut *self.state.borrow_mut();
        if objects.is_empty() || random.u8(..) >= self.aliasing {
            objects.end += 1;
            return objects.end - 1;
        }
        random.u64(objects.clone())
    }

    /// As a rule, far enough from both ends of an object.
    fn offset(&self) -> u64 {
        let State { random, is_ahead, .. } = &mut *self.state.borrow_mut();
        let spread = match self.gap {
            Some(gap) => {
                *is_ahead ^= random.u8(..8) > 0;
                gap * u64::from(*is_ahead)
            }
            None if self.aliasing > 0 => 8 * random.u64(..6) * [1, 1, 8][random.usize(..3)],
            None => 0,
        };
        (u64::from(!self.is_at_start) << (8 * self.offset_bytes - 2)) + spread
    }

    fn number(&self, width: u32, is_argument: bool) -> Bits {
        let random = &mut self.state.borrow_mut().random;
        let value = match random.u8(..8) {
            0..5 if is_argument => self.trips.into(),
            0 => self.trips.into(),
            1 if width <= 8 => random.i128(..),
            1 => random.i128(-4..0),
            2 | 3 => random.i128(0..4),
            _ => random.i128(1..120),
        };
        Bits::from_signed(width, value)
    }

    /// A number near 1.
    fn float(&self, format: FloatFormat) -> Bits {
        let random = &mut self.state.borrow_mut().random;
        let exponent = Bits::ones(format.exponent_bits()).lshr(1).plus(random.i128(-1..5));
        let fraction = Bits::new(format.fraction_bits(), random.u128(..8)).shl(format.fraction_bits() - 3);
        Bits::from(random.u8(..4) == 0).concat(&exponent).concat(&fraction)
    }
}
