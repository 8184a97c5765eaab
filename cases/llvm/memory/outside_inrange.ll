@vt = constant [4 x i64] [i64 1, i64 2, i64 3, i64 4]
declare void @keep(ptr)

; The load is outside the limit of its pointer.
; expect: unknown (inrange)
define i64 @src() {
  call void @keep(ptr getelementptr inbounds inrange(0, 16) (i8, ptr @vt, i64 16))
  ret i64 1
}
define i64 @tgt() {
  call void @keep(ptr getelementptr inbounds inrange(0, 16) (i8, ptr @vt, i64 16))
  %q = getelementptr i8, ptr getelementptr inbounds inrange(0, 16) (i8, ptr @vt, i64 16), i64 -16
  %v = load i64, ptr %q
  ret i64 %v
}
