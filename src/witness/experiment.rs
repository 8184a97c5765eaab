//! Works out how a real program could show a counterexample: what to set up, and what to look at.
//!
//! It must show whatever the machine makes of poison, undef and addresses. If it would not, there is no experiment.

use super::describe::{self, read_on_entry};
use super::history::{Extent, History};
use super::replay::{Replay, Subject};
use super::values::Address;
use crate::bits::Bits;
use crate::decide::{Answer, Effort, Prover};
use crate::encode::{InputName, Lane, Locus, Side};
use crate::graph::{Callee, Effect, FnAttr, Knowledge, OBJECT_AT_ZERO, Scalar, Type, Use};
use crate::term::{Model, SymbolId, TermId, Usual};
use crate::verdict::Kind;
use indexmap::IndexMap;
use std::collections::BTreeMap;

/// Each object gets this much room and alignment, and starts in the middle of it.
pub const ROOM: u64 = 1 << 16;
/// Two ways to place objects. A difference that shows in both does not hang on where they are.
const PLACINGS: [(u64, i64); 2] = [(0x5555_1234_0000, 1), (0x7f3a_9b00_0000, -3)];
const POINTER_SIZE: u64 = 8;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Experiment {
    /// The lanes of each.
    pub arguments: Vec<Vec<Datum>>,
    pub objects: Vec<Object>,
    /// What memory must hold first: single bytes, and pointers.
    pub memory: BTreeMap<(usize, i64), Datum>,
    /// The lanes that each function that is called must return. It does nothing else.
    pub callees: IndexMap<String, Vec<Datum>>,
    pub watch: Watch,
    /// What `before` shows there, unless it has a choice.
    pub expected: Option<Vec<Datum>>,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Datum {
    Bits(Bits),
    /// Into one of `objects`, or else from null.
    Pointer(Option<usize>, i64),
}

#[derive(Clone, Debug, PartialEq)]
pub struct Object {
    pub name: String,
    pub is_global: bool,
}

/// Where the two sides differ.
#[derive(Clone, Debug, Default, PartialEq)]
pub enum Watch {
    /// In which calls they make.
    #[default]
    Calls,
    Argument {
        callee: String,
        index: usize,
        lane: usize,
    },
    Result {
        lane: usize,
    },
    /// At a call, or at the end.
    Memory {
        object: usize,
        offset: i64,
        count: u32,
    },
}

pub fn design(subject: Subject, prover: &mut Prover, model: &Model, kind: Kind) -> Result<Experiment, String> {
    match kind {
        Kind::Ub => return Err("the difference is undefined behaviour, which running need not show".into()),
        Kind::Poison => return Err("the difference is poison, which running cannot show".into()),
        Kind::Undef => return Err("the difference comes from undef, which running need not show".into()),
        Kind::Events | Kind::Value | Kind::Memory => {}
    }
    let terms = subject.scenario.terms();
    let pointers =
        subject.traced().replay(prover, model, Effort::Brief, |_, replay| stored_pointers(replay)).unwrap_or_default();
    let name = |symbol| subject.scenario.unknowns.input_name(symbol);
    let [first, second] = PLACINGS.map(|(start, step)| {
        let base = |object: TermId| match terms.as_const(object).and_then(Bits::to_u64) {
            Some(number) if number <= OBJECT_AT_ZERO.into() => terms.zero(64),
            _ => {
                let distance = terms.constant(Bits::from_signed(64, i128::from(step) * i128::from(ROOM)));
                terms.plus(terms.mul(terms.resize(object, 64), distance), start + ROOM / 2)
            }
        };
        let stored = |object: TermId, offset: TermId| {
            let [object, offset] = [object, offset].map(|term| terms.as_const(term).and_then(Bits::to_u64));
            let (target, at) = pointers.get(&Address { object: Some(object? as u16), offset: offset? })?;
            Some(terms.extract(terms.plus(base(terms.number(64, target.object?)), target.offset), 8 * at, 8))
        };
        let values = |symbol: SymbolId, args: &[TermId]| match (&terms.symbol(symbol).usual, args) {
            _ if terms.symbol(symbol).marks.meets(Side::After.choices()) => terms.variable(symbol),
            (Usual::Address, &[object]) if terms.symbol(symbol).width == 64 && terms.width(object) <= 64 => {
                base(object)
            }
            (_, &[object, offset])
                if name(symbol) == Some(InputName::Byte)
                    && let Some(byte) = stored(object, offset) =>
            {
                byte
            }
            // Arguments are defined, and callees return and leave memory alone.
            (Usual::Value(usual), _) if usual.is_zero() && usual.width() == 1 => terms.bool(false),
            (Usual::Anything, [_]) if name(symbol).is_some_and(is_write) => terms.bool(false),
            _ => model.lookup(terms, symbol, args),
        };
        let designed = subject.traced().replay_with(prover, &values, model, Effort::Brief, |prover, replay| {
            require_visible(prover, replay).and_then(|()| Designer::new(replay).design())
        });
        designed.unwrap_or_else(|_| {
            Err("the difference needs poison, undef, particular addresses, or a callee with effects".into())
        })
    });
    first.and_then(|first| second.map(|_| first))
}

/// Whether the input says that a callee writes.
fn is_write(name: InputName) -> bool {
    match name {
        InputName::Violates(attribute, _) => FnAttr::NO_WRITES.contains(attribute),
        name => matches!(name, InputName::Uses(Use::Write, _)),
    }
}

/// For each byte of a pointer that memory starts with: where that points, and which byte of it this is.
fn stored_pointers(replay: Replay) -> BTreeMap<Address, (Address, u32)> {
    let (viewer, mut bytes) = (replay.viewer, BTreeMap::new());
    for history in &describe::histories(replay) {
        for (address, ty, lanes) in (0..history.steps.len()).flat_map(|step| read_on_entry(history, step)) {
            if let Type::Scalar(scalar @ Scalar::Pointer(_)) = ty {
                let target = viewer.address(scalar, &viewer.bits(lanes[0].bits));
                bytes.extend((0..POINTER_SIZE).map(|at| (address.plus(at), (target, at as u32))));
            }
        }
    }
    bytes
}

/// Whatever either side chooses, `after` has no UB and breaks this obligation with a value that is not poison.
fn require_visible(prover: &mut Prover, replay: Replay) -> Result<(), String> {
    let (terms, problem) = (replay.viewer.terms, replay.viewer.problem);
    let is_poison = replay.failed.shown.map_or(terms.bool(false), |(_, [_, new])| new.poison);
    let hidden = terms.any([terms.not(replay.failed.broken), is_poison, problem.runs[1].ub(terms)]);
    match prover.satisfy(terms.and(hidden, problem.lazy_axioms().facts), Effort::Brief) {
        Answer::Never => Ok(()),
        _ => Err("the difference hangs on poison, undef or another free choice, which running need not show".into()),
    }
}

struct Designer<'a> {
    replay: Replay<'a>,
    experiment: Experiment,
}

impl<'a> Designer<'a> {
    fn new(replay: Replay<'a>) -> Self {
        Self { replay, experiment: Experiment::default() }
    }

    fn design(mut self) -> Result<Experiment, String> {
        let (replay, viewer, sides) = (self.replay, self.replay.viewer, describe::histories(self.replay));
        let graph = &replay.graphs[0];
        if graph.target.big_endian {
            return Err("the target is big-endian".into());
        }
        if !viewer.problem.runs.iter().all(|run| run.result.as_ref().is_some_and(|(returns, _)| viewer.holds(*returns)))
        {
            return Err("one side is not seen to return".into());
        }
        for (&input, value) in graph.inputs.iter().zip(&viewer.problem.runs[0].inputs) {
            let lanes = self.data(&graph.nodes[input].ty.lanes(), value)?;
            self.experiment.arguments.push(lanes);
        }
        let calls = [self.prepare(&sides[0])?, self.prepare(&sides[1])?];
        let unseen = || Err("the difference is not in a value that a program can print".into());
        match (replay.failed.locus, replay.failed.shown) {
            (Locus::Event(_), _) if replay.kind == Kind::Events && calls[0] != calls[1] => {}
            (Locus::Operand { moments, index, lane }, Some((scalar, [old, new]))) => {
                let seen = self.data(&[scalar, scalar], &[old, new])?;
                if seen[0] == seen[1] {
                    return unseen();
                }
                let call = sides[1][sides[1].at(moments[1])].traced.node;
                self.experiment.watch = match call.and_then(|call| replay.graphs[1].callee_name(call)) {
                    Some(callee) => Watch::Argument { callee: callee.into(), index, lane },
                    None => Watch::Result { lane },
                };
                self.experiment.expected = viewer.terms.as_const(old.bits).map(|_| vec![seen[0].clone()]);
            }
            (Locus::Memory { range, .. }, Some(_)) => {
                let start =
                    Address { object: Some(viewer.number(range.object) as u16), offset: viewer.number(range.offset) };
                let Datum::Pointer(Some(object), offset) = self.pointer(start)? else { return unseen() };
                let ty = Type::Vector(range.count, Scalar::Int(8));
                let first = viewer.problem.on_entry(range.object, viewer.terms.number(64, start.offset), &ty);
                self.fill(start, &ty.lanes(), &first, true)?;
                self.experiment.watch = Watch::Memory { object, offset, count: range.count };
                let [olds, _] = viewer.problem.bytes_in(range);
                let known = |old: &Lane| viewer.terms.as_const(old.bits).and(viewer.read(*old)).map(Datum::Bits);
                self.experiment.expected = olds.iter().map(known).collect();
            }
            _ => return unseen(),
        }
        Ok(self.experiment)
    }

    /// Provides the memory and the callees that one side needs, and gives the names of those that it calls.
    fn prepare(&mut self, history: &History) -> Result<Vec<String>, String> {
        let mut calls = Vec::new();
        for (at, step) in history.steps.iter().enumerate() {
            for Extent { start, length } in
                [true, false].into_iter().filter_map(|is_write| history.extent(at, is_write))
            {
                if start
                    .object
                    .is_some_and(|object| self.replay.viewer.problem.is_callers(self.replay.viewer.object(object)))
                {
                    let is_real = matches!(self.pointer(start)?, Datum::Pointer(Some(_), _));
                    if !is_real || length > 4096 {
                        return Err("it accesses memory that a program cannot set up".into());
                    }
                }
            }
            for (address, ty, lanes) in read_on_entry(history, at) {
                self.fill(address, &ty.lanes(), &lanes, false)?;
            }
            match (step.effect(), step.traced.node.zip(step.node)) {
                (Some(Effect::Flat(_)), _) => return Err("a SelectionDAG cannot be run".into()),
                (Some(Effect::Free | Effect::Realloc), _) => return Err("it frees memory".into()),
                (Some(Effect::Allocate(allocation)), _) if allocation.on_heap => {
                    return Err("it calls an allocator".into());
                }
                (Some(Effect::Call(call)), Some((id, node))) => {
                    let name = history
                        .graph
                        .callee_name(id)
                        .filter(|_| call.callee == Callee::Pointer && call.knowledge == Knowledge::None);
                    let name =
                        name.ok_or_else(|| format!("no stand-in can be written for line {}", history.place(at).line))?;
                    let result = self.data(&node.ty.lanes(), &step.traced.value)?;
                    if *self.experiment.callees.entry(name.into()).or_insert_with(|| result.clone()) != result {
                        return Err(format!("`{name}` would have to return several values"));
                    }
                    calls.push(name.into());
                }
                _ => {}
            }
        }
        Ok(calls)
    }

    /// Puts lanes in memory. With `is_filler`, what is there already stays.
    fn fill(
        &mut self,
        mut address: Address,
        scalars: &[Scalar],
        lanes: &[Lane],
        is_filler: bool,
    ) -> Result<(), String> {
        for (scalar, datum) in scalars.iter().zip(self.data(scalars, lanes)?) {
            let pieces = match datum {
                Datum::Bits(_) if scalars.len() > 1 && scalar.width() % 8 != 0 => {
                    return Err("it loads lanes that are not whole bytes".into());
                }
                Datum::Bits(bits) => {
                    let whole = bits.resize(bits.width().next_multiple_of(8));
                    (0..whole.width() / 8).map(|at| Datum::Bits(whole.extract(8 * at, 8))).collect()
                }
                pointer => vec![pointer],
            };
            let size = |datum: &Datum| if matches!(datum, Datum::Bits(_)) { 1 } else { POINTER_SIZE as i64 };
            for piece in pieces {
                let Datum::Pointer(Some(object), offset) = self.pointer(address)? else {
                    return Err("it reads through null".into());
                };
                address = address.plus(size(&piece) as u64);
                let mut near = self
                    .experiment
                    .memory
                    .range((object, offset - POINTER_SIZE as i64)..(object, offset + size(&piece)));
                match near.find(|((_, start), datum)| start + size(datum) > offset) {
                    None => drop(self.experiment.memory.insert((object, offset), piece)),
                    Some((&(_, start), datum)) if is_filler || start == offset && *datum == piece => {}
                    Some(_) => return Err("it reads the same bytes in two ways".into()),
                }
            }
        }
        Ok(())
    }

    fn data(&mut self, scalars: &[Scalar], lanes: &[Lane]) -> Result<Vec<Datum>, String> {
        let viewer = self.replay.viewer;
        let datum = |(&scalar, lane): (&Scalar, &Lane)| match scalar {
            Scalar::Pointer(pointer) if pointer.space != 0 || u64::from(pointer.bits) != 8 * POINTER_SIZE => {
                Err("its pointers are not those of a 64-bit host".into())
            }
            Scalar::Pointer(_) => self.pointer(viewer.address(scalar, &viewer.bits(lane.bits))),
            _ => Ok(Datum::Bits(viewer.bits(lane.bits))),
        };
        scalars.iter().zip(lanes).map(datum).collect()
    }

    fn pointer(&mut self, address: Address) -> Result<Datum, String> {
        let (viewer, offset) = (self.replay.viewer, address.offset as i64);
        let Some(number) = address.object.filter(|&number| number > OBJECT_AT_ZERO) else {
            return Ok(Datum::Pointer(None, offset));
        };
        let (name, is_global) =
            (viewer.problem.object_name(number), viewer.problem.global(viewer.object(number)).is_some());
        if !is_global && !viewer.problem.is_callers(viewer.object(number)) {
            return Err("the difference is in an object that the function itself makes".into());
        }
        if offset.unsigned_abs() > ROOM / 4 {
            return Err(format!("it needs a pointer far into `{name}`"));
        }
        let (objects, object) = (&mut self.experiment.objects, Object { name, is_global });
        let index = objects.iter().position(|known| *known == object).unwrap_or(objects.len());
        objects.extend((index == objects.len()).then_some(object));
        Ok(Datum::Pointer(Some(index), offset))
    }
}
