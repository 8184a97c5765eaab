//! Reads a table into its rows' text, with the `for` loops unrolled and the variables replaced.

use super::inputs::Effort;
use regex_lite::{Captures, Regex};
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

#[derive(Clone)]
pub struct Line {
    pub place: String,
    pub text: String,
}

type Variables = Vec<(String, String)>;

pub fn folder() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("cases/oracles")
}

/// Of all the tables in this folder of `cases/oracles/`.
pub fn lines(name: &str, effort: Effort) -> Vec<Line> {
    let files = std::fs::read_dir(folder().join(name)).unwrap().map(|entry| entry.unwrap().file_name());
    let mut tables: Vec<_> = files.map(|file| format!("{name}/{}", file.display())).collect();
    tables.sort();
    tables.iter().flat_map(|table| unroll(&written(table), Variables::new(), effort)).collect()
}

fn written(name: &str) -> Vec<Line> {
    let text = std::fs::read_to_string(folder().join(name)).unwrap();
    let mut written: Vec<Line> = Vec::new();
    for (at, text) in text.lines().enumerate().filter(|(_, it)| !it.is_empty() && !it.trim_start().starts_with(';')) {
        match written.last_mut() {
            Some(last) if last.text.ends_with('\\') => last.text.replace_range(last.text.len() - 1.., text.trim()),
            _ => written.push(Line { place: format!("cases/oracles/{name}:{}", at + 1), text: text.into() }),
        }
    }
    written
}

/// Replaces each `$NAME` or `${NAME}` that `value` knows.
pub fn substitute(text: &str, value: impl Fn(&str) -> Option<String>) -> String {
    static VARIABLE: LazyLock<Regex> = LazyLock::new(|| Regex::new(r"\$(?:\{(\w+)\}|([A-Za-z0-9]+|\*))").unwrap());
    let name = |found: &Captures| value(found.get(1).or(found.get(2))?.as_str());
    VARIABLE.replace_all(text, |found: &Captures| name(found).unwrap_or_else(|| found[0].into())).into()
}

fn unroll(mut lines: &[Line], mut variables: Variables, effort: Effort) -> Vec<Line> {
    let indentation = |line: &Line| line.text.len() - line.text.trim_start().len();
    let mut rows = Vec::new();
    while let Some((line, rest)) = lines.split_first() {
        let (body, after) = rest.split_at(rest.iter().take_while(|it| indentation(it) > indentation(line)).count());
        let text = substitute(line.text.trim(), |name| Some(variables.iter().rfind(|it| it.0 == name)?.1.clone()));
        if let Some(loops) = text.strip_prefix("for ") {
            let settings = loops.split("; ").fold(vec![variables.clone()], |outers, head| {
                let nest =
                    |outer: Variables| turns(head, effort).into_iter().map(move |own| [&outer, &own[..]].concat());
                outers.into_iter().flat_map(nest).collect()
            });
            rows.extend(settings.into_iter().flat_map(|setting| unroll(body, setting, effort)));
        } else {
            assert!(body.is_empty(), "{}: only `for` has lines under it", line.place);
            match text.strip_prefix("let ").and_then(|rest| rest.split_once(" = ")) {
                Some((name, value)) => variables.push((name.into(), value.into())),
                None => rows.push(Line { place: line.place.clone(), text }),
            }
        }
        lines = after;
    }
    rows
}

/// What `NAME,NAME in VALUE,VALUE ...` binds on each turn. Names past the values of a turn get the last of them.
fn turns(head: &str, effort: Effort) -> Vec<Variables> {
    let (names, words) = head.split_once(" in ").unwrap_or_else(|| panic!("`for {head}` lacks `in`"));
    let words = words.split(' ').flat_map(|word| match word.split_once("..") {
        Some((low, high)) if let (Ok(low), Ok(high)) = (low.parse(), high.parse()) => {
            effort.numbers(low..=high).iter().map(u32::to_string).collect()
        }
        _ => vec![word.to_string()],
    });
    let bind = |word: String| {
        let values = word.split(',').chain(word.rsplit(',').take(1).cycle());
        names.split(',').zip(values).map(|(name, value)| (name.into(), value.replace('+', " "))).collect()
    };
    words.map(bind).collect()
}
