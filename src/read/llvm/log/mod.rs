//! Reads what `-print-changed`, `-print-before-all` and `-print-after-all` write, as a stream of steps.
//!
//! It keeps only the latest dump of each function, and parses only the functions that changed.

mod dump;
mod excerpt;

use super::{lexer, step};
use crate::read::{BadInput, Content, Options, Pair};
use crate::source::Source;
use dump::{Dump, Extent, Header};
use excerpt::{Bodies, Excerpt, Reach};
use indexmap::IndexSet;
use std::collections::VecDeque;
use std::io::BufRead;
use std::rc::Rc;
use std::sync::Arc;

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
    /// The dump whose functions are being gone through, and those that are left with their earlier dumps.
    current: Option<(Rc<Dump>, Header)>,
    left: VecDeque<(String, Rc<Dump>)>,
    ending: Vec<Result<Pair, BadInput>>,
}

impl<R: BufRead> Log<R> {
    pub fn new(name: String, input: R, options: Options) -> Self {
        let (header, last_module, bodies, shows_results, on_loops, current, left, ending) = Default::default();
        let input = Some(input);
        Self { name, options, input, header, last_module, bodies, shows_results, on_loops, current, left, ending }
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

    /// Takes in a dump, and notes which of its functions may have changed.
    fn advance(&mut self, dump: Dump) {
        self.shows_results |= dump.header.is_after;
        if dump.extent == Extent::Loop {
            self.on_loops.0.extend((dump.header.is_after || !self.shows_results).then(|| dump.header.pass.clone()));
            self.on_loops.1 = dump.header.function().into();
        }
        if dump.functions.is_empty() {
            return;
        }
        let dump = Rc::new(dump);
        let known = dump.functions.iter().filter_map(|name| Some((name.clone(), self.bodies.get(name)?.clone())));
        let mut known: VecDeque<_> = known.collect();
        let mut header = match known.front() {
            Some((_, earlier)) if !self.shows_results && dump.extent != Extent::Excerpt => {
                Header { is_after: !earlier.header.pass.is_empty(), ..earlier.header.clone() }
            }
            _ => dump.header.clone(),
        };
        let mut passes = std::mem::take(&mut self.on_loops.0);
        if !passes.is_empty() {
            passes.extend(header.is_after.then(|| header.pass.clone()));
            header = Header { is_after: true, pass: Vec::from_iter(passes).join(", "), ..header };
        }
        // Some releases name a loop by its first block, which may be the name of a function too.
        let is_named = |(name, earlier): &&(String, Rc<Dump>)| {
            lexer::name(&name[1..]) == header.function()
                && (earlier.has_text_of(&dump) || !excerpt::are_alike([earlier, &dump], name))
        };
        if let Some(named) = known.iter().filter(|_| header.is_after && known.len() > 1).find(is_named).cloned() {
            known = [named].into();
        }
        self.left = if header.is_after { known } else { VecDeque::new() };
        self.current = Some((dump, header));
    }

    /// Makes the dump that has been gone through the latest one of its functions.
    fn settle(&mut self) {
        let Some((dump, _)) = self.current.take() else { return };
        if dump.extent == Extent::Module {
            self.bodies.clear();
            self.last_module = Some(dump.clone());
        }
        self.bodies.extend(dump.functions.iter().map(|name| (name.clone(), dump.clone())));
    }

    fn pair(&self, spelled: &str, dumps: [&Dump; 2], header: &Header) -> Option<Pair> {
        let function = lexer::name(&spelled[1..]);
        let is_across_functions = header.is_across_functions();
        let has_changed = || {
            !excerpt::are_alike(dumps, spelled)
                || is_across_functions && excerpt::asks_anew(dumps, spelled, &self.bodies)
        };
        if !self.options.wants(&function) || !has_changed() {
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
            Ok(sources) => step(sources, &function, &self.options),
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
            while let Some((name, earlier)) = self.left.pop_front() {
                let (dump, header) = self.current.as_ref()?;
                if let Some(pair) = self.pair(&name, [&earlier, dump], header) {
                    return Some(Ok(pair));
                }
            }
            self.settle();
            if self.input.is_none() {
                break;
            }
            self.read_dump().into_iter().for_each(|dump| self.advance(dump));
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
