; The sign and payload of a NaN result.

; The preferred NaN is always allowed.
; expect: proved
define half @src_preferred() {
  %r = fmul half 0xH7D01, 2.0
  ret half %r
}

define half @tgt_preferred() {
  ret half 0xH7E00
}

; The sign is free.
; expect: proved
define half @src_any_sign() {
  %r = fmul half 0xH7D01, 2.0
  ret half %r
}

define half @tgt_any_sign() {
  ret half 0xHFE00
}

; A payload may be made quiet.
; expect: proved
define half @src_quieted() {
  %r = fmul half 0xH7D01, 2.0
  ret half %r
}

define half @tgt_quieted() {
  ret half 0xH7F01
}

; A signalling NaN may pass through.
; expect: proved
define half @src_unchanged() {
  %r = fmul half 0xH7D01, 2.0
  ret half %r
}

define half @tgt_unchanged() {
  ret half 0xH7D01
}

; The payload may come from either operand.
; expect: proved
define half @src_second_operand() {
  %r = fadd half 0xH7E01, 0xH7E02
  ret half %r
}

define half @tgt_second_operand() {
  ret half 0xH7E02
}

; No operand has this payload.
; expect: refuted (value)
define half @src_invented_payload() {
  %r = fmul half 0xH7D01, 2.0
  ret half %r
}

define half @tgt_invented_payload() {
  ret half 0xH7E55
}

; A quiet NaN never becomes signalling.
; expect: refuted (value)
define half @src_made_signalling() {
  %r = fmul half 0xH7F01, 2.0
  ret half %r
}

define half @tgt_made_signalling() {
  ret half 0xH7D01
}

; With no NaN operand, only the preferred payload is allowed.
; expect: refuted (value)
define half @src_fresh_payload() {
  %r = fdiv half 0.0, 0.0
  ret half %r
}

define half @tgt_fresh_payload() {
  ret half 0xH7E01
}

; Only after may change a NaN.
; expect: refuted (value)
define half @src_adds_freedom(half noundef %x) {
  ret half %x
}

define half @tgt_adds_freedom(half noundef %x) {
  %r = fmul half %x, 1.0
  ret half %r
}

; Two sums may give different NaNs.
; expect: refuted (value)
define i16 @src_computed_twice(half noundef %x, half noundef %y) {
  %s = fadd half %x, %y
  %b = bitcast half %s to i16
  %r = xor i16 %b, %b
  ret i16 %r
}

define i16 @tgt_computed_twice(half noundef %x, half noundef %y) {
  %s = fadd half %x, %y
  %t = fadd half %x, %y
  %b = bitcast half %s to i16
  %c = bitcast half %t to i16
  %r = xor i16 %b, %c
  ret i16 %r
}

; An extension keeps the payload at the top.
; expect: proved
define float @src_extended_payload() {
  %r = fpext half 0xH7E01 to float
  ret float %r
}

define float @tgt_extended_payload() {
  ret float 0x7FF8040000000000
}

; A number is already canonical.
; expect: proved
define half @src_canonicalize_number() {
  %r = call half @llvm.canonicalize.f16(half 0xH8001)
  ret half %r
}

define half @tgt_canonicalize_number() {
  ret half 0xH8001
}

; A signalling NaN is made quiet.
; expect: proved
define half @src_canonicalize_quiets() {
  %r = call half @llvm.canonicalize.f16(half 0xH7D01)
  ret half %r
}

define half @tgt_canonicalize_quiets() {
  ret half 0xH7F01
}

; A signalling NaN may not pass through.
; expect: refuted (value)
define half @src_canonicalize_dropped(half noundef %x) {
  %r = call half @llvm.canonicalize.f16(half %x)
  ret half %r
}

define half @tgt_canonicalize_dropped(half noundef %x) {
  ret half %x
}

; Undef may be a NaN.
; expect: proved
define half @src_undef_operand(half noundef %x) {
  %r = fadd half %x, undef
  ret half %r
}

define half @tgt_undef_operand(half noundef %x) {
  ret half 0xH7E00
}
