//! LLVM's types as the graph's, and how they lie in memory.

use super::{ModuleContext, Outcome, invalid, unsupported};
use crate::builder::plain_access;
use crate::float_format::FloatFormat;
use crate::graph::{Access, Aliasing, MAX_LANES, MAX_WIDTH, PointerType, Scalar, Type};
use crate::read::llvm::syntax::Instruction;
use crate::read::llvm::syntax::Type as Written;
use crate::source::Span;
use std::rc::Rc;

type Elements<'a> = Box<dyn Iterator<Item = (u64, Written<'a>)> + 'a>;

/// Where each field starts and where the last ends; and the greatest alignment among them.
pub type FieldOffsets = (Rc<[u64]>, u64);

const MAX_DEPTH: u32 = 200;

/// In bytes.
#[derive(Clone, Copy)]
pub struct Extent {
    /// What a store writes.
    pub stored: u64,
    /// The distance between the elements of an array.
    pub size: u64,
    pub alignment: u64,
    /// What a global of this type gets if it asks for none.
    pub preferred: u64,
}

/// Reads the types of one function body.
#[derive(Clone, Copy)]
pub struct Types<'u, 'a> {
    pub context: &'u ModuleContext<'u, 'a>,
    /// The body has `null_pointer_is_valid`, which is part of the type of a pointer in a graph.
    pub null_is_valid: bool,
}

impl<'u, 'a> Types<'u, 'a> {
    /// `ty`, or the definition of its name.
    pub(super) fn resolved<'t>(&self, mut ty: &'t Written<'a>, span: Span) -> Outcome<&'t Written<'a>>
    where
        'u: 't,
    {
        for _ in 0..MAX_DEPTH {
            let Written::Named(name) = ty else { return Ok(ty) };
            ty = self
                .context
                .unit
                .module
                .types
                .get(name)
                .map_or_else(|| invalid(span, format!("there is no type `%{name}`")), Ok)?;
        }
        invalid(span, "this type is defined as itself")
    }

    pub(super) fn pointer_type(&self, space: u32, span: Span) -> Outcome<PointerType> {
        match self.context.unit.layout.pointer(space).bits {
            _ if space == u32::MAX => unsupported(span, "an address space that is given by a letter"),
            bits @ (8 | 16 | 24 | 32 | 40 | 48 | 56 | 64) => {
                Ok(PointerType { space, bits, null_is_valid: space != 0 || self.null_is_valid })
            }
            bits => unsupported(span, format!("a pointer of {bits} bits")),
        }
    }

    fn lane_count(&self, count: u32, scalable: bool) -> u32 {
        if scalable { count.saturating_mul(self.context.vscale()) } else { count }
    }

    pub(super) fn value_type(&self, ty: &Written<'a>, span: Span) -> Outcome<Type> {
        match *ty {
            Written::Int(width @ ..=MAX_WIDTH) => Ok(Type::int(width)),
            Written::Pointer(space) => Ok(Type::Scalar(Scalar::Pointer(self.pointer_type(space, span)?))),
            _ => self.value_type_within(ty, span, 0, &mut { MAX_LANES }),
        }
    }

    /// Counts lanes and empty fields against `room` as it goes: a short text can describe a huge type.
    fn value_type_within(&self, ty: &Written<'a>, span: Span, depth: u32, room: &mut usize) -> Outcome<Type> {
        if depth > MAX_DEPTH {
            return invalid(span, "this type contains itself, or is nested too deeply");
        }
        let ty = self.resolved(ty, span)?;
        let cost = match *ty {
            Written::Vector { count, scalable, .. } => self.lane_count(count, scalable) as usize - 1,
            Written::Array(1.., _) => 0,
            Written::Struct { ref fields, .. } => usize::from(fields.is_empty()),
            _ => 1,
        };
        *room = room
            .checked_sub(cost)
            .map_or_else(|| unsupported(span, format!("a value of over {MAX_LANES} lanes")), Ok)?;
        let mut inner = |ty| self.value_type_within(ty, span, depth + 1, room);
        match ty {
            Written::Void => Ok(Type::void()),
            Written::Int(width) if *width > MAX_WIDTH => {
                unsupported(span, format!("an integer of over {MAX_WIDTH} bits"))
            }
            Written::Int(width) => Ok(Type::int(*width)),
            Written::Float(name) if let Some(format) = FloatFormat::named(name) => {
                Ok(Type::Scalar(Scalar::Float(format)))
            }
            // The two formats that are not IEEE's are only bits here; operations on them are opaque.
            Written::Float(name) => Ok(Type::int(if *name == "x86_fp80" { 80 } else { 128 })),
            Written::Pointer(space) => Ok(Type::Scalar(Scalar::Pointer(self.pointer_type(*space, span)?))),
            Written::Vector { count, scalable, element } => match inner(element)? {
                Type::Scalar(scalar) => Ok(Type::Vector(self.lane_count(*count, *scalable), scalar)),
                _ => invalid(span, "the lanes of a vector must be scalars"),
            },
            Written::Array(count, element) => {
                (0..*count).map(|_| inner(element)).collect::<Outcome<_>>().map(Type::Aggregate)
            }
            Written::Struct { fields, .. } => fields.iter().map(inner).collect::<Outcome<_>>().map(Type::Aggregate),
            Written::Other(name) => unsupported(span, format!("the type `{name}`")),
            Written::Function(_) | Written::Named(_) => invalid(span, "a value cannot have a function type"),
        }
    }

    pub(super) fn extent(&self, ty: &Written<'a>, span: Span) -> Outcome<Extent> {
        self.extent_within(ty, span, 0)
    }

    fn extent_within(&self, ty: &Written<'a>, span: Span, depth: u32) -> Outcome<Extent> {
        if let Some(&known) = self.context.extents.borrow().get(ty) {
            return Ok(known);
        }
        if depth > MAX_DEPTH {
            return invalid(span, "this type contains itself, or is nested too deeply");
        }
        let layout = &self.context.unit.layout;
        let bits =
            |scalar| u64::from(if let Scalar::Pointer(pointer) = scalar { pointer.bits } else { scalar.width() });
        let (stored, [alignment, preferred]) = match self.resolved(ty, span)? {
            Written::Array(count, element) => {
                let element = self.extent_within(element, span, depth + 1)?;
                (element.size.checked_mul(*count), [element.alignment, element.preferred])
            }
            Written::Struct { packed, fields } => {
                let (offsets, alignment) = self.field_offsets(fields, *packed, span, depth + 1)?;
                let least = if *packed { [1, layout.aggregate[1]] } else { layout.aggregate };
                (offsets[fields.len()].checked_next_multiple_of(alignment), least.map(|least| least.max(alignment)))
            }
            Written::Pointer(space) => {
                (Some(u64::from(self.pointer_type(*space, span)?.bits / 8)), layout.pointer(*space).alignments)
            }
            Written::Int(width) => (Some(width.div_ceil(8).into()), layout.alignments('i', (*width).into())),
            // It is laid out as `vscale` vectors of its least length.
            scalable @ Written::Vector { scalable: true, count, element } => {
                let least = Written::Vector { scalable: false, count: *count, element: element.clone() };
                let least = self.extent_within(&least, span, depth + 1)?;
                let bits = self.value_type(scalable, span)?.lanes().into_iter().map(bits).sum::<u64>();
                return Ok(Extent {
                    stored: bits.div_ceil(8),
                    size: least.size * u64::from(self.context.vscale()),
                    ..least
                });
            }
            simple => {
                let value = self.value_type(simple, span)?;
                let bits = value.lanes().into_iter().map(bits).sum::<u64>();
                (
                    Some(bits.div_ceil(8)),
                    layout.alignments(if matches!(value, Type::Vector(..)) { 'v' } else { 'f' }, bits),
                )
            }
        };
        let Some((stored, size)) =
            stored.and_then(|stored| Some((stored, stored.checked_next_multiple_of(alignment)?)))
        else {
            return unsupported(span, "a type of over 2^64 bytes");
        };
        let extent = Extent { stored, size, alignment, preferred };
        self.context.extents.borrow_mut().insert(ty.clone(), extent);
        Ok(extent)
    }

    pub(super) fn field_offsets(
        &self,
        fields: &[Written<'a>],
        packed: bool,
        span: Span,
        depth: u32,
    ) -> Outcome<FieldOffsets> {
        let key = (std::ptr::from_ref(fields), packed);
        if let Some(known) = self.context.offsets.borrow().get(&key) {
            return Ok(known.clone());
        }
        let (mut offsets, mut end, mut greatest) = (Vec::new(), 0u64, 1);
        for field in fields {
            let extent = self.extent_within(field, span, depth)?;
            let alignment = if packed { 1 } else { extent.alignment };
            let start = end.checked_next_multiple_of(alignment);
            offsets.extend(start);
            end = start
                .and_then(|start| start.checked_add(extent.size))
                .map_or_else(|| unsupported(span, "a type of over 2^64 bytes"), Ok)?;
            greatest = greatest.max(alignment);
        }
        offsets.push(end);
        Ok(self.context.offsets.borrow_mut().entry(key).or_insert((offsets.into(), greatest)).clone())
    }

    /// The offset of each element of an array or a structure, with its type. None for any other type.
    pub(super) fn elements(&self, ty: &Written<'a>, span: Span) -> Outcome<Option<Elements<'a>>> {
        Ok(match self.resolved(ty, span)?.clone() {
            Written::Array(count, element) => {
                let size = self.extent(&element, span)?.size;
                Some(Box::new((0..count).map(move |index| (index * size, (*element).clone()))))
            }
            Written::Struct { packed, fields } => {
                let (offsets, _) = self.field_offsets(&fields, packed, span, 0)?;
                Some(Box::new((0..fields.len()).map(move |at| (offsets[at], fields[at].clone()))))
            }
            _ => None,
        })
    }

    /// Where each scalar or vector within a value of this type lies.
    pub(super) fn fields(&self, ty: &Written<'a>, span: Span) -> Outcome<Vec<(u64, Type)>> {
        let Some(elements) = self.elements(ty, span)? else { return Ok(vec![(0, self.value_type(ty, span)?)]) };
        let mut fields = Vec::new();
        for (start, element) in elements {
            fields.extend(self.fields(&element, span)?.into_iter().map(|(offset, ty)| (start + offset, ty)));
        }
        Ok(fields)
    }

    pub(super) fn access(
        &self,
        ty: &Written<'a>,
        alignment: Option<u64>,
        aliasing: Aliasing,
        span: Span,
    ) -> Outcome<Access> {
        let value = self.value_type(ty, span)?;
        let extent = self.extent(ty, span)?;
        if extent.stored > 1 << 20 {
            return unsupported(span, "an access of over a megabyte");
        }
        let fields = if value.element().is_some() { vec![(0, value)] } else { self.fields(ty, span)? };
        let plain = plain_access(extent.stored, alignment.unwrap_or(extent.alignment), fields);
        Ok(Access { aliasing, ..plain })
    }

    pub(super) fn written_type(&self, instruction: &Instruction<'a>) -> Outcome<Type> {
        let Some(ty) = &instruction.ty else { return invalid(instruction.span, "the type of the result is missing") };
        self.value_type(ty.call_result(), instruction.span)
    }
}
