; Moving data between lanes, on a little-endian target.

; A one-bit index chooses between two lanes.
; expect: proved
define i8 @src_extract_by_select(<2 x i8> %v, i1 %i) {
  %r = extractelement <2 x i8> %v, i1 %i
  ret i8 %r
}

define i8 @tgt_extract_by_select(<2 x i8> %v, i1 %i) {
  %a = extractelement <2 x i8> %v, i32 0
  %b = extractelement <2 x i8> %v, i32 1
  %r = select i1 %i, i8 %b, i8 %a
  ret i8 %r
}

; The index may be past the end.
; expect: refuted (poison)
define i8 @src_extract_out_of_range(i8 noundef %i) {
  ret i8 0
}

define i8 @tgt_extract_out_of_range(i8 noundef %i) {
  %r = extractelement <2 x i8> zeroinitializer, i8 %i
  ret i8 %r
}

; The lane holds what was put there.
; expect: proved
define i8 @src_insert_then_extract(<4 x i8> %v, i8 %x, i8 noundef %i) {
  %w = insertelement <4 x i8> %v, i8 %x, i8 %i
  %r = extractelement <4 x i8> %w, i8 %i
  ret i8 %r
}

define i8 @tgt_insert_then_extract(<4 x i8> %v, i8 %x, i8 noundef %i) {
  ret i8 %x
}

; An index past the end spoils every lane.
; expect: refuted (poison)
define <2 x i8> @src_insert_out_of_range(<2 x i8> noundef %v) {
  ret <2 x i8> %v
}

define <2 x i8> @tgt_insert_out_of_range(<2 x i8> noundef %v) {
  %r = insertelement <2 x i8> %v, i8 0, i32 2
  ret <2 x i8> %r
}

; Each lane stays in its place.
; expect: proved
define <2 x i8> @src_shuffle_as_select(<2 x i8> %v, <2 x i8> %w) {
  %r = shufflevector <2 x i8> %v, <2 x i8> %w, <2 x i32> <i32 0, i32 3>
  ret <2 x i8> %r
}

define <2 x i8> @tgt_shuffle_as_select(<2 x i8> %v, <2 x i8> %w) {
  %r = select <2 x i1> <i1 true, i1 false>, <2 x i8> %v, <2 x i8> %w
  ret <2 x i8> %r
}

; A poison mask lane gives poison, not undef.
; expect: refuted (poison)
define <2 x i8> @src_shuffle_loses_a_lane(<2 x i8> noundef %v) {
  %r = insertelement <2 x i8> %v, i8 undef, i32 1
  ret <2 x i8> %r
}

define <2 x i8> @tgt_shuffle_loses_a_lane(<2 x i8> noundef %v) {
  %r = shufflevector <2 x i8> %v, <2 x i8> poison, <2 x i32> <i32 0, i32 poison>
  ret <2 x i8> %r
}

; Only the other lane is shifted too far.
; expect: proved
define i8 @src_poison_stays_in_its_lane(<2 x i8> %v) {
  %r = extractelement <2 x i8> %v, i32 0
  ret i8 %r
}

define i8 @tgt_poison_stays_in_its_lane(<2 x i8> %v) {
  %s = shl <2 x i8> %v, <i8 0, i8 9>
  %r = extractelement <2 x i8> %s, i32 0
  ret i8 %r
}

; Division by 0 is UB in any lane.
; expect: refuted (ub)
define i8 @src_ub_in_an_unused_lane(<2 x i8> noundef %v) {
  %r = extractelement <2 x i8> %v, i32 0
  ret i8 %r
}

define i8 @tgt_ub_in_an_unused_lane(<2 x i8> noundef %v) {
  %q = udiv <2 x i8> %v, <i8 1, i8 0>
  %r = extractelement <2 x i8> %q, i32 0
  ret i8 %r
}

; Lane 0 is the low byte.
; expect: proved
define i8 @src_bitcast_low_lane(i16 %x) {
  %v = bitcast i16 %x to <2 x i8>
  %r = extractelement <2 x i8> %v, i32 0
  ret i8 %r
}

define i8 @tgt_bitcast_low_lane(i16 %x) {
  %r = trunc i16 %x to i8
  ret i8 %r
}

; The middle lane takes two bits from each side.
; expect: proved
define <3 x i4> @src_bitcast_across_seams() {
  %r = bitcast <2 x i6> <i6 33, i6 13> to <3 x i4>
  ret <3 x i4> %r
}

define <3 x i4> @tgt_bitcast_across_seams() {
  ret <3 x i4> <i4 1, i4 6, i4 3>
}

; Poison in one lane spoils the whole integer.
; expect: refuted (poison)
define i8 @src_bitcast_merges_poison(<2 x i8> %v) {
  %r = extractelement <2 x i8> %v, i32 0
  ret i8 %r
}

define i8 @tgt_bitcast_merges_poison(<2 x i8> %v) {
  %x = bitcast <2 x i8> %v to i16
  %r = trunc i16 %x to i8
  ret i8 %r
}

; The mask counts down.
; expect: proved
define <3 x i8> @src_reverse_as_shuffle(<3 x i8> %v) {
  %r = call <3 x i8> @llvm.vector.reverse.v3i8(<3 x i8> %v)
  ret <3 x i8> %r
}

define <3 x i8> @tgt_reverse_as_shuffle(<3 x i8> %v) {
  %r = shufflevector <3 x i8> %v, <3 x i8> poison, <3 x i32> <i32 2, i32 1, i32 0>
  ret <3 x i8> %r
}

; The lanes may differ.
; expect: refuted (value)
define <2 x i8> @src_reverse_dropped(<2 x i8> noundef %v) {
  %r = call <2 x i8> @llvm.vector.reverse.v2i8(<2 x i8> %v)
  ret <2 x i8> %r
}

define <2 x i8> @tgt_reverse_dropped(<2 x i8> noundef %v) {
  ret <2 x i8> %v
}

; It is the upper half.
; expect: proved
define <2 x i8> @src_subvector_as_shuffle(<4 x i8> %v) {
  %r = call <2 x i8> @llvm.vector.extract.v2i8.v4i8(<4 x i8> %v, i64 2)
  ret <2 x i8> %r
}

define <2 x i8> @tgt_subvector_as_shuffle(<4 x i8> %v) {
  %r = shufflevector <4 x i8> %v, <4 x i8> poison, <2 x i32> <i32 2, i32 3>
  ret <2 x i8> %r
}

; The halves may differ.
; expect: refuted (value)
define <2 x i8> @src_subvector_of_other_half(<4 x i8> noundef %v) {
  %r = call <2 x i8> @llvm.vector.extract.v2i8.v4i8(<4 x i8> %v, i64 2)
  ret <2 x i8> %r
}

define <2 x i8> @tgt_subvector_of_other_half(<4 x i8> noundef %v) {
  %r = shufflevector <4 x i8> %v, <4 x i8> poison, <2 x i32> <i32 0, i32 1>
  ret <2 x i8> %r
}

; The upper half is replaced.
; expect: proved
define <4 x i8> @src_insert_half_as_shuffle(<4 x i8> %v, <2 x i8> %p) {
  %r = call <4 x i8> @llvm.vector.insert.v4i8.v2i8(<4 x i8> %v, <2 x i8> %p, i64 2)
  ret <4 x i8> %r
}

define <4 x i8> @tgt_insert_half_as_shuffle(<4 x i8> %v, <2 x i8> %p) {
  %w = shufflevector <2 x i8> %p, <2 x i8> poison, <4 x i32> <i32 0, i32 1, i32 poison, i32 poison>
  %r = shufflevector <4 x i8> %v, <4 x i8> %w, <4 x i32> <i32 0, i32 1, i32 4, i32 5>
  ret <4 x i8> %r
}

; The wrong half is replaced.
; expect: refuted (value)
define <4 x i8> @src_insert_other_half(<4 x i8> noundef %v, <2 x i8> noundef %p) {
  %r = call <4 x i8> @llvm.vector.insert.v4i8.v2i8(<4 x i8> %v, <2 x i8> %p, i64 2)
  ret <4 x i8> %r
}

define <4 x i8> @tgt_insert_other_half(<4 x i8> noundef %v, <2 x i8> noundef %p) {
  %r = call <4 x i8> @llvm.vector.insert.v4i8.v2i8(<4 x i8> %v, <2 x i8> %p, i64 0)
  ret <4 x i8> %r
}

; The operands take turns.
; expect: proved
define <4 x i8> @src_interleave_as_shuffle(<2 x i8> %v, <2 x i8> %w) {
  %r = call <4 x i8> @llvm.vector.interleave2.v4i8(<2 x i8> %v, <2 x i8> %w)
  ret <4 x i8> %r
}

define <4 x i8> @tgt_interleave_as_shuffle(<2 x i8> %v, <2 x i8> %w) {
  %r = shufflevector <2 x i8> %v, <2 x i8> %w, <4 x i32> <i32 0, i32 2, i32 1, i32 3>
  ret <4 x i8> %r
}

; The middle lanes are swapped.
; expect: refuted (value)
define <4 x i8> @src_interleave_as_concatenation(<2 x i8> noundef %v, <2 x i8> noundef %w) {
  %r = call <4 x i8> @llvm.vector.interleave2.v4i8(<2 x i8> %v, <2 x i8> %w)
  ret <4 x i8> %r
}

define <4 x i8> @tgt_interleave_as_concatenation(<2 x i8> noundef %v, <2 x i8> noundef %w) {
  %r = shufflevector <2 x i8> %v, <2 x i8> %w, <4 x i32> <i32 0, i32 1, i32 2, i32 3>
  ret <4 x i8> %r
}

; The second result has the odd lanes.
; expect: proved
define <2 x i8> @src_deinterleave_odd(<4 x i8> %v) {
  %p = call {<2 x i8>, <2 x i8>} @llvm.vector.deinterleave2.v4i8(<4 x i8> %v)
  %r = extractvalue {<2 x i8>, <2 x i8>} %p, 1
  ret <2 x i8> %r
}

define <2 x i8> @tgt_deinterleave_odd(<4 x i8> %v) {
  %r = shufflevector <4 x i8> %v, <4 x i8> poison, <2 x i32> <i32 1, i32 3>
  ret <2 x i8> %r
}

; The first result has the even lanes, not the lower half.
; expect: refuted (value)
define <2 x i8> @src_deinterleave_as_half(<4 x i8> noundef %v) {
  %p = call {<2 x i8>, <2 x i8>} @llvm.vector.deinterleave2.v4i8(<4 x i8> %v)
  %r = extractvalue {<2 x i8>, <2 x i8>} %p, 0
  ret <2 x i8> %r
}

define <2 x i8> @tgt_deinterleave_as_half(<4 x i8> noundef %v) {
  %r = shufflevector <4 x i8> %v, <4 x i8> poison, <2 x i32> <i32 0, i32 1>
  ret <2 x i8> %r
}

; Each lane holds its index.
; expect: proved
define <3 x i8> @src_steps_from_zero() {
  %r = call <3 x i8> @llvm.stepvector.v3i8()
  ret <3 x i8> %r
}

define <3 x i8> @tgt_steps_from_zero() {
  ret <3 x i8> <i8 0, i8 1, i8 2>
}

; The count starts at 0.
; expect: refuted (value)
define <3 x i8> @src_steps_from_one() {
  %r = call <3 x i8> @llvm.stepvector.v3i8()
  ret <3 x i8> %r
}

define <3 x i8> @tgt_steps_from_one() {
  ret <3 x i8> <i8 1, i8 2, i8 3>
}

; A lane whose index overflows is off.
; expect: proved
define i1 @src_lane_mask_saturates(i8 noundef %base, i8 noundef %n) {
  %m = call <4 x i1> @llvm.get.active.lane.mask.v4i1.i8(i8 %base, i8 %n)
  %r = extractelement <4 x i1> %m, i32 3
  ret i1 %r
}

define i1 @tgt_lane_mask_saturates(i8 noundef %base, i8 noundef %n) {
  %i = call i8 @llvm.uadd.sat.i8(i8 %base, i8 3)
  %r = icmp ult i8 %i, %n
  ret i1 %r
}

; The index does not wrap.
; expect: refuted (value)
define i1 @src_lane_mask_wraps(i8 noundef %base, i8 noundef %n) {
  %m = call <4 x i1> @llvm.get.active.lane.mask.v4i1.i8(i8 %base, i8 %n)
  %r = extractelement <4 x i1> %m, i32 3
  ret i1 %r
}

define i1 @tgt_lane_mask_wraps(i8 noundef %base, i8 noundef %n) {
  %i = add i8 %base, 3
  %r = icmp ult i8 %i, %n
  ret i1 %r
}

; Lane 0 is the lowest bit.
; expect: proved
define i4 @src_zero_lanes_as_bits(<4 x i1> noundef %v) {
  %r = call i4 @llvm.experimental.cttz.elts.i4.v4i1(<4 x i1> %v, i1 false)
  ret i4 %r
}

define i4 @tgt_zero_lanes_as_bits(<4 x i1> noundef %v) {
  %x = bitcast <4 x i1> %v to i4
  %r = call i4 @llvm.cttz.i4(i4 %x, i1 false)
  ret i4 %r
}

; All lanes may be 0.
; expect: refuted (poison)
define i8 @src_zero_lanes_gains_poison(<4 x i1> noundef %v) {
  %r = call i8 @llvm.experimental.cttz.elts.i8.v4i1(<4 x i1> %v, i1 false)
  ret i8 %r
}

define i8 @tgt_zero_lanes_gains_poison(<4 x i1> noundef %v) {
  %r = call i8 @llvm.experimental.cttz.elts.i8.v4i1(<4 x i1> %v, i1 true)
  ret i8 %r
}

declare i4 @llvm.cttz.i4(i4, i1)
declare i4 @llvm.experimental.cttz.elts.i4.v4i1(<4 x i1>, i1)
declare i8 @llvm.experimental.cttz.elts.i8.v4i1(<4 x i1>, i1)
declare <4 x i1> @llvm.get.active.lane.mask.v4i1.i8(i8, i8)
declare <3 x i8> @llvm.stepvector.v3i8()
declare i8 @llvm.uadd.sat.i8(i8, i8)
declare {<2 x i8>, <2 x i8>} @llvm.vector.deinterleave2.v4i8(<4 x i8>)
declare <2 x i8> @llvm.vector.extract.v2i8.v4i8(<4 x i8>, i64)
declare <4 x i8> @llvm.vector.insert.v4i8.v2i8(<4 x i8>, <2 x i8>, i64)
declare <4 x i8> @llvm.vector.interleave2.v4i8(<2 x i8>, <2 x i8>)
declare <2 x i8> @llvm.vector.reverse.v2i8(<2 x i8>)
declare <3 x i8> @llvm.vector.reverse.v3i8(<3 x i8>)
