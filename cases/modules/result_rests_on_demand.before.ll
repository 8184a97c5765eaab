; The result is constant only for arguments that meet the new demand.
; expect f: unknown
; expect u: unknown
define internal i8 @f(i8 %x) memory(none) nounwind willreturn {
  ret i8 %x
}
define i8 @u() {
  %q = call i8 @f(i8 3)
  %r = call i8 @f(i8 5)
  ret i8 %r
}
