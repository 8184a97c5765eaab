; Undef is chosen anew at each use; `freeze` chooses once.

; Any value will do.
; expect: proved
define i8 @src_undef_to_constant(i8 %x) {
  %r = add i8 %x, undef
  ret i8 %r
}

define i8 @tgt_undef_to_constant(i8 %x) {
  ret i8 42
}

; Poison is refined by anything.
; expect: proved
define i8 @src_poison_to_undef() {
  ret i8 poison
}

define i8 @tgt_poison_to_undef() {
  ret i8 undef
}

; Poison is worse than undef.
; expect: refuted (poison)
define i8 @src_undef_to_poison() {
  ret i8 undef
}

define i8 @tgt_undef_to_poison() {
  ret i8 poison
}

; Before is always even.
; expect: refuted (undef)
define i8 @src_masked_undef() {
  %r = and i8 undef, -2
  ret i8 %r
}

define i8 @tgt_masked_undef() {
  ret i8 undef
}

; Two readings of undef can have an odd sum.
; expect: refuted (undef)
define i8 @src_second_use(i8 %x) {
  %r = mul i8 %x, 2
  ret i8 %r
}

define i8 @tgt_second_use(i8 %x) {
  %r = add i8 %x, %x
  ret i8 %r
}

; A value computed from undef is read anew too.
; expect: refuted (undef)
define i8 @src_second_use_of_a_result(i8 %x) {
  %c = xor i8 %x, 5
  %r = mul i8 %c, 2
  ret i8 %r
}

define i8 @tgt_second_use_of_a_result(i8 %x) {
  %c = xor i8 %x, 5
  %r = add i8 %c, %c
  ret i8 %r
}

; Both readings may be the same.
; expect: proved
define i8 @src_one_use_fewer(i8 %x) {
  %r = add i8 %x, %x
  ret i8 %r
}

define i8 @tgt_one_use_fewer(i8 %x) {
  %r = mul i8 %x, 2
  ret i8 %r
}

; Both uses see one value.
; expect: proved
define i8 @src_second_use_frozen(i8 %x) {
  %r = mul i8 %x, 2
  ret i8 %r
}

define i8 @tgt_second_use_frozen(i8 %x) {
  %f = freeze i8 %x
  %r = add i8 %f, %f
  ret i8 %r
}

; x may be poison where undef was chosen.
; expect: refuted (poison)
define i8 @src_select_of_undef(i1 noundef %c, i8 %x) {
  %r = select i1 %c, i8 %x, i8 undef
  ret i8 %r
}

define i8 @tgt_select_of_undef(i1 noundef %c, i8 %x) {
  ret i8 %x
}

; There is nothing to freeze.
; expect: proved
define i8 @src_freeze_of_defined(i8 noundef %x) {
  %r = freeze i8 %x
  ret i8 %r
}

define i8 @tgt_freeze_of_defined(i8 noundef %x) {
  ret i8 %x
}

; x may be poison or undef.
; expect: refuted
define i8 @src_freeze_dropped(i8 %x) {
  %r = freeze i8 %x
  ret i8 %r
}

define i8 @tgt_freeze_dropped(i8 %x) {
  ret i8 %x
}

; One arbitrary value is not a new one at each use.
; expect: refuted (undef)
define i8 @src_freeze_thawed() {
  %r = freeze i8 poison
  ret i8 %r
}

define i8 @tgt_freeze_thawed() {
  ret i8 undef
}

; Two choices may agree.
; expect: proved
define i8 @src_freezes_merged(i8 %x) {
  %a = freeze i8 %x
  %b = freeze i8 %x
  %r = sub i8 %a, %b
  ret i8 %r
}

define i8 @tgt_freezes_merged(i8 %x) {
  ret i8 0
}

; Two choices may differ.
; expect: refuted (value)
define i8 @src_freeze_duplicated(i8 %x) {
  %a = freeze i8 %x
  %r = sub i8 %a, %a
  ret i8 %r
}

define i8 @tgt_freeze_duplicated(i8 %x) {
  %a = freeze i8 %x
  %b = freeze i8 %x
  %r = sub i8 %a, %b
  ret i8 %r
}

; The sum can still overflow.
; expect: refuted (poison)
define i8 @src_freeze_pushed_past_nsw(i8 noundef %x) {
  %s = add nsw i8 %x, 1
  %r = freeze i8 %s
  ret i8 %r
}

define i8 @tgt_freeze_pushed_past_nsw(i8 noundef %x) {
  %f = freeze i8 %x
  %r = add nsw i8 %f, 1
  ret i8 %r
}

; The defined lane keeps its value.
; expect: refuted (value)
define <2 x i8> @src_freeze_by_lane() {
  %r = freeze <2 x i8> <i8 1, i8 poison>
  ret <2 x i8> %r
}

define <2 x i8> @tgt_freeze_by_lane() {
  ret <2 x i8> zeroinitializer
}
