declare void @keep(ptr)

; A null test of another pointer into the object tells more than whether the argument is null.
; expect: unknown (only in part)
define void @src(ptr %p) {
  %q = getelementptr i8, ptr %p, i64 -8
  call void @keep(ptr captures(address_is_null) %q)
  ret void
}
define void @tgt(ptr captures(address_is_null) %p) {
  %q = getelementptr i8, ptr %p, i64 -8
  call void @keep(ptr captures(address_is_null) %q)
  ret void
}
