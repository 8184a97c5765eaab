; The `noalias` arguments of an inlined call justify scopes, as far as each access is based on them.
; expect copy: proved
; expect copies: proved
; expect claims_past_the_call: unknown
; expect lends: proved
; expect before_lending: proved
; expect after_lending: unknown
; expect plain: proved
; expect invents: refuted
declare void @llvm.experimental.noalias.scope.decl(metadata)
declare void @keep(ptr)
declare void @act()
define void @copy(ptr noalias %to, ptr %from) {
  %v = load i8, ptr %from
  store i8 %v, ptr %to
  ret void
}
define void @copies(ptr %a, ptr %b) {
  call void @copy(ptr %a, ptr %b)
  ret void
}
define i8 @claims_past_the_call(ptr %a, ptr %b, ptr %c) {
  call void @copy(ptr %a, ptr %b)
  %r = load i8, ptr %c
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
  call void @lends(ptr %a)
  ret void
}
define void @after_lending(ptr %a) {
  call void @lends(ptr %a)
  ret void
}
define void @plain(ptr %to, ptr %from) {
  %v = load i8, ptr %from
  store i8 %v, ptr %to
  ret void
}
define void @invents(ptr %a, ptr %b) {
  call void @plain(ptr %a, ptr %b)
  ret void
}
