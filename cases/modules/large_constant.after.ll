@big = private constant { i8, [2000000 x i8] } { i8 2, [2000000 x i8] zeroinitializer }
define i8 @first() {
  %v = load i8, ptr @big
  ret i8 %v
}
