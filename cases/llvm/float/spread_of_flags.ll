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

; Only an operation that stays as it is has `arcp`.
; expect: unknown (fast-math flags)
define half @src_borrows_from_a_bystander(half noundef %x, half noundef %y, i1 noundef %k, ptr %p) {
  %u = fdiv arcp half %y, %y
  store half %u, ptr %p
  %a = fdiv half %x, 3.0
  %b = fdiv half %y, 3.0
  %r = select i1 %k, half %a, half %b
  ret half %r
}
define half @tgt_borrows_from_a_bystander(half noundef %x, half noundef %y, i1 noundef %k, ptr %p) {
  %u = fdiv arcp half %y, %y
  store half %u, ptr %p
  %s = select i1 %k, half %x, half %y
  %r = fdiv arcp half %s, 3.0
  ret half %r
}

; Both of the operations that it replaces have it.
; expect: proved
define half @src_inherits_beside_a_bystander(half noundef %x, half noundef %y, i1 noundef %k, ptr %p) {
  %u = fdiv half %y, %y
  store half %u, ptr %p
  %a = fdiv arcp half %x, 3.0
  %b = fdiv arcp half %y, 3.0
  %r = select i1 %k, half %a, half %b
  ret half %r
}
define half @tgt_inherits_beside_a_bystander(half noundef %x, half noundef %y, i1 noundef %k, ptr %p) {
  %u = fdiv half %y, %y
  store half %u, ptr %p
  %s = select i1 %k, half %x, half %y
  %r = fdiv arcp half %s, 3.0
  ret half %r
}
