declare void @llvm.memset.p0.i64(ptr, i8, i64, i1)
declare void @llvm.memcpy.p0.p0.i64(ptr, ptr, i64, i1)
declare void @llvm.memmove.p0.p0.i64(ptr, ptr, i64, i1)

; Two bytes of 1 are 257.
; expect: proved
define void @src_fill_to_store(ptr %p) {
  call void @llvm.memset.p0.i64(ptr %p, i8 1, i64 2, i1 false)
  ret void
}
define void @tgt_fill_to_store(ptr %p) {
  store i16 257, ptr %p, align 1
  ret void
}

; The byte must be repeated.
; expect: refuted (memory)
define void @src_fill_to_unrepeated_store(ptr %p) {
  call void @llvm.memset.p0.i64(ptr %p, i8 1, i64 2, i1 false)
  ret void
}
define void @tgt_fill_to_unrepeated_store(ptr %p) {
  store i16 1, ptr %p, align 1
  ret void
}

; With a length of 0 the old byte stays.
; expect: refuted
define i8 @src_fill_may_be_empty(ptr %p, i64 %n) {
  call void @llvm.memset.p0.i64(ptr %p, i8 2, i64 %n, i1 false)
  %v = load i8, ptr %p
  ret i8 %v
}
define i8 @tgt_fill_may_be_empty(ptr %p, i64 %n) {
  call void @llvm.memset.p0.i64(ptr %p, i8 2, i64 %n, i1 false)
  %v = load i8, ptr %p
  ret i8 2
}

; The destination holds what the source held.
; expect: proved
define i8 @src_copy_forwards(ptr %p, ptr %q) {
  store i8 3, ptr %q
  call void @llvm.memcpy.p0.p0.i64(ptr %p, ptr %q, i64 2, i1 false)
  %v = load i8, ptr %p
  ret i8 %v
}
define i8 @tgt_copy_forwards(ptr %p, ptr %q) {
  store i8 3, ptr %q
  call void @llvm.memcpy.p0.p0.i64(ptr %p, ptr %q, i64 2, i1 false)
  %v = load i8, ptr %p
  ret i8 3
}

; Whatever the length, a fill of at least one byte sets the first.
; expect: proved
define i8 @src_fill_then_read(ptr %p, i64 noundef %n) {
  %m = or i64 %n, 1
  call void @llvm.memset.p0.i64(ptr %p, i8 2, i64 %m, i1 false)
  %v = load i8, ptr %p
  ret i8 %v
}
define i8 @tgt_fill_then_read(ptr %p, i64 noundef %n) {
  %m = or i64 %n, 1
  call void @llvm.memset.p0.i64(ptr %p, i8 2, i64 %m, i1 false)
  %v = load i8, ptr %p
  ret i8 2
}

; An integer spreads one poison byte over both.
; expect: refuted (memory)
define void @src_copy_to_integer(ptr %p, ptr %q) {
  call void @llvm.memcpy.p0.p0.i64(ptr %p, ptr %q, i64 2, i1 false)
  ret void
}
define void @tgt_copy_to_integer(ptr %p, ptr %q) {
  %v = load i16, ptr %q, align 1
  store i16 %v, ptr %p, align 1
  ret void
}

; A move does all that a copy does.
; expect: proved
define void @src_copy_to_move(ptr %p, ptr %q, i64 %n) {
  call void @llvm.memcpy.p0.p0.i64(ptr %p, ptr %q, i64 %n, i1 false)
  ret void
}
define void @tgt_copy_to_move(ptr %p, ptr %q, i64 %n) {
  call void @llvm.memmove.p0.p0.i64(ptr %p, ptr %q, i64 %n, i1 false)
  ret void
}

; The ranges may overlap.
; expect: refuted (ub)
define void @src_move_to_copy(ptr %p, ptr %q, i64 %n) {
  call void @llvm.memmove.p0.p0.i64(ptr %p, ptr %q, i64 %n, i1 false)
  ret void
}
define void @tgt_move_to_copy(ptr %p, ptr %q, i64 %n) {
  call void @llvm.memcpy.p0.p0.i64(ptr %p, ptr %q, i64 %n, i1 false)
  ret void
}

; noalias rules out the overlap.
; expect: proved
define void @src_move_to_copy_unaliased(ptr noalias %p, ptr %q) {
  call void @llvm.memmove.p0.p0.i64(ptr %p, ptr %q, i64 8, i1 false)
  ret void
}
define void @tgt_move_to_copy_unaliased(ptr noalias %p, ptr %q) {
  call void @llvm.memcpy.p0.p0.i64(ptr %p, ptr %q, i64 8, i1 false)
  ret void
}

; A length of 0 needs no object.
; expect: proved
define void @src_empty_copy() {
  ret void
}
define void @tgt_empty_copy() {
  call void @llvm.memcpy.p0.p0.i64(ptr null, ptr null, i64 0, i1 false)
  ret void
}

; An argument is not in this frame.
; expect: proved
define void @src_tail_fill_of_global_memory(ptr %p) {
  call void @llvm.memset.p0.i64(ptr %p, i8 0, i64 4, i1 false)
  ret void
}
define void @tgt_tail_fill_of_global_memory(ptr %p) {
  tail call void @llvm.memset.p0.i64(ptr %p, i8 0, i64 4, i1 false)
  ret void
}

; That only drops a promise.
; expect: proved
define void @src_drops_tail_from_fill(ptr %p) {
  tail call void @llvm.memset.p0.i64(ptr %p, i8 0, i64 4, i1 false)
  ret void
}
define void @tgt_drops_tail_from_fill(ptr %p) {
  call void @llvm.memset.p0.i64(ptr %p, i8 0, i64 4, i1 false)
  ret void
}

; The local is another object than the one that is filled.
; expect: proved
define void @src_tail_fill_beside_a_local(ptr %p) {
  %a = alloca i32
  store i32 1, ptr %a
  call void @llvm.memset.p0.i64(ptr %p, i8 0, i64 4, i1 false)
  ret void
}
define void @tgt_tail_fill_beside_a_local(ptr %p) {
  %a = alloca i32
  store i32 1, ptr %a
  tail call void @llvm.memset.p0.i64(ptr %p, i8 0, i64 4, i1 false)
  ret void
}

; A tail call may not touch this frame.
; expect: refuted (ub)
define void @src_tail_fill_of_local() {
  %a = alloca i32
  call void @llvm.memset.p0.i64(ptr %a, i8 0, i64 4, i1 false)
  ret void
}
define void @tgt_tail_fill_of_local() {
  %a = alloca i32
  tail call void @llvm.memset.p0.i64(ptr %a, i8 0, i64 4, i1 false)
  ret void
}
