target datalayout = "Fi16"
declare void @code() align 8
define i64 @within() {
  ret i64 0
}
define i64 @beyond() {
  ret i64 0
}
