; A before that always has UB is refined by anything.

; Nothing runs.
; expect: proved (vacuous)
define i8 @src_unreachable() {
  unreachable
}

define i8 @tgt_unreachable() {
  ret i8 1
}

; The divisor can be 0.
; expect: proved (vacuous)
define i8 @src_division_by_undef(i8 %x) {
  %r = udiv i8 %x, undef
  ret i8 %r
}

define i8 @tgt_division_by_undef(i8 %x) {
  ret i8 poison
}

; Returning breaks the promise.
; expect: proved (vacuous)
define i8 @src_noreturn_returns() noreturn {
  ret i8 0
}

define i8 @tgt_noreturn_returns() {
  ret i8 1
}

; x = 9 has no UB.
; expect: refuted (value)
define i8 @src_one_input_is_left(i8 noundef %x) {
  %c = icmp eq i8 %x, 9
  call void @llvm.assume(i1 %c)
  ret i8 %x
}

define i8 @tgt_one_input_is_left(i8 noundef %x) {
  ret i8 0
}

declare void @llvm.assume(i1)
