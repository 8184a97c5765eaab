; Operations that touch only the sign bit.

; It flips the top bit, of a NaN too.
; expect: proved
define half @src_fneg_flips(half noundef %x) {
  %r = fneg half %x
  ret half %r
}

define half @tgt_fneg_flips(half noundef %x) {
  %b = bitcast half %x to i16
  %m = xor i16 %b, -32768
  %r = bitcast i16 %m to half
  ret half %r
}

; A difference may give a NaN either sign.
; expect: refuted (value)
define half @src_fneg_as_fsub(half noundef %x) {
  %r = fneg half %x
  ret half %r
}

define half @tgt_fneg_as_fsub(half noundef %x) {
  %r = fsub half -0.0, %x
  ret half %r
}

; It clears the top bit.
; expect: proved
define half @src_fabs_clears(half noundef %x) {
  %r = call half @llvm.fabs.f16(half %x)
  ret half %r
}

define half @tgt_fabs_clears(half noundef %x) {
  %b = bitcast half %x to i16
  %m = and i16 %b, 32767
  %r = bitcast i16 %m to half
  ret half %r
}

; -0 is not below 0.
; expect: refuted (value)
define half @src_fabs_as_select(half noundef %x) {
  %r = call half @llvm.fabs.f16(half %x)
  ret half %r
}

define half @tgt_fabs_as_select(half noundef %x) {
  %c = fcmp olt half %x, 0.0
  %n = fneg half %x
  %r = select i1 %c, half %n, half %x
  ret half %r
}

; A negative second operand sets the top bit.
; expect: proved
define half @src_copysign_sets(half noundef %x) {
  %r = call half @llvm.copysign.f16(half %x, half -2.0)
  ret half %r
}

define half @tgt_copysign_sets(half noundef %x) {
  %b = bitcast half %x to i16
  %m = or i16 %b, -32768
  %r = bitcast i16 %m to half
  ret half %r
}

; The magnitude comes from the first operand.
; expect: refuted (value)
define half @src_copysign_swapped(half noundef %x, half noundef %y) {
  %r = call half @llvm.copysign.f16(half %x, half %y)
  ret half %r
}

define half @tgt_copysign_swapped(half noundef %x, half noundef %y) {
  %r = call half @llvm.copysign.f16(half %y, half %x)
  ret half %r
}

; The fence gives its operand.
; expect: proved
define half @src_fence_keeps(half noundef %x) {
  %r = call half @llvm.arithmetic.fence.f16(half %x)
  ret half %r
}

define half @tgt_fence_keeps(half noundef %x) {
  ret half %x
}

; The fence leaves a NaN as it is.
; expect: refuted (value)
define half @src_fence_as_product(half noundef %x) {
  %r = call half @llvm.arithmetic.fence.f16(half %x)
  ret half %r
}

define half @tgt_fence_as_product(half noundef %x) {
  %r = fmul half %x, 1.0
  ret half %r
}
