; Metadata that is not modelled stays with its instruction.

; expect: proved
define i8 @src_kept(i8 %x) {
  %y = mul i8 %x, 2
  %r = xor i8 %y, 1, !mine !3
  ret i8 %r
}
define i8 @tgt_kept(i8 %x) {
  %y = shl i8 %x, 1
  %r = xor i8 %y, 1, !mine !3
  ret i8 %r
}

; expect: unknown (`!mine`)
define i8 @src_moves(i8 %x) {
  %y = add i8 %x, 2, !mine !3
  %r = add i8 %y, 1
  ret i8 %r
}
define i8 @tgt_moves(i8 %x) {
  %y = add i8 %x, 2
  %r = add i8 %y, 1, !mine !3
  ret i8 %r
}

; expect: unknown (`!mine`)
define i8 @src_changes(i8 %x) {
  %r = xor i8 %x, 1, !mine !3
  ret i8 %r
}
define i8 @tgt_changes(i8 %x) {
  %r = xor i8 %x, 1, !mine !{i32 2}
  ret i8 %r
}

; The store is now said to be independent of other trips.
; expect: unknown (llvm.access.group)
define void @src_joins_group(ptr noundef %p, ptr noundef %q) {
entry:
  br label %loop
loop:
  %c = phi i1 [ false, %entry ], [ true, %loop ]
  %v = load i8, ptr %p, !llvm.access.group !0
  store i8 %v, ptr %q
  br i1 %c, label %done, label %loop, !llvm.loop !1
done:
  ret void
}
define void @tgt_joins_group(ptr noundef %p, ptr noundef %q) {
entry:
  br label %loop
loop:
  %c = phi i1 [ false, %entry ], [ true, %loop ]
  %v = load i8, ptr %p, !llvm.access.group !0
  store i8 %v, ptr %q, !llvm.access.group !0
  br i1 %c, label %done, label %loop, !llvm.loop !1
done:
  ret void
}

; Nothing reads the groups any more.
; expect: proved
define void @src_no_longer_parallel(ptr noundef %p, ptr noundef %q) {
entry:
  br label %loop
loop:
  %c = phi i1 [ false, %entry ], [ true, %loop ]
  %v = load i8, ptr %p, !llvm.access.group !0
  store i8 %v, ptr %q, !llvm.access.group !0
  br i1 %c, label %done, label %loop, !llvm.loop !1
done:
  ret void
}
define void @tgt_no_longer_parallel(ptr noundef %p, ptr noundef %q) {
entry:
  br label %loop
loop:
  %c = phi i1 [ false, %entry ], [ true, %loop ]
  %v = load i8, ptr %p, !llvm.access.group !0
  store i8 %v, ptr %q, !llvm.access.group !0
  br i1 %c, label %done, label %loop
done:
  ret void
}

; The vectoriser may then reorder float arithmetic.
; expect: unknown (vectorize.enable)
define void @src_forced_vectorisation(float %x) {
  %t = fadd float %x, %x
  br label %loop
loop:
  br i1 true, label %done, label %loop
done:
  ret void
}
define void @tgt_forced_vectorisation(float %x) {
  %t = fadd float %x, %x
  br label %loop
loop:
  br i1 true, label %done, label %loop, !llvm.loop !4
done:
  ret void
}

; LLVM does not count a read of constant memory.
; expect: unknown (memory is constant)
define i8 @src_constant_read(ptr %p) {
  %v = load i8, ptr %p, !tbaa !8
  ret i8 %v
}
define i8 @tgt_constant_read(ptr %p) memory(none) {
  %v = load i8, ptr %p, !tbaa !8
  ret i8 %v
}

!0 = distinct !{}
!1 = distinct !{!1, !2}
!2 = !{!"llvm.loop.parallel_accesses", !0}
!3 = !{i32 1}
!4 = distinct !{!4, !5}
!5 = !{!"llvm.loop.vectorize.enable", i1 true}
!6 = !{!"root"}
!7 = !{!"byte", !6, i64 0}
!8 = !{!7, !7, i64 0, i64 1}
