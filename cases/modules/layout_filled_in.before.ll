; A tool that reads a module gives it the layout of its target.
; expect offset: proved
target triple = "riscv64-unknown-linux-gnu"
define i64 @offset() {
  ret i64 ptrtoint (ptr getelementptr ({ i8, i64 }, ptr null, i64 0, i32 1) to i64)
}
