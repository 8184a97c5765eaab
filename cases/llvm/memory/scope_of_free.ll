!0 = !{!1}
!1 = distinct !{!1, !2}
!2 = distinct !{!2}
declare void @free(ptr)

; `free` may write the byte that is stored.
; expect: unknown (there is a mismatch)
define void @src(ptr %p, ptr %q) {
  store i8 1, ptr %p
  call void @free(ptr %q), !noalias !0
  ret void
}
define void @tgt(ptr %p, ptr %q) {
  store i8 1, ptr %p, !alias.scope !0
  call void @free(ptr %q), !noalias !0
  ret void
}
