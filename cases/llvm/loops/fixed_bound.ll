; arguments: --unroll 4

; Three trips fit.
; expect: proved
define i16 @src_within_bound() {
entry:
  br label %loop
loop:
  %i = phi i16 [ 0, %entry ], [ %j, %loop ]
  %s = phi i16 [ 0, %entry ], [ %t, %loop ]
  %t = add i16 %s, 2
  %j = add i16 %i, 1
  %more = icmp ult i16 %j, 3
  br i1 %more, label %loop, label %done
done:
  ret i16 %t
}
define i16 @tgt_within_bound() {
  ret i16 6
}

; Only the counts up to the bound are covered.
; expect: bounded
define i16 @src_beyond_bound(i16 noundef %n) {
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
define i16 @tgt_beyond_bound(i16 noundef %n) {
  %z = icmp eq i16 %n, 0
  %m = select i1 %z, i16 1, i16 %n
  %r = shl i16 %m, 1
  ret i16 %r
}

; The second trip adds another amount.
; expect: refuted (value)
define i16 @src_differs_within_bound(i16 noundef %n) {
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
define i16 @tgt_differs_within_bound(i16 noundef %n) {
entry:
  br label %loop
loop:
  %i = phi i16 [ 0, %entry ], [ %j, %loop ]
  %s = phi i16 [ 0, %entry ], [ %t, %loop ]
  %late = icmp eq i16 %i, 1
  %d = select i1 %late, i16 3, i16 2
  %t = add i16 %s, %d
  %j = add i16 %i, 1
  %more = icmp ult i16 %j, %n
  br i1 %more, label %loop, label %done
done:
  ret i16 %t
}

; The only execution takes a hundred trips.
; expect: unknown (no execution)
define i16 @src_nothing_fits() {
entry:
  br label %loop
loop:
  %i = phi i16 [ 0, %entry ], [ %j, %loop ]
  %s = phi i16 [ 0, %entry ], [ %t, %loop ]
  %t = add i16 %s, 2
  %j = add i16 %i, 1
  %more = icmp ult i16 %j, 100
  br i1 %more, label %loop, label %done
done:
  ret i16 %t
}
define i16 @tgt_nothing_fits() {
  ret i16 200
}
