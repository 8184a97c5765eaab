; Promises that say more than the graph's own attributes can.

declare void @anything()
declare void @allocating() memory(inaccessiblemem: readwrite)
declare void @look(ptr captures(address))

; expect: unknown (inaccessiblemem)
define void @src_denies_inaccessible() {
  call void @anything()
  ret void
}
define void @tgt_denies_inaccessible() memory(readwrite, inaccessiblemem: none) {
  call void @anything()
  ret void
}

; expect: proved
define void @src_keeps_off_inaccessible(ptr %p) {
  store i8 0, ptr %p
  ret void
}
define void @tgt_keeps_off_inaccessible(ptr %p) memory(readwrite, inaccessiblemem: none) {
  store i8 0, ptr %p
  ret void
}

; expect: unknown (inaccessiblemem)
define void @src_volatile_is_inaccessible(ptr %p) {
  store volatile i8 0, ptr %p
  ret void
}
define void @tgt_volatile_is_inaccessible(ptr %p) memory(readwrite, inaccessiblemem: none) {
  store volatile i8 0, ptr %p
  ret void
}

; expect: proved
define void @src_keeps_off_target() {
  call void @allocating()
  ret void
}
define void @tgt_keeps_off_target() memory(inaccessiblemem: readwrite) {
  call void @allocating()
  ret void
}

; expect: unknown (target_mem0)
define void @src_denies_target() {
  call void @anything()
  ret void
}
define void @tgt_denies_target() memory(readwrite, target_mem0: none) {
  call void @anything()
  ret void
}

; The pointer may be that of `errno`.
; expect: unknown (errnomem)
define void @src_denies_errno(ptr %p) {
  %q = load ptr, ptr %p
  store i32 0, ptr %q
  ret void
}
define void @tgt_denies_errno(ptr %p) memory(readwrite, errnomem: none) {
  %q = load ptr, ptr %p
  store i32 0, ptr %q
  ret void
}

; expect: unknown (inaccessiblemem)
define void @src_call_denies_inaccessible() {
  call void @anything()
  ret void
}
define void @tgt_call_denies_inaccessible() {
  call void @anything() memory(readwrite, inaccessiblemem: none)
  ret void
}

; expect: unknown (inside an argument)
define i8 @src_field_is_no_argmem({ ptr, i8 } noundef %s) {
  %p = extractvalue { ptr, i8 } %s, 0
  %v = load i8, ptr %p
  ret i8 %v
}
define i8 @tgt_field_is_no_argmem({ ptr, i8 } noundef %s) memory(argmem: read) {
  %p = extractvalue { ptr, i8 } %s, 0
  %v = load i8, ptr %p
  ret i8 %v
}

; expect: unknown (lets out the address)
define i64 @src_address_for_poison(ptr captures(none) %p) {
  ret i64 poison
}
define i64 @tgt_address_for_poison(ptr captures(none) %p) {
  %a = ptrtoint ptr %p to i64
  ret i64 %a
}

; expect: unknown (lets out the address)
define i1 @src_comparison_for_poison(ptr captures(none) %p, ptr %q) {
  ret i1 poison
}
define i1 @tgt_comparison_for_poison(ptr captures(none) %p, ptr %q) {
  %c = icmp ult ptr %p, %q
  ret i1 %c
}

; expect: unknown (lets out the address)
define void @src_argument_for_poison(ptr captures(none) %p) {
  call void @look(ptr poison)
  ret void
}
define void @tgt_argument_for_poison(ptr captures(none) %p) {
  call void @look(ptr %p)
  ret void
}

; expect: proved
define i64 @src_distance_for_poison(ptr captures(none) %p, i64 %n) {
  ret i64 poison
}
define i64 @tgt_distance_for_poison(ptr captures(none) %p, i64 %n) {
  %q = getelementptr i8, ptr %p, i64 %n
  %a = ptrtoint ptr %p to i64
  %b = ptrtoint ptr %q to i64
  %d = sub i64 %b, %a
  ret i64 %d
}

declare ptr @gives_address(ptr captures(ret: address))

; expect: unknown (ret: address)
define ptr @src_address_comes_back(ptr %p) {
  %r = call ptr @gives_address(ptr %p)
  ret ptr %r
}
define ptr @tgt_address_comes_back(ptr captures(none) %p) {
  %r = call ptr @gives_address(ptr %p)
  ret ptr %r
}
