; Reductions of a vector to one value.

; The order of the lanes does not matter.
; expect: proved
define i4 @src_add_by_lanes(<3 x i4> noundef %v) {
  %r = call i4 @llvm.vector.reduce.add.v3i4(<3 x i4> %v)
  ret i4 %r
}

define i4 @tgt_add_by_lanes(<3 x i4> noundef %v) {
  %a = extractelement <3 x i4> %v, i32 0
  %b = extractelement <3 x i4> %v, i32 1
  %c = extractelement <3 x i4> %v, i32 2
  %p = add i4 %c, %a
  %r = add i4 %p, %b
  ret i4 %r
}

; The last lane counts too.
; expect: refuted (value)
define i4 @src_add_misses_a_lane(<3 x i4> noundef %v) {
  %r = call i4 @llvm.vector.reduce.add.v3i4(<3 x i4> %v)
  ret i4 %r
}

define i4 @tgt_add_misses_a_lane(<3 x i4> noundef %v) {
  %a = extractelement <3 x i4> %v, i32 0
  %b = extractelement <3 x i4> %v, i32 1
  %r = add i4 %a, %b
  ret i4 %r
}

; The order of the lanes does not matter.
; expect: proved
define i4 @src_mul_by_lanes(<3 x i4> noundef %v) {
  %r = call i4 @llvm.vector.reduce.mul.v3i4(<3 x i4> %v)
  ret i4 %r
}

define i4 @tgt_mul_by_lanes(<3 x i4> noundef %v) {
  %a = extractelement <3 x i4> %v, i32 0
  %b = extractelement <3 x i4> %v, i32 1
  %c = extractelement <3 x i4> %v, i32 2
  %p = mul i4 %c, %a
  %r = mul i4 %p, %b
  ret i4 %r
}

; The last lane counts too.
; expect: refuted (value)
define i4 @src_mul_misses_a_lane(<3 x i4> noundef %v) {
  %r = call i4 @llvm.vector.reduce.mul.v3i4(<3 x i4> %v)
  ret i4 %r
}

define i4 @tgt_mul_misses_a_lane(<3 x i4> noundef %v) {
  %a = extractelement <3 x i4> %v, i32 0
  %b = extractelement <3 x i4> %v, i32 1
  %r = mul i4 %a, %b
  ret i4 %r
}

; The order of the lanes does not matter.
; expect: proved
define i4 @src_and_by_lanes(<3 x i4> noundef %v) {
  %r = call i4 @llvm.vector.reduce.and.v3i4(<3 x i4> %v)
  ret i4 %r
}

define i4 @tgt_and_by_lanes(<3 x i4> noundef %v) {
  %a = extractelement <3 x i4> %v, i32 0
  %b = extractelement <3 x i4> %v, i32 1
  %c = extractelement <3 x i4> %v, i32 2
  %p = and i4 %c, %a
  %r = and i4 %p, %b
  ret i4 %r
}

; The last lane counts too.
; expect: refuted (value)
define i4 @src_and_misses_a_lane(<3 x i4> noundef %v) {
  %r = call i4 @llvm.vector.reduce.and.v3i4(<3 x i4> %v)
  ret i4 %r
}

define i4 @tgt_and_misses_a_lane(<3 x i4> noundef %v) {
  %a = extractelement <3 x i4> %v, i32 0
  %b = extractelement <3 x i4> %v, i32 1
  %r = and i4 %a, %b
  ret i4 %r
}

; The order of the lanes does not matter.
; expect: proved
define i4 @src_or_by_lanes(<3 x i4> noundef %v) {
  %r = call i4 @llvm.vector.reduce.or.v3i4(<3 x i4> %v)
  ret i4 %r
}

define i4 @tgt_or_by_lanes(<3 x i4> noundef %v) {
  %a = extractelement <3 x i4> %v, i32 0
  %b = extractelement <3 x i4> %v, i32 1
  %c = extractelement <3 x i4> %v, i32 2
  %p = or i4 %c, %a
  %r = or i4 %p, %b
  ret i4 %r
}

; The last lane counts too.
; expect: refuted (value)
define i4 @src_or_misses_a_lane(<3 x i4> noundef %v) {
  %r = call i4 @llvm.vector.reduce.or.v3i4(<3 x i4> %v)
  ret i4 %r
}

define i4 @tgt_or_misses_a_lane(<3 x i4> noundef %v) {
  %a = extractelement <3 x i4> %v, i32 0
  %b = extractelement <3 x i4> %v, i32 1
  %r = or i4 %a, %b
  ret i4 %r
}

; The order of the lanes does not matter.
; expect: proved
define i4 @src_xor_by_lanes(<3 x i4> noundef %v) {
  %r = call i4 @llvm.vector.reduce.xor.v3i4(<3 x i4> %v)
  ret i4 %r
}

define i4 @tgt_xor_by_lanes(<3 x i4> noundef %v) {
  %a = extractelement <3 x i4> %v, i32 0
  %b = extractelement <3 x i4> %v, i32 1
  %c = extractelement <3 x i4> %v, i32 2
  %p = xor i4 %c, %a
  %r = xor i4 %p, %b
  ret i4 %r
}

; The last lane counts too.
; expect: refuted (value)
define i4 @src_xor_misses_a_lane(<3 x i4> noundef %v) {
  %r = call i4 @llvm.vector.reduce.xor.v3i4(<3 x i4> %v)
  ret i4 %r
}

define i4 @tgt_xor_misses_a_lane(<3 x i4> noundef %v) {
  %a = extractelement <3 x i4> %v, i32 0
  %b = extractelement <3 x i4> %v, i32 1
  %r = xor i4 %a, %b
  ret i4 %r
}

; The order of the lanes does not matter.
; expect: proved
define i4 @src_umin_by_lanes(<3 x i4> noundef %v) {
  %r = call i4 @llvm.vector.reduce.umin.v3i4(<3 x i4> %v)
  ret i4 %r
}

define i4 @tgt_umin_by_lanes(<3 x i4> noundef %v) {
  %a = extractelement <3 x i4> %v, i32 0
  %b = extractelement <3 x i4> %v, i32 1
  %c = extractelement <3 x i4> %v, i32 2
  %p = call i4 @llvm.umin.i4(i4 %c, i4 %a)
  %r = call i4 @llvm.umin.i4(i4 %p, i4 %b)
  ret i4 %r
}

; The last lane counts too.
; expect: refuted (value)
define i4 @src_umin_misses_a_lane(<3 x i4> noundef %v) {
  %r = call i4 @llvm.vector.reduce.umin.v3i4(<3 x i4> %v)
  ret i4 %r
}

define i4 @tgt_umin_misses_a_lane(<3 x i4> noundef %v) {
  %a = extractelement <3 x i4> %v, i32 0
  %b = extractelement <3 x i4> %v, i32 1
  %r = call i4 @llvm.umin.i4(i4 %a, i4 %b)
  ret i4 %r
}

; The order of the lanes does not matter.
; expect: proved
define i4 @src_umax_by_lanes(<3 x i4> noundef %v) {
  %r = call i4 @llvm.vector.reduce.umax.v3i4(<3 x i4> %v)
  ret i4 %r
}

define i4 @tgt_umax_by_lanes(<3 x i4> noundef %v) {
  %a = extractelement <3 x i4> %v, i32 0
  %b = extractelement <3 x i4> %v, i32 1
  %c = extractelement <3 x i4> %v, i32 2
  %p = call i4 @llvm.umax.i4(i4 %c, i4 %a)
  %r = call i4 @llvm.umax.i4(i4 %p, i4 %b)
  ret i4 %r
}

; The last lane counts too.
; expect: refuted (value)
define i4 @src_umax_misses_a_lane(<3 x i4> noundef %v) {
  %r = call i4 @llvm.vector.reduce.umax.v3i4(<3 x i4> %v)
  ret i4 %r
}

define i4 @tgt_umax_misses_a_lane(<3 x i4> noundef %v) {
  %a = extractelement <3 x i4> %v, i32 0
  %b = extractelement <3 x i4> %v, i32 1
  %r = call i4 @llvm.umax.i4(i4 %a, i4 %b)
  ret i4 %r
}

; The order of the lanes does not matter.
; expect: proved
define i4 @src_smin_by_lanes(<3 x i4> noundef %v) {
  %r = call i4 @llvm.vector.reduce.smin.v3i4(<3 x i4> %v)
  ret i4 %r
}

define i4 @tgt_smin_by_lanes(<3 x i4> noundef %v) {
  %a = extractelement <3 x i4> %v, i32 0
  %b = extractelement <3 x i4> %v, i32 1
  %c = extractelement <3 x i4> %v, i32 2
  %p = call i4 @llvm.smin.i4(i4 %c, i4 %a)
  %r = call i4 @llvm.smin.i4(i4 %p, i4 %b)
  ret i4 %r
}

; The last lane counts too.
; expect: refuted (value)
define i4 @src_smin_misses_a_lane(<3 x i4> noundef %v) {
  %r = call i4 @llvm.vector.reduce.smin.v3i4(<3 x i4> %v)
  ret i4 %r
}

define i4 @tgt_smin_misses_a_lane(<3 x i4> noundef %v) {
  %a = extractelement <3 x i4> %v, i32 0
  %b = extractelement <3 x i4> %v, i32 1
  %r = call i4 @llvm.smin.i4(i4 %a, i4 %b)
  ret i4 %r
}

; The order of the lanes does not matter.
; expect: proved
define i4 @src_smax_by_lanes(<3 x i4> noundef %v) {
  %r = call i4 @llvm.vector.reduce.smax.v3i4(<3 x i4> %v)
  ret i4 %r
}

define i4 @tgt_smax_by_lanes(<3 x i4> noundef %v) {
  %a = extractelement <3 x i4> %v, i32 0
  %b = extractelement <3 x i4> %v, i32 1
  %c = extractelement <3 x i4> %v, i32 2
  %p = call i4 @llvm.smax.i4(i4 %c, i4 %a)
  %r = call i4 @llvm.smax.i4(i4 %p, i4 %b)
  ret i4 %r
}

; The last lane counts too.
; expect: refuted (value)
define i4 @src_smax_misses_a_lane(<3 x i4> noundef %v) {
  %r = call i4 @llvm.vector.reduce.smax.v3i4(<3 x i4> %v)
  ret i4 %r
}

define i4 @tgt_smax_misses_a_lane(<3 x i4> noundef %v) {
  %a = extractelement <3 x i4> %v, i32 0
  %b = extractelement <3 x i4> %v, i32 1
  %r = call i4 @llvm.smax.i4(i4 %a, i4 %b)
  ret i4 %r
}

; One poison lane is enough, even beside a 0.
; expect: refuted (poison)
define i4 @src_one_poison_lane() {
  ret i4 0
}

define i4 @tgt_one_poison_lane() {
  %r = call i4 @llvm.vector.reduce.and.v2i4(<2 x i4> <i4 0, i4 poison>)
  ret i4 %r
}

declare i4 @llvm.smax.i4(i4, i4)
declare i4 @llvm.smin.i4(i4, i4)
declare i4 @llvm.umax.i4(i4, i4)
declare i4 @llvm.umin.i4(i4, i4)
declare i4 @llvm.vector.reduce.add.v3i4(<3 x i4>)
declare i4 @llvm.vector.reduce.and.v2i4(<2 x i4>)
declare i4 @llvm.vector.reduce.and.v3i4(<3 x i4>)
declare i4 @llvm.vector.reduce.mul.v3i4(<3 x i4>)
declare i4 @llvm.vector.reduce.or.v3i4(<3 x i4>)
declare i4 @llvm.vector.reduce.smax.v3i4(<3 x i4>)
declare i4 @llvm.vector.reduce.smin.v3i4(<3 x i4>)
declare i4 @llvm.vector.reduce.umax.v3i4(<3 x i4>)
declare i4 @llvm.vector.reduce.umin.v3i4(<3 x i4>)
declare i4 @llvm.vector.reduce.xor.v3i4(<3 x i4>)
