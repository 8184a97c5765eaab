declare void @llvm.memcpy.p0.p0.i64(ptr, ptr, i64, i1)
declare void @llvm.memmove.p0.p0.i64(ptr, ptr, i64, i1)
declare <1 x i8> @llvm.masked.load.v1i8.p0(ptr, i32, <1 x i1>, <1 x i8>)
declare void @llvm.prefetch.p0(ptr, i32, i32, i32)
declare i8 @llvm.umax.i8(i8, i8)
declare void @llvm.trap()
declare ptr @memcpy(ptr, ptr, i64)
declare ptr @memchr(ptr, i32, i64)
declare i32 @memcmp(ptr, ptr, i64)
declare i64 @strlen(ptr)
declare void @free(ptr)
declare void @once() norecurse
declare void @barrier() convergent memory(none)

; A copy does keep these.
; expect: proved
define void @src_true_of_a_copy(ptr %p, ptr %q) {
  call void @llvm.memcpy.p0.p0.i64(ptr %p, ptr %q, i64 4, i1 false)
  ret void
}
define void @tgt_true_of_a_copy(ptr %p, ptr %q) {
  call void @llvm.memcpy.p0.p0.i64(ptr writeonly captures(none) %p, ptr readonly %q, i64 4, i1 false) nounwind willreturn
  ret void
}

; A copy writes its first argument.
; expect: unknown (there is a mismatch)
define void @src_readonly_destination(ptr %p, ptr %q) {
  call void @llvm.memcpy.p0.p0.i64(ptr %p, ptr %q, i64 4, i1 false)
  ret void
}
define void @tgt_readonly_destination(ptr %p, ptr %q) {
  call void @llvm.memcpy.p0.p0.i64(ptr readonly %p, ptr %q, i64 4, i1 false)
  ret void
}

; A copy accesses memory.
; expect: unknown (there is a mismatch)
define void @src_copy_without_memory(ptr %p, ptr %q) {
  call void @llvm.memcpy.p0.p0.i64(ptr %p, ptr %q, i64 4, i1 false)
  ret void
}
define void @tgt_copy_without_memory(ptr %p, ptr %q) {
  call void @llvm.memcpy.p0.p0.i64(ptr %p, ptr %q, i64 4, i1 false) memory(none)
  ret void
}

; The arguments of a move may overlap.
; expect: unknown (there is a mismatch)
define void @src_unaliased_move(ptr %p, ptr %q) {
  call void @llvm.memmove.p0.p0.i64(ptr %p, ptr %q, i64 4, i1 false)
  ret void
}
define void @tgt_unaliased_move(ptr %p, ptr %q) {
  call void @llvm.memmove.p0.p0.i64(ptr noalias %p, ptr %q, i64 4, i1 false)
  ret void
}

; `memcpy` returns its first argument.
; expect: unknown (there is a mismatch)
define ptr @src_uncaptured_destination(ptr %p, ptr %q) {
  %r = call ptr @memcpy(ptr %p, ptr %q, i64 4)
  ret ptr %r
}
define ptr @tgt_uncaptured_destination(ptr %p, ptr %q) {
  %r = call ptr @memcpy(ptr captures(none) %p, ptr %q, i64 4)
  ret ptr %r
}

; `memchr` returns a pointer into its argument.
; expect: unknown (there is a mismatch)
define ptr @src_uncaptured_haystack(ptr %p) {
  %r = call ptr @memchr(ptr %p, i32 0, i64 2)
  ret ptr %r
}
define ptr @tgt_uncaptured_haystack(ptr %p) {
  %r = call ptr @memchr(ptr captures(none) %p, i32 0, i64 2)
  ret ptr %r
}

; `memcmp` reads.
; expect: unknown (there is a mismatch)
define i32 @src_comparison_without_memory(ptr %p, ptr %q) {
  %r = call i32 @memcmp(ptr %p, ptr %q, i64 2)
  ret i32 %r
}
define i32 @tgt_comparison_without_memory(ptr %p, ptr %q) {
  %r = call i32 @memcmp(ptr %p, ptr %q, i64 2) memory(none)
  ret i32 %r
}

; A `tail` call may not read the stack.
; expect: refuted (ub)
define i64 @src_tail_scan(i8 %c) {
  %p = alloca [2 x i8]
  store i16 65, ptr %p, align 1
  store i8 %c, ptr %p
  %r = call i64 @strlen(ptr %p)
  ret i64 %r
}
define i64 @tgt_tail_scan(i8 %c) {
  %p = alloca [2 x i8]
  store i16 65, ptr %p, align 1
  store i8 %c, ptr %p
  %r = tail call i64 @strlen(ptr %p)
  ret i64 %r
}

; `free` frees.
; expect: unknown (there is a mismatch)
define void @src_free_that_does_not(ptr %p) {
  call void @free(ptr %p)
  ret void
}
define void @tgt_free_that_does_not(ptr %p) {
  call void @free(ptr %p) nofree
  ret void
}

; A trap does not come back.
; expect: unknown (there is a mismatch)
define void @src_trap_that_returns() {
  call void @llvm.trap()
  unreachable
}
define void @tgt_trap_that_returns() {
  call void @llvm.trap() willreturn
  unreachable
}

; The greater one may be %b.
; expect: refuted (ub)
define i8 @src_returned_operand(i8 %a, i8 %b) {
  %r = call i8 @llvm.umax.i8(i8 %a, i8 %b)
  ret i8 %r
}
define i8 @tgt_returned_operand(i8 %a, i8 %b) {
  %r = call i8 @llvm.umax.i8(i8 returned %a, i8 %b)
  ret i8 %r
}

; A prefetch may be of any address.
; expect: refuted (ub)
define void @src_prefetch_of_anything(ptr %p) {
  call void @llvm.prefetch.p0(ptr %p, i32 0, i32 0, i32 1)
  ret void
}
define void @tgt_prefetch_of_anything(ptr %p) {
  call void @llvm.prefetch.p0(ptr dereferenceable(8) %p, i32 0, i32 0, i32 1)
  ret void
}

; The lane has just been written.
; expect: unknown (there is a mismatch)
define <1 x i8> @src_invariant_lanes(ptr %p) {
  store i8 1, ptr %p
  %v = call <1 x i8> @llvm.masked.load.v1i8.p0(ptr %p, i32 1, <1 x i1> <i1 true>, <1 x i8> poison)
  ret <1 x i8> %v
}
define <1 x i8> @tgt_invariant_lanes(ptr %p) {
  store i8 1, ptr %p
  %v = call <1 x i8> @llvm.masked.load.v1i8.p0(ptr %p, i32 1, <1 x i1> <i1 true>, <1 x i8> poison), !invariant.load !{}
  ret <1 x i8> %v
}

; A function that does not recurse may still call back.
; expect: unknown (nocallback)
define void @src_no_callback() {
  call void @once()
  ret void
}
define void @tgt_no_callback() {
  call void @once() nocallback
  ret void
}

; A convergent callee may synchronise without memory.
; expect: refuted (ub)
define void @src_no_synchronisation() {
  call void @barrier()
  ret void
}
define void @tgt_no_synchronisation() nosync {
  call void @barrier()
  ret void
}
