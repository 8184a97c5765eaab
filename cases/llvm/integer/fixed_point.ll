; Fixed-point arithmetic with two bits of fraction. An inexact result may be rounded either way.

; Rounding down is one of the choices.
; expect: proved
define i4 @src_umul_widened(i4 noundef %x, i4 noundef %y) {
  %r = call i4 @llvm.umul.fix.i4(i4 %x, i4 %y, i32 2)
  ret i4 %r
}

define i4 @tgt_umul_widened(i4 noundef %x, i4 noundef %y) {
  %a = zext i4 %x to i10
  %b = zext i4 %y to i10
  %p = mul i10 %a, %b
  %w = ashr i10 %p, 2
  %r = trunc i10 %w to i4
  ret i4 %r
}

; A result that does not fit is UB.
; expect: refuted (ub)
define i4 @src_umul_overflows(i4 noundef %x) {
  ret i4 poison
}

define i4 @tgt_umul_overflows(i4 noundef %x) {
  %r = call i4 @llvm.umul.fix.i4(i4 %x, i4 %x, i32 2)
  ret i4 %r
}

; Rounding down and clamping is one of the choices.
; expect: proved
define i4 @src_umul_sat_widened(i4 noundef %x, i4 noundef %y) {
  %r = call i4 @llvm.umul.fix.sat.i4(i4 %x, i4 %y, i32 2)
  ret i4 %r
}

define i4 @tgt_umul_sat_widened(i4 noundef %x, i4 noundef %y) {
  %a = zext i4 %x to i10
  %b = zext i4 %y to i10
  %p = mul i10 %a, %b
  %w = ashr i10 %p, 2
  %l = call i10 @llvm.smax.i10(i10 %w, i10 0)
  %h = call i10 @llvm.smin.i10(i10 %l, i10 15)
  %r = trunc i10 %h to i4
  ret i4 %r
}

; Halving an odd number may round up.
; expect: refuted (value)
define i4 @src_umul_sat_may_round_up(i4 noundef %x) {
  %r = lshr i4 %x, 1
  ret i4 %r
}

define i4 @tgt_umul_sat_may_round_up(i4 noundef %x) {
  %r = call i4 @llvm.umul.fix.sat.i4(i4 %x, i4 2, i32 2)
  ret i4 %r
}

; Rounding down is one of the choices.
; expect: proved
define i4 @src_smul_widened(i4 noundef %x, i4 noundef %y) {
  %r = call i4 @llvm.smul.fix.i4(i4 %x, i4 %y, i32 2)
  ret i4 %r
}

define i4 @tgt_smul_widened(i4 noundef %x, i4 noundef %y) {
  %a = sext i4 %x to i10
  %b = sext i4 %y to i10
  %p = mul i10 %a, %b
  %w = ashr i10 %p, 2
  %r = trunc i10 %w to i4
  ret i4 %r
}

; A result that does not fit is UB.
; expect: refuted (ub)
define i4 @src_smul_overflows(i4 noundef %x) {
  ret i4 poison
}

define i4 @tgt_smul_overflows(i4 noundef %x) {
  %r = call i4 @llvm.smul.fix.i4(i4 %x, i4 %x, i32 2)
  ret i4 %r
}

; Rounding down and clamping is one of the choices.
; expect: proved
define i4 @src_smul_sat_widened(i4 noundef %x, i4 noundef %y) {
  %r = call i4 @llvm.smul.fix.sat.i4(i4 %x, i4 %y, i32 2)
  ret i4 %r
}

define i4 @tgt_smul_sat_widened(i4 noundef %x, i4 noundef %y) {
  %a = sext i4 %x to i10
  %b = sext i4 %y to i10
  %p = mul i10 %a, %b
  %w = ashr i10 %p, 2
  %l = call i10 @llvm.smax.i10(i10 %w, i10 -8)
  %h = call i10 @llvm.smin.i10(i10 %l, i10 7)
  %r = trunc i10 %h to i4
  ret i4 %r
}

; Halving an odd number may round up.
; expect: refuted (value)
define i4 @src_smul_sat_may_round_up(i4 noundef %x) {
  %r = ashr i4 %x, 1
  ret i4 %r
}

define i4 @tgt_smul_sat_may_round_up(i4 noundef %x) {
  %r = call i4 @llvm.smul.fix.sat.i4(i4 %x, i4 2, i32 2)
  ret i4 %r
}

; Rounding toward zero is one of the choices.
; expect: proved
define i4 @src_udiv_widened(i4 noundef %x, i4 noundef %y) {
  %r = call i4 @llvm.udiv.fix.i4(i4 %x, i4 %y, i32 2)
  ret i4 %r
}

define i4 @tgt_udiv_widened(i4 noundef %x, i4 noundef %y) {
  %a = zext i4 %x to i10
  %b = zext i4 %y to i10
  %p = shl i10 %a, 2
  %w = sdiv i10 %p, %b
  %r = trunc i10 %w to i4
  ret i4 %r
}

; A result that does not fit is UB.
; expect: refuted (ub)
define i4 @src_udiv_overflows(i4 noundef %x) {
  %r = shl i4 %x, 1
  ret i4 %r
}

define i4 @tgt_udiv_overflows(i4 noundef %x) {
  %r = call i4 @llvm.udiv.fix.i4(i4 %x, i4 2, i32 2)
  ret i4 %r
}

; Rounding toward zero and clamping is one of the choices.
; expect: proved
define i4 @src_udiv_sat_widened(i4 noundef %x, i4 noundef %y) {
  %r = call i4 @llvm.udiv.fix.sat.i4(i4 %x, i4 %y, i32 2)
  ret i4 %r
}

define i4 @tgt_udiv_sat_widened(i4 noundef %x, i4 noundef %y) {
  %a = zext i4 %x to i10
  %b = zext i4 %y to i10
  %p = shl i10 %a, 2
  %w = sdiv i10 %p, %b
  %l = call i10 @llvm.smax.i10(i10 %w, i10 0)
  %h = call i10 @llvm.smin.i10(i10 %l, i10 15)
  %r = trunc i10 %h to i4
  ret i4 %r
}

; Saturation does not excuse a divisor of 0.
; expect: refuted (ub)
define i4 @src_udiv_sat_by_zero(i4 noundef %x, i4 noundef %y) {
  ret i4 poison
}

define i4 @tgt_udiv_sat_by_zero(i4 noundef %x, i4 noundef %y) {
  %r = call i4 @llvm.udiv.fix.sat.i4(i4 %x, i4 %y, i32 2)
  ret i4 %r
}

; Rounding toward zero is one of the choices.
; expect: proved
define i4 @src_sdiv_widened(i4 noundef %x, i4 noundef %y) {
  %r = call i4 @llvm.sdiv.fix.i4(i4 %x, i4 %y, i32 2)
  ret i4 %r
}

define i4 @tgt_sdiv_widened(i4 noundef %x, i4 noundef %y) {
  %a = sext i4 %x to i10
  %b = sext i4 %y to i10
  %p = shl i10 %a, 2
  %w = sdiv i10 %p, %b
  %r = trunc i10 %w to i4
  ret i4 %r
}

; A result that does not fit is UB.
; expect: refuted (ub)
define i4 @src_sdiv_overflows(i4 noundef %x) {
  %r = shl i4 %x, 1
  ret i4 %r
}

define i4 @tgt_sdiv_overflows(i4 noundef %x) {
  %r = call i4 @llvm.sdiv.fix.i4(i4 %x, i4 2, i32 2)
  ret i4 %r
}

; Rounding toward zero and clamping is one of the choices.
; expect: proved
define i4 @src_sdiv_sat_widened(i4 noundef %x, i4 noundef %y) {
  %r = call i4 @llvm.sdiv.fix.sat.i4(i4 %x, i4 %y, i32 2)
  ret i4 %r
}

define i4 @tgt_sdiv_sat_widened(i4 noundef %x, i4 noundef %y) {
  %a = sext i4 %x to i10
  %b = sext i4 %y to i10
  %p = shl i10 %a, 2
  %w = sdiv i10 %p, %b
  %l = call i10 @llvm.smax.i10(i10 %w, i10 -8)
  %h = call i10 @llvm.smin.i10(i10 %l, i10 7)
  %r = trunc i10 %h to i4
  ret i4 %r
}

; Saturation does not excuse a divisor of 0.
; expect: refuted (ub)
define i4 @src_sdiv_sat_by_zero(i4 noundef %x, i4 noundef %y) {
  ret i4 poison
}

define i4 @tgt_sdiv_sat_by_zero(i4 noundef %x, i4 noundef %y) {
  %r = call i4 @llvm.sdiv.fix.sat.i4(i4 %x, i4 %y, i32 2)
  ret i4 %r
}

declare i4 @llvm.sdiv.fix.i4(i4, i4, i32)
declare i4 @llvm.sdiv.fix.sat.i4(i4, i4, i32)
declare i10 @llvm.smax.i10(i10, i10)
declare i10 @llvm.smin.i10(i10, i10)
declare i4 @llvm.smul.fix.i4(i4, i4, i32)
declare i4 @llvm.smul.fix.sat.i4(i4, i4, i32)
declare i4 @llvm.udiv.fix.i4(i4, i4, i32)
declare i4 @llvm.udiv.fix.sat.i4(i4, i4, i32)
declare i4 @llvm.umul.fix.i4(i4, i4, i32)
declare i4 @llvm.umul.fix.sat.i4(i4, i4, i32)
