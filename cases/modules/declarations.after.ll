declare void @wait() willreturn
declare void @peek(ptr) memory(argmem: read)
declare void @modest()
declare void @respelled(ptr captures(none)) nofree nosync memory(none)
declare i64 @strlen(ptr captures(none)) nounwind memory(argmem: read)
declare i32 @puts(ptr) noreturn
declare void @extended(i8 signext)
declare i8 @llvm.ctpop.i8(i8)
define weak void @replaceable() nounwind {
  ret void
}
