; An inlined landing pad must also take what the pad around it took, under the same personality.
; expect inner: proved
; expect right: proved
; expect without_cleanup: unknown
; expect under_another: refuted (personality)
; expect switched: unknown (personality)
@type = external constant i8
declare i32 @cxx(...)
declare i32 @other(...)
declare void @risky()
declare void @tidy() nounwind
define void @inner() personality ptr @cxx {
  invoke void @risky() to label %done unwind label %pad
done:
  ret void
pad:
  %e = landingpad { ptr, i32 } catch ptr @type
  resume { ptr, i32 } %e
}
define void @right() personality ptr @cxx {
  invoke void @inner() to label %done unwind label %pad
done:
  ret void
pad:
  %e = landingpad { ptr, i32 } cleanup
  call void @tidy()
  resume { ptr, i32 } %e
}
define void @without_cleanup() personality ptr @cxx {
  invoke void @inner() to label %done unwind label %pad
done:
  ret void
pad:
  %e = landingpad { ptr, i32 } cleanup
  call void @tidy()
  resume { ptr, i32 } %e
}
define void @under_another() {
  call void @inner()
  ret void
}
define void @switched() personality ptr @cxx {
  invoke void @risky() to label %done unwind label %pad
done:
  ret void
pad:
  %e = landingpad { ptr, i32 } cleanup
  call void @tidy()
  resume { ptr, i32 } %e
}
