; reassoc, contract, arcp and afn excuse a mismatch but prove nothing.

; The sums may be regrouped.
; expect: unknown (fast-math)
define half @src_reassoc(half noundef %x, half noundef %y, half noundef %z) {
  %a = fadd reassoc half %x, %y
  %r = fadd reassoc half %a, %z
  ret half %r
}

define half @tgt_reassoc(half noundef %x, half noundef %y, half noundef %z) {
  %a = fadd reassoc half %y, %z
  %r = fadd reassoc half %x, %a
  ret half %r
}

; The product may be fused.
; expect: unknown (fast-math)
define half @src_contract(half noundef %x, half noundef %y, half noundef %z) {
  %a = fmul contract half %x, %y
  %r = fadd contract half %a, %z
  ret half %r
}

define half @tgt_contract(half noundef %x, half noundef %y, half noundef %z) {
  %r = call contract half @llvm.fma.f16(half %x, half %y, half %z)
  ret half %r
}

; The reciprocal may be used.
; expect: unknown (fast-math)
define half @src_arcp(half noundef %x) {
  %r = fdiv arcp half %x, 3.0
  ret half %r
}

define half @tgt_arcp(half noundef %x) {
  %r = fmul arcp half %x, 0xH3555
  ret half %r
}

; The root may be approximate.
; expect: unknown (fast-math)
define half @src_afn() {
  %r = call afn half @llvm.sqrt.f16(half 2.0)
  ret half %r
}

define half @tgt_afn() {
  ret half 0xH3DA9
}

; fast includes arcp.
; expect: proved
define half @src_fast(half noundef %x) {
  %r = fdiv fast half %x, 3.0
  ret half %r
}

define half @tgt_fast(half noundef %x) {
  %r = fmul fast half %x, 0xH3555
  ret half %r
}

; After may not give itself a flag.
; expect: unknown (fast-math)
define half @src_adds_reassoc(half noundef %x, half noundef %y) {
  %r = fadd half %x, %y
  ret half %r
}

define half @tgt_adds_reassoc(half noundef %x, half noundef %y) {
  %r = fadd reassoc half %x, %y
  ret half %r
}

; The exact result is always allowed.
; expect: proved
define half @src_drops_flags(half noundef %x, half noundef %y) {
  %r = fdiv reassoc contract arcp afn half %x, %y
  ret half %r
}

define half @tgt_drops_flags(half noundef %x, half noundef %y) {
  %r = fdiv half %x, %y
  ret half %r
}

; An exact rewrite needs no excuse.
; expect: proved
define half @src_keeps_flags(half noundef %x, half noundef %y) {
  %r = fmul reassoc half %x, %y
  ret half %r
}

define half @tgt_keeps_flags(half noundef %x, half noundef %y) {
  %r = fmul reassoc half %y, %x
  ret half %r
}
