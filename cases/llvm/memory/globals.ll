@count = global i8 3
@other = global i8 3
@primes = constant [4 x i8] c"\02\03\05\07"
@record = constant { i8, i32 } { i8 1, i32 600 }
@link = constant ptr @count
@replaceable = weak constant i8 4

; The second field lies at offset 4.
; expect: proved
define i32 @src_constant_field() {
  %p = getelementptr i8, ptr @record, i64 4
  %v = load i32, ptr %p
  ret i32 %v
}
define i32 @tgt_constant_field() {
  ret i32 600
}

; Every entry in bounds is positive.
; expect: proved
define i1 @src_table_has_no_zero(i64 %i) {
  %p = getelementptr i8, ptr @primes, i64 %i
  %v = load i8, ptr %p
  %c = icmp ne i8 %v, 0
  ret i1 %c
}
define i1 @tgt_table_has_no_zero(i64 %i) {
  ret i1 true
}

; The first entry is even.
; expect: refuted (value)
define i1 @src_table_is_not_all_odd(i64 %i) {
  %p = getelementptr i8, ptr @primes, i64 %i
  %v = load i8, ptr %p
  %c = trunc i8 %v to i1
  ret i1 %c
}
define i1 @tgt_table_is_not_all_odd(i64 %i) {
  ret i1 true
}

; A variable may have changed since the program began.
; expect: refuted
define i8 @src_variable_initialiser() {
  %v = load i8, ptr @count
  ret i8 %v
}
define i8 @tgt_variable_initialiser() {
  ret i8 3
}

; The linker may take another definition.
; expect: refuted
define i8 @src_weak_initialiser() {
  %v = load i8, ptr @replaceable
  ret i8 %v
}
define i8 @tgt_weak_initialiser() {
  ret i8 4
}

; The constant holds the variable's address.
; expect: proved
define void @src_pointer_in_initialiser() {
  %p = load ptr, ptr @link
  store i8 1, ptr %p
  ret void
}
define void @tgt_pointer_in_initialiser() {
  store i8 1, ptr @count
  ret void
}

; Two globals never overlap.
; expect: proved
define void @src_swaps_distinct() {
  store i8 1, ptr @count
  store i8 2, ptr @other
  ret void
}
define void @tgt_swaps_distinct() {
  store i8 2, ptr @other
  store i8 1, ptr @count
  ret void
}

; The argument may point to the global.
; expect: refuted (memory)
define void @src_swaps_with_argument(ptr %p) {
  store i8 1, ptr @count
  store i8 2, ptr %p
  ret void
}
define void @tgt_swaps_with_argument(ptr %p) {
  store i8 2, ptr %p
  store i8 1, ptr @count
  ret void
}

; A constant cannot be written, even with what it holds.
; expect: refuted (ub)
define void @src_writes_constant() {
  ret void
}
define void @tgt_writes_constant() {
  store i8 2, ptr @primes
  ret void
}
