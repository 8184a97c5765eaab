declare i64 @llvm.vscale.i64()

; The vector comes back whole at either length.
; expect: proved
define <vscale x 2 x i8> @src_forwards_store(ptr %p, <vscale x 2 x i8> %x) vscale_range(1,2) {
  store <vscale x 2 x i8> %x, ptr %p
  %v = load <vscale x 2 x i8>, ptr %p
  ret <vscale x 2 x i8> %v
}
define <vscale x 2 x i8> @tgt_forwards_store(ptr %p, <vscale x 2 x i8> %x) vscale_range(1,2) {
  store <vscale x 2 x i8> %x, ptr %p
  %v = load <vscale x 2 x i8>, ptr %p
  ret <vscale x 2 x i8> %x
}

; One vector is vscale times two bytes.
; expect: proved
define ptr @src_step_scales(ptr %p) vscale_range(1,4) {
  %q = getelementptr <vscale x 2 x i8>, ptr %p, i64 1
  ret ptr %q
}
define ptr @tgt_step_scales(ptr %p) vscale_range(1,4) {
  %n = call i64 @llvm.vscale.i64()
  %q = getelementptr i16, ptr %p, i64 %n
  ret ptr %q
}

; That is right only when vscale is 1.
; expect: refuted
define ptr @src_step_is_not_fixed(ptr %p) vscale_range(1,4) {
  %q = getelementptr <vscale x 2 x i8>, ptr %p, i64 1
  ret ptr %q
}
define ptr @tgt_step_is_not_fixed(ptr %p) vscale_range(1,4) {
  %q = getelementptr i8, ptr %p, i64 2
  ret ptr %q
}

; expect: proved
define i1 @src_small_by_its_range() vscale_range(1,64) {
  %v = call i64 @llvm.vscale.i64()
  %r = icmp ule i64 %v, 64
  ret i1 %r
}
define i1 @tgt_small_by_its_range() vscale_range(1,64) {
  ret i1 true
}

; Nothing limits vscale.
; expect: refuted (value)
define i1 @src_not_always_small() {
  %v = call i64 @llvm.vscale.i64()
  %r = icmp ule i64 %v, 64
  ret i1 %r
}
define i1 @tgt_not_always_small() {
  ret i1 true
}

; Only `vscale_range` makes it a power of two.
; expect: refuted (value)
define i1 @src_not_always_a_power() {
  %v = call i64 @llvm.vscale.i64()
  %r = icmp ne i64 %v, 3
  ret i1 %r
}
define i1 @tgt_not_always_a_power() {
  ret i1 true
}

; With no upper bound there is no proof.
; expect: bounded (vscale was checked only at 1, 2, 4)
define i1 @src_beyond_what_is_checked() vscale_range(1,0) {
  %v = call i64 @llvm.vscale.i64()
  %r = icmp ule i64 %v, 5000
  ret i1 %r
}
define i1 @tgt_beyond_what_is_checked() vscale_range(1,0) {
  ret i1 true
}

; expect: bounded (1, 2, 3, 4)
define ptr @src_step_at_any_length(ptr %p) {
  %r = getelementptr <vscale x 4 x i32>, ptr %p, i64 1
  ret ptr %r
}
define ptr @tgt_step_at_any_length(ptr %p) {
  %v = call i64 @llvm.vscale.i64()
  %n = mul i64 %v, 16
  %r = getelementptr i8, ptr %p, i64 %n
  ret ptr %r
}
