; Branches, phis, `unreachable` and loops.

; The phi takes the value of the arm that ran.
; expect: proved
define i8 @src_diamond_to_select(i1 %c, i8 %x, i8 %y) {
  br i1 %c, label %yes, label %no
yes:
  br label %end
no:
  br label %end
end:
  %r = phi i8 [ %x, %yes ], [ %y, %no ]
  ret i8 %r
}

define i8 @tgt_diamond_to_select(i1 %c, i8 %x, i8 %y) {
  %r = select i1 %c, i8 %x, i8 %y
  ret i8 %r
}

; A branch on poison or undef is UB.
; expect: refuted (ub)
define i8 @src_select_to_branch(i1 %c) {
  %r = select i1 %c, i8 1, i8 2
  ret i8 %r
}

define i8 @tgt_select_to_branch(i1 %c) {
  br i1 %c, label %yes, label %no
yes:
  ret i8 1
no:
  ret i8 2
}

; A frozen condition is safe.
; expect: proved
define i8 @src_select_to_frozen_branch(i1 %c) {
  %r = select i1 %c, i8 1, i8 2
  ret i8 %r
}

define i8 @tgt_select_to_frozen_branch(i1 %c) {
  %f = freeze i1 %c
  br i1 %f, label %yes, label %no
yes:
  ret i8 1
no:
  ret i8 2
}

; The branch guarded against 0.
; expect: refuted (ub)
define i8 @src_division_hoisted(i8 noundef %x, i8 noundef %y) {
  %z = icmp eq i8 %y, 0
  br i1 %z, label %zero, label %divide
zero:
  ret i8 0
divide:
  %r = udiv i8 %x, %y
  ret i8 %r
}

define i8 @tgt_division_hoisted(i8 noundef %x, i8 noundef %y) {
  %z = icmp eq i8 %y, 0
  %q = udiv i8 %x, %y
  %r = select i1 %z, i8 0, i8 %q
  ret i8 %r
}

; The two cases are neighbours.
; expect: proved
define i1 @src_switch_to_range(i8 %x) {
  switch i8 %x, label %no [
    i8 3, label %yes
    i8 4, label %yes
  ]
yes:
  ret i1 true
no:
  ret i1 false
}

define i1 @tgt_switch_to_range(i8 %x) {
  %d = sub i8 %x, 3
  %r = icmp ult i8 %d, 2
  ret i1 %r
}

; 4 goes to the default.
; expect: refuted (value)
define i1 @src_switch_with_a_gap(i8 noundef %x) {
  switch i8 %x, label %no [
    i8 3, label %yes
    i8 5, label %yes
  ]
yes:
  ret i1 true
no:
  ret i1 false
}

define i1 @tgt_switch_with_a_gap(i8 noundef %x) {
  %d = sub i8 %x, 3
  %r = icmp ult i8 %d, 3
  ret i1 %r
}

; One undef bit is UB, even with only a default.
; expect: refuted (ub)
define void @src_switch_on_an_undef_bit() {
  ret void
}

define void @tgt_switch_on_an_undef_bit() {
  %x = and i8 undef, 1
  switch i8 %x, label %end []
end:
  ret void
}

; No bit is left undef.
; expect: proved
define void @src_switch_on_masked_undef() {
  ret void
}

define void @tgt_switch_on_masked_undef() {
  %x = or i8 undef, -1
  switch i8 %x, label %end []
end:
  ret void
}

; Only 7 gets to the return.
; expect: proved
define i8 @src_unreachable_is_used(i8 %x) {
  %c = icmp eq i8 %x, 7
  br i1 %c, label %yes, label %no
no:
  unreachable
yes:
  ret i8 %x
}

define i8 @tgt_unreachable_is_used(i8 %x) {
  ret i8 7
}

; The condition may be false.
; expect: refuted (ub)
define void @src_unreachable_is_added(i1 noundef %c) {
  ret void
}

define void @tgt_unreachable_is_added(i1 noundef %c) {
  br i1 %c, label %yes, label %no
no:
  unreachable
yes:
  ret void
}

; Phis read together, so the second trip sees x and y swapped.
; expect: proved
define i8 @src_phis_swap(i8 %x, i8 %y) {
entry:
  br label %loop
loop:
  %a = phi i8 [ %x, %entry ], [ %b, %loop ]
  %b = phi i8 [ %y, %entry ], [ %a, %loop ]
  %again = phi i1 [ true, %entry ], [ false, %loop ]
  br i1 %again, label %loop, label %end
end:
  ret i8 %b
}

define i8 @tgt_phis_swap(i8 %x, i8 %y) {
  ret i8 %x
}

; The counter stops at n, within four trips.
; expect: proved
define i2 @src_value_leaves_loop(i2 noundef %n) {
entry:
  br label %loop
loop:
  %i = phi i2 [ 0, %entry ], [ %next, %loop ]
  %next = add i2 %i, 1
  %done = icmp eq i2 %i, %n
  br i1 %done, label %end, label %loop
end:
  ret i2 %i
}

define i2 @tgt_value_leaves_loop(i2 noundef %n) {
  ret i2 %n
}

; The successor is one past n.
; expect: refuted (value)
define i8 @src_value_leaves_loop_late(i8 noundef %n) {
entry:
  br label %loop
loop:
  %i = phi i8 [ 0, %entry ], [ %next, %loop ]
  %next = add i8 %i, 1
  %done = icmp eq i8 %i, %n
  br i1 %done, label %end, label %loop
end:
  ret i8 %next
}

define i8 @tgt_value_leaves_loop_late(i8 noundef %n) {
  ret i8 %n
}

; Each trip makes its own choice.
; expect: refuted (value)
define i8 @src_freeze_in_a_loop(i8 %x) {
  ret i8 0
}

define i8 @tgt_freeze_in_a_loop(i8 %x) {
entry:
  br label %loop
loop:
  %old = phi i8 [ 0, %entry ], [ %f, %loop ]
  %again = phi i1 [ true, %entry ], [ false, %loop ]
  %f = freeze i8 %x
  br i1 %again, label %loop, label %end
end:
  %r = sub i8 %f, %old
  ret i8 %r
}
