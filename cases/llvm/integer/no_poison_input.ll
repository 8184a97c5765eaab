; Arguments may be undef but not poison.
; arguments: --disable-poison-input

; There is no poison to stop.
; expect: proved
define i1 @src_select_as_and(i1 %c, i1 %d) {
  %r = select i1 %c, i1 %d, i1 false
  ret i1 %r
}

define i1 @tgt_select_as_and(i1 %c, i1 %d) {
  %r = and i1 %c, %d
  ret i1 %r
}

; x may still be undef.
; expect: refuted (undef)
define i8 @src_freeze_dropped(i8 %x) {
  %r = freeze i8 %x
  ret i8 %r
}

define i8 @tgt_freeze_dropped(i8 %x) {
  ret i8 %x
}
