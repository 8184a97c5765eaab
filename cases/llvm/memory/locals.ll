declare ptr @llvm.stacksave.p0()
declare void @llvm.stackrestore.p0(ptr)

; A local gives back what was put in it.
; expect: proved
define i8 @src_forwards_store(i8 %x) {
  %a = alloca i8
  store i8 %x, ptr %a
  %v = load i8, ptr %a
  ret i8 %v
}
define i8 @tgt_forwards_store(i8 %x) {
  ret i8 %x
}

; The second store hides the first.
; expect: refuted (value)
define i8 @src_forwards_stale_store() {
  %a = alloca i8
  store i8 1, ptr %a
  store i8 2, ptr %a
  %v = load i8, ptr %a
  ret i8 %v
}
define i8 @tgt_forwards_stale_store() {
  ret i8 1
}

; A new local holds undef, which may be 7.
; expect: proved
define i8 @src_fresh_to_constant() {
  %a = alloca i8
  %v = load i8, ptr %a
  ret i8 %v
}
define i8 @tgt_fresh_to_constant() {
  ret i8 7
}

; A new local holds undef, not poison.
; expect: refuted (poison)
define i8 @src_fresh_to_poison() {
  %a = alloca i8
  %v = load i8, ptr %a
  ret i8 %v
}
define i8 @tgt_fresh_to_poison() {
  ret i8 poison
}

; No argument can point into a new local.
; expect: proved
define i8 @src_apart_from_argument(ptr %p) {
  %a = alloca i8
  store i8 1, ptr %a
  store i8 2, ptr %p
  %v = load i8, ptr %a
  ret i8 %v
}
define i8 @tgt_apart_from_argument(ptr %p) {
  store i8 2, ptr %p
  ret i8 1
}

; Only the first byte is used.
; expect: proved
define i8 @src_shrinks_unused(i8 %x) {
  %a = alloca [4 x i8]
  store i8 %x, ptr %a
  %v = load i8, ptr %a
  ret i8 %v
}
define i8 @tgt_shrinks_unused(i8 %x) {
  %a = alloca i8
  store i8 %x, ptr %a
  %v = load i8, ptr %a
  ret i8 %v
}

; Four bytes no longer fit.
; expect: refuted (ub)
define void @src_shrinks_used() {
  %a = alloca [4 x i8], align 4
  store i32 0, ptr %a
  ret void
}
define void @tgt_shrinks_used() {
  %a = alloca [3 x i8], align 4
  store i32 0, ptr %a
  ret void
}

; With a count of 0 there is no byte to store in.
; expect: refuted (ub)
define void @src_counted_may_be_empty(i8 noundef %n) {
  %a = alloca i8, i8 %n
  ret void
}
define void @tgt_counted_may_be_empty(i8 noundef %n) {
  %a = alloca i8, i8 %n
  store i8 0, ptr %a
  ret void
}

; A local from before the mark survives.
; expect: proved
define i8 @src_restore_keeps_older() {
  %a = alloca i8
  store i8 5, ptr %a
  %m = call ptr @llvm.stacksave.p0()
  %b = alloca i8
  call void @llvm.stackrestore.p0(ptr %m)
  %v = load i8, ptr %a
  ret i8 %v
}
define i8 @tgt_restore_keeps_older() {
  ret i8 5
}

; The store comes after its object has gone.
; expect: refuted (ub)
define void @src_restore_ends_newer() {
  %m = call ptr @llvm.stacksave.p0()
  %a = alloca i8
  store i8 5, ptr %a
  call void @llvm.stackrestore.p0(ptr %m)
  ret void
}
define void @tgt_restore_ends_newer() {
  %m = call ptr @llvm.stacksave.p0()
  %a = alloca i8
  call void @llvm.stackrestore.p0(ptr %m)
  store i8 5, ptr %a
  ret void
}
