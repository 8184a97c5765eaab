; Ordinary steps of an optimiser, each of which `tests/lockstep.rs` requires the rule of lockstep to prove.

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

; One value is computed in another way, between calls.
; expect: proved
define i32 @src_window(i32 noundef %x, i32 noundef %y, ptr %p) {
entry:
  %a = call i32 @get()
  %either = or i32 %x, %y
  %both = and i32 %x, %y
  %v = sub i32 %either, %both
  store i32 %v, ptr %p
  call void @use(i32 %a)
  %r = load i32, ptr %p
  %s = mul i32 %r, %v
  ret i32 %s
}
define i32 @tgt_window(i32 noundef %x, i32 noundef %y, ptr %p) {
entry:
  %a = call i32 @get()
  %v = xor i32 %x, %y
  store i32 %v, ptr %p
  call void @use(i32 %a)
  %r = load i32, ptr %p
  %s = mul i32 %r, %v
  ret i32 %s
}

; The tags say that the second store leaves the first alone.
; expect: proved
define i32 @src_forwarded_load(ptr %p, ptr %q, i32 %x) {
entry:
  store i32 %x, ptr %p, !tbaa !4
  store float 0.0, ptr %q, !tbaa !5
  %v = load i32, ptr %p, !tbaa !4
  ret i32 %v
}
define i32 @tgt_forwarded_load(ptr %p, ptr %q, i32 %x) {
entry:
  store i32 %x, ptr %p, !tbaa !4
  store float 0.0, ptr %q, !tbaa !5
  ret i32 %x
}

; A variable becomes a phi.
; expect: proved
define void @src_promoted_counter(i32 noundef %n) {
entry:
  %a = alloca i32
  store i32 0, ptr %a
  br label %loop
loop:
  %i = load i32, ptr %a
  call void @use(i32 %i)
  %next = add i32 %i, 1
  store i32 %next, ptr %a
  %more = icmp ult i32 %next, %n
  br i1 %more, label %loop, label %done
done:
  ret void
}
define void @tgt_promoted_counter(i32 noundef %n) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  call void @use(i32 %i)
  %next = add i32 %i, 1
  %more = icmp ult i32 %next, %n
  br i1 %more, label %loop, label %done
done:
  ret void
}

; A triangle becomes a select.
; expect: proved
define void @src_branch_to_select(i1 %c, i32 %x) {
entry:
  call void @f()
  br i1 %c, label %then, label %join
then:
  %y = add i32 %x, 1
  br label %join
join:
  %v = phi i32 [ %y, %then ], [ %x, %entry ]
  call void @use(i32 %v)
  ret void
}
define void @tgt_branch_to_select(i1 %c, i32 %x) {
entry:
  call void @f()
  %y = add i32 %x, 1
  %v = select i1 %c, i32 %y, i32 %x
  call void @use(i32 %v)
  ret void
}

; The test moves to the end of the loop.
; expect: proved
define void @src_rotated_loop(i32 noundef %n) {
entry:
  br label %head
head:
  %i = phi i32 [ 0, %entry ], [ %next, %body ]
  %more = icmp slt i32 %i, %n
  br i1 %more, label %body, label %done
body:
  call void @use(i32 %i)
  %next = add nsw i32 %i, 1
  br label %head
done:
  ret void
}
define void @tgt_rotated_loop(i32 noundef %n) {
entry:
  %any = icmp slt i32 0, %n
  br i1 %any, label %body, label %done
body:
  %i = phi i32 [ 0, %entry ], [ %next, %body ]
  call void @use(i32 %i)
  %next = add nsw i32 %i, 1
  %more = icmp slt i32 %next, %n
  br i1 %more, label %body, label %done
done:
  ret void
}

; The body keeps what is newly promised.
; expect: proved
define i32 @src_inferred_attributes(ptr %p) {
entry:
  %v = load i32, ptr %p
  ret i32 %v
}
define i32 @tgt_inferred_attributes(ptr readonly captures(none) %p) nofree nosync nounwind willreturn memory(argmem: read) {
entry:
  %v = load i32, ptr %p
  ret i32 %v
}

; The callee cannot reach the caller's stack.
; expect: proved
define void @src_tail_call(ptr %p) {
entry:
  %own = alloca i8
  call void @fill(ptr %p)
  ret void
}
define void @tgt_tail_call(ptr %p) {
entry:
  %own = alloca i8
  tail call void @fill(ptr %p)
  ret void
}

; Each trip has its own instance of the scope.
; expect: proved
define void @src_scopes_in_a_loop(ptr %p, ptr %q, i32 noundef %n) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  call void @llvm.experimental.noalias.scope.decl(metadata !8)
  %v = load i32, ptr %q, !noalias !8
  %w = mul i32 %v, 2
  store i32 %w, ptr %p, !alias.scope !8
  %next = add i32 %i, 1
  %more = icmp ult i32 %next, %n
  br i1 %more, label %loop, label %done
done:
  ret void
}
define void @tgt_scopes_in_a_loop(ptr %p, ptr %q, i32 noundef %n) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  call void @llvm.experimental.noalias.scope.decl(metadata !8)
  %v = load i32, ptr %q, !noalias !8
  %w = shl i32 %v, 1
  store i32 %w, ptr %p, !alias.scope !8
  %next = add i32 %i, 1
  %more = icmp ult i32 %next, %n
  br i1 %more, label %loop, label %done
done:
  ret void
}

; Each trip has its own array of variable length.
; expect: proved
define void @src_array_in_a_loop(i32 noundef %n) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 1, %entry ], [ %next, %loop ]
  %top = call ptr @llvm.stacksave.p0()
  %size = mul i32 %i, 4
  %a = alloca i8, i32 %size
  call void @fill(ptr %a)
  call void @llvm.stackrestore.p0(ptr %top)
  %next = add i32 %i, 1
  %more = icmp ult i32 %next, %n
  br i1 %more, label %loop, label %done
done:
  ret void
}
define void @tgt_array_in_a_loop(i32 noundef %n) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 1, %entry ], [ %next, %loop ]
  %top = call ptr @llvm.stacksave.p0()
  %size = shl i32 %i, 2
  %a = alloca i8, i32 %size
  call void @fill(ptr %a)
  call void @llvm.stackrestore.p0(ptr %top)
  %next = add i32 %i, 1
  %more = icmp ult i32 %next, %n
  br i1 %more, label %loop, label %done
done:
  ret void
}

; Only bytes are ever joined, so the result is one.
; expect: proved
define i32 @src_range_of_a_loop(ptr %p) {
entry:
  br label %loop
loop:
  %all = phi i32 [ 0, %entry ], [ %joined, %loop ]
  %byte = load i8, ptr %p
  %wide = zext i8 %byte to i32
  %joined = or i32 %all, %wide
  %go = call i32 @get()
  %more = icmp ne i32 %go, 0
  br i1 %more, label %loop, label %done
done:
  ret i32 %joined
}
define range(i32 0, 256) i32 @tgt_range_of_a_loop(ptr %p) {
entry:
  br label %loop
loop:
  %all = phi i32 [ 0, %entry ], [ %joined, %loop ]
  %byte = load i8, ptr %p
  %wide = zext i8 %byte to i32
  %joined = or i32 %all, %wide
  %go = call i32 @get()
  %more = icmp ne i32 %go, 0
  br i1 %more, label %loop, label %done
done:
  ret i32 %joined
}

; The variable is only ever lent, so the call that it is not lent to cannot see the store.
; expect: proved
define void @src_store_across_a_call(i32 %x) {
  %a = alloca i32
  call void @f()
  store i32 %x, ptr %a
  call void @peek(ptr %a)
  ret void
}
define void @tgt_store_across_a_call(i32 %x) {
  %a = alloca i32
  store i32 %x, ptr %a
  call void @f()
  call void @peek(ptr %a)
  ret void
}

; The length is odd, so at least one byte is written.
; expect: proved
define void @src_fill_of_some_bytes(ptr %p, i64 noundef %n) {
  %length = or i64 %n, 1
  call void @llvm.memset.p0.i64(ptr %p, i8 0, i64 %length, i1 false)
  ret void
}
define void @tgt_fill_of_some_bytes(ptr %p, i64 noundef %n) {
  %length = or i64 %n, 1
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
