; Flags and attributes of a pointer that follow from the accesses around it.

declare void @act()
declare void @take(ptr)

; The step ends just past the bytes that were read.
; expect: proved
define ptr @src_to_the_end(ptr %p) {
  %v = load i32, ptr %p, align 4
  call void @act()
  %r = getelementptr i8, ptr %p, i64 4
  ret ptr %r
}
define ptr @tgt_to_the_end(ptr %p) {
  %v = load i32, ptr %p, align 4
  call void @act()
  %r = getelementptr inbounds i8, ptr %p, i64 4
  ret ptr %r
}

; The load shows both.
; expect: proved
define void @src_aligned_and_not_null(ptr %p) {
  %v = load i32, ptr %p, align 4
  call void @take(ptr %p)
  ret void
}
define void @tgt_aligned_and_not_null(ptr %p) {
  %v = load i32, ptr %p, align 4
  call void @take(ptr noundef nonnull align 4 %p)
  ret void
}

; The object may have only four bytes.
; expect: refuted
define ptr @src_past_the_end(ptr %p) {
  %v = load i32, ptr %p, align 4
  call void @act()
  %r = getelementptr i8, ptr %p, i64 5
  ret ptr %r
}
define ptr @tgt_past_the_end(ptr %p) {
  %v = load i32, ptr %p, align 4
  call void @act()
  %r = getelementptr inbounds i8, ptr %p, i64 5
  ret ptr %r
}

; Only the far end is known to be in the object.
; expect: refuted
define ptr @src_from_outside(ptr %p) {
  %q = getelementptr i8, ptr %p, i64 8
  %v = load i8, ptr %q
  call void @act()
  %r = getelementptr i8, ptr %p, i64 8
  ret ptr %r
}
define ptr @tgt_from_outside(ptr %p) {
  %q = getelementptr i8, ptr %p, i64 8
  %v = load i8, ptr %q
  call void @act()
  %r = getelementptr inbounds i8, ptr %p, i64 8
  ret ptr %r
}

; The load shows only half of that alignment.
; expect: refuted
define void @src_aligned_further(ptr %p) {
  %v = load i32, ptr %p, align 4
  call void @take(ptr %p)
  ret void
}
define void @tgt_aligned_further(ptr %p) {
  %v = load i32, ptr %p, align 4
  call void @take(ptr noundef align 8 %p)
  ret void
}
