; The other byte is untouched.
; expect: proved
define i8 @src_poison_stays_in_its_byte() {
  %a = alloca i16
  store <2 x i8> <i8 4, i8 poison>, ptr %a
  %v = load i8, ptr %a
  ret i8 %v
}
define i8 @tgt_poison_stays_in_its_byte() {
  ret i8 4
}

; One poison byte spoils the whole integer.
; expect: refuted (poison)
define i8 @src_widens_load(ptr align 2 dereferenceable(2) %p) {
  %v = load i8, ptr %p
  ret i8 %v
}
define i8 @tgt_widens_load(ptr align 2 dereferenceable(2) %p) {
  %w = load i16, ptr %p
  %v = trunc i16 %w to i8
  ret i8 %v
}

; Lanes are poison one by one.
; expect: proved
define i8 @src_widens_load_to_vector(ptr align 2 dereferenceable(2) %p) {
  %v = load i8, ptr %p
  ret i8 %v
}
define i8 @tgt_widens_load_to_vector(ptr align 2 dereferenceable(2) %p) {
  %w = load <2 x i8>, ptr %p
  %v = extractelement <2 x i8> %w, i32 0
  ret i8 %v
}

; The high byte is unwritten, so it may be 0.
; expect: proved
define i16 @src_undef_stays_in_its_byte() {
  %a = alloca i16
  store i8 4, ptr %a
  %v = load i16, ptr %a
  ret i16 %v
}
define i16 @tgt_undef_stays_in_its_byte() {
  ret i16 4
}

; The low byte is certainly 4.
; expect: refuted
define i16 @src_undef_spreads() {
  %a = alloca i16
  store i8 4, ptr %a
  %v = load i16, ptr %a
  ret i16 %v
}
define i16 @tgt_undef_spreads() {
  ret i16 undef
}

; Whatever was there refines poison.
; expect: proved
define void @src_drops_poison_store(ptr %p) {
  store i8 poison, ptr %p
  ret void
}
define void @tgt_drops_poison_store(ptr %p) {
  ret void
}

; What was there may be poison.
; expect: refuted (memory)
define void @src_drops_undef_store(ptr %p) {
  store i8 undef, ptr %p
  ret void
}
define void @tgt_drops_undef_store(ptr %p) {
  ret void
}

; The byte gets what it had.
; expect: proved
define void @src_drops_write_back(ptr %p) {
  %v = load i8, ptr %p
  store i8 %v, ptr %p
  ret void
}
define void @tgt_drops_write_back(ptr %p) {
  ret void
}

; The object may be read-only.
; expect: refuted (ub)
define void @src_adds_write_back(ptr %p) {
  %v = load i8, ptr %p
  ret void
}
define void @tgt_adds_write_back(ptr %p) {
  %v = load i8, ptr %p
  store i8 %v, ptr %p
  ret void
}

; A stored pointer keeps its object.
; expect: proved
define void @src_pointer_through_slot(ptr %p) {
  %s = alloca ptr
  store ptr %p, ptr %s
  %q = load ptr, ptr %s
  store i8 1, ptr %q
  ret void
}
define void @tgt_pointer_through_slot(ptr %p) {
  store i8 1, ptr %p
  ret void
}

; The caller finds another pointer there.
; expect: refuted (memory)
define void @src_stores_other_pointer(ptr %s, ptr noundef %p, ptr noundef %q) {
  store ptr %p, ptr %s
  ret void
}
define void @tgt_stores_other_pointer(ptr %s, ptr noundef %p, ptr noundef %q) {
  store ptr %q, ptr %s
  ret void
}

; A weaker claim is always safe.
; expect: proved
define i32 @src_lowers_alignment(ptr %p) {
  %v = load i32, ptr %p, align 4
  ret i32 %v
}
define i32 @tgt_lowers_alignment(ptr %p) {
  %v = load i32, ptr %p, align 1
  ret i32 %v
}

; The address may be odd.
; expect: refuted (ub)
define i32 @src_raises_alignment(ptr %p) {
  %v = load i32, ptr %p, align 1
  ret i32 %v
}
define i32 @tgt_raises_alignment(ptr %p) {
  %v = load i32, ptr %p, align 4
  ret i32 %v
}

; The local is aligned that well.
; expect: proved
define i32 @src_alignment_from_local() {
  %a = alloca i32, align 16
  store i32 1, ptr %a, align 1
  %v = load i32, ptr %a
  ret i32 %v
}
define i32 @tgt_alignment_from_local() {
  %a = alloca i32, align 16
  store i32 1, ptr %a, align 16
  %v = load i32, ptr %a
  ret i32 %v
}
