declare i8 @plain(ptr)
declare i8 @other(ptr)
declare i8 @echo(i8 returned)

; The callee may be @other.
; expect: refuted (events)
define i8 @src_wrong_target(i1 %c, ptr %p) {
  %f = select i1 %c, ptr @plain, ptr @other
  %r = call i8 %f(ptr %p)
  ret i8 %r
}
define i8 @tgt_wrong_target(i1 %c, ptr %p) {
  %r = call i8 @plain(ptr %p)
  ret i8 %r
}

; The declaration of the only callee excuses this.
; expect: unknown (declaration says more)
define i8 @src_declaration_says_more(ptr noundef %f, i8 %x) {
  %is = icmp eq ptr %f, @echo
  call void @llvm.assume(i1 %is)
  %r = call i8 %f(i8 %x)
  ret i8 %r
}
define i8 @tgt_declaration_says_more(ptr noundef %f, i8 %x) {
  %r = call i8 %f(i8 %x)
  ret i8 %x
}

; The copy is less aligned than the callee expects.
; expect: refuted (events)
define void @src_copy_alignment(ptr align 16 %p, ptr %f) {
  call void %f(ptr byval(i32) align 16 %p)
  ret void
}
define void @tgt_copy_alignment(ptr align 16 %p, ptr %f) {
  call void %f(ptr byval(i32) align 4 %p)
  ret void
}
