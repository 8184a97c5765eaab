; What one thread cannot tell apart, and another can.

@count = global i16 0
@head = global ptr null
declare void @unlock()
declare ptr @malloc(i64)
declare void @pair(i16, i16)

; For %x = 0 only after writes.
; expect: refuted (memory)
define void @src_adds_zero(i16 noundef %x) {
  %is_zero = icmp eq i16 %x, 0
  br i1 %is_zero, label %done, label %add
add:
  %old = load i16, ptr @count
  %new = add i16 %old, %x
  store i16 %new, ptr @count
  br label %done
done:
  ret void
}
define void @tgt_adds_zero(i16 noundef %x) {
  %old = load i16, ptr @count
  %new = add i16 %old, %x
  store i16 %new, ptr @count
  ret void
}

; `writable` allows just that.
; expect: proved
define void @src_writable(ptr noalias writable dereferenceable(2) align 2 %p, i1 noundef %c) {
  br i1 %c, label %set, label %done
set:
  store i16 1, ptr %p
  br label %done
done:
  ret void
}
define void @tgt_writable(ptr noalias writable dereferenceable(2) align 2 %p, i1 noundef %c) {
  %old = load i8, ptr %p
  br i1 %c, label %set, label %keep
set:
  store i16 1, ptr %p
  ret void
keep:
  store i8 %old, ptr %p
  ret void
}

; Both paths store, so one store will do.
; expect: proved
define void @src_either_way(i1 noundef %c) {
  br i1 %c, label %one, label %two
one:
  store i16 1, ptr @count
  ret void
two:
  store i16 2, ptr @count
  ret void
}
define void @tgt_either_way(i1 noundef %c) {
  %x = select i1 %c, i16 1, i16 2
  store i16 %x, ptr @count
  ret void
}

; The bytes are written again once the lock is gone, though with what they hold.
; expect: unknown (another thread may look)
define void @src_again_after_unlock() {
  store i16 1, ptr @count
  call void @unlock()
  ret void
}
define void @tgt_again_after_unlock() {
  store i16 1, ptr @count
  call void @unlock()
  %same = load <2 x i8>, ptr @count, align 2
  store <2 x i8> %same, ptr @count, align 2
  ret void
}

; The fence no longer orders the store for whoever reads @head.
; expect: unknown (another thread may look)
define void @src_past_the_fence(ptr noalias %node) {
  store i16 7, ptr %node
  fence release
  store atomic ptr %node, ptr @head monotonic, align 8
  ret void
}
define void @tgt_past_the_fence(ptr noalias %node) {
  fence release
  store i16 7, ptr %node
  store atomic ptr %node, ptr @head monotonic, align 8
  ret void
}

; Writing a new object sooner harms no one.
; expect: proved
define ptr @src_sooner() {
  %node = call ptr @malloc(i64 2)
  %failed = icmp eq ptr %node, null
  br i1 %failed, label %done, label %fill
fill:
  call void @unlock() nounwind willreturn
  store i16 7, ptr %node
  br label %done
done:
  ret ptr %node
}
define ptr @tgt_sooner() {
  %node = call ptr @malloc(i64 2)
  %failed = icmp eq ptr %node, null
  br i1 %failed, label %done, label %fill
fill:
  store i16 7, ptr %node
  call void @unlock() nounwind willreturn
  br label %done
done:
  ret ptr %node
}

; expect: refuted
define i16 @src_load_is_no_longer_atomic() {
  %x = load atomic i16, ptr @count unordered, align 2
  ret i16 %x
}
define i16 @tgt_load_is_no_longer_atomic() {
  %x = load i16, ptr @count, align 2
  ret i16 %x
}

; expect: refuted (memory)
define void @src_store_is_split(ptr %p) {
  store atomic i16 0, ptr %p unordered, align 2
  ret void
}
define void @tgt_store_is_split(ptr %p) {
  %next = getelementptr i8, ptr %p, i64 1
  store atomic i8 0, ptr %p unordered, align 2
  store atomic i8 0, ptr %next unordered, align 1
  ret void
}

; Two loads may see two writes.
; expect: refuted (value)
define i16 @src_load_is_repeated() {
  %x = load atomic i16, ptr @count unordered, align 2, !noundef !{}
  ret i16 0
}
define i16 @tgt_load_is_repeated() {
  %x = load atomic i16, ptr @count unordered, align 2, !noundef !{}
  %y = load atomic i16, ptr @count unordered, align 2
  %frozen = freeze i16 %y
  %difference = xor i16 %x, %frozen
  ret i16 %difference
}

; expect: proved
define void @src_loads_are_merged() {
  %x = load atomic i16, ptr @count unordered, align 2
  %y = load atomic i16, ptr @count unordered, align 2
  call void @pair(i16 %x, i16 %y)
  ret void
}
define void @tgt_loads_are_merged() {
  %x = load atomic i16, ptr @count unordered, align 2
  call void @pair(i16 %x, i16 %x)
  ret void
}

; The store may be what stops the program.
; expect: refuted (ub)
define i8 @src_above_a_volatile_store(ptr %port, ptr %p) {
  store volatile i8 0, ptr %port
  call void @llvm.assume(i1 false)
  ret i8 0
}
define i8 @tgt_above_a_volatile_store(ptr %port, ptr %p) {
  unreachable
}
declare void @llvm.assume(i1)

; LLVM's passes do this.
; expect: unknown (the value of a volatile load)
define i8 @src_volatile_is_forwarded(ptr %p) {
  %first = load volatile i8, ptr %p
  %second = load i8, ptr %p
  ret i8 %second
}
define i8 @tgt_volatile_is_forwarded(ptr %p) {
  %first = load volatile i8, ptr %p
  ret i8 %first
}

; expect: unknown (the value of an invariant load)
define i8 @src_invariant_is_forwarded(ptr %p) {
  %first = load i8, ptr %p, !invariant.load !{}
  call void @unlock()
  %second = load i8, ptr %p
  ret i8 %second
}
define i8 @tgt_invariant_is_forwarded(ptr %p) {
  %first = load i8, ptr %p, !invariant.load !{}
  call void @unlock()
  ret i8 %first
}

; Only the first byte is known not to change.
; expect: refuted (ub)
define i8 @src_invariant_is_widened(ptr dereferenceable(2) %p) {
  %x = load i8, ptr %p, !invariant.load !{}
  ret i8 %x
}
define i8 @tgt_invariant_is_widened(ptr dereferenceable(2) %p) {
  %both = load <2 x i8>, ptr %p, align 1, !invariant.load !{}
  %x = extractelement <2 x i8> %both, i32 0
  ret i8 %x
}

; Another thread may load the 9.
; expect: unknown (a value that before does not store)
define void @src_unordered_passing_value(ptr %p) {
  store atomic i8 3, ptr %p unordered, align 1
  ret void
}
define void @tgt_unordered_passing_value(ptr %p) {
  store atomic i8 9, ptr %p unordered, align 1
  store atomic i8 3, ptr %p unordered, align 1
  ret void
}

; expect: proved
define void @src_unordered_overwritten(ptr %p) {
  store atomic i8 9, ptr %p unordered, align 1
  store atomic i8 3, ptr %p unordered, align 1
  ret void
}
define void @tgt_unordered_overwritten(ptr %p) {
  store atomic i8 3, ptr %p unordered, align 1
  ret void
}
