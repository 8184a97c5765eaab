target datalayout = "e"

; The low byte comes first.
; expect: proved
define i8 @src_first_byte_is_low(ptr %p) {
  store i16 258, ptr %p
  %v = load i8, ptr %p
  ret i8 %v
}
define i8 @tgt_first_byte_is_low(ptr %p) {
  store i16 258, ptr %p
  %v = load i8, ptr %p
  ret i8 2
}

; The high byte comes second.
; expect: refuted (value)
define i8 @src_first_byte_is_high(ptr %p) {
  store i16 258, ptr %p
  %v = load i8, ptr %p
  ret i8 %v
}
define i8 @tgt_first_byte_is_high(ptr %p) {
  store i16 258, ptr %p
  %v = load i8, ptr %p
  ret i8 1
}

; The bytes 1, 2 are 0x0201.
; expect: proved
define void @src_merges_stores(ptr %p) {
  %q = getelementptr i8, ptr %p, i64 1
  store i8 1, ptr %p
  store i8 2, ptr %q
  ret void
}
define void @tgt_merges_stores(ptr %p) {
  store i16 513, ptr %p, align 1
  ret void
}

; The bytes 1, 2 are not 0x0102.
; expect: refuted (memory)
define void @src_merges_stores_backwards(ptr %p) {
  %q = getelementptr i8, ptr %p, i64 1
  store i8 1, ptr %p
  store i8 2, ptr %q
  ret void
}
define void @tgt_merges_stores_backwards(ptr %p) {
  store i16 258, ptr %p, align 1
  ret void
}
