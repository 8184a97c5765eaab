declare i8 @compute(i8) memory(none) nounwind willreturn
declare i8 @inspect(ptr) memory(argmem: read) nounwind willreturn
declare i8 @survey() memory(read) nounwind willreturn
declare i8 @may_hang() memory(read) nounwind

; The same argument gives the same result.
; expect: proved
define i8 @src_merges_pure(i8 noundef %x) {
  %a = call i8 @compute(i8 %x)
  %b = call i8 @compute(i8 %x)
  ret i8 %b
}
define i8 @tgt_merges_pure(i8 noundef %x) {
  %a = call i8 @compute(i8 %x)
  ret i8 %a
}

; A pure function may still have UB.
; expect: refuted (ub)
define void @src_speculates_pure(i8 noundef %x) {
  ret void
}
define void @tgt_speculates_pure(i8 noundef %x) {
  %a = call i8 @compute(i8 %x)
  ret void
}

; It writes nothing and comes back.
; expect: proved
define void @src_drops_reader() {
  %a = call i8 @survey()
  ret void
}
define void @tgt_drops_reader() {
  ret void
}

; It might never come back.
; expect: refuted
define void @src_drops_endless_reader() {
  %a = call i8 @may_hang()
  ret void
}
define void @tgt_drops_endless_reader() {
  ret void
}

; The store may change what it reads.
; expect: refuted
define i8 @src_merges_over_store(ptr %p) {
  %a = call i8 @survey()
  store i8 1, ptr %p
  %b = call i8 @survey()
  ret i8 %b
}
define i8 @tgt_merges_over_store(ptr %p) {
  %a = call i8 @survey()
  store i8 1, ptr %p
  %b = call i8 @survey()
  ret i8 %a
}

; It reads only through its argument.
; expect: proved
define i8 @src_merges_over_unrelated_store(ptr noundef %p, ptr noalias %q) {
  %a = call i8 @inspect(ptr %p)
  store i8 1, ptr %q
  %b = call i8 @inspect(ptr %p)
  ret i8 %b
}
define i8 @tgt_merges_over_unrelated_store(ptr noundef %p, ptr noalias %q) {
  %a = call i8 @inspect(ptr %p)
  store i8 1, ptr %q
  %b = call i8 @inspect(ptr %p)
  ret i8 %a
}

; A reader leaves the byte alone.
; expect: proved
define i8 @src_forwards_over_reader(ptr %p) {
  store i8 1, ptr %p
  %a = call i8 @survey()
  %v = load i8, ptr %p
  ret i8 %v
}
define i8 @tgt_forwards_over_reader(ptr %p) {
  store i8 1, ptr %p
  ret i8 1
}
