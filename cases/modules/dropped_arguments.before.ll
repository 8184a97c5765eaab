; An internal function may lose the parameters and the result that are dead.
; expect trimmed: proved
; expect calls_trimmed: proved
; expect passes_wrong_one: refuted (callees followed)
; expect loses_live: refuted (callees followed)
; expect calls_loses_live: unknown (relies on)
; expect silent: proved
; expect calls_silent: proved
; expect needed_result: refuted (callees followed)
; expect countdown: proved
; expect calls_countdown: proved
; expect ignores: proved
; expect passes_poison: proved
; expect exported: unsupported
declare void @show(i8)
define internal void @trimmed(i8 %dead, i8 %x, ptr %unused) {
  call void @show(i8 %x)
  ret void
}
define void @calls_trimmed(i8 %a, i8 %b) {
  call void @trimmed(i8 %a, i8 %b, ptr null)
  ret void
}
define void @passes_wrong_one(i8 %a, i8 %b) {
  call void @trimmed(i8 %a, i8 %b, ptr null)
  ret void
}
define internal void @loses_live(i8 %x) {
  call void @show(i8 %x)
  ret void
}
define void @calls_loses_live(i8 %a) {
  call void @loses_live(i8 %a)
  ret void
}
define internal noundef i8 @silent(i8 returned %x) {
  call void @show(i8 %x)
  ret i8 %x
}
define void @calls_silent(i8 %a) {
  %r = call noundef i8 @silent(i8 %a)
  ret void
}
define i8 @needed_result(i8 %a) {
  %r = call i8 @silent(i8 %a)
  ret i8 %r
}
define internal i8 @countdown(i8 %n, i8 %carried) {
  call void @show(i8 %n)
  %next = sub i8 %n, 1
  %r = call i8 @countdown(i8 %next, i8 %carried)
  ret i8 %r
}
define void @calls_countdown(i8 %a) {
  %r = call i8 @countdown(i8 %a, i8 1)
  ret void
}
define void @ignores(i8 noundef %x) {
  call void @show(i8 0)
  ret void
}
define void @passes_poison(i8 %a) {
  call void @ignores(i8 noundef %a)
  ret void
}
define void @exported(i8 %dead) {
  ret void
}
