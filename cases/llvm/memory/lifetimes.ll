declare void @llvm.lifetime.start.p0(ptr)
declare void @llvm.lifetime.end.p0(ptr)

; Without markers the object lives longer.
; expect: proved
define i8 @src_drops_markers(i8 %x) {
  %a = alloca i8
  call void @llvm.lifetime.start.p0(ptr %a)
  store i8 %x, ptr %a
  %v = load i8, ptr %a
  call void @llvm.lifetime.end.p0(ptr %a)
  ret i8 %v
}
define i8 @tgt_drops_markers(i8 %x) {
  %a = alloca i8
  store i8 %x, ptr %a
  %v = load i8, ptr %a
  ret i8 %v
}

; A dead local reads as poison.
; expect: refuted (poison)
define i8 @src_load_after_end(i8 %x) {
  %a = alloca i8
  call void @llvm.lifetime.start.p0(ptr %a)
  store i8 %x, ptr %a
  %v = load i8, ptr %a
  call void @llvm.lifetime.end.p0(ptr %a)
  ret i8 %v
}
define i8 @tgt_load_after_end(i8 %x) {
  %a = alloca i8
  call void @llvm.lifetime.start.p0(ptr %a)
  store i8 %x, ptr %a
  call void @llvm.lifetime.end.p0(ptr %a)
  %v = load i8, ptr %a
  ret i8 %v
}

; The object is dead until it is started.
; expect: refuted (ub)
define void @src_store_before_start() {
  %a = alloca i8
  call void @llvm.lifetime.start.p0(ptr %a)
  store i8 1, ptr %a
  ret void
}
define void @tgt_store_before_start() {
  %a = alloca i8
  store i8 1, ptr %a
  call void @llvm.lifetime.start.p0(ptr %a)
  ret void
}

; A second lifetime does not inherit the contents of the first.
; expect: proved
define i8 @src_restart_forgets() {
  %a = alloca i8
  call void @llvm.lifetime.start.p0(ptr %a)
  store i8 1, ptr %a
  call void @llvm.lifetime.end.p0(ptr %a)
  call void @llvm.lifetime.start.p0(ptr %a)
  %v = load i8, ptr %a
  ret i8 %v
}
define i8 @tgt_restart_forgets() {
  ret i8 9
}
