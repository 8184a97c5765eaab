//! What an access claims about the others that it may overlap: type-based alias analysis (TBAA), and alias scopes.
//!
//! LLVM's TBAA is symmetric and GCC's is not, so each has its own kind of type here.

use std::ops::Range;
use std::sync::Arc;

/// The default claims nothing.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Aliasing {
    pub tag: Option<Arc<TbaaTag>>,
    pub access_type: Option<Arc<EffectiveType>>,
    /// A vector access may count as one for each lane of this size, which is then like the scalar one that it replaces.
    pub lane_size: Option<u64>,
    /// LLVM's `!alias.scope`: the scopes that it is in.
    pub scopes: Vec<Scope>,
    /// LLVM's `!noalias`: it overlaps no access whose scopes in some domain are all among these.
    pub excluded: Vec<Scope>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Scope {
    pub domain: u32,
    pub id: u32,
}

/// LLVM's struct-path `!tbaa` tag.
#[derive(Debug, PartialEq, Eq, Hash)]
pub struct TbaaTag {
    /// From the base type, through the accessed type, to the root: each type's fingerprint, and the offset of the
    /// access within it. For `s.b` in `struct S { int a, b; }` that is `S` at 4, then `int`, `char` and the root at 0.
    pub path: Vec<(u64, u64)>,
    /// The position of the accessed type in `path`.
    pub accessed: usize,
    /// It says that the memory is never written.
    pub is_constant: bool,
}

/// The type of an access in GIMPLE. As with C's effective types, each write gives memory a new type, and only a read
/// must agree with the last write.
#[derive(Debug, Default, PartialEq, Eq, Hash)]
pub struct EffectiveType {
    /// The types that the access is within, the outermost first. If there are none, it agrees with every type.
    pub within: Vec<EnclosingType>,
    /// The alias sets of which a whole object may lie in the accessed bytes.
    pub holds: Vec<String>,
    /// It is to a member that is a byte, and so agrees with any access that is to no member.
    pub is_byte: bool,
    /// It is to a variable by name, not through a pointer. Two such accesses always agree.
    pub is_direct: bool,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct EnclosingType {
    /// The alias sets that the type is in, its own first.
    pub names: Vec<String>,
    /// For a structure, the bytes of it that the access stays in.
    pub bytes: Option<Range<u64>>,
}

impl TbaaTag {
    /// Whether this says no more than `other` does.
    pub fn generalises(&self, other: &Self) -> bool {
        let is_same_type = (&self.path, self.accessed) == (&other.path, other.accessed);
        let is_ancestor =
            self.accessed == 0 && other.path[other.accessed..].iter().any(|&(ty, _)| ty == self.path[0].0);
        (is_same_type || is_ancestor) && (other.is_constant || !self.is_constant)
    }

    /// Two accesses may overlap if one could be to a subobject of the other's base type.
    pub fn may_alias(&self, other: &Self) -> bool {
        let is_ancestor = |ty: &u64| other.path[other.accessed..].iter().any(|(theirs, _)| theirs == ty);
        let Some(common) = self.path[self.accessed..].iter().map(|&(ty, _)| ty).find(is_ancestor) else { return true };
        let contains = |outer: &Self, inner: &Self| {
            if outer.accessed == 0 && outer.path[0].0 == common {
                return Some(true);
            }
            let at = outer.path.iter().position(|&(ty, _)| ty == inner.path[0].0)?;
            Some(outer.path[at].1 == inner.path[0].1 || at == outer.accessed || inner.accessed == 0)
        };
        contains(self, other).or_else(|| contains(other, self)).unwrap_or(false)
    }
}

impl EffectiveType {
    /// Whether the bytes are part of a structure, but have no type that is tracked.
    pub fn is_storage(&self) -> bool {
        self.within.is_empty() && self.is_byte
    }

    pub fn agrees_with(&self, other: &Self) -> bool {
        if self.within.is_empty() || other.within.is_empty() || self.is_direct && other.is_direct {
            return true;
        }
        let are_apart = |a: &EnclosingType, b: &EnclosingType| {
            let bytes = a.bytes.as_ref().zip(b.bytes.as_ref());
            a.names == b.names && bytes.is_some_and(|(a, b)| a.end <= b.start || b.end <= a.start)
        };
        let may_enclose = |outer: &Self, inner: &Self| {
            let names = &inner.within[0].names;
            outer.is_byte && inner.within.len() == 1 && !inner.is_byte
                || outer.within.iter().any(|enclosure| enclosure.names == *names)
                || outer.holds.iter().any(|held| names.contains(held))
        };
        (may_enclose(self, other) || may_enclose(other, self))
            && !self.within.iter().any(|a| other.within.iter().any(|b| are_apart(a, b)))
    }
}

impl Aliasing {
    pub fn only_scopes(&self) -> Self {
        Self { scopes: self.scopes.clone(), excluded: self.excluded.clone(), ..Self::default() }
    }

    pub const NONE: Self =
        Self { tag: None, access_type: None, lane_size: None, scopes: Vec::new(), excluded: Vec::new() };

    /// Two accesses that both claim this may not overlap, so one such access cannot stand for two.
    pub fn rules_out_itself(&self) -> bool {
        self.rules_out(self)
    }

    /// Whether an access with these claims conflicts with whatever one with the `other` claims would in its place.
    pub fn claims_as_much_as(&self, other: &Self) -> bool {
        let has_tag = other.tag.as_ref().is_none_or(|tag| self.tag.as_ref().is_some_and(|own| tag.generalises(own)));
        // The fewer scopes an access is in, the more others exclude all of them.
        let has_scopes = other.scopes == self.scopes
            || other.scopes.iter().all(|theirs| {
                let mut own = self.scopes_in(theirs.domain).peekable();
                own.peek().is_some() && own.all(|scope| other.scopes.contains(&scope))
            });
        let excludes = other.excluded.iter().all(|scope| self.excluded.contains(scope));
        let rest = (&other.access_type, other.lane_size);
        let has_rest = rest == (&None, None) || rest == (&self.access_type, self.lane_size);
        has_tag && has_scopes && excludes && has_rest && !other.rules_out_itself()
    }

    /// Whether the two claim not to overlap, if they see the same instances of their scopes.
    pub fn rules_out(&self, other: &Self) -> bool {
        self.rules_out_by_type(other)
            || self.excluded_domains(other).chain(other.excluded_domains(self)).next().is_some()
    }

    pub fn rules_out_by_type(&self, other: &Self) -> bool {
        self.tag.as_ref().zip(other.tag.as_ref()).is_some_and(|(a, b)| !a.may_alias(b))
    }

    /// The domains in which this excludes all the scopes that `other` is in.
    pub fn excluded_domains(&self, other: &Self) -> impl Iterator<Item = u32> {
        let excludes = |&domain: &u32| other.scopes_in(domain).all(|scope| self.excluded.contains(&scope));
        other.scopes.iter().map(|scope| scope.domain).filter(excludes)
    }

    pub fn scopes_in(&self, domain: u32) -> impl Iterator<Item = Scope> {
        self.scopes.iter().copied().filter(move |scope| scope.domain == domain)
    }
}
