; A colon stands where a dash was meant, which LLVM once accepted. The entry still aligns an i32 to 8 bytes.
target datalayout = "e-i32:64:64:n8:16"

; expect: proved
define ptr @src_field_follows_padding(ptr %p) {
  %field = getelementptr { i8, i32 }, ptr %p, i64 0, i32 1
  ret ptr %field
}
define ptr @tgt_field_follows_padding(ptr %p) {
  %field = getelementptr i8, ptr %p, i64 8
  ret ptr %field
}
