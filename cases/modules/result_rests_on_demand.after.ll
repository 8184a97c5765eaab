define internal i8 @f(i8 range(i8 3, 4) %x) memory(none) nounwind willreturn {
  %d = add i8 %x, 0
  ret i8 3
}
define i8 @u() {
  %q = call i8 @f(i8 3)
  %r = call i8 @f(i8 3)
  ret i8 %r
}
