@0 = private unnamed_addr constant i8 2
@one = private unnamed_addr constant i8 7
@pointer = global ptr @one
@1 = private unnamed_addr constant ptr @0
@nested = global ptr @1
