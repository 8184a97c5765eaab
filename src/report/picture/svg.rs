//! Draws a graph as SVG.

use super::arrange::{Curve, Point, arrange};
use super::fold::{Edge, fold};
use super::{Titled, classes, escaped};
use crate::report::printable;
use crate::witness::{Shuffle, Statement};

pub const STYLE: &str = include_str!("picture.css");
/// The measures of the font that `picture.css` asks for.
const CHARACTER: f64 = 7.25;
const LINE: f64 = 15.0;
const PADDING: f64 = 7.0;
const COLUMNS: usize = 38;
const MAX_LINES: usize = 3;
const LANE: f64 = 18.0;
const LANES_HEIGHT: f64 = 64.0;
const MAX_LANES: usize = 64;
const TITLE_HEIGHT: f64 = 30.0;
const BETWEEN_GRAPHS: f64 = 40.0;
/// The heads of arrows: a plain one, and one for the flow of poison.
const MARKERS: [&str; 2] = ["plain", "flow"];

struct Node<'a> {
    /// Each with its class.
    lines: Vec<(&'static str, String)>,
    classes: String,
    tip: String,
    shuffle: Option<&'a Shuffle>,
}

/// One graph, for a page that has `STYLE`. The `id` must be unique there.
pub fn inline(statements: &[Statement], id: &str) -> String {
    let (body, size) = drawing(statements, id);
    let style = format!("max-width:{:.0}px;min-width:{:.0}px", size.x, 0.7 * size.x);
    format!(
        r#"<svg class="picture" role="img" viewBox="0 0 {:.0} {:.0}" style="{style}">{}{body}</svg>"#,
        size.x,
        size.y,
        markers(id)
    )
}

/// The graphs side by side, as a file.
pub fn document(graphs: &[Titled]) -> String {
    let (mut body, mut left, mut height) = (String::new(), 0.0, 0.0_f64);
    for (title, statements) in graphs {
        let (own, size) = drawing(statements, "head");
        body += &format!(
            r#"<g transform="translate({left:.0},{TITLE_HEIGHT})"><text class="title" x="{PADDING}" y="-8">{}</text>{own}</g>"#,
            escaped(title)
        );
        (left, height) = (left + size.x + BETWEEN_GRAPHS, height.max(size.y + TITLE_HEIGHT));
    }
    let size = format!(r#"width="{:.0}" height="{height:.0}""#, left - BETWEEN_GRAPHS);
    format!(
        "<svg xmlns=\"http://www.w3.org/2000/svg\" class=\"picture\" {size}>\n<style>\n{STYLE}</style>\n<rect {size} fill=\"white\"/>{}\n{body}</svg>\n",
        markers("head")
    )
}

fn markers(id: &str) -> String {
    let marker = |name| {
        let attributes = r#"viewBox="0 0 8 8" refX="7" refY="4" markerWidth="8" markerHeight="8" markerUnits="userSpaceOnUse" orient="auto-start-reverse""#;
        format!(r#"<marker id="{id}-{name}" {attributes}><path class="head {name}" d="M0 0L8 4L0 8z"/></marker>"#)
    };
    format!("<defs>{}</defs>", MARKERS.map(marker).concat())
}

fn drawing(statements: &[Statement], id: &str) -> (String, Point) {
    let folded = fold(statements);
    let has_blocks = statements.iter().any(|statement| !statement.successors.is_empty());
    let nodes: Vec<_> = folded.boxes.iter().map(|range| Node::of(&statements[range.clone()], has_blocks)).collect();
    let sizes: Vec<_> = nodes.iter().map(Node::size).collect();
    let arranged = arrange(&sizes, &folded.edges);
    let is_in_flow = |at: usize| statements[folded.boxes[at].clone()].iter().any(|statement| statement.in_flow);
    let curve = |Curve { edge, points, is_reversed }: &Curve| {
        let Edge { from, to, is_control } = folded.edges[*edge];
        let head = MARKERS[usize::from(!is_control && is_in_flow(from) && is_in_flow(to))];
        let pair = |(a, b): &(Point, Point)| format!("{:.0} {:.0} {:.0} {:.0}", a.x, a.y, b.x, b.y);
        let ((start, handle), rest) = (points[0], points[2..].iter().map(|points| format!("S{}", pair(points))));
        format!(
            "<path class=\"edge {}\" d=\"M{:.0} {:.0}C{:.0} {:.0} {}{}\" marker-{}=\"url(#{id}-{head})\"/>\n",
            if is_control { "control" } else { head },
            start.x,
            start.y,
            handle.x,
            handle.y,
            pair(&points[1]),
            rest.collect::<String>(),
            if *is_reversed { "start" } else { "end" },
        )
    };
    let boxes = nodes.iter().zip(&arranged.corners).map(|(node, &corner)| node.draw(corner, id));
    (arranged.curves.iter().map(curve).chain(boxes).collect(), Point::new(arranged.width, arranged.height))
}

/// Breaks at spaces where it can, and gives up after a few lines.
fn wrapped(text: &str) -> Vec<String> {
    let (characters, mut lines): (Vec<_>, Vec<String>) = (printable(text).chars().collect(), Vec::new());
    let mut rest = &characters[..];
    while rest.len() > COLUMNS {
        if lines.len() + 1 == MAX_LINES {
            lines.push(rest[..COLUMNS - 1].iter().chain(&['…']).collect());
            return lines;
        }
        let end = rest[..COLUMNS].iter().rposition(|&c| c == ' ').map_or(COLUMNS, |at| at + 1);
        lines.push(rest[..end].iter().collect());
        rest = &rest[end..];
    }
    lines.push(rest.iter().collect());
    lines
}

impl<'a> Node<'a> {
    fn of(statements: &'a [Statement], has_blocks: bool) -> Self {
        let [statement] = statements else {
            let lines = statements.iter().map(|statement| statement.place.line);
            let (first, last) = (lines.clone().min().unwrap_or_default(), lines.max().unwrap_or_default());
            let what = if statements.iter().any(|statement| statement.changed) { "more" } else { "common" };
            let lines = vec![
                ("code", format!("{} {what} statements", statements.len())),
                ("note", format!("lines {first} to {last}")),
            ];
            return Self { lines, classes: "folded".into(), tip: "The listing has these.".into(), shuffle: None };
        };
        let block = statement.block.as_ref().filter(|_| has_blocks).and_then(|block| wrapped(block).into_iter().next());
        let value = statement.value.iter().flat_map(|value| wrapped(&format!("= {value}")));
        let code = wrapped(&statement.place.text).into_iter().map(|line| ("code", line));
        Self {
            lines: block
                .map(|block| ("note", block))
                .into_iter()
                .chain(code)
                .chain(value.map(|line| ("value", line)))
                .collect(),
            classes: classes(statement),
            tip: format!("line {}: {}", statement.place.line, statement.place.text),
            shuffle: statement.shuffle.as_ref().filter(|shuffle| shuffle.sources.max(shuffle.mask.len()) <= MAX_LANES),
        }
    }

    fn size(&self) -> Point {
        let columns = self.lines.iter().map(|(_, line)| line.chars().count()).max().unwrap_or(0);
        let lanes = self.shuffle.map_or(0, |shuffle| shuffle.sources.max(shuffle.mask.len()));
        let height = self.lines.len() as f64 * LINE + self.shuffle.map_or(0.0, |_| LANES_HEIGHT);
        Point::new((columns as f64 * CHARACTER).max(lanes as f64 * LANE) + 2.0 * PADDING, height + PADDING)
    }

    fn draw(&self, corner: Point, id: &str) -> String {
        let size = self.size();
        let line = |(row, (class, text)): (usize, &(&str, String))| {
            format!(r#"<text class="{class}" x="{PADDING}" y="{}">{}</text>"#, (row + 1) as f64 * LINE, escaped(text))
        };
        format!(
            "<g class=\"node {}\" transform=\"translate({:.0},{:.0})\"><title>{}</title><rect width=\"{:.0}\" height=\"{:.0}\" rx=\"4\"/>{}{}</g>\n",
            self.classes,
            corner.x,
            corner.y,
            escaped(&self.tip),
            size.x,
            size.y,
            self.lines.iter().enumerate().map(line).collect::<String>(),
            self.shuffle
                .map(|shuffle| lanes(shuffle, size.x, self.lines.len() as f64 * LINE + PADDING, id))
                .unwrap_or_default(),
        )
    }
}

/// The operands' lanes above, those of the result below, and an arrow into each from where it comes.
fn lanes(shuffle: &Shuffle, width: f64, top: f64, id: &str) -> String {
    const CELL: f64 = 13.0;
    let bottom = top + LANES_HEIGHT - CELL - PADDING;
    let middle = |lane: usize, count: usize| (width - count as f64 * LANE) / 2.0 + (lane as f64 + 0.5) * LANE;
    let cell = |x: f64, y: f64, class: &str, label: String| {
        let left = x - LANE / 2.0;
        format!(
            r#"<g class="lane {class}"><rect x="{left:.0}" y="{y:.0}" width="{LANE}" height="{CELL}"/><text x="{x:.0}" y="{:.0}">{label}</text></g>"#,
            y + 10.0
        )
    };
    let sources = (0..shuffle.sources).map(|lane| cell(middle(lane, shuffle.sources), top, "source", lane.to_string()));
    let results = shuffle.mask.iter().enumerate().map(|(lane, source)| {
        let x = middle(lane, shuffle.mask.len());
        let Some(source) = source.filter(|&source| source < shuffle.sources) else {
            return cell(x, bottom, "none", "?".into());
        };
        let from = middle(source, shuffle.sources);
        let arrow = format!(
            r#"<path class="edge lane-arrow" d="M{from:.0} {:.0}L{x:.0} {bottom:.0}" marker-end="url(#{id}-plain)"/>"#,
            top + CELL
        );
        arrow + &cell(x, bottom, "result", source.to_string())
    });
    sources.chain(results).collect()
}
