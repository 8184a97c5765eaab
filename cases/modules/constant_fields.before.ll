; A caller may use a field that is the same literal in every result of its callee.
; expect tagged: proved
; expect replaceable: proved
; expect overwritten: proved
; expect uses_tag: proved
; expect uses_what_is_left: proved
; expect wrong_tag: refuted (callees followed)
; expect wrong_field: refuted (callees followed)
; expect uses_overwritten: refuted (callees followed)
; expect uses_replaceable: refuted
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
  %e = extractvalue {i8, i8} %r, 0
  ret i8 %e
}
define i8 @uses_what_is_left(i8 %x) {
  %r = call {i8, i8} @overwritten(i8 %x)
  %e = extractvalue {i8, i8} %r, 1
  ret i8 %e
}
define i8 @wrong_tag(i8 %x) {
  %r = call {i8, i8} @tagged(i8 %x)
  %e = extractvalue {i8, i8} %r, 0
  ret i8 %e
}
define i8 @wrong_field(i8 %x) {
  %r = call {i8, i8} @tagged(i8 %x)
  %e = extractvalue {i8, i8} %r, 1
  ret i8 %e
}
define i8 @uses_overwritten(i8 %x) {
  %r = call {i8, i8} @overwritten(i8 %x)
  %e = extractvalue {i8, i8} %r, 0
  ret i8 %e
}
define i8 @uses_replaceable(i8 %x) {
  %r = call {i8, i8} @replaceable(i8 %x)
  %e = extractvalue {i8, i8} %r, 0
  ret i8 %e
}
