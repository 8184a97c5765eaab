; Other modules can count on an exported definition, and on no other.
; expect @api: refuted (is exported)
; expect @api2: unknown (newly defined)
; expect @counter: refuted (is exported)
; expect @fallback: refuted (is exported)
; expect @helper: proved (discarded)
; expect @inline: proved (discarded)
; expect @half: unknown (comdat)
; expect @copy: proved (copy of another)
; expect @unused: proved (discarded)
; expect @table: proved (is added)
; expect @hook: unknown (section)
; expect @needed: refuted (still referred to)
; expect @foreign: refuted (gets a definition)
; expect user: unknown (relies on)
; expect other_half: proved
$group = comdat any
@counter = global i16 3
declare void @unused()
declare void @foreign()
define void @api() {
  ret void
}
define weak void @fallback() {
  ret void
}
define internal void @helper() {
  ret void
}
define linkonce_odr void @inline() {
  ret void
}
define linkonce_odr void @half() comdat($group) {
  ret void
}
define linkonce_odr void @other_half() comdat($group) {
  ret void
}
define available_externally void @copy() {
  ret void
}
define linkonce_odr void @needed() {
  ret void
}
define ptr @user() {
  ret ptr @needed
}
