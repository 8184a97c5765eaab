declare void @fill(ptr initializes((0, 1)))
declare i32 @personality(...)

; A volatile store to a byte that is not yet initialised is UB.
; expect: unknown (initializes)
define void @src_volatile_store(ptr %p) {
  store volatile i8 1, ptr %p
  ret void
}
define void @tgt_volatile_store(ptr initializes((0, 1)) %p) {
  store volatile i8 1, ptr %p
  ret void
}

; So is an atomic one.
; expect: unknown (initializes)
define void @src_unordered_store(ptr %p) {
  store atomic i8 1, ptr %p unordered, align 1
  ret void
}
define void @tgt_unordered_store(ptr initializes((0, 1)) %p) {
  store atomic i8 1, ptr %p unordered, align 1
  ret void
}

; @fill may unwind before it writes, and then the 7 is read.
; expect: unknown (initializes)
define i8 @src_callee_unwinds() personality ptr @personality {
  %p = alloca i8
  store i8 7, ptr %p
  invoke void @fill(ptr %p) to label %ok unwind label %pad
ok:
  ret i8 0
pad:
  %e = landingpad { ptr, i32 } cleanup
  %v = load i8, ptr %p
  ret i8 %v
}
define i8 @tgt_callee_unwinds() personality ptr @personality {
  %p = alloca i8
  invoke void @fill(ptr %p) to label %ok unwind label %pad
ok:
  ret i8 0
pad:
  %e = landingpad { ptr, i32 } cleanup
  %v = load i8, ptr %p
  ret i8 %v
}

; The same, where it is the caller that sees the 7.
; expect: unknown (initializes)
define void @src_unwinds_to_caller(ptr %p) {
  store i8 7, ptr %p
  call void @fill(ptr %p)
  ret void
}
define void @tgt_unwinds_to_caller(ptr %p) {
  call void @fill(ptr %p)
  ret void
}

; A byte that is never written is undef at the return, not poison.
; expect: unknown (initializes)
define void @src_unwritten_is_not_poison(ptr writable dereferenceable(2) initializes((0, 2)) %p) {
  store i8 0, ptr %p
  ret void
}
define void @tgt_unwritten_is_not_poison(ptr writable dereferenceable(2) initializes((0, 2)) %p) {
  store i8 0, ptr %p
  %q = getelementptr i8, ptr %p, i64 1
  store i8 poison, ptr %q
  ret void
}

; So a store of undef may go.
; expect: unknown (initializes)
define void @src_unwritten_is_undef(ptr initializes((0, 1)) %p) {
  store i8 undef, ptr %p
  ret void
}
define void @tgt_unwritten_is_undef(ptr initializes((0, 1)) %p) {
  ret void
}

; A pointer from memory is not based on %p, so it reads the old byte.
; expect: refuted
define i8 @src_loaded_pointer(ptr initializes((0, 1)) %p) {
  %s = getelementptr i8, ptr %p, i64 8
  %q = load ptr, ptr %s
  %c = icmp eq ptr %p, %q
  br i1 %c, label %same, label %other
same:
  %v = load i8, ptr %q
  store i8 0, ptr %p
  ret i8 %v
other:
  store i8 0, ptr %p
  ret i8 0
}
define i8 @tgt_loaded_pointer(ptr initializes((0, 1)) %p) {
  store i8 0, ptr %p
  ret i8 0
}
