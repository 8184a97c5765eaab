@g = global i8 0
define internal i8 @sum(i8 %a, i8 %b) {
  %r = sub i8 %a, %b
  ret i8 %r
}
define i8 @calls_sum(ptr %p) {
  %a = load i8, ptr %p, !range !0, !noundef !{}
  %q = getelementptr i8, ptr %p, i64 1
  %b = load i8, ptr %q
  %r = call i8 @sum(i8 %a, i8 %b)
  ret i8 %r
}
define i8 @swaps_fields(ptr %p) {
  %a = load i8, ptr %p
  %q = getelementptr i8, ptr %p, i64 1
  %b = load i8, ptr %q
  %r = call i8 @sum(i8 %b, i8 %a)
  ret i8 %r
}
define i8 @loads_early(ptr %p) {
  %a = load i8, ptr %p
  %q = getelementptr i8, ptr %p, i64 1
  %b = load i8, ptr %q
  store i8 0, ptr @g
  %r = call i8 @sum(i8 %a, i8 %b)
  ret i8 %r
}
define i8 @claims_too_much(ptr %p) {
  %a = load i8, ptr %p
  %q = getelementptr i8, ptr %p, i64 1
  %b = load i8, ptr %q, !noundef !{}
  %r = call i8 @sum(i8 %a, i8 %b)
  ret i8 %r
}
define internal i8 @writes_first(i8 %a) {
  store i8 1, ptr @g
  ret i8 %a
}
define i8 @calls_writes_first() {
  %a = load i8, ptr @g
  %r = call i8 @writes_first(i8 %a)
  ret i8 %r
}
define internal i8 @perhaps(i1 %c, i8 %a) {
  br i1 %c, label %yes, label %no
yes:
  ret i8 %a
no:
  ret i8 0
}
define i8 @passes_local(i1 %c, i8 %x) {
  %p = alloca i8
  store i8 %x, ptr %p
  %a = load i8, ptr %p
  %r = call i8 @perhaps(i1 %c, i8 %a)
  ret i8 %r
}
define i8 @passes_anything(i1 %c, ptr %p) {
  %a = load i8, ptr %p
  %r = call i8 @perhaps(i1 %c, i8 %a)
  ret i8 %r
}
define internal void @through(ptr %q) memory(write, argmem: read) {
  store i8 0, ptr %q
  ret void
}
define void @calls_through(ptr %p) {
  %q = load ptr, ptr %p
  call void @through(ptr %q)
  ret void
}
!0 = !{i8 0, i8 2}
