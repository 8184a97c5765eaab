@mode = internal global i1 false
define void @set() {
  store i1 true, ptr @mode
  ret void
}
define i32 @get() {
  %is_set = load i1, ptr @mode
  %r = select i1 %is_set, i32 6, i32 0
  ret i32 %r
}
