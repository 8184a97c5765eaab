; The callee's parameter is the address of a copy, not that of the function that was passed.
; expect passes_on: proved
; expect caller: unknown
declare void @target()
declare void @look(ptr)
define void @passes_on(ptr byval(i8) %p) {
  call void @look(ptr %p)
  ret void
}
define void @caller() {
  call void @passes_on(ptr byval(i8) @target)
  ret void
}
