define range(i8 0, 4) i8 @ping(i1 noundef %c) noinline {
  %r = call i8 @pong(i1 %c)
  ret i8 %r
}
define range(i8 0, 4) i8 @pong(i1 noundef %c) noinline {
  br i1 %c, label %again, label %done
again:
  %r = call i8 @ping(i1 false)
  ret i8 %r
done:
  ret i8 1
}
define range(i8 0, 4) i8 @ping_badly(i1 noundef %c) noinline {
  %r = call i8 @pong_badly(i1 %c)
  ret i8 %r
}
define range(i8 0, 4) i8 @pong_badly(i1 noundef %c) noinline {
  br i1 %c, label %again, label %done
again:
  %r = call i8 @ping_badly(i1 false)
  ret i8 %r
done:
  ret i8 9
}
