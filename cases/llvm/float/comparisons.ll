; Comparisons and classes.

; The lanes are less, equal, greater and unordered.
; expect: proved
define <4 x i1> @src_fcmp_false() {
  %r = fcmp false <4 x half> <half -2.0, half -0.0, half 2.0, half 0xH7E00>, <half -1.0, half 0.0, half 1.0, half 1.0>
  ret <4 x i1> %r
}

define <4 x i1> @tgt_fcmp_false() {
  ret <4 x i1> <i1 false, i1 false, i1 false, i1 false>
}

; The lanes are less, equal, greater and unordered.
; expect: proved
define <4 x i1> @src_fcmp_oeq() {
  %r = fcmp oeq <4 x half> <half -2.0, half -0.0, half 2.0, half 0xH7E00>, <half -1.0, half 0.0, half 1.0, half 1.0>
  ret <4 x i1> %r
}

define <4 x i1> @tgt_fcmp_oeq() {
  ret <4 x i1> <i1 false, i1 true, i1 false, i1 false>
}

; The lanes are less, equal, greater and unordered.
; expect: proved
define <4 x i1> @src_fcmp_ogt() {
  %r = fcmp ogt <4 x half> <half -2.0, half -0.0, half 2.0, half 0xH7E00>, <half -1.0, half 0.0, half 1.0, half 1.0>
  ret <4 x i1> %r
}

define <4 x i1> @tgt_fcmp_ogt() {
  ret <4 x i1> <i1 false, i1 false, i1 true, i1 false>
}

; The lanes are less, equal, greater and unordered.
; expect: proved
define <4 x i1> @src_fcmp_oge() {
  %r = fcmp oge <4 x half> <half -2.0, half -0.0, half 2.0, half 0xH7E00>, <half -1.0, half 0.0, half 1.0, half 1.0>
  ret <4 x i1> %r
}

define <4 x i1> @tgt_fcmp_oge() {
  ret <4 x i1> <i1 false, i1 true, i1 true, i1 false>
}

; The lanes are less, equal, greater and unordered.
; expect: proved
define <4 x i1> @src_fcmp_olt() {
  %r = fcmp olt <4 x half> <half -2.0, half -0.0, half 2.0, half 0xH7E00>, <half -1.0, half 0.0, half 1.0, half 1.0>
  ret <4 x i1> %r
}

define <4 x i1> @tgt_fcmp_olt() {
  ret <4 x i1> <i1 true, i1 false, i1 false, i1 false>
}

; The lanes are less, equal, greater and unordered.
; expect: proved
define <4 x i1> @src_fcmp_ole() {
  %r = fcmp ole <4 x half> <half -2.0, half -0.0, half 2.0, half 0xH7E00>, <half -1.0, half 0.0, half 1.0, half 1.0>
  ret <4 x i1> %r
}

define <4 x i1> @tgt_fcmp_ole() {
  ret <4 x i1> <i1 true, i1 true, i1 false, i1 false>
}

; The lanes are less, equal, greater and unordered.
; expect: proved
define <4 x i1> @src_fcmp_one() {
  %r = fcmp one <4 x half> <half -2.0, half -0.0, half 2.0, half 0xH7E00>, <half -1.0, half 0.0, half 1.0, half 1.0>
  ret <4 x i1> %r
}

define <4 x i1> @tgt_fcmp_one() {
  ret <4 x i1> <i1 true, i1 false, i1 true, i1 false>
}

; The lanes are less, equal, greater and unordered.
; expect: proved
define <4 x i1> @src_fcmp_ord() {
  %r = fcmp ord <4 x half> <half -2.0, half -0.0, half 2.0, half 0xH7E00>, <half -1.0, half 0.0, half 1.0, half 1.0>
  ret <4 x i1> %r
}

define <4 x i1> @tgt_fcmp_ord() {
  ret <4 x i1> <i1 true, i1 true, i1 true, i1 false>
}

; The lanes are less, equal, greater and unordered.
; expect: proved
define <4 x i1> @src_fcmp_ueq() {
  %r = fcmp ueq <4 x half> <half -2.0, half -0.0, half 2.0, half 0xH7E00>, <half -1.0, half 0.0, half 1.0, half 1.0>
  ret <4 x i1> %r
}

define <4 x i1> @tgt_fcmp_ueq() {
  ret <4 x i1> <i1 false, i1 true, i1 false, i1 true>
}

; The lanes are less, equal, greater and unordered.
; expect: proved
define <4 x i1> @src_fcmp_ugt() {
  %r = fcmp ugt <4 x half> <half -2.0, half -0.0, half 2.0, half 0xH7E00>, <half -1.0, half 0.0, half 1.0, half 1.0>
  ret <4 x i1> %r
}

define <4 x i1> @tgt_fcmp_ugt() {
  ret <4 x i1> <i1 false, i1 false, i1 true, i1 true>
}

; The lanes are less, equal, greater and unordered.
; expect: proved
define <4 x i1> @src_fcmp_uge() {
  %r = fcmp uge <4 x half> <half -2.0, half -0.0, half 2.0, half 0xH7E00>, <half -1.0, half 0.0, half 1.0, half 1.0>
  ret <4 x i1> %r
}

define <4 x i1> @tgt_fcmp_uge() {
  ret <4 x i1> <i1 false, i1 true, i1 true, i1 true>
}

; The lanes are less, equal, greater and unordered.
; expect: proved
define <4 x i1> @src_fcmp_ult() {
  %r = fcmp ult <4 x half> <half -2.0, half -0.0, half 2.0, half 0xH7E00>, <half -1.0, half 0.0, half 1.0, half 1.0>
  ret <4 x i1> %r
}

define <4 x i1> @tgt_fcmp_ult() {
  ret <4 x i1> <i1 true, i1 false, i1 false, i1 true>
}

; The lanes are less, equal, greater and unordered.
; expect: proved
define <4 x i1> @src_fcmp_ule() {
  %r = fcmp ule <4 x half> <half -2.0, half -0.0, half 2.0, half 0xH7E00>, <half -1.0, half 0.0, half 1.0, half 1.0>
  ret <4 x i1> %r
}

define <4 x i1> @tgt_fcmp_ule() {
  ret <4 x i1> <i1 true, i1 true, i1 false, i1 true>
}

; The lanes are less, equal, greater and unordered.
; expect: proved
define <4 x i1> @src_fcmp_une() {
  %r = fcmp une <4 x half> <half -2.0, half -0.0, half 2.0, half 0xH7E00>, <half -1.0, half 0.0, half 1.0, half 1.0>
  ret <4 x i1> %r
}

define <4 x i1> @tgt_fcmp_une() {
  ret <4 x i1> <i1 true, i1 false, i1 true, i1 true>
}

; The lanes are less, equal, greater and unordered.
; expect: proved
define <4 x i1> @src_fcmp_uno() {
  %r = fcmp uno <4 x half> <half -2.0, half -0.0, half 2.0, half 0xH7E00>, <half -1.0, half 0.0, half 1.0, half 1.0>
  ret <4 x i1> %r
}

define <4 x i1> @tgt_fcmp_uno() {
  ret <4 x i1> <i1 false, i1 false, i1 false, i1 true>
}

; The lanes are less, equal, greater and unordered.
; expect: proved
define <4 x i1> @src_fcmp_true() {
  %r = fcmp true <4 x half> <half -2.0, half -0.0, half 2.0, half 0xH7E00>, <half -1.0, half 0.0, half 1.0, half 1.0>
  ret <4 x i1> %r
}

define <4 x i1> @tgt_fcmp_true() {
  ret <4 x i1> <i1 true, i1 true, i1 true, i1 true>
}

; A NaN is not equal to itself.
; expect: refuted (value)
define i1 @src_fcmp_itself(half noundef %x) {
  %r = fcmp oeq half %x, %x
  ret i1 %r
}

define i1 @tgt_fcmp_itself(half noundef %x) {
  ret i1 true
}

; The two zeros are equal.
; expect: refuted (value)
define i1 @src_fcmp_as_bits(half noundef %x) {
  %r = fcmp oeq half %x, 0.0
  ret i1 %r
}

define i1 @tgt_fcmp_as_bits(half noundef %x) {
  %b = bitcast half %x to i16
  %r = icmp eq i16 %b, 0
  ret i1 %r
}

; The encoding of -infinity.
; expect: proved
define i1 @src_class_negative_infinity(half noundef %x) {
  %r = call i1 @llvm.is.fpclass.f16(half %x, i32 4)
  ret i1 %r
}

define i1 @tgt_class_negative_infinity(half noundef %x) {
  %b = bitcast half %x to i16
  %r = icmp eq i16 %b, u0xFC00
  ret i1 %r
}

; The encoding of negative normals.
; expect: proved
define i1 @src_class_negative_normal(half noundef %x) {
  %r = call i1 @llvm.is.fpclass.f16(half %x, i32 8)
  ret i1 %r
}

define i1 @tgt_class_negative_normal(half noundef %x) {
  %b = bitcast half %x to i16
  %d = sub i16 %b, u0x8400
  %r = icmp ult i16 %d, 30720
  ret i1 %r
}

; The encoding of negative subnormals.
; expect: proved
define i1 @src_class_negative_subnormal(half noundef %x) {
  %r = call i1 @llvm.is.fpclass.f16(half %x, i32 16)
  ret i1 %r
}

define i1 @tgt_class_negative_subnormal(half noundef %x) {
  %b = bitcast half %x to i16
  %d = sub i16 %b, u0x8001
  %r = icmp ult i16 %d, 1023
  ret i1 %r
}

; The encoding of -0.
; expect: proved
define i1 @src_class_negative_zero(half noundef %x) {
  %r = call i1 @llvm.is.fpclass.f16(half %x, i32 32)
  ret i1 %r
}

define i1 @tgt_class_negative_zero(half noundef %x) {
  %b = bitcast half %x to i16
  %r = icmp eq i16 %b, u0x8000
  ret i1 %r
}

; The encoding of +0.
; expect: proved
define i1 @src_class_positive_zero(half noundef %x) {
  %r = call i1 @llvm.is.fpclass.f16(half %x, i32 64)
  ret i1 %r
}

define i1 @tgt_class_positive_zero(half noundef %x) {
  %b = bitcast half %x to i16
  %r = icmp eq i16 %b, u0x0000
  ret i1 %r
}

; The encoding of positive subnormals.
; expect: proved
define i1 @src_class_positive_subnormal(half noundef %x) {
  %r = call i1 @llvm.is.fpclass.f16(half %x, i32 128)
  ret i1 %r
}

define i1 @tgt_class_positive_subnormal(half noundef %x) {
  %b = bitcast half %x to i16
  %d = sub i16 %b, u0x0001
  %r = icmp ult i16 %d, 1023
  ret i1 %r
}

; The encoding of positive normals.
; expect: proved
define i1 @src_class_positive_normal(half noundef %x) {
  %r = call i1 @llvm.is.fpclass.f16(half %x, i32 256)
  ret i1 %r
}

define i1 @tgt_class_positive_normal(half noundef %x) {
  %b = bitcast half %x to i16
  %d = sub i16 %b, u0x0400
  %r = icmp ult i16 %d, 30720
  ret i1 %r
}

; The encoding of +infinity.
; expect: proved
define i1 @src_class_positive_infinity(half noundef %x) {
  %r = call i1 @llvm.is.fpclass.f16(half %x, i32 512)
  ret i1 %r
}

define i1 @tgt_class_positive_infinity(half noundef %x) {
  %b = bitcast half %x to i16
  %r = icmp eq i16 %b, u0x7C00
  ret i1 %r
}

; A quiet NaN has the top bit of its fraction set.
; expect: proved
define i1 @src_class_quiet(half noundef %x) {
  %r = call i1 @llvm.is.fpclass.f16(half %x, i32 2)
  ret i1 %r
}

define i1 @tgt_class_quiet(half noundef %x) {
  %b = bitcast half %x to i16
  %m = and i16 %b, u0x7E00
  %r = icmp eq i16 %m, u0x7E00
  ret i1 %r
}

; Only a NaN is unordered with a number.
; expect: proved
define i1 @src_class_nan(half noundef %x) {
  %r = call i1 @llvm.is.fpclass.f16(half %x, i32 3)
  ret i1 %r
}

define i1 @tgt_class_nan(half noundef %x) {
  %r = fcmp uno half %x, 0.0
  ret i1 %r
}

; A quiet NaN is unordered too.
; expect: refuted (value)
define i1 @src_class_signalling(half noundef %x) {
  %r = call i1 @llvm.is.fpclass.f16(half %x, i32 1)
  ret i1 %r
}

define i1 @tgt_class_signalling(half noundef %x) {
  %r = fcmp uno half %x, 0.0
  ret i1 %r
}
