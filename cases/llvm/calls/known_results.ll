declare i8 @pass(i8 returned, i8)
declare void @left()
declare void @right()

; The callee gives back the marked argument.
; expect: proved
define i8 @src_gives_marked_argument(i8 noundef %x, i8 noundef %y, i1 %c) {
  br i1 %c, label %call, label %skip
call:
  %v = call i8 @pass(i8 %x, i8 %y)
  ret i8 %v
skip:
  ret i8 %x
}
define i8 @tgt_gives_marked_argument(i8 noundef %x, i8 noundef %y, i1 %c) {
  br i1 %c, label %call, label %skip
call:
  %v = call i8 @pass(i8 %x, i8 %y)
  ret i8 %x
skip:
  ret i8 %x
}

; Nothing is known of the other one.
; expect: refuted (value)
define i8 @src_gives_other_argument(i8 noundef %x, i8 noundef %y, i1 %c) {
  br i1 %c, label %call, label %skip
call:
  %v = call i8 @pass(i8 %x, i8 %y)
  ret i8 %v
skip:
  ret i8 %x
}
define i8 @tgt_gives_other_argument(i8 noundef %x, i8 noundef %y, i1 %c) {
  br i1 %c, label %call, label %skip
call:
  %v = call i8 @pass(i8 %x, i8 %y)
  ret i8 %v
skip:
  ret i8 %y
}

; That only drops a promise.
; expect: proved
define void @src_drops_callees(ptr %f, i1 %c) {
  br i1 %c, label %call, label %skip
call:
  call void %f(), !callees !0
  ret void
skip:
  ret void
}
define void @tgt_drops_callees(ptr %f, i1 %c) {
  br i1 %c, label %call, label %skip
call:
  call void %f()
  ret void
skip:
  ret void
}

; A list of callees does not make the call harmless.
; expect: refuted
define void @src_hoists_listed_call(ptr %f, i1 %c) {
  br i1 %c, label %call, label %skip
call:
  call void %f(), !callees !0
  ret void
skip:
  ret void
}
define void @tgt_hoists_listed_call(ptr %f, i1 %c) {
  call void @left()
  br i1 %c, label %call, label %skip
call:
  call void %f(), !callees !0
  ret void
skip:
  ret void
}

!0 = !{ptr @left, ptr @right}
