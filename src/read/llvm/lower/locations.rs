//! The locations of `memory(...)`. The graph has fewer: `errno` counts as other memory, and a target's own state as
//! inaccessible. What that loses of a promise is kept here, so that `after` cannot add it unnoticed.

use crate::graph::FnAttr;
use enumset::{EnumSet, EnumSetType, enum_set};
use std::fmt;

/// A read or a write of one location.
#[derive(Debug, EnumSetType)]
pub enum Access {
    ArgRead,
    ArgWrite,
    OtherRead,
    OtherWrite,
    ErrnoRead,
    ErrnoWrite,
    InaccessibleRead,
    InaccessibleWrite,
    Target0Read,
    Target0Write,
    Target1Read,
    Target1Write,
}

/// In the order of `Access`, which has two for each. The default location has no keyword.
const LOCATIONS: [(&str, [FnAttr; 2]); 6] = [
    ("argmem:", [FnAttr::NoArgRead, FnAttr::NoArgWrite]),
    ("", [FnAttr::NoOtherRead, FnAttr::NoOtherWrite]),
    ("errnomem:", [FnAttr::NoOtherRead, FnAttr::NoOtherWrite]),
    ("inaccessiblemem:", [FnAttr::NoInaccessibleRead, FnAttr::NoInaccessibleWrite]),
    ("target_mem0:", [FnAttr::NoInaccessibleRead, FnAttr::NoInaccessibleWrite]),
    ("target_mem1:", [FnAttr::NoInaccessibleRead, FnAttr::NoInaccessibleWrite]),
];

impl Access {
    /// What a volatile access may do, besides accessing its address.
    pub const OF_VOLATILE: EnumSet<Self> = enum_set!(Self::InaccessibleRead | Self::InaccessibleWrite);
    /// What any load or store may do.
    pub const OF_POINTERS: EnumSet<Self> = enum_set!(
        Self::ArgRead | Self::ArgWrite | Self::OtherRead | Self::OtherWrite | Self::ErrnoRead | Self::ErrnoWrite
    );

    /// What `memory` with these arguments rules out. None if one of them is not known.
    pub fn ruled_out_by(args: &[&str]) -> Option<EnumSet<Self>> {
        let is_known = |word: &&str| {
            matches!(*word, "none" | "read" | "write" | "readwrite") || LOCATIONS.iter().any(|(name, _)| name == word)
        };
        let default = args.first().copied().filter(|first| !first.ends_with(':')).unwrap_or("none");
        let is_ruled_out = |access: &Self| {
            let own = args.windows(2).find(|pair| pair[0] == access.location());
            !own.map_or(default, |pair| pair[1]).contains(access.verb())
        };
        args.iter().all(is_known).then(|| EnumSet::<Self>::all().iter().filter(is_ruled_out).collect())
    }

    /// The attributes that hold of a function which makes no other accesses.
    pub fn attributes_allowing(accesses: EnumSet<Self>) -> EnumSet<FnAttr> {
        (FnAttr::NO_READS | FnAttr::NO_WRITES) - accesses.iter().map(Self::attribute).collect::<EnumSet<_>>()
    }

    /// The attribute that rules out this, and perhaps more.
    pub fn attribute(self) -> FnAttr {
        LOCATIONS[self as usize / 2].1[self as usize % 2]
    }

    fn location(self) -> &'static str {
        LOCATIONS[self as usize / 2].0
    }

    fn verb(self) -> &'static str {
        ["read", "write"][self as usize % 2]
    }
}

/// As the promise not to make it.
impl fmt::Display for Access {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.location() {
            "" => write!(f, "memory({} only errnomem)", self.verb()),
            location => write!(f, "memory({location} no {})", self.verb()),
        }
    }
}
