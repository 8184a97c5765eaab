//! The stored form of types, effects, globals and attributes. `crate::graph` says what each means.

use super::mirror::{Stored, mirror};
use crate::verdict::Doubt;
use std::ops::Range;

mod ir {
    pub use crate::float_format::FloatFormat;
    pub use crate::graph::*;
}

mirror! {
    enum Type { Scalar(scalar: Scalar), Vector(lanes: u32, scalar: Scalar), Aggregate(fields: Vec<Type>) }
    enum Scalar { Int(width: u32), Float(format: FloatFormat), Pointer(pointer: PointerType) }
    enum FloatFormat { Half, BFloat, Single, Double, Quad }
    struct PointerType { space: u32, bits: u32, null_is_valid: bool }

    #[derive(Default)]
    struct Target { big_endian: bool, dead_stack_reads_poison: bool; forbids_new_stores: bool, has_undef_bits: bool }
    struct Pointee { ; noalias as "is_unaliased": bool, byval as "copy": Option<(u64, u64)>, stays_alive: bool }
    struct Global {
        name: String, size: Option<u64>, alignment: u64, is_constant: bool, is_final: bool, is_private: bool;
        may_merge: bool, contents: Option<Vec<(u64, u32)>>, bare_signature: Option<Vec<Type>>
    }

    enum Effect {
        Allocate(allocation: Allocation), Free, Realloc as "move", Load(access: Access), Store(access: Access),
        Fill(aliasing: Aliasing), Copy { may_overlap: bool, aliasing: Aliasing }, Lifetime { starts: bool },
        Clobber as "forget" { start: i64, length: u64 }, Initialises { start: i64, length: u64, reads_other: bool },
        AllocatorArgument { frees: bool, position: u32 }, Dereferenceable { or_null: bool, writable: bool },
        StackSave, StackRestore, NewScope(scope: Scope), Call(call: Call), Unwound, Exception,
        FastMath as "rewritable"(flags: Vec<FastMathFlag>), Flat(flat: Flat)
    }
    enum FastMathFlag { Reassoc as "reassociate", Contract, AllowReciprocal as "reciprocal", ApproxFunc as "approximate" }
    struct Allocation {
        on_heap: bool, alignment: u64;
        zeroed: bool, may_fail: bool, has_lifetime: bool, throws: Option<Throwing>
    }
    enum Throwing { ToCaller, Forbidden }
    struct Access {
        size: u64, alignment: u64, fields: Vec<(u64, Type)>;
        invariant: bool, aliasing: Aliasing, is_volatile: bool, is_unordered: bool
    }

    #[derive(Default)]
    struct Aliasing {
        ; tag: Option<TbaaTag>, access_type: Option<EffectiveType>, lane_size: Option<u64>,
        scopes: Vec<Scope>, excluded: Vec<Scope>
    }
    struct Scope { domain: u32, id: u32 }
    struct TbaaTag { path: Vec<(u64, u64)>, accessed: usize; is_constant: bool }
    struct EffectiveType { within: Vec<EnclosingType>; holds: Vec<String>, is_byte: bool, is_direct: bool }
    struct EnclosingType { names: Vec<String>, bytes: Option<Range<u64>> }

    struct Call {
        callee: Callee, signature as "shape": String, knowledge as "insight": Knowledge;
        declared: Attributes, at_site: Attributes, unchecked: Vec<String>, is_caught: bool, scan: Option<Scan>,
        aliasing: Aliasing
    }
    enum Callee { Pointer, Opaque { name: String, is_deterministic: bool } }
    enum Knowledge { None, Library(key: String), Unmodelled as "full"(doubt: Doubt), Atomic(atomic: Atomic), VolatileBlock }
    struct Atomic { operation: String, is_update: bool, acquires: bool, releases: bool, is_sequential: bool, scope: Option<String> }
    enum Scan {
        Length, Compare { stops_at_zero: bool, is_ordered: bool }, Find { stops_at_zero: bool }, FindBackwards, FindLast
    }
    #[derive(Default)]
    struct Attributes { ; function as "deeds": Vec<FnAttr>, forbidden_uses as "uses": Vec<Vec<Use>> }
    enum FnAttr {
        NoArgRead as "reads_arguments", NoArgWrite as "writes_arguments", NoOtherRead as "reads_other", NoOtherWrite as "writes_other", NoInaccessibleRead as "reads_hidden", NoInaccessibleWrite as "writes_hidden", NoCallerStack as "touches_stack", NoFree as "frees",
        NoUnwind as "unwinds", WillReturn as "never_returns", NoSync as "synchronises", NoRecurse as "recurses", Speculatable as "has_ub"
    }
    enum Use { Read, Write, Free, Capture, Return, Reveal, CaptureToWrite, RevealFully }

    enum Flat {
        Load(access: FlatAccess), Store(access: FlatAccess), Event { label: String, is_barrier: bool, order: Order },
        Output(name: String), Past(exits: u16), Claim(claim: Claim), Limit(words: String), Lifetime(lifetime: Lifetime)
    }
    struct FlatAccess {
        size: u32, alignment: u64, skew: u64, area: Area, order: Order, has_alias_facts: bool;
        is_invariant: bool, claims: Vec<Claim>
    }
    enum Area { Anywhere, Object { number: u32, outlives_block: bool }, Scratch }
    struct Order { step: u32, unordered: Vec<u32> }
    struct Claim { label: String, basis: Basis }
    enum Basis { Evident, Shown, Hidden }
    struct Lifetime { object: u32, is_start: bool, size: Option<u32>, order: Order }
}
