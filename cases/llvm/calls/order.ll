declare void @first()
declare void @second()
declare void @take(i8)
declare i8 @next()
declare void @finishes() nounwind willreturn

; The callee gets the same value.
; expect: proved
define void @src_same_argument(i8 noundef %x) {
  %y = add i8 %x, %x
  call void @take(i8 %y)
  ret void
}
define void @tgt_same_argument(i8 noundef %x) {
  %y = shl i8 %x, 1
  call void @take(i8 %y)
  ret void
}

; The callee gets another value.
; expect: refuted (value)
define void @src_other_argument(i8 noundef %x) {
  %y = add i8 %x, %x
  call void @take(i8 %y)
  ret void
}
define void @tgt_other_argument(i8 noundef %x) {
  call void @take(i8 %x)
  ret void
}

; Their order can be seen.
; expect: refuted (events)
define void @src_swaps_calls() {
  call void @first()
  call void @second()
  ret void
}
define void @tgt_swaps_calls() {
  call void @second()
  call void @first()
  ret void
}

; An unknown callee may do anything.
; expect: refuted (events)
define void @src_drops_call() {
  call void @first()
  call void @second()
  ret void
}
define void @tgt_drops_call() {
  call void @first()
  ret void
}

; Each call has its own result.
; expect: refuted
define i8 @src_reuses_result() {
  %a = call i8 @next()
  %b = call i8 @next()
  ret i8 %b
}
define i8 @tgt_reuses_result() {
  %a = call i8 @next()
  %b = call i8 @next()
  ret i8 %a
}

; Either way there is one call, with the same value.
; expect: proved
define void @src_merges_branches(i1 %c) {
  br i1 %c, label %yes, label %no
yes:
  call void @take(i8 1)
  ret void
no:
  call void @take(i8 0)
  ret void
}
define void @tgt_merges_branches(i1 %c) {
  %x = zext i1 %c to i8
  call void @take(i8 %x)
  ret void
}

; The call might never have come back.
; expect: refuted (ub)
define i8 @src_divides_before_call(i8 noundef %x) {
  call void @first()
  %q = udiv i8 1, %x
  ret i8 %q
}
define i8 @tgt_divides_before_call(i8 noundef %x) {
  %q = udiv i8 1, %x
  call void @first()
  ret i8 %q
}

; This call always comes back.
; expect: proved
define i8 @src_divides_before_finishing_call(i8 noundef %x) {
  call void @finishes()
  %q = udiv i8 1, %x
  ret i8 %q
}
define i8 @tgt_divides_before_finishing_call(i8 noundef %x) {
  %q = udiv i8 1, %x
  call void @finishes()
  ret i8 %q
}

; The callee may read the byte.
; expect: refuted (memory)
define void @src_sinks_store(ptr %p) {
  store i8 1, ptr %p
  call void @first()
  store i8 2, ptr %p
  ret void
}
define void @tgt_sinks_store(ptr %p) {
  call void @first()
  store i8 2, ptr %p
  ret void
}

; Both arms are the same function.
; expect: proved
define void @src_indirect_through_select(ptr %f, i1 %c) {
  %g = select i1 %c, ptr %f, ptr %f
  call void %g()
  ret void
}
define void @tgt_indirect_through_select(ptr %f, i1 %c) {
  call void %f()
  ret void
}

; The two pointers may differ.
; expect: refuted
define void @src_other_indirect_callee(ptr noundef %f, ptr noundef %g) {
  call void %f()
  ret void
}
define void @tgt_other_indirect_callee(ptr noundef %f, ptr noundef %g) {
  call void %g()
  ret void
}
