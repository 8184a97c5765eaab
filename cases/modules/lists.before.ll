; A constructor that does something must run, and what is to be kept must stay.
; expect @llvm.global_ctors: refuted (calls `@register`)
; expect @llvm.global_dtors: proved (does nothing)
; expect @llvm.used: refuted (no longer keeps)
; expect @enrol: proved
; expect @idle: proved
; expect @version: proved
@llvm.global_ctors = appending global [1 x { i32, ptr, ptr }] [{ i32, ptr, ptr } { i32 9, ptr @enrol, ptr null }]
@llvm.global_dtors = appending global [1 x { i32, ptr, ptr }] [{ i32, ptr, ptr } { i32 9, ptr @idle, ptr null }]
@version = internal constant i8 4
@llvm.used = appending global [1 x ptr] [ptr @version]
declare void @register()
define internal void @enrol() {
  call void @register()
  ret void
}
define internal void @idle() {
  ret void
}
