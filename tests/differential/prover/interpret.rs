//! Runs one function on one input, in every way that its choices allow.

use super::arithmetic::{self, Ub, wrap};
use super::syntax::{Binary, Block, Dialect, ELEMENTS, Expression, Frame, Function, Op, Place, Statement, VARIABLES};
use smallvec::{SmallVec, smallvec};
use std::cell::Cell;
use std::collections::BTreeMap;

/// Memory is a row of cells: the global array, one that only pointers reach for each pointer, as many again that are
/// read-only, and then the locals.
const FIRST_READ_ONLY: usize = ELEMENTS + 2;
pub const SHARED_CELLS: usize = FIRST_READ_ONLY + 2;
const CELLS: usize = SHARED_CELLS + ELEMENTS + 1;
/// A loop that emits something on each trip never comes back to a state.
const MAX_TRIPS: usize = 70;

/// All that a use may read, in order. Undef makes it several numbers. What may be poison is as good as poison.
#[derive(Clone, Debug, PartialEq)]
pub enum Value {
    Poison,
    OneOf(SmallVec<[u32; 4]>),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Input {
    Argument(usize),
    /// The number of the cell that it points to, or poison if it cannot be used.
    Pointer(usize),
    Cell(usize),
}

/// Why there is no answer yet.
pub enum Obstacle {
    Needs(Input),
    TooLong,
}

pub struct World<'a> {
    pub frame: &'a Frame,
    pub inputs: BTreeMap<Input, Value>,
    /// How many more operations may be computed.
    pub fuel: Cell<usize>,
}

pub struct Outcome {
    pub end: End,
    pub emitted: Vec<Value>,
    /// The most that one loop took.
    pub trips: usize,
}

pub enum End {
    Ub,
    Never,
    /// With what was stored in each shared cell, if anything.
    Returns(Value, Vec<Option<Value>>),
}

impl Value {
    pub fn of(bits: u32) -> Self {
        Self::OneOf(smallvec![bits])
    }

    pub fn undef(width: u32) -> Self {
        Self::OneOf((0..1 << width).collect())
    }

    fn readings(&self) -> impl Iterator<Item = Option<u32>> {
        let numbers = if let Self::OneOf(numbers) = self { &numbers[..] } else { &[] };
        numbers.iter().copied().map(Some).chain(numbers.is_empty().then_some(None))
    }

    fn gather(readings: &[Option<u32>]) -> Self {
        let Some(mut numbers) = readings.iter().copied().collect::<Option<SmallVec<_>>>() else { return Self::Poison };
        numbers.sort_unstable();
        numbers.dedup();
        Self::OneOf(numbers)
    }
}

impl World<'_> {
    pub fn input(&self, input: Input) -> Result<&Value, Obstacle> {
        self.inputs.get(&input).ok_or(Obstacle::Needs(input))
    }

    pub fn outcomes(&self, function: &Function) -> Result<Vec<Outcome>, Obstacle> {
        let (mut outcomes, mut choices) = (Vec::new(), Vec::new());
        loop {
            let mut run =
                Run { world: self, state: State::default(), emitted: Vec::new(), trips: 0, choices, chosen: 0 };
            let end = match run.block(&function.body).and_then(|_| run.evaluate(&function.result)) {
                Ok(result) => End::Returns(result, run.state.cells[..SHARED_CELLS].into()),
                Err(Stop::End(end)) => end,
                Err(Stop::Obstacle(obstacle)) => return Err(obstacle),
            };
            outcomes.push(Outcome { end, emitted: run.emitted, trips: run.trips });
            choices = run.choices;
            while choices.pop_if(|last| *last == 0).is_some() {}
            let Some(last) = choices.last_mut() else { return Ok(outcomes) };
            *last -= 1;
        }
    }
}

enum Stop {
    End(End),
    Obstacle(Obstacle),
}

impl From<Ub> for Stop {
    fn from(_: Ub) -> Self {
        Self::End(End::Ub)
    }
}

impl From<Obstacle> for Stop {
    fn from(obstacle: Obstacle) -> Self {
        Self::Obstacle(obstacle)
    }
}

#[derive(PartialEq)]
enum Flow {
    GoesOn,
    Leaves,
}

/// What has been written so far.
#[derive(Clone, Default, PartialEq)]
struct State {
    variables: [Option<Value>; VARIABLES.len()],
    cells: [Option<Value>; CELLS],
}

struct Run<'a> {
    world: &'a World<'a>,
    state: State,
    emitted: Vec<Value>,
    trips: usize,
    /// They count down from run to run, the last one fastest.
    choices: Vec<usize>,
    chosen: usize,
}

impl Run<'_> {
    fn block(&mut self, block: &Block) -> Result<Flow, Stop> {
        for statement in block {
            if self.statement(statement)? == Flow::Leaves {
                return Ok(Flow::Leaves);
            }
        }
        Ok(Flow::GoesOn)
    }

    fn statement(&mut self, statement: &Statement) -> Result<Flow, Stop> {
        match statement {
            Statement::Assign(variable, value) => self.state.variables[*variable] = Some(self.evaluate(value)?),
            Statement::Store(place, operands) => {
                let (value, cell) = (self.evaluate(&operands[0])?, self.cell(*place, operands.get(1))?);
                if (FIRST_READ_ONLY..SHARED_CELLS).contains(&cell) {
                    return Err(Ub.into());
                }
                self.state.cells[cell] = Some(value);
            }
            Statement::Emit(value) => {
                let value = self.evaluate(value)?;
                self.emitted.push(value);
            }
            Statement::Assume(condition) if self.definite(condition)? == 0 => return Err(Ub.into()),
            Statement::LeaveIf(condition) if self.definite(condition)? == 1 => return Ok(Flow::Leaves),
            Statement::Assume(_) | Statement::LeaveIf(_) => {}
            Statement::Branch(selector, arms) => {
                let arm = self.definite(selector)?.min(arms.len() - 1);
                return self.block(&arms[arm]);
            }
            Statement::Once(body) => _ = self.block(body)?,
            Statement::Loop(body) => self.repeat(body)?,
        }
        Ok(Flow::GoesOn)
    }

    /// A run that comes back to a state can go round for ever. All else that it can do, a shorter run does too.
    fn repeat(&mut self, body: &Block) -> Result<(), Stop> {
        let mut seen = Vec::new();
        while seen.len() < MAX_TRIPS {
            let now = (self.emitted.len(), self.state.clone());
            if seen.contains(&now) {
                self.trips = usize::MAX;
                return Err(Stop::End(End::Never));
            }
            seen.push(now);
            self.trips = self.trips.max(seen.len());
            if self.block(body)? == Flow::Leaves {
                return Ok(());
            }
        }
        Err(Obstacle::TooLong.into())
    }

    /// For a branch or an address, which must not be poison or depend on undef.
    fn definite(&mut self, expression: &Expression) -> Result<usize, Stop> {
        match self.evaluate(expression)? {
            Value::OneOf(numbers) if numbers.len() == 1 => Ok(numbers[0] as usize),
            _ => Err(Ub.into()),
        }
    }

    fn cell(&mut self, place: Place, index: Option<&Expression>) -> Result<usize, Stop> {
        let index = index.map_or(Ok(0), |index| self.definite(index))?;
        Ok(match place {
            _ if index >= ELEMENTS => return Err(Ub.into()),
            Place::GlobalArray => index,
            Place::LocalArray => SHARED_CELLS + index,
            Place::Local => CELLS - 1,
            Place::Pointee(pointer) => {
                self.world.input(Input::Pointer(pointer))?.readings().flatten().next().ok_or(Ub)? as usize
            }
        })
    }

    fn choose(&mut self, count: usize) -> usize {
        if self.chosen == self.choices.len() {
            self.choices.push(count - 1);
        }
        self.chosen += 1;
        self.choices[self.chosen - 1]
    }

    fn evaluate(&mut self, expression: &Expression) -> Result<Value, Stop> {
        let (Expression { op, ty, flags, operands }, world) = (expression, self.world);
        let width = world.frame.width(*ty);
        let from = || world.frame.width(operands[0].ty);
        Ok(match *op {
            Op::Variable(variable) => match &self.state.variables[variable] {
                Some(value) => value.clone(),
                None if variable < world.frame.is_defined.len() => world.input(Input::Argument(variable))?.clone(),
                None => Value::of(0),
            },
            Op::Constant(number) => Value::of(wrap(number.into(), width)),
            Op::Poison => Value::Poison,
            Op::Undef => Value::undef(width),
            Op::Load(place) => {
                let cell = self.cell(place, operands.first())?;
                match &self.state.cells[cell] {
                    Some(value) => value.clone(),
                    None if cell < SHARED_CELLS => world.input(Input::Cell(cell))?.clone(),
                    None => Value::undef(width),
                }
            }
            Op::Freeze => Value::of(match self.evaluate(&operands[0])? {
                Value::Poison => self.choose(1 << width) as u32,
                Value::OneOf(numbers) => numbers[self.choose(numbers.len())],
            }),
            Op::Cast(cast) => {
                let value = self.evaluate(&operands[0])?;
                let results = value.readings().map(|bits| arithmetic::cast(cast, *flags, [from(), width], bits));
                Value::gather(&results.collect::<SmallVec<[_; 16]>>())
            }
            Op::Select => {
                let (condition, arms) = (self.evaluate(&operands[0])?, self.both(&operands[1..])?);
                let arm = |bit: Option<u32>| bit.map_or(&Value::Poison, |bit| &arms[1 - bit as usize]).readings();
                Value::gather(&condition.readings().flat_map(arm).collect::<SmallVec<[_; 16]>>())
            }
            Op::Compare(predicate) => {
                self.pairwise(operands, |both| Ok(arithmetic::compare(predicate, *flags, from(), both)))?
            }
            Op::Binary(op) => {
                // In a rule, one operand that decides the result spares it the other's poison.
                let deciding = match (world.frame.dialect, op) {
                    (Dialect::Rule, Binary::And) => Some(0),
                    (Dialect::Rule, Binary::Or) => Some(wrap(-1, width)),
                    _ => None,
                };
                self.pairwise(operands, |both| match deciding {
                    Some(_) if both.contains(&deciding) => Ok(deciding),
                    _ => arithmetic::binary(op, *flags, width, both),
                })?
            }
            Op::Either => unreachable!("the sides have been taken apart"),
        })
    }

    fn both(&mut self, operands: &[Expression]) -> Result<[Value; 2], Stop> {
        Ok([self.evaluate(&operands[0])?, self.evaluate(&operands[1])?])
    }

    /// Each use reads undef anew, so the operands vary independently.
    fn pairwise(
        &mut self,
        operands: &[Expression],
        apply: impl Fn([Option<u32>; 2]) -> Result<Option<u32>, Ub>,
    ) -> Result<Value, Stop> {
        let ([left, right], fuel) = (self.both(operands)?, &self.world.fuel);
        let mut results = SmallVec::<[_; 16]>::new();
        for a in left.readings() {
            for b in right.readings() {
                fuel.set(fuel.get().checked_sub(1).ok_or(Obstacle::TooLong)?);
                results.push(apply([a, b])?);
            }
        }
        Ok(Value::gather(&results))
    }
}
