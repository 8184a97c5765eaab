//! What C and POSIX say of the library's functions, as far as a declaration can promise it.
//!
//! A promise that is missing here makes a declaration that gains it `unknown`.

use super::promises::{Place, Promise};
use crate::graph::FnAttr;
use Category::{
    Allocates, Blocks, Computes, Copies, Ends, Frees, Math, Parses, Queries, Reads, Searches, Streams, Throws,
};
use enumset::EnumSet;

/// What a function may do.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Category {
    /// It returns a function of its arguments.
    Computes,
    /// It returns, and may set `errno` and write through its arguments.
    Math,
    /// It returns, and only reads through its arguments.
    Searches,
    /// The same, but it depends on the locale.
    Reads,
    /// It returns, and only accesses memory through its arguments.
    Copies,
    /// It returns, and may have state of its own.
    Parses,
    /// It returns new memory. The first is its `allockind`, and the second has the arguments that give the size.
    Allocates(&'static str, &'static str),
    Frees(&'static str, &'static str),
    /// It only reads, but may wait for a lock.
    Queries,
    /// It may do anything but throw, or free memory that its caller can reach.
    Streams,
    /// It may also be left by an exception, from a callback or because the thread is cancelled.
    Blocks,
    Ends,
    Throws,
}

/// Names, what they do, and a letter for the result and then for each argument:
///
/// - `r` is only read, `w` only written, and `u` may be both. None of these is kept after the call.
/// - `R` and `W` are like `r` and `w`, but the result or a later call may point into them.
/// - `d` is only written and `a` may be read too; each is returned.
/// - `n` is new memory, and `-` is anything else.
const FUNCTIONS: &[(&str, Category, &str)] = &[
    ("abs labs llabs ffs ffsl ffsll fls flsl flsll isascii isdigit toascii htonl htons ntohl ntohs", Computes, ""),
    (
        "ceil copysign fabs floor fmax fmin fmaximum_num fminimum_num nearbyint rint round roundeven trunc cbrt",
        Computes,
        "",
    ),
    ("acos acosh asin asinh atan atan2 atanh cos cosh erf exp exp10 exp2 expm1 fdim fmod hypot ilogb ldexp", Math, ""),
    (
        "log log10 log1p log2 logb nextafter nexttoward pow remainder scalbln scalbn sin sinh sqrt tan tanh tgamma",
        Math,
        "",
    ),
    ("frexp modf", Math, "--w"),
    ("remquo", Math, "---w"),
    ("sincos", Math, "--ww"),
    ("nan strlen strnlen wcslen", Searches, "-r"),
    ("bcmp memcmp strcmp strcspn strncmp strspn", Searches, "-rr"),
    ("memchr memrchr strchr strpbrk strrchr strstr", Searches, "-Rr"),
    ("atof atoi atol atoll strcasecmp strcoll strncasecmp", Reads, "-rr"),
    ("memcpy memmove memset strcpy strncpy", Copies, "-dr"),
    ("memccpy mempcpy stpcpy stpncpy", Copies, "-Wr"),
    ("strcat strncat", Copies, "-ar"),
    ("bzero", Copies, "-w"),
    ("bcopy", Copies, "-rw"),
    ("strtod strtof strtol strtold strtoll strtoul strtoull", Parses, "-Rw"),
    ("strtok strtok_r", Parses, "--r"),
    ("strxfrm", Parses, "-wr"),
    ("mktime", Parses, "-u"),
    ("malloc valloc", Allocates("\"alloc,uninitialized\"", "0"), "n"),
    ("calloc", Allocates("\"alloc,zeroed\"", "0 1"), "n"),
    ("aligned_alloc memalign", Allocates("\"alloc,uninitialized,aligned\"", "1"), "n"),
    ("strdup strndup", Allocates("", ""), "nr"),
    ("realloc reallocf", Frees("\"realloc\"", "1"), "nu"),
    ("reallocarray", Frees("\"realloc\"", "1 2"), "nu"),
    ("free", Frees("\"free\"", ""), "-u"),
    ("ferror getenv", Queries, "-r"),
    ("getchar putchar fork posix_memalign atexit cxa_atexit", Streams, ""),
    ("cxa_guard_abort cxa_guard_acquire cxa_guard_release", Streams, ""),
    ("access chmod chown getpwnam lchown mkdir perror printf puts remove rmdir scanf unlink unsetenv", Streams, "-r"),
    ("vprintf vscanf", Streams, "-r"),
    ("rename sscanf utime utimes vsscanf", Streams, "-rr"),
    ("clearerr closedir ctermid fclose feof fflush fgetc fileno flockfile fseek fseeko ftell ftello", Streams, "-u"),
    ("ftrylockfile funlockfile getc getlogin_r pclose rewind setbuf setvbuf times uname", Streams, "-u"),
    ("fprintf fscanf fsetpos vfprintf vfscanf", Streams, "-ur"),
    ("fgetpos gettimeofday", Streams, "-uu"),
    ("fputc fstat fstatvfs getitimer putc ungetc", Streams, "--u"),
    ("fputs lstat readlink stat statvfs", Streams, "-ru"),
    ("realpath", Streams, "-r"),
    ("sprintf vsprintf", Streams, "-wr"),
    ("snprintf vsnprintf", Streams, "-w-r"),
    ("fgets", Streams, "-W-u"),
    ("fread", Streams, "-w--u"),
    ("fwrite", Streams, "-r--u"),
    ("fopen opendir popen tmpfile", Streams, "nrr"),
    ("fdopen", Streams, "n-r"),
    ("open system", Blocks, "-r"),
    ("pread read", Blocks, "--w"),
    ("pwrite write", Blocks, "--r"),
    ("qsort", Blocks, "----u"),
    ("abort exit _Exit _ZSt9terminatev", Ends, ""),
    ("cxa_throw", Throws, ""),
];
/// Their pointers are `restrict`, as far as they are written through.
const RESTRICTED: &str = "memccpy memcpy mempcpy snprintf sprintf stpcpy stpncpy strcat strcpy strncat strncpy";

#[derive(Clone, Copy)]
pub struct Standard {
    category: Category,
    letters: &'static str,
    is_restricted: bool,
}

impl Standard {
    pub fn of(name: &str) -> Option<Self> {
        let name = name.trim_start_matches("__isoc99_").trim_start_matches("__");
        let name = name.trim_end_matches("_unlocked").trim_end_matches("64");
        let row = |name: &str| FUNCTIONS.iter().find(|(names, ..)| names.split(' ').any(|own| own == name));
        let for_another_float =
            || row(name.strip_suffix(['f', 'l'])?).filter(|it| matches!(it.1, Computes | Math | Searches));
        let &(_, category, letters) = row(name).or_else(for_another_float)?;
        Some(Self { category, letters, is_restricted: RESTRICTED.split(' ').any(|own| own == name) })
    }

    fn lacked(self) -> EnumSet<FnAttr> {
        let arguments = FnAttr::NoArgRead | FnAttr::NoArgWrite;
        let own = if self.letters.len() > 1 { arguments } else { EnumSet::empty() };
        match self.category {
            Computes => EnumSet::empty(),
            // Those that give a second result cannot fail.
            Math if own.is_empty() => FnAttr::NoOtherWrite.into(),
            Math => FnAttr::NoArgWrite.into(),
            Searches => FnAttr::NoArgRead.into(),
            Reads | Queries => FnAttr::NO_READS,
            Copies => arguments,
            Allocates(..) | Frees(..) => own | FnAttr::NoInaccessibleRead | FnAttr::NoInaccessibleWrite,
            Parses | Streams | Blocks | Ends | Throws => FnAttr::NO_READS | FnAttr::NO_WRITES,
        }
    }

    /// `arguments` are those of the attribute, with spaces between them.
    pub fn keeps(self, promise: Promise, arguments: &str) -> bool {
        let letter = |at: usize| self.letters.as_bytes().get(at).copied().unwrap_or(b'-');
        match promise {
            Promise::Memory(attribute) => !self.lacked().contains(attribute),
            Promise::WritesOnlyErrno => self.category == Math || !self.lacked().contains(FnAttr::NoOtherWrite),
            Promise::Attribute(Place::Function, name) => self.function_keeps(name, arguments),
            // C allows no indeterminate value as an argument or a result.
            Promise::Attribute(_, "noundef") => true,
            Promise::Attribute(Place::Result, name) => name == "noalias" && letter(0) == b'n',
            Promise::Attribute(Place::Argument(at), name) => match (name, letter(at + 1)) {
                ("captures", b'r' | b'w' | b'u') | ("readonly", b'r' | b'R') => true,
                ("writeonly", b'w' | b'W' | b'd') | ("returned", b'd' | b'a') => true,
                ("noalias", letter) => self.is_restricted && letter != b'-',
                ("allocptr", _) => at == 0 && matches!(self.category, Frees(..)),
                ("allocalign", _) => at == 0 && matches!(self.category, Allocates(_, "1")),
                _ => false,
            },
        }
    }

    fn function_keeps(self, name: &str, arguments: &str) -> bool {
        let returns = !matches!(self.category, Queries | Streams | Blocks | Ends | Throws);
        match (name, self.category) {
            ("nounwind", category) => !matches!(category, Blocks | Throws),
            ("nofree", category) => !matches!(category, Frees(..)),
            ("willreturn" | "mustprogress" | "nocallback", _) => returns,
            ("nosync", category) => matches!(category, Computes | Math | Searches | Copies),
            ("noreturn", category) => matches!(category, Ends | Throws),
            ("\"alloc-family\"", Allocates(..) | Frees(..)) => arguments == "\"malloc\"",
            ("allockind", Allocates(kind, _) | Frees(kind, _)) => arguments == kind,
            ("allocsize", Allocates(_, size) | Frees(_, size)) => arguments == size,
            _ => false,
        }
    }
}
