; An inlined callee writes its own copy of a `byval` argument, and never the caller's bytes.
; expect bump: proved
; expect copied: proved
; expect shared: refuted
define i8 @bump(ptr byval(i8) %p) {
  %old = load i8, ptr %p
  %new = add i8 %old, 1
  store i8 %new, ptr %p
  ret i8 %new
}
define i8 @copied(ptr %p) {
  %r = call i8 @bump(ptr byval(i8) %p)
  ret i8 %r
}
define i8 @shared(ptr %p) {
  %r = call i8 @bump(ptr byval(i8) %p)
  ret i8 %r
}
