; The values agree, but after leaves later passes more freedom than before.

declare void @use(half)

; The returned sum had no reassoc.
; expect: unknown (fast-math)
define half @src_cse_keeps_reassoc(half noundef %x, half noundef %y) {
  %a = fadd reassoc half %x, %y
  call void @use(half %a)
  %r = fadd half %x, %y
  ret half %r
}

define half @tgt_cse_keeps_reassoc(half noundef %x, half noundef %y) {
  %a = fadd reassoc half %x, %y
  call void @use(half %a)
  ret half %a
}

; Only a dead sum had reassoc.
; expect: unknown (fast-math)
define half @src_takes_flag_of_dead_sum(half noundef %x, half noundef %y, half noundef %z) {
  %a = fadd half %x, %y
  %d = fadd reassoc half %x, %y
  %r = fadd reassoc half %a, %z
  ret half %r
}

define half @tgt_takes_flag_of_dead_sum(half noundef %x, half noundef %y, half noundef %z) {
  %a = fadd reassoc half %x, %y
  %r = fadd reassoc half %a, %z
  ret half %r
}

; The fence forbids reassociation across it.
; expect: unknown (fast-math)
define half @src_drops_fence(half noundef %x, half noundef %y, half noundef %z) {
  %a = fadd reassoc half %x, %y
  %b = call half @llvm.arithmetic.fence.f16(half %a)
  %r = fadd reassoc half %b, %z
  ret half %r
}

define half @tgt_drops_fence(half noundef %x, half noundef %y, half noundef %z) {
  %a = fadd reassoc half %x, %y
  %r = fadd reassoc half %a, %z
  ret half %r
}
