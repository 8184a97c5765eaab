//! Writes the [sketch](super::cutout) of a claim as a window.
//!
//! What the sides have in common becomes an input. An input that may be undef stands for any *set* of values, and each
//! use reads one of them. So `after` gets a new input for each of its readings; `before` may read as it likes, and is
//! made to read the same ones in the same order. A premise is about all readings, and so about any of those.

use super::cutout::{CONDITIONS_SEARCHED, Originals, Size, Sketch};
use super::facts::{Fact, FactId, FactSet, Keys};
use super::operators::{Kind, OperatorId, pointer_bits};
use super::reasoner::{Claim, Effort, Reasoner};
use super::values::{Head, Symbol, Value};
use super::window::{Condition, Outline, Piece, PieceId, Question, Window};
use crate::bits::Bits;
use crate::graph::{Op, Operation, Scalar, Type};
use crate::work::{self, Weight};
use indexmap::IndexSet;
use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};
use smallvec::{SmallVec, smallvec};

/// The premises are repeated for this many readings.
const MAX_READINGS: u32 = 4;
const MAX_NOTES: usize = 2;
const MAX_PIECES: usize = 160;

/// Those of an input that may be undef.
#[derive(Default)]
struct Readings {
    inputs: SmallVec<[PieceId; 2]>,
    /// How many each side has made.
    made: [usize; 2],
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Reader {
    Before,
    After,
    /// It takes the reading with this number.
    Premise(u32),
}

struct Cutter<'c, 'r, 'w> {
    reasoner: &'c mut Reasoner<'r, 'w>,
    set: &'c FactSet,
    originals: &'c Originals,
    opened: FxHashSet<Value>,
    uses_inner_facts: bool,
    pieces: IndexSet<Piece, FxBuildHasher>,
    premises: Vec<Condition>,
    /// The values that are the same at each reading.
    fixed: FxHashMap<Value, PieceId>,
    readings: FxHashMap<Value, Readings>,
    /// Those of the fixed values that are computed.
    defined: Vec<(Value, PieceId)>,
    /// Each is a phi that is poison outside a range, and is taken for that phi.
    ranges: &'c [Value],
    has_stack_object: bool,
    visits: usize,
    /// By the number of an input.
    sources: FxHashMap<u32, Value>,
}

impl Reasoner<'_, '_> {
    /// Also gives what each input stands for, unless that is a further reading.
    pub(super) fn cut_out(
        &mut self,
        claim: Claim,
        sketch: &Sketch,
        set: &FactSet,
        size: Size,
        ranges: &[Value],
    ) -> Option<(Window, Vec<Option<Value>>)> {
        let is_step = matches!(claim, Claim::Fact(Fact::Defined(_))) && size.facts == 0;
        if is_step {
            let operands = self.values.operands(sketch.new?).clone();
            let is_defined = |operand| self.prove(Claim::Fact(Fact::Defined(operand)), set, Effort::Local);
            operands.into_iter().all(is_defined).then_some(())?;
        }
        let mut cutter = Cutter {
            opened: self.opened(sketch, size, is_step),
            reasoner: self,
            set,
            originals: &sketch.originals,
            uses_inner_facts: size.facts > 0,
            pieces: IndexSet::default(),
            premises: Vec::new(),
            fixed: FxHashMap::default(),
            readings: FxHashMap::default(),
            defined: Vec::new(),
            ranges,
            has_stack_object: false,
            visits: 0,
            sources: FxHashMap::default(),
        };
        let question = cutter.question(claim, sketch)?;
        cutter.add_premises(&sketch.premises, sketch.new)?;
        let Cutter { pieces, premises, visits, sources, .. } = cutter;
        // A note says nothing of what comes from undef, though `after` may really have a constant there.
        let is_undef =
            |piece: &Piece| matches!(piece, &Piece::Apply(it, _) if *self.values.operators.op(it) == Op::Undef);
        (!sketch.new.is_some_and(|it| self.values.is_note(it)) || !pieces.iter().any(is_undef)).then_some(())?;
        let source = |piece: &Piece| {
            if let Piece::Input { number, .. } = piece { Some(sources.get(number).copied()) } else { None }
        };
        let inputs = pieces.iter().filter_map(source).collect();
        work::spend(Weight::Term, visits);
        let big_endian = self.layout.graphs[0].target.big_endian;
        Some((Window { pieces: pieces.into_iter().collect(), premises, question, big_endian }, inputs))
    }
}

impl Cutter<'_, '_, '_> {
    fn question(&mut self, claim: Claim, sketch: &Sketch) -> Option<Question> {
        let Some(value) = sketch.new else { return (!sketch.premises.is_empty()).then_some(Question::Absurd) };
        let new = self.piece(value, Reader::After)?;
        Some(match claim {
            Claim::Fact(Fact::Among(_, keys)) => {
                Question::Holds(Condition::Among(new, self.reasoner.facts.keys(keys).clone()))
            }
            Claim::Fact(Fact::Defined(_)) if self.readings.is_empty() => Question::Holds(Condition::Defined(new)),
            // It is not undef if any two readings agree.
            Claim::Fact(Fact::Defined(_)) => {
                let again = self.piece(value, Reader::After)?;
                Question::Holds(self.equality(value, [new, again])?)
            }
            Claim::Fact(_) => self.opened.contains(&value).then_some(Question::Holds(Condition::Safe(new)))?,
            _ => {
                let (old, mut inputs) = (sketch.old?, self.readings.keys().chain(self.fixed.keys()));
                let olds = self.reasoner.cone(Some(old), u32::MAX);
                // Only a premise could tell `before` what an input is that it does not read.
                let is_foreign = |input: &Value| !olds.contains(input) && !self.opened.contains(input);
                (!sketch.premises.is_empty() || !inputs.any(is_foreign)).then_some(())?;
                Question::Refines([self.piece(old, Reader::Before)?, new])
            }
        })
    }

    fn add_premises(&mut self, premises: &[Fact], subject: Option<Value>) -> Option<()> {
        let most =
            self.readings.values().map(|readings| readings.inputs.len() as u32).max().unwrap_or(1).min(MAX_READINGS);
        for (&fact, reading) in (0..most).flat_map(|reading| premises.iter().map(move |fact| (fact, reading))) {
            let piece = self.piece(fact.subject(), Reader::Premise(reading))?;
            self.assume(match fact {
                Fact::Among(_, keys) => Condition::Among(piece, self.reasoner.facts.keys(keys).clone()),
                Fact::Defined(_) => Condition::Defined(piece),
                _ => Condition::Safe(piece),
            });
        }
        for (value, first) in std::mem::take(&mut self.defined) {
            for reading in 1..most {
                let other = self.compute(value, Reader::Premise(reading))?;
                self.equality(value, [first, other])
                    .filter(|_| other != first)
                    .into_iter()
                    .for_each(|it| self.assume(it));
            }
        }
        if self.uses_inner_facts && !self.has_stack_object {
            self.add_extent(subject);
        }
        Some(())
    }

    fn assume(&mut self, condition: Condition) {
        self.premises.extend((!self.premises.contains(&condition)).then_some(condition));
    }

    /// That two readings of an integer are equal.
    fn equality(&mut self, value: Value, readings: [PieceId; 2]) -> Option<Condition> {
        matches!(self.reasoner.values.ty(value), Type::Scalar(Scalar::Int(_))).then_some(())?;
        let equals = self.operator(Op::Encoded(Operation::with_flags("llvm.icmp", &["eq"])), &Type::BOOL);
        let keys = Keys { listed: smallvec![true.into()], is_inverse: false };
        Some(Condition::Among(self.add(Piece::Apply(equals, readings[..].into())), keys))
    }

    /// What is known of the object behind one pointer. Two need not have been there at the same time, so it is only one:
    /// the one that `subject` restricts, or else an input.
    fn add_extent(&mut self, subject: Option<Value>) -> Option<()> {
        let values = &self.reasoner.values;
        let inner = |&value: &Value| (values.kind(value) == Some(Kind::Restriction)).then(|| values.operands(value)[0]);
        let restricted =
            std::iter::successors(subject, inner).skip(1).last().and_then(|it| Some((*self.fixed.get(&it)?, it)));
        let inputs = self.fixed.iter().filter(|(_, piece)| matches!(self.pieces[piece.index()], Piece::Input { .. }));
        let is_pointer = |it: &(PieceId, Value)| pointer_bits(values.ty(it.1)).is_some_and(|bits| bits <= 64);
        let (piece, pointer) = restricted
            .filter(is_pointer)
            .or_else(|| inputs.map(|(&value, &piece)| (piece, value)).filter(is_pointer).min())?;
        let pointer = self.originals.get(&pointer).map_or(pointer, |it| it.value);
        let address = self.reasoner.values.address(pointer);
        let Reasoner { values, facts, .. } = &*self.reasoner;
        let touches =
            facts.about(self.set, values.root(address)).take(CONDITIONS_SEARCHED).filter_map(|(id, fact)| match fact {
                Fact::Allowed(touch) if touch.size > 0 => Some((id, touch)),
                _ => None,
            });
        let (touches, ty): (Vec<_>, _) = (touches.collect(), values.ty(pointer).clone());
        let near = touches.iter().filter_map(|&(id, touch)| {
            Some((values.distance(address, touch.address)?, touch.alignment, touch.size, id))
        });
        let (farthest, best_aligned) = (near.clone().max(), near.max_by_key(|it| (it.1, it.0 == 0)));
        let steps =
            facts.about(self.set, pointer).take(CONDITIONS_SEARCHED).filter(|it| matches!(it.1, Fact::Defined(_)));
        let steps: Vec<_> = steps
            .map(|(id, fact)| (id, fact.subject()))
            .filter(|it| values.kind(it.1) == Some(Kind::Function))
            .collect();
        let is_constant = |step: Value| values.operands(step)[1..].iter().all(|&it| values.bits(it).is_some());
        let moves =
            |step: Value| values.operands(step)[1..].iter().any(|&it| values.bits(it).is_some_and(|it| !it.is_zero()));
        let accessed = |&(id, step): &(FactId, Value)| {
            let address = values.addresses.get(&step)?;
            Some((id, step, Some(*touches.iter().find(|(_, touch)| touch.address == *address)?)))
        };
        let constant = steps.iter().find(|it| is_constant(it.1) && moves(it.1)).map(|&(id, step)| (id, step, None));
        if let Some((id, step, touch)) = constant.or_else(|| steps.iter().find_map(accessed)) {
            let (operator, mut operands) = (values.operator(step)?, smallvec![piece]);
            for index in values.operands(step).clone().into_iter().skip(1) {
                operands.push(self.piece(index, Reader::Premise(0))?);
            }
            let step = self.add(Piece::Apply(operator, operands));
            self.reasoner.grounds.extend(touch.map(|(id, _)| id).into_iter().chain([id]));
            self.assume(Condition::Defined(step));
            touch.into_iter().for_each(|(_, touch)| self.assume(Condition::Inside(step, touch.size)));
        }
        let place = |this: &mut Self, distance: i64, id: FactId| {
            let distance = this.literal(Bits::from_signed(pointer_bits(&ty)?, distance.into()));
            this.reasoner.grounds.push(id);
            Some(this.advance(smallvec![piece, distance], vec![1], &ty))
        };
        let (distance, _, size, id) = farthest?;
        // An access to the same address says nothing of a pointer that its own flags make poison.
        (self.reasoner.values.root(address) == pointer || self.is_defined(pointer)).then_some(())?;
        let end = place(self, distance, id)?;
        self.assume(Condition::Inside(end, size));
        let (distance, alignment, _, id) = best_aligned.filter(|it| it.1 > 1 && restricted.is_some())?;
        let operands = smallvec![place(self, distance, id)?, self.literal(Bits::new(64, alignment.into()))];
        let align = self.operator(Op::Encoded(Operation::named("llvm.attribute.align")), &ty);
        let aligned = self.add(Piece::Apply(align, operands));
        self.assume(Condition::Defined(aligned));
        Some(())
    }

    fn add(&mut self, piece: Piece) -> PieceId {
        PieceId::new(self.pieces.insert_full(piece).0)
    }

    fn operator(&mut self, op: Op, ty: &Type) -> OperatorId {
        self.reasoner.values.operators.id(&op, ty)
    }

    fn literal(&mut self, bits: Bits) -> PieceId {
        let operator = self.operator(Op::Constant(bits.clone()), &Type::int(bits.width()));
        self.add(Piece::Apply(operator, SmallVec::new()))
    }

    fn advance(&mut self, operands: SmallVec<[PieceId; 3]>, numbers: Vec<i128>, ty: &Type) -> PieceId {
        let operator = self.operator(Op::Encoded(Operation { numbers, ..Operation::named("llvm.getelementptr") }), ty);
        self.add(Piece::Apply(operator, operands))
    }

    fn knows(&mut self, fact: Fact) -> bool {
        let original = self.originals.get(&fact.subject());
        let original = original.filter(|it| it.is_same_operation || matches!(fact, Fact::Defined(_)));
        let original = original.map(|it| fact.about(it.value));
        [fact]
            .into_iter()
            .chain(original)
            .any(|fact| self.reasoner.knows(self.set, fact) || self.reasoner.recalls(Claim::Fact(fact), self.set))
    }

    fn is_defined(&mut self, value: Value) -> bool {
        self.reasoner.is_plainly_defined(value) || self.knows(Fact::Defined(value))
    }

    /// Whether the window computes the value where this reader reads it.
    fn is_computed(&mut self, value: Value, reader: Reader) -> bool {
        let traits = self.reasoner.values.operator(value).map(|it| self.reasoner.values.operators.traits(it));
        let operands = self.reasoner.values.operands(value).clone();
        self.opened.contains(&value)
            && traits.is_none_or(|traits| {
                // In `before`, UB would be a premise. In `after`, each reading would need its own input.
                (traits.kind != Kind::Hazard || reader == Reader::After || self.knows(Fact::Safe(value)))
                    && (traits.kind != Kind::Erratic || reader == Reader::After)
                    && (!traits.rereads
                        || operands
                            .into_iter()
                            .all(|it| self.is_defined(it) || self.reasoner.values.op(it) == Some(&Op::Poison)))
            })
    }

    fn piece(&mut self, value: Value, reader: Reader) -> Option<PieceId> {
        self.visits += 1;
        (self.visits <= MAX_PIECES).then_some(())?;
        if let Some(&piece) = self.fixed.get(&value) {
            return (reader == Reader::After || !matches!(self.pieces[piece.index()], Piece::Choose(..)))
                .then_some(piece);
        }
        if let Some(operator) = self.reasoner.values.operator(value).filter(|_| self.reasoner.is_literal(value)) {
            return Some(self.add(Piece::Apply(operator, SmallVec::new())));
        }
        let piece = match self.reasoner.values.symbol(value).cloned() {
            Some(Symbol::Choice(freeze, operands)) if self.opened.contains(&value) => {
                (reader == Reader::After).then_some(())?;
                let operand = self.piece(operands[0], reader)?;
                self.add(Piece::Choose(self.pieces.len() as u32, freeze, operand))
            }
            _ if !self.is_computed(value, reader) => return Some(self.input(value, reader)),
            // Any reading of its operands gives the one value that it has.
            _ if self.uses_inner_facts
                && self.knows(Fact::Defined(value))
                && self.is_computed(value, Reader::Before) =>
            {
                let piece = self.compute(value, Reader::Premise(0))?;
                self.assume(Condition::Defined(piece));
                self.defined.push((value, piece));
                piece
            }
            _ => return self.compute(value, reader),
        };
        self.fixed.insert(value, piece);
        Some(piece)
    }

    fn compute(&mut self, value: Value, reader: Reader) -> Option<PieceId> {
        let operands = self.reasoner.values.operands(value).clone().into_iter();
        let mut operands = operands.map(|operand| self.piece(operand, reader)).collect::<Option<SmallVec<_>>>()?;
        let ty = self.reasoner.values.ty(value).clone();
        let operator = match self.reasoner.values.head(value) {
            Head::Apply(operator) => operator,
            Head::Address { offset, scales } => {
                let scales = self.reasoner.values.scales(scales).iter().map(|&scale| scale.into()).chain([1]).collect();
                operands.push(self.literal(Bits::from_signed(pointer_bits(&ty)?, offset.into())));
                return Some(self.advance(operands, scales, &ty));
            }
            _ => {
                operands.push(self.literal(true.into()));
                self.operator(Op::Encoded(Operation::named("llvm.xor")), &ty)
            }
        };
        Some(self.add(Piece::Apply(operator, operands)))
    }

    fn input(&mut self, value: Value, reader: Reader) -> PieceId {
        let (number, ty) = (self.pieces.len() as u32, self.reasoner.values.info(value).ty);
        if !self.readings.contains_key(&value) {
            self.sources.insert(number, value);
        }
        if self.is_defined(value) {
            let piece = match self.outline(value) {
                Some(outline) => Piece::Object { number, ty, outline },
                None => Piece::Input { number, ty, may_be_poison: false },
            };
            let piece = self.add(piece);
            if let Some(restricted) = self.restricted(value, piece) {
                self.assume(Condition::Defined(restricted));
            }
            self.place_at_fixed_address(value, piece);
            self.assume_notes(value, piece);
            self.fixed.insert(value, piece);
            return piece;
        }
        let Readings { inputs, made } = self.readings.entry(value).or_default();
        let wanted = match reader {
            Reader::Premise(reading) => reading as usize,
            Reader::Before => made[0],
            Reader::After => made[1],
        };
        made[0] += usize::from(reader == Reader::Before);
        made[1] += usize::from(reader == Reader::After);
        if !inputs.is_empty() && (reader != Reader::After || wanted < inputs.len()) {
            return inputs[wanted.min(inputs.len() - 1)];
        }
        let (first, own) = (inputs.first().copied(), self.reasoner.values.ty(value).clone());
        let piece = match first.filter(|_| matches!(own, Type::Scalar(Scalar::Int(_)))) {
            // If one reading is poison, `before` can take that for each of its own. So all are, or none is.
            Some(first) => {
                let difference = self.add(Piece::Input { number, ty, may_be_poison: false });
                let xor = self.operator(Op::Encoded(Operation::named("llvm.xor")), &own);
                self.add(Piece::Apply(xor, smallvec![first, difference]))
            }
            None => self.add(Piece::Input { number, ty, may_be_poison: true }),
        };
        let piece = self.restricted(value, piece).unwrap_or(piece);
        self.readings.entry(value).or_default().inputs.push(piece);
        piece
    }

    /// What is noted of a value that is defined, such as its range.
    fn assume_notes(&mut self, value: Value, piece: PieceId) {
        let Reasoner { values, facts, .. } = &*self.reasoner;
        let is_note = |it: &(FactId, Fact)| matches!(it.1, Fact::Safe(_)) && self.uses_inner_facts;
        let notes: SmallVec<[_; 2]> = facts.about(self.set, value).filter(is_note).take(MAX_NOTES).collect();
        let parts = |(id, note): (FactId, Fact)| {
            let constants = values.operands(note.subject())[1..].iter().map(|&it| values.bits(it).cloned());
            Some((id, values.operator(note.subject())?, constants.collect::<Option<Vec<_>>>()?))
        };
        for (id, operator, constants) in notes.into_iter().filter_map(parts).collect::<Vec<_>>() {
            let operands = [piece].into_iter().chain(constants.into_iter().map(|bits| self.literal(bits))).collect();
            let note = self.add(Piece::Apply(operator, operands));
            self.reasoner.grounds.push(id);
            self.assume(Condition::Safe(note));
        }
    }

    /// The object of a pointer that is made from a number is not known, but its address is.
    fn place_at_fixed_address(&mut self, value: Value, piece: PieceId) -> Option<()> {
        let bits = pointer_bits(self.reasoner.values.ty(value))?;
        let keys =
            Keys { listed: smallvec![self.reasoner.values.fixed_address(value)?.resize(bits)], is_inverse: false };
        let cast = self.operator(Op::Encoded(Operation::named("llvm.ptrtoaddr")), &Type::int(bits));
        let address = self.add(Piece::Apply(cast, smallvec![piece]));
        self.assume(Condition::Among(address, keys));
        Some(())
    }

    /// One reading of `value` or poison, if it has been given a range.
    fn restricted(&mut self, value: Value, reading: PieceId) -> Option<PieceId> {
        let values = &self.reasoner.values;
        let &restricted = self.ranges.iter().find(|&&range| values.operands(range)[0] == value)?;
        let [range, low, high] = [restricted, values.operands(restricted)[1], values.operands(restricted)[2]]
            .map(|it| values.operator(it).expect("these are operations"));
        let [low, high] = [low, high].map(|bound| self.add(Piece::Apply(bound, SmallVec::new())));
        Some(self.add(Piece::Apply(range, smallvec![reading, low, high])))
    }

    /// Two stack objects may share an address at different times, so a window knows at most one.
    fn outline(&mut self, value: Value) -> Option<Outline> {
        let layout = self.reasoner.layout;
        match *self.reasoner.values.symbol(value)? {
            Symbol::Global(at) => {
                let &crate::graph::Global { size, alignment, is_final, is_constant, may_merge, .. } =
                    layout.interface.globals[at];
                Some(Outline { size, alignment, is_final, is_constant, may_merge })
            }
            Symbol::Object(id) if !std::mem::replace(&mut self.has_stack_object, true) => {
                let (size, alignment) = (Some(layout.objects.all[id].size), layout.objects.all[id].alignment);
                Some(Outline { size, alignment, is_final: true, is_constant: false, may_merge: false })
            }
            _ => None,
        }
    }
}
