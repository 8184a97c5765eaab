; This is not the layout of that target.
; expect offset: unsupported (data layouts)
; expect [module]: unknown (data layout)
target triple = "riscv64-unknown-linux-gnu"
define i64 @offset() {
  ret i64 ptrtoint (ptr getelementptr ({ i8, i64 }, ptr null, i64 0, i32 1) to i64)
}
