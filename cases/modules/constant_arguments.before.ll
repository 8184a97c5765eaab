; A function that only its module calls may use the constant that all those calls pass.
; expect scaled: proved
; expect misread: unknown
; expect varied: unknown
; expect exported: refuted
; expect addressed: unknown
; expect reads_table: proved
; expect keeps_old_promise: unknown
; expect user: proved
; expect table_user: proved
@table = global i8 0
@hook = global ptr @addressed
define internal i8 @scaled(i8 %x, i8 %by) {
  %r = mul i8 %x, %by
  ret i8 %r
}
define internal i8 @misread(i8 %x, i8 %by) {
  %r = mul i8 %x, %by
  ret i8 %r
}
define internal i8 @varied(i8 %x, i8 %by) {
  %r = mul i8 %x, %by
  ret i8 %r
}
define i8 @exported(i8 %x, i8 %by) {
  %r = mul i8 %x, %by
  ret i8 %r
}
define internal i8 @addressed(i8 %x, i8 %by) {
  %r = mul i8 %x, %by
  ret i8 %r
}
define internal i8 @reads_table(ptr %p) memory(argmem: read) {
  %r = load i8, ptr %p
  ret i8 %r
}
define internal i8 @keeps_old_promise(ptr %p) memory(argmem: read) {
  %r = load i8, ptr %p
  ret i8 %r
}
define void @user(i8 %x) {
  call i8 @scaled(i8 %x, i8 3)
  call i8 @scaled(i8 1, i8 3)
  call i8 @misread(i8 %x, i8 3)
  call i8 @varied(i8 %x, i8 3)
  call i8 @varied(i8 %x, i8 5)
  call i8 @exported(i8 %x, i8 3)
  call i8 @addressed(i8 %x, i8 3)
  ret void
}
define i8 @table_user() {
  %a = call i8 @reads_table(ptr @table)
  call i8 @keeps_old_promise(ptr @table)
  ret i8 %a
}
