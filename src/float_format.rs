//! The binary floating-point formats: IEEE 754's, and bfloat.

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum FloatFormat {
    Half,
    BFloat,
    Single,
    Double,
    Quad,
}

impl FloatFormat {
    pub const ALL: [Self; 5] = [Self::Half, Self::BFloat, Self::Single, Self::Double, Self::Quad];

    pub fn exponent_bits(self) -> u32 {
        [5, 8, 8, 11, 15][self as usize]
    }

    /// Without the hidden bit.
    pub fn fraction_bits(self) -> u32 {
        [10, 7, 23, 52, 112][self as usize]
    }

    pub fn width(self) -> u32 {
        1 + self.exponent_bits() + self.fraction_bits()
    }

    /// As LLVM and `.graph` files spell it.
    pub fn name(self) -> &'static str {
        ["half", "bfloat", "float", "double", "fp128"][self as usize]
    }

    pub fn named(name: &str) -> Option<Self> {
        Self::ALL.into_iter().find(|format| format.name() == name)
    }
}
