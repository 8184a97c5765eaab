; Faults that show only past the bound, on memory with few bytes that are not zero.

; Both give the length of the last run of zeros that a byte ended, but after keeps only four bits of it.
; expect: refuted (value)
define i32 @src_gap_between_marks(ptr noundef %p, i32 noundef %n) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %run = phi i32 [ 0, %entry ], [ %run.next, %loop ]
  %gap = phi i32 [ 0, %entry ], [ %gap.next, %loop ]
  %at = getelementptr i16, ptr %p, i32 %i
  %element = load i16, ptr %at, align 1
  %is.zero = icmp eq i16 %element, 0
  %longer = add i32 %run, 1
  %run.next = select i1 %is.zero, i32 %longer, i32 0
  %gap.next = select i1 %is.zero, i32 %gap, i32 %run
  %next = add i32 %i, 1
  %again = icmp ult i32 %next, %n
  br i1 %again, label %loop, label %end
end:
  ret i32 %gap.next
}
define i32 @tgt_gap_between_marks(ptr noundef %p, i32 noundef %n) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %run = phi i32 [ 0, %entry ], [ %run.next, %loop ]
  %gap = phi i32 [ 0, %entry ], [ %gap.next, %loop ]
  %at = getelementptr i16, ptr %p, i32 %i
  %element = load i16, ptr %at, align 1
  %is.zero = icmp eq i16 %element, 0
  %longer = add i32 %run, 1
  %run.next = select i1 %is.zero, i32 %longer, i32 0
  %gap.next = select i1 %is.zero, i32 %gap, i32 %run
  %next = add i32 %i, 1
  %again = icmp ult i32 %next, %n
  br i1 %again, label %loop, label %end
end:
  %narrow = trunc i32 %gap.next to i4
  %kept = zext i4 %narrow to i32
  ret i32 %kept
}
