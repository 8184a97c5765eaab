; SVE's predicates, and its operations that move lanes.

target triple = "aarch64"

; The pattern vl1 is the first lane.
; expect: proved
define <vscale x 4 x i1> @src_ptrue_one() {
  %r = call <vscale x 4 x i1> @llvm.aarch64.sve.ptrue.nxv4i1(i32 1)
  ret <vscale x 4 x i1> %r
}

define <vscale x 4 x i1> @tgt_ptrue_one() {
  %r = insertelement <vscale x 4 x i1> zeroinitializer, i1 true, i64 0
  ret <vscale x 4 x i1> %r
}

; A pattern of more lanes than there are gives none.
; expect: refuted (value)
define <vscale x 2 x i1> @src_ptrue_too_many() {
  %r = call <vscale x 2 x i1> @llvm.aarch64.sve.ptrue.nxv2i1(i32 3)
  ret <vscale x 2 x i1> %r
}

define <vscale x 2 x i1> @tgt_ptrue_too_many() {
  %r = call <vscale x 2 x i1> @llvm.get.active.lane.mask.nxv2i1.i32(i32 0, i32 3)
  ret <vscale x 2 x i1> %r
}

; The pattern mul3 leaves out the remainder.
; expect: proved
define <vscale x 16 x i1> @src_ptrue_mul3() {
  %r = call <vscale x 16 x i1> @llvm.aarch64.sve.ptrue.nxv16i1(i32 30)
  ret <vscale x 16 x i1> %r
}

define <vscale x 16 x i1> @tgt_ptrue_mul3() {
  %v = call i32 @llvm.vscale.i32()
  %n = mul i32 %v, 16
  %e = urem i32 %n, 3
  %m = sub i32 %n, %e
  %r = call <vscale x 16 x i1> @llvm.get.active.lane.mask.nxv16i1.i32(i32 0, i32 %m)
  ret <vscale x 16 x i1> %r
}

; The pattern vl32 is all or nothing.
; expect: proved
define <vscale x 16 x i1> @src_ptrue_vl32() {
  %r = call <vscale x 16 x i1> @llvm.aarch64.sve.ptrue.nxv16i1(i32 10)
  ret <vscale x 16 x i1> %r
}

define <vscale x 16 x i1> @tgt_ptrue_vl32() {
  %v = call i32 @llvm.vscale.i32()
  %n = mul i32 %v, 16
  %c = icmp uge i32 %n, 32
  %m = select i1 %c, i32 32, i32 0
  %r = call <vscale x 16 x i1> @llvm.get.active.lane.mask.nxv16i1.i32(i32 0, i32 %m)
  ret <vscale x 16 x i1> %r
}

; The number of lanes is a power of two.
; expect: proved
define <vscale x 4 x i1> @src_ptrue_pow2() {
  %r = call <vscale x 4 x i1> @llvm.aarch64.sve.ptrue.nxv4i1(i32 0)
  ret <vscale x 4 x i1> %r
}

define <vscale x 4 x i1> @tgt_ptrue_pow2() {
  %r = call <vscale x 4 x i1> @llvm.aarch64.sve.ptrue.nxv4i1(i32 31)
  ret <vscale x 4 x i1> %r
}

; Each copy of an undef lane is another use of it.
; expect: proved
define <vscale x 2 x i64> @src_tbl_splat(<vscale x 2 x i64> %a) {
  %r = call <vscale x 2 x i64> @llvm.aarch64.sve.tbl.nxv2i64(<vscale x 2 x i64> %a, <vscale x 2 x i64> zeroinitializer)
  ret <vscale x 2 x i64> %r
}

define <vscale x 2 x i64> @tgt_tbl_splat(<vscale x 2 x i64> %a) {
  %r = shufflevector <vscale x 2 x i64> %a, <vscale x 2 x i64> poison, <vscale x 2 x i32> zeroinitializer
  ret <vscale x 2 x i64> %r
}

; The same holds for a scalar.
; expect: proved
define <vscale x 2 x i64> @src_dup_x_splat(i64 %x) {
  %r = call <vscale x 2 x i64> @llvm.aarch64.sve.dup.x.nxv2i64(i64 %x)
  ret <vscale x 2 x i64> %r
}

define <vscale x 2 x i64> @tgt_dup_x_splat(i64 %x) {
  %v = insertelement <vscale x 2 x i64> poison, i64 %x, i64 0
  %r = shufflevector <vscale x 2 x i64> %v, <vscale x 2 x i64> poison, <vscale x 2 x i32> zeroinitializer
  ret <vscale x 2 x i64> %r
}

; Only the active lane is replaced.
; expect: proved
define <vscale x 2 x i64> @src_dup(<vscale x 2 x i64> noundef %a, i64 noundef %x) {
  %p = call <vscale x 2 x i1> @llvm.aarch64.sve.ptrue.nxv2i1(i32 1)
  %r = call <vscale x 2 x i64> @llvm.aarch64.sve.dup.nxv2i64(<vscale x 2 x i64> %a, <vscale x 2 x i1> %p, i64 %x)
  ret <vscale x 2 x i64> %r
}

define <vscale x 2 x i64> @tgt_dup(<vscale x 2 x i64> noundef %a, i64 noundef %x) {
  %r = insertelement <vscale x 2 x i64> %a, i64 %x, i64 0
  ret <vscale x 2 x i64> %r
}

; Every lane is set.
; expect: refuted (value)
define <vscale x 2 x i64> @src_dup_x(i64 noundef %x) {
  %r = call <vscale x 2 x i64> @llvm.aarch64.sve.dup.x.nxv2i64(i64 %x)
  ret <vscale x 2 x i64> %r
}

define <vscale x 2 x i64> @tgt_dup_x(i64 noundef %x) {
  %r = insertelement <vscale x 2 x i64> zeroinitializer, i64 %x, i64 0
  ret <vscale x 2 x i64> %r
}

; Active lanes come from the first vector.
; expect: proved
define <vscale x 2 x i64> @src_sel(<vscale x 2 x i1> noundef %p, <vscale x 2 x i64> noundef %a, <vscale x 2 x i64> noundef %b) {
  %r = call <vscale x 2 x i64> @llvm.aarch64.sve.sel.nxv2i64(<vscale x 2 x i1> %p, <vscale x 2 x i64> %a, <vscale x 2 x i64> %b)
  ret <vscale x 2 x i64> %r
}

define <vscale x 2 x i64> @tgt_sel(<vscale x 2 x i1> noundef %p, <vscale x 2 x i64> noundef %a, <vscale x 2 x i64> noundef %b) {
  %q = xor <vscale x 2 x i1> %p, splat (i1 true)
  %r = select <vscale x 2 x i1> %q, <vscale x 2 x i64> %b, <vscale x 2 x i64> %a
  ret <vscale x 2 x i64> %r
}

; Widening and narrowing again loses nothing.
; expect: proved
define <vscale x 4 x i1> @src_svbool(<vscale x 4 x i1> %p) {
  %b = call <vscale x 16 x i1> @llvm.aarch64.sve.convert.to.svbool.nxv4i1(<vscale x 4 x i1> %p)
  %r = call <vscale x 4 x i1> @llvm.aarch64.sve.convert.from.svbool.nxv4i1(<vscale x 16 x i1> %b)
  ret <vscale x 4 x i1> %r
}

define <vscale x 4 x i1> @tgt_svbool(<vscale x 4 x i1> %p) {
  ret <vscale x 4 x i1> %p
}

; The bits between the lanes are cleared.
; expect: refuted (value)
define <vscale x 16 x i1> @src_svbool_narrowed(<vscale x 16 x i1> noundef %p) {
  %n = call <vscale x 4 x i1> @llvm.aarch64.sve.convert.from.svbool.nxv4i1(<vscale x 16 x i1> %p)
  %r = call <vscale x 16 x i1> @llvm.aarch64.sve.convert.to.svbool.nxv4i1(<vscale x 4 x i1> %n)
  ret <vscale x 16 x i1> %r
}

define <vscale x 16 x i1> @tgt_svbool_narrowed(<vscale x 16 x i1> noundef %p) {
  ret <vscale x 16 x i1> %p
}

; Inactive lanes of a predicate operation are false.
; expect: proved
define <vscale x 2 x i1> @src_zeroing(<vscale x 2 x i1> noundef %p, <vscale x 2 x i1> noundef %a, <vscale x 2 x i1> noundef %b) {
  %r = call <vscale x 2 x i1> @llvm.aarch64.sve.orr.z.nxv2i1(<vscale x 2 x i1> %p, <vscale x 2 x i1> %a, <vscale x 2 x i1> %b)
  ret <vscale x 2 x i1> %r
}

define <vscale x 2 x i1> @tgt_zeroing(<vscale x 2 x i1> noundef %p, <vscale x 2 x i1> noundef %a, <vscale x 2 x i1> noundef %b) {
  %o = or <vscale x 2 x i1> %a, %b
  %r = and <vscale x 2 x i1> %o, %p
  ret <vscale x 2 x i1> %r
}

; An index out of range gives zero.
; expect: proved
define <vscale x 2 x i64> @src_tbl(<vscale x 2 x i64> noundef %a) {
  %r = call <vscale x 2 x i64> @llvm.aarch64.sve.tbl.nxv2i64(<vscale x 2 x i64> %a, <vscale x 2 x i64> splat (i64 32))
  ret <vscale x 2 x i64> %r
}

define <vscale x 2 x i64> @tgt_tbl(<vscale x 2 x i64> noundef %a) {
  ret <vscale x 2 x i64> zeroinitializer
}

; Indices do not wrap.
; expect: refuted (value)
define <vscale x 2 x i64> @src_tbl_wrapped(<vscale x 2 x i64> noundef %a) {
  %r = call <vscale x 2 x i64> @llvm.aarch64.sve.tbl.nxv2i64(<vscale x 2 x i64> %a, <vscale x 2 x i64> splat (i64 32))
  ret <vscale x 2 x i64> %r
}

define <vscale x 2 x i64> @tgt_tbl_wrapped(<vscale x 2 x i64> noundef %a) {
  %r = shufflevector <vscale x 2 x i64> %a, <vscale x 2 x i64> poison, <vscale x 2 x i32> zeroinitializer
  ret <vscale x 2 x i64> %r
}

; The first 128 bits are repeated.
; expect: proved
define <vscale x 2 x i64> @src_dupq(<vscale x 2 x i64> noundef %a) {
  %r = call <vscale x 2 x i64> @llvm.aarch64.sve.dupq.lane.nxv2i64(<vscale x 2 x i64> %a, i64 0)
  ret <vscale x 2 x i64> %r
}

define <vscale x 2 x i64> @tgt_dupq(<vscale x 2 x i64> noundef %a) {
  %s = call <vscale x 2 x i64> @llvm.stepvector.nxv2i64()
  %i = and <vscale x 2 x i64> %s, splat (i64 1)
  %r = call <vscale x 2 x i64> @llvm.aarch64.sve.tbl.nxv2i64(<vscale x 2 x i64> %a, <vscale x 2 x i64> %i)
  ret <vscale x 2 x i64> %r
}

; A vector may have more than 128 bits.
; expect: refuted (value)
define <vscale x 2 x i64> @src_dupq_dropped(<vscale x 2 x i64> noundef %a) {
  %r = call <vscale x 2 x i64> @llvm.aarch64.sve.dupq.lane.nxv2i64(<vscale x 2 x i64> %a, i64 0)
  ret <vscale x 2 x i64> %r
}

define <vscale x 2 x i64> @tgt_dupq_dropped(<vscale x 2 x i64> noundef %a) {
  ret <vscale x 2 x i64> %a
}

; The narrow operand of an equality is sign-extended.
; expect: proved
define <vscale x 4 x i1> @src_wide(<vscale x 4 x i1> noundef %p, <vscale x 4 x i32> noundef %a) {
  %r = call <vscale x 4 x i1> @llvm.aarch64.sve.cmpeq.wide.nxv4i32(<vscale x 4 x i1> %p, <vscale x 4 x i32> %a, <vscale x 2 x i64> splat (i64 -1))
  ret <vscale x 4 x i1> %r
}

define <vscale x 4 x i1> @tgt_wide(<vscale x 4 x i1> noundef %p, <vscale x 4 x i32> noundef %a) {
  %c = icmp eq <vscale x 4 x i32> %a, splat (i32 -1)
  %r = and <vscale x 4 x i1> %c, %p
  ret <vscale x 4 x i1> %r
}

; All 64 bits are compared.
; expect: refuted (value)
define <vscale x 4 x i1> @src_wide_truncated(<vscale x 4 x i1> noundef %p, <vscale x 4 x i32> noundef %a) {
  %r = call <vscale x 4 x i1> @llvm.aarch64.sve.cmphi.wide.nxv4i32(<vscale x 4 x i1> %p, <vscale x 4 x i32> %a, <vscale x 2 x i64> splat (i64 4294967296))
  ret <vscale x 4 x i1> %r
}

define <vscale x 4 x i1> @tgt_wide_truncated(<vscale x 4 x i1> noundef %p, <vscale x 4 x i32> noundef %a) {
  %r = call <vscale x 4 x i1> @llvm.aarch64.sve.cmphi.nxv4i32(<vscale x 4 x i1> %p, <vscale x 4 x i32> %a, <vscale x 4 x i32> zeroinitializer)
  ret <vscale x 4 x i1> %r
}

; The quadword is outside the vector, but a NaN in the argument may still make the result poison.
; expect: unknown
define <vscale x 4 x float> @src_unmoved_nan(<vscale x 4 x float> %v) {
  ret <vscale x 4 x float> zeroinitializer
}

define <vscale x 4 x float> @tgt_unmoved_nan(<vscale x 4 x float> %v) {
  %r = call nnan <vscale x 4 x float> @llvm.aarch64.sve.dupq.lane.nxv4f32(<vscale x 4 x float> %v, i64 64)
  ret <vscale x 4 x float> %r
}

declare <vscale x 4 x float> @llvm.aarch64.sve.dupq.lane.nxv4f32(<vscale x 4 x float>, i64)
