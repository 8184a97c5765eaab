//! What the prover knows of an operation besides its clauses. None of it is read from the operation's name.
//!
//! What an operation uses is derived from its definition, helpers included. What it *is* cannot be, so a definition
//! declares that, in an `is` clause.

use super::definition::expected;
use super::{Definition, Form, Library};
use crate::sexp::Sexp;
use crate::source::Diagnostic;
use enumset::{EnumSet, EnumSetType};
use indexmap::IndexSet;

/// A primitive that makes an operation more than a function of the bits of its operands.
#[derive(Debug, EnumSetType)]
pub enum Feature {
    /// It makes a choice once, for all uses.
    Choice,
    Undef,
    /// It turns a pointer into an integer from which a pointer may be made again.
    ExposesAddress,
    ReadsAddress,
    MakesPointer,
    /// It reads the rounding mode, or raises an exception.
    FloatEnvironment,
    /// It has UB that is not in its `ub` clause, in `before` or in `after`. One with both is taken to have the same in each.
    UbInBefore,
    UbInAfter,
    /// It asks whether a pointer is into the function's own stack.
    TestsStack,
    /// It may read a lane of an operand several times, and so get several values from one that is undef.
    Rereads,
}

/// A way in which a composite accesses memory.
#[derive(Debug, EnumSetType)]
pub enum MemoryAccess {
    Reads,
    Writes,
    /// Some load or store happens only under a condition.
    Guarded,
    /// It copies, fills or measures a block whose length may be unknown.
    Blocks,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    /// No fast-math rewrite may look through it.
    Fence,
    /// Applies `nnan`, `ninf` and `nsz` to its operand.
    FastMathFlags,
    Arithmetic(Arithmetic),
    /// Each lane is one of its two operands', by a mask among its numbers, in which -1 leaves a lane open.
    Shuffle,
    ExtractLane,
    InsertLane,
    /// Each bit of the result depends only on that bit of the operands.
    Bitwise,
    /// The same, but an operand that is all zeros, or all ones, hides that the other is poison.
    Masking,
    /// Whether one thing holds at all bits of its two operands.
    Equality,
    /// One of its other operands, by its first.
    Selection,
    /// A shuffle whose mask is its third operand.
    SymbolicShuffle,
    /// Looks only at whether its operand is poison.
    PoisonTest,
    SignExtension,
    /// Its first operand, a pointer, advanced by each of the others times its number, or once if it has no numbers.
    Offset,
    /// Its second operand if its first, a bit, is set; and otherwise its third.
    Conditional,
    /// It is UB only if its first operand points into the function's own stack.
    OffStack,
    /// It may give either bit, whatever its operands are.
    Undecided,
}

/// What an operation computes over the real numbers. If it takes a vector and gives a scalar, it does so of all lanes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Arithmetic {
    Negation,
    Sum,
    Difference,
    Product,
    Quotient,
    Least,
    Greatest,
}

const PRIMITIVES: [(&str, Feature); 16] = [
    ("choice", Feature::Choice),
    ("loose-choice", Feature::Choice),
    ("frozen", Feature::Choice),
    ("approximate", Feature::Choice),
    ("exact-or-approximate", Feature::Choice),
    ("undef", Feature::Undef),
    ("exposed-address", Feature::ExposesAddress),
    ("compared-address", Feature::ReadsAddress),
    ("address", Feature::ReadsAddress),
    ("pointer-at", Feature::MakesPointer),
    ("rounding-mode", Feature::FloatEnvironment),
    ("raise", Feature::FloatEnvironment),
    ("suspect", Feature::UbInAfter),
    ("granted", Feature::UbInBefore),
    ("on-stack?", Feature::TestsStack),
    ("anew", Feature::Rereads),
];

const ACCESSES: [(MemoryAccess, &[&str]); 4] = [
    (MemoryAccess::Reads, &["load", "load-if", "copy", "move", "string-length", "constant-length"]),
    (MemoryAccess::Writes, &["store", "store-if", "copy", "move", "fill"]),
    (MemoryAccess::Guarded, &["load-if", "store-if"]),
    (MemoryAccess::Blocks, &["copy", "move", "fill", "string-length", "constant-length"]),
];

const ROLES: [(&str, Role); 23] = [
    ("fence", Role::Fence),
    ("fast-math-flags", Role::FastMathFlags),
    ("negation", Role::Arithmetic(Arithmetic::Negation)),
    ("sum", Role::Arithmetic(Arithmetic::Sum)),
    ("difference", Role::Arithmetic(Arithmetic::Difference)),
    ("product", Role::Arithmetic(Arithmetic::Product)),
    ("quotient", Role::Arithmetic(Arithmetic::Quotient)),
    ("least", Role::Arithmetic(Arithmetic::Least)),
    ("greatest", Role::Arithmetic(Arithmetic::Greatest)),
    ("shuffle", Role::Shuffle),
    ("extract-lane", Role::ExtractLane),
    ("insert-lane", Role::InsertLane),
    ("bitwise", Role::Bitwise),
    ("masking", Role::Masking),
    ("equality", Role::Equality),
    ("selection", Role::Selection),
    ("symbolic-shuffle", Role::SymbolicShuffle),
    ("poison-test", Role::PoisonTest),
    ("sign-extension", Role::SignExtension),
    ("offset", Role::Offset),
    ("conditional", Role::Conditional),
    ("off-stack", Role::OffStack),
    ("undecided", Role::Undecided),
];

impl Role {
    pub(super) fn parse(form: &Sexp<'static>) -> Result<Self, Diagnostic> {
        let found = ROLES.iter().find(|(name, _)| form.atom() == Some(name));
        found.map(|&(_, role)| role).ok_or_else(|| expected(form, "a role, such as `fence`"))
    }
}

impl Definition {
    /// Every role but `fence` lets the prover skip work, unchecked. So those count only in the built-in definitions.
    pub fn role(&self) -> Option<Role> {
        self.declared_role.filter(|&role| !self.is_custom || role == Role::Fence)
    }

    /// All that it may use with these flags.
    pub fn features_with(&self, flags: &[String]) -> EnumSet<Feature> {
        if flags.is_empty() { *self.features.get_or_init(|| self.derive_features(true)) } else { self.features() }
    }

    /// All that it may use with any flags.
    fn features(&self) -> EnumSet<Feature> {
        *self.flagged_features.get_or_init(|| self.derive_features(false))
    }

    fn derive_features(&self, has_no_flags: bool) -> EnumSet<Feature> {
        // The arm for a flag that is not given is never evaluated. In the user's files a binding may hide the flag.
        let is_off =
            |flag: &Sexp| has_no_flags && !self.is_custom && self.flags.iter().any(|&it| flag.atom() == Some(it));
        let values = self.values.iter().map(|value| match value.form() {
            Some(("ite", [flag, _, otherwise])) if is_off(flag) => otherwise,
            _ => value,
        });
        let heads = self.operators(self.lets.iter().chain(values).chain(&self.poison).chain(&self.ub).collect());
        let used = PRIMITIVES.iter().filter(|(name, _)| heads.contains(name)).map(|&(_, feature)| feature);
        used.chain(self.moves.then_some(Feature::Rereads)).collect()
    }

    /// All that it may do with memory, with any flags.
    pub fn accesses(&self) -> EnumSet<MemoryAccess> {
        *self.accesses.get_or_init(|| {
            let heads = self.operators(self.lets.iter().filter(|_| self.is_composite()).chain(&self.build).collect());
            ACCESSES.iter().filter(|(_, names)| names.iter().any(|name| heads.contains(name))).map(|it| it.0).collect()
        })
    }

    /// The operators in some of its forms, and in the helpers and composites that those use.
    pub(super) fn operators<'s>(&'s self, mut pending: Vec<&'s Form>) -> IndexSet<&'static str> {
        let (library, mut heads) = (Library::get(), IndexSet::new());
        while let Some(form) = pending.pop() {
            pending.extend(form.list().into_iter().flatten().rev());
            let Some((head, _)) = form.form().filter(|(head, _)| heads.insert(*head)) else { continue };
            // One of the user's and a built-in one may have the same name.
            let helpers = [false, self.is_custom].map(|is_for_custom| library.helper(head, is_for_custom));
            pending.extend(helpers.into_iter().flatten().map(|helper| &helper.body));
            if self.is_composite() {
                let parts = [library.built_in(head), library.operation(head)].into_iter().flatten();
                pending.extend(parts.filter(|it| it.is_composite()).flat_map(|it| it.lets.iter().chain(&it.build)));
            }
        }
        heads
    }

    /// Whether it gives the same wherever it is computed, given the same operands.
    pub fn can_float(&self) -> bool {
        self.is_pure() && self.features().is_subset(Feature::Undef | Feature::ReadsAddress | Feature::Rereads)
    }
}
