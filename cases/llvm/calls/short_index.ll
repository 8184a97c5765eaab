target datalayout = "p:64:64:64:32"

@word = constant [4 x i8] c"cat\00"

declare ptr @stpcpy(ptr, ptr)

; An offset wraps at the width of an index, but a copy does not, so the call is not worked out.
; expect: unknown (may know what `@stpcpy` gives)
define ptr @src(ptr noundef %to) {
  %r = call ptr @stpcpy(ptr %to, ptr @word)
  ret ptr %r
}
define ptr @tgt(ptr noundef %to) {
  store i32 7627107, ptr %to, align 1
  %r = getelementptr inbounds i8, ptr %to, i32 3
  ret ptr %r
}
