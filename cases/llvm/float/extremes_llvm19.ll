; LLVM 19 does not order the zeros in minnum and maxnum.

; arguments: --llvm-version 19

; Either zero will do.
; expect: proved
define half @src_minnum_zeros() {
  %r = call half @llvm.minnum.f16(half 0.0, half -0.0)
  ret half %r
}

define half @tgt_minnum_zeros() {
  ret half 0.0
}

; minimum does order them.
; expect: refuted (value)
define half @src_minimum_zeros() {
  %r = call half @llvm.minimum.f16(half 0.0, half -0.0)
  ret half %r
}

define half @tgt_minimum_zeros() {
  ret half 0.0
}
