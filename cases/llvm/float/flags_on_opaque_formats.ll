; NaNs, infinities and zeros of these formats are not modelled, so their flags can be neither used nor ignored.

declare x86_fp80 @g()

; x may be a NaN.
; expect: unsupported (fast-math flags on)
define x86_fp80 @src_f80_select_nnan(i1 noundef %c, x86_fp80 noundef %x, x86_fp80 noundef %y) {
  %r = select i1 %c, x86_fp80 %x, x86_fp80 %y
  ret x86_fp80 %r
}

define x86_fp80 @tgt_f80_select_nnan(i1 noundef %c, x86_fp80 noundef %x, x86_fp80 noundef %y) {
  %r = select nnan i1 %c, x86_fp80 %x, x86_fp80 %y
  ret x86_fp80 %r
}

; x may be a NaN.
; expect: unknown (not modelled exactly)
define x86_fp80 @src_f80_fabs_nnan(i1 noundef %c, x86_fp80 noundef %x, x86_fp80 noundef %y) {
  %r = call x86_fp80 @llvm.fabs.f80(x86_fp80 %x)
  ret x86_fp80 %r
}

define x86_fp80 @tgt_f80_fabs_nnan(i1 noundef %c, x86_fp80 noundef %x, x86_fp80 noundef %y) {
  %r = call nnan x86_fp80 @llvm.fabs.f80(x86_fp80 %x)
  ret x86_fp80 %r
}

; The callee may give an infinity.
; expect: unknown (`ninf` on a call)
define x86_fp80 @src_f80_call_ninf() {
  %r = call x86_fp80 @g()
  ret x86_fp80 %r
}

define x86_fp80 @tgt_f80_call_ninf() {
  %r = call ninf x86_fp80 @g()
  ret x86_fp80 %r
}

; x may be a NaN.
; expect: unsupported (fast-math flags on)
define ppc_fp128 @src_ppc_phi_nnan(ppc_fp128 noundef %x) {
e:
  br label %b
b:
  %r = phi ppc_fp128 [ %x, %e ]
  ret ppc_fp128 %r
}

define ppc_fp128 @tgt_ppc_phi_nnan(ppc_fp128 noundef %x) {
e:
  br label %b
b:
  %r = phi nnan ppc_fp128 [ %x, %e ]
  ret ppc_fp128 %r
}

; nsz allows either zero.
; expect: unsupported (fast-math flags on)
define x86_fp80 @src_f80_select_nsz(i1 noundef %c, x86_fp80 noundef %x, x86_fp80 noundef %y) {
  %r = select nsz i1 %c, x86_fp80 0xK80000000000000000000, x86_fp80 %y
  ret x86_fp80 %r
}

define x86_fp80 @tgt_f80_select_nsz(i1 noundef %c, x86_fp80 noundef %x, x86_fp80 noundef %y) {
  %r = select nsz i1 %c, x86_fp80 0xK00000000000000000000, x86_fp80 %y
  ret x86_fp80 %r
}
