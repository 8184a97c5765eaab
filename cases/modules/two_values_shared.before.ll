; All threads now share the bit.
; expect set: unsupported
; expect get: unsupported
; expect @mode: refuted (thread-local)
@mode = internal thread_local global i32 0
define void @set() {
  store i32 7, ptr @mode
  ret void
}
define i32 @get() {
  %r = load i32, ptr @mode
  ret i32 %r
}
