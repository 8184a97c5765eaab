//! Hash-consed expressions for the values of both sides, and for their memories.
//!
//! A value stands for all that a use of it may read, poison included. So two nodes with one [`Value`] are
//! interchangeable even where they may be undef, and comparing them needs no term.

use super::facts::FactId;
use super::objects::{ObjectId, Origin};
use super::operators::{Kind, OperatorId, Operators, TypeId};
use crate::bits::Bits;
use crate::graph::{Op, Scalar, Type};
use crate::ops::Role;
use crate::work::{self, Weight};
use index_vec::IndexVec;
use indexmap::IndexSet;
use rustc_hash::{FxBuildHasher, FxHashMap};
use smallvec::SmallVec;
use std::hash::{BuildHasher, Hash};

index_vec::define_index_type! {
    pub struct Value = u32;
    DEBUG_FORMAT = "v{}";
}

index_vec::define_index_type! {
    pub struct SymbolId = u32;
}

index_vec::define_index_type! {
    /// Joins are numbered in the order in which they are passed.
    pub struct JoinId = u32;
}

index_vec::define_index_type! {
    pub struct ScalesId = u32;
}

pub type Operands = SmallVec<[Value; 4]>;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Head {
    Symbol(SymbolId),
    Apply(OperatorId),
    /// Of one bit.
    Complement,
    /// Operands: a root and some indices. The root, advanced by the offset and by each index times its scale. Unlike a
    /// `getelementptr` it claims nothing, so two ways to reach one place give one address.
    Address {
        offset: i64,
        scales: ScalesId,
    },
    /// Operands: a memory and an address.
    Load(OperatorId),
    /// A memory. Operands: the memory before, an address and a value.
    Store(OperatorId),
    /// A memory. Operands: the memory before, an address and a length; then a byte, or a memory and an address in it.
    Block(OperatorId),
    /// A memory in which a stack object has become blank. Operands: the memory before, and the object.
    Erase(Blank),
    /// The memory of a private object.
    Blank(Blank),
    /// The memory of the constant globals.
    Constants,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Blank {
    Uninitialised,
    Dead,
}

#[derive(Clone, Debug)]
pub enum Symbol {
    Argument(usize),
    /// By its position in `Interface::globals`.
    Global(usize),
    Object(ObjectId),
    /// What the edge into the join gives at this position.
    Phi(JoinId, usize, Origin),
    /// Something that both sides are given: a call's result, the memory on entry, an epoch.
    Input,
    /// The epoch after an object has begun or ended. For any other object it is still the earlier one.
    Lifetime {
        earlier: Value,
        object: Value,
    },
    /// The object that an event has made.
    Allocation,
    /// The memory after an event.
    Aftermath(Aftermath),
    /// One execution of an operation that chooses.
    Choice(OperatorId, Operands),
}

/// An event has left alone whatever it cannot write.
#[derive(Clone, Debug)]
pub struct Aftermath {
    pub earlier: Value,
    /// For a memory of `after` that differs from that of `before` where the event could not see it: that one.
    pub twin: Option<Value>,
    /// The pointers whose objects it may write.
    pub through: Operands,
    /// It may also write what it can reach in other ways, and such objects on the stack.
    pub writes_other: bool,
    pub writes_stack: bool,
    /// Objects that are captured only later.
    pub unknown: SmallVec<[ObjectId; 4]>,
}

#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Expression {
    pub head: Head,
    pub operands: Operands,
}

/// Orders symbols by when they get their values: those of a join, then those made on the way from there.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Age(u32);

#[derive(Clone, Copy)]
pub struct Info {
    pub ty: TypeId,
    /// The last join whose phis it mentions, and the age of its youngest symbol.
    pub join: Option<JoinId>,
    pub age: Age,
    /// A hash that is the same in each pass. Only guesses depend on it.
    pub fingerprint: u64,
    /// Set once some path knows it to be neither poison nor undef.
    pub defined: Option<FactId>,
}

pub struct Values<'o> {
    pub operators: &'o mut Operators,
    expressions: IndexSet<Expression, FxBuildHasher>,
    infos: IndexVec<Value, Info>,
    symbols: IndexVec<SymbolId, Symbol>,
    scales: IndexSet<SmallVec<[i64; 2]>, FxBuildHasher>,
    /// The addresses that pointers have been found to have.
    pub(super) addresses: FxHashMap<Value, Value>,
    /// The symbol of each of `Interface::globals` that is mentioned.
    pub globals: Vec<Option<Value>>,
    /// The age of the symbols that are made now.
    now: Age,
    /// The types that stand for an epoch and for a memory. Neither has lanes, and no node has the second.
    pub void: TypeId,
    pub memory: TypeId,
}

impl Age {
    pub fn of_join(join: JoinId) -> Self {
        Self(2 * join.raw() + 1)
    }
}

pub fn fingerprint(parts: impl Hash) -> u64 {
    FxBuildHasher.hash_one(parts)
}

impl<'o> Values<'o> {
    pub fn new(operators: &'o mut Operators) -> Self {
        let (expressions, infos, symbols, scales, addresses, globals, now) = Default::default();
        let [void, memory] = [Type::void(), Type::Vector(0, Scalar::Int(0))].map(|ty| operators.type_id(&ty));
        Self { void, memory, operators, expressions, infos, symbols, scales, addresses, globals, now }
    }

    pub fn head(&self, value: Value) -> Head {
        self.expressions[value.index()].head
    }

    pub fn operands(&self, value: Value) -> &Operands {
        &self.expressions[value.index()].operands
    }

    pub fn info(&self, value: Value) -> &Info {
        &self.infos[value]
    }

    pub fn ty(&self, value: Value) -> &Type {
        self.operators.ty(self.infos[value].ty)
    }

    pub fn set_defined(&mut self, value: Value, fact: FactId) {
        self.infos[value].defined = Some(fact);
    }

    pub fn symbol(&self, value: Value) -> Option<&Symbol> {
        if let Head::Symbol(id) = self.head(value) { Some(&self.symbols[id]) } else { None }
    }

    pub fn operator(&self, value: Value) -> Option<OperatorId> {
        if let Head::Apply(id) = self.head(value) { Some(id) } else { None }
    }

    /// Whether it is a check of its first operand that gives nothing, and that undef passes.
    pub fn is_note(&self, value: Value) -> bool {
        const NOTES: [&str; 3] = ["gimple.range", "gimple.nonnull", "gimple.aligned"];
        self.kind(value) == Some(Kind::Erratic)
            && matches!(self.op(value), Some(Op::Encoded(it)) if NOTES.contains(&&*it.name))
    }

    pub fn kind(&self, value: Value) -> Option<Kind> {
        self.operator(value).map(|id| self.operators.traits(id).kind)
    }

    pub fn op(&self, value: Value) -> Option<&Op> {
        self.operator(value).map(|id| self.operators.op(id))
    }

    pub fn bits(&self, value: Value) -> Option<&Bits> {
        self.operators.bits(self.operator(value)?)
    }

    /// The condition and the two arms, if the value is a choice between them by one bit.
    pub fn conditional(&self, value: Value) -> Option<[Value; 3]> {
        (self.operators.traits(self.operator(value)?).role == Some(Role::Conditional)).then_some(())?;
        <[_; 3]>::try_from(&self.operands(value)[..]).ok().filter(|parts| *self.ty(parts[0]) == Type::BOOL)
    }

    /// The operand, if the value is what some `freeze` made of it.
    pub fn frozen(&self, value: Value) -> Option<Value> {
        match self.symbol(value)? {
            Symbol::Choice(id, operands) if self.operators.traits(*id).kind == Kind::Freeze => Some(operands[0]),
            _ => None,
        }
    }

    /// The number, if the value is a constant pointer that is made from one.
    pub fn fixed_address(&self, value: Value) -> Option<&Bits> {
        let is_cast = matches!(self.op(value)?, Op::Encoded(it) if it.name == "llvm.inttoptr");
        self.bits(*self.operands(value).first().filter(|_| is_cast)?)
    }

    pub fn scales(&self, id: ScalesId) -> &[i64] {
        &self.scales[id.index()]
    }

    pub fn scales_id(&mut self, scales: SmallVec<[i64; 2]>) -> ScalesId {
        ScalesId::new(self.scales.insert_full(scales).0)
    }

    /// A value that nothing made so far mentions.
    pub fn fresh(&mut self, symbol: Symbol, ty: TypeId, fingerprint: u64) -> Value {
        let join = if let Symbol::Phi(join, ..) = symbol { Some(join) } else { None };
        let age = match symbol {
            Symbol::Argument(_) | Symbol::Global(_) | Symbol::Object(_) => Age::default(),
            _ => join.map_or(self.now, Age::of_join),
        };
        self.expressions
            .insert(Expression { head: Head::Symbol(self.symbols.push(symbol)), operands: Operands::new() });
        self.infos.push(Info { ty, join, age, fingerprint, defined: None })
    }

    /// From now on, symbols are younger than the phis of `join`.
    pub fn pass(&mut self, join: JoinId) {
        self.now = Age(Age::of_join(join).0 + 1);
    }

    /// The expression as it is given.
    pub fn make(&mut self, head: Head, operands: Operands, ty: TypeId) -> Value {
        work::spend(Weight::Visit, 2);
        let (index, is_new) = self.expressions.insert_full(Expression { head, operands });
        if is_new {
            work::spend(Weight::Term, 1);
            let mut info = Info { ty, join: None, age: Age::default(), fingerprint: fingerprint(head), defined: None };
            for &operand in &self.expressions[index].operands {
                let own = &self.infos[operand];
                (info.join, info.age) = (info.join.max(own.join), info.age.max(own.age));
                info.fingerprint = fingerprint((info.fingerprint, own.fingerprint));
            }
            self.infos.push(info);
        }
        Value::new(index)
    }

    pub fn apply(&mut self, operator: OperatorId, operands: Operands) -> Value {
        self.make(Head::Apply(operator), operands, self.operators.traits(operator).ty)
    }

    pub fn literal(&mut self, op: &Op, ty: TypeId) -> Value {
        let operator = self.operators.id(op, &self.operators.ty(ty).clone());
        self.apply(operator, Operands::new())
    }

    pub fn constant(&mut self, bits: Bits) -> Value {
        let operator = self.operators.id(&Op::Constant(bits.clone()), &Type::int(bits.width()));
        self.apply(operator, Operands::new())
    }
}
