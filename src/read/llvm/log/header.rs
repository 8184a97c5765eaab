//! The lines that start with `*** IR`, with which LLVM and the plugin of `refines run` divide a log.

/// The step of a change that the log does not pin on a pass.
pub const EARLIER_PASS: &str = "an earlier pass";
const MODULE: &str = "[module]";

/// What the line above a dump says. The default is that of the module before the first pass.
#[derive(Clone, Default, PartialEq, Eq)]
pub struct Header {
    pub is_after: bool,
    pub pass: String,
    /// What the pass ran on, as the log spells it.
    pub unit: String,
}

pub enum Divider {
    Dump(Header),
    /// `-print-changed` says that this pass has changed nothing.
    Unchanged(Header),
    /// This pass has deleted the loop or the functions that it ran on, so `-print-changed` shows nothing.
    Invalidated(String),
    /// The user has asked LLVM not to show a pass or a function.
    Filtered,
    MachineCode,
    /// The plugin is in a pipeline that is about to run.
    Start,
    /// That pipeline has ended, after this many dumps.
    End(usize),
    /// It only ends the dump above it.
    Other,
}

impl Divider {
    pub fn parse(line: &str) -> Option<Self> {
        let (start, rest) = line.split_once("*** IR ")?;
        let (words, suffix) = rest.split_once(" ***")?;
        // The legacy pass manager names the unit last.
        let unit = ["(function: ", "(loop: "].iter().find_map(|it| suffix.trim().strip_prefix(it)?.strip_suffix(')'));
        // A message that lacks its newline may come first. A string of the IR is followed by its closing quote.
        let starts_line = start.chars().all(|c| matches!(c, '\u{feff}' | '#' | ';' | ' '));
        let ends_line = unit.is_some() || matches!(suffix.trim(), "" | ":");
        if !starts_line && (!ends_line || start.starts_with(';')) {
            return None;
        }
        if start.trim_end().ends_with('#') {
            return Some(Self::MachineCode);
        }
        let dump = |is_after, words: &str| {
            let unchanged = words.strip_suffix(" omitted because no change");
            let words = unchanged.unwrap_or(words).trim_end_matches(" (invalidated)");
            let (pass, unit) = words.split_once(" on ").unwrap_or((words, unit.unwrap_or(MODULE)));
            let header = Header { is_after, pass: pass.into(), unit: unit.into() };
            if unchanged.is_some() { Self::Unchanged(header) } else { Self::Dump(header) }
        };
        Some(match words.splitn(3, ' ').collect::<Vec<_>>()[..] {
            _ if words.ends_with(" filtered out") => Self::Filtered,
            ["Dump", "After", words] => dump(true, words),
            ["Dump", "Before", words] => dump(false, words),
            ["Dump", "At", _] => Self::Dump(Header::default()),
            ["Pass", ..] if let Some(pass) = words["Pass".len()..].strip_suffix(" invalidated") => {
                Self::Invalidated(pass.trim().into())
            }
            ["Pipeline", "Starts"] => Self::Start,
            ["Pipeline", "Ends", count] => Self::End(count.parse().ok()?),
            _ => Self::Other,
        })
    }

    /// For a line that is no divider: whether it was one, before colours, odd spaces or another message got into it.
    pub fn is_damaged(line: &str) -> bool {
        let outside_string = line.split_once("***").filter(|(start, _)| start.matches('"').count() % 2 == 0);
        outside_string.is_some_and(|(_, words)| words.split_whitespace().take(2).eq(["IR", "Dump"]))
    }
}

impl Header {
    /// For what `pass` may have done anywhere in the module.
    pub fn across_functions(pass: &str) -> Self {
        Self { is_after: true, pass: pass.into(), unit: MODULE.into() }
    }

    /// Whether the pass may look into other functions than the one that it changes.
    pub fn is_across_functions(&self) -> bool {
        self.unit.starts_with(['[', '('])
    }

    pub fn is_on_module(&self) -> bool {
        self.unit.starts_with(MODULE)
    }

    pub fn function(&self) -> &str {
        self.unit.rsplit_once(" in function ").map_or(&self.unit, |(_, name)| name)
    }
}
