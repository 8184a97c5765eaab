; Logic, shifts and casts, with their flags.

; Not both is either not.
; expect: proved
define i8 @src_de_morgan(i8 %x, i8 %y) {
  %a = and i8 %x, %y
  %r = xor i8 %a, -1
  ret i8 %r
}

define i8 @tgt_de_morgan(i8 %x, i8 %y) {
  %a = xor i8 %x, -1
  %b = xor i8 %y, -1
  %r = or i8 %a, %b
  ret i8 %r
}

; The bits in either, less those in both.
; expect: proved
define i8 @src_xor_as_difference(i8 noundef %x, i8 noundef %y) {
  %r = xor i8 %x, %y
  ret i8 %r
}

define i8 @tgt_xor_as_difference(i8 noundef %x, i8 noundef %y) {
  %o = or i8 %x, %y
  %a = and i8 %x, %y
  %r = sub i8 %o, %a
  ret i8 %r
}

; Zero does not absorb poison.
; expect: refuted (poison)
define i8 @src_and_zero_spreads_poison(i8 %x) {
  ret i8 0
}

define i8 @tgt_and_zero_spreads_poison(i8 %x) {
  %r = and i8 %x, 0
  ret i8 %r
}

; Without common bits there are no carries.
; expect: proved
define i8 @src_or_disjoint_as_add(i8 %x, i8 %y) {
  %r = or disjoint i8 %x, %y
  ret i8 %r
}

define i8 @tgt_or_disjoint_as_add(i8 %x, i8 %y) {
  %r = add nuw nsw i8 %x, %y
  ret i8 %r
}

; x may be odd.
; expect: refuted (poison)
define i8 @src_or_gains_disjoint(i8 noundef %x) {
  %r = or i8 %x, 1
  ret i8 %r
}

define i8 @tgt_or_gains_disjoint(i8 noundef %x) {
  %r = or disjoint i8 %x, 1
  ret i8 %r
}

; No one bit was lost.
; expect: proved
define i8 @src_shl_nuw_undone(i8 %x, i8 noundef %n) {
  %s = shl nuw i8 %x, %n
  %r = lshr i8 %s, %n
  ret i8 %r
}

define i8 @tgt_shl_nuw_undone(i8 %x, i8 noundef %n) {
  ret i8 %x
}

; Only copies of the sign were lost.
; expect: proved
define i8 @src_shl_nsw_undone(i8 %x, i8 noundef %n) {
  %s = shl nsw i8 %x, %n
  %r = ashr i8 %s, %n
  ret i8 %r
}

define i8 @tgt_shl_nsw_undone(i8 %x, i8 noundef %n) {
  ret i8 %x
}

; A negative x loses a one bit.
; expect: refuted (poison)
define i8 @src_shl_gains_nuw(i8 noundef %x) {
  %r = shl nsw i8 %x, 1
  ret i8 %r
}

define i8 @tgt_shl_gains_nuw(i8 noundef %x) {
  %r = shl nuw i8 %x, 1
  ret i8 %r
}

; A shift by the width is poison, not 0.
; expect: refuted (poison)
define i8 @src_shl_by_width(i8 noundef %x) {
  ret i8 0
}

define i8 @tgt_shl_by_width(i8 noundef %x) {
  %r = shl i8 %x, 8
  ret i8 %r
}

; The shift divides by a power of two.
; expect: proved
define i8 @src_lshr_as_division(i8 %x) {
  %r = lshr i8 %x, 3
  ret i8 %r
}

define i8 @tgt_lshr_as_division(i8 %x) {
  %r = udiv i8 %x, 8
  ret i8 %r
}

; Only zeros were shifted out.
; expect: proved
define i8 @src_lshr_exact_undone(i8 %x, i8 noundef %n) {
  %s = lshr exact i8 %x, %n
  %r = shl i8 %s, %n
  ret i8 %r
}

define i8 @tgt_lshr_exact_undone(i8 %x, i8 noundef %n) {
  ret i8 %x
}

; x may be odd.
; expect: refuted (poison)
define i8 @src_lshr_gains_exact(i8 noundef %x) {
  %r = udiv i8 %x, 2
  ret i8 %r
}

define i8 @tgt_lshr_gains_exact(i8 noundef %x) {
  %r = lshr exact i8 %x, 1
  ret i8 %r
}

; Only the sign is left.
; expect: proved
define i8 @src_ashr_spreads_sign(i8 %x) {
  %r = ashr i8 %x, 7
  ret i8 %r
}

define i8 @tgt_ashr_spreads_sign(i8 %x) {
  %c = icmp slt i8 %x, 0
  %r = sext i1 %c to i8
  ret i8 %r
}

; The shift rounds down, not toward zero.
; expect: refuted (value)
define i8 @src_ashr_as_division(i8 noundef %x) {
  %r = ashr i8 %x, 1
  ret i8 %r
}

define i8 @tgt_ashr_as_division(i8 noundef %x) {
  %r = sdiv i8 %x, 2
  ret i8 %r
}

; x may be odd.
; expect: refuted (poison)
define i8 @src_ashr_gains_exact(i8 noundef %x) {
  %r = ashr i8 %x, 1
  ret i8 %r
}

define i8 @tgt_ashr_gains_exact(i8 noundef %x) {
  %r = ashr exact i8 %x, 1
  ret i8 %r
}

; The high bits are cleared.
; expect: proved
define i8 @src_trunc_zext_as_mask(i8 %x) {
  %t = trunc i8 %x to i4
  %r = zext i4 %t to i8
  ret i8 %r
}

define i8 @tgt_trunc_zext_as_mask(i8 %x) {
  %r = and i8 %x, 15
  ret i8 %r
}

; Bit 3 is copied upward.
; expect: proved
define i8 @src_trunc_sext_as_shifts(i8 %x) {
  %t = trunc i8 %x to i4
  %r = sext i4 %t to i8
  ret i8 %r
}

define i8 @tgt_trunc_sext_as_shifts(i8 %x) {
  %s = shl i8 %x, 4
  %r = ashr i8 %s, 4
  ret i8 %r
}

; Only zeros were cut.
; expect: proved
define i8 @src_trunc_nuw_undone(i8 %x) {
  %t = trunc nuw i8 %x to i4
  %r = zext i4 %t to i8
  ret i8 %r
}

define i8 @tgt_trunc_nuw_undone(i8 %x) {
  ret i8 %x
}

; Only copies of the sign were cut.
; expect: proved
define i8 @src_trunc_nsw_undone(i8 %x) {
  %t = trunc nsw i8 %x to i4
  %r = sext i4 %t to i8
  ret i8 %r
}

define i8 @tgt_trunc_nsw_undone(i8 %x) {
  ret i8 %x
}

; 8 comes back as -8.
; expect: refuted (value)
define i8 @src_trunc_nuw_then_sext(i8 noundef %x) {
  %t = trunc nuw i8 %x to i4
  %r = sext i4 %t to i8
  ret i8 %r
}

define i8 @tgt_trunc_nuw_then_sext(i8 noundef %x) {
  ret i8 %x
}

; -1 comes back as 15.
; expect: refuted (value)
define i8 @src_trunc_nsw_then_zext(i8 noundef %x) {
  %t = trunc nsw i8 %x to i4
  %r = zext i4 %t to i8
  ret i8 %r
}

define i8 @tgt_trunc_nsw_then_zext(i8 noundef %x) {
  ret i8 %x
}

; The extensions agree unless x is negative.
; expect: proved
define i8 @src_zext_nneg_as_sext(i4 %x) {
  %r = zext nneg i4 %x to i8
  ret i8 %r
}

define i8 @tgt_zext_nneg_as_sext(i4 %x) {
  %r = sext i4 %x to i8
  ret i8 %r
}

; x may be negative.
; expect: refuted (poison)
define i8 @src_zext_gains_nneg(i4 noundef %x) {
  %r = sext i4 %x to i8
  ret i8 %r
}

define i8 @tgt_zext_gains_nneg(i4 noundef %x) {
  %r = zext nneg i4 %x to i8
  ret i8 %r
}
