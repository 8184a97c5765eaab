; Blocks that only lead on.

; expect: proved (induction)
define i8 @src_gains_preheader_and_exit(i1 noundef %c, i8 noundef %n) {
entry:
  br i1 %c, label %loop, label %end.early
end.early:
  ret i8 0
loop:
  %i = phi i8 [ 0, %entry ], [ %next, %loop ]
  %next = add i8 %i, 2
  %again = icmp ne i8 %next, %n
  br i1 %again, label %loop, label %end
end:
  ret i8 %i
}
define i8 @tgt_gains_preheader_and_exit(i1 noundef %c, i8 noundef %n) {
entry:
  br i1 %c, label %front, label %end.early
end.early:
  ret i8 0
front:
  br label %loop
loop:
  %i = phi i8 [ 0, %front ], [ %next, %loop ]
  %next = add i8 %i, 2
  %again = icmp ne i8 %next, %n
  br i1 %again, label %loop, label %out
out:
  br label %end
end:
  ret i8 %i
}

; The two empty blocks choose the start.
; expect: refuted (value)
define i8 @src_starts_are_exchanged(i1 noundef %c, i8 noundef %n) {
entry:
  br i1 %c, label %left, label %right
left:
  br label %loop
right:
  br label %loop
loop:
  %i = phi i8 [ 0, %left ], [ 1, %right ], [ %next, %loop ]
  %next = add i8 %i, 2
  %again = icmp ult i8 %next, %n
  br i1 %again, label %loop, label %end
end:
  ret i8 %i
}
define i8 @tgt_starts_are_exchanged(i1 noundef %c, i8 noundef %n) {
entry:
  br i1 %c, label %left, label %right
left:
  br label %loop
right:
  br label %loop
loop:
  %i = phi i8 [ 1, %left ], [ 0, %right ], [ %next, %loop ]
  %next = add i8 %i, 2
  %again = icmp ult i8 %next, %n
  br i1 %again, label %loop, label %end
end:
  ret i8 %i
}

; An odd %n is never reached, and the empty latch is where after promises to end.
; expect: refuted (ub)
define i8 @src_empty_latch_gains_a_promise(i1 noundef %c, i8 noundef %n) {
entry:
  br label %loop
loop:
  %i = phi i8 [ 0, %entry ], [ %next, %back ]
  %next = add i8 %i, 2
  %again = icmp ne i8 %next, %n
  br i1 %again, label %back, label %end
back:
  br label %loop
end:
  ret i8 %i
}
define i8 @tgt_empty_latch_gains_a_promise(i1 noundef %c, i8 noundef %n) {
entry:
  br label %loop
loop:
  %i = phi i8 [ 0, %entry ], [ %next, %back ]
  %next = add i8 %i, 2
  %again = icmp ne i8 %next, %n
  br i1 %again, label %back, label %end
back:
  br label %loop, !llvm.loop !0
end:
  ret i8 %i
}

!0 = distinct !{!0, !1}
!1 = !{!"llvm.loop.mustprogress"}
