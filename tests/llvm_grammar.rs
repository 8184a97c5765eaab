//! All of LLVM's grammar parses, whether or not it is encoded.

use crate::support::{SHIFT_ONE, Scratch, TIMES_TWO, UNSUPPORTED, function, pair};

/// Puts `text` before a pair that does not use it, so that only the parser sees it.
#[track_caller]
fn assert_parses(text: &str) {
    let run = Scratch::with(&[("f.ll", &format!("{text}\n{}", pair("", TIMES_TWO, SHIFT_ONE)))]).check(&["f.ll"]);
    assert_eq!(run.status, 0, "{}", run.stderr);
}

#[test]
fn globals_parse() {
    assert_parses(
        r#"source_filename = "a;b.c"
module asm ".text"
$once = comdat any
@once = linkonce_odr hidden unnamed_addr constant [2 x i8] c"\FF\00", section "s", comdat, align 1, !note !0
@local = internal thread_local(initialexec) addrspace(2) global <{ i8, half }> <{ i8 u0xFF, half 0xH3C00 }>
@far = external dso_local global i8, code_model "large", no_sanitize_address #0
@wide = global { x86_fp80, double } { x86_fp80 0xK3FFF8000000000000000, double -1.5e+10 }
@0 = private global <2 x i8> splat (i8 1)
@"" = global ptr getelementptr inbounds nuw inrange(0, 1) (i8, ptr @far, i64 1)
@"" = global i64 sub (i64 ptrtoint (ptr @1 to i64), i64 ptrtoaddr (ptr @2 to i64))
@signed = global ptr ptrauth (ptr @far, i32 0)
@other = weak alias i8, ptr @far
@picked = ifunc void (), ptr @pick
declare ptr @pick()
attributes #0 = { "key"="value" }
!0 = !{}
uselistorder ptr @far, { 2, 0, 1 }
^0 = module: (path: "a.o", hash: (0, 0, 0, 0, 0))
^1 = blockcount: 3"#,
    );
}

#[test]
fn typed_pointers_and_old_constant_expressions_parse() {
    assert_parses(
        r#"%list = type { %list*, i8 (i8*, ...)*, i32 addrspace(3)** }
%hidden = type opaque
@t = global [2 x i8] zeroinitializer
@p = global i8* getelementptr ([2 x i8], [2 x i8]* @t, i32 0, inrange i32 1)
@c = global i8 select (i1 icmp eq (i8** @p, i8** null), i8 extractvalue ({ i8 } { i8 1 }, 0), i8 2)
@a = alias i16, bitcast ([2 x i8]* @t to i16*)
define void ()* @f(%list* byval(%list) align 8 %l) {
  %n = call i8 (i8*, ...) bitcast (void ()* (%list*)* @f to i8 (i8*, ...)*)(i8* null)
  ret void ()* null
}"#,
    );
}

#[test]
fn attributes_parse() {
    assert_parses(
        r#"declare !note !0 cc 10 range(i8 -1, 5) i8 @a(ptr captures(address, ret: provenance) initializes((0, 4), (8, 9)))
declare nofpclass(nan inf) float @b(ptr sret({ i8 }) dereferenceable(4), target("t", i8, 1)) memory(argmem: read)
define void @c(<vscale x 2 x i1>) addrspace(1) vscale_range(1,4) #0 section "s" align 2 gc "g" prefix i8 1 !note !0 {
  ret void
}
attributes #0 = { alignstack=8 uwtable(sync) allockind("alloc,zeroed") "bare" from_a_later_release }
!0 = !{}"#,
    );
}

#[test]
fn memory_instructions_parse() {
    assert_parses(
        r#"define void @f(ptr %p, ...) {
  %a = alloca inalloca i8, i32 2, align 4, addrspace(5)
  %q = getelementptr nusw nuw { i8, i8 }, ptr %p, i64 0, i32 1
  %v = load atomic volatile i8, ptr %q syncscope("agent") acquire, align 1, !noundef !{}
  store atomic i8 %v, ptr %p unordered, align 1
  %c = cmpxchg weak ptr %p, i8 0, i8 1 acq_rel monotonic
  %r = atomicrmw volatile add ptr %p, i8 1 seq_cst, align 1
  fence syncscope("singlethread") release
  %n = va_arg ptr %p, double
  %t = fcmp nnan true double %n, 0x7FF0000000000000
  call void asm sideeffect inteldialect "nop", "~{memory}"() [ "deopt"(i8 %v), "empty"() ]
  musttail call void (ptr, ...) @f(ptr %p, ...)
  ret void
}"#,
    );
}

#[test]
fn exceptions_and_computed_jumps_parse() {
    assert_parses(
        r#"declare void @g()
define void @itanium() personality ptr @g {
  invoke void @g() to label %jump unwind label %pad
jump:
  indirectbr ptr blockaddress(@itanium, %jump), [label %jump]
pad:
  %e = landingpad { ptr, i32 } cleanup catch ptr null filter [0 x ptr] zeroinitializer
  resume { ptr, i32 } %e
}
define void @windows() personality ptr @g {
  invoke void @g() to label %done unwind label %which
which:
  %s = catchswitch within none [label %handle] unwind label %clean
handle:
  %h = catchpad within %s [ptr null, i32 64]
  catchret from %h to label %done
clean:
  %c = cleanuppad within none []
  cleanupret from %c unwind to caller
done:
  ret void
}"#,
    );
}

#[test]
fn debug_information_makes_no_difference() {
    let before = "call void @llvm.dbg.value(metadata i8 %x, metadata !1, metadata !DIExpression()), !dbg !2
  %r = mul i8 %x, 2, !dbg !2\n  ret i8 %r";
    let after = "#dbg_value(!DIArgList(i8 %x), !1, !DIExpression(DW_OP_LLVM_arg, 0), !2)
  %r = shl i8 %x, 1 /* twice */\n  ret i8 %r, !dbg !2";
    let rest = r#"declare void @llvm.dbg.value(metadata, metadata, metadata)
!0 = distinct !DISubprogram(name: "f)", flags: DIFlagPrototyped | DIFlagArtificial)
!1 = !DILocalVariable(name: "x", scope: !0)
!2 = !DILocation(line: 1, scope: !0)"#;
    let run = Scratch::with(&[("f.ll", &(pair("", before, after) + rest))]).report(&["f.ll"]);
    assert_eq!(run.each("verdict"), ["proved"]);
}

#[test]
fn a_name_is_the_same_however_it_is_spelled() {
    for body in [
        r#"%"\72" = shl i8 %"x", 1 ret i8 %r"#,
        r#"shl i8 %x, 1 ret i8 %1"#,
        r#"%"" = shl i8 %x, 1 ret i8 %1"#,
        r#"%7 = add i8 %x, 0 shl i8 %7, 1 ret i8 %8"#,
        r#"%"+5" = add i8 %x, 0 shl i8 %x, 1 ret i8 %1"#,
        r#"%1 = add i8 %x, 0 %"1" = add i8 %x, 1 %"\221\22" = shl i8 %1, 1 ret i8 %"\221\22""#,
        r#"%"\FF" = shl i8 %x, 1 %"\\xff" = add i8 %x, 1 ret i8 %"\ff""#,
    ] {
        let run = Scratch::with(&[("f.ll", &pair("", TIMES_TWO, body))]).report(&["f.ll"]);
        assert_eq!(run.each("verdict"), ["proved"], "{body}");
    }
}

#[test]
fn what_is_not_encoded_is_unsupported_with_its_line_and_stops_nothing() {
    let before = function("f", TIMES_TWO) + &function("g", TIMES_TWO);
    let after = function("f", UNSUPPORTED) + &function("g", SHIFT_ONE);
    let run = Scratch::with(&[("a.ll", &before), ("b.ll", &after)]).report(&["a.ll", "b.ll"]);
    assert_eq!(run.each("verdict"), ["unsupported", "proved"]);
    run.assert_first_reason_has("`callbr`");
    run.assert_first_reason_has("(b.ll:2)");
}
