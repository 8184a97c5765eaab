; Addition, subtraction, multiplication and division, with their flags.

; Each bit is counted as often on both sides.
; expect: proved
define i32 @src_and_plus_or(i32 %x, i32 %y) {
  %a = and i32 %x, %y
  %o = or i32 %x, %y
  %r = add i32 %a, %o
  ret i32 %r
}

define i32 @tgt_and_plus_or(i32 %x, i32 %y) {
  %r = add i32 %x, %y
  ret i32 %r
}

; The carries are lost.
; expect: refuted (value)
define i8 @src_add_as_xor(i8 noundef %x, i8 noundef %y) {
  %r = add i8 %x, %y
  ret i8 %r
}

define i8 @tgt_add_as_xor(i8 noundef %x, i8 noundef %y) {
  %r = xor i8 %x, %y
  ret i8 %r
}

; A sum that does not wrap is at least its operand.
; expect: proved
define i1 @src_add_nuw_grows(i8 noundef %x, i8 %y) {
  %s = add nuw i8 %x, %y
  %r = icmp uge i8 %s, %x
  ret i1 %r
}

define i1 @tgt_add_nuw_grows(i8 noundef %x, i8 %y) {
  ret i1 true
}

; A successor that does not wrap is greater.
; expect: proved
define i1 @src_add_nsw_grows(i8 noundef %x) {
  %s = add nsw i8 %x, 1
  %r = icmp sgt i8 %s, %x
  ret i1 %r
}

define i1 @tgt_add_nsw_grows(i8 noundef %x) {
  ret i1 true
}

; The sum wraps for x = 255.
; expect: refuted (poison)
define i8 @src_add_gains_nuw(i8 noundef %x) {
  %r = add nsw i8 %x, 1
  ret i8 %r
}

define i8 @tgt_add_gains_nuw(i8 noundef %x) {
  %r = add nuw i8 %x, 1
  ret i8 %r
}

; The sum wraps for x = 127.
; expect: refuted (poison)
define i8 @src_add_gains_nsw(i8 noundef %x) {
  %r = add nuw i8 %x, 1
  ret i8 %r
}

define i8 @tgt_add_gains_nsw(i8 noundef %x) {
  %r = add nsw i8 %x, 1
  ret i8 %r
}

; The negation is the complement plus one.
; expect: proved
define i8 @src_sub_by_complement(i8 %x, i8 %y) {
  %r = sub i8 %x, %y
  ret i8 %r
}

define i8 @tgt_sub_by_complement(i8 %x, i8 %y) {
  %n = xor i8 %y, -1
  %s = add i8 %x, %n
  %r = add i8 %s, 1
  ret i8 %r
}

; Only 0 can be taken from 0.
; expect: proved
define i8 @src_sub_nuw_from_zero(i8 %x) {
  %r = sub nuw i8 0, %x
  ret i8 %r
}

define i8 @tgt_sub_nuw_from_zero(i8 %x) {
  ret i8 0
}

; An exact difference has the sign of the comparison.
; expect: proved
define i1 @src_sub_nsw_sign(i8 %x, i8 %y) {
  %d = sub nsw i8 %x, %y
  %r = icmp slt i8 %d, 0
  ret i1 %r
}

define i1 @tgt_sub_nsw_sign(i8 %x, i8 %y) {
  %r = icmp slt i8 %x, %y
  ret i1 %r
}

; It borrows for x = 0.
; expect: refuted (poison)
define i8 @src_sub_gains_nuw(i8 noundef %x) {
  %r = add i8 %x, -1
  ret i8 %r
}

define i8 @tgt_sub_gains_nuw(i8 noundef %x) {
  %r = sub nuw i8 %x, 1
  ret i8 %r
}

; The least integer has no negation.
; expect: refuted (poison)
define i8 @src_sub_gains_nsw(i8 noundef %x) {
  %r = mul i8 %x, -1
  ret i8 %r
}

define i8 @tgt_sub_gains_nsw(i8 noundef %x) {
  %r = sub nsw i8 0, %x
  ret i8 %r
}

; Five is four plus one.
; expect: proved
define i8 @src_mul_by_five(i8 noundef %x) {
  %r = mul i8 %x, 5
  ret i8 %r
}

define i8 @tgt_mul_by_five(i8 noundef %x) {
  %s = shl i8 %x, 2
  %r = add i8 %s, %x
  ret i8 %r
}

; Nothing was lost, so division undoes it.
; expect: proved
define i8 @src_mul_nuw_undone(i8 %x) {
  %m = mul nuw i8 %x, 6
  %r = udiv i8 %m, 6
  ret i8 %r
}

define i8 @tgt_mul_nuw_undone(i8 %x) {
  ret i8 %x
}

; Nothing was lost, so division undoes it.
; expect: proved
define i8 @src_mul_nsw_undone(i8 %x) {
  %m = mul nsw i8 %x, -6
  %r = sdiv i8 %m, -6
  ret i8 %r
}

define i8 @tgt_mul_nsw_undone(i8 %x) {
  ret i8 %x
}

; 6 * 30 fits only as an unsigned number.
; expect: refuted (value)
define i8 @src_mul_nuw_is_not_signed(i8 noundef %x) {
  %m = mul nuw i8 %x, 6
  %r = sdiv i8 %m, 6
  ret i8 %r
}

define i8 @tgt_mul_nuw_is_not_signed(i8 noundef %x) {
  ret i8 %x
}

; -1 may be shifted into the sign, but not multiplied by -128.
; expect: refuted (poison)
define i8 @src_mul_keeps_nsw(i8 noundef %x) {
  %r = shl nsw i8 %x, 7
  ret i8 %r
}

define i8 @tgt_mul_keeps_nsw(i8 noundef %x) {
  %r = mul nsw i8 %x, -128
  ret i8 %r
}

; 171 / 512 is close enough to a third.
; expect: proved
define i8 @src_udiv_by_reciprocal(i8 %x) {
  %r = udiv i8 %x, 3
  ret i8 %r
}

define i8 @tgt_udiv_by_reciprocal(i8 %x) {
  %w = zext i8 %x to i16
  %m = mul i16 %w, 171
  %s = lshr i16 %m, 9
  %r = trunc i16 %s to i8
  ret i8 %r
}

; 3 * 171 is 1 modulo 256.
; expect: proved
define i8 @src_udiv_exact_by_inverse(i8 %x) {
  %r = udiv exact i8 %x, 3
  ret i8 %r
}

define i8 @tgt_udiv_exact_by_inverse(i8 %x) {
  %r = mul i8 %x, 171
  ret i8 %r
}

; x may be odd.
; expect: refuted (poison)
define i8 @src_udiv_gains_exact(i8 noundef %x) {
  %r = lshr i8 %x, 1
  ret i8 %r
}

define i8 @tgt_udiv_gains_exact(i8 noundef %x) {
  %r = udiv exact i8 %x, 2
  ret i8 %r
}

; The divisor may be 0.
; expect: refuted (ub)
define i8 @src_udiv_speculated(i8 noundef %x, i8 noundef %y) {
  ret i8 %x
}

define i8 @tgt_udiv_speculated(i8 noundef %x, i8 noundef %y) {
  %q = udiv i8 %x, %y
  ret i8 %x
}

; Setting a bit does not make poison a safe divisor.
; expect: refuted (ub)
define i8 @src_udiv_by_poison(i8 %y) {
  ret i8 0
}

define i8 @tgt_udiv_by_poison(i8 %y) {
  %d = or i8 %y, 1
  %q = udiv i8 1, %d
  ret i8 0
}

; Adding the sign bit corrects the rounding.
; expect: proved
define i8 @src_sdiv_rounds_to_zero(i8 noundef %x) {
  %r = sdiv i8 %x, 2
  ret i8 %r
}

define i8 @tgt_sdiv_rounds_to_zero(i8 noundef %x) {
  %s = lshr i8 %x, 7
  %a = add i8 %x, %s
  %r = ashr i8 %a, 1
  ret i8 %r
}

; There is nothing to round.
; expect: proved
define i8 @src_sdiv_exact_as_shift(i8 %x) {
  %r = sdiv exact i8 %x, 4
  ret i8 %r
}

define i8 @tgt_sdiv_exact_as_shift(i8 %x) {
  %r = ashr exact i8 %x, 2
  ret i8 %r
}

; There may be a remainder.
; expect: refuted (poison)
define i8 @src_sdiv_gains_exact(i8 noundef %x) {
  %r = sdiv i8 %x, 3
  ret i8 %r
}

define i8 @tgt_sdiv_gains_exact(i8 noundef %x) {
  %r = sdiv exact i8 %x, 3
  ret i8 %r
}

; -128 / -1 is UB, not poison.
; expect: refuted (ub)
define i8 @src_sdiv_overflows(i8 noundef %x) {
  %r = sub nsw i8 0, %x
  ret i8 %r
}

define i8 @tgt_sdiv_overflows(i8 noundef %x) {
  %r = sdiv i8 %x, -1
  ret i8 %r
}

; The divisor fits at most once.
; expect: proved
define i8 @src_urem_by_large(i8 noundef %x) {
  %r = urem i8 %x, 200
  ret i8 %r
}

define i8 @tgt_urem_by_large(i8 noundef %x) {
  %c = icmp ult i8 %x, 200
  %d = sub i8 %x, 200
  %r = select i1 %c, i8 %x, i8 %d
  ret i8 %r
}

; Six is not a power of two.
; expect: refuted (value)
define i8 @src_urem_as_mask(i8 noundef %x) {
  %r = urem i8 %x, 6
  ret i8 %r
}

define i8 @tgt_urem_as_mask(i8 noundef %x) {
  %r = and i8 %x, 5
  ret i8 %r
}

; The remainder has the dividend's sign.
; expect: proved
define i8 @src_srem_of_odd(i8 noundef %x) {
  %r = srem i8 %x, 2
  ret i8 %r
}

define i8 @tgt_srem_of_odd(i8 noundef %x) {
  %b = and i8 %x, 1
  %n = sub i8 0, %b
  %c = icmp slt i8 %x, 0
  %r = select i1 %c, i8 %n, i8 %b
  ret i8 %r
}

; The remainder of -128 by -1 is UB too.
; expect: refuted (ub)
define i8 @src_srem_overflows(i8 noundef %x) {
  ret i8 0
}

define i8 @tgt_srem_overflows(i8 noundef %x) {
  %r = srem i8 %x, -1
  ret i8 %r
}
