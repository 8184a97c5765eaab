; Functions that call each other stand or fall together.
; expect ping: proved
; expect pong: proved
; expect ping_badly: unknown (relies on)
; expect pong_badly: refuted
define i8 @ping(i1 noundef %c) noinline {
  %r = call i8 @pong(i1 %c)
  ret i8 %r
}
define i8 @pong(i1 noundef %c) noinline {
  br i1 %c, label %again, label %done
again:
  %r = call i8 @ping(i1 false)
  ret i8 %r
done:
  ret i8 1
}
define i8 @ping_badly(i1 noundef %c) noinline {
  %r = call i8 @pong_badly(i1 %c)
  ret i8 %r
}
define i8 @pong_badly(i1 noundef %c) noinline {
  br i1 %c, label %again, label %done
again:
  %r = call i8 @ping_badly(i1 false)
  ret i8 %r
done:
  ret i8 9
}
