; The call is poison, whatever constant its callee returns.
; expect f: proved
; expect u: refuted (callees followed)
define i8 @f() {
  ret i8 5
}
define i8 @u() {
  %r = call i8 @f()
  ret i8 %r
}
