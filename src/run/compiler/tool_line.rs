//! The command line of `opt` or `llc`. An option's value may be the next word, so the tool is asked which take one.

use regex_lite::Regex;
use rustc_hash::FxHashMap;
use std::cell::LazyCell;
use std::ffi::{OsStr, OsString};
use std::ops::Range;

/// Options that only say what to write and where. They take a value.
const OUTPUT_OPTIONS: &[&str] =
    &["o", "filetype", "split-dwarf-output", "split-dwarf-file", "pass-remarks-output", "thin-link-bitcode-file"];
/// Common options that take no value, which spare a run of the tool to ask.
const SWITCHES: &[&str] = &["O0", "O1", "O2", "O3", "Os", "Oz", "S"];
/// With one of these the tool reads no module.
const ONLY_TELLING: &[&str] = &["version", "h", "help", "help-hidden", "help-list", "help-list-hidden", "print-passes"];

#[derive(Default)]
pub struct ToolLine {
    pub options: Vec<ToolOption>,
    /// Which word names the input, if one does.
    pub input: Option<usize>,
}

pub struct ToolOption {
    /// Without dashes.
    pub name: String,
    pub value: Option<OsString>,
    pub words: Range<usize>,
}

impl ToolLine {
    /// `help` gives the answer to `--help-hidden`, and `exists` says whether a word names a file.
    pub fn parse(words: &[OsString], help: impl FnOnce() -> String, exists: impl Fn(&OsStr) -> bool) -> Self {
        let known = LazyCell::new(|| options_in(&help()));
        let is_option = |word: &OsString| word.len() > 1 && word.as_encoded_bytes().starts_with(b"-");
        let (mut line, mut at) = (Self::default(), 0);
        while let Some(word) = words.get(at) {
            let start = at;
            at += 1;
            if word == "--" || !is_option(word) {
                line.input = Some(if word == "--" { at } else { start }).filter(|&input| input < words.len());
                at += usize::from(word == "--");
                continue;
            }
            let text = word.to_string_lossy();
            let text = text.trim_start_matches('-');
            let (name, mut value) = text.split_once('=').map_or((text, None), |(name, it)| (name, Some(it.into())));
            // An option that the help does not list is a plugin's, or has its value attached, as `-O2` has.
            let takes = |next: &OsString| {
                OUTPUT_OPTIONS.contains(&name)
                    || !is_option(next)
                        && !SWITCHES.contains(&name)
                        && known.get(name).copied().unwrap_or_else(|| next != "-" && !exists(next))
            };
            if let Some(next) = words.get(at).filter(|next| value.is_none() && takes(next)) {
                value = Some(next.clone());
                at += 1;
            }
            line.options.push(ToolOption { name: name.into(), value, words: start..at });
        }
        line
    }

    pub fn has(&self, name: &str) -> bool {
        self.options.iter().any(|option| option.name == name)
    }

    pub fn value(&self, name: &str) -> Option<&OsStr> {
        self.options.iter().rfind(|option| option.name == name)?.value.as_deref()
    }

    pub fn only_tells(&self) -> bool {
        ONLY_TELLING.iter().any(|name| self.has(name))
            || ["mcpu", "mattr"].iter().any(|name| self.value(name).is_some_and(|value| value == "help"))
    }

    /// Whether the word at this place only says what to write and where.
    pub fn is_about_output(&self, at: usize) -> bool {
        self.options.iter().any(|option| option.words.contains(&at) && OUTPUT_OPTIONS.contains(&&*option.name))
    }
}

/// Each option of the help, and whether it needs a value.
fn options_in(help: &str) -> FxHashMap<String, bool> {
    let pattern = Regex::new(r"^ +--?([\w.+-]+)([= ]<)?(?:.* - Alias for --?([\w-]+))?").expect("it is valid");
    let (mut options, mut aliases) = (FxHashMap::default(), Vec::new());
    for found in help.lines().filter_map(|line| pattern.captures(line)) {
        // One whose value may be left out is listed both ways.
        *options.entry(found[1].to_string()).or_insert(true) &= found.get(2).is_some();
        aliases.extend(found.get(3).map(|target| (found[1].to_string(), target.as_str())));
    }
    for (alias, target) in aliases {
        options.insert(alias, options.get(target) == Some(&true));
    }
    options
}
