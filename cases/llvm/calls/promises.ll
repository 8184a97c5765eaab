@slot = global ptr null
declare void @work()
declare void @free(ptr)

; It only reads, and only through its argument.
; expect: proved
define i8 @src_infers_reading(ptr %p) {
  %v = load i8, ptr %p
  ret i8 %v
}
define i8 @tgt_infers_reading(ptr readonly captures(none) %p) memory(argmem: read) nofree nosync nounwind willreturn {
  %v = load i8, ptr %p
  ret i8 %v
}

; It reads.
; expect: refuted (ub)
define i8 @src_claims_no_memory(ptr %p) {
  %v = load i8, ptr %p
  ret i8 %v
}
define i8 @tgt_claims_no_memory(ptr %p) memory(none) {
  %v = load i8, ptr %p
  ret i8 %v
}

; The caller cannot see a local.
; expect: proved
define void @src_locals_do_not_count() {
  %a = alloca i8
  store i8 1, ptr %a
  ret void
}
define void @tgt_locals_do_not_count() memory(none) {
  %a = alloca i8
  store i8 1, ptr %a
  ret void
}

; It writes through the argument.
; expect: refuted (ub)
define void @src_claims_readonly(ptr %p) {
  store i8 1, ptr %p
  ret void
}
define void @tgt_claims_readonly(ptr readonly %p) {
  store i8 1, ptr %p
  ret void
}

; The byte is written before anything reads it.
; expect: proved
define void @src_infers_initializes(ptr %p) {
  store i8 1, ptr %p
  ret void
}
define void @tgt_infers_initializes(ptr initializes((0, 1)) %p) {
  store i8 1, ptr %p
  ret void
}

; The second byte is never written.
; expect: unknown (initializes)
define void @src_claims_initializes(ptr %p) {
  store i8 1, ptr %p
  ret void
}
define void @tgt_claims_initializes(ptr initializes((0, 2)) %p) {
  store i8 1, ptr %p
  ret void
}

; It writes a global.
; expect: refuted (ub)
define void @src_claims_argument_memory(ptr %p) {
  store ptr %p, ptr @slot
  ret void
}
define void @tgt_claims_argument_memory(ptr %p) memory(argmem: readwrite) {
  store ptr %p, ptr @slot
  ret void
}

; The global keeps the pointer.
; expect: refuted (ub)
define void @src_claims_no_capture(ptr %p) {
  store ptr %p, ptr @slot
  ret void
}
define void @tgt_claims_no_capture(ptr captures(none) %p) {
  store ptr %p, ptr @slot
  ret void
}

; It frees the caller's block.
; expect: refuted (ub)
define void @src_claims_nofree(ptr %p) {
  call void @free(ptr %p)
  ret void
}
define void @tgt_claims_nofree(ptr %p) nofree {
  call void @free(ptr %p)
  ret void
}

; The callee may run forever.
; expect: refuted (ub)
define void @src_claims_willreturn() {
  call void @work()
  ret void
}
define void @tgt_claims_willreturn() willreturn {
  call void @work()
  ret void
}

; The callee may come back.
; expect: refuted (ub)
define void @src_claims_noreturn() {
  call void @work()
  ret void
}
define void @tgt_claims_noreturn() noreturn {
  call void @work()
  ret void
}

; No path returns.
; expect: proved
define void @src_infers_noreturn() {
  call void @work()
  unreachable
}
define void @tgt_infers_noreturn() noreturn {
  call void @work()
  unreachable
}
