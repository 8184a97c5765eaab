; A faulty pass has moved the addition in front of the shuffle. That is right, but it has also given it `nuw`.

define <2 x i8> @src(<4 x i8> %v) {
  %odd = shufflevector <4 x i8> %v, <4 x i8> poison, <2 x i32> <i32 3, i32 1>
  %sum = add <2 x i8> %odd, <i8 8, i8 8>
  ret <2 x i8> %sum
}

define <2 x i8> @tgt(<4 x i8> %v) {
  %all = add nuw <4 x i8> %v, <i8 8, i8 8, i8 8, i8 8>
  %sum = shufflevector <4 x i8> %all, <4 x i8> poison, <2 x i32> <i32 3, i32 1>
  ret <2 x i8> %sum
}
