; Rounding to an integral value.

; Toward zero.
; expect: proved
define <4 x half> @src_trunc() {
  %r = call <4 x half> @llvm.trunc.v4f16(<4 x half> <half 2.5, half 3.5, half -2.5, half -0.25>)
  ret <4 x half> %r
}

define <4 x half> @tgt_trunc() {
  ret <4 x half> <half 2.0, half 3.0, half -2.0, half -0.0>
}

; It does not round down.
; expect: refuted (value)
define half @src_trunc_other_way() {
  %r = call half @llvm.trunc.f16(half -1.5)
  ret half %r
}

define half @tgt_trunc_other_way() {
  ret half -2.0
}

; Downward.
; expect: proved
define <4 x half> @src_floor() {
  %r = call <4 x half> @llvm.floor.v4f16(<4 x half> <half 2.5, half 3.5, half -2.5, half -0.25>)
  ret <4 x half> %r
}

define <4 x half> @tgt_floor() {
  ret <4 x half> <half 2.0, half 3.0, half -3.0, half -1.0>
}

; It does not round toward zero.
; expect: refuted (value)
define half @src_floor_other_way() {
  %r = call half @llvm.floor.f16(half -1.5)
  ret half %r
}

define half @tgt_floor_other_way() {
  ret half -1.0
}

; Upward.
; expect: proved
define <4 x half> @src_ceil() {
  %r = call <4 x half> @llvm.ceil.v4f16(<4 x half> <half 2.5, half 3.5, half -2.5, half -0.25>)
  ret <4 x half> %r
}

define <4 x half> @tgt_ceil() {
  ret <4 x half> <half 3.0, half 4.0, half -2.0, half -0.0>
}

; A zero result keeps the sign.
; expect: refuted (value)
define half @src_ceil_other_way() {
  %r = call half @llvm.ceil.f16(half -0.5)
  ret half %r
}

define half @tgt_ceil_other_way() {
  ret half 0.0
}

; Ties go away from zero.
; expect: proved
define <4 x half> @src_round() {
  %r = call <4 x half> @llvm.round.v4f16(<4 x half> <half 2.5, half 3.5, half -2.5, half -0.25>)
  ret <4 x half> %r
}

define <4 x half> @tgt_round() {
  ret <4 x half> <half 3.0, half 4.0, half -3.0, half -0.0>
}

; A tie does not go to even.
; expect: refuted (value)
define half @src_round_other_way() {
  %r = call half @llvm.round.f16(half 2.5)
  ret half %r
}

define half @tgt_round_other_way() {
  ret half 2.0
}

; Ties go to even.
; expect: proved
define <4 x half> @src_roundeven() {
  %r = call <4 x half> @llvm.roundeven.v4f16(<4 x half> <half 2.5, half 3.5, half -2.5, half -0.25>)
  ret <4 x half> %r
}

define <4 x half> @tgt_roundeven() {
  ret <4 x half> <half 2.0, half 4.0, half -2.0, half -0.0>
}

; A tie does not go away from zero.
; expect: refuted (value)
define half @src_roundeven_other_way() {
  %r = call half @llvm.roundeven.f16(half 2.5)
  ret half %r
}

define half @tgt_roundeven_other_way() {
  ret half 3.0
}

; Ties go to even.
; expect: proved
define <4 x half> @src_rint() {
  %r = call <4 x half> @llvm.rint.v4f16(<4 x half> <half 2.5, half 3.5, half -2.5, half -0.25>)
  ret <4 x half> %r
}

define <4 x half> @tgt_rint() {
  ret <4 x half> <half 2.0, half 4.0, half -2.0, half -0.0>
}

; A tie does not go away from zero.
; expect: refuted (value)
define half @src_rint_other_way() {
  %r = call half @llvm.rint.f16(half 2.5)
  ret half %r
}

define half @tgt_rint_other_way() {
  ret half 3.0
}

; Ties go to even.
; expect: proved
define <4 x half> @src_nearbyint() {
  %r = call <4 x half> @llvm.nearbyint.v4f16(<4 x half> <half 2.5, half 3.5, half -2.5, half -0.25>)
  ret <4 x half> %r
}

define <4 x half> @tgt_nearbyint() {
  ret <4 x half> <half 2.0, half 4.0, half -2.0, half -0.0>
}

; A tie does not go away from zero.
; expect: refuted (value)
define half @src_nearbyint_other_way() {
  %r = call half @llvm.nearbyint.f16(half 2.5)
  ret half %r
}

define half @tgt_nearbyint_other_way() {
  ret half 3.0
}

; A tie goes to even.
; expect: proved
define i32 @src_lrint() {
  %r = call i32 @llvm.lrint.i32.f32(float -2.5)
  ret i32 %r
}

define i32 @tgt_lrint() {
  ret i32 -2
}

; A tie does not go away from zero.
; expect: refuted (value)
define i32 @src_lrint_other_way() {
  %r = call i32 @llvm.lrint.i32.f32(float -2.5)
  ret i32 %r
}

define i32 @tgt_lrint_other_way() {
  ret i32 -3
}

; A tie goes to even.
; expect: proved
define i64 @src_llrint() {
  %r = call i64 @llvm.llrint.i64.f32(float -2.5)
  ret i64 %r
}

define i64 @tgt_llrint() {
  ret i64 -2
}

; A tie does not go away from zero.
; expect: refuted (value)
define i64 @src_llrint_other_way() {
  %r = call i64 @llvm.llrint.i64.f32(float -2.5)
  ret i64 %r
}

define i64 @tgt_llrint_other_way() {
  ret i64 -3
}

; A tie goes away from zero.
; expect: proved
define i32 @src_lround() {
  %r = call i32 @llvm.lround.i32.f32(float -2.5)
  ret i32 %r
}

define i32 @tgt_lround() {
  ret i32 -3
}

; A tie does not go to even.
; expect: refuted (value)
define i32 @src_lround_other_way() {
  %r = call i32 @llvm.lround.i32.f32(float -2.5)
  ret i32 %r
}

define i32 @tgt_lround_other_way() {
  ret i32 -2
}

; A tie goes away from zero.
; expect: proved
define i64 @src_llround() {
  %r = call i64 @llvm.llround.i64.f32(float -2.5)
  ret i64 %r
}

define i64 @tgt_llround() {
  ret i64 -3
}

; A tie does not go to even.
; expect: refuted (value)
define i64 @src_llround_other_way() {
  %r = call i64 @llvm.llround.i64.f32(float -2.5)
  ret i64 %r
}

define i64 @tgt_llround_other_way() {
  ret i64 -2
}

; What does not fit gives any value.
; expect: proved
define i32 @src_lrint_too_large() {
  %r = call i32 @llvm.lrint.i32.f64(double 1.0e10)
  ret i32 %r
}

define i32 @tgt_lrint_too_large() {
  ret i32 5
}

; That value is not poison.
; expect: refuted (poison)
define i32 @src_lrint_not_poison() {
  %r = call i32 @llvm.lrint.i32.f64(double 1.0e10)
  ret i32 %r
}

define i32 @tgt_lrint_not_poison() {
  ret i32 poison
}
