; A callee cannot reach a local that is captured only later.

declare void @act()
declare void @keep(ptr)
declare void @borrow(ptr captures(none))

; Nothing has the address at the first call.
; expect: proved
define i32 @src_forwarded(i1 %c) {
  %a = alloca i32
  store i32 1, ptr %a
  call void @act()
  %v = load i32, ptr %a
  call void @keep(ptr %a)
  ret i32 %v
}
define i32 @tgt_forwarded(i1 %c) {
  %a = alloca i32
  store i32 1, ptr %a
  call void @act()
  call void @keep(ptr %a)
  ret i32 1
}

; So that call cannot read it either.
; expect: proved
define i32 @src_dead_store(i1 %c) {
  %a = alloca i32
  store i32 1, ptr %a
  call void @act()
  store i32 2, ptr %a
  call void @keep(ptr %a)
  ret i32 0
}
define i32 @tgt_dead_store(i1 %c) {
  %a = alloca i32
  call void @act()
  store i32 2, ptr %a
  call void @keep(ptr %a)
  ret i32 0
}

; One way to the call has given the address away.
; expect: refuted
define i32 @src_captured_on_one_path(i1 %c) {
  %a = alloca i32
  br i1 %c, label %early, label %join
early:
  call void @keep(ptr %a)
  br label %join
join:
  store i32 1, ptr %a
  call void @act()
  %v = load i32, ptr %a
  call void @keep(ptr %a)
  ret i32 %v
}
define i32 @tgt_captured_on_one_path(i1 %c) {
  %a = alloca i32
  br i1 %c, label %early, label %join
early:
  call void @keep(ptr %a)
  br label %join
join:
  store i32 1, ptr %a
  call void @act()
  call void @keep(ptr %a)
  ret i32 1
}

; The callee may be handed the local itself.
; expect: refuted
define i32 @src_lent_by_select(i1 %c) {
  %a = alloca i32
  %s = select i1 %c, ptr %a, ptr null
  store i32 1, ptr %a
  call void @borrow(ptr %s)
  %v = load i32, ptr %a
  call void @keep(ptr %a)
  ret i32 %v
}
define i32 @tgt_lent_by_select(i1 %c) {
  %a = alloca i32
  %s = select i1 %c, ptr %a, ptr null
  store i32 1, ptr %a
  call void @borrow(ptr %s)
  call void @keep(ptr %a)
  ret i32 1
}

; The call that captures it reads what was stored.
; expect: refuted
define i32 @src_store_seen_later(i1 %c) {
  %a = alloca i32
  store i32 1, ptr %a
  call void @act()
  call void @keep(ptr %a)
  ret i32 0
}
define i32 @tgt_store_seen_later(i1 %c) {
  %a = alloca i32
  call void @act()
  call void @keep(ptr %a)
  ret i32 0
}
