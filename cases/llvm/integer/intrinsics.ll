; Hints, magnitudes, orders and bit counts.

; The high bits are promised to be clear.
; expect: proved
define i8 @src_assume_is_used(i8 %x) {
  %c = icmp ult i8 %x, 16
  call void @llvm.assume(i1 %c)
  %r = and i8 %x, 15
  ret i8 %r
}

define i8 @tgt_assume_is_used(i8 %x) {
  ret i8 %x
}

; The condition may be false.
; expect: refuted (ub)
define void @src_assume_is_added(i1 noundef %c) {
  ret void
}

define void @tgt_assume_is_added(i1 noundef %c) {
  call void @llvm.assume(i1 %c)
  ret void
}

; A hint changes nothing.
; expect: proved
define i8 @src_expect_is_its_value(i8 %x) {
  %r = call i8 @llvm.expect.i8(i8 %x, i8 1)
  ret i8 %r
}

define i8 @tgt_expect_is_its_value(i8 %x) {
  ret i8 %x
}

; The value may be the unlikely one.
; expect: refuted (value)
define i8 @src_expect_is_no_promise(i8 noundef %x) {
  %r = call i8 @llvm.expect.i8(i8 %x, i8 1)
  ret i8 %r
}

define i8 @tgt_expect_is_no_promise(i8 noundef %x) {
  ret i8 1
}

; A copy changes nothing.
; expect: proved
define i8 @src_copy_is_its_value(i8 %x) {
  %r = call i8 @llvm.ssa.copy.i8(i8 %x)
  ret i8 %r
}

define i8 @tgt_copy_is_its_value(i8 %x) {
  ret i8 %x
}

; A copy lets poison and undef through.
; expect: refuted
define i8 @src_copy_is_no_freeze(i8 %x) {
  %r = freeze i8 %x
  ret i8 %r
}

define i8 @tgt_copy_is_no_freeze(i8 %x) {
  %r = call i8 @llvm.ssa.copy.i8(i8 %x)
  ret i8 %r
}

; The sign mask negates a negative x.
; expect: proved
define i8 @src_abs_by_mask(i8 noundef %x) {
  %r = call i8 @llvm.abs.i8(i8 %x, i1 false)
  ret i8 %r
}

define i8 @tgt_abs_by_mask(i8 noundef %x) {
  %s = ashr i8 %x, 7
  %a = add i8 %x, %s
  %r = xor i8 %a, %s
  ret i8 %r
}

; x may be -128.
; expect: refuted (poison)
define i8 @src_abs_gains_poison(i8 noundef %x) {
  %r = call i8 @llvm.abs.i8(i8 %x, i1 false)
  ret i8 %r
}

define i8 @tgt_abs_gains_poison(i8 noundef %x) {
  %r = call i8 @llvm.abs.i8(i8 %x, i1 true)
  ret i8 %r
}

; It is the lesser in the unsigned order.
; expect: proved
define i8 @src_umin_by_select(i8 noundef %x, i8 noundef %y) {
  %r = call i8 @llvm.umin.i8(i8 %x, i8 %y)
  ret i8 %r
}

define i8 @tgt_umin_by_select(i8 noundef %x, i8 noundef %y) {
  %c = icmp ult i8 %x, %y
  %r = select i1 %c, i8 %x, i8 %y
  ret i8 %r
}

; The orders differ across signs.
; expect: refuted (value)
define i8 @src_umin_in_other_order(i8 noundef %x, i8 noundef %y) {
  %r = call i8 @llvm.umin.i8(i8 %x, i8 %y)
  ret i8 %r
}

define i8 @tgt_umin_in_other_order(i8 noundef %x, i8 noundef %y) {
  %c = icmp slt i8 %x, %y
  %r = select i1 %c, i8 %x, i8 %y
  ret i8 %r
}

; It is the greater in the unsigned order.
; expect: proved
define i8 @src_umax_by_select(i8 noundef %x, i8 noundef %y) {
  %r = call i8 @llvm.umax.i8(i8 %x, i8 %y)
  ret i8 %r
}

define i8 @tgt_umax_by_select(i8 noundef %x, i8 noundef %y) {
  %c = icmp ugt i8 %x, %y
  %r = select i1 %c, i8 %x, i8 %y
  ret i8 %r
}

; The orders differ across signs.
; expect: refuted (value)
define i8 @src_umax_in_other_order(i8 noundef %x, i8 noundef %y) {
  %r = call i8 @llvm.umax.i8(i8 %x, i8 %y)
  ret i8 %r
}

define i8 @tgt_umax_in_other_order(i8 noundef %x, i8 noundef %y) {
  %c = icmp sgt i8 %x, %y
  %r = select i1 %c, i8 %x, i8 %y
  ret i8 %r
}

; It is the lesser in the signed order.
; expect: proved
define i8 @src_smin_by_select(i8 noundef %x, i8 noundef %y) {
  %r = call i8 @llvm.smin.i8(i8 %x, i8 %y)
  ret i8 %r
}

define i8 @tgt_smin_by_select(i8 noundef %x, i8 noundef %y) {
  %c = icmp slt i8 %x, %y
  %r = select i1 %c, i8 %x, i8 %y
  ret i8 %r
}

; The orders differ across signs.
; expect: refuted (value)
define i8 @src_smin_in_other_order(i8 noundef %x, i8 noundef %y) {
  %r = call i8 @llvm.smin.i8(i8 %x, i8 %y)
  ret i8 %r
}

define i8 @tgt_smin_in_other_order(i8 noundef %x, i8 noundef %y) {
  %c = icmp ult i8 %x, %y
  %r = select i1 %c, i8 %x, i8 %y
  ret i8 %r
}

; It is the greater in the signed order.
; expect: proved
define i8 @src_smax_by_select(i8 noundef %x, i8 noundef %y) {
  %r = call i8 @llvm.smax.i8(i8 %x, i8 %y)
  ret i8 %r
}

define i8 @tgt_smax_by_select(i8 noundef %x, i8 noundef %y) {
  %c = icmp sgt i8 %x, %y
  %r = select i1 %c, i8 %x, i8 %y
  ret i8 %r
}

; The orders differ across signs.
; expect: refuted (value)
define i8 @src_smax_in_other_order(i8 noundef %x, i8 noundef %y) {
  %r = call i8 @llvm.smax.i8(i8 %x, i8 %y)
  ret i8 %r
}

define i8 @tgt_smax_in_other_order(i8 noundef %x, i8 noundef %y) {
  %c = icmp ugt i8 %x, %y
  %r = select i1 %c, i8 %x, i8 %y
  ret i8 %r
}

; It is greater minus less.
; expect: proved
define i2 @src_ucmp_by_difference(i8 noundef %x, i8 noundef %y) {
  %r = call i2 @llvm.ucmp.i2.i8(i8 %x, i8 %y)
  ret i2 %r
}

define i2 @tgt_ucmp_by_difference(i8 noundef %x, i8 noundef %y) {
  %g = icmp ugt i8 %x, %y
  %l = icmp ult i8 %x, %y
  %a = zext i1 %g to i2
  %b = zext i1 %l to i2
  %r = sub i2 %a, %b
  ret i2 %r
}

; Swapping the operands negates it.
; expect: refuted (value)
define i2 @src_ucmp_swapped(i8 noundef %x, i8 noundef %y) {
  %r = call i2 @llvm.ucmp.i2.i8(i8 %x, i8 %y)
  ret i2 %r
}

define i2 @tgt_ucmp_swapped(i8 noundef %x, i8 noundef %y) {
  %r = call i2 @llvm.ucmp.i2.i8(i8 %y, i8 %x)
  ret i2 %r
}

; It is greater minus less.
; expect: proved
define i2 @src_scmp_by_difference(i8 noundef %x, i8 noundef %y) {
  %r = call i2 @llvm.scmp.i2.i8(i8 %x, i8 %y)
  ret i2 %r
}

define i2 @tgt_scmp_by_difference(i8 noundef %x, i8 noundef %y) {
  %g = icmp sgt i8 %x, %y
  %l = icmp slt i8 %x, %y
  %a = zext i1 %g to i2
  %b = zext i1 %l to i2
  %r = sub i2 %a, %b
  ret i2 %r
}

; Swapping the operands negates it.
; expect: refuted (value)
define i2 @src_scmp_swapped(i8 noundef %x, i8 noundef %y) {
  %r = call i2 @llvm.scmp.i2.i8(i8 %x, i8 %y)
  ret i2 %r
}

define i2 @tgt_scmp_swapped(i8 noundef %x, i8 noundef %y) {
  %r = call i2 @llvm.scmp.i2.i8(i8 %y, i8 %x)
  ret i2 %r
}

; The count is x less each of its right shifts.
; expect: proved
define i4 @src_ctpop_by_halving(i4 noundef %x) {
  %r = call i4 @llvm.ctpop.i4(i4 %x)
  ret i4 %r
}

define i4 @tgt_ctpop_by_halving(i4 noundef %x) {
  %a = lshr i4 %x, 1
  %b = lshr i4 %x, 2
  %c = lshr i4 %x, 3
  %d = sub i4 %x, %a
  %e = sub i4 %d, %b
  %r = sub i4 %e, %c
  ret i4 %r
}

; The trick also accepts 0.
; expect: refuted (value)
define i1 @src_ctpop_of_one(i8 noundef %x) {
  %n = call i8 @llvm.ctpop.i8(i8 %x)
  %r = icmp eq i8 %n, 1
  ret i1 %r
}

define i1 @tgt_ctpop_of_one(i8 noundef %x) {
  %d = add i8 %x, -1
  %a = and i8 %x, %d
  %r = icmp eq i8 %a, 0
  ret i1 %r
}

; The leading zeros are those that smearing leaves.
; expect: proved
define i4 @src_ctlz_by_smearing(i4 noundef %x) {
  %r = call i4 @llvm.ctlz.i4(i4 %x, i1 false)
  ret i4 %r
}

define i4 @tgt_ctlz_by_smearing(i4 noundef %x) {
  %a = lshr i4 %x, 1
  %b = or i4 %x, %a
  %c = lshr i4 %b, 2
  %d = or i4 %b, %c
  %n = xor i4 %d, -1
  %r = call i4 @llvm.ctpop.i4(i4 %n)
  ret i4 %r
}

; x may be 0.
; expect: refuted (poison)
define i8 @src_ctlz_gains_poison(i8 noundef %x) {
  %r = call i8 @llvm.ctlz.i8(i8 %x, i1 false)
  ret i8 %r
}

define i8 @tgt_ctlz_gains_poison(i8 noundef %x) {
  %r = call i8 @llvm.ctlz.i8(i8 %x, i1 true)
  ret i8 %r
}

; The borrow sets exactly the trailing zeros.
; expect: proved
define i7 @src_cttz_by_borrowing(i7 noundef %x) {
  %r = call i7 @llvm.cttz.i7(i7 %x, i1 false)
  ret i7 %r
}

define i7 @tgt_cttz_by_borrowing(i7 noundef %x) {
  %d = add i7 %x, -1
  %n = xor i7 %x, -1
  %a = and i7 %d, %n
  %r = call i7 @llvm.ctpop.i7(i7 %a)
  ret i7 %r
}

; x may be 0.
; expect: refuted (poison)
define i8 @src_cttz_gains_poison(i8 noundef %x) {
  %r = call i8 @llvm.cttz.i8(i8 %x, i1 false)
  ret i8 %r
}

define i8 @tgt_cttz_gains_poison(i8 noundef %x) {
  %r = call i8 @llvm.cttz.i8(i8 %x, i1 true)
  ret i8 %r
}

; The two bytes change places.
; expect: proved
define i16 @src_bswap_by_shifts(i16 noundef %x) {
  %r = call i16 @llvm.bswap.i16(i16 %x)
  ret i16 %r
}

define i16 @tgt_bswap_by_shifts(i16 noundef %x) {
  %h = shl i16 %x, 8
  %l = lshr i16 %x, 8
  %r = or i16 %h, %l
  ret i16 %r
}

; The bits within a byte keep their order.
; expect: refuted (value)
define i16 @src_bswap_as_bitreverse(i16 noundef %x) {
  %r = call i16 @llvm.bswap.i16(i16 %x)
  ret i16 %r
}

define i16 @tgt_bswap_as_bitreverse(i16 noundef %x) {
  %r = call i16 @llvm.bitreverse.i16(i16 %x)
  ret i16 %r
}

; The outer bits change places and the middle one stays.
; expect: proved
define i3 @src_bitreverse_by_shifts(i3 noundef %x) {
  %r = call i3 @llvm.bitreverse.i3(i3 %x)
  ret i3 %r
}

define i3 @tgt_bitreverse_by_shifts(i3 noundef %x) {
  %h = shl i3 %x, 2
  %m = and i3 %x, 2
  %l = lshr i3 %x, 2
  %o = or i3 %h, %m
  %r = or i3 %o, %l
  ret i3 %r
}

; It is the high half of x:y shifted left.
; expect: proved
define i4 @src_fshl_in_double_width(i4 %x, i4 %y, i4 %n) {
  %r = call i4 @llvm.fshl.i4(i4 %x, i4 %y, i4 %n)
  ret i4 %r
}

define i4 @tgt_fshl_in_double_width(i4 %x, i4 %y, i4 %n) {
  %a = zext i4 %x to i8
  %b = zext i4 %y to i8
  %h = shl i8 %a, 4
  %w = or i8 %h, %b
  %m = and i4 %n, 3
  %k = zext i4 %m to i8
  %s = shl i8 %w, %k
  %t = lshr i8 %s, 4
  %r = trunc i8 %t to i4
  ret i4 %r
}

; Only the funnel shift accepts any amount.
; expect: refuted (poison)
define i8 @src_fshl_as_shl(i8 noundef %x, i8 noundef %n) {
  %r = call i8 @llvm.fshl.i8(i8 %x, i8 0, i8 %n)
  ret i8 %r
}

define i8 @tgt_fshl_as_shl(i8 noundef %x, i8 noundef %n) {
  %r = shl i8 %x, %n
  ret i8 %r
}

; It is the low half of x:y shifted right.
; expect: proved
define i4 @src_fshr_in_double_width(i4 %x, i4 %y, i4 %n) {
  %r = call i4 @llvm.fshr.i4(i4 %x, i4 %y, i4 %n)
  ret i4 %r
}

define i4 @tgt_fshr_in_double_width(i4 %x, i4 %y, i4 %n) {
  %a = zext i4 %x to i8
  %b = zext i4 %y to i8
  %h = shl i8 %a, 4
  %w = or i8 %h, %b
  %m = and i4 %n, 3
  %k = zext i4 %m to i8
  %s = lshr i8 %w, %k
  %r = trunc i8 %s to i4
  ret i4 %r
}

; A shift by 0 gives the second operand.
; expect: refuted (value)
define i8 @src_fshr_by_zero(i8 noundef %x, i8 noundef %y) {
  %r = call i8 @llvm.fshr.i8(i8 %x, i8 %y, i8 0)
  ret i8 %r
}

define i8 @tgt_fshr_by_zero(i8 noundef %x, i8 noundef %y) {
  ret i8 %x
}

; The partial products are joined by xor.
; expect: proved
define i8 @src_clmul_by_five(i8 noundef %x) {
  %r = call i8 @llvm.clmul.i8(i8 %x, i8 5)
  ret i8 %r
}

define i8 @tgt_clmul_by_five(i8 noundef %x) {
  %s = shl i8 %x, 2
  %r = xor i8 %s, %x
  ret i8 %r
}

; 3 times 3 is 5 without carries.
; expect: refuted (value)
define i8 @src_clmul_as_mul(i8 noundef %x, i8 noundef %y) {
  %r = call i8 @llvm.clmul.i8(i8 %x, i8 %y)
  ret i8 %r
}

define i8 @tgt_clmul_as_mul(i8 noundef %x, i8 noundef %y) {
  %r = mul i8 %x, %y
  ret i8 %r
}

declare i8 @llvm.abs.i8(i8, i1)
declare void @llvm.assume(i1)
declare i16 @llvm.bitreverse.i16(i16)
declare i3 @llvm.bitreverse.i3(i3)
declare i16 @llvm.bswap.i16(i16)
declare i8 @llvm.clmul.i8(i8, i8)
declare i4 @llvm.ctlz.i4(i4, i1)
declare i8 @llvm.ctlz.i8(i8, i1)
declare i4 @llvm.ctpop.i4(i4)
declare i7 @llvm.ctpop.i7(i7)
declare i8 @llvm.ctpop.i8(i8)
declare i7 @llvm.cttz.i7(i7, i1)
declare i8 @llvm.cttz.i8(i8, i1)
declare i8 @llvm.expect.i8(i8, i8)
declare i4 @llvm.fshl.i4(i4, i4, i4)
declare i8 @llvm.fshl.i8(i8, i8, i8)
declare i4 @llvm.fshr.i4(i4, i4, i4)
declare i8 @llvm.fshr.i8(i8, i8, i8)
declare i2 @llvm.scmp.i2.i8(i8, i8)
declare i8 @llvm.smax.i8(i8, i8)
declare i8 @llvm.smin.i8(i8, i8)
declare i8 @llvm.ssa.copy.i8(i8)
declare i2 @llvm.ucmp.i2.i8(i8, i8)
declare i8 @llvm.umax.i8(i8, i8)
declare i8 @llvm.umin.i8(i8, i8)
