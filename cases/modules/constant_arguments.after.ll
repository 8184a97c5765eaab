@table = global i8 0
@hook = global ptr @addressed
define internal i8 @scaled(i8 %x, i8 %by) {
  %r = mul i8 %x, 3
  ret i8 %r
}
define internal i8 @misread(i8 %x, i8 %by) {
  %r = mul i8 %x, 4
  ret i8 %r
}
define internal i8 @varied(i8 %x, i8 %by) {
  %r = mul i8 %x, 3
  ret i8 %r
}
define i8 @exported(i8 %x, i8 %by) {
  %r = mul i8 %x, 3
  ret i8 %r
}
define internal i8 @addressed(i8 %x, i8 %by) {
  %r = mul i8 %x, 3
  ret i8 %r
}
define internal i8 @reads_table(ptr %p) memory(read) {
  %r = load i8, ptr @table
  ret i8 %r
}
define internal i8 @keeps_old_promise(ptr %p) memory(argmem: read) {
  %r = load i8, ptr @table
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
