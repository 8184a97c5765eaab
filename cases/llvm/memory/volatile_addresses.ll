; A volatile access may use address zero.
; expect: refuted (events)
define void @src_volatile_store_to_null(i1 %c) {
  br i1 %c, label %y, label %n
y:
  store volatile i8 0, ptr null
  br label %n
n:
  ret void
}

define void @tgt_volatile_store_to_null(i1 %c) {
  ret void
}

; A volatile store does not show that a plain load is defined.
; expect: refuted (ub)
define void @src_volatile_store_justifies_load(ptr %p) {
  store volatile i8 0, ptr %p
  ret void
}

define void @tgt_volatile_store_justifies_load(ptr %p) {
  store volatile i8 0, ptr %p
  %v = load i8, ptr %p
  ret void
}
