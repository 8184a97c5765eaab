; Neither type contains the other.
; expect: proved
define i8 @src_sibling_types(ptr %p, ptr %q) {
  store i8 1, ptr %p, !tbaa !5
  store i8 2, ptr %q, !tbaa !6
  %v = load i8, ptr %p, !tbaa !5
  ret i8 %v
}
define i8 @tgt_sibling_types(ptr %p, ptr %q) {
  store i8 1, ptr %p, !tbaa !5
  store i8 2, ptr %q, !tbaa !6
  %v = load i8, ptr %p, !tbaa !5
  ret i8 1
}

; A byte may be part of an apple.
; expect: refuted (value)
define i8 @src_parent_type(ptr %p, ptr %q) {
  store i8 1, ptr %p, !tbaa !5
  store i8 2, ptr %q, !tbaa !4
  %v = load i8, ptr %p, !tbaa !5
  ret i8 %v
}
define i8 @tgt_parent_type(ptr %p, ptr %q) {
  store i8 1, ptr %p, !tbaa !5
  store i8 2, ptr %q, !tbaa !4
  %v = load i8, ptr %p, !tbaa !5
  ret i8 1
}

; The two stores may overlap, so this is not proved.
; expect: refuted
define void @src_adds_types(ptr %p, ptr %q) {
  store i8 1, ptr %p
  store i8 2, ptr %q
  ret void
}
define void @tgt_adds_types(ptr %p, ptr %q) {
  store i8 1, ptr %p, !tbaa !5
  store i8 2, ptr %q, !tbaa !6
  ret void
}

; The two stores may overlap, so this is not proved.
; expect: refuted
define void @src_adds_scopes(ptr %p, ptr %q) {
  store i8 1, ptr %p
  store i8 2, ptr %q
  ret void
}
define void @tgt_adds_scopes(ptr %p, ptr %q) {
  store i8 1, ptr %p, !alias.scope !9
  store i8 2, ptr %q, !noalias !9
  ret void
}

; The caller may pass one pointer twice, so this is not proved.
; expect: refuted
define void @src_adds_noalias(ptr %p, ptr %q) {
  store i8 1, ptr %p
  store i8 2, ptr %q
  ret void
}
define void @tgt_adds_noalias(ptr noalias %p, ptr %q) {
  store i8 1, ptr %p
  store i8 2, ptr %q
  ret void
}

; The second store keeps out of the scope of the first.
; expect: proved
define void @src_excluded_scope(ptr %p, ptr %q) {
  store i8 1, ptr %p, !alias.scope !9
  store i8 2, ptr %q, !noalias !9
  ret void
}
define void @tgt_excluded_scope(ptr %p, ptr %q) {
  store i8 2, ptr %q, !noalias !9
  store i8 1, ptr %p, !alias.scope !9
  ret void
}

; Being in one scope rules nothing out.
; expect: refuted (memory)
define void @src_shared_scope(ptr %p, ptr %q) {
  store i8 1, ptr %p, !alias.scope !9
  store i8 2, ptr %q, !alias.scope !9
  ret void
}
define void @tgt_shared_scope(ptr %p, ptr %q) {
  store i8 2, ptr %q, !alias.scope !9
  store i8 1, ptr %p, !alias.scope !9
  ret void
}

; The other store cannot reach the byte.
; expect: proved
define i8 @src_uses_noalias(ptr noalias %p, ptr %q) {
  store i8 1, ptr %p
  store i8 2, ptr %q
  %v = load i8, ptr %p
  ret i8 %v
}
define i8 @tgt_uses_noalias(ptr noalias %p, ptr %q) {
  store i8 1, ptr %p
  store i8 2, ptr %q
  %v = load i8, ptr %p
  ret i8 1
}

; It is about accesses, not addresses.
; expect: refuted (value)
define i1 @src_noalias_may_be_equal(ptr noalias %p, ptr %q) {
  %c = icmp eq ptr %p, %q
  ret i1 %c
}
define i1 @tgt_noalias_may_be_equal(ptr noalias %p, ptr %q) {
  ret i1 false
}

!0 = !{!"types"}
!1 = !{!"byte", !0, i64 0}
!2 = !{!"apple", !1, i64 0}
!3 = !{!"pear", !1, i64 0}
!4 = !{!1, !1, i64 0}
!5 = !{!2, !2, i64 0}
!6 = !{!3, !3, i64 0}
!7 = distinct !{!7}
!8 = distinct !{!8, !7}
!9 = !{!8}

; The arguments can meet only by breaking `noalias`, also around a null that is valid.
; expect: proved
define i8 @src_noalias_where_null_is_valid(ptr addrspace(1) noalias %p, ptr addrspace(1) %q) {
  store i8 1, ptr addrspace(1) %p
  store i8 2, ptr addrspace(1) %q
  %v = load i8, ptr addrspace(1) %p
  ret i8 %v
}
define i8 @tgt_noalias_where_null_is_valid(ptr addrspace(1) noalias %p, ptr addrspace(1) %q) {
  store i8 1, ptr addrspace(1) %p
  store i8 2, ptr addrspace(1) %q
  ret i8 1
}
