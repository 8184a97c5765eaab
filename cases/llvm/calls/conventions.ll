declare fastcc void @fast()

; A call with another convention than its callee's is UB.
; expect: refuted
define void @src_call_loses_fastcc() {
  call fastcc void @fast()
  ret void
}
define void @tgt_call_loses_fastcc() {
  call void @fast()
  ret void
}
