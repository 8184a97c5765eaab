; The callers of an internal function may load what it loaded, if nothing writes that in between.
; expect sum: proved
; expect calls_sum: proved
; expect swaps_fields: refuted (callees followed)
; expect loads_early: unknown
; expect claims_too_much: refuted (callees followed)
; expect writes_first: refuted (callees followed)
; expect calls_writes_first: unknown (relies on)
; expect perhaps: proved
; expect passes_local: proved
; expect passes_anything: refuted (callees followed)
; expect through: unknown
; expect calls_through: unknown (relies on)
@g = global i8 0
define internal i8 @sum(ptr %p) {
  %a = load i8, ptr %p, !range !0, !noundef !{}
  %q = getelementptr inbounds i8, ptr %p, i64 1
  %b = load i8, ptr %q
  %r = sub i8 %a, %b
  ret i8 %r
}
define i8 @calls_sum(ptr %p) {
  %r = call i8 @sum(ptr %p)
  ret i8 %r
}
define i8 @swaps_fields(ptr %p) {
  %r = call i8 @sum(ptr %p)
  ret i8 %r
}
define i8 @loads_early(ptr %p) {
  store i8 0, ptr @g
  %r = call i8 @sum(ptr %p)
  ret i8 %r
}
define i8 @claims_too_much(ptr %p) {
  %r = call i8 @sum(ptr %p)
  ret i8 %r
}
define internal i8 @writes_first(ptr %p) {
  store i8 1, ptr @g
  %a = load i8, ptr %p
  ret i8 %a
}
define i8 @calls_writes_first() {
  %r = call i8 @writes_first(ptr @g)
  ret i8 %r
}
define internal i8 @perhaps(i1 %c, ptr %p) {
  br i1 %c, label %yes, label %no
yes:
  %a = load i8, ptr %p
  ret i8 %a
no:
  ret i8 0
}
define i8 @passes_local(i1 %c, i8 %x) {
  %p = alloca i8
  store i8 %x, ptr %p
  %r = call i8 @perhaps(i1 %c, ptr %p)
  ret i8 %r
}
define i8 @passes_anything(i1 %c, ptr %p) {
  %r = call i8 @perhaps(i1 %c, ptr %p)
  ret i8 %r
}
define internal void @through(ptr %p) memory(write, argmem: read) {
  %q = load ptr, ptr %p
  store i8 0, ptr %q
  ret void
}
define void @calls_through(ptr %p) {
  call void @through(ptr %p)
  ret void
}
!0 = !{i8 0, i8 2}
