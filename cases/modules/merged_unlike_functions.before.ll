; They return different arguments, and a type has the name of one.
; expect kept: proved
; expect user: refuted (callees followed)
; expect @gone: proved
%a = type { i8 }
define internal i8 @kept(i8 %a, i8 %b) unnamed_addr {
  ret i8 %a
}
define internal i8 @gone(i8 %b, i8 %a) unnamed_addr {
  ret i8 %a
}
define i8 @user(i8 %x, i8 %y) {
  %r = call i8 @gone(i8 %x, i8 %y)
  %s = call i8 @kept(i8 %r, i8 %y)
  ret i8 %s
}
