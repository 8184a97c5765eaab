//! Reads what `-print-changed`, `-print-before-all` and `-print-after-all` write, as a stream of steps.
//!
//! It keeps only the latest dump of each function, and parses only what changed, as late as it can.

mod chain;
mod contracts;
mod dump;
mod entries;
mod excerpt;
mod header;
mod ledger;
mod passes;
mod programs;
mod renaming;
mod step;
mod unread;
mod version;

use super::mentions;
use crate::read::{Options, Record};
use crate::verdict::Stage;
use chain::Chain;
pub use chain::LogOrigin;
use dump::{Dump, Extent};
use entries::{End, Entries, Entry};
use header::{Divider, Header};
use ledger::Ledger;
use rustc_hash::FxHashSet;
use std::io::BufRead;
use std::rc::Rc;

/// A file with `src` and `tgt` functions is no log, whatever comments were pasted with them.
pub fn recognises(start: &str) -> bool {
    let lines = || start.split(['\n', '\r']);
    let heads = lines().filter(|line| line.starts_with("define "));
    let defined: Vec<_> = heads.filter_map(|line| Some(mentions::symbols(line).next()?.0)).collect();
    let distinct: FxHashSet<_> = defined.iter().copied().collect();
    let has_partner =
        |name: &&str| name.strip_prefix("@src").is_some_and(|it| distinct.contains(&*format!("@tgt{it}")));
    let is_pair = distinct.len() == defined.len() && defined.iter().any(has_partner);
    !is_pair && lines().any(|line| Divider::parse(line).is_some())
}

pub struct Log<R> {
    name: String,
    origin: LogOrigin,
    options: Options,
    entries: Entries<R>,
    chain: Chain,
    /// The dumps of one run of a pass. The plugin gives each function its own, under the same header.
    step: Vec<Rc<Dump>>,
    /// How many dumps the plugin's pipeline has had, while one is running.
    plugin_dumps: Option<usize>,
    has_pipeline: bool,
    has_ended: bool,
    ledger: Ledger,
}

impl<R: BufRead> Log<R> {
    pub fn new(name: String, input: R, options: Options) -> Self {
        Self::of(LogOrigin::User, name, input, options)
    }

    pub fn of(origin: LogOrigin, name: String, input: R, options: Options) -> Self {
        let subject = if origin == LogOrigin::User { name.clone() } else { format!("the log of the passes on {name}") };
        Self {
            chain: Chain::new(&name, origin, &options),
            name,
            origin,
            options,
            entries: Entries::new(input),
            step: Vec::new(),
            plugin_dumps: None,
            has_pipeline: false,
            has_ended: false,
            ledger: Ledger::new(subject),
        }
    }

    /// Whether it has shown that passes were being watched, even if none changed anything.
    pub fn has_pipeline(&self) -> bool {
        self.has_pipeline
    }

    /// The last of what the compiler itself has said.
    pub fn messages(&self) -> impl Iterator<Item = &str> {
        self.entries.messages()
    }

    fn read_entry(&mut self) {
        let entry = self.entries.next();
        if !matches!(&entry, Some(Entry::Dump { header, .. }) if self.step.iter().take(1).any(|it| it.header == *header))
        {
            self.end_step();
        }
        match entry {
            Some(Entry::Dump { header, text, end }) => self.read_dump(header, text, end),
            Some(Entry::Divider(divider)) => self.read_divider(divider),
            Some(Entry::Fault(why)) => self.ledger.fail(&why),
            None => {
                self.end_pipeline(None);
                self.has_ended = true;
            }
        }
    }

    fn read_dump(&mut self, header: Header, text: String, end: End) {
        let is_empty = text.trim_start().is_empty();
        let dump = Dump::new(header, text, self.chain.last_module.as_ref());
        let lacks_functions = dump.functions.is_empty() && dump.extent == Extent::Module && self.chain.has_functions();
        if dump.is_cut || end == End::Line || end == End::Input && (is_empty || lacks_functions || !dump.is_complete())
        {
            let (when, pass) = (if dump.header.is_after { "after" } else { "before" }, &dump.header.pass);
            return self.ledger.fail(&format!("is cut short in the dump {when} {pass}"));
        }
        self.has_pipeline |= dump.is_whole() || !dump.functions.is_empty();
        if dump.is_from_plugin() {
            self.plugin_dumps.iter_mut().for_each(|count| *count += 1);
            return self.step.push(Rc::new(dump));
        }
        self.end_step();
        if !self.chain.is_continued_by(&dump) {
            self.end_pipeline(None);
        }
        self.chain.advance(vec![Rc::new(dump)], &mut self.ledger);
    }

    fn read_divider(&mut self, divider: Divider) {
        match divider {
            Divider::Unchanged(header) => self.chain.note(&header),
            Divider::Invalidated(pass) => self.chain.invalidate(pass),
            Divider::Filtered => self.ledger.leave(Stage::Filtered),
            Divider::MachineCode => {
                self.chain.reaches_machine_code = true;
                self.ledger.leave(Stage::CodeGeneration);
            }
            Divider::Start => {
                self.end_pipeline(None);
                (self.plugin_dumps, self.has_pipeline) = (Some(0), true);
            }
            Divider::End(count) => self.end_pipeline(Some(count)),
            Divider::Dump(_) | Divider::Other => {}
        }
    }

    fn end_step(&mut self) {
        self.chain.advance(std::mem::take(&mut self.step), &mut self.ledger);
    }

    /// `written` is how many dumps the plugin says that it wrote.
    fn end_pipeline(&mut self, written: Option<usize>) {
        let chain = std::mem::replace(&mut self.chain, Chain::new(&self.name, self.origin, &self.options));
        match (self.plugin_dumps.take(), written) {
            (read, written) if read == written => {}
            (_, None) => self.ledger.fail("stops before the end of a pipeline"),
            (read, Some(written)) => self.ledger.fail(&format!("has {} of {written} dumps", read.unwrap_or(0))),
        }
        chain.finish(&mut self.ledger);
    }
}

impl<R: BufRead> Iterator for Log<R> {
    type Item = Record;

    /// Stages and errors come after all the steps.
    fn next(&mut self) -> Option<Record> {
        while !self.has_ended {
            if let Some(step) = self.ledger.next_step() {
                return Some(step);
            }
            self.read_entry();
        }
        self.ledger.next_of_ending()
    }
}
