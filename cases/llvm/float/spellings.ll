declare float @floor(float)

; With this prototype it is not the C function, so the call stays opaque.
; expect: unknown (may know what `@floor` gives)
define float @src_wrong_prototype(float noundef %x) {
  %r = call float @floor(float %x)
  ret float %r
}

define float @tgt_wrong_prototype(float noundef %x) {
  %r = call float @llvm.floor.f32(float %x)
  ret float %r
}

; LLVM puts fewer than 16 digits in the high half.
; expect: proved
define i128 @src_short_fp128_literal() {
  %r = bitcast fp128 0xL01 to i128
  ret i128 %r
}

define i128 @tgt_short_fp128_literal() {
  ret i128 18446744073709551616
}
