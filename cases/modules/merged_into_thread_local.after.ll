@b = private thread_local unnamed_addr constant i8 1
declare void @o(ptr)
define void @u() {
  call void @o(ptr @b)
  ret void
}
