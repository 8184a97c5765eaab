//! Reads what `-print-changed`, `-print-before-all` and `-print-after-all` write, as a stream of steps.
//!
//! It keeps only the latest dump of each function, and parses only what changed.

mod dump;
mod excerpt;
mod version;

use super::{context, lexer, mentions, step};
use crate::graph::module::Module;
use crate::graph::pair::Claim;
use crate::read::premises;
use crate::read::{BadInput, Content, Options, Pair};
use crate::source::Source;
use dump::{Dump, Extent, Header};
use excerpt::{Bodies, Excerpt, Reach};
use indexmap::{IndexMap, IndexSet};
use rustc_hash::FxHashSet;
use std::collections::{BTreeMap, VecDeque};
use std::io::BufRead;
use std::rc::Rc;
use std::sync::Arc;
use version::Version;

/// A callee is shown with its body if that is at most this much longer than its caller becomes.
const CALLEE_SLACK: usize = 20_000;

pub fn recognises(start: &str) -> bool {
    let is_pair = start.matches("@src(").count() == 1 && start.matches("@tgt(").count() == 1;
    !is_pair && start.lines().any(|line| Header::parse(line).is_some())
}

pub struct Log<R> {
    name: String,
    options: Options,
    input: Option<R>,
    /// Of the dump that is read next.
    header: Option<Header>,
    last_module: Option<Rc<Dump>>,
    bodies: Bodies,
    /// The log has dumps from after passes. If not, each pass ends where the next begins.
    shows_results: bool,
    /// The loop passes since the last function that was shown whole, and the function of the last.
    on_loops: (IndexSet<String>, String),
    /// The latest whole module, and whether no function has been shown since.
    version: Option<(Version, bool)>,
    /// The functions that a pass has emptied, by their spelling. That is no step if they are deleted later.
    emptied: IndexMap<String, Pair>,
    ready: VecDeque<Pair>,
    /// The changes to symbols. They come last, by name, so that it does not matter how often the module is shown.
    changes: BTreeMap<String, Vec<Pair>>,
    ending: Vec<Result<Pair, BadInput>>,
}

/// The functions that one run of a pass may have changed, by their spelling, each with its two dumps.
type Shown = IndexMap<String, [Rc<Dump>; 2]>;

impl<R: BufRead> Log<R> {
    pub fn new(name: String, input: R, options: Options) -> Self {
        let (header, last_module, bodies, shows_results, on_loops, version, emptied, ready, changes, ending) =
            Default::default();
        let input = Some(input);
        Self {
            name,
            options,
            input,
            header,
            last_module,
            bodies,
            shows_results,
            on_loops,
            version,
            emptied,
            ready,
            changes,
            ending,
        }
    }

    /// The dumps of one run of a pass. The plugin gives each function its own, under the same header.
    fn read_step(&mut self) -> Vec<Rc<Dump>> {
        let mut dumps = Vec::new();
        while let Some(dump) = self.read_dump() {
            let goes_on =
                matches!(dump.extent, Extent::Excerpt | Extent::Symbols) && self.header.as_ref() == Some(&dump.header);
            dumps.push(Rc::new(dump));
            if !goes_on {
                break;
            }
        }
        dumps
    }

    /// Reads up to the next header, and gives the dump that ends there, if it is one.
    fn read_dump(&mut self) -> Option<Dump> {
        let (header, mut text, mut bytes) = (self.header.take(), String::new(), Vec::new());
        let mut ends_in_line = false;
        while let Some(input) = &mut self.input {
            bytes.clear();
            match input.read_until(b'\n', &mut bytes) {
                Ok(0) => self.input = None,
                Ok(_) => {
                    let line = String::from_utf8_lossy(&bytes);
                    if let Some(next) = Header::parse(&line) {
                        self.header = next;
                        break;
                    }
                    // Taken for a message, it would join two dumps and hide the step between them.
                    if Header::is_damaged(&line) {
                        let shown: String = line.trim_end().chars().take(200).collect();
                        self.fail(&format!("has a header that cannot be read: {shown:?}"));
                        break;
                    }
                    ends_in_line = !line.ends_with('\n') && !line.trim_end().ends_with(['}', ')']);
                    text.extend(header.iter().flat_map(|_| [line.trim_end(), "\n"]));
                }
                Err(error) => self.fail(&format!("could not be read: {error}")),
            }
        }
        let dump = Dump::new(header?, text, self.last_module.as_ref());
        let lacks_functions = dump.functions.is_empty() && dump.extent == Extent::Module && !self.bodies.is_empty();
        if dump.is_cut || self.input.is_none() && (ends_in_line || lacks_functions || !dump.is_complete()) {
            let (when, pass) = (if dump.header.is_after { "after" } else { "before" }, &dump.header.pass);
            self.ending.push(Err(BadInput(format!("error: {} is cut short in the dump {when} {pass}\n", self.name))));
            return None;
        }
        Some(dump)
    }

    fn fail(&mut self, why: &str) {
        self.ending.push(Err(BadInput(format!("error: {} {why}\n", self.name))));
        self.input = None;
    }

    /// Takes in the dumps of one step, and makes pairs of what has changed.
    fn advance(&mut self, mut dumps: Vec<Rc<Dump>>) {
        let Some(first) = dumps.first().cloned() else { return };
        self.shows_results |= first.header.is_after;
        if first.extent == Extent::Loop {
            self.on_loops.0.extend((first.header.is_after || !self.shows_results).then(|| first.header.pass.clone()));
            self.on_loops.1 = first.header.function().into();
        }
        let whole = dumps.iter().find(|dump| matches!(dump.extent, Extent::Module | Extent::Symbols));
        let version = whole.map(|dump| Version::new(dump.clone(), &self.options));
        dumps.retain(|dump| dump.extent != Extent::Symbols && !dump.functions.is_empty());
        if dumps.is_empty() && version.is_none() {
            return;
        }
        let functions = dumps.iter().flat_map(|dump| dump.functions.iter().map(move |name| (name, dump)));
        let shown =
            functions.filter_map(|(name, dump)| Some((name.clone(), [self.bodies.get(name)?.clone(), dump.clone()])));
        let mut shown: Shown = shown.collect();
        let header = self.ending_pass(&first, &shown);
        if header.is_after {
            narrow(&mut shown, &header);
            let earlier = self.version.as_ref().zip(version.as_ref());
            let versions = earlier.filter(|((old, _), new)| old.is_of_same_module(new) && old.differs_from(new));
            let exact = versions.filter(|((_, is_current), _)| *is_current && header.is_across_functions());
            let outlines = exact.and_then(|((old, _), new)| Some([old.module().ok()?, new.module().ok()?]));
            let (pairs, emptied) = self.function_pairs(&shown, &dumps, &header, outlines);
            for pair in
                versions.into_iter().flat_map(|((old, _), new)| old.pairs(new, &self.name, &header, &self.options))
            {
                self.changes.entry(pair.function.clone()).or_default().push(pair);
            }
            self.ready.extend(pairs);
            self.emptied.extend(emptied);
        }
        self.settle(dumps, version);
    }

    /// The pass whose result `dump` shows, if any.
    fn ending_pass(&mut self, dump: &Dump, shown: &Shown) -> Header {
        let earlier = shown
            .first()
            .map(|(_, [earlier, _])| earlier)
            .or(self.last_module.as_ref().filter(|_| dump.extent == Extent::Module));
        let header = match earlier {
            Some(earlier) if !self.shows_results && !matches!(dump.extent, Extent::Excerpt | Extent::Symbols) => {
                Header { is_after: !earlier.header.pass.is_empty(), ..earlier.header.clone() }
            }
            _ => dump.header.clone(),
        };
        let mut passes = std::mem::take(&mut self.on_loops.0);
        if passes.is_empty() {
            return header;
        }
        passes.extend(header.is_after.then(|| header.pass.clone()));
        Header { is_after: true, pass: Vec::from_iter(passes).join(", "), ..header }
    }

    /// Makes the dumps that have been gone through the latest ones of their functions.
    fn settle(&mut self, dumps: Vec<Rc<Dump>>, version: Option<Version>) {
        if let Some(version) = &version {
            let defined: FxHashSet<_> = version.dump.functions.iter().collect();
            self.emptied.retain(|name, _| defined.contains(name));
            // The plugin makes up a name for a function that has none, but shows the module as it is.
            self.bodies.retain(|name, _| defined.contains(name) || name.starts_with("@unnamed."));
            if version.dump.extent == Extent::Module {
                self.last_module = Some(version.dump.clone());
            }
        }
        self.version = version.map(|new| (new, true)).or(self.version.take().map(|(old, _)| (old, false)));
        for dump in dumps {
            self.bodies.extend(dump.functions.iter().map(|name| (name.clone(), dump.clone())));
        }
    }

    /// The pairs that are wanted, with their premises; and apart from them, those of the functions that were emptied.
    fn function_pairs(
        &self,
        shown: &Shown,
        dumps: &[Rc<Dump>],
        header: &Header,
        outlines: Option<[&Module; 2]>,
    ) -> (Vec<Pair>, Vec<(String, Pair)>) {
        let pair = |(name, [old, new]): (&String, &[Rc<Dump>; 2])| self.pair(name, [old, new], header, outlines);
        let (mut pairs, mut emptied) = (Vec::new(), Vec::new());
        for entry @ (name, [_, new]) in shown.iter().filter(|(name, _)| self.options.wants(&lexer::name(&name[1..]))) {
            match pair(entry) {
                Some(pair) if header.is_across_functions() && excerpt::is_emptied(new, name) => {
                    let why = "the function was emptied, and the log does not show that it was then deleted";
                    emptied.push((name.clone(), Pair { content: Content::Unsupported(why.into()), ..pair }));
                }
                pair => pairs.extend(pair),
            }
        }
        let needs = |content: &Content| context::assumed(content, |callee| self.callers(callee, dumps));
        premises::link(pairs.iter_mut().collect(), needs, |claim| {
            let Claim::Function(wanted) = claim else { return None };
            Some(pair(shown.iter().find(|(name, _)| lexer::name(&name[1..]) == *wanted)?)?.content)
        });
        (pairs, emptied)
    }

    /// The functions that call `callee` once the step with these dumps is done.
    fn callers(&self, callee: &str, dumps: &[Rc<Dump>]) -> Vec<String> {
        let is_whole = dumps.iter().any(|dump| dump.extent == Extent::Module);
        let mut latest: BTreeMap<_, _> = self.bodies.iter().filter(|_| !is_whole).collect();
        latest.extend(dumps.iter().flat_map(|dump| dump.functions.iter().map(move |name| (name, dump))));
        let calls = |(name, dump): &(&String, &Rc<Dump>)| {
            let mut mentioned = mentions::symbols(dump.entity(name).unwrap_or_default()).skip(1);
            mentioned.any(|(name, _)| lexer::name(&name[1..]) == callee)
        };
        latest.into_iter().filter(calls).map(|(name, _)| lexer::name(&name[1..]).into()).collect()
    }

    fn pair(&self, spelled: &str, dumps: [&Dump; 2], header: &Header, outlines: Option<[&Module; 2]>) -> Option<Pair> {
        let function = lexer::name(&spelled[1..]);
        let is_across_functions = header.is_across_functions();
        let has_changed = || {
            !excerpt::are_alike(dumps, spelled)
                || excerpt::reads_other_constant(dumps, spelled)
                || is_across_functions && excerpt::asks_anew(dumps, spelled, &self.bodies)
        };
        if !has_changed() {
            return None;
        }
        let may_inline =
            is_across_functions && excerpt::callees(dumps[0], spelled) != excerpt::callees(dumps[1], spelled);
        let longest = if may_inline { dumps[1].entity(spelled)?.len() + CALLEE_SLACK } else { 0 };
        let source = |side: usize| {
            let reach = Reach { is_across_functions, longest_callee: [longest, 0][side] };
            let text = Excerpt::of(dumps[side], spelled, &self.bodies, reach)?;
            Ok::<_, String>(Arc::new(Source::new(["before", "after"][side], text)))
        };
        let sources = source(0).and_then(|before| Ok([before, source(1)?]));
        let content = match &sources {
            Ok(sources) => step(sources, &function, outlines, &self.options),
            Err(missing) => Content::Unsupported(format!("{} ({missing})", lack(dumps))),
        };
        Some(Pair {
            step: Some(header.pass.clone()),
            location: dumps[1].location(spelled),
            excerpts: sources.ok(),
            ..Pair::new(&self.name, &function, content)
        })
    }
}

/// Keeps only the function that a pass ran on, if the dump shows others too.
fn narrow(shown: &mut Shown, header: &Header) {
    // Some releases name a loop by its first block, which may be the name of a function too.
    let is_named = |(name, [old, new]): &(&String, &[Rc<Dump>; 2])| {
        lexer::name(&name[1..]) == header.function() && (old.has_text_of(new) || !excerpt::are_alike([old, new], name))
    };
    if let Some(named) = shown.iter().filter(|_| shown.len() > 1).find(is_named).map(|(name, _)| name.clone()) {
        shown.retain(|name, _| *name == named);
    }
}

fn lack(dumps: [&Dump; 2]) -> &'static str {
    match dumps.iter().any(|dump| dump.extent == Extent::Functions) {
        true => "without `-print-module-scope`, the log does not show all that the function refers to",
        false => "the log does not show all that the function refers to",
    }
}

impl<R: BufRead> Iterator for Log<R> {
    type Item = Result<Pair, BadInput>;

    fn next(&mut self) -> Option<Self::Item> {
        loop {
            if let Some(pair) = self.ready.pop_front() {
                return Some(Ok(pair));
            }
            if self.input.is_none() {
                break;
            }
            let dumps = self.read_step();
            self.advance(dumps);
        }
        self.ready.extend(std::mem::take(&mut self.emptied).into_values());
        self.ready.extend(std::mem::take(&mut self.changes).into_values().flatten());
        if let Some(pair) = self.ready.pop_front() {
            return Some(Ok(pair));
        }
        match self.on_loops.0.pop() {
            Some(pass) if self.options.wants(&self.on_loops.1) => {
                let why = "without `-print-module-scope`, the log shows only a loop of the function";
                let content = Content::Unsupported(why.into());
                Some(Ok(Pair { step: Some(pass), ..Pair::new(&self.name, &self.on_loops.1, content) }))
            }
            _ => self.ending.pop(),
        }
    }
}
