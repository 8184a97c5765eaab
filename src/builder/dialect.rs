//! What a composite operation's accesses to memory become.
//!
//! They become the IR's own effects, so the memory model stays in `encode`. A reader adds what its dialect says about
//! the use as a whole, such as aliasing metadata or a memory operand.

use super::{Builder, Outcome, invalid, opaque_call};
use crate::graph::{
    Access, Aliasing, Attributes, Call, Effect, FnAttr, Knowledge, NodeId, Op, Operation, PointerType, Scalar, Scan,
    Type,
};

/// The address `offset` bytes past `base`.
#[derive(Clone, Copy)]
pub struct Place {
    /// The node that `base` was advanced from.
    pub origin: NodeId,
    pub base: NodeId,
    pub offset: i64,
    /// An access to the place is UB unless `base` has this.
    pub alignment: Alignment,
}

#[derive(Clone, Copy)]
pub enum Alignment {
    Bytes(u64),
    /// Whatever the use of the operation states.
    Stated,
}

/// The defaults are for a dialect with pointers in which a use says nothing about its accesses.
pub trait Dialect {
    fn graph(&mut self) -> &mut Builder;

    fn stated_alignment(&self) -> u64 {
        1
    }

    /// How many bytes the use says that it accesses.
    fn stated_size(&self) -> Option<u64> {
        None
    }

    fn vscale(&self) -> Option<u32> {
        None
    }

    /// What the use claims of each access.
    fn aliasing(&mut self) -> Aliasing {
        Aliasing::default()
    }

    /// Comes before an access through `pointer`, which happens unless `amount` is zero.
    fn before_access(&mut self, _pointer: NodeId, _amount: NodeId) -> Outcome<()> {
        Ok(())
    }

    /// `bytes` is an integer as wide as an address.
    fn advance(&mut self, address: NodeId, bytes: NodeId) -> Outcome<NodeId> {
        self.graph().advance(address, bytes)
    }

    /// Without `when`, it always happens. If it does not happen, its value must not be used.
    fn load(&mut self, place: Place, when: Option<NodeId>, ty: Type) -> Outcome<NodeId> {
        let (access, operands) = access(self, place, when, &ty)?;
        Ok(self.graph().emit(Op::Effect(Effect::Load(access)), operands, ty))
    }

    fn store(&mut self, place: Place, when: Option<NodeId>, value: NodeId) -> Outcome<()> {
        let ty = self.graph().type_of(value);
        let (access, operands) = access(self, place, when, &ty)?;
        self.graph().perform(Effect::Store(access), [operands, vec![value]].concat());
        Ok(())
    }

    /// The length of the string at `pointer`, if that is a constant. One with no terminator ends with its object.
    fn constant_length(&self, _pointer: NodeId) -> Option<u64> {
        None
    }

    /// C's `strlen`. None if the operation that needs it had better stay a call.
    fn string_length(&mut self, pointer: NodeId) -> Outcome<Option<NodeId>> {
        self.graph().strlen(pointer).map(Some)
    }
}

impl Dialect for Builder {
    fn graph(&mut self) -> &mut Builder {
        self
    }
}

impl Place {
    pub fn at(address: NodeId) -> Self {
        Self { origin: address, base: address, offset: 0, alignment: Alignment::Bytes(1) }
    }

    pub fn address(self, dialect: &mut (impl Dialect + ?Sized)) -> Outcome<NodeId> {
        if self.offset == 0 {
            return Ok(self.base);
        }
        let graph = dialect.graph();
        let bytes = graph.constant(Type::int(graph.address_width(self.base)?), self.offset.into());
        dialect.advance(self.base, bytes)
    }
}

/// A load or a store of a scalar or a vector, with its first two operands.
fn access(
    dialect: &mut (impl Dialect + ?Sized),
    place: Place,
    when: Option<NodeId>,
    ty: &Type,
) -> Outcome<(Access, Vec<NodeId>)> {
    dialect.graph().pointer_type(place.base)?;
    let when = when.unwrap_or_else(|| dialect.graph().always());
    let of_base = if let Alignment::Bytes(bytes) = place.alignment { bytes } else { dialect.stated_alignment() };
    let alignment = 1 << (place.offset.cast_unsigned() | of_base).trailing_zeros();
    if alignment < of_base {
        dialect.graph().require_aligned(place.base, when, of_base);
    }
    let address = place.address(dialect)?;
    dialect.before_access(address, when)?;
    let size = ty.stored_size().expect("no expression gives an aggregate to access");
    let access = Access { aliasing: dialect.aliasing(), ..plain_access(size, alignment, vec![(0, ty.clone())]) };
    Ok((access, vec![address, when]))
}

/// One that claims nothing, and is neither volatile nor atomic.
pub fn plain_access(size: u64, alignment: u64, fields: Vec<(u64, Type)>) -> Access {
    let aliasing = Aliasing::default();
    Access { size, alignment, fields, invariant: false, aliasing, is_volatile: false, is_unordered: false }
}

/// C's `memset`, if `source` is a byte. Otherwise `memcpy` or, if the two `may_overlap`, `memmove`.
pub fn write_block(
    dialect: &mut (impl Dialect + ?Sized),
    [to, source, length]: [NodeId; 3],
    may_overlap: bool,
) -> Outcome<NodeId> {
    let graph = dialect.graph();
    let is_fill = graph.nodes[source].ty == Type::int(8);
    if !matches!(graph.nodes[length].ty, Type::Scalar(Scalar::Int(_))) {
        return invalid(graph.span, "the length must be an integer");
    }
    for &pointer in &[to, source][..if is_fill { 1 } else { 2 }] {
        dialect.graph().pointer_type(pointer)?;
        dialect.before_access(pointer, length)?;
    }
    let aliasing = dialect.aliasing();
    let effect = if is_fill { Effect::Fill(aliasing) } else { Effect::Copy { may_overlap, aliasing } };
    Ok(dialect.graph().perform(effect, vec![to, source, length]))
}

impl Builder {
    /// Fails unless `node` is one pointer.
    pub fn pointer_type(&self, node: NodeId) -> Outcome<PointerType> {
        match &self.nodes[node].ty {
            Type::Scalar(Scalar::Pointer(pointer)) => Ok(*pointer),
            other => invalid(self.span, format!("expected a pointer, but this is {other}")),
        }
    }

    /// Of a pointer, or of the integer that serves as one in machine-level code.
    pub fn address_width(&self, address: NodeId) -> Outcome<u32> {
        match self.nodes[address].ty {
            Type::Scalar(Scalar::Int(width)) => Ok(width),
            _ => Ok(self.pointer_type(address)?.bits),
        }
    }

    /// `pointer` moved on by an unsigned number of bytes, in the same object.
    pub fn advance(&mut self, pointer: NodeId, bytes: NodeId) -> Outcome<NodeId> {
        let bytes = self.resize(bytes, self.pointer_type(pointer)?.bits, false, &[])?;
        let operation = Operation { numbers: vec![1], ..Operation::named("llvm.getelementptr") };
        self.apply(operation, vec![pointer, bytes], self.type_of(pointer))
    }

    /// It is UB if `when` holds and `pointer` is not aligned. A load of no bytes says so.
    pub fn require_aligned(&mut self, pointer: NodeId, when: NodeId, alignment: u64) {
        self.perform(Effect::Load(plain_access(0, alignment, Vec::new())), vec![pointer, when]);
    }

    pub fn strlen(&mut self, pointer: NodeId) -> Outcome<NodeId> {
        let ty = Type::int(self.pointer_type(pointer)?.bits);
        Ok(self.scan("strlen", Scan::Length, vec![pointer], ty))
    }

    /// A call of the C library's function `name`, which only reads through its operands.
    pub fn scan(&mut self, name: &str, scan: Scan, operands: Vec<NodeId>, ty: Type) -> NodeId {
        let function = !(FnAttr::NoArgRead | FnAttr::NoCallerStack | FnAttr::Speculatable);
        let declared = Attributes { function, forbidden_uses: Vec::new() };
        let call = opaque_call(name, self.signature(&operands, &ty), declared, Knowledge::Library(name.into()));
        self.emit(Op::Effect(Effect::Call(Call { scan: Some(scan), ..call }.into())), operands, ty)
    }
}
