declare void @o(ptr, i32, i32, i32)
define internal void @f(ptr %q, i32 range(i32 0, 1) %v, i32 %a) {
  call void @o(ptr %q, i32 %v, i32 %a, i32 0)
  ret void
}
define void @u(ptr %p, i32 %a) {
  %q = load ptr, ptr %p
  %s = getelementptr i8, ptr %p, i64 8
  %v = load i32, ptr %s
  call void @f(ptr %q, i32 %v, i32 %a)
  ret void
}
!0 = !{i32 0, i32 1}
