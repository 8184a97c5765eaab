declare i8 @spin() memory(none) nounwind
declare void @llvm.sideeffect()

; It is not settled whether the promise is about a callee that never returns.
; expect: unknown (mustprogress)
define void @src_around_a_call() {
  call i8 @spin()
  ret void
}
define void @tgt_around_a_call() mustprogress {
  call i8 @spin()
  ret void
}

; On the call, it is.
; expect: refuted (ub)
define void @src_on_a_call() {
  call i8 @spin()
  ret void
}
define void @tgt_on_a_call() {
  call i8 @spin() mustprogress
  ret void
}

; So `willreturn` does not follow from it while there is such a callee.
; expect: refuted (ub)
define i8 @src_follows_from_progress() mustprogress memory(none) {
  %r = call i8 @spin()
  ret i8 %r
}
define i8 @tgt_follows_from_progress() mustprogress memory(none) willreturn {
  %r = call i8 @spin()
  ret i8 %r
}

; `nounwind` leaves it a side effect.
; expect: refuted
define void @src_dropped_side_effect() {
  call void @llvm.sideeffect() nounwind
  ret void
}
define void @tgt_dropped_side_effect() {
  ret void
}

; It never unwinds.
; expect: proved
define void @src_annotated_side_effect() {
  call void @llvm.sideeffect()
  ret void
}
define void @tgt_annotated_side_effect() {
  call void @llvm.sideeffect() nounwind
  ret void
}
