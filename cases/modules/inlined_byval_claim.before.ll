; A call reads the bytes that it passes by value.
; expect c: proved
; expect u: unknown
declare void @llvm.experimental.noalias.scope.decl(metadata)
declare void @bv(ptr byval(i8))
define void @c(ptr noalias %p, ptr %q, i1 %k) {
entry:
  store i8 1, ptr %p
  call void @bv(ptr byval(i8) %p)
  ret void
}
define void @u(ptr %p, ptr %q, i1 %k) {
entry:
  call void @c(ptr %p, ptr %q, i1 %k)
  ret void
}
!0 = !{!1}
!1 = distinct !{!1, !2, !"c: %p"}
!2 = distinct !{!2, !"c"}
