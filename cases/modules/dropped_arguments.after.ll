declare void @show(i8)
define internal void @trimmed(i8 %x) {
  call void @show(i8 %x)
  ret void
}
define void @calls_trimmed(i8 %a, i8 %b) {
  call void @trimmed(i8 %b)
  ret void
}
define void @passes_wrong_one(i8 %a, i8 %b) {
  call void @trimmed(i8 %a)
  ret void
}
define internal void @loses_live() {
  call void @show(i8 0)
  ret void
}
define void @calls_loses_live(i8 %a) {
  call void @loses_live()
  ret void
}
define internal void @silent(i8 %x) {
  call void @show(i8 %x)
  ret void
}
define void @calls_silent(i8 %a) {
  call void @silent(i8 %a)
  ret void
}
define i8 @needed_result(i8 %a) {
  call void @silent(i8 %a)
  ret i8 0
}
define internal void @countdown(i8 %n) {
  call void @show(i8 %n)
  %next = sub i8 %n, 1
  call void @countdown(i8 %next)
  ret void
}
define void @calls_countdown(i8 %a) {
  call void @countdown(i8 %a)
  ret void
}
define void @ignores(i8 %x) {
  call void @show(i8 0)
  ret void
}
define void @passes_poison(i8 %a) {
  call void @ignores(i8 poison)
  ret void
}
define void @exported() {
  ret void
}
