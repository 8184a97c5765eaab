; One bit, odd widths, and more bits than a machine word has.

; On one bit there is no room for a carry.
; expect: proved
define i1 @src_one_bit_sum(i1 %x, i1 %y) {
  %r = add i1 %x, %y
  ret i1 %r
}

define i1 @tgt_one_bit_sum(i1 %x, i1 %y) {
  %r = icmp ne i1 %x, %y
  ret i1 %r
}

; As a signed number, true is -1.
; expect: proved
define i1 @src_one_bit_order(i1 %x, i1 %y) {
  %r = icmp slt i1 %x, %y
  ret i1 %r
}

define i1 @tgt_one_bit_order(i1 %x, i1 %y) {
  %r = icmp ugt i1 %x, %y
  ret i1 %r
}

; -1 * -1 does not fit.
; expect: refuted (poison)
define i1 @src_one_bit_product(i1 noundef %x, i1 noundef %y) {
  %r = and i1 %x, %y
  ret i1 %r
}

define i1 @tgt_one_bit_product(i1 noundef %x, i1 noundef %y) {
  %r = mul nsw i1 %x, %y
  ret i1 %r
}

; Every amount is 0 modulo 1.
; expect: proved
define i1 @src_one_bit_funnel(i1 %x, i1 %y, i1 %n) {
  %r = call i1 @llvm.fshr.i1(i1 %x, i1 %y, i1 %n)
  ret i1 %r
}

define i1 @tgt_one_bit_funnel(i1 %x, i1 %y, i1 %n) {
  ret i1 %y
}

; The amount is taken modulo 5, not masked.
; expect: refuted (value)
define i5 @src_odd_rotation(i5 noundef %x, i5 noundef %n) {
  %r = call i5 @llvm.fshl.i5(i5 %x, i5 %x, i5 %n)
  ret i5 %r
}

define i5 @tgt_odd_rotation(i5 noundef %x, i5 noundef %n) {
  %m = and i5 %n, 7
  %r = call i5 @llvm.fshl.i5(i5 %x, i5 %x, i5 %m)
  ret i5 %r
}

; The carry out of 128 bits lands in bit 128.
; expect: proved
define i1 @src_wide_carry(i128 %x) {
  %w = zext i128 %x to i130
  %s = add i130 %w, 1
  %h = lshr i130 %s, 128
  %r = trunc i130 %h to i1
  ret i1 %r
}

define i1 @tgt_wide_carry(i128 %x) {
  %r = icmp eq i128 %x, -1
  ret i1 %r
}

; The top two bits count too.
; expect: refuted (value)
define i1 @src_wide_test(i130 noundef %x) {
  %r = icmp eq i130 %x, 0
  ret i1 %r
}

define i1 @tgt_wide_test(i130 noundef %x) {
  %t = trunc i130 %x to i128
  %r = icmp eq i128 %t, 0
  ret i1 %r
}

; An index of 2^128 is out of range, not 0.
; expect: refuted (poison)
define i8 @src_wide_index(<2 x i8> noundef %v) {
  %r = extractelement <2 x i8> %v, i32 0
  ret i8 %r
}

define i8 @tgt_wide_index(<2 x i8> noundef %v) {
  %r = extractelement <2 x i8> %v, i130 340282366920938463463374607431768211456
  ret i8 %r
}

declare i5 @llvm.fshl.i5(i5, i5, i5)
declare i1 @llvm.fshr.i1(i1, i1, i1)
