; An internal function may rely on what it newly asks only if every caller is held to it.
; expect met: proved
; expect to_met: proved
; expect unmet: unknown (relies on)
; expect to_unmet: refuted (callees followed)
; expect evaded: unknown (relies on)
; expect to_evaded: unknown (other types)
define internal i1 @met(i8 noundef %x) noinline {
  %c = icmp ult i8 %x, 4
  ret i1 %c
}
define i1 @to_met() {
  %r = call i1 @met(i8 3)
  ret i1 %r
}
define internal i1 @unmet(i8 noundef %x) noinline {
  %c = icmp ult i8 %x, 4
  ret i1 %c
}
define i1 @to_unmet(i8 noundef %y) {
  %r = call i1 @unmet(i8 %y)
  ret i1 %r
}
define internal i1 @evaded(i8 noundef %x) noinline {
  %c = icmp ult i8 %x, 4
  ret i1 %c
}
define i1 @to_evaded() {
  %r = call i1 (i8, ...) @evaded(i8 4)
  ret i1 %r
}
