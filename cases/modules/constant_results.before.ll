; Callers may use the constant that a function always returns, and it need not return what no call uses.
; expect always_one: proved
; expect uses_one: proved
; expect leaves_one: proved
; expect uses_two: refuted (callees followed)
; expect replaceable: proved
; expect trusts_replaceable: unknown
; expect withheld: proved
; expect uses_withheld: proved
; expect sometimes: refuted (callees followed)
; expect trusts_sometimes: unknown (relies on)
; expect still_used: refuted (callees followed)
; expect uses_poison: proved
declare void @act()
define i8 @always_one() {
  call void @act()
  ret i8 1
}
define i8 @uses_one() {
  %r = call i8 @always_one()
  ret i8 %r
}
define i8 @leaves_one() {
  %r = call i8 @always_one()
  ret i8 %r
}
define i8 @uses_two() {
  %r = call i8 @always_one()
  ret i8 %r
}
define linkonce_odr i8 @replaceable() {
  call void @act()
  ret i8 1
}
define i8 @trusts_replaceable() {
  %r = call i8 @replaceable()
  ret i8 %r
}
define internal i8 @withheld() {
  call void @act()
  ret i8 7
}
define i8 @uses_withheld() {
  %r = call i8 @withheld()
  ret i8 %r
}
define internal i8 @sometimes(i1 %c) {
  call void @act()
  %r = select i1 %c, i8 7, i8 7
  %s = select i1 %c, i8 8, i8 %r
  ret i8 %s
}
define i8 @trusts_sometimes(i1 %c) {
  %r = call i8 @sometimes(i1 %c)
  ret i8 %r
}
define internal i8 @still_used() {
  call void @act()
  ret i8 7
}
define i8 @uses_poison() {
  %r = call i8 @still_used()
  ret i8 %r
}
