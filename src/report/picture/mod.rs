//! Graphs as pictures: SVG that needs nothing else, and DOT.

mod arrange;
mod fold;
mod svg;

pub use svg::{STYLE, document, inline};

use super::escape::printable;
use crate::witness::Statement;

/// A graph with its title.
pub type Titled<'a> = (&'a str, &'a [Statement]);

/// Safe as the text of an element, or within the quotes of an attribute.
pub fn escaped(text: &str) -> String {
    quick_xml::escape::escape(printable(text)).into()
}

/// Its marks, by the names that the style sheets have for them.
pub fn classes(statement: &Statement) -> String {
    let marks = [
        (statement.changed, "changed"),
        (statement.skipped, "skipped"),
        (statement.in_flow, "flow"),
        (statement.blamed, "blamed"),
    ];
    marks.into_iter().filter_map(|(applies, class)| applies.then_some(class)).collect::<Vec<_>>().join(" ")
}

/// Every statement, with a cluster for each graph.
pub fn dot(graphs: &[Titled]) -> String {
    // Graphviz reads entities and backslashes even within quotes.
    let quoted = |text: &str| printable(text).replace('\\', "\\\\").replace('"', "\\\"").replace('&', "&amp;");
    let mut lines =
        vec!["digraph {".to_string(), "  node [shape=box, style=filled, fillcolor=white, fontname=monospace]".into()];
    for (side, (title, statements)) in graphs.iter().enumerate() {
        lines.push(format!("  subgraph cluster{side} {{\n    label=\"{}\"", quoted(title)));
        for (index, statement) in statements.iter().enumerate() {
            let value = statement.value.as_ref().map(|value| format!("\\n= {}", quoted(value))).unwrap_or_default();
            let marks = [
                (statement.changed, ", fillcolor=\"#fff3c4\""),
                (statement.in_flow, ", color=\"#9c27b0\""),
                (statement.blamed, ", penwidth=3"),
            ];
            let marks: String = marks.into_iter().filter_map(|(applies, mark)| applies.then_some(mark)).collect();
            lines.push(format!("    n{side}_{index} [label=\"{}{value}\"{marks}]", quoted(&statement.place.text)));
            lines.extend(statement.operands.iter().map(|from| format!("    n{side}_{from} -> n{side}_{index}")));
            lines.extend(
                statement.successors.iter().map(|to| format!("    n{side}_{index} -> n{side}_{to} [style=dashed]")),
            );
        }
        lines.push("  }".into());
    }
    lines.join("\n") + "\n}\n"
}
