declare void @llvm.experimental.guard(i1, ...)

; expect: proved
define i1 @src_holds_afterwards(i1 noundef %c) {
  call void (i1, ...) @llvm.experimental.guard(i1 %c) [ "deopt"() ]
  ret i1 %c
}
define i1 @tgt_holds_afterwards(i1 noundef %c) {
  call void (i1, ...) @llvm.experimental.guard(i1 %c) [ "deopt"() ]
  ret i1 true
}

; Before may also fail for no reason, and what follows then is not modelled.
; expect: unknown (deoptimisation)
define i1 @src_does_not_fail_afterwards(i1 noundef %c) {
  call void (i1, ...) @llvm.experimental.guard(i1 %c) [ "deopt"() ]
  ret i1 %c
}
define i1 @tgt_does_not_fail_afterwards(i1 noundef %c) {
  call void (i1, ...) @llvm.experimental.guard(i1 %c) [ "deopt"() ]
  ret i1 false
}

; expect: unknown (deoptimisation)
define void @src_dropped(i1 noundef %c) {
  call void (i1, ...) @llvm.experimental.guard(i1 %c) [ "deopt"() ]
  ret void
}
define void @tgt_dropped(i1 noundef %c) {
  ret void
}

; A guard may fail although its condition holds.
; expect: unknown (deoptimisation)
define void @src_added() {
  ret void
}
define void @tgt_added() {
  call void (i1, ...) @llvm.experimental.guard(i1 true) [ "deopt"() ]
  ret void
}

; expect: unknown
define void @src_claims_not_to_read(i1 noundef %c, ptr %p) {
  call void (i1, ...) @llvm.experimental.guard(i1 %c, ptr %p) [ "deopt"() ]
  ret void
}
define void @tgt_claims_not_to_read(i1 noundef %c, ptr %p) {
  call void (i1, ...) @llvm.experimental.guard(i1 %c, ptr readnone %p) [ "deopt"() ]
  ret void
}

; expect: unknown (deoptimisation)
define void @src_other_state(i1 noundef %c) {
  call void (i1, ...) @llvm.experimental.guard(i1 %c) [ "deopt"(i32 1) ]
  ret void
}
define void @tgt_other_state(i1 noundef %c) {
  call void (i1, ...) @llvm.experimental.guard(i1 %c) [ "deopt"(i32 2) ]
  ret void
}

; The runtime reads memory.
; expect: unknown (deoptimisation)
define void @src_store_is_seen(i1 noundef %c, ptr %p) {
  store i8 1, ptr %p
  call void (i1, ...) @llvm.experimental.guard(i1 %c) [ "deopt"() ]
  store i8 2, ptr %p
  ret void
}
define void @tgt_store_is_seen(i1 noundef %c, ptr %p) {
  call void (i1, ...) @llvm.experimental.guard(i1 %c) [ "deopt"() ]
  store i8 2, ptr %p
  ret void
}

; A guard that fails returns.
; expect: unknown
define void @src_never_returns(i1 noundef %c) {
  call void (i1, ...) @llvm.experimental.guard(i1 %c) [ "deopt"() ]
  unreachable
}
define void @tgt_never_returns(i1 noundef %c) noreturn {
  call void (i1, ...) @llvm.experimental.guard(i1 %c) [ "deopt"() ]
  unreachable
}
