; What may and may not change about an ordered atomic operation, or a volatile one on a block.

declare void @llvm.memset.p0.i64(ptr, i8, i64, i1)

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

; expect: refuted
define i32 @src_update_becomes_load(ptr noundef %p, ptr noundef %q) {
  %x = atomicrmw or ptr %p, i32 0 monotonic
  ret i32 %x
}
define i32 @tgt_update_becomes_load(ptr noundef %p, ptr noundef %q) {
  %x = load atomic i32, ptr %p monotonic, align 4
  ret i32 %x
}

; expect: refuted
define i32 @src_block_becomes_volatile(ptr noundef %p, ptr noundef %q) {
  call void @llvm.memset.p0.i64(ptr %p, i8 0, i64 4, i1 false)
  ret i32 0
}
define i32 @tgt_block_becomes_volatile(ptr noundef %p, ptr noundef %q) {
  call void @llvm.memset.p0.i64(ptr %p, i8 0, i64 4, i1 true)
  ret i32 0
}

; expect: refuted
define i32 @src_block_loses_volatile(ptr noundef %p, ptr noundef %q) {
  call void @llvm.memset.p0.i64(ptr %p, i8 0, i64 4, i1 true)
  ret i32 0
}
define i32 @tgt_block_loses_volatile(ptr noundef %p, ptr noundef %q) {
  call void @llvm.memset.p0.i64(ptr %p, i8 0, i64 4, i1 false)
  ret i32 0
}

; expect: refuted
define i32 @src_volatile_block_shrinks(ptr noundef %p, ptr noundef %q) {
  call void @llvm.memset.p0.i64(ptr %p, i8 0, i64 4, i1 true)
  ret i32 0
}
define i32 @tgt_volatile_block_shrinks(ptr noundef %p, ptr noundef %q) {
  call void @llvm.memset.p0.i64(ptr %p, i8 0, i64 2, i1 true)
  ret i32 0
}

; expect: unknown (may be split)
define i32 @src_volatile_block_as_store(ptr noundef %p, ptr noundef %q) {
  call void @llvm.memset.p0.i64(ptr %p, i8 0, i64 4, i1 true)
  ret i32 0
}
define i32 @tgt_volatile_block_as_store(ptr noundef %p, ptr noundef %q) {
  store volatile i32 0, ptr %p, align 1
  ret i32 0
}
