; The threads that make a convergent call together can tell who they are.

declare i8 @vote(i8) convergent nounwind willreturn memory(none)
declare void @meet() convergent nounwind
declare void @plain()

; expect: proved
define i8 @src_around(i8 noundef %y) convergent {
  %x = add i8 %y, %y
  %v = call i8 @vote(i8 %x)
  ret i8 %v
}
define i8 @tgt_around(i8 noundef %y) convergent {
  %x = shl i8 %y, 1
  %v = call i8 @vote(i8 %x)
  ret i8 %v
}

; More threads take part.
; expect: refuted
define i8 @src_hoisted(i8 noundef %x, i1 noundef %c) convergent {
  br i1 %c, label %a, label %b
a:
  %v = call i8 @vote(i8 %x)
  ret i8 %v
b:
  ret i8 1
}
define i8 @tgt_hoisted(i8 noundef %x, i1 noundef %c) convergent {
  %v = call i8 @vote(i8 %x)
  %r = select i1 %c, i8 %v, i8 1
  ret i8 %r
}

; Each thread makes one call on both sides, but now all make the same one.
; expect: unknown (convergent call)
define void @src_merged(i1 noundef %c) convergent {
  br i1 %c, label %a, label %b
a:
  call void @meet()
  ret void
b:
  call void @meet()
  ret void
}
define void @tgt_merged(i1 noundef %c) convergent {
  call void @meet()
  ret void
}

; Threads that were on different trips now meet.
; expect: unknown (convergent call)
define void @src_trips_skipped(i1 noundef %c) convergent {
entry:
  br label %loop
loop:
  %now = phi i1 [ %c, %entry ], [ true, %latch ]
  br i1 %now, label %work, label %latch
work:
  call void @meet()
  br label %latch
latch:
  br i1 %now, label %done, label %loop
done:
  ret void
}
define void @tgt_trips_skipped(i1 noundef %c) convergent {
  call void @meet()
  ret void
}

; expect: refuted (no longer `convergent`)
define i8 @src_caller_may_move_it(i8 %x) convergent {
  %v = call i8 @vote(i8 %x)
  ret i8 %v
}
define i8 @tgt_caller_may_move_it(i8 %x) {
  %v = call i8 @vote(i8 %x)
  ret i8 %v
}

; The callee is not convergent, so neither is the call or the function.
; expect: proved
define void @src_not_needed() convergent {
  call void @plain() convergent
  ret void
}
define void @tgt_not_needed() {
  call void @plain()
  ret void
}
