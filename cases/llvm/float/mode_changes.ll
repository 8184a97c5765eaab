declare i32 @fesetround(i32)
declare double @rint(double)

; The sum moves over a change of mode, by an intrinsic whose effect is not modelled.
; expect: unknown (not modelled exactly)
define half @src_crosses_set_rounding(half noundef %x, half noundef %y) strictfp {
  call void @llvm.set.rounding(i32 2) strictfp
  %r = call half @llvm.experimental.constrained.fadd.f16(half %x, half %y, metadata !"round.dynamic", metadata !"fpexcept.ignore") strictfp
  ret half %r
}

define half @tgt_crosses_set_rounding(half noundef %x, half noundef %y) strictfp {
  %s = call half @llvm.experimental.constrained.fadd.f16(half %x, half %y, metadata !"round.dynamic", metadata !"fpexcept.ignore") strictfp
  call void @llvm.set.rounding(i32 2) strictfp
  ret half %s
}

; The sum moves over a change of mode.
; expect: refuted (value)
define half @src_crosses_fesetround(half noundef %x, half noundef %y) strictfp {
  %m = call i32 @fesetround(i32 2048) strictfp
  %r = call half @llvm.experimental.constrained.fadd.f16(half %x, half %y, metadata !"round.dynamic", metadata !"fpexcept.ignore") strictfp
  ret half %r
}

define half @tgt_crosses_fesetround(half noundef %x, half noundef %y) strictfp {
  %s = call half @llvm.experimental.constrained.fadd.f16(half %x, half %y, metadata !"round.dynamic", metadata !"fpexcept.ignore") strictfp
  %m = call i32 @fesetround(i32 2048) strictfp
  ret half %s
}

; The two sums are in different modes.
; expect: refuted (value)
define half @src_merges_over_fesetround(half noundef %x, half noundef %y) strictfp {
  %s = call half @llvm.experimental.constrained.fadd.f16(half %x, half %y, metadata !"round.dynamic", metadata !"fpexcept.ignore") strictfp
  %m = call i32 @fesetround(i32 2048) strictfp
  %r = call half @llvm.experimental.constrained.fadd.f16(half %x, half %y, metadata !"round.dynamic", metadata !"fpexcept.ignore") strictfp
  ret half %r
}

define half @tgt_merges_over_fesetround(half noundef %x, half noundef %y) strictfp {
  %s = call half @llvm.experimental.constrained.fadd.f16(half %x, half %y, metadata !"round.dynamic", metadata !"fpexcept.ignore") strictfp
  %m = call i32 @fesetround(i32 2048) strictfp
  ret half %s
}

; Under strictfp the library rounds in the current mode, so the call stays opaque.
; expect: unknown (may know what `@rint` gives)
define double @src_strict_rint(double noundef %x) strictfp {
  %m = call i32 @fesetround(i32 2048) strictfp
  %r = call double @rint(double %x) strictfp
  ret double %r
}

define double @tgt_strict_rint(double noundef %x) strictfp {
  %m = call i32 @fesetround(i32 2048) strictfp
  %r = call double @llvm.experimental.constrained.roundeven.f64(double %x, metadata !"fpexcept.ignore") strictfp
  ret double %r
}

; A static mode is a promise about the current one.
; expect: proved
define half @src_dynamic_from_static(half noundef %x, half noundef %y) strictfp {
  %r = call half @llvm.experimental.constrained.fadd.f16(half %x, half %y, metadata !"round.upward", metadata !"fpexcept.ignore") strictfp
  ret half %r
}

define half @tgt_dynamic_from_static(half noundef %x, half noundef %y) strictfp {
  %r = call half @llvm.experimental.constrained.fadd.f16(half %x, half %y, metadata !"round.dynamic", metadata !"fpexcept.ignore") strictfp
  ret half %r
}
