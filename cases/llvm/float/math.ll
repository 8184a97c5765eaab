declare float @llvm.acos.f32(float)
declare float @llvm.asin.f32(float)
declare float @llvm.atan.f32(float)
declare float @llvm.cos.f32(float)
declare float @llvm.cosh.f32(float)
declare float @llvm.exp.f32(float)
declare float @llvm.exp10.f32(float)
declare float @llvm.exp2.f32(float)
declare float @llvm.log.f32(float)
declare float @llvm.log10.f32(float)
declare float @llvm.log2.f32(float)
declare float @llvm.sin.f32(float)
declare float @llvm.sinh.f32(float)
declare float @llvm.tan.f32(float)
declare float @llvm.tanh.f32(float)
declare float @llvm.fabs.f32(float)
declare float @llvm.sqrt.f32(float)
declare float @llvm.pow.f32(float, float)
declare float @llvm.atan2.f32(float, float)
declare float @llvm.powi.f32.i32(float, i32)
declare float @llvm.ldexp.f32.i32(float, i32)
declare <2 x float> @llvm.powi.v2f32.v2i8(<2 x float>, <2 x i8>)
declare double @log(double)

; Each is a function, whatever its values are.
; expect: proved
define float @src_same_operands(float noundef %x, float noundef %y) {
  %s = fadd float %x, %y
  %v1 = call float @llvm.acos.f32(float %s)
  %v2 = call float @llvm.asin.f32(float %v1)
  %v3 = call float @llvm.atan.f32(float %v2)
  %v4 = call float @llvm.cos.f32(float %v3)
  %v5 = call float @llvm.cosh.f32(float %v4)
  %v6 = call float @llvm.exp.f32(float %v5)
  %v7 = call float @llvm.exp10.f32(float %v6)
  %v8 = call float @llvm.exp2.f32(float %v7)
  %v9 = call float @llvm.log.f32(float %v8)
  %v10 = call float @llvm.log10.f32(float %v9)
  %v11 = call float @llvm.log2.f32(float %v10)
  %v12 = call float @llvm.sin.f32(float %v11)
  %v13 = call float @llvm.sinh.f32(float %v12)
  %v14 = call float @llvm.tan.f32(float %v13)
  %v15 = call float @llvm.tanh.f32(float %v14)
  %p = call float @llvm.pow.f32(float %v15, float %y)
  %r = call float @llvm.atan2.f32(float %p, float %y)
  ret float %r
}
define float @tgt_same_operands(float noundef %x, float noundef %y) {
  %s = fadd float %y, %x
  %v1 = call float @llvm.acos.f32(float %s)
  %v2 = call float @llvm.asin.f32(float %v1)
  %v3 = call float @llvm.atan.f32(float %v2)
  %v4 = call float @llvm.cos.f32(float %v3)
  %v5 = call float @llvm.cosh.f32(float %v4)
  %v6 = call float @llvm.exp.f32(float %v5)
  %v7 = call float @llvm.exp10.f32(float %v6)
  %v8 = call float @llvm.exp2.f32(float %v7)
  %v9 = call float @llvm.log.f32(float %v8)
  %v10 = call float @llvm.log10.f32(float %v9)
  %v11 = call float @llvm.log2.f32(float %v10)
  %v12 = call float @llvm.sin.f32(float %v11)
  %v13 = call float @llvm.sinh.f32(float %v12)
  %v14 = call float @llvm.tan.f32(float %v13)
  %v15 = call float @llvm.tanh.f32(float %v14)
  %p = call float @llvm.pow.f32(float %v15, float %y)
  %r = call float @llvm.atan2.f32(float %p, float %y)
  ret float %r
}

; Each gives a NaN for a NaN.
; expect: refuted (value)
define float @src_nan_stays(float noundef %x) {
  %v1 = call float @llvm.acos.f32(float %x)
  %v2 = call float @llvm.asin.f32(float %v1)
  %v3 = call float @llvm.atan.f32(float %v2)
  %v4 = call float @llvm.cos.f32(float %v3)
  %v5 = call float @llvm.cosh.f32(float %v4)
  %v6 = call float @llvm.exp.f32(float %v5)
  %v7 = call float @llvm.exp10.f32(float %v6)
  %v8 = call float @llvm.exp2.f32(float %v7)
  %v9 = call float @llvm.log.f32(float %v8)
  %v10 = call float @llvm.log10.f32(float %v9)
  %v11 = call float @llvm.log2.f32(float %v10)
  %v12 = call float @llvm.sin.f32(float %v11)
  %v13 = call float @llvm.sinh.f32(float %v12)
  %v14 = call float @llvm.tan.f32(float %v13)
  %v15 = call float @llvm.tanh.f32(float %v14)
  ret float %v15
}
define float @tgt_nan_stays(float noundef %x) {
  ret float 0.0
}

; Any power with the exponent 0 is 1.
; expect: refuted (value)
define float @src_power_zero(float noundef %x) {
  %r = call float @llvm.pow.f32(float %x, float 0.0)
  ret float %r
}
define float @tgt_power_zero(float noundef %x) {
  ret float %x
}

; An angle is no more poison than its operands.
; expect: refuted (poison)
define float @src_angle_of_poison(float noundef %x, i1 noundef %c) {
  br i1 %c, label %angle, label %done
angle:
  %r = call float @llvm.atan2.f32(float %x, float %x)
  ret float %r
done:
  ret float %x
}
define float @tgt_angle_of_poison(float noundef %x, i1 noundef %c) {
  br i1 %c, label %angle, label %done
angle:
  %r = call float @llvm.atan2.f32(float %x, float %x)
  ret float %r
done:
  ret float poison
}

; expect: proved
define float @src_even(float %x) {
  %n = fneg float %x
  %r = call float @llvm.cos.f32(float %n)
  ret float %r
}
define float @tgt_even(float %x) {
  %r = call float @llvm.cos.f32(float %x)
  ret float %r
}

; expect: proved
define float @src_odd(float %x) {
  %n = fneg float %x
  %r = call float @llvm.sin.f32(float %n)
  ret float %r
}
define float @tgt_odd(float %x) {
  %s = call float @llvm.sin.f32(float %x)
  %r = fneg float %s
  ret float %r
}

; expect: unknown (`sin` is not modelled exactly)
define float @src_sine_is_not_even(float noundef %x) {
  %n = fneg float %x
  %r = call float @llvm.sin.f32(float %n)
  ret float %r
}
define float @tgt_sine_is_not_even(float noundef %x) {
  %r = call float @llvm.sin.f32(float %x)
  ret float %r
}

; expect: unknown (is not modelled exactly)
define float @src_another_function(float noundef %x) {
  %r = call float @llvm.log.f32(float %x)
  ret float %r
}
define float @tgt_another_function(float noundef %x) {
  %r = call float @llvm.log2.f32(float %x)
  ret float %r
}

; expect: proved
define float @src_square(float noundef %x) {
  %r = call float @llvm.pow.f32(float %x, float 2.0)
  ret float %r
}
define float @tgt_square(float noundef %x) {
  %r = fmul float %x, %x
  ret float %r
}

; The root of -0 is -0 and that of minus infinity is a NaN, but their powers are positive.
; expect: refuted (value)
define float @src_root(float noundef %x) {
  %r = call float @llvm.pow.f32(float %x, float 0.5)
  ret float %r
}
define float @tgt_root(float noundef %x) {
  %r = call float @llvm.sqrt.f32(float %x)
  ret float %r
}

; expect: proved
define float @src_power_of_two(i8 %n) {
  %x = sitofp i8 %n to float
  %r = call float @llvm.pow.f32(float 2.0, float %x)
  ret float %r
}
define float @tgt_power_of_two(i8 %n) {
  %e = sext i8 %n to i32
  %r = call float @llvm.ldexp.f32.i32(float 1.0, i32 %e)
  ret float %r
}

; expect: proved
define float @src_whole_power(float noundef %x) {
  %r = call afn float @llvm.pow.f32(float %x, float 5.0)
  ret float %r
}
define float @tgt_whole_power(float noundef %x) {
  %r = call afn float @llvm.powi.f32.i32(float %x, i32 5)
  ret float %r
}

; expect: unknown
define float @src_whole_power_unlicensed(float noundef %x) {
  %r = call float @llvm.pow.f32(float %x, float 5.0)
  ret float %r
}
define float @tgt_whole_power_unlicensed(float noundef %x) {
  %r = call afn float @llvm.powi.f32.i32(float %x, i32 5)
  ret float %r
}

; A float cannot tell these exponents apart.
; expect: unknown (not modelled exactly)
define float @src_parity(float noundef %x) {
  %r = call afn float @llvm.powi.f32.i32(float %x, i32 16777217)
  ret float %r
}
define float @tgt_parity(float noundef %x) {
  %r = call afn float @llvm.powi.f32.i32(float %x, i32 16777216)
  ret float %r
}

; expect: proved
define <2 x float> @src_exponent_for_each_lane(<2 x float> %x, <2 x i8> %n) {
  %r = call afn <2 x float> @llvm.powi.v2f32.v2i8(<2 x float> %x, <2 x i8> %n)
  ret <2 x float> %r
}
define <2 x float> @tgt_exponent_for_each_lane(<2 x float> %x, <2 x i8> %n) {
  %r = call afn <2 x float> @llvm.powi.v2f32.v2i8(<2 x float> %x, <2 x i8> %n)
  ret <2 x float> %r
}

; The natural logarithm of 2.
; expect: proved
define double @src_constant() {
  %r = call double @log(double 2.0)
  ret double %r
}
define double @tgt_constant() {
  ret double 0x3FE62E42FEFA39EF
}

; Another library may give this.
; expect: unknown (`log` is not modelled exactly)
define double @src_constant_off() {
  %r = call double @log(double 2.0)
  ret double %r
}
define double @tgt_constant_off() {
  ret double 0x3FE62E42FEFA39F0
}

; expect: unknown (may know what `@log` gives)
define double @src_sets_errno() {
  %r = call double @log(double 0.0)
  ret double %r
}
define double @tgt_sets_errno() {
  ret double 0xFFF0000000000000
}

; A library need not round the power correctly.
; expect: unknown (`pow` is not modelled exactly)
define float @src_square_becomes_a_call(float noundef %x) {
  %r = fmul float %x, %x
  ret float %r
}
define float @tgt_square_becomes_a_call(float noundef %x) {
  %r = call float @llvm.pow.f32(float %x, float 2.0)
  ret float %r
}

; The program may run with another library than this machine's.
; expect: unknown (`exp` is not modelled exactly)
define double @src_constant_becomes_a_call() {
  ret double 0x4005BF0A8B145769
}
define double @tgt_constant_becomes_a_call() {
  %r = call double @llvm.exp.f64(double 1.0)
  ret double %r
}

; The C library has no `powif`, so this one is the program's own.
; expect: unknown
define float @src_own_powi(float %x) {
  %r = call float @powif(float %x, i32 7) memory(none)
  ret float %r
}

define float @tgt_own_powi(float %x) {
  %r = call float @llvm.powi.f32.i32(float %x, i32 7)
  ret float %r
}

declare float @powif(float, i32)
