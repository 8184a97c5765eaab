; `icmp` and `select`.

; Equal values differ in no bit.
; expect: proved
define i1 @src_eq_by_xor(i8 %x, i8 %y) {
  %r = icmp eq i8 %x, %y
  ret i1 %r
}

define i1 @tgt_eq_by_xor(i8 %x, i8 %y) {
  %d = xor i8 %x, %y
  %r = icmp ult i8 %d, 1
  ret i1 %r
}

; Of two different values one is greater.
; expect: proved
define i1 @src_ne_by_order(i8 noundef %x, i8 noundef %y) {
  %r = icmp ne i8 %x, %y
  ret i1 %r
}

define i1 @tgt_ne_by_order(i8 noundef %x, i8 noundef %y) {
  %a = icmp ugt i8 %x, %y
  %b = icmp ult i8 %x, %y
  %r = or i1 %a, %b
  ret i1 %r
}

; Flipping the signs turns one order into the other.
; expect: proved
define i1 @src_sle_by_bias(i8 %x, i8 %y) {
  %r = icmp sle i8 %x, %y
  ret i1 %r
}

define i1 @tgt_sle_by_bias(i8 %x, i8 %y) {
  %a = xor i8 %x, -128
  %b = xor i8 %y, -128
  %r = icmp ule i8 %a, %b
  ret i1 %r
}

; The complement reverses the order.
; expect: proved
define i1 @src_sge_by_complement(i8 %x, i8 %y) {
  %r = icmp sge i8 %x, %y
  ret i1 %r
}

define i1 @tgt_sge_by_complement(i8 %x, i8 %y) {
  %a = xor i8 %x, 127
  %b = xor i8 %y, 127
  %r = icmp uge i8 %b, %a
  ret i1 %r
}

; The orders differ across signs.
; expect: refuted (value)
define i1 @src_signed_as_unsigned(i8 noundef %x, i8 noundef %y) {
  %r = icmp slt i8 %x, %y
  ret i1 %r
}

define i1 @tgt_signed_as_unsigned(i8 noundef %x, i8 noundef %y) {
  %r = icmp ult i8 %x, %y
  ret i1 %r
}

; The orders agree within one sign.
; expect: proved
define i1 @src_samesign_as_signed(i8 %x, i8 %y) {
  %r = icmp samesign ult i8 %x, %y
  ret i1 %r
}

define i1 @tgt_samesign_as_signed(i8 %x, i8 %y) {
  %r = icmp slt i8 %x, %y
  ret i1 %r
}

; x may be negative.
; expect: refuted (poison)
define i1 @src_gains_samesign(i8 noundef %x) {
  %r = icmp eq i8 %x, 1
  ret i1 %r
}

define i1 @tgt_gains_samesign(i8 noundef %x) {
  %r = icmp samesign eq i8 %x, 1
  ret i1 %r
}

; The mask keeps x or clears it.
; expect: proved
define i8 @src_select_as_mask(i1 %c, i8 noundef %x) {
  %r = select i1 %c, i8 %x, i8 0
  ret i8 %r
}

define i8 @tgt_select_as_mask(i1 %c, i8 noundef %x) {
  %m = sext i1 %c to i8
  %r = and i8 %m, %x
  ret i8 %r
}

; Only the select stops poison in the arm that it does not take.
; expect: refuted (poison)
define i1 @src_select_as_and(i1 noundef %c, i1 %d) {
  %r = select i1 %c, i1 %d, i1 false
  ret i1 %r
}

define i1 @tgt_select_as_and(i1 noundef %c, i1 %d) {
  %r = and i1 %c, %d
  ret i1 %r
}

; A poison condition spreads even if the arms agree.
; expect: refuted (poison)
define i8 @src_select_on_poison(i1 %c, i8 noundef %x) {
  ret i8 %x
}

define i8 @tgt_select_on_poison(i1 %c, i8 noundef %x) {
  %r = select i1 %c, i8 %x, i8 %x
  ret i8 %r
}
