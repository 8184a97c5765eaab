; What a faulty pass might make of halve.before.ll. @sum is right. @halve is wrong on purpose: a division rounds
; toward zero, and a shift rounds down.

; ModuleID = 'halve.before.ll'
source_filename = "halve.c"
target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-pc-linux-gnu"

; Function Attrs: nounwind uwtable
define dso_local i32 @sum(i32 noundef %x, i32 noundef %y) #0 {
entry:
  %add = add nsw i32 %x, %y
  ret i32 %add
}

; Function Attrs: nounwind uwtable
define dso_local i32 @halve(i32 noundef %x) #0 {
entry:
  %div = ashr i32 %x, 1
  ret i32 %div
}

attributes #0 = { nounwind uwtable "min-legal-vector-width"="0" "no-trapping-math"="true" "target-cpu"="x86-64" }

!llvm.module.flags = !{!0, !1}

!0 = !{i32 1, !"wchar_size", i32 4}
!1 = !{i32 7, !"uwtable", i32 2}
