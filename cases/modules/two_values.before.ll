; A variable that only ever holds 0 or 7 becomes a bit.
; expect set: proved
; expect get: proved
; expect @mode: proved
@mode = internal global i32 0
define void @set() {
  store i32 7, ptr @mode
  ret void
}
define i32 @get() {
  %r = load i32, ptr @mode
  ret i32 %r
}
