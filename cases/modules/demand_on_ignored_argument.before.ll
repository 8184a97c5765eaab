; No caller is held to a demand on an argument for which it passes poison.
; expect f: refuted (callees followed)
; expect b: unknown
declare void @o(i8)
define internal void @f(i8 %x) {
  call void @o(i8 %x)
  ret void
}
define void @b(i8 %y) {
  call void @f(i8 %y)
  ret void
}
