; The range of the result rests on the new demand, which the old call does not meet.
; expect f: proved
; expect u: refuted
define internal i8 @f(i8 %x) {
  ret i8 %x
}
declare void @llvm.assume(i1)
define void @u() {
  %r = call i8 @f(i8 5)
  %same = icmp eq i8 %r, 5
  call void @llvm.assume(i1 %same)
  ret void
}
