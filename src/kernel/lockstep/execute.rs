//! Executes one side along a path, up to the next point at which it needs the other.
//!
//! Whatever could be UB gives a *fact* if `before` does it, and an *obligation* if `after` does.

use super::facts::{Fact, Keys, Manner, Touch};
use super::memory::{Cell, Layout, plain_access};
use super::objects::{ObjectId, Reach};
use super::operators::{Kind, OperatorId, TypeId};
use super::path::{Numbering, Part, Path, Slot};
use super::program::{Action, Position, Program};
use super::reasoner::{Claim, Effort, Reasoner};
use super::values::{Blank, Head, Operands, Symbol, Value, fingerprint};
use super::{Progress, Stuck};
use crate::bits::Bits;
use crate::encode::Side;
use crate::graph::{BlockId, Callee, Effect, Exit, FnAttr, NodeId, Op, Operation, Scalar, Scan, Type};
use crate::ops::Role;
use crate::verdict::Defect;
use crate::work::{self, Weight};
use index_vec::{IndexVec, index_vec};
use rustc_hash::FxHashMap;
use smallvec::{SmallVec, smallvec};

const STRICT_SUM: &str = "gimple.pointer_plus.strict";

/// Why a side has stopped.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Stop {
    Junction,
    Event(NodeId, OperatorId),
    Branch,
    /// It returns or unwinds.
    End,
    Undefined,
}

pub struct Executor<'r, 'w> {
    pub reasoner: Reasoner<'r, 'w>,
    pub programs: &'r [Program<'r>; 2],
    pub numbering: Numbering,
    pub objects: IndexVec<ObjectId, Value>,
    /// By side, the values of the nodes that are in no block.
    constants: [IndexVec<NodeId, Option<Value>>; 2],
    /// The choices of `after`, by their operation.
    choices: FxHashMap<OperatorId, Vec<Value>>,
    /// The nodes of `after` that choose between two values, in the order in which they were executed.
    pub conditionals: Vec<NodeId>,
    pub booleans: [Value; 2],
    /// It has taken `after` through a `switch` whose selector may have undef bits.
    pub has_loose_switch: bool,
    /// It has chosen an undecided bit for `before`.
    pub has_guessed_bit: bool,
    /// It has passed a loop by the rule for [strips](super::strips).
    pub has_strips: bool,
    pub scoped_ranges: super::strips::ScopedRanges,
    /// The last write of the side that is running, if it is a copy: its risk, and the memory that it has made.
    last_copy: Option<(Value, Value)>,
}

impl<'r, 'w> Executor<'r, 'w> {
    /// Also gives the state on entry.
    pub fn new(
        mut reasoner: Reasoner<'r, 'w>,
        programs: &'r [Program<'r>; 2],
        inputs_are_defined: bool,
    ) -> (Self, Path) {
        let (Layout { graphs, interface, objects, .. }, mut path) = (reasoner.layout, Path::at_entry());
        let values = &mut reasoner.values;
        let mut named = |symbol, ty: &Type, key: (u8, usize)| {
            let ty = values.operators.type_id(ty);
            values.fresh(symbol, ty, fingerprint(key))
        };
        let mut constants = graphs.each_ref().map(|graph| index_vec![None; graph.nodes.len()]);
        for (at, &input) in graphs[0].inputs.iter().enumerate() {
            let value = named(Symbol::Argument(at), &graphs[0].nodes[input].ty, (0, at));
            (0..2).for_each(|side| constants[side][graphs[side].inputs[at]] = Some(value));
        }
        let mut globals = vec![None; interface.globals.len()];
        for (side, graph) in graphs.iter().enumerate() {
            for (id, node) in graph.nodes.iter_enumerated() {
                let Op::Global(global) = node.op else { continue };
                let at = interface.positions[side][global.index()];
                let (value, ty) =
                    *globals[at].get_or_insert_with(|| (named(Symbol::Global(at), &node.ty, (1, at)), &node.ty));
                // One symbol has one type. Any other mention is left without a value.
                constants[side][id] = (*ty == node.ty && matches!(ty, Type::Scalar(_))).then_some(value);
            }
        }
        let all =
            objects.all.iter_enumerated().map(|(id, it)| named(Symbol::Object(id), &it.ty, (2, id.index()))).collect();
        values.globals = globals.into_iter().map(|it| it.map(|(value, _)| value)).collect();
        let booleans = [false, true].map(|truth| values.constant(truth.into()));
        let [epoch, memory] = [values.void, values.memory].map(|ty| values.fresh(Symbol::Input, ty, fingerprint(ty)));
        let numbering = Numbering::new(&graphs[0], objects.all.len());
        path.set(numbering.id(Slot::Epoch), Some(epoch));
        for side in Side::BOTH {
            path.set(numbering.id(Slot::Own(side, Part::SharedMemory)), Some(memory));
            path.set(numbering.id(Slot::Own(side, Part::Unwound)), Some(booleans[0]));
        }
        for &input in &graphs[0].inputs {
            let is_defined =
                matches!(graphs[0].nodes[input].op, Op::Input(it) if !it.may_be_poison && !it.may_be_undef);
            if let Some(value) = constants[0][input].filter(|_| is_defined || inputs_are_defined) {
                reasoner.learn(&mut path.facts, Fact::Defined(value));
            }
        }
        let choices = FxHashMap::default();
        (
            Self {
                reasoner,
                programs,
                numbering,
                objects: all,
                constants,
                choices,
                conditionals: Vec::new(),
                booleans,
                has_loose_switch: false,
                has_guessed_bit: false,
                has_strips: false,
                scoped_ranges: Default::default(),
                last_copy: None,
            },
            path,
        )
    }

    pub fn get(&self, path: &Path, slot: Slot) -> Progress<Value> {
        path.get(self.numbering.id(slot)).ok_or(Stuck::Unsupported)
    }

    pub fn set(&self, path: &mut Path, slot: Slot, value: Value) {
        path.set(self.numbering.id(slot), Some(value));
    }

    /// A symbol for something that happens once on this path.
    pub fn fresh(&mut self, path: &mut Path, symbol: Symbol, ty: TypeId) -> Value {
        path.stretch.symbols += 1;
        self.reasoner.values.fresh(symbol, ty, fingerprint((path.stretch.fingerprint, path.stretch.symbols)))
    }

    pub fn value(&mut self, path: &Path, side: Side, node: NodeId) -> Progress<Value> {
        let known = path.get(self.numbering.id(Slot::Own(side, Part::Node(node))));
        if let Some(value) = known.or(self.constants[side as usize][node]) {
            return Ok(value);
        }
        // It is a constant expression, then. One that can trap or choose is not followed.
        let program = &self.programs[side as usize];
        let (Action::Operator(operator) | Action::Event(operator)) = program.actions[node] else {
            return Err(Stuck::Unsupported);
        };
        let traits = self.reasoner.values.operators.traits(operator);
        let is_plain = matches!(traits.kind, Kind::Literal | Kind::Function | Kind::Restriction);
        if !is_plain || program.is_in_block[node] {
            return Err(Stuck::Unsupported);
        }
        let operands = crate::encode::deeper(|| self.operands(path, side, node))?;
        Ok(*self.constants[side as usize][node].insert(self.reasoner.apply(operator, operands)))
    }

    pub fn operands(&mut self, path: &Path, side: Side, node: NodeId) -> Progress<Operands> {
        let graph = self.programs[side as usize].graph;
        graph.nodes[node].operands.iter().map(|&operand| self.value(path, side, operand)).collect()
    }

    /// Gives a node its value ahead of its turn, if it is a phi or a function of values that are known.
    pub fn evaluate(&mut self, path: &mut Path, side: Side, node: NodeId) -> Option<Value> {
        let Action::Operator(operator) = self.programs[side as usize].actions[node] else {
            return self.value(path, side, node).ok();
        };
        let (operands, traits) =
            (self.operands(path, side, node).ok()?, self.reasoner.values.operators.traits(operator));
        let value = (traits.kind == Kind::Function).then(|| self.reasoner.apply(operator, operands))?;
        self.set(path, Slot::Own(side, Part::Node(node)), value);
        Some(value)
    }

    /// Takes an edge of the side's graph.
    pub fn enter(&mut self, path: &mut Path, side: Side, block: BlockId) -> Progress<()> {
        let (program, from) = (&self.programs[side as usize], path.positions[side as usize].block);
        let phis = program.phis[block];
        let incoming = |&phi: &NodeId| {
            let Op::Phi(blocks) = &program.graph.nodes[phi].op else { unreachable!("it is a phi") };
            let at = blocks.iter().position(|&it| it == from).expect("a phi lists every predecessor");
            self.value(path, side, program.graph.nodes[phi].operands[at])
        };
        let values = phis.iter().map(incoming).collect::<Progress<SmallVec<[_; 8]>>>()?;
        phis.iter().zip(values).for_each(|(&phi, value)| self.set(path, Slot::Own(side, Part::Node(phi)), value));
        if program.ranks[block] <= program.ranks[from] {
            let repeated = program.flow.innermost[block].expect("an edge that leads back goes to the head of a loop");
            let all = &mut path.stretch.repeated[side as usize];
            all.extend((!all.contains(&repeated)).then_some(repeated));
        }
        path.positions[side as usize] = Position { block, index: phis.len() };
        (path.is_waiting[side as usize], path.stretch.has_moved[side as usize]) = (program.is_junction[block], true);
        Ok(())
    }

    /// If the other side waits at the `awaited` block, this one stops at a block like it, once it has caught up.
    pub fn run(&mut self, path: &mut Path, side: Side, awaited: Option<BlockId>) -> Progress<Stop> {
        let (program, other) = (&self.programs[side as usize], &self.programs[1 - side as usize]);
        let awaited = awaited.filter(|_| !path.is_waiting[side as usize]).map(|block| other.signature(block));
        self.last_copy = None;
        loop {
            let Position { block, index } = path.positions[side as usize];
            let may_pause = awaited.is_some_and(|awaited| {
                path.stretch.has_moved[side as usize]
                    && if side == Side::Before { path.lead <= 0 } else { path.lead >= 0 }
                    && index == program.phis[block].len()
                    && program.is_busy(block)
                    && program.signature(block) == awaited
            });
            if path.is_waiting[side as usize] || may_pause && (side == Side::After || self.has_met_obligations(path)) {
                return Ok(Stop::Junction);
            }
            for &node in &program.graph.blocks[block].nodes[index..] {
                work::spend(Weight::Visit, 2);
                match program.actions[node] {
                    Action::None => {}
                    Action::Event(operator) => return Ok(Stop::Event(node, operator)),
                    Action::Operator(operator) if self.operate(path, side, node, operator)? => {}
                    Action::Operator(_) => return Ok(Stop::Undefined),
                    Action::Allocate { object, has_lifetime } => {
                        self.set(path, Slot::Own(side, Part::Node(node)), self.objects[object]);
                        self.begin_life(path, side, object, !has_lifetime);
                    }
                    Action::Lifetime { object, starts } => {
                        // It would do nothing for poison.
                        let pointer = self.value(path, side, program.graph.nodes[node].operands[0])?;
                        self.require(path, Side::After, Fact::Defined(pointer));
                        self.begin_life(path, side, object, starts);
                    }
                }
                path.positions[side as usize].index += 1;
            }
            match program.graph.blocks[block].exit {
                Exit::Jump(next) => self.enter(path, side, next)?,
                Exit::Switch { .. } => return Ok(Stop::Branch),
                Exit::Return(_) | Exit::Unwind(_) => return Ok(Stop::End),
                Exit::Unreachable => return Ok(Stop::Undefined),
            }
        }
    }

    fn has_met_obligations(&mut self, path: &mut Path) -> bool {
        self.meet_obligations(path, Effort::Local);
        path.pending.is_empty()
    }

    /// Takes those that can be shown off the list.
    pub fn meet_obligations(&mut self, path: &mut Path, effort: Effort) {
        let Reasoner { values, facts, .. } = &mut self.reasoner;
        path.pending.retain(|&fact| facts.find(values, &path.facts, fact).map(|id| facts.spent.insert(id)).is_none());
        // An access tells best which pointer of `before` stands for its own.
        path.pending.sort_by_key(|fact| !matches!(fact, Fact::Allowed(_)));
        path.pending.retain(|&fact| {
            let holds = self.reasoner.shows(Claim::Fact(fact), &path.facts, effort);
            // One range is shown from those before it.
            if holds && matches!(fact, Fact::Safe(it) if self.reasoner.values.is_note(it)) {
                self.reasoner.learn(&mut path.facts, fact);
            }
            !holds
        });
    }

    fn begin_life(&mut self, path: &mut Path, side: Side, object: ObjectId, is_alive: bool) {
        self.last_copy = None;
        let values = &mut self.reasoner.values;
        let blank = Head::Blank(if is_alive { Blank::Uninitialised } else { Blank::Dead });
        let memory = values.make(blank, Operands::new(), values.memory);
        self.set(path, Slot::Own(side, Part::PrivateMemory(object)), memory);
        self.set(path, Slot::Own(side, Part::Life(object)), self.booleans[usize::from(is_alive)]);
    }

    pub fn require(&mut self, path: &mut Path, side: Side, fact: Fact) {
        match fact {
            Fact::Defined(value) if self.reasoner.is_plainly_defined(value) => {}
            Fact::Defined(value) if side == Side::Before => {
                self.reasoner.learn(&mut path.facts, fact);
                self.learn_alignment(path, value);
            }
            _ if side == Side::Before => self.reasoner.learn(&mut path.facts, fact),
            _ => path.pending.push(fact),
        }
    }

    /// For a pointer that is not poison, what `align` has said of it. That is kept as an access to no bytes.
    fn learn_alignment(&mut self, path: &mut Path, mut pointer: Value) {
        let values = &mut self.reasoner.values;
        while let Some(claims) = values.operator(pointer).filter(|_| values.kind(pointer) == Some(Kind::Restriction)) {
            if let (Op::Encoded(operation), &[_, amount]) = (values.operators.op(claims), &values.operands(pointer)[..])
                && operation.name == "llvm.attribute.align"
                && let Some(alignment) = values.bits(amount).and_then(Bits::to_u64).filter(|it| it.is_power_of_two())
                && matches!(values.ty(pointer), Type::Scalar(_))
            {
                let (address, epoch) = (values.address(pointer), self.booleans[0]);
                let touch = Touch { address, epoch, size: 0, alignment, manner: Manner::Probe, claims };
                return self.reasoner.learn(&mut path.facts, Fact::Allowed(touch));
            }
            pointer = values.operands(pointer)[0];
        }
    }

    /// Gives false if it is plainly UB.
    pub fn operate(&mut self, path: &mut Path, side: Side, node: NodeId, operator: OperatorId) -> Progress<bool> {
        let (traits, operands) = (self.reasoner.values.operators.traits(operator), self.operands(path, side, node)?);
        let is_open = |&value: &Value| matches!(self.reasoner.values.op(value), Some(Op::Poison | Op::Undef));
        let is_invalid = |&pointer: &Value| {
            let values = &self.reasoner.values;
            is_open(&pointer)
                || values.bits(pointer).is_some_and(|bits| bits.is_zero())
                    && matches!(values.ty(pointer), Type::Scalar(Scalar::Pointer(it)) if !it.null_is_valid)
        };
        let has_bytes = self.reasoner.values.operators.access(operator).is_some_and(|it| it.size > 0);
        match traits.kind {
            Kind::Demand if is_open(&operands[0]) && self.reasoner.values.ty(operands[0]).lane_count() > 0 => {
                return Ok(false);
            }
            Kind::Load | Kind::Store if has_bytes && is_invalid(&operands[0]) => return Ok(false),
            _ => {}
        }
        for (&from, &operand) in self.programs[side as usize].graph.nodes[node].operands.iter().zip(&operands) {
            self.note_if_defined(path, side, from, operand);
        }
        let value = match traits.kind {
            Kind::FastMath if matches!(self.reasoner.values.operators.op(operator), Op::Effect(Effect::FastMath(it)) if it.is_empty()) => {
                operands[0]
            }
            Kind::Literal | Kind::Function | Kind::Restriction | Kind::FastMath => {
                self.reasoner.apply(operator, operands)
            }
            Kind::Hazard | Kind::Erratic if let Some(sum) = self.strict_sum(path, side, node, operator, &operands) => {
                sum
            }
            Kind::Hazard | Kind::Erratic => self.risk(path, side, node, operator, operands),
            Kind::Demand => self.demand(path, side, operands[0]),
            Kind::Choice | Kind::Freeze => self.choose(path, side, operator, operands),
            Kind::Load => self.load(path, side, node, operator, operands[0])?,
            Kind::Store => return self.store(path, side, node, operator, &operands).map(|()| true),
            Kind::Block => return self.block(path, side, node, operator, &operands).map(|()| true),
            Kind::Dereferenceable { or_null } => {
                return self.probe(path, side, node, operator, &operands, or_null).map(|()| true);
            }
            Kind::PureCall => self.call(path, side, operator, operands)?,
            Kind::Unwound => self.get(path, Slot::Own(side, Part::Unwound))?,
            Kind::Exception => {
                self.reasoner.values.apply(operator, smallvec![self.get(path, Slot::Own(side, Part::Thrown))?])
            }
            Kind::Event | Kind::Unsupported => unreachable!("these are not the actions of one side"),
        };
        self.set(path, Slot::Own(side, Part::Node(node)), value);
        self.note_if_defined(path, side, node, value);
        if side == Side::After && traits.role == Some(Role::Conditional) {
            self.conditionals.push(node);
        }
        Ok(true)
    }

    fn note_if_defined(&mut self, path: &mut Path, side: Side, node: NodeId, value: Value) {
        if self.programs[side as usize].defined.as_ref().is_some_and(|defined| defined[node]) {
            self.require(path, side, Fact::Defined(value));
        }
    }

    /// GIMPLE's addition that must not wrap, as a plain one and a check. `before` may always count on the check, and
    /// `after` is held to it only where the sum is `compared`, so the sides' flags need not agree.
    fn strict_sum(
        &mut self,
        path: &mut Path,
        side: Side,
        node: NodeId,
        operator: OperatorId,
        operands: &Operands,
    ) -> Option<Value> {
        let operators = &mut *self.reasoner.values.operators;
        let Op::Encoded(own) = operators.op(operator) else { return None };
        (own.name == STRICT_SUM).then_some(())?;
        let (is_checked, ty) =
            (side == Side::Before || !own.flags.is_empty(), &self.programs[side as usize].graph.nodes[node].ty);
        let [plain, check] =
            [Operation::named("gimple.pointer_plus"), Operation::with_flags(STRICT_SUM, &["compared"])]
                .map(|it| operators.id(&Op::Encoded(it), ty));
        if is_checked {
            self.risk(path, side, node, check, operands.clone());
        }
        Some(self.reasoner.apply(plain, operands.clone()))
    }

    fn risk(&mut self, path: &mut Path, side: Side, node: NodeId, operator: OperatorId, operands: Operands) -> Value {
        if side == Side::After && self.reasoner.values.operators.traits(operator).kind == Kind::Erratic {
            // A value may stand here for one that refines it, unless it comes straight from an event.
            let program = &self.programs[1];
            for (&operand, &from) in operands.iter().zip(&program.graph.nodes[node].operands) {
                let is_result = matches!(self.reasoner.values.symbol(operand), Some(Symbol::Input));
                if !is_result || !matches!(program.actions[from], Action::Event(_)) {
                    self.require(path, side, Fact::Defined(operand));
                }
            }
        }
        let value = self.reasoner.values.apply(operator, operands);
        self.require(path, side, Fact::Safe(value));
        value
    }

    /// A restriction that is defined has let its operand through.
    fn demand(&mut self, path: &mut Path, side: Side, mut value: Value) -> Value {
        self.require(path, side, Fact::Defined(value));
        while self.reasoner.values.kind(value) == Some(Kind::Restriction) {
            value = self.reasoner.values.operands(value)[0];
        }
        value
    }

    /// `before` may choose as `after` has, if that was from operands which refine its own.
    fn choose(&mut self, path: &mut Path, side: Side, operator: OperatorId, operands: Operands) -> Value {
        let Reasoner { values, facts, .. } = &self.reasoner;
        let (traits, is_known) =
            (values.operators.traits(operator), |fact| facts.find(values, &path.facts, fact).is_some());
        let made = self.choices.get(&operator).into_iter().flatten().rev().filter(|_| side == Side::Before);
        let mut made: Vec<_> = made.copied().take(256).filter(|&it| is_known(Fact::Chosen(it))).collect();
        made.reverse();
        made.sort_by_key(|&it| is_known(Fact::Followed(it)));
        let is_undecided = side == Side::Before && traits.role == Some(Role::Undecided);
        made.retain(|&it| !is_undecided || !operands.is_empty() || !is_known(Fact::Followed(it)));
        for (effort, tries) in [(Effort::Congruence, usize::MAX), (Effort::Full, 2)] {
            for &choice in made.iter().take(tries) {
                let Some(Symbol::Choice(_, theirs)) = self.reasoner.values.symbol(choice).cloned() else { continue };
                let refines = |(&old, &new)| self.reasoner.shows(Claim::Refines(old, new), &path.facts, effort);
                if operands.len() == theirs.len() && operands.iter().zip(&theirs).all(refines) {
                    self.reasoner.learn(&mut path.facts, Fact::Followed(choice));
                    return choice;
                }
            }
        }
        if is_undecided {
            self.has_guessed_bit = true;
            let is_literal = operands.first().is_some_and(|&it| self.reasoner.values.bits(it).is_some());
            return self.booleans[usize::from(is_literal || self.reasoner.doubts.undecided_is_true)];
        }
        let choice = self.fresh(path, Symbol::Choice(operator, operands), traits.ty);
        if side == Side::After {
            self.choices.entry(operator).or_default().push(choice);
            self.reasoner.learn(&mut path.facts, Fact::Chosen(choice));
        }
        choice
    }

    /// The slots of the memory that the operand of `node` at `position` points into, and of its epoch.
    pub fn home(&self, side: Side, node: NodeId, position: usize) -> [Slot; 2] {
        let pointer = self.programs[side as usize].graph.nodes[node].operands[position];
        match self.reasoner.layout.objects.private(side, pointer) {
            Some(object) => [Part::PrivateMemory(object), Part::Life(object)].map(|part| Slot::Own(side, part)),
            None => [Slot::Own(side, Part::SharedMemory), Slot::Epoch],
        }
    }

    /// For an access through `pointer`, whose address is in `touch`.
    fn access(&mut self, path: &mut Path, side: Side, pointer: Value, touch: Touch) {
        self.require(path, side, Fact::Defined(pointer));
        if side == Side::Before || !self.needs_no_counterpart(path, touch) {
            self.require(path, side, Fact::Allowed(touch));
        }
    }

    /// Whether `after` may make an access whatever `before` does.
    fn needs_no_counterpart(&mut self, path: &Path, touch: Touch) -> bool {
        let values = &self.reasoner.values;
        let claims_nothing = || values.operators.aliasing(touch.claims).is_none_or(|it| *it == Default::default());
        let is_harmless = match values.symbol(values.root(touch.address)) {
            Some(&Symbol::Object(id)) => {
                let is_alive = self.get(path, Slot::Own(Side::After, Part::Life(id))) == Ok(self.booleans[1]);
                let is_unshared = self.reasoner.layout.objects.all[id].reach < Reach::Captured;
                is_alive && (touch.manner != Manner::Write || is_unshared) && claims_nothing()
            }
            Some(Symbol::Global(_)) if touch.manner == Manner::Probe => true,
            Some(Symbol::Global(_)) => {
                touch.manner != Manner::Write && claims_nothing() && self.reasoner.may_speculate(touch.address)
            }
            _ => false,
        };
        is_harmless
            && self.reasoner.is_inside_object(touch.address, touch.size)
            && self.reasoner.shows_aligned(touch.address, touch.alignment, &path.facts)
    }

    fn touch(&mut self, operator: OperatorId, pointer: Value, epoch: Value, manner: Manner) -> Touch {
        let values = &mut self.reasoner.values;
        let (size, alignment) = values.operators.access(operator).map_or((0, 1), |it| (it.size, it.alignment));
        let claims = values.operators.traits(operator).unaligned.unwrap_or(operator);
        let address = values.address(pointer);
        Touch { address, epoch: self.reasoner.layout.epoch_of(values, address, epoch), size, alignment, manner, claims }
    }

    /// In GIMPLE, whether a read is UB depends on the types that memory was last written as.
    fn typed_epoch(&mut self, operator: OperatorId, epoch: Value, memory: Value) -> Value {
        let values = &mut self.reasoner.values;
        if values.operators.aliasing(operator).is_none_or(|it| it.access_type.is_none()) {
            return epoch;
        }
        let pair = values.operators.id(&Op::Join, &Type::void());
        values.apply(pair, smallvec![epoch, memory])
    }

    fn load(
        &mut self,
        path: &mut Path,
        side: Side,
        node: NodeId,
        operator: OperatorId,
        pointer: Value,
    ) -> Progress<Value> {
        let [memory, epoch] = self.home(side, node, 0).map(|slot| self.get(path, slot));
        let epoch = self.typed_epoch(operator, epoch?, memory?);
        let touch = self.touch(operator, pointer, epoch, Manner::Load);
        self.access(path, side, pointer, touch);
        let (values, memory) = (&mut self.reasoner.values, memory?);
        let value = self.reasoner.layout.load(values, touch.claims, memory, touch.address);
        let has_skipped = values.head(value) == Head::Load(touch.claims) && values.operands(value)[0] != memory;
        if side == Side::Before && has_skipped && values.operands(value)[1] == touch.address {
            self.reasoner.learn(&mut path.facts, Fact::Read(value, memory));
        }
        Ok(value)
    }

    fn write(&mut self, path: &mut Path, side: Side, slot: Slot, head: Head, operands: Operands) {
        let memory = self.reasoner.values.make(head, operands, self.reasoner.values.memory);
        self.set(path, slot, memory);
        self.last_copy = None;
        if slot == Slot::Own(side, Part::SharedMemory) {
            path.lead += if side == Side::After { 1 } else { -1 };
        }
    }

    fn store(
        &mut self,
        path: &mut Path,
        side: Side,
        node: NodeId,
        operator: OperatorId,
        operands: &[Value],
    ) -> Progress<()> {
        let [memory, epoch] = self.home(side, node, 0);
        let touch = self.touch(operator, operands[0], self.get(path, epoch)?, Manner::Write);
        self.access(path, side, operands[0], touch);
        let operands = smallvec![self.get(path, memory)?, touch.address, operands[2]];
        self.write(path, side, memory, Head::Store(touch.claims), operands);
        Ok(())
    }

    fn constant_length(&self, length: Value) -> Option<u64> {
        self.reasoner.values.bits(length)?.to_u64().filter(|&length| length > 0 && length < 1 << 31)
    }

    /// That a length is not zero is only looked into if `after` has claimed that one byte is there.
    fn least_length(&mut self, path: &Path, length: Value) -> Option<u64> {
        let is_wanted = |fact: &Fact| matches!(fact, Fact::Allowed(Touch { manner: Manner::Probe, size: 1, .. }));
        if let Some(bits) = self.reasoner.values.bits(length) {
            return self.constant_length(length).or((!bits.is_zero()).then_some(1));
        }
        path.pending.iter().any(is_wanted).then_some(())?;
        let zero = Bits::zero(self.reasoner.values.ty(length).element()?.width());
        let others = self.reasoner.facts.keys_id(Keys { listed: smallvec![zero], is_inverse: true });
        self.reasoner.shows(Claim::Fact(Fact::Among(length, others)), &path.facts, Effort::Full).then_some(1)
    }

    /// A fill or a copy of `after` needs one of `before`, which may in turn stand for plain accesses.
    fn block(
        &mut self,
        path: &mut Path,
        side: Side,
        node: NodeId,
        operator: OperatorId,
        operands: &[Value],
    ) -> Progress<()> {
        let is_copy = matches!(self.reasoner.values.operators.op(operator), Op::Effect(Effect::Copy { .. }));
        let (length, [target, _]) = (operands[2], self.home(side, node, 0));
        let (mut risk, mut write): (Operands, Operands) = (smallvec![length], Operands::new());
        let least = (side == Side::Before).then(|| self.least_length(path, length)).flatten();
        for (position, manner) in [Manner::Write, Manner::Read].into_iter().enumerate().take(1 + usize::from(is_copy)) {
            let [memory, epoch] = self.home(side, node, position).map(|slot| self.get(path, slot));
            let epoch = if manner == Manner::Read { self.typed_epoch(operator, epoch?, memory?) } else { epoch? };
            let touch = self.touch(operator, operands[position], epoch, manner);
            if let Some(size) = least {
                self.access(path, side, operands[position], Touch { size, ..touch });
            }
            risk.extend([operands[position], touch.epoch]);
            write.extend([memory?, touch.address].into_iter().chain((position == 0).then_some(length)));
        }
        write.extend((!is_copy).then_some(operands[1]));
        let risk = self.reasoner.values.apply(operator, risk);
        self.require(path, side, Fact::Safe(risk));
        if !self.is_repeated_copy(&write) {
            let (head, write) = self.as_excused(operator, &write).unwrap_or((Head::Block(operator), write));
            self.write(path, side, target, head, write);
            self.last_copy = is_copy.then_some((risk, self.get(path, target)?));
        }
        Ok(())
    }

    /// Whether it copies a part of what the `memcpy` just before it has, as one does that makes the claims of a field.
    fn is_repeated_copy(&mut self, write: &[Value]) -> bool {
        let (values, Some((copy, memory)), &[earlier, to, length, _, from]) =
            (&mut self.reasoner.values, self.last_copy, write)
        else {
            return false;
        };
        let whole = values.operands(copy).clone();
        let [whole_to, whole_from] = [1, 3].map(|at| values.address(whole[at]));
        let cell = |address, length| Cell {
            address: Some(address),
            size: values.bits(length).and_then(|it| it.to_u64()),
            claims: None,
        };
        matches!(values.op(copy), Some(Op::Effect(Effect::Copy { may_overlap: false, .. })))
            && earlier == memory
            && values.contains(cell(whole_to, whole[0]), cell(to, length))
            && values.distance(whole_to, to) == values.distance(whole_from, from)
    }

    /// Where LLVM's defect is excused, a short copy is one of an integer.
    fn as_excused(&mut self, copy: OperatorId, write: &[Value]) -> Option<(Head, Operands)> {
        let Reasoner { values, layout, .. } = &mut self.reasoner;
        let (Some(Defect::CopyAsInteger), &[earlier, to, length, memory, from]) = (layout.excuses, write) else {
            return None;
        };
        let size = values.bits(length)?.to_u64().filter(|&size| size <= Defect::MAX_COPY && size.is_power_of_two())?;
        let (ty, aliasing) = (Type::int(8 * size as u32), values.operators.aliasing(copy)?.clone());
        let access = plain_access(&ty, aliasing)?;
        let load = values.operators.id(&Op::Effect(Effect::Load(access.clone())), &ty);
        let store = values.operators.id(&Op::Effect(Effect::Store(access)), &Type::void());
        Some((Head::Store(store), smallvec![earlier, to, layout.load(values, load, memory, from)]))
    }

    fn probe(
        &mut self,
        path: &mut Path,
        side: Side,
        node: NodeId,
        operator: OperatorId,
        operands: &[Value],
        or_null: bool,
    ) -> Progress<()> {
        let epoch = self.get(path, self.home(side, node, 0)[1])?;
        let size = self.constant_length(operands[1]);
        let touch = size.map(|size| Touch { size, ..self.touch(operator, operands[0], epoch, Manner::Probe) });
        let (touch, values) = (touch.filter(|_| !or_null), &self.reasoner.values);
        let is_own = touch.is_some_and(|it| matches!(values.symbol(values.root(it.address)), Some(Symbol::Object(_))));
        let is_writable =
            matches!(values.operators.op(operator), Op::Effect(Effect::Dereferenceable { writable: true, .. }));
        touch.into_iter().for_each(|touch| self.access(path, side, operands[0], touch));
        if touch.is_none() || is_writable && (side == Side::Before || !is_own) {
            let risk = self.reasoner.values.apply(operator, smallvec![operands[0], operands[1], epoch]);
            self.require(path, side, Fact::Safe(risk));
            (side == Side::Before).then(|| self.require(path, side, Fact::Defined(operands[0])));
        }
        Ok(())
    }

    /// A function of the C library that scans bytes reads the first, unless its limit is zero. `memcmp` reads all.
    fn note_scan(&mut self, path: &mut Path, operator: OperatorId, operands: &[Value]) -> Progress<()> {
        let Op::Effect(Effect::Call(call)) = self.reasoner.values.operators.op(operator) else { return Ok(()) };
        let (strings, limit) = match (call.scan, operands) {
            _ if call.callee != Callee::Pointer => return Ok(()),
            (Some(Scan::Length), [_, _]) | (Some(Scan::Find { stops_at_zero: true } | Scan::FindLast), [_, _, _]) => {
                (&operands[1..2], None)
            }
            (Some(Scan::Compare { stops_at_zero: true, .. }), [_, _, _]) => (&operands[1..], None),
            (Some(Scan::Compare { .. }), &[_, _, _, limit]) => (&operands[1..3], Some(limit)),
            (Some(Scan::Find { stops_at_zero: false }), &[_, _, _, limit]) => (&operands[1..2], Some(limit)),
            _ => return Ok(()),
        };
        let reads_all = matches!(call.scan, Some(Scan::Compare { stops_at_zero: false, .. }));
        let Some(least) = limit.map_or(Some(1), |limit| self.least_length(path, limit)) else { return Ok(()) };
        for &string in strings {
            let touch = self.touch(operator, string, self.get(path, Slot::Epoch)?, Manner::Probe);
            self.access(path, Side::Before, string, Touch { size: if reads_all { least } else { 1 }, ..touch });
        }
        Ok(())
    }

    fn call(&mut self, path: &mut Path, side: Side, operator: OperatorId, mut operands: Operands) -> Progress<Value> {
        let Op::Effect(Effect::Call(call)) = self.reasoner.values.operators.op(operator) else {
            unreachable!("it is one")
        };
        let (attributes, is_opaque) = (call.attributes(), call.callee != Callee::Pointer);
        let is_total = is_opaque && attributes.is_superset(!FnAttr::NoCallerStack) && call.unchecked.is_empty();
        let has_claims = call.aliasing != Default::default();
        if side == Side::Before {
            self.note_scan(path, operator, &operands)?;
        }
        if !attributes.is_superset(FnAttr::NO_READS) {
            operands.push(self.get(path, Slot::Own(side, Part::SharedMemory))?);
        }
        let takes_pointers = operands.iter().any(|&operand| self.reasoner.values.ty(operand).has_pointers());
        let value = self.reasoner.values.apply(operator, operands.clone());
        // What its claims mean depends on the scopes that have been declared.
        let has_claims = has_claims && !attributes.is_superset(FnAttr::NO_READS);
        if has_claims {
            operands.push(self.get(path, Slot::Epoch)?);
            let risk = self.reasoner.values.apply(operator, operands);
            self.require(path, side, Fact::Safe(risk));
        }
        if (!is_total || takes_pointers) && (side == Side::Before || !has_claims) {
            self.require(path, side, Fact::Safe(value));
        }
        Ok(self.constant_length_of_string(value).unwrap_or(value))
    }

    /// What a call of `strlen` on a constant gives.
    fn constant_length_of_string(&mut self, call: Value) -> Option<Value> {
        let Reasoner { values, layout, .. } = &mut self.reasoner;
        let (Op::Effect(Effect::Call(callee)), &[_, string, _]) = (values.op(call)?, &values.operands(call)[..]) else {
            return None;
        };
        let &Type::Scalar(Scalar::Int(width @ 16..)) = values.ty(call) else { return None };
        (callee.scan == Some(Scan::Length)
            && callee.callee == Callee::Pointer
            && values.info(values.operands(call)[2]).ty == values.memory)
            .then_some(())?;
        let start = values.address(string);
        let length = layout.length_of_constant(values, start)?;
        Some(values.constant(Bits::new(width, length.into())))
    }
}
