//! The functions that LLVM knows by name. A test holds these lists against LLVM's own table.

use super::computations::INEXACT;
use rustc_hash::FxHashMap;
use std::sync::LazyLock;

/// Each also with `f` or `l` after it. These are intrinsics under another name.
pub(super) const EXACT_MATH: &[&str] =
    &["ceil", "copysign", "fabs", "floor", "fmax", "fmin", "nearbyint", "rint", "round", "roundeven", "trunc"];
/// The same, where the call promises not to set `errno`.
pub(super) const MATH_WITH_ERRNO: &[&str] = &["fma", "ldexp", "sqrt"];
const OTHER_MATH: &str = "\
    acosh asinh atanh cabs cbrt cospi erf expm1 fdim fmaximum_num fminimum_num fmod frexp hypot ilogb llrint llround \
    log1p logb lrint lround modf nan nextafter nexttoward remainder remquo scalbln scalbn sincos sincospi sinpi \
    tgamma";

/// LLVM works out what these give from their arguments.
const FOLDED: &str = "\
    atof atoi atol atoll bcopy fls flsl flsll htonl htons memccpy mempcpy memrchr ntohl ntohs nvvm_reflect snprintf \
    sprintf stpcpy stpncpy strcat strcpy strcspn strdup strlcat strlcpy strncat strncpy strndup strpbrk strrchr \
    strspn strstr strtod strtof strtol strtold strtoll strtoul strtoull wcslen wcsnlen";

/// LLVM replaces these by one another, or adds attributes to them.
const KNOWN: &str = "\
    _Exit _IO_getc _IO_putc _ZSt9terminatev abort abs access aligned_alloc atexit atomic_load atomic_store bcmp \
    bzero calloc chmod chown clearerr closedir ctermid cxa_atexit cxa_guard_abort cxa_guard_acquire \
    cxa_guard_release cxa_throw execl execle execlp execv execvP execve execvp execvpe exit fclose fdopen feof \
    ferror fflush ffs ffsl ffsll fgetc fgetpos fgets fileno fiprintf flockfile fopen fork fprintf fputc fputs fread \
    free fscanf fseek fseeko fsetpos fstat fstatvfs ftell ftello ftrylockfile funlockfile fwrite getc getchar getenv \
    getitimer getlogin_r getpwnam gets gettimeofday iprintf isascii isdigit kmpc_alloc_shared kmpc_free_shared labs \
    lchown llabs lstat malloc memalign memchr memcmp memcpy memmove memset memset_pattern16 memset_pattern4 \
    memset_pattern8 mkdir mktime open opendir pclose perror popen posix_memalign pread printf putc putchar puts \
    pvalloc pwrite qsort read readlink realloc reallocarray reallocf realpath remove rename rewind rmdir scanf \
    setbuf setitimer setvbuf siprintf sscanf stat statvfs strcasecmp strchr strcmp strcoll strlen strncasecmp \
    strncmp strnlen strtok strtok_r strxfrm system times tmpfile toascii uname ungetc unlink unsetenv utime utimes \
    valloc vec_calloc vec_free vec_malloc vec_realloc vfprintf vfscanf vprintf vscanf vsnprintf vsprintf vsscanf \
    write";

/// How the many forms of `operator new` and `operator delete` start, in Itanium's mangling and in Microsoft's.
const NEW_AND_DELETE: &[&str] =
    &["_Znw", "_Zna", "_Zdl", "_Zda", "??2@", "??3@", "??_U@", "??_V@", "__size_returning_new"];

/// What C libraries put around a name for a variant of the function, as in `__isoc99_sscanf` and `fopen64`.
const VARIANT_STARTS: &[&str] = &["__isoc99_", "__small_", "__"];
const VARIANT_ENDS: &[&str] = &["_unlocked", "_finite", "_chk", "_stret", "64"];

/// How well a compiler knows a function by its name.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum BuiltinKind {
    NotBuiltin,
    Known,
    Folded,
}

static BUILTINS: LazyLock<FxHashMap<String, BuiltinKind>> = LazyLock::new(|| {
    let math = [EXACT_MATH, MATH_WITH_ERRNO, INEXACT].concat().into_iter().chain(OTHER_MATH.split(' '));
    let math = math.flat_map(|name| ["", "f", "l"].map(|suffix| format!("{name}{suffix}")));
    let folded = math.chain(FOLDED.split(' ').map(String::from)).map(|name| (name, BuiltinKind::Folded));
    folded.chain(KNOWN.split(' ').map(|name| (name.into(), BuiltinKind::Known))).collect()
});

pub(super) fn math_name<'n>(name: &'n str, among: &[&str]) -> Option<&'n str> {
    [Some(name), name.strip_suffix(['f', 'l'])].into_iter().flatten().find(|name| among.contains(name))
}

/// What LLVM infers of the allocators whose meaning is encoded, spelled as leftovers are.
pub(super) fn allocator_facts(name: &str) -> Vec<&'static str> {
    const MALLOC: &str = r#""alloc-family"="malloc""#;
    const NEW: &str = r#""alloc-family"="_Znwm""#;
    const NEW_ARRAY: &str = r#""alloc-family"="_Znam""#;
    const ALLOC: &str = r#"allockind("alloc")"#;
    const UNSET: &str = r#"allockind("uninitialized")"#;
    const FREE: &str = r#"allockind("free")"#;
    const FIRST_IS_FREED: &str = "allocptr (argument 1)";
    match name {
        "malloc" => vec![MALLOC, ALLOC, UNSET, "allocsize(0)", r#""alloc-variant-zeroed"="calloc""#],
        "calloc" => vec![MALLOC, ALLOC, r#"allockind("zeroed")"#, "allocsize(0, 1)"],
        "aligned_alloc" => {
            vec![MALLOC, ALLOC, UNSET, r#"allockind("aligned")"#, "allocsize(1)", "allocalign (argument 1)"]
        }
        "realloc" => vec![MALLOC, r#"allockind("realloc")"#, "allocsize(1)", FIRST_IS_FREED],
        "free" => vec![MALLOC, FREE, FIRST_IS_FREED],
        "_Znwm" | "_Znwj" => vec![NEW, ALLOC, UNSET, "allocsize(0)"],
        "_Znam" | "_Znaj" => vec![NEW_ARRAY, ALLOC, UNSET, "allocsize(0)"],
        "_ZdlPv" | "_ZdlPvm" => vec![NEW, FREE, FIRST_IS_FREED],
        "_ZdaPv" | "_ZdaPvm" => vec![NEW_ARRAY, FREE, FIRST_IS_FREED],
        _ => Vec::new(),
    }
}

pub fn builtin_kind(name: &str) -> BuiltinKind {
    if NEW_AND_DELETE.iter().any(|start| name.starts_with(start)) {
        return BuiltinKind::Known;
    }
    let name = VARIANT_STARTS.iter().find_map(|start| name.strip_prefix(start)).unwrap_or(name);
    let name = VARIANT_ENDS.iter().find_map(|end| name.strip_suffix(end)).unwrap_or(name);
    BUILTINS.get(name).copied().unwrap_or(BuiltinKind::NotBuiltin)
}
