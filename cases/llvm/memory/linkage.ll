@ext = external global i32
@weak = weak global i32 0
@ua = unnamed_addr constant i32 1
@ub = unnamed_addr constant i32 1
@hidden = internal global i32 0
declare void @leaf() nocallback nosync

; The definition may be larger than the declaration.
; expect: refuted
define i32 @src_external_is_larger(i64 %i) {
  %p = getelementptr i32, ptr @ext, i64 %i
  %v = load i32, ptr %p
  ret i32 %v
}

define i32 @tgt_external_is_larger(i64 %i) {
  %v = load i32, ptr @ext
  ret i32 %v
}

; The definition that wins may be larger.
; expect: refuted (value)
define i8 @src_weak_is_larger(i64 %i) {
  %p = getelementptr i8, ptr @weak, i64 %i
  %v = load i8, ptr %p
  %c = icmp ult i64 %i, 4
  %r = zext i1 %c to i8
  ret i8 %r
}

define i8 @tgt_weak_is_larger(i64 %i) {
  ret i8 1
}

; Equal unnamed_addr constants may or may not share an address.
; expect: unknown (may really be one)
define i1 @src_unnamed_addr_merge() {
  %c = icmp eq ptr @ua, @ub
  ret i1 %c
}

define i1 @tgt_unnamed_addr_merge() {
  ret i1 false
}

; A callee that never calls back cannot reach an internal global, unless the rest of the module lets it escape.
; expect: unknown (the rest of the module)
define i32 @src_internal_global() {
  store i32 1, ptr @hidden
  call void @leaf()
  %v = load i32, ptr @hidden
  ret i32 %v
}

define i32 @tgt_internal_global() {
  store i32 1, ptr @hidden
  call void @leaf()
  %v = load i32, ptr @hidden
  ret i32 1
}
