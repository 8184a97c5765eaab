define internal i1 @met(i8 noundef range(i8 0, 4) %x) noinline {
  ret i1 true
}
define i1 @to_met() {
  %r = call i1 @met(i8 3)
  ret i1 %r
}
define internal i1 @unmet(i8 noundef range(i8 0, 4) %x) noinline {
  ret i1 true
}
define i1 @to_unmet(i8 noundef %y) {
  %r = call i1 @unmet(i8 %y)
  ret i1 %r
}
define internal i1 @evaded(i8 noundef range(i8 0, 4) %x) noinline {
  ret i1 true
}
define i1 @to_evaded() {
  %r = call i1 (i8, ...) @evaded(i8 4)
  ret i1 %r
}
