@word = constant [5 x i8] c"pear\00"
declare i64 @strlen(ptr)
declare i32 @memcmp(ptr, ptr, i64)
declare i32 @strcmp(ptr, ptr)
declare ptr @memchr(ptr, i32, i64)
declare i32 @ffs(i32)
declare i32 @isdigit(i32)
declare i32 @isascii(i32)
declare i32 @toascii(i32)

; There are four letters.
; expect: proved
define i64 @src_length() {
  %n = call i64 @strlen(ptr @word)
  ret i64 %n
}
define i64 @tgt_length() {
  ret i64 4
}

; The zero is not counted.
; expect: refuted (value)
define i64 @src_length_with_terminator() {
  %n = call i64 @strlen(ptr @word)
  ret i64 %n
}
define i64 @tgt_length_with_terminator() {
  ret i64 5
}

; Comparing one byte needs no call.
; expect: proved
define i1 @src_one_byte_equal(ptr %p, ptr %q) {
  %r = call i32 @memcmp(ptr %p, ptr %q, i64 1)
  %c = icmp eq i32 %r, 0
  ret i1 %c
}
define i1 @tgt_one_byte_equal(ptr %p, ptr %q) {
  %a = load i8, ptr %p
  %b = load i8, ptr %q
  %c = icmp eq i8 %a, %b
  ret i1 %c
}

; Bytes compare as unsigned.
; expect: refuted (value)
define i1 @src_one_byte_signed(ptr %p, ptr %q) {
  %r = call i32 @memcmp(ptr %p, ptr %q, i64 1)
  %c = icmp slt i32 %r, 0
  ret i1 %c
}
define i1 @tgt_one_byte_signed(ptr %p, ptr %q) {
  %a = load i8, ptr %p
  %b = load i8, ptr %q
  %c = icmp slt i8 %a, %b
  ret i1 %c
}

; "ear" comes before "pear".
; expect: proved
define i1 @src_suffix_sorts_first() {
  %s = getelementptr i8, ptr @word, i64 1
  %r = call i32 @strcmp(ptr %s, ptr @word)
  %c = icmp slt i32 %r, 0
  ret i1 %c
}
define i1 @tgt_suffix_sorts_first() {
  ret i1 true
}

; The strings differ.
; expect: refuted (value)
define i32 @src_suffix_is_not_equal() {
  %s = getelementptr i8, ptr @word, i64 1
  %r = call i32 @strcmp(ptr %s, ptr @word)
  ret i32 %r
}
define i32 @tgt_suffix_is_not_equal() {
  ret i32 0
}

; The "a" is at index 2.
; expect: proved
define ptr @src_finds_letter() {
  %r = call ptr @memchr(ptr @word, i32 97, i64 4)
  ret ptr %r
}
define ptr @tgt_finds_letter() {
  %r = getelementptr i8, ptr @word, i64 2
  ret ptr %r
}

; The search stops after two bytes.
; expect: refuted
define ptr @src_finds_beyond_length() {
  %r = call ptr @memchr(ptr @word, i32 97, i64 2)
  ret ptr %r
}
define ptr @tgt_finds_beyond_length() {
  %r = getelementptr i8, ptr @word, i64 2
  ret ptr %r
}

; Bits are counted from 1.
; expect: proved
define i32 @src_first_bit_of_odd(i32 %x) {
  %y = or i32 %x, 1
  %r = call i32 @ffs(i32 %y)
  ret i32 %r
}
define i32 @tgt_first_bit_of_odd(i32 %x) {
  ret i32 1
}

; 0 is for no bit at all.
; expect: refuted (value)
define i32 @src_first_bit_from_zero(i32 %x) {
  %y = or i32 %x, 1
  %r = call i32 @ffs(i32 %y)
  ret i32 %r
}
define i32 @tgt_first_bit_from_zero(i32 %x) {
  ret i32 0
}

; The ten digits start at 48.
; expect: proved
define i1 @src_digit(i32 %x) {
  %r = call i32 @isdigit(i32 %x)
  %c = icmp ne i32 %r, 0
  ret i1 %c
}
define i1 @tgt_digit(i32 %x) {
  %d = sub i32 %x, 48
  %c = icmp ult i32 %d, 10
  ret i1 %c
}

; 58 is not a digit.
; expect: refuted (value)
define i1 @src_digit_or_colon(i32 %x) {
  %r = call i32 @isdigit(i32 %x)
  %c = icmp ne i32 %r, 0
  ret i1 %c
}
define i1 @tgt_digit_or_colon(i32 %x) {
  %d = sub i32 %x, 48
  %c = icmp ule i32 %d, 10
  ret i1 %c
}

; ASCII ends at 127.
; expect: proved
define i1 @src_ascii(i32 %x) {
  %r = call i32 @isascii(i32 %x)
  %c = icmp ne i32 %r, 0
  ret i1 %c
}
define i1 @tgt_ascii(i32 %x) {
  %c = icmp ult i32 %x, 128
  ret i1 %c
}

; A negative number is not ASCII.
; expect: refuted (value)
define i1 @src_ascii_signed(i32 %x) {
  %r = call i32 @isascii(i32 %x)
  %c = icmp ne i32 %r, 0
  ret i1 %c
}
define i1 @tgt_ascii_signed(i32 %x) {
  %c = icmp slt i32 %x, 128
  ret i1 %c
}

; It keeps the low seven bits.
; expect: proved
define i32 @src_seven_bits(i32 %x) {
  %r = call i32 @toascii(i32 %x)
  ret i32 %r
}
define i32 @tgt_seven_bits(i32 %x) {
  %r = and i32 %x, 127
  ret i32 %r
}

; Bit 7 must go.
; expect: refuted (value)
define i32 @src_eight_bits(i32 %x) {
  %r = call i32 @toascii(i32 %x)
  ret i32 %r
}
define i32 @tgt_eight_bits(i32 %x) {
  %r = and i32 %x, 255
  ret i32 %r
}
