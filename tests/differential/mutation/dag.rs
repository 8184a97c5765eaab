//! The SelectionDAGs of the functions' blocks, at two stages.

use super::Sides;
use crate::differential::trial::{self, output};
use crate::support::{Run, Scratch};
use regex_lite::{Captures, Regex};
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

const TARGETS: [&str; 3] = ["x86_64-linux-gnu", "aarch64-linux-gnu", "riscv64-linux-gnu"];
const LATE_STAGES: [&str; 4] = ["Optimized legalized", "Initial", "Optimized lowered", "Legalized"];

/// The program that `refines run` builds to see the DAGs of a release `llc`. It is kept between runs of the tests.
static CAPTURE: LazyLock<PathBuf> = LazyLock::new(|| {
    let scratch = Scratch::with(&[("f.ll", "define void @f() {\n  ret void\n}\n")]);
    let cache = Path::new(env!("CARGO_TARGET_TMPDIR")).join("differential");
    let run = Run::of(trial::refines(&scratch).args(["run", "--", "llc", "f.ll"]).env("XDG_CACHE_HOME", &cache));
    assert_eq!(run.status, 0, "{run:#?}");
    let built = std::fs::read_dir(cache.join("refines")).unwrap().map(Result::unwrap);
    let captures = built.filter(|entry| entry.file_name().to_string_lossy().starts_with("capture-"));
    captures.max_by_key(|entry| entry.metadata().unwrap().modified().unwrap()).unwrap().path()
});

pub fn sides(scratch: &Scratch, seed: u64) -> Sides {
    let (target, late) = (TARGETS[seed as usize % TARGETS.len()], LATE_STAGES[seed as usize % LATE_STAGES.len()]);
    let [original, mutant] = ["original", "mutant"].map(|unit| log(scratch, unit, target));
    let file = |name: &str, log: &str, wanted| {
        scratch.write(name, stage(log, wanted));
        name.to_string()
    };
    Sides {
        before: file("before.dag", &original, "Initial"),
        control: file("control.dag", &original, late),
        mutant: file("mutant.dag", &mutant, late),
        options: &[],
    }
}

/// The passes on IR are left out, since they could give a mutant other phis, which no DAG shows.
fn log(scratch: &Scratch, unit: &str, target: &str) -> String {
    let (source, target) = (format!("{unit}.c"), format!("--target={target}"));
    let unoptimised = ["-w", "-Xclang", "-disable-O0-optnone", "-S", "-emit-llvm", "-o", "slots.ll"];
    output(scratch, "clang", &[&unoptimised[..], &[&target, &source]].concat());
    output(scratch, "opt", &["-passes=mem2reg,instnamer", "-S", "slots.ll", "-o", "named.ll"]);
    scratch
        .write("values.ll", scratch.read("named.ll").split_inclusive("\n}\n").map(number_blocks).collect::<String>());
    output(
        scratch,
        CAPTURE.to_str().unwrap(),
        &["-dag-log", "dags", "-start-after=codegenprepare", "values.ll", "-o=-"],
    );
    scratch.read("dags")
}

/// The blocks of two runs are matched by name, and the names that `opt` gives shift with every instruction.
fn number_blocks(function: &str) -> String {
    let labels: Vec<_> =
        function.lines().filter_map(|line| Some(line.split_once(':')?.0)).filter(|it| it.starts_with("bb")).collect();
    let rename = |name: &Captures| format!("block{}", labels.iter().position(|&label| label == &name[0]).unwrap());
    Regex::new(r"\bbb\d*\b").unwrap().replace_all(function, rename).into()
}

fn stage(log: &str, wanted: &str) -> String {
    let mut is_kept = true;
    let lines = log.split_inclusive('\n').filter(|line| {
        if let Some((stage, _)) = line.split_once(" selection DAG: ") {
            is_kept = stage == wanted;
        }
        is_kept
    });
    lines.collect()
}
