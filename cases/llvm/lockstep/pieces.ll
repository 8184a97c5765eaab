; An integer that is loaded from parts of those that were stored to a local.

declare void @act()

; Bytes 1 and 2.
; expect: proved
define i16 @src_middle(i32 %x, i8 %y) {
  %a = alloca i32
  call void @act()
  store i32 %x, ptr %a
  %h = getelementptr i8, ptr %a, i64 1
  %r = load i16, ptr %h, align 1
  ret i16 %r
}
define i16 @tgt_middle(i32 %x, i8 %y) {
  call void @act()
  %s = lshr i32 %x, 8
  %r = trunc i32 %s to i16
  ret i16 %r
}

; One byte comes from each store.
; expect: proved
define i16 @src_two_stores(i32 %x, i8 %y) {
  %a = alloca i32
  call void @act()
  store i32 %x, ptr %a
  store i8 %y, ptr %a
  %r = load i16, ptr %a
  ret i16 %r
}
define i16 @tgt_two_stores(i32 %x, i8 %y) {
  call void @act()
  %t = trunc i32 %x to i16
  %high = and i16 %t, -256
  %low = zext i8 %y to i16
  %r = or i16 %high, %low
  ret i16 %r
}

; These are bytes 2 and 3.
; expect: refuted
define i16 @src_wrong_bytes(i32 %x, i8 %y) {
  %a = alloca i32
  call void @act()
  store i32 %x, ptr %a
  %h = getelementptr i8, ptr %a, i64 1
  %r = load i16, ptr %h, align 1
  ret i16 %r
}
define i16 @tgt_wrong_bytes(i32 %x, i8 %y) {
  call void @act()
  %s = lshr i32 %x, 16
  %r = trunc i32 %s to i16
  ret i16 %r
}

; The later store replaces that byte.
; expect: refuted
define i16 @src_low_byte_not_cleared(i32 %x, i8 %y) {
  %a = alloca i32
  call void @act()
  store i32 %x, ptr %a
  store i8 %y, ptr %a
  %r = load i16, ptr %a
  ret i16 %r
}
define i16 @tgt_low_byte_not_cleared(i32 %x, i8 %y) {
  call void @act()
  %t = trunc i32 %x to i16
  %low = zext i8 %y to i16
  %r = or i16 %t, %low
  ret i16 %r
}

; A byte that was never stored need not be zero.
; expect: refuted
define i16 @src_high_byte_unwritten(i32 %x, i8 %y) {
  call void @act()
  %r = zext i8 %y to i16
  ret i16 %r
}
define i16 @tgt_high_byte_unwritten(i32 %x, i8 %y) {
  %a = alloca i32
  call void @act()
  store i8 %y, ptr %a
  %r = load i16, ptr %a
  ret i16 %r
}
