$group = comdat any
@table = private constant i16 3
@hook = internal global ptr @user, section ".init_array"
declare void @copy()
declare void @needed()
define void @api2() {
  ret void
}
define void @foreign() {
  ret void
}
define linkonce_odr void @other_half() comdat($group) {
  ret void
}
define ptr @user() {
  ret ptr @needed
}
