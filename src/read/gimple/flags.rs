//! The compiler's options that change what GIMPLE means. No dump prints them.

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Flags {
    pub wraps: bool,
    pub pointers_wrap: bool,
    pub traps: bool,
    knows_library: bool,
    /// Those of `-fno-builtin-NAME`.
    unknown_functions: Vec<String>,
    pub has_fast_math: bool,
    pub has_signed_char: bool,
    pub pointer_bits: u32,
    strict_aliasing: Option<bool>,
    optimises_fully: bool,
}

impl Default for Flags {
    /// Those of `gcc -O2` for x86-64.
    fn default() -> Self {
        Self {
            wraps: false,
            pointers_wrap: false,
            traps: false,
            knows_library: true,
            unknown_functions: Vec::new(),
            has_fast_math: false,
            has_signed_char: true,
            pointer_bits: 64,
            strict_aliasing: None,
            optimises_fully: true,
        }
    }
}

impl Flags {
    /// Takes in one option. Most have no bearing on meaning.
    pub fn apply(&mut self, option: &str) {
        if let Some(level) = option.strip_prefix("-O") {
            self.optimises_fully = !matches!(level, "" | "0" | "1" | "g");
            self.has_fast_math |= level == "fast";
        }
        let (name, is_on) = match option.strip_prefix("-fno-") {
            Some(name) => (name, false),
            None => (option.strip_prefix("-f").unwrap_or(option), true),
        };
        match name {
            "wrapv" => (self.wraps, self.traps) = (is_on, self.traps && !is_on),
            "trapv" => (self.traps, self.wraps) = (is_on, self.wraps && !is_on),
            "wrapv-pointer" => self.pointers_wrap = is_on,
            "strict-overflow" => (self.wraps, self.pointers_wrap) = (!is_on, !is_on),
            "strict-aliasing" => self.strict_aliasing = Some(is_on),
            "builtin" | "hosted" => self.knows_library = is_on,
            "freestanding" => self.knows_library = !is_on,
            "signed-char" => self.has_signed_char = is_on,
            "unsigned-char" => self.has_signed_char = !is_on,
            "fast-math" | "unsafe-math-optimizations" | "associative-math" | "reciprocal-math" | "finite-math-only" => {
                self.has_fast_math |= is_on;
            }
            "signed-zeros" => self.has_fast_math |= !is_on,
            "-m32" | "-mx32" => self.pointer_bits = 32,
            "-m64" => self.pointer_bits = 64,
            _ if !is_on => self.unknown_functions.extend(name.strip_prefix("builtin-").map(Into::into)),
            _ => {}
        }
    }

    /// Takes in the `optimize` attributes in a function's `__attribute__` line.
    pub fn apply_attributes(&mut self, attributes: &str) {
        let lists = attributes.split("optimize (").skip(1).filter_map(|rest| rest.split(')').next());
        for option in lists.flat_map(|list| list.split(',')).map(|option| option.trim_matches([' ', '"'])) {
            let prefix = match option.bytes().next() {
                Some(b'-') => "",
                Some(b'O') => "-",
                Some(b'0'..=b'9') => "-O",
                _ => "-f",
            };
            self.apply(&format!("{prefix}{option}"));
        }
    }

    /// For a result that rests on these without having seen them.
    pub fn description(&self) -> String {
        let sign = if self.has_signed_char { "signed" } else { "unsigned" };
        let [wraps, aliasing] = [self.wraps, self.has_strict_aliasing()].map(|is_on| if is_on { "" } else { "no-" });
        format!("the options -m{} -f{sign}-char -f{wraps}wrapv -f{aliasing}strict-aliasing", self.pointer_bits)
    }

    pub fn knows_function(&self, name: &str) -> bool {
        self.knows_library && self.unknown_functions.iter().all(|unknown| unknown != name)
    }

    pub fn has_strict_aliasing(&self) -> bool {
        self.strict_aliasing.unwrap_or(self.optimises_fully)
    }
}
