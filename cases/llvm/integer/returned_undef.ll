; `returned` with a result or an argument that is undef.

declare void @llvm.assume(i1)

; The argument refines undef, as it does poison.
; expect: proved
define i8 @src_adds_returned(i8 noundef %x) {
  ret i8 undef
}

define i8 @tgt_adds_returned(i8 returned noundef %x) {
  ret i8 undef
}

; The argument refines undef, so before has no UB for x = 1.
; expect: refuted (ub)
define i8 @src_adds_assume(i8 returned noundef %x) {
  ret i8 undef
}

define i8 @tgt_adds_assume(i8 returned noundef %x) {
  %c = icmp eq i8 %x, 0
  call void @llvm.assume(i1 %c)
  ret i8 %x
}

; Whether returning 0 for an undef x breaks the promise is not specified.
; expect: unknown (whether this is UB is not specified)
define i8 @src_undef_argument(i8 returned %x) {
  ret i8 0
}

define i8 @tgt_undef_argument(i8 returned noundef %x) {
  ret i8 0
}
