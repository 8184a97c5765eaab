//! The types of a row's operands and results, as the tables spell them: `i8`, `s32`, `v4f32`, `bf16`, `ptr`.

use refines::testing::{FloatFormat, PointerType, Scalar, Type};

#[derive(Clone, Copy)]
pub struct Shape {
    pub element: Scalar,
    /// None for a scalar.
    pub count: Option<u32>,
    /// Only C cares.
    pub is_signed: bool,
}

impl Shape {
    pub fn parse(text: &str) -> Option<Self> {
        let (count, element) = match text.strip_prefix('v') {
            Some(rest) => {
                let (count, element) = rest.split_at(rest.find(char::is_alphabetic)?);
                (Some(count.parse().ok()?), element)
            }
            None => (None, text),
        };
        let float = ["f16", "bf16", "f32", "f64", "f128"].iter().position(|&name| name == element);
        let scalar = match float {
            Some(at) => Scalar::Float(FloatFormat::ALL[at]),
            None if element == "ptr" => Scalar::Pointer(PointerType::PLAIN),
            None => Scalar::Int(element.strip_prefix(['i', 's'])?.parse().ok()?),
        };
        Some(Self { element: scalar, count, is_signed: element.starts_with('s') })
    }

    pub fn ty(self) -> Type {
        self.count.map_or(Type::Scalar(self.element), |count| Type::Vector(count, self.element))
    }

    pub fn lanes(self) -> usize {
        self.count.unwrap_or(1) as usize
    }

    /// Of a lane. A pointer is only its address.
    pub fn width(self) -> u32 {
        if let Scalar::Pointer(pointer) = self.element { pointer.bits } else { self.element.width() }
    }

    pub fn mask(self) -> u128 {
        u128::MAX >> (128 - self.width())
    }

    /// What a lane takes in a record.
    pub fn lane_bytes(self) -> usize {
        self.width().div_ceil(8).next_power_of_two() as usize
    }

    pub fn bytes(self) -> usize {
        self.lanes() * self.lane_bytes()
    }

    pub fn is_nan(self, bits: u128) -> bool {
        let Scalar::Float(format) = self.element else { return false };
        let magnitudes = self.mask() >> 1;
        bits & magnitudes > magnitudes >> format.fraction_bits() << format.fraction_bits()
    }
}
