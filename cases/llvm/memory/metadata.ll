declare void @work()

; The wider range holds all of the narrower.
; expect: proved
define i8 @src_widens_range(ptr %p) {
  %v = load i8, ptr %p, !range !1
  ret i8 %v
}
define i8 @tgt_widens_range(ptr %p) {
  %v = load i8, ptr %p, !range !2
  ret i8 %v
}

; 15 becomes poison.
; expect: refuted (poison)
define i8 @src_narrows_range(ptr %p) {
  %v = load i8, ptr %p, !range !2
  ret i8 %v
}
define i8 @tgt_narrows_range(ptr %p) {
  %v = load i8, ptr %p, !range !1
  ret i8 %v
}

; A null result would be poison.
; expect: proved
define i1 @src_uses_nonnull(ptr %p) {
  %v = load ptr, ptr %p, !nonnull !0
  %c = icmp eq ptr %v, null
  ret i1 %c
}
define i1 @tgt_uses_nonnull(ptr %p) {
  ret i1 false
}

; The slot may hold null.
; expect: refuted (poison)
define ptr @src_adds_nonnull(ptr %p) {
  %v = load ptr, ptr %p
  ret ptr %v
}
define ptr @tgt_adds_nonnull(ptr %p) {
  %v = load ptr, ptr %p, !nonnull !0
  ret ptr %v
}

; The slot may hold an odd address.
; expect: refuted (poison)
define ptr @src_adds_align(ptr %p) {
  %v = load ptr, ptr %p
  ret ptr %v
}
define ptr @tgt_adds_align(ptr %p) {
  %v = load ptr, ptr %p, !align !3
  ret ptr %v
}

; An aligned address is even.
; expect: proved
define i1 @src_uses_align(ptr %p) {
  %v = load ptr, ptr %p, !align !3
  %a = ptrtoint ptr %v to i1
  ret i1 %a
}
define i1 @tgt_uses_align(ptr %p) {
  ret i1 false
}

; There is nothing to freeze.
; expect: proved
define i8 @src_uses_noundef(ptr %p) {
  %v = load i8, ptr %p, !noundef !0
  %f = freeze i8 %v
  ret i8 %f
}
define i8 @tgt_uses_noundef(ptr %p) {
  %v = load i8, ptr %p, !noundef !0
  %f = freeze i8 %v
  ret i8 %v
}

; The byte may be poison.
; expect: refuted (ub)
define i8 @src_adds_noundef(ptr %p) {
  %v = load i8, ptr %p
  ret i8 %v
}
define i8 @tgt_adds_noundef(ptr %p) {
  %v = load i8, ptr %p, !noundef !0
  ret i8 %v
}

; Nothing says that the byte never changes.
; expect: refuted (ub)
define i8 @src_adds_invariant(ptr %p) {
  %v = load i8, ptr %p
  ret i8 %v
}
define i8 @tgt_adds_invariant(ptr %p) {
  %v = load i8, ptr %p, !invariant.load !0
  ret i8 %v
}

; The call cannot change the byte.
; expect: proved
define i8 @src_uses_invariant(ptr %p) {
  %a = load i8, ptr %p, !invariant.load !0
  call void @work()
  %b = load i8, ptr %p, !invariant.load !0
  ret i8 %b
}
define i8 @tgt_uses_invariant(ptr %p) {
  %a = load i8, ptr %p, !invariant.load !0
  call void @work()
  %b = load i8, ptr %p, !invariant.load !0
  ret i8 %a
}

!0 = !{}
!1 = !{i8 0, i8 10}
!2 = !{i8 0, i8 20}
!3 = !{i64 8}
