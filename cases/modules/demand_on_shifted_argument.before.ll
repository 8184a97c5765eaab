; The demand is about a loaded argument, not about the old one at its position.
; expect f: refuted (callees followed)
; expect u: unknown
declare void @o(ptr, i32, i32, i32)
define internal void @f(ptr %p, i32 %a, i32 %b) {
  %q = load ptr, ptr %p
  %s = getelementptr i8, ptr %p, i64 8
  %v = load i32, ptr %s, !range !0
  call void @o(ptr %q, i32 %v, i32 %a, i32 %a)
  ret void
}
define void @u(ptr %p, i32 %a) {
  call void @f(ptr %p, i32 %a, i32 0)
  ret void
}
!0 = !{i32 0, i32 1}
