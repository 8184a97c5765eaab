//! One dump of a log, indexed by what it defines. It leans on the layout that LLVM's printer gives a module.

use super::header::Header;
use crate::read::llvm::mentions::{self, mentions};
use crate::source::{Location, Source};
use memchr::memmem;
use rustc_hash::{FxHashMap, FxHashSet};
use std::cell::{OnceCell, RefCell};
use std::ops::Range;
use std::rc::Rc;
use std::sync::Arc;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Extent {
    Module,
    /// One function with all that it refers to, from the plugin of `refines run`.
    Excerpt,
    /// A whole module from the plugin, which is shown only for what it has outside its functions' bodies.
    Symbols,
    /// Functions and nothing else.
    Functions,
    /// Some blocks.
    Loop,
}

pub struct Dump {
    pub header: Header,
    pub extent: Extent,
    /// The lines that state the data layout and the triple.
    pub target: String,
    /// Those with a body, as they are spelled.
    pub functions: Vec<String>,
    /// Whether the loader may replace the definitions that are not `dso_local`.
    pub is_interposing: bool,
    /// It ends inside a function.
    pub is_cut: bool,
    /// For functions alone: the last module before them.
    pub surroundings: Option<Rc<Dump>>,
    text: String,
    entities: FxHashMap<String, Range<usize>>,
    /// There may be millions of these.
    metadata: Vec<Range<usize>>,
    /// The comdats and the module's assembly.
    linking: Vec<Range<usize>>,
    addressed: OnceCell<FxHashSet<String>>,
    /// The latest excerpt that was cut from it.
    latest_excerpt: RefCell<Option<Arc<Source>>>,
}

impl Dump {
    pub fn new(header: Header, text: String, last_module: Option<&Rc<Self>>) -> Self {
        let (mut extent, mut target, mut functions) = (Extent::Functions, String::new(), Vec::new());
        let (mut entities, mut metadata, mut linking) = (FxHashMap::default(), Vec::new(), Vec::new());
        let (mut at, mut comment, mut is_cut) = (0, None, false);
        while let Some(line) = text[at..].split_inclusive('\n').next() {
            let mut range = comment.take().unwrap_or(at)..at + line.len();
            let name = match line.split([' ', '\n']).next().unwrap_or_default() {
                "define" => {
                    let end = memmem::find(&text.as_bytes()[at..], b"\n}\n").map(|length| at + length + 3);
                    (range.end, is_cut) = (end.unwrap_or(text.len()), end.is_none());
                    let name = mentions::symbols(line).next().map(|(name, _)| name).filter(|_| !is_cut);
                    functions.extend(name.map(String::from));
                    name
                }
                "declare" => mentions::symbols(line).next().map(|(name, _)| name),
                "target" => {
                    target += line;
                    None
                }
                first if first == "module" || first.starts_with('$') => {
                    linking.push(range.clone());
                    None
                }
                ";" => {
                    extent = match line.trim_end() {
                        EXCERPT => Extent::Excerpt,
                        "; refines-symbols" => Extent::Symbols,
                        line if line.starts_with("; ModuleID = ") && extent != Extent::Symbols => Extent::Module,
                        "; Preheader:" | "; Loop:" => Extent::Loop,
                        _ => extent,
                    };
                    comment = line.starts_with(ATTRIBUTES).then_some(at);
                    None
                }
                first if first == "attributes" || first.starts_with(['@', '%', '!']) => {
                    mentions(line).next().filter(|name| line[name.end..].starts_with(" = ")).map(|name| &line[name])
                }
                _ => None,
            };
            at = range.end;
            match (name, name.and_then(metadata_number)) {
                (_, Some(number)) if number < text.len() => {
                    metadata.resize(metadata.len().max(number + 1), 0..0);
                    metadata[number] = range;
                }
                (Some(name), _) => drop(entities.insert(name.into(), range)),
                (None, _) => {}
            }
        }
        let surroundings = last_module.filter(|_| extent == Extent::Functions).cloned();
        if let Some(module) = &surroundings {
            target.clone_from(&module.target);
        }
        let addressed = OnceCell::new();
        let is_interposing = metadata.iter().any(|line| text[line.clone()].ends_with(INTERPOSING))
            || surroundings.as_ref().is_some_and(|module| module.is_interposing);
        Self {
            header,
            extent,
            target,
            functions,
            is_interposing,
            is_cut,
            surroundings,
            text,
            entities,
            metadata,
            linking,
            addressed,
            latest_excerpt: RefCell::default(),
        }
    }

    /// The lines that define what is spelled `name`, with the comment that lists a function's attributes.
    pub fn entity(&self, name: &str) -> Option<&str> {
        let range = metadata_number(name).map_or_else(|| self.entities.get(name), |number| self.metadata.get(number));
        range.filter(|range| !range.is_empty()).map(|range| &self.text[range.clone()])
    }

    /// The names and the lines of its symbols, types, groups and named metadata, in their order.
    pub fn entities(&self) -> Vec<(&str, &str)> {
        let mut all: Vec<_> = self.entities.iter().collect();
        all.sort_unstable_by_key(|(_, range)| range.start);
        all.into_iter().map(|(name, range)| (&**name, &self.text[range.clone()])).collect()
    }

    /// The names of its symbols, in any order.
    pub fn symbols(&self) -> impl Iterator<Item = &str> {
        self.entities.keys().map(String::as_str).filter(|name| name.starts_with('@'))
    }

    /// Gives an excerpt of it a name. One version is the `after` of a step and the `before` of the next, and those
    /// share their text.
    pub fn named_excerpt(&self, name: &str, text: String) -> Arc<Source> {
        let mut latest = self.latest_excerpt.borrow_mut();
        let known = latest.as_ref().filter(|it| it.text() == text).map(|it| it.renamed(name));
        latest.insert(known.unwrap_or_else(|| Source::new(name, text)).into()).clone()
    }

    pub fn linking(&self) -> impl Iterator<Item = &str> {
        self.linking.iter().map(|range| &self.text[range.clone()])
    }

    pub fn numbered_metadata(&self) -> impl Iterator<Item = &str> {
        self.metadata.iter().map(|range| &self.text[range.clone()])
    }

    pub fn size(&self) -> usize {
        self.text.len()
    }

    /// The comments that it starts with.
    pub fn preamble(&self) -> impl Iterator<Item = &str> {
        self.text.lines().map_while(|line| line.strip_prefix("; "))
    }

    /// For a whole module: the line that tells it from those of other compilations.
    pub fn module_id(&self) -> Option<&str> {
        self.preamble().find(|line| line.starts_with("ModuleID = "))
    }

    pub fn source_file(&self) -> Option<String> {
        let mut lines = self.text.lines().skip_while(|line| line.starts_with("; "));
        let name = lines.next()?.strip_prefix("source_filename = \"")?.strip_suffix('"')?;
        Some(String::from_utf8_lossy(&crate::read::llvm::lexer::unescape(name)).into())
    }

    pub fn is_whole(&self) -> bool {
        matches!(self.extent, Extent::Module | Extent::Symbols)
    }

    pub fn is_from_plugin(&self) -> bool {
        matches!(self.extent, Extent::Excerpt | Extent::Symbols)
    }

    /// Whether it defines a function that passes leave alone.
    pub fn has_optnone(&self) -> bool {
        let listed = |name: &String| self.entity(name)?.strip_prefix(ATTRIBUTES)?.lines().next();
        self.functions.iter().filter_map(listed).any(|list| list.split(' ').any(|word| word == "optnone"))
    }

    /// Whether a module refers to `function` nowhere but in its definition.
    pub fn never_uses(&self, function: &str) -> bool {
        self.extent == Extent::Module
            && mentions::symbols(&self.text).filter(|&(name, _)| name == function).count() == 1
    }

    pub fn has_text_of(&self, other: &Self) -> bool {
        self.text == other.text
    }

    /// Whether a module uses the address of `function` for nothing but calls.
    pub fn only_calls(&self, function: &str) -> bool {
        let addressed = || mentions::addressed(&self.text).into_iter().map(String::from).collect();
        match &self.surroundings {
            Some(module) => module.only_calls(function),
            None => self.extent == Extent::Module && !self.addressed.get_or_init(addressed).contains(function),
        }
    }

    /// Whether the last of the things that a module numbers is there.
    pub fn is_complete(&self) -> bool {
        let is_numbered = |name: &&str| name.starts_with(['#', '!']) && name[1..].parse::<u32>().is_ok();
        let mut numbered = mentions(&self.text).map(|at| &self.text[at]).filter(is_numbered);
        !self.is_cut && (self.extent != Extent::Module || numbered.all(|name| self.entity(name).is_some()))
    }

    /// Where the debug information says that `function` is.
    pub fn location(&self, function: &str) -> Option<Location> {
        if let Some(line) = self.text.strip_prefix("; defined at ").and_then(|rest| rest.lines().next()) {
            let (file, line) = line.rsplit_once(':')?;
            return Some(Location { file: file.into(), line: line.parse().ok()? });
        }
        fn field<'t>(text: &'t str, name: &str) -> Option<&'t str> {
            text.split_once(name)?.1.split([',', ')', ' ']).next()
        }
        let head = self.entity(function)?.lines().find(|line| line.starts_with("define"))?;
        let subprogram = self.entity(field(head, " !dbg ")?)?;
        let file = self.entity(field(subprogram, " file: ")?)?.split('"').nth(1)?;
        let file = String::from_utf8_lossy(&crate::read::llvm::lexer::unescape(file)).into();
        Some(Location { file, line: field(subprogram, " line: ")?.parse().ok()? })
    }
}

/// Starts the comment in which LLVM lists a function's attributes, other than those that are strings.
pub const ATTRIBUTES: &str = "; Function Attrs: ";

/// The line by which the plugin's dump of one function is known.
pub const EXCERPT: &str = "; ModuleID = 'refines-excerpt'";

const INTERPOSING: &str = "!\"SemanticInterposition\", i32 1}\n";

fn metadata_number(name: &str) -> Option<usize> {
    name.strip_prefix('!')?.parse().ok()
}
