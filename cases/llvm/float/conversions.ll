; Conversions between formats, and to and from integers.

; The tie above the greatest half overflows.
; expect: proved
define half @src_fptrunc() {
  %r = fptrunc float 65520.0 to half
  ret half %r
}

define half @tgt_fptrunc() {
  ret half 0xH7C00
}

; It does not saturate.
; expect: refuted (value)
define half @src_fptrunc_saturated() {
  %r = fptrunc float 65520.0 to half
  ret half %r
}

define half @tgt_fptrunc_saturated() {
  ret half 65504.0
}

; The first rounding makes a tie of what was above one.
; expect: refuted (value)
define half @src_fptrunc_twice() {
  %r = fptrunc double 0x3FF0020000000001 to half
  ret half %r
}

define half @tgt_fptrunc_twice() {
  %f = fptrunc double 0x3FF0020000000001 to float
  %r = fptrunc float %f to half
  ret half %r
}

; An extension is exact.
; expect: proved
define half @src_fpext_and_back(half noundef nofpclass(nan) %x) {
  %f = fpext half %x to float
  %r = fptrunc float %f to half
  ret half %r
}

define half @tgt_fpext_and_back(half noundef nofpclass(nan) %x) {
  ret half %x
}

; The least half is 2^-24.
; expect: proved
define float @src_fpext_subnormal() {
  %r = fpext half 0xH0001 to float
  ret float %r
}

define float @tgt_fpext_subnormal() {
  ret float 0x3E70000000000000
}

; It is not flushed.
; expect: refuted (value)
define float @src_fpext_subnormal_flushed() {
  %r = fpext half 0xH0001 to float
  ret float %r
}

define float @tgt_fpext_subnormal_flushed() {
  ret float 0.0
}

; Float is precise enough for the second rounding to do no harm.
; expect: proved
define half @src_sum_in_float(half noundef %x, half noundef %y) {
  %a = fpext half %x to float
  %b = fpext half %y to float
  %s = fadd nnan float %a, %b
  %r = fptrunc float %s to half
  ret half %r
}

define half @tgt_sum_in_float(half noundef %x, half noundef %y) {
  %r = fadd nnan half %x, %y
  ret half %r
}

; A tie goes to even.
; expect: proved
define half @src_sitofp() {
  %r = sitofp i16 -2051 to half
  ret half %r
}

define half @tgt_sitofp() {
  ret half -2052.0
}

; It does not round toward zero.
; expect: refuted (value)
define half @src_sitofp_cut() {
  %r = sitofp i16 -2051 to half
  ret half %r
}

define half @tgt_sitofp_cut() {
  ret half -2050.0
}

; All ones is 255.
; expect: proved
define half @src_uitofp() {
  %r = uitofp i8 -1 to half
  ret half %r
}

define half @tgt_uitofp() {
  ret half 255.0
}

; The top bit is not a sign.
; expect: refuted (value)
define half @src_uitofp_signed() {
  %r = uitofp i8 -1 to half
  ret half %r
}

define half @tgt_uitofp_signed() {
  ret half -1.0
}

; A negative operand is poison.
; expect: proved
define half @src_uitofp_nneg(i8 noundef %n) {
  %r = uitofp nneg i8 %n to half
  ret half %r
}

define half @tgt_uitofp_nneg(i8 noundef %n) {
  %r = sitofp i8 %n to half
  ret half %r
}

; The top bit may be set.
; expect: refuted (poison)
define half @src_uitofp_adds_nneg(i8 noundef %n) {
  %r = uitofp i8 %n to half
  ret half %r
}

define half @tgt_uitofp_adds_nneg(i8 noundef %n) {
  %r = uitofp nneg i8 %n to half
  ret half %r
}

; Every i8 is a half.
; expect: proved
define i8 @src_fptosi_round_trip(i8 noundef %n) {
  %f = sitofp i8 %n to half
  %r = fptosi half %f to i8
  ret i8 %r
}

define i8 @tgt_fptosi_round_trip(i8 noundef %n) {
  ret i8 %n
}

; -128.5 is cut to -128, which fits.
; expect: refuted (poison)
define i8 @src_fptosi_least() {
  %r = fptosi half -128.5 to i8
  ret i8 %r
}

define i8 @tgt_fptosi_least() {
  ret i8 poison
}

; 128 does not fit.
; expect: proved
define i8 @src_fptosi_too_large() {
  %r = fptosi half 128.0 to i8
  ret i8 %r
}

define i8 @tgt_fptosi_too_large() {
  ret i8 poison
}

; The fraction is dropped.
; expect: proved
define i8 @src_fptoui_cuts() {
  %r = fptoui half 255.5 to i8
  ret i8 %r
}

define i8 @tgt_fptoui_cuts() {
  ret i8 -1
}

; -0.5 is cut to 0, which fits.
; expect: refuted (poison)
define i8 @src_fptoui_small_negative() {
  %r = fptoui half -0.5 to i8
  ret i8 %r
}

define i8 @tgt_fptoui_small_negative() {
  ret i8 poison
}

; It clamps, and a NaN gives 0.
; expect: proved
define <4 x i8> @src_fptosi_sat() {
  %r = call <4 x i8> @llvm.fptosi.sat.v4i8.v4f16(<4 x half> <half 300.0, half 0xHFC00, half 0xH7E00, half -1.5>)
  ret <4 x i8> %r
}

define <4 x i8> @tgt_fptosi_sat() {
  ret <4 x i8> <i8 127, i8 -128, i8 0, i8 -1>
}

; What does not fit becomes poison.
; expect: refuted (poison)
define i8 @src_fptosi_drops_sat(half noundef %x) {
  %r = call i8 @llvm.fptosi.sat.i8.f16(half %x)
  ret i8 %r
}

define i8 @tgt_fptosi_drops_sat(half noundef %x) {
  %r = fptosi half %x to i8
  ret i8 %r
}

; It clamps, and a NaN gives 0.
; expect: proved
define <4 x i8> @src_fptoui_sat() {
  %r = call <4 x i8> @llvm.fptoui.sat.v4i8.v4f16(<4 x half> <half 300.0, half 0xHFC00, half 0xH7E00, half -1.5>)
  ret <4 x i8> %r
}

define <4 x i8> @tgt_fptoui_sat() {
  ret <4 x i8> <i8 -1, i8 0, i8 0, i8 0>
}

; What does not fit becomes poison.
; expect: refuted (poison)
define i8 @src_fptoui_drops_sat(half noundef %x) {
  %r = call i8 @llvm.fptoui.sat.i8.f16(half %x)
  ret i8 %r
}

define i8 @tgt_fptoui_drops_sat(half noundef %x) {
  %r = fptoui half %x to i8
  ret i8 %r
}
