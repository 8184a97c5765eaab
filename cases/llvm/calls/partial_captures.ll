; `captures(address_is_null)` and `captures(address, read_provenance)`.

declare void @shares(ptr readonly captures(address, read_provenance))
declare void @takes(ptr)
declare void @act()

; expect: proved
define i1 @src_null_test(ptr %p) {
  call void @act()
  %c = icmp eq ptr %p, null
  ret i1 %c
}
define i1 @tgt_null_test(ptr captures(address_is_null) %p) {
  call void @act()
  %c = icmp eq ptr %p, null
  ret i1 %c
}

; expect: unknown (only in part)
define i1 @src_other_test(ptr %p, ptr %q) {
  call void @act()
  %c = icmp eq ptr %p, %q
  ret i1 %c
}
define i1 @tgt_other_test(ptr captures(address_is_null) %p, ptr %q) {
  call void @act()
  %c = icmp eq ptr %p, %q
  ret i1 %c
}

; expect: unknown (only in part)
define i1 @src_moved_null_test(ptr %p, i64 %n) {
  call void @act()
  %q = getelementptr i8, ptr %p, i64 %n
  %c = icmp eq ptr %q, null
  ret i1 %c
}
define i1 @tgt_moved_null_test(ptr captures(address_is_null) %p, i64 %n) {
  call void @act()
  %q = getelementptr i8, ptr %p, i64 %n
  %c = icmp eq ptr %q, null
  ret i1 %c
}

; expect: proved
define void @src_shared(ptr %p) {
  call void @shares(ptr %p)
  call void @act()
  ret void
}
define void @tgt_shared(ptr readonly captures(address, read_provenance) %p) {
  call void @shares(ptr %p)
  call void @act()
  ret void
}

; expect: unknown (only in part)
define void @src_given_away(ptr %p) {
  call void @takes(ptr %p)
  ret void
}
define void @tgt_given_away(ptr captures(address, read_provenance) %p) {
  call void @takes(ptr %p)
  ret void
}

; expect: unknown (only in part)
define void @src_stored(ptr %p, ptr %q) {
  store ptr %p, ptr %q
  ret void
}
define void @tgt_stored(ptr captures(address, read_provenance) %p, ptr %q) {
  store ptr %p, ptr %q
  ret void
}

; expect: refuted (ub)
define void @src_claimed_of_callee(ptr %p) {
  call void @takes(ptr %p)
  ret void
}
define void @tgt_claimed_of_callee(ptr %p) {
  call void @takes(ptr captures(address, read_provenance) %p)
  ret void
}

; expect: proved
define void @src_weakened(ptr %p) {
  call void @takes(ptr captures(none) %p)
  ret void
}
define void @tgt_weakened(ptr %p) {
  call void @takes(ptr captures(address_is_null) %p)
  ret void
}
