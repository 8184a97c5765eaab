define i8 @bump(ptr byval(i8) %p) {
  %old = load i8, ptr %p
  %new = add i8 %old, 1
  store i8 %new, ptr %p
  ret i8 %new
}
define i8 @copied(ptr %p) {
  %own = alloca i8
  call void @llvm.lifetime.start.p0(ptr %own)
  call void @llvm.memcpy.p0.p0.i64(ptr %own, ptr %p, i64 1, i1 false)
  %old = load i8, ptr %own
  %new = add i8 %old, 1
  store i8 %new, ptr %own
  call void @llvm.lifetime.end.p0(ptr %own)
  ret i8 %new
}
define i8 @shared(ptr %p) {
  %old = load i8, ptr %p
  %new = add i8 %old, 1
  store i8 %new, ptr %p
  ret i8 %new
}
declare void @llvm.lifetime.start.p0(ptr)
declare void @llvm.lifetime.end.p0(ptr)
declare void @llvm.memcpy.p0.p0.i64(ptr, ptr, i64, i1)
