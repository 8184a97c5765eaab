; Ways in which a pointer, an exception or old bytes get out of a function.

@kind = external constant ptr
@mark = global i8 0
declare i32 @personality(...)
declare void @risk() memory(inaccessiblemem: readwrite)
declare i64 @number_of(ptr) memory(none) nounwind willreturn
declare void @use_number(i64)
declare void @use_pointer(ptr)
declare void @set(ptr initializes((0, 1))) nounwind
declare void @set_alone(ptr initializes((0, 1))) nounwind memory(argmem: readwrite)
declare ptr @llvm.stacksave.p0()

; The second callee may make the number a pointer again.
; expect: unknown (may not really have a pointer)
define i8 @src_address_as_a_result() {
  %cell = alloca i8
  store i8 3, ptr %cell
  %number = call i64 @number_of(ptr %cell)
  call void @use_number(i64 %number)
  %x = load i8, ptr %cell
  ret i8 %x
}
define i8 @tgt_address_as_a_result() {
  %cell = alloca i8
  store i8 3, ptr %cell
  %number = call i64 @number_of(ptr %cell)
  call void @use_number(i64 %number)
  ret i8 3
}

; expect: unknown (does not expose the provenance)
define void @src_address_without_provenance(ptr %p) {
  %number = ptrtoint ptr %p to i64
  call void @use_number(i64 %number)
  ret void
}
define void @tgt_address_without_provenance(ptr %p) {
  %number = ptrtoaddr ptr %p to i64
  call void @use_number(i64 %number)
  ret void
}

; An exception of another kind leaves with the first store in place.
; expect: unknown (landingpad)
define void @src_pad_is_passed_by() personality ptr @personality {
  store i8 1, ptr @mark
  invoke void @risk() to label %join unwind label %pad
pad:
  %caught = landingpad { ptr, i32 } catch ptr @kind
  br label %join
join:
  store i8 2, ptr @mark
  ret void
}
define void @tgt_pad_is_passed_by() personality ptr @personality {
  invoke void @risk() to label %join unwind label %pad
pad:
  %caught = landingpad { ptr, i32 } catch ptr @kind
  br label %join
join:
  store i8 2, ptr @mark
  ret void
}

; expect: proved
define void @src_pad_catches_all() personality ptr @personality {
  store i8 1, ptr @mark
  invoke void @risk() willreturn to label %join unwind label %pad
pad:
  %caught = landingpad { ptr, i32 } catch ptr null
  br label %join
join:
  store i8 2, ptr @mark
  ret void
}
define void @tgt_pad_catches_all() nounwind personality ptr @personality {
  invoke void @risk() willreturn to label %join unwind label %pad
pad:
  %caught = landingpad { ptr, i32 } catch ptr null
  br label %join
join:
  store i8 2, ptr @mark
  ret void
}

; The search for a handler goes on to the caller before any cleanup runs.
; expect: unknown (the search for a handler)
define void @src_cleanup_never_resumes() personality ptr @personality {
  invoke void @risk() to label %join unwind label %pad
pad:
  %caught = landingpad { ptr, i32 } cleanup
  br label %join
join:
  ret void
}
define void @tgt_cleanup_never_resumes() nounwind personality ptr @personality {
  invoke void @risk() to label %join unwind label %pad
pad:
  %caught = landingpad { ptr, i32 } cleanup
  br label %join
join:
  ret void
}

; The callee may read @mark by its name first.
; expect: refuted (memory)
define void @src_initialised_global() {
  store i8 9, ptr @mark
  call void @set(ptr @mark)
  ret void
}
define void @tgt_initialised_global() {
  call void @set(ptr @mark)
  ret void
}

; expect: proved
define void @src_initialised_through_the_argument_alone() {
  store i8 9, ptr @mark
  call void @set_alone(ptr @mark)
  ret void
}
define void @tgt_initialised_through_the_argument_alone() {
  call void @set_alone(ptr @mark)
  ret void
}

; expect: refuted (value)
define ptr @src_stack_pointer() {
  %top = call ptr @llvm.stacksave.p0()
  ret ptr %top
}
define ptr @tgt_stack_pointer() {
  ret ptr null
}

; A later pass would take the argument to outlive the call.
; expect: unknown (a callee may free it)
define i8 @src_dereferenceable_on_entry(ptr %p) {
  %x = load i8, ptr %p
  call void @use_pointer(ptr %p)
  ret i8 %x
}
define i8 @tgt_dereferenceable_on_entry(ptr dereferenceable(1) %p) {
  %x = load i8, ptr %p
  call void @use_pointer(ptr %p)
  ret i8 %x
}
