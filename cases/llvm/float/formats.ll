; The five formats and the spellings of their literals.

; 0xH gives the bits.
; expect: proved
define i16 @src_half_bits() {
  %r = bitcast half 0xHC100 to i16
  ret i16 %r
}

define i16 @tgt_half_bits() {
  ret i16 u0xC100
}

; A decimal is converted.
; expect: proved
define i16 @src_half_decimal() {
  %r = bitcast half -2.5 to i16
  ret i16 %r
}

define i16 @tgt_half_decimal() {
  ret i16 u0xC100
}

; Plain hexadecimal is a double.
; expect: proved
define i16 @src_half_as_double() {
  %r = bitcast half 0x3FF8000000000000 to i16
  ret i16 %r
}

define i16 @tgt_half_as_double() {
  ret i16 u0x3E00
}

; 0xR gives the bits.
; expect: proved
define i16 @src_bfloat_bits() {
  %r = bitcast bfloat 0xR3FC0 to i16
  ret i16 %r
}

define i16 @tgt_bfloat_bits() {
  ret i16 u0x3FC0
}

; A bfloat is the top half of a float.
; expect: proved
define i16 @src_bfloat_decimal() {
  %r = bitcast bfloat 1.5 to i16
  ret i16 %r
}

define i16 @tgt_bfloat_decimal() {
  ret i16 u0x3FC0
}

; A decimal may have an exponent.
; expect: proved
define i32 @src_float_exponent() {
  %r = bitcast float 1.250000e+02 to i32
  ret i32 %r
}

define i32 @tgt_float_exponent() {
  ret i32 u0x42FA0000
}

; 2^-149 is the least float.
; expect: proved
define i32 @src_float_subnormal() {
  %r = bitcast float 0x36A0000000000000 to i32
  ret i32 %r
}

define i32 @tgt_float_subnormal() {
  ret i32 u0x00000001
}

; A signalling NaN stays one.
; expect: proved
define i32 @src_float_signalling() {
  %r = bitcast float 0x7FF0000020000000 to i32
  ret i32 %r
}

define i32 @tgt_float_signalling() {
  ret i32 u0x7F800001
}

; The nearest double to a tenth.
; expect: proved
define i64 @src_double_decimal() {
  %r = bitcast double 0.1 to i64
  ret i64 %r
}

define i64 @tgt_double_decimal() {
  ret i64 u0x3FB999999999999A
}

; 0xL gives the low half first.
; expect: proved
define i128 @src_fp128_halves() {
  %r = bitcast fp128 0xL00000000000000013FFF000000000000 to i128
  ret i128 %r
}

define i128 @tgt_fp128_halves() {
  ret i128 u0x3FFF0000000000000000000000000001
}

; The nearest to a third.
; expect: proved
define bfloat @src_bfloat_third() {
  %r = fdiv bfloat 1.0, 3.0
  ret bfloat %r
}

define bfloat @tgt_bfloat_third() {
  ret bfloat 0xR3EAB
}

; The other neighbour is further off.
; expect: refuted (value)
define bfloat @src_bfloat_third_neighbour() {
  %r = fdiv bfloat 1.0, 3.0
  ret bfloat %r
}

define bfloat @tgt_bfloat_third_neighbour() {
  ret bfloat 0xR3EAA
}

; The nearest to a third.
; expect: proved
define float @src_float_third() {
  %r = fdiv float 1.0, 3.0
  ret float %r
}

define float @tgt_float_third() {
  ret float 0x3FD5555560000000
}

; The other neighbour is further off.
; expect: refuted (value)
define float @src_float_third_neighbour() {
  %r = fdiv float 1.0, 3.0
  ret float %r
}

define float @tgt_float_third_neighbour() {
  ret float 0x3FD5555540000000
}

; The nearest to a third.
; expect: proved
define double @src_double_third() {
  %r = fdiv double 1.0, 3.0
  ret double %r
}

define double @tgt_double_third() {
  ret double 0x3FD5555555555555
}

; The other neighbour is further off.
; expect: refuted (value)
define double @src_double_third_neighbour() {
  %r = fdiv double 1.0, 3.0
  ret double %r
}

define double @tgt_double_third_neighbour() {
  ret double 0x3FD5555555555556
}

; The nearest to a third.
; expect: proved
define fp128 @src_fp128_third() {
  %r = fdiv fp128 0xL00000000000000003FFF000000000000, 0xL00000000000000004000800000000000
  ret fp128 %r
}

define fp128 @tgt_fp128_third() {
  ret fp128 0xL55555555555555553FFD555555555555
}

; The other neighbour is further off.
; expect: refuted (value)
define fp128 @src_fp128_third_neighbour() {
  %r = fdiv fp128 0xL00000000000000003FFF000000000000, 0xL00000000000000004000800000000000
  ret fp128 %r
}

define fp128 @tgt_fp128_third_neighbour() {
  ret fp128 0xL55555555555555563FFD555555555555
}
