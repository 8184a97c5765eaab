; The exceptions that constrained operations raise.

declare void @look() strictfp
declare i32 @peek() strictfp memory(inaccessiblemem: read) nounwind willreturn

; Nothing reads the result, but the flags are still set.
; expect: refuted (memory)
define void @src_unused_quotient(half noundef %x, half noundef %y) strictfp {
  %r = call half @llvm.experimental.constrained.fdiv.f16(half %x, half %y, metadata !"round.dynamic", metadata !"fpexcept.strict") strictfp
  ret void
}
define void @tgt_unused_quotient(half noundef %x, half noundef %y) strictfp {
  ret void
}

; With `maytrap` an exception may be lost.
; expect: proved
define void @src_may_trap_dropped(half noundef %x, half noundef %y) strictfp {
  %r = call half @llvm.experimental.constrained.fdiv.f16(half %x, half %y, metadata !"round.dynamic", metadata !"fpexcept.maytrap") strictfp
  ret void
}
define void @tgt_may_trap_dropped(half noundef %x, half noundef %y) strictfp {
  ret void
}

; But none may be added.
; expect: refuted (memory)
define void @src_may_trap_added(half noundef %x, half noundef %y) strictfp {
  %r = call half @llvm.experimental.constrained.fadd.f16(half %x, half %y, metadata !"round.dynamic", metadata !"fpexcept.maytrap") strictfp
  ret void
}
define void @tgt_may_trap_added(half noundef %x, half noundef %y) strictfp {
  %r = call half @llvm.experimental.constrained.fadd.f16(half %x, half %y, metadata !"round.dynamic", metadata !"fpexcept.maytrap") strictfp
  %s = call half @llvm.experimental.constrained.fdiv.f16(half %x, half %y, metadata !"round.dynamic", metadata !"fpexcept.maytrap") strictfp
  ret void
}

; A later pass could then drop it.
; expect: refuted (memory)
define void @src_weakened(half noundef %x, half noundef %y) strictfp {
  %r = call half @llvm.experimental.constrained.fmul.f16(half %x, half %y, metadata !"round.dynamic", metadata !"fpexcept.strict") strictfp
  ret void
}
define void @tgt_weakened(half noundef %x, half noundef %y) strictfp {
  %r = call half @llvm.experimental.constrained.fmul.f16(half %x, half %y, metadata !"round.dynamic", metadata !"fpexcept.maytrap") strictfp
  ret void
}

; 1 + 2 raises nothing.
; expect: proved
define half @src_exact_fold() strictfp {
  %r = call half @llvm.experimental.constrained.fadd.f16(half 1.0, half 2.0, metadata !"round.dynamic", metadata !"fpexcept.strict") strictfp
  ret half %r
}
define half @tgt_exact_fold() strictfp {
  ret half 3.0
}

; The root of 2 is inexact.
; expect: refuted (memory)
define void @src_inexact_root() strictfp {
  %r = call half @llvm.experimental.constrained.sqrt.f16(half 2.0, metadata !"round.dynamic", metadata !"fpexcept.strict") strictfp
  ret void
}
define void @tgt_inexact_root() strictfp {
  ret void
}

; 2 * 3 + 1 raises nothing.
; expect: proved
define void @src_exact_fused() strictfp {
  %r = call half @llvm.experimental.constrained.fma.f16(half 2.0, half 3.0, half 1.0, metadata !"round.dynamic", metadata !"fpexcept.strict") strictfp
  ret void
}
define void @tgt_exact_fused() strictfp {
  ret void
}

; Infinity less infinity is invalid.
; expect: refuted (memory)
define void @src_invalid_difference() strictfp {
  %r = call half @llvm.experimental.constrained.fsub.f16(half 0xH7C00, half 0xH7C00, metadata !"round.dynamic", metadata !"fpexcept.strict") strictfp
  ret void
}
define void @tgt_invalid_difference() strictfp {
  ret void
}

; The flags are sticky, so order and number do not count.
; expect: proved
define void @src_reordered(half noundef %x, half noundef %y) strictfp {
  %r = call half @llvm.experimental.constrained.fadd.f16(half %x, half %y, metadata !"round.dynamic", metadata !"fpexcept.strict") strictfp
  %s = call half @llvm.experimental.constrained.fmul.f16(half %x, half %y, metadata !"round.dynamic", metadata !"fpexcept.strict") strictfp
  %t = call half @llvm.experimental.constrained.fadd.f16(half %x, half %y, metadata !"round.dynamic", metadata !"fpexcept.strict") strictfp
  ret void
}
define void @tgt_reordered(half noundef %x, half noundef %y) strictfp {
  %s = call half @llvm.experimental.constrained.fmul.f16(half %x, half %y, metadata !"round.dynamic", metadata !"fpexcept.strict") strictfp
  %r = call half @llvm.experimental.constrained.fadd.f16(half %x, half %y, metadata !"round.dynamic", metadata !"fpexcept.strict") strictfp
  ret void
}

; The callee may test the flags.
; expect: refuted (memory)
define void @src_moved_past_a_call(half noundef %x, half noundef %y) strictfp {
  %r = call half @llvm.experimental.constrained.fadd.f16(half %x, half %y, metadata !"round.dynamic", metadata !"fpexcept.strict") strictfp
  call void @look() strictfp
  ret void
}
define void @tgt_moved_past_a_call(half noundef %x, half noundef %y) strictfp {
  call void @look() strictfp
  %r = call half @llvm.experimental.constrained.fadd.f16(half %x, half %y, metadata !"round.dynamic", metadata !"fpexcept.strict") strictfp
  ret void
}

; So may one that is no event.
; expect: unknown (status flags)
define i32 @src_moved_past_a_reader(half noundef %x, half noundef %y) strictfp {
  %r = call half @llvm.experimental.constrained.fadd.f16(half %x, half %y, metadata !"round.dynamic", metadata !"fpexcept.strict") strictfp
  %flags = call i32 @peek() strictfp
  ret i32 %flags
}
define i32 @tgt_moved_past_a_reader(half noundef %x, half noundef %y) strictfp {
  %flags = call i32 @peek() strictfp
  %r = call half @llvm.experimental.constrained.fadd.f16(half %x, half %y, metadata !"round.dynamic", metadata !"fpexcept.strict") strictfp
  ret i32 %flags
}

; A quiet NaN now raises an exception.
; expect: refuted (memory)
define i1 @src_comparison_signals(half noundef %x, half noundef %y) strictfp {
  %r = call i1 @llvm.experimental.constrained.fcmp.f16(half %x, half %y, metadata !"olt", metadata !"fpexcept.strict") strictfp
  ret i1 %r
}
define i1 @tgt_comparison_signals(half noundef %x, half noundef %y) strictfp {
  %r = call i1 @llvm.experimental.constrained.fcmps.f16(half %x, half %y, metadata !"olt", metadata !"fpexcept.strict") strictfp
  ret i1 %r
}

; expect: proved
define i1 @src_comparison_mirrored(half noundef %x, half noundef %y) strictfp {
  %r = call i1 @llvm.experimental.constrained.fcmps.f16(half %x, half %y, metadata !"olt", metadata !"fpexcept.strict") strictfp
  ret i1 %r
}
define i1 @tgt_comparison_mirrored(half noundef %x, half noundef %y) strictfp {
  %r = call i1 @llvm.experimental.constrained.fcmps.f16(half %y, half %x, metadata !"ogt", metadata !"fpexcept.strict") strictfp
  ret i1 %r
}

; The product is a quiet NaN.
; expect: refuted (value)
define half @src_signalling_nan_handed_on() strictfp {
  %r = call half @llvm.experimental.constrained.fmul.f16(half 0xH7C01, half 1.0, metadata !"round.dynamic", metadata !"fpexcept.maytrap") strictfp
  ret half %r
}
define half @tgt_signalling_nan_handed_on() strictfp {
  ret half 0xH7C01
}

; What a conversion raises is any one function of its operand.
; expect: unknown (raises)
define void @src_conversion_dropped(half noundef %x, half noundef %y) strictfp {
  %r = call i8 @llvm.experimental.constrained.fptosi.i8.f16(half %x, metadata !"fpexcept.strict") strictfp
  ret void
}
define void @tgt_conversion_dropped(half noundef %x, half noundef %y) strictfp {
  ret void
}
