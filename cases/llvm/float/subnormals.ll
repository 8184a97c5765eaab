; Half the least normal number may become a zero of its sign.
; expect: proved
define half @src_flushed_result() "denormal-fp-math"="preserve-sign,ieee" {
  %r = fmul half 0xH8400, 0xH3800
  ret half %r
}
define half @tgt_flushed_result() "denormal-fp-math"="preserve-sign,ieee" {
  ret half 0xH8000
}

; It may also stay.
; expect: proved
define half @src_kept_result() "denormal-fp-math"="preserve-sign,ieee" {
  %r = fmul half 0xH8400, 0xH3800
  ret half %r
}
define half @tgt_kept_result() "denormal-fp-math"="preserve-sign,ieee" {
  ret half 0xH8200
}

; This mode does not give that zero.
; expect: unknown (mismatch)
define half @src_wrong_zero() "denormal-fp-math"="positive-zero,ieee" {
  %r = fmul half 0xH8400, 0xH3800
  ret half %r
}
define half @tgt_wrong_zero() "denormal-fp-math"="positive-zero,ieee" {
  ret half 0xH8000
}

; A subnormal operand must count as zero.
; expect: proved
define i1 @src_flushed_operand() "denormal-fp-math"="ieee,preserve-sign" {
  %r = fcmp oeq half 0xH0001, 0xH0000
  ret i1 %r
}
define i1 @tgt_flushed_operand() "denormal-fp-math"="ieee,preserve-sign" {
  ret i1 true
}

; The mode does not excuse a mismatch on normal numbers.
; expect: refuted (value)
define half @src_normal_numbers() "denormal-fp-math"="preserve-sign" {
  %r = fadd half 1.0, 1.0
  ret half %r
}
define half @tgt_normal_numbers() "denormal-fp-math"="preserve-sign" {
  ret half 3.0
}

; The mode is not known.
; expect: unsupported (dynamic)
define half @src_dynamic() "denormal-fp-math"="dynamic" {
  %r = fmul half 0xH8400, 0xH3800
  ret half %r
}
define half @tgt_dynamic() "denormal-fp-math"="dynamic" {
  ret half 0xH8200
}

; The attribute describes the caller.
; expect: unsupported (changing)
define half @src_changed_mode() "denormal-fp-math"="preserve-sign" {
  %r = fmul half 0xH8400, 0xH3800
  ret half %r
}
define half @tgt_changed_mode() "denormal-fp-math"="ieee" {
  ret half 0xH8000
}
