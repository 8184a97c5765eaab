; A freeze whose operand is poison for some readings of an undef.

; A frozen value is safe to branch on, so before has no UB.
; expect: refuted (value)
define i8 @src_branch() {
  %s = shl i8 1, undef
  %f = freeze i8 %s
  %c = icmp eq i8 %f, 0
  br i1 %c, label %a, label %b
a:
  ret i8 1
b:
  ret i8 2
}

define i8 @tgt_branch() {
  ret i8 3
}

; Both uses see one value, so before gives 0.
; expect: refuted (value)
define i8 @src_difference() {
  %s = add nsw i8 undef, 1
  %f = freeze i8 %s
  %r = sub i8 %f, %f
  ret i8 %r
}

define i8 @tgt_difference() {
  ret i8 1
}

; A frozen value may be used twice.
; expect: proved
define i8 @src_doubling(i8 %x) {
  %s = add nsw i8 %x, 1
  %f = freeze i8 %s
  %r = mul i8 %f, 2
  ret i8 %r
}

define i8 @tgt_doubling(i8 %x) {
  %s = add nsw i8 %x, 1
  %f = freeze i8 %s
  %r = add i8 %f, %f
  ret i8 %r
}

; A frozen value is never undef.
; expect: proved
define i8 @src_noundef(i8 %x) {
  %s = add nsw i8 %x, 1
  %r = freeze i8 %s
  ret i8 %r
}

define noundef i8 @tgt_noundef(i8 %x) {
  %s = add nsw i8 %x, 1
  %r = freeze i8 %s
  ret i8 %r
}
