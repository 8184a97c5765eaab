declare void @act()
define i8 @always_one() {
  call void @act()
  ret i8 1
}
define i8 @uses_one() {
  %r = call i8 @always_one()
  ret i8 1
}
define i8 @leaves_one() {
  %r = call i8 @always_one()
  ret i8 %r
}
define i8 @uses_two() {
  %r = call i8 @always_one()
  ret i8 2
}
define linkonce_odr i8 @replaceable() {
  call void @act()
  ret i8 1
}
define i8 @trusts_replaceable() {
  %r = call i8 @replaceable()
  ret i8 1
}
define internal i8 @withheld() {
  call void @act()
  ret i8 poison
}
define i8 @uses_withheld() {
  %r = call i8 @withheld()
  ret i8 7
}
define internal i8 @sometimes(i1 %c) {
  call void @act()
  ret i8 poison
}
define i8 @trusts_sometimes(i1 %c) {
  %r = call i8 @sometimes(i1 %c)
  ret i8 7
}
define internal i8 @still_used() {
  call void @act()
  ret i8 poison
}
define i8 @uses_poison() {
  %r = call i8 @still_used()
  ret i8 %r
}
