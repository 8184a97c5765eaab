; expect: proved
define i64 @src_narrows_quotient(i64 noundef range(i64 -32768, 32768) %x, i64 noundef range(i64 -32768, 32768) %y) {
  %r = sdiv i64 %x, %y
  ret i64 %r
}
define i64 @tgt_narrows_quotient(i64 noundef range(i64 -32768, 32768) %x, i64 noundef range(i64 -32768, 32768) %y) {
  %a = trunc i64 %x to i32
  %b = trunc i64 %y to i32
  %q = sdiv i32 %a, %b
  %r = sext i32 %q to i64
  ret i64 %r
}

; -32768 / -1 needs 17 bits.
; expect: refuted (ub)
define i64 @src_narrows_too_far(i64 noundef range(i64 -32768, 32768) %x, i64 noundef range(i64 -32768, 32768) %y) {
  %r = sdiv i64 %x, %y
  ret i64 %r
}
define i64 @tgt_narrows_too_far(i64 noundef range(i64 -32768, 32768) %x, i64 noundef range(i64 -32768, 32768) %y) {
  %a = trunc i64 %x to i16
  %b = trunc i64 %y to i16
  %q = sdiv i16 %a, %b
  %r = sext i16 %q to i64
  ret i64 %r
}

; expect: proved (abstraction)
define i1 @src_product_range(i32 noundef %x, i32 noundef %y) {
  %a = sext i32 %x to i64
  %b = sext i32 %y to i64
  %p = mul i64 %a, %b
  %r = icmp sle i64 %p, 4611686018427387904
  ret i1 %r
}
define i1 @tgt_product_range(i32 noundef %x, i32 noundef %y) {
  ret i1 true
}

; expect: refuted (value)
define i1 @src_product_range_too_tight(i32 noundef %x, i32 noundef %y) {
  %a = sext i32 %x to i64
  %b = sext i32 %y to i64
  %p = mul i64 %a, %b
  %r = icmp slt i64 %p, 4611686018427387904
  ret i1 %r
}
define i1 @tgt_product_range_too_tight(i32 noundef %x, i32 noundef %y) {
  ret i1 true
}
