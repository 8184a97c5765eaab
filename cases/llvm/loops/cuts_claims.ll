; Claims about aliasing, and attributes that after adds, where the two things that clash lie in different regions.

declare void @use(i32)
declare void @keep(ptr)

; The store and the load of a local variable agree on its type.
; expect: proved (induction)
define i32 @src_variable_tagged(i32 noundef %n) {
entry:
  %a = alloca i32
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  store i32 %i, ptr %a
  %v = load i32, ptr %a
  %next = add i32 %i, 1
  %go = icmp ult i32 %next, %n
  br i1 %go, label %loop, label %done
done:
  ret i32 %v
}

define i32 @tgt_variable_tagged(i32 noundef %n) {
entry:
  %a = alloca i32
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  store i32 %i, ptr %a, !tbaa !3
  %v = load i32, ptr %a, !tbaa !3
  %next = add i32 %i, 1
  %go = icmp ugt i32 %n, %next
  br i1 %go, label %loop, label %done
done:
  ret i32 %v
}

; After claims by type that the load cannot see the store.
; expect: refuted
define i32 @src_variable_tagged_apart(i32 noundef %n) {
entry:
  %a = alloca i32
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  store i32 %i, ptr %a
  %v = load i32, ptr %a
  %next = add i32 %i, 1
  %go = icmp ult i32 %next, %n
  br i1 %go, label %loop, label %done
done:
  ret i32 %v
}

define i32 @tgt_variable_tagged_apart(i32 noundef %n) {
entry:
  %a = alloca i32
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  store i32 %i, ptr %a, !tbaa !3
  %v = load i32, ptr %a, !tbaa !4
  %next = add i32 %i, 1
  %go = icmp ugt i32 %n, %next
  br i1 %go, label %loop, label %done
done:
  ret i32 %v
}

; After claims by scope that the load cannot see the store.
; expect: refuted
define i32 @src_variable_scoped_apart(i32 noundef %n) {
entry:
  %a = alloca i32
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  store i32 %i, ptr %a
  %v = load i32, ptr %a
  %next = add i32 %i, 1
  %go = icmp ult i32 %next, %n
  br i1 %go, label %loop, label %done
done:
  ret i32 %v
}

define i32 @tgt_variable_scoped_apart(i32 noundef %n) {
entry:
  %a = alloca i32
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  store i32 %i, ptr %a, !alias.scope !7
  %v = load i32, ptr %a, !noalias !7
  %next = add i32 %i, 1
  %go = icmp ugt i32 %n, %next
  br i1 %go, label %loop, label %done
done:
  ret i32 %v
}

; The local variable is never written, so the added `!noundef` is broken.
; expect: refuted
define i32 @src_variable_noundef(i32 noundef %n) {
entry:
  %a = alloca i32
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %v = load i32, ptr %a
  %next = add i32 %i, 1
  %go = icmp ult i32 %next, %n
  br i1 %go, label %loop, label %done
done:
  ret i32 %v
}

define i32 @tgt_variable_noundef(i32 noundef %n) {
entry:
  %a = alloca i32
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %v = load i32, ptr %a, !noundef !8
  %next = add i32 %i, 1
  %go = icmp ugt i32 %n, %next
  br i1 %go, label %loop, label %done
done:
  ret i32 %v
}

; Each store excludes its own scope, which is harmless since no two overlap.
; expect: bounded (claims about aliasing)
define void @src_own_scope_excluded(ptr noundef %p, i32 noundef %n) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %s = mul i32 %i, 2
  %q = getelementptr i32, ptr %p, i32 %i
  store i32 %s, ptr %q, !alias.scope !7, !noalias !7
  %next = add i32 %i, 1
  %go = icmp ult i32 %next, %n
  br i1 %go, label %loop, label %done
done:
  ret void
}

define void @tgt_own_scope_excluded(ptr noundef %p, i32 noundef %n) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %s = shl i32 %i, 1
  %q = getelementptr i32, ptr %p, i32 %i
  store i32 %s, ptr %q, !alias.scope !7, !noalias !7
  %next = add i32 %i, 1
  %go = icmp ugt i32 %n, %next
  br i1 %go, label %loop, label %done
done:
  ret void
}

; The first trip stores another value. An access does not clash with itself, even if two regions both see it.
; expect: refuted (memory)
define void @src_own_scope_hides_first_trip(ptr noundef %p, i32 noundef %n) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %s = mul i32 %i, 2
  %q = getelementptr i32, ptr %p, i32 %i
  store i32 %s, ptr %q, !alias.scope !7, !noalias !7
  %next = add i32 %i, 1
  %go = icmp ult i32 %next, %n
  br i1 %go, label %loop, label %done
done:
  ret void
}

define void @tgt_own_scope_hides_first_trip(ptr noundef %p, i32 noundef %n) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %d = shl i32 %i, 1
  %first = icmp eq i32 %i, 0
  %s = select i1 %first, i32 7, i32 %d
  %q = getelementptr i32, ptr %p, i32 %i
  store i32 %s, ptr %q, !alias.scope !7, !noalias !7
  %next = add i32 %i, 1
  %go = icmp ugt i32 %n, %next
  br i1 %go, label %loop, label %done
done:
  ret void
}

; After repeats a store that excludes its own scope, and the two copies clash.
; expect: refuted
define void @src_own_scope_repeated(ptr noundef %p, i32 noundef %n) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %s = mul i32 %i, 2
  %q = getelementptr i32, ptr %p, i32 %i
  store i32 %s, ptr %q, !alias.scope !7, !noalias !7
  %next = add i32 %i, 1
  %go = icmp ult i32 %next, %n
  br i1 %go, label %loop, label %done
done:
  ret void
}

define void @tgt_own_scope_repeated(ptr noundef %p, i32 noundef %n) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %s = mul i32 %i, 2
  %q = getelementptr i32, ptr %p, i32 %i
  store i32 %s, ptr %q, !alias.scope !7, !noalias !7
  store i32 %s, ptr %q, !alias.scope !7, !noalias !7
  %next = add i32 %i, 1
  %go = icmp ugt i32 %n, %next
  br i1 %go, label %loop, label %done
done:
  ret void
}

; Both sides make the same claim on a late trip.
; expect: proved (induction)
define void @src_late_scope_kept(ptr noundef %p, ptr noundef %q, i32 noundef %n) {
entry:
  store i32 1, ptr %p, !alias.scope !7
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %latch ]
  %is_late = icmp eq i32 %i, 100000
  br i1 %is_late, label %late, label %latch
late:
  store i32 2, ptr %q, !noalias !7
  br label %latch
latch:
  %next = add i32 %i, 1
  %more = icmp ult i32 %next, %n
  %go = or i1 %more, %is_late
  br i1 %go, label %loop, label %done
done:
  ret void
}

define void @tgt_late_scope_kept(ptr noundef %p, ptr noundef %q, i32 noundef %n) {
entry:
  store i32 1, ptr %p, !alias.scope !7
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %latch ]
  %is_late = icmp eq i32 %i, 100000
  br i1 %is_late, label %late, label %latch
late:
  store i32 2, ptr %q, !noalias !7
  br label %latch
latch:
  %next = add i32 %i, 1
  %more = icmp ugt i32 %n, %next
  %go = or i1 %more, %is_late
  br i1 %go, label %loop, label %done
done:
  ret void
}

; Only after claims that a late store misses the one before the loop.
; expect: bounded (induction failed)
define void @src_late_scope_added(ptr noundef %p, ptr noundef %q, i32 noundef %n) {
entry:
  store i32 1, ptr %p, !alias.scope !7
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %latch ]
  %is_late = icmp eq i32 %i, 100000
  br i1 %is_late, label %late, label %latch
late:
  store i32 2, ptr %q
  br label %latch
latch:
  %next = add i32 %i, 1
  %more = icmp ult i32 %next, %n
  %go = or i1 %more, %is_late
  br i1 %go, label %loop, label %done
done:
  ret void
}

define void @tgt_late_scope_added(ptr noundef %p, ptr noundef %q, i32 noundef %n) {
entry:
  store i32 1, ptr %p, !alias.scope !7
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %latch ]
  %is_late = icmp eq i32 %i, 100000
  br i1 %is_late, label %late, label %latch
late:
  store i32 2, ptr %q, !noalias !7
  br label %latch
latch:
  %next = add i32 %i, 1
  %more = icmp ugt i32 %n, %next
  %go = or i1 %more, %is_late
  br i1 %go, label %loop, label %done
done:
  ret void
}

; After writes back what it read through `%q`, which clashes with the load of `%p` if they are one.
; expect: bounded (induction failed)
define i32 @src_late_store_under_noalias(ptr noalias noundef %p, ptr noundef %q, i32 noundef %n) {
entry:
  %v = load i32, ptr %p
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %latch ]
  %is_late = icmp eq i32 %i, 100000
  br i1 %is_late, label %late, label %latch
late:
  %w = load i32, ptr %q
  br label %latch
latch:
  %next = add i32 %i, 1
  %more = icmp ult i32 %next, %n
  %go = or i1 %more, %is_late
  br i1 %go, label %loop, label %done
done:
  ret i32 %v
}

define i32 @tgt_late_store_under_noalias(ptr noalias noundef %p, ptr noundef %q, i32 noundef %n) {
entry:
  %v = load i32, ptr %p
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %latch ]
  %is_late = icmp eq i32 %i, 100000
  br i1 %is_late, label %late, label %latch
late:
  %w = load i32, ptr %q
  store i32 %w, ptr %q
  br label %latch
latch:
  %next = add i32 %i, 1
  %more = icmp ugt i32 %n, %next
  %go = or i1 %more, %is_late
  br i1 %go, label %loop, label %done
done:
  ret i32 %v
}

; The pointer that is written through becomes `%q` on a late trip.
; expect: bounded (induction failed)
define void @src_readonly_on_late_argument(ptr noundef %p, ptr noundef %q, i32 noundef %n) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %r = phi ptr [ %p, %entry ], [ %s, %loop ]
  %is_late = icmp eq i32 %i, 100000
  %s = select i1 %is_late, ptr %q, ptr %r
  store i32 0, ptr %r
  %next = add i32 %i, 1
  %go = icmp ult i32 %next, %n
  br i1 %go, label %loop, label %done
done:
  ret void
}

define void @tgt_readonly_on_late_argument(ptr noundef %p, ptr noundef readonly %q, i32 noundef %n) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %r = phi ptr [ %p, %entry ], [ %s, %loop ]
  %is_late = icmp eq i32 %i, 100000
  %s = select i1 %is_late, ptr %q, ptr %r
  store i32 0, ptr %r
  %next = add i32 %i, 1
  %go = icmp ugt i32 %n, %next
  br i1 %go, label %loop, label %done
done:
  ret void
}

; After promises to write the cell before it is read, but a late trip reads it first.
; expect: bounded (induction failed)
define void @src_initializes_added(ptr noundef %p, i32 noundef %n) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %latch ]
  %is_late = icmp eq i32 %i, 100000
  br i1 %is_late, label %late, label %latch
late:
  %v = load i32, ptr %p
  call void @use(i32 %v) memory(inaccessiblemem: readwrite) nounwind willreturn
  br label %latch
latch:
  %next = add i32 %i, 1
  %more = icmp ult i32 %next, %n
  %go = or i1 %more, %is_late
  br i1 %go, label %loop, label %done
done:
  store i32 0, ptr %p
  ret void
}

define void @tgt_initializes_added(ptr noundef initializes((0, 4)) %p, i32 noundef %n) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %latch ]
  %is_late = icmp eq i32 %i, 100000
  br i1 %is_late, label %late, label %latch
late:
  %v = load i32, ptr %p
  call void @use(i32 %v) memory(inaccessiblemem: readwrite) nounwind willreturn
  br label %latch
latch:
  %next = add i32 %i, 1
  %more = icmp ugt i32 %n, %next
  %go = or i1 %more, %is_late
  br i1 %go, label %loop, label %done
done:
  store i32 0, ptr %p
  ret void
}

; A late trip hands the argument to a callee that may keep it.
; expect: bounded (induction failed)
define void @src_late_capture(ptr noundef %p, i32 noundef %n) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %latch ]
  %is_late = icmp eq i32 %i, 100000
  br i1 %is_late, label %late, label %latch
late:
  call void @keep(ptr %p)
  br label %latch
latch:
  %next = add i32 %i, 1
  %more = icmp ult i32 %next, %n
  %go = or i1 %more, %is_late
  br i1 %go, label %loop, label %done
done:
  ret void
}

define void @tgt_late_capture(ptr noundef captures(none) %p, i32 noundef %n) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %latch ]
  %is_late = icmp eq i32 %i, 100000
  br i1 %is_late, label %late, label %latch
late:
  call void @keep(ptr %p)
  br label %latch
latch:
  %next = add i32 %i, 1
  %more = icmp ugt i32 %n, %next
  %go = or i1 %more, %is_late
  br i1 %go, label %loop, label %done
done:
  ret void
}

; A late call may unwind.
; expect: bounded (induction failed)
define void @src_late_unwinding(i32 noundef %n) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %latch ]
  %is_late = icmp eq i32 %i, 100000
  br i1 %is_late, label %late, label %latch
late:
  call void @use(i32 0)
  br label %latch
latch:
  %next = add i32 %i, 1
  %more = icmp ult i32 %next, %n
  %go = or i1 %more, %is_late
  br i1 %go, label %loop, label %done
done:
  ret void
}

define void @tgt_late_unwinding(i32 noundef %n) nounwind {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %latch ]
  %is_late = icmp eq i32 %i, 100000
  br i1 %is_late, label %late, label %latch
late:
  call void @use(i32 0)
  br label %latch
latch:
  %next = add i32 %i, 1
  %more = icmp ugt i32 %n, %next
  %go = or i1 %more, %is_late
  br i1 %go, label %loop, label %done
done:
  ret void
}

!0 = !{!"root"}
!1 = !{!"int", !0, i64 0}
!2 = !{!"float", !0, i64 0}
!3 = !{!1, !1, i64 0}
!4 = !{!2, !2, i64 0}
!5 = distinct !{!5}
!6 = distinct !{!6, !5}
!7 = !{!6}
!8 = !{}
