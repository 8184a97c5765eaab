; The bit is read back as 6.
; expect set: proved
; expect get: unknown (`@mode`)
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
