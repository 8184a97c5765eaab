; On a big-endian target lane 0 is the highest part of an integer.

target datalayout = "E"

; The last lane is the low byte.
; expect: proved
define i8 @src_last_lane_is_low(i16 %x) {
  %v = bitcast i16 %x to <2 x i8>
  %r = extractelement <2 x i8> %v, i32 1
  ret i8 %r
}

define i8 @tgt_last_lane_is_low(i16 %x) {
  %r = trunc i16 %x to i8
  ret i8 %r
}

; That holds only on a little-endian target.
; expect: refuted (value)
define i8 @src_first_lane_is_not_low(i16 noundef %x) {
  %v = bitcast i16 %x to <2 x i8>
  %r = extractelement <2 x i8> %v, i32 0
  ret i8 %r
}

define i8 @tgt_first_lane_is_not_low(i16 noundef %x) {
  %r = trunc i16 %x to i8
  ret i8 %r
}

; Lanes of one bit follow the same order.
; expect: proved
define i1 @src_first_bit_is_the_sign(i4 %x) {
  %v = bitcast i4 %x to <4 x i1>
  %r = extractelement <4 x i1> %v, i32 0
  ret i1 %r
}

define i1 @tgt_first_bit_is_the_sign(i4 %x) {
  %r = icmp slt i4 %x, 0
  ret i1 %r
}

; 100001 001101 is cut into 1000 0100 1101.
; expect: proved
define <3 x i4> @src_across_seams() {
  %r = bitcast <2 x i6> <i6 33, i6 13> to <3 x i4>
  ret <3 x i4> %r
}

define <3 x i4> @tgt_across_seams() {
  ret <3 x i4> <i4 8, i4 4, i4 13>
}

; The poison lane reaches only the second half.
; expect: proved
define <2 x i8> @src_poison_keeps_its_place() {
  ret <2 x i8> <i8 18, i8 poison>
}

define <2 x i8> @tgt_poison_keeps_its_place() {
  %r = bitcast <4 x i4> <i4 1, i4 2, i4 3, i4 poison> to <2 x i8>
  ret <2 x i8> %r
}
