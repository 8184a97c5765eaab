; `realloc` accesses the old object.
; expect u: unknown
declare ptr @realloc(ptr, i64)
define ptr @u(ptr %p, ptr %q) {
  store i8 1, ptr %p
  %r = call ptr @realloc(ptr %q, i64 8), !noalias !0
  ret ptr %r
}
!0 = !{!1}
!1 = distinct !{!1, !2}
!2 = distinct !{!2}
