; Its contents are too large to model, so they must not change.
; arguments: --function first
; expect first: unknown (contents of `@big`)
@big = private constant { i8, [2000000 x i8] } { i8 1, [2000000 x i8] zeroinitializer }
define i8 @first() {
  %v = load i8, ptr @big
  ret i8 %v
}
