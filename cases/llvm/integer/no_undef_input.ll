; Arguments may be poison but not undef.
; arguments: --disable-undef-input

; Both uses see one value.
; expect: proved
define i8 @src_second_use(i8 %x) {
  %r = mul i8 %x, 2
  ret i8 %r
}

define i8 @tgt_second_use(i8 %x) {
  %r = add i8 %x, %x
  ret i8 %r
}

; An undef in the code is still read anew.
; expect: refuted (undef)
define i8 @src_written_undef(i8 %x) {
  %c = xor i8 %x, undef
  %r = mul i8 %c, 2
  ret i8 %r
}

define i8 @tgt_written_undef(i8 %x) {
  %c = xor i8 %x, undef
  %r = add i8 %c, %c
  ret i8 %r
}

; x may still be poison.
; expect: refuted (poison)
define i8 @src_freeze_dropped(i8 %x) {
  %r = freeze i8 %x
  ret i8 %r
}

define i8 @tgt_freeze_dropped(i8 %x) {
  ret i8 %x
}
