define align 32 ptr @aligned() align 4 {
  ret ptr null
}
