declare void @llvm.experimental.noalias.scope.decl(metadata)
declare void @a(ptr captures(none)) memory(argmem: readwrite, inaccessiblemem: readwrite)
declare void @b() memory(inaccessiblemem: readwrite)
define void @c(ptr noalias %p, ptr %q, i1 %k) {
entry:
  call void @a(ptr %p)
  call void @b()
  ret void
}
define void @u(ptr %p, ptr %q, i1 %k) {
entry:
  call void @llvm.experimental.noalias.scope.decl(metadata !0)
  call void @a(ptr %p), !alias.scope !0
  call void @b(), !noalias !0
  ret void
}
!0 = !{!1}
!1 = distinct !{!1, !2, !"c: %p"}
!2 = distinct !{!2, !"c"}
