; Undef, poison and choices that pass from one trip to the next. They come in only on trip 100,000, which is never
; the last.

declare void @use(i32)

; The value is never undef, so it may be read twice.
; expect: proved (induction)
define i32 @src_defined_read_twice(i32 noundef %n) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %latch ]
  %v = phi i32 [ 1, %entry ], [ %w, %latch ]
  %far = icmp eq i32 %i, 100000
  br i1 %far, label %rare, label %latch
rare:
  br label %latch
latch:
  %w = phi i32 [ %v, %loop ], [ %n, %rare ]
  %next = add i32 %i, 1
  %more = icmp ult i32 %next, %n
  %go = or i1 %more, %far
  br i1 %go, label %loop, label %done
done:
  %r = mul i32 %w, 2
  ret i32 %r
}

define i32 @tgt_defined_read_twice(i32 noundef %n) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %latch ]
  %v = phi i32 [ 1, %entry ], [ %w, %latch ]
  %far = icmp eq i32 %i, 100000
  br i1 %far, label %rare, label %latch
rare:
  br label %latch
latch:
  %w = phi i32 [ %v, %loop ], [ %n, %rare ]
  %next = add i32 %i, 1
  %more = icmp ult i32 %next, %n
  %go = or i1 %more, %far
  br i1 %go, label %loop, label %done
done:
  %r = add i32 %w, %w
  ret i32 %r
}

; Here it may be.
; expect: bounded (induction failed)
define i32 @src_undef_read_twice(i32 noundef %n) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %latch ]
  %v = phi i32 [ 1, %entry ], [ %w, %latch ]
  %far = icmp eq i32 %i, 100000
  br i1 %far, label %rare, label %latch
rare:
  br label %latch
latch:
  %w = phi i32 [ %v, %loop ], [ undef, %rare ]
  %next = add i32 %i, 1
  %more = icmp ult i32 %next, %n
  %go = or i1 %more, %far
  br i1 %go, label %loop, label %done
done:
  %r = mul i32 %w, 2
  ret i32 %r
}

define i32 @tgt_undef_read_twice(i32 noundef %n) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %latch ]
  %v = phi i32 [ 1, %entry ], [ %w, %latch ]
  %far = icmp eq i32 %i, 100000
  br i1 %far, label %rare, label %latch
rare:
  br label %latch
latch:
  %w = phi i32 [ %v, %loop ], [ undef, %rare ]
  %next = add i32 %i, 1
  %more = icmp ult i32 %next, %n
  %go = or i1 %more, %far
  br i1 %go, label %loop, label %done
done:
  %r = add i32 %w, %w
  ret i32 %r
}

; So may an argument.
; expect: bounded (induction failed)
define i32 @src_argument_read_twice(i32 %x, i32 noundef %n) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %latch ]
  %v = phi i32 [ 1, %entry ], [ %w, %latch ]
  %far = icmp eq i32 %i, 100000
  br i1 %far, label %rare, label %latch
rare:
  br label %latch
latch:
  %w = phi i32 [ %v, %loop ], [ %x, %rare ]
  %next = add i32 %i, 1
  %more = icmp ult i32 %next, %n
  %go = or i1 %more, %far
  br i1 %go, label %loop, label %done
done:
  %r = mul i32 %w, 2
  ret i32 %r
}

define i32 @tgt_argument_read_twice(i32 %x, i32 noundef %n) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %latch ]
  %v = phi i32 [ 1, %entry ], [ %w, %latch ]
  %far = icmp eq i32 %i, 100000
  br i1 %far, label %rare, label %latch
rare:
  br label %latch
latch:
  %w = phi i32 [ %v, %loop ], [ %x, %rare ]
  %next = add i32 %i, 1
  %more = icmp ult i32 %next, %n
  %go = or i1 %more, %far
  br i1 %go, label %loop, label %done
done:
  %r = add i32 %w, %w
  ret i32 %r
}

; A value that may be undef passes through unchanged.
; expect: proved (induction)
define i32 @src_undef_read_once(i32 %x, i32 noundef %n) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %latch ]
  %v = phi i32 [ undef, %entry ], [ %w, %latch ]
  %far = icmp eq i32 %i, 100000
  br i1 %far, label %rare, label %latch
rare:
  br label %latch
latch:
  %w = phi i32 [ %v, %loop ], [ %x, %rare ]
  %next = add i32 %i, 1
  %more = icmp ult i32 %next, %n
  %go = or i1 %more, %far
  br i1 %go, label %loop, label %done
done:
  %r = mul i32 %w, 2
  ret i32 %r
}

define i32 @tgt_undef_read_once(i32 %x, i32 noundef %n) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %latch ]
  %v = phi i32 [ undef, %entry ], [ %w, %latch ]
  %far = icmp eq i32 %i, 100000
  br i1 %far, label %rare, label %latch
rare:
  br label %latch
latch:
  %w = phi i32 [ %v, %loop ], [ %x, %rare ]
  %next = add i32 %i, 1
  %more = icmp ult i32 %next, %n
  %go = or i1 %more, %far
  br i1 %go, label %loop, label %done
done:
  %r = shl i32 %w, 1
  ret i32 %r
}

; After may settle on one value.
; expect: proved (induction)
define i32 @src_undef_made_definite(i32 noundef %n) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %latch ]
  %v = phi i32 [ 1, %entry ], [ %w, %latch ]
  %far = icmp eq i32 %i, 100000
  br i1 %far, label %rare, label %latch
rare:
  br label %latch
latch:
  %w = phi i32 [ %v, %loop ], [ undef, %rare ]
  %next = add i32 %i, 1
  %more = icmp ult i32 %next, %n
  %go = or i1 %more, %far
  br i1 %go, label %loop, label %done
done:
  %r = mul i32 %w, 2
  ret i32 %r
}

define i32 @tgt_undef_made_definite(i32 noundef %n) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %latch ]
  %v = phi i32 [ 1, %entry ], [ %w, %latch ]
  %far = icmp eq i32 %i, 100000
  br i1 %far, label %rare, label %latch
rare:
  br label %latch
latch:
  %w = phi i32 [ %v, %loop ], [ 7, %rare ]
  %next = add i32 %i, 1
  %more = icmp ult i32 %next, %n
  %go = or i1 %more, %far
  br i1 %go, label %loop, label %done
done:
  %r = mul i32 %w, 2
  ret i32 %r
}

; It may not do the opposite.
; expect: bounded (induction failed)
define i32 @src_definite_made_undef(i32 noundef %n) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %latch ]
  %v = phi i32 [ 1, %entry ], [ %w, %latch ]
  %far = icmp eq i32 %i, 100000
  br i1 %far, label %rare, label %latch
rare:
  br label %latch
latch:
  %w = phi i32 [ %v, %loop ], [ 0, %rare ]
  %next = add i32 %i, 1
  %more = icmp ult i32 %next, %n
  %go = or i1 %more, %far
  br i1 %go, label %loop, label %done
done:
  %r = mul i32 %w, 2
  ret i32 %r
}

define i32 @tgt_definite_made_undef(i32 noundef %n) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %latch ]
  %v = phi i32 [ 1, %entry ], [ %w, %latch ]
  %far = icmp eq i32 %i, 100000
  br i1 %far, label %rare, label %latch
rare:
  br label %latch
latch:
  %w = phi i32 [ %v, %loop ], [ undef, %rare ]
  %next = add i32 %i, 1
  %more = icmp ult i32 %next, %n
  %go = or i1 %more, %far
  br i1 %go, label %loop, label %done
done:
  %r = mul i32 %w, 2
  ret i32 %r
}

; Nor may it leave more bits open.
; expect: bounded (induction failed)
define i32 @src_more_bits_undef(i32 noundef %n) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %latch ]
  %v = phi i32 [ 1, %entry ], [ %w, %latch ]
  %far = icmp eq i32 %i, 100000
  br i1 %far, label %rare, label %latch
rare:
  %u = and i32 undef, 1
  br label %latch
latch:
  %w = phi i32 [ %v, %loop ], [ %u, %rare ]
  %next = add i32 %i, 1
  %more = icmp ult i32 %next, %n
  %go = or i1 %more, %far
  br i1 %go, label %loop, label %done
done:
  %r = mul i32 %w, 2
  ret i32 %r
}

define i32 @tgt_more_bits_undef(i32 noundef %n) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %latch ]
  %v = phi i32 [ 1, %entry ], [ %w, %latch ]
  %far = icmp eq i32 %i, 100000
  br i1 %far, label %rare, label %latch
rare:
  %u = and i32 undef, 3
  br label %latch
latch:
  %w = phi i32 [ %v, %loop ], [ %u, %rare ]
  %next = add i32 %i, 1
  %more = icmp ult i32 %next, %n
  %go = or i1 %more, %far
  br i1 %go, label %loop, label %done
done:
  %r = mul i32 %w, 2
  ret i32 %r
}

; Nor make it poison.
; expect: bounded (induction failed)
define i32 @src_made_poison(i32 noundef %n) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %latch ]
  %v = phi i32 [ 1, %entry ], [ %w, %latch ]
  %far = icmp eq i32 %i, 100000
  br i1 %far, label %rare, label %latch
rare:
  br label %latch
latch:
  %w = phi i32 [ %v, %loop ], [ 0, %rare ]
  %next = add i32 %i, 1
  %more = icmp ult i32 %next, %n
  %go = or i1 %more, %far
  br i1 %go, label %loop, label %done
done:
  %r = mul i32 %w, 2
  ret i32 %r
}

define i32 @tgt_made_poison(i32 noundef %n) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %latch ]
  %v = phi i32 [ 1, %entry ], [ %w, %latch ]
  %far = icmp eq i32 %i, 100000
  br i1 %far, label %rare, label %latch
rare:
  br label %latch
latch:
  %w = phi i32 [ %v, %loop ], [ poison, %rare ]
  %next = add i32 %i, 1
  %more = icmp ult i32 %next, %n
  %go = or i1 %more, %far
  br i1 %go, label %loop, label %done
done:
  %r = mul i32 %w, 2
  ret i32 %r
}

; Memory may come to hold undef.
; expect: bounded (induction failed)
define i32 @src_undef_in_memory(i32 noundef %n) {
entry:
  store i32 1, ptr @cell
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %latch ]
  %far = icmp eq i32 %i, 100000
  br i1 %far, label %rare, label %latch
rare:
  store i32 undef, ptr @cell
  br label %latch
latch:
  %next = add i32 %i, 1
  %more = icmp ult i32 %next, %n
  %go = or i1 %more, %far
  br i1 %go, label %loop, label %done
done:
  %w = load i32, ptr @cell
  %r = mul i32 %w, 2
  ret i32 %r
}

define i32 @tgt_undef_in_memory(i32 noundef %n) {
entry:
  store i32 1, ptr @cell
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %latch ]
  %far = icmp eq i32 %i, 100000
  br i1 %far, label %rare, label %latch
rare:
  store i32 undef, ptr @cell
  br label %latch
latch:
  %next = add i32 %i, 1
  %more = icmp ult i32 %next, %n
  %go = or i1 %more, %far
  br i1 %go, label %loop, label %done
done:
  %w = load i32, ptr @cell
  %r = add i32 %w, %w
  ret i32 %r
}

; So it may by a copy from an object that was never written.
; expect: bounded (induction failed)
define i32 @src_uninitialised_copy(i32 noundef %n) {
entry:
  %a = alloca i32
  store i32 1, ptr @cell
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %latch ]
  %far = icmp eq i32 %i, 100000
  br i1 %far, label %rare, label %latch
rare:
  call void @llvm.memcpy.p0.p0.i64(ptr @cell, ptr %a, i64 4, i1 false)
  br label %latch
latch:
  %next = add i32 %i, 1
  %more = icmp ult i32 %next, %n
  %go = or i1 %more, %far
  br i1 %go, label %loop, label %done
done:
  %w = load i32, ptr @cell
  %r = mul i32 %w, 2
  ret i32 %r
}

define i32 @tgt_uninitialised_copy(i32 noundef %n) {
entry:
  %a = alloca i32
  store i32 1, ptr @cell
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %latch ]
  %far = icmp eq i32 %i, 100000
  br i1 %far, label %rare, label %latch
rare:
  call void @llvm.memcpy.p0.p0.i64(ptr @cell, ptr %a, i64 4, i1 false)
  br label %latch
latch:
  %next = add i32 %i, 1
  %more = icmp ult i32 %next, %n
  %go = or i1 %more, %far
  br i1 %go, label %loop, label %done
done:
  %w = load i32, ptr @cell
  %r = add i32 %w, %w
  ret i32 %r
}

; Or from a constant that is undef.
; expect: bounded (induction failed)
define i32 @src_constant_copy(i32 noundef %n) {
entry:
  store i32 1, ptr @cell
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %latch ]
  %far = icmp eq i32 %i, 100000
  br i1 %far, label %rare, label %latch
rare:
  call void @llvm.memcpy.p0.p0.i64(ptr @cell, ptr @blank, i64 4, i1 false)
  br label %latch
latch:
  %next = add i32 %i, 1
  %more = icmp ult i32 %next, %n
  %go = or i1 %more, %far
  br i1 %go, label %loop, label %done
done:
  %w = load i32, ptr @cell
  %r = mul i32 %w, 2
  ret i32 %r
}

define i32 @tgt_constant_copy(i32 noundef %n) {
entry:
  store i32 1, ptr @cell
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %latch ]
  %far = icmp eq i32 %i, 100000
  br i1 %far, label %rare, label %latch
rare:
  call void @llvm.memcpy.p0.p0.i64(ptr @cell, ptr @blank, i64 4, i1 false)
  br label %latch
latch:
  %next = add i32 %i, 1
  %more = icmp ult i32 %next, %n
  %go = or i1 %more, %far
  br i1 %go, label %loop, label %done
done:
  %w = load i32, ptr @cell
  %r = add i32 %w, %w
  ret i32 %r
}

; And a local object holds undef from the start.
; expect: bounded (induction failed)
define i32 @src_uninitialised_local(i32 noundef %n) {
entry:
  %a = alloca [2 x i32]
  %b = getelementptr i8, ptr %a, i64 4
  store i32 0, ptr %a
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %latch ]
  %far = icmp eq i32 %i, 100000
  br i1 %far, label %rare, label %latch
rare:
  store i32 1, ptr %a
  br label %latch
latch:
  %next = add i32 %i, 1
  %more = icmp ult i32 %next, %n
  %go = or i1 %more, %far
  br i1 %go, label %loop, label %done
done:
  %k = load i32, ptr %a
  %at = getelementptr i32, ptr %a, i32 %k
  %w = load i32, ptr %at
  %r = mul i32 %w, 2
  ret i32 %r
}

define i32 @tgt_uninitialised_local(i32 noundef %n) {
entry:
  %a = alloca [2 x i32]
  %b = getelementptr i8, ptr %a, i64 4
  store i32 0, ptr %a
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %latch ]
  %far = icmp eq i32 %i, 100000
  br i1 %far, label %rare, label %latch
rare:
  store i32 1, ptr %a
  br label %latch
latch:
  %next = add i32 %i, 1
  %more = icmp ult i32 %next, %n
  %go = or i1 %more, %far
  br i1 %go, label %loop, label %done
done:
  %k = load i32, ptr %a
  %at = getelementptr i32, ptr %a, i32 %k
  %w = load i32, ptr %at
  %r = add i32 %w, %w
  ret i32 %r
}

; The lanes of before are undef, but always equal.
; expect: bounded (induction failed)
define <2 x i8> @src_lanes_made_independent(i32 noundef %n) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %latch ]
  %v = phi <2 x i8> [ zeroinitializer, %entry ], [ %w, %latch ]
  %far = icmp eq i32 %i, 100000
  br i1 %far, label %rare, label %latch
rare:
  %b = zext i8 undef to i16
  %m = mul i16 %b, 257
  %u = bitcast i16 %m to <2 x i8>
  br label %latch
latch:
  %w = phi <2 x i8> [ %v, %loop ], [ %u, %rare ]
  %next = add i32 %i, 1
  %more = icmp ult i32 %next, %n
  %go = or i1 %more, %far
  br i1 %go, label %loop, label %done
done:
  ret <2 x i8> %w
}

define <2 x i8> @tgt_lanes_made_independent(i32 noundef %n) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %latch ]
  %v = phi <2 x i8> [ zeroinitializer, %entry ], [ %w, %latch ]
  %far = icmp eq i32 %i, 100000
  br i1 %far, label %rare, label %latch
rare:
  %b = zext i8 undef to i16
  %m = mul i16 %b, 257
  %u = bitcast i16 %m to <2 x i8>
  br label %latch
latch:
  %w = phi <2 x i8> [ %v, %loop ], [ undef, %rare ]
  %next = add i32 %i, 1
  %more = icmp ult i32 %next, %n
  %go = or i1 %more, %far
  br i1 %go, label %loop, label %done
done:
  ret <2 x i8> %w
}

; Both sides choose once, before the loop.
; expect: proved (induction)
define void @src_freeze_kept(i32 %x, i32 noundef %n) {
entry:
  %f = freeze i32 %x
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %latch ]
  %far = icmp eq i32 %i, 100000
  br i1 %far, label %rare, label %latch
rare:
  call void @use(i32 %f)
  br label %latch
latch:
  %next = add i32 %i, 1
  %more = icmp ult i32 %next, %n
  %go = or i1 %more, %far
  br i1 %go, label %loop, label %done
done:
  ret void
}

define void @tgt_freeze_kept(i32 %x, i32 noundef %n) {
entry:
  %f = freeze i32 %x
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %latch ]
  %far = icmp eq i32 %i, 100000
  br i1 %far, label %rare, label %latch
rare:
  call void @use(i32 %f)
  br label %latch
latch:
  %next = sub i32 %i, -1
  %more = icmp ult i32 %next, %n
  %go = or i1 %more, %far
  br i1 %go, label %loop, label %done
done:
  ret void
}

; Before chose once; after chooses again on a later trip.
; expect: bounded (induction failed)
define void @src_freeze_sunk(i32 %x, i32 noundef %n) {
entry:
  %f = freeze i32 %x
  call void @use(i32 %f)
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %latch ]
  %far = icmp eq i32 %i, 100000
  br i1 %far, label %rare, label %latch
rare:
  call void @use(i32 %f)
  br label %latch
latch:
  %next = add i32 %i, 1
  %more = icmp ult i32 %next, %n
  %go = or i1 %more, %far
  br i1 %go, label %loop, label %done
done:
  ret void
}

define void @tgt_freeze_sunk(i32 %x, i32 noundef %n) {
entry:
  %f = freeze i32 %x
  call void @use(i32 %f)
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %latch ]
  %far = icmp eq i32 %i, 100000
  br i1 %far, label %rare, label %latch
rare:
  %g = freeze i32 %x
  call void @use(i32 %g)
  br label %latch
latch:
  %next = add i32 %i, 1
  %more = icmp ult i32 %next, %n
  %go = or i1 %more, %far
  br i1 %go, label %loop, label %done
done:
  ret void
}

; One choice of before cannot be both 1 and 2.
; expect: bounded (induction failed)
define void @src_freeze_chosen_twice(i32 noundef %n) {
entry:
  %f = freeze i32 poison
  call void @use(i32 %f)
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %latch ]
  %far = icmp eq i32 %i, 100000
  br i1 %far, label %rare, label %latch
rare:
  call void @use(i32 %f)
  br label %latch
latch:
  %next = add i32 %i, 1
  %more = icmp ult i32 %next, %n
  %go = or i1 %more, %far
  br i1 %go, label %loop, label %done
done:
  ret void
}

define void @tgt_freeze_chosen_twice(i32 noundef %n) {
entry:
  call void @use(i32 1)
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %latch ]
  %far = icmp eq i32 %i, 100000
  br i1 %far, label %rare, label %latch
rare:
  call void @use(i32 2)
  br label %latch
latch:
  %next = add i32 %i, 1
  %more = icmp ult i32 %next, %n
  %go = or i1 %more, %far
  br i1 %go, label %loop, label %done
done:
  ret void
}

; Nor can it if it waits in memory.
; expect: bounded (induction failed)
define void @src_freeze_chosen_twice_in_memory(i32 noundef %n) {
entry:
  %f = freeze i32 poison
  store i32 %f, ptr @cell
  store i32 %f, ptr @third
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %latch ]
  %far = icmp eq i32 %i, 100000
  br i1 %far, label %rare, label %latch
rare:
  %g = load i32, ptr @cell
  store i32 %g, ptr @other
  br label %latch
latch:
  %next = add i32 %i, 1
  %more = icmp ult i32 %next, %n
  %go = or i1 %more, %far
  br i1 %go, label %loop, label %done
done:
  store i32 0, ptr @cell
  ret void
}

define void @tgt_freeze_chosen_twice_in_memory(i32 noundef %n) {
entry:
  store i32 2, ptr @cell
  store i32 2, ptr @third
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %latch ]
  %far = icmp eq i32 %i, 100000
  br i1 %far, label %rare, label %latch
rare:
  store i32 1, ptr @other
  br label %latch
latch:
  %next = add i32 %i, 1
  %more = icmp ult i32 %next, %n
  %go = or i1 %more, %far
  br i1 %go, label %loop, label %done
done:
  store i32 0, ptr @cell
  ret void
}

; Nor can it be 1 in one phi and 2 in another.
; expect: bounded (induction failed)
define void @src_freeze_for_two_values(i32 noundef %n) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %latch ]
  %v = phi i32 [ 0, %entry ], [ %w, %latch ]
  %y = phi i32 [ 5, %entry ], [ %z, %latch ]
  %far = icmp eq i32 %i, 100000
  br i1 %far, label %rare, label %latch
rare:
  %f = freeze i32 poison
  br label %latch
latch:
  %w = phi i32 [ %v, %loop ], [ %f, %rare ]
  %z = phi i32 [ %y, %loop ], [ %f, %rare ]
  %next = add i32 %i, 1
  %more = icmp ult i32 %next, %n
  %go = or i1 %more, %far
  br i1 %go, label %loop, label %done
done:
  call void @use(i32 %w)
  call void @use(i32 %z)
  ret void
}

define void @tgt_freeze_for_two_values(i32 noundef %n) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %latch ]
  %v = phi i32 [ 0, %entry ], [ %w, %latch ]
  %y = phi i32 [ 5, %entry ], [ %z, %latch ]
  %far = icmp eq i32 %i, 100000
  br i1 %far, label %rare, label %latch
rare:
  %f = freeze i32 poison
  br label %latch
latch:
  %w = phi i32 [ %v, %loop ], [ 1, %rare ]
  %z = phi i32 [ %y, %loop ], [ 2, %rare ]
  %next = add i32 %i, 1
  %more = icmp ult i32 %next, %n
  %go = or i1 %more, %far
  br i1 %go, label %loop, label %done
done:
  call void @use(i32 %w)
  call void @use(i32 %z)
  ret void
}

@cell = global i32 0
@other = global i32 0
@third = global i32 0
@blank = constant i32 undef
