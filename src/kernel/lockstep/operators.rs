//! Numbers the operations of all graphs that this thread has seen, and says how each is executed.

use crate::bits::Bits;
use crate::graph::{Access, Aliasing, Call, Callee, Effect, FnAttr, Op, Operation, Scalar, Type};
use crate::ops::{Feature, Library, Role, UndefTreatment};
use indexmap::{Equivalent, IndexMap, IndexSet};
use rustc_hash::FxBuildHasher;

index_vec::define_index_type! {
    /// An operation with the type of its result.
    pub struct OperatorId = u32;
}

index_vec::define_index_type! {
    pub struct TypeId = u32;
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    /// A constant, poison or undef.
    Literal,
    /// A monotone function of its operands.
    Function,
    /// The same, but it gives its first operand or poison.
    Restriction,
    /// A float result, with the flags that let it be computed in another way.
    FastMath,
    /// A monotone function of its operands that may be UB.
    Hazard,
    /// A function that may be UB, and may come to be so if its operands are refined.
    Erratic,
    /// It gives its operand, and is UB if that is poison or undef.
    Demand,
    /// It chooses among several results, each time that it is executed.
    Choice,
    Freeze,
    Load,
    Store,
    /// A fill or a copy.
    Block,
    Dereferenceable {
        or_null: bool,
    },
    /// A call that writes nothing, and returns.
    PureCall,
    /// Both sides must execute it, in the same order.
    Event,
    Unwound,
    Exception,
    Unsupported,
}

#[derive(Clone, Copy)]
pub struct Traits {
    pub kind: Kind,
    pub ty: TypeId,
    pub role: Option<Role>,
    /// It means the same in a window as in the function.
    pub is_transparent: bool,
    pub rereads: bool,
    pub makes_pointer: bool,
    /// For an access, the same with no alignment, which has no bearing on what is moved.
    pub unaligned: Option<OperatorId>,
}

#[derive(Default)]
pub struct Operators {
    operators: IndexMap<(Op, Type), Traits, FxBuildHasher>,
    types: IndexSet<Type, FxBuildHasher>,
}

#[derive(Hash)]
struct Key<'k>(&'k Op, &'k Type);

impl Equivalent<(Op, Type)> for Key<'_> {
    fn equivalent(&self, (op, ty): &(Op, Type)) -> bool {
        self.0 == op && self.1 == ty
    }
}

impl Operators {
    pub fn len(&self) -> usize {
        self.operators.len()
    }

    pub fn type_id(&mut self, ty: &Type) -> TypeId {
        TypeId::new(self.types.get_index_of(ty).unwrap_or_else(|| self.types.insert_full(ty.clone()).0))
    }

    pub fn ty(&self, id: TypeId) -> &Type {
        &self.types[id.index()]
    }

    /// `op` is no input, global or phi: those mean nothing outside their graph.
    pub fn id(&mut self, op: &Op, ty: &Type) -> OperatorId {
        OperatorId::new(self.operators.get_index_of(&Key(op, ty)).unwrap_or_else(|| {
            let plain = |access: &Access| Access { alignment: 1, ..access.clone() };
            let unaligned = match op {
                Op::Effect(Effect::Load(it)) if it.alignment > 1 => Some(Effect::Load(plain(it))),
                Op::Effect(Effect::Store(it)) if it.alignment > 1 => Some(Effect::Store(plain(it))),
                _ => None,
            };
            let unaligned = unaligned.map(|effect| self.id(&Op::Effect(effect), ty));
            let traits = Traits { unaligned, ..traits(op, ty, self.type_id(ty)) };
            self.operators.insert_full((op.clone(), ty.clone()), traits).0
        }))
    }

    pub fn op(&self, id: OperatorId) -> &Op {
        &self.operators.get_index(id.index()).expect("it was numbered").0.0
    }

    pub fn traits(&self, id: OperatorId) -> Traits {
        self.operators[id.index()]
    }

    pub fn bits(&self, id: OperatorId) -> Option<&Bits> {
        if let Op::Constant(bits) = self.op(id) { Some(bits) } else { None }
    }

    pub fn access(&self, id: OperatorId) -> Option<&Access> {
        if let Op::Effect(Effect::Load(it) | Effect::Store(it)) = self.op(id) { Some(it) } else { None }
    }

    pub fn aliasing(&self, id: OperatorId) -> Option<&Aliasing> {
        match self.op(id) {
            Op::Effect(Effect::Fill(aliasing) | Effect::Copy { aliasing, .. }) => Some(aliasing),
            _ => self.access(id).map(|access| &access.aliasing),
        }
    }

    /// Whether `new` does what `old` does, and claims no more. It says nothing of an encoded operation's flags.
    pub fn is_weaker(&self, new: OperatorId, old: OperatorId) -> bool {
        let (Op::Effect(new_effect), Op::Effect(old_effect)) = (self.op(new), self.op(old)) else { return new == old };
        self.traits(new).ty == self.traits(old).ty
            && match (old_effect, new_effect) {
                (Effect::FastMath(old), Effect::FastMath(new)) => new.is_subset(*old),
                (Effect::Fill(old), Effect::Fill(new)) => old.claims_as_much_as(new),
                (Effect::Copy { may_overlap: could, aliasing: old }, Effect::Copy { may_overlap, aliasing }) => {
                    (*may_overlap || !could) && old.claims_as_much_as(aliasing)
                }
                (Effect::Call(old), Effect::Call(new)) => promises_less(new, old),
                _ => new == old,
            }
    }
}

fn promises_less(new: &Call, old: &Call) -> bool {
    let arguments = new.declared.forbidden_uses.len().max(new.at_site.forbidden_uses.len());
    let [given, claimed] = [old, new].map(|call| call.declared.union(&call.at_site));
    (&new.callee, &new.signature) == (&old.callee, &old.signature)
        && new.unchecked.iter().all(|promise| old.unchecked.contains(promise))
        && (new.is_caught == old.is_caught || given.has(FnAttr::NoUnwind))
        && claimed.function.is_subset(given.function)
        && (0..arguments).all(|at| claimed.forbidden_for(at).is_subset(given.uses_ruled_out(at)))
        && old.aliasing.claims_as_much_as(&new.aliasing)
}

fn traits(op: &Op, result: &Type, ty: TypeId) -> Traits {
    let plain = |kind, is_transparent| Traits {
        kind,
        ty,
        role: None,
        is_transparent,
        rereads: false,
        makes_pointer: false,
        unaligned: None,
    };
    match op {
        Op::Constant(_) | Op::Poison | Op::Undef => plain(Kind::Literal, true),
        Op::Join | Op::Slice { .. } | Op::Splice { .. } => plain(Kind::Function, true),
        Op::Encoded(operation) => of_operation(operation, result, plain(Kind::Unsupported, false)),
        Op::Effect(effect) => plain(of_effect(effect), false),
        Op::Input(_) | Op::Global(_) | Op::Phi(_) => unreachable!("these are not operators"),
    }
}

fn of_operation(operation: &Operation, result: &Type, unsupported: Traits) -> Traits {
    let Some(definition) = Library::get().operation(&operation.name) else { return unsupported };
    let (features, role) = (definition.features_with(&operation.flags), definition.role());
    let can_be_ub = !definition.is_pure() || !features.is_disjoint(Feature::UbInBefore | Feature::UbInAfter);
    let depends_on_state = features.contains(Feature::FloatEnvironment);
    let is_ordered = depends_on_state || role == Some(Role::Fence) || can_be_ub && features.contains(Feature::Choice);
    let kind = match () {
        () if !definition.is_monotone() && (is_ordered || !can_be_ub) => Kind::Unsupported,
        () if !definition.is_monotone() => Kind::Erratic,
        () if is_ordered => Kind::Event,
        () if definition.only_checks_operand() => Kind::Demand,
        () if can_be_ub => Kind::Hazard,
        () if definition.undef_treatment() == UndefTreatment::Freezes => Kind::Freeze,
        () if features.contains(Feature::Choice) => Kind::Choice,
        () if definition.only_restricts_operand() => Kind::Restriction,
        () => Kind::Function,
    };
    Traits {
        kind,
        role,
        is_transparent: matches!(kind, Kind::Function | Kind::Restriction | Kind::Hazard)
            && features.contains(Feature::UbInBefore) == features.contains(Feature::UbInAfter)
            && !features.contains(Feature::TestsStack),
        rereads: features.contains(Feature::Rereads) && result.lane_count() > 1,
        makes_pointer: features.contains(Feature::MakesPointer),
        ..unsupported
    }
}

fn of_effect(effect: &Effect) -> Kind {
    match effect {
        // A plain load that races with such a store does not give what was stored.
        Effect::Load(access) | Effect::Store(access) if access.is_unordered => Kind::Unsupported,
        Effect::Load(access) | Effect::Store(access) if access.is_volatile || access.invariant => Kind::Event,
        Effect::Load(_) => Kind::Load,
        Effect::Store(_) => Kind::Store,
        Effect::Fill(_) | Effect::Copy { .. } => Kind::Block,
        &Effect::Dereferenceable { or_null, .. } => Kind::Dereferenceable { or_null },
        Effect::Call(call) if is_pure(call) => Kind::PureCall,
        Effect::Unwound => Kind::Unwound,
        Effect::Exception => Kind::Exception,
        Effect::FastMath(_) => Kind::FastMath,
        Effect::Flat(_) => Kind::Unsupported,
        Effect::Allocate(_)
        | Effect::Free
        | Effect::Realloc
        | Effect::Lifetime { .. }
        | Effect::Clobber { .. }
        | Effect::Initialises { .. }
        | Effect::AllocatorArgument { .. }
        | Effect::StackSave
        | Effect::StackRestore
        | Effect::NewScope(_)
        | Effect::Call(_) => Kind::Event,
    }
}

fn is_pure(call: &Call) -> bool {
    call.attributes().is_superset(FnAttr::NO_WRITES | FnAttr::WillReturn | FnAttr::NoUnwind)
        && !call.is_caught
        && !matches!(call.callee, Callee::Opaque { is_deterministic: false, .. })
}

/// The width of the address, if `ty` is one pointer.
pub fn pointer_bits(ty: &Type) -> Option<u32> {
    if let Type::Scalar(Scalar::Pointer(pointer)) = ty { Some(pointer.bits) } else { None }
}
