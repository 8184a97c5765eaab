; An address may be said not to matter only if nobody can compare it.
; expect @loaded: proved
; expect @exported: proved
; expect @public: refuted (other modules may compare)
; expect @returned: refuted (are given it)
; expect @compared: refuted (compared with another)
; expect @passed: unknown
; expect load: proved
; expect give: unknown (relies on)
declare void @take(ptr)
define i8 @load(i64 noundef %i) {
  %p = getelementptr i8, ptr @loaded, i64 %i
  %v = load i8, ptr %p
  ret i8 %v
}
define ptr @give() {
  %c = icmp eq ptr @compared, @exported2
  call void @take(ptr @passed)
  ret ptr @returned
}
@exported2 = constant i8 1
@loaded = internal constant i8 1
@exported = constant i8 1
@public = constant i8 1
@returned = private constant i8 1
@compared = private constant i8 1
@passed = private constant i8 1
