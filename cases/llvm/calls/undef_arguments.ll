declare i8 @computes(i8) memory(none) nounwind willreturn
declare i8 @reads(i8) memory(read) nounwind willreturn

; Before may read the undef as 5.
; expect: proved
define i8 @src_picks_for_a_function() {
  %r = call i8 @computes(i8 undef)
  ret i8 %r
}
define i8 @tgt_picks_for_a_function() {
  %r = call i8 @computes(i8 5)
  ret i8 %r
}

; expect: proved
define i8 @src_picks_for_a_reader() {
  %r = call i8 @reads(i8 undef)
  ret i8 %r
}
define i8 @tgt_picks_for_a_reader() {
  %r = call i8 @reads(i8 5)
  ret i8 %r
}

; expect: proved
define i8 @src_reads_alike(i8 %x, i8 %y) {
  %s = add i8 %x, %y
  %r = call i8 @reads(i8 %s)
  ret i8 %r
}
define i8 @tgt_reads_alike(i8 %x, i8 %y) {
  %s = add i8 %y, %x
  %r = call i8 @reads(i8 %s)
  ret i8 %r
}

; expect: refuted
define i8 @src_defined_argument() {
  %r = call i8 @computes(i8 4)
  ret i8 %r
}
define i8 @tgt_defined_argument() {
  %r = call i8 @computes(i8 5)
  ret i8 %r
}
