; Flags on a call of an unknown function are not modelled, so a mismatch is not confirmed.

declare half @f(half)
declare half @k(half)

; nnan makes the result poison, but the callee still gets the NaN.
; expect: unknown (`nnan` on a call)
define half @src_nnan_call_argument() {
  %r = call nnan half @f(half 0xH7E00)
  ret half %r
}

define half @tgt_nnan_call_argument() {
  %r = call nnan half @f(half 1.0)
  ret half %r
}

; The callee gets the zero as it is.
; expect: unknown (`nsz` on a call)
define half @src_nsz_call_argument() {
  %r = call nsz half @k(half 0.0)
  ret half %r
}

define half @tgt_nsz_call_argument() {
  %r = call nsz half @k(half -0.0)
  ret half %r
}

; A NaN argument makes the result poison.
; expect: unknown (`nnan` on a call)
define half @src_nnan_call_result() {
  %r = call nnan half @f(half 0xH7E00)
  ret half %r
}

define half @tgt_nnan_call_result() {
  %a = call nnan half @f(half 0xH7E00)
  ret half poison
}
