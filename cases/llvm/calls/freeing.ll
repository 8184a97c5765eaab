declare void @note() nounwind willreturn memory(inaccessiblemem: readwrite)
declare void @show(ptr) nounwind willreturn memory(argmem: read)
declare void @fill(ptr) nounwind willreturn memory(argmem: readwrite)
declare void @any() nounwind willreturn
declare noalias ptr @malloc(i64)
@kept = global ptr null

; An allocator's state is hidden, so this callee might free it.
; expect: unknown (may free what it may not write)
define i8 @src_past_a_hidden_writer(ptr %p) {
  %v = load i8, ptr %p
  call void @note()
  ret i8 %v
}
define i8 @tgt_past_a_hidden_writer(ptr %p) {
  call void @note()
  %v = load i8, ptr %p
  ret i8 %v
}

; Reading an argument does not free it.
; expect: proved
define i8 @src_past_a_reader_of_it(ptr %p) {
  %v = load i8, ptr %p
  call void @show(ptr %p)
  ret i8 %v
}
define i8 @tgt_past_a_reader_of_it(ptr %p) {
  call void @show(ptr %p)
  %v = load i8, ptr %p
  ret i8 %v
}

; The callee gets at the stack object alone.
; expect: proved
define i8 @src_past_a_writer_of_another(ptr %p) {
  %a = alloca i8
  %v = load i8, ptr %p
  call void @fill(ptr %a)
  ret i8 %v
}
define i8 @tgt_past_a_writer_of_another(ptr %p) {
  %a = alloca i8
  call void @fill(ptr %a)
  %v = load i8, ptr %p
  ret i8 %v
}

; The callee may free its argument.
; expect: refuted (ub)
define void @src_after_a_writer_of_it(ptr %p) {
  store i8 0, ptr %p
  call void @fill(ptr %p)
  ret void
}
define void @tgt_after_a_writer_of_it(ptr %p) {
  store i8 0, ptr %p
  call void @fill(ptr %p)
  %v = load i8, ptr %p
  ret void
}

; The callee may free any shared object.
; expect: refuted (ub)
define void @src_after_any_callee(ptr %p) {
  store i8 0, ptr %p
  call void @any()
  ret void
}
define void @tgt_after_any_callee(ptr %p) {
  store i8 0, ptr %p
  call void @any()
  %v = load i8, ptr %p
  ret void
}

; The callee may free a block that has escaped.
; expect: refuted (ub)
define void @src_after_an_escape() {
  %p = call ptr @malloc(i64 1)
  store ptr %p, ptr @kept
  store i8 0, ptr %p
  call void @any()
  ret void
}
define void @tgt_after_an_escape() {
  %p = call ptr @malloc(i64 1)
  store ptr %p, ptr @kept
  store i8 0, ptr %p
  call void @any()
  %v = load i8, ptr %p
  ret void
}

; The callee may still free memory of its own.
; expect: refuted (ub)
define void @src_claims_nofree() {
  call void @note()
  ret void
}
define void @tgt_claims_nofree() nofree {
  call void @note()
  ret void
}

; With `nofree`, the load can sink.
; expect: proved
define i8 @src_past_a_hidden_keeper(ptr %p) {
  %v = load i8, ptr %p
  call void @note() nofree
  ret i8 %v
}
define i8 @tgt_past_a_hidden_keeper(ptr %p) {
  call void @note() nofree
  %v = load i8, ptr %p
  ret i8 %v
}

; The callee may free it through another pointer.
; expect: refuted (ub)
define i8 @src_readonly_argument(ptr readonly %p) {
  %a = load i8, ptr %p
  call void @any()
  ret i8 %a
}
define i8 @tgt_readonly_argument(ptr readonly %p) {
  %a = load i8, ptr %p
  call void @any()
  %b = load i8, ptr %p
  ret i8 %a
}
