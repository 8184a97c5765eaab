; The call allows only the memory of its arguments, which the callee now reaches by name.
; expect f: unknown
; expect u: proved
@g = global i8 0
define internal i8 @f(ptr %p) {
  %r = load i8, ptr %p
  ret i8 %r
}
define i8 @u() {
  %r = call i8 @f(ptr @g) memory(argmem: read)
  ret i8 %r
}
