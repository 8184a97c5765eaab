declare float @llvm.vector.reduce.fadd.v3f32(float, <3 x float>)
declare float @llvm.vector.reduce.fmax.v3f32(<3 x float>)
declare float @llvm.maxnum.f32(float, float)
declare float @llvm.minnum.f32(float, float)

; expect: proved
define float @src_factors_out(float %x, float %y, float %z) {
  %a = fmul reassoc nsz float %x, %z
  %b = fmul reassoc nsz float %z, %y
  %r = fsub reassoc nsz float %a, %b
  ret float %r
}
define float @tgt_factors_out(float %x, float %y, float %z) {
  %a = fsub reassoc nsz float %x, %y
  %r = fmul reassoc nsz float %a, %z
  ret float %r
}

; expect: unknown (fast-math)
define float @src_wrong_sign(float %x, float %y, float %z) {
  %a = fmul reassoc nsz float %x, %z
  %b = fmul reassoc nsz float %z, %y
  %r = fsub reassoc nsz float %a, %b
  ret float %r
}
define float @tgt_wrong_sign(float %x, float %y, float %z) {
  %a = fsub reassoc nsz float %y, %x
  %r = fmul reassoc nsz float %a, %z
  ret float %r
}

; expect: proved
define float @src_cancels(float %x, float %y, float %z) {
  %a = fadd reassoc nsz float %x, %y
  %r = fsub reassoc nsz float %a, %y
  ret float %r
}
define float @tgt_cancels(float %x, float %y, float %z) {
  ret float %x
}

; Only before may be rewritten.
; expect: unknown (fast-math)
define float @src_uncancels(float %x, float %y, float %z) {
  ret float %x
}
define float @tgt_uncancels(float %x, float %y, float %z) {
  %a = fadd reassoc nsz float %x, %y
  %r = fsub reassoc nsz float %a, %y
  ret float %r
}

; Every step must have the flags.
; expect: unknown (fast-math)
define float @src_inner_is_strict(float %x, float %y, float %z) {
  %a = fadd nsz float %x, %y
  %r = fadd reassoc nsz float %a, %z
  ret float %r
}
define float @tgt_inner_is_strict(float %x, float %y, float %z) {
  %a = fadd reassoc nsz float %y, %z
  %r = fadd reassoc nsz float %a, %x
  ret float %r
}

; expect: unknown (fast-math)
define float @src_adds_a_flag(float %x, float %y, float %z) {
  %a = fadd reassoc nsz float %x, %y
  %r = fadd reassoc nsz ninf float %a, %z
  ret float %r
}
define float @tgt_adds_a_flag(float %x, float %y, float %z) {
  %a = fadd reassoc nsz ninf float %y, %z
  %r = fadd reassoc nsz ninf float %a, %x
  ret float %r
}

; expect: proved
define float @src_folds_constants(float %x, float %y, float %z) {
  %a = fmul reassoc nsz float %x, 3.0
  %r = fmul reassoc nsz float %a, 7.0
  ret float %r
}
define float @tgt_folds_constants(float %x, float %y, float %z) {
  %r = fmul reassoc nsz float %x, 21.0
  ret float %r
}

; expect: unknown (fast-math)
define float @src_folds_wrongly(float %x, float %y, float %z) {
  %a = fmul reassoc nsz float %x, 3.0
  %r = fmul reassoc nsz float %a, 7.0
  ret float %r
}
define float @tgt_folds_wrongly(float %x, float %y, float %z) {
  %r = fmul reassoc nsz float %x, 0x4035000020000000
  ret float %r
}

; expect: proved
define float @src_reciprocal(float %x, float %y, float %z) {
  %r = fdiv fast float %x, 3.0
  ret float %r
}
define float @tgt_reciprocal(float %x, float %y, float %z) {
  %r = fmul fast float %x, 0x3FD5555560000000
  ret float %r
}

; expect: unknown (fast-math)
define float @src_reciprocal_unlicensed(float %x, float %y, float %z) {
  %r = fdiv reassoc nsz nnan float %x, 3.0
  ret float %r
}
define float @tgt_reciprocal_unlicensed(float %x, float %y, float %z) {
  %r = fmul reassoc nsz nnan float %x, 0x3FD5555560000000
  ret float %r
}

; Infinity times zero is a NaN.
; expect: unknown (fast-math)
define float @src_times_zero(float %x, float %y, float %z) {
  %r = fmul reassoc nsz float %x, 0.0
  ret float %r
}
define float @tgt_times_zero(float %x, float %y, float %z) {
  ret float 0.0
}

; expect: unknown (fast-math)
define float @src_overflows_on_the_way(float %x, float %y, float %z) {
  %a = fmul fast float %x, 3.0
  %r = fmul fast float %a, 5.0
  ret float %r
}
define float @tgt_overflows_on_the_way(float %x, float %y, float %z) {
  %a = fmul fast float %x, 0x47E0000000000000
  %r = fmul fast float %a, 0x383E000000000000
  ret float %r
}

; expect: unknown (fast-math)
define float @src_new_divisor(float %x, float %y, float %z) {
  %a = fmul fast float %x, %y
  %r = fdiv fast float %a, %z
  ret float %r
}
define float @tgt_new_divisor(float %x, float %y, float %z) {
  %a = fdiv fast float %z, %y
  %r = fdiv fast float %x, %a
  ret float %r
}

; expect: proved
define float @src_sums_lanes(<3 x float> noundef %v) {
  %x = extractelement <3 x float> %v, i32 0
  %y = extractelement <3 x float> %v, i32 1
  %z = extractelement <3 x float> %v, i32 2
  %a = fadd reassoc nsz float %z, %y
  %r = fadd reassoc nsz float %a, %x
  ret float %r
}
define float @tgt_sums_lanes(<3 x float> noundef %v) {
  %r = call reassoc nsz float @llvm.vector.reduce.fadd.v3f32(float 0.0, <3 x float> %v)
  ret float %r
}

; expect: proved
define float @src_greatest_lane(<3 x float> noundef %v) {
  %x = extractelement <3 x float> %v, i32 0
  %y = extractelement <3 x float> %v, i32 1
  %z = extractelement <3 x float> %v, i32 2
  %a = call fast float @llvm.maxnum.f32(float %z, float %y)
  %r = call fast float @llvm.maxnum.f32(float %a, float %x)
  ret float %r
}
define float @tgt_greatest_lane(<3 x float> noundef %v) {
  %r = call fast float @llvm.vector.reduce.fmax.v3f32(<3 x float> %v)
  ret float %r
}

; expect: unknown (fast-math)
define float @src_least_is_not_greatest(float %x, float %y, float %z) {
  %a = call fast float @llvm.minnum.f32(float %z, float %y)
  %r = call fast float @llvm.maxnum.f32(float %a, float %x)
  ret float %r
}
define float @tgt_least_is_not_greatest(float %x, float %y, float %z) {
  %a = call fast float @llvm.maxnum.f32(float %x, float %y)
  %r = call fast float @llvm.minnum.f32(float %a, float %z)
  ret float %r
}

; x + y may be infinite where y + z and the whole sum are not, and is then poison.
; expect: unknown (fast-math flags)
define half @src_new_step_may_overflow(half noundef %x, half noundef %y, half noundef %z) {
  %t = fadd reassoc nsz ninf half %y, %z
  %r = fadd reassoc nsz ninf half %x, %t
  ret half %r
}
define half @tgt_new_step_may_overflow(half noundef %x, half noundef %y, half noundef %z) {
  %t = fadd reassoc nsz ninf half %x, %y
  %r = fadd reassoc nsz ninf half %t, %z
  ret half %r
}
