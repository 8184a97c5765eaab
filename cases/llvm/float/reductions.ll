; Reductions of a vector of floats.

; Each 1 is added alone and lost.
; expect: proved
define half @src_fadd() {
  %r = call half @llvm.vector.reduce.fadd.v2f16(half 2048.0, <2 x half> <half 1.0, half 1.0>)
  ret half %r
}

define half @tgt_fadd() {
  ret half 2048.0
}

; The lanes are not summed first.
; expect: refuted (value)
define half @src_fadd_regrouped() {
  %r = call half @llvm.vector.reduce.fadd.v2f16(half 2048.0, <2 x half> <half 1.0, half 1.0>)
  ret half %r
}

define half @tgt_fadd_regrouped() {
  ret half 2050.0
}

; The first product overflows.
; expect: proved
define half @src_fmul() {
  %r = call half @llvm.vector.reduce.fmul.v2f16(half 256.0, <2 x half> <half 256.0, half 0.25>)
  ret half %r
}

define half @tgt_fmul() {
  ret half 0xH7C00
}

; The lanes are not multiplied first.
; expect: refuted (value)
define half @src_fmul_regrouped() {
  %r = call half @llvm.vector.reduce.fmul.v2f16(half 256.0, <2 x half> <half 256.0, half 0.25>)
  ret half %r
}

define half @tgt_fmul_regrouped() {
  ret half 16384.0
}

; A quiet NaN is passed over.
; expect: proved
define half @src_fmin() {
  %r = call half @llvm.vector.reduce.fmin.v4f16(<4 x half> <half 1.0, half 0xH7E00, half -3.0, half 2.0>)
  ret half %r
}

define half @tgt_fmin() {
  ret half -3.0
}

; A quiet NaN does not win.
; expect: refuted (value)
define half @src_fmin_nan() {
  %r = call half @llvm.vector.reduce.fmin.v4f16(<4 x half> <half 1.0, half 0xH7E00, half -3.0, half 2.0>)
  ret half %r
}

define half @tgt_fmin_nan() {
  ret half 0xH7E00
}

; -0 is below +0.
; expect: proved
define half @src_fminimum() {
  %r = call half @llvm.vector.reduce.fminimum.v3f16(<3 x half> <half 0.0, half -0.0, half 0.0>)
  ret half %r
}

define half @tgt_fminimum() {
  ret half -0.0
}

; A NaN wins.
; expect: refuted (value)
define half @src_fminimum_number() {
  %r = call half @llvm.vector.reduce.fminimum.v4f16(<4 x half> <half 1.0, half 0xH7E00, half -3.0, half 2.0>)
  ret half %r
}

define half @tgt_fminimum_number() {
  ret half -3.0
}

; A quiet NaN is passed over.
; expect: proved
define half @src_fmax() {
  %r = call half @llvm.vector.reduce.fmax.v4f16(<4 x half> <half 1.0, half 0xH7E00, half -3.0, half 2.0>)
  ret half %r
}

define half @tgt_fmax() {
  ret half 2.0
}

; A quiet NaN does not win.
; expect: refuted (value)
define half @src_fmax_nan() {
  %r = call half @llvm.vector.reduce.fmax.v4f16(<4 x half> <half 1.0, half 0xH7E00, half -3.0, half 2.0>)
  ret half %r
}

define half @tgt_fmax_nan() {
  ret half 0xH7E00
}

; -0 is below +0.
; expect: proved
define half @src_fmaximum() {
  %r = call half @llvm.vector.reduce.fmaximum.v3f16(<3 x half> <half 0.0, half -0.0, half 0.0>)
  ret half %r
}

define half @tgt_fmaximum() {
  ret half 0.0
}

; A NaN wins.
; expect: refuted (value)
define half @src_fmaximum_number() {
  %r = call half @llvm.vector.reduce.fmaximum.v4f16(<4 x half> <half 1.0, half 0xH7E00, half -3.0, half 2.0>)
  ret half %r
}

define half @tgt_fmaximum_number() {
  ret half 2.0
}

; One poison lane is enough.
; expect: refuted (poison)
define half @src_poison_lane() {
  ret half 1.0
}

define half @tgt_poison_lane() {
  %r = call half @llvm.vector.reduce.fmax.v2f16(<2 x half> <half 1.0, half poison>)
  ret half %r
}
