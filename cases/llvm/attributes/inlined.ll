; What a callee's header asks of its body goes on holding when the body is inlined.

define i8 @flip(i8 %x) uwtable "target-features"="+avx,+sse2" {
  %r = xor i8 %x, 1
  ret i8 %r
}

; expect: proved
define i8 @src_more_features(i8 %x) "target-features"="+avx,+avx2,+sse2" {
  %r = call i8 @flip(i8 %x)
  ret i8 %r
}
define i8 @tgt_more_features(i8 %x) "target-features"="+avx,+avx2,+sse2" {
  %r = xor i8 %x, 1
  ret i8 %r
}

; expect: unknown (+avx)
define i8 @src_fewer_features(i8 %x) "target-features"="+sse2" {
  %r = call i8 @flip(i8 %x)
  ret i8 %r
}
define i8 @tgt_fewer_features(i8 %x) "target-features"="+sse2" {
  %r = xor i8 %x, 1
  ret i8 %r
}

; expect: unknown (no-nans-fp-math)
define i8 @src_licence_spreads(i8 %x) "no-nans-fp-math"="true" "target-features"="+avx,+sse2" {
  %r = call i8 @flip(i8 %x)
  ret i8 %r
}
define i8 @tgt_licence_spreads(i8 %x) "no-nans-fp-math"="true" "target-features"="+avx,+sse2" {
  %r = xor i8 %x, 1
  ret i8 %r
}
