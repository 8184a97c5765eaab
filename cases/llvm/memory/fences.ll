; Another thread may write once it has seen the flag.
; expect: unknown (atomic operations)
define i8 @src_load_sinks_below_release(ptr %p, ptr noalias %flag) {
  %r = load i8, ptr %p
  fence release
  store atomic i8 1, ptr %flag monotonic, align 1
  ret i8 %r
}
define i8 @tgt_load_sinks_below_release(ptr %p, ptr noalias %flag) {
  fence release
  store atomic i8 1, ptr %flag monotonic, align 1
  %r = load i8, ptr %p
  ret i8 %r
}

; expect: refuted
define i8 @src_forwards_over_acquire(ptr %p) {
  store i8 5, ptr %p
  fence acquire
  %r = load i8, ptr %p
  ret i8 %r
}
define i8 @tgt_forwards_over_acquire(ptr %p) {
  store i8 5, ptr %p
  fence acquire
  ret i8 5
}

; expect: refuted
define void @src_sinks_below_release(ptr %p) {
  store i8 5, ptr %p
  fence release
  ret void
}
define void @tgt_sinks_below_release(ptr %p) {
  fence release
  store i8 5, ptr %p
  ret void
}
