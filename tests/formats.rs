//! The formats for other programs, and where reports go.

use crate::support::{Run, Scratch, pair};

/// It means something in each format.
const AWKWARD: &str = "a<b>&`[c](d)%0A::e,|*";

/// A proved, a refuted and an unsupported pair. The refuted one has an awkward name, with a newline in it.
fn scratch() -> Scratch {
    let awkward = |side, body| format!("define i8 @\"{side}{AWKWARD}\\0A::error::\"(i8 noundef %x) {{\n{body}\n}}\n");
    let unsupported = "define i8 @src_odd(i8 %x) { ret i8 %x }\ndefine i16 @tgt_odd(i8 %x) { ret i16 0 }\n";
    let text = pair("_same", "ret i8 %x", "ret i8 %x")
        + &awkward("src", "ret i8 %x")
        + &awkward("tgt", "ret i8 1")
        + unsupported;
    Scratch::with(&[("my file.ll", &text)])
}

fn written(format: &str, more: &[&str]) -> String {
    let run = scratch().check(&[&["my file.ll", "--format", format], more].concat());
    assert_eq!(run.status, 1, "{run:#?}");
    run.stdout
}

#[test]
fn junit_is_well_formed_and_keeps_names_as_text() {
    let outcomes = |more| {
        let text = written("junit", more);
        let document = roxmltree::Document::parse(&text).unwrap();
        let cases: Vec<_> = document.descendants().filter(|node| node.has_tag_name("testcase")).collect();
        assert!(cases[1].attribute("name").unwrap().contains(AWKWARD));
        assert!(cases[1].first_element_child().unwrap().text().unwrap().contains("returns 1"));
        cases
            .iter()
            .map(|case| case.first_element_child().map_or("", |it| it.tag_name().name()).to_string())
            .collect::<Vec<_>>()
    };
    assert_eq!(outcomes(&[]), ["", "failure", "failure"]);
    assert_eq!(outcomes(&["--allow", "unsupported"]), ["", "failure", "skipped"]);
}

#[test]
fn sarif_lists_what_is_not_proved() {
    let sarif: serde_json::Value = serde_json::from_str(&written("sarif", &[])).unwrap();
    let results = sarif["runs"][0]["results"].as_array().unwrap();
    let field = |name: &str| results.iter().map(|result| result[name].clone()).collect::<Vec<_>>();
    assert_eq!(field("ruleId"), ["refuted", "unsupported"]);
    assert_eq!(field("level"), ["error", "warning"]);
    assert_eq!(results[0]["locations"][0]["physicalLocation"]["artifactLocation"]["uri"], "my%20file.ll");
    assert!(results[0]["message"]["text"].as_str().unwrap().contains("\\[c\\](d)"));
}

#[test]
fn a_name_cannot_start_a_workflow_command() {
    let text = written("github", &[]);
    let lines: Vec<_> = text.lines().collect();
    assert_eq!(lines.len(), 3, "{text}");
    assert!(lines[0].starts_with("::error file=my file.ll,line=11,title=srca<b>&`[c](d)%250A%3A%3Ae%2C|*"), "{text}");
    assert!(lines[1].starts_with("::warning ") && lines[2].starts_with("1 proved"), "{text}");
}

#[test]
fn markdown_escapes_names_and_counts_reasons() {
    let text = written("markdown", &[]);
    assert!(text.contains(r"### srca\<b\>\&\`\[c\]\(d\)\%0A\:\:e\,\|\*"), "{text}");
    assert!(text.contains("\n        returns 1\n") && text.contains("\n| 1 | "), "{text}");
}

#[test]
fn several_reports_come_from_one_run() {
    let scratch = scratch();
    let run = scratch.check(&["my file.ll", "--output", "out/a.json", "--output", "b.xml"]);
    assert!(run.stdout.starts_with("proved") && scratch.read("b.xml").starts_with("<?xml"));
    assert_eq!(scratch.refines(&["report", "out", "--verbose"]).stdout, run.stdout);
    let run = scratch.check(&["my file.ll", "--format", "markdown", "--output", "summary", "--format", "github"]);
    assert!(run.stdout.starts_with("::error") && scratch.read("summary").starts_with("## refines"));
    scratch.check(&["my file.ll", "--output", "summary"]).assert_rejected(&["give a --format"]);
    scratch.check(&["my file.ll", "--format", "json", "--format", "text"]).assert_rejected(&["only one --format"]);
}

#[test]
fn colour_can_be_forced_and_forbidden() {
    let scratch = scratch();
    let has_colour = |variables: &[&str]| {
        let mut command = scratch.command(&["my file.ll"]);
        command.env_remove("NO_COLOR").env_remove("CLICOLOR_FORCE").envs(variables.iter().map(|name| (name, "1")));
        Run::of(&mut command).stdout.contains('\x1b')
    };
    assert_eq!([&[][..], &["CLICOLOR_FORCE"], &["CLICOLOR_FORCE", "NO_COLOR"]].map(has_colour), [false, true, false]);
}

#[test]
fn a_long_report_closes_with_counts_by_step_and_reason() {
    let right = (0..10).map(|at| pair(&format!("_{at}"), "ret i8 poison", "ret i8 %x")).collect::<String>();
    let scratch = scratch();
    scratch.write("more.ll", right);
    let text = scratch.check(&[".", "--bidirectional", "--verbose"]).stdout;
    let (_, closing) = text.split_once("steps that are not all proved\n").unwrap();
    assert!(
        closing.starts_with("  reversed: 1 proved, 0 bounded, 11 refuted, 0 unknown, 1 unsupported\n"),
        "{closing}"
    );
    assert!(closing.contains("why pairs are not decided\n      "), "{closing}");
    let compact = scratch.check(&[".", "--bidirectional"]).stdout;
    assert!(compact.contains("\nnot proved  reversed 12 of 13\nundecided   2: "), "{compact}");
}

#[test]
fn completions_and_the_manual_know_the_options() {
    let scratch = Scratch::with(&[]);
    scratch.write("completions", scratch.refines(&["completions", "bash"]).stdout);
    let script = ". ./completions; COMP_WORDS=(refines check --sha); COMP_CWORD=2; _refines refines --sha check; echo $COMPREPLY";
    assert_eq!(scratch.tool("bash", &["-c", script]).stdout, "--shard\n");
    let page = scratch.refines(&["man"]).stdout;
    assert!(page.contains(".SH \"REFINES REPORT\"") && page.contains(r"\-\-baseline"), "{page}");
}
