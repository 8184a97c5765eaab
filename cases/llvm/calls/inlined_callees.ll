define void @spin(i1 noundef %c) {
entry:
  br label %loop
loop:
  br i1 %c, label %loop, label %done
done:
  ret void
}

; A mustprogress function may call one that lacks it and never returns. With the loop inside, that is UB.
; expect: refuted (ub)
define void @src_keeps_mustprogress(i1 noundef %c) mustprogress {
  call void @spin(i1 %c)
  ret void
}
define void @tgt_keeps_mustprogress(i1 noundef %c) mustprogress {
entry:
  br label %loop
loop:
  br i1 %c, label %loop, label %done
done:
  ret void
}

define void @either(i1 %c) {
  %u = alloca i32
  br i1 %c, label %int, label %float
int:
  store i32 1, ptr %u, !tbaa !13
  ret void
float:
  store float 1.0, ptr %u, !tbaa !14
  ret void
}

; Each call has its own %u, so the two tags never meet, and before gives 0.
; expect: unknown (the body of)
define i8 @src_new_local_in_each_call() {
entry:
  br label %loop
loop:
  %first = phi i1 [ true, %entry ], [ false, %loop ]
  call void @either(i1 %first)
  br i1 %first, label %loop, label %done
done:
  ret i8 0
}
define i8 @tgt_new_local_in_each_call() {
  ret i8 1
}

declare void @llvm.experimental.noalias.scope.decl(metadata)
define void @move(ptr %to, ptr %from) {
  call void @llvm.experimental.noalias.scope.decl(metadata !4)
  %v = load i8, ptr %from, !alias.scope !2
  store i8 %v, ptr %to, !noalias !2
  ret void
}

; The scope on the accesses is not the one that is declared, and each call keeps its claim. Before gives 0.
; expect: unknown
define i8 @src_one_scope_is_not_declared(ptr noundef %p) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %n, %loop ]
  %n = add i64 %i, 1
  %a = getelementptr i8, ptr %p, i64 %i
  %b = getelementptr i8, ptr %p, i64 %n
  call void @move(ptr %b, ptr %a)
  %c = icmp eq i64 %n, 2
  br i1 %c, label %done, label %loop
done:
  ret i8 0
}
define i8 @tgt_one_scope_is_not_declared(ptr noundef %p) {
  ret i8 1
}

define float @twice(float %x) {
  %y = fadd float %x, %x
  ret float %y
}

; The flag on the call already makes a NaN poison.
; expect: unknown (promises)
define float @src_flag_on_call(float %x) {
  %y = call nnan float @twice(float %x)
  ret float %y
}
define float @tgt_flag_on_call(float %x) {
  %y = fadd nnan float %x, %x
  ret float %y
}

define void @scratch(ptr dead_on_return %p) {
  store i8 1, ptr %p
  ret void
}

; What @scratch writes is poison once it returns, so the store may go.
; expect: unknown
define void @src_dead_on_return(ptr %p) {
  call void @scratch(ptr %p)
  ret void
}
define void @tgt_dead_on_return(ptr %p) {
  ret void
}

declare void @g()
declare i32 @personality(...)
define void @rethrows() nounwind personality ptr @personality {
  invoke void @g() to label %ok unwind label %pad
ok:
  ret void
pad:
  %e = landingpad { ptr, i32 } cleanup
  resume { ptr, i32 } %e
}

; If @g unwinds, then so does @rethrows, which is UB.
; expect: unknown (promises)
define void @src_resume_in_nounwind() personality ptr @personality {
  call void @rethrows()
  ret void
}
define void @tgt_resume_in_nounwind() personality ptr @personality {
  call void @g() nounwind
  ret void
}

!0 = distinct !{!0}
!1 = distinct !{!1, !0}
!2 = !{!1}
!3 = distinct !{!3, !0}
!4 = !{!3}
!10 = !{!"root"}
!11 = !{!"int", !10, i64 0}
!12 = !{!"float", !10, i64 0}
!13 = !{!11, !11, i64 0}
!14 = !{!12, !12, i64 0}
