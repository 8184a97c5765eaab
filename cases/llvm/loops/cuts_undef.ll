; Undef and choices that cross a cut in values and in memory.

@padded = constant { i8, i8 } { i8 1, i8 undef }
@filled = constant { i8, i8 } { i8 1, i8 2 }

declare void @use(i8)
declare void @three(i2, i2, i2)
declare void @llvm.memcpy.p0.p0.i64(ptr, ptr, i64, i1)
declare void @llvm.memset.p0.i64(ptr, i8, i64, i1)

; The byte that was copied before the loop is defined, so it may be read twice.
; expect: proved
define i8 @src_copied_constant(ptr noundef %p, i32 noundef %n) {
entry:
  call void @llvm.memcpy.p0.p0.i64(ptr %p, ptr @filled, i64 2, i1 false)
  %q = getelementptr i8, ptr %p, i64 1
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  store i8 0, ptr %p
  %next = add i32 %i, 1
  %go = icmp ult i32 %next, %n
  br i1 %go, label %loop, label %done
done:
  %v = load i8, ptr %q
  %r = mul i8 %v, 2
  ret i8 %r
}

define i8 @tgt_copied_constant(ptr noundef %p, i32 noundef %n) {
entry:
  call void @llvm.memcpy.p0.p0.i64(ptr %p, ptr @filled, i64 2, i1 false)
  %q = getelementptr i8, ptr %p, i64 1
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  store i8 0, ptr %p
  %next = add i32 %i, 1
  %go = icmp ugt i32 %n, %next
  br i1 %go, label %loop, label %done
done:
  %v = load i8, ptr %q
  %r = add i8 %v, %v
  ret i8 %r
}

; The byte that was copied before the loop is undef, so the sum may be odd.
; expect: refuted
define i8 @src_copied_constant_with_undef(ptr noundef %p, i32 noundef %n) {
entry:
  call void @llvm.memcpy.p0.p0.i64(ptr %p, ptr @padded, i64 2, i1 false)
  %q = getelementptr i8, ptr %p, i64 1
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  store i8 0, ptr %p
  %next = add i32 %i, 1
  %go = icmp ult i32 %next, %n
  br i1 %go, label %loop, label %done
done:
  %v = load i8, ptr %q
  %r = mul i8 %v, 2
  ret i8 %r
}

define i8 @tgt_copied_constant_with_undef(ptr noundef %p, i32 noundef %n) {
entry:
  call void @llvm.memcpy.p0.p0.i64(ptr %p, ptr @padded, i64 2, i1 false)
  %q = getelementptr i8, ptr %p, i64 1
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  store i8 0, ptr %p
  %next = add i32 %i, 1
  %go = icmp ugt i32 %n, %next
  br i1 %go, label %loop, label %done
done:
  %v = load i8, ptr %q
  %r = add i8 %v, %v
  ret i8 %r
}

; Zero is one of the bytes that before may fill with.
; expect: proved (induction)
define void @src_chosen_fill_made_zero(ptr noundef %p, i32 noundef %n) {
entry:
  %f = freeze i8 poison
  call void @llvm.memset.p0.i64(ptr %p, i8 %f, i64 40, i1 false)
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %next = add i32 %i, 1
  %go = icmp ult i32 %next, %n
  br i1 %go, label %loop, label %done
done:
  ret void
}

define void @tgt_chosen_fill_made_zero(ptr noundef %p, i32 noundef %n) {
entry:
  %f = add i8 0, 0
  call void @llvm.memset.p0.i64(ptr %p, i8 %f, i64 40, i1 false)
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %next = add i32 %i, 1
  %go = icmp ugt i32 %n, %next
  br i1 %go, label %loop, label %done
done:
  ret void
}

; After stores one value and returns another.
; expect: refuted
define i8 @src_choice_split_between_value_and_cell(ptr noundef %p, i32 noundef %n) {
entry:
  %f = freeze i8 poison
  store i8 %f, ptr %p
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %next = add i32 %i, 1
  %go = icmp ult i32 %next, %n
  br i1 %go, label %loop, label %done
done:
  ret i8 %f
}

define i8 @tgt_choice_split_between_value_and_cell(ptr noundef %p, i32 noundef %n) {
entry:
  %f = add i8 3, 0
  store i8 4, ptr %p
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %next = add i32 %i, 1
  %go = icmp ugt i32 %n, %next
  br i1 %go, label %loop, label %done
done:
  ret i8 %f
}

; The choice that decides on the call is also the result.
; expect: refuted
define i1 @src_choice_for_branch_and_value(i32 noundef %n) {
entry:
  %f = freeze i1 poison
  %e = zext i1 %f to i8
  call void @use(i8 %e)
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %next = add i32 %i, 1
  %go = icmp ult i32 %next, %n
  br i1 %go, label %loop, label %done
done:
  ret i1 %f
}

define i1 @tgt_choice_for_branch_and_value(i32 noundef %n) {
entry:
  %f = xor i1 true, false
  call void @use(i8 0)
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %next = add i32 %i, 1
  %go = icmp ugt i32 %n, %next
  br i1 %go, label %loop, label %done
done:
  ret i1 %f
}

; Before has one NaN for all trips, and after may make another on each.
; expect: refuted
define void @src_nan_sunk(float noundef %a, ptr noundef %p, i32 noundef %n) {
entry:
  %x = fadd float %a, 0x7FF8000000000000
  %b = bitcast float %x to i32
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  store volatile i32 %b, ptr %p
  %next = add i32 %i, 1
  %go = icmp ult i32 %next, %n
  br i1 %go, label %loop, label %done
done:
  ret void
}

define void @tgt_nan_sunk(float noundef %a, ptr noundef %p, i32 noundef %n) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %x = fadd float %a, 0x7FF8000000000000
  %b = bitcast float %x to i32
  store volatile i32 %b, ptr %p
  %next = add i32 %i, 1
  %go = icmp ugt i32 %n, %next
  br i1 %go, label %loop, label %done
done:
  ret void
}

; What a late trip stores is defined.
; expect: proved
define i8 @src_late_defined_store(ptr noundef %p, i8 noundef %x, i32 noundef %n) {
entry:
  store i8 0, ptr %p
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %latch ]
  %is_late = icmp eq i32 %i, 100000
  br i1 %is_late, label %late, label %latch
late:
  store i8 %x, ptr %p
  br label %latch
latch:
  %next = add i32 %i, 1
  %more = icmp ult i32 %next, %n
  %go = or i1 %more, %is_late
  br i1 %go, label %loop, label %done
done:
  %v = load i8, ptr %p
  %r = mul i8 %v, 2
  ret i8 %r
}

define i8 @tgt_late_defined_store(ptr noundef %p, i8 noundef %x, i32 noundef %n) {
entry:
  store i8 0, ptr %p
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %latch ]
  %is_late = icmp eq i32 %i, 100000
  br i1 %is_late, label %late, label %latch
late:
  store i8 %x, ptr %p
  br label %latch
latch:
  %next = add i32 %i, 1
  %more = icmp ugt i32 %n, %next
  %go = or i1 %more, %is_late
  br i1 %go, label %loop, label %done
done:
  %v = load i8, ptr %p
  %r = add i8 %v, %v
  ret i8 %r
}

; A late trip stores an argument that may be undef.
; expect: bounded (induction failed)
define i8 @src_late_undef_store(ptr noundef %p, i8 %x, i32 noundef %n) {
entry:
  store i8 0, ptr %p
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %latch ]
  %is_late = icmp eq i32 %i, 100000
  br i1 %is_late, label %late, label %latch
late:
  store i8 %x, ptr %p
  br label %latch
latch:
  %next = add i32 %i, 1
  %more = icmp ult i32 %next, %n
  %go = or i1 %more, %is_late
  br i1 %go, label %loop, label %done
done:
  %v = load i8, ptr %p
  %r = mul i8 %v, 2
  ret i8 %r
}

define i8 @tgt_late_undef_store(ptr noundef %p, i8 %x, i32 noundef %n) {
entry:
  store i8 0, ptr %p
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %latch ]
  %is_late = icmp eq i32 %i, 100000
  br i1 %is_late, label %late, label %latch
late:
  store i8 %x, ptr %p
  br label %latch
latch:
  %next = add i32 %i, 1
  %more = icmp ugt i32 %n, %next
  %go = or i1 %more, %is_late
  br i1 %go, label %loop, label %done
done:
  %v = load i8, ptr %p
  %r = add i8 %v, %v
  ret i8 %r
}

; A late trip stores a structure whose padding is then read.
; expect: bounded (induction failed)
define i8 @src_late_padding_store(ptr noundef %s, i32 noundef %n) {
entry:
  %p = getelementptr i8, ptr %s, i64 1
  store i8 0, ptr %p
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %latch ]
  %is_late = icmp eq i32 %i, 100000
  br i1 %is_late, label %late, label %latch
late:
  store { i8, i16 } zeroinitializer, ptr %s
  br label %latch
latch:
  %next = add i32 %i, 1
  %more = icmp ult i32 %next, %n
  %go = or i1 %more, %is_late
  br i1 %go, label %loop, label %done
done:
  %v = load i8, ptr %p
  %r = mul i8 %v, 2
  ret i8 %r
}

define i8 @tgt_late_padding_store(ptr noundef %s, i32 noundef %n) {
entry:
  %p = getelementptr i8, ptr %s, i64 1
  store i8 0, ptr %p
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %latch ]
  %is_late = icmp eq i32 %i, 100000
  br i1 %is_late, label %late, label %latch
late:
  store { i8, i16 } zeroinitializer, ptr %s
  br label %latch
latch:
  %next = add i32 %i, 1
  %more = icmp ugt i32 %n, %next
  %go = or i1 %more, %is_late
  br i1 %go, label %loop, label %done
done:
  %v = load i8, ptr %p
  %r = add i8 %v, %v
  ret i8 %r
}

; Both sides carry one of two fixed values.
; expect: proved (induction)
define void @src_one_of_two_kept(i32 noundef %n) {
entry:
  %f = freeze i2 poison
  %g = freeze i2 poison
  %v = select i1 undef, i2 %f, i2 %g
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %next = add i32 %i, 1
  %go = icmp ult i32 %next, %n
  br i1 %go, label %loop, label %done
done:
  %x = freeze i2 %v
  %y = freeze i2 %v
  %z = freeze i2 %v
  call void @three(i2 %x, i2 %y, i2 %z)
  ret void
}

define void @tgt_one_of_two_kept(i32 noundef %n) {
entry:
  %f = freeze i2 poison
  %g = freeze i2 poison
  %v = select i1 undef, i2 %f, i2 %g
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %next = add i32 %i, 1
  %go = icmp ugt i32 %n, %next
  br i1 %go, label %loop, label %done
done:
  %x = freeze i2 %v
  %y = freeze i2 %v
  %z = freeze i2 %v
  call void @three(i2 %x, i2 %y, i2 %z)
  ret void
}

; Before can show two different values at most, and after three.
; expect: refuted
define void @src_one_of_two_made_undef(i32 noundef %n) {
entry:
  %f = freeze i2 poison
  %g = freeze i2 poison
  %v = select i1 undef, i2 %f, i2 %g
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %next = add i32 %i, 1
  %go = icmp ult i32 %next, %n
  br i1 %go, label %loop, label %done
done:
  %x = freeze i2 %v
  %y = freeze i2 %v
  %z = freeze i2 %v
  call void @three(i2 %x, i2 %y, i2 %z)
  ret void
}

define void @tgt_one_of_two_made_undef(i32 noundef %n) {
entry:
  %f = freeze i2 poison
  %v = xor i2 undef, %f
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %next = add i32 %i, 1
  %go = icmp ugt i32 %n, %next
  br i1 %go, label %loop, label %done
done:
  %x = freeze i2 %v
  %y = freeze i2 %v
  %z = freeze i2 %v
  call void @three(i2 %x, i2 %y, i2 %z)
  ret void
}

; Before leaves 40 equal bytes, whichever it chooses, and after a one and then zeros.
; expect: refuted
define i8 @src_chosen_fill_dropped(i32 noundef %n) {
entry:
  %p = alloca [40 x i8]
  call void @llvm.memset.p0.i64(ptr %p, i8 0, i64 40, i1 false)
  store i8 1, ptr %p
  %f = freeze i8 poison
  call void @llvm.memset.p0.i64(ptr %p, i8 %f, i64 40, i1 false)
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %next = add i32 %i, 1
  %go = icmp ult i32 %next, %n
  br i1 %go, label %loop, label %done
done:
  %q = getelementptr i8, ptr %p, i64 1
  %x = load i8, ptr %p
  %y = load i8, ptr %q
  %r = sub i8 %x, %y
  ret i8 %r
}

define i8 @tgt_chosen_fill_dropped(i32 noundef %n) {
entry:
  %p = alloca [40 x i8]
  call void @llvm.memset.p0.i64(ptr %p, i8 0, i64 40, i1 false)
  store i8 1, ptr %p
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %next = add i32 %i, 1
  %go = icmp ugt i32 %n, %next
  br i1 %go, label %loop, label %done
done:
  %q = getelementptr i8, ptr %p, i64 1
  %x = load i8, ptr %p
  %y = load i8, ptr %q
  %r = sub i8 %x, %y
  ret i8 %r
}

; Both sides store 0 or 257 on a late trip.
; expect: proved (induction)
define i8 @src_equal_bytes_kept(i32 noundef %n) {
entry:
  %a = alloca [2 x i16]
  store i16 0, ptr %a
  %b = getelementptr i8, ptr %a, i64 2
  store i16 0, ptr %b
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %latch ]
  %is_late = icmp eq i32 %i, 100000
  br i1 %is_late, label %late, label %latch
late:
  %v = select i1 undef, i16 0, i16 257
  store i16 %v, ptr %a
  br label %latch
latch:
  %next = add i32 %i, 1
  %more = icmp ult i32 %next, %n
  %go = or i1 %more, %is_late
  br i1 %go, label %loop, label %done
done:
  %w = load i16, ptr %a
  %f = freeze i16 %w
  %h = lshr i16 %f, 8
  %d = xor i16 %h, %f
  %r = trunc i16 %d to i8
  ret i8 %r
}

define i8 @tgt_equal_bytes_kept(i32 noundef %n) {
entry:
  %a = alloca [2 x i16]
  store i16 0, ptr %a
  %b = getelementptr i8, ptr %a, i64 2
  store i16 0, ptr %b
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %latch ]
  %is_late = icmp eq i32 %i, 100000
  br i1 %is_late, label %late, label %latch
late:
  %v = select i1 undef, i16 0, i16 257
  store i16 %v, ptr %a
  br label %latch
latch:
  %next = add i32 %i, 1
  %more = icmp ugt i32 %n, %next
  %go = or i1 %more, %is_late
  br i1 %go, label %loop, label %done
done:
  %w = load i16, ptr %a
  %f = freeze i16 %w
  %h = lshr i16 %f, 8
  %d = xor i16 %h, %f
  %r = trunc i16 %d to i8
  ret i8 %r
}

; After may also store 1 or 256, although each byte alone is one that before may store.
; expect: bounded (induction failed)
define i8 @src_equal_bytes_made_independent(i32 noundef %n) {
entry:
  %a = alloca [2 x i16]
  store i16 0, ptr %a
  %b = getelementptr i8, ptr %a, i64 2
  store i16 0, ptr %b
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %latch ]
  %is_late = icmp eq i32 %i, 100000
  br i1 %is_late, label %late, label %latch
late:
  %v = select i1 undef, i16 0, i16 257
  store i16 %v, ptr %a
  br label %latch
latch:
  %next = add i32 %i, 1
  %more = icmp ult i32 %next, %n
  %go = or i1 %more, %is_late
  br i1 %go, label %loop, label %done
done:
  %w = load i16, ptr %a
  %f = freeze i16 %w
  %h = lshr i16 %f, 8
  %d = xor i16 %h, %f
  %r = trunc i16 %d to i8
  ret i8 %r
}

define i8 @tgt_equal_bytes_made_independent(i32 noundef %n) {
entry:
  %a = alloca [2 x i16]
  store i16 0, ptr %a
  %b = getelementptr i8, ptr %a, i64 2
  store i16 0, ptr %b
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %latch ]
  %is_late = icmp eq i32 %i, 100000
  br i1 %is_late, label %late, label %latch
late:
  %v = and i16 undef, 257
  store i16 %v, ptr %a
  br label %latch
latch:
  %next = add i32 %i, 1
  %more = icmp ugt i32 %n, %next
  %go = or i1 %more, %is_late
  br i1 %go, label %loop, label %done
done:
  %w = load i16, ptr %a
  %f = freeze i16 %w
  %h = lshr i16 %f, 8
  %d = xor i16 %h, %f
  %r = trunc i16 %d to i8
  ret i8 %r
}

; The lanes of before share one reading and differ by 0 or 1. Only one of them depends on a choice.
; expect: refuted
define i8 @src_kept_lane_made_independent(i32 noundef %n) {
entry:
  %both = select i1 undef, <2 x i8> zeroinitializer, <2 x i8> <i8 4, i8 4>
  %f = freeze i1 poison
  %z = zext i1 %f to i8
  %step = insertelement <2 x i8> zeroinitializer, i8 %z, i64 1
  %v = add <2 x i8> %both, %step
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %next = add i32 %i, 1
  %go = icmp ult i32 %next, %n
  br i1 %go, label %loop, label %done
done:
  %w = freeze <2 x i8> %v
  %x = extractelement <2 x i8> %w, i64 0
  %y = extractelement <2 x i8> %w, i64 1
  %r = sub i8 %y, %x
  ret i8 %r
}

define i8 @tgt_kept_lane_made_independent(i32 noundef %n) {
entry:
  %both = and <2 x i8> undef, <i8 4, i8 4>
  %f = freeze i1 poison
  %z = zext i1 %f to i8
  %step = insertelement <2 x i8> zeroinitializer, i8 %z, i64 1
  %v = add <2 x i8> %both, %step
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %next = add i32 %i, 1
  %go = icmp ugt i32 %n, %next
  br i1 %go, label %loop, label %done
done:
  %w = freeze <2 x i8> %v
  %x = extractelement <2 x i8> %w, i64 0
  %y = extractelement <2 x i8> %w, i64 1
  %r = sub i8 %y, %x
  ret i8 %r
}
