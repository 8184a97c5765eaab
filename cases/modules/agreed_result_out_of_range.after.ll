define i8 @f() {
  ret i8 5
}
define i8 @u() {
  %r = call range(i8 0, 3) i8 @f()
  ret i8 %r
}
