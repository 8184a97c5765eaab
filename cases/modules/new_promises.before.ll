; A caller may rely on what its callee newly promises only if the callee keeps it.
; expect small: proved
; expect large: refuted
; expect of_small: proved
; expect of_large: unknown (`@large`, which is refuted)
define i8 @small(i8 noundef %x) noinline {
  %r = and i8 %x, 3
  ret i8 %r
}
define i8 @large(i8 noundef %x) noinline {
  %r = and i8 %x, 7
  ret i8 %r
}
define i1 @of_small(i8 noundef %x) {
  %r = call i8 @small(i8 %x)
  %c = icmp ult i8 %r, 4
  ret i1 %c
}
define i1 @of_large(i8 noundef %x) {
  %r = call i8 @large(i8 %x)
  %c = icmp ult i8 %r, 4
  ret i1 %c
}
