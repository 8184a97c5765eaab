; The module shows all that can happen to an internal variable.
; expect folded: proved
; expect misfolded: refuted
; expect unlogged: proved
; expect split: unknown (internal variable)
; expect @step: proved
; expect @log: proved
; expect @both: proved
; expect @second: proved
@step = internal global i8 4
@log = internal global [4 x i8] zeroinitializer
@both = internal global [2 x i8] zeroinitializer
define i8 @folded() {
  %v = load i8, ptr @step
  ret i8 %v
}
define i8 @misfolded() {
  %v = load i8, ptr @step
  ret i8 %v
}
define void @unlogged(i64 %i) {
  %p = getelementptr i8, ptr @log, i64 %i
  store i8 1, ptr %p
  ret void
}
define i8 @split(i8 %x) {
  %p = getelementptr i8, ptr @both, i64 1
  %v = load i8, ptr %p
  store i8 %x, ptr %p
  ret i8 %v
}
