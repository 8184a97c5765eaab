; `initializes` is only about what is read through its own pointer.

; The load may be of the same bytes, but is through another pointer.
; expect: proved
define i32 @src_other_pointer(ptr %p, ptr %q) {
  %r = load i32, ptr %q
  store i32 1, ptr %p
  ret i32 %r
}

define i32 @tgt_other_pointer(ptr initializes((0, 4)) %p, ptr %q) {
  %r = load i32, ptr %q
  store i32 1, ptr %p
  ret i32 %r
}

; So the attribute does not let the load move past the store.
; expect: refuted (value)
define i32 @src_load_moved(ptr initializes((0, 4)) %p, ptr %q) {
  %r = load i32, ptr %q
  store i32 1, ptr %p
  ret i32 %r
}

define i32 @tgt_load_moved(ptr initializes((0, 4)) %p, ptr %q) {
  store i32 1, ptr %p
  %r = load i32, ptr %q
  ret i32 %r
}

; Half of the bytes are never written.
; expect: unknown (initializes)
define void @src_half_written(ptr %p) {
  store i16 1, ptr %p
  ret void
}

define void @tgt_half_written(ptr initializes((0, 4)) %p) {
  store i16 1, ptr %p
  ret void
}
