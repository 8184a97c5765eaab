; Predicated arithmetic of SVE.

target triple = "aarch64"

; A count of the width shifts every bit out.
; expect: proved
define <vscale x 2 x i64> @src_lsl(<vscale x 2 x i64> noundef %a) {
  %r = call <vscale x 2 x i64> @llvm.aarch64.sve.lsl.nxv2i64(<vscale x 2 x i1> splat (i1 true), <vscale x 2 x i64> %a, <vscale x 2 x i64> splat (i64 64))
  ret <vscale x 2 x i64> %r
}

define <vscale x 2 x i64> @tgt_lsl(<vscale x 2 x i64> noundef %a) {
  ret <vscale x 2 x i64> zeroinitializer
}

; The count is not taken modulo the width.
; expect: refuted (value)
define <vscale x 2 x i64> @src_lsl_misread(<vscale x 2 x i64> noundef %a) {
  %r = call <vscale x 2 x i64> @llvm.aarch64.sve.lsl.nxv2i64(<vscale x 2 x i1> splat (i1 true), <vscale x 2 x i64> %a, <vscale x 2 x i64> splat (i64 65))
  ret <vscale x 2 x i64> %r
}

define <vscale x 2 x i64> @tgt_lsl_misread(<vscale x 2 x i64> noundef %a) {
  %r = shl <vscale x 2 x i64> %a, splat (i64 1)
  ret <vscale x 2 x i64> %r
}

; The whole lane is the count.
; expect: proved
define <vscale x 2 x i64> @src_lsr(<vscale x 2 x i64> noundef %a) {
  %r = call <vscale x 2 x i64> @llvm.aarch64.sve.lsr.nxv2i64(<vscale x 2 x i1> splat (i1 true), <vscale x 2 x i64> %a, <vscale x 2 x i64> splat (i64 256))
  ret <vscale x 2 x i64> %r
}

define <vscale x 2 x i64> @tgt_lsr(<vscale x 2 x i64> noundef %a) {
  ret <vscale x 2 x i64> zeroinitializer
}

; Zeros are shifted in.
; expect: refuted (value)
define <vscale x 2 x i64> @src_lsr_misread(<vscale x 2 x i64> noundef %a) {
  %r = call <vscale x 2 x i64> @llvm.aarch64.sve.lsr.nxv2i64(<vscale x 2 x i1> splat (i1 true), <vscale x 2 x i64> %a, <vscale x 2 x i64> splat (i64 1))
  ret <vscale x 2 x i64> %r
}

define <vscale x 2 x i64> @tgt_lsr_misread(<vscale x 2 x i64> noundef %a) {
  %r = ashr <vscale x 2 x i64> %a, splat (i64 1)
  ret <vscale x 2 x i64> %r
}

; A large count leaves the sign.
; expect: proved
define <vscale x 2 x i64> @src_asr(<vscale x 2 x i64> noundef %a) {
  %r = call <vscale x 2 x i64> @llvm.aarch64.sve.asr.nxv2i64(<vscale x 2 x i1> splat (i1 true), <vscale x 2 x i64> %a, <vscale x 2 x i64> splat (i64 -1))
  ret <vscale x 2 x i64> %r
}

define <vscale x 2 x i64> @tgt_asr(<vscale x 2 x i64> noundef %a) {
  %r = ashr <vscale x 2 x i64> %a, splat (i64 63)
  ret <vscale x 2 x i64> %r
}

; A negative lane does not become zero.
; expect: refuted (value)
define <vscale x 2 x i64> @src_asr_misread(<vscale x 2 x i64> noundef %a) {
  %r = call <vscale x 2 x i64> @llvm.aarch64.sve.asr.nxv2i64(<vscale x 2 x i1> splat (i1 true), <vscale x 2 x i64> %a, <vscale x 2 x i64> splat (i64 64))
  ret <vscale x 2 x i64> %r
}

define <vscale x 2 x i64> @tgt_asr_misread(<vscale x 2 x i64> noundef %a) {
  ret <vscale x 2 x i64> zeroinitializer
}

; Division by zero gives zero.
; expect: proved
define <vscale x 2 x i64> @src_udiv(<vscale x 2 x i64> noundef %a) {
  %r = call <vscale x 2 x i64> @llvm.aarch64.sve.udiv.nxv2i64(<vscale x 2 x i1> splat (i1 true), <vscale x 2 x i64> %a, <vscale x 2 x i64> splat (i64 0))
  ret <vscale x 2 x i64> %r
}

define <vscale x 2 x i64> @tgt_udiv(<vscale x 2 x i64> noundef %a) {
  ret <vscale x 2 x i64> zeroinitializer
}

; The dividend is unsigned.
; expect: refuted (value)
define <vscale x 2 x i64> @src_udiv_misread(<vscale x 2 x i64> noundef %a) {
  %r = call <vscale x 2 x i64> @llvm.aarch64.sve.udiv.nxv2i64(<vscale x 2 x i1> splat (i1 true), <vscale x 2 x i64> %a, <vscale x 2 x i64> splat (i64 2))
  ret <vscale x 2 x i64> %r
}

define <vscale x 2 x i64> @tgt_udiv_misread(<vscale x 2 x i64> noundef %a) {
  %r = ashr <vscale x 2 x i64> %a, splat (i64 1)
  ret <vscale x 2 x i64> %r
}

; The least value divided by -1 wraps.
; expect: proved
define <vscale x 2 x i64> @src_sdiv(<vscale x 2 x i64> noundef %a) {
  %r = call <vscale x 2 x i64> @llvm.aarch64.sve.sdiv.nxv2i64(<vscale x 2 x i1> splat (i1 true), <vscale x 2 x i64> %a, <vscale x 2 x i64> splat (i64 -1))
  ret <vscale x 2 x i64> %r
}

define <vscale x 2 x i64> @tgt_sdiv(<vscale x 2 x i64> noundef %a) {
  %r = sub <vscale x 2 x i64> zeroinitializer, %a
  ret <vscale x 2 x i64> %r
}

; Division by zero gives zero.
; expect: refuted (value)
define <vscale x 2 x i64> @src_sdiv_misread(<vscale x 2 x i64> noundef %a) {
  %r = call <vscale x 2 x i64> @llvm.aarch64.sve.sdiv.nxv2i64(<vscale x 2 x i1> splat (i1 true), <vscale x 2 x i64> %a, <vscale x 2 x i64> splat (i64 0))
  ret <vscale x 2 x i64> %r
}

define <vscale x 2 x i64> @tgt_sdiv_misread(<vscale x 2 x i64> noundef %a) {
  ret <vscale x 2 x i64> splat (i64 -1)
}

; The second operand is inverted.
; expect: proved
define <vscale x 2 x i64> @src_bic(<vscale x 2 x i64> noundef %a) {
  %r = call <vscale x 2 x i64> @llvm.aarch64.sve.bic.nxv2i64(<vscale x 2 x i1> splat (i1 true), <vscale x 2 x i64> %a, <vscale x 2 x i64> splat (i64 5))
  ret <vscale x 2 x i64> %r
}

define <vscale x 2 x i64> @tgt_bic(<vscale x 2 x i64> noundef %a) {
  %r = and <vscale x 2 x i64> %a, splat (i64 -6)
  ret <vscale x 2 x i64> %r
}

; This is no plain conjunction.
; expect: refuted (value)
define <vscale x 2 x i64> @src_bic_misread(<vscale x 2 x i64> noundef %a) {
  %r = call <vscale x 2 x i64> @llvm.aarch64.sve.bic.nxv2i64(<vscale x 2 x i1> splat (i1 true), <vscale x 2 x i64> %a, <vscale x 2 x i64> splat (i64 5))
  ret <vscale x 2 x i64> %r
}

define <vscale x 2 x i64> @tgt_bic_misread(<vscale x 2 x i64> noundef %a) {
  %r = and <vscale x 2 x i64> %a, splat (i64 5)
  ret <vscale x 2 x i64> %r
}

; The high half of a product with 4 is the top two bits.
; expect: proved
define <vscale x 2 x i64> @src_umulh(<vscale x 2 x i64> noundef %a) {
  %r = call <vscale x 2 x i64> @llvm.aarch64.sve.umulh.nxv2i64(<vscale x 2 x i1> splat (i1 true), <vscale x 2 x i64> %a, <vscale x 2 x i64> splat (i64 4))
  ret <vscale x 2 x i64> %r
}

define <vscale x 2 x i64> @tgt_umulh(<vscale x 2 x i64> noundef %a) {
  %r = lshr <vscale x 2 x i64> %a, splat (i64 62)
  ret <vscale x 2 x i64> %r
}

; The operands are not sign-extended.
; expect: refuted (value)
define <vscale x 2 x i64> @src_umulh_misread(<vscale x 2 x i64> noundef %a) {
  %r = call <vscale x 2 x i64> @llvm.aarch64.sve.umulh.nxv2i64(<vscale x 2 x i1> splat (i1 true), <vscale x 2 x i64> %a, <vscale x 2 x i64> splat (i64 1))
  ret <vscale x 2 x i64> %r
}

define <vscale x 2 x i64> @tgt_umulh_misread(<vscale x 2 x i64> noundef %a) {
  %r = ashr <vscale x 2 x i64> %a, splat (i64 63)
  ret <vscale x 2 x i64> %r
}

; The high half of a product with 1 is the sign.
; expect: proved
define <vscale x 2 x i64> @src_smulh(<vscale x 2 x i64> noundef %a) {
  %r = call <vscale x 2 x i64> @llvm.aarch64.sve.smulh.nxv2i64(<vscale x 2 x i1> splat (i1 true), <vscale x 2 x i64> %a, <vscale x 2 x i64> splat (i64 1))
  ret <vscale x 2 x i64> %r
}

define <vscale x 2 x i64> @tgt_smulh(<vscale x 2 x i64> noundef %a) {
  %r = ashr <vscale x 2 x i64> %a, splat (i64 63)
  ret <vscale x 2 x i64> %r
}

; The operands are not zero-extended.
; expect: refuted (value)
define <vscale x 2 x i64> @src_smulh_misread(<vscale x 2 x i64> noundef %a) {
  %r = call <vscale x 2 x i64> @llvm.aarch64.sve.smulh.nxv2i64(<vscale x 2 x i1> splat (i1 true), <vscale x 2 x i64> %a, <vscale x 2 x i64> splat (i64 1))
  ret <vscale x 2 x i64> %r
}

define <vscale x 2 x i64> @tgt_smulh_misread(<vscale x 2 x i64> noundef %a) {
  ret <vscale x 2 x i64> zeroinitializer
}

; No unsigned value is above all ones.
; expect: proved
define <vscale x 2 x i64> @src_uabd(<vscale x 2 x i64> noundef %a) {
  %r = call <vscale x 2 x i64> @llvm.aarch64.sve.uabd.nxv2i64(<vscale x 2 x i1> splat (i1 true), <vscale x 2 x i64> %a, <vscale x 2 x i64> splat (i64 -1))
  ret <vscale x 2 x i64> %r
}

define <vscale x 2 x i64> @tgt_uabd(<vscale x 2 x i64> noundef %a) {
  %r = xor <vscale x 2 x i64> %a, splat (i64 -1)
  ret <vscale x 2 x i64> %r
}

; The distance from 0 to 1 is 1.
; expect: refuted (value)
define <vscale x 2 x i64> @src_uabd_misread(<vscale x 2 x i64> noundef %a) {
  %r = call <vscale x 2 x i64> @llvm.aarch64.sve.uabd.nxv2i64(<vscale x 2 x i1> splat (i1 true), <vscale x 2 x i64> %a, <vscale x 2 x i64> splat (i64 1))
  ret <vscale x 2 x i64> %r
}

define <vscale x 2 x i64> @tgt_uabd_misread(<vscale x 2 x i64> noundef %a) {
  %r = sub <vscale x 2 x i64> %a, splat (i64 1)
  ret <vscale x 2 x i64> %r
}

; The distance from zero is the magnitude.
; expect: proved
define <vscale x 2 x i64> @src_sabd(<vscale x 2 x i64> noundef %a) {
  %r = call <vscale x 2 x i64> @llvm.aarch64.sve.sabd.nxv2i64(<vscale x 2 x i1> splat (i1 true), <vscale x 2 x i64> %a, <vscale x 2 x i64> splat (i64 0))
  ret <vscale x 2 x i64> %r
}

define <vscale x 2 x i64> @tgt_sabd(<vscale x 2 x i64> noundef %a) {
  %r = call <vscale x 2 x i64> @llvm.abs.nxv2i64(<vscale x 2 x i64> %a, i1 false)
  ret <vscale x 2 x i64> %r
}

; A negative lane changes.
; expect: refuted (value)
define <vscale x 2 x i64> @src_sabd_misread(<vscale x 2 x i64> noundef %a) {
  %r = call <vscale x 2 x i64> @llvm.aarch64.sve.sabd.nxv2i64(<vscale x 2 x i1> splat (i1 true), <vscale x 2 x i64> %a, <vscale x 2 x i64> splat (i64 0))
  ret <vscale x 2 x i64> %r
}

define <vscale x 2 x i64> @tgt_sabd_misread(<vscale x 2 x i64> noundef %a) {
  ret <vscale x 2 x i64> %a
}

; Inactive lanes keep the first operand, even of a reversed form.
; expect: proved
define <vscale x 2 x i64> @src_merging(<vscale x 2 x i1> noundef %p, <vscale x 2 x i64> noundef %a, <vscale x 2 x i64> noundef %b) {
  %r = call <vscale x 2 x i64> @llvm.aarch64.sve.subr.nxv2i64(<vscale x 2 x i1> %p, <vscale x 2 x i64> %a, <vscale x 2 x i64> %b)
  ret <vscale x 2 x i64> %r
}

define <vscale x 2 x i64> @tgt_merging(<vscale x 2 x i1> noundef %p, <vscale x 2 x i64> noundef %a, <vscale x 2 x i64> noundef %b) {
  %d = sub <vscale x 2 x i64> %b, %a
  %r = select <vscale x 2 x i1> %p, <vscale x 2 x i64> %d, <vscale x 2 x i64> %a
  ret <vscale x 2 x i64> %r
}

; The inactive lanes differ.
; expect: refuted (value)
define <vscale x 2 x i64> @src_merging_commuted(<vscale x 2 x i1> noundef %p, <vscale x 2 x i64> noundef %a, <vscale x 2 x i64> noundef %b) {
  %r = call <vscale x 2 x i64> @llvm.aarch64.sve.add.nxv2i64(<vscale x 2 x i1> %p, <vscale x 2 x i64> %a, <vscale x 2 x i64> %b)
  ret <vscale x 2 x i64> %r
}

define <vscale x 2 x i64> @tgt_merging_commuted(<vscale x 2 x i1> noundef %p, <vscale x 2 x i64> noundef %a, <vscale x 2 x i64> noundef %b) {
  %r = call <vscale x 2 x i64> @llvm.aarch64.sve.add.nxv2i64(<vscale x 2 x i1> %p, <vscale x 2 x i64> %b, <vscale x 2 x i64> %a)
  ret <vscale x 2 x i64> %r
}

; Inactive lanes may hold anything.
; expect: proved
define <vscale x 2 x i64> @src_undefined_lanes(<vscale x 2 x i1> noundef %p, <vscale x 2 x i64> noundef %a, <vscale x 2 x i64> noundef %b) {
  %r = call <vscale x 2 x i64> @llvm.aarch64.sve.add.u.nxv2i64(<vscale x 2 x i1> %p, <vscale x 2 x i64> %a, <vscale x 2 x i64> %b)
  ret <vscale x 2 x i64> %r
}

define <vscale x 2 x i64> @tgt_undefined_lanes(<vscale x 2 x i1> noundef %p, <vscale x 2 x i64> noundef %a, <vscale x 2 x i64> noundef %b) {
  %r = add <vscale x 2 x i64> %a, %b
  ret <vscale x 2 x i64> %r
}

; The inactive lanes were defined.
; expect: refuted
define <vscale x 2 x i64> @src_undefined_lanes_introduced(<vscale x 2 x i1> noundef %p, <vscale x 2 x i64> noundef %a, <vscale x 2 x i64> noundef %b) {
  %r = call <vscale x 2 x i64> @llvm.aarch64.sve.add.nxv2i64(<vscale x 2 x i1> %p, <vscale x 2 x i64> %a, <vscale x 2 x i64> %b)
  ret <vscale x 2 x i64> %r
}

define <vscale x 2 x i64> @tgt_undefined_lanes_introduced(<vscale x 2 x i1> noundef %p, <vscale x 2 x i64> noundef %a, <vscale x 2 x i64> noundef %b) {
  %r = call <vscale x 2 x i64> @llvm.aarch64.sve.add.u.nxv2i64(<vscale x 2 x i1> %p, <vscale x 2 x i64> %a, <vscale x 2 x i64> %b)
  ret <vscale x 2 x i64> %r
}

; Whether poison reaches an inactive lane is not specified.
; expect: unknown (not fully specified)
define <vscale x 2 x i64> @src_undefined_lanes_poison(<vscale x 2 x i1> noundef %p, <vscale x 2 x i64> %a) {
  %r = call <vscale x 2 x i64> @llvm.aarch64.sve.mul.u.nxv2i64(<vscale x 2 x i1> %p, <vscale x 2 x i64> %a, <vscale x 2 x i64> splat (i64 1))
  ret <vscale x 2 x i64> %r
}

define <vscale x 2 x i64> @tgt_undefined_lanes_poison(<vscale x 2 x i1> noundef %p, <vscale x 2 x i64> %a) {
  ret <vscale x 2 x i64> %a
}

; The product of the first two operands is taken from the third.
; expect: proved
define <vscale x 2 x i64> @src_msb(<vscale x 2 x i1> noundef %p, <vscale x 2 x i64> noundef %a, <vscale x 2 x i64> noundef %b) {
  %r = call <vscale x 2 x i64> @llvm.aarch64.sve.msb.nxv2i64(<vscale x 2 x i1> %p, <vscale x 2 x i64> %a, <vscale x 2 x i64> splat (i64 2), <vscale x 2 x i64> %b)
  ret <vscale x 2 x i64> %r
}

define <vscale x 2 x i64> @tgt_msb(<vscale x 2 x i1> noundef %p, <vscale x 2 x i64> noundef %a, <vscale x 2 x i64> noundef %b) {
  %m = shl <vscale x 2 x i64> %a, splat (i64 1)
  %d = sub <vscale x 2 x i64> %b, %m
  %r = select <vscale x 2 x i1> %p, <vscale x 2 x i64> %d, <vscale x 2 x i64> %a
  ret <vscale x 2 x i64> %r
}

; The zeros are ordered.
; expect: proved
define <vscale x 8 x half> @src_fminnm() {
  %r = call <vscale x 8 x half> @llvm.aarch64.sve.fminnm.nxv8f16(<vscale x 8 x i1> splat (i1 true), <vscale x 8 x half> splat (half 0xH0000), <vscale x 8 x half> splat (half 0xH8000))
  ret <vscale x 8 x half> %r
}

define <vscale x 8 x half> @tgt_fminnm() {
  ret <vscale x 8 x half> splat (half 0xH8000)
}

; A signalling NaN is not passed over.
; expect: refuted (value)
define <vscale x 8 x half> @src_fminnm_signalling() {
  %r = call <vscale x 8 x half> @llvm.aarch64.sve.fminnm.nxv8f16(<vscale x 8 x i1> splat (i1 true), <vscale x 8 x half> splat (half 0xH3C00), <vscale x 8 x half> splat (half 0xH7D00))
  ret <vscale x 8 x half> %r
}

define <vscale x 8 x half> @tgt_fminnm_signalling() {
  ret <vscale x 8 x half> splat (half 0xH3C00)
}

; The zeros are ordered.
; expect: proved
define <vscale x 8 x half> @src_fmaxnm() {
  %r = call <vscale x 8 x half> @llvm.aarch64.sve.fmaxnm.nxv8f16(<vscale x 8 x i1> splat (i1 true), <vscale x 8 x half> splat (half 0xH0000), <vscale x 8 x half> splat (half 0xH8000))
  ret <vscale x 8 x half> %r
}

define <vscale x 8 x half> @tgt_fmaxnm() {
  ret <vscale x 8 x half> splat (half 0xH0000)
}

; A signalling NaN is not passed over.
; expect: refuted (value)
define <vscale x 8 x half> @src_fmaxnm_signalling() {
  %r = call <vscale x 8 x half> @llvm.aarch64.sve.fmaxnm.nxv8f16(<vscale x 8 x i1> splat (i1 true), <vscale x 8 x half> splat (half 0xH3C00), <vscale x 8 x half> splat (half 0xH7D00))
  ret <vscale x 8 x half> %r
}

define <vscale x 8 x half> @tgt_fmaxnm_signalling() {
  ret <vscale x 8 x half> splat (half 0xH3C00)
}

; 2 + 3 * 5 is 17.
; expect: proved
define <vscale x 8 x half> @src_fmla() {
  %r = call <vscale x 8 x half> @llvm.aarch64.sve.fmla.nxv8f16(<vscale x 8 x i1> splat (i1 true), <vscale x 8 x half> splat (half 0xH4000), <vscale x 8 x half> splat (half 0xH4200), <vscale x 8 x half> splat (half 0xH4500))
  ret <vscale x 8 x half> %r
}

define <vscale x 8 x half> @tgt_fmla() {
  ret <vscale x 8 x half> splat (half 0xH4C40)
}

; 2 - 3 * 5 is -13.
; expect: proved
define <vscale x 8 x half> @src_fmls() {
  %r = call <vscale x 8 x half> @llvm.aarch64.sve.fmls.nxv8f16(<vscale x 8 x i1> splat (i1 true), <vscale x 8 x half> splat (half 0xH4000), <vscale x 8 x half> splat (half 0xH4200), <vscale x 8 x half> splat (half 0xH4500))
  ret <vscale x 8 x half> %r
}

define <vscale x 8 x half> @tgt_fmls() {
  ret <vscale x 8 x half> splat (half 0xHCA80)
}

; -2 - 3 * 5 is -17.
; expect: proved
define <vscale x 8 x half> @src_fnmla() {
  %r = call <vscale x 8 x half> @llvm.aarch64.sve.fnmla.nxv8f16(<vscale x 8 x i1> splat (i1 true), <vscale x 8 x half> splat (half 0xH4000), <vscale x 8 x half> splat (half 0xH4200), <vscale x 8 x half> splat (half 0xH4500))
  ret <vscale x 8 x half> %r
}

define <vscale x 8 x half> @tgt_fnmla() {
  ret <vscale x 8 x half> splat (half 0xHCC40)
}

; -2 + 3 * 5 is 13.
; expect: proved
define <vscale x 8 x half> @src_fnmls() {
  %r = call <vscale x 8 x half> @llvm.aarch64.sve.fnmls.nxv8f16(<vscale x 8 x i1> splat (i1 true), <vscale x 8 x half> splat (half 0xH4000), <vscale x 8 x half> splat (half 0xH4200), <vscale x 8 x half> splat (half 0xH4500))
  ret <vscale x 8 x half> %r
}

define <vscale x 8 x half> @tgt_fnmls() {
  ret <vscale x 8 x half> splat (half 0xH4A80)
}

; 2 * 3 + 5 is 11.
; expect: proved
define <vscale x 8 x half> @src_fmad() {
  %r = call <vscale x 8 x half> @llvm.aarch64.sve.fmad.nxv8f16(<vscale x 8 x i1> splat (i1 true), <vscale x 8 x half> splat (half 0xH4000), <vscale x 8 x half> splat (half 0xH4200), <vscale x 8 x half> splat (half 0xH4500))
  ret <vscale x 8 x half> %r
}

define <vscale x 8 x half> @tgt_fmad() {
  ret <vscale x 8 x half> splat (half 0xH4980)
}

; -2 * 3 + 5 is -1.
; expect: proved
define <vscale x 8 x half> @src_fmsb() {
  %r = call <vscale x 8 x half> @llvm.aarch64.sve.fmsb.nxv8f16(<vscale x 8 x i1> splat (i1 true), <vscale x 8 x half> splat (half 0xH4000), <vscale x 8 x half> splat (half 0xH4200), <vscale x 8 x half> splat (half 0xH4500))
  ret <vscale x 8 x half> %r
}

define <vscale x 8 x half> @tgt_fmsb() {
  ret <vscale x 8 x half> splat (half 0xHBC00)
}

; -2 * 3 - 5 is -11.
; expect: proved
define <vscale x 8 x half> @src_fnmad() {
  %r = call <vscale x 8 x half> @llvm.aarch64.sve.fnmad.nxv8f16(<vscale x 8 x i1> splat (i1 true), <vscale x 8 x half> splat (half 0xH4000), <vscale x 8 x half> splat (half 0xH4200), <vscale x 8 x half> splat (half 0xH4500))
  ret <vscale x 8 x half> %r
}

define <vscale x 8 x half> @tgt_fnmad() {
  ret <vscale x 8 x half> splat (half 0xHC980)
}

; 2 * 3 - 5 is 1.
; expect: proved
define <vscale x 8 x half> @src_fnmsb() {
  %r = call <vscale x 8 x half> @llvm.aarch64.sve.fnmsb.nxv8f16(<vscale x 8 x i1> splat (i1 true), <vscale x 8 x half> splat (half 0xH4000), <vscale x 8 x half> splat (half 0xH4200), <vscale x 8 x half> splat (half 0xH4500))
  ret <vscale x 8 x half> %r
}

define <vscale x 8 x half> @tgt_fnmsb() {
  ret <vscale x 8 x half> splat (half 0xH3C00)
}
