; Runs `@entry` for each count up to 40 and each overlap of its arrays up to 9 elements, and prints a hash of each outcome.
@memory = global [512 x i32] zeroinitializer
@format = private constant [4 x i8] c"%x \00"
declare i32 @printf(ptr, ...)
declare i32 @alarm(i32)
declare i32 @entry(ptr, ptr, ptr, i64, i32)

; Hashes the memory, and fills it anew.
define i32 @renew(i32 %seed) {
start:
  br label %cell
cell:
  %i = phi i32 [ 0, %start ], [ %next, %cell ]
  %hash = phi i32 [ %seed, %start ], [ %mixed, %cell ]
  %p = getelementptr i32, ptr @memory, i32 %i
  %old = load i32, ptr %p
  %scaled = mul i32 %hash, 31
  %mixed = add i32 %scaled, %old
  %square = mul i32 %i, %i
  %small = urem i32 %square, 23
  %new = sub i32 %small, 6
  store i32 %new, ptr %p
  %next = add i32 %i, 1
  %more = icmp ult i32 %next, 512
  br i1 %more, label %cell, label %done
done:
  ret i32 %mixed
}

define i32 @main() {
start:
  call i32 @alarm(i32 2)
  br label %trial
trial:
  %t = phi i64 [ 0, %start ], [ %next, %trial ]
  %n = urem i64 %t, 41
  %overlap = udiv i64 %t, 41
  %is_apart = icmp eq i64 %overlap, 19
  %gap = select i1 %is_apart, i64 120, i64 %overlap
  %a = getelementptr i32, ptr @memory, i64 109
  %first = getelementptr i32, ptr @memory, i64 100
  %b = getelementptr i32, ptr %first, i64 %gap
  %c = getelementptr i32, ptr @memory, i64 350
  %result = call i32 @entry(ptr %a, ptr %b, ptr %c, i64 %n, i32 3)
  %hash = call i32 @renew(i32 %result)
  call i32 (ptr, ...) @printf(ptr @format, i32 %hash)
  %next = add i64 %t, 1
  %more = icmp ult i64 %next, 820
  br i1 %more, label %trial, label %done
done:
  ret i32 0
}
