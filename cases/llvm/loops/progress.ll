; Promises to end, added to a loop that may not.
; arguments: --unroll 2

; Running forever becomes UB.
; expect: refuted (ub)
define void @src_adds_willreturn(i1 noundef %c) {
  br label %l
l:
  br i1 %c, label %l, label %e
e:
  ret void
}

define void @tgt_adds_willreturn(i1 noundef %c) willreturn {
  br label %l
l:
  br i1 %c, label %l, label %e
e:
  ret void
}

; Running forever becomes UB.
; expect: refuted (ub)
define void @src_adds_mustprogress(i1 noundef %c) {
  br label %l
l:
  br i1 %c, label %l, label %e
e:
  ret void
}

define void @tgt_adds_mustprogress(i1 noundef %c) mustprogress {
  br label %l
l:
  br i1 %c, label %l, label %e
e:
  ret void
}

; Running forever becomes UB.
; expect: refuted (ub)
define void @src_adds_loop_metadata(i1 noundef %c) {
  br label %l
l:
  br i1 %c, label %l, label %e
e:
  ret void
}

define void @tgt_adds_loop_metadata(i1 noundef %c) {
  br label %l
l:
  br i1 %c, label %l, label %e, !llvm.loop !0
e:
  ret void
}

!0 = distinct !{!0, !1}
!1 = !{!"llvm.loop.mustprogress"}
