//! Names come from the input. They must not drive a terminal or a CI runner, or start a line of their own.

/// One line of plain text.
///
/// GitHub's runner obeys a line of a log that holds `##[`, or whose first word starts with `::`.
pub fn printable(text: &str) -> String {
    let mut shown = String::with_capacity(text.len());
    for c in text.chars() {
        if c.is_control() || matches!(c, '\u{fffe}' | '\u{ffff}') {
            shown.extend(c.escape_default());
        } else {
            shown.push(c);
        }
    }
    if shown.trim_start().starts_with("::") {
        shown = shown.replacen("::", "\\::", 1);
    }
    shown.replace("##[", "##\\[")
}

/// The same for a message that keeps its lines.
pub fn printable_lines(text: &str) -> String {
    text.split('\n').map(|line| printable(&line.replace('\t', "    "))).collect::<Vec<_>>().join("\n")
}

/// JSON that means the same, and is safe in a log. `##[` can only be within a string.
pub fn printable_json(json: &str) -> String {
    json.replace("##[", "#\\u0023[")
}

/// At most `most` bytes. It ends in `...` if anything was cut off.
pub fn clipped(text: &str, most: usize) -> String {
    if text.len() <= most { text.into() } else { format!("{}...", &text[..text.floor_char_boundary(most - 3)]) }
}
