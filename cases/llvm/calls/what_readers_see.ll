@g = global i32 0
declare i32 @peek(ptr) memory(argmem: read) nounwind willreturn
declare i32 @look() memory(read) nounwind willreturn

; The callee may read all eight bytes.
; expect: refuted (ub)
define i32 @src_reader_of_shrunk_local() {
  %a = alloca i64
  store i32 1, ptr %a
  %v = call i32 @peek(ptr %a)
  ret i32 %v
}

define i32 @tgt_reader_of_shrunk_local() {
  %a = alloca i32, align 8
  store i32 1, ptr %a
  %v = call i32 @peek(ptr %a)
  ret i32 %v
}

; The callee may rely on the alignment.
; expect: refuted (ub)
define i32 @src_reader_of_less_aligned_local() {
  %a = alloca i32, align 16
  store i32 1, ptr %a
  %v = call i32 @peek(ptr %a)
  ret i32 %v
}

define i32 @tgt_reader_of_less_aligned_local() {
  %a = alloca i32, align 4
  store i32 1, ptr %a
  %v = call i32 @peek(ptr %a)
  ret i32 %v
}

; Dropping nsw only refines the memory that the callee reads.
; expect: proved
define i32 @src_reader_sees_less_poison(ptr %p, i32 noundef %x) {
  %y = add nsw i32 %x, 1
  store i32 %y, ptr %p
  %v = call i32 @peek(ptr %p)
  ret i32 %v
}

define i32 @tgt_reader_sees_less_poison(ptr %p, i32 noundef %x) {
  %y = add i32 %x, 1
  store i32 %y, ptr %p
  %v = call i32 @peek(ptr %p)
  ret i32 %v
}

; Dropping a store of poison only refines memory.
; expect: proved
define i32 @src_reader_misses_poison() {
  store i32 poison, ptr @g
  %v = call i32 @look()
  ret i32 %v
}

define i32 @tgt_reader_misses_poison() {
  %v = call i32 @look()
  ret i32 %v
}
