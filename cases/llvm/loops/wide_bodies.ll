; Loops of which two trips stand for more trips of before than the bound has.
; arguments: --unroll 2 --disable-undef-input

declare i16 @llvm.vector.reduce.add.v16i16(<16 x i16>)

; Two trips of after are compared with 32 of before.
; expect: bounded (repeat the loop at `%loop` of after)
define i16 @src_vectorised(ptr noundef %p, i64 noundef %blocks) {
entry:
  %n = shl nuw i64 %blocks, 4
  %is_empty = icmp eq i64 %blocks, 0
  br i1 %is_empty, label %empty, label %loop
empty:
  ret i16 0
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %sum = phi i16 [ 0, %entry ], [ %more, %loop ]
  %at = getelementptr i16, ptr %p, i64 %i
  %x = load i16, ptr %at, align 1
  %more = add i16 %sum, %x
  %next = add nuw i64 %i, 1
  %go = icmp ne i64 %next, %n
  br i1 %go, label %loop, label %done
done:
  ret i16 %more
}
define i16 @tgt_vectorised(ptr noundef %p, i64 noundef %blocks) {
entry:
  %is_empty = icmp eq i64 %blocks, 0
  br i1 %is_empty, label %empty, label %loop
empty:
  ret i16 0
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %sums = phi <16 x i16> [ zeroinitializer, %entry ], [ %more, %loop ]
  %at = getelementptr <16 x i16>, ptr %p, i64 %i
  %x = load <16 x i16>, ptr %at, align 1
  %more = add <16 x i16> %sums, %x
  %next = add nuw i64 %i, 1
  %go = icmp ne i64 %next, %blocks
  br i1 %go, label %loop, label %done
done:
  %sum = call i16 @llvm.vector.reduce.add.v16i16(<16 x i16> %more)
  ret i16 %sum
}

; A partial sum of 12345 is lost, which takes a second trip and a value that no sample has.
; expect: refuted (value)
define i16 @src_forgets_a_rare_sum(ptr noundef %p, i64 noundef %blocks) {
entry:
  %n = shl nuw i64 %blocks, 4
  %is_empty = icmp eq i64 %blocks, 0
  br i1 %is_empty, label %empty, label %loop
empty:
  ret i16 0
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %sum = phi i16 [ 0, %entry ], [ %more, %loop ]
  %at = getelementptr i16, ptr %p, i64 %i
  %x = load i16, ptr %at, align 1
  %more = add i16 %sum, %x
  %next = add nuw i64 %i, 1
  %go = icmp ne i64 %next, %n
  br i1 %go, label %loop, label %done
done:
  ret i16 %more
}
define i16 @tgt_forgets_a_rare_sum(ptr noundef %p, i64 noundef %blocks) {
entry:
  %is_empty = icmp eq i64 %blocks, 0
  br i1 %is_empty, label %empty, label %loop
empty:
  ret i16 0
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %sums = phi <16 x i16> [ zeroinitializer, %entry ], [ %more, %loop ]
  %at = getelementptr <16 x i16>, ptr %p, i64 %i
  %x = load <16 x i16>, ptr %at, align 1
  %triple = mul <16 x i16> %sums, splat (i16 3)
  %is_rare = icmp eq <16 x i16> %triple, splat (i16 -28501)
  %kept = select <16 x i1> %is_rare, <16 x i16> zeroinitializer, <16 x i16> %sums
  %more = add <16 x i16> %kept, %x
  %next = add nuw i64 %i, 1
  %go = icmp ne i64 %next, %blocks
  br i1 %go, label %loop, label %done
done:
  %sum = call i16 @llvm.vector.reduce.add.v16i16(<16 x i16> %more)
  ret i16 %sum
}
