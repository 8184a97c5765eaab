@word = constant [4 x i8] c"cat\00"
@number = constant [7 x i8] c" -0x1f!"
@ended = constant [8 x i8] c" -0x1f!\00"
@nothing = constant [1 x i8] zeroinitializer
@as_character = constant [3 x i8] c"%c\00"
@changeable = global [4 x i8] c"cat\00"

declare ptr @stpcpy(ptr, ptr)
declare ptr @strncpy(ptr, ptr, i64)
declare i64 @strlcpy(ptr, ptr, i64)
declare i32 @snprintf(ptr, i64, ptr, ...)
declare i64 @strtol(ptr, ptr, i32)
declare i32 @fputs(ptr, ptr)

; expect: proved
define ptr @src_copies(ptr noundef %to) {
  %r = call ptr @stpcpy(ptr %to, ptr @word)
  ret ptr %r
}
define ptr @tgt_copies(ptr noundef %to) {
  store i32 7627107, ptr %to, align 1
  %r = getelementptr i8, ptr %to, i64 3
  ret ptr %r
}

; expect: refuted (memory)
define void @src_forgets_the_zero(ptr noundef %to) {
  call ptr @stpcpy(ptr %to, ptr @word)
  ret void
}
define void @tgt_forgets_the_zero(ptr noundef %to) {
  store i24 7627107, ptr %to, align 1
  ret void
}

; expect: unknown (may know what `@stpcpy` gives)
define void @src_not_constant(ptr noundef %to) {
  call ptr @stpcpy(ptr %to, ptr @changeable)
  ret void
}
define void @tgt_not_constant(ptr noundef %to) {
  store i32 7627107, ptr %to, align 1
  ret void
}

; expect: proved
define void @src_pads(ptr noundef %to) {
  call ptr @strncpy(ptr %to, ptr @word, i64 8)
  ret void
}
define void @tgt_pads(ptr noundef %to) {
  store i64 7627107, ptr %to, align 1
  ret void
}

; expect: refuted (memory)
define void @src_does_not_pad(ptr noundef %to) {
  call ptr @strncpy(ptr %to, ptr @word, i64 8)
  ret void
}
define void @tgt_does_not_pad(ptr noundef %to) {
  store i32 7627107, ptr %to, align 1
  ret void
}

; expect: proved
define i64 @src_cuts_short(ptr noundef %to) {
  %r = call i64 @strlcpy(ptr %to, ptr @word, i64 2)
  ret i64 %r
}
define i64 @tgt_cuts_short(ptr noundef %to) {
  store i16 99, ptr %to, align 1
  ret i64 3
}

; expect: refuted (value)
define i64 @src_gives_the_cut_length(ptr noundef %to) {
  %r = call i64 @strlcpy(ptr %to, ptr @word, i64 2)
  ret i64 %r
}
define i64 @tgt_gives_the_cut_length(ptr noundef %to) {
  store i16 99, ptr %to, align 1
  ret i64 1
}

; expect: refuted
define i32 @src_no_room(ptr noundef %to, i32 noundef %c) {
  %r = call i32 (ptr, i64, ptr, ...) @snprintf(ptr %to, i64 0, ptr @as_character, i32 %c)
  ret i32 %r
}
define i32 @tgt_no_room(ptr noundef %to, i32 noundef %c) {
  store i8 0, ptr %to
  ret i32 1
}

; expect: proved
define i32 @src_room_for_the_zero(ptr noundef %to, i32 noundef %c) {
  %r = call i32 (ptr, i64, ptr, ...) @snprintf(ptr %to, i64 1, ptr @as_character, i32 %c)
  ret i32 %r
}
define i32 @tgt_room_for_the_zero(ptr noundef %to, i32 noundef %c) {
  store i8 0, ptr %to
  ret i32 1
}

; expect: proved
define i64 @src_parses(ptr noundef nonnull %end) {
  %r = call i64 @strtol(ptr @ended, ptr %end, i32 0)
  ret i64 %r
}
define i64 @tgt_parses(ptr noundef nonnull %end) {
  store ptr getelementptr (i8, ptr @ended, i64 6), ptr %end
  ret i64 -31
}

; expect: refuted (ub)
define i64 @src_end_may_be_null(ptr noundef %end) {
  %r = call i64 @strtol(ptr @ended, ptr %end, i32 0)
  ret i64 %r
}
define i64 @tgt_end_may_be_null(ptr noundef %end) {
  store ptr getelementptr (i8, ptr @ended, i64 6), ptr %end
  ret i64 -31
}

; It has no zero at its end.
; expect: unknown (may know what `@strtol` gives)
define i64 @src_no_string() {
  %r = call i64 @strtol(ptr @number, ptr null, i32 0)
  ret i64 %r
}
define i64 @tgt_no_string() {
  ret i64 -31
}

; expect: proved
define void @src_puts_nothing(ptr noundef %to) {
  %r = call i32 @fputs(ptr @nothing, ptr %to)
  ret void
}
define void @tgt_puts_nothing(ptr noundef %to) {
  ret void
}

; expect: unknown
define void @src_adds_a_stream() {
  ret void
}
define void @tgt_adds_a_stream() {
  call i32 @fputs(ptr @nothing, ptr null)
  ret void
}

; expect: refuted (ub)
define i64 @src_poison_string() {
  ret i64 -31
}
define i64 @tgt_poison_string() {
  %p = getelementptr inbounds i8, ptr @ended, i64 100
  %q = getelementptr inbounds i8, ptr %p, i64 -100
  %r = call i64 @strtol(ptr %q, ptr null, i32 0)
  ret i64 %r
}

; The callee then may not write to the stack.
; expect: unknown
define i64 @src_adds_tail() {
  %end = alloca ptr
  %r = call i64 @strtol(ptr @ended, ptr %end, i32 0)
  ret i64 %r
}
define i64 @tgt_adds_tail() {
  %end = alloca ptr
  %r = tail call i64 @strtol(ptr @ended, ptr %end, i32 0)
  ret i64 %r
}

; expect: unknown
define void @src_claims_to_initialise(ptr noundef %to) {
  store i32 7627107, ptr %to, align 1
  ret void
}
define void @tgt_claims_to_initialise(ptr noundef %to) {
  call ptr @stpcpy(ptr initializes((0, 8)) %to, ptr @word)
  ret void
}

; Success may give any number that is not negative.
; expect: unknown (the result of `fputs`)
define i32 @src_result_is_open(ptr noundef %to) {
  %r = call i32 @fputs(ptr @nothing, ptr %to)
  ret i32 %r
}
define i32 @tgt_result_is_open(ptr noundef %to) {
  ret i32 0
}
