; Constrained intrinsics, which round as their metadata says.

; 2048.5 goes up.
; expect: proved
define half @src_fadd() strictfp {
  %r = call half @llvm.experimental.constrained.fadd.f16(half 2048.0, half 0.5, metadata !"round.upward", metadata !"fpexcept.ignore") strictfp
  ret half %r
}

define half @tgt_fadd() strictfp {
  ret half 2050.0
}

; That is the result in the default mode.
; expect: refuted (value)
define half @src_fadd_default_mode() strictfp {
  %r = call half @llvm.experimental.constrained.fadd.f16(half 2048.0, half 0.5, metadata !"round.upward", metadata !"fpexcept.ignore") strictfp
  ret half %r
}

define half @tgt_fadd_default_mode() strictfp {
  ret half 2048.0
}

; An exact zero is negative when rounding down.
; expect: proved
define half @src_fsub() strictfp {
  %r = call half @llvm.experimental.constrained.fsub.f16(half 1.0, half 1.0, metadata !"round.downward", metadata !"fpexcept.ignore") strictfp
  ret half %r
}

define half @tgt_fsub() strictfp {
  ret half -0.0
}

; That is the result in the default mode.
; expect: refuted (value)
define half @src_fsub_default_mode() strictfp {
  %r = call half @llvm.experimental.constrained.fsub.f16(half 1.0, half 1.0, metadata !"round.downward", metadata !"fpexcept.ignore") strictfp
  ret half %r
}

define half @tgt_fsub_default_mode() strictfp {
  ret half 0.0
}

; Overflow stops at the greatest half.
; expect: proved
define half @src_fmul() strictfp {
  %r = call half @llvm.experimental.constrained.fmul.f16(half 256.0, half 256.0, metadata !"round.towardzero", metadata !"fpexcept.ignore") strictfp
  ret half %r
}

define half @tgt_fmul() strictfp {
  ret half 65504.0
}

; That is the result in the default mode.
; expect: refuted (value)
define half @src_fmul_default_mode() strictfp {
  %r = call half @llvm.experimental.constrained.fmul.f16(half 256.0, half 256.0, metadata !"round.towardzero", metadata !"fpexcept.ignore") strictfp
  ret half %r
}

define half @tgt_fmul_default_mode() strictfp {
  ret half 0xH7C00
}

; A third goes up.
; expect: proved
define half @src_fdiv() strictfp {
  %r = call half @llvm.experimental.constrained.fdiv.f16(half 1.0, half 3.0, metadata !"round.upward", metadata !"fpexcept.ignore") strictfp
  ret half %r
}

define half @tgt_fdiv() strictfp {
  ret half 0xH3556
}

; That is the result in the default mode.
; expect: refuted (value)
define half @src_fdiv_default_mode() strictfp {
  %r = call half @llvm.experimental.constrained.fdiv.f16(half 1.0, half 3.0, metadata !"round.upward", metadata !"fpexcept.ignore") strictfp
  ret half %r
}

define half @tgt_fdiv_default_mode() strictfp {
  ret half 0xH3555
}

; The tie 2049 goes away from zero.
; expect: proved
define half @src_fma() strictfp {
  %r = call half @llvm.experimental.constrained.fma.f16(half 32.0, half 64.0, half 1.0, metadata !"round.tonearestaway", metadata !"fpexcept.ignore") strictfp
  ret half %r
}

define half @tgt_fma() strictfp {
  ret half 2050.0
}

; That is the result in the default mode.
; expect: refuted (value)
define half @src_fma_default_mode() strictfp {
  %r = call half @llvm.experimental.constrained.fma.f16(half 32.0, half 64.0, half 1.0, metadata !"round.tonearestaway", metadata !"fpexcept.ignore") strictfp
  ret half %r
}

define half @tgt_fma_default_mode() strictfp {
  ret half 2048.0
}

; The root of 2 goes up.
; expect: proved
define half @src_sqrt() strictfp {
  %r = call half @llvm.experimental.constrained.sqrt.f16(half 2.0, metadata !"round.upward", metadata !"fpexcept.ignore") strictfp
  ret half %r
}

define half @tgt_sqrt() strictfp {
  ret half 0xH3DA9
}

; That is the result in the default mode.
; expect: refuted (value)
define half @src_sqrt_default_mode() strictfp {
  %r = call half @llvm.experimental.constrained.sqrt.f16(half 2.0, metadata !"round.upward", metadata !"fpexcept.ignore") strictfp
  ret half %r
}

define half @tgt_sqrt_default_mode() strictfp {
  ret half 0xH3DA8
}

; 1.25 goes up.
; expect: proved
define half @src_rint() strictfp {
  %r = call half @llvm.experimental.constrained.rint.f16(half 1.25, metadata !"round.upward", metadata !"fpexcept.ignore") strictfp
  ret half %r
}

define half @tgt_rint() strictfp {
  ret half 2.0
}

; That is the result in the default mode.
; expect: refuted (value)
define half @src_rint_default_mode() strictfp {
  %r = call half @llvm.experimental.constrained.rint.f16(half 1.25, metadata !"round.upward", metadata !"fpexcept.ignore") strictfp
  ret half %r
}

define half @tgt_rint_default_mode() strictfp {
  ret half 1.0
}

; 1.75 goes down.
; expect: proved
define half @src_nearbyint() strictfp {
  %r = call half @llvm.experimental.constrained.nearbyint.f16(half 1.75, metadata !"round.downward", metadata !"fpexcept.ignore") strictfp
  ret half %r
}

define half @tgt_nearbyint() strictfp {
  ret half 1.0
}

; That is the result in the default mode.
; expect: refuted (value)
define half @src_nearbyint_default_mode() strictfp {
  %r = call half @llvm.experimental.constrained.nearbyint.f16(half 1.75, metadata !"round.downward", metadata !"fpexcept.ignore") strictfp
  ret half %r
}

define half @tgt_nearbyint_default_mode() strictfp {
  ret half 2.0
}

; 2051 is cut.
; expect: proved
define half @src_fptrunc() strictfp {
  %r = call half @llvm.experimental.constrained.fptrunc.f16.f32(float 2051.0, metadata !"round.towardzero", metadata !"fpexcept.ignore") strictfp
  ret half %r
}

define half @tgt_fptrunc() strictfp {
  ret half 2050.0
}

; That is the result in the default mode.
; expect: refuted (value)
define half @src_fptrunc_default_mode() strictfp {
  %r = call half @llvm.experimental.constrained.fptrunc.f16.f32(float 2051.0, metadata !"round.towardzero", metadata !"fpexcept.ignore") strictfp
  ret half %r
}

define half @tgt_fptrunc_default_mode() strictfp {
  ret half 2052.0
}

; -2049 goes down.
; expect: proved
define half @src_sitofp() strictfp {
  %r = call half @llvm.experimental.constrained.sitofp.f16.i16(i16 -2049, metadata !"round.downward", metadata !"fpexcept.ignore") strictfp
  ret half %r
}

define half @tgt_sitofp() strictfp {
  ret half -2050.0
}

; That is the result in the default mode.
; expect: refuted (value)
define half @src_sitofp_default_mode() strictfp {
  %r = call half @llvm.experimental.constrained.sitofp.f16.i16(i16 -2049, metadata !"round.downward", metadata !"fpexcept.ignore") strictfp
  ret half %r
}

define half @tgt_sitofp_default_mode() strictfp {
  ret half -2048.0
}

; 65535 is cut.
; expect: proved
define half @src_uitofp() strictfp {
  %r = call half @llvm.experimental.constrained.uitofp.f16.i16(i16 -1, metadata !"round.towardzero", metadata !"fpexcept.ignore") strictfp
  ret half %r
}

define half @tgt_uitofp() strictfp {
  ret half 65504.0
}

; That is the result in the default mode.
; expect: refuted (value)
define half @src_uitofp_default_mode() strictfp {
  %r = call half @llvm.experimental.constrained.uitofp.f16.i16(i16 -1, metadata !"round.towardzero", metadata !"fpexcept.ignore") strictfp
  ret half %r
}

define half @tgt_uitofp_default_mode() strictfp {
  ret half 0xH7C00
}

; A remainder is exact in every mode.
; expect: proved
define half @src_frem() strictfp {
  %r = call half @llvm.experimental.constrained.frem.f16(half 7.0, half 4.0, metadata !"round.upward", metadata !"fpexcept.ignore") strictfp
  ret half %r
}

define half @tgt_frem() strictfp {
  ret half 3.0
}

; The mode does not round the quotient.
; expect: refuted (value)
define half @src_frem_quotient_up() strictfp {
  %r = call half @llvm.experimental.constrained.frem.f16(half 7.0, half 4.0, metadata !"round.upward", metadata !"fpexcept.ignore") strictfp
  ret half %r
}

define half @tgt_frem_quotient_up() strictfp {
  ret half -1.0
}

; An exact sum is the same in every mode.
; expect: proved
define half @src_dynamic_exact() strictfp {
  %r = call half @llvm.experimental.constrained.fadd.f16(half 1.0, half 2.0, metadata !"round.dynamic", metadata !"fpexcept.ignore") strictfp
  ret half %r
}

define half @tgt_dynamic_exact() strictfp {
  ret half 3.0
}

; No mode moves an exact sum.
; expect: refuted (value)
define half @src_dynamic_exact_moved() strictfp {
  %r = call half @llvm.experimental.constrained.fadd.f16(half 1.0, half 2.0, metadata !"round.dynamic", metadata !"fpexcept.ignore") strictfp
  ret half %r
}

define half @tgt_dynamic_exact_moved() strictfp {
  ret half 4.0
}

; The mode may be upward.
; expect: refuted (value)
define half @src_dynamic_inexact() strictfp {
  %r = call half @llvm.experimental.constrained.fadd.f16(half 2048.0, half 0.5, metadata !"round.dynamic", metadata !"fpexcept.ignore") strictfp
  ret half %r
}

define half @tgt_dynamic_inexact() strictfp {
  ret half 2048.0
}
