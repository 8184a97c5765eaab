declare ptr @malloc(i64)
declare ptr @calloc(i64, i64)
declare ptr @realloc(ptr, i64)
declare void @free(ptr)

; Nobody sees the block.
; expect: proved
define void @src_unused_block() {
  %p = call ptr @malloc(i64 8)
  call void @free(ptr %p)
  ret void
}
define void @tgt_unused_block() {
  ret void
}

; The caller may use all eight bytes.
; expect: refuted
define ptr @src_smaller_block() {
  %p = call ptr @malloc(i64 8)
  ret ptr %p
}
define ptr @tgt_smaller_block() {
  %p = call ptr @malloc(i64 4)
  ret ptr %p
}

; Zeros refine unwritten bytes.
; expect: proved
define ptr @src_malloc_to_calloc() {
  %p = call ptr @malloc(i64 8)
  ret ptr %p
}
define ptr @tgt_malloc_to_calloc() {
  %p = call ptr @calloc(i64 2, i64 4)
  ret ptr %p
}

; The caller expects zeros.
; expect: refuted (memory)
define ptr @src_calloc_to_malloc() {
  %p = call ptr @calloc(i64 2, i64 4)
  ret ptr %p
}
define ptr @tgt_calloc_to_malloc() {
  %p = call ptr @malloc(i64 8)
  ret ptr %p
}

; The block starts as zeros.
; expect: proved
define i8 @src_calloc_reads_zero() {
  %p = call ptr @calloc(i64 4, i64 1)
  %v = load i8, ptr %p
  call void @free(ptr %p)
  ret i8 %v
}
define i8 @tgt_calloc_reads_zero() {
  ret i8 0
}

; It does nothing.
; expect: proved
define void @src_free_of_null() {
  call void @free(ptr null)
  ret void
}
define void @tgt_free_of_null() {
  ret void
}

; The byte dies with its block.
; expect: proved
define void @src_store_before_free(ptr %p) {
  store i8 1, ptr %p
  call void @free(ptr %p)
  ret void
}
define void @tgt_store_before_free(ptr %p) {
  call void @free(ptr %p)
  ret void
}

; The load comes too late.
; expect: refuted (ub)
define i8 @src_use_after_free(ptr %p) {
  %v = load i8, ptr %p
  call void @free(ptr %p)
  ret i8 %v
}
define i8 @tgt_use_after_free(ptr %p) {
  call void @free(ptr %p)
  %v = load i8, ptr %p
  ret i8 %v
}

; The second call has no block to free.
; expect: refuted (ub)
define void @src_frees_twice(ptr %p) {
  call void @free(ptr %p)
  ret void
}
define void @tgt_frees_twice(ptr %p) {
  call void @free(ptr %p)
  call void @free(ptr %p)
  ret void
}

; With no old block it only allocates.
; expect: proved
define ptr @src_realloc_of_null() {
  %p = call ptr @realloc(ptr null, i64 8)
  ret ptr %p
}
define ptr @tgt_realloc_of_null() {
  %p = call ptr @malloc(i64 8)
  ret ptr %p
}

; The old byte moves to the new block.
; expect: proved
define i8 @src_realloc_keeps_contents() {
  %p = call ptr @malloc(i64 1)
  store i8 6, ptr %p
  %q = call ptr @realloc(ptr %p, i64 2)
  %v = load i8, ptr %q
  call void @free(ptr %q)
  ret i8 %v
}
define i8 @tgt_realloc_keeps_contents() {
  ret i8 6
}

; The old pointer is dead once the new one works.
; expect: refuted (ub)
define i8 @src_realloc_ends_old_block(ptr %p) {
  store i8 6, ptr %p
  %q = call ptr @realloc(ptr %p, i64 2)
  %v = load i8, ptr %q
  ret i8 %v
}
define i8 @tgt_realloc_ends_old_block(ptr %p) {
  store i8 6, ptr %p
  %q = call ptr @realloc(ptr %p, i64 2)
  %v = load i8, ptr %p
  ret i8 %v
}
