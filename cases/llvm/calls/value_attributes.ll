declare void @take(i8)
declare i8 @next()
declare i8 @pass(i8 returned)

; That only drops a promise.
; expect: proved
define void @src_drops_noundef_at_call(i8 %x) {
  call void @take(i8 noundef %x)
  ret void
}
define void @tgt_drops_noundef_at_call(i8 %x) {
  call void @take(i8 %x)
  ret void
}

; The argument may be poison.
; expect: refuted (ub)
define void @src_adds_noundef_at_call(i8 %x) {
  call void @take(i8 %x)
  ret void
}
define void @tgt_adds_noundef_at_call(i8 %x) {
  call void @take(i8 noundef %x)
  ret void
}

; The result is below 16 or poison.
; expect: proved
define i8 @src_uses_range_of_result() {
  %v = call range(i8 0, 16) i8 @next()
  %r = and i8 %v, 15
  ret i8 %r
}
define i8 @tgt_uses_range_of_result() {
  %v = call range(i8 0, 16) i8 @next()
  %r = and i8 %v, 15
  ret i8 %v
}

; 15 becomes poison.
; expect: refuted (poison)
define i8 @src_narrows_range_of_result() {
  %v = call range(i8 0, 16) i8 @next()
  %r = and i8 %v, 15
  ret i8 %r
}
define i8 @tgt_narrows_range_of_result() {
  %v = call range(i8 0, 15) i8 @next()
  %r = and i8 %v, 15
  ret i8 %r
}

; The callee gives back its argument.
; expect: proved
define i8 @src_uses_returned(i8 noundef %x) {
  %v = call i8 @pass(i8 %x)
  ret i8 %v
}
define i8 @tgt_uses_returned(i8 noundef %x) {
  %v = call i8 @pass(i8 %x)
  ret i8 %x
}

; The result is the argument.
; expect: proved
define i8 @src_infers_returned(i8 noundef %x, i8 noundef %y) {
  ret i8 %x
}
define i8 @tgt_infers_returned(i8 noundef returned %x, i8 noundef %y) {
  ret i8 %x
}

; The result is the other argument.
; expect: refuted (ub)
define i8 @src_claims_returned(i8 noundef %x, i8 noundef %y) {
  ret i8 %x
}
define i8 @tgt_claims_returned(i8 noundef %x, i8 noundef returned %y) {
  ret i8 %x
}

; Nothing can be read at null.
; expect: proved
define ptr @src_nonnull_from_dereferenceable(ptr dereferenceable(1) %p) {
  ret ptr %p
}
define nonnull ptr @tgt_nonnull_from_dereferenceable(ptr dereferenceable(1) %p) {
  ret ptr %p
}

; The pointer may be null.
; expect: refuted (poison)
define ptr @src_nonnull_from_nothing(ptr dereferenceable_or_null(1) %p) {
  ret ptr %p
}
define nonnull ptr @tgt_nonnull_from_nothing(ptr dereferenceable_or_null(1) %p) {
  ret ptr %p
}

; A multiple of 8 is a multiple of 4.
; expect: proved
define ptr @src_lowers_align(ptr align 8 %p) {
  ret ptr %p
}
define ptr @tgt_lowers_align(ptr align 4 %p) {
  ret ptr %p
}

; A multiple of 4 need not be one of 8.
; expect: refuted (poison)
define ptr @src_raises_align(ptr align 4 %p) {
  ret ptr %p
}
define ptr @tgt_raises_align(ptr align 8 %p) {
  ret ptr %p
}

; Both bytes can be read.
; expect: proved
define void @src_speculates_load(ptr dereferenceable(2) %p) {
  ret void
}
define void @tgt_speculates_load(ptr dereferenceable(2) %p) {
  %v = load i16, ptr %p, align 1
  ret void
}

; Only two bytes are promised.
; expect: refuted (ub)
define void @src_speculates_wider_load(ptr dereferenceable(2) %p) {
  ret void
}
define void @tgt_speculates_wider_load(ptr dereferenceable(2) %p) {
  %v = load i32, ptr %p, align 1
  ret void
}

; The argument is no NaN.
; expect: proved
define i1 @src_uses_nofpclass(float nofpclass(nan) %x) {
  %c = fcmp uno float %x, 0.0
  ret i1 %c
}
define i1 @tgt_uses_nofpclass(float nofpclass(nan) %x) {
  ret i1 false
}

; An infinity becomes poison.
; expect: refuted (poison)
define float @src_adds_nofpclass(float nofpclass(nan) %x) {
  ret float %x
}
define float @tgt_adds_nofpclass(float nofpclass(nan inf) %x) {
  ret float %x
}
