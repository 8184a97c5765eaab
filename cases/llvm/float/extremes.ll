; Minima and maxima.

declare double @fmin(double, double)
declare double @fmax(double, double)

; Against a number other than zero it is a comparison.
; expect: proved
define half @src_minnum_select(half noundef %x) {
  %r = call half @llvm.minnum.f16(half %x, half 1.0)
  ret half %r
}

define half @tgt_minnum_select(half noundef %x) {
  %c = fcmp olt half %x, 1.0
  %r = select i1 %c, half %x, half 1.0
  ret half %r
}

; -0 is below +0.
; expect: refuted (value)
define half @src_minnum_zeros() {
  %r = call half @llvm.minnum.f16(half 0.0, half -0.0)
  ret half %r
}

define half @tgt_minnum_zeros() {
  ret half 0.0
}

; A signalling NaN may give a NaN.
; expect: proved
define half @src_minnum_signalling() {
  %r = call half @llvm.minnum.f16(half 0xH7D00, half 1.0)
  ret half %r
}

define half @tgt_minnum_signalling() {
  ret half 0xH7E00
}

; A NaN wins.
; expect: proved
define half @src_minimum_select(half noundef %x) {
  %r = call half @llvm.minimum.f16(half %x, half 1.0)
  ret half %r
}

define half @tgt_minimum_select(half noundef %x) {
  %c = fcmp ult half %x, 1.0
  %r = select i1 %c, half %x, half 1.0
  ret half %r
}

; The number does not win.
; expect: refuted (value)
define half @src_minimum_nan() {
  %r = call half @llvm.minimum.f16(half 0xH7E00, half 1.0)
  ret half %r
}

define half @tgt_minimum_nan() {
  ret half 1.0
}

; -0 is below +0.
; expect: proved
define half @src_minimumnum_zeros() {
  %r = call half @llvm.minimumnum.f16(half 0.0, half -0.0)
  ret half %r
}

define half @tgt_minimumnum_zeros() {
  ret half -0.0
}

; The number wins even over a signalling NaN.
; expect: refuted (value)
define half @src_minimumnum_signalling() {
  %r = call half @llvm.minimumnum.f16(half 0xH7D00, half 1.0)
  ret half %r
}

define half @tgt_minimumnum_signalling() {
  ret half 0xH7E00
}

; C allows either zero.
; expect: proved
define double @src_c_fmin_zeros() {
  %r = call double @fmin(double 0.0, double -0.0)
  ret double %r
}

define double @tgt_c_fmin_zeros() {
  ret double 0.0
}

; Of two numbers there is one answer.
; expect: proved
define double @src_c_fmin_numbers() {
  %r = call double @fmin(double 1.0, double 2.0)
  ret double %r
}

define double @tgt_c_fmin_numbers() {
  ret double 1.0
}

; The number wins over a quiet NaN.
; expect: refuted (value)
define double @src_c_fmin_nan() {
  %r = call double @fmin(double 0x7FF8000000000000, double 1.0)
  ret double %r
}

define double @tgt_c_fmin_nan() {
  ret double 0x7FF8000000000000
}

; Against a number other than zero it is a comparison.
; expect: proved
define half @src_maxnum_select(half noundef %x) {
  %r = call half @llvm.maxnum.f16(half %x, half 1.0)
  ret half %r
}

define half @tgt_maxnum_select(half noundef %x) {
  %c = fcmp ogt half %x, 1.0
  %r = select i1 %c, half %x, half 1.0
  ret half %r
}

; -0 is below +0.
; expect: refuted (value)
define half @src_maxnum_zeros() {
  %r = call half @llvm.maxnum.f16(half 0.0, half -0.0)
  ret half %r
}

define half @tgt_maxnum_zeros() {
  ret half -0.0
}

; A signalling NaN may give a NaN.
; expect: proved
define half @src_maxnum_signalling() {
  %r = call half @llvm.maxnum.f16(half 0xH7D00, half 1.0)
  ret half %r
}

define half @tgt_maxnum_signalling() {
  ret half 0xH7E00
}

; A NaN wins.
; expect: proved
define half @src_maximum_select(half noundef %x) {
  %r = call half @llvm.maximum.f16(half %x, half 1.0)
  ret half %r
}

define half @tgt_maximum_select(half noundef %x) {
  %c = fcmp ugt half %x, 1.0
  %r = select i1 %c, half %x, half 1.0
  ret half %r
}

; The number does not win.
; expect: refuted (value)
define half @src_maximum_nan() {
  %r = call half @llvm.maximum.f16(half 0xH7E00, half 1.0)
  ret half %r
}

define half @tgt_maximum_nan() {
  ret half 1.0
}

; -0 is below +0.
; expect: proved
define half @src_maximumnum_zeros() {
  %r = call half @llvm.maximumnum.f16(half 0.0, half -0.0)
  ret half %r
}

define half @tgt_maximumnum_zeros() {
  ret half 0.0
}

; The number wins even over a signalling NaN.
; expect: refuted (value)
define half @src_maximumnum_signalling() {
  %r = call half @llvm.maximumnum.f16(half 0xH7D00, half 1.0)
  ret half %r
}

define half @tgt_maximumnum_signalling() {
  ret half 0xH7E00
}

; C allows either zero.
; expect: proved
define double @src_c_fmax_zeros() {
  %r = call double @fmax(double 0.0, double -0.0)
  ret double %r
}

define double @tgt_c_fmax_zeros() {
  ret double -0.0
}

; Of two numbers there is one answer.
; expect: proved
define double @src_c_fmax_numbers() {
  %r = call double @fmax(double 1.0, double 2.0)
  ret double %r
}

define double @tgt_c_fmax_numbers() {
  ret double 2.0
}

; The number wins over a quiet NaN.
; expect: refuted (value)
define double @src_c_fmax_nan() {
  %r = call double @fmax(double 0x7FF8000000000000, double 1.0)
  ret double %r
}

define double @tgt_c_fmax_nan() {
  ret double 0x7FF8000000000000
}
