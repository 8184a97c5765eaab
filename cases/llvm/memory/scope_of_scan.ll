!0 = !{!1}
!1 = distinct !{!1, !2}
!2 = distinct !{!2}
declare i64 @strlen(ptr)

; `strlen` reads the byte that is stored.
; expect: refuted
define i64 @src(ptr %p) {
  store i8 0, ptr %p
  %o = call i64 @strlen(ptr %p), !noalias !0
  ret i64 %o
}
define i64 @tgt(ptr %p) {
  store i8 0, ptr %p, !alias.scope !0
  %o = call i64 @strlen(ptr %p), !noalias !0
  ret i64 %o
}
