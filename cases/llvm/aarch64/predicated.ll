; Intrinsics of SVE and NEON against plain instructions, and then against a likely misreading.
; arguments: --vscale 1

target triple = "aarch64"

%G = type <vscale x 2 x i1>
%I = type <vscale x 2 x i64>
%F = type <vscale x 2 x half>

; expect: proved
define %G @src_and_z(%G noundef %g, %G noundef %a, %G noundef %b) {
  %r = call %G @llvm.aarch64.sve.and.z.nxv2i1(%G %g, %G %a, %G %b)
  ret %G %r
}
define %G @tgt_and_z(%G noundef %g, %G noundef %a, %G noundef %b) {
  %x = and %G %a, %b
  %r = select %G %g, %G %x, %G zeroinitializer
  ret %G %r
}

; expect: refuted (value)
define %G @src_and_z_misread(%G noundef %g, %G noundef %a, %G noundef %b) {
  %r = call %G @llvm.aarch64.sve.and.z.nxv2i1(%G %g, %G %a, %G %b)
  ret %G %r
}
define %G @tgt_and_z_misread(%G noundef %g, %G noundef %a, %G noundef %b) {
  %x = or %G %a, %b
  %r = select %G %g, %G %x, %G zeroinitializer
  ret %G %r
}

; expect: refuted (value)
define %G @src_orr_z_misread(%G noundef %g, %G noundef %a, %G noundef %b) {
  %r = call %G @llvm.aarch64.sve.orr.z.nxv2i1(%G %g, %G %a, %G %b)
  ret %G %r
}
define %G @tgt_orr_z_misread(%G noundef %g, %G noundef %a, %G noundef %b) {
  %x = xor %G %a, %b
  %r = select %G %g, %G %x, %G zeroinitializer
  ret %G %r
}

; expect: proved
define %G @src_eor_z(%G noundef %g, %G noundef %a, %G noundef %b) {
  %r = call %G @llvm.aarch64.sve.eor.z.nxv2i1(%G %g, %G %a, %G %b)
  ret %G %r
}
define %G @tgt_eor_z(%G noundef %g, %G noundef %a, %G noundef %b) {
  %x = xor %G %a, %b
  %r = select %G %g, %G %x, %G zeroinitializer
  ret %G %r
}

; expect: refuted (value)
define %G @src_eor_z_misread(%G noundef %g, %G noundef %a, %G noundef %b) {
  %r = call %G @llvm.aarch64.sve.eor.z.nxv2i1(%G %g, %G %a, %G %b)
  ret %G %r
}
define %G @tgt_eor_z_misread(%G noundef %g, %G noundef %a, %G noundef %b) {
  %x = or %G %a, %b
  %r = select %G %g, %G %x, %G zeroinitializer
  ret %G %r
}

; expect: proved
define %G @src_bic_z(%G noundef %g, %G noundef %a, %G noundef %b) {
  %r = call %G @llvm.aarch64.sve.bic.z.nxv2i1(%G %g, %G %a, %G %b)
  ret %G %r
}
define %G @tgt_bic_z(%G noundef %g, %G noundef %a, %G noundef %b) {
  %n = xor %G %b, splat (i1 true)
  %x = and %G %a, %n
  %r = select %G %g, %G %x, %G zeroinitializer
  ret %G %r
}

; expect: refuted (value)
define %G @src_bic_z_misread(%G noundef %g, %G noundef %a, %G noundef %b) {
  %r = call %G @llvm.aarch64.sve.bic.z.nxv2i1(%G %g, %G %a, %G %b)
  ret %G %r
}
define %G @tgt_bic_z_misread(%G noundef %g, %G noundef %a, %G noundef %b) {
  %x = and %G %a, %b
  %r = select %G %g, %G %x, %G zeroinitializer
  ret %G %r
}

; expect: proved
define %G @src_cmpeq(%G noundef %g, %I noundef %a, %I noundef %b) {
  %r = call %G @llvm.aarch64.sve.cmpeq.nxv2i64(%G %g, %I %a, %I %b)
  ret %G %r
}
define %G @tgt_cmpeq(%G noundef %g, %I noundef %a, %I noundef %b) {
  %x = icmp eq %I %a, %b
  %r = select %G %g, %G %x, %G zeroinitializer
  ret %G %r
}

; expect: refuted (value)
define %G @src_cmpeq_misread(%G noundef %g, %I noundef %a, %I noundef %b) {
  %r = call %G @llvm.aarch64.sve.cmpeq.nxv2i64(%G %g, %I %a, %I %b)
  ret %G %r
}
define %G @tgt_cmpeq_misread(%G noundef %g, %I noundef %a, %I noundef %b) {
  %x = icmp ne %I %a, %b
  %r = select %G %g, %G %x, %G zeroinitializer
  ret %G %r
}

; expect: proved
define %G @src_cmpne(%G noundef %g, %I noundef %a, %I noundef %b) {
  %r = call %G @llvm.aarch64.sve.cmpne.nxv2i64(%G %g, %I %a, %I %b)
  ret %G %r
}
define %G @tgt_cmpne(%G noundef %g, %I noundef %a, %I noundef %b) {
  %x = icmp ne %I %a, %b
  %r = select %G %g, %G %x, %G zeroinitializer
  ret %G %r
}

; expect: refuted (value)
define %G @src_cmpne_misread(%G noundef %g, %I noundef %a, %I noundef %b) {
  %r = call %G @llvm.aarch64.sve.cmpne.nxv2i64(%G %g, %I %a, %I %b)
  ret %G %r
}
define %G @tgt_cmpne_misread(%G noundef %g, %I noundef %a, %I noundef %b) {
  %x = icmp eq %I %a, %b
  %r = select %G %g, %G %x, %G zeroinitializer
  ret %G %r
}

; expect: proved
define %G @src_cmpge(%G noundef %g, %I noundef %a, %I noundef %b) {
  %r = call %G @llvm.aarch64.sve.cmpge.nxv2i64(%G %g, %I %a, %I %b)
  ret %G %r
}
define %G @tgt_cmpge(%G noundef %g, %I noundef %a, %I noundef %b) {
  %x = icmp sge %I %a, %b
  %r = select %G %g, %G %x, %G zeroinitializer
  ret %G %r
}

; expect: refuted (value)
define %G @src_cmpge_misread(%G noundef %g, %I noundef %a, %I noundef %b) {
  %r = call %G @llvm.aarch64.sve.cmpge.nxv2i64(%G %g, %I %a, %I %b)
  ret %G %r
}
define %G @tgt_cmpge_misread(%G noundef %g, %I noundef %a, %I noundef %b) {
  %x = icmp uge %I %a, %b
  %r = select %G %g, %G %x, %G zeroinitializer
  ret %G %r
}

; expect: proved
define %G @src_cmpgt(%G noundef %g, %I noundef %a, %I noundef %b) {
  %r = call %G @llvm.aarch64.sve.cmpgt.nxv2i64(%G %g, %I %a, %I %b)
  ret %G %r
}
define %G @tgt_cmpgt(%G noundef %g, %I noundef %a, %I noundef %b) {
  %x = icmp sgt %I %a, %b
  %r = select %G %g, %G %x, %G zeroinitializer
  ret %G %r
}

; expect: refuted (value)
define %G @src_cmpgt_misread(%G noundef %g, %I noundef %a, %I noundef %b) {
  %r = call %G @llvm.aarch64.sve.cmpgt.nxv2i64(%G %g, %I %a, %I %b)
  ret %G %r
}
define %G @tgt_cmpgt_misread(%G noundef %g, %I noundef %a, %I noundef %b) {
  %x = icmp sge %I %a, %b
  %r = select %G %g, %G %x, %G zeroinitializer
  ret %G %r
}

; expect: proved
define %G @src_cmple(%G noundef %g, %I noundef %a, %I noundef %b) {
  %r = call %G @llvm.aarch64.sve.cmple.nxv2i64(%G %g, %I %a, %I %b)
  ret %G %r
}
define %G @tgt_cmple(%G noundef %g, %I noundef %a, %I noundef %b) {
  %x = icmp sle %I %a, %b
  %r = select %G %g, %G %x, %G zeroinitializer
  ret %G %r
}

; expect: refuted (value)
define %G @src_cmple_misread(%G noundef %g, %I noundef %a, %I noundef %b) {
  %r = call %G @llvm.aarch64.sve.cmple.nxv2i64(%G %g, %I %a, %I %b)
  ret %G %r
}
define %G @tgt_cmple_misread(%G noundef %g, %I noundef %a, %I noundef %b) {
  %x = icmp slt %I %a, %b
  %r = select %G %g, %G %x, %G zeroinitializer
  ret %G %r
}

; expect: proved
define %G @src_cmplt(%G noundef %g, %I noundef %a, %I noundef %b) {
  %r = call %G @llvm.aarch64.sve.cmplt.nxv2i64(%G %g, %I %a, %I %b)
  ret %G %r
}
define %G @tgt_cmplt(%G noundef %g, %I noundef %a, %I noundef %b) {
  %x = icmp slt %I %a, %b
  %r = select %G %g, %G %x, %G zeroinitializer
  ret %G %r
}

; expect: refuted (value)
define %G @src_cmplt_misread(%G noundef %g, %I noundef %a, %I noundef %b) {
  %r = call %G @llvm.aarch64.sve.cmplt.nxv2i64(%G %g, %I %a, %I %b)
  ret %G %r
}
define %G @tgt_cmplt_misread(%G noundef %g, %I noundef %a, %I noundef %b) {
  %x = icmp ult %I %a, %b
  %r = select %G %g, %G %x, %G zeroinitializer
  ret %G %r
}

; expect: proved
define %G @src_cmphs(%G noundef %g, %I noundef %a, %I noundef %b) {
  %r = call %G @llvm.aarch64.sve.cmphs.nxv2i64(%G %g, %I %a, %I %b)
  ret %G %r
}
define %G @tgt_cmphs(%G noundef %g, %I noundef %a, %I noundef %b) {
  %x = icmp uge %I %a, %b
  %r = select %G %g, %G %x, %G zeroinitializer
  ret %G %r
}

; expect: refuted (value)
define %G @src_cmphs_misread(%G noundef %g, %I noundef %a, %I noundef %b) {
  %r = call %G @llvm.aarch64.sve.cmphs.nxv2i64(%G %g, %I %a, %I %b)
  ret %G %r
}
define %G @tgt_cmphs_misread(%G noundef %g, %I noundef %a, %I noundef %b) {
  %x = icmp sge %I %a, %b
  %r = select %G %g, %G %x, %G zeroinitializer
  ret %G %r
}

; expect: proved
define %G @src_cmphi(%G noundef %g, %I noundef %a, %I noundef %b) {
  %r = call %G @llvm.aarch64.sve.cmphi.nxv2i64(%G %g, %I %a, %I %b)
  ret %G %r
}
define %G @tgt_cmphi(%G noundef %g, %I noundef %a, %I noundef %b) {
  %x = icmp ugt %I %a, %b
  %r = select %G %g, %G %x, %G zeroinitializer
  ret %G %r
}

; expect: refuted (value)
define %G @src_cmphi_misread(%G noundef %g, %I noundef %a, %I noundef %b) {
  %r = call %G @llvm.aarch64.sve.cmphi.nxv2i64(%G %g, %I %a, %I %b)
  ret %G %r
}
define %G @tgt_cmphi_misread(%G noundef %g, %I noundef %a, %I noundef %b) {
  %x = icmp uge %I %a, %b
  %r = select %G %g, %G %x, %G zeroinitializer
  ret %G %r
}

; expect: proved
define %G @src_cmpls(%G noundef %g, %I noundef %a, %I noundef %b) {
  %r = call %G @llvm.aarch64.sve.cmpls.nxv2i64(%G %g, %I %a, %I %b)
  ret %G %r
}
define %G @tgt_cmpls(%G noundef %g, %I noundef %a, %I noundef %b) {
  %x = icmp ule %I %a, %b
  %r = select %G %g, %G %x, %G zeroinitializer
  ret %G %r
}

; expect: refuted (value)
define %G @src_cmpls_misread(%G noundef %g, %I noundef %a, %I noundef %b) {
  %r = call %G @llvm.aarch64.sve.cmpls.nxv2i64(%G %g, %I %a, %I %b)
  ret %G %r
}
define %G @tgt_cmpls_misread(%G noundef %g, %I noundef %a, %I noundef %b) {
  %x = icmp ult %I %a, %b
  %r = select %G %g, %G %x, %G zeroinitializer
  ret %G %r
}

; expect: proved
define %G @src_cmplo(%G noundef %g, %I noundef %a, %I noundef %b) {
  %r = call %G @llvm.aarch64.sve.cmplo.nxv2i64(%G %g, %I %a, %I %b)
  ret %G %r
}
define %G @tgt_cmplo(%G noundef %g, %I noundef %a, %I noundef %b) {
  %x = icmp ult %I %a, %b
  %r = select %G %g, %G %x, %G zeroinitializer
  ret %G %r
}

; expect: refuted (value)
define %G @src_cmplo_misread(%G noundef %g, %I noundef %a, %I noundef %b) {
  %r = call %G @llvm.aarch64.sve.cmplo.nxv2i64(%G %g, %I %a, %I %b)
  ret %G %r
}
define %G @tgt_cmplo_misread(%G noundef %g, %I noundef %a, %I noundef %b) {
  %x = icmp slt %I %a, %b
  %r = select %G %g, %G %x, %G zeroinitializer
  ret %G %r
}

; expect: proved
define %I @src_sub(%G noundef %g, %I noundef %a, %I noundef %b) {
  %r = call %I @llvm.aarch64.sve.sub.nxv2i64(%G %g, %I %a, %I %b)
  ret %I %r
}
define %I @tgt_sub(%G noundef %g, %I noundef %a, %I noundef %b) {
  %x = sub %I %a, %b
  %r = select %G %g, %I %x, %I %a
  ret %I %r
}

; expect: refuted (value)
define %I @src_sub_misread(%G noundef %g, %I noundef %a, %I noundef %b) {
  %r = call %I @llvm.aarch64.sve.sub.nxv2i64(%G %g, %I %a, %I %b)
  ret %I %r
}
define %I @tgt_sub_misread(%G noundef %g, %I noundef %a, %I noundef %b) {
  %x = sub %I %b, %a
  %r = select %G %g, %I %x, %I %a
  ret %I %r
}

; expect: refuted (value)
define %I @src_subr_misread(%G noundef %g, %I noundef %a, %I noundef %b) {
  %r = call %I @llvm.aarch64.sve.subr.nxv2i64(%G %g, %I %a, %I %b)
  ret %I %r
}
define %I @tgt_subr_misread(%G noundef %g, %I noundef %a, %I noundef %b) {
  %x = sub %I %a, %b
  %r = select %G %g, %I %x, %I %a
  ret %I %r
}

; expect: proved
define %I @src_mul(%G noundef %g, %I noundef %a, %I noundef %b) {
  %r = call %I @llvm.aarch64.sve.mul.nxv2i64(%G %g, %I %a, %I %b)
  ret %I %r
}
define %I @tgt_mul(%G noundef %g, %I noundef %a, %I noundef %b) {
  %x = mul %I %a, %b
  %r = select %G %g, %I %x, %I %a
  ret %I %r
}

; expect: refuted (value)
define %I @src_mul_misread(%G noundef %g, %I noundef %a, %I noundef %b) {
  %r = call %I @llvm.aarch64.sve.mul.nxv2i64(%G %g, %I %a, %I %b)
  ret %I %r
}
define %I @tgt_mul_misread(%G noundef %g, %I noundef %a, %I noundef %b) {
  %x = add %I %a, %b
  %r = select %G %g, %I %x, %I %a
  ret %I %r
}

; expect: proved
define %I @src_mla(%G noundef %g, %I noundef %a, %I noundef %b, %I noundef %c) {
  %r = call %I @llvm.aarch64.sve.mla.nxv2i64(%G %g, %I %a, %I %b, %I %c)
  ret %I %r
}
define %I @tgt_mla(%G noundef %g, %I noundef %a, %I noundef %b, %I noundef %c) {
  %p = mul %I %b, %c
  %x = add %I %a, %p
  %r = select %G %g, %I %x, %I %a
  ret %I %r
}

; expect: refuted (value)
define %I @src_mla_misread(%G noundef %g, %I noundef %a, %I noundef %b, %I noundef %c) {
  %r = call %I @llvm.aarch64.sve.mla.nxv2i64(%G %g, %I %a, %I %b, %I %c)
  ret %I %r
}
define %I @tgt_mla_misread(%G noundef %g, %I noundef %a, %I noundef %b, %I noundef %c) {
  %p = mul %I %a, %b
  %x = add %I %p, %c
  %r = select %G %g, %I %x, %I %a
  ret %I %r
}

; expect: proved
define %I @src_mad(%G noundef %g, %I noundef %a, %I noundef %b, %I noundef %c) {
  %r = call %I @llvm.aarch64.sve.mad.nxv2i64(%G %g, %I %a, %I %b, %I %c)
  ret %I %r
}
define %I @tgt_mad(%G noundef %g, %I noundef %a, %I noundef %b, %I noundef %c) {
  %p = mul %I %a, %b
  %x = add %I %p, %c
  %r = select %G %g, %I %x, %I %a
  ret %I %r
}

; expect: refuted (value)
define %I @src_mad_misread(%G noundef %g, %I noundef %a, %I noundef %b, %I noundef %c) {
  %r = call %I @llvm.aarch64.sve.mad.nxv2i64(%G %g, %I %a, %I %b, %I %c)
  ret %I %r
}
define %I @tgt_mad_misread(%G noundef %g, %I noundef %a, %I noundef %b, %I noundef %c) {
  %p = mul %I %b, %c
  %x = add %I %a, %p
  %r = select %G %g, %I %x, %I %a
  ret %I %r
}

; expect: proved
define %I @src_mls(%G noundef %g, %I noundef %a, %I noundef %b, %I noundef %c) {
  %r = call %I @llvm.aarch64.sve.mls.nxv2i64(%G %g, %I %a, %I %b, %I %c)
  ret %I %r
}
define %I @tgt_mls(%G noundef %g, %I noundef %a, %I noundef %b, %I noundef %c) {
  %p = mul %I %b, %c
  %x = sub %I %a, %p
  %r = select %G %g, %I %x, %I %a
  ret %I %r
}

; expect: refuted (value)
define %I @src_mls_misread(%G noundef %g, %I noundef %a, %I noundef %b, %I noundef %c) {
  %r = call %I @llvm.aarch64.sve.mls.nxv2i64(%G %g, %I %a, %I %b, %I %c)
  ret %I %r
}
define %I @tgt_mls_misread(%G noundef %g, %I noundef %a, %I noundef %b, %I noundef %c) {
  %p = mul %I %b, %c
  %x = sub %I %p, %a
  %r = select %G %g, %I %x, %I %a
  ret %I %r
}

; expect: refuted (value)
define %I @src_msb_misread(%G noundef %g, %I noundef %a, %I noundef %b, %I noundef %c) {
  %r = call %I @llvm.aarch64.sve.msb.nxv2i64(%G %g, %I %a, %I %b, %I %c)
  ret %I %r
}
define %I @tgt_msb_misread(%G noundef %g, %I noundef %a, %I noundef %b, %I noundef %c) {
  %p = mul %I %a, %b
  %x = sub %I %p, %c
  %r = select %G %g, %I %x, %I %a
  ret %I %r
}

; expect: proved
define %I @src_and(%G noundef %g, %I noundef %a, %I noundef %b) {
  %r = call %I @llvm.aarch64.sve.and.nxv2i64(%G %g, %I %a, %I %b)
  ret %I %r
}
define %I @tgt_and(%G noundef %g, %I noundef %a, %I noundef %b) {
  %x = and %I %a, %b
  %r = select %G %g, %I %x, %I %a
  ret %I %r
}

; expect: refuted (value)
define %I @src_and_misread(%G noundef %g, %I noundef %a, %I noundef %b) {
  %r = call %I @llvm.aarch64.sve.and.nxv2i64(%G %g, %I %a, %I %b)
  ret %I %r
}
define %I @tgt_and_misread(%G noundef %g, %I noundef %a, %I noundef %b) {
  %x = or %I %a, %b
  %r = select %G %g, %I %x, %I %a
  ret %I %r
}

; expect: proved
define %I @src_orr(%G noundef %g, %I noundef %a, %I noundef %b) {
  %r = call %I @llvm.aarch64.sve.orr.nxv2i64(%G %g, %I %a, %I %b)
  ret %I %r
}
define %I @tgt_orr(%G noundef %g, %I noundef %a, %I noundef %b) {
  %x = or %I %a, %b
  %r = select %G %g, %I %x, %I %a
  ret %I %r
}

; expect: refuted (value)
define %I @src_orr_misread(%G noundef %g, %I noundef %a, %I noundef %b) {
  %r = call %I @llvm.aarch64.sve.orr.nxv2i64(%G %g, %I %a, %I %b)
  ret %I %r
}
define %I @tgt_orr_misread(%G noundef %g, %I noundef %a, %I noundef %b) {
  %x = xor %I %a, %b
  %r = select %G %g, %I %x, %I %a
  ret %I %r
}

; expect: proved
define %I @src_eor(%G noundef %g, %I noundef %a, %I noundef %b) {
  %r = call %I @llvm.aarch64.sve.eor.nxv2i64(%G %g, %I %a, %I %b)
  ret %I %r
}
define %I @tgt_eor(%G noundef %g, %I noundef %a, %I noundef %b) {
  %x = xor %I %a, %b
  %r = select %G %g, %I %x, %I %a
  ret %I %r
}

; expect: refuted (value)
define %I @src_eor_misread(%G noundef %g, %I noundef %a, %I noundef %b) {
  %r = call %I @llvm.aarch64.sve.eor.nxv2i64(%G %g, %I %a, %I %b)
  ret %I %r
}
define %I @tgt_eor_misread(%G noundef %g, %I noundef %a, %I noundef %b) {
  %x = or %I %a, %b
  %r = select %G %g, %I %x, %I %a
  ret %I %r
}

; expect: proved
define %I @src_umin(%G noundef %g, %I noundef %a, %I noundef %b) {
  %r = call %I @llvm.aarch64.sve.umin.nxv2i64(%G %g, %I %a, %I %b)
  ret %I %r
}
define %I @tgt_umin(%G noundef %g, %I noundef %a, %I noundef %b) {
  %x = call %I @llvm.umin.nxv2i64(%I %a, %I %b)
  %r = select %G %g, %I %x, %I %a
  ret %I %r
}

; expect: refuted (value)
define %I @src_umin_misread(%G noundef %g, %I noundef %a, %I noundef %b) {
  %r = call %I @llvm.aarch64.sve.umin.nxv2i64(%G %g, %I %a, %I %b)
  ret %I %r
}
define %I @tgt_umin_misread(%G noundef %g, %I noundef %a, %I noundef %b) {
  %x = call %I @llvm.smin.nxv2i64(%I %a, %I %b)
  %r = select %G %g, %I %x, %I %a
  ret %I %r
}

; expect: proved
define %I @src_umax(%G noundef %g, %I noundef %a, %I noundef %b) {
  %r = call %I @llvm.aarch64.sve.umax.nxv2i64(%G %g, %I %a, %I %b)
  ret %I %r
}
define %I @tgt_umax(%G noundef %g, %I noundef %a, %I noundef %b) {
  %x = call %I @llvm.umax.nxv2i64(%I %a, %I %b)
  %r = select %G %g, %I %x, %I %a
  ret %I %r
}

; expect: refuted (value)
define %I @src_umax_misread(%G noundef %g, %I noundef %a, %I noundef %b) {
  %r = call %I @llvm.aarch64.sve.umax.nxv2i64(%G %g, %I %a, %I %b)
  ret %I %r
}
define %I @tgt_umax_misread(%G noundef %g, %I noundef %a, %I noundef %b) {
  %x = call %I @llvm.smax.nxv2i64(%I %a, %I %b)
  %r = select %G %g, %I %x, %I %a
  ret %I %r
}

; expect: proved
define %I @src_smin(%G noundef %g, %I noundef %a, %I noundef %b) {
  %r = call %I @llvm.aarch64.sve.smin.nxv2i64(%G %g, %I %a, %I %b)
  ret %I %r
}
define %I @tgt_smin(%G noundef %g, %I noundef %a, %I noundef %b) {
  %x = call %I @llvm.smin.nxv2i64(%I %a, %I %b)
  %r = select %G %g, %I %x, %I %a
  ret %I %r
}

; expect: refuted (value)
define %I @src_smin_misread(%G noundef %g, %I noundef %a, %I noundef %b) {
  %r = call %I @llvm.aarch64.sve.smin.nxv2i64(%G %g, %I %a, %I %b)
  ret %I %r
}
define %I @tgt_smin_misread(%G noundef %g, %I noundef %a, %I noundef %b) {
  %x = call %I @llvm.umin.nxv2i64(%I %a, %I %b)
  %r = select %G %g, %I %x, %I %a
  ret %I %r
}

; expect: proved
define %I @src_smax(%G noundef %g, %I noundef %a, %I noundef %b) {
  %r = call %I @llvm.aarch64.sve.smax.nxv2i64(%G %g, %I %a, %I %b)
  ret %I %r
}
define %I @tgt_smax(%G noundef %g, %I noundef %a, %I noundef %b) {
  %x = call %I @llvm.smax.nxv2i64(%I %a, %I %b)
  %r = select %G %g, %I %x, %I %a
  ret %I %r
}

; expect: refuted (value)
define %I @src_smax_misread(%G noundef %g, %I noundef %a, %I noundef %b) {
  %r = call %I @llvm.aarch64.sve.smax.nxv2i64(%G %g, %I %a, %I %b)
  ret %I %r
}
define %I @tgt_smax_misread(%G noundef %g, %I noundef %a, %I noundef %b) {
  %x = call %I @llvm.umax.nxv2i64(%I %a, %I %b)
  %r = select %G %g, %I %x, %I %a
  ret %I %r
}

; expect: proved
define %I @src_uqadd(%G noundef %g, %I noundef %a, %I noundef %b) {
  %r = call %I @llvm.aarch64.sve.uqadd.nxv2i64(%G %g, %I %a, %I %b)
  ret %I %r
}
define %I @tgt_uqadd(%G noundef %g, %I noundef %a, %I noundef %b) {
  %x = call %I @llvm.uadd.sat.nxv2i64(%I %a, %I %b)
  %r = select %G %g, %I %x, %I %a
  ret %I %r
}

; expect: refuted (value)
define %I @src_uqadd_misread(%G noundef %g, %I noundef %a, %I noundef %b) {
  %r = call %I @llvm.aarch64.sve.uqadd.nxv2i64(%G %g, %I %a, %I %b)
  ret %I %r
}
define %I @tgt_uqadd_misread(%G noundef %g, %I noundef %a, %I noundef %b) {
  %x = call %I @llvm.sadd.sat.nxv2i64(%I %a, %I %b)
  %r = select %G %g, %I %x, %I %a
  ret %I %r
}

; expect: proved
define %I @src_sqadd(%G noundef %g, %I noundef %a, %I noundef %b) {
  %r = call %I @llvm.aarch64.sve.sqadd.nxv2i64(%G %g, %I %a, %I %b)
  ret %I %r
}
define %I @tgt_sqadd(%G noundef %g, %I noundef %a, %I noundef %b) {
  %x = call %I @llvm.sadd.sat.nxv2i64(%I %a, %I %b)
  %r = select %G %g, %I %x, %I %a
  ret %I %r
}

; expect: refuted (value)
define %I @src_sqadd_misread(%G noundef %g, %I noundef %a, %I noundef %b) {
  %r = call %I @llvm.aarch64.sve.sqadd.nxv2i64(%G %g, %I %a, %I %b)
  ret %I %r
}
define %I @tgt_sqadd_misread(%G noundef %g, %I noundef %a, %I noundef %b) {
  %x = call %I @llvm.uadd.sat.nxv2i64(%I %a, %I %b)
  %r = select %G %g, %I %x, %I %a
  ret %I %r
}

; expect: proved
define %I @src_uqsub(%G noundef %g, %I noundef %a, %I noundef %b) {
  %r = call %I @llvm.aarch64.sve.uqsub.nxv2i64(%G %g, %I %a, %I %b)
  ret %I %r
}
define %I @tgt_uqsub(%G noundef %g, %I noundef %a, %I noundef %b) {
  %x = call %I @llvm.usub.sat.nxv2i64(%I %a, %I %b)
  %r = select %G %g, %I %x, %I %a
  ret %I %r
}

; expect: refuted (value)
define %I @src_uqsub_misread(%G noundef %g, %I noundef %a, %I noundef %b) {
  %r = call %I @llvm.aarch64.sve.uqsub.nxv2i64(%G %g, %I %a, %I %b)
  ret %I %r
}
define %I @tgt_uqsub_misread(%G noundef %g, %I noundef %a, %I noundef %b) {
  %x = call %I @llvm.ssub.sat.nxv2i64(%I %a, %I %b)
  %r = select %G %g, %I %x, %I %a
  ret %I %r
}

; expect: proved
define %I @src_sqsub(%G noundef %g, %I noundef %a, %I noundef %b) {
  %r = call %I @llvm.aarch64.sve.sqsub.nxv2i64(%G %g, %I %a, %I %b)
  ret %I %r
}
define %I @tgt_sqsub(%G noundef %g, %I noundef %a, %I noundef %b) {
  %x = call %I @llvm.ssub.sat.nxv2i64(%I %a, %I %b)
  %r = select %G %g, %I %x, %I %a
  ret %I %r
}

; expect: refuted (value)
define %I @src_sqsub_misread(%G noundef %g, %I noundef %a, %I noundef %b) {
  %r = call %I @llvm.aarch64.sve.sqsub.nxv2i64(%G %g, %I %a, %I %b)
  ret %I %r
}
define %I @tgt_sqsub_misread(%G noundef %g, %I noundef %a, %I noundef %b) {
  %x = call %I @llvm.usub.sat.nxv2i64(%I %a, %I %b)
  %r = select %G %g, %I %x, %I %a
  ret %I %r
}

; expect: proved
define %I @src_udivr(%G noundef %g, %I noundef %a, %I noundef %b) {
  %r = call %I @llvm.aarch64.sve.udivr.nxv2i64(%G %g, %I %a, %I %b)
  ret %I %r
}
define %I @tgt_udivr(%G noundef %g, %I noundef %a, %I noundef %b) {
  %x = call %I @llvm.aarch64.sve.udiv.nxv2i64(%G splat (i1 true), %I %b, %I %a)
  %r = select %G %g, %I %x, %I %a
  ret %I %r
}

; expect: refuted (value)
define %I @src_udivr_misread(%G noundef %g, %I noundef %a, %I noundef %b) {
  %r = call %I @llvm.aarch64.sve.udivr.nxv2i64(%G %g, %I %a, %I %b)
  ret %I %r
}
define %I @tgt_udivr_misread(%G noundef %g, %I noundef %a, %I noundef %b) {
  %x = call %I @llvm.aarch64.sve.udiv.nxv2i64(%G splat (i1 true), %I %a, %I %b)
  %r = select %G %g, %I %x, %I %a
  ret %I %r
}

; expect: proved
define %I @src_sdivr(%G noundef %g, %I noundef %a, %I noundef %b) {
  %r = call %I @llvm.aarch64.sve.sdivr.nxv2i64(%G %g, %I %a, %I %b)
  ret %I %r
}
define %I @tgt_sdivr(%G noundef %g, %I noundef %a, %I noundef %b) {
  %x = call %I @llvm.aarch64.sve.sdiv.nxv2i64(%G splat (i1 true), %I %b, %I %a)
  %r = select %G %g, %I %x, %I %a
  ret %I %r
}

; expect: refuted (value)
define %I @src_sdivr_misread(%G noundef %g, %I noundef %a, %I noundef %b) {
  %r = call %I @llvm.aarch64.sve.sdivr.nxv2i64(%G %g, %I %a, %I %b)
  ret %I %r
}
define %I @tgt_sdivr_misread(%G noundef %g, %I noundef %a, %I noundef %b) {
  %x = call %I @llvm.aarch64.sve.sdiv.nxv2i64(%G splat (i1 true), %I %a, %I %b)
  %r = select %G %g, %I %x, %I %a
  ret %I %r
}

; expect: proved
define %F @src_fadd(%G noundef %g, %F noundef %a, %F noundef %b) {
  %r = call %F @llvm.aarch64.sve.fadd.nxv2f16(%G %g, %F %a, %F %b)
  ret %F %r
}
define %F @tgt_fadd(%G noundef %g, %F noundef %a, %F noundef %b) {
  %x = fadd %F %a, %b
  %r = select %G %g, %F %x, %F %a
  ret %F %r
}

; expect: refuted (value)
define %F @src_fadd_misread(%G noundef %g, %F noundef %a, %F noundef %b) {
  %r = call %F @llvm.aarch64.sve.fadd.nxv2f16(%G %g, %F %a, %F %b)
  ret %F %r
}
define %F @tgt_fadd_misread(%G noundef %g, %F noundef %a, %F noundef %b) {
  %x = fsub %F %a, %b
  %r = select %G %g, %F %x, %F %a
  ret %F %r
}

; expect: proved
define %F @src_fmul(%G noundef %g, %F noundef %a, %F noundef %b) {
  %r = call %F @llvm.aarch64.sve.fmul.nxv2f16(%G %g, %F %a, %F %b)
  ret %F %r
}
define %F @tgt_fmul(%G noundef %g, %F noundef %a, %F noundef %b) {
  %x = fmul %F %a, %b
  %r = select %G %g, %F %x, %F %a
  ret %F %r
}

; expect: refuted (value)
define %F @src_fmul_misread(%G noundef %g, %F noundef %a, %F noundef %b) {
  %r = call %F @llvm.aarch64.sve.fmul.nxv2f16(%G %g, %F %a, %F %b)
  ret %F %r
}
define %F @tgt_fmul_misread(%G noundef %g, %F noundef %a, %F noundef %b) {
  %x = fadd %F %a, %b
  %r = select %G %g, %F %x, %F %a
  ret %F %r
}

; expect: proved
define %F @src_fsub(%G noundef %g, %F noundef %a, %F noundef %b) {
  %r = call %F @llvm.aarch64.sve.fsub.nxv2f16(%G %g, %F %a, %F %b)
  ret %F %r
}
define %F @tgt_fsub(%G noundef %g, %F noundef %a, %F noundef %b) {
  %x = fsub %F %a, %b
  %r = select %G %g, %F %x, %F %a
  ret %F %r
}

; expect: refuted (value)
define %F @src_fsub_misread(%G noundef %g, %F noundef %a, %F noundef %b) {
  %r = call %F @llvm.aarch64.sve.fsub.nxv2f16(%G %g, %F %a, %F %b)
  ret %F %r
}
define %F @tgt_fsub_misread(%G noundef %g, %F noundef %a, %F noundef %b) {
  %x = fsub %F %b, %a
  %r = select %G %g, %F %x, %F %a
  ret %F %r
}

; expect: proved
define %F @src_fsubr(%G noundef %g, %F noundef %a, %F noundef %b) {
  %r = call %F @llvm.aarch64.sve.fsubr.nxv2f16(%G %g, %F %a, %F %b)
  ret %F %r
}
define %F @tgt_fsubr(%G noundef %g, %F noundef %a, %F noundef %b) {
  %x = fsub %F %b, %a
  %r = select %G %g, %F %x, %F %a
  ret %F %r
}

; expect: refuted (value)
define %F @src_fsubr_misread(%G noundef %g, %F noundef %a, %F noundef %b) {
  %r = call %F @llvm.aarch64.sve.fsubr.nxv2f16(%G %g, %F %a, %F %b)
  ret %F %r
}
define %F @tgt_fsubr_misread(%G noundef %g, %F noundef %a, %F noundef %b) {
  %x = fsub %F %a, %b
  %r = select %G %g, %F %x, %F %a
  ret %F %r
}

; expect: proved
define %F @src_fdiv(%G noundef %g, %F noundef %a, %F noundef %b) {
  %r = call %F @llvm.aarch64.sve.fdiv.nxv2f16(%G %g, %F %a, %F %b)
  ret %F %r
}
define %F @tgt_fdiv(%G noundef %g, %F noundef %a, %F noundef %b) {
  %x = fdiv %F %a, %b
  %r = select %G %g, %F %x, %F %a
  ret %F %r
}

; expect: refuted (value)
define %F @src_fdiv_misread(%G noundef %g, %F noundef %a, %F noundef %b) {
  %r = call %F @llvm.aarch64.sve.fdiv.nxv2f16(%G %g, %F %a, %F %b)
  ret %F %r
}
define %F @tgt_fdiv_misread(%G noundef %g, %F noundef %a, %F noundef %b) {
  %x = fdiv %F %b, %a
  %r = select %G %g, %F %x, %F %a
  ret %F %r
}

; expect: proved
define %F @src_fdivr(%G noundef %g, %F noundef %a, %F noundef %b) {
  %r = call %F @llvm.aarch64.sve.fdivr.nxv2f16(%G %g, %F %a, %F %b)
  ret %F %r
}
define %F @tgt_fdivr(%G noundef %g, %F noundef %a, %F noundef %b) {
  %x = fdiv %F %b, %a
  %r = select %G %g, %F %x, %F %a
  ret %F %r
}

; expect: refuted (value)
define %F @src_fdivr_misread(%G noundef %g, %F noundef %a, %F noundef %b) {
  %r = call %F @llvm.aarch64.sve.fdivr.nxv2f16(%G %g, %F %a, %F %b)
  ret %F %r
}
define %F @tgt_fdivr_misread(%G noundef %g, %F noundef %a, %F noundef %b) {
  %x = fdiv %F %a, %b
  %r = select %G %g, %F %x, %F %a
  ret %F %r
}

; expect: proved
define %F @src_fmin(%G noundef %g, %F noundef %a, %F noundef %b) {
  %r = call %F @llvm.aarch64.sve.fmin.nxv2f16(%G %g, %F %a, %F %b)
  ret %F %r
}
define %F @tgt_fmin(%G noundef %g, %F noundef %a, %F noundef %b) {
  %x = call %F @llvm.minimum.nxv2f16(%F %a, %F %b)
  %r = select %G %g, %F %x, %F %a
  ret %F %r
}

; expect: refuted (value)
define %F @src_fmin_misread(%G noundef %g, %F noundef %a, %F noundef %b) {
  %r = call %F @llvm.aarch64.sve.fmin.nxv2f16(%G %g, %F %a, %F %b)
  ret %F %r
}
define %F @tgt_fmin_misread(%G noundef %g, %F noundef %a, %F noundef %b) {
  %x = call %F @llvm.maximum.nxv2f16(%F %a, %F %b)
  %r = select %G %g, %F %x, %F %a
  ret %F %r
}

; expect: proved
define %F @src_fmax(%G noundef %g, %F noundef %a, %F noundef %b) {
  %r = call %F @llvm.aarch64.sve.fmax.nxv2f16(%G %g, %F %a, %F %b)
  ret %F %r
}
define %F @tgt_fmax(%G noundef %g, %F noundef %a, %F noundef %b) {
  %x = call %F @llvm.maximum.nxv2f16(%F %a, %F %b)
  %r = select %G %g, %F %x, %F %a
  ret %F %r
}

; expect: refuted (value)
define %F @src_fmax_misread(%G noundef %g, %F noundef %a, %F noundef %b) {
  %r = call %F @llvm.aarch64.sve.fmax.nxv2f16(%G %g, %F %a, %F %b)
  ret %F %r
}
define %F @tgt_fmax_misread(%G noundef %g, %F noundef %a, %F noundef %b) {
  %x = call %F @llvm.minimum.nxv2f16(%F %a, %F %b)
  %r = select %G %g, %F %x, %F %a
  ret %F %r
}

; expect: proved
define %F @src_fabd(%G noundef %g, %F noundef %a, %F noundef %b) {
  %r = call %F @llvm.aarch64.sve.fabd.nxv2f16(%G %g, %F %a, %F %b)
  ret %F %r
}
define %F @tgt_fabd(%G noundef %g, %F noundef %a, %F noundef %b) {
  %d = fsub %F %a, %b
  %x = call %F @llvm.fabs.nxv2f16(%F %d)
  %r = select %G %g, %F %x, %F %a
  ret %F %r
}

; expect: refuted (value)
define %F @src_fabd_misread(%G noundef %g, %F noundef %a, %F noundef %b) {
  %r = call %F @llvm.aarch64.sve.fabd.nxv2f16(%G %g, %F %a, %F %b)
  ret %F %r
}
define %F @tgt_fabd_misread(%G noundef %g, %F noundef %a, %F noundef %b) {
  %x = fsub %F %a, %b
  %r = select %G %g, %F %x, %F %a
  ret %F %r
}

; expect: refuted (value)
define %F @src_fmls_misread(%G noundef %g, %F noundef %a, %F noundef %b, %F noundef %c) {
  %r = call %F @llvm.aarch64.sve.fmls.nxv2f16(%G %g, %F %a, %F %b, %F %c)
  ret %F %r
}
define %F @tgt_fmls_misread(%G noundef %g, %F noundef %a, %F noundef %b, %F noundef %c) {
  %x = call %F @llvm.fma.nxv2f16(%F %b, %F %c, %F %a)
  %r = select %G %g, %F %x, %F %a
  ret %F %r
}

; expect: refuted (value)
define %F @src_fnmla_misread(%G noundef %g, %F noundef %a, %F noundef %b, %F noundef %c) {
  %r = call %F @llvm.aarch64.sve.fnmla.nxv2f16(%G %g, %F %a, %F %b, %F %c)
  ret %F %r
}
define %F @tgt_fnmla_misread(%G noundef %g, %F noundef %a, %F noundef %b, %F noundef %c) {
  %x = call %F @llvm.fma.nxv2f16(%F %b, %F %c, %F %a)
  %r = select %G %g, %F %x, %F %a
  ret %F %r
}

; expect: refuted (value)
define %F @src_fnmls_misread(%G noundef %g, %F noundef %a, %F noundef %b, %F noundef %c) {
  %r = call %F @llvm.aarch64.sve.fnmls.nxv2f16(%G %g, %F %a, %F %b, %F %c)
  ret %F %r
}
define %F @tgt_fnmls_misread(%G noundef %g, %F noundef %a, %F noundef %b, %F noundef %c) {
  %x = call %F @llvm.fma.nxv2f16(%F %b, %F %c, %F %a)
  %r = select %G %g, %F %x, %F %a
  ret %F %r
}

; expect: refuted (value)
define %F @src_fmad_misread(%G noundef %g, %F noundef %a, %F noundef %b, %F noundef %c) {
  %r = call %F @llvm.aarch64.sve.fmad.nxv2f16(%G %g, %F %a, %F %b, %F %c)
  ret %F %r
}
define %F @tgt_fmad_misread(%G noundef %g, %F noundef %a, %F noundef %b, %F noundef %c) {
  %x = call %F @llvm.fma.nxv2f16(%F %b, %F %c, %F %a)
  %r = select %G %g, %F %x, %F %a
  ret %F %r
}

; expect: refuted (value)
define %F @src_fmla_misread(%G noundef %g, %F noundef %a, %F noundef %b, %F noundef %c) {
  %r = call %F @llvm.aarch64.sve.fmla.nxv2f16(%G %g, %F %a, %F %b, %F %c)
  ret %F %r
}
define %F @tgt_fmla_misread(%G noundef %g, %F noundef %a, %F noundef %b, %F noundef %c) {
  %x = call %F @llvm.fma.nxv2f16(%F %a, %F %b, %F %c)
  %r = select %G %g, %F %x, %F %a
  ret %F %r
}

; expect: refuted (value)
define %F @src_fmsb_misread(%G noundef %g, %F noundef %a, %F noundef %b, %F noundef %c) {
  %r = call %F @llvm.aarch64.sve.fmsb.nxv2f16(%G %g, %F %a, %F %b, %F %c)
  ret %F %r
}
define %F @tgt_fmsb_misread(%G noundef %g, %F noundef %a, %F noundef %b, %F noundef %c) {
  %x = call %F @llvm.fma.nxv2f16(%F %a, %F %b, %F %c)
  %r = select %G %g, %F %x, %F %a
  ret %F %r
}

; expect: refuted (value)
define %F @src_fnmad_misread(%G noundef %g, %F noundef %a, %F noundef %b, %F noundef %c) {
  %r = call %F @llvm.aarch64.sve.fnmad.nxv2f16(%G %g, %F %a, %F %b, %F %c)
  ret %F %r
}
define %F @tgt_fnmad_misread(%G noundef %g, %F noundef %a, %F noundef %b, %F noundef %c) {
  %x = call %F @llvm.fma.nxv2f16(%F %a, %F %b, %F %c)
  %r = select %G %g, %F %x, %F %a
  ret %F %r
}

; expect: refuted (value)
define %F @src_fnmsb_misread(%G noundef %g, %F noundef %a, %F noundef %b, %F noundef %c) {
  %r = call %F @llvm.aarch64.sve.fnmsb.nxv2f16(%G %g, %F %a, %F %b, %F %c)
  ret %F %r
}
define %F @tgt_fnmsb_misread(%G noundef %g, %F noundef %a, %F noundef %b, %F noundef %c) {
  %x = call %F @llvm.fma.nxv2f16(%F %a, %F %b, %F %c)
  %r = select %G %g, %F %x, %F %a
  ret %F %r
}

; expect: refuted (value)
define %I @src_sel_misread(%G noundef %g, %I noundef %a, %I noundef %b) {
  %r = call %I @llvm.aarch64.sve.sel.nxv2i64(%G %g, %I %a, %I %b)
  ret %I %r
}
define %I @tgt_sel_misread(%G noundef %g, %I noundef %a, %I noundef %b) {
  %r = select %G %g, %I %b, %I %a
  ret %I %r
}

; expect: refuted (value)
define %I @src_dup_misread(%G noundef %g, %I noundef %a) {
  %r = call %I @llvm.aarch64.sve.dup.nxv2i64(%I %a, %G %g, i64 7)
  ret %I %r
}
define %I @tgt_dup_misread(%G noundef %g, %I noundef %a) {
  %r = select %G %g, %I splat (i64 7), %I zeroinitializer
  ret %I %r
}

; expect: proved
define <4 x i32> @src_umull(<4 x i16> noundef %a, <4 x i16> noundef %b) {
  %r = call <4 x i32> @llvm.aarch64.neon.umull.v4i32(<4 x i16> %a, <4 x i16> %b)
  ret <4 x i32> %r
}
define <4 x i32> @tgt_umull(<4 x i16> noundef %a, <4 x i16> noundef %b) {
  %x = zext <4 x i16> %a to <4 x i32>
  %y = zext <4 x i16> %b to <4 x i32>
  %r = mul <4 x i32> %x, %y
  ret <4 x i32> %r
}

; expect: refuted (value)
define <4 x i32> @src_umull_misread(<4 x i16> noundef %a, <4 x i16> noundef %b) {
  %r = call <4 x i32> @llvm.aarch64.neon.umull.v4i32(<4 x i16> %a, <4 x i16> %b)
  ret <4 x i32> %r
}
define <4 x i32> @tgt_umull_misread(<4 x i16> noundef %a, <4 x i16> noundef %b) {
  %x = sext <4 x i16> %a to <4 x i32>
  %y = sext <4 x i16> %b to <4 x i32>
  %r = mul <4 x i32> %x, %y
  ret <4 x i32> %r
}
