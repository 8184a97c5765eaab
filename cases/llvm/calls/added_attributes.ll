; After is not justified here, for a reason that is modelled too loosely to refute it.

declare ptr @malloc(i64)
declare ptr @_Znwm(i64)
declare ptr @memset(ptr, i32, i64)

; More of the address shows than whether it is null.
; expect: unknown (only in part)
define i1 @src_only_nullness(ptr %p, ptr %q) {
  %c = icmp eq ptr %p, %q
  ret i1 %c
}

define i1 @tgt_only_nullness(ptr captures(address_is_null) %p, ptr %q) {
  %c = icmp eq ptr %p, %q
  ret i1 %c
}

; Returning the pointer captures its address.
; expect: unknown (captures(provenance))
define ptr @src_returns_address(ptr %p) {
  ret ptr %p
}

define ptr @tgt_returns_address(ptr captures(provenance) %p) {
  ret ptr %p
}

; With memory(none), two calls could be merged into one allocation.
; expect: unknown (an allocator may break)
define ptr @src_malloc_memory_none() {
  %p = call ptr @malloc(i64 4)
  ret ptr %p
}

define ptr @tgt_malloc_memory_none() memory(none) {
  %p = call ptr @malloc(i64 4)
  ret ptr %p
}

; Operator new may throw.
; expect: refuted (ub)
define ptr @src_new_nounwind(i64 %n) {
  %p = call ptr @_Znwm(i64 %n)
  ret ptr %p
}

define ptr @tgt_new_nounwind(i64 %n) nounwind {
  %p = call ptr @_Znwm(i64 %n)
  ret ptr %p
}

; Here memset is an ordinary function.
; expect: unknown (this library function)
define void @src_no_builtin_memset(ptr %p) "no-builtin-memset" {
  %r = call ptr @memset(ptr %p, i32 0, i64 1)
  ret void
}

define void @tgt_no_builtin_memset(ptr %p) "no-builtin-memset" {
  store i8 0, ptr %p
  ret void
}
