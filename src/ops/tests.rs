//! Holds the library to what `cases/README.md` promises.

#[path = "../../tests/support/nodes.rs"]
mod nodes;
#[path = "../../tests/support/objects.rs"]
mod objects;

use super::{Helper, Library};
use crate::graph::Op;
use crate::read::{self, BadInput, Options, Program};
use crate::source::Source;
use std::collections::BTreeSet;
use std::path::Path;

/// The operations on either side of the pairs that are expected to get `verdict`. `tests/cases.rs` checks that they do.
fn operations_in_pairs(verdict: &str) -> BTreeSet<String> {
    let mut names = BTreeSet::new();
    let cases = Path::new(env!("CARGO_MANIFEST_DIR")).join("cases");
    let entries =
        ["llvm", "graph", "gimple", "dag"].into_iter().flat_map(|folder| walkdir::WalkDir::new(cases.join(folder)));
    let paths = entries.map(|entry| entry.unwrap().into_path());
    let files = paths.filter(|path| path.extension().is_some_and(|ending| ending != "nodes"));
    let files = files.map(|path| (path.display().to_string(), std::fs::read_to_string(&path).unwrap()));
    let rows = nodes::rows().into_iter().flat_map(|row| {
        row.steps.into_iter().map(move |(log, verdict)| (row.place.clone(), format!("; expect: {verdict}\n{log}")))
    });
    for (path, text) in files.chain(rows) {
        let release = text.split_once("--llvm-version ").and_then(|(_, rest)| rest.split_whitespace().next());
        let mut options =
            Options { llvm_release: release.map(|release| release.parse().unwrap()), ..Options::default() };
        if let Some(object) = objects::object_of_case(&text) {
            options.gcc = Program::from_object(&std::fs::read(object).unwrap()).unwrap();
        }
        let source = Source::new(&path, text.clone()).into();
        let pairs = read::within(&source, &options).unwrap_or_else(|BadInput(message)| panic!("{message}")).pairs;
        let expectations: Vec<_> = text.lines().filter_map(|line| line.strip_prefix("; expect: ")).collect();
        assert_eq!(pairs.len(), expectations.len(), "{path:?}: every pair needs one `; expect:` comment");
        let expanded = crate::builder::EXPANDED.take();
        let starts: Vec<_> = text.match_indices("; expect: ").map(|(at, _)| at).collect();
        for (index, (pair, expected)) in pairs.iter().zip(expectations).enumerate() {
            // These proofs hold whatever the operations mean.
            if !expected.starts_with(verdict) || expected.ends_with("(vacuous)") || expected.ends_with("(identical)") {
                continue;
            }
            let own_text = starts[index]..starts.get(index + 1).copied().unwrap_or(text.len());
            let composites = expanded.iter().filter(|(_, span)| own_text.contains(&span.range().start));
            names.extend(composites.map(|&(name, _)| name.into()));
            names.extend(pair.content.graphs().iter().flat_map(|graph| &graph.nodes).filter_map(
                |node| match &node.op {
                    Op::Encoded(operation) => Some(operation.name.clone()),
                    _ => None,
                },
            ));
        }
    }
    names
}

fn assert_all_appear(verdict: &str) {
    let used = operations_in_pairs(verdict);
    let names = Library::get().operations().map(|definition| definition.name);
    let missing: BTreeSet<_> = names.filter(|&name| !used.contains(name)).collect();
    assert!(missing.is_empty(), "no {verdict} pair under cases/ has {missing:?}");
}

#[test]
fn every_operation_is_in_a_proved_pair() {
    assert_all_appear("proved");
}

#[test]
fn every_operation_is_in_a_refuted_pair() {
    assert_all_appear("refuted");
}

#[test]
fn every_helper_parses() {
    for entry in Library::get().helpers.values() {
        entry.get(Helper::parse);
    }
}
