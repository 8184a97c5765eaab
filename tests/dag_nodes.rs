//! Checks each row under `cases/dag/nodes/`: a node on constants, and what it gives.

use crate::support::nodes;

#[test]
fn nodes_give_what_their_rows_state() {
    let (folder, rows) = (tempfile::tempdir().unwrap(), nodes::rows());
    let steps: Vec<_> =
        rows.iter().flat_map(|row| row.steps.iter().map(|(log, verdict)| (&row.place, log, verdict))).collect();
    for (at, (_, log, _)) in steps.iter().enumerate() {
        std::fs::write(folder.path().join(format!("{at:05}.dag")), log).unwrap();
    }
    let mut command = std::process::Command::new(env!("CARGO_BIN_EXE_refines"));
    let output = command.args(["check", "--format", "json", "--timeout", "120"]).arg(folder.path()).output().unwrap();
    assert_eq!(String::from_utf8_lossy(&output.stderr), "");
    let report: serde_json::Value = serde_json::from_slice(&output.stdout).unwrap();
    let results = report["results"].as_array().unwrap();
    assert_eq!(results.len(), steps.len());
    let wrong = steps
        .iter()
        .zip(results)
        .filter(|((.., verdict), result)| result["verdict"] != **verdict || result["vacuous"] == true);
    let wrong: Vec<_> = wrong
        .map(|((place, _, verdict), result)| {
            format!("{place}: not {verdict}: {} {}", result["reason"], result["counterexample"]["mismatch"])
        })
        .collect();
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
}
