define i8 @next(i8 %x) {
  %r = add i8 %x, 1
  ret i8 %r
}
define i8 @apply(ptr %f, i8 %x) {
  %r = call i8 %f(i8 %x)
  ret i8 %r
}
define coldcc void @cold() {
  ret void
}
@table = constant ptr @next
define i8 @passed(i8 %x) {
  %r = add i8 %x, 1
  ret i8 %r
}
define i8 @looked_up(i8 %x) {
  %r = add i8 %x, 1
  ret i8 %r
}
define i8 @mismatched() {
  unreachable
}
