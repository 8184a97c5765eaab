; Promises that a loop ends, and UB that before would reach only later.

declare i1 @poll() memory(none) willreturn
declare void @use(i32)
declare void @wait() memory(none) nounwind
declare i32 @personality(...)

; Both latches have the promise on both sides.
; expect: proved (induction)
define void @src_both_latches_promise(i1 noundef %spin, i8 noundef %k) {
entry:
  br label %loop
loop:
  br i1 %spin, label %again, label %work
again:
  br label %loop, !llvm.loop !0
work:
  %go = icmp ne i8 %k, 0
  br i1 %go, label %loop, label %done, !llvm.loop !0
done:
  ret void
}

define void @tgt_both_latches_promise(i1 noundef %spin, i8 noundef %k) {
entry:
  br label %loop
loop:
  br i1 %spin, label %again, label %work
again:
  br label %loop, !llvm.loop !2
work:
  %go = icmp ugt i8 %k, 0
  br i1 %go, label %loop, label %done, !llvm.loop !2
done:
  ret void
}

; The latches of before disagree, so LLVM finds no promise, and `%spin` keeps it going for ever. After makes that UB.
; expect: unknown (repeats the loop at `%loop`)
define void @src_promise_spread_to_other_latch(i1 noundef %spin, i8 noundef %k) {
entry:
  br label %loop
loop:
  br i1 %spin, label %again, label %work
again:
  br label %loop
work:
  %go = icmp ne i8 %k, 0
  br i1 %go, label %loop, label %done, !llvm.loop !0
done:
  ret void
}

define void @tgt_promise_spread_to_other_latch(i1 noundef %spin, i8 noundef %k) {
entry:
  br label %loop
loop:
  br i1 %spin, label %again, label %work
again:
  br label %loop, !llvm.loop !2
work:
  %go = icmp ugt i8 %k, 0
  br i1 %go, label %loop, label %done, !llvm.loop !2
done:
  ret void
}

; The latch is an `invoke`.
; expect: proved
define void @src_invoke_as_latch(i8 noundef %k) personality ptr @personality {
entry:
  br label %loop
loop:
  %go = icmp ne i8 %k, 0
  br i1 %go, label %call, label %done
call:
  %r = invoke i1 @poll() to label %loop unwind label %pad
pad:
  %e = landingpad { ptr, i32 } cleanup
  ret void
done:
  ret void
}

define void @tgt_invoke_as_latch(i8 noundef %k) personality ptr @personality {
entry:
  br label %loop
loop:
  %go = icmp ugt i8 %k, 0
  br i1 %go, label %call, label %done
call:
  %r = invoke i1 @poll() to label %loop unwind label %pad
pad:
  %e = landingpad { ptr, i32 } cleanup
  ret void
done:
  ret void
}

; The loop may spin without any effect, and after adds `mustprogress`.
; expect: refuted (ub)
define void @src_invoke_as_latch_adds_progress(i8 noundef %k) personality ptr @personality {
entry:
  br label %loop
loop:
  %go = icmp ne i8 %k, 0
  br i1 %go, label %call, label %done
call:
  %r = invoke i1 @poll() to label %loop unwind label %pad
pad:
  %e = landingpad { ptr, i32 } cleanup
  ret void
done:
  ret void
}

define void @tgt_invoke_as_latch_adds_progress(i8 noundef %k) mustprogress personality ptr @personality {
entry:
  br label %loop
loop:
  %go = icmp ugt i8 %k, 0
  br i1 %go, label %call, label %done
call:
  %r = invoke i1 @poll() to label %loop unwind label %pad
pad:
  %e = landingpad { ptr, i32 } cleanup
  ret void
done:
  ret void
}

; A loop with two entries.
; expect: proved (induction)
define i32 @src_irreducible(i1 noundef %side, i32 noundef %n) {
entry:
  br i1 %side, label %a, label %b
a:
  %u = phi i32 [ 0, %entry ], [ %w, %b ]
  %u1 = add i32 %u, 1
  br label %b
b:
  %v = phi i32 [ 1, %entry ], [ %u1, %a ]
  %w = add i32 %v, 1
  %go = icmp ne i32 %w, %n
  br i1 %go, label %a, label %done
done:
  ret i32 %v
}

define i32 @tgt_irreducible(i1 noundef %side, i32 noundef %n) {
entry:
  br i1 %side, label %a, label %b
a:
  %u = phi i32 [ 0, %entry ], [ %w, %b ]
  %u1 = add i32 %u, 1
  br label %b
b:
  %v = phi i32 [ 1, %entry ], [ %u1, %a ]
  %w = add i32 %v, 1
  %go = icmp ne i32 %n, %w
  br i1 %go, label %a, label %done
done:
  %r = sub i32 %w, 1
  ret i32 %r
}

; It spins for odd `%n`, and after adds `mustprogress`.
; expect: bounded (promises that the loop ends)
define i32 @src_irreducible_adds_progress(i1 noundef %side, i32 noundef %n) {
entry:
  br i1 %side, label %a, label %b
a:
  %u = phi i32 [ 0, %entry ], [ %w, %b ]
  %u1 = add i32 %u, 1
  br label %b
b:
  %v = phi i32 [ 1, %entry ], [ %u1, %a ]
  %w = add i32 %v, 1
  %go = icmp ne i32 %w, %n
  br i1 %go, label %a, label %done
done:
  ret i32 %v
}

define i32 @tgt_irreducible_adds_progress(i1 noundef %side, i32 noundef %n) mustprogress {
entry:
  br i1 %side, label %a, label %b
a:
  %u = phi i32 [ 0, %entry ], [ %w, %b ]
  %u1 = add i32 %u, 1
  br label %b
b:
  %v = phi i32 [ 1, %entry ], [ %u1, %a ]
  %w = add i32 %v, 1
  %go = icmp ne i32 %n, %w
  br i1 %go, label %a, label %done
done:
  ret i32 %v
}

; The inner loop may have come from a callee, which the promise of the outer one does not cover.
; expect: unknown (repeats the loop at `%inner`)
define void @src_promise_moved_inwards(i1 noundef %spin, i8 noundef %k) {
entry:
  br label %outer
outer:
  br label %inner
inner:
  %go = icmp ne i8 %k, 0
  br i1 %go, label %inner, label %latch
latch:
  br i1 %spin, label %outer, label %done, !llvm.loop !0
done:
  ret void
}

define void @tgt_promise_moved_inwards(i1 noundef %spin, i8 noundef %k) {
entry:
  br label %outer
outer:
  br label %inner
inner:
  %go = icmp ugt i8 %k, 0
  br i1 %go, label %inner, label %latch, !llvm.loop !2
latch:
  br i1 %spin, label %outer, label %done
done:
  ret void
}

; The outer loop of before may spin.
; expect: refuted (ub)
define void @src_promise_moved_outwards(i1 noundef %spin, i8 noundef %k) {
entry:
  br label %outer
outer:
  br label %inner
inner:
  %go = icmp ne i8 %k, 0
  br i1 %go, label %inner, label %latch, !llvm.loop !0
latch:
  br i1 %spin, label %outer, label %done
done:
  ret void
}

define void @tgt_promise_moved_outwards(i1 noundef %spin, i8 noundef %k) {
entry:
  br label %outer
outer:
  br label %inner
inner:
  %go = icmp ugt i8 %k, 0
  br i1 %go, label %inner, label %latch
latch:
  br i1 %spin, label %outer, label %done, !llvm.loop !2
done:
  ret void
}

; After gets stuck on a late trip, though both sides promise to end.
; expect: unknown (repeats the loop at `%spin`)
define void @src_late_spin(i32 noundef %n) mustprogress {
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
  %more = icmp ult i32 %next, %n
  %go = or i1 %more, %is_late
  br i1 %go, label %loop, label %done
done:
  ret void
}

define void @tgt_late_spin(i32 noundef %n) mustprogress {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %latch ]
  %is_late = icmp eq i32 %i, 100000
  br i1 %is_late, label %late, label %latch
late:
  br label %spin
spin:
  %stay = icmp ne i32 %n, 0
  br i1 %stay, label %spin, label %out
out:
  br label %latch
latch:
  %next = add i32 %i, 1
  %more = icmp ugt i32 %n, %next
  %go = or i1 %more, %is_late
  br i1 %go, label %loop, label %done
done:
  ret void
}

; After adds a late call that may not return.
; expect: bounded (induction failed)
define void @src_late_wait_added(i32 noundef %n) {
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
  %more = icmp ult i32 %next, %n
  %go = or i1 %more, %is_late
  br i1 %go, label %loop, label %done
done:
  ret void
}

define void @tgt_late_wait_added(i32 noundef %n) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %latch ]
  %is_late = icmp eq i32 %i, 100000
  br i1 %is_late, label %late, label %latch
late:
  call void @wait()
  br label %latch
latch:
  %next = add i32 %i, 1
  %more = icmp ugt i32 %n, %next
  %go = or i1 %more, %is_late
  br i1 %go, label %loop, label %done
done:
  ret void
}

; Before divides first, so its UB excuses the call.
; expect: proved (induction)
define void @src_late_division_moved_down(i32 noundef %d, i32 noundef %n) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %latch ]
  %is_late = icmp eq i32 %i, 100000
  br i1 %is_late, label %late, label %latch
late:
  %q = udiv i32 1000, %d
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

define void @tgt_late_division_moved_down(i32 noundef %d, i32 noundef %n) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %latch ]
  %is_late = icmp eq i32 %i, 100000
  br i1 %is_late, label %late, label %latch
late:
  call void @use(i32 0)
  %q = udiv i32 1000, %d
  br label %latch
latch:
  %next = add i32 %i, 1
  %more = icmp ugt i32 %n, %next
  %go = or i1 %more, %is_late
  br i1 %go, label %loop, label %done
done:
  ret void
}

; The call may not return, and then before never divides.
; expect: bounded (induction failed)
define void @src_late_division_moved_up(i32 noundef %d, i32 noundef %n) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %latch ]
  %is_late = icmp eq i32 %i, 100000
  br i1 %is_late, label %late, label %latch
late:
  call void @use(i32 0)
  %q = udiv i32 1000, %d
  br label %latch
latch:
  %next = add i32 %i, 1
  %more = icmp ult i32 %next, %n
  %go = or i1 %more, %is_late
  br i1 %go, label %loop, label %done
done:
  ret void
}

define void @tgt_late_division_moved_up(i32 noundef %d, i32 noundef %n) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %latch ]
  %is_late = icmp eq i32 %i, 100000
  br i1 %is_late, label %late, label %latch
late:
  %q = udiv i32 1000, %d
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

; Before divides only after a loop that may never end.
; expect: bounded (induction failed)
define void @src_late_division_from_past_the_loop(i32 noundef %d, i32 noundef %n) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %latch ]
  call void @wait()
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
  %q = udiv i32 1000, %d
  ret void
}

define void @tgt_late_division_from_past_the_loop(i32 noundef %d, i32 noundef %n) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %latch ]
  call void @wait()
  %is_late = icmp eq i32 %i, 100000
  br i1 %is_late, label %late, label %latch
late:
  %q = udiv i32 1000, %d
  br label %latch
latch:
  %next = add i32 %i, 1
  %more = icmp ugt i32 %n, %next
  %go = or i1 %more, %is_late
  br i1 %go, label %loop, label %done
done:
  ret void
}

!0 = distinct !{!0, !1}
!1 = !{!"llvm.loop.mustprogress"}
!2 = distinct !{!2, !1}
