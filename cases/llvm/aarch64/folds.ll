target triple = "aarch64"

declare <4 x i32> @llvm.aarch64.neon.smull.v4i32(<4 x i16>, <4 x i16>)
declare <8 x i8> @llvm.arm.neon.vtbl1(<8 x i8>, <8 x i8>)
declare <vscale x 4 x i32> @llvm.aarch64.sve.ld1.nxv4i32(<vscale x 4 x i1>, ptr)

; expect: proved
define <4 x i32> @src_long_product(<4 x i16> %x, <4 x i16> %y) {
  %r = call <4 x i32> @llvm.aarch64.neon.smull.v4i32(<4 x i16> %x, <4 x i16> %y)
  ret <4 x i32> %r
}
define <4 x i32> @tgt_long_product(<4 x i16> %x, <4 x i16> %y) {
  %a = sext <4 x i16> %x to <4 x i32>
  %b = sext <4 x i16> %y to <4 x i32>
  %r = mul <4 x i32> %a, %b
  ret <4 x i32> %r
}

; expect: refuted (value)
define <4 x i32> @src_long_product_unsigned(<4 x i16> %x, <4 x i16> %y) {
  %r = call <4 x i32> @llvm.aarch64.neon.smull.v4i32(<4 x i16> %x, <4 x i16> %y)
  ret <4 x i32> %r
}
define <4 x i32> @tgt_long_product_unsigned(<4 x i16> %x, <4 x i16> %y) {
  %a = zext <4 x i16> %x to <4 x i32>
  %b = zext <4 x i16> %y to <4 x i32>
  %r = mul <4 x i32> %a, %b
  ret <4 x i32> %r
}

; expect: proved
define <8 x i8> @src_outside_the_table(<8 x i8> %v) {
  %r = call <8 x i8> @llvm.arm.neon.vtbl1(<8 x i8> %v, <8 x i8> splat (i8 8))
  ret <8 x i8> %r
}
define <8 x i8> @tgt_outside_the_table(<8 x i8> %v) {
  ret <8 x i8> zeroinitializer
}

; expect: refuted
define <8 x i8> @src_table_does_not_wrap(<8 x i8> %v) {
  %r = call <8 x i8> @llvm.arm.neon.vtbl1(<8 x i8> %v, <8 x i8> splat (i8 8))
  ret <8 x i8> %r
}
define <8 x i8> @tgt_table_does_not_wrap(<8 x i8> %v) {
  %r = shufflevector <8 x i8> %v, <8 x i8> poison, <8 x i32> zeroinitializer
  ret <8 x i8> %r
}

; expect: proved
define <vscale x 4 x i32> @src_idle_load(ptr %p) {
  %r = call <vscale x 4 x i32> @llvm.aarch64.sve.ld1.nxv4i32(<vscale x 4 x i1> zeroinitializer, ptr %p)
  ret <vscale x 4 x i32> %r
}
define <vscale x 4 x i32> @tgt_idle_load(ptr %p) {
  ret <vscale x 4 x i32> zeroinitializer
}

; expect: refuted (poison)
define <vscale x 4 x i32> @src_idle_load_is_defined(ptr %p) {
  %r = call <vscale x 4 x i32> @llvm.aarch64.sve.ld1.nxv4i32(<vscale x 4 x i1> zeroinitializer, ptr %p)
  ret <vscale x 4 x i32> %r
}
define <vscale x 4 x i32> @tgt_idle_load_is_defined(ptr %p) {
  ret <vscale x 4 x i32> poison
}

; expect: unknown (not modelled exactly)
define <vscale x 4 x i32> @src_active_load(ptr %p) {
  %r = call <vscale x 4 x i32> @llvm.aarch64.sve.ld1.nxv4i32(<vscale x 4 x i1> splat (i1 true), ptr %p)
  ret <vscale x 4 x i32> %r
}
define <vscale x 4 x i32> @tgt_active_load(ptr %p) {
  ret <vscale x 4 x i32> zeroinitializer
}
