; Arithmetic that reports overflow or saturates, against the exact result in a wider type.

; It overflows if the exact result does not survive truncation.
; expect: proved
define {i4, i1} @src_uadd_overflow_widened(i4 noundef %x, i4 noundef %y) {
  %r = call {i4, i1} @llvm.uadd.with.overflow.i4(i4 %x, i4 %y)
  ret {i4, i1} %r
}

define {i4, i1} @tgt_uadd_overflow_widened(i4 noundef %x, i4 noundef %y) {
  %a = zext i4 %x to i8
  %b = zext i4 %y to i8
  %w = add i8 %a, %b
  %t = trunc i8 %w to i4
  %e = zext i4 %t to i8
  %o = icmp ne i8 %e, %w
  %p = insertvalue {i4, i1} poison, i4 %t, 0
  %r = insertvalue {i4, i1} %p, i1 %o, 1
  ret {i4, i1} %r
}

; The flag is about signed overflow, which the test does not rule out.
; expect: refuted (poison)
define i4 @src_uadd_overflow_excuses_flag(i4 noundef %x, i4 noundef %y) {
  %p = call {i4, i1} @llvm.uadd.with.overflow.i4(i4 %x, i4 %y)
  %v = extractvalue {i4, i1} %p, 0
  %o = extractvalue {i4, i1} %p, 1
  %r = select i1 %o, i4 0, i4 %v
  ret i4 %r
}

define i4 @tgt_uadd_overflow_excuses_flag(i4 noundef %x, i4 noundef %y) {
  %p = call {i4, i1} @llvm.uadd.with.overflow.i4(i4 %x, i4 %y)
  %v = add nsw i4 %x, %y
  %o = extractvalue {i4, i1} %p, 1
  %r = select i1 %o, i4 0, i4 %v
  ret i4 %r
}

; It overflows if the exact result does not survive truncation.
; expect: proved
define {i4, i1} @src_sadd_overflow_widened(i4 noundef %x, i4 noundef %y) {
  %r = call {i4, i1} @llvm.sadd.with.overflow.i4(i4 %x, i4 %y)
  ret {i4, i1} %r
}

define {i4, i1} @tgt_sadd_overflow_widened(i4 noundef %x, i4 noundef %y) {
  %a = sext i4 %x to i8
  %b = sext i4 %y to i8
  %w = add i8 %a, %b
  %t = trunc i8 %w to i4
  %e = sext i4 %t to i8
  %o = icmp ne i8 %e, %w
  %p = insertvalue {i4, i1} poison, i4 %t, 0
  %r = insertvalue {i4, i1} %p, i1 %o, 1
  ret {i4, i1} %r
}

; The flag is about unsigned overflow, which the test does not rule out.
; expect: refuted (poison)
define i4 @src_sadd_overflow_excuses_flag(i4 noundef %x, i4 noundef %y) {
  %p = call {i4, i1} @llvm.sadd.with.overflow.i4(i4 %x, i4 %y)
  %v = extractvalue {i4, i1} %p, 0
  %o = extractvalue {i4, i1} %p, 1
  %r = select i1 %o, i4 0, i4 %v
  ret i4 %r
}

define i4 @tgt_sadd_overflow_excuses_flag(i4 noundef %x, i4 noundef %y) {
  %p = call {i4, i1} @llvm.sadd.with.overflow.i4(i4 %x, i4 %y)
  %v = add nuw i4 %x, %y
  %o = extractvalue {i4, i1} %p, 1
  %r = select i1 %o, i4 0, i4 %v
  ret i4 %r
}

; It overflows if the exact result does not survive truncation.
; expect: proved
define {i4, i1} @src_usub_overflow_widened(i4 noundef %x, i4 noundef %y) {
  %r = call {i4, i1} @llvm.usub.with.overflow.i4(i4 %x, i4 %y)
  ret {i4, i1} %r
}

define {i4, i1} @tgt_usub_overflow_widened(i4 noundef %x, i4 noundef %y) {
  %a = zext i4 %x to i8
  %b = zext i4 %y to i8
  %w = sub i8 %a, %b
  %t = trunc i8 %w to i4
  %e = zext i4 %t to i8
  %o = icmp ne i8 %e, %w
  %p = insertvalue {i4, i1} poison, i4 %t, 0
  %r = insertvalue {i4, i1} %p, i1 %o, 1
  ret {i4, i1} %r
}

; The flag is about signed overflow, which the test does not rule out.
; expect: refuted (poison)
define i4 @src_usub_overflow_excuses_flag(i4 noundef %x, i4 noundef %y) {
  %p = call {i4, i1} @llvm.usub.with.overflow.i4(i4 %x, i4 %y)
  %v = extractvalue {i4, i1} %p, 0
  %o = extractvalue {i4, i1} %p, 1
  %r = select i1 %o, i4 0, i4 %v
  ret i4 %r
}

define i4 @tgt_usub_overflow_excuses_flag(i4 noundef %x, i4 noundef %y) {
  %p = call {i4, i1} @llvm.usub.with.overflow.i4(i4 %x, i4 %y)
  %v = sub nsw i4 %x, %y
  %o = extractvalue {i4, i1} %p, 1
  %r = select i1 %o, i4 0, i4 %v
  ret i4 %r
}

; It overflows if the exact result does not survive truncation.
; expect: proved
define {i4, i1} @src_ssub_overflow_widened(i4 noundef %x, i4 noundef %y) {
  %r = call {i4, i1} @llvm.ssub.with.overflow.i4(i4 %x, i4 %y)
  ret {i4, i1} %r
}

define {i4, i1} @tgt_ssub_overflow_widened(i4 noundef %x, i4 noundef %y) {
  %a = sext i4 %x to i8
  %b = sext i4 %y to i8
  %w = sub i8 %a, %b
  %t = trunc i8 %w to i4
  %e = sext i4 %t to i8
  %o = icmp ne i8 %e, %w
  %p = insertvalue {i4, i1} poison, i4 %t, 0
  %r = insertvalue {i4, i1} %p, i1 %o, 1
  ret {i4, i1} %r
}

; The flag is about unsigned overflow, which the test does not rule out.
; expect: refuted (poison)
define i4 @src_ssub_overflow_excuses_flag(i4 noundef %x, i4 noundef %y) {
  %p = call {i4, i1} @llvm.ssub.with.overflow.i4(i4 %x, i4 %y)
  %v = extractvalue {i4, i1} %p, 0
  %o = extractvalue {i4, i1} %p, 1
  %r = select i1 %o, i4 0, i4 %v
  ret i4 %r
}

define i4 @tgt_ssub_overflow_excuses_flag(i4 noundef %x, i4 noundef %y) {
  %p = call {i4, i1} @llvm.ssub.with.overflow.i4(i4 %x, i4 %y)
  %v = sub nuw i4 %x, %y
  %o = extractvalue {i4, i1} %p, 1
  %r = select i1 %o, i4 0, i4 %v
  ret i4 %r
}

; It overflows if the exact result does not survive truncation.
; expect: proved
define {i4, i1} @src_umul_overflow_widened(i4 noundef %x, i4 noundef %y) {
  %r = call {i4, i1} @llvm.umul.with.overflow.i4(i4 %x, i4 %y)
  ret {i4, i1} %r
}

define {i4, i1} @tgt_umul_overflow_widened(i4 noundef %x, i4 noundef %y) {
  %a = zext i4 %x to i8
  %b = zext i4 %y to i8
  %w = mul i8 %a, %b
  %t = trunc i8 %w to i4
  %e = zext i4 %t to i8
  %o = icmp ne i8 %e, %w
  %p = insertvalue {i4, i1} poison, i4 %t, 0
  %r = insertvalue {i4, i1} %p, i1 %o, 1
  ret {i4, i1} %r
}

; The flag is about signed overflow, which the test does not rule out.
; expect: refuted (poison)
define i4 @src_umul_overflow_excuses_flag(i4 noundef %x, i4 noundef %y) {
  %p = call {i4, i1} @llvm.umul.with.overflow.i4(i4 %x, i4 %y)
  %v = extractvalue {i4, i1} %p, 0
  %o = extractvalue {i4, i1} %p, 1
  %r = select i1 %o, i4 0, i4 %v
  ret i4 %r
}

define i4 @tgt_umul_overflow_excuses_flag(i4 noundef %x, i4 noundef %y) {
  %p = call {i4, i1} @llvm.umul.with.overflow.i4(i4 %x, i4 %y)
  %v = mul nsw i4 %x, %y
  %o = extractvalue {i4, i1} %p, 1
  %r = select i1 %o, i4 0, i4 %v
  ret i4 %r
}

; It overflows if the exact result does not survive truncation.
; expect: proved
define {i4, i1} @src_smul_overflow_widened(i4 noundef %x, i4 noundef %y) {
  %r = call {i4, i1} @llvm.smul.with.overflow.i4(i4 %x, i4 %y)
  ret {i4, i1} %r
}

define {i4, i1} @tgt_smul_overflow_widened(i4 noundef %x, i4 noundef %y) {
  %a = sext i4 %x to i8
  %b = sext i4 %y to i8
  %w = mul i8 %a, %b
  %t = trunc i8 %w to i4
  %e = sext i4 %t to i8
  %o = icmp ne i8 %e, %w
  %p = insertvalue {i4, i1} poison, i4 %t, 0
  %r = insertvalue {i4, i1} %p, i1 %o, 1
  ret {i4, i1} %r
}

; The flag is about unsigned overflow, which the test does not rule out.
; expect: refuted (poison)
define i4 @src_smul_overflow_excuses_flag(i4 noundef %x, i4 noundef %y) {
  %p = call {i4, i1} @llvm.smul.with.overflow.i4(i4 %x, i4 %y)
  %v = extractvalue {i4, i1} %p, 0
  %o = extractvalue {i4, i1} %p, 1
  %r = select i1 %o, i4 0, i4 %v
  ret i4 %r
}

define i4 @tgt_smul_overflow_excuses_flag(i4 noundef %x, i4 noundef %y) {
  %p = call {i4, i1} @llvm.smul.with.overflow.i4(i4 %x, i4 %y)
  %v = mul nuw i4 %x, %y
  %o = extractvalue {i4, i1} %p, 1
  %r = select i1 %o, i4 0, i4 %v
  ret i4 %r
}

; It is the exact result, clamped.
; expect: proved
define i4 @src_uadd_sat_widened(i4 noundef %x, i4 noundef %y) {
  %r = call i4 @llvm.uadd.sat.i4(i4 %x, i4 %y)
  ret i4 %r
}

define i4 @tgt_uadd_sat_widened(i4 noundef %x, i4 noundef %y) {
  %a = zext i4 %x to i8
  %b = zext i4 %y to i8
  %w = add i8 %a, %b
  %l = call i8 @llvm.smax.i8(i8 %w, i8 0)
  %h = call i8 @llvm.smin.i8(i8 %l, i8 15)
  %r = trunc i8 %h to i4
  ret i4 %r
}

; The plain operation wraps instead.
; expect: refuted (value)
define i4 @src_uadd_sat_wraps(i4 noundef %x, i4 noundef %y) {
  %r = call i4 @llvm.uadd.sat.i4(i4 %x, i4 %y)
  ret i4 %r
}

define i4 @tgt_uadd_sat_wraps(i4 noundef %x, i4 noundef %y) {
  %r = add i4 %x, %y
  ret i4 %r
}

; It is the exact result, clamped.
; expect: proved
define i4 @src_sadd_sat_widened(i4 noundef %x, i4 noundef %y) {
  %r = call i4 @llvm.sadd.sat.i4(i4 %x, i4 %y)
  ret i4 %r
}

define i4 @tgt_sadd_sat_widened(i4 noundef %x, i4 noundef %y) {
  %a = sext i4 %x to i8
  %b = sext i4 %y to i8
  %w = add i8 %a, %b
  %l = call i8 @llvm.smax.i8(i8 %w, i8 -8)
  %h = call i8 @llvm.smin.i8(i8 %l, i8 7)
  %r = trunc i8 %h to i4
  ret i4 %r
}

; The plain operation wraps instead.
; expect: refuted (value)
define i4 @src_sadd_sat_wraps(i4 noundef %x, i4 noundef %y) {
  %r = call i4 @llvm.sadd.sat.i4(i4 %x, i4 %y)
  ret i4 %r
}

define i4 @tgt_sadd_sat_wraps(i4 noundef %x, i4 noundef %y) {
  %r = add i4 %x, %y
  ret i4 %r
}

; It is the exact result, clamped.
; expect: proved
define i4 @src_usub_sat_widened(i4 noundef %x, i4 noundef %y) {
  %r = call i4 @llvm.usub.sat.i4(i4 %x, i4 %y)
  ret i4 %r
}

define i4 @tgt_usub_sat_widened(i4 noundef %x, i4 noundef %y) {
  %a = zext i4 %x to i8
  %b = zext i4 %y to i8
  %w = sub i8 %a, %b
  %l = call i8 @llvm.smax.i8(i8 %w, i8 0)
  %h = call i8 @llvm.smin.i8(i8 %l, i8 15)
  %r = trunc i8 %h to i4
  ret i4 %r
}

; The plain operation wraps instead.
; expect: refuted (value)
define i4 @src_usub_sat_wraps(i4 noundef %x, i4 noundef %y) {
  %r = call i4 @llvm.usub.sat.i4(i4 %x, i4 %y)
  ret i4 %r
}

define i4 @tgt_usub_sat_wraps(i4 noundef %x, i4 noundef %y) {
  %r = sub i4 %x, %y
  ret i4 %r
}

; It is the exact result, clamped.
; expect: proved
define i4 @src_ssub_sat_widened(i4 noundef %x, i4 noundef %y) {
  %r = call i4 @llvm.ssub.sat.i4(i4 %x, i4 %y)
  ret i4 %r
}

define i4 @tgt_ssub_sat_widened(i4 noundef %x, i4 noundef %y) {
  %a = sext i4 %x to i8
  %b = sext i4 %y to i8
  %w = sub i8 %a, %b
  %l = call i8 @llvm.smax.i8(i8 %w, i8 -8)
  %h = call i8 @llvm.smin.i8(i8 %l, i8 7)
  %r = trunc i8 %h to i4
  ret i4 %r
}

; The plain operation wraps instead.
; expect: refuted (value)
define i4 @src_ssub_sat_wraps(i4 noundef %x, i4 noundef %y) {
  %r = call i4 @llvm.ssub.sat.i4(i4 %x, i4 %y)
  ret i4 %r
}

define i4 @tgt_ssub_sat_wraps(i4 noundef %x, i4 noundef %y) {
  %r = sub i4 %x, %y
  ret i4 %r
}

; It is the exact result, clamped.
; expect: proved
define i4 @src_ushl_sat_widened(i4 noundef %x, i4 noundef %y) {
  %r = call i4 @llvm.ushl.sat.i4(i4 %x, i4 %y)
  ret i4 %r
}

define i4 @tgt_ushl_sat_widened(i4 noundef %x, i4 noundef %y) {
  %a = zext i4 %x to i8
  %b = zext i4 %y to i8
  %w = shl i8 %a, %b
  %l = call i8 @llvm.smax.i8(i8 %w, i8 0)
  %h = call i8 @llvm.smin.i8(i8 %l, i8 15)
  %r = trunc i8 %h to i4
  ret i4 %r
}

; The plain operation wraps instead.
; expect: refuted (value)
define i4 @src_ushl_sat_wraps(i4 noundef %x, i4 noundef %y) {
  %r = call i4 @llvm.ushl.sat.i4(i4 %x, i4 %y)
  ret i4 %r
}

define i4 @tgt_ushl_sat_wraps(i4 noundef %x, i4 noundef %y) {
  %r = shl i4 %x, %y
  ret i4 %r
}

; It is the exact result, clamped.
; expect: proved
define i4 @src_sshl_sat_widened(i4 noundef %x, i4 noundef %y) {
  %r = call i4 @llvm.sshl.sat.i4(i4 %x, i4 %y)
  ret i4 %r
}

define i4 @tgt_sshl_sat_widened(i4 noundef %x, i4 noundef %y) {
  %a = sext i4 %x to i8
  %b = sext i4 %y to i8
  %w = shl i8 %a, %b
  %l = call i8 @llvm.smax.i8(i8 %w, i8 -8)
  %h = call i8 @llvm.smin.i8(i8 %l, i8 7)
  %r = trunc i8 %h to i4
  ret i4 %r
}

; The plain operation wraps instead.
; expect: refuted (value)
define i4 @src_sshl_sat_wraps(i4 noundef %x, i4 noundef %y) {
  %r = call i4 @llvm.sshl.sat.i4(i4 %x, i4 %y)
  ret i4 %r
}

define i4 @tgt_sshl_sat_wraps(i4 noundef %x, i4 noundef %y) {
  %r = shl i4 %x, %y
  ret i4 %r
}

; A shift by the width is poison, even of 0.
; expect: refuted (poison)
define i4 @src_ushl_sat_by_width() {
  ret i4 0
}

define i4 @tgt_ushl_sat_by_width() {
  %r = call i4 @llvm.ushl.sat.i4(i4 0, i4 4)
  ret i4 %r
}

; A shift by the width is poison, even of 0.
; expect: refuted (poison)
define i4 @src_sshl_sat_by_width() {
  ret i4 0
}

define i4 @tgt_sshl_sat_by_width() {
  %r = call i4 @llvm.sshl.sat.i4(i4 0, i4 4)
  ret i4 %r
}

declare i4 @llvm.sadd.sat.i4(i4, i4)
declare {i4, i1} @llvm.sadd.with.overflow.i4(i4, i4)
declare i8 @llvm.smax.i8(i8, i8)
declare i8 @llvm.smin.i8(i8, i8)
declare {i4, i1} @llvm.smul.with.overflow.i4(i4, i4)
declare i4 @llvm.sshl.sat.i4(i4, i4)
declare i4 @llvm.ssub.sat.i4(i4, i4)
declare {i4, i1} @llvm.ssub.with.overflow.i4(i4, i4)
declare i4 @llvm.uadd.sat.i4(i4, i4)
declare {i4, i1} @llvm.uadd.with.overflow.i4(i4, i4)
declare {i4, i1} @llvm.umul.with.overflow.i4(i4, i4)
declare i4 @llvm.ushl.sat.i4(i4, i4)
declare i4 @llvm.usub.sat.i4(i4, i4)
declare {i4, i1} @llvm.usub.with.overflow.i4(i4, i4)
