; A division that only `after` makes is safe only by some constants.

; expect: proved
define i8 @src_by_seven(i1 %c, i8 %x) {
  br i1 %c, label %divide, label %done
divide:
  %q = sdiv i8 %x, 7
  ret i8 %q
done:
  ret i8 0
}
define i8 @tgt_by_seven(i1 %c, i8 %x) {
  %q = sdiv i8 %x, 7
  %r = select i1 %c, i8 %q, i8 0
  ret i8 %r
}

; expect: refuted
define i8 @src_by_minus_one(i8 %x) {
  ret i8 %x
}
define i8 @tgt_by_minus_one(i8 %x) {
  %q = srem i8 %x, -1
  ret i8 %x
}

; expect: refuted
define i8 @src_by_zero(i8 %x) {
  ret i8 %x
}
define i8 @tgt_by_zero(i8 %x) {
  %q = udiv i8 %x, 0
  ret i8 %x
}
