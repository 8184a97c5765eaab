; Executions that do not end.

declare void @tick(i32)
declare void @note(i32) willreturn nounwind memory(inaccessiblemem: readwrite)
declare void @linger(i32) nounwind memory(none)
declare void @hasten(i32) nounwind memory(none) mustprogress

; Before waits for ever if the key is 77.
; expect: refuted (events)
define i32 @src_wait_dropped(i32 noundef %key) {
entry:
  br label %loop
loop:
  %stay = icmp eq i32 %key, 77
  br i1 %stay, label %loop, label %done
done:
  ret i32 %key
}
define i32 @tgt_wait_dropped(i32 noundef %key) {
  ret i32 %key
}

; With the promise, that is UB.
; expect: proved
define i32 @src_promised_wait_dropped(i32 noundef %key) mustprogress {
entry:
  br label %loop
loop:
  %stay = icmp eq i32 %key, 77
  br i1 %stay, label %loop, label %done
done:
  ret i32 %key
}
define i32 @tgt_promised_wait_dropped(i32 noundef %key) mustprogress {
  ret i32 %key
}

; The count never repeats, but it has no say in whether the loop ends.
; expect: refuted (ub)
define i64 @src_counting_wait_is_unreachable(i1 noundef %stay) {
entry:
  br label %loop
loop:
  %count = phi i64 [ 0, %entry ], [ %next, %loop ]
  %next = add i64 %count, 1
  br i1 %stay, label %loop, label %done
done:
  ret i64 %count
}
define i64 @tgt_counting_wait_is_unreachable(i1 noundef %stay) {
  br i1 %stay, label %never, label %done
never:
  unreachable
done:
  ret i64 0
}

; Before can leave after any number of trips, so 100 is one of its results.
; expect: unknown
define i8 @src_count_is_chosen() {
entry:
  br label %loop
loop:
  %count = phi i8 [ 0, %entry ], [ %next, %loop ]
  %next = add i8 %count, 1
  %stay = freeze i1 poison
  br i1 %stay, label %loop, label %done
done:
  ret i8 %count
}
define i8 @tgt_count_is_chosen() {
  ret i8 100
}

; Storing the same again changes nothing.
; expect: refuted (events)
define void @src_starts_to_spin(ptr noundef %p, i8 noundef %key) {
  store i8 1, ptr %p
  ret void
}
define void @tgt_starts_to_spin(ptr noundef %p, i8 noundef %key) {
entry:
  br label %loop
loop:
  store i8 1, ptr %p
  %stay = icmp eq i8 %key, 77
  br i1 %stay, label %loop, label %done
done:
  ret void
}

; After makes a call where before has fallen silent.
; expect: refuted (events)
define void @src_call_after_silence() {
entry:
  call void @tick(i32 0)
  br label %loop
loop:
  br label %loop
}
define void @tgt_call_after_silence() {
entry:
  br label %loop
loop:
  call void @tick(i32 0)
  br label %loop
}

; Before goes on in the same way for ever, so no later UB excuses the other value.
; expect: refuted (value)
define void @src_endless_signal(ptr noundef %port, i32 noundef %key) {
entry:
  %stay = icmp eq i32 %key, 424242
  br i1 %stay, label %loop, label %done
loop:
  store volatile i8 1, ptr %port
  br label %loop
done:
  ret void
}
define void @tgt_endless_signal(ptr noundef %port, i32 noundef %key) {
entry:
  %stay = icmp eq i32 %key, 424242
  br i1 %stay, label %loop, label %done
loop:
  store volatile i8 2, ptr %port
  br label %loop
done:
  ret void
}

; Here the state never repeats, and before does reach UB, long after any bound.
; expect: unknown (may yet have UB)
define void @src_late_excuse(i1 noundef %stay) {
entry:
  br i1 %stay, label %loop, label %done
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  call void @note(i32 1)
  %next = add nuw i32 %i, 1
  %go = icmp ne i32 %next, 0
  br i1 %go, label %loop, label %done
done:
  ret void
}
define void @tgt_late_excuse(i1 noundef %stay) {
entry:
  br i1 %stay, label %loop, label %done
loop:
  call void @note(i32 2)
  br label %loop
done:
  ret void
}

; For a key of 77 after counts through all 64 bits before it ends.
; expect: unknown (after goes on)
define void @src_overshoots(i8 noundef %key) {
  ret void
}
define void @tgt_overshoots(i8 noundef %key) {
entry:
  %is_key = icmp eq i8 %key, 77
  %start = select i1 %is_key, i64 3, i64 0
  br label %loop
loop:
  %i = phi i64 [ %start, %entry ], [ %next, %loop ]
  %next = add i64 %i, 1
  %go = icmp ne i64 %next, 2
  br i1 %go, label %loop, label %done
done:
  ret void
}

; The promise of a caller says nothing of its callee.
; expect: refuted (events)
define void @src_unmarked_callee_dropped(i32 noundef %x) mustprogress {
  call void @linger(i32 %x)
  ret void
}
define void @tgt_unmarked_callee_dropped(i32 noundef %x) mustprogress {
  ret void
}

; expect: proved
define void @src_marked_callee_dropped(i32 noundef %x) {
  call void @hasten(i32 %x)
  ret void
}
define void @tgt_marked_callee_dropped(i32 noundef %x) {
  ret void
}

; Every run spins, which the promise makes UB.
; expect: proved (vacuous)
define i8 @src_always_spins() mustprogress {
entry:
  br label %loop
loop:
  br label %loop
}
define i8 @tgt_always_spins() mustprogress {
  ret i8 0
}

; The UB comes only past a cut.
; expect: proved (vacuous)
define i8 @src_undefined_in_the_loop(i8 noundef %n) {
entry:
  br label %loop
loop:
  %i = phi i8 [ 0, %entry ], [ %next, %loop ]
  %bad = udiv i8 %i, 0
  %next = add i8 %i, 1
  %go = icmp ult i8 %next, %n
  br i1 %go, label %loop, label %done
done:
  ret i8 %bad
}
define i8 @tgt_undefined_in_the_loop(i8 noundef %n) {
entry:
  br label %loop
loop:
  %i = phi i8 [ 0, %entry ], [ %next, %loop ]
  %next = add i8 %i, 1
  %go = icmp ugt i8 %n, %next
  br i1 %go, label %loop, label %done
done:
  ret i8 1
}

; expect: proved (vacuous)
define void @src_same_and_unreachable() {
  unreachable
}
define void @tgt_same_and_unreachable() {
  unreachable
}
