; Calls that after has inlined.

declare void @use(ptr)
declare void @may_throw(i32)
declare i32 @personality(...)

declare void @llvm.lifetime.start.p0(ptr)
declare void @llvm.lifetime.end.p0(ptr)

define i32 @clamp(i32 noundef %x) {
  %is_low = icmp slt i32 %x, 0
  br i1 %is_low, label %low, label %high
low:
  ret i32 0
high:
  ret i32 %x
}

define void @lend(i32 %x) {
  %cell = alloca i32
  store i32 %x, ptr %cell
  call void @use(ptr %cell)
  ret void
}

define void @forward(ptr %p) {
  tail call void @use(ptr %p)
  ret void
}

define i32 @risky(i32 %x) {
  call void @may_throw(i32 %x)
  ret i32 1
}

define i32 @stop() {
  call void @may_throw(i32 0)
  unreachable
}

define weak i32 @replaceable() {
  ret i32 1
}

; The body stands in place of the call.
; expect: proved
define i32 @src_inlined(i32 noundef %x) {
  %r = call i32 @clamp(i32 %x)
  ret i32 %r
}

define i32 @tgt_inlined(i32 noundef %x) {
  %is_low = icmp slt i32 %x, 0
  %r = select i1 %is_low, i32 0, i32 %x
  ret i32 %r
}

; The comparison became unsigned on the way.
; expect: refuted (value)
define i32 @src_inlined_wrongly(i32 noundef %x) {
  %r = call i32 @clamp(i32 %x)
  ret i32 %r
}

define i32 @tgt_inlined_wrongly(i32 noundef %x) {
  %is_low = icmp ult i32 %x, 0
  %r = select i1 %is_low, i32 0, i32 %x
  ret i32 %r
}

; Only the second call is inlined.
; expect: proved
define i32 @src_one_of_two(i32 noundef %x, i32 noundef %y) {
  %a = call i32 @risky(i32 %x)
  %b = call i32 @risky(i32 %y)
  %r = add i32 %a, %b
  ret i32 %r
}

define i32 @tgt_one_of_two(i32 noundef %x, i32 noundef %y) {
  %a = call i32 @risky(i32 %x)
  call void @may_throw(i32 %y)
  %r = add i32 %a, 1
  ret i32 %r
}

; The callee's variable lives for as long as the call did.
; expect: proved
define void @src_local_moved(i32 noundef %x) {
  call void @lend(i32 %x)
  ret void
}

define void @tgt_local_moved(i32 noundef %x) {
  %cell = alloca i32
  call void @llvm.lifetime.start.p0(ptr %cell)
  store i32 %x, ptr %cell
  call void @use(ptr %cell)
  call void @llvm.lifetime.end.p0(ptr %cell)
  ret void
}

; It is given another value.
; expect: unknown (different objects)
define void @src_local_spoilt(i32 noundef %x) {
  call void @lend(i32 %x)
  ret void
}

define void @tgt_local_spoilt(i32 noundef %x) {
  %cell = alloca i32
  call void @llvm.lifetime.start.p0(ptr %cell)
  store i32 0, ptr %cell
  call void @use(ptr %cell)
  call void @llvm.lifetime.end.p0(ptr %cell)
  ret void
}

; `tail` was about the callee's stack, and must not stay once the argument is a local.
; expect: refuted (ub)
define void @src_tail_kept() {
  %cell = alloca i32
  call void @forward(ptr %cell)
  ret void
}

define void @tgt_tail_kept() {
  %cell = alloca i32
  tail call void @use(ptr %cell)
  ret void
}

; What the body throws is still caught.
; expect: proved
define i32 @src_invoked(i32 noundef %x) personality ptr @personality {
  %r = invoke i32 @risky(i32 %x) to label %ok unwind label %pad
ok:
  ret i32 %r
pad:
  %e = landingpad { ptr, i32 } cleanup
  ret i32 2
}

define i32 @tgt_invoked(i32 noundef %x) personality ptr @personality {
  invoke void @may_throw(i32 %x) to label %ok unwind label %pad
ok:
  ret i32 1
pad:
  %e = landingpad { ptr, i32 } cleanup
  ret i32 2
}

; The inlined call is not an `invoke`.
; expect: refuted (events)
define i32 @src_no_longer_caught(i32 noundef %x) personality ptr @personality {
  %r = invoke i32 @risky(i32 %x) to label %ok unwind label %pad
ok:
  ret i32 %r
pad:
  %e = landingpad { ptr, i32 } cleanup
  ret i32 2
}

define i32 @tgt_no_longer_caught(i32 noundef %x) personality ptr @personality {
  call void @may_throw(i32 %x)
  ret i32 1
}

; Nothing follows a body that does not return.
; expect: proved
define i32 @src_never_returns() {
  %r = call i32 @stop()
  ret i32 %r
}

define i32 @tgt_never_returns() {
  call void @may_throw(i32 0)
  unreachable
}

; The linker may choose another body.
; expect: refuted (events)
define i32 @src_weak_inlined() {
  %r = call i32 @replaceable()
  ret i32 %r
}

define i32 @tgt_weak_inlined() {
  ret i32 1
}
