declare <2 x i8> @llvm.masked.load.v2i8.p0(ptr, <2 x i1>, <2 x i8>)
declare void @llvm.masked.store.v2i8.p0(<2 x i8>, ptr, <2 x i1>)
declare <2 x i8> @llvm.masked.gather.v2i8.v2p0(<2 x ptr>, <2 x i1>, <2 x i8>)
declare void @llvm.masked.scatter.v2i8.v2p0(<2 x i8>, <2 x ptr>, <2 x i1>)

; With every lane on, it is a plain load.
; expect: proved
define <2 x i8> @src_load_all(ptr %p) {
  %v = call <2 x i8> @llvm.masked.load.v2i8.p0(ptr align 1 %p, <2 x i1> splat (i1 true), <2 x i8> poison)
  ret <2 x i8> %v
}
define <2 x i8> @tgt_load_all(ptr %p) {
  %v = load <2 x i8>, ptr %p, align 1
  ret <2 x i8> %v
}

; The lane that is off may lie outside the object.
; expect: refuted (ub)
define <2 x i8> @src_load_some(ptr %p) {
  %v = call <2 x i8> @llvm.masked.load.v2i8.p0(ptr align 1 %p, <2 x i1> <i1 true, i1 false>, <2 x i8> poison)
  ret <2 x i8> %v
}
define <2 x i8> @tgt_load_some(ptr %p) {
  %v = load <2 x i8>, ptr %p, align 1
  ret <2 x i8> %v
}

; Only lane 0 is written.
; expect: proved
define void @src_store_one(ptr %p) {
  call void @llvm.masked.store.v2i8.p0(<2 x i8> <i8 1, i8 2>, ptr align 1 %p, <2 x i1> <i1 true, i1 false>)
  ret void
}
define void @tgt_store_one(ptr %p) {
  store i8 1, ptr %p
  ret void
}

; The second byte must be left alone.
; expect: refuted
define void @src_store_both(ptr %p) {
  call void @llvm.masked.store.v2i8.p0(<2 x i8> <i8 1, i8 2>, ptr align 1 %p, <2 x i1> <i1 true, i1 false>)
  ret void
}
define void @tgt_store_both(ptr %p) {
  store <2 x i8> <i8 1, i8 2>, ptr %p, align 1
  ret void
}

; With no lane on, it gives the last operand.
; expect: proved
define <2 x i8> @src_gather_none(<2 x ptr> %p, <2 x i8> %x) {
  %v = call <2 x i8> @llvm.masked.gather.v2i8.v2p0(<2 x ptr> align 1 %p, <2 x i1> zeroinitializer, <2 x i8> %x)
  ret <2 x i8> %v
}
define <2 x i8> @tgt_gather_none(<2 x ptr> %p, <2 x i8> %x) {
  ret <2 x i8> %x
}

; Lane 1 was off.
; expect: refuted
define <2 x i8> @src_gather_more(<2 x ptr> %p, <2 x i8> %x) {
  %v = call <2 x i8> @llvm.masked.gather.v2i8.v2p0(<2 x ptr> align 1 %p, <2 x i1> zeroinitializer, <2 x i8> %x)
  ret <2 x i8> %v
}
define <2 x i8> @tgt_gather_more(<2 x ptr> %p, <2 x i8> %x) {
  %v = call <2 x i8> @llvm.masked.gather.v2i8.v2p0(<2 x ptr> align 1 %p, <2 x i1> <i1 false, i1 true>, <2 x i8> %x)
  ret <2 x i8> %v
}

; Lanes are written from first to last.
; expect: proved
define void @src_scatter_in_order(<2 x ptr> %p) {
  call void @llvm.masked.scatter.v2i8.v2p0(<2 x i8> <i8 1, i8 2>, <2 x ptr> align 1 %p, <2 x i1> splat (i1 true))
  ret void
}
define void @tgt_scatter_in_order(<2 x ptr> %p) {
  %a = extractelement <2 x ptr> %p, i32 0
  %b = extractelement <2 x ptr> %p, i32 1
  store i8 1, ptr %a
  store i8 2, ptr %b
  ret void
}

; The order shows when the pointers are equal.
; expect: refuted (memory)
define void @src_scatter_backwards(<2 x ptr> %p) {
  call void @llvm.masked.scatter.v2i8.v2p0(<2 x i8> <i8 1, i8 2>, <2 x ptr> align 1 %p, <2 x i1> splat (i1 true))
  ret void
}
define void @tgt_scatter_backwards(<2 x ptr> %p) {
  %a = extractelement <2 x ptr> %p, i32 0
  %b = extractelement <2 x ptr> %p, i32 1
  store i8 2, ptr %b
  store i8 1, ptr %a
  ret void
}
