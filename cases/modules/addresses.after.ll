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
@loaded = internal unnamed_addr constant i8 1
@exported = local_unnamed_addr constant i8 1
@public = unnamed_addr constant i8 1
@returned = private unnamed_addr constant i8 1
@compared = private unnamed_addr constant i8 1
@passed = private unnamed_addr constant i8 1
