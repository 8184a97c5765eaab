; What a block operation says beyond its effect.

declare void @llvm.memcpy.p0.p0.i64(ptr, ptr, i64, i1)
declare void @llvm.memcpy.inline.p0.p0.i64(ptr, ptr, i64, i1)
declare void @llvm.memcpy.element.unordered.atomic.p0.p0.i64(ptr, ptr, i64, i32)

; expect: proved
define void @src_fields_dropped(ptr noundef %d, ptr noundef %s) {
  call void @llvm.memcpy.p0.p0.i64(ptr %d, ptr %s, i64 8, i1 false), !tbaa.struct !6
  ret void
}
define void @tgt_fields_dropped(ptr noundef %d, ptr noundef %s) {
  call void @llvm.memcpy.p0.p0.i64(ptr %d, ptr %s, i64 8, i1 false)
  ret void
}

; expect: unknown (do not overlap)
define void @src_fields_swapped(ptr noundef %d, ptr noundef %s) {
  call void @llvm.memcpy.p0.p0.i64(ptr %d, ptr %s, i64 8, i1 false), !tbaa.struct !6
  ret void
}
define void @tgt_fields_swapped(ptr noundef %d, ptr noundef %s) {
  call void @llvm.memcpy.p0.p0.i64(ptr %d, ptr %s, i64 8, i1 false), !tbaa.struct !7
  ret void
}

; expect: unknown (do not overlap)
define void @src_one_field_added(ptr noundef %d, ptr noundef %s) {
  call void @llvm.memcpy.p0.p0.i64(ptr %d, ptr %s, i64 8, i1 false)
  ret void
}
define void @tgt_one_field_added(ptr noundef %d, ptr noundef %s) {
  call void @llvm.memcpy.p0.p0.i64(ptr %d, ptr %s, i64 8, i1 false), !tbaa.struct !8
  ret void
}

; A later pass need not copy it.
; expect: unknown (padding)
define void @src_field_taken_for_padding(ptr noundef %d, ptr noundef %s) {
  call void @llvm.memcpy.p0.p0.i64(ptr %d, ptr %s, i64 8, i1 false), !tbaa.struct !6
  ret void
}
define void @tgt_field_taken_for_padding(ptr noundef %d, ptr noundef %s) {
  call void @llvm.memcpy.p0.p0.i64(ptr %d, ptr %s, i64 8, i1 false), !tbaa.struct !9
  ret void
}

; The second part keeps its share of the padding.
; expect: proved
define void @src_split(ptr noalias noundef %d, ptr noalias noundef %s) {
  call void @llvm.memcpy.p0.p0.i64(ptr %d, ptr %s, i64 8, i1 false), !tbaa.struct !9
  ret void
}
define void @tgt_split(ptr noalias noundef %d, ptr noalias noundef %s) {
  call void @llvm.memcpy.p0.p0.i64(ptr %d, ptr %s, i64 4, i1 false), !tbaa.struct !9
  %e = getelementptr i8, ptr %d, i64 4
  %t = getelementptr i8, ptr %s, i64 4
  call void @llvm.memcpy.p0.p0.i64(ptr %e, ptr %t, i64 4, i1 false), !tbaa.struct !{}
  ret void
}

; expect: unknown (must be inline)
define void @src_no_longer_inline(ptr noundef %d, ptr noundef %s) {
  call void @llvm.memcpy.inline.p0.p0.i64(ptr %d, ptr %s, i64 8, i1 false)
  ret void
}
define void @tgt_no_longer_inline(ptr noundef %d, ptr noundef %s) {
  call void @llvm.memcpy.p0.p0.i64(ptr %d, ptr %s, i64 8, i1 false)
  ret void
}

; expect: proved
define void @src_made_inline(ptr noundef %d, ptr noundef %s) {
  call void @llvm.memcpy.p0.p0.i64(ptr %d, ptr %s, i64 8, i1 false)
  ret void
}
define void @tgt_made_inline(ptr noundef %d, ptr noundef %s) {
  call void @llvm.memcpy.inline.p0.p0.i64(ptr %d, ptr %s, i64 8, i1 false)
  ret void
}

; The length is no multiple of the element size.
; expect: refuted (ub)
define void @src_odd_length(ptr noundef %d, ptr noundef %s) {
  call void @llvm.memcpy.p0.p0.i64(ptr align 2 %d, ptr align 2 %s, i64 3, i1 false)
  ret void
}
define void @tgt_odd_length(ptr noundef %d, ptr noundef %s) {
  call void @llvm.memcpy.element.unordered.atomic.p0.p0.i64(ptr align 2 %d, ptr align 2 %s, i64 3, i32 2)
  ret void
}

; expect: proved
define void @src_even_length(ptr noundef %d, ptr noundef %s) {
  %n = add i64 2, 2
  call void @llvm.memcpy.element.unordered.atomic.p0.p0.i64(ptr align 2 %d, ptr align 2 %s, i64 %n, i32 2)
  ret void
}
define void @tgt_even_length(ptr noundef %d, ptr noundef %s) {
  call void @llvm.memcpy.element.unordered.atomic.p0.p0.i64(ptr align 2 %d, ptr align 2 %s, i64 4, i32 2)
  ret void
}

!0 = !{!"root"}
!1 = !{!"int", !0, i64 0}
!2 = !{!"float", !0, i64 0}
!3 = !{!1, !1, i64 0}
!4 = !{!2, !2, i64 0}
!6 = !{i64 0, i64 4, !3, i64 4, i64 4, !4}
!7 = !{i64 0, i64 4, !4, i64 4, i64 4, !3}
!8 = !{i64 0, i64 8, !3}
!9 = !{i64 0, i64 4, !3}
