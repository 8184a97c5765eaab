declare void @act()
define internal i8 @f(i8 %x) {
  call void @act()
  ret i8 poison
}
define i8 @u() {
  %r = call i8 @f(i8 returned 3)
  ret i8 3
}
