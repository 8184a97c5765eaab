; What attributes and metadata promise. Those that after adds are obligations.

; The caller may pass poison.
; expect: refuted (ub)
define i8 @src_noundef_argument_added(i8 %x) {
  ret i8 0
}

define i8 @tgt_noundef_argument_added(i8 noundef %x) {
  ret i8 0
}

; The branch already forbids poison and undef.
; expect: proved
define void @src_noundef_argument_implied(i1 %c) {
  br i1 %c, label %end, label %end
end:
  ret void
}

define void @tgt_noundef_argument_implied(i1 noundef %c) {
  ret void
}

; The sum may be poison.
; expect: refuted (ub)
define i8 @src_noundef_result_added(i8 noundef %x) {
  %r = add nsw i8 %x, 1
  ret i8 %r
}

define noundef i8 @tgt_noundef_result_added(i8 noundef %x) {
  %r = add nsw i8 %x, 1
  ret i8 %r
}

; A frozen value is neither poison nor undef.
; expect: proved
define i8 @src_noundef_result_frozen(i8 %x) {
  %r = freeze i8 %x
  ret i8 %r
}

define noundef i8 @tgt_noundef_result_frozen(i8 %x) {
  %r = freeze i8 %x
  ret i8 %r
}

; The operand may be poison.
; expect: refuted (ub)
define i8 @src_noundef_at_a_call(i8 %x) {
  %r = call i8 @llvm.ctpop.i8(i8 %x)
  ret i8 %r
}

define i8 @tgt_noundef_at_a_call(i8 %x) {
  %r = call i8 @llvm.ctpop.i8(i8 noundef %x)
  ret i8 %r
}

; The bundle makes the freeze idle.
; expect: proved
define i8 @src_noundef_bundle(i8 %x) {
  call void @llvm.assume(i1 true) [ "noundef"(i8 %x) ]
  %r = freeze i8 %x
  ret i8 %r
}

define i8 @tgt_noundef_bundle(i8 %x) {
  ret i8 %x
}

; -2 to 1 all fit in two bits.
; expect: proved
define i8 @src_range_wraps(i8 range(i8 -2, 2) %x) {
  %t = trunc i8 %x to i2
  %r = sext i2 %t to i8
  ret i8 %r
}

define i8 @tgt_range_wraps(i8 range(i8 -2, 2) %x) {
  ret i8 %x
}

; The mask leaves 0 to 7.
; expect: proved
define i8 @src_range_result_added(i8 %x) {
  %r = and i8 %x, 7
  ret i8 %r
}

define range(i8 0, 8) i8 @tgt_range_result_added(i8 %x) {
  %r = and i8 %x, 7
  ret i8 %r
}

; 7 is outside.
; expect: refuted (poison)
define i8 @src_range_excludes_its_end(i8 noundef %x) {
  %r = and i8 %x, 7
  ret i8 %r
}

define range(i8 0, 7) i8 @tgt_range_excludes_its_end(i8 noundef %x) {
  %r = and i8 %x, 7
  ret i8 %r
}

; Together they make a value outside UB.
; expect: refuted (ub)
define i8 @src_range_with_noundef(i8 noundef %x) {
  ret i8 0
}

define i8 @tgt_range_with_noundef(i8 range(i8 0, 8) noundef %x) {
  ret i8 0
}

; Only the counts 0, 1 and 8 are left.
; expect: proved
define i1 @src_range_metadata(i8 %x) {
  %n = call i8 @llvm.ctpop.i8(i8 %x), !range !0
  %r = icmp eq i8 %n, 4
  ret i1 %r
}

define i1 @tgt_range_metadata(i8 %x) {
  ret i1 false
}

; The result is the argument.
; expect: proved
define i8 @src_returned_added(i8 %x) {
  %n = xor i8 %x, -1
  %r = sub i8 -1, %n
  ret i8 %r
}

define i8 @tgt_returned_added(i8 returned %x) {
  ret i8 %x
}

; The result is y.
; expect: refuted (ub)
define i8 @src_returned_on_other_argument(i8 noundef %x, i8 noundef %y) {
  ret i8 %y
}

define i8 @tgt_returned_on_other_argument(i8 returned noundef %x, i8 noundef %y) {
  ret i8 %y
}

; The function returns.
; expect: refuted (ub)
define void @src_noreturn_added() {
  ret void
}

define void @tgt_noreturn_added() noreturn {
  ret void
}

; Callers would read the result differently.
; expect: refuted (is passed as)
define zeroext i8 @src_extension_changed(i8 %x) {
  ret i8 %x
}

define signext i8 @tgt_extension_changed(i8 %x) {
  ret i8 %x
}

declare void @llvm.assume(i1)
declare i8 @llvm.ctpop.i8(i8)

!0 = !{i8 0, i8 2, i8 8, i8 9}
