; `after` may leave out what only makes bytes worthless, but may not add it or move it up.

declare void @act()
declare void @take(ptr, ptr)
declare void @llvm.lifetime.start.p0(ptr)
declare void @llvm.lifetime.end.p0(ptr)

; The object merely lives longer.
; expect: proved
define void @src_end_dropped() {
  %a = alloca i32
  %b = alloca i32
  call void @llvm.lifetime.start.p0(ptr %a)
  call void @llvm.lifetime.start.p0(ptr %b)
  call void @take(ptr %a, ptr %b)
  call void @llvm.lifetime.end.p0(ptr %a)
  call void @act()
  ret void
}
define void @tgt_end_dropped() {
  %a = alloca i32
  %b = alloca i32
  call void @llvm.lifetime.start.p0(ptr %a)
  call void @llvm.lifetime.start.p0(ptr %b)
  call void @take(ptr %a, ptr %b)
  call void @act()
  ret void
}

; The end that stays is matched with its own.
; expect: proved
define void @src_one_end_of_two_dropped() {
  %a = alloca i32
  %b = alloca i32
  call void @llvm.lifetime.start.p0(ptr %a)
  call void @llvm.lifetime.start.p0(ptr %b)
  call void @take(ptr %a, ptr %b)
  call void @llvm.lifetime.end.p0(ptr %a)
  call void @llvm.lifetime.end.p0(ptr %b)
  call void @act()
  ret void
}
define void @tgt_one_end_of_two_dropped() {
  %a = alloca i32
  %b = alloca i32
  call void @llvm.lifetime.start.p0(ptr %a)
  call void @llvm.lifetime.start.p0(ptr %b)
  call void @take(ptr %a, ptr %b)
  call void @llvm.lifetime.end.p0(ptr %b)
  call void @act()
  ret void
}

; The callee may still use `%b`.
; expect: refuted
define void @src_other_end() {
  %a = alloca i32
  %b = alloca i32
  call void @llvm.lifetime.start.p0(ptr %a)
  call void @llvm.lifetime.start.p0(ptr %b)
  call void @take(ptr %a, ptr %b)
  call void @llvm.lifetime.end.p0(ptr %a)
  call void @act()
  ret void
}
define void @tgt_other_end() {
  %a = alloca i32
  %b = alloca i32
  call void @llvm.lifetime.start.p0(ptr %a)
  call void @llvm.lifetime.start.p0(ptr %b)
  call void @take(ptr %a, ptr %b)
  call void @llvm.lifetime.end.p0(ptr %b)
  call void @act()
  ret void
}

; The callee may still use `%a`.
; expect: refuted
define void @src_end_moved_up() {
  %a = alloca i32
  %b = alloca i32
  call void @llvm.lifetime.start.p0(ptr %a)
  call void @llvm.lifetime.start.p0(ptr %b)
  call void @take(ptr %a, ptr %b)
  call void @act()
  call void @llvm.lifetime.end.p0(ptr %a)
  ret void
}
define void @tgt_end_moved_up() {
  %a = alloca i32
  %b = alloca i32
  call void @llvm.lifetime.start.p0(ptr %a)
  call void @llvm.lifetime.start.p0(ptr %b)
  call void @take(ptr %a, ptr %b)
  call void @llvm.lifetime.end.p0(ptr %a)
  call void @act()
  ret void
}

; The end of `%a` does not make a store to `%b` dead.
; expect: refuted
define void @src_store_dropped_too() {
  %a = alloca i32
  %b = alloca i32
  call void @llvm.lifetime.start.p0(ptr %a)
  call void @llvm.lifetime.start.p0(ptr %b)
  call void @take(ptr %a, ptr %b)
  store i32 1, ptr %b
  call void @llvm.lifetime.end.p0(ptr %a)
  call void @act()
  ret void
}
define void @tgt_store_dropped_too() {
  %a = alloca i32
  %b = alloca i32
  call void @llvm.lifetime.start.p0(ptr %a)
  call void @llvm.lifetime.start.p0(ptr %b)
  call void @take(ptr %a, ptr %b)
  call void @act()
  ret void
}
