; Sums across neighbouring lanes.

; Each 128 bits take pairs from a and then from b.
; expect: proved
define <8 x i32> @src_phadd(<8 x i32> noundef %a, <8 x i32> noundef %b) {
  %r = call <8 x i32> @llvm.x86.avx2.phadd.d(<8 x i32> %a, <8 x i32> %b)
  ret <8 x i32> %r
}

define <8 x i32> @tgt_phadd(<8 x i32> noundef %a, <8 x i32> noundef %b) {
  %even = shufflevector <8 x i32> %a, <8 x i32> %b, <8 x i32> <i32 0, i32 2, i32 8, i32 10, i32 4, i32 6, i32 12, i32 14>
  %odd = shufflevector <8 x i32> %a, <8 x i32> %b, <8 x i32> <i32 1, i32 3, i32 9, i32 11, i32 5, i32 7, i32 13, i32 15>
  %r = add <8 x i32> %even, %odd
  ret <8 x i32> %r
}

; The pairs of a do not all come first.
; expect: refuted (value)
define <8 x i32> @src_phadd_across_halves(<8 x i32> noundef %a, <8 x i32> noundef %b) {
  %r = call <8 x i32> @llvm.x86.avx2.phadd.d(<8 x i32> %a, <8 x i32> %b)
  ret <8 x i32> %r
}

define <8 x i32> @tgt_phadd_across_halves(<8 x i32> noundef %a, <8 x i32> noundef %b) {
  %even = shufflevector <8 x i32> %a, <8 x i32> %b, <8 x i32> <i32 0, i32 2, i32 4, i32 6, i32 8, i32 10, i32 12, i32 14>
  %odd = shufflevector <8 x i32> %a, <8 x i32> %b, <8 x i32> <i32 1, i32 3, i32 5, i32 7, i32 9, i32 11, i32 13, i32 15>
  %r = add <8 x i32> %even, %odd
  ret <8 x i32> %r
}

; Each pair saturates as signed.
; expect: proved
define <8 x i16> @src_phaddsw(<8 x i16> noundef %a, <8 x i16> noundef %b) {
  %r = call <8 x i16> @llvm.x86.ssse3.phadd.sw.128(<8 x i16> %a, <8 x i16> %b)
  ret <8 x i16> %r
}

define <8 x i16> @tgt_phaddsw(<8 x i16> noundef %a, <8 x i16> noundef %b) {
  %even = shufflevector <8 x i16> %a, <8 x i16> %b, <8 x i32> <i32 0, i32 2, i32 4, i32 6, i32 8, i32 10, i32 12, i32 14>
  %odd = shufflevector <8 x i16> %a, <8 x i16> %b, <8 x i32> <i32 1, i32 3, i32 5, i32 7, i32 9, i32 11, i32 13, i32 15>
  %r = call <8 x i16> @llvm.sadd.sat.v8i16(<8 x i16> %even, <8 x i16> %odd)
  ret <8 x i16> %r
}

; It does not wrap.
; expect: refuted (value)
define <8 x i16> @src_phaddsw_wrapping(<8 x i16> noundef %a, <8 x i16> noundef %b) {
  %r = call <8 x i16> @llvm.x86.ssse3.phadd.sw.128(<8 x i16> %a, <8 x i16> %b)
  ret <8 x i16> %r
}

define <8 x i16> @tgt_phaddsw_wrapping(<8 x i16> noundef %a, <8 x i16> noundef %b) {
  %even = shufflevector <8 x i16> %a, <8 x i16> %b, <8 x i32> <i32 0, i32 2, i32 4, i32 6, i32 8, i32 10, i32 12, i32 14>
  %odd = shufflevector <8 x i16> %a, <8 x i16> %b, <8 x i32> <i32 1, i32 3, i32 5, i32 7, i32 9, i32 11, i32 13, i32 15>
  %r = add <8 x i16> %even, %odd
  ret <8 x i16> %r
}

; Each 128 bits take pairs from a and then from b.
; expect: proved
define <8 x i32> @src_phsub(<8 x i32> noundef %a, <8 x i32> noundef %b) {
  %r = call <8 x i32> @llvm.x86.avx2.phsub.d(<8 x i32> %a, <8 x i32> %b)
  ret <8 x i32> %r
}

define <8 x i32> @tgt_phsub(<8 x i32> noundef %a, <8 x i32> noundef %b) {
  %even = shufflevector <8 x i32> %a, <8 x i32> %b, <8 x i32> <i32 0, i32 2, i32 8, i32 10, i32 4, i32 6, i32 12, i32 14>
  %odd = shufflevector <8 x i32> %a, <8 x i32> %b, <8 x i32> <i32 1, i32 3, i32 9, i32 11, i32 5, i32 7, i32 13, i32 15>
  %r = sub <8 x i32> %even, %odd
  ret <8 x i32> %r
}

; The pairs of a do not all come first.
; expect: refuted (value)
define <8 x i32> @src_phsub_across_halves(<8 x i32> noundef %a, <8 x i32> noundef %b) {
  %r = call <8 x i32> @llvm.x86.avx2.phsub.d(<8 x i32> %a, <8 x i32> %b)
  ret <8 x i32> %r
}

define <8 x i32> @tgt_phsub_across_halves(<8 x i32> noundef %a, <8 x i32> noundef %b) {
  %even = shufflevector <8 x i32> %a, <8 x i32> %b, <8 x i32> <i32 0, i32 2, i32 4, i32 6, i32 8, i32 10, i32 12, i32 14>
  %odd = shufflevector <8 x i32> %a, <8 x i32> %b, <8 x i32> <i32 1, i32 3, i32 5, i32 7, i32 9, i32 11, i32 13, i32 15>
  %r = sub <8 x i32> %even, %odd
  ret <8 x i32> %r
}

; Each pair saturates as signed.
; expect: proved
define <8 x i16> @src_phsubsw(<8 x i16> noundef %a, <8 x i16> noundef %b) {
  %r = call <8 x i16> @llvm.x86.ssse3.phsub.sw.128(<8 x i16> %a, <8 x i16> %b)
  ret <8 x i16> %r
}

define <8 x i16> @tgt_phsubsw(<8 x i16> noundef %a, <8 x i16> noundef %b) {
  %even = shufflevector <8 x i16> %a, <8 x i16> %b, <8 x i32> <i32 0, i32 2, i32 4, i32 6, i32 8, i32 10, i32 12, i32 14>
  %odd = shufflevector <8 x i16> %a, <8 x i16> %b, <8 x i32> <i32 1, i32 3, i32 5, i32 7, i32 9, i32 11, i32 13, i32 15>
  %r = call <8 x i16> @llvm.ssub.sat.v8i16(<8 x i16> %even, <8 x i16> %odd)
  ret <8 x i16> %r
}

; It does not wrap.
; expect: refuted (value)
define <8 x i16> @src_phsubsw_wrapping(<8 x i16> noundef %a, <8 x i16> noundef %b) {
  %r = call <8 x i16> @llvm.x86.ssse3.phsub.sw.128(<8 x i16> %a, <8 x i16> %b)
  ret <8 x i16> %r
}

define <8 x i16> @tgt_phsubsw_wrapping(<8 x i16> noundef %a, <8 x i16> noundef %b) {
  %even = shufflevector <8 x i16> %a, <8 x i16> %b, <8 x i32> <i32 0, i32 2, i32 4, i32 6, i32 8, i32 10, i32 12, i32 14>
  %odd = shufflevector <8 x i16> %a, <8 x i16> %b, <8 x i32> <i32 1, i32 3, i32 5, i32 7, i32 9, i32 11, i32 13, i32 15>
  %r = sub <8 x i16> %even, %odd
  ret <8 x i16> %r
}

; Signed products are summed in pairs; only the last wraps.
; expect: proved
define <4 x i32> @src_pmaddwd() {
  %r = call <4 x i32> @llvm.x86.sse2.pmadd.wd(<8 x i16> <i16 1, i16 2, i16 -3, i16 4, i16 300, i16 300, i16 -32768, i16 -32768>, <8 x i16> <i16 10, i16 100, i16 5, i16 -6, i16 300, i16 1, i16 -32768, i16 -32768>)
  ret <4 x i32> %r
}

define <4 x i32> @tgt_pmaddwd() {
  ret <4 x i32> <i32 210, i32 -39, i32 90300, i32 -2147483648>
}

; It does not saturate.
; expect: refuted (value)
define <4 x i32> @src_pmaddwd_saturated() {
  %r = call <4 x i32> @llvm.x86.sse2.pmadd.wd(<8 x i16> splat (i16 -32768), <8 x i16> splat (i16 -32768))
  ret <4 x i32> %r
}

define <4 x i32> @tgt_pmaddwd_saturated() {
  ret <4 x i32> splat (i32 2147483647)
}

; Unsigned bytes times signed ones, summed with saturation.
; expect: proved
define <8 x i16> @src_pmaddubsw() {
  %r = call <8 x i16> @llvm.x86.ssse3.pmadd.ub.sw.128(<16 x i8> <i8 -1, i8 -1, i8 -1, i8 -1, i8 1, i8 2, i8 -128, i8 0, i8 0, i8 0, i8 0, i8 0, i8 0, i8 0, i8 0, i8 0>, <16 x i8> <i8 127, i8 127, i8 -128, i8 -128, i8 3, i8 -4, i8 1, i8 9, i8 0, i8 0, i8 0, i8 0, i8 0, i8 0, i8 0, i8 0>)
  ret <8 x i16> %r
}

define <8 x i16> @tgt_pmaddubsw() {
  ret <8 x i16> <i16 32767, i16 -32768, i16 -5, i16 128, i16 0, i16 0, i16 0, i16 0>
}

; Only the second operand is signed.
; expect: refuted (value)
define <8 x i16> @src_pmaddubsw_swapped(<16 x i8> noundef %a, <16 x i8> noundef %b) {
  %r = call <8 x i16> @llvm.x86.ssse3.pmadd.ub.sw.128(<16 x i8> %a, <16 x i8> %b)
  ret <8 x i16> %r
}

define <8 x i16> @tgt_pmaddubsw_swapped(<16 x i8> noundef %a, <16 x i8> noundef %b) {
  %r = call <8 x i16> @llvm.x86.ssse3.pmadd.ub.sw.128(<16 x i8> %b, <16 x i8> %a)
  ret <8 x i16> %r
}

; Each eight bytes give the sum of their distances.
; expect: proved
define <2 x i64> @src_psadbw() {
  %r = call <2 x i64> @llvm.x86.sse2.psad.bw(<16 x i8> <i8 1, i8 2, i8 3, i8 4, i8 5, i8 6, i8 7, i8 8, i8 -1, i8 -1, i8 -1, i8 -1, i8 -1, i8 -1, i8 -1, i8 -1>, <16 x i8> <i8 8, i8 7, i8 6, i8 5, i8 4, i8 3, i8 2, i8 1, i8 0, i8 0, i8 0, i8 0, i8 0, i8 0, i8 0, i8 0>)
  ret <2 x i64> %r
}

define <2 x i64> @tgt_psadbw() {
  ret <2 x i64> <i64 32, i64 2040>
}

; The bytes are unsigned.
; expect: refuted (value)
define <2 x i64> @src_psadbw_signed() {
  %r = call <2 x i64> @llvm.x86.sse2.psad.bw(<16 x i8> splat (i8 -1), <16 x i8> zeroinitializer)
  ret <2 x i64> %r
}

define <2 x i64> @tgt_psadbw_signed() {
  ret <2 x i64> splat (i64 8)
}
