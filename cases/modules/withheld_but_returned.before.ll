; The call still says that it returns its argument.
; expect f: unknown
; expect u: proved
declare void @act()
define internal i8 @f(i8 %x) {
  call void @act()
  ret i8 %x
}
define i8 @u() {
  %r = call i8 @f(i8 returned 3)
  ret i8 %r
}
