; What a call says beyond what its callee does.

declare i8 @next(i8)
declare void @narrow(i8 signext)
declare void @once() noduplicate
declare void @take(...)
declare i8 @peek(i8) nounwind willreturn memory(none)
declare void @look(ptr) nounwind willreturn memory(read)
declare i32 @llvm.arm.ldrex.p0(ptr)
declare void @llvm.donothing()
declare void @llvm.ubsantrap(i8)
declare void @llvm.x86.sse.ldmxcsr(ptr) nounwind willreturn memory(none)
declare i8 @llvm.ctpop.i8(i8)

; Without the marker, mutual recursion may overflow the stack.
; expect: refuted (musttail)
define i8 @src_must_tail(i8 %x) {
  %r = musttail call i8 @next(i8 %x)
  ret i8 %r
}
define i8 @tgt_must_tail(i8 %x) {
  %r = tail call i8 @next(i8 %x)
  ret i8 %r
}

; expect: proved
define i8 @src_must_tail_kept(i8 %x) {
  %y = mul i8 %x, 2
  %r = musttail call i8 @next(i8 %y)
  ret i8 %r
}
define i8 @tgt_must_tail_kept(i8 %x) {
  %y = shl i8 %x, 1
  %r = musttail call i8 @next(i8 %y)
  ret i8 %r
}

; LangRef wants it at the call as well as in the declaration.
; expect: unknown (signext)
define void @src_extension_dropped(i8 %x) {
  call void @narrow(i8 signext %x)
  ret void
}
define void @tgt_extension_dropped(i8 %x) {
  call void @narrow(i8 %x)
  ret void
}

; expect: proved
define void @src_extension_added(i8 %x) {
  call void @narrow(i8 %x)
  ret void
}
define void @tgt_extension_added(i8 %x) {
  call void @narrow(i8 signext %x)
  ret void
}

; expect: unknown (differ in attributes)
define i8 @src_no_tail(i8 %x) {
  %r = notail call i8 @next(i8 %x)
  ret i8 %r
}
define i8 @tgt_no_tail(i8 %x) {
  %r = call i8 @next(i8 %x)
  ret i8 %r
}

; Each side has the attribute once, but not on the same call.
; expect: unknown (differ in attributes)
define void @src_attribute_moves() {
  %a = call i8 @next(i8 0) "key"
  %b = call i8 @next(i8 1)
  ret void
}
define void @tgt_attribute_moves() {
  %a = call i8 @next(i8 0)
  %b = call i8 @next(i8 1) "key"
  ret void
}

; expect: unknown
define i8 @src_attribute_on_intrinsic(i8 %x) {
  %r = call i8 @llvm.ctpop.i8(i8 %x)
  ret i8 %r
}
define i8 @tgt_attribute_on_intrinsic(i8 %x) {
  %r = call i8 @llvm.ctpop.i8(i8 %x) "key"
  ret i8 %r
}

; expect: refuted (noduplicate)
define void @src_duplicated(i1 noundef %c) {
  call void @once()
  ret void
}
define void @tgt_duplicated(i1 noundef %c) {
  br i1 %c, label %a, label %b
a:
  call void @once()
  ret void
b:
  call void @once()
  ret void
}

; It gives the width of the access.
; expect: refuted (elementtype)
define i32 @src_element_size(ptr %p) {
  %v = call i32 @llvm.arm.ldrex.p0(ptr elementtype(i16) %p)
  ret i32 %v
}
define i32 @tgt_element_size(ptr %p) {
  %v = call i32 @llvm.arm.ldrex.p0(ptr elementtype(i32) %p)
  ret i32 %v
}

; Some targets pass the two differently.
; expect: refuted (events)
define void @src_structure_for_array() {
  call void (...) @take({ i8, i8 } zeroinitializer)
  ret void
}
define void @tgt_structure_for_array() {
  call void (...) @take([2 x i8] zeroinitializer)
  ret void
}

; expect: refuted (ub)
define void @src_annotation_never_returns() {
  call void @llvm.donothing()
  ret void
}
define void @tgt_annotation_never_returns() {
  call void @llvm.donothing() noreturn
  ret void
}

; Whoever holds a bundle that LLVM does not know may write memory.
; expect: unknown (operand bundle)
define void @src_unknown_bundle() {
  %r = call i8 @peek(i8 0) [ "mine"() ]
  ret void
}
define void @tgt_unknown_bundle() {
  ret void
}

; The memory holds poison after the call.
; expect: unknown
define i8 @src_dead_argument(ptr %p) {
  store i8 1, ptr %p
  call void @look(ptr dead_on_return %p)
  ret i8 1
}
define i8 @tgt_dead_argument(ptr %p) {
  store i8 1, ptr %p
  call void @look(ptr dead_on_return %p)
  %v = load i8, ptr %p
  ret i8 %v
}

; LLVM knows that the intrinsic has an effect.
; expect: unknown (ldmxcsr)
define void @src_false_declaration(ptr %p) {
  call void @llvm.x86.sse.ldmxcsr(ptr %p)
  ret void
}
define void @tgt_false_declaration(ptr %p) {
  ret void
}

; expect: proved
define void @src_trap_only_writes() {
  call void @llvm.ubsantrap(i8 3)
  unreachable
}
define void @tgt_trap_only_writes() memory(inaccessiblemem: write) {
  call void @llvm.ubsantrap(i8 3)
  unreachable
}

; expect: refuted (ub)
define void @src_trap_writes() {
  call void @llvm.ubsantrap(i8 3)
  unreachable
}
define void @tgt_trap_writes() memory(read) {
  call void @llvm.ubsantrap(i8 3)
  unreachable
}

; LLVM takes `va_arg` to access only the list.
; expect: proved
define i32 @src_next_argument(ptr %list) {
  %v = va_arg ptr %list, i32
  ret i32 %v
}
define i32 @tgt_next_argument(ptr %list) memory(argmem: readwrite) {
  %v = va_arg ptr %list, i32
  ret i32 %v
}

; expect: unknown
define i32 @src_next_argument_writes(ptr %list) {
  %v = va_arg ptr %list, i32
  ret i32 %v
}
define i32 @tgt_next_argument_writes(ptr %list) memory(argmem: read) {
  %v = va_arg ptr %list, i32
  ret i32 %v
}
