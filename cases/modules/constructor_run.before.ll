; A compiler may run a constructor, and leave what it did in the initialisers.
; expect @llvm.global_ctors: unknown
; expect @ready: unknown
; expect @start: proved
@llvm.global_ctors = appending global [1 x { i32, ptr, ptr }] [{ i32, ptr, ptr } { i32 9, ptr @start, ptr null }]
@ready = global i8 0
define internal void @start() {
  store i8 1, ptr @ready
  ret void
}
