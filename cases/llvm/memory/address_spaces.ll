target datalayout = "e-p1:16:16"

; An index is cut to the pointer's 16 bits.
; expect: proved
define ptr addrspace(1) @src_narrow_index_wraps(ptr addrspace(1) %p) {
  %q = getelementptr i8, ptr addrspace(1) %p, i32 65536
  ret ptr addrspace(1) %q
}
define ptr addrspace(1) @tgt_narrow_index_wraps(ptr addrspace(1) %p) {
  ret ptr addrspace(1) %p
}

; The default space has 64 bits.
; expect: refuted
define ptr @src_wide_index_does_not(ptr %p) {
  %q = getelementptr i8, ptr %p, i32 65536
  ret ptr %q
}
define ptr @tgt_wide_index_does_not(ptr %p) {
  ret ptr %p
}

; In the default space nothing is at null.
; expect: proved
define i1 @src_accessed_is_not_null(ptr %p) {
  store i8 0, ptr %p
  %c = icmp eq ptr %p, null
  ret i1 %c
}
define i1 @tgt_accessed_is_not_null(ptr %p) {
  store i8 0, ptr %p
  %c = icmp eq ptr %p, null
  ret i1 false
}

; In another space null is an address like any other.
; expect: refuted (value)
define i1 @src_accessed_may_be_null(ptr addrspace(1) %p) {
  store i8 0, ptr addrspace(1) %p
  %c = icmp eq ptr addrspace(1) %p, null
  ret i1 %c
}
define i1 @tgt_accessed_may_be_null(ptr addrspace(1) %p) {
  store i8 0, ptr addrspace(1) %p
  %c = icmp eq ptr addrspace(1) %p, null
  ret i1 false
}
