//! The compiler's options. No dump prints them.
//!
//! Each is modelled here, or is inert, or is kept in `Flags::opaque`, where it stands in the way of every proof.

use super::attributes::Attributes;
use super::inert::is_inert_option;
use crate::read::c_library::{Function, Standard};
use enumset::{EnumSet, EnumSetType};

/// The values of `-fsanitize` that only add checks. Those are calls and internal functions, and so events that must stay.
const SANITIZERS: &str = "address kernel-address thread leak undefined pointer-compare pointer-subtract alignment bool \
    bounds bounds-strict builtin enum float-cast-overflow float-divide-by-zero integer-divide-by-zero nonnull-attribute \
    null object-size pointer-overflow return returns-nonnull-attribute shift shift-base shift-exponent \
    signed-integer-overflow unreachable vla-bound vptr";

/// An option that is on or off, named as after `-f`.
#[derive(Debug, EnumSetType)]
pub enum Switch {
    Wrapv,
    WrapvPointer,
    Trapv,
    Builtin,
    SignedChar,
    StrictAliasing,
    DeleteNullPointerChecks,
    /// Any part of `-ffast-math` that changes values.
    FastMath,
    FpContract,
    RoundingMath,
    SignalingNans,
    TrappingMath,
    Exceptions,
    NonCallExceptions,
    DeleteDeadExceptions,
    FiniteLoops,
    AllowStoreDataRaces,
    IpaPta,
    Pic,
    SemanticInterposition,
    /// Any of the sanitizers.
    Sanitize,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Flags {
    /// Those that an option has set either way, and of those the ones that are on.
    given: EnumSet<Switch>,
    on: EnumSet<Switch>,
    /// Those of `-fno-builtin-NAME`.
    unknown_functions: Vec<String>,
    /// That of a strict `-std`, under which all other names are the program's own.
    standard: Option<Standard>,
    pub opaque: Vec<String>,
    pub is_x86: bool,
    pub pointer_bits: u32,
    pub is_cpp: bool,
    optimises_fully: bool,
    optimises_for_size: bool,
    lacks_sse: bool,
    keeps_null_tests: bool,
}

impl Default for Flags {
    /// Those of `gcc -O2` for x86-64.
    fn default() -> Self {
        let (given, on, unknown_functions, opaque, keeps_null_tests) = Default::default();
        Self {
            given,
            on,
            unknown_functions,
            standard: None,
            opaque,
            is_x86: true,
            pointer_bits: 64,
            is_cpp: false,
            optimises_fully: true,
            optimises_for_size: false,
            lacks_sse: false,
            keeps_null_tests,
        }
    }
}

impl Flags {
    pub fn has(&self, switch: Switch) -> bool {
        use Switch as S;
        match switch {
            _ if self.given.contains(switch) => self.on.contains(switch),
            S::Builtin | S::SignedChar | S::DeleteNullPointerChecks | S::FpContract | S::TrappingMath => true,
            S::SemanticInterposition => true,
            S::StrictAliasing => self.optimises_fully,
            S::Exceptions | S::DeleteDeadExceptions => self.is_cpp,
            S::FiniteLoops => self.is_cpp && self.optimises_fully,
            _ => false,
        }
    }

    /// Whether it is on because the user said so, and not just by default.
    pub fn asks_for(&self, switch: Switch) -> bool {
        self.on.contains(switch)
    }

    pub fn set(&mut self, switches: impl Into<EnumSet<Switch>>, is_on: bool) {
        let switches = switches.into();
        self.given |= switches;
        self.on = if is_on { self.on | switches } else { self.on - switches };
    }

    /// Takes in one word of a command line.
    pub fn apply(&mut self, option: &str) {
        let (spelled, value) = option.split_once('=').unwrap_or((option, ""));
        let (name, is_on) =
            spelled.strip_prefix("-fno-").map_or((spelled.into(), true), |it| (format!("-f{it}"), false));
        if option.starts_with('-') && !self.apply_modelled(&name, is_on, value) && !is_inert_option(&name) {
            self.opaque.push(option.into());
        }
    }

    /// False if the option is not modelled.
    fn apply_modelled(&mut self, name: &str, is_on: bool, value: &str) -> bool {
        use Switch as S;
        match name {
            "-fwrapv" | "-ftrapv" => {
                self.set(if is_on { S::Wrapv | S::Trapv } else { EnumSet::empty() }, false);
                self.set(if name == "-fwrapv" { S::Wrapv } else { S::Trapv }, is_on);
            }
            "-fstrict-overflow" => self.set(S::Wrapv | S::WrapvPointer, !is_on),
            "-ffreestanding" => self.set(S::Builtin, !is_on),
            "-funsigned-char" => self.set(S::SignedChar, !is_on),
            "-ffp-contract" => self.set(S::FpContract, value != "off"),
            // Turning one part off may leave others on.
            "-ffast-math"
            | "-funsafe-math-optimizations"
            | "-fassociative-math"
            | "-freciprocal-math"
            | "-ffinite-math-only" => self.set(S::FastMath, is_on || self.has(S::FastMath)),
            "-fsigned-zeros" => self.set(S::FastMath, !is_on || self.has(S::FastMath)),
            "-fsanitize"
                if is_on && value.split(',').all(|it| SANITIZERS.split_whitespace().any(|known| known == it)) =>
            {
                self.set(S::Sanitize, true);
                // These have GCC keep every test for null, whatever else is asked.
                let keeps_tests = |it: &str| it == "undefined" || it.contains("null") || it.starts_with("kernel-");
                self.keeps_null_tests |= value.split(',').any(keeps_tests);
            }
            "-std" => self.standard = strict_standard(value),
            "-ansi" => self.standard = Some(Standard::C90),
            "-mno-sse" | "-mgeneral-regs-only" => self.lacks_sse = true,
            "-m32" | "-mx32" => self.pointer_bits = 32,
            "-m64" => self.pointer_bits = 64,
            // These are GCC's defaults, and their opposites are not modelled.
            "-fallocation-dce" | "-ffp-int-builtin-inexact" if is_on => {}
            "-fstrict-enums" | "-fmerge-all-constants" | "-fsanitize" | "-fopenmp" if !is_on => {}
            _ if let Some(switch) = switch_named(name) => self.set(switch, is_on),
            _ if let Some(function) = name.strip_prefix("-fbuiltin-").filter(|_| !is_on) => {
                self.unknown_functions.push(function.into());
            }
            _ if let Some(level) = name.strip_prefix("-O") => {
                self.optimises_fully = !matches!(level, "" | "0" | "1" | "g");
                self.optimises_for_size = matches!(level, "s" | "z");
                self.set(if level == "fast" { S::FastMath | S::AllowStoreDataRaces } else { EnumSet::empty() }, true);
            }
            _ => return false,
        }
        true
    }

    /// As they are within a function that has these attributes.
    pub fn with(&self, attributes: &Attributes) -> Self {
        let mut flags = self.clone();
        attributes.options().for_each(|option| flags.apply(&option));
        flags
    }

    /// For a result that rests on these without having seen them.
    pub fn description(&self) -> String {
        let sign = if self.has(Switch::SignedChar) { "signed" } else { "unsigned" };
        let [wraps, aliasing] = [Switch::Wrapv, Switch::StrictAliasing].map(|it| if self.has(it) { "" } else { "no-" });
        format!("-m{} -f{sign}-char -f{wraps}wrapv -f{aliasing}strict-aliasing", self.pointer_bits)
    }

    pub fn knows_function(&self, name: &str) -> bool {
        self.has(Switch::Builtin) && self.unknown_functions.iter().all(|unknown| unknown != name) && self.reserves(name)
    }

    /// Whether the dialect leaves this name of a function to the library. All do so with those that start with `_`.
    pub fn reserves(&self, name: &str) -> bool {
        let since = || Function::named(name)?.standard();
        name.starts_with('_') || self.standard.is_none_or(|standard| since().is_some_and(|since| since <= standard))
    }

    pub fn is_x86_64(&self) -> bool {
        self.is_x86 && self.pointer_bits == 64
    }

    /// Whether GCC spends stack on aligning arrays for vector instructions.
    pub fn aligns_for_speed(&self) -> bool {
        !self.optimises_for_size && !self.lacks_sse
    }

    /// Whether address 0 may be memory.
    pub fn null_is_valid(&self) -> bool {
        !self.has(Switch::DeleteNullPointerChecks) || self.keeps_null_tests
    }

    /// Whether pointer arithmetic neither wraps around nor leads to or from null.
    pub fn has_strict_pointers(&self) -> bool {
        !self.has(Switch::WrapvPointer) && !self.null_is_valid()
    }
}

/// The edition of C whose library a value of `-std` has. None for GNU's dialects, which have all of it.
fn strict_standard(dialect: &str) -> Option<Standard> {
    Some(match dialect {
        _ if dialect.starts_with("gnu") => return None,
        "c99" | "c9x" | "iso9899:1999" | "iso9899:199x" | "c++11" | "c++0x" | "c++14" | "c++1y" => Standard::C99,
        "c11" | "c1x" | "c17" | "c18" | "iso9899:2011" | "iso9899:2017" | "iso9899:2018" => Standard::C11,
        "c23" | "c2x" | "c2y" | "iso9899:2024" => Standard::C23,
        _ if dialect.starts_with("c++1") || dialect.starts_with("c++2") => Standard::C11,
        _ => Standard::C90,
    })
}

fn switch_named(name: &str) -> Option<Switch> {
    Some(match name {
        "-fwrapv-pointer" => Switch::WrapvPointer,
        "-fbuiltin" | "-fhosted" => Switch::Builtin,
        "-fsigned-char" => Switch::SignedChar,
        "-fstrict-aliasing" => Switch::StrictAliasing,
        "-fdelete-null-pointer-checks" => Switch::DeleteNullPointerChecks,
        "-frounding-math" => Switch::RoundingMath,
        "-fsignaling-nans" => Switch::SignalingNans,
        "-ftrapping-math" => Switch::TrappingMath,
        "-fexceptions" => Switch::Exceptions,
        "-fnon-call-exceptions" => Switch::NonCallExceptions,
        "-fdelete-dead-exceptions" => Switch::DeleteDeadExceptions,
        "-ffinite-loops" => Switch::FiniteLoops,
        "-fallow-store-data-races" => Switch::AllowStoreDataRaces,
        "-fipa-pta" => Switch::IpaPta,
        "-fpic" | "-fPIC" => Switch::Pic,
        "-fsemantic-interposition" => Switch::SemanticInterposition,
        _ => return None,
    })
}
