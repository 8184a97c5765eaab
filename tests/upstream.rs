//! Refutations that one known defect of LLVM alone explains.

use crate::support;

/// The result for a copy of two bytes that becomes a load and a store of `stored`.
fn copy_as_integer(stored: &str) -> serde_json::Value {
    let text = format!(
        "declare void @llvm.memcpy.p0.p0.i64(ptr, ptr, i64, i1)
define void @src(ptr %to, ptr %from) {{
  call void @llvm.memcpy.p0.p0.i64(ptr %to, ptr %from, i64 2, i1 false)
  ret void
}}
define void @tgt(ptr %to, ptr %from) {{
  %both = load i16, ptr %from, align 1
  %other = add i16 %both, 1
  store i16 {stored}, ptr %to, align 1
  ret void
}}
"
    );
    let file = tempfile::Builder::new().suffix(".ll").tempfile().unwrap();
    std::fs::write(&file, text).unwrap();
    support::json(&["--timeout", "120", file.path().to_str().unwrap()])["results"][0].clone()
}

#[test]
fn a_copy_that_becomes_an_integer_is_refuted_with_its_report() {
    let result = copy_as_integer("%both");
    assert_eq!(result["verdict"], "refuted");
    assert_eq!(result["upstream"], "https://github.com/llvm/llvm-project/issues/176685");
    assert!(result["counterexample"]["blame"]["cause"].is_string());
}

#[test]
fn another_fault_beside_it_gets_no_report() {
    let result = copy_as_integer("%other");
    assert_eq!(result["verdict"], "refuted");
    assert!(result["upstream"].is_null());
}
