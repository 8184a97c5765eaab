; A store gives memory a new type, so mixing types in one object is not UB. The tags only let accesses be reordered.

declare void @show(ptr)
declare void @llvm.lifetime.start.p0(ptr)
declare void @llvm.lifetime.end.p0(ptr)

; The block holds a short and then a double, as C allows of heap memory.
; expect: refuted (value)
define i8 @src_retyped_block(ptr %block) {
  store i16 5, ptr %block, !tbaa !10
  store double 2.0, ptr %block, !tbaa !11
  ret i8 1
}
define i8 @tgt_retyped_block(ptr %block) {
  store i16 5, ptr %block, !tbaa !10
  store double 2.0, ptr %block, !tbaa !11
  ret i8 2
}

; The same with a right rewrite, which is not vacuous.
; expect: proved
define void @src_retyped_block_drops_store(ptr %block) {
  store i16 5, ptr %block, !tbaa !10
  store double 2.0, ptr %block, !tbaa !11
  ret void
}
define void @tgt_retyped_block_drops_store(ptr %block) {
  store double 2.0, ptr %block, !tbaa !11
  ret void
}

; expect: refuted (value)
define i8 @src_reused_slot() {
  %slot = alloca double
  call void @llvm.lifetime.start.p0(ptr %slot)
  store double 2.0, ptr %slot, !tbaa !11
  call void @llvm.lifetime.end.p0(ptr %slot)
  call void @llvm.lifetime.start.p0(ptr %slot)
  store i16 5, ptr %slot, !tbaa !10
  call void @show(ptr %slot)
  ret i8 1
}
define i8 @tgt_reused_slot() {
  %slot = alloca double
  call void @llvm.lifetime.start.p0(ptr %slot)
  store double 2.0, ptr %slot, !tbaa !11
  call void @llvm.lifetime.end.p0(ptr %slot)
  call void @llvm.lifetime.start.p0(ptr %slot)
  store i16 5, ptr %slot, !tbaa !10
  call void @show(ptr %slot)
  ret i8 0
}

; The sides differ only for %at = 0, where the second store gives the first's bytes a new type.
; expect: unknown (as two types)
define i1 @src_retyped_at_an_index(ptr %block, i64 noundef %at) {
  store i16 5, ptr %block, !tbaa !10
  %element = getelementptr i8, ptr %block, i64 %at
  store double 2.0, ptr %element, !tbaa !11
  %is_first = icmp eq i64 %at, 0
  ret i1 %is_first
}
define i1 @tgt_retyped_at_an_index(ptr %block, i64 noundef %at) {
  store i16 5, ptr %block, !tbaa !10
  %element = getelementptr i8, ptr %block, i64 %at
  store double 2.0, ptr %element, !tbaa !11
  ret i1 false
}

; Reading a short where a double was last written is UB, so the load may be taken from the first store.
; expect: proved
define i16 @src_forwards_past_other_type(ptr %block, i64 noundef %at) {
  store i16 5, ptr %block, !tbaa !10
  %element = getelementptr i8, ptr %block, i64 %at
  store double 2.0, ptr %element, !tbaa !11
  %again = load i16, ptr %block, !tbaa !10
  ret i16 %again
}
define i16 @tgt_forwards_past_other_type(ptr %block, i64 noundef %at) {
  store i16 5, ptr %block, !tbaa !10
  %element = getelementptr i8, ptr %block, i64 %at
  store double 2.0, ptr %element, !tbaa !11
  ret i16 5
}

; The merged load says that the untagged half is a short too.
; expect: unknown (could not be justified)
define i32 @src_tag_spreads(ptr %p) {
  %low = load i16, ptr %p, align 4, !tbaa !10
  %whole = load i32, ptr %p, align 4
  ret i32 %whole
}
define i32 @tgt_tag_spreads(ptr %p) {
  %whole = load i32, ptr %p, align 4, !tbaa !10
  ret i32 %whole
}

; expect: proved
define void @src_tag_covers_both(ptr %p) {
  %next = getelementptr i8, ptr %p, i64 2
  store i16 -1, ptr %p, align 4, !tbaa !10
  store i16 -1, ptr %next, align 2, !tbaa !10
  ret void
}
define void @tgt_tag_covers_both(ptr %p) {
  store i32 -1, ptr %p, align 4, !tbaa !10
  ret void
}

; expect: unknown (could not be justified)
define void @src_store_to_constant_type(ptr %p, i16 %x) {
  store i16 %x, ptr %p, !tbaa !10
  ret void
}
define void @tgt_store_to_constant_type(ptr %p, i16 %x) {
  store i16 %x, ptr %p, !tbaa !12
  ret void
}

; The callee may write what the load reads, and only after says that it does not.
; expect: unknown (could not be justified)
define i16 @src_load_joins_a_scope(ptr %p) {
  call void @show(ptr %p), !noalias !22
  %x = load i16, ptr %p
  ret i16 %x
}
define i16 @tgt_load_joins_a_scope(ptr %p) {
  call void @show(ptr %p), !noalias !22
  %x = load i16, ptr %p, !alias.scope !22
  ret i16 %x
}

; expect: proved
define i16 @src_scopes_are_kept(ptr %p, ptr %q) {
  call void @show(ptr %q), !noalias !22
  %x = load i16, ptr %p, !alias.scope !22
  %y = mul i16 %x, 4
  ret i16 %y
}
define i16 @tgt_scopes_are_kept(ptr %p, ptr %q) {
  call void @show(ptr %q), !noalias !22
  %x = load i16, ptr %p, !alias.scope !22
  %y = shl i16 %x, 2
  ret i16 %y
}

declare void @llvm.experimental.noalias.scope.decl(metadata)

; Where the branch is not taken, the two accesses are in one instance of the scope.
; expect: refuted
define i16 @src_declaration_on_one_path(ptr %p, i1 noundef %c) {
  store i16 1, ptr %p, !noalias !22
  call void @llvm.experimental.noalias.scope.decl(metadata !22)
  %x = load i16, ptr %p, !alias.scope !22
  ret i16 %x
}
define i16 @tgt_declaration_on_one_path(ptr %p, i1 noundef %c) {
  store i16 1, ptr %p, !noalias !22
  br i1 %c, label %declare, label %join
declare:
  call void @llvm.experimental.noalias.scope.decl(metadata !22)
  br label %join
join:
  %x = load i16, ptr %p, !alias.scope !22
  ret i16 %x
}

!0 = !{!"types"}
!1 = !{!"short", !0, i64 0}
!2 = !{!"double", !0, i64 0}
!10 = !{!1, !1, i64 0}
!11 = !{!2, !2, i64 0}
!12 = !{!1, !1, i64 0, i64 1}
!20 = distinct !{!20}
!21 = distinct !{!21, !20}
!22 = !{!21}
