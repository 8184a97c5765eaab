declare void @take(i8)

; Entered on the left it ends at 6, and on the right at 5.
; expect: proved
define i8 @src_irreducible(i1 %c) {
entry:
  br i1 %c, label %left, label %right
left:
  %a = phi i8 [ 0, %entry ], [ %b1, %right ]
  %a1 = add i8 %a, 1
  br label %right
right:
  %b = phi i8 [ 0, %entry ], [ %a1, %left ]
  %b1 = add i8 %b, 1
  %more = icmp ult i8 %b1, 5
  br i1 %more, label %left, label %done
done:
  ret i8 %b1
}
define i8 @tgt_irreducible(i1 %c) {
  %r = select i1 %c, i8 6, i8 5
  ret i8 %r
}

; The entry decides the result.
; expect: refuted (value)
define i8 @src_irreducible_one_entry(i1 %c) {
entry:
  br i1 %c, label %left, label %right
left:
  %a = phi i8 [ 0, %entry ], [ %b1, %right ]
  %a1 = add i8 %a, 1
  br label %right
right:
  %b = phi i8 [ 0, %entry ], [ %a1, %left ]
  %b1 = add i8 %b, 1
  %more = icmp ult i8 %b1, 5
  br i1 %more, label %left, label %done
done:
  ret i8 %b1
}
define i8 @tgt_irreducible_one_entry(i1 %c) {
  ret i8 5
}

; Two trips write two bytes.
; expect: proved
define void @src_fills_bytes(ptr %p) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %j, %loop ]
  %q = getelementptr i8, ptr %p, i64 %i
  store i8 0, ptr %q
  %j = add i64 %i, 1
  %more = icmp ult i64 %j, 2
  br i1 %more, label %loop, label %done
done:
  ret void
}
define void @tgt_fills_bytes(ptr %p) {
  store i16 0, ptr %p, align 1
  ret void
}

; The third byte must be left alone.
; expect: refuted
define void @src_fills_one_more(ptr %p) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %j, %loop ]
  %q = getelementptr i8, ptr %p, i64 %i
  store i8 0, ptr %q
  %j = add i64 %i, 1
  %more = icmp ult i64 %j, 2
  br i1 %more, label %loop, label %done
done:
  ret void
}
define void @tgt_fills_one_more(ptr %p) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %j, %loop ]
  %q = getelementptr i8, ptr %p, i64 %i
  store i8 0, ptr %q
  %j = add i64 %i, 1
  %more = icmp ult i64 %j, 3
  br i1 %more, label %loop, label %done
done:
  ret void
}

; The same calls come in the same order.
; expect: proved
define void @src_unrolls_calls() {
entry:
  br label %loop
loop:
  %i = phi i8 [ 0, %entry ], [ %j, %loop ]
  call void @take(i8 %i)
  %j = add i8 %i, 1
  %more = icmp ult i8 %j, 2
  br i1 %more, label %loop, label %done
done:
  ret void
}
define void @tgt_unrolls_calls() {
  call void @take(i8 0)
  call void @take(i8 1)
  ret void
}

; The first call gets 0.
; expect: refuted (value)
define void @src_unrolls_calls_backwards() {
entry:
  br label %loop
loop:
  %i = phi i8 [ 0, %entry ], [ %j, %loop ]
  call void @take(i8 %i)
  %j = add i8 %i, 1
  %more = icmp ult i8 %j, 2
  br i1 %more, label %loop, label %done
done:
  ret void
}
define void @tgt_unrolls_calls_backwards() {
  call void @take(i8 1)
  call void @take(i8 0)
  ret void
}

; With no trips there was no division.
; expect: refuted (ub)
define void @src_hoists_from_empty_loop(i8 noundef %n) {
entry:
  br label %test
test:
  %i = phi i8 [ 0, %entry ], [ %j, %body ]
  %more = icmp ult i8 %i, %n
  br i1 %more, label %body, label %done
body:
  %q = udiv i8 1, %n
  %j = add i8 %i, 1
  br label %test
done:
  ret void
}
define void @tgt_hoists_from_empty_loop(i8 noundef %n) {
  %q = udiv i8 1, %n
  ret void
}
