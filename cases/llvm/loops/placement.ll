; Values that are computed in another block.

; It has the same value on each trip.
; expect: proved (induction)
define void @src_sinks_a_product(i8 %x, i8 %y, ptr %p, i8 noundef %n) {
entry:
  %v = mul nsw i8 %x, %y
  br label %loop
loop:
  %i = phi i8 [ 0, %entry ], [ %next, %loop ]
  %at = getelementptr i8, ptr %p, i8 %i
  store i8 %v, ptr %at
  %next = add i8 %i, 1
  %again = icmp ult i8 %next, %n
  br i1 %again, label %loop, label %end
end:
  ret void
}
define void @tgt_sinks_a_product(i8 %x, i8 %y, ptr %p, i8 noundef %n) {
entry:
  br label %loop
loop:
  %i = phi i8 [ 0, %entry ], [ %next, %loop ]
  %v = mul nsw i8 %x, %y
  %at = getelementptr i8, ptr %p, i8 %i
  store i8 %v, ptr %at
  %next = add i8 %i, 1
  %again = icmp ult i8 %next, %n
  br i1 %again, label %loop, label %end
end:
  ret void
}

; It now chooses on each trip.
; expect: refuted
define void @src_sinks_a_freeze(i8 %x, i8 %y, ptr %p, i8 noundef %n) {
entry:
  %v = freeze i8 %x
  br label %loop
loop:
  %i = phi i8 [ 0, %entry ], [ %next, %loop ]
  %at = getelementptr i8, ptr %p, i8 %i
  store i8 %v, ptr %at
  %next = add i8 %i, 1
  %again = icmp ult i8 %next, %n
  br i1 %again, label %loop, label %end
end:
  ret void
}
define void @tgt_sinks_a_freeze(i8 %x, i8 %y, ptr %p, i8 noundef %n) {
entry:
  br label %loop
loop:
  %i = phi i8 [ 0, %entry ], [ %next, %loop ]
  %v = freeze i8 %x
  %at = getelementptr i8, ptr %p, i8 %i
  store i8 %v, ptr %at
  %next = add i8 %i, 1
  %again = icmp ult i8 %next, %n
  br i1 %again, label %loop, label %end
end:
  ret void
}

; The loop may overwrite it.
; expect: refuted
define i8 @src_sinks_a_load(ptr %p, i8 noundef %n) {
entry:
  %v = load i8, ptr %p
  br label %loop
loop:
  %i = phi i8 [ 0, %entry ], [ %next, %loop ]
  store i8 %i, ptr %p
  %next = add i8 %i, 1
  %again = icmp ult i8 %next, %n
  br i1 %again, label %loop, label %end
end:
  ret i8 %v
}
define i8 @tgt_sinks_a_load(ptr %p, i8 noundef %n) {
entry:
  br label %loop
loop:
  %i = phi i8 [ 0, %entry ], [ %next, %loop ]
  store i8 %i, ptr %p
  %next = add i8 %i, 1
  %again = icmp ult i8 %next, %n
  br i1 %again, label %loop, label %end
end:
  %v = load i8, ptr %p
  ret i8 %v
}

; Two choices need not agree.
; expect: refuted
define i8 @src_repeats_a_freeze(i8 %x, i1 noundef %c) {
entry:
  br label %loop
loop:
  br i1 %c, label %loop, label %end
end:
  %a = freeze i8 %x
  %r = sub i8 %a, %a
  ret i8 %r
}
define i8 @tgt_repeats_a_freeze(i8 %x, i1 noundef %c) {
entry:
  br label %loop
loop:
  br i1 %c, label %loop, label %end
end:
  %a = freeze i8 %x
  %b = freeze i8 %x
  %r = sub i8 %a, %b
  ret i8 %r
}
