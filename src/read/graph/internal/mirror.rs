//! Converts between the IR's types and the stored ones. Both directions name every field and variant, so an addition to
//! the IR does not compile until it has a place in the format.

use crate::graph::{NodeId, StepId};
use crate::verdict::{Assumption, Doubt, Gap};
use enumset::{EnumSet, EnumSetType};
use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;
use std::sync::Arc;

/// A type of the IR that has a stored form. `load(it.store())` is `it` again.
pub trait Stored {
    type Wire;
    fn store(&self) -> Self::Wire;
    fn load(wire: Self::Wire) -> Self;
}

pub fn is_default<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
}

/// Declares stored types that have the shape of their namesakes in the module `ir`, and implements [`Stored`] for
/// those.
///
/// `as "key"` gives the spelling in files, where that is not the IR's name in snake case. The fields of a structure
/// that follow a `;` may be absent, and are not written if they have their default.
macro_rules! mirror {
    ($($(#[$meta:meta])* $kind:ident $name:ident $body:tt)*) => {
        $(mirror!(@ $(#[$meta])* $kind $name $body);)*
    };
    (@ $(#[$meta:meta])* struct $name:ident {
        $($field:ident $(as $key:literal)?: $ty:ty),* $(; $($extra:ident $(as $extra_key:literal)?: $extra_ty:ty),*)?
    }) => {
        #[derive(PartialEq, serde::Serialize, serde::Deserialize)]
        #[serde(deny_unknown_fields)]
        $(#[$meta])*
        pub struct $name {
            $($(#[serde(rename = $key)])? $field: $ty,)*
            $($(#[serde(default, skip_serializing_if = "super::is_default" $(, rename = $extra_key)?)] $extra: $extra_ty,)*)?
        }

        impl Stored for ir::$name {
            type Wire = $name;
            fn store(&self) -> $name {
                $name { $($field: self.$field.store(),)* $($($extra: self.$extra.store(),)*)? }
            }
            fn load(wire: $name) -> Self {
                Self { $($field: Stored::load(wire.$field),)* $($($extra: Stored::load(wire.$extra),)*)? }
            }
        }
    };
    (@ enum $name:ident {$(
        $variant:ident $(as $key:literal)? $(($($part:ident: $part_ty:ty),*))? $({ $($field:ident: $ty:ty),* })?
    ),*}) => {
        #[derive(PartialEq, serde::Serialize, serde::Deserialize)]
        #[serde(rename_all = "snake_case", deny_unknown_fields)]
        #[allow(clippy::large_enum_variant, reason = "these live only while a file is read or written")]
        pub enum $name {
            $($(#[serde(rename = $key)])? $variant $(($($part_ty),*))? $({ $($field: $ty),* })?),*
        }

        impl Stored for ir::$name {
            type Wire = $name;
            fn store(&self) -> $name {
                match self {$(
                    Self::$variant $(($($part),*))? $({ $($field),* })? =>
                        $name::$variant $(($($part.store()),*))? $({ $($field: $field.store()),* })?
                ),*}
            }
            fn load(wire: $name) -> Self {
                match wire {$(
                    $name::$variant $(($($part),*))? $({ $($field),* })? =>
                        Self::$variant $(($(Stored::load($part)),*))? $({ $($field: Stored::load($field)),* })?
                ),*}
            }
        }
    };
}

/// Each row has a type, its stored form, and the conversions to that and back.
macro_rules! convert {
    ($($([$($generics:tt)*] for)? $ir:ident $(<$($argument:ty),*>)? => $wire:ty, $store:expr, $load:expr;)*) => {$(
        impl $(<$($generics)*>)? Stored for $ir $(<$($argument),*>)? {
            type Wire = $wire;
            fn store(&self) -> $wire {
                ($store as fn(&Self) -> $wire)(self)
            }
            fn load(wire: $wire) -> Self {
                ($load as fn($wire) -> Self)(wire)
            }
        }
    )*};
    ($($same:ident $(<$argument:ty>)?),*) => {
        convert! { $($same $(<$argument>)? => Self, Self::clone, std::convert::identity;)* }
    };
}

pub(super) use mirror;

type Pair<A, B> = (A, B);
type Sides<T> = [T; 2];

convert!(bool, u16, u32, u64, i64, usize, String, Range<u64>, BTreeSet<String>);
// These are stored as their words.
convert!(Assumption, Doubt, Gap);
convert! {
    NodeId => u32, |id| id.raw(), Self::from_raw;
    StepId => u32, |id| id.raw(), Self::from_raw;
    [T: Stored] for Box<T> => T::Wire, |it| T::store(it), |it| T::load(it).into();
    [T: Stored] for Arc<T> => T::Wire, |it| T::store(it), |it| T::load(it).into();
    [T: Stored] for Option<T> => Option<T::Wire>, |it| it.as_ref().map(T::store), |it| it.map(T::load);
    [T: Stored] for Sides<T> => [T::Wire; 2], |all| all.each_ref().map(T::store), |all| all.map(T::load);
    [T: Stored] for Vec<T> => Vec<T::Wire>, |all| all.iter().map(T::store).collect(), load_all::<T, _>;
    [T: Stored] for Arc<[T]> => Vec<T::Wire>, |all| all.iter().map(T::store).collect(), load_all::<T, _>;
    [T: Stored + EnumSetType] for EnumSet<T> => Vec<T::Wire>, |all| Vec::from_iter(*all).store(), load_all::<T, _>;
    [A: Stored, B: Stored] for Pair<A, B> => (A::Wire, B::Wire),
        |(a, b)| (a.store(), b.store()), |(a, b)| (A::load(a), B::load(b));
    [T: Stored] for BTreeMap<String, T> => BTreeMap<String, T::Wire>,
        |all| all.iter().map(|(key, it)| (key.clone(), it.store())).collect(),
        |all| all.into_iter().map(|(key, it)| (key, T::load(it))).collect();
}

fn load_all<T: Stored, All: FromIterator<T>>(all: Vec<T::Wire>) -> All {
    all.into_iter().map(T::load).collect()
}
