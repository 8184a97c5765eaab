declare void @target()
declare void @look(ptr)
define void @passes_on(ptr byval(i8) %p) {
  call void @look(ptr %p)
  ret void
}
define void @caller() {
  call void @look(ptr @target)
  ret void
}
