//! Keeps the imports of `src/` running one way. Tests inside `src/` may use anything.

use petgraph::graph::DiGraph;
use regex_lite::Regex;
use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

/// Each top-level module may use those beside it, which must be in earlier rows, and all that those may use.
const LAYERS: &[(&str, &str)] = &[
    ("bits", ""),
    ("float_format", ""),
    ("source", ""),
    ("cpu", ""),
    ("work", ""),
    ("demangle", ""),
    ("verdict", ""),
    ("sexp", "source"),
    ("stats", "cpu"),
    ("budget", "stats work"),
    ("libm", "bits float_format"),
    ("graph", "bits float_format source verdict"),
    ("ops", "graph sexp"),
    ("builder", "ops"),
    ("read", "builder demangle libm"),
    ("term", "bits float_format work"),
    ("solver", "budget term"),
    ("encode", "builder libm stats term"),
    ("decide", "encode solver"),
    ("simulation", "encode"),
    ("kernel", "decide simulation"),
    ("search", "kernel"),
    ("witness", "kernel"),
    ("check", "search witness"),
    ("report", "check demangle read"),
    ("reduce", "kernel read"),
    ("reproduce", "read witness"),
    ("run", "report"),
    ("api", "report"),
    ("cli", "reduce reproduce run"),
    ("fuzz", "encode read"),
    ("testing", "encode"),
];

/// A module, and a path that it names, both from the crate's root.
type Import = [Vec<String>; 2];

/// Those that start with `crate` or `super`, through one level of braces.
fn imports_of(module: &[String], text: &str) -> Vec<Import> {
    let lines = text.split("#[cfg(test)]\nmod tests {").next().unwrap().lines();
    let code: String = lines.flat_map(|line| [line.split("//").next().unwrap(), "\n"]).collect();
    let paths = Regex::new(r"\b(crate::|(?:super::)+)([\w:]*)(?:\{([^;]*)\};)?").unwrap();
    let mut imports = Vec::new();
    for found in paths.captures_iter(&code) {
        let depth = if &found[1] == "crate::" { 0 } else { module.len() - found[1].matches("super").count() };
        for last in found.get(3).map_or("", |list| list.as_str()).split(',') {
            let rest = format!("{}{}", &found[2], last.trim());
            let rest = rest.split([':', ' ']).filter(|part| !part.is_empty()).map(String::from);
            imports.push([module.to_vec(), module[..depth].iter().cloned().chain(rest).collect()]);
        }
    }
    imports
}

fn all_imports() -> Vec<Import> {
    let (root, mut imports) = (Path::new(env!("CARGO_MANIFEST_DIR")).join("src"), Vec::new());
    for path in walkdir::WalkDir::new(&root).into_iter().map(|entry| entry.unwrap().into_path()) {
        let Some(name) = path.strip_prefix(&root).unwrap().to_str().unwrap().strip_suffix(".rs") else { continue };
        let module: Vec<_> = name.split('/').filter(|&part| part != "mod").map(String::from).collect();
        if !module.iter().any(|part| part == "tests") && !["lib", "main"].contains(&name) {
            imports.extend(imports_of(&module, &std::fs::read_to_string(&path).unwrap()));
        }
    }
    imports
}

fn breaches(imports: &[Import]) -> BTreeSet<String> {
    let mut allowed = BTreeMap::<_, BTreeSet<_>>::new();
    for &(module, uses) in LAYERS {
        let below = |used| allowed.get(used).unwrap_or_else(|| panic!("`{used}` must have a row above `{module}`"));
        let all = uses.split_whitespace().flat_map(below).copied().chain([module]).collect();
        allowed.insert(module, all);
    }
    let breach = |[from, to]: &Import| {
        // A name that is no module's is one of the public items, which `api` defines.
        let used = to.first().map(|name| if name.starts_with(char::is_uppercase) { "api" } else { name })?;
        let is_allowed = allowed.get(&*from[0]).is_some_and(|all| all.contains(used));
        (!is_allowed).then(|| format!("{} uses {used}", from.join("::")))
    };
    imports.iter().filter_map(breach).collect()
}

/// The children of `parent` that use each other, directly or not.
fn cycles<'a>(imports: &'a [Import], parent: &[&str]) -> Vec<BTreeSet<&'a str>> {
    let child = |path: &'a Vec<String>| path.get(parent.len()).filter(|_| path[..parent.len()] == *parent);
    let (mut graph, mut nodes) = (DiGraph::<&str, ()>::new(), BTreeMap::new());
    for (from, to) in imports.iter().filter_map(|[from, to]| child(from).zip(child(to))) {
        let [from, to] = [from, to].map(|name| *nodes.entry(name).or_insert_with(|| graph.add_node(name)));
        graph.add_edge(from, to, ());
    }
    assert!(nodes.len() > 1, "{parent:?} has no children");
    let components = petgraph::algo::kosaraju_scc(&graph).into_iter().filter(|component| component.len() > 1);
    components.map(|component| component.into_iter().map(|node| graph[node]).collect()).collect()
}

#[test]
fn imports_run_one_way() {
    let imports = all_imports();
    assert_eq!(breaches(&imports), BTreeSet::new(), "see LAYERS");
    for parent in [&["encode"][..], &["encode", "effects"], &["encode", "memory"]] {
        assert_eq!(cycles(&imports, parent), [], "in {parent:?}");
    }
}

#[test]
fn an_import_that_runs_back_is_found() {
    let of = |module: &str, text| imports_of(&Vec::from_iter(module.split('/').map(String::from)), text);
    for text in ["use crate::ops::Library;", "use crate::{bits, ops::Role};", "f(super::super::ops::get());"] {
        assert_eq!(breaches(&of("graph/edit", text)), ["graph::edit uses ops".to_string()].into(), "{text}");
    }
    assert_eq!(breaches(&of("newcomer", "use crate::bits::Bits;")).len(), 1);
    let both = [of("encode/a", "use super::{b, Lane};"), of("encode/b/inner", "use crate::encode::a::A;")].concat();
    assert_eq!(cycles(&both, &["encode"]), [["a", "b"].into()]);
}
