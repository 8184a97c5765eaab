target datalayout = "E"

; The high byte comes first.
; expect: proved
define i8 @src_first_byte_is_high(ptr %p) {
  store i16 258, ptr %p
  %v = load i8, ptr %p
  ret i8 %v
}
define i8 @tgt_first_byte_is_high(ptr %p) {
  store i16 258, ptr %p
  %v = load i8, ptr %p
  ret i8 1
}

; The low byte comes second.
; expect: refuted (value)
define i8 @src_first_byte_is_low(ptr %p) {
  store i16 258, ptr %p
  %v = load i8, ptr %p
  ret i8 %v
}
define i8 @tgt_first_byte_is_low(ptr %p) {
  store i16 258, ptr %p
  %v = load i8, ptr %p
  ret i8 2
}

; Lane 0 is at the lowest address either way.
; expect: proved
define void @src_lanes_keep_their_order(ptr %p) {
  store <2 x i8> <i8 1, i8 2>, ptr %p, align 1
  ret void
}
define void @tgt_lanes_keep_their_order(ptr %p) {
  store i16 258, ptr %p, align 1
  ret void
}

; Lane 0 is the high byte here.
; expect: refuted (memory)
define void @src_lanes_reversed(ptr %p) {
  store <2 x i8> <i8 1, i8 2>, ptr %p, align 1
  ret void
}
define void @tgt_lanes_reversed(ptr %p) {
  store i16 513, ptr %p, align 1
  ret void
}
