; Lanes that depend on one undef stay together through a freeze or a shuffle.

declare {i8, i1} @llvm.uadd.with.overflow.i8(i8, i8)
declare <2 x i8> @llvm.vector.reverse.v2i8(<2 x i8>)

; Adding a freeze is always right.
; expect: proved
define <2 x i8> @src_adds_freeze(i1 %c) {
  %r = select i1 %c, <2 x i8> zeroinitializer, <2 x i8> <i8 1, i8 1>
  ret <2 x i8> %r
}

define <2 x i8> @tgt_adds_freeze(i1 %c) {
  %s = select i1 %c, <2 x i8> zeroinitializer, <2 x i8> <i8 1, i8 1>
  %r = freeze <2 x i8> %s
  ret <2 x i8> %r
}

; The select picks a whole vector.
; expect: refuted (value)
define <2 x i8> @src_mixes_lanes() {
  %s = select i1 undef, <2 x i8> zeroinitializer, <2 x i8> <i8 1, i8 1>
  %r = freeze <2 x i8> %s
  ret <2 x i8> %r
}

define <2 x i8> @tgt_mixes_lanes() {
  ret <2 x i8> <i8 0, i8 1>
}

; Adding a freeze is always right.
; expect: proved
define {i8, i1} @src_freezes_overflow(i8 %x) {
  %r = call {i8, i1} @llvm.uadd.with.overflow.i8(i8 %x, i8 1)
  ret {i8, i1} %r
}

define {i8, i1} @tgt_freezes_overflow(i8 %x) {
  %s = call {i8, i1} @llvm.uadd.with.overflow.i8(i8 %x, i8 1)
  %r = freeze {i8, i1} %s
  ret {i8, i1} %r
}

; Both reverse the lanes.
; expect: proved
define <2 x i8> @src_reverse(i1 %c) {
  %s = select i1 %c, <2 x i8> <i8 0, i8 1>, <2 x i8> <i8 2, i8 3>
  %r = call <2 x i8> @llvm.vector.reverse.v2i8(<2 x i8> %s)
  ret <2 x i8> %r
}

define <2 x i8> @tgt_reverse(i1 %c) {
  %s = select i1 %c, <2 x i8> <i8 0, i8 1>, <2 x i8> <i8 2, i8 3>
  %r = shufflevector <2 x i8> %s, <2 x i8> poison, <2 x i32> <i32 1, i32 0>
  ret <2 x i8> %r
}

; The shuffle moves past a select of whole vectors.
; expect: proved
define <2 x i8> @src_sinks_shuffle(i1 %c, <2 x i8> noundef %v, <2 x i8> noundef %w) {
  %a = shufflevector <2 x i8> %v, <2 x i8> poison, <2 x i32> <i32 1, i32 0>
  %b = shufflevector <2 x i8> %w, <2 x i8> poison, <2 x i32> <i32 1, i32 0>
  %r = select i1 %c, <2 x i8> %a, <2 x i8> %b
  ret <2 x i8> %r
}

define <2 x i8> @tgt_sinks_shuffle(i1 %c, <2 x i8> noundef %v, <2 x i8> noundef %w) {
  %s = select i1 %c, <2 x i8> %v, <2 x i8> %w
  %r = shufflevector <2 x i8> %s, <2 x i8> poison, <2 x i32> <i32 1, i32 0>
  ret <2 x i8> %r
}
