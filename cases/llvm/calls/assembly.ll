; The same text gets the same value.
; expect: proved
define i32 @src_same_operand(i32 noundef %x) {
  %y = mul i32 %x, 4
  %r = call i32 asm sideeffect "bswap $0", "=r,0"(i32 %y)
  ret i32 %r
}
define i32 @tgt_same_operand(i32 noundef %x) {
  %y = shl i32 %x, 2
  %r = call i32 asm sideeffect "bswap $0", "=r,0"(i32 %y)
  ret i32 %r
}

; What the text means is not known.
; expect: unknown (inline assembly)
define i32 @src_other_text(i32 noundef %x) {
  %y = mul i32 %x, 4
  %r = call i32 asm sideeffect "bswap $0", "=r,0"(i32 %y)
  ret i32 %r
}
define i32 @tgt_other_text(i32 noundef %x) {
  %y = mul i32 %x, 4
  %r = call i32 asm sideeffect "not $0", "=r,0"(i32 %y)
  ret i32 %r
}
