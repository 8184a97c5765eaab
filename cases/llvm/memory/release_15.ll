; arguments: --llvm-version 15

; In this release even an unused load must keep to its range.
; expect: refuted (ub)
define void @src_broken_range_is_ub(ptr %p) {
  %v = load i8, ptr %p
  ret void
}
define void @tgt_broken_range_is_ub(ptr %p) {
  %v = load i8, ptr %p, !range !0
  ret void
}

; A value outside the range was already UB.
; expect: proved
define i8 @src_range_rules_out_poison(ptr %p) {
  %v = load i8, ptr %p, !range !0
  %f = freeze i8 %v
  ret i8 %f
}
define i8 @tgt_range_rules_out_poison(ptr %p) {
  %v = load i8, ptr %p, !range !0
  %f = freeze i8 %v
  ret i8 %v
}

; In this release the base must be in bounds even for a step of zero.
; expect: refuted (poison)
define ptr @src_zero_step_inbounds(ptr %p) {
  ret ptr %p
}
define ptr @tgt_zero_step_inbounds(ptr %p) {
  %q = getelementptr inbounds i8, ptr %p, i64 0
  ret ptr %q
}

!0 = !{i8 0, i8 10}
