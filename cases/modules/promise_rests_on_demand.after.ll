define internal range(i8 0, 3) i8 @f(i8 range(i8 0, 3) %x) {
  ret i8 %x
}
declare void @llvm.assume(i1)
define void @u() {
  unreachable
}
