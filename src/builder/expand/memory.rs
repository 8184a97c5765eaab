//! The forms of a `build` clause that compute addresses and access memory.

use super::{Expander, Item, at, size};
use crate::builder::dialect::{Alignment, Place, write_block};
use crate::graph::{NodeId, Type};
use crate::ops::{Evaluated, fail};
use crate::source::Span;

const MAX_ACCESS_SIZE: u64 = 1 << 20;
const MAX_ALIGNMENT: usize = 1 << 30;

impl Expander<'_> {
    pub(super) fn on_memory(&mut self, head: &str, items: &[Item], span: Span) -> Evaluated<Option<Item>> {
        let (when, rest) = match (head, items) {
            ("load-if" | "store-if", [when, rest @ ..]) => (Some(self.node_of_type(when, &Type::BOOL, span)?), rest),
            _ => (None, items),
        };
        Ok(Some(match (head, rest) {
            ("advance", [place, bytes]) => Item::Place(self.advance(place, bytes, span)?),
            ("aligned-as-stated", [place]) => Item::Place(self.aligned(place, Alignment::Stated, span)?),
            ("aligned-to", [bytes, place]) => match size(bytes, MAX_ALIGNMENT).filter(|it| it.is_power_of_two()) {
                Some(bytes) => Item::Place(self.aligned(place, Alignment::Bytes(bytes.into()), span)?),
                None => return fail(span, "an alignment is a power of two"),
            },
            ("load" | "load-if", [Item::Type(ty), place]) => {
                let place = self.accessed(place, ty, span)?;
                Item::Node(self.dialect.load(place, when, ty.clone()).map_err(at(span))?)
            }
            ("store" | "store-if", [value, place]) => {
                let value = self.node(value, span)?;
                let ty = self.graph().type_of(value);
                let place = self.accessed(place, &ty, span)?;
                self.dialect.store(place, when, value).map(|()| Item::List([].into())).map_err(at(span))?
            }
            ("copy" | "move" | "fill", [to, source, length]) => {
                let (to, length) = (self.node(to, span)?, self.amount(length, to, span)?);
                let source = match head {
                    "fill" => self.node_of_type(source, &Type::int(8), span)?,
                    _ => self.pointer(source, span)?,
                };
                write_block(self.dialect, [to, source, length], head == "move")
                    .map(|_| Item::List([].into()))
                    .map_err(at(span))?
            }
            ("constant-length" | "string-length", [string]) => {
                let string = self.pointer(string, span)?;
                let length = match (self.dialect.constant_length(string), head) {
                    (Some(length), _) => Some(Item::Number(length.into())),
                    (None, "string-length") => self.dialect.string_length(string).map_err(at(span))?.map(Item::Node),
                    (None, _) => None,
                };
                length.map_or_else(|| self.decline(span), Ok)?
            }
            _ => return Ok(None),
        }))
    }

    fn pointer(&mut self, item: &Item, span: Span) -> Evaluated<NodeId> {
        let node = self.node(item, span)?;
        self.graph().pointer_type(node).map(|_| node).map_err(at(span))
    }

    fn place(&mut self, item: &Item, span: Span) -> Evaluated<Place> {
        let place = if let Item::Place(place) = *item { place } else { Place::at(self.node(item, span)?) };
        self.graph().address_width(place.base).map(|_| place).map_err(at(span))
    }

    fn accessed(&mut self, place: &Item, ty: &Type, span: Span) -> Evaluated<Place> {
        match ty.stored_size() {
            Some(..=MAX_ACCESS_SIZE) => self.place(place, span),
            _ => fail(span, format!("{ty} cannot be accessed: it is no scalar or vector of up to a megabyte")),
        }
    }

    /// A count of bytes. A number gets the width of `address`.
    fn amount(&mut self, item: &Item, address: &Item, span: Span) -> Evaluated<NodeId> {
        let Item::Number(number) = *item else { return self.node(item, span) };
        let (base, graph) = (self.place(address, span)?.base, self.graph());
        Ok(graph.constant(Type::int(graph.address_width(base).map_err(at(span))?), number))
    }

    /// Only a number of bytes keeps what is known of the alignment.
    fn advance(&mut self, item: &Item, bytes: &Item, span: Span) -> Evaluated<Place> {
        let place = self.place(item, span)?;
        if let Item::Number(bytes) = *bytes {
            let offset = i64::try_from(bytes).ok().and_then(|bytes| place.offset.checked_add(bytes));
            return offset.map_or_else(|| fail(span, "this is too far"), |offset| Ok(Place { offset, ..place }));
        }
        let (address, bytes, graph) = (self.node(item, span)?, self.node(bytes, span)?, self.graph());
        let width = graph.address_width(address).map_err(at(span))?;
        let bytes = graph.resize(bytes, width, false, &[]).map_err(at(span))?;
        Ok(Place { origin: place.origin, ..Place::at(self.dialect.advance(address, bytes).map_err(at(span))?) })
    }

    fn aligned(&mut self, item: &Item, alignment: Alignment, span: Span) -> Evaluated<Place> {
        Ok(Place { origin: self.place(item, span)?.origin, alignment, ..Place::at(self.node(item, span)?) })
    }
}
