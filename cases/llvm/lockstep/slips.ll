; Wrong rewrites that look right to a prover that passes over what is the same on both sides.

@shared = global ptr null
declare void @f()
declare void @use(i32)
declare void @fill(ptr)
declare void @peek(ptr captures(none))
declare i32 @get()
declare void @llvm.memset.p0.i64(ptr, i8, i64, i1)
declare void @llvm.experimental.noalias.scope.decl(metadata)
declare ptr @llvm.stacksave.p0()
declare void @llvm.stackrestore.p0(ptr)
declare void @free(ptr allocptr) allockind("free") "alloc-family"="malloc"
declare i32 @flags() memory(inaccessiblemem: read) nounwind willreturn
declare float @llvm.experimental.constrained.fdiv.f32(float, float, metadata, metadata)

; Both ways of the inverted branch go to one block, which says nothing about the condition.
; expect: refuted (value)
define i32 @src_inverted_branch(i1 %c) {
entry:
  call void @f()
  br i1 %c, label %a, label %a
a:
  ret i32 1
}
define i32 @tgt_inverted_branch(i1 %c) {
entry:
  call void @f()
  %n = xor i1 %c, true
  br i1 %n, label %a, label %a
a:
  ret i32 2
}

; Address 0 is valid here, so the store breaks memory(none).
; expect: refuted
define void @src_store_to_null() null_pointer_is_valid {
entry:
  store i32 1, ptr null
  ret void
}
define void @tgt_store_to_null() null_pointer_is_valid memory(none) {
entry:
  store i32 1, ptr null
  ret void
}

; The argument is dereferenceable only until the function frees it.
; expect: refuted (ub)
define void @src_load_after_free(ptr dereferenceable(4) %p) {
entry:
  call void @free(ptr %p)
  ret void
}
define void @tgt_load_after_free(ptr dereferenceable(4) %p) {
entry:
  call void @free(ptr %p)
  %v = load i8, ptr %p
  ret void
}

; The store comes into the instance of the scope in which the load rules it out.
; expect: refuted
define i32 @src_into_a_scope() {
entry:
  %a = alloca [2 x i32]
  store i32 1, ptr %a, !alias.scope !8
  call void @llvm.experimental.noalias.scope.decl(metadata !8)
  %v = load i32, ptr %a, !noalias !8
  %b = getelementptr i8, ptr %a, i64 4
  store i32 0, ptr %b
  ret i32 %v
}
define i32 @tgt_into_a_scope() {
entry:
  %a = alloca [2 x i32]
  call void @llvm.experimental.noalias.scope.decl(metadata !8)
  store i32 1, ptr %a, !alias.scope !8
  %v = load i32, ptr %a, !noalias !8
  %b = getelementptr i8, ptr %a, i64 4
  store i32 0, ptr %b
  ret i32 %v
}

; Storing poison captures nothing, and storing the pointer does.
; expect: refuted
define void @src_captured_for_poison(ptr captures(none) %p, i1 %c) {
entry:
  %s = select i1 %c, ptr poison, ptr %p
  store ptr %s, ptr @shared
  ret void
}
define void @tgt_captured_for_poison(ptr captures(none) %p, i1 %c) {
entry:
  store ptr %p, ptr @shared
  ret void
}

; The store captures the pointer, though it is overwritten.
; expect: refuted
define void @src_captured_briefly(ptr captures(none) %p) {
entry:
  store ptr null, ptr @shared
  ret void
}
define void @tgt_captured_briefly(ptr captures(none) %p) {
entry:
  store ptr %p, ptr @shared
  store ptr null, ptr @shared
  ret void
}

; The second store writes no byte, so it hides nothing.
; expect: refuted (memory)
define void @src_empty_aggregate(ptr %p, {{}} %x, {{}} %y) {
entry:
  store i32 1, ptr %p
  store {{}} %x, ptr %p
  ret void
}
define void @tgt_empty_aggregate(ptr %p, {{}} %x, {{}} %y) {
entry:
  store i32 2, ptr %p
  store {{}} %y, ptr %p
  ret void
}

; The flags are read after the division that raises them.
; expect: unknown
define i32 @src_flags_read_late(float %x, float %y) strictfp {
entry:
  %r = call i32 @flags() strictfp
  %d = call float @llvm.experimental.constrained.fdiv.f32(float %x, float %y, metadata !"round.dynamic", metadata !"fpexcept.strict") strictfp
  ret i32 %r
}
define i32 @tgt_flags_read_late(float %x, float %y) strictfp {
entry:
  %d = call float @llvm.experimental.constrained.fdiv.f32(float %x, float %y, metadata !"round.dynamic", metadata !"fpexcept.strict") strictfp
  %r = call i32 @flags() strictfp
  ret i32 %r
}

; The variable is gone once the stack is restored, so it is no mere value.
; expect: refuted (ub)
define i32 @src_popped_variable() {
entry:
  %s = call ptr @llvm.stacksave.p0()
  call void @llvm.stackrestore.p0(ptr %s)
  ret i32 1
}
define i32 @tgt_popped_variable() {
entry:
  %s = call ptr @llvm.stacksave.p0()
  %a = alloca i32
  call void @llvm.stackrestore.p0(ptr %s)
  store i32 1, ptr %a
  %v = load i32, ptr %a
  ret i32 %v
}

; A tag that only after has cannot hide a store of before.
; expect: refuted (value)
define i32 @src_new_tag_on_a_load(i64 noundef %i) {
entry:
  %a = alloca [4 x i32]
  call void @llvm.memset.p0.i64(ptr %a, i8 1, i64 16, i1 false)
  %p = getelementptr i32, ptr %a, i64 %i
  store i32 5, ptr %p, !tbaa !4
  %v = load i32, ptr %a
  ret i32 %v
}
define i32 @tgt_new_tag_on_a_load(i64 noundef %i) {
entry:
  %a = alloca [4 x i32]
  call void @llvm.memset.p0.i64(ptr %a, i8 1, i64 16, i1 false)
  %p = getelementptr i32, ptr %a, i64 %i
  %v = load i32, ptr %a, !tbaa !5
  ret i32 %v
}

; Nor can a tag of before hide a store that only after has.
; expect: refuted (value)
define i32 @src_new_tagged_store(i64 noundef %i) {
entry:
  %a = alloca [4 x i32]
  call void @llvm.memset.p0.i64(ptr %a, i8 1, i64 16, i1 false)
  %p = getelementptr i32, ptr %a, i64 %i
  %v = load i32, ptr %p, !tbaa !4
  ret i32 %v
}
define i32 @tgt_new_tagged_store(i64 noundef %i) {
entry:
  %a = alloca [4 x i32]
  call void @llvm.memset.p0.i64(ptr %a, i8 1, i64 16, i1 false)
  %p = getelementptr i32, ptr %a, i64 %i
  store i32 5, ptr %a, !tbaa !5
  %v = load i32, ptr %p
  ret i32 %v
}

; One access may rule out its own scope, but two may not rule out each other.
; expect: refuted
define i32 @src_one_access_for_two(ptr %p) {
entry:
  store i32 1, ptr %p, !alias.scope !8, !noalias !8
  ret i32 1
}
define i32 @tgt_one_access_for_two(ptr %p) {
entry:
  store i32 1, ptr %p, !alias.scope !8
  %v = load i32, ptr %p, !noalias !8
  ret i32 %v
}

; Once the object has escaped, the call may write it.
; expect: refuted
define i32 @src_escaped_briefly() {
entry:
  %a = alloca i32
  store i32 1, ptr %a
  store ptr null, ptr @shared
  call void @f()
  %v = load i32, ptr %a
  ret i32 %v
}
define i32 @tgt_escaped_briefly() {
entry:
  %a = alloca i32
  store i32 1, ptr %a
  store ptr %a, ptr @shared
  store ptr null, ptr @shared
  call void @f()
  %v = load i32, ptr %a
  ret i32 %v
}

; The callee may write what is loaded.
; expect: refuted (value)
define i32 @src_load_across_a_call(ptr %p) {
entry:
  store i32 7, ptr %p
  call void @f()
  %v = load i32, ptr %p
  ret i32 %v
}
define i32 @tgt_load_across_a_call(ptr %p) {
entry:
  store i32 7, ptr %p
  call void @f()
  ret i32 7
}

; The division is made where the divisor has not been tested.
; expect: refuted (ub)
define void @src_hoisted_division(i32 noundef %x, i32 noundef %y) {
entry:
  %z = icmp eq i32 %y, 0
  br i1 %z, label %done, label %divide
divide:
  %q = udiv i32 %x, %y
  call void @use(i32 %q)
  br label %done
done:
  ret void
}
define void @tgt_hoisted_division(i32 noundef %x, i32 noundef %y) {
entry:
  %q = udiv i32 %x, %y
  %z = icmp eq i32 %y, 0
  br i1 %z, label %done, label %divide
divide:
  call void @use(i32 %q)
  br label %done
done:
  ret void
}

; The sum is small on the first trip, and on no other.
; expect: refuted
define void @src_first_trip_only(i1 noundef %again) {
entry:
  br label %loop
loop:
  %sum = phi i32 [ 0, %entry ], [ %next, %loop ]
  %low = and i32 %sum, 255
  call void @use(i32 %low)
  %next = add i32 %sum, 300
  br i1 %again, label %loop, label %done
done:
  ret void
}
define void @tgt_first_trip_only(i1 noundef %again) {
entry:
  br label %loop
loop:
  %sum = phi i32 [ 0, %entry ], [ %next, %loop ]
  %low = and i32 %sum, 255
  call void @use(i32 %sum)
  %next = add i32 %sum, 300
  br i1 %again, label %loop, label %done
done:
  ret void
}

; The first call is lent the variable too, and may overwrite it.
; expect: refuted
define void @src_store_across_a_borrower(i32 %x) {
  %a = alloca i32
  call void @peek(ptr %a)
  store i32 %x, ptr %a
  call void @peek(ptr %a)
  ret void
}
define void @tgt_store_across_a_borrower(i32 %x) {
  %a = alloca i32
  store i32 %x, ptr %a
  call void @peek(ptr %a)
  call void @peek(ptr %a)
  ret void
}

; The length may be zero.
; expect: refuted (ub)
define void @src_fill_of_no_bytes(ptr %p, i64 noundef %n) {
  %length = and i64 %n, 1
  call void @llvm.memset.p0.i64(ptr %p, i8 0, i64 %length, i1 false)
  ret void
}
define void @tgt_fill_of_no_bytes(ptr %p, i64 noundef %n) {
  %length = and i64 %n, 1
  call void @llvm.memset.p0.i64(ptr noundef nonnull dereferenceable(1) %p, i8 0, i64 %length, i1 false)
  ret void
}

!0 = !{!"root"}
!1 = !{!"char", !0, i64 0}
!2 = !{!"int", !1, i64 0}
!3 = !{!"float", !1, i64 0}
!4 = !{!2, !2, i64 0}
!5 = !{!3, !3, i64 0}
!6 = distinct !{!6}
!7 = distinct !{!7, !6}
!8 = !{!7}

declare void @llvm.masked.store.v2i8.p0(<2 x i8>, ptr, <2 x i1>)

; A window does not know which objects are on the stack.
; expect: refuted (ub)
define i8 @src_tail_store_to_a_variable(<2 x i8> %v, <2 x i1> noundef %mask) {
  %cell = alloca i16
  store i16 0, ptr %cell
  call void @llvm.masked.store.v2i8.p0(<2 x i8> %v, ptr align 1 %cell, <2 x i1> %mask)
  %r = load i8, ptr %cell
  ret i8 %r
}
define i8 @tgt_tail_store_to_a_variable(<2 x i8> %v, <2 x i1> noundef %mask) {
  %cell = alloca i16
  store i16 0, ptr %cell
  tail call void @llvm.masked.store.v2i8.p0(<2 x i8> %v, ptr align 1 %cell, <2 x i1> %mask)
  %r = load i8, ptr %cell
  ret i8 %r
}
