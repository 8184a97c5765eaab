declare i4 @llvm.sdiv.fix.i4(i4, i4, i32)
declare i4 @llvm.smul.fix.i4(i4, i4, i32)

; The frozen factor may overflow, which is UB. Whether a poison factor is UB too is not specified.
; expect: unknown (whether this is UB is not specified)
define i4 @src_freezes_factor(i4 %x, i4 noundef %y) {
  %r = call i4 @llvm.smul.fix.i4(i4 %x, i4 %y, i32 0)
  ret i4 %r
}

define i4 @tgt_freezes_factor(i4 %x, i4 noundef %y) {
  %f = freeze i4 %x
  %r = call i4 @llvm.smul.fix.i4(i4 %f, i4 %y, i32 0)
  ret i4 %r
}

; The frozen dividend may overflow, which is UB. Whether a poison dividend is UB too is not specified.
; expect: unknown (whether this is UB is not specified)
define i4 @src_freezes_dividend(i4 %x, i4 noundef %y) {
  %r = call i4 @llvm.sdiv.fix.i4(i4 %x, i4 %y, i32 0)
  ret i4 %r
}

define i4 @tgt_freezes_dividend(i4 %x, i4 noundef %y) {
  %f = freeze i4 %x
  %r = call i4 @llvm.sdiv.fix.i4(i4 %f, i4 %y, i32 0)
  ret i4 %r
}
