@g = global i8 0
define internal i8 @f(ptr %p) {
  %r = load i8, ptr @g
  ret i8 %r
}
define i8 @u() {
  %r = call i8 @f(ptr @g) memory(argmem: read)
  ret i8 %r
}
