target datalayout = "E-i64:64"
target triple = "riscv64-unknown-linux-gnu"
define i64 @offset() {
  ret i64 8
}
