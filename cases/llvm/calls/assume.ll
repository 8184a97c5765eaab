declare void @llvm.assume(i1)

; The bundle rules out null.
; expect: proved
define i1 @src_uses_nonnull(ptr %p) {
  call void @llvm.assume(i1 true) [ "nonnull"(ptr %p) ]
  %c = icmp eq ptr %p, null
  ret i1 %c
}
define i1 @tgt_uses_nonnull(ptr %p) {
  ret i1 false
}

; The pointer may be null.
; expect: refuted (ub)
define void @src_adds_nonnull(ptr noundef %p) {
  ret void
}
define void @tgt_adds_nonnull(ptr noundef %p) {
  call void @llvm.assume(i1 true) [ "nonnull"(ptr %p) ]
  ret void
}

; The address may be odd.
; expect: refuted (ub)
define void @src_adds_align(ptr noundef %p) {
  ret void
}
define void @tgt_adds_align(ptr noundef %p) {
  call void @llvm.assume(i1 true) [ "align"(ptr %p, i64 2) ]
  ret void
}

; There may be nothing to read.
; expect: refuted (ub)
define void @src_adds_dereferenceable(ptr noundef %p) {
  ret void
}
define void @tgt_adds_dereferenceable(ptr noundef %p) {
  call void @llvm.assume(i1 true) [ "dereferenceable"(ptr %p, i64 1) ]
  ret void
}

; The bundle justifies the stronger claim.
; expect: proved
define i32 @src_uses_align(ptr noundef %p) {
  call void @llvm.assume(i1 true) [ "align"(ptr %p, i64 16) ]
  %v = load i32, ptr %p, align 1
  ret i32 %v
}
define i32 @tgt_uses_align(ptr noundef %p) {
  %v = load i32, ptr %p, align 16
  ret i32 %v
}

; The address is 4 past a multiple of 16.
; expect: refuted (ub)
define i32 @src_ignores_align_offset(ptr noundef %p) {
  call void @llvm.assume(i1 true) [ "align"(ptr %p, i64 16, i64 4) ]
  %v = load i32, ptr %p, align 1
  ret i32 %v
}
define i32 @tgt_ignores_align_offset(ptr noundef %p) {
  %v = load i32, ptr %p, align 16
  ret i32 %v
}

; The stores are to different objects.
; expect: proved
define void @src_uses_separate_storage(ptr noundef %p, ptr noundef %q) {
  call void @llvm.assume(i1 true) [ "separate_storage"(ptr %p, ptr %q) ]
  store i8 1, ptr %p
  store i8 2, ptr %q
  ret void
}
define void @tgt_uses_separate_storage(ptr noundef %p, ptr noundef %q) {
  store i8 2, ptr %q
  store i8 1, ptr %p
  ret void
}

; Both may point into one object.
; expect: refuted (ub)
define void @src_adds_separate_storage(ptr noundef %p, ptr noundef %q) {
  ret void
}
define void @tgt_adds_separate_storage(ptr noundef %p, ptr noundef %q) {
  call void @llvm.assume(i1 true) [ "separate_storage"(ptr %p, ptr %q) ]
  ret void
}

; `noalias` allows two arguments to be one pointer, as long as neither writes.
; expect: refuted (ub)
define void @src_noalias_is_not_separate(ptr noalias noundef %p, ptr noalias noundef %q) {
  ret void
}
define void @tgt_noalias_is_not_separate(ptr noalias noundef %p, ptr noalias noundef %q) {
  call void @llvm.assume(i1 true) ["separate_storage"(ptr %p, ptr %q)]
  ret void
}

; expect: unknown (even for no bytes)
define i1 @src_no_bytes(ptr %p, i64 %count) {
  call void @llvm.assume(i1 true) ["dereferenceable"(ptr %p, i64 %count)]
  %is_null = icmp eq ptr %p, null
  ret i1 %is_null
}
define i1 @tgt_no_bytes(ptr %p, i64 %count) {
  ret i1 false
}
