//! Which edition of ISO C first has a function of the table. A strictly conforming program may use any other name itself.

use super::{Function, Precision};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Standard {
    C90,
    C99,
    C11,
    C23,
}

const C90: &str = "ceil floor fabs sqrt ldexp acos asin atan cos cosh exp log log10 sin sinh tan tanh atan2 pow fmod frexp \
    modf abs labs isdigit tolower toupper strlen memcmp strcmp strncmp memchr strchr strrchr strcspn strspn strpbrk strstr \
    strcoll memcpy memmove memset strcpy strcat strncpy strncat atoi atol atof strtol strtoul strtod strtok strxfrm mktime \
    malloc calloc realloc free printf fputs fwrite sprintf vsprintf puts vprintf fprintf vfprintf fputc putc putchar ferror \
    getenv atexit getchar perror remove scanf rename sscanf clearerr fclose feof fflush fgetc fseek ftell getc rewind setbuf \
    setvbuf fscanf fsetpos fgetpos ungetc fgets fread fopen tmpfile system qsort abort exit longjmp";
const C99: &str = "round trunc nearbyint rint copysign fmax fmin cbrt fma exp2 log2 acosh asinh atanh erf erfc expm1 log1p \
    logb tgamma lgamma fdim hypot nextafter remainder nexttoward scalbln scalbn ilogb remquo nan llrint llround lrint lround \
    cabs cacos cacosh carg casin casinh catan catanh ccos ccosh cexp cimag clog conj cpow cproj creal csin csinh csqrt ctan \
    ctanh llabs imaxabs wcslen atoll strtoll strtoull strtof strtold snprintf vsnprintf vscanf vsscanf vfscanf _Exit";
const C11: &str = "aligned_alloc";
const C23: &str = "roundeven exp10 fmaximum_num fminimum_num cospi sinpi memccpy strdup strndup";

impl Function {
    /// None if ISO C does not have it.
    pub fn standard(self) -> Option<Standard> {
        let editions = [(Standard::C90, C90), (Standard::C99, C99), (Standard::C11, C11), (Standard::C23, C23)];
        let (first, _) = editions.into_iter().find(|(_, names)| names.split(' ').any(|name| name == self.stem))?;
        match self.precision {
            Precision::Double => Some(first),
            Precision::Float | Precision::LongDouble => Some(first.max(Standard::C99)),
            Precision::Float128 => None,
        }
    }
}
