//! The tokens of LLVM's text form, and the spelling of its names and strings.

use logos::Logos;
use std::borrow::Cow;

#[derive(Logos, Clone, Copy, Debug, PartialEq, Eq)]
#[logos(skip r"[ \t\r\n\f\u{feff}]+")]
#[logos(skip(r";[^\r\n]*", allow_greedy = true))]
#[logos(skip r"/\*([^*]|\*+[^*/])*\*+/")]
#[logos(subpattern name = r#"[-a-zA-Z$._][-a-zA-Z$._0-9]*|[0-9]+|"[^"]*""#)]
pub enum Token {
    #[regex(r"%(?&name)")]
    Local,
    #[regex(r"@(?&name)")]
    Global,
    #[regex(r"\$(?&name)")]
    Comdat,
    #[regex(r"![-a-zA-Z$._\\][-a-zA-Z$._0-9\\]*")]
    MetadataName,
    #[regex(r"![0-9]+")]
    MetadataId,
    #[regex(r"#[0-9]+")]
    Group,
    #[regex(r"#dbg_[a-z_]+")]
    DebugRecord,
    #[regex(r"\^[0-9]+")]
    SummaryId,
    #[regex(r#"([-a-zA-Z$._0-9]+|"[^"]*"):"#)]
    Label,
    #[regex(r"[a-zA-Z_][a-zA-Z_0-9]*")]
    Word,
    #[regex(r"-?[0-9]+")]
    #[regex(r"[us]0x[0-9a-fA-F]+", priority = 20)]
    Integer,
    #[regex(r"[-+]?[0-9]+\.[0-9]*([eE][-+]?[0-9]+)?")]
    #[regex(r"0x[KLMHR]?[0-9a-fA-F]+")]
    Float,
    #[regex(r#""[^"]*""#)]
    String,
    #[regex(r"[=,*\[\]{}()<>!|:]|\.\.\.")]
    Punctuation,
    /// A whole instruction that has been parsed before. The lexer never gives it.
    Shared,
}

/// A name without its sigil, the same however it was quoted or escaped.
pub type Name<'a> = Cow<'a, str>;

pub fn name(spelled: &str) -> Name<'_> {
    let Some(quoted) = spelled.strip_prefix('"').and_then(|rest| rest.strip_suffix('"')) else { return spelled.into() };
    let bytes = unescape(quoted);
    // Some keep their quotes, so that no two names meet: `%"0"` is not `%0`, and a stray byte is not its escape.
    match std::str::from_utf8(&bytes) {
        Ok(text) if !is_number(text) && !text.starts_with('"') => text.to_string().into(),
        _ => format!("\"{}\"", bytes.escape_ascii()).into(),
    }
}

pub fn is_number(name: &str) -> bool {
    name.bytes().all(|byte| byte.is_ascii_digit())
}

/// The bytes of a string, given without its quotes.
pub fn unescape(text: &str) -> Vec<u8> {
    let hex = |digit: &u8| char::from(*digit).to_digit(16);
    let mut bytes = Vec::with_capacity(text.len());
    let mut rest = text.as_bytes();
    loop {
        let (byte, length) = match rest {
            [] => return bytes,
            [b'\\', b'\\', ..] => (b'\\', 2),
            [b'\\', high, low, ..] if let Some((high, low)) = hex(high).zip(hex(low)) => ((high * 16 + low) as u8, 3),
            [byte, ..] => (*byte, 1),
        };
        bytes.push(byte);
        rest = &rest[length..];
    }
}
