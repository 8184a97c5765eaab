declare void @llvm.memset.p0.i64(ptr, i8, i64, i1)

; The second fill covers the first at any length.
; expect: proved
define void @src_fill_twice(ptr %p, i64 %n) {
  call void @llvm.memset.p0.i64(ptr %p, i8 1, i64 %n, i1 false)
  call void @llvm.memset.p0.i64(ptr %p, i8 2, i64 %n, i1 false)
  ret void
}

define void @tgt_fill_twice(ptr %p, i64 %n) {
  call void @llvm.memset.p0.i64(ptr %p, i8 2, i64 %n, i1 false)
  ret void
}
