; Loops that are proved for every trip count, each with a near miss that must not be.

declare void @use(i32)

; The loop keeps its shape.
; expect: proved (induction)
define i32 @src_same_shape(i32 noundef %n) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %body ]
  %s = phi i32 [ 0, %entry ], [ %t, %body ]
  %go = icmp ult i32 %i, %n
  br i1 %go, label %body, label %done
body:
  %d = mul i32 %i, 3
  %t = xor i32 %s, %d
  %next = add i32 %i, 1
  br label %loop
done:
  ret i32 %s
}

define i32 @tgt_same_shape(i32 noundef %n) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %body ]
  %s = phi i32 [ 0, %entry ], [ %t, %body ]
  %go = icmp ult i32 %i, %n
  br i1 %go, label %body, label %done
body:
  %h = shl i32 %i, 1
  %d = add i32 %h, %i
  %t = xor i32 %s, %d
  %next = add i32 %i, 1
  br label %loop
done:
  ret i32 %s
}

; The sides first differ on trip 20.
; expect: refuted (value)
define i32 @src_differs_at_20(i32 noundef %n) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %body ]
  %s = phi i32 [ 0, %entry ], [ %t, %body ]
  %go = icmp ult i32 %i, %n
  br i1 %go, label %body, label %done
body:
  %d = mul i32 %i, 3
  %t = xor i32 %s, %d
  %next = add i32 %i, 1
  br label %loop
done:
  ret i32 %s
}

define i32 @tgt_differs_at_20(i32 noundef %n) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %body ]
  %s = phi i32 [ 0, %entry ], [ %t, %body ]
  %go = icmp ult i32 %i, %n
  br i1 %go, label %body, label %done
body:
  %d = mul i32 %i, 3
  %hit = icmp eq i32 %i, 20
  %e = select i1 %hit, i32 1, i32 %d
  %t = xor i32 %s, %e
  %next = add i32 %i, 1
  br label %loop
done:
  ret i32 %s
}

; The sides first differ on trip 1,000.
; expect: refuted (value)
define i32 @src_differs_at_1000(i32 noundef %n) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %body ]
  %s = phi i32 [ 0, %entry ], [ %t, %body ]
  %go = icmp ult i32 %i, %n
  br i1 %go, label %body, label %done
body:
  %d = mul i32 %i, 3
  %t = xor i32 %s, %d
  %next = add i32 %i, 1
  br label %loop
done:
  ret i32 %s
}

define i32 @tgt_differs_at_1000(i32 noundef %n) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %body ]
  %s = phi i32 [ 0, %entry ], [ %t, %body ]
  %go = icmp ult i32 %i, %n
  br i1 %go, label %body, label %done
body:
  %d = mul i32 %i, 3
  %hit = icmp eq i32 %i, 1000
  %e = select i1 %hit, i32 1, i32 %d
  %t = xor i32 %s, %e
  %next = add i32 %i, 1
  br label %loop
done:
  ret i32 %s
}

; The sides first differ on trip 2^31, which no run reaches. The reason names the relation.
; expect: bounded (no value of before stays equal to `%s`)
define i32 @src_differs_at_2_to_31(i32 noundef %n) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %body ]
  %s = phi i32 [ 0, %entry ], [ %t, %body ]
  %go = icmp ult i32 %i, %n
  br i1 %go, label %body, label %done
body:
  %d = mul i32 %i, 3
  %t = xor i32 %s, %d
  %next = add i32 %i, 1
  br label %loop
done:
  ret i32 %s
}

define i32 @tgt_differs_at_2_to_31(i32 noundef %n) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %body ]
  %s = phi i32 [ 0, %entry ], [ %t, %body ]
  %go = icmp ult i32 %i, %n
  br i1 %go, label %body, label %done
body:
  %d = mul i32 %i, 3
  %hit = icmp eq i32 %i, 2147483648
  %e = select i1 %hit, i32 1, i32 %d
  %t = xor i32 %s, %e
  %next = add i32 %i, 1
  br label %loop
done:
  ret i32 %s
}

; The test bounds the counter, so it cannot wrap.
; expect: proved (induction)
define i32 @src_flag_that_holds(i32 noundef %n) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %body ]
  %s = phi i32 [ 0, %entry ], [ %t, %body ]
  %go = icmp ult i32 %i, %n
  br i1 %go, label %body, label %done
body:
  %d = mul i32 %i, 3
  %t = xor i32 %s, %d
  %next = add i32 %i, 1
  br label %loop
done:
  ret i32 %s
}

define i32 @tgt_flag_that_holds(i32 noundef %n) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %body ]
  %s = phi i32 [ 0, %entry ], [ %t, %body ]
  %go = icmp ult i32 %i, %n
  br i1 %go, label %body, label %done
body:
  %d = mul i32 %i, 3
  %t = xor i32 %s, %d
  %next = add nuw i32 %i, 1
  br label %loop
done:
  ret i32 %s
}

; The counter does pass the greatest signed value.
; expect: bounded (induction failed)
define i32 @src_flag_that_fails_late(i32 noundef %n) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %body ]
  %s = phi i32 [ 0, %entry ], [ %t, %body ]
  %go = icmp ult i32 %i, %n
  br i1 %go, label %body, label %done
body:
  %d = mul i32 %i, 3
  %t = xor i32 %s, %d
  %next = add i32 %i, 1
  br label %loop
done:
  ret i32 %s
}

define i32 @tgt_flag_that_fails_late(i32 noundef %n) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %body ]
  %s = phi i32 [ 0, %entry ], [ %t, %body ]
  %go = icmp ult i32 %i, %n
  br i1 %go, label %body, label %done
body:
  %d = mul i32 %i, 3
  %t = xor i32 %s, %d
  %next = add nsw i32 %i, 1
  br label %loop
done:
  ret i32 %s
}

; The test moves to the end, and a copy of it in front.
; expect: proved (induction)
define i32 @src_rotated(i32 noundef %n) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %body ]
  %s = phi i32 [ 0, %entry ], [ %t, %body ]
  %go = icmp ult i32 %i, %n
  br i1 %go, label %body, label %done
body:
  %d = mul i32 %i, 3
  %t = xor i32 %s, %d
  %next = add i32 %i, 1
  br label %loop
done:
  ret i32 %s
}

define i32 @tgt_rotated(i32 noundef %n) {
entry:
  %any = icmp ne i32 %n, 0
  br i1 %any, label %body, label %done
body:
  %i = phi i32 [ 0, %entry ], [ %next, %body ]
  %s = phi i32 [ 0, %entry ], [ %t, %body ]
  %d = mul i32 %i, 3
  %t = xor i32 %s, %d
  %next = add i32 %i, 1
  %go = icmp ult i32 %next, %n
  br i1 %go, label %body, label %done
done:
  %r = phi i32 [ 0, %entry ], [ %t, %body ]
  ret i32 %r
}

; Without the copy, the body runs once too often.
; expect: refuted
define i32 @src_rotated_without_guard(i32 noundef %n) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %body ]
  %s = phi i32 [ 0, %entry ], [ %t, %body ]
  %go = icmp ult i32 %i, %n
  br i1 %go, label %body, label %done
body:
  %d = add i32 %i, 3
  %t = xor i32 %s, %d
  %next = add i32 %i, 1
  br label %loop
done:
  ret i32 %s
}

define i32 @tgt_rotated_without_guard(i32 noundef %n) {
entry:
  %any = icmp eq i32 0, 0
  br i1 %any, label %body, label %done
body:
  %i = phi i32 [ 0, %entry ], [ %next, %body ]
  %s = phi i32 [ 0, %entry ], [ %t, %body ]
  %d = add i32 %i, 3
  %t = xor i32 %s, %d
  %next = add i32 %i, 1
  %go = icmp ult i32 %next, %n
  br i1 %go, label %body, label %done
done:
  %r = phi i32 [ 0, %entry ], [ %t, %body ]
  ret i32 %r
}

; The first trip is peeled off.
; expect: proved (induction)
define void @src_peeled(i32 noundef %n) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  call void @use(i32 %i)
  %next = add i32 %i, 1
  %go = icmp ult i32 %next, %n
  br i1 %go, label %loop, label %done
done:
  ret void
}

define void @tgt_peeled(i32 noundef %n) {
entry:
  call void @use(i32 0)
  %more = icmp ult i32 1, %n
  br i1 %more, label %loop, label %done
loop:
  %i = phi i32 [ 1, %entry ], [ %next, %loop ]
  call void @use(i32 %i)
  %next = add i32 %i, 1
  %go = icmp ult i32 %next, %n
  br i1 %go, label %loop, label %done
done:
  ret void
}

; The peeled trip is then made again.
; expect: refuted
define void @src_peeled_and_repeated(i32 noundef %n) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  call void @use(i32 %i)
  %next = add i32 %i, 1
  %go = icmp ult i32 %next, %n
  br i1 %go, label %loop, label %done
done:
  ret void
}

define void @tgt_peeled_and_repeated(i32 noundef %n) {
entry:
  call void @use(i32 0)
  %more = icmp ult i32 1, %n
  br i1 %more, label %loop, label %done
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  call void @use(i32 %i)
  %next = add i32 %i, 1
  %go = icmp ult i32 %next, %n
  br i1 %go, label %loop, label %done
done:
  ret void
}

; The count is even, so every other test can go.
; expect: proved (induction)
define void @src_unrolled(ptr noundef %p) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %at = getelementptr i8, ptr %p, i64 %i
  store i8 7, ptr %at
  %next = add i64 %i, 1
  %go = icmp ne i64 %next, 4000
  br i1 %go, label %loop, label %done
done:
  ret void
}

define void @tgt_unrolled(ptr noundef %p) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %at = getelementptr i8, ptr %p, i64 %i
  store i8 7, ptr %at
  %odd = or disjoint i64 %i, 1
  %second = getelementptr i8, ptr %p, i64 %odd
  store i8 7, ptr %second
  %next = add i64 %i, 2
  %go = icmp ne i64 %next, 4000
  br i1 %go, label %loop, label %done
done:
  ret void
}

; With an odd count, after never leaves its loop.
; expect: unknown
define void @src_unrolled_odd_count(ptr noundef %p) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %at = getelementptr i8, ptr %p, i64 %i
  store i8 7, ptr %at
  %next = add i64 %i, 1
  %go = icmp ne i64 %next, 4000000001
  br i1 %go, label %loop, label %done
done:
  ret void
}

define void @tgt_unrolled_odd_count(ptr noundef %p) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %at = getelementptr i8, ptr %p, i64 %i
  store i8 7, ptr %at
  %odd = or disjoint i64 %i, 1
  %second = getelementptr i8, ptr %p, i64 %odd
  store i8 7, ptr %second
  %next = add i64 %i, 2
  %go = icmp ne i64 %next, 4000000001
  br i1 %go, label %loop, label %done
done:
  ret void
}

; The counter is widened and the test replaced.
; expect: proved (induction)
define void @src_widened(ptr noundef %p, i32 noundef %n) {
entry:
  %any = icmp sgt i32 %n, 0
  br i1 %any, label %loop, label %done
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %x = sext i32 %i to i64
  %at = getelementptr inbounds i32, ptr %p, i64 %x
  store i32 %i, ptr %at
  %next = add nsw i32 %i, 1
  %go = icmp slt i32 %next, %n
  br i1 %go, label %loop, label %done
done:
  ret void
}

define void @tgt_widened(ptr noundef %p, i32 noundef %n) {
entry:
  %any = icmp sgt i32 %n, 0
  %count = zext i32 %n to i64
  br i1 %any, label %loop, label %done
loop:
  %x = phi i64 [ 0, %entry ], [ %next, %loop ]
  %at = getelementptr inbounds i32, ptr %p, i64 %x
  %i = trunc i64 %x to i32
  store i32 %i, ptr %at
  %next = add nuw nsw i64 %x, 1
  %go = icmp ne i64 %next, %count
  br i1 %go, label %loop, label %done
done:
  ret void
}

; Without `nsw` and with this test, the narrow counter wraps to a negative index.
; expect: bounded (induction failed)
define void @src_widened_but_wraps(ptr noundef %p, i32 noundef %n) {
entry:
  %any = icmp ne i32 %n, 0
  br i1 %any, label %loop, label %done
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %x = sext i32 %i to i64
  %at = getelementptr inbounds i32, ptr %p, i64 %x
  store i32 %i, ptr %at
  %next = add i32 %i, 1
  %go = icmp ne i32 %next, %n
  br i1 %go, label %loop, label %done
done:
  ret void
}

define void @tgt_widened_but_wraps(ptr noundef %p, i32 noundef %n) {
entry:
  %any = icmp ne i32 %n, 0
  %count = zext i32 %n to i64
  br i1 %any, label %loop, label %done
loop:
  %x = phi i64 [ 0, %entry ], [ %next, %loop ]
  %at = getelementptr inbounds i32, ptr %p, i64 %x
  %i = trunc i64 %x to i32
  store i32 %i, ptr %at
  %next = add nuw nsw i64 %x, 1
  %go = icmp ne i64 %next, %count
  br i1 %go, label %loop, label %done
done:
  ret void
}

; A second counter takes the place of a product.
; expect: proved (induction)
define void @src_strength_reduced(i32 noundef %n) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %k = mul i32 %i, 12
  call void @use(i32 %k)
  %next = add i32 %i, 1
  %go = icmp ult i32 %next, %n
  br i1 %go, label %loop, label %done
done:
  ret void
}

define void @tgt_strength_reduced(i32 noundef %n) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %k = phi i32 [ 0, %entry ], [ %more, %loop ]
  %more = add i32 %k, 12
  call void @use(i32 %k)
  %next = add i32 %i, 1
  %go = icmp ult i32 %next, %n
  br i1 %go, label %loop, label %done
done:
  ret void
}

; Each outcome of the test gets a loop of its own.
; expect: proved (induction)
define void @src_unswitched(i1 noundef %c, i32 noundef %n) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %latch ]
  br i1 %c, label %yes, label %latch
yes:
  call void @use(i32 %i)
  br label %latch
latch:
  call void @use(i32 0)
  %next = add i32 %i, 1
  %go = icmp ult i32 %next, %n
  br i1 %go, label %loop, label %done
done:
  ret void
}

define void @tgt_unswitched(i1 noundef %c, i32 noundef %n) {
entry:
  br i1 %c, label %loop.yes, label %loop.no
loop.yes:
  %i = phi i32 [ 0, %entry ], [ %next, %loop.yes ]
  call void @use(i32 %i)
  call void @use(i32 0)
  %next = add i32 %i, 1
  %go = icmp ult i32 %next, %n
  br i1 %go, label %loop.yes, label %done
loop.no:
  %j = phi i32 [ 0, %entry ], [ %then, %loop.no ]
  call void @use(i32 0)
  %then = add i32 %j, 1
  %again = icmp ult i32 %then, %n
  br i1 %again, label %loop.no, label %done
done:
  ret void
}

; One of the copies counts differently.
; expect: refuted
define void @src_unswitched_wrongly(i1 noundef %c, i32 noundef %n) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %latch ]
  br i1 %c, label %yes, label %latch
yes:
  call void @use(i32 %i)
  br label %latch
latch:
  call void @use(i32 0)
  %next = add i32 %i, 1
  %go = icmp ult i32 %next, %n
  br i1 %go, label %loop, label %done
done:
  ret void
}

define void @tgt_unswitched_wrongly(i1 noundef %c, i32 noundef %n) {
entry:
  br i1 %c, label %loop.yes, label %loop.no
loop.yes:
  %i = phi i32 [ 0, %entry ], [ %next, %loop.yes ]
  call void @use(i32 %i)
  call void @use(i32 0)
  %next = add i32 %i, 1
  %go = icmp ult i32 %next, %n
  br i1 %go, label %loop.yes, label %done
loop.no:
  %j = phi i32 [ 0, %entry ], [ %then, %loop.no ]
  call void @use(i32 0)
  %then = add i32 %j, 2
  %again = icmp ult i32 %then, %n
  br i1 %again, label %loop.no, label %done
done:
  ret void
}

; The product is hoisted out of the inner loop.
; expect: proved (induction)
define void @src_nested(i32 noundef %n) {
entry:
  br label %outer
outer:
  %i = phi i32 [ 0, %entry ], [ %i1, %latch ]
  br label %inner
inner:
  %j = phi i32 [ 0, %outer ], [ %j1, %inner ]
  %row = mul i32 %i, %n
  %k = add i32 %row, %j
  call void @use(i32 %k)
  %j1 = add i32 %j, 1
  %go = icmp ult i32 %j1, %n
  br i1 %go, label %inner, label %latch
latch:
  %i1 = add i32 %i, 1
  %again = icmp ult i32 %i1, %n
  br i1 %again, label %outer, label %done
done:
  ret void
}

define void @tgt_nested(i32 noundef %n) {
entry:
  br label %outer
outer:
  %i = phi i32 [ 0, %entry ], [ %i1, %latch ]
  %row = mul i32 %i, %n
  br label %inner
inner:
  %j = phi i32 [ 0, %outer ], [ %j1, %inner ]
  %k = add i32 %row, %j
  call void @use(i32 %k)
  %j1 = add i32 %j, 1
  %go = icmp ult i32 %j1, %n
  br i1 %go, label %inner, label %latch
latch:
  %i1 = add i32 %i, 1
  %again = icmp ult i32 %i1, %n
  br i1 %again, label %outer, label %done
done:
  ret void
}

; The product is hoisted out of both loops.
; expect: refuted
define void @src_nested_stale(i32 noundef %n) {
entry:
  br label %outer
outer:
  %i = phi i32 [ 0, %entry ], [ %i1, %latch ]
  br label %inner
inner:
  %j = phi i32 [ 0, %outer ], [ %j1, %inner ]
  %row = mul i32 %i, %n
  %k = add i32 %row, %j
  call void @use(i32 %k)
  %j1 = add i32 %j, 1
  %go = icmp ult i32 %j1, %n
  br i1 %go, label %inner, label %latch
latch:
  %i1 = add i32 %i, 1
  %again = icmp ult i32 %i1, %n
  br i1 %again, label %outer, label %done
done:
  ret void
}

define void @tgt_nested_stale(i32 noundef %n) {
entry:
  %row = mul i32 0, %n
  br label %outer
outer:
  %i = phi i32 [ 0, %entry ], [ %i1, %latch ]
  br label %inner
inner:
  %j = phi i32 [ 0, %outer ], [ %j1, %inner ]
  %k = add i32 %row, %j
  call void @use(i32 %k)
  %j1 = add i32 %j, 1
  %go = icmp ult i32 %j1, %n
  br i1 %go, label %inner, label %latch
latch:
  %i1 = add i32 %i, 1
  %again = icmp ult i32 %i1, %n
  br i1 %again, label %outer, label %done
done:
  ret void
}

; After stays in its loop where before would go on to the end.
; expect: bounded (induction failed)
define i32 @src_spins(i32 noundef %n) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %body ]
  %s = phi i32 [ 0, %entry ], [ %t, %body ]
  %go = icmp ult i32 %i, %n
  br i1 %go, label %body, label %done
body:
  %d = mul i32 %i, 3
  %t = xor i32 %s, %d
  %next = add i32 %i, 1
  br label %loop
done:
  ret i32 %s
}

define i32 @tgt_spins(i32 noundef %n) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %body ]
  %s = phi i32 [ 0, %entry ], [ %t, %body ]
  %go = icmp ult i32 %i, %n
  br i1 %go, label %body, label %done
body:
  %d = mul i32 %i, 3
  %t = xor i32 %s, %d
  %far = icmp ne i32 %i, 100000
  %step = zext i1 %far to i32
  %next = add i32 %i, %step
  br label %loop
done:
  ret i32 %s
}

; Before may run forever, which after makes UB.
; expect: bounded (promises that the loop ends)
define i32 @src_adds_progress(i32 noundef %n) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %body ]
  %s = phi i32 [ 0, %entry ], [ %t, %body ]
  %go = icmp ne i32 %i, %n
  br i1 %go, label %body, label %done
body:
  %d = mul i32 %i, 3
  %t = xor i32 %s, %d
  %next = add i32 %i, 2
  br label %loop
done:
  ret i32 %s
}

define i32 @tgt_adds_progress(i32 noundef %n) mustprogress {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %body ]
  %s = phi i32 [ 0, %entry ], [ %t, %body ]
  %go = icmp ne i32 %i, %n
  br i1 %go, label %body, label %done
body:
  %d = mul i32 %i, 3
  %t = xor i32 %s, %d
  %next = add i32 %i, 2
  br label %loop
done:
  ret i32 %s
}

; A loop with events keeps `mustprogress`, but may break `willreturn`.
; expect: refuted (ub)
define void @src_adds_willreturn(i32 noundef %n) mustprogress {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  store volatile i32 %i, ptr @cell
  %next = add i32 %i, 2
  %go = icmp ne i32 %next, %n
  br i1 %go, label %loop, label %done
done:
  ret void
}

define void @tgt_adds_willreturn(i32 noundef %n) mustprogress willreturn {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  store volatile i32 %i, ptr @cell
  %next = add i32 %i, 2
  %go = icmp ne i32 %next, %n
  br i1 %go, label %loop, label %done
done:
  ret void
}

; Dropping the promise is fine.
; expect: proved (induction)
define i32 @src_drops_progress(i32 noundef %n) mustprogress {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %body ]
  %s = phi i32 [ 0, %entry ], [ %t, %body ]
  %go = icmp ult i32 %i, %n
  br i1 %go, label %body, label %done
body:
  %d = mul i32 %i, 3
  %t = xor i32 %s, %d
  %next = add i32 %i, 1
  br label %loop
done:
  ret i32 %s
}

define i32 @tgt_drops_progress(i32 noundef %n) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %body ]
  %s = phi i32 [ 0, %entry ], [ %t, %body ]
  %go = icmp ult i32 %i, %n
  br i1 %go, label %body, label %done
body:
  %d = mul i32 %i, 3
  %t = xor i32 %s, %d
  %next = add i32 %i, 1
  br label %loop
done:
  ret i32 %s
}

@cell = global i32 0
