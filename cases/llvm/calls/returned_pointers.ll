declare ptr @get(ptr) memory(argmem: read) nounwind willreturn
declare ptr @step(ptr) memory(argmem: read) nounwind willreturn

; The callee may return the pointer that it finds in the slot, but what it can find is only approximated.
; expect: unknown (may not really have a pointer)
define i32 @src_reader_returns_stored_local() {
  %a = alloca i32
  %s = alloca ptr
  store ptr %a, ptr %s
  store i32 1, ptr %a
  %p = call ptr @get(ptr %s)
  store i32 2, ptr %p
  %v = load i32, ptr %a
  ret i32 %v
}

define i32 @tgt_reader_returns_stored_local() {
  %a = alloca i32
  %s = alloca ptr
  store ptr %a, ptr %s
  store i32 1, ptr %a
  %p = call ptr @get(ptr %s)
  store i32 2, ptr %p
  %v = load i32, ptr %a
  ret i32 1
}

; The callee may return the noalias argument from the slot, but what it can find is only approximated.
; expect: unknown (may not really have a pointer)
define i32 @src_reader_returns_stored_noalias(ptr noalias %p) {
  %s = alloca ptr
  store ptr %p, ptr %s
  store i32 1, ptr %p
  %q = call ptr @get(ptr %s)
  store i32 2, ptr %q
  %v = load i32, ptr %p
  ret i32 %v
}

define i32 @tgt_reader_returns_stored_noalias(ptr noalias %p) {
  %s = alloca ptr
  store ptr %p, ptr %s
  store i32 1, ptr %p
  %q = call ptr @get(ptr %s)
  store i32 2, ptr %q
  %v = load i32, ptr %p
  ret i32 1
}

; The callee may return its argument, and then the store is allowed.
; expect: refuted (memory)
define void @src_argmem_write_through_result(ptr noundef %p) memory(argmem: readwrite) {
  %r = call ptr @step(ptr %p)
  store i8 1, ptr %r
  ret void
}

define void @tgt_argmem_write_through_result(ptr noundef %p) memory(argmem: readwrite) {
  %r = call ptr @step(ptr %p)
  store i8 2, ptr %r
  ret void
}
