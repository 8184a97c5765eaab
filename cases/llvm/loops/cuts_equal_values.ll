; The sides reach a cut with one value, which they have computed in different ways.

declare void @use(double)
declare void @keep(ptr)
declare void @llvm.memset.p0.i64(ptr, i8, i64, i1)

; The tag is known on the threaded edge, so the phi takes the same value under other conditions.
; expect: proved (induction)
define void @src_threaded(ptr noundef %p, ptr noundef %q, double noundef %y, i32 noundef %n) {
entry:
  %tag = load i8, ptr %q
  %is_one = icmp eq i8 %tag, 1
  br i1 %is_one, label %ask, label %dispatch
ask:
  %beside = getelementptr inbounds i8, ptr %q, i64 1
  %rare = load i1, ptr %beside
  br i1 %rare, label %done, label %dispatch
dispatch:
  switch i8 %tag, label %done [ i8 1, label %left
                                i8 2, label %right ]
left:
  %whole = load i64, ptr %p
  %converted = sitofp i64 %whole to double
  br label %start
right:
  %x = load double, ptr %p
  br label %start
start:
  %v = phi double [ %converted, %left ], [ %x, %right ]
  br label %loop
loop:
  %i = phi i32 [ 0, %start ], [ %next, %loop ]
  %rest = fmul double %y, %v
  store double %rest, ptr %p
  call void @use(double %rest)
  %next = add i32 %i, 1
  %more = icmp ult i32 %next, %n
  br i1 %more, label %loop, label %done
done:
  ret void
}

define void @tgt_threaded(ptr noundef %p, ptr noundef %q, double noundef %y, i32 noundef %n) {
entry:
  %tag = load i8, ptr %q
  %is_one = icmp eq i8 %tag, 1
  br i1 %is_one, label %ask, label %dispatch
ask:
  %beside = getelementptr inbounds i8, ptr %q, i64 1
  %rare = load i1, ptr %beside
  br i1 %rare, label %done, label %left
dispatch:
  switch i8 %tag, label %done [ i8 1, label %left
                                i8 2, label %right ]
left:
  %whole = load i64, ptr %p
  %converted = sitofp i64 %whole to double
  br label %start
right:
  %x = load double, ptr %p
  br label %start
start:
  %v = phi double [ %converted, %left ], [ %x, %right ]
  br label %loop
loop:
  %i = phi i32 [ 0, %start ], [ %next, %loop ]
  %rest = fmul double %y, %v
  store double %rest, ptr %p
  call void @use(double %rest)
  %next = add i32 %i, 1
  %more = icmp ult i32 %next, %n
  br i1 %more, label %loop, label %done
done:
  ret void
}

; The edge goes to the arm of the other tag.
; expect: refuted
define void @src_threaded_astray(ptr noundef %p, ptr noundef %q, double noundef %y, i32 noundef %n) {
entry:
  %tag = load i8, ptr %q
  %is_one = icmp eq i8 %tag, 1
  br i1 %is_one, label %ask, label %dispatch
ask:
  %beside = getelementptr inbounds i8, ptr %q, i64 1
  %rare = load i1, ptr %beside
  br i1 %rare, label %done, label %dispatch
dispatch:
  switch i8 %tag, label %done [ i8 1, label %left
                                i8 2, label %right ]
left:
  %whole = load i64, ptr %p
  %converted = sitofp i64 %whole to double
  br label %start
right:
  %x = load double, ptr %p
  br label %start
start:
  %v = phi double [ %converted, %left ], [ %x, %right ]
  br label %loop
loop:
  %i = phi i32 [ 0, %start ], [ %next, %loop ]
  %rest = fmul double %y, %v
  store double %rest, ptr %p
  call void @use(double %rest)
  %next = add i32 %i, 1
  %more = icmp ult i32 %next, %n
  br i1 %more, label %loop, label %done
done:
  ret void
}

define void @tgt_threaded_astray(ptr noundef %p, ptr noundef %q, double noundef %y, i32 noundef %n) {
entry:
  %tag = load i8, ptr %q
  %is_one = icmp eq i8 %tag, 1
  br i1 %is_one, label %ask, label %dispatch
ask:
  %beside = getelementptr inbounds i8, ptr %q, i64 1
  %rare = load i1, ptr %beside
  br i1 %rare, label %done, label %right
dispatch:
  switch i8 %tag, label %done [ i8 1, label %left
                                i8 2, label %right ]
left:
  %whole = load i64, ptr %p
  %converted = sitofp i64 %whole to double
  br label %start
right:
  %x = load double, ptr %p
  br label %start
start:
  %v = phi double [ %converted, %left ], [ %x, %right ]
  br label %loop
loop:
  %i = phi i32 [ 0, %start ], [ %next, %loop ]
  %rest = fmul double %y, %v
  store double %rest, ptr %p
  call void @use(double %rest)
  %next = add i32 %i, 1
  %more = icmp ult i32 %next, %n
  br i1 %more, label %loop, label %done
done:
  ret void
}

; The loads follow writes that differ in form alone.
; expect: proved (induction)
define i32 @src_filled(ptr noundef %p, i32 noundef %n) {
entry:
  %box = alloca [8 x i64], align 8
  %second = getelementptr inbounds i8, ptr %box, i64 8
  store ptr null, ptr %box
  store ptr null, ptr %second
  call void @keep(ptr %box)
  %inner = load ptr, ptr %second
  %u = load i32, ptr %inner
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %w = load i32, ptr %inner
  %s = add i32 %u, %w
  store i32 %s, ptr %p
  %next = add i32 %i, 1
  %more = icmp ult i32 %next, %n
  br i1 %more, label %loop, label %done
done:
  ret i32 %s
}

define i32 @tgt_filled(ptr noundef %p, i32 noundef %n) {
entry:
  %box = alloca [8 x i64], align 8
  %second = getelementptr inbounds i8, ptr %box, i64 8
  call void @llvm.memset.p0.i64(ptr align 8 %box, i8 0, i64 16, i1 false)
  call void @keep(ptr %box)
  %inner = load ptr, ptr %second
  %u = load i32, ptr %inner
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %w = load i32, ptr %inner
  %s = add i32 %u, %w
  store i32 %s, ptr %p
  %next = add i32 %i, 1
  %more = icmp ult i32 %next, %n
  br i1 %more, label %loop, label %done
done:
  ret i32 %s
}

; The callee can see that the second pointer is not cleared.
; expect: refuted
define i32 @src_filled_short(ptr noundef %p, i32 noundef %n) {
entry:
  %box = alloca [8 x i64], align 8
  %second = getelementptr inbounds i8, ptr %box, i64 8
  store ptr null, ptr %box
  store ptr null, ptr %second
  call void @keep(ptr %box)
  %inner = load ptr, ptr %second
  %u = load i32, ptr %inner
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %w = load i32, ptr %inner
  %s = add i32 %u, %w
  store i32 %s, ptr %p
  %next = add i32 %i, 1
  %more = icmp ult i32 %next, %n
  br i1 %more, label %loop, label %done
done:
  ret i32 %s
}

define i32 @tgt_filled_short(ptr noundef %p, i32 noundef %n) {
entry:
  %box = alloca [8 x i64], align 8
  %second = getelementptr inbounds i8, ptr %box, i64 8
  call void @llvm.memset.p0.i64(ptr align 8 %box, i8 0, i64 8, i1 false)
  call void @keep(ptr %box)
  %inner = load ptr, ptr %second
  %u = load i32, ptr %inner
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %w = load i32, ptr %inner
  %s = add i32 %u, %w
  store i32 %s, ptr %p
  %next = add i32 %i, 1
  %more = icmp ult i32 %next, %n
  br i1 %more, label %loop, label %done
done:
  ret i32 %s
}
