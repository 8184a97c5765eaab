//! Reads the comments of the files under `cases/`.

use std::path::{Path, PathBuf};

#[derive(Debug)]
pub struct Expectation<'a> {
    pub function: &'a str,
    pub verdict: &'a str,
    pub detail: Option<&'a str>,
}

pub fn case_files(folder: &str) -> Vec<PathBuf> {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("cases").join(folder);
    let paths = walkdir::WalkDir::new(root).sort_by_file_name().into_iter().map(|entry| entry.unwrap().into_path());
    paths
        .filter(|path| {
            path.extension().is_some_and(|ending| ["ll", "graph", "gimple", "dag"].iter().any(|ours| ending == *ours))
        })
        .collect()
}

pub fn arguments(text: &str) -> Vec<&str> {
    text.lines().filter_map(|line| line.strip_prefix("; arguments: ")).flat_map(str::split_whitespace).collect()
}

/// Each `; expect: VERDICT (DETAIL)` is about the next function or rule.
pub fn expectations(text: &str) -> Vec<Expectation<'_>> {
    let sections = text.split("; expect: ").skip(1).map(|section| {
        let comment = section.lines().next().unwrap();
        let (verdict, detail) = comment.split_once(" (").map_or((comment, None), |(a, b)| (a, b.strip_suffix(')')));
        let name = section.lines().find_map(|line| match line.strip_prefix("rule ") {
            None if line.contains(" selection DAG: ") => Some(line.split_once('\'')?.1),
            None if line.starts_with("define ") => Some(line.split_once('@')?.1),
            None if !line.starts_with(';') => line.find(" src_").map(|at| &line[at + 1..]),
            rule => rule,
        });
        Expectation { function: name.unwrap().split(['(', ' ', ':']).next().unwrap(), verdict, detail }
    });
    sections.collect()
}
