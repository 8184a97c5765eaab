; What a header says beyond the behaviour of the body.

declare void @mine()
declare void @yours()

; Hints come and go, and a stack protector may be made stronger.
; expect: proved
define i8 @src_hints(i8 %x) noinline optsize ssp {
  ret i8 %x
}
define i8 @tgt_hints(i8 %x) cold sspstrong {
  ret i8 %x
}

; expect: unknown (drops `sspstrong`)
define i8 @src_weaker_protector(i8 %x) sspstrong {
  ret i8 %x
}
define i8 @tgt_weaker_protector(i8 %x) ssp {
  ret i8 %x
}

; The function would return as an ordinary one does.
; expect: refuted (interrupt)
define i8 @src_handler(i8 %x) "interrupt"="machine" {
  ret i8 %x
}
define i8 @tgt_handler(i8 %x) {
  ret i8 %x
}

; expect: refuted (prologue)
define i8 @src_prologue(i8 %x) prologue i8 144 {
  ret i8 %x
}
define i8 @tgt_prologue(i8 %x) prologue i8 204 {
  ret i8 %x
}

; expect: unknown (gc("erlang"))
define i8 @src_collector(i8 %x) gc "erlang" {
  ret i8 %x
}
define i8 @tgt_collector(i8 %x) gc "ocaml" {
  ret i8 %x
}

; It decides what a clause catches.
; expect: refuted (personality)
define void @src_personality() personality ptr @mine {
  invoke void @yours() to label %done unwind label %pad
pad:
  %e = landingpad { ptr, i32 } catch ptr null
  ret void
done:
  ret void
}
define void @tgt_personality() personality ptr @yours {
  invoke void @yours() to label %done unwind label %pad
pad:
  %e = landingpad { ptr, i32 } catch ptr null
  ret void
done:
  ret void
}

; A string is the same however it is escaped.
; expect: proved
define i8 @src_escapes(i8 %x) "key"="A" {
  ret i8 %x
}
define i8 @tgt_escapes(i8 %x) "key"="\41" {
  ret i8 %x
}

; A later pass could turn the body into a call of the function itself.
; expect: unknown (no-builtins)
define i8 @src_freestanding(i8 %x) "no-builtins" {
  ret i8 %x
}
define i8 @tgt_freestanding(i8 %x) {
  ret i8 %x
}

; With AVX the vector is in one register, and without it in two.
; expect: refuted (256 bits)
define <8 x i32> @src_wide_vector(<8 x i32> %x) "target-features"="+avx2" {
  ret <8 x i32> %x
}
define <8 x i32> @tgt_wide_vector(<8 x i32> %x) "target-features"="+sse2" {
  ret <8 x i32> %x
}

; expect: unknown (target-features)
define <4 x i32> @src_narrow_vector(<4 x i32> %x) "target-features"="+avx2" {
  ret <4 x i32> %x
}
define <4 x i32> @tgt_narrow_vector(<4 x i32> %x) "target-features"="+sse2" {
  ret <4 x i32> %x
}

; It decides whether 512 bits go in one register.
; expect: unknown (min-legal-vector-width)
define <8 x i64> @src_legal_width(<8 x i64> %x) "min-legal-vector-width"="512" {
  ret <8 x i64> %x
}
define <8 x i64> @tgt_legal_width(<8 x i64> %x) "min-legal-vector-width"="0" {
  ret <8 x i64> %x
}

; One comes in float registers, and the other in integer ones.
; expect: refuted (ppc_fp128)
define void @src_same_bits(ppc_fp128 %x) {
  ret void
}
define void @tgt_same_bits(i128 %x) {
  ret void
}

; Callers still extend the argument.
; expect: unknown (pass a value differently)
define i8 @src_unused_extension(i8 zeroext %x) {
  ret i8 %x
}
define i8 @tgt_unused_extension(i8 %x) {
  ret i8 %x
}

; The place for a result is aligned as its type is.
; expect: proved
define void @src_result_place(ptr sret(i32) %out) {
  store i32 0, ptr %out, align 2
  ret void
}
define void @tgt_result_place(ptr sret(i32) %out) {
  store i32 0, ptr %out, align 4
  ret void
}

; expect: refuted (ub)
define void @src_result_place_overaligned(ptr sret(i32) %out) {
  store i32 0, ptr %out, align 2
  ret void
}
define void @tgt_result_place_overaligned(ptr sret(i32) %out) {
  store i32 0, ptr %out, align 8
  ret void
}
