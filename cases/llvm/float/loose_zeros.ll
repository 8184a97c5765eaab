declare double @fmin(double, double)

; C does not fully specify which zero fmin gives.
; expect: unknown (not fully specified)
define double @src_fmin_to_minnum(double noundef %x, double noundef %y) {
  %r = call double @fmin(double %x, double %y)
  ret double %r
}

define double @tgt_fmin_to_minnum(double noundef %x, double noundef %y) {
  %r = call nsz double @llvm.minnum.f64(double %x, double %y)
  ret double %r
}

; Only the function attribute, which is not modelled, justifies nsz on the phi.
; expect: unknown (no-signed-zeros-fp-math)
define half @src_nsz_attribute(i1 noundef %c, half noundef %x, half noundef %y) "no-signed-zeros-fp-math"="true" {
e:
  %p = alloca half
  store half %x, ptr %p
  br i1 %c, label %a, label %b
a:
  store half %y, ptr %p
  br label %b
b:
  %r = load half, ptr %p
  ret half %r
}

define half @tgt_nsz_attribute(i1 noundef %c, half noundef %x, half noundef %y) "no-signed-zeros-fp-math"="true" {
e:
  br i1 %c, label %a, label %b
a:
  br label %b
b:
  %r = phi nsz half [ %y, %a ], [ %x, %e ]
  ret half %r
}
