; The volatile access stays, and the unused plain one goes.
; expect: proved
define void @src_plain_load_after_volatile(ptr %p) {
  %a = load volatile i8, ptr %p
  %b = load i8, ptr %p
  ret void
}
define void @tgt_plain_load_after_volatile(ptr %p) {
  %a = load volatile i8, ptr %p
  ret void
}

; It counts even if its result is unused.
; expect: refuted (events)
define void @src_drops_volatile_load(ptr %p) {
  %v = load volatile i8, ptr %p
  ret void
}
define void @tgt_drops_volatile_load(ptr %p) {
  ret void
}

; Both stores must happen.
; expect: refuted
define void @src_merges_volatile_stores(ptr %p) {
  store volatile i8 1, ptr %p
  store volatile i8 2, ptr %p
  ret void
}
define void @tgt_merges_volatile_stores(ptr %p) {
  store volatile i8 2, ptr %p
  ret void
}

; The same value is added.
; expect: proved
define i8 @src_atomic_operand(ptr %p, i8 noundef %x) {
  %y = mul i8 %x, 2
  %v = atomicrmw add ptr %p, i8 %y seq_cst
  ret i8 %v
}
define i8 @tgt_atomic_operand(ptr %p, i8 noundef %x) {
  %y = shl i8 %x, 1
  %v = atomicrmw add ptr %p, i8 %y seq_cst
  ret i8 %v
}

; Orderings are only compared, so this is not proved.
; expect: refuted
define i8 @src_weakens_ordering(ptr %p, i8 noundef %x) {
  %y = mul i8 %x, 2
  %v = atomicrmw add ptr %p, i8 %y seq_cst
  ret i8 %v
}
define i8 @tgt_weakens_ordering(ptr %p, i8 noundef %x) {
  %y = mul i8 %x, 2
  %v = atomicrmw add ptr %p, i8 %y monotonic
  ret i8 %v
}

; One thread reads back its own store.
; expect: proved
define i8 @src_forwards_unordered(ptr %p) {
  store atomic i8 1, ptr %p unordered, align 1
  %v = load atomic i8, ptr %p unordered, align 1
  ret i8 %v
}
define i8 @tgt_forwards_unordered(ptr %p) {
  store atomic i8 1, ptr %p unordered, align 1
  %v = load atomic i8, ptr %p unordered, align 1
  ret i8 1
}

; Another thread may write in between, so this is not proved.
; expect: refuted
define i8 @src_forwards_over_fence(ptr %p) {
  store i8 1, ptr %p
  fence seq_cst
  %v = load i8, ptr %p
  ret i8 %v
}
define i8 @tgt_forwards_over_fence(ptr %p) {
  store i8 1, ptr %p
  fence seq_cst
  %v = load i8, ptr %p
  ret i8 1
}
