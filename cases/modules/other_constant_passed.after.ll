define internal i8 @f(i8 %x) memory(none) nounwind willreturn {
  ret i8 3
}
define i8 @u() {
  %q = call i8 @f(i8 3)
  %r = call i8 @f(i8 3)
  ret i8 %r
}
