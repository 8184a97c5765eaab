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
  invoke void @risky() to label %done unwind label %pad
done:
  ret void
pad:
  %e = landingpad { ptr, i32 } cleanup catch ptr @type
  call void @tidy()
  resume { ptr, i32 } %e
}
define void @without_cleanup() personality ptr @cxx {
  invoke void @risky() to label %done unwind label %pad
done:
  ret void
pad:
  %e = landingpad { ptr, i32 } catch ptr @type
  call void @tidy()
  resume { ptr, i32 } %e
}
define void @under_another() personality ptr @other {
  invoke void @risky() to label %done unwind label %pad
done:
  ret void
pad:
  %e = landingpad { ptr, i32 } catch ptr @type
  resume { ptr, i32 } %e
}
define void @switched() personality ptr @other {
  invoke void @risky() to label %done unwind label %pad
done:
  ret void
pad:
  %e = landingpad { ptr, i32 } cleanup
  call void @tidy()
  resume { ptr, i32 } %e
}
