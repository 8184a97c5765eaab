//! Follows one module through one pipeline of passes.
//!
//! The steps chain by construction: each dump of a function or of the module is compared with the latest one, which it
//! then replaces. So every difference between the first dump and the last ends as a pair, a stage or an error. What is
//! left to check is that the log has both ends, and that nothing changed between one pass's end and the next's start.

use super::dump::{Dump, Extent};
use super::excerpt::{self, Bodies};
use super::header::{EARLIER_PASS, Header};
use super::ledger::Ledger;
use super::step::{Link, Step};
use super::unread::Reader;
use super::version::Version;
use super::{passes, renaming};
use crate::read::llvm::lexer;
use crate::read::{Content, Options, Pair};
use crate::verdict::Stage;
use indexmap::{IndexMap, IndexSet};
use rustc_hash::FxHashSet;
use std::rc::Rc;

/// The plugin makes up a name for a function that has none, but shows the module as it is.
const UNNAMED: &str = "@unnamed.";

/// Who had the log written.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum LogOrigin {
    User,
    /// `refines run`, by a compiler.
    Compiler,
    /// `refines run`, by a linker, whose modules are named after their sources.
    Linker,
}

pub struct Chain {
    /// The `file` of its pairs.
    file: String,
    origin: LogOrigin,
    reader: Rc<Reader>,
    bodies: Bodies,
    pub last_module: Option<Rc<Dump>>,
    /// The latest whole module, and whether no function has been shown since.
    version: Option<(Version, bool)>,
    /// The log has dumps from after passes. If not, each pass ends where the next begins.
    shows_results: bool,
    /// The pass whose input was shown last, while its output has not been.
    running: Option<String>,
    /// The function that the latest header named. Those of loops do not always name theirs.
    current: String,
    /// By function, the passes since it was last shown whole. They are checked with the next step that shows it.
    unshown: IndexMap<String, Unshown>,
    emptied: IndexMap<String, Pair>,
    /// Instruction selection follows, so no dump of IR shows what the last pass on a function left.
    pub reaches_machine_code: bool,
}

#[derive(Default)]
struct Unshown {
    passes: IndexSet<String>,
    /// The log has nothing at all of what this one did.
    invalidating: Option<String>,
}

impl Chain {
    pub fn new(file: &str, origin: LogOrigin, options: &Options) -> Self {
        Self {
            file: file.into(),
            origin,
            reader: Reader { options: options.clone(), recent: Default::default() }.into(),
            bodies: Bodies::default(),
            last_module: None,
            version: None,
            shows_results: false,
            running: None,
            current: String::new(),
            unshown: IndexMap::new(),
            emptied: IndexMap::new(),
            reaches_machine_code: false,
        }
    }

    pub fn has_functions(&self) -> bool {
        !self.bodies.is_empty()
    }

    /// A log may hold several compilations, one after the other.
    pub fn is_continued_by(&self, dump: &Dump) -> bool {
        let is_other = |(old, _): &(Version, bool)| old.dump.module_id() != dump.module_id();
        dump.header != Header::default() && !(dump.extent == Extent::Module && self.version.iter().any(is_other))
    }

    pub fn invalidate(&mut self, pass: String) {
        let unshown = self.unshown.entry(self.current.clone()).or_default();
        unshown.passes.insert(pass.clone());
        unshown.invalidating = Some(pass);
    }

    /// Takes in the dumps of one run of a pass, and makes pairs of what has changed.
    pub fn advance(&mut self, mut dumps: Vec<Rc<Dump>>, ledger: &mut Ledger) {
        let Some(first) = dumps.first().cloned() else { return };
        if !first.is_from_plugin() {
            self.note(&first.header);
        }
        if let (Extent::Functions, [only]) = (first.extent, &first.functions[..]) {
            self.current = lexer::name(&only[1..]).into();
        }
        if first.extent == Extent::Loop && (first.header.is_after || !self.shows_results) {
            self.unshown.entry(self.current.clone()).or_default().passes.insert(first.header.pass.clone());
        }
        let version =
            dumps.iter().find(|dump| dump.is_whole()).map(|dump| Version::new(dump.clone(), &self.reader.options));
        dumps.retain(|dump| dump.extent != Extent::Symbols && !dump.functions.is_empty());
        if dumps.is_empty() && version.is_none() {
            return;
        }
        if self.bodies.is_empty() && self.version.is_none() {
            self.begin(version.as_ref().map_or(&first, |version| &version.dump), ledger);
            self.settle(dumps, version);
            if let Some(function) = self.stray_function() {
                ledger.fail(&format!("does not start with `{function}` as the pipeline was given it"));
            }
        } else {
            self.compare(&first, &dumps, version.as_ref(), ledger);
            self.settle(dumps, version);
        }
    }

    /// Follows which pass is running, and on which function.
    pub fn note(&mut self, header: &Header) {
        self.shows_results |= header.is_after;
        self.running = (!header.is_after && !header.pass.is_empty()).then(|| header.pass.clone());
        let named = header.function().trim_start_matches('(').split([',', ')']).next().unwrap_or_default();
        if [format!("@{named}"), format!("@\"{named}\"")].iter().any(|it| self.bodies.contains_key(it)) {
            self.current = named.into();
        }
    }

    fn begin(&mut self, dump: &Dump, ledger: &mut Ledger) {
        let Header { is_after, pass, .. } = &dump.header;
        if *is_after && !passes::only_reads(pass) {
            ledger.fail(&format!(
                "does not show the input of its first pass, {pass}; use -print-changed, or add -print-before-all"
            ));
        }
        if dump.has_optnone() {
            ledger.leave(Stage::Unoptimised);
        }
        // Under full LTO the linker has merged the modules into one, which it gives this name.
        let source = dump.source_file().filter(|name| self.origin == LogOrigin::Linker && name != "ld-temp.o");
        self.file = source.unwrap_or(std::mem::take(&mut self.file));
    }

    /// The pass that lies between `earlier` and `dump`. It is not `is_after` if the log shows none there.
    fn between(&self, earlier: Option<&Dump>, dump: &Dump) -> Header {
        match earlier.filter(|_| !self.shows_results && !dump.is_from_plugin()) {
            Some(earlier) => Header { is_after: !earlier.header.pass.is_empty(), ..earlier.header.clone() },
            None => dump.header.clone(),
        }
    }

    fn compare(&mut self, first: &Dump, dumps: &[Rc<Dump>], version: Option<&Version>, ledger: &mut Ledger) {
        let mut links = self.links(dumps);
        let earlier = links.first().map(|link| &link.dumps[0]).or(self.last_module.as_ref());
        let mut header = self.between(earlier.map(|dump| &**dump), first);
        if !header.is_after {
            header = Header::across_functions(EARLIER_PASS);
        }
        self.blame_others(&mut links);
        if !self.bridge_gaps(&mut links, ledger) {
            return;
        }
        let versions = self.version.as_ref().zip(version).filter(|((old, _), new)| old.differs_from(new));
        let exact = versions.filter(|((_, is_current), _)| *is_current && header.is_across_functions());
        let outlines = exact.and_then(|((old, _), new)| Some([old.module().ok()?, new.module().ok()?]));
        let merges = &exact.map(|((old, _), new)| old.merges_in(new, &header)).unwrap_or_default();
        let step = Step {
            file: &self.file,
            reader: &self.reader,
            bodies: &self.bodies,
            dumps,
            outlines,
            merges,
            both: Default::default(),
        };
        let outcome = step.outcome(&links);
        if let Some(((old, _), new)) = versions {
            old.pairs(new, merges, &self.file, &header, &self.reader.options)
                .into_iter()
                .for_each(|pair| ledger.add_change(pair));
        }
        outcome.pairs.into_iter().for_each(|pair| ledger.add(pair));
        outcome.unclaimed.into_iter().for_each(|stage| ledger.leave(stage));
        self.emptied.extend(outcome.emptied);
    }

    /// One for each function that has been shown before. One that is new is a change to the module's symbols.
    fn links(&self, dumps: &[Rc<Dump>]) -> Vec<Link> {
        let functions = dumps.iter().flat_map(|dump| dump.functions.iter().map(move |name| (name, dump)));
        let link = |(name, new): (&String, &Rc<Dump>)| {
            let old = self.bodies.get(name)?;
            Some(Link {
                function: name.clone(),
                header: self.between(Some(old), new),
                dumps: [old.clone(), new.clone()],
            })
        };
        functions.filter_map(link).collect()
    }

    /// Says which passes may have changed each function, where that is not just the one that ran on it.
    fn blame_others(&self, links: &mut Vec<Link>) {
        // Some releases name a loop by its first block, which may be the name of a function too.
        let is_own = |link: &Link| link.name() == link.header.function();
        let is_sure = |link: &Link| link.dumps[0].has_text_of(&link.dumps[1]) || !link.is_alike();
        let has_owner = links.len() > 1 && links.iter().any(|link| is_own(link) && is_sure(link));
        links.retain_mut(|link| {
            let is_bystander = has_owner && !is_own(link) && !link.header.is_across_functions();
            if let Some(unshown) = self.unshown.get(&*link.name()) {
                let last = Some(&link.header.pass).filter(|_| link.header.is_after && !is_bystander);
                let passes: IndexSet<_> = unshown.passes.iter().chain(last).map(String::as_str).collect();
                let pass = Vec::from_iter(passes).join(", ");
                link.header = match unshown.invalidating {
                    Some(_) => Header::across_functions(&pass),
                    None => Header { is_after: true, pass, unit: link.header.unit.clone() },
                };
            } else if is_bystander && link.header.is_after {
                link.header = Header::across_functions(&link.header.pass);
                return !link.is_alike();
            }
            link.header.is_after || !link.is_alike()
        });
    }

    /// Deals with the functions that changed between the end of one pass and the start of the next. Under `run` that
    /// is a step like any other. In a user's log the two dumps may be of different compilations, so it is an error.
    fn bridge_gaps(&self, links: &mut [Link], ledger: &mut Ledger) -> bool {
        for link in links.iter_mut().filter(|link| !link.header.is_after) {
            if self.origin == LogOrigin::User && !link.is_emptied() && self.reader.options.wants(&link.name()) {
                let [last, next] = link.dumps.each_ref().map(|dump| &dump.header.pass);
                ledger.fail(&format!(
                    "leaves out what changed `{}` between {last} and {next}; use -print-changed -print-module-scope",
                    link.name()
                ));
                return false;
            }
            link.header = Header::across_functions(EARLIER_PASS);
        }
        true
    }

    /// Makes the dumps that have been gone through the latest ones of their functions.
    fn settle(&mut self, dumps: Vec<Rc<Dump>>, version: Option<Version>) {
        if let Some(version) = &version {
            let defined: FxHashSet<_> = version.dump.functions.iter().collect();
            self.emptied.retain(|name, _| defined.contains(name));
            self.bodies.retain(|name, _| defined.contains(name) || name.starts_with(UNNAMED));
            self.unshown.clear();
            if version.dump.extent == Extent::Module {
                self.last_module = Some(version.dump.clone());
            }
        }
        self.version = version.map(|new| (new, true)).or(self.version.take().map(|(old, _)| (old, false)));
        for dump in dumps {
            for name in &dump.functions {
                self.unshown.shift_remove(&*lexer::name(&name[1..]));
                self.bodies.insert(name.clone(), dump.clone());
            }
        }
    }

    /// The pipeline has ended.
    pub fn finish(self, ledger: &mut Ledger) {
        if let Some(pass) = self.unfinished_pass().filter(|_| !self.reaches_machine_code) {
            ledger.fail(&format!(
                "does not show the output of its last pass, {pass}; use -print-changed, or add -print-after-all"
            ));
        }
        if let Some(function) = self.stray_function() {
            ledger.fail(&format!("has lost a step: the last one on `{function}` is not what the pipeline left"));
        }
        self.emptied.into_values().for_each(|pair| ledger.add(pair));
        for (function, mut unshown) in self.unshown.into_iter().filter(|(name, _)| self.reader.options.wants(name)) {
            if let Some(pass) = unshown.invalidating {
                ledger.fail(&format!("does not show what {pass} left of `{function}`; add -print-after-all"));
            } else {
                let why = "without `-print-module-scope`, the log shows only a loop of the function";
                let pair = Pair::new(&self.file, &function, Content::Unsupported(why.into()));
                ledger.add(Pair { step: unshown.passes.pop(), ..pair });
            }
        }
    }

    /// A pass whose input the log shows, and whose output it does not.
    fn unfinished_pass(&self) -> Option<&str> {
        let latest = self.bodies.values().filter(|dump| !self.shows_results && !dump.is_from_plugin());
        let started = latest.map(|dump| &dump.header.pass).chain(&self.running);
        started.map(String::as_str).filter(|pass| !pass.is_empty() && !passes::only_reads(pass)).min()
    }

    /// The plugin starts and ends with LLVM's own print of the module. This is a function in it that is not as the
    /// plugin last wrote it.
    fn stray_function(&self) -> Option<&str> {
        let module = self.version.as_ref().map(|(it, _)| &it.dump).filter(|dump| dump.extent == Extent::Symbols)?;
        let is_reached = |name: &str| match self.bodies.get(name) {
            Some(latest) => {
                renaming::are_same(excerpt::instructions(latest, name), excerpt::instructions(module, name))
            }
            None => name[1..].parse::<u32>().is_ok(),
        };
        module.functions.iter().find(|name| !is_reached(name)).map(|name| &name[1..])
    }
}
