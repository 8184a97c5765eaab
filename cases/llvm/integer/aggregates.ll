; Structures, arrays and constants.

; The field holds what was put there.
; expect: proved
define i8 @src_nested_field({i4, [2 x i8]} %s, i8 %x) {
  %t = insertvalue {i4, [2 x i8]} %s, i8 %x, 1, 1
  %r = extractvalue {i4, [2 x i8]} %t, 1, 1
  ret i8 %r
}

define i8 @tgt_nested_field({i4, [2 x i8]} %s, i8 %x) {
  ret i8 %x
}

; The other element is untouched.
; expect: refuted (value)
define i8 @src_neighbouring_field({i4, [2 x i8]} noundef %s, i8 noundef %x) {
  %t = insertvalue {i4, [2 x i8]} %s, i8 %x, 1, 1
  %r = extractvalue {i4, [2 x i8]} %t, 1, 0
  ret i8 %r
}

define i8 @tgt_neighbouring_field({i4, [2 x i8]} noundef %s, i8 noundef %x) {
  ret i8 %x
}

; The first field is defined.
; expect: proved
define i8 @src_poison_stays_in_its_field(i8 %x) {
  ret i8 %x
}

define i8 @tgt_poison_stays_in_its_field(i8 %x) {
  %t = insertvalue {i8, i8} poison, i8 %x, 0
  %r = extractvalue {i8, i8} %t, 0
  ret i8 %r
}

; The second field was undef.
; expect: refuted (poison)
define {i8, i8} @src_unset_field(i8 noundef %x) {
  %r = insertvalue {i8, i8} undef, i8 %x, 0
  ret {i8, i8} %r
}

define {i8, i8} @tgt_unset_field(i8 noundef %x) {
  %r = insertvalue {i8, i8} poison, i8 %x, 0
  ret {i8, i8} %r
}

; The field is taken from the chosen structure.
; expect: proved
define i8 @src_select_of_structures(i1 %c, {i4, i8} %s) {
  %t = select i1 %c, {i4, i8} %s, {i4, i8} zeroinitializer
  %r = extractvalue {i4, i8} %t, 1
  ret i8 %r
}

define i8 @tgt_select_of_structures(i1 %c, {i4, i8} %s) {
  %f = extractvalue {i4, i8} %s, 1
  %r = select i1 %c, i8 %f, i8 0
  ret i8 %r
}

; A string is an array of bytes.
; expect: proved
define [2 x i8] @src_string() {
  ret [2 x i8] c"A\0A"
}

define [2 x i8] @tgt_string() {
  ret [2 x i8] [i8 65, i8 10]
}

; The expression has the meaning of the instruction.
; expect: proved
define i8 @src_constant_expression() {
  ret i8 add (i8 trunc (i16 258 to i8), i8 u0x10)
}

define i8 @tgt_constant_expression() {
  ret i8 18
}
