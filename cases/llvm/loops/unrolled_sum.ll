; The worked example of docs/induction.md. `%n` is even, so only every second trip can be the last.
; expect: proved (induction)
define i8 @src(i8 noundef %pairs) {
entry:
  %n = shl i8 %pairs, 1
  br label %loop
loop:
  %i = phi i8 [ 0, %entry ], [ %next, %loop ]
  %sum = phi i8 [ 0, %entry ], [ %more, %loop ]
  %more = xor i8 %sum, %i
  %next = add i8 %i, 1
  %done = icmp eq i8 %next, %n
  br i1 %done, label %exit, label %loop
exit:
  ret i8 %more
}

define i8 @tgt(i8 noundef %pairs) {
entry:
  %n = shl i8 %pairs, 1
  br label %loop
loop:
  %i = phi i8 [ 0, %entry ], [ %next, %loop ]
  %sum = phi i8 [ 0, %entry ], [ %more, %loop ]
  %odd = add i8 %i, 1
  %both = xor i8 %i, %odd
  %more = xor i8 %sum, %both
  %next = add i8 %i, 2
  %done = icmp eq i8 %next, %n
  br i1 %done, label %exit, label %loop
exit:
  ret i8 %more
}
