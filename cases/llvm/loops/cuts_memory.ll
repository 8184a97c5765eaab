; Memory, local objects and the results of calls, as they are seen many trips later.

@cell = global i32 0

declare void @use(i32)
declare void @keep(ptr)
declare void @touch() memory(inaccessiblemem: readwrite) nounwind willreturn
declare i32 @state() memory(inaccessiblemem: read) nounwind willreturn
declare i32 @peek(ptr) memory(argmem: read) nounwind willreturn
declare i32 @next()
declare i32 @personality(...)

; After uses what the callee read on the trip before, though a late trip changes it.
; expect: bounded (induction failed)
define i32 @src_reading_of_last_trip(ptr noundef %p, i32 noundef %n) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %latch ]
  %v = call i32 @peek(ptr %p)
  %is_late = icmp eq i32 %i, 100000
  br i1 %is_late, label %late, label %latch
late:
  store i32 5, ptr %p
  br label %latch
latch:
  %next = add i32 %i, 1
  %more = icmp ult i32 %next, %n
  %go = or i1 %more, %is_late
  br i1 %go, label %loop, label %done
done:
  ret i32 %v
}

define i32 @tgt_reading_of_last_trip(ptr noundef %p, i32 noundef %n) {
entry:
  %first = call i32 @peek(ptr %p)
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %latch ]
  %old = phi i32 [ %first, %entry ], [ %v, %latch ]
  %v = call i32 @peek(ptr %p)
  %is_late = icmp eq i32 %i, 100000
  br i1 %is_late, label %late, label %latch
late:
  store i32 5, ptr %p
  br label %latch
latch:
  %next = add i32 %i, 1
  %more = icmp ugt i32 %n, %next
  %go = or i1 %more, %is_late
  br i1 %go, label %loop, label %done
done:
  ret i32 %old
}

; Both sides write the local array on a late trip.
; expect: proved (induction)
define i32 @src_late_store_to_local_kept(i32 noundef %n) {
entry:
  %a = alloca [2 x i32]
  %b = getelementptr i32, ptr %a, i64 1
  store i32 1, ptr %b
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %latch ]
  %is_late = icmp eq i32 %i, 100000
  br i1 %is_late, label %late, label %latch
late:
  store i32 2, ptr %b
  br label %latch
latch:
  %next = add i32 %i, 1
  %more = icmp ult i32 %next, %n
  %go = or i1 %more, %is_late
  br i1 %go, label %loop, label %done
done:
  %v = load i32, ptr %b
  ret i32 %v
}

define i32 @tgt_late_store_to_local_kept(i32 noundef %n) {
entry:
  %a = alloca [2 x i32]
  %b = getelementptr i32, ptr %a, i64 1
  store i32 1, ptr %b
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %latch ]
  %is_late = icmp eq i32 %i, 100000
  br i1 %is_late, label %late, label %latch
late:
  store i32 2, ptr %b
  br label %latch
latch:
  %next = add i32 %i, 1
  %more = icmp ugt i32 %n, %next
  %go = or i1 %more, %is_late
  br i1 %go, label %loop, label %done
done:
  %v = load i32, ptr %b
  ret i32 %v
}

; Only before writes the local array on a late trip.
; expect: bounded (induction failed)
define i32 @src_late_store_to_local_dropped(i32 noundef %n) {
entry:
  %a = alloca [2 x i32]
  %b = getelementptr i32, ptr %a, i64 1
  store i32 1, ptr %b
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %latch ]
  %is_late = icmp eq i32 %i, 100000
  br i1 %is_late, label %late, label %latch
late:
  store i32 2, ptr %b
  br label %latch
latch:
  %next = add i32 %i, 1
  %more = icmp ult i32 %next, %n
  %go = or i1 %more, %is_late
  br i1 %go, label %loop, label %done
done:
  %v = load i32, ptr %b
  ret i32 %v
}

define i32 @tgt_late_store_to_local_dropped(i32 noundef %n) {
entry:
  %a = alloca [2 x i32]
  %b = getelementptr i32, ptr %a, i64 1
  store i32 1, ptr %b
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %latch ]
  %is_late = icmp eq i32 %i, 100000
  br i1 %is_late, label %late, label %latch
late:
  br label %latch
latch:
  %next = add i32 %i, 1
  %more = icmp ugt i32 %n, %next
  %go = or i1 %more, %is_late
  br i1 %go, label %loop, label %done
done:
  %v = load i32, ptr %b
  ret i32 %v
}

; After has no array, and forgets the late store.
; expect: bounded (induction failed)
define i32 @src_late_store_to_local_removed(i32 noundef %n) {
entry:
  %a = alloca [2 x i32]
  %b = getelementptr i32, ptr %a, i64 1
  store i32 1, ptr %b
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %latch ]
  %is_late = icmp eq i32 %i, 100000
  br i1 %is_late, label %late, label %latch
late:
  store i32 2, ptr %b
  br label %latch
latch:
  %next = add i32 %i, 1
  %more = icmp ult i32 %next, %n
  %go = or i1 %more, %is_late
  br i1 %go, label %loop, label %done
done:
  %v = load i32, ptr %b
  ret i32 %v
}

define i32 @tgt_late_store_to_local_removed(i32 noundef %n) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %latch ]
  %is_late = icmp eq i32 %i, 100000
  br i1 %is_late, label %late, label %latch
late:
  br label %latch
latch:
  %next = add i32 %i, 1
  %more = icmp ugt i32 %n, %next
  %go = or i1 %more, %is_late
  br i1 %go, label %loop, label %done
done:
  ret i32 1
}

; Only before writes its `byval` copy on a late trip.
; expect: bounded (induction failed)
define i32 @src_late_store_to_copy_dropped(ptr byval(i32) align 4 %p, i32 noundef %n) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %latch ]
  %is_late = icmp eq i32 %i, 100000
  br i1 %is_late, label %late, label %latch
late:
  store i32 2, ptr %p
  br label %latch
latch:
  %next = add i32 %i, 1
  %more = icmp ult i32 %next, %n
  %go = or i1 %more, %is_late
  br i1 %go, label %loop, label %done
done:
  %v = load i32, ptr %p
  ret i32 %v
}

define i32 @tgt_late_store_to_copy_dropped(ptr byval(i32) align 4 %p, i32 noundef %n) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %latch ]
  %is_late = icmp eq i32 %i, 100000
  br i1 %is_late, label %late, label %latch
late:
  br label %latch
latch:
  %next = add i32 %i, 1
  %more = icmp ugt i32 %n, %next
  %go = or i1 %more, %is_late
  br i1 %go, label %loop, label %done
done:
  %v = load i32, ptr %p
  ret i32 %v
}

; The local has escaped, so a late callee may change it.
; expect: bounded (induction failed)
define i32 @src_late_call_writes_local(i32 noundef %n) {
entry:
  %a = alloca i32
  call void @keep(ptr %a)
  store i32 1, ptr %a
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
  %v = load i32, ptr %a
  ret i32 %v
}

define i32 @tgt_late_call_writes_local(i32 noundef %n) {
entry:
  %a = alloca i32
  call void @keep(ptr %a)
  store i32 1, ptr %a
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
  ret i32 1
}

; A late store overlaps one byte of the cell that after keeps in a register.
; expect: bounded (induction failed)
define void @src_late_overlap_with_promoted_cell(i32 noundef %n) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %latch ]
  %old = load i32, ptr @cell
  %new = add i32 %old, 1
  store i32 %new, ptr @cell
  %is_late = icmp eq i32 %i, 100000
  br i1 %is_late, label %late, label %latch
late:
  store i8 9, ptr getelementptr (i8, ptr @cell, i64 3)
  br label %latch
latch:
  %next = add i32 %i, 1
  %more = icmp ult i32 %next, %n
  %go = or i1 %more, %is_late
  br i1 %go, label %loop, label %done
done:
  ret void
}

define void @tgt_late_overlap_with_promoted_cell(i32 noundef %n) {
entry:
  %first = load i32, ptr @cell
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %latch ]
  %old = phi i32 [ %first, %entry ], [ %new, %latch ]
  %new = add i32 %old, 1
  %is_late = icmp eq i32 %i, 100000
  br i1 %is_late, label %late, label %latch
late:
  store i8 9, ptr getelementptr (i8, ptr @cell, i64 3)
  br label %latch
latch:
  %next = add i32 %i, 1
  %more = icmp ugt i32 %n, %next
  %go = or i1 %more, %is_late
  br i1 %go, label %loop, label %done
done:
  store i32 %new, ptr @cell
  ret void
}

; A late callee reads the cell that after keeps in a register.
; expect: bounded (induction failed)
define void @src_late_read_of_promoted_cell(i32 noundef %n) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %latch ]
  store i32 %i, ptr @cell
  %is_late = icmp eq i32 %i, 100000
  br i1 %is_late, label %late, label %latch
late:
  %v = call i32 @peek(ptr @cell)
  call void @use(i32 %v) memory(inaccessiblemem: readwrite) nounwind
  br label %latch
latch:
  %next = add i32 %i, 1
  %more = icmp ult i32 %next, %n
  %go = or i1 %more, %is_late
  br i1 %go, label %loop, label %done
done:
  ret void
}

define void @tgt_late_read_of_promoted_cell(i32 noundef %n) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %latch ]
  %is_late = icmp eq i32 %i, 100000
  br i1 %is_late, label %late, label %latch
late:
  %v = call i32 @peek(ptr @cell)
  call void @use(i32 %v) memory(inaccessiblemem: readwrite) nounwind
  br label %latch
latch:
  %next = add i32 %i, 1
  %more = icmp ugt i32 %n, %next
  %go = or i1 %more, %is_late
  br i1 %go, label %loop, label %done
done:
  store i32 %i, ptr @cell
  ret void
}

; Only the last store to the cell is seen.
; expect: proved (induction)
define void @src_sunk_store(i32 noundef %n) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  store i32 %i, ptr @cell
  %next = add i32 %i, 1
  %go = icmp ult i32 %next, %n
  br i1 %go, label %loop, label %done
done:
  ret void
}

define void @tgt_sunk_store(i32 noundef %n) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %next = add i32 %i, 1
  %go = icmp ugt i32 %n, %next
  br i1 %go, label %loop, label %done
done:
  store i32 %i, ptr @cell
  ret void
}

; Nothing in the loop changes what the callee reads.
; expect: proved (induction)
define i32 @src_hidden_state_kept(i32 noundef %n) {
entry:
  %u = call i32 @state()
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %latch ]
  %is_late = icmp eq i32 %i, 100000
  br i1 %is_late, label %late, label %latch
late:
  br label %latch
latch:
  %next = add i32 %i, 1
  %more = icmp ult i32 %next, %n
  %go = or i1 %more, %is_late
  br i1 %go, label %loop, label %done
done:
  %v = call i32 @state()
  ret i32 %v
}

define i32 @tgt_hidden_state_kept(i32 noundef %n) {
entry:
  %v = call i32 @state()
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %latch ]
  %is_late = icmp eq i32 %i, 100000
  br i1 %is_late, label %late, label %latch
late:
  br label %latch
latch:
  %next = add i32 %i, 1
  %more = icmp ugt i32 %n, %next
  %go = or i1 %more, %is_late
  br i1 %go, label %loop, label %done
done:
  ret i32 %v
}

; A late call changes what the callee reads.
; expect: bounded (induction failed)
define i32 @src_hidden_state_changed_late(i32 noundef %n) {
entry:
  %u = call i32 @state()
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %latch ]
  %is_late = icmp eq i32 %i, 100000
  br i1 %is_late, label %late, label %latch
late:
  call void @touch()
  br label %latch
latch:
  %next = add i32 %i, 1
  %more = icmp ult i32 %next, %n
  %go = or i1 %more, %is_late
  br i1 %go, label %loop, label %done
done:
  %v = call i32 @state()
  ret i32 %v
}

define i32 @tgt_hidden_state_changed_late(i32 noundef %n) {
entry:
  %v = call i32 @state()
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %latch ]
  %is_late = icmp eq i32 %i, 100000
  br i1 %is_late, label %late, label %latch
late:
  call void @touch()
  br label %latch
latch:
  %next = add i32 %i, 1
  %more = icmp ugt i32 %n, %next
  %go = or i1 %more, %is_late
  br i1 %go, label %loop, label %done
done:
  ret i32 %v
}

; Both sides pass on the last exception.
; expect: proved (induction)
define void @src_late_resume() personality ptr @personality {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %latch ]
  %old = phi { ptr, i32 } [ zeroinitializer, %entry ], [ %e, %latch ]
  invoke void @use(i32 %i) to label %done unwind label %pad
pad:
  %e = landingpad { ptr, i32 } cleanup
  %is_late = icmp eq i32 %i, 100000
  br i1 %is_late, label %throw, label %latch
latch:
  %next = add i32 %i, 1
  br label %loop
throw:
  resume { ptr, i32 } %e
done:
  ret void
}

define void @tgt_late_resume() personality ptr @personality {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %latch ]
  %old = phi { ptr, i32 } [ zeroinitializer, %entry ], [ %e, %latch ]
  invoke void @use(i32 %i) to label %done unwind label %pad
pad:
  %e = landingpad { ptr, i32 } cleanup
  %is_late = icmp eq i32 %i, 100000
  br i1 %is_late, label %throw, label %latch
latch:
  %next = sub i32 %i, -1
  br label %loop
throw:
  resume { ptr, i32 } %e
done:
  ret void
}

; After passes on the exception of the trip before.
; expect: bounded (induction failed)
define void @src_late_resume_of_last_trip() personality ptr @personality {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %latch ]
  %old = phi { ptr, i32 } [ zeroinitializer, %entry ], [ %e, %latch ]
  invoke void @use(i32 %i) to label %done unwind label %pad
pad:
  %e = landingpad { ptr, i32 } cleanup
  %is_late = icmp eq i32 %i, 100000
  br i1 %is_late, label %throw, label %latch
latch:
  %next = add i32 %i, 1
  br label %loop
throw:
  resume { ptr, i32 } %e
done:
  ret void
}

define void @tgt_late_resume_of_last_trip() personality ptr @personality {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %latch ]
  %old = phi { ptr, i32 } [ zeroinitializer, %entry ], [ %e, %latch ]
  invoke void @use(i32 %i) to label %done unwind label %pad
pad:
  %e = landingpad { ptr, i32 } cleanup
  %is_late = icmp eq i32 %i, 100000
  br i1 %is_late, label %throw, label %latch
latch:
  %next = sub i32 %i, -1
  br label %loop
throw:
  resume { ptr, i32 } %old
done:
  ret void
}

; A loop with two entries uses the result of the trip before.
; expect: proved (induction)
define void @src_irreducible_result(i1 noundef %c, i32 noundef %n) {
entry:
  %seed = call i32 @next()
  br i1 %c, label %a, label %b
a:
  %u = phi i32 [ 0, %entry ], [ %w, %b ]
  %kept = phi i32 [ %seed, %entry ], [ %got, %b ]
  %new = call i32 @next()
  %is_late = icmp eq i32 %u, 100000
  %seen = add i32 %kept, 0
  call void @use(i32 %seen)
  br label %b
b:
  %v = phi i32 [ 0, %entry ], [ %u, %a ]
  %got = phi i32 [ %seed, %entry ], [ %new, %a ]
  %w = add i32 %v, 1
  %go = icmp ult i32 %w, %n
  br i1 %go, label %a, label %done
done:
  ret void
}

define void @tgt_irreducible_result(i1 noundef %c, i32 noundef %n) {
entry:
  %seed = call i32 @next()
  br i1 %c, label %a, label %b
a:
  %u = phi i32 [ 0, %entry ], [ %w, %b ]
  %kept = phi i32 [ %seed, %entry ], [ %got, %b ]
  %new = call i32 @next()
  %is_late = icmp eq i32 %u, 100000
  %seen = select i1 %is_late, i32 %kept, i32 %kept
  call void @use(i32 %seen)
  br label %b
b:
  %v = phi i32 [ 0, %entry ], [ %u, %a ]
  %got = phi i32 [ %seed, %entry ], [ %new, %a ]
  %w = add i32 %v, 1
  %go = icmp ult i32 %w, %n
  br i1 %go, label %a, label %done
done:
  ret void
}

; On a late trip, after uses the result of this trip instead.
; expect: bounded (induction failed)
define void @src_irreducible_result_too_new(i1 noundef %c, i32 noundef %n) {
entry:
  %seed = call i32 @next()
  br i1 %c, label %a, label %b
a:
  %u = phi i32 [ 0, %entry ], [ %w, %b ]
  %kept = phi i32 [ %seed, %entry ], [ %got, %b ]
  %new = call i32 @next()
  %is_late = icmp eq i32 %u, 100000
  %seen = add i32 %kept, 0
  call void @use(i32 %seen)
  br label %b
b:
  %v = phi i32 [ 0, %entry ], [ %u, %a ]
  %got = phi i32 [ %seed, %entry ], [ %new, %a ]
  %w = add i32 %v, 1
  %go = icmp ult i32 %w, %n
  br i1 %go, label %a, label %done
done:
  ret void
}

define void @tgt_irreducible_result_too_new(i1 noundef %c, i32 noundef %n) {
entry:
  %seed = call i32 @next()
  br i1 %c, label %a, label %b
a:
  %u = phi i32 [ 0, %entry ], [ %w, %b ]
  %kept = phi i32 [ %seed, %entry ], [ %got, %b ]
  %new = call i32 @next()
  %is_late = icmp eq i32 %u, 100000
  %seen = select i1 %is_late, i32 %new, i32 %kept
  call void @use(i32 %seen)
  br label %b
b:
  %v = phi i32 [ 0, %entry ], [ %u, %a ]
  %got = phi i32 [ %seed, %entry ], [ %new, %a ]
  %w = add i32 %v, 1
  %go = icmp ult i32 %w, %n
  br i1 %go, label %a, label %done
done:
  ret void
}

; A late trip puts the address of a local where the callee then finds it.
; expect: bounded (induction failed)
define i32 @src_late_pointer_in_holder(i32 noundef %n) {
entry:
  %a = alloca i32
  %holder = alloca [2 x ptr]
  %slot = getelementptr ptr, ptr %holder, i64 1
  store ptr null, ptr %slot
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %latch ]
  %is_late = icmp eq i32 %i, 100000
  br i1 %is_late, label %late, label %latch
late:
  store ptr %a, ptr %slot
  br label %latch
latch:
  %next = add i32 %i, 1
  %more = icmp ult i32 %next, %n
  %go = or i1 %more, %is_late
  br i1 %go, label %loop, label %done
done:
  store i32 1, ptr %a
  call void @keep(ptr %holder)
  %v = load i32, ptr %a
  ret i32 %v
}

define i32 @tgt_late_pointer_in_holder(i32 noundef %n) {
entry:
  %a = alloca i32
  %holder = alloca [2 x ptr]
  %slot = getelementptr ptr, ptr %holder, i64 1
  store ptr null, ptr %slot
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %latch ]
  %is_late = icmp eq i32 %i, 100000
  br i1 %is_late, label %late, label %latch
late:
  store ptr %a, ptr %slot
  br label %latch
latch:
  %next = add i32 %i, 1
  %more = icmp ugt i32 %n, %next
  %go = or i1 %more, %is_late
  br i1 %go, label %loop, label %done
done:
  store i32 1, ptr %a
  call void @keep(ptr %holder)
  ret i32 1
}
