declare i32 @personality(...)
declare void @risky()
declare void @safe() nounwind

; The handler is never reached.
; expect: proved
define i8 @src_invoke_of_nounwind() personality ptr @personality {
  invoke void @safe() to label %done unwind label %caught
done:
  ret i8 0
caught:
  %e = landingpad { ptr, i32 } cleanup
  ret i8 1
}
define i8 @tgt_invoke_of_nounwind() personality ptr @personality {
  call void @safe()
  ret i8 0
}

; The handler's result differs, but its clauses are only compared.
; expect: unknown (not modelled)
define i8 @src_other_result_when_caught() personality ptr @personality {
  invoke void @risky() to label %done unwind label %caught
done:
  ret i8 0
caught:
  %e = landingpad { ptr, i32 } catch ptr null
  ret i8 1
}
define i8 @tgt_other_result_when_caught() personality ptr @personality {
  invoke void @risky() to label %done unwind label %caught
done:
  ret i8 0
caught:
  %e = landingpad { ptr, i32 } catch ptr null
  ret i8 2
}

; Resuming at once is the same as not catching.
; expect: proved
define void @src_empty_cleanup() personality ptr @personality {
  invoke void @risky() to label %done unwind label %caught
done:
  ret void
caught:
  %e = landingpad { ptr, i32 } cleanup
  resume { ptr, i32 } %e
}
define void @tgt_empty_cleanup() personality ptr @personality {
  call void @risky()
  ret void
}

; The caller sees the store when the call unwinds.
; expect: refuted (memory)
define void @src_drops_cleanup(ptr %p) personality ptr @personality {
  invoke void @risky() to label %done unwind label %caught
done:
  ret void
caught:
  %e = landingpad { ptr, i32 } cleanup
  store i8 1, ptr %p
  resume { ptr, i32 } %e
}
define void @tgt_drops_cleanup(ptr %p) personality ptr @personality {
  call void @risky()
  ret void
}

; The only callee never unwinds.
; expect: proved
define void @src_infers_nounwind() {
  call void @safe()
  ret void
}
define void @tgt_infers_nounwind() nounwind {
  call void @safe()
  ret void
}

; The callee may unwind.
; expect: refuted (ub)
define void @src_claims_nounwind() {
  call void @risky()
  ret void
}
define void @tgt_claims_nounwind() nounwind {
  call void @risky()
  ret void
}

declare void @thrower() noreturn

; Unwinding was already UB, and a callee that never comes back does not unwind.
; expect: proved
define void @src_nounwind_from_the_caller() nounwind {
  call void @thrower()
  unreachable
}
define void @tgt_nounwind_from_the_caller() nounwind {
  call void @thrower() nounwind
  unreachable
}
