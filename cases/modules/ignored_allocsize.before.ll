; `allocsize` reads the argument that the body ignores.
; expect f: proved
; expect b: unknown
declare ptr @o()
define ptr @f(i64 %n) allocsize(0) {
  %r = call ptr @o()
  ret ptr %r
}
define ptr @b() {
  %r = call ptr @f(i64 8)
  ret ptr %r
}
