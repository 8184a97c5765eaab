@second = internal global i8 0
define i8 @folded() {
  ret i8 4
}
define i8 @misfolded() {
  ret i8 5
}
define void @unlogged(i64 %i) {
  ret void
}
define i8 @split(i8 %x) {
  %v = load i8, ptr @second
  store i8 %x, ptr @second
  ret i8 %v
}
