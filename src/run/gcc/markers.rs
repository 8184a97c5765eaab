//! Makes assembly fit for the assembler when its `asm` statements hold other text, such as `->SIZE 4` for a script.

use regex_lite::{Captures, Regex};

/// Turns the text of each `asm` statement into data, where it is still compared.
pub fn as_data(assembly: &str) -> String {
    // GCC puts a line marker before and after each, behind the target's sign for a comment.
    let statement = Regex::new(r#"(?m)^\S+ \d+ ".*" 1\n((?s:.*?))^\S+ 0 "" 2$"#).expect("it is valid");
    // `-fverbose-asm` adds the operands' names, whose numbers debugging information changes.
    let comment = Regex::new(r"\t(#|//|@).*").expect("it is valid");
    let data = |found: &Captures| {
        let bytes: Vec<_> = comment.replace_all(&found[1], "").bytes().map(|byte| byte.to_string()).collect();
        format!(".pushsection .asm_statements,\"a\"\n.byte {}\n.popsection", bytes.join(","))
    };
    statement.replace_all(assembly, data).into()
}
