; Equal constants may become one, and those without names move up when one goes.
; expect @pointer: proved (refines)
; expect @twin: proved (discarded)
; expect @0: proved (discarded)
@0 = private unnamed_addr constant i8 1
@1 = private unnamed_addr constant i8 2
@one = private unnamed_addr constant i8 7
@twin = private unnamed_addr constant i8 7
@pointer = global ptr @twin
@2 = private unnamed_addr constant ptr @1
@nested = global ptr @2
