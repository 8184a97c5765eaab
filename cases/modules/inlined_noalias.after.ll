declare void @llvm.experimental.noalias.scope.decl(metadata)
declare void @keep(ptr)
declare void @act()
define void @copy(ptr noalias %to, ptr %from) {
  %v = load i8, ptr %from
  store i8 %v, ptr %to
  ret void
}
define void @copies(ptr %a, ptr %b) {
  call void @llvm.experimental.noalias.scope.decl(metadata !0)
  %v = load i8, ptr %b, !noalias !0
  store i8 %v, ptr %a, !alias.scope !0
  ret void
}
define i8 @claims_past_the_call(ptr %a, ptr %b, ptr %c) {
  call void @llvm.experimental.noalias.scope.decl(metadata !0)
  %v = load i8, ptr %b, !noalias !0
  store i8 %v, ptr %a, !alias.scope !0
  %r = load i8, ptr %c, !noalias !0
  ret i8 %r
}
define void @lends(ptr noalias %to) {
  store i8 1, ptr %to
  call void @act()
  call void @keep(ptr %to)
  call void @act()
  ret void
}
define void @before_lending(ptr %a) {
  call void @llvm.experimental.noalias.scope.decl(metadata !3)
  store i8 1, ptr %a, !alias.scope !3
  call void @act(), !noalias !3
  call void @keep(ptr %a)
  call void @act()
  ret void
}
define void @after_lending(ptr %a) {
  call void @llvm.experimental.noalias.scope.decl(metadata !3)
  store i8 1, ptr %a, !alias.scope !3
  call void @act(), !noalias !3
  call void @keep(ptr %a)
  call void @act(), !noalias !3
  ret void
}
define void @plain(ptr %to, ptr %from) {
  %v = load i8, ptr %from
  store i8 %v, ptr %to
  ret void
}
define void @invents(ptr %a, ptr %b) {
  call void @llvm.experimental.noalias.scope.decl(metadata !0)
  %v = load i8, ptr %b, !noalias !0
  store i8 %v, ptr %a, !alias.scope !0
  ret void
}
!0 = !{!1}
!1 = distinct !{!1, !2, !"copy: %to"}
!2 = distinct !{!2, !"copy"}
!3 = !{!4}
!4 = distinct !{!4, !5, !"lends: %to"}
!5 = distinct !{!5, !"lends"}
