declare void @work()
declare void @keep(ptr)
declare void @borrow(ptr captures(none))
declare void @copy_in(ptr byval(i8))

; The callee has no way to the local.
; expect: proved
define i8 @src_never_given() {
  %a = alloca i8
  store i8 1, ptr %a
  call void @work()
  %v = load i8, ptr %a
  ret i8 %v
}
define i8 @tgt_never_given() {
  call void @work()
  ret i8 1
}

; The first callee may have kept the pointer for the second.
; expect: refuted
define i8 @src_given_earlier() {
  %a = alloca i8
  call void @keep(ptr %a)
  store i8 1, ptr %a
  call void @work()
  %v = load i8, ptr %a
  ret i8 %v
}
define i8 @tgt_given_earlier() {
  %a = alloca i8
  call void @keep(ptr %a)
  store i8 1, ptr %a
  call void @work()
  %v = load i8, ptr %a
  ret i8 1
}

; The first callee keeps no copy.
; expect: proved
define i8 @src_only_lent() {
  %a = alloca i8
  call void @borrow(ptr %a)
  store i8 1, ptr %a
  call void @work()
  %v = load i8, ptr %a
  ret i8 %v
}
define i8 @tgt_only_lent() {
  %a = alloca i8
  call void @borrow(ptr %a)
  store i8 1, ptr %a
  call void @work()
  %v = load i8, ptr %a
  ret i8 1
}

; It may still write while it runs.
; expect: refuted
define i8 @src_borrower_writes() {
  %a = alloca i8
  store i8 1, ptr %a
  call void @borrow(ptr %a)
  %v = load i8, ptr %a
  ret i8 %v
}
define i8 @tgt_borrower_writes() {
  %a = alloca i8
  store i8 1, ptr %a
  call void @borrow(ptr %a)
  %v = load i8, ptr %a
  ret i8 1
}

; The callee writes only to its copy.
; expect: proved
define i8 @src_byval_protects() {
  %a = alloca i8
  store i8 1, ptr %a
  call void @copy_in(ptr byval(i8) %a)
  %v = load i8, ptr %a
  ret i8 %v
}
define i8 @tgt_byval_protects() {
  %a = alloca i8
  store i8 1, ptr %a
  call void @copy_in(ptr byval(i8) %a)
  %v = load i8, ptr %a
  ret i8 1
}

; The copy holds another byte.
; expect: refuted
define i8 @src_byval_is_read() {
  %a = alloca i8
  store i8 1, ptr %a
  call void @copy_in(ptr byval(i8) %a)
  %v = load i8, ptr %a
  ret i8 %v
}
define i8 @tgt_byval_is_read() {
  %a = alloca i8
  store i8 2, ptr %a
  call void @copy_in(ptr byval(i8) %a)
  %v = load i8, ptr %a
  ret i8 %v
}

; The caller never sees the copy.
; expect: proved
define void @src_own_copy_is_dead(ptr byval(i8) %p) {
  store i8 1, ptr %p
  ret void
}
define void @tgt_own_copy_is_dead(ptr byval(i8) %p) {
  ret void
}

; Without byval it is the caller's byte.
; expect: refuted (memory)
define void @src_argument_is_not_dead(ptr %p) {
  store i8 1, ptr %p
  ret void
}
define void @tgt_argument_is_not_dead(ptr %p) {
  ret void
}

; The callee cannot reach this frame.
; expect: proved
define void @src_tail_without_locals(ptr %p) {
  call void @keep(ptr %p)
  ret void
}
define void @tgt_tail_without_locals(ptr %p) {
  tail call void @keep(ptr %p)
  ret void
}

; The callee is handed a part of this frame.
; expect: refuted (ub)
define void @src_tail_with_local() {
  %a = alloca i8
  call void @keep(ptr %a)
  ret void
}
define void @tgt_tail_with_local() {
  %a = alloca i8
  tail call void @keep(ptr %a)
  ret void
}
