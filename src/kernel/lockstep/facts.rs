//! What is known on a path: the branches taken, and what follows from `before` not having had UB.

use super::operators::{Kind, OperatorId};
use super::table::Table;
use super::values::{Head, Value, Values, fingerprint};
use crate::bits::Bits;
use crate::graph::{Op, Type};
use crate::ops::Role;
use indexmap::IndexSet;
use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};
use smallvec::SmallVec;

index_vec::define_index_type! {
    /// Facts are numbered as they are first learnt.
    pub struct FactId = u32;
    DEFAULT = FactId::from_raw_unchecked(0);
}

index_vec::define_index_type! {
    pub struct KeysId = u32;
}

/// Some values of an integer. A set of booleans is always given by its members.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Keys {
    pub listed: SmallVec<[Bits; 1]>,
    /// It is all the others.
    pub is_inverse: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Fact {
    /// It is neither poison nor undef.
    Defined(Value),
    /// Each reading of it is one of these, and not poison.
    Among(Value, KeysId),
    /// The operation is not UB for its operands.
    Safe(Value),
    /// The access is not UB, for any pointer with its address.
    Allowed(Touch),
    /// The load gives the same from this later memory.
    Read(Value, Value),
    /// `after` has made this choice; and `before` has followed it.
    Chosen(Value),
    Followed(Value),
}

/// An access, apart from the values that it moves.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Touch {
    pub address: Value,
    /// Within one epoch no object comes or goes, no alias scope is declared, and no other thread is given memory.
    pub epoch: Value,
    pub size: u64,
    pub alignment: u64,
    pub manner: Manner,
    /// The operation that has its claims about aliasing.
    pub claims: OperatorId,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Manner {
    /// It only says that the bytes are there.
    Probe,
    /// It may be of a stack object that is dead.
    Load,
    Read,
    Write,
}

#[derive(Clone, Default)]
pub struct FactSet {
    members: Table,
    /// Two sets with one version are equal.
    pub version: u32,
    /// How many facts and how many conditions there were when it last changed. It has no later ones.
    horizon: [u32; 2],
}

#[derive(Default)]
pub struct Facts {
    all: IndexSet<Fact, FxBuildHasher>,
    keys: IndexSet<Keys, FxBuildHasher>,
    /// Each `Among` by its value, each `Allowed` by the root of its address, and that a pointer is defined by its base.
    about: FxHashMap<Value, SmallVec<[FactId; 2]>>,
    /// Those that can be premises of a window.
    conditions: Vec<FactId>,
    /// Those that have met an obligation of `after`, and so are less likely to meet another.
    pub spent: FxHashSet<FactId>,
    /// The first that has been learnt since the sides were last level.
    pub recent: FactId,
    versions: u32,
}

impl Keys {
    pub fn only(&self) -> Option<&Bits> {
        if let ([key], false) = (&self.listed[..], self.is_inverse) { Some(key) } else { None }
    }

    pub fn has(&self, key: &Bits) -> bool {
        self.listed.contains(key) != self.is_inverse
    }

    pub fn is_subset(&self, other: &Self) -> bool {
        match self.is_inverse {
            false => self.listed.iter().all(|key| other.has(key)),
            true => other.is_inverse && other.listed.iter().all(|key| !self.has(key)),
        }
    }

    pub fn inverse(&self) -> Self {
        Self { is_inverse: !self.is_inverse, ..self.clone() }
    }
}

impl FactSet {
    pub fn has(&self, fact: FactId) -> bool {
        self.members.get(fact.index() / 32) >> (fact.index() % 32) & 1 == 1
    }

    /// Those of its members that `other` lacks.
    pub fn beyond(&self, other: &Self) -> Vec<FactId> {
        let words = self.members.differences(&other.members);
        let candidates = words.flat_map(|word| (32 * word..32 * word + 32).map(FactId::new));
        candidates.filter(|&fact| self.has(fact) && !other.has(fact)).collect()
    }
}

impl Facts {
    pub fn get(&self, id: FactId) -> Fact {
        self.all[id.index()]
    }

    pub fn begin_stretch(&mut self) {
        self.recent = FactId::new(self.all.len());
    }

    pub fn keys(&self, id: KeysId) -> &Keys {
        &self.keys[id.index()]
    }

    pub fn keys_id(&mut self, mut keys: Keys) -> KeysId {
        if keys.is_inverse && keys.listed.first().is_some_and(|key| key.width() == 1) {
            let members = [false, true].map(Bits::from).into_iter().filter(|bit| keys.has(bit)).collect();
            keys = Keys { listed: members, is_inverse: false };
        }
        KeysId::new(self.keys.insert_full(keys).0)
    }

    pub fn find(&self, values: &Values, set: &FactSet, fact: Fact) -> Option<FactId> {
        let id = match fact {
            Fact::Defined(value) => values.info(value).defined,
            _ => self.all.get_index_of(&fact).map(FactId::new),
        };
        id.filter(|&id| set.has(id))
    }

    /// The members of `set` that are about this value or this root, the latest first.
    pub fn about<'f>(&'f self, set: &'f FactSet, value: Value) -> impl Iterator<Item = (FactId, Fact)> + 'f {
        let all = self.about.get(&value).into_iter().flatten().rev();
        all.filter(|&&id| set.has(id)).map(|&id| (id, self.get(id)))
    }

    /// The members of `set` among the `reach` facts that were learnt last before its own last, the latest first.
    pub fn latest<'f>(&'f self, set: &'f FactSet, reach: usize) -> impl Iterator<Item = (FactId, Fact)> + 'f {
        let all = (0..set.horizon[0]).rev().map(FactId::from_raw).skip_while(|&id| !set.has(id));
        all.take(reach).filter(|&id| set.has(id)).map(|id| (id, self.get(id)))
    }

    /// The same of those that can be premises of a window.
    pub fn latest_conditions<'f>(&'f self, set: &'f FactSet, reach: usize) -> impl Iterator<Item = FactId> + 'f {
        let all = self.conditions[..set.horizon[1] as usize].iter().rev().copied().skip_while(|&id| !set.has(id));
        all.take(reach).filter(|&id| set.has(id))
    }

    pub fn insert(&mut self, set: &mut FactSet, id: FactId) {
        set.members.set(id.index() / 32, set.members.get(id.index() / 32) | 1 << (id.index() % 32));
        self.renew(set);
    }

    pub fn remove(&mut self, set: &mut FactSet, id: FactId) {
        set.members.set(id.index() / 32, set.members.get(id.index() / 32) & !(1 << (id.index() % 32)));
        self.renew(set);
    }

    pub fn intersect(&mut self, set: &mut FactSet, other: &FactSet) {
        for word in set.members.differences(&other.members).collect::<Vec<_>>() {
            set.members.set(word, set.members.get(word) & other.members.get(word));
        }
        self.renew(set);
    }

    fn renew(&mut self, set: &mut FactSet) {
        self.versions += 1;
        (set.version, set.horizon) = (self.versions, [self.all.len(), self.conditions.len()].map(|it| it as u32));
    }

    /// Adds `fact` and what plainly follows from it.
    pub fn learn(&mut self, values: &mut Values, set: &mut FactSet, mut fact: Fact) {
        while self.find(values, set, fact).is_none() {
            let id = self.id(values, fact);
            self.insert(set, id);
            fact = match fact {
                Fact::Defined(value) if is_injective(values, value) => Fact::Defined(values.operands(value)[0]),
                _ => break,
            };
        }
    }

    /// Lets it be a premise that the selector of a `switch` is defined. No one way of it says so.
    pub fn offer_definedness(&mut self, values: &Values, set: &mut FactSet, selector: Value) {
        let is_worth = values.operator(selector).is_some() && *values.ty(selector) != Type::BOOL;
        if let Some(id) = values.info(selector).defined.filter(|id| is_worth && self.conditions.last() != Some(id)) {
            self.conditions.push(id);
            self.renew(set);
        }
    }

    fn id(&mut self, values: &mut Values, fact: Fact) -> FactId {
        let (index, is_new) = self.all.insert_full(fact);
        let id = FactId::new(index);
        match fact {
            _ if !is_new => {}
            Fact::Defined(value) => {
                values.set_defined(value, id);
                if is_injective(values, value) {
                    self.about.entry(values.operands(value)[0]).or_default().push(id);
                }
                self.conditions.extend((values.kind(value) == Some(Kind::Restriction)).then_some(id));
            }
            Fact::Among(value, _) => {
                self.about.entry(value).or_default().push(id);
                self.conditions.push(id);
            }
            Fact::Safe(value) => {
                let is_transparent =
                    values.operator(value).is_some_and(|it| values.operators.traits(it).is_transparent);
                self.conditions.extend(is_transparent.then_some(id));
                if values.is_note(value) {
                    self.about.entry(values.operands(value)[0]).or_default().push(id);
                }
            }
            Fact::Allowed(touch) => self.about.entry(values.root(touch.address)).or_default().push(id),
            Fact::Read(load, _) => self.about.entry(load).or_default().push(id),
            Fact::Chosen(_) | Fact::Followed(_) => {}
        }
        id
    }

    /// The same in each pass.
    pub fn fingerprint(&self, values: &Values, fact: Fact) -> u64 {
        let own = values.info(fact.subject()).fingerprint;
        match fact {
            Fact::Among(_, keys) => fingerprint((own, self.keys(keys))),
            Fact::Allowed(it) => fingerprint((own, values.info(it.epoch).fingerprint, it.claims, it.manner)),
            _ => fingerprint((own, std::mem::discriminant(&fact))),
        }
    }
}

/// Whether the value is poison if its first operand is, and differs whenever that does.
fn is_injective(values: &Values, value: Value) -> bool {
    let Head::Apply(operator) = values.head(value) else { return values.head(value) == Head::Complement };
    let traits = values.operators.traits(operator);
    let is_scalar = matches!(values.op(value), Some(Op::Encoded(_))) && values.ty(value).lane_count() == 1;
    traits.kind == Kind::Restriction || traits.role == Some(Role::Offset) && is_scalar
}

impl Fact {
    /// The same of another value. The epoch of an access stays.
    pub fn about(self, value: Value) -> Self {
        match self {
            Self::Defined(_) => Self::Defined(value),
            Self::Among(_, keys) => Self::Among(value, keys),
            Self::Safe(_) => Self::Safe(value),
            Self::Allowed(touch) => Self::Allowed(Touch { address: value, ..touch }),
            Self::Read(_, memory) => Self::Read(value, memory),
            Self::Chosen(_) => Self::Chosen(value),
            Self::Followed(_) => Self::Followed(value),
        }
    }

    pub fn subject(self) -> Value {
        match self {
            Self::Defined(it) | Self::Among(it, _) | Self::Safe(it) | Self::Chosen(it) | Self::Followed(it) => it,
            Self::Read(load, _) => load,
            Self::Allowed(touch) => touch.address,
        }
    }
}
