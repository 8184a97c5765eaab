declare i8 @llvm.add.i8(i8, i8)
declare i8 @llvm.ctpop.i8(i8)

; Only the attribute makes the overflow UB in before.
; expect: unknown (`nocreateundeforpoison` is not modelled)
define i8 @src_creates_no_poison(i8 noundef %x) nocreateundeforpoison {
  %r = add nsw i8 %x, 1
  ret i8 %r
}

define noundef i8 @tgt_creates_no_poison(i8 noundef %x) nocreateundeforpoison {
  %r = add nsw i8 %x, 1
  ret i8 %r
}

; LLVM has no such intrinsic, so this is a call of an unknown function.
; expect: unknown (not modelled exactly)
define i8 @src_not_an_intrinsic(i8 %x) {
  %r = call i8 @llvm.add.i8(i8 %x, i8 0)
  ret i8 %r
}

define i8 @tgt_not_an_intrinsic(i8 %x) {
  ret i8 %x
}

; A call with the wrong convention is UB, so it is not the plain intrinsic.
; expect: unknown (not modelled exactly)
define i8 @src_calling_convention(i8 noundef %x) {
  ret i8 %x
}

define i8 @tgt_calling_convention(i8 noundef %x) {
  %a = call fastcc i8 @llvm.ctpop.i8(i8 %x)
  ret i8 %x
}
