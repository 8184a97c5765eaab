; What C++ and Rust compilers write for constant data: `inrange`, aliases, copies of a constant, and fixed addresses.

@table = constant [4 x ptr] [ptr null, ptr @first, ptr @second, ptr null]
@counter = global i8 0
@same = alias i8, ptr @counter
@perhaps = weak alias i8, ptr @counter
@also_first = alias void (), ptr @first
@text = private unnamed_addr constant [2 x i8] c"ab"
@copy = private unnamed_addr constant [2 x i8] c"ab"
@other = private unnamed_addr constant [2 x i8] c"ac"
@named = private constant [2 x i8] c"ab"
@mixed = private constant <{ [2 x i8], [2 x i8] }> <{ [2 x i8] c"\01\02", [2 x i8] undef }>

define void @first() {
  ret void
}
declare void @second()
declare void @show(ptr)

; expect: proved
define void @src_keeps_range(ptr %p) {
  store ptr null, ptr %p
  store ptr getelementptr inbounds inrange(-8, 8) (i8, ptr @table, i64 8), ptr %p
  ret void
}
define void @tgt_keeps_range(ptr %p) {
  store ptr getelementptr inbounds inrange(-8, 8) (i8, ptr @table, i64 8), ptr %p
  ret void
}

; expect: unknown (inrange)
define void @src_adds_range(ptr %p) {
  store ptr getelementptr inbounds (i8, ptr @table, i64 8), ptr %p
  ret void
}
define void @tgt_adds_range(ptr %p) {
  store ptr getelementptr inbounds inrange(-8, 8) (i8, ptr @table, i64 8), ptr %p
  ret void
}

; expect: unknown (inrange)
define void @src_narrows_range(ptr %p) {
  store ptr getelementptr inbounds inrange(-8, 16) (i8, ptr @table, i64 8), ptr %p
  ret void
}
define void @tgt_narrows_range(ptr %p) {
  store ptr getelementptr inbounds inrange(-8, 8) (i8, ptr @table, i64 8), ptr %p
  ret void
}

; expect: unknown (inrange)
define void @src_spreads_range(ptr %p, ptr %q) {
  store ptr getelementptr inbounds inrange(-8, 8) (i8, ptr @table, i64 8), ptr %p
  store ptr getelementptr inbounds (i8, ptr @table, i64 8), ptr %q
  ret void
}
define void @tgt_spreads_range(ptr %p, ptr %q) {
  store ptr getelementptr inbounds inrange(-8, 8) (i8, ptr @table, i64 8), ptr %p
  store ptr getelementptr inbounds inrange(-8, 8) (i8, ptr @table, i64 8), ptr %q
  ret void
}

; expect: proved
define void @src_looks_up() {
  %f = load ptr, ptr getelementptr inbounds inrange(-16, 8) (i8, ptr @table, i64 16)
  call void @show(ptr %f)
  ret void
}
define void @tgt_looks_up() {
  call void @show(ptr @second)
  ret void
}

; expect: proved
define i8 @src_through_alias() {
  call void @also_first()
  store i8 1, ptr @same
  %v = load i8, ptr @counter
  ret i8 %v
}
define i8 @tgt_through_alias() {
  call void @first()
  store i8 1, ptr @counter
  ret i8 1
}

; expect: refuted
define i8 @src_alias_overlaps() {
  store i8 0, ptr @counter
  store i8 1, ptr @same
  %v = load i8, ptr @counter
  ret i8 %v
}
define i8 @tgt_alias_overlaps() {
  store i8 1, ptr @same
  ret i8 0
}

; expect: unsupported (may be replaced)
define void @src_weak_alias() {
  store i8 1, ptr @perhaps
  ret void
}
define void @tgt_weak_alias() {
  store i8 1, ptr @counter
  ret void
}

; expect: proved
define void @src_merges_copies() {
  call void @show(ptr @copy)
  ret void
}
define void @tgt_merges_copies() {
  call void @show(ptr @text)
  ret void
}

; expect: unknown
define void @src_merges_others() {
  call void @show(ptr @other)
  ret void
}
define void @tgt_merges_others() {
  call void @show(ptr @text)
  ret void
}

; expect: unknown
define void @src_merges_named() {
  call void @show(ptr @named)
  ret void
}
define void @tgt_merges_named() {
  call void @show(ptr @text)
  ret void
}

; expect: proved
define i16 @src_reads_bytes(ptr %p) {
  %u = load i16, ptr getelementptr (i8, ptr @mixed, i64 2), align 1
  store i16 %u, ptr %p
  %v = load i16, ptr @mixed, align 1
  ret i16 %v
}
define i16 @tgt_reads_bytes(ptr %p) {
  store i16 undef, ptr %p
  ret i16 513
}

; expect: refuted
define i16 @src_reads_half_undef(ptr %p) {
  store i8 0, ptr %p
  %v = load i16, ptr getelementptr (i8, ptr @mixed, i64 1), align 1
  ret i16 %v
}
define i16 @tgt_reads_half_undef(ptr %p) {
  store i8 0, ptr %p
  ret i16 0
}

; expect: proved
define i1 @src_fixed_address(ptr noundef %p) {
  call void @show(ptr inttoptr (i64 8 to ptr))
  %a = ptrtoint ptr %p to i64
  %c = icmp sge i64 %a, 0
  ret i1 %c
}
define i1 @tgt_fixed_address(ptr noundef %p) {
  call void @show(ptr nonnull inttoptr (i64 8 to ptr))
  %c = icmp sgt ptr %p, inttoptr (i64 -1 to ptr)
  ret i1 %c
}

; expect: refuted
define void @src_fixed_address_is_odd() {
  call void @show(ptr inttoptr (i64 9 to ptr))
  ret void
}
define void @tgt_fixed_address_is_odd() {
  call void @show(ptr noundef align 2 inttoptr (i64 9 to ptr))
  ret void
}
