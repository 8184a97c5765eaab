; With `Fi`, the layout alone gives the alignment of a pointer to a function.
; expect within: proved
; expect beyond: refuted
target datalayout = "Fi16"
declare void @code() align 8
define i64 @within() {
  %a = ptrtoint ptr @code to i64
  %r = and i64 %a, 1
  ret i64 %r
}
define i64 @beyond() {
  %a = ptrtoint ptr @code to i64
  %r = and i64 %a, 2
  ret i64 %r
}
