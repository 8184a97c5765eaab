; Any bit of an argument, of memory or of a call's result may be undef.

declare i8 @next()
declare void @llvm.assume(i1)

; The product is even, and the sum of two readings need not be.
; expect: unknown (without undef in memory)
define i8 @src_load_is_read_twice(ptr %p) {
  %x = load i8, ptr %p
  %r = mul i8 %x, 2
  ret i8 %r
}
define i8 @tgt_load_is_read_twice(ptr %p) {
  %x = load i8, ptr %p
  %r = add i8 %x, %x
  ret i8 %r
}

; expect: proved
define i8 @src_load_is_read_once(ptr %p) {
  %x = load i8, ptr %p
  %r = add i8 %x, %x
  ret i8 %r
}
define i8 @tgt_load_is_read_once(ptr %p) {
  %x = load i8, ptr %p
  %r = mul i8 %x, 2
  ret i8 %r
}

; expect: unknown (without undef in memory)
define i8 @src_result_is_read_twice() {
  %x = call i8 @next()
  %r = shl i8 %x, 1
  ret i8 %r
}
define i8 @tgt_result_is_read_twice() {
  %x = call i8 @next()
  %r = add i8 %x, %x
  ret i8 %r
}

; expect: proved
define i8 @src_frozen_result_is_read_twice() {
  %x = call i8 @next()
  %r = shl i8 %x, 1
  ret i8 %r
}
define i8 @tgt_frozen_result_is_read_twice() {
  %x = call i8 @next()
  %f = freeze i8 %x
  %r = add i8 %f, %f
  ret i8 %r
}

; Branching on the sign says nothing of the other bits.
; expect: unknown (without undef in memory)
define i8 @src_freeze_after_a_test_of_one_bit(i8 %x) {
  %negative = icmp slt i8 %x, 0
  br i1 %negative, label %use, label %other
use:
  %f = freeze i8 %x
  ret i8 %f
other:
  ret i8 0
}
define i8 @tgt_freeze_after_a_test_of_one_bit(i8 %x) {
  %negative = icmp slt i8 %x, 0
  br i1 %negative, label %use, label %other
use:
  ret i8 %x
other:
  ret i8 0
}

; expect: proved
define i8 @src_test_is_turned_round(ptr %p) {
  %x = load i8, ptr %p
  %small = icmp ult i8 %x, 16
  br i1 %small, label %yes, label %no
yes:
  ret i8 1
no:
  ret i8 0
}
define i8 @tgt_test_is_turned_round(ptr %p) {
  %x = load i8, ptr %p
  %large = icmp ugt i8 %x, 15
  br i1 %large, label %no, label %yes
yes:
  ret i8 1
no:
  ret i8 0
}

; The two loads may be of one undef byte.
; expect: unknown (without undef in memory)
define i8 @src_two_loads_of_one_byte(ptr %p) {
  %x = load i8, ptr %p
  %r = and i8 %x, 0
  ret i8 %r
}
define i8 @tgt_two_loads_of_one_byte(ptr %p) {
  %x = load i8, ptr %p
  %y = load i8, ptr %p
  %r = xor i8 %x, %y
  ret i8 %r
}

; That before has the sum too does not make it even. The loop makes the function count as large.
; expect: unknown (without undef in memory)
define void @src_sum_replaces_product(ptr %p, ptr noalias %q, ptr noalias %r) {
entry:
  %x = load i8, ptr %p
  %sum = add i8 %x, %x
  %even = mul i8 %x, 2
  store i8 %sum, ptr %q
  store i8 %even, ptr %r
  br label %loop
loop:
  br i1 false, label %loop, label %done
done:
  ret void
}
define void @tgt_sum_replaces_product(ptr %p, ptr noalias %q, ptr noalias %r) {
entry:
  %x = load i8, ptr %p
  %sum = add i8 %x, %x
  %even = mul i8 %x, 2
  store i8 %sum, ptr %q
  store i8 %sum, ptr %r
  br label %loop
loop:
  br i1 false, label %loop, label %done
done:
  ret void
}

; expect: unknown (without undef in memory)
define void @src_sum_changes_place(ptr %p, ptr noalias %q, ptr noalias %r) {
entry:
  %x = load i8, ptr %p
  %sum = add i8 %x, %x
  %even = mul i8 %x, 2
  store i8 %sum, ptr %q
  store i8 %even, ptr %r
  br label %loop
loop:
  br i1 false, label %loop, label %done
done:
  ret void
}
define void @tgt_sum_changes_place(ptr %p, ptr noalias %q, ptr noalias %r) {
entry:
  %x = load i8, ptr %p
  %sum = add i8 %x, %x
  %even = mul i8 %x, 2
  store i8 %even, ptr %q
  store i8 %sum, ptr %r
  br label %loop
loop:
  br i1 false, label %loop, label %done
done:
  ret void
}

; The two bytes are two readings of `%x`, so the loaded halves can differ.
; expect: unknown (only without undef)
define i16 @src_doubled_through_memory(ptr noundef %p) {
  %x = load i8, ptr %p
  %wide = zext i8 %x to i16
  %r = mul i16 %wide, 257
  ret i16 %r
}
define i16 @tgt_doubled_through_memory(ptr noundef %p) {
  %low = alloca [2 x i8], align 2
  %high = getelementptr i8, ptr %low, i64 1
  %x = load i8, ptr %p
  store i8 %x, ptr %low
  store i8 %x, ptr %high
  %r = load i16, ptr %low
  ret i16 %r
}

; The assumption rules out poison, but not undef in the low bits. The result of before is one fixed value.
; expect: unknown (only without undef)
define i8 @src_choice_becomes_load(ptr noundef %p) {
  %x = load i8, ptr %p
  %is_small = icmp ult i8 %x, 16
  call void @llvm.assume(i1 %is_small)
  %r = freeze i8 poison
  ret i8 %r
}
define i8 @tgt_choice_becomes_load(ptr noundef %p) {
  %x = load i8, ptr %p
  ret i8 %x
}

; Storing the frozen byte back settles its undef bits.
; expect: unknown (only without undef)
define void @src_frozen_in_place(ptr noundef %p) {
  %x = load i8, ptr %p
  %is_small = icmp ult i8 %x, 16
  call void @llvm.assume(i1 %is_small)
  %settled = freeze i8 %x
  store i8 %settled, ptr %p
  ret void
}
define void @tgt_frozen_in_place(ptr noundef %p) {
  ret void
}

declare i8 @table(i8) memory(none) nounwind willreturn

; The callee may branch on its argument, which is UB for undef though it is for neither 0 nor 1.
; expect: refuted (ub)
define void @src_function_gets_undef() {
  %a = call i8 @table(i8 0)
  %b = call i8 @table(i8 1)
  ret void
}
define void @tgt_function_gets_undef() {
  %bit = and i8 undef, 1
  %a = call i8 @table(i8 %bit)
  ret void
}

; expect: proved
define i8 @src_function_called_once(i8 %x) {
  %a = call i8 @table(i8 %x)
  %b = call i8 @table(i8 %x)
  %r = xor i8 %a, %b
  ret i8 %r
}
define i8 @tgt_function_called_once(i8 %x) {
  %a = call i8 @table(i8 %x)
  %r = xor i8 %a, %a
  ret i8 %r
}

declare void @llvm.memcpy.p0.p0.i64(ptr, ptr, i64, i1)

; Each copy reads the undef bits anew, so the halves can differ.
; expect: unknown (only without undef)
define i16 @src_doubled_by_copies(ptr noundef %p) {
  %x = load i8, ptr %p
  %wide = zext i8 %x to i16
  %r = mul i16 %wide, 257
  ret i16 %r
}
define i16 @tgt_doubled_by_copies(ptr noundef %p) {
  %low = alloca [2 x i8], align 2
  %high = getelementptr i8, ptr %low, i64 1
  call void @llvm.memcpy.p0.p0.i64(ptr %low, ptr %p, i64 1, i1 false)
  call void @llvm.memcpy.p0.p0.i64(ptr %high, ptr %p, i64 1, i1 false)
  %r = load i16, ptr %low
  ret i16 %r
}
