!llvm.module.flags = !{!0}
!0 = !{i32 1, !"SemanticInterposition", i32 1}
define i8 @loose() {
  ret i8 3
}
define dso_local i8 @bound() {
  ret i8 3
}
define i8 @to_loose() {
  ret i8 3
}
define i8 @to_bound() {
  ret i8 3
}
