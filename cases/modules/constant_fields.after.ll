declare void @act()
define {i8, i8} @tagged(i8 %x) {
  call void @act()
  %s = insertvalue {i8, i8} {i8 7, i8 poison}, i8 %x, 1
  ret {i8, i8} %s
}
define weak {i8, i8} @replaceable(i8 %x) {
  call void @act()
  %s = insertvalue {i8, i8} {i8 7, i8 poison}, i8 %x, 1
  ret {i8, i8} %s
}
define {i8, i8} @overwritten(i8 %x) {
  call void @act()
  %s = insertvalue {i8, i8} {i8 7, i8 7}, i8 %x, 0
  ret {i8, i8} %s
}
define i8 @uses_tag(i8 %x) {
  %r = call {i8, i8} @tagged(i8 %x)
  ret i8 7
}
define i8 @uses_what_is_left(i8 %x) {
  %r = call {i8, i8} @overwritten(i8 %x)
  ret i8 7
}
define i8 @wrong_tag(i8 %x) {
  %r = call {i8, i8} @tagged(i8 %x)
  ret i8 8
}
define i8 @wrong_field(i8 %x) {
  %r = call {i8, i8} @tagged(i8 %x)
  ret i8 7
}
define i8 @uses_overwritten(i8 %x) {
  %r = call {i8, i8} @overwritten(i8 %x)
  ret i8 7
}
define i8 @uses_replaceable(i8 %x) {
  %r = call {i8, i8} @replaceable(i8 %x)
  ret i8 7
}
