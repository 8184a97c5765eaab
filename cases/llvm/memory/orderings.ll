; What may and may not change about an ordered atomic operation.

; expect: refuted
define i32 @src_weakened(ptr noundef %p, ptr noundef %q) {
  %x = load atomic i32, ptr %p acquire, align 4
  ret i32 %x
}
define i32 @tgt_weakened(ptr noundef %p, ptr noundef %q) {
  %x = load atomic i32, ptr %p monotonic, align 4
  ret i32 %x
}

; expect: refuted
define i32 @src_narrowed(ptr noundef %p, ptr noundef %q) {
  %x = load atomic i32, ptr %p acquire, align 4
  ret i32 %x
}
define i32 @tgt_narrowed(ptr noundef %p, ptr noundef %q) {
  %x = load atomic i32, ptr %p syncscope("singlethread") acquire, align 4
  ret i32 %x
}

; expect: unknown (atomic)
define i32 @src_strengthened(ptr noundef %p, ptr noundef %q) {
  %x = load atomic i32, ptr %p monotonic, align 4
  ret i32 %x
}
define i32 @tgt_strengthened(ptr noundef %p, ptr noundef %q) {
  %x = load atomic i32, ptr %p acquire, align 4
  ret i32 %x
}

; expect: refuted
define i32 @src_store_sinks_past_release(ptr noundef %p, ptr noundef %q) {
  store i32 1, ptr %q
  fence release
  ret i32 0
}
define i32 @tgt_store_sinks_past_release(ptr noundef %p, ptr noundef %q) {
  fence release
  store i32 1, ptr %q
  ret i32 0
}

; A plain access may move into a critical section.
; expect: unknown (atomic)
define i32 @src_store_rises_past_release(ptr noundef %p, ptr noundef %q) {
  fence release
  store i32 1, ptr %q
  ret i32 0
}
define i32 @tgt_store_rises_past_release(ptr noundef %p, ptr noundef %q) {
  store i32 1, ptr %q
  fence release
  ret i32 0
}

; The access has UB at null, which its event does not show.
; expect: unknown (atomic)
define i32 @src_place_is_not_null(ptr noundef %p, ptr noundef %q) {
  %x = load atomic i32, ptr %p acquire, align 4
  %null = icmp eq ptr %p, null
  %r = zext i1 %null to i32
  ret i32 %r
}
define i32 @tgt_place_is_not_null(ptr noundef %p, ptr noundef %q) {
  %x = load atomic i32, ptr %p acquire, align 4
  ret i32 0
}
