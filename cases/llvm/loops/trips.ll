; No execution goes past four trips.
; expect: proved
define i16 @src_four_trips(i16 noundef %x) {
entry:
  br label %loop
loop:
  %i = phi i16 [ 0, %entry ], [ %j, %loop ]
  %s = phi i16 [ 0, %entry ], [ %t, %loop ]
  %t = add i16 %s, %x
  %j = add i16 %i, 1
  %more = icmp ult i16 %j, 4
  br i1 %more, label %loop, label %done
done:
  ret i16 %t
}
define i16 @tgt_four_trips(i16 noundef %x) {
  %r = shl i16 %x, 2
  ret i16 %r
}

; The loop adds four times, not three.
; expect: refuted (value)
define i16 @src_one_trip_short(i16 noundef %x) {
entry:
  br label %loop
loop:
  %i = phi i16 [ 0, %entry ], [ %j, %loop ]
  %s = phi i16 [ 0, %entry ], [ %t, %loop ]
  %t = add i16 %s, %x
  %j = add i16 %i, 1
  %more = icmp ult i16 %j, 4
  br i1 %more, label %loop, label %done
done:
  ret i16 %t
}
define i16 @tgt_one_trip_short(i16 noundef %x) {
  %r = mul i16 %x, 3
  ret i16 %r
}

; It is right, but unrolling cannot cover every count.
; expect: bounded
define i16 @src_closed_form(i16 noundef %n) {
entry:
  br label %loop
loop:
  %i = phi i16 [ 0, %entry ], [ %j, %loop ]
  %s = phi i16 [ 0, %entry ], [ %t, %loop ]
  %t = add i16 %s, 2
  %j = add i16 %i, 1
  %more = icmp ult i16 %j, %n
  br i1 %more, label %loop, label %done
done:
  ret i16 %t
}
define i16 @tgt_closed_form(i16 noundef %n) {
  %z = icmp eq i16 %n, 0
  %m = select i1 %z, i16 1, i16 %n
  %r = shl i16 %m, 1
  ret i16 %r
}

; Only the twentieth trip adds another amount.
; expect: refuted (value)
define i16 @src_differs_at_trip_20(i16 noundef %n) {
entry:
  %m = and i16 %n, 31
  br label %loop
loop:
  %i = phi i16 [ 0, %entry ], [ %j, %loop ]
  %s = phi i16 [ 0, %entry ], [ %t, %loop ]
  %t = add i16 %s, 2
  %j = add i16 %i, 1
  %more = icmp ult i16 %j, %m
  br i1 %more, label %loop, label %done
done:
  ret i16 %t
}
define i16 @tgt_differs_at_trip_20(i16 noundef %n) {
entry:
  %m = and i16 %n, 31
  br label %loop
loop:
  %i = phi i16 [ 0, %entry ], [ %j, %loop ]
  %s = phi i16 [ 0, %entry ], [ %t, %loop ]
  %late = icmp eq i16 %i, 19
  %d = select i1 %late, i16 3, i16 2
  %t = add i16 %s, %d
  %j = add i16 %i, 1
  %more = icmp ult i16 %j, %m
  br i1 %more, label %loop, label %done
done:
  ret i16 %t
}

; Simulation goes far beyond what is unrolled.
; expect: refuted (value)
define i16 @src_differs_at_trip_500(i16 noundef %n) {
entry:
  %m = and i16 %n, 1023
  br label %loop
loop:
  %i = phi i16 [ 0, %entry ], [ %j, %loop ]
  %s = phi i16 [ 0, %entry ], [ %t, %loop ]
  %t = add i16 %s, 2
  %j = add i16 %i, 1
  %more = icmp ult i16 %j, %m
  br i1 %more, label %loop, label %done
done:
  ret i16 %t
}
define i16 @tgt_differs_at_trip_500(i16 noundef %n) {
entry:
  %m = and i16 %n, 1023
  br label %loop
loop:
  %i = phi i16 [ 0, %entry ], [ %j, %loop ]
  %s = phi i16 [ 0, %entry ], [ %t, %loop ]
  %late = icmp eq i16 %i, 499
  %d = select i1 %late, i16 3, i16 2
  %t = add i16 %s, %d
  %j = add i16 %i, 1
  %more = icmp ult i16 %j, %m
  br i1 %more, label %loop, label %done
done:
  ret i16 %t
}
