; `tail` promises that an intrinsic stays off the caller's stack.

declare <2 x i8> @llvm.masked.load.v2i8.p0(ptr, <2 x i1>, <2 x i8>)
declare void @llvm.va_start.p0(ptr)
declare ptr @llvm.stacksave.p0()
declare void @llvm.stackrestore.p0(ptr)

; expect: refuted (ub)
define <2 x i8> @src_masked_local(<2 x i1> noundef %m) {
  %a = alloca i16
  store i16 1, ptr %a
  %v = call <2 x i8> @llvm.masked.load.v2i8.p0(ptr %a, <2 x i1> %m, <2 x i8> zeroinitializer)
  ret <2 x i8> %v
}
define <2 x i8> @tgt_masked_local(<2 x i1> noundef %m) {
  %a = alloca i16
  store i16 1, ptr %a
  %v = tail call <2 x i8> @llvm.masked.load.v2i8.p0(ptr %a, <2 x i1> %m, <2 x i8> zeroinitializer)
  ret <2 x i8> %v
}

; expect: proved
define <2 x i8> @src_masked_argument(ptr noundef %p, <2 x i1> noundef %m) {
  %a = alloca i16
  %v = call <2 x i8> @llvm.masked.load.v2i8.p0(ptr %p, <2 x i1> %m, <2 x i8> zeroinitializer)
  ret <2 x i8> %v
}
define <2 x i8> @tgt_masked_argument(ptr noundef %p, <2 x i1> noundef %m) {
  %a = alloca i16
  %v = tail call <2 x i8> @llvm.masked.load.v2i8.p0(ptr %p, <2 x i1> %m, <2 x i8> zeroinitializer)
  ret <2 x i8> %v
}

; expect: refuted (ub)
define void @src_list_on_stack(...) {
  %list = alloca ptr
  call void @llvm.va_start.p0(ptr %list)
  ret void
}
define void @tgt_list_on_stack(...) {
  %list = alloca ptr
  tail call void @llvm.va_start.p0(ptr %list)
  ret void
}

; It ends the life of the object.
; expect: unknown (`tail`)
define void @src_restores(i8 noundef %n) {
  %mark = call ptr @llvm.stacksave.p0()
  %a = alloca i8, i8 %n
  call void @llvm.stackrestore.p0(ptr %mark)
  ret void
}
define void @tgt_restores(i8 noundef %n) {
  %mark = call ptr @llvm.stacksave.p0()
  %a = alloca i8, i8 %n
  tail call void @llvm.stackrestore.p0(ptr %mark)
  ret void
}
