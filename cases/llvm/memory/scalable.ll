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
