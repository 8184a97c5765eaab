; Arithmetic within a lane.

; The mean is taken in a wider type and rounded up.
; expect: proved
define <8 x i16> @src_pavg(<8 x i16> noundef %a, <8 x i16> noundef %b) {
  %r = call <8 x i16> @llvm.x86.sse2.pavg.w(<8 x i16> %a, <8 x i16> %b)
  ret <8 x i16> %r
}

define <8 x i16> @tgt_pavg(<8 x i16> noundef %a, <8 x i16> noundef %b) {
  %x = zext <8 x i16> %a to <8 x i32>
  %y = zext <8 x i16> %b to <8 x i32>
  %s = add <8 x i32> %x, %y
  %t = add <8 x i32> %s, splat (i32 1)
  %h = lshr <8 x i32> %t, splat (i32 1)
  %r = trunc <8 x i32> %h to <8 x i16>
  ret <8 x i16> %r
}

; The carry is kept.
; expect: refuted (value)
define <8 x i16> @src_pavg_narrow(<8 x i16> noundef %a, <8 x i16> noundef %b) {
  %r = call <8 x i16> @llvm.x86.sse2.pavg.w(<8 x i16> %a, <8 x i16> %b)
  ret <8 x i16> %r
}

define <8 x i16> @tgt_pavg_narrow(<8 x i16> noundef %a, <8 x i16> noundef %b) {
  %s = add <8 x i16> %a, %b
  %t = add <8 x i16> %s, splat (i16 1)
  %r = lshr <8 x i16> %t, splat (i16 1)
  ret <8 x i16> %r
}

; It negates, clears or keeps each lane.
; expect: proved
define <4 x i32> @src_psign(<4 x i32> noundef %a) {
  %r = call <4 x i32> @llvm.x86.ssse3.psign.d.128(<4 x i32> %a, <4 x i32> <i32 -7, i32 0, i32 9, i32 -2147483648>)
  ret <4 x i32> %r
}

define <4 x i32> @tgt_psign(<4 x i32> noundef %a) {
  %r = mul <4 x i32> %a, <i32 -1, i32 0, i32 1, i32 -1>
  ret <4 x i32> %r
}

; A zero clears the lane.
; expect: refuted (value)
define <4 x i32> @src_psign_zero(<4 x i32> noundef %a) {
  %r = call <4 x i32> @llvm.x86.ssse3.psign.d.128(<4 x i32> %a, <4 x i32> zeroinitializer)
  ret <4 x i32> %r
}

define <4 x i32> @tgt_psign_zero(<4 x i32> noundef %a) {
  ret <4 x i32> %a
}

; The high half of the signed product.
; expect: proved
define <8 x i16> @src_pmulh(<8 x i16> noundef %a, <8 x i16> noundef %b) {
  %r = call <8 x i16> @llvm.x86.sse2.pmulh.w(<8 x i16> %a, <8 x i16> %b)
  ret <8 x i16> %r
}

define <8 x i16> @tgt_pmulh(<8 x i16> noundef %a, <8 x i16> noundef %b) {
  %x = sext <8 x i16> %a to <8 x i32>
  %y = sext <8 x i16> %b to <8 x i32>
  %p = mul <8 x i32> %x, %y
  %h = lshr <8 x i32> %p, splat (i32 16)
  %r = trunc <8 x i32> %h to <8 x i16>
  ret <8 x i16> %r
}

; The operands are signed.
; expect: refuted (value)
define <8 x i16> @src_pmulh_zext(<8 x i16> noundef %a, <8 x i16> noundef %b) {
  %r = call <8 x i16> @llvm.x86.sse2.pmulh.w(<8 x i16> %a, <8 x i16> %b)
  ret <8 x i16> %r
}

define <8 x i16> @tgt_pmulh_zext(<8 x i16> noundef %a, <8 x i16> noundef %b) {
  %x = zext <8 x i16> %a to <8 x i32>
  %y = zext <8 x i16> %b to <8 x i32>
  %p = mul <8 x i32> %x, %y
  %h = lshr <8 x i32> %p, splat (i32 16)
  %r = trunc <8 x i32> %h to <8 x i16>
  ret <8 x i16> %r
}

; The high half of the unsigned product.
; expect: proved
define <8 x i16> @src_pmulhu(<8 x i16> noundef %a, <8 x i16> noundef %b) {
  %r = call <8 x i16> @llvm.x86.sse2.pmulhu.w(<8 x i16> %a, <8 x i16> %b)
  ret <8 x i16> %r
}

define <8 x i16> @tgt_pmulhu(<8 x i16> noundef %a, <8 x i16> noundef %b) {
  %x = zext <8 x i16> %a to <8 x i32>
  %y = zext <8 x i16> %b to <8 x i32>
  %p = mul <8 x i32> %x, %y
  %h = lshr <8 x i32> %p, splat (i32 16)
  %r = trunc <8 x i32> %h to <8 x i16>
  ret <8 x i16> %r
}

; The operands are unsigned.
; expect: refuted (value)
define <8 x i16> @src_pmulhu_sext(<8 x i16> noundef %a, <8 x i16> noundef %b) {
  %r = call <8 x i16> @llvm.x86.sse2.pmulhu.w(<8 x i16> %a, <8 x i16> %b)
  ret <8 x i16> %r
}

define <8 x i16> @tgt_pmulhu_sext(<8 x i16> noundef %a, <8 x i16> noundef %b) {
  %x = sext <8 x i16> %a to <8 x i32>
  %y = sext <8 x i16> %b to <8 x i32>
  %p = mul <8 x i32> %x, %y
  %h = lshr <8 x i32> %p, splat (i32 16)
  %r = trunc <8 x i32> %h to <8 x i16>
  ret <8 x i16> %r
}

; A rounded Q15 product; -1 * -1 wraps.
; expect: proved
define <8 x i16> @src_pmulhrsw() {
  %r = call <8 x i16> @llvm.x86.ssse3.pmul.hr.sw.128(<8 x i16> <i16 16384, i16 -32768, i16 1, i16 1, i16 -1, i16 -1, i16 32767, i16 0>, <8 x i16> <i16 16384, i16 -32768, i16 16384, i16 16383, i16 16384, i16 16385, i16 32767, i16 5>)
  ret <8 x i16> %r
}

define <8 x i16> @tgt_pmulhrsw() {
  ret <8 x i16> <i16 8192, i16 -32768, i16 1, i16 0, i16 0, i16 -1, i16 32766, i16 0>
}

; It does not saturate.
; expect: refuted (value)
define <8 x i16> @src_pmulhrsw_saturated() {
  %r = call <8 x i16> @llvm.x86.ssse3.pmul.hr.sw.128(<8 x i16> splat (i16 -32768), <8 x i16> splat (i16 -32768))
  ret <8 x i16> %r
}

define <8 x i16> @tgt_pmulhrsw_saturated() {
  ret <8 x i16> splat (i16 32767)
}
