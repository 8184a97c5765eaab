; Loops of which after makes one trip for several of before.

@table = global [8 x i32] zeroinitializer
@copy = global [10 x i32] zeroinitializer
@long_table = global [100000 x i32] zeroinitializer
@long_copy = global [100000 x i32] zeroinitializer
declare i8 @turn() memory(inaccessiblemem: readwrite)
declare i32 @llvm.vector.reduce.add.v2i32(<2 x i32>)
declare void @llvm.memset.p0.i64(ptr, i8, i64, i1)

; The check keeps each store behind the loads of its strip.
; expect: proved (induction)
define void @src_vectorised(ptr noundef %a, ptr noundef %b, i64 noundef %n) {
entry:
  %none = icmp slt i64 %n, 1
  br i1 %none, label %done, label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %from = getelementptr inbounds i32, ptr %b, i64 %i
  %x = load i32, ptr %from
  %y = add i32 %x, 1
  %to = getelementptr inbounds i32, ptr %a, i64 %i
  store i32 %y, ptr %to
  %next = add nuw nsw i64 %i, 1
  %ends = icmp eq i64 %next, %n
  br i1 %ends, label %done, label %loop
done:
  ret void
}
define void @tgt_vectorised(ptr noundef %a, ptr noundef %b, i64 noundef %n) {
entry:
  %none = icmp slt i64 %n, 1
  br i1 %none, label %done, label %check
check:
  %few = icmp ult i64 %n, 4
  %a.address = ptrtoint ptr %a to i64
  %b.address = ptrtoint ptr %b to i64
  %gap = sub i64 %a.address, %b.address
  %near = icmp ult i64 %gap, 16
  br i1 %few, label %rest, label %overlap
overlap:
  br i1 %near, label %rest, label %count
count:
  %left = urem i64 %n, 4
  %whole = sub i64 %n, %left
  br label %strip
strip:
  %j = phi i64 [ 0, %count ], [ %further, %strip ]
  %froms = getelementptr inbounds i32, ptr %b, i64 %j
  %xs = load <4 x i32>, ptr %froms, align 4
  %ys = add <4 x i32> %xs, splat (i32 1)
  %tos = getelementptr inbounds i32, ptr %a, i64 %j
  store <4 x i32> %ys, ptr %tos, align 4
  %further = add nuw i64 %j, 4
  %last = icmp eq i64 %further, %whole
  br i1 %last, label %middle, label %strip
middle:
  %all = icmp eq i64 %n, %whole
  br i1 %all, label %done, label %rest
rest:
  %resume = phi i64 [ 0, %check ], [ 0, %overlap ], [ %whole, %middle ]
  br label %loop
loop:
  %i = phi i64 [ %resume, %rest ], [ %next, %loop ]
  %from = getelementptr inbounds i32, ptr %b, i64 %i
  %x = load i32, ptr %from
  %y = add i32 %x, 1
  %to = getelementptr inbounds i32, ptr %a, i64 %i
  store i32 %y, ptr %to
  %next = add nuw nsw i64 %i, 1
  %ends = icmp eq i64 %next, %n
  br i1 %ends, label %done, label %loop
done:
  ret void
}

; With a = b + 12, the fourth lane misses the first store.
; expect: refuted
define void @src_check_too_short(ptr noundef %a, ptr noundef %b, i64 noundef %n) {
entry:
  %none = icmp slt i64 %n, 1
  br i1 %none, label %done, label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %from = getelementptr inbounds i32, ptr %b, i64 %i
  %x = load i32, ptr %from
  %y = add i32 %x, 1
  %to = getelementptr inbounds i32, ptr %a, i64 %i
  store i32 %y, ptr %to
  %next = add nuw nsw i64 %i, 1
  %ends = icmp eq i64 %next, %n
  br i1 %ends, label %done, label %loop
done:
  ret void
}
define void @tgt_check_too_short(ptr noundef %a, ptr noundef %b, i64 noundef %n) {
entry:
  %none = icmp slt i64 %n, 1
  br i1 %none, label %done, label %check
check:
  %few = icmp ult i64 %n, 4
  %a.address = ptrtoint ptr %a to i64
  %b.address = ptrtoint ptr %b to i64
  %gap = sub i64 %a.address, %b.address
  %near = icmp ult i64 %gap, 12
  br i1 %few, label %rest, label %overlap
overlap:
  br i1 %near, label %rest, label %count
count:
  %left = urem i64 %n, 4
  %whole = sub i64 %n, %left
  br label %strip
strip:
  %j = phi i64 [ 0, %count ], [ %further, %strip ]
  %froms = getelementptr inbounds i32, ptr %b, i64 %j
  %xs = load <4 x i32>, ptr %froms, align 4
  %ys = add <4 x i32> %xs, splat (i32 1)
  %tos = getelementptr inbounds i32, ptr %a, i64 %j
  store <4 x i32> %ys, ptr %tos, align 4
  %further = add nuw i64 %j, 4
  %last = icmp eq i64 %further, %whole
  br i1 %last, label %middle, label %strip
middle:
  %all = icmp eq i64 %n, %whole
  br i1 %all, label %done, label %rest
rest:
  %resume = phi i64 [ 0, %check ], [ 0, %overlap ], [ %whole, %middle ]
  br label %loop
loop:
  %i = phi i64 [ %resume, %rest ], [ %next, %loop ]
  %from = getelementptr inbounds i32, ptr %b, i64 %i
  %x = load i32, ptr %from
  %y = add i32 %x, 1
  %to = getelementptr inbounds i32, ptr %a, i64 %i
  store i32 %y, ptr %to
  %next = add nuw nsw i64 %i, 1
  %ends = icmp eq i64 %next, %n
  br i1 %ends, label %done, label %loop
done:
  ret void
}

; expect: refuted
define void @src_one_lane_differs(ptr noundef %a, ptr noundef %b, i64 noundef %n) {
entry:
  %none = icmp slt i64 %n, 1
  br i1 %none, label %done, label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %from = getelementptr inbounds i32, ptr %b, i64 %i
  %x = load i32, ptr %from
  %y = add i32 %x, 1
  %to = getelementptr inbounds i32, ptr %a, i64 %i
  store i32 %y, ptr %to
  %next = add nuw nsw i64 %i, 1
  %ends = icmp eq i64 %next, %n
  br i1 %ends, label %done, label %loop
done:
  ret void
}
define void @tgt_one_lane_differs(ptr noundef %a, ptr noundef %b, i64 noundef %n) {
entry:
  %none = icmp slt i64 %n, 1
  br i1 %none, label %done, label %check
check:
  %few = icmp ult i64 %n, 4
  %a.address = ptrtoint ptr %a to i64
  %b.address = ptrtoint ptr %b to i64
  %gap = sub i64 %a.address, %b.address
  %near = icmp ult i64 %gap, 16
  br i1 %few, label %rest, label %overlap
overlap:
  br i1 %near, label %rest, label %count
count:
  %left = urem i64 %n, 4
  %whole = sub i64 %n, %left
  br label %strip
strip:
  %j = phi i64 [ 0, %count ], [ %further, %strip ]
  %froms = getelementptr inbounds i32, ptr %b, i64 %j
  %xs = load <4 x i32>, ptr %froms, align 4
  %ys = add <4 x i32> %xs, <i32 1, i32 1, i32 2, i32 1>
  %tos = getelementptr inbounds i32, ptr %a, i64 %j
  store <4 x i32> %ys, ptr %tos, align 4
  %further = add nuw i64 %j, 4
  %last = icmp eq i64 %further, %whole
  br i1 %last, label %middle, label %strip
middle:
  %all = icmp eq i64 %n, %whole
  br i1 %all, label %done, label %rest
rest:
  %resume = phi i64 [ 0, %check ], [ 0, %overlap ], [ %whole, %middle ]
  br label %loop
loop:
  %i = phi i64 [ %resume, %rest ], [ %next, %loop ]
  %from = getelementptr inbounds i32, ptr %b, i64 %i
  %x = load i32, ptr %from
  %y = add i32 %x, 1
  %to = getelementptr inbounds i32, ptr %a, i64 %i
  store i32 %y, ptr %to
  %next = add nuw nsw i64 %i, 1
  %ends = icmp eq i64 %next, %n
  br i1 %ends, label %done, label %loop
done:
  ret void
}

; The vector loop steps over its end, and runs off the arrays.
; expect: refuted
define void @src_end_is_missed(ptr noundef %a, ptr noundef %b, i64 noundef %n) {
entry:
  %none = icmp slt i64 %n, 1
  br i1 %none, label %done, label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %from = getelementptr inbounds i32, ptr %b, i64 %i
  %x = load i32, ptr %from
  %y = add i32 %x, 1
  %to = getelementptr inbounds i32, ptr %a, i64 %i
  store i32 %y, ptr %to
  %next = add nuw nsw i64 %i, 1
  %ends = icmp eq i64 %next, %n
  br i1 %ends, label %done, label %loop
done:
  ret void
}
define void @tgt_end_is_missed(ptr noundef %a, ptr noundef %b, i64 noundef %n) {
entry:
  %none = icmp slt i64 %n, 1
  br i1 %none, label %done, label %check
check:
  %few = icmp ult i64 %n, 4
  %a.address = ptrtoint ptr %a to i64
  %b.address = ptrtoint ptr %b to i64
  %gap = sub i64 %a.address, %b.address
  %near = icmp ult i64 %gap, 16
  br i1 %few, label %rest, label %overlap
overlap:
  br i1 %near, label %rest, label %count
count:
  %left = urem i64 %n, 5
  %whole = sub i64 %n, %left
  br label %strip
strip:
  %j = phi i64 [ 0, %count ], [ %further, %strip ]
  %froms = getelementptr inbounds i32, ptr %b, i64 %j
  %xs = load <4 x i32>, ptr %froms, align 4
  %ys = add <4 x i32> %xs, splat (i32 1)
  %tos = getelementptr inbounds i32, ptr %a, i64 %j
  store <4 x i32> %ys, ptr %tos, align 4
  %further = add nuw i64 %j, 4
  %last = icmp eq i64 %further, %whole
  br i1 %last, label %middle, label %strip
middle:
  %all = icmp eq i64 %n, %whole
  br i1 %all, label %done, label %rest
rest:
  %resume = phi i64 [ 0, %check ], [ 0, %overlap ], [ %whole, %middle ]
  br label %loop
loop:
  %i = phi i64 [ %resume, %rest ], [ %next, %loop ]
  %from = getelementptr inbounds i32, ptr %b, i64 %i
  %x = load i32, ptr %from
  %y = add i32 %x, 1
  %to = getelementptr inbounds i32, ptr %a, i64 %i
  store i32 %y, ptr %to
  %next = add nuw nsw i64 %i, 1
  %ends = icmp eq i64 %next, %n
  br i1 %ends, label %done, label %loop
done:
  ret void
}

; The lanes add up to the sum, and the long count needs no unrolling.
; expect: proved (induction)
define i32 @src_reduction(ptr noundef %a, i32 noundef %k) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %sum = phi i32 [ %k, %entry ], [ %total, %loop ]
  %from = getelementptr inbounds i32, ptr %a, i64 %i
  %x = load i32, ptr %from
  %total = add i32 %sum, %x
  %next = add nuw nsw i64 %i, 1
  %ends = icmp eq i64 %next, 4000
  br i1 %ends, label %done, label %loop
done:
  ret i32 %total
}
define i32 @tgt_reduction(ptr noundef %a, i32 noundef %k) {
entry:
  %first = insertelement <2 x i32> zeroinitializer, i32 %k, i32 0
  br label %strip
strip:
  %j = phi i64 [ 0, %entry ], [ %further, %strip ]
  %sums = phi <2 x i32> [ %first, %entry ], [ %totals, %strip ]
  %froms = getelementptr inbounds i32, ptr %a, i64 %j
  %xs = load <2 x i32>, ptr %froms, align 4
  %totals = add <2 x i32> %sums, %xs
  %further = add nuw i64 %j, 2
  %last = icmp eq i64 %further, 4000
  br i1 %last, label %done, label %strip
done:
  %total = call i32 @llvm.vector.reduce.add.v2i32(<2 x i32> %totals)
  ret i32 %total
}

; expect: refuted
define i32 @src_reduction_starts_wrong(ptr noundef %a, i32 noundef %k) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %sum = phi i32 [ %k, %entry ], [ %total, %loop ]
  %from = getelementptr inbounds i32, ptr %a, i64 %i
  %x = load i32, ptr %from
  %total = add i32 %sum, %x
  %next = add nuw nsw i64 %i, 1
  %ends = icmp eq i64 %next, 40
  br i1 %ends, label %done, label %loop
done:
  ret i32 %total
}
define i32 @tgt_reduction_starts_wrong(ptr noundef %a, i32 noundef %k) {
entry:
  %first = insertelement <2 x i32> splat (i32 1), i32 %k, i32 0
  br label %strip
strip:
  %j = phi i64 [ 0, %entry ], [ %further, %strip ]
  %sums = phi <2 x i32> [ %first, %entry ], [ %totals, %strip ]
  %froms = getelementptr inbounds i32, ptr %a, i64 %j
  %xs = load <2 x i32>, ptr %froms, align 4
  %totals = add <2 x i32> %sums, %xs
  %further = add nuw i64 %j, 2
  %last = icmp eq i64 %further, 40
  br i1 %last, label %done, label %strip
done:
  %total = call i32 @llvm.vector.reduce.add.v2i32(<2 x i32> %totals)
  ret i32 %total
}

; expect: proved (induction)
define void @src_becomes_memset(ptr noundef %a, i64 noundef %n) {
entry:
  %none = icmp slt i64 %n, 1
  br i1 %none, label %done, label %fill
fill:
  br label %loop
loop:
  %i = phi i64 [ 0, %fill ], [ %next, %loop ]
  %to = getelementptr inbounds i32, ptr %a, i64 %i
  store i32 0, ptr %to
  %next = add nuw nsw i64 %i, 1
  %ends = icmp eq i64 %next, %n
  br i1 %ends, label %done, label %loop
done:
  ret void
}
define void @tgt_becomes_memset(ptr noundef %a, i64 noundef %n) {
entry:
  %none = icmp slt i64 %n, 1
  br i1 %none, label %done, label %fill
fill:
  %bytes = shl i64 %n, 2
  call void @llvm.memset.p0.i64(ptr align 4 %a, i8 0, i64 %bytes, i1 false)
  br label %loop
loop:
  %i = phi i64 [ 0, %fill ], [ %next, %loop ]
  %to = getelementptr inbounds i32, ptr %a, i64 %i
  %next = add nuw nsw i64 %i, 1
  %ends = icmp eq i64 %next, %n
  br i1 %ends, label %done, label %loop
done:
  ret void
}

; expect: refuted
define void @src_memset_too_short(ptr noundef %a, i64 noundef %n) {
entry:
  %none = icmp slt i64 %n, 1
  br i1 %none, label %done, label %fill
fill:
  br label %loop
loop:
  %i = phi i64 [ 0, %fill ], [ %next, %loop ]
  %to = getelementptr inbounds i32, ptr %a, i64 %i
  store i32 0, ptr %to
  %next = add nuw nsw i64 %i, 1
  %ends = icmp eq i64 %next, %n
  br i1 %ends, label %done, label %loop
done:
  ret void
}
define void @tgt_memset_too_short(ptr noundef %a, i64 noundef %n) {
entry:
  %none = icmp slt i64 %n, 1
  br i1 %none, label %done, label %fill
fill:
  %bytes = shl i64 %n, 1
  call void @llvm.memset.p0.i64(ptr align 4 %a, i8 0, i64 %bytes, i1 false)
  br label %loop
loop:
  %i = phi i64 [ 0, %fill ], [ %next, %loop ]
  %to = getelementptr inbounds i32, ptr %a, i64 %i
  %next = add nuw nsw i64 %i, 1
  %ends = icmp eq i64 %next, %n
  br i1 %ends, label %done, label %loop
done:
  ret void
}

; Only the load that is skipped says that p and q are apart.
; expect: refuted
define void @src_claim_of_a_skipped_load(ptr noundef %p, ptr noundef %q, ptr noalias noundef %r, i1 noundef %c) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %latch ]
  %p.i = getelementptr i32, ptr %p, i64 %i
  %q.i = getelementptr i32, ptr %q, i64 %i
  %r.i = getelementptr i32, ptr %r, i64 %i
  br i1 %c, label %peek, label %go
peek:
  %unused = load i32, ptr %p.i, !tbaa !3
  br label %go
go:
  store i32 1, ptr %q.i, !tbaa !4
  %x = load i32, ptr %p.i
  store i32 %x, ptr %r.i
  br label %latch
latch:
  %next = add i64 %i, 1
  %ends = icmp eq i64 %next, 12
  br i1 %ends, label %done, label %loop
done:
  ret void
}
define void @tgt_claim_of_a_skipped_load(ptr noundef %p, ptr noundef %q, ptr noalias noundef %r, i1 noundef %c) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %latch ]
  %p.i = getelementptr i32, ptr %p, i64 %i
  %q.i = getelementptr i32, ptr %q, i64 %i
  %r.i = getelementptr i32, ptr %r, i64 %i
  %x = load <2 x i32>, ptr %p.i, align 4
  store <2 x i32> splat (i32 1), ptr %q.i, align 4
  store <2 x i32> %x, ptr %r.i, align 4
  br label %latch
latch:
  %next = add i64 %i, 2
  %ends = icmp eq i64 %next, 12
  br i1 %ends, label %done, label %loop
done:
  ret void
}

; The new scopes span the outer loop, in which the source becomes the target.
; expect: refuted
define void @src_scopes_across_entries(ptr noundef %p, ptr noundef %q) {
entry:
  %end = getelementptr i8, ptr %p, i64 32
  %apart = icmp ule ptr %end, %q
  br i1 %apart, label %outer, label %done
outer:
  %order = call noundef i8 @turn()
  %swaps = icmp eq i8 %order, 0
  br i1 %swaps, label %back, label %forth
back:
  br label %loop
forth:
  br label %loop
loop:
  %i = phi i64 [ 0, %back ], [ 0, %forth ], [ %next, %loop ]
  %from = phi ptr [ %q, %back ], [ %p, %forth ], [ %from, %loop ]
  %to = phi ptr [ %p, %back ], [ %q, %forth ], [ %to, %loop ]
  %from.i = getelementptr i32, ptr %from, i64 %i
  %to.i = getelementptr i32, ptr %to, i64 %i
  %x = load i32, ptr %from.i, align 4
  store i32 %x, ptr %to.i, align 4
  %next = add i64 %i, 1
  %ends = icmp eq i64 %next, 8
  br i1 %ends, label %again, label %loop
again:
  %stops = icmp eq i8 %order, 7
  br i1 %stops, label %done, label %outer
done:
  ret void
}
define void @tgt_scopes_across_entries(ptr noundef %p, ptr noundef %q) {
entry:
  %end = getelementptr i8, ptr %p, i64 32
  %apart = icmp ule ptr %end, %q
  br i1 %apart, label %outer, label %done
outer:
  %order = call noundef i8 @turn()
  %swaps = icmp eq i8 %order, 0
  br i1 %swaps, label %back, label %forth
back:
  br label %loop
forth:
  br label %loop
loop:
  %i = phi i64 [ 0, %back ], [ 0, %forth ], [ %next, %loop ]
  %from = phi ptr [ %q, %back ], [ %p, %forth ], [ %from, %loop ]
  %to = phi ptr [ %p, %back ], [ %q, %forth ], [ %to, %loop ]
  %from.i = getelementptr i32, ptr %from, i64 %i
  %to.i = getelementptr i32, ptr %to, i64 %i
  %x = load <2 x i32>, ptr %from.i, align 4, !alias.scope !7
  store <2 x i32> %x, ptr %to.i, align 4, !noalias !7
  %next = add i64 %i, 2
  %ends = icmp eq i64 %next, 8
  br i1 %ends, label %again, label %loop
again:
  %stops = icmp eq i8 %order, 7
  br i1 %stops, label %done, label %outer
done:
  ret void
}

; expect: proved (induction)
define void @src_load_ahead_of_its_condition(i1 noundef %c) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %latch ]
  %from = getelementptr i32, ptr @long_table, i64 %i
  %to = getelementptr i32, ptr @long_copy, i64 %i
  br i1 %c, label %fetch, label %put
fetch:
  %x = load i32, ptr %from, !tbaa !3
  br label %put
put:
  %y = phi i32 [ %x, %fetch ], [ 0, %loop ]
  store i32 %y, ptr %to
  br label %latch
latch:
  %next = add i64 %i, 1
  %ends = icmp eq i64 %next, 100000
  br i1 %ends, label %done, label %loop
done:
  ret void
}
define void @tgt_load_ahead_of_its_condition(i1 noundef %c) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %latch ]
  %from = getelementptr i32, ptr @long_table, i64 %i
  %to = getelementptr i32, ptr @long_copy, i64 %i
  %x = load <2 x i32>, ptr %from, align 4
  %y = select i1 %c, <2 x i32> %x, <2 x i32> zeroinitializer
  store <2 x i32> %y, ptr %to, align 4
  br label %latch
latch:
  %next = add i64 %i, 2
  %ends = icmp eq i64 %next, 100000
  br i1 %ends, label %done, label %loop
done:
  ret void
}

; expect: refuted (ub)
define void @src_load_ahead_and_past_the_end(i1 noundef %c) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %latch ]
  %from = getelementptr i32, ptr @table, i64 %i
  %to = getelementptr i32, ptr @copy, i64 %i
  br i1 %c, label %fetch, label %put
fetch:
  %x = load i32, ptr %from, !tbaa !3
  br label %put
put:
  %y = phi i32 [ %x, %fetch ], [ 0, %loop ]
  store i32 %y, ptr %to
  br label %latch
latch:
  %next = add i64 %i, 1
  %ends = icmp eq i64 %next, 10
  br i1 %ends, label %done, label %loop
done:
  ret void
}
define void @tgt_load_ahead_and_past_the_end(i1 noundef %c) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %latch ]
  %from = getelementptr i32, ptr @table, i64 %i
  %to = getelementptr i32, ptr @copy, i64 %i
  %x = load <2 x i32>, ptr %from, align 4
  %y = select i1 %c, <2 x i32> %x, <2 x i32> zeroinitializer
  store <2 x i32> %y, ptr %to, align 4
  br label %latch
latch:
  %next = add i64 %i, 2
  %ends = icmp eq i64 %next, 10
  br i1 %ends, label %done, label %loop
done:
  ret void
}

!0 = !{!"types"}
!1 = !{!"int", !0, i64 0}
!2 = !{!"float", !0, i64 0}
!3 = !{!1, !1, i64 0}
!4 = !{!2, !2, i64 0}
!5 = distinct !{!5}
!6 = distinct !{!6, !5}
!7 = !{!6}
