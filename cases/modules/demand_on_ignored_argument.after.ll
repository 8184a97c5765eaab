declare void @o(i8)
define internal void @f(i8 range(i8 3, 4) %x) {
  call void @o(i8 3)
  ret void
}
define void @b(i8 %y) {
  call void @f(i8 poison)
  ret void
}
