; The two are alike but for their names.
; expect kept: proved
; expect user: proved
; expect @gone: proved
define internal i8 @kept(i8 %a, i8 %b) unnamed_addr {
  ret i8 %a
}
define internal i8 @gone(i8 %c, i8 %d) unnamed_addr {
  ret i8 %c
}
define i8 @user(i8 %x, i8 %y) {
  %r = call i8 @gone(i8 %x, i8 %y)
  %s = call i8 @kept(i8 %r, i8 %y)
  ret i8 %s
}
