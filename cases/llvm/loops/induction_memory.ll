; What memory, lifetimes and escapes carry from one trip to the next. Most faults here show only on trip 100,000, so
; nothing but the induction stands between them and a proof. That trip is never the last, so they must cross a cut.

declare void @use(i32)
declare void @keep(ptr)
declare void @free(ptr allocptr) allockind("free") "alloc-family"="malloc"

; A register holds the cell during the loop.
; expect: proved (induction)
define void @src_promoted(ptr noundef %p, i32 noundef %n) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %old = load i32, ptr %p
  %new = add i32 %old, %i
  store i32 %new, ptr %p
  %next = add i32 %i, 1
  %go = icmp ult i32 %next, %n
  br i1 %go, label %loop, label %done
done:
  ret void
}

define void @tgt_promoted(ptr noundef %p, i32 noundef %n) {
entry:
  %first = load i32, ptr %p
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %old = phi i32 [ %first, %entry ], [ %new, %loop ]
  %new = add i32 %old, %i
  %next = add i32 %i, 1
  %go = icmp ult i32 %next, %n
  br i1 %go, label %loop, label %done
done:
  store i32 %new, ptr %p
  ret void
}

; A callee can see the cell.
; expect: refuted
define void @src_promoted_past_a_call(ptr noundef %p, i32 noundef %n) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %old = load i32, ptr %p
  %new = add i32 %old, %i
  store i32 %new, ptr %p
  call void @use(i32 0)
  %next = add i32 %i, 1
  %go = icmp ult i32 %next, %n
  br i1 %go, label %loop, label %done
done:
  ret void
}

define void @tgt_promoted_past_a_call(ptr noundef %p, i32 noundef %n) {
entry:
  %first = load i32, ptr %p
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %old = phi i32 [ %first, %entry ], [ %new, %loop ]
  %new = add i32 %old, %i
  call void @use(i32 0)
  %next = add i32 %i, 1
  %go = icmp ult i32 %next, %n
  br i1 %go, label %loop, label %done
done:
  store i32 %new, ptr %p
  ret void
}

; Another pointer may reach the cell.
; expect: bounded (induction failed)
define void @src_promoted_past_a_store(ptr noundef %p, ptr noundef %q, i32 noundef %n) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %old = load i32, ptr @cell
  %new = add i32 %old, %i
  store i32 %new, ptr @cell
  %far = icmp eq i32 %i, 100000
  %to = select i1 %far, ptr %q, ptr @other
  store i32 0, ptr %to
  %next = add i32 %i, 1
  %go = icmp ult i32 %next, %n
  br i1 %go, label %loop, label %done
done:
  ret void
}

define void @tgt_promoted_past_a_store(ptr noundef %p, ptr noundef %q, i32 noundef %n) {
entry:
  %first = load i32, ptr @cell
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %old = phi i32 [ %first, %entry ], [ %new, %loop ]
  %new = add i32 %old, %i
  %far = icmp eq i32 %i, 100000
  %to = select i1 %far, ptr %q, ptr @other
  store i32 0, ptr %to
  %next = add i32 %i, 1
  %go = icmp ult i32 %next, %n
  br i1 %go, label %loop, label %done
done:
  store i32 %new, ptr @cell
  ret void
}

; The types keep the stores off the loaded cell, and before loads it at least once.
; expect: proved (induction)
define void @src_hoisted_load(ptr noundef %p, ptr noundef %q, i32 noundef %n) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %v = load i32, ptr %q, !tbaa !3
  %x = zext i32 %i to i64
  %at = getelementptr inbounds float, ptr %p, i64 %x
  %f = bitcast i32 %v to float
  store float %f, ptr %at, !tbaa !4
  %next = add i32 %i, 1
  %go = icmp ult i32 %next, %n
  br i1 %go, label %loop, label %done
done:
  ret void
}

define void @tgt_hoisted_load(ptr noundef %p, ptr noundef %q, i32 noundef %n) {
entry:
  %v = load i32, ptr %q, !tbaa !3
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %x = zext i32 %i to i64
  %at = getelementptr inbounds float, ptr %p, i64 %x
  %f = bitcast i32 %v to float
  store float %f, ptr %at, !tbaa !4
  %next = add i32 %i, 1
  %go = icmp ult i32 %next, %n
  br i1 %go, label %loop, label %done
done:
  ret void
}

; Without types, a store may change it.
; expect: bounded (induction failed)
define void @src_hoisted_over_store(ptr noundef %p, i32 noundef %n) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %latch ]
  %far = icmp eq i32 %i, 100000
  br i1 %far, label %rare, label %latch
rare:
  store i32 1, ptr %p
  br label %latch
latch:
  %v = load i32, ptr @cell
  store i32 %v, ptr @other
  %next = add i32 %i, 1
  %more = icmp ult i32 %next, %n
  %go = or i1 %more, %far
  br i1 %go, label %loop, label %done
done:
  ret void
}

define void @tgt_hoisted_over_store(ptr noundef %p, i32 noundef %n) {
entry:
  %v = load i32, ptr @cell
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %latch ]
  %far = icmp eq i32 %i, 100000
  br i1 %far, label %rare, label %latch
rare:
  store i32 1, ptr %p
  br label %latch
latch:
  store i32 %v, ptr @other
  %next = add i32 %i, 1
  %more = icmp ult i32 %next, %n
  %go = or i1 %more, %far
  br i1 %go, label %loop, label %done
done:
  ret void
}

; Before may never load it.
; expect: refuted (ub)
define void @src_hoisted_from_rare_trip(ptr noundef %p, i32 noundef %n) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %latch ]
  %far = icmp eq i32 %i, 100000
  br i1 %far, label %rare, label %latch
rare:
  %v = load i32, ptr %p
  call void @use(i32 %v)
  br label %latch
latch:
  %next = add i32 %i, 1
  %more = icmp ult i32 %next, %n
  %go = or i1 %more, %far
  br i1 %go, label %loop, label %done
done:
  ret void
}

define void @tgt_hoisted_from_rare_trip(ptr noundef %p, i32 noundef %n) {
entry:
  %v = load i32, ptr %p
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %latch ]
  %far = icmp eq i32 %i, 100000
  br i1 %far, label %rare, label %latch
rare:
  call void @use(i32 %v)
  br label %latch
latch:
  %next = add i32 %i, 1
  %more = icmp ult i32 %next, %n
  %go = or i1 %more, %far
  br i1 %go, label %loop, label %done
done:
  ret void
}

; The difference is not seen until the return.
; expect: bounded (memory)
define void @src_late_store_differs(ptr noundef %p, i32 noundef %n) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %latch ]
  %far = icmp eq i32 %i, 100000
  br i1 %far, label %rare, label %latch
rare:
  store i32 1, ptr %p
  br label %latch
latch:
  %next = add i32 %i, 1
  %more = icmp ult i32 %next, %n
  %go = or i1 %more, %far
  br i1 %go, label %loop, label %done
done:
  ret void
}

define void @tgt_late_store_differs(ptr noundef %p, i32 noundef %n) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %latch ]
  %far = icmp eq i32 %i, 100000
  br i1 %far, label %rare, label %latch
rare:
  store i32 2, ptr %p
  br label %latch
latch:
  %next = add i32 %i, 1
  %more = icmp ult i32 %next, %n
  %go = or i1 %more, %far
  br i1 %go, label %loop, label %done
done:
  ret void
}

; So is a store that only before makes.
; expect: bounded (memory)
define void @src_late_store_dropped(ptr noundef %p, i32 noundef %n) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %latch ]
  %far = icmp eq i32 %i, 100000
  br i1 %far, label %rare, label %latch
rare:
  store i32 1, ptr %p
  br label %latch
latch:
  %next = add i32 %i, 1
  %more = icmp ult i32 %next, %n
  %go = or i1 %more, %far
  br i1 %go, label %loop, label %done
done:
  ret void
}

define void @tgt_late_store_dropped(ptr noundef %p, i32 noundef %n) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %latch ]
  %far = icmp eq i32 %i, 100000
  br i1 %far, label %rare, label %latch
rare:
  br label %latch
latch:
  %next = add i32 %i, 1
  %more = icmp ult i32 %next, %n
  %go = or i1 %more, %far
  br i1 %go, label %loop, label %done
done:
  ret void
}

; After has one event fewer.
; expect: bounded (the same events)
define void @src_late_call_dropped(i32 noundef %n) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %latch ]
  %far = icmp eq i32 %i, 100000
  br i1 %far, label %rare, label %latch
rare:
  call void @use(i32 0)
  br label %latch
latch:
  %next = add i32 %i, 1
  %more = icmp ult i32 %next, %n
  %go = or i1 %more, %far
  br i1 %go, label %loop, label %done
done:
  ret void
}

define void @tgt_late_call_dropped(i32 noundef %n) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %latch ]
  %far = icmp eq i32 %i, 100000
  br i1 %far, label %rare, label %latch
rare:
  br label %latch
latch:
  %next = add i32 %i, 1
  %more = icmp ult i32 %next, %n
  %go = or i1 %more, %far
  br i1 %go, label %loop, label %done
done:
  ret void
}

; The addresses are equal, but the objects need not be.
; expect: bounded (induction failed)
define void @src_late_provenance(ptr noundef %p, ptr noundef %q, i32 noundef %n) {
entry:
  %same = icmp eq ptr %p, %q
  call void @llvm.assume(i1 %same)
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %latch ]
  %far = icmp eq i32 %i, 100000
  br i1 %far, label %rare, label %latch
rare:
  store ptr %p, ptr @slot
  br label %latch
latch:
  %next = add i32 %i, 1
  %more = icmp ult i32 %next, %n
  %go = or i1 %more, %far
  br i1 %go, label %loop, label %done
done:
  ret void
}

define void @tgt_late_provenance(ptr noundef %p, ptr noundef %q, i32 noundef %n) {
entry:
  %same = icmp eq ptr %p, %q
  call void @llvm.assume(i1 %same)
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %latch ]
  %far = icmp eq i32 %i, 100000
  br i1 %far, label %rare, label %latch
rare:
  store ptr %q, ptr @slot
  br label %latch
latch:
  %next = add i32 %i, 1
  %more = icmp ult i32 %next, %n
  %go = or i1 %more, %far
  br i1 %go, label %loop, label %done
done:
  ret void
}

; Only after claims that the two stores do not overlap.
; expect: bounded (claims about aliasing)
define void @src_late_type_claim(ptr noundef %p, i32 noundef %n) {
entry:
  store i32 1, ptr @cell, !tbaa !3
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %latch ]
  %far = icmp eq i32 %i, 100000
  br i1 %far, label %rare, label %latch
rare:
  store float 1.0, ptr %p
  br label %latch
latch:
  %next = add i32 %i, 1
  %more = icmp ult i32 %next, %n
  %go = or i1 %more, %far
  br i1 %go, label %loop, label %done
done:
  ret void
}

define void @tgt_late_type_claim(ptr noundef %p, i32 noundef %n) {
entry:
  store i32 1, ptr @cell, !tbaa !3
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %latch ]
  %far = icmp eq i32 %i, 100000
  br i1 %far, label %rare, label %latch
rare:
  store float 1.0, ptr %p, !tbaa !4
  br label %latch
latch:
  %next = add i32 %i, 1
  %more = icmp ult i32 %next, %n
  %go = or i1 %more, %far
  br i1 %go, label %loop, label %done
done:
  ret void
}

; After reads an object that an earlier trip has ended.
; expect: bounded (induction failed)
define i32 @src_late_end_of_life(i32 noundef %n) {
entry:
  %a = alloca [2 x i32]
  call void @llvm.lifetime.start.p0(ptr %a)
  store i32 5, ptr %a
  call void @keep(ptr %a)
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %latch ]
  %far = icmp eq i32 %i, 100000
  br i1 %far, label %rare, label %latch
rare:
  br label %latch
latch:
  %next = add i32 %i, 1
  %more = icmp ult i32 %next, %n
  %go = or i1 %more, %far
  br i1 %go, label %loop, label %done
done:
  %v = load i32, ptr %a
  ret i32 %v
}

define i32 @tgt_late_end_of_life(i32 noundef %n) {
entry:
  %a = alloca [2 x i32]
  call void @llvm.lifetime.start.p0(ptr %a)
  store i32 5, ptr %a
  call void @keep(ptr %a)
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %latch ]
  %far = icmp eq i32 %i, 100000
  br i1 %far, label %rare, label %latch
rare:
  call void @llvm.lifetime.end.p0(ptr %a)
  br label %latch
latch:
  %next = add i32 %i, 1
  %more = icmp ult i32 %next, %n
  %go = or i1 %more, %far
  br i1 %go, label %loop, label %done
done:
  %v = load i32, ptr %a
  ret i32 %v
}

; The load is not safe once a trip has freed the object.
; expect: bounded (induction failed)
define void @src_late_free(ptr noundef %p, i32 noundef %n) {
entry:
  %v = load i32, ptr %p
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %latch ]
  %far = icmp eq i32 %i, 100000
  br i1 %far, label %rare, label %latch
rare:
  call void @free(ptr %p)
  br label %latch
latch:
  %next = add i32 %i, 1
  %more = icmp ult i32 %next, %n
  %go = or i1 %more, %far
  br i1 %go, label %loop, label %done
done:
  ret void
}

define void @tgt_late_free(ptr noundef %p, i32 noundef %n) {
entry:
  %v = load i32, ptr %p
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %latch ]
  %far = icmp eq i32 %i, 100000
  br i1 %far, label %rare, label %latch
rare:
  call void @free(ptr %p)
  br label %latch
latch:
  %next = add i32 %i, 1
  %more = icmp ult i32 %next, %n
  %go = or i1 %more, %far
  br i1 %go, label %loop, label %done
done:
  %w = load i32, ptr %p
  ret void
}

; Once the object has escaped, the last call may change it.
; expect: bounded (induction failed)
define i32 @src_late_escape(i32 noundef %n) {
entry:
  %a = alloca i32
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %latch ]
  %far = icmp eq i32 %i, 100000
  br i1 %far, label %rare, label %latch
rare:
  store ptr %a, ptr @slot
  br label %latch
latch:
  %next = add i32 %i, 1
  %more = icmp ult i32 %next, %n
  %go = or i1 %more, %far
  br i1 %go, label %loop, label %done
done:
  store i32 5, ptr %a
  call void @use(i32 0)
  %v = load i32, ptr %a
  ret i32 %v
}

define i32 @tgt_late_escape(i32 noundef %n) {
entry:
  %a = alloca i32
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %latch ]
  %far = icmp eq i32 %i, 100000
  br i1 %far, label %rare, label %latch
rare:
  store ptr %a, ptr @slot
  br label %latch
latch:
  %next = add i32 %i, 1
  %more = icmp ult i32 %next, %n
  %go = or i1 %more, %far
  br i1 %go, label %loop, label %done
done:
  store i32 5, ptr %a
  call void @use(i32 0)
  %v = load i32, ptr %a
  ret i32 5
}

; Here it cannot.
; expect: proved (induction)
define i32 @src_never_escapes(i32 noundef %n) {
entry:
  %a = alloca [2 x i32]
  %b = getelementptr i8, ptr %a, i64 4
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %latch ]
  %far = icmp eq i32 %i, 100000
  br i1 %far, label %rare, label %latch
rare:
  store i32 %i, ptr %b
  br label %latch
latch:
  %next = add i32 %i, 1
  %more = icmp ult i32 %next, %n
  %go = or i1 %more, %far
  br i1 %go, label %loop, label %done
done:
  store i32 5, ptr %a
  call void @use(i32 0)
  %v = load i32, ptr %a
  ret i32 %v
}

define i32 @tgt_never_escapes(i32 noundef %n) {
entry:
  %a = alloca [2 x i32]
  %b = getelementptr i8, ptr %a, i64 4
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %latch ]
  %far = icmp eq i32 %i, 100000
  br i1 %far, label %rare, label %latch
rare:
  store i32 %i, ptr %b
  br label %latch
latch:
  %next = add i32 %i, 1
  %more = icmp ult i32 %next, %n
  %go = or i1 %more, %far
  br i1 %go, label %loop, label %done
done:
  store i32 5, ptr %a
  call void @use(i32 0)
  %v = load i32, ptr %a
  ret i32 5
}

; A pointer in memory may be to a local object.
; expect: bounded (induction failed)
define i32 @src_late_pointer_to_local(i32 noundef %n) {
entry:
  %a = alloca i32
  %h = alloca [2 x ptr]
  store ptr @cell, ptr %h
  %g = getelementptr i8, ptr %h, i64 0
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %latch ]
  %far = icmp eq i32 %i, 100000
  br i1 %far, label %rare, label %latch
rare:
  store ptr %a, ptr %g
  br label %latch
latch:
  %next = add i32 %i, 1
  %more = icmp ult i32 %next, %n
  %go = or i1 %more, %far
  br i1 %go, label %loop, label %done
done:
  store i32 5, ptr %a
  %q = load ptr, ptr %h
  store i32 6, ptr %q
  %v = load i32, ptr %a
  ret i32 %v
}

define i32 @tgt_late_pointer_to_local(i32 noundef %n) {
entry:
  %a = alloca i32
  %h = alloca [2 x ptr]
  store ptr @cell, ptr %h
  %g = getelementptr i8, ptr %h, i64 0
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %latch ]
  %far = icmp eq i32 %i, 100000
  br i1 %far, label %rare, label %latch
rare:
  store ptr %a, ptr %g
  br label %latch
latch:
  %next = add i32 %i, 1
  %more = icmp ult i32 %next, %n
  %go = or i1 %more, %far
  br i1 %go, label %loop, label %done
done:
  store i32 5, ptr %a
  %q = load ptr, ptr %h
  store i32 6, ptr %q
  %v = load i32, ptr %a
  ret i32 5
}

; A pointer in memory may come from an argument that after promises not to write through.
; expect: bounded (induction failed)
define void @src_late_argument_in_memory(ptr noundef %p, i32 noundef %n) {
entry:
  %h = alloca [2 x ptr]
  store ptr @cell, ptr %h
  %g = getelementptr i8, ptr %h, i64 0
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %latch ]
  %far = icmp eq i32 %i, 100000
  br i1 %far, label %rare, label %latch
rare:
  store ptr %p, ptr %g
  br label %latch
latch:
  %next = add i32 %i, 1
  %more = icmp ult i32 %next, %n
  %go = or i1 %more, %far
  br i1 %go, label %loop, label %done
done:
  %q = load ptr, ptr %h
  store i32 6, ptr %q
  ret void
}

define void @tgt_late_argument_in_memory(ptr noundef readonly %p, i32 noundef %n) {
entry:
  %h = alloca [2 x ptr]
  store ptr @cell, ptr %h
  %g = getelementptr i8, ptr %h, i64 0
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %latch ]
  %far = icmp eq i32 %i, 100000
  br i1 %far, label %rare, label %latch
rare:
  store ptr %p, ptr %g
  br label %latch
latch:
  %next = add i32 %i, 1
  %more = icmp ult i32 %next, %n
  %go = or i1 %more, %far
  br i1 %go, label %loop, label %done
done:
  %q = load ptr, ptr %h
  store i32 6, ptr %q
  ret void
}

; A local variable becomes a phi.
; expect: proved (induction)
define i32 @src_variable_in_memory(i32 noundef %n) {
entry:
  %a = alloca i32
  store i32 0, ptr %a
  br label %loop
loop:
  %i = load i32, ptr %a
  %next = add i32 %i, 3
  store i32 %next, ptr %a
  %go = icmp ult i32 %next, %n
  br i1 %go, label %loop, label %done
done:
  %r = load i32, ptr %a
  ret i32 %r
}

define i32 @tgt_variable_in_memory(i32 noundef %n) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %next = add i32 %i, 3
  %go = icmp ult i32 %next, %n
  br i1 %go, label %loop, label %done
done:
  ret i32 %next
}

; Starting a lifetime again forgets the value.
; expect: bounded (induction failed)
define i32 @src_variable_restarted(i32 noundef %n) {
entry:
  %a = alloca i32
  call void @llvm.lifetime.start.p0(ptr %a)
  store i32 5, ptr %a
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %latch ]
  %far = icmp eq i32 %i, 100000
  br i1 %far, label %rare, label %latch
rare:
  br label %latch
latch:
  %next = add i32 %i, 1
  %more = icmp ult i32 %next, %n
  %go = or i1 %more, %far
  br i1 %go, label %loop, label %done
done:
  %v = load i32, ptr %a
  ret i32 %v
}

define i32 @tgt_variable_restarted(i32 noundef %n) {
entry:
  %a = alloca i32
  call void @llvm.lifetime.start.p0(ptr %a)
  store i32 5, ptr %a
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %latch ]
  %far = icmp eq i32 %i, 100000
  br i1 %far, label %rare, label %latch
rare:
  call void @llvm.lifetime.start.p0(ptr %a)
  br label %latch
latch:
  %next = add i32 %i, 1
  %more = icmp ult i32 %next, %n
  %go = or i1 %more, %far
  br i1 %go, label %loop, label %done
done:
  %v = load i32, ptr %a
  ret i32 %v
}

; A store to a variable outside its lifetime is UB.
; expect: bounded (induction failed)
define void @src_variable_stored_dead(i32 noundef %n) {
entry:
  %a = alloca i32
  call void @llvm.lifetime.start.p0(ptr %a)
  call void @llvm.lifetime.end.p0(ptr %a)
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %latch ]
  %far = icmp eq i32 %i, 100000
  br i1 %far, label %rare, label %latch
rare:
  br label %latch
latch:
  %next = add i32 %i, 1
  %more = icmp ult i32 %next, %n
  %go = or i1 %more, %far
  br i1 %go, label %loop, label %done
done:
  ret void
}

define void @tgt_variable_stored_dead(i32 noundef %n) {
entry:
  %a = alloca i32
  call void @llvm.lifetime.start.p0(ptr %a)
  call void @llvm.lifetime.end.p0(ptr %a)
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %latch ]
  %far = icmp eq i32 %i, 100000
  br i1 %far, label %rare, label %latch
rare:
  store i32 1, ptr %a
  br label %latch
latch:
  %next = add i32 %i, 1
  %more = icmp ult i32 %next, %n
  %go = or i1 %more, %far
  br i1 %go, label %loop, label %done
done:
  ret void
}

; A call that reads memory cannot be moved over a loop that writes it.
; expect: bounded (induction failed)
define i32 @src_pure_call_after_store(ptr noundef %p, i32 noundef %n) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %latch ]
  %far = icmp eq i32 %i, 100000
  br i1 %far, label %rare, label %latch
rare:
  store i32 1, ptr %p
  br label %latch
latch:
  %next = add i32 %i, 1
  %more = icmp ult i32 %next, %n
  %go = or i1 %more, %far
  br i1 %go, label %loop, label %done
done:
  %v = call i32 @peek()
  ret i32 %v
}

define i32 @tgt_pure_call_after_store(ptr noundef %p, i32 noundef %n) {
entry:
  %v = call i32 @peek()
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %latch ]
  %far = icmp eq i32 %i, 100000
  br i1 %far, label %rare, label %latch
rare:
  store i32 1, ptr %p
  br label %latch
latch:
  %next = add i32 %i, 1
  %more = icmp ult i32 %next, %n
  %go = or i1 %more, %far
  br i1 %go, label %loop, label %done
done:
  ret i32 %v
}

declare i32 @peek() nounwind willreturn memory(read)

@cell = global i32 0
@other = global i32 0
@slot = global ptr null

!0 = !{!"root"}
!1 = !{!"int", !0, i64 0}
!2 = !{!"float", !0, i64 0}
!3 = !{!1, !1, i64 0}
!4 = !{!2, !2, i64 0}
