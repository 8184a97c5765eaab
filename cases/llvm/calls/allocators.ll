; An allocator must be told what before tells it, and `operator new` may throw.

@progress = global i8 0
declare ptr @_Znam(i64)
declare void @_ZdaPv(ptr)
declare void @_ZdlPv(ptr)
declare void @_ZdaPvm(ptr, i64)
declare void @give_back(ptr allocptr, i64, i64) allockind("free") "alloc-family"="arena"
declare void @give_back_elsewhere(ptr allocptr, i64, i64) allockind("free") "alloc-family"="slab"
declare noalias ptr @carve(i32, i64) allockind("alloc,uninitialized") allocsize(1) "alloc-family"="arena"

; A handler sees the first store.
; expect: refuted (memory)
define ptr @src_store_before_new() {
  store i8 1, ptr @progress
  %p = call ptr @_Znam(i64 16)
  store i8 2, ptr @progress
  ret ptr %p
}
define ptr @tgt_store_before_new() {
  %p = call ptr @_Znam(i64 16)
  store i8 2, ptr @progress
  ret ptr %p
}

; expect: refuted (ub)
define ptr @src_new_in_a_nounwind_function() {
  %p = call ptr @_Znam(i64 16)
  ret ptr %p
}
define ptr @tgt_new_in_a_nounwind_function() nounwind {
  %p = call ptr @_Znam(i64 16)
  ret ptr %p
}

; expect: proved
define i8 @src_new_is_left_out(i8 %x) {
  %p = call ptr @_Znam(i64 1)
  store i8 %x, ptr %p
  %y = load i8, ptr %p
  call void @_ZdaPv(ptr %p)
  ret i8 %y
}
define i8 @tgt_new_is_left_out(i8 %x) {
  ret i8 %x
}

; expect: refuted (ub)
define void @src_array_deleted_as_one(ptr %p) {
  call void @_ZdaPv(ptr %p)
  ret void
}
define void @tgt_array_deleted_as_one(ptr %p) {
  call void @_ZdlPv(ptr %p)
  ret void
}

; expect: refuted (ub)
define void @src_other_family(ptr %p) {
  call void @give_back(ptr %p, i64 8, i64 8)
  ret void
}
define void @tgt_other_family(ptr %p) {
  call void @give_back_elsewhere(ptr %p, i64 8, i64 8)
  ret void
}

; expect: refuted (ub)
define void @src_other_alignment(ptr %p) {
  call void @give_back(ptr %p, i64 8, i64 8)
  ret void
}
define void @tgt_other_alignment(ptr %p) {
  call void @give_back(ptr %p, i64 8, i64 4)
  ret void
}

; expect: proved
define void @src_same_size(ptr %p, i64 noundef %n) {
  %size = mul i64 %n, 8
  call void @_ZdaPvm(ptr %p, i64 %size)
  ret void
}
define void @tgt_same_size(ptr %p, i64 noundef %n) {
  %size = shl i64 %n, 3
  call void @_ZdaPvm(ptr %p, i64 %size)
  ret void
}

; expect: refuted (ub)
define ptr @src_other_arena() {
  %p = call ptr @carve(i32 1, i64 8)
  ret ptr %p
}
define ptr @tgt_other_arena() {
  %p = call ptr @carve(i32 2, i64 8)
  ret ptr %p
}

; What after frees where before leaks is still freed by its own family.
; expect: proved
define void @src_leak_is_mended() {
  %p = call ptr @_Znam(i64 1)
  ret void
}
define void @tgt_leak_is_mended() {
  %p = call ptr @_Znam(i64 1)
  call void @_ZdaPv(ptr %p)
  ret void
}
