; The C library's functions that copy and fill, which are the same composites in every dialect.

@word = constant [4 x i8] c"cat\00"
@as_character = constant [3 x i8] c"%c\00"

declare ptr @mempcpy(ptr, ptr, i64)
declare void @bcopy(ptr, ptr, i64)
declare void @bzero(ptr, i64)
declare ptr @strcpy(ptr, ptr)
declare ptr @stpcpy(ptr, ptr)
declare ptr @strcat(ptr, ptr)
declare ptr @stpncpy(ptr, ptr, i64)
declare ptr @strncpy(ptr, ptr, i64)
declare i64 @strlcpy(ptr, ptr, i64)
declare i64 @strlen(ptr)
declare i32 @snprintf(ptr, i64, ptr, ...)
declare i32 @abs(i32)
declare ptr @memcpy(ptr, ptr, i64)
declare ptr @memmove(ptr, ptr, i64)
declare ptr @memset(ptr, i32, i64)

; expect: proved
define ptr @src_mempcpy(ptr noundef %p, ptr noundef %q, i64 noundef %n) {
  %r = call ptr @mempcpy(ptr %p, ptr %q, i64 %n)
  ret ptr %r
}
define ptr @tgt_mempcpy(ptr noundef %p, ptr noundef %q, i64 noundef %n) {
  call void @llvm.memcpy.p0.p0.i64(ptr %p, ptr %q, i64 %n, i1 false)
  %r = getelementptr inbounds i8, ptr %p, i64 %n
  ret ptr %r
}

; expect: refuted (value)
define ptr @src_mempcpy_gives_the_end(ptr noundef %p, ptr noundef %q, i64 noundef %n) {
  %r = call ptr @mempcpy(ptr %p, ptr %q, i64 %n)
  ret ptr %r
}
define ptr @tgt_mempcpy_gives_the_end(ptr noundef %p, ptr noundef %q, i64 noundef %n) {
  call void @llvm.memcpy.p0.p0.i64(ptr %p, ptr %q, i64 %n, i1 false)
  ret ptr %p
}

; expect: proved
define ptr @src_memcpy(ptr noundef %p, ptr noundef %q, i64 noundef %n) {
  %r = call ptr @memcpy(ptr %p, ptr %q, i64 %n)
  ret ptr %r
}
define ptr @tgt_memcpy(ptr noundef %p, ptr noundef %q, i64 noundef %n) {
  call void @llvm.memcpy.p0.p0.i64(ptr %p, ptr %q, i64 %n, i1 false)
  ret ptr %p
}

; expect: refuted (ub)
define ptr @src_memmove_may_overlap(ptr noundef %p, ptr noundef %q, i64 noundef %n) {
  %r = call ptr @memmove(ptr %p, ptr %q, i64 %n)
  ret ptr %r
}
define ptr @tgt_memmove_may_overlap(ptr noundef %p, ptr noundef %q, i64 noundef %n) {
  %r = call ptr @memcpy(ptr %p, ptr %q, i64 %n)
  ret ptr %r
}

; expect: proved
define void @src_bcopy(ptr noundef %p, ptr noundef %q, i64 noundef %n) {
  call void @bcopy(ptr %q, ptr %p, i64 %n)
  ret void
}
define void @tgt_bcopy(ptr noundef %p, ptr noundef %q, i64 noundef %n) {
  call ptr @memmove(ptr %p, ptr %q, i64 %n)
  ret void
}

; expect: refuted (ub)
define void @src_bcopy_may_overlap(ptr noundef %p, ptr noundef %q, i64 noundef %n) {
  call void @bcopy(ptr %q, ptr %p, i64 %n)
  ret void
}
define void @tgt_bcopy_may_overlap(ptr noundef %p, ptr noundef %q, i64 noundef %n) {
  call void @llvm.memcpy.p0.p0.i64(ptr %p, ptr %q, i64 %n, i1 false)
  ret void
}

; expect: proved
define void @src_bzero(ptr noundef %p, i64 noundef %n) {
  call void @bzero(ptr %p, i64 %n)
  ret void
}
define void @tgt_bzero(ptr noundef %p, i64 noundef %n) {
  call ptr @memset(ptr %p, i32 256, i64 %n)
  ret void
}

; expect: refuted (memory)
define void @src_bzero_writes_zeros(ptr noundef %p, i64 noundef %n) {
  call void @bzero(ptr %p, i64 %n)
  ret void
}
define void @tgt_bzero_writes_zeros(ptr noundef %p, i64 noundef %n) {
  call ptr @memset(ptr %p, i32 1, i64 %n)
  ret void
}

; One function becomes another, so both are encoded for any string.
; expect: proved
define void @src_unused_end(ptr noundef %p, ptr noundef %q) {
  call ptr @stpcpy(ptr %p, ptr %q)
  ret void
}
define void @tgt_unused_end(ptr noundef %p, ptr noundef %q) {
  call ptr @strcpy(ptr %p, ptr %q)
  ret void
}

; expect: refuted (value)
define ptr @src_used_end(ptr noundef %p, ptr noundef %q) {
  %r = call ptr @stpcpy(ptr %p, ptr %q)
  ret ptr %r
}
define ptr @tgt_used_end(ptr noundef %p, ptr noundef %q) {
  %r = call ptr @strcpy(ptr %p, ptr %q)
  ret ptr %r
}

; The call that stays is not followed up to a bound.
; expect: proved
define i32 @src_strcpy_that_stays(ptr noundef %p, ptr noundef %q) {
  call ptr @strcpy(ptr %p, ptr %q)
  %r = call i32 @abs(i32 -3)
  ret i32 %r
}
define i32 @tgt_strcpy_that_stays(ptr noundef %p, ptr noundef %q) {
  call ptr @strcpy(ptr %p, ptr %q)
  ret i32 3
}

; expect: proved
define void @src_strcat(ptr noundef %p) {
  store i16 120, ptr %p, align 1
  call ptr @strcat(ptr %p, ptr @word)
  ret void
}
define void @tgt_strcat(ptr noundef %p) {
  store i16 120, ptr %p, align 1
  %l = call i64 @strlen(ptr %p)
  %e = getelementptr i8, ptr %p, i64 %l
  call void @llvm.memcpy.p0.p0.i64(ptr %e, ptr @word, i64 4, i1 false)
  ret void
}

; expect: refuted (memory)
define void @src_strcat_forgets_the_zero(ptr noundef %p) {
  store i16 120, ptr %p, align 1
  call ptr @strcat(ptr %p, ptr @word)
  ret void
}
define void @tgt_strcat_forgets_the_zero(ptr noundef %p) {
  store i16 120, ptr %p, align 1
  %l = call i64 @strlen(ptr %p)
  %e = getelementptr i8, ptr %p, i64 %l
  call void @llvm.memcpy.p0.p0.i64(ptr %e, ptr @word, i64 3, i1 false)
  ret void
}

; expect: proved
define ptr @src_stpncpy(ptr noundef %p) {
  %r = call ptr @stpncpy(ptr %p, ptr @word, i64 8)
  ret ptr %r
}
define ptr @tgt_stpncpy(ptr noundef %p) {
  store i64 7627107, ptr %p, align 1
  %r = getelementptr i8, ptr %p, i64 3
  ret ptr %r
}

; expect: refuted (value)
define ptr @src_stpncpy_gives_the_first_zero(ptr noundef %p) {
  %r = call ptr @stpncpy(ptr %p, ptr @word, i64 8)
  ret ptr %r
}
define ptr @tgt_stpncpy_gives_the_first_zero(ptr noundef %p) {
  store i64 7627107, ptr %p, align 1
  %r = getelementptr i8, ptr %p, i64 8
  ret ptr %r
}

; expect: refuted (value)
define i64 @src_strlcpy_gives_the_whole_length(ptr noundef %p) {
  %r = call i64 @strlcpy(ptr %p, ptr @word, i64 2)
  ret i64 %r
}
define i64 @tgt_strlcpy_gives_the_whole_length(ptr noundef %p) {
  store i16 99, ptr %p, align 1
  ret i64 1
}

; expect: proved
define i32 @src_one_character(ptr noundef %p) {
  %r = call i32 (ptr, i64, ptr, ...) @snprintf(ptr %p, i64 2, ptr @as_character, i32 65)
  ret i32 %r
}
define i32 @tgt_one_character(ptr noundef %p) {
  store i16 65, ptr %p, align 1
  ret i32 1
}

; expect: refuted (memory)
define i32 @src_one_character_is_ended(ptr noundef %p) {
  %r = call i32 (ptr, i64, ptr, ...) @snprintf(ptr %p, i64 2, ptr @as_character, i32 65)
  ret i32 %r
}
define i32 @tgt_one_character_is_ended(ptr noundef %p) {
  store i8 65, ptr %p
  ret i32 1
}
