; Any bit of an argument, of memory or of a call's result may be undef.

declare i8 @next()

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
