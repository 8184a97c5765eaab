; nnan, ninf, nsz and nofpclass.

; With no NaN, a number less itself is 0.
; expect: proved
define half @src_nnan_difference(half noundef %x) {
  %r = fsub nnan half %x, %x
  ret half %r
}

define half @tgt_nnan_difference(half noundef %x) {
  ret half 0.0
}

; The sum may be a NaN.
; expect: refuted (poison)
define half @src_adds_nnan(half noundef %x, half noundef %y) {
  %r = fadd half %x, %y
  ret half %r
}

define half @tgt_adds_nnan(half noundef %x, half noundef %y) {
  %r = fadd nnan half %x, %y
  ret half %r
}

; A NaN operand is poison though the result would be a number.
; expect: proved
define half @src_nnan_operand() {
  %r = call nnan half @llvm.minnum.f16(half 0xH7E00, half 1.0)
  ret half %r
}

define half @tgt_nnan_operand() {
  ret half poison
}

; The operands are ordered.
; expect: proved
define i1 @src_nnan_fcmp(half noundef %x, half noundef %y) {
  %r = fcmp nnan ord half %x, %y
  ret i1 %r
}

define i1 @tgt_nnan_fcmp(half noundef %x, half noundef %y) {
  ret i1 true
}

; The arm that is not chosen does not matter.
; expect: refuted (poison)
define half @src_nnan_select_unchosen() {
  %r = select nnan i1 true, half 1.0, half 0xH7E00
  ret half %r
}

define half @tgt_nnan_select_unchosen() {
  ret half poison
}

; x may be a NaN.
; expect: refuted (poison)
define half @src_nnan_phi(half noundef %x) {
entry:
  br label %next
next:
  %r = phi half [ %x, %entry ]
  ret half %r
}

define half @tgt_nnan_phi(half noundef %x) {
entry:
  br label %next
next:
  %r = phi nnan half [ %x, %entry ]
  ret half %r
}

; An infinite operand is poison.
; expect: proved
define half @src_ninf_operand() {
  %r = fdiv ninf half 1.0, 0xH7C00
  ret half %r
}

define half @tgt_ninf_operand() {
  ret half poison
}

; An infinite result is poison.
; expect: proved
define half @src_ninf_result() {
  %r = fmul ninf half 256.0, 256.0
  ret half %r
}

define half @tgt_ninf_result() {
  ret half poison
}

; The product may overflow.
; expect: refuted (poison)
define half @src_adds_ninf(half noundef %x) {
  %r = fmul half %x, 2.0
  ret half %r
}

define half @tgt_adds_ninf(half noundef %x) {
  %r = fmul ninf half %x, 2.0
  ret half %r
}

; The sign of the zero does not matter.
; expect: proved
define half @src_nsz_sum(half noundef %x) {
  %r = fadd nsz half %x, 0.0
  ret half %r
}

define half @tgt_nsz_sum(half noundef %x) {
  ret half %x
}

; Only after may give either zero.
; expect: refuted (value)
define half @src_adds_nsz(half noundef %x) {
  %r = fneg half %x
  ret half %r
}

define half @tgt_adds_nsz(half noundef %x) {
  %r = fneg nsz half %x
  ret half %r
}

; -0 is not poison.
; expect: refuted (poison)
define half @src_nsz_not_poison() {
  %r = fneg nsz half 0.0
  ret half %r
}

define half @tgt_nsz_not_poison() {
  ret half poison
}

; A NaN argument is poison.
; expect: proved
define i1 @src_nofpclass_argument(half nofpclass(nan) %x) {
  %r = fcmp uno half %x, 0.0
  ret i1 %r
}

define i1 @tgt_nofpclass_argument(half nofpclass(nan) %x) {
  ret i1 false
}

; +0 is still allowed.
; expect: refuted (value)
define i1 @src_nofpclass_other_zero(half noundef nofpclass(nzero) %x) {
  %r = fcmp oeq half %x, 0.0
  ret i1 %r
}

define i1 @tgt_nofpclass_other_zero(half noundef nofpclass(nzero) %x) {
  ret i1 false
}

; A magnitude is never negative.
; expect: proved
define half @src_nofpclass_result(half noundef %x) {
  %r = call half @llvm.fabs.f16(half %x)
  ret half %r
}

define nofpclass(ninf nnorm nsub nzero) half @tgt_nofpclass_result(half noundef %x) {
  %r = call half @llvm.fabs.f16(half %x)
  ret half %r
}

; x may be infinite.
; expect: refuted (poison)
define half @src_adds_nofpclass(half noundef %x) {
  ret half %x
}

define nofpclass(inf) half @tgt_adds_nofpclass(half noundef %x) {
  ret half %x
}
