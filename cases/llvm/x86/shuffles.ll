; Byte shuffles and packs.

; The top bit clears a byte; otherwise the low four bits choose it.
; expect: proved
define <16 x i8> @src_pshufb(<16 x i8> noundef %a) {
  %r = call <16 x i8> @llvm.x86.ssse3.pshuf.b.128(<16 x i8> %a, <16 x i8> <i8 15, i8 14, i8 -128, i8 -1, i8 16, i8 33, i8 127, i8 7, i8 0, i8 0, i8 1, i8 1, i8 2, i8 2, i8 3, i8 3>)
  ret <16 x i8> %r
}

define <16 x i8> @tgt_pshufb(<16 x i8> noundef %a) {
  %r = shufflevector <16 x i8> %a, <16 x i8> zeroinitializer, <16 x i32> <i32 15, i32 14, i32 16, i32 16, i32 0, i32 1, i32 15, i32 7, i32 0, i32 0, i32 1, i32 1, i32 2, i32 2, i32 3, i32 3>
  ret <16 x i8> %r
}

; The high half chooses among its own bytes.
; expect: refuted (value)
define <32 x i8> @src_pshufb_across_halves(<32 x i8> noundef %a) {
  %r = call <32 x i8> @llvm.x86.avx2.pshuf.b(<32 x i8> %a, <32 x i8> zeroinitializer)
  ret <32 x i8> %r
}

define <32 x i8> @tgt_pshufb_across_halves(<32 x i8> noundef %a) {
  %r = shufflevector <32 x i8> %a, <32 x i8> poison, <32 x i32> zeroinitializer
  ret <32 x i8> %r
}

; A cleared byte does not depend on the source.
; expect: proved
define <16 x i8> @src_pshufb_cleared_poison() {
  ret <16 x i8> zeroinitializer
}

define <16 x i8> @tgt_pshufb_cleared_poison() {
  %r = call <16 x i8> @llvm.x86.ssse3.pshuf.b.128(<16 x i8> poison, <16 x i8> splat (i8 -128))
  ret <16 x i8> %r
}

; Signed lanes are clamped to -32768..32767.
; expect: proved
define <8 x i16> @src_packss(<4 x i32> noundef %a, <4 x i32> noundef %b) {
  %r = call <8 x i16> @llvm.x86.sse2.packssdw.128(<4 x i32> %a, <4 x i32> %b)
  ret <8 x i16> %r
}

define <8 x i16> @tgt_packss(<4 x i32> noundef %a, <4 x i32> noundef %b) {
  %all = shufflevector <4 x i32> %a, <4 x i32> %b, <8 x i32> <i32 0, i32 1, i32 2, i32 3, i32 4, i32 5, i32 6, i32 7>
  %low = call <8 x i32> @llvm.smax.v8i32(<8 x i32> %all, <8 x i32> splat (i32 -32768))
  %both = call <8 x i32> @llvm.smin.v8i32(<8 x i32> %low, <8 x i32> splat (i32 32767))
  %r = trunc <8 x i32> %both to <8 x i16>
  ret <8 x i16> %r
}

; Lanes are clamped, not cut.
; expect: refuted (value)
define <8 x i16> @src_packss_cut(<4 x i32> noundef %a, <4 x i32> noundef %b) {
  %r = call <8 x i16> @llvm.x86.sse2.packssdw.128(<4 x i32> %a, <4 x i32> %b)
  ret <8 x i16> %r
}

define <8 x i16> @tgt_packss_cut(<4 x i32> noundef %a, <4 x i32> noundef %b) {
  %all = shufflevector <4 x i32> %a, <4 x i32> %b, <8 x i32> <i32 0, i32 1, i32 2, i32 3, i32 4, i32 5, i32 6, i32 7>
  %r = trunc <8 x i32> %all to <8 x i16>
  ret <8 x i16> %r
}

; Signed lanes are clamped to 0..65535.
; expect: proved
define <8 x i16> @src_packus(<4 x i32> noundef %a, <4 x i32> noundef %b) {
  %r = call <8 x i16> @llvm.x86.sse41.packusdw(<4 x i32> %a, <4 x i32> %b)
  ret <8 x i16> %r
}

define <8 x i16> @tgt_packus(<4 x i32> noundef %a, <4 x i32> noundef %b) {
  %all = shufflevector <4 x i32> %a, <4 x i32> %b, <8 x i32> <i32 0, i32 1, i32 2, i32 3, i32 4, i32 5, i32 6, i32 7>
  %low = call <8 x i32> @llvm.smax.v8i32(<8 x i32> %all, <8 x i32> splat (i32 0))
  %both = call <8 x i32> @llvm.smin.v8i32(<8 x i32> %low, <8 x i32> splat (i32 65535))
  %r = trunc <8 x i32> %both to <8 x i16>
  ret <8 x i16> %r
}

; A negative lane gives 0.
; expect: refuted (value)
define <8 x i16> @src_packus_unsigned_source(<4 x i32> noundef %a, <4 x i32> noundef %b) {
  %r = call <8 x i16> @llvm.x86.sse41.packusdw(<4 x i32> %a, <4 x i32> %b)
  ret <8 x i16> %r
}

define <8 x i16> @tgt_packus_unsigned_source(<4 x i32> noundef %a, <4 x i32> noundef %b) {
  %all = shufflevector <4 x i32> %a, <4 x i32> %b, <8 x i32> <i32 0, i32 1, i32 2, i32 3, i32 4, i32 5, i32 6, i32 7>
  %both = call <8 x i32> @llvm.umin.v8i32(<8 x i32> %all, <8 x i32> splat (i32 65535))
  %r = trunc <8 x i32> %both to <8 x i16>
  ret <8 x i16> %r
}

; Each 128 bits are packed apart.
; expect: proved
define <16 x i16> @src_packss_halves() {
  %r = call <16 x i16> @llvm.x86.avx2.packssdw(<8 x i32> <i32 0, i32 1, i32 2, i32 3, i32 4, i32 5, i32 6, i32 7>, <8 x i32> <i32 8, i32 9, i32 10, i32 11, i32 12, i32 13, i32 14, i32 15>)
  ret <16 x i16> %r
}

define <16 x i16> @tgt_packss_halves() {
  ret <16 x i16> <i16 0, i16 1, i16 2, i16 3, i16 8, i16 9, i16 10, i16 11, i16 4, i16 5, i16 6, i16 7, i16 12, i16 13, i16 14, i16 15>
}
