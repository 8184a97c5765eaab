; A maximum does not depend on the order.
; expect: proved (rewriting)
define i32 @src_reordered(i32 noundef %a, i32 noundef %b, i32 noundef %c, i32 noundef %d) {
  %c0 = icmp sgt i32 %a, %b
  %m0 = select i1 %c0, i32 %a, i32 %b
  %c1 = icmp sgt i32 %m0, %c
  %m1 = select i1 %c1, i32 %m0, i32 %c
  %c2 = icmp sgt i32 %m1, %d
  %m2 = select i1 %c2, i32 %m1, i32 %d
  ret i32 %m2
}
define i32 @tgt_reordered(i32 noundef %a, i32 noundef %b, i32 noundef %c, i32 noundef %d) {
  %c0 = icmp sgt i32 %d, %b
  %m0 = select i1 %c0, i32 %d, i32 %b
  %c1 = icmp sgt i32 %m0, %a
  %m1 = select i1 %c1, i32 %m0, i32 %a
  %c2 = icmp sgt i32 %m1, %c
  %m2 = select i1 %c2, i32 %m1, i32 %c
  ret i32 %m2
}

; A signed maximum does not commute with an unsigned one.
; expect: refuted (value)
define i32 @src_mixed_signs(i32 noundef %a, i32 noundef %b, i32 noundef %c, i32 noundef %d) {
  %c0 = icmp sgt i32 %a, %b
  %m0 = select i1 %c0, i32 %a, i32 %b
  %c1 = icmp ugt i32 %m0, %c
  %m1 = select i1 %c1, i32 %m0, i32 %c
  ret i32 %m1
}
define i32 @tgt_mixed_signs(i32 noundef %a, i32 noundef %b, i32 noundef %c, i32 noundef %d) {
  %c0 = icmp sgt i32 %a, %c
  %m0 = select i1 %c0, i32 %a, i32 %c
  %c1 = icmp ugt i32 %m0, %b
  %m1 = select i1 %c1, i32 %m0, i32 %b
  ret i32 %m1
}

; Nor does a maximum with a minimum.
; expect: refuted (value)
define i32 @src_mixed_directions(i32 noundef %a, i32 noundef %b, i32 noundef %c, i32 noundef %d) {
  %c0 = icmp ugt i32 %a, %b
  %m0 = select i1 %c0, i32 %a, i32 %b
  %c1 = icmp ult i32 %m0, %c
  %m1 = select i1 %c1, i32 %m0, i32 %c
  ret i32 %m1
}
define i32 @tgt_mixed_directions(i32 noundef %a, i32 noundef %b, i32 noundef %c, i32 noundef %d) {
  %c0 = icmp ugt i32 %a, %c
  %m0 = select i1 %c0, i32 %a, i32 %c
  %c1 = icmp ult i32 %m0, %b
  %m1 = select i1 %c1, i32 %m0, i32 %b
  ret i32 %m1
}
