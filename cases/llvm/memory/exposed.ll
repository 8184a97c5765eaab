; An integer may lead back to an object. Which one is not modelled, so a mismatch is not confirmed.

@gp = global ptr null
declare void @f()
declare i64 @number(ptr) memory(none) nounwind willreturn

; The integer leads back to the local, so the result is 2.
; expect: unknown (`inttoptr`)
define i32 @src_round_trip_of_local() {
  %a = alloca i32
  store i32 1, ptr %a
  %i = ptrtoint ptr %a to i64
  %p = inttoptr i64 %i to ptr
  %o = load i32, ptr %p
  store i32 2, ptr %p
  %v = load i32, ptr %a
  store i32 %o, ptr %p
  ret i32 %v
}

define i32 @tgt_round_trip_of_local() {
  ret i32 1
}

; The callee may return the address as an integer.
; expect: unknown (`inttoptr`)
define i32 @src_pure_reveals_local() {
  %a = alloca i32
  store i32 1, ptr %a
  %i = call i64 @number(ptr %a)
  %p = inttoptr i64 %i to ptr
  store i32 2, ptr %p
  %v = load i32, ptr %a
  ret i32 %v
}

define i32 @tgt_pure_reveals_local() {
  %a = alloca i32
  store i32 1, ptr %a
  %i = call i64 @number(ptr %a)
  %p = inttoptr i64 %i to ptr
  store i32 2, ptr %p
  %v = load i32, ptr %a
  ret i32 1
}

; The address reaches the callee as an integer.
; expect: unknown (loaded as an integer)
define i32 @src_pointer_as_int_via_select(i1 %c) {
  %a = alloca i32
  %s = alloca ptr
  %t = alloca ptr
  store ptr %a, ptr %s
  store ptr %a, ptr %t
  %u = select i1 %c, ptr %s, ptr %t
  %i = load i64, ptr %u
  store i64 %i, ptr @gp
  store i32 1, ptr %a
  call void @f()
  %v = load i32, ptr %a
  ret i32 %v
}

define i32 @tgt_pointer_as_int_via_select(i1 %c) {
  %a = alloca i32
  %s = alloca ptr
  %t = alloca ptr
  store ptr %a, ptr %s
  store ptr %a, ptr %t
  %u = select i1 %c, ptr %s, ptr %t
  %i = load i64, ptr %u
  store i64 %i, ptr @gp
  store i32 1, ptr %a
  call void @f()
  %v = load i32, ptr %a
  ret i32 1
}

; The integer leads back to the argument.
; expect: unknown (there is a mismatch)
define i32 @src_noalias_escape_by_integer(ptr noalias %p) {
  store i32 1, ptr %p
  %i = ptrtoint ptr %p to i64
  %q = inttoptr i64 %i to ptr
  %o = load i32, ptr %q
  store i32 2, ptr %q
  %v = load i32, ptr %p
  store i32 %o, ptr %q
  ret i32 %v
}

define i32 @tgt_noalias_escape_by_integer(ptr noalias %p) {
  store i32 1, ptr %p
  ret i32 1
}
