//! What both sides must do together: calls, allocations, lifetimes and the like, and the end of the function.
//!
//! If `after` does the same with operands and memory that refine those of `before`, then `before` may have the very
//! same outcome. So both go on with one result and one memory, and nothing of the event itself is modelled.

use super::execute::{Executor, Stop};
use super::facts::Fact;
use super::memory::Layout;
use super::objects::Reach;
use super::operators::OperatorId;
use super::path::{Part, Path, Slot};
use super::reasoner::{Claim, Effort, Reasoner};
use super::stores::View;
use super::values::{Aftermath, Blank, Head, Operands, Symbol, Value};
use super::{Progress, Stuck};
use crate::encode::Side;
use crate::graph::{Call, Callee, Effect, Exit, FnAttr, NodeId, Op, Use};
use crate::ops::{Feature, Library};
use enumset::EnumSet;
use smallvec::smallvec;

const MEMORIES: [Slot; 2] = [Slot::Own(Side::Before, Part::SharedMemory), Slot::Own(Side::After, Part::SharedMemory)];

/// Whether both sides are certain to go on from it.
fn always_returns(op: &Op) -> bool {
    matches!(op, Op::Effect(Effect::Lifetime { .. } | Effect::NewScope(_) | Effect::StackSave))
}

/// The nodes of an event, and their operands.
#[derive(Clone, Copy)]
struct Arguments<'a> {
    nodes: [NodeId; 2],
    values: [&'a Operands; 2],
}

impl Executor<'_, '_> {
    fn show(&mut self, path: &Path, claim: Claim) -> Progress<()> {
        self.reasoner.shows(claim, &path.facts, Effort::Full).then_some(()).ok_or(Stuck::Unshown(claim))
    }

    /// `before` may never come back from a call, so what it does later excuses nothing.
    fn settle_obligations(&mut self, path: &mut Path) -> Progress<()> {
        self.meet_obligations(path, Effort::Full);
        path.pending.first().map_or(Ok(()), |&fact| Err(Stuck::Unshown(Claim::Fact(fact))))
    }

    /// Gives `after` the memory of `before`, if it refines that. That only adds to what `after` can do.
    pub fn level_memories(&mut self, path: &mut Path, effort: Effort) -> Progress<Value> {
        let [old, new] = MEMORIES.map(|slot| self.get(path, slot));
        let claim = Claim::Memory(old?, new?, View::WHOLE);
        if !self.reasoner.shows(claim, &path.facts, effort) {
            return Err(Stuck::Unshown(claim));
        }
        self.set(path, MEMORIES[1], old?);
        path.lead = 0;
        old
    }

    /// The same, if they differ only in the object of `root`, which is about to be freed.
    fn level_apart_from(&mut self, path: &mut Path, root: Value) -> Progress<()> {
        let ([old, new], view) =
            (MEMORIES.map(|slot| self.get(path, slot)), self.reasoner.view_id(View::without(vec![root])));
        if self.reasoner.shows(Claim::Memory(old?, new?, view), &path.facts, Effort::Full) {
            self.set(path, MEMORIES[1], old?);
        }
        Ok(())
    }

    /// Such a write may refine bytes that `before` has yet to initialise, and would be lost if the memories were levelled.
    pub fn is_ahead_on_stack(&self, path: &Path) -> bool {
        let values = &self.reasoner.values;
        let last = self.get(path, MEMORIES[1]).ok().and_then(|memory| values.written(memory)?.address);
        path.lead > 0
            && last.is_some_and(|address| matches!(values.symbol(values.root(address)), Some(Symbol::Object(_))))
    }

    pub fn end(&mut self, path: &mut Path) -> Progress<()> {
        let exits = [0, 1].map(|side| &self.programs[side].graph.blocks[path.positions[side].block].exit);
        let ([&Exit::Return(old), &Exit::Return(new)] | [&Exit::Unwind(old), &Exit::Unwind(new)]) = exits else {
            return Err(Stuck::Events);
        };
        let claim = Claim::Refines(self.value(path, Side::Before, old)?, self.value(path, Side::After, new)?);
        self.show(path, claim)?;
        let ([old, new], view) = (MEMORIES.map(|slot| self.get(path, slot)), self.reasoner.view_id(View::of_caller()));
        self.show(path, Claim::Memory(old?, new?, view))?;
        self.settle_obligations(path)
    }

    /// Takes `before` past an event that `after` has not come to, if all that it does is to make some bytes worthless.
    pub fn forgoes(&mut self, path: &mut Path, node: NodeId, operator: OperatorId, other: Stop) -> Progress<bool> {
        let op = self.reasoner.values.operators.op(operator);
        let is_end = matches!(op, Op::Effect(Effect::Lifetime { starts: false }));
        if !is_end && !matches!(op, Op::Effect(Effect::Clobber { .. } | Effect::Initialises { .. })) {
            return Ok(false);
        }
        if let Stop::Event(theirs, same) = other
            && same == operator
        {
            let [old, new] =
                [(Side::Before, node), (Side::After, theirs)].map(|(side, node)| self.operands(path, side, node));
            let [old, new] = [old?[0], new?[0]].map(|pointer| self.reasoner.values.address(pointer));
            let is_object = |it| matches!(self.reasoner.values.symbol(it), Some(Symbol::Object(_)));
            if !is_end || old == new || !is_object(old) || !is_object(new) {
                return Ok(false);
            }
        }
        path.positions[0].index += 1;
        Ok(true)
    }

    pub fn event(&mut self, path: &mut Path, nodes: [NodeId; 2], operators: [OperatorId; 2]) -> Progress<()> {
        let (olds, news) = (self.operands(path, Side::Before, nodes[0])?, self.operands(path, Side::After, nodes[1])?);
        let mut operators = operators;
        if !self.reasoner.values.operators.is_weaker(operators[1], operators[0]) {
            operators[0] = self.with_implied_attributes(operators[0]);
        }
        let uncaught = self
            .uncaught(operators[0])
            .filter(|_| !self.reasoner.values.operators.is_weaker(operators[1], operators[0]));
        if !self.reasoner.values.operators.is_weaker(operators[1], uncaught.unwrap_or(operators[0]))
            || olds.len() != news.len()
        {
            return Err(Stuck::Events);
        }
        let op = self.reasoner.values.operators.op(operators[0]).clone();
        match &op {
            Op::Effect(Effect::Call(call)) if call.callee == Callee::Pointer => {
                self.require(path, Side::Before, Fact::Defined(olds[0]));
            }
            // These are not UB for poison, and do something else than for any value.
            Op::Effect(Effect::Lifetime { .. } | Effect::Clobber { .. } | Effect::AllocatorArgument { .. }) => {
                olds.iter().for_each(|&operand| self.require(path, Side::After, Fact::Defined(operand)))
            }
            // The more its other pointers can reach, the less it clobbers.
            Op::Effect(Effect::Initialises { .. }) => self.require(path, Side::After, Fact::Defined(olds[0])),
            _ => {}
        }
        olds.iter().zip(&news).try_for_each(|(&old, &new)| self.show(path, Claim::Refines(old, new)))?;
        if always_returns(&op) {
            self.meet_obligations(path, Effort::Local);
        }
        // Only what is about a value can be met in a later epoch.
        if !always_returns(&op)
            || path.pending.iter().any(|fact| !matches!(fact, Fact::Defined(_))) && !self.spares_epoch(&op, &olds)
        {
            self.settle_obligations(path).or_else(|stuck| {
                let pending = std::mem::take(&mut path.pending);
                self.is_met_ahead(path, pending).then_some(()).ok_or(stuck)
            })?;
        }
        let is_allocation = matches!(op, Op::Effect(Effect::Allocate(_)));
        let ty = self.reasoner.values.operators.traits(operators[0]).ty;
        let result = self.fresh(path, if is_allocation { Symbol::Allocation } else { Symbol::Input }, ty);
        match &op {
            Op::Effect(effect) => self.affect(path, effect, Arguments { nodes, values: [&olds, &news] }, result)?,
            // A call that only reads may see the exceptions that it has raised.
            Op::Encoded(operation) if Library::get().features(operation).contains(Feature::FloatEnvironment) => {
                self.change_memory(path, None, Operands::new(), FnAttr::NoOtherWrite.into())?;
            }
            _ => {}
        }
        for side in Side::BOTH {
            self.set(path, Slot::Own(side, Part::Node(nodes[side as usize])), result);
            path.positions[side as usize].index += 1;
        }
        self.note_unwinding(path, operators);
        self.begin_epoch(path, &op, &olds)?;
        (uncaught.is_none() || self.only_passes_on(path)).then_some(()).ok_or(Stuck::Events)
    }

    fn begin_epoch(&mut self, path: &mut Path, op: &Op, operands: &Operands) -> Progress<()> {
        let symbol = match self.spares_epoch(op, operands) {
            true => Symbol::Lifetime {
                earlier: self.get(path, Slot::Epoch)?,
                object: self.reasoner.values.address(operands[0]),
            },
            false => Symbol::Input,
        };
        let epoch = self.fresh(path, symbol, self.reasoner.values.void);
        self.set(path, Slot::Epoch, epoch);
        Ok(())
    }

    /// Takes `before` through the event, if that starts or ends one known object. `after` cannot follow on this path.
    pub fn pass_lifetime_alone(&mut self, path: &mut Path, node: NodeId, operator: OperatorId) -> Progress<bool> {
        let (op, operands) =
            (self.reasoner.values.operators.op(operator).clone(), self.operands(path, Side::Before, node)?);
        let (&Op::Effect(Effect::Lifetime { starts }), true) = (&op, self.spares_epoch(&op, &operands)) else {
            return Ok(false);
        };
        if !self.reasoner.shows(Claim::Fact(Fact::Defined(operands[0])), &path.facts, Effort::Local) {
            return Ok(false);
        }
        let object = self.reasoner.values.address(operands[0]);
        self.erase(path, Side::Before, object, starts)?;
        path.positions[0].index += 1;
        self.begin_epoch(path, &op, &operands).map(|()| true)
    }

    fn erase(&mut self, path: &mut Path, side: Side, object: Value, starts: bool) -> Progress<()> {
        let head = Head::Erase(if starts { Blank::Uninitialised } else { Blank::Dead });
        let operands = smallvec![self.get(path, MEMORIES[side as usize])?, object];
        let memory = self.reasoner.values.make(head, operands, self.reasoner.values.memory);
        self.set(path, MEMORIES[side as usize], memory);
        if let Some(&Symbol::Object(id)) = self.reasoner.values.symbol(object) {
            self.set(path, Slot::Own(side, Part::Life(id)), self.booleans[usize::from(starts)]);
        }
        Ok(())
    }

    /// For a call whose unwinding is caught, the same without that.
    fn uncaught(&mut self, operator: OperatorId) -> Option<OperatorId> {
        let operators = &mut self.reasoner.values.operators;
        let Op::Effect(Effect::Call(call)) = operators.op(operator) else { return None };
        let (call, ty) = (
            call.is_caught.then(|| Call { is_caught: false, ..Call::clone(call) })?,
            operators.ty(operators.traits(operator).ty).clone(),
        );
        Some(operators.id(&Op::Effect(Effect::Call(call.into())), &ty))
    }

    /// Whether the event is nothing but the start or the end of one known object.
    fn spares_epoch(&mut self, op: &Op, operands: &Operands) -> bool {
        matches!(op, Op::Effect(Effect::Lifetime { .. })) && {
            let object = self.reasoner.values.address(operands[0]);
            matches!(self.reasoner.values.symbol(object), Some(Symbol::Object(_)))
        }
    }

    /// A callee that unwinds through `before` or never returns to it would break those attributes of `before`.
    fn with_implied_attributes(&mut self, operator: OperatorId) -> OperatorId {
        let operators = &mut self.reasoner.values.operators;
        let Op::Effect(Effect::Call(call)) = operators.op(operator) else { return operator };
        let (mut call, ty) = ((**call).clone(), operators.ty(operators.traits(operator).ty).clone());
        let implied = if call.is_caught { FnAttr::WillReturn.into() } else { FnAttr::WillReturn | FnAttr::NoUnwind };
        call.at_site.function |= implied & self.programs[0].graph.attributes.function;
        operators.id(&Op::Effect(Effect::Call(call.into())), &ty)
    }

    fn affect(&mut self, path: &mut Path, effect: &Effect, both: Arguments, result: Value) -> Progress<()> {
        let operands = both.values[0];
        let start = operands.first().map_or(result, |&pointer| self.reasoner.values.address(pointer));
        let values = &self.reasoner.values;
        let pointers = operands.iter().copied().enumerate().filter(|&(_, it)| values.ty(it).has_pointers());
        let (through, attributes): (Operands, _) = match effect {
            &Effect::Lifetime { starts } if let Some(Symbol::Object(_)) = values.symbol(start) => {
                return Side::BOTH.into_iter().try_for_each(|side| self.erase(path, side, start, starts));
            }
            Effect::NewScope(_) | Effect::StackSave | Effect::AllocatorArgument { .. } => return Ok(()),
            Effect::Call(call) => {
                let written = pointers.filter(|&(at, _)| call.possible_uses(at).contains(Use::Write));
                (written.map(|(_, pointer)| pointer).collect(), call.attributes())
            }
            Effect::Allocate(_) => (smallvec![result], FnAttr::NoOtherWrite.into()),
            Effect::Free => {
                if operands[1] == self.booleans[1] {
                    self.level_apart_from(path, self.reasoner.values.root(start))?;
                }
                (Operands::new(), FnAttr::NoOtherWrite.into())
            }
            Effect::Load(_) => (Operands::new(), FnAttr::NO_WRITES),
            Effect::StackRestore => (Operands::new(), Default::default()),
            _ => (pointers.map(|(_, pointer)| pointer).collect(), FnAttr::NoOtherWrite.into()),
        };
        // What the others do may depend on any object.
        let is_modest = matches!(effect, Effect::Call(call) if call.callee == Callee::Pointer);
        self.change_memory(path, is_modest.then_some(both), through, attributes)?;
        if matches!(effect, Effect::Lifetime { .. }) {
            self.forget_lives(path);
        }
        Ok(())
    }

    /// For an event that sees the memory, and may write it `through` these pointers and as its attributes allow. With
    /// `arguments`, it is a call, which cannot see an object that has only been lent to others.
    fn change_memory(
        &mut self,
        path: &mut Path,
        arguments: Option<Arguments>,
        through: Operands,
        attributes: EnumSet<FnAttr>,
    ) -> Progress<()> {
        if let Err(stuck) = self.level_memories(path, Effort::Full) {
            let hidden =
                arguments.map(|arguments| self.hidden_from(arguments)).filter(|it| !it.is_empty()).ok_or(stuck)?;
            let ([old, new], view) =
                (MEMORIES.map(|slot| self.get(path, slot)), self.reasoner.view_id(View::without(hidden)));
            self.show(path, Claim::Memory(old?, new?, view))?;
            path.lead = 0;
        }
        if attributes.is_superset(FnAttr::NO_WRITES) {
            return Ok(());
        }
        let through = through.into_iter().map(|pointer| self.reasoner.values.address(pointer)).collect();
        let [writes_other, writes_stack] =
            [FnAttr::NoOtherWrite, FnAttr::NoCallerStack].map(|it| !attributes.contains(it));
        let (earlier, own, ty) =
            (self.get(path, MEMORIES[0])?, self.get(path, MEMORIES[1])?, self.reasoner.values.memory);
        let unknown = arguments.map(|it| self.reasoner.layout.objects.not_yet_captured(it.nodes)).unwrap_or_default();
        let event = Aftermath { earlier, twin: None, through, writes_other, writes_stack, unknown };
        let old = self.fresh(path, Symbol::Aftermath(event.clone()), ty);
        let twin = (own != earlier).then_some(Aftermath { earlier: own, twin: Some(old), ..event });
        let new = twin.map_or(old, |twin| self.fresh(path, Symbol::Aftermath(twin), ty));
        MEMORIES.into_iter().zip([old, new]).for_each(|(slot, memory)| self.set(path, slot, memory));
        Ok(())
    }

    /// The stack objects that have not been captured, and that none of the arguments may point to.
    fn hidden_from(&mut self, arguments: Arguments) -> Vec<Value> {
        let Reasoner { values, layout, .. } = &mut self.reasoner;
        let pointers: Operands =
            arguments.values.into_iter().flatten().copied().filter(|&it| values.ty(it).has_pointers()).collect();
        let addresses: Operands = pointers.into_iter().map(|pointer| values.address(pointer)).collect();
        let lent = layout.objects.all.iter_enumerated().filter(|(_, it)| it.reach == Reach::Lent).map(|(id, _)| id);
        let unknown = lent.chain(layout.objects.not_yet_captured(arguments.nodes)).map(|id| self.objects[id]);
        unknown
            .filter(|&object| addresses.iter().all(|&it| Layout::is_foreign(values, object, values.root(it))))
            .collect()
    }

    /// After a lifetime has begun or ended through a pointer that may be to any shared object.
    fn forget_lives(&mut self, path: &mut Path) {
        let shared = self.reasoner.layout.objects.all.iter_enumerated().filter(|(_, it)| it.reach > Reach::Private);
        for (object, _) in shared {
            let life = self.fresh(path, Symbol::Input, self.reasoner.values.info(self.booleans[0]).ty);
            Side::BOTH.into_iter().for_each(|side| self.set(path, Slot::Own(side, Part::Life(object)), life));
        }
    }

    fn note_unwinding(&mut self, path: &mut Path, operators: [OperatorId; 2]) {
        let calls = operators.map(|operator| match self.reasoner.values.operators.op(operator) {
            Op::Effect(Effect::Call(call)) if call.is_caught => Some(call.attributes()),
            _ => None,
        });
        if calls == [None; 2] {
            return;
        }
        // If only one is caught, `before` promises that it does not unwind.
        let unwound = match calls {
            [Some(attributes), Some(_)] if !attributes.contains(FnAttr::NoUnwind) => {
                let unwound = self.fresh(path, Symbol::Input, self.reasoner.values.info(self.booleans[0]).ty);
                self.require(path, Side::Before, Fact::Defined(unwound));
                unwound
            }
            _ => self.booleans[0],
        };
        let thrown = self.fresh(path, Symbol::Input, self.reasoner.values.void);
        for side in Side::BOTH.into_iter().filter(|&side| calls[side as usize].is_some()) {
            self.set(path, Slot::Own(side, Part::Unwound), unwound);
            self.set(path, Slot::Own(side, Part::Thrown), thrown);
        }
    }
}
