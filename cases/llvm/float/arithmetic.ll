; Arithmetic that rounds to nearest.

; 2051 is a tie, which goes to the even neighbour.
; expect: proved
define half @src_fadd_tie() {
  %r = fadd half 2048.0, 3.0
  ret half %r
}

define half @tgt_fadd_tie() {
  ret half 2052.0
}

; 2050 is the odd neighbour.
; expect: refuted (value)
define half @src_fadd_tie_to_odd() {
  %r = fadd half 2048.0, 3.0
  ret half %r
}

define half @tgt_fadd_tie_to_odd() {
  ret half 2050.0
}

; Adding -0 changes no number.
; expect: proved
define half @src_fadd_minus_zero(half noundef %x) {
  %r = fadd half %x, -0.0
  ret half %r
}

define half @tgt_fadd_minus_zero(half noundef %x) {
  ret half %x
}

; -0 + 0 is +0.
; expect: refuted (value)
define half @src_fadd_plus_zero(half noundef %x) {
  %r = fadd half %x, 0.0
  ret half %r
}

define half @tgt_fadd_plus_zero(half noundef %x) {
  ret half %x
}

; Each sum rounds.
; expect: refuted (value)
define half @src_fadd_regrouped(half noundef %x, half noundef %y, half noundef %z) {
  %a = fadd half %x, %y
  %r = fadd half %a, %z
  ret half %r
}

define half @tgt_fadd_regrouped(half noundef %x, half noundef %y, half noundef %z) {
  %a = fadd half %y, %z
  %r = fadd half %x, %a
  ret half %r
}

; A difference is a sum with the negation.
; expect: proved
define half @src_fsub_as_sum(half noundef %x, half noundef %y) {
  %r = fsub half %x, %y
  ret half %r
}

define half @tgt_fsub_as_sum(half noundef %x, half noundef %y) {
  %n = fneg half %y
  %r = fadd half %n, %x
  ret half %r
}

; Underflow is gradual.
; expect: proved
define half @src_fsub_subnormal() {
  %r = fsub half 0xH0400, 0xH0001
  ret half %r
}

define half @tgt_fsub_subnormal() {
  ret half 0xH03FF
}

; An infinity less itself is a NaN.
; expect: refuted (value)
define half @src_fsub_itself(half noundef %x) {
  %r = fsub half %x, %x
  ret half %r
}

define half @tgt_fsub_itself(half noundef %x) {
  ret half 0.0
}

; Doubling is adding to itself.
; expect: proved
define half @src_fmul_by_two(half noundef %x) {
  %r = fmul half %x, 2.0
  ret half %r
}

define half @tgt_fmul_by_two(half noundef %x) {
  %r = fadd half %x, %x
  ret half %r
}

; 65536 is beyond the greatest half.
; expect: proved
define half @src_fmul_overflow() {
  %r = fmul half 256.0, 256.0
  ret half %r
}

define half @tgt_fmul_overflow() {
  ret half 0xH7C00
}

; The product keeps the sign of x.
; expect: refuted (value)
define half @src_fmul_by_zero(half noundef %x) {
  %r = fmul half %x, 0.0
  ret half %r
}

define half @tgt_fmul_by_zero(half noundef %x) {
  ret half 0.0
}

; A quarter is exact.
; expect: proved
define half @src_fdiv_by_four(half noundef %x) {
  %r = fdiv half %x, 4.0
  ret half %r
}

define half @tgt_fdiv_by_four(half noundef %x) {
  %r = fmul half %x, 0.25
  ret half %r
}

; The nearest half to a third.
; expect: proved
define half @src_fdiv_third() {
  %r = fdiv half 1.0, 3.0
  ret half %r
}

define half @tgt_fdiv_third() {
  ret half 0xH3555
}

; A third is not exact.
; expect: refuted (value)
define half @src_fdiv_by_three(half noundef %x) {
  %r = fdiv half %x, 3.0
  ret half %r
}

define half @tgt_fdiv_by_three(half noundef %x) {
  %r = fmul half %x, 0xH3555
  ret half %r
}

; The remainder has the sign of the dividend.
; expect: proved
define half @src_frem() {
  %r = frem half -7.0, 4.0
  ret half %r
}

define half @tgt_frem() {
  ret half -3.0
}

; The quotient is cut, not rounded.
; expect: refuted (value)
define half @src_frem_nearest_quotient() {
  %r = frem half -7.0, 4.0
  ret half %r
}

define half @tgt_frem_nearest_quotient() {
  ret half 1.0
}

; The last 2^-20 of the product survives.
; expect: proved
define half @src_fma() {
  %r = call half @llvm.fma.f16(half 0xH3C01, half 0xH3C01, half 0xHBC02)
  ret half %r
}

define half @tgt_fma() {
  ret half 0xH0010
}

; Only a rounded product would cancel.
; expect: refuted (value)
define half @src_fma_rounded_twice() {
  %r = call half @llvm.fma.f16(half 0xH3C01, half 0xH3C01, half 0xHBC02)
  ret half %r
}

define half @tgt_fma_rounded_twice() {
  ret half 0.0
}

; It may be fused.
; expect: proved
define half @src_fmuladd_fused(half noundef %x, half noundef %y, half noundef %z) {
  %r = call half @llvm.fmuladd.f16(half %x, half %y, half %z)
  ret half %r
}

define half @tgt_fmuladd_fused(half noundef %x, half noundef %y, half noundef %z) {
  %r = call half @llvm.fma.f16(half %x, half %y, half %z)
  ret half %r
}

; It may round twice.
; expect: proved
define half @src_fmuladd_apart() {
  %r = call half @llvm.fmuladd.f16(half 0xH3C01, half 0xH3C01, half 0xHBC02)
  ret half %r
}

define half @tgt_fmuladd_apart() {
  ret half 0.0
}

; It gives one of those two results.
; expect: refuted (value)
define half @src_fmuladd_other() {
  %r = call half @llvm.fmuladd.f16(half 0xH3C01, half 0xH3C01, half 0xHBC02)
  ret half %r
}

define half @tgt_fmuladd_other() {
  ret half 0xH0008
}

; Only after may round twice.
; expect: refuted (value)
define half @src_fma_to_fmuladd() {
  %r = call half @llvm.fma.f16(half 0xH3C01, half 0xH3C01, half 0xHBC02)
  ret half %r
}

define half @tgt_fma_to_fmuladd() {
  %r = call half @llvm.fmuladd.f16(half 0xH3C01, half 0xH3C01, half 0xHBC02)
  ret half %r
}

; The nearest half to the root of 2.
; expect: proved
define half @src_sqrt_two() {
  %r = call half @llvm.sqrt.f16(half 2.0)
  ret half %r
}

define half @tgt_sqrt_two() {
  ret half 0xH3DA8
}

; The root of -0 is -0.
; expect: refuted (value)
define half @src_sqrt_minus_zero() {
  %r = call half @llvm.sqrt.f16(half -0.0)
  ret half %r
}

define half @tgt_sqrt_minus_zero() {
  ret half 0.0
}

; Scaling by 3 multiplies by 8.
; expect: proved
define half @src_ldexp_by_three(half noundef %x) {
  %r = call half @llvm.ldexp.f16.i32(half %x, i32 3)
  ret half %r
}

define half @tgt_ldexp_by_three(half noundef %x) {
  %r = fmul half %x, 8.0
  ret half %r
}

; The exponent is not cut to 32 bits.
; expect: refuted (value)
define half @src_ldexp_wide_exponent() {
  %r = call half @llvm.ldexp.f16.i64(half 1.0, i64 4294967296)
  ret half %r
}

define half @tgt_ldexp_wide_exponent() {
  ret half 1.0
}

; 12 is 0.75 * 2^4.
; expect: proved
define half @src_frexp_fraction() {
  %p = call { half, i32 } @llvm.frexp.f16.i32(half 12.0)
  %r = extractvalue { half, i32 } %p, 0
  ret half %r
}

define half @tgt_frexp_fraction() {
  ret half 0.75
}

; The fraction is below 1.
; expect: refuted (value)
define half @src_frexp_fraction_above_one() {
  %p = call { half, i32 } @llvm.frexp.f16.i32(half 12.0)
  %r = extractvalue { half, i32 } %p, 0
  ret half %r
}

define half @tgt_frexp_fraction_above_one() {
  ret half 1.5
}

; 2^-24 is 0.5 * 2^-23.
; expect: proved
define i32 @src_frexp_subnormal() {
  %p = call { half, i32 } @llvm.frexp.f16.i32(half 0xH0001)
  %r = extractvalue { half, i32 } %p, 1
  ret i32 %r
}

define i32 @tgt_frexp_subnormal() {
  ret i32 -23
}

; The exponent of an infinity is unspecified.
; expect: proved
define i32 @src_frexp_infinity() {
  %p = call { half, i32 } @llvm.frexp.f16.i32(half 0xH7C00)
  %r = extractvalue { half, i32 } %p, 1
  ret i32 %r
}

define i32 @tgt_frexp_infinity() {
  ret i32 77
}
