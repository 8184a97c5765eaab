declare void @act()
@g = global ptr null

; The copy takes the argument out of the local.
; expect: unknown (not to be captured)
define void @src(ptr captures(none) %p) {
  %a = alloca ptr
  store ptr poison, ptr %a
  call void @llvm.memcpy.p0.p0.i64(ptr @g, ptr %a, i64 8, i1 false)
  call void @act()
  ret void
}
define void @tgt(ptr captures(none) %p) {
  %a = alloca ptr
  store ptr %p, ptr %a
  call void @llvm.memcpy.p0.p0.i64(ptr @g, ptr %a, i64 8, i1 false)
  call void @act()
  ret void
}
