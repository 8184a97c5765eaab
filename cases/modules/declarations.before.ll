; Nothing in the module can justify a new promise of a function that it does not define.
; expect @wait: refuted (`willreturn`)
; expect @peek: refuted (not to write)
; expect @replaceable: refuted (`nounwind`)
; expect replaceable: proved
; expect @modest: proved (promises less)
; expect @strlen: proved (C library)
; expect @puts: unknown (`noreturn`)
; expect @extended: unknown (`signext`)
declare void @wait()
declare void @peek(ptr) memory(argmem: readwrite)
declare void @modest() nounwind
declare void @respelled(ptr nocapture) readnone
declare i64 @strlen(ptr)
declare i32 @puts(ptr)
declare void @extended(i8)
define weak void @replaceable() {
  ret void
}
