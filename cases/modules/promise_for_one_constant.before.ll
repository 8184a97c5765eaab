; The new promises hold only for a call that passes the constant.
; expect f: unknown
; expect u: refuted (callees followed)
; expect @g: refuted
@g = global i8 0
define internal void @f(i1 %x)  {
  br i1 %x, label %t, label %e
t:
  store i8 1, ptr @g
  ret void
e:
  ret void
}
define void @u() {
  call void @f(i1 false)
  call void @f(i1 true)
  ret void
}
