; The alignment of a result is not that of the function.
; expect aligned: proved
; expect @aligned: refuted (count on)
define align 32 ptr @aligned() align 32 {
  ret ptr null
}
