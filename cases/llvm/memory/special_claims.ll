declare void @use(ptr)
declare void @show(i64)
declare ptr @malloc(i64)
declare ptr @_Znwm(i64)
declare void @free(ptr)
declare void @_ZdlPv(ptr)
@byte = global i8 0

; The load does overlap the store.
; expect: refuted
define i32 @src_volatile_scope(ptr %p) {
  store i32 1, ptr %p, !alias.scope !2
  %r = load volatile i32, ptr %p
  ret i32 %r
}
define i32 @tgt_volatile_scope(ptr %p) {
  store i32 1, ptr %p, !alias.scope !2
  %r = load volatile i32, ptr %p, !noalias !2
  ret i32 %r
}

; It was stored as an integer.
; expect: refuted
define i32 @src_volatile_tag(ptr %p) {
  store i32 1, ptr %p, !tbaa !5
  %r = load volatile i32, ptr %p, !tbaa !5
  ret i32 %r
}
define i32 @tgt_volatile_tag(ptr %p) {
  store i32 1, ptr %p, !tbaa !5
  %r = load volatile i32, ptr %p, !tbaa !7
  ret i32 %r
}

; The same holds for an atomic load.
; expect: refuted
define i32 @src_atomic_scope(ptr %p) {
  store i32 1, ptr %p, !alias.scope !2
  %r = load atomic i32, ptr %p monotonic, align 4
  ret i32 %r
}
define i32 @tgt_atomic_scope(ptr %p) {
  store i32 1, ptr %p, !alias.scope !2
  %r = load atomic i32, ptr %p monotonic, align 4, !noalias !2
  ret i32 %r
}

; The same holds for an atomic store.
; expect: refuted
define i32 @src_atomic_store_scope(ptr %p) {
  store atomic i32 1, ptr %p monotonic, align 4
  %r = load i32, ptr %p, !alias.scope !2
  ret i32 %r
}
define i32 @tgt_atomic_store_scope(ptr %p) {
  store atomic i32 1, ptr %p monotonic, align 4, !noalias !2
  %r = load i32, ptr %p, !alias.scope !2
  ret i32 %r
}

; A claim may be dropped.
; expect: proved
define i32 @src_volatile_loses_tag(ptr %p) {
  %r = load volatile i32, ptr %p, !tbaa !5
  ret i32 %r
}
define i32 @tgt_volatile_loses_tag(ptr %p) {
  %r = load volatile i32, ptr %p
  ret i32 %r
}

; The function itself changes it.
; expect: refuted (ub)
define i32 @src_volatile_invariant(ptr %p) {
  store i32 1, ptr %p
  %r = load volatile i32, ptr %p
  ret i32 %r
}
define i32 @tgt_volatile_invariant(ptr %p) {
  store i32 1, ptr %p
  %r = load volatile i32, ptr %p, !invariant.load !{}
  ret i32 %r
}

; A volatile access shows its address.
; expect: refuted (ub)
define i8 @src_volatile_captures(ptr %p) {
  %r = load volatile i8, ptr %p
  ret i8 %r
}
define i8 @tgt_volatile_captures(ptr captures(none) %p) {
  %r = load volatile i8, ptr %p
  ret i8 %r
}

; The callee may write what is loaded.
; expect: unknown (there is a mismatch)
define i32 @src_call_gains_exclusion(ptr %p) {
  call void @use(ptr %p), !alias.scope !2
  %r = load i32, ptr %p, !alias.scope !2
  ret i32 %r
}
define i32 @tgt_call_gains_exclusion(ptr %p) {
  call void @use(ptr %p), !alias.scope !2, !noalias !2
  %r = load i32, ptr %p, !alias.scope !2
  ret i32 %r
}

; A tag says nothing where its access does not run.
; expect: unknown (after claims)
define void @src_tag_from_other_branch(ptr %p, i1 %c) {
  br i1 %c, label %a, label %b
a:
  store i32 0, ptr %p, !tbaa !5
  ret void
b:
  store i32 0, ptr %p
  ret void
}
define void @tgt_tag_from_other_branch(ptr %p, i1 %c) {
  br i1 %c, label %a, label %b
a:
  store i32 0, ptr %p, !tbaa !5
  ret void
b:
  store i32 0, ptr %p, !tbaa !5
  ret void
}

; The callee may write the local through its address.
; expect: unknown (there is a mismatch)
define i8 @src_address_still_shown() {
  %p = alloca i8
  store i8 1, ptr %p
  %i = ptrtoint ptr %p to i64
  call void @show(i64 %i)
  %v = load i8, ptr %p
  ret i8 %v
}
define i8 @tgt_address_still_shown() {
  %p = alloca i8
  store i8 1, ptr %p
  %i = ptrtoaddr ptr %p to i64
  call void @show(i64 %i)
  %v = load i8, ptr %p
  ret i8 1
}

; The caller will pass it to `free`.
; expect: refuted (ub)
define ptr @src_other_allocator() {
  %p = call ptr @malloc(i64 8)
  ret ptr %p
}
define ptr @tgt_other_allocator() {
  %p = call ptr @_Znwm(i64 8)
  ret ptr %p
}

; It came from `malloc`.
; expect: refuted (ub)
define void @src_other_deallocator(ptr %p) {
  call void @free(ptr %p)
  ret void
}
define void @tgt_other_deallocator(ptr %p) {
  call void @_ZdlPv(ptr %p)
  ret void
}

; The global is not `errno`.
; expect: unknown (errnomem)
define void @src_not_errno() {
  store i8 1, ptr @byte
  ret void
}
define void @tgt_not_errno() memory(errnomem: write) {
  store i8 1, ptr @byte
  ret void
}

; The object dies at the return.
; expect: refuted (ub)
define ptr @src_dead_result() {
  %a = alloca i8
  ret ptr %a
}
define dereferenceable_or_null(1) ptr @tgt_dead_result() {
  %a = alloca i8
  ret ptr %a
}

; Each trip reads what the last one wrote.
; expect: unknown (llvm.access.group)
define void @src_parallel_loop(ptr %p) {
entry:
  br label %loop
loop:
  %c = phi i1 [ false, %entry ], [ true, %loop ]
  %v = load i8, ptr %p, !llvm.access.group !8
  %w = add i8 %v, 1
  store i8 %w, ptr %p, !llvm.access.group !8
  br i1 %c, label %done, label %loop
done:
  ret void
}
define void @tgt_parallel_loop(ptr %p) {
entry:
  br label %loop
loop:
  %c = phi i1 [ false, %entry ], [ true, %loop ]
  %v = load i8, ptr %p, !llvm.access.group !8
  %w = add i8 %v, 1
  store i8 %w, ptr %p, !llvm.access.group !8
  br i1 %c, label %done, label %loop, !llvm.loop !9
done:
  ret void
}

!0 = distinct !{!0}
!1 = distinct !{!1, !0}
!2 = !{!1}
!3 = !{!"root"}
!4 = !{!"int", !3, i64 0}
!5 = !{!4, !4, i64 0}
!6 = !{!"float", !3, i64 0}
!7 = !{!6, !6, i64 0}
!8 = distinct !{}
!9 = distinct !{!9, !10}
!10 = !{!"llvm.loop.parallel_accesses", !8}
