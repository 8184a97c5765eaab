define range(i8 0, 4) i8 @small(i8 noundef %x) noinline {
  %r = and i8 %x, 3
  ret i8 %r
}
define range(i8 0, 4) i8 @large(i8 noundef %x) noinline {
  %r = and i8 %x, 7
  ret i8 %r
}
define i1 @of_small(i8 noundef %x) {
  %r = call i8 @small(i8 %x)
  ret i1 true
}
define i1 @of_large(i8 noundef %x) {
  %r = call i8 @large(i8 %x)
  ret i1 true
}
