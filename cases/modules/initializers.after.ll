@record = global { i8, i32 } zeroinitializer
@same = alias i8, ptr @record
@holder = global ptr @held
declare void @first()
declare void @second()
define i8 @reader() {
  %v = load i8, ptr @read
  ret i8 %v
}
@number = global i16 6
@replaceable = weak global i16 6
@text = constant [2 x i8] [i8 97, i8 98]
@float = global float 0x3FF8000000000000
@sign = global double -0.0
@filled = global [2 x i8] [i8 1, i8 9]
@holed = global <2 x i8> <i8 0, i8 undef>
@poisoned = global i8 poison
@folded = global ptr getelementptr inbounds (i8, ptr @record, i64 4)
@outside = global ptr getelementptr inbounds (i8, ptr @record, i64 9)
@shifted = global ptr getelementptr (i8, ptr @record, i64 1)
@swapped = global ptr @number
@stub = constant ptr dso_local_equivalent @second
@name = alias i16, ptr @number
@resolved = global ptr @record
@short = global [2 x i8] zeroinitializer
@frozen = constant i8 1
@unread = internal global i8 2
@held = internal global i8 2
@read = internal global i8 2
