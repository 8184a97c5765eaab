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
  call void @llvm.experimental.noalias.scope.decl(metadata !0)
  store i8 1, ptr %p, !alias.scope !0
  call void @bv(ptr byval(i8) %p), !noalias !0
  ret void
}
!0 = !{!1}
!1 = distinct !{!1, !2, !"c: %p"}
!2 = distinct !{!2, !"c"}
