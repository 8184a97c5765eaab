declare void @fill(ptr) nounwind willreturn memory(argmem: readwrite)
declare void @set(ptr) nounwind willreturn memory(argmem: write)
declare void @spin(ptr) nounwind memory(argmem: readwrite)
declare void @any(ptr)

; Nothing reads what the callee writes.
; expect: proved
define void @src_dead_writer() {
  %a = alloca i32
  call void @fill(ptr %a)
  ret void
}
define void @tgt_dead_writer() {
  %a = alloca i32
  ret void
}

; The promises of one call count, though another call of the function lacks them.
; expect: proved
define void @src_promised_at_the_call(ptr %p) {
  %a = alloca i32
  call void @any(ptr %p)
  call void @any(ptr captures(none) %a) nounwind willreturn memory(argmem: readwrite)
  ret void
}
define void @tgt_promised_at_the_call(ptr %p) {
  %a = alloca i32
  call void @any(ptr %p)
  ret void
}

; The caller sees what the callee writes.
; expect: unknown (limited effects)
define void @src_live_writer(ptr %p) {
  call void @fill(ptr %p)
  ret void
}
define void @tgt_live_writer(ptr %p) {
  ret void
}

; The callee need not overwrite the stored value.
; expect: refuted
define void @src_store_before_writer(ptr %p) {
  store i8 1, ptr %p
  call void @set(ptr %p)
  ret void
}
define void @tgt_store_before_writer(ptr %p) {
  call void @set(ptr %p)
  ret void
}

; The same, where the dropped call leaves the first attempt in doubt.
; expect: unknown (limited effects)
define void @src_store_before_writer_and_dead_one(ptr %p) {
  %a = alloca i32
  call void @fill(ptr %a)
  store i8 1, ptr %p
  call void @set(ptr %p)
  ret void
}
define void @tgt_store_before_writer_and_dead_one(ptr %p) {
  %a = alloca i32
  call void @set(ptr %p)
  ret void
}

; The second call reads what the first wrote.
; expect: unknown (limited effects)
define void @src_writer_twice(ptr %p) {
  call void @fill(ptr %p)
  call void @fill(ptr %p)
  ret void
}
define void @tgt_writer_twice(ptr %p) {
  call void @fill(ptr %p)
  ret void
}

; The callee may never return.
; expect: refuted (events)
define void @src_endless_writer() {
  %a = alloca i32
  call void @spin(ptr %a)
  ret void
}
define void @tgt_endless_writer() {
  %a = alloca i32
  ret void
}

; The function itself reads what the callee writes.
; expect: unknown (limited effects)
define i8 @src_read_afterwards() {
  %a = alloca i8
  store i8 1, ptr %a
  call void @set(ptr %a)
  %v = load i8, ptr %a
  ret i8 %v
}
define i8 @tgt_read_afterwards() {
  ret i8 1
}

; A later callee reads it.
; expect: unknown (limited effects)
define void @src_seen_by_later_call() {
  %a = alloca i8
  store i8 1, ptr %a
  call void @set(ptr %a)
  call void @any(ptr %a)
  ret void
}
define void @tgt_seen_by_later_call() {
  %a = alloca i8
  store i8 1, ptr %a
  call void @any(ptr %a)
  ret void
}

; After writes what the caller sees.
; expect: unknown (limited effects)
define void @src_added_writer(ptr %p) {
  call void @set(ptr %p)
  ret void
}
define void @tgt_added_writer(ptr %p) {
  call void @set(ptr %p)
  call void @fill(ptr %p)
  ret void
}

; The arguments may overlap.
; expect: unknown (limited effects)
define void @src_swapped_writers(ptr %p, ptr %q) {
  call void @set(ptr %p)
  call void @set(ptr %q)
  ret void
}
define void @tgt_swapped_writers(ptr %p, ptr %q) {
  call void @set(ptr %q)
  call void @set(ptr %p)
  ret void
}

; Two locals do not.
; expect: proved
define i8 @src_swapped_on_locals() {
  %a = alloca i8
  %b = alloca i8
  store i8 0, ptr %a
  store i8 0, ptr %b
  call void @set(ptr captures(none) %a)
  call void @set(ptr captures(none) %b)
  %v = load i8, ptr %a
  ret i8 %v
}
define i8 @tgt_swapped_on_locals() {
  %a = alloca i8
  %b = alloca i8
  store i8 0, ptr %a
  store i8 0, ptr %b
  call void @set(ptr captures(none) %b)
  call void @set(ptr captures(none) %a)
  %v = load i8, ptr %a
  ret i8 %v
}

; Dropping the first call must not make the second one act otherwise.
; expect: proved
define i8 @src_dead_writer_before_call(ptr %p) {
  %a = alloca i32
  call void @fill(ptr captures(none) %a)
  call void @any(ptr %p)
  %v = load i8, ptr %p
  ret i8 %v
}
define i8 @tgt_dead_writer_before_call(ptr %p) {
  call void @any(ptr %p)
  %v = load i8, ptr %p
  ret i8 %v
}
