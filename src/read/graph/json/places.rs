//! Where each value of a JSON text stands, and the path that leads to it.

use crate::source::Span;
use rustc_hash::FxHashMap;
use serde_json::value::RawValue;
use std::collections::BTreeMap;

/// No value that an error can be about lies deeper.
const MAX_DEPTH: usize = 10;

#[derive(Default)]
pub struct Place {
    pub span: Span,
    fields: FxHashMap<String, Place>,
    items: Vec<Place>,
}

impl Place {
    /// `value` is a part of `text`.
    pub fn of(text: &str, value: &RawValue, depth: usize) -> Self {
        let (own, inner) = (value.get(), |value| Self::of(text, value, depth + 1));
        let start = own.as_ptr().addr() - text.as_ptr().addr();
        let mut place = Self { span: (start..start + own.len()).into(), ..Self::default() };
        if depth < MAX_DEPTH && own.starts_with('{') {
            let fields: BTreeMap<String, &RawValue> = serde_json::from_str(own).unwrap_or_default();
            place.fields = fields.into_iter().map(|(name, value)| (name, inner(value))).collect();
        } else if depth < MAX_DEPTH && own.starts_with('[') {
            place.items =
                serde_json::from_str::<Vec<&RawValue>>(own).unwrap_or_default().into_iter().map(inner).collect();
        }
        place
    }

    /// The place of a field, or this one if it is not written.
    pub fn field(&self, name: &str) -> &Self {
        self.fields.get(name).unwrap_or(self)
    }

    pub fn item(&self, index: usize) -> &Self {
        self.items.get(index).unwrap_or(self)
    }

    /// The path from here to the innermost value that holds `span`.
    pub fn path(&self, span: Span) -> String {
        let holds = |place: &Self| place.span.range().contains(&span.range().start);
        let field = self.fields.iter().find(|(_, it)| holds(it)).map(|(name, it)| format!(".{name}{}", it.path(span)));
        let item = || self.items.iter().position(holds).map(|at| format!("[{at}]{}", self.items[at].path(span)));
        field.or_else(item).unwrap_or_default()
    }
}
