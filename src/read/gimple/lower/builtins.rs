//! GCC's built-in functions, and the C library as far as GCC knows it. Names here are without `__builtin_`.

use super::access_types::Path;
use super::calls::Opaque;
use super::globals::on_stack;
use super::{Feature, Lowering, Outcome, Value, flag};
use crate::graph::{Allocation, Effect, Op, Scan};
use crate::read::gimple::program::without_uid;
use crate::read::gimple::syntax::Expr;
use crate::read::gimple::types::Ty;

const ENDINGS: &str = "_Exit __assert_fail __stack_chk_fail _exit abort exit longjmp";
/// Each also with `f` or `l` after it.
const MATH: &str = "acos acosh asin asinh atan atan2 atanh cabs carg cbrt ceil cexp cimag conj copysign cos cosh cpow \
    creal csqrt erf erfc exp exp10 exp2 expm1 fabs fdim finite floor fma fmax fmin fmod frexp hypot ilogb isinf isnan \
    ldexp lgamma llrint llround log log10 log1p log2 logb lrint lround modf nan nearbyint nextafter pow remainder \
    remquo rint round roundeven scalbln scalbn signbit sin sincos sinh sqrt tan tanh tgamma trunc \
    cacos cacosh casin casinh catan catanh ccos ccosh clog clog10 cproj csin csinh ctan ctanh drem gamma j0 j1 jn \
    nexttoward pow10 scalb significand y0 y1 yn";
const LIBRARY: &str = "abs aligned_alloc alloca bcmp bcopy bzero calloc ffs ffsl ffsll fprintf fputc fputs free fwrite \
    imaxabs index isascii isdigit labs llabs malloc memchr memcmp memcpy memmove mempcpy memset posix_memalign printf \
    putc putchar puts realloc rindex snprintf sprintf stpcpy stpncpy strcasecmp strcat strchr strcmp strcpy strcspn \
    strdup strlen strncasecmp strncat strncmp strncpy strndup strnlen strpbrk strrchr strspn strstr toascii tolower \
    toupper vfprintf vprintf vsnprintf vsprintf";
/// The C library's headers give these the attribute `malloc`, which no dump shows.
const ALLOCATORS: &str = "aligned_alloc fdopen fopen fopen64 opendir popen strdup strndup tmpfile tmpfile64";
/// Of the functions that the compiler itself calls or provides.
const PREFIXES: &[&str] = &["__atomic_", "__sync_", "__mul", "__div"];

fn is_among(names: &str, name: &str) -> bool {
    names.split_whitespace().any(|known| known == name)
}

/// Whether GCC may fold a call of this function, or replace it by another.
pub fn is_known(name: &str) -> bool {
    [Some(name), name.strip_suffix(['f', 'l'])].into_iter().flatten().any(|name| is_among(MATH, name))
        || is_among(LIBRARY, name.trim_end_matches("_unlocked"))
        || PREFIXES.iter().any(|prefix| name.starts_with(prefix))
}

pub fn is_library(printed: &str) -> bool {
    printed.starts_with("__builtin_") || is_known(without_uid(printed))
}

pub fn gives_new_object(name: &str) -> bool {
    is_among(ALLOCATORS, name.trim_start_matches("__builtin_"))
}

pub fn ends_program(printed: &str) -> bool {
    let name = without_uid(printed);
    name == "__builtin_trap" || is_among(ENDINGS, name.trim_start_matches("__builtin_"))
}

pub fn never_returns(printed: &str) -> bool {
    ends_program(printed) || without_uid(printed) == "__builtin_unreachable"
}

impl Lowering<'_> {
    /// None if its meaning is not encoded. `ty` is void if the result is not used.
    pub(super) fn builtin(&mut self, name: &str, arguments: &[Expr], ty: &Ty) -> Outcome<Option<Value>> {
        let value = match (name, arguments) {
            ("unreachable", []) => {
                let never = self.number(&Ty::BOOL, 0)?;
                self.apply(&["require"], &[&never], &Ty::Void)?
            }
            ("trap", []) => self.opaque(Opaque::trap(), Vec::new(), &Ty::Void)?,
            ("prefetch", _) => self.uninitialised(&Ty::Void)?,
            ("expect" | "expect_with_probability", [value, ..]) => self.operand(value, &self.or_long(ty))?,
            ("constant_p", [_]) => {
                let is_constant = self.apply(&["undecided"], &[], &Ty::BOOL)?;
                self.convert(is_constant, &Ty::INT)?
            }
            ("assume_aligned", [pointer, alignment, offset @ ..]) => {
                let (pointer, alignment) = (self.pointer_argument(pointer)?, self.size_argument(alignment)?);
                let offset = if let [offset] = offset { self.size_argument(offset)? } else { self.size(0) };
                self.claim("assume_aligned", &[&pointer, &alignment, &offset]).map(|()| pointer)?
            }
            _ => {
                let on_memory = self.memory_builtin(name, arguments, ty)?;
                return if on_memory.is_some() { Ok(on_memory) } else { self.numeric_builtin(name, arguments, ty) };
            }
        };
        Ok(Some(value))
    }

    fn or_long(&self, ty: &Ty) -> Ty {
        if *ty == Ty::Void { self.program.spelled_integer(&["long"]) } else { ty.clone() }
    }

    fn pointer_argument(&mut self, expr: &Expr) -> Outcome<Value> {
        self.operand_as(expr, &Ty::pointer(Ty::Void))
    }

    fn integer_argument(&mut self, expr: &Expr, ty: &Ty) -> Outcome<Value> {
        let value = self.operand(expr, ty)?;
        self.convert(value, ty)
    }

    fn size_argument(&mut self, expr: &Expr) -> Outcome<Value> {
        self.integer_argument(expr, &self.size_type())
    }

    fn numeric_builtin(&mut self, name: &str, arguments: &[Expr], ty: &Ty) -> Outcome<Option<Value>> {
        let family = name.trim_end_matches('l');
        let longs = &["long", "long", "int"][2 - (name.len() - family.len()).min(2)..];
        let value = match (family, arguments) {
            ("popcount" | "parity" | "ffs" | "clrsb" | "clz" | "ctz", [x]) => {
                let x = self.integer_argument(x, &self.program.spelled_integer(longs))?;
                let counts_zeros = matches!(family, "clz" | "ctz");
                let words = [if counts_zeros { "zeros" } else { "count" }, family, flag("zero-is-ub", counts_zeros)];
                self.apply(&words, &[&x], &Ty::INT)?
            }
            (_, [x]) if let Some(Ok(bits @ (16 | 32 | 64 | 128))) = name.strip_prefix("bswap").map(str::parse) => {
                let x = self.integer_argument(x, &Ty::integer(bits, false))?;
                self.apply(&["bswap"], &[&x], &x.ty)?
            }
            ("abs" | "labs" | "llabs", [x]) if ty.is_signed() => {
                let x = self.operand_as(x, ty)?;
                self.unary("ABS_EXPR", x)?
            }
            _ if ty.is_float() => {
                let exact = ["fabs", "copysign", "trunc", "floor", "ceil", "round", "fma"];
                let is_it = |math: &&str| name.strip_prefix(math).is_some_and(|suffix| matches!(suffix, "" | "f"));
                let Some(math) = exact.into_iter().find(is_it) else { return Ok(None) };
                self.internal(&math.to_uppercase(), arguments, ty)?
            }
            _ => return Ok(None),
        };
        Ok(Some(value))
    }

    fn memory_builtin(&mut self, name: &str, arguments: &[Expr], ty: &Ty) -> Outcome<Option<Value>> {
        // What `malloc` and `alloca` give is aligned to two words.
        let least_alignment = u64::from(self.flags.pointer_bits / 4);
        let on_heap = Allocation { on_heap: true, may_fail: true, ..on_stack(least_alignment) };
        let value = match (name, arguments) {
            ("memcpy" | "memmove" | "mempcpy" | "memset", [to, from, length]) => {
                let (to, length) = (self.pointer_argument(to)?, self.size_argument(length)?);
                let aliasing = self.aliasing(&Path::default());
                let (effect, from) = match name {
                    "memset" => (Effect::Fill(aliasing), self.integer_argument(from, &Ty::BYTE)?),
                    _ => (Effect::Copy { may_overlap: name == "memmove", aliasing }, self.pointer_argument(from)?),
                };
                self.features |= Feature::Calls;
                self.perform(effect, vec![to.node, from.node, length.node]);
                if name == "mempcpy" { self.advance(&to, &length)? } else { to }
            }
            ("strcpy" | "stpcpy" | "strcat", [to, from]) => {
                let (to, from) = (self.pointer_argument(to)?, self.pointer_argument(from)?);
                let kept = if name == "strcat" { self.string_length(&to)? } else { self.size(0) };
                let (start, length, one) = (self.advance(&to, &kept)?, self.string_length(&from)?, self.size(1));
                let (size, aliasing) =
                    (self.apply(&["plus"], &[&length, &one], &one.ty)?, self.aliasing(&Path::default()));
                self.perform(Effect::Copy { may_overlap: false, aliasing }, vec![start.node, from.node, size.node]);
                if name == "stpcpy" { self.advance(&to, &length)? } else { to }
            }
            ("strlen", [text]) => self.pointer_argument(text).and_then(|text| self.string_length(&text))?,
            ("malloc", [size]) => self.size_argument(size).map(|size| self.allocate(&size, on_heap))?,
            ("calloc", [count, size]) => {
                let (count, size) = (self.size_argument(count)?, self.size_argument(size)?);
                // A product that does not fit is too large to be had.
                let [product, overflows] = self.with_overflow("mul", [&count, &size], &size.ty)?;
                let most = self.size(-1);
                let size = self.apply(&["cond"], &[&overflows, &most, &product], &size.ty)?;
                self.allocate(&size, Allocation { zeroed: true, ..on_heap })
            }
            ("free", [pointer]) => {
                let (pointer, always) = (self.pointer_argument(pointer)?, self.always());
                self.perform(Effect::Free, vec![pointer.node, always]);
                pointer
            }
            ("alloca" | "alloca_with_align", [size, rest @ ..]) => {
                let bits = if let [Expr::Integer(bits)] = rest { u64::try_from(bits).ok() } else { None };
                let alignment = bits.map_or(least_alignment, |bits| bits / 8).clamp(1, 1 << 20).next_power_of_two();
                self.size_argument(size).map(|size| self.allocate(&size, on_stack(alignment)))?
            }
            ("stack_save", []) => {
                let node = self.emit(Op::Effect(Effect::StackSave), Vec::new(), self.pointer_type());
                Value { node, ty: Ty::pointer(Ty::Void) }
            }
            ("stack_restore", [mark]) => {
                let mark = self.pointer_argument(mark)?;
                self.perform(Effect::StackRestore, vec![mark.node]);
                mark
            }
            _ if *ty == Ty::Void => return Ok(None),
            _ => return self.scanning_builtin(name, arguments, ty),
        };
        Ok(Some(value))
    }

    fn scanning_builtin(&mut self, name: &str, arguments: &[Expr], ty: &Ty) -> Outcome<Option<Value>> {
        // One letter for each parameter: a pointer, a size or an `int`.
        let (scan, parameters) = match name {
            "strnlen" => (Scan::Length, "ps"),
            "strcmp" => (Scan::Compare { stops_at_zero: true, is_ordered: true }, "pp"),
            "strncmp" => (Scan::Compare { stops_at_zero: true, is_ordered: true }, "pps"),
            "memcmp" => (Scan::Compare { stops_at_zero: false, is_ordered: true }, "pps"),
            "memcmp_eq" => (Scan::Compare { stops_at_zero: false, is_ordered: false }, "pps"),
            "memchr" => (Scan::Find { stops_at_zero: false }, "pis"),
            "strchr" => (Scan::Find { stops_at_zero: true }, "pi"),
            _ => return Ok(None),
        };
        let gives_pointer = matches!(scan, Scan::Find { .. });
        if parameters.len() != arguments.len()
            || !(if gives_pointer { ty.is_pointer() } else { matches!(ty, Ty::Int(_)) })
        {
            return Ok(None);
        }
        let operands = parameters.chars().zip(arguments).map(|(kind, argument)| match kind {
            'p' => self.pointer_argument(argument),
            's' => self.size_argument(argument),
            _ => self.integer_argument(argument, &Ty::INT),
        });
        let operands = operands.map(|operand| Ok(operand?.node)).collect::<Outcome<_>>()?;
        self.scan(name, scan, operands, ty).map(Some)
    }

    /// GCC counts on a string being shorter than the largest object, by its zero and one more.
    fn string_length(&mut self, text: &Value) -> Outcome<Value> {
        let length = self.scan("strlen", Scan::Length, vec![text.node], &self.size_type())?;
        let limit = self.size((1_i128 << (self.flags.pointer_bits - 1)) - 2);
        let is_short = self.compare("<", &length, &limit)?;
        self.claim("require", &[&is_short]).map(|()| length)
    }
}
