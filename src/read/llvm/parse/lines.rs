//! Parses a line only once, however many versions of a function have it. A pass leaves most lines as they are.
//!
//! It leans on the layout that LLVM's printer gives a function: an instruction starts a line, after two spaces.

use super::{Parser, instructions};
use crate::read::llvm::syntax::{Instruction, Placement, Value, ValueKind};
use crate::source::Span;
use rustc_hash::FxHashSet;
use std::borrow::Borrow;
use std::hash::{Hash, Hasher};
use std::rc::Rc;

const INDENT: &str = "  ";
/// All lines are forgotten once there are more than this many, and so many for each of the text in hand.
const SPARE_LINES: usize = 4096;
const VERSIONS_KEPT: usize = 3;

/// None if the line has to be parsed where it stands.
type Shareable<'a> = Option<Instruction<'a>>;

self_cell::self_cell!(
    struct Parsed {
        owner: Box<str>,
        #[covariant]
        dependent: Shareable,
    }
);

#[derive(Clone)]
pub struct Line(Rc<Parsed>);

/// Those that have been met of late.
#[derive(Default)]
pub struct Lines(FxHashSet<Line>);

impl Lines {
    /// The lines of `text` that are whole instructions and can be shared, in order. There are none in a text that
    /// defines several functions, since inlining tells calls apart by their spans.
    pub fn shared_by(&mut self, text: &str) -> Vec<(Span, Line)> {
        let (mut shared, mut start, mut has_definition) = (Vec::new(), 0, false);
        for end in memchr::memchr_iter(b'\n', text.as_bytes()) {
            let line = &text[std::mem::replace(&mut start, end + 1)..end];
            if let Some(rest) = line.strip_prefix(INDENT) {
                let known = self.get(rest);
                shared.extend(known.0.borrow_dependent().is_some().then(|| ((end - rest.len()..end).into(), known)));
            } else if end >= Placement::NOWHERE
                || line.starts_with("define ") && std::mem::replace(&mut has_definition, true)
            {
                return Vec::new();
            }
        }
        if self.0.len() > SPARE_LINES + VERSIONS_KEPT * shared.len() {
            self.0 = shared.iter().map(|(_, line)| line.clone()).collect();
        }
        shared
    }

    fn get(&mut self, text: &str) -> Line {
        self.0.get(text).cloned().unwrap_or_else(|| {
            let line = Line(Parsed::new(text.into(), |text| shareable(text)).into());
            self.0.insert(line.clone());
            line
        })
    }
}

fn shareable(line: &str) -> Shareable<'_> {
    let mut parser = Parser::placed_from(line, Placement::NOWHERE).ok()?;
    let (written, mut it) = parser.statement().ok()?;
    it.name = written.map(super::lexer::name).filter(|name| name != r#""""#);
    // The clauses of a landing pad are on the lines that follow. Without a name, a result is numbered by its place.
    let is_whole = parser.is_done() && it.opcode != "landingpad" && instructions::has_result(&it) == it.name.is_some();
    let bundled =
        it.call.iter().flat_map(|call| call.bundles.iter().flat_map(|(_, values)| values).chain([&call.callee]));
    let has_own_meaning = it.operands.iter().chain(bundled).all(needs_no_text)
        && it.metadata.iter().all(|attachment| attachment.node.is_reference());
    (is_whole && has_own_meaning).then_some(it)
}

/// For other values, lowering may go back to the text at their spans.
fn needs_no_text(value: &Value) -> bool {
    value.kind.is_plain() || matches!(value.kind, ValueKind::Local(_) | ValueKind::Global(_))
}

impl Line {
    pub fn instruction(&self) -> &Instruction<'_> {
        self.0.borrow_dependent().as_ref().expect("only lines that can be shared are given out")
    }

    fn text(&self) -> &str {
        self.0.borrow_owner()
    }
}

impl Borrow<str> for Line {
    fn borrow(&self) -> &str {
        self.text()
    }
}

impl Hash for Line {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.text().hash(state);
    }
}

impl PartialEq for Line {
    fn eq(&self, other: &Self) -> bool {
        self.text() == other.text()
    }
}

impl Eq for Line {}
