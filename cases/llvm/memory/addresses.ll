declare ptr @llvm.ptrmask.p0.i64(ptr, i64)

; Three elements of four bytes are twelve bytes.
; expect: proved
define ptr @src_index_to_bytes(ptr %p) {
  %q = getelementptr inbounds i32, ptr %p, i64 3
  ret ptr %q
}
define ptr @tgt_index_to_bytes(ptr %p) {
  %q = getelementptr inbounds i8, ptr %p, i64 12
  ret ptr %q
}

; That only removes poison.
; expect: proved
define ptr @src_drops_inbounds(ptr %p, i64 %i) {
  %q = getelementptr inbounds i8, ptr %p, i64 %i
  ret ptr %q
}
define ptr @tgt_drops_inbounds(ptr %p, i64 %i) {
  %q = getelementptr i8, ptr %p, i64 %i
  ret ptr %q
}

; The result may be outside the object.
; expect: refuted (poison)
define ptr @src_adds_inbounds(ptr %p, i64 %i) {
  %q = getelementptr i8, ptr %p, i64 %i
  ret ptr %q
}
define ptr @tgt_adds_inbounds(ptr %p, i64 %i) {
  %q = getelementptr inbounds i8, ptr %p, i64 %i
  ret ptr %q
}

; Not wrapping does not mean staying in the object.
; expect: refuted (poison)
define ptr @src_nusw_to_inbounds(ptr %p) {
  %q = getelementptr nusw i8, ptr %p, i64 8
  ret ptr %q
}
define ptr @tgt_nusw_to_inbounds(ptr %p) {
  %q = getelementptr inbounds i8, ptr %p, i64 8
  ret ptr %q
}

; A positive step without signed wrap has no unsigned wrap.
; expect: proved
define ptr @src_nuw_forwards(ptr %p) {
  %q = getelementptr nusw i8, ptr %p, i64 8
  ret ptr %q
}
define ptr @tgt_nuw_forwards(ptr %p) {
  %q = getelementptr nusw nuw i8, ptr %p, i64 8
  ret ptr %q
}

; As an unsigned number, -8 wraps.
; expect: refuted (poison)
define ptr @src_nuw_backwards(ptr %p) {
  %q = getelementptr nusw i8, ptr %p, i64 -8
  ret ptr %q
}
define ptr @tgt_nuw_backwards(ptr %p) {
  %q = getelementptr nusw nuw i8, ptr %p, i64 -8
  ret ptr %q
}

; A step of zero is in bounds of anything.
; expect: proved
define ptr @src_zero_step_inbounds(ptr %p) {
  ret ptr %p
}
define ptr @tgt_zero_step_inbounds(ptr %p) {
  %q = getelementptr inbounds i8, ptr %p, i64 0
  ret ptr %q
}

; The base cancels.
; expect: proved
define i64 @src_difference(ptr noundef %p, i64 %i) {
  %q = getelementptr i8, ptr %p, i64 %i
  %a = ptrtoint ptr %p to i64
  %b = ptrtoint ptr %q to i64
  %d = sub i64 %b, %a
  ret i64 %d
}
define i64 @tgt_difference(ptr noundef %p, i64 %i) {
  ret i64 %i
}

; The difference is in bytes, not elements.
; expect: refuted (value)
define i64 @src_difference_unscaled(ptr noundef %p, i64 noundef %i) {
  %q = getelementptr i16, ptr %p, i64 %i
  %a = ptrtoint ptr %p to i64
  %b = ptrtoint ptr %q to i64
  %d = sub i64 %b, %a
  ret i64 %d
}
define i64 @tgt_difference_unscaled(ptr noundef %p, i64 noundef %i) {
  ret i64 %i
}

; An aligned address is even.
; expect: proved
define i1 @src_address_of_aligned(ptr align 2 %p) {
  %a = ptrtoaddr ptr %p to i64
  %c = trunc i64 %a to i1
  ret i1 %c
}
define i1 @tgt_address_of_aligned(ptr align 2 %p) {
  ret i1 false
}

; Any other may be odd.
; expect: refuted (value)
define i1 @src_address_of_any(ptr %p) {
  %a = ptrtoaddr ptr %p to i64
  %c = trunc i64 %a to i1
  ret i1 %c
}
define i1 @tgt_address_of_any(ptr %p) {
  ret i1 false
}

; The address survives.
; expect: proved
define i64 @src_integer_round_trip(i64 %x) {
  %p = inttoptr i64 %x to ptr
  %y = ptrtoint ptr %p to i64
  ret i64 %y
}
define i64 @tgt_integer_round_trip(i64 %x) {
  ret i64 %x
}

; inttoptr fills with zeros.
; expect: refuted (value)
define i64 @src_integer_is_not_sign_extended(i32 noundef %x) {
  %p = inttoptr i32 %x to ptr
  %y = ptrtoint ptr %p to i64
  ret i64 %y
}
define i64 @tgt_integer_is_not_sign_extended(i32 noundef %x) {
  %y = sext i32 %x to i64
  ret i64 %y
}

; The bits that it clears are clear.
; expect: proved
define ptr @src_mask_of_aligned(ptr align 8 %p) {
  %q = call ptr @llvm.ptrmask.p0.i64(ptr %p, i64 -8)
  ret ptr %q
}
define ptr @tgt_mask_of_aligned(ptr align 8 %p) {
  ret ptr %p
}

; Bit 2 may be set.
; expect: refuted
define ptr @src_mask_of_less_aligned(ptr align 4 %p) {
  %q = call ptr @llvm.ptrmask.p0.i64(ptr %p, i64 -8)
  ret ptr %q
}
define ptr @tgt_mask_of_less_aligned(ptr align 4 %p) {
  ret ptr %p
}

; Two live objects have different addresses.
; expect: proved
define i1 @src_locals_differ() {
  %a = alloca i8
  %b = alloca i8
  %c = icmp eq ptr %a, %b
  ret i1 %c
}
define i1 @tgt_locals_differ() {
  ret i1 false
}

; Pointers with one address may belong to different objects.
; expect: refuted
define ptr @src_equal_is_not_same(ptr noundef %p, ptr noundef %q) {
  %c = icmp eq ptr %p, %q
  %r = select i1 %c, ptr %p, ptr %q
  ret ptr %r
}
define ptr @tgt_equal_is_not_same(ptr noundef %p, ptr noundef %q) {
  ret ptr %q
}
