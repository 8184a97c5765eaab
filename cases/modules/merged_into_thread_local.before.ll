; The pointer would end with its thread.
; expect u: unknown
; expect @a: proved
; expect @b: proved
@a = private unnamed_addr constant i8 1
declare void @o(ptr)
define void @u() {
  call void @o(ptr @a)
  ret void
}
