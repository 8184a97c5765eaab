; Vector shifts, which are defined for every count.

; The high 64 bits of the count are not read.
; expect: proved
define <4 x i32> @src_psll(<4 x i32> noundef %a) {
  %r = call <4 x i32> @llvm.x86.sse2.psll.d(<4 x i32> %a, <4 x i32> <i32 3, i32 0, i32 9, i32 poison>)
  ret <4 x i32> %r
}

define <4 x i32> @tgt_psll(<4 x i32> noundef %a) {
  %r = shl <4 x i32> %a, splat (i32 3)
  ret <4 x i32> %r
}

; The second lane is part of the count.
; expect: refuted (value)
define <4 x i32> @src_psll_wide_count(<4 x i32> noundef %a) {
  %r = call <4 x i32> @llvm.x86.sse2.psll.d(<4 x i32> %a, <4 x i32> <i32 3, i32 1, i32 0, i32 0>)
  ret <4 x i32> %r
}

define <4 x i32> @tgt_psll_wide_count(<4 x i32> noundef %a) {
  %r = shl <4 x i32> %a, splat (i32 3)
  ret <4 x i32> %r
}

; One count serves all lanes.
; expect: proved
define <8 x i16> @src_pslli(<8 x i16> noundef %a) {
  %r = call <8 x i16> @llvm.x86.sse2.pslli.w(<8 x i16> %a, i32 5)
  ret <8 x i16> %r
}

define <8 x i16> @tgt_pslli(<8 x i16> noundef %a) {
  %r = shl <8 x i16> %a, splat (i16 5)
  ret <8 x i16> %r
}

; A count past the width fills the lane with zeros.
; expect: proved
define <4 x i32> @src_pslli_past_width(<4 x i32> noundef %a) {
  %r = call <4 x i32> @llvm.x86.sse2.pslli.d(<4 x i32> %a, i32 32)
  ret <4 x i32> %r
}

define <4 x i32> @tgt_pslli_past_width(<4 x i32> noundef %a) {
  ret <4 x i32> zeroinitializer
}

; The count is not cut to the width of a lane.
; expect: refuted (value)
define <8 x i16> @src_pslli_wrapped(<8 x i16> noundef %a) {
  %r = call <8 x i16> @llvm.x86.sse2.pslli.w(<8 x i16> %a, i32 65536)
  ret <8 x i16> %r
}

define <8 x i16> @tgt_pslli_wrapped(<8 x i16> noundef %a) {
  ret <8 x i16> %a
}

; A count past the width fills the lane with zeros.
; expect: proved
define <4 x i32> @src_psllv(<4 x i32> noundef %a, <4 x i32> noundef %b) {
  %r = call <4 x i32> @llvm.x86.avx2.psllv.d(<4 x i32> %a, <4 x i32> %b)
  ret <4 x i32> %r
}

define <4 x i32> @tgt_psllv(<4 x i32> noundef %a, <4 x i32> noundef %b) {
  %fits = icmp ult <4 x i32> %b, splat (i32 32)
  %s = shl <4 x i32> %a, %b
  %r = select <4 x i1> %fits, <4 x i32> %s, <4 x i32> zeroinitializer
  ret <4 x i32> %r
}

; A count past the width is poison only in after.
; expect: refuted (poison)
define <4 x i32> @src_psllv_as_shl(<4 x i32> noundef %a, <4 x i32> noundef %b) {
  %r = call <4 x i32> @llvm.x86.avx2.psllv.d(<4 x i32> %a, <4 x i32> %b)
  ret <4 x i32> %r
}

define <4 x i32> @tgt_psllv_as_shl(<4 x i32> noundef %a, <4 x i32> noundef %b) {
  %r = shl <4 x i32> %a, %b
  ret <4 x i32> %r
}

; The high 64 bits of the count are not read.
; expect: proved
define <4 x i32> @src_psrl(<4 x i32> noundef %a) {
  %r = call <4 x i32> @llvm.x86.sse2.psrl.d(<4 x i32> %a, <4 x i32> <i32 3, i32 0, i32 9, i32 poison>)
  ret <4 x i32> %r
}

define <4 x i32> @tgt_psrl(<4 x i32> noundef %a) {
  %r = lshr <4 x i32> %a, splat (i32 3)
  ret <4 x i32> %r
}

; The second lane is part of the count.
; expect: refuted (value)
define <4 x i32> @src_psrl_wide_count(<4 x i32> noundef %a) {
  %r = call <4 x i32> @llvm.x86.sse2.psrl.d(<4 x i32> %a, <4 x i32> <i32 3, i32 1, i32 0, i32 0>)
  ret <4 x i32> %r
}

define <4 x i32> @tgt_psrl_wide_count(<4 x i32> noundef %a) {
  %r = lshr <4 x i32> %a, splat (i32 3)
  ret <4 x i32> %r
}

; One count serves all lanes.
; expect: proved
define <8 x i16> @src_psrli(<8 x i16> noundef %a) {
  %r = call <8 x i16> @llvm.x86.sse2.psrli.w(<8 x i16> %a, i32 5)
  ret <8 x i16> %r
}

define <8 x i16> @tgt_psrli(<8 x i16> noundef %a) {
  %r = lshr <8 x i16> %a, splat (i16 5)
  ret <8 x i16> %r
}

; A count past the width fills the lane with zeros.
; expect: proved
define <4 x i32> @src_psrli_past_width(<4 x i32> noundef %a) {
  %r = call <4 x i32> @llvm.x86.sse2.psrli.d(<4 x i32> %a, i32 32)
  ret <4 x i32> %r
}

define <4 x i32> @tgt_psrli_past_width(<4 x i32> noundef %a) {
  ret <4 x i32> zeroinitializer
}

; The count is not cut to the width of a lane.
; expect: refuted (value)
define <8 x i16> @src_psrli_wrapped(<8 x i16> noundef %a) {
  %r = call <8 x i16> @llvm.x86.sse2.psrli.w(<8 x i16> %a, i32 65536)
  ret <8 x i16> %r
}

define <8 x i16> @tgt_psrli_wrapped(<8 x i16> noundef %a) {
  ret <8 x i16> %a
}

; A count past the width fills the lane with zeros.
; expect: proved
define <4 x i32> @src_psrlv(<4 x i32> noundef %a, <4 x i32> noundef %b) {
  %r = call <4 x i32> @llvm.x86.avx2.psrlv.d(<4 x i32> %a, <4 x i32> %b)
  ret <4 x i32> %r
}

define <4 x i32> @tgt_psrlv(<4 x i32> noundef %a, <4 x i32> noundef %b) {
  %fits = icmp ult <4 x i32> %b, splat (i32 32)
  %s = lshr <4 x i32> %a, %b
  %r = select <4 x i1> %fits, <4 x i32> %s, <4 x i32> zeroinitializer
  ret <4 x i32> %r
}

; A count past the width is poison only in after.
; expect: refuted (poison)
define <4 x i32> @src_psrlv_as_lshr(<4 x i32> noundef %a, <4 x i32> noundef %b) {
  %r = call <4 x i32> @llvm.x86.avx2.psrlv.d(<4 x i32> %a, <4 x i32> %b)
  ret <4 x i32> %r
}

define <4 x i32> @tgt_psrlv_as_lshr(<4 x i32> noundef %a, <4 x i32> noundef %b) {
  %r = lshr <4 x i32> %a, %b
  ret <4 x i32> %r
}

; The high 64 bits of the count are not read.
; expect: proved
define <4 x i32> @src_psra(<4 x i32> noundef %a) {
  %r = call <4 x i32> @llvm.x86.sse2.psra.d(<4 x i32> %a, <4 x i32> <i32 3, i32 0, i32 9, i32 poison>)
  ret <4 x i32> %r
}

define <4 x i32> @tgt_psra(<4 x i32> noundef %a) {
  %r = ashr <4 x i32> %a, splat (i32 3)
  ret <4 x i32> %r
}

; The second lane is part of the count.
; expect: refuted (value)
define <4 x i32> @src_psra_wide_count(<4 x i32> noundef %a) {
  %r = call <4 x i32> @llvm.x86.sse2.psra.d(<4 x i32> %a, <4 x i32> <i32 3, i32 1, i32 0, i32 0>)
  ret <4 x i32> %r
}

define <4 x i32> @tgt_psra_wide_count(<4 x i32> noundef %a) {
  %r = ashr <4 x i32> %a, splat (i32 3)
  ret <4 x i32> %r
}

; One count serves all lanes.
; expect: proved
define <8 x i16> @src_psrai(<8 x i16> noundef %a) {
  %r = call <8 x i16> @llvm.x86.sse2.psrai.w(<8 x i16> %a, i32 5)
  ret <8 x i16> %r
}

define <8 x i16> @tgt_psrai(<8 x i16> noundef %a) {
  %r = ashr <8 x i16> %a, splat (i16 5)
  ret <8 x i16> %r
}

; A count past the width fills the lane with its sign.
; expect: proved
define <4 x i32> @src_psrai_past_width(<4 x i32> noundef %a) {
  %r = call <4 x i32> @llvm.x86.sse2.psrai.d(<4 x i32> %a, i32 32)
  ret <4 x i32> %r
}

define <4 x i32> @tgt_psrai_past_width(<4 x i32> noundef %a) {
  %r = ashr <4 x i32> %a, splat (i32 31)
  ret <4 x i32> %r
}

; The count is not cut to the width of a lane.
; expect: refuted (value)
define <8 x i16> @src_psrai_wrapped(<8 x i16> noundef %a) {
  %r = call <8 x i16> @llvm.x86.sse2.psrai.w(<8 x i16> %a, i32 65536)
  ret <8 x i16> %r
}

define <8 x i16> @tgt_psrai_wrapped(<8 x i16> noundef %a) {
  ret <8 x i16> %a
}

; A count past the width fills the lane with its sign.
; expect: proved
define <4 x i32> @src_psrav(<4 x i32> noundef %a, <4 x i32> noundef %b) {
  %r = call <4 x i32> @llvm.x86.avx2.psrav.d(<4 x i32> %a, <4 x i32> %b)
  ret <4 x i32> %r
}

define <4 x i32> @tgt_psrav(<4 x i32> noundef %a, <4 x i32> noundef %b) {
  %fits = icmp ult <4 x i32> %b, splat (i32 32)
  %s = ashr <4 x i32> %a, %b
  %o = ashr <4 x i32> %a, splat (i32 31)
  %r = select <4 x i1> %fits, <4 x i32> %s, <4 x i32> %o
  ret <4 x i32> %r
}

; A count past the width is poison only in after.
; expect: refuted (poison)
define <4 x i32> @src_psrav_as_ashr(<4 x i32> noundef %a, <4 x i32> noundef %b) {
  %r = call <4 x i32> @llvm.x86.avx2.psrav.d(<4 x i32> %a, <4 x i32> %b)
  ret <4 x i32> %r
}

define <4 x i32> @tgt_psrav_as_ashr(<4 x i32> noundef %a, <4 x i32> noundef %b) {
  %r = ashr <4 x i32> %a, %b
  ret <4 x i32> %r
}
