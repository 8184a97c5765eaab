//! The scripts that install things, against a package manager that only records what it is asked.

use crate::support::{Run, Scratch};
use std::process::Command;

/// What a script asks of `sudo`, on a system that has only the packages for building, and offers `offered` besides.
fn requests(script: &str, arguments: &[&str], offered: &str) -> String {
    let scratch = Scratch::with(&[("log", "")]);
    let log = scratch.path("log").display().to_string();
    let installed = "build-essential|pkg-config|libz3-dev|curl|ca-certificates|g++";
    for (program, body) in [
        ("id", "echo 1000"),
        ("sudo", &*format!("echo \"$*\" >>'{log}'; [ \"$1\" != tee ] || cat >>'{log}'")),
        ("dpkg-query", &format!("case $3 in {installed}) echo installed ;; *) exit 1 ;; esac")),
        ("apt-cache", &format!("case $2 in {offered}) echo '  Candidate: 1:1' ;; esac")),
        ("curl", "echo the key"),
        ("cargo", "echo cargo 99.0.0"),
        ("clang", "echo 'Ubuntu clang version 18.1.3 (1ubuntu1)'"),
        ("gcc", "echo 'gcc (Ubuntu 13.3.0-6ubuntu2) 13.3.0'"),
        ("rustc", "printf 'rustc 1.85.0\\nLLVM version: 19.1.7\\n'"),
    ] {
        scratch.program(&format!("bin/{program}"), body);
    }
    let mut command = Command::new(format!("{}/scripts/{script}", env!("CARGO_MANIFEST_DIR")));
    command.env("PATH", format!("{}:/usr/bin:/bin", scratch.path("bin").display())).env("CARGO_HOME", scratch.path(""));
    let run = Run::of(command.args(arguments));
    assert_eq!(run.status, 0, "{run:#?}");
    scratch.read("log")
}

#[test]
fn llvms_own_packages_are_used_only_where_the_distribution_has_none() {
    let packages = ["z3", "llvm-22-dev"];
    let with = requests("setup", &packages, "z3|llvm-22-dev");
    assert!(with.ends_with("--no-install-recommends z3 llvm-22-dev\n") && !with.contains("apt.llvm.org"), "{with}");
    let without = requests("setup", &packages, "z3");
    let (_, after_source) = without.split_once("-22 main\n").expect(&without);
    assert!(after_source.starts_with("apt-get update\n") && after_source.ends_with(" z3 llvm-22-dev\n"), "{without}");
    assert_eq!(requests("setup", &[], "z3"), "");
}

#[test]
fn each_compiler_gets_the_headers_of_its_own_release() {
    let log = requests("setup-plugin", &["env clang -m32", "gcc", "rustc"], "llvm-*");
    let installs: Vec<_> = log.lines().filter_map(|line| line.split_once("recommends ")).map(|it| it.1).collect();
    assert_eq!(installs, ["llvm-18 llvm-18-dev", "llvm-19 llvm-19-dev"]);
}
