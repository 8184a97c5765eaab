; What only the linker, the compiler or the C library knows.

target triple = "x86_64-unknown-linux-gnu"

@maybe = extern_weak global i8
@line = private constant [4 x i8] c"hi\0A\00"
@format = private constant [4 x i8] c"%s\0A\00"
@word = private constant [3 x i8] c"hi\00"
declare i1 @llvm.is.constant.i8(i8)
declare i32 @printf(ptr, ...)
declare i32 @puts(ptr)
declare i32 @setjmp(ptr) returns_twice
declare void @jumps(ptr)

; expect: proved
define i1 @src_weak_stays_open() {
  %null = icmp eq ptr @maybe, null
  %r = xor i1 %null, true
  ret i1 %r
}
define i1 @tgt_weak_stays_open() {
  %r = icmp ne ptr @maybe, null
  ret i1 %r
}

; expect: refuted
define i1 @src_weak_taken_for_defined() {
  %null = icmp eq ptr @maybe, null
  ret i1 %null
}
define i1 @tgt_weak_taken_for_defined() {
  ret i1 false
}

; expect: proved
define i1 @src_not_known_constant(i8 %x) {
  %c = call i1 @llvm.is.constant.i8(i8 %x)
  ret i1 %c
}
define i1 @tgt_not_known_constant(i8 %x) {
  ret i1 false
}

; expect: refuted
define i8 @src_neither_arm(i8 %x) {
  %c = call i1 @llvm.is.constant.i8(i8 %x)
  %r = select i1 %c, i8 1, i8 2
  ret i8 %r
}
define i8 @tgt_neither_arm(i8 %x) {
  ret i8 3
}

; expect: proved
define i32 @src_printf_as_puts(i32 %x) {
  call noundef i32 (ptr, ...) @printf(ptr @line)
  %r = add i32 %x, 1
  ret i32 %r
}
define i32 @tgt_printf_as_puts(i32 %x) {
  call i32 @puts(ptr @word)
  %r = add i32 %x, 1
  ret i32 %r
}

; The result is unused, and its `noundef` excuses nothing.
; expect: refuted
define i32 @src_fault_after_printf(i32 %x) {
  call noundef i32 (ptr, ...) @printf(ptr @line)
  %r = add i32 %x, 1
  ret i32 %r
}
define i32 @tgt_fault_after_printf(i32 %x) {
  call i32 @puts(ptr @word)
  %r = add i32 %x, 2
  ret i32 %r
}

; `%s` reads the string too.
; expect: proved
define void @src_string_as_puts(ptr %s) {
  call i32 (ptr, ...) @printf(ptr @format, ptr noundef %s)
  ret void
}
define void @tgt_string_as_puts(ptr %s) {
  call i32 @puts(ptr nonnull dereferenceable(1) %s)
  ret void
}

; expect: proved
define i8 @src_computed_jump(i1 noundef %c) {
entry:
  %to = select i1 %c, ptr blockaddress(@src_computed_jump, %one), ptr blockaddress(@src_computed_jump, %two)
  indirectbr ptr %to, [label %one, label %two]
one:
  ret i8 1
two:
  ret i8 2
}
define i8 @tgt_computed_jump(i1 noundef %c) {
entry:
  %to = select i1 %c, ptr blockaddress(@tgt_computed_jump, %one), ptr blockaddress(@tgt_computed_jump, %two)
  indirectbr ptr %to, [label %one, label %two]
one:
  ret i8 1
two:
  ret i8 2
}

; expect: unknown (address of a block)
define i8 @src_computed_jump_swapped(i1 noundef %c) {
entry:
  %to = select i1 %c, ptr blockaddress(@src_computed_jump_swapped, %one), ptr blockaddress(@src_computed_jump_swapped, %two)
  indirectbr ptr %to, [label %one, label %two]
one:
  ret i8 1
two:
  ret i8 2
}
define i8 @tgt_computed_jump_swapped(i1 noundef %c) {
entry:
  %to = select i1 %c, ptr blockaddress(@tgt_computed_jump_swapped, %one), ptr blockaddress(@tgt_computed_jump_swapped, %two)
  indirectbr ptr %to, [label %one, label %two]
one:
  ret i8 2
two:
  ret i8 1
}

; expect: unsupported (returns twice)
define i32 @src_late_variable_at_second_return(ptr %p) {
entry:
  br label %next
next:
  %v = alloca i32
  store i32 1, ptr %v
  %j = call i32 @setjmp(ptr %p)
  %r = load i32, ptr %v
  store i32 2, ptr %v
  call void @jumps(ptr %p)
  ret i32 %r
}
define i32 @tgt_late_variable_at_second_return(ptr %p) {
entry:
  br label %next
next:
  %v = alloca i32
  store i32 1, ptr %v
  %j = call i32 @setjmp(ptr %p)
  %r = load i32, ptr %v
  call void @jumps(ptr %p)
  ret i32 %r
}
