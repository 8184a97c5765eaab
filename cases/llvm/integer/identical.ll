; What the `identical` method may overlook, and what it may not.

; Names and the order of pure nodes mean nothing.
; expect: proved (identical)
define i8 @src_renamed_and_reordered(i8 %x, i8 %y) {
  %a = add i8 %x, 1
  %b = mul i8 %y, 3
  %r = sub i8 %a, %b
  ret i8 %r
}

define i8 @tgt_renamed_and_reordered(i8 %p, i8 %q) {
  %m = mul i8 %q, 3
  %s = add i8 %p, 1
  %r = sub i8 %s, %m
  ret i8 %r
}

; Unused poison is harmless.
; expect: proved (identical)
define i8 @src_dead_poison(i8 %x) {
  ret i8 %x
}

define i8 @tgt_dead_poison(i8 %x) {
  %dead = shl i8 %x, 9
  ret i8 %x
}

; An unused division can still trap.
; expect: refuted (ub)
define i8 @src_dead_division(i8 noundef %x) {
  ret i8 %x
}

define i8 @tgt_dead_division(i8 noundef %x) {
  %dead = urem i8 1, %x
  ret i8 %x
}

; Arguments are matched by position, not by name.
; expect: refuted (value)
define i8 @src_arguments_swapped(i8 noundef %x, i8 noundef %y) {
  %r = sub i8 %x, %y
  ret i8 %r
}

define i8 @tgt_arguments_swapped(i8 noundef %y, i8 noundef %x) {
  %r = sub i8 %x, %y
  ret i8 %r
}

; The same blocks are reached the other way round.
; expect: refuted (value)
define i8 @src_successors_swapped(i1 noundef %c) {
  br i1 %c, label %a, label %b
a:
  ret i8 1
b:
  ret i8 2
}

define i8 @tgt_successors_swapped(i1 noundef %c) {
  br i1 %c, label %b, label %a
a:
  ret i8 1
b:
  ret i8 2
}
