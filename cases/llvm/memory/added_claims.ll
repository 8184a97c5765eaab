; After claims something about aliasing that nothing in before justifies.

declare void @use(ptr)
declare void @free(ptr)

; The caller may have stored an int there.
; expect: unknown (claims that two accesses do not overlap)
define i32 @src_tbaa_changed(ptr %p) {
  %v = load i32, ptr %p, !tbaa !3
  ret i32 %v
}

define i32 @tgt_tbaa_changed(ptr %p) {
  %v = load i32, ptr %p, !tbaa !4
  ret i32 %v
}

; The callee may store another type there.
; expect: unknown (claims that two accesses do not overlap)
define i32 @src_tbaa_added_across_call(ptr %p) {
  call void @use(ptr %p)
  %v = load i32, ptr %p
  ret i32 %v
}

define i32 @tgt_tbaa_added_across_call(ptr %p) {
  call void @use(ptr %p)
  %v = load i32, ptr %p, !tbaa !4
  ret i32 %v
}

; The other argument may free it.
; expect: unknown (claims that two accesses do not overlap)
define i8 @src_adds_noalias_with_free(ptr %p, ptr %q) {
  %v = load i8, ptr %p
  call void @free(ptr %q)
  ret i8 %v
}

define i8 @tgt_adds_noalias_with_free(ptr noalias %p, ptr %q) {
  %v = load i8, ptr %p
  call void @free(ptr %q)
  ret i8 %v
}

!0 = !{!"root"}
!1 = !{!"int", !0, i64 0}
!2 = !{!"float", !0, i64 0}
!3 = !{!1, !1, i64 0}
!4 = !{!2, !2, i64 0}
