@text = constant [6 x i8] c"abcab\00"
declare ptr @memrchr(ptr, i32, i64)
declare ptr @strrchr(ptr, i32)

; The last `a` among five bytes is the fourth.
; expect: proved
define ptr @src_memrchr() {
  %r = call ptr @memrchr(ptr @text, i32 97, i64 5)
  ret ptr %r
}
define ptr @tgt_memrchr() {
  ret ptr getelementptr (i8, ptr @text, i64 3)
}

; Among three bytes it is the first.
; expect: refuted (value)
define ptr @src_memrchr_too_far() {
  %r = call ptr @memrchr(ptr @text, i32 97, i64 3)
  ret ptr %r
}
define ptr @tgt_memrchr_too_far() {
  ret ptr getelementptr (i8, ptr @text, i64 3)
}

; The last `b` is the fifth byte.
; expect: proved
define ptr @src_strrchr() {
  %r = call ptr @strrchr(ptr @text, i32 98)
  ret ptr %r
}
define ptr @tgt_strrchr() {
  ret ptr getelementptr (i8, ptr @text, i64 4)
}

; That is the first `b`.
; expect: refuted (value)
define ptr @src_strrchr_first() {
  %r = call ptr @strrchr(ptr @text, i32 98)
  ret ptr %r
}
define ptr @tgt_strrchr_first() {
  ret ptr getelementptr (i8, ptr @text, i64 1)
}
