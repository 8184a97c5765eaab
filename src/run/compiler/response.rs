//! Puts the words of a response file in place of `@FILE`, by each compiler's own rules.

use super::kind::Kind;
use super::launchers::Launch;
use std::ffi::{OsStr, OsString};
use std::os::unix::ffi::{OsStrExt, OsStringExt};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Quoting {
    /// Either kind of quote groups, and a backslash escapes anything, also within quotes.
    Gcc,
    /// The same, but there are no empty words.
    Llvm,
    /// Double quotes group, and a backslash is itself unless a run of them ends in a quote.
    Windows,
    /// rustc's: each line is a word, and files do not nest.
    Lines,
}

impl Quoting {
    pub fn of(kind: Kind, launch: &Launch) -> Self {
        let has = |option: &str| launch.arguments.iter().any(|word| word == option);
        let is_cl = launch.program.file_name().is_some_and(|name| name.to_string_lossy().contains("clang-cl"))
            || has("--driver-mode=cl");
        match kind {
            Kind::Gcc => Self::Gcc,
            Kind::Rustc => Self::Lines,
            Kind::Clang if has("--rsp-quoting=windows") || is_cl && !has("--rsp-quoting=posix") => Self::Windows,
            Kind::Clang | Kind::Opt | Kind::Llc => Self::Llvm,
        }
    }

    /// A file that `read` cannot give, or that includes itself, stays as it is: the compiler says what is wrong.
    pub fn expand(self, words: Vec<OsString>, read: &mut impl FnMut(&OsStr) -> Option<Vec<u8>>) -> Vec<OsString> {
        // Each word comes with the number of files that it is within.
        let mut pending: Vec<_> = words.into_iter().rev().map(|word| (word, 0)).collect();
        let (mut expanded, mut open) = (Vec::new(), Vec::new());
        while let Some((word, depth)) = pending.pop() {
            open.truncate(depth);
            let may_open = !open.contains(&word) && (depth == 0 || self != Self::Lines);
            let file = word.as_bytes().strip_prefix(b"@").filter(|_| may_open);
            let Some(text) = file.and_then(|file| read(OsStr::from_bytes(file))) else {
                expanded.push(word);
                continue;
            };
            pending.extend(self.split(&text).into_iter().rev().map(|inner| (OsString::from_vec(inner), depth + 1)));
            open.push(word);
        }
        expanded
    }

    fn split(self, text: &[u8]) -> Vec<Vec<u8>> {
        match self {
            Self::Gcc => split_gnu(text),
            Self::Llvm => split_gnu(&as_utf8(text)).into_iter().filter(|word| !word.is_empty()).collect(),
            Self::Windows => split_windows(&as_utf8(text)),
            Self::Lines => String::from_utf8_lossy(text).lines().map(Into::into).collect(),
        }
    }
}

/// LLVM goes by a byte order mark.
fn as_utf8(text: &[u8]) -> Vec<u8> {
    let decode = |units: &[u8], unit: fn([u8; 2]) -> u16| {
        String::from_utf16_lossy(&Vec::from_iter(units.as_chunks().0.iter().copied().map(unit))).into_bytes()
    };
    match text {
        [0xff, 0xfe, units @ ..] => decode(units, u16::from_le_bytes),
        [0xfe, 0xff, units @ ..] => decode(units, u16::from_be_bytes),
        [0xef, 0xbb, 0xbf, rest @ ..] | rest => rest.into(),
    }
}

fn split_gnu(text: &[u8]) -> Vec<Vec<u8>> {
    let (mut words, mut word, mut quote) = (Vec::new(), None::<Vec<u8>>, None);
    let mut bytes = text.iter().copied();
    while let Some(byte) = bytes.next() {
        match byte {
            b'\\' => word.get_or_insert_default().extend(bytes.next()),
            _ if quote == Some(byte) => quote = None,
            b'"' | b'\'' if quote.is_none() => (quote, word) = (Some(byte), Some(word.unwrap_or_default())),
            _ if quote.is_none() && byte.is_ascii_whitespace() => words.extend(word.take()),
            _ => word.get_or_insert_default().push(byte),
        }
    }
    words.extend(word);
    words
}

fn split_windows(mut text: &[u8]) -> Vec<Vec<u8>> {
    let (mut words, mut word, mut is_quoted) = (Vec::new(), None::<Vec<u8>>, false);
    while let [first, rest @ ..] = text {
        if first.is_ascii_whitespace() && !is_quoted {
            words.extend(word.take());
            text = rest;
            continue;
        }
        let backslashes = text.iter().take_while(|&&byte| byte == b'\\').count();
        let (kept, used): (&[u8], _) = match &text[backslashes..] {
            [b'"', ..] if backslashes > 1 => (&text[..backslashes / 2], backslashes / 2 * 2),
            [b'"', ..] if backslashes == 1 => (b"\"", 2),
            [b'"', b'"', ..] if is_quoted => (b"\"", 2),
            [b'"', ..] => {
                is_quoted = !is_quoted;
                (b"", 1)
            }
            _ => (&text[..backslashes.max(1)], backslashes.max(1)),
        };
        word.get_or_insert_default().extend(kept);
        text = &text[used..];
    }
    words.extend(word);
    words
}
