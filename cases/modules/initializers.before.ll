; An initialiser may be refined, or spelled in another way.
; expect @number: refuted (other modules can see)
; expect @replaceable: refuted (other modules can see)
; expect @sign: refuted
; expect @filled: proved (refines)
; expect @holed: refuted
; expect @poisoned: refuted
; expect @folded: proved (refines)
; expect @outside: unknown
; expect @shifted: refuted
; expect @swapped: refuted
; expect @stub: refuted
; expect @name: refuted (target)
; expect @resolved: proved (refines)
; expect @short: refuted (shrinks)
; expect @frozen: refuted (may be written)
; expect @unread: proved (never read)
; expect @held: refuted (other modules can see)
; expect @read: unknown (may be read)
; expect reader: unsupported (`@read` differently)
@record = global { i8, i32 } zeroinitializer
@same = alias i8, ptr @record
@holder = global ptr @held
declare void @first()
declare void @second()
define i8 @reader() {
  %v = load i8, ptr @read
  ret i8 %v
}
@number = global i16 5
@replaceable = weak global i16 5
@text = constant [2 x i8] c"ab"
@float = global float 1.5
@sign = global double 0.0
@filled = global [2 x i8] [i8 1, i8 undef]
@holed = global <2 x i8> zeroinitializer
@poisoned = global i8 undef
@folded = global ptr getelementptr ({ i8, i32 }, ptr @record, i64 0, i32 1)
@outside = global ptr getelementptr (i8, ptr @record, i64 9)
@shifted = global ptr @record
@swapped = global ptr @record
@stub = constant ptr dso_local_equivalent @first
@name = alias i16, ptr @record
@resolved = global ptr @same
@short = global [3 x i8] zeroinitializer
@frozen = global i8 1
@unread = internal global i8 1
@held = internal global i8 1
@read = internal global i8 1
