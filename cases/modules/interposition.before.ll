; The loader may put another function in the place of one that is not `dso_local`.
; expect loose: proved
; expect bound: proved
; expect to_loose: refuted
; expect to_bound: proved
!llvm.module.flags = !{!0}
!0 = !{i32 1, !"SemanticInterposition", i32 1}
define i8 @loose() {
  ret i8 3
}
define dso_local i8 @bound() {
  ret i8 3
}
define i8 @to_loose() {
  %r = call i8 @loose()
  ret i8 %r
}
define i8 @to_bound() {
  %r = call i8 @bound()
  ret i8 %r
}
