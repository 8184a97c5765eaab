//! The HTML report as a browser shows it, and `refines graph`.

use crate::support;
use crate::support::{SHIFT_ONE, SHIFT_TWO, Scratch, TIMES_TWO, function, pair};

const ODD_NAME: &str = r#"%"<img src=x onerror=alert(1)></script>&amp;\22""#;

/// The document after its script has run.
fn rendered(scratch: &Scratch, page: &str, query: &str) -> String {
    // Ubuntu's Chromium is a snap, which has a /tmp of its own.
    let folder = tempfile::tempdir_in(env!("CARGO_TARGET_TMPDIR")).unwrap();
    std::fs::copy(scratch.path(page), folder.path().join(page)).unwrap();
    let (profile, address) = (
        format!("--user-data-dir={}", folder.path().join("profile").display()),
        format!("file://{}?{query}", folder.path().join(page).display()),
    );
    let quiet = "--headless --disable-gpu --disable-quic --no-first-run --disable-background-networking --disable-component-update --disable-sync";
    let mut arguments: Vec<_> = quiet.split(' ').chain([&*profile, "--dump-dom", &address]).collect();
    // Chromium does not start as root with its sandbox.
    arguments.extend((scratch.tool("id", &["-u"]).stdout.trim() == "0").then_some("--no-sandbox"));
    let run = scratch.tool("chromium", &arguments);
    assert!(run.stdout.contains("</html>"), "{run:#?}");
    run.stdout
}

/// The classes and the text of each box of an SVG file.
fn boxes(svg: &str) -> Vec<(String, String)> {
    let document = roxmltree::Document::parse(svg).unwrap();
    let nodes =
        document.descendants().filter(|node| node.attribute("class").is_some_and(|class| class.starts_with("node")));
    let text = |node: roxmltree::Node| {
        node.children().filter(|it| it.has_tag_name("text")).filter_map(|it| it.text()).collect()
    };
    nodes.map(|node| (node.attribute("class").unwrap().into(), text(node))).collect()
}

#[test]
fn a_page_made_from_json_filters_its_results_and_keeps_names_as_text() {
    let text = pair("_right", TIMES_TWO, SHIFT_ONE)
        + &pair("_wrong", TIMES_TWO, &SHIFT_TWO.replace("%r", ODD_NAME))
        + &pair("_other", TIMES_TWO, SHIFT_TWO);
    let scratch = Scratch::with(&[("f.ll", &text)]);
    scratch.check(&["f.ll", "--output", "r.json", "--output", "direct.html"]);
    assert_eq!(scratch.refines(&["report", "r.json", "--output", "r.html"]).status, 1);
    assert_eq!(scratch.read("r.html"), scratch.read("direct.html"));
    assert!(!scratch.read("r.html").contains("://"));
    let page = rendered(&scratch, "r.html", "filter=REFUTED+wrong");
    let hidden = |start: &str| {
        page.split(start).skip(1).map(|rest| rest.split('>').next().unwrap().contains("hidden")).collect::<Vec<_>>()
    };
    assert_eq!(hidden("<tr data-verdict"), [true, false, true]);
    assert_eq!(hidden("<section"), [false, true]);
    assert_eq!(page.matches("<svg").count(), 4);
    assert!(
        !page.contains("<img") && page.contains("&lt;img src=x onerror=alert(1)&gt;&lt;/script&gt;&amp;amp;"),
        "{page}"
    );
}

#[test]
fn a_damaged_graph_in_a_report_is_still_drawn() {
    let scratch = Scratch::with(&[("f.ll", &pair("", TIMES_TWO, SHIFT_TWO))]);
    let mut report = scratch.report(&["f.ll"]).json();
    let statement = &mut report["results"][0]["counterexample"]["after"]["graph"][1];
    statement["operands"] = serde_json::json!([1, 2, 99]);
    statement["shuffle"] = serde_json::json!({"sources": 2, "mask": [7, null]});
    scratch.write("r.json", report.to_string());
    assert!(scratch.refines(&["report", "r.json", "--format", "html"]).stdout.contains("lane none"));
}

#[test]
fn a_large_graph_is_folded_around_its_fault() {
    let chain = |flag: &str| {
        let step = |at: usize| format!("%v{} = {} i8 %v{at}, 3\n", at + 1, if at == 197 { flag } else { "xor" });
        format!("%v0 = mul i8 %x, %x\n{}ret i8 %v200", (0..200).map(step).collect::<String>())
    };
    let scratch = Scratch::with(&[(
        "f.ll",
        &pair("", &chain("add"), &chain("add nsw")).replace("mul i8 %x, %x", "add i8 %x, 1"),
    )]);
    let boxes =
        boxes(&scratch.refines(&["graph", "f.ll", "--counterexample", "--side", "after", "--format", "svg"]).stdout);
    let marks: Vec<_> = boxes.iter().map(|(class, _)| class.as_str()).collect();
    assert_eq!(marks, ["node folded", "node ", "node changed flow blamed", "node flow", "node flow", "node flow"]);
    assert!(boxes[0].1.starts_with("198 common statements") && boxes[2].1.ends_with("= poison"), "{boxes:?}");
}

#[test]
fn a_shuffle_has_an_arrow_for_each_lane_that_it_takes() {
    let text = "define <4 x i8> @f(<4 x i8> %v) {\n%r = shufflevector <4 x i8> %v, <4 x i8> %v, <4 x i32> <i32 5, i32 poison, i32 0, i32 0>\nret <4 x i8> %r\n}\n";
    let scratch = Scratch::with(&[("f.ll", text)]);
    assert_eq!(scratch.refines(&["graph", "f.ll", "--output", "f.svg"]).status, 0);
    let svg = scratch.read("f.svg");
    assert_eq!(boxes(&svg).len(), 3);
    assert_eq!(["\"lane source", "edge lane-arrow", "\"lane none"].map(|class| svg.matches(class).count()), [8, 3, 1]);
}

#[test]
fn the_manual_shows_what_the_program_prints() {
    let root = std::path::Path::new(env!("CARGO_MANIFEST_DIR"));
    let read = |name: &str| std::fs::read_to_string(root.join(name)).unwrap();
    let text = support::Run::of(&mut support::check(&["cases/examples/lanes.ll", "--timeout=120"])).stdout;
    assert!(["README.md", "docs/counterexamples.md"].iter().all(|page| read(page).contains(&text)), "{text}");
    let scratch = Scratch::with(&[("f.ll", &read("cases/examples/lanes.ll"))]);
    let picture = scratch.refines(&["graph", "f.ll", "--counterexample", "--format", "svg"]).stdout;
    assert_eq!(boxes(&picture), boxes(&read("docs/lanes.svg")));
}

#[test]
fn dot_has_each_statement_and_each_use() {
    let scratch = Scratch::with(&[("f.ll", &function("f", &TIMES_TWO.replace("%r", r#"%"a\22&b""#)))]);
    let dot = scratch.refines(&["graph", "f.ll"]).stdout;
    assert!(
        dot.contains(r#"n0_1 [label="%\"a\\22&amp;b\" = mul i8 %x, 2"]"#)
            && dot.contains("n0_0 -> n0_1\n")
            && dot.contains("n0_1 -> n0_2\n"),
        "{dot}"
    );
}
