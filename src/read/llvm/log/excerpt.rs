//! Writes one function of a dump as a small module: with what it refers to, and without debug information.
//!
//! Attribute groups and metadata are numbered afresh, so the text does not depend on the rest of the dump.

use super::dump::{ATTRIBUTES, Dump, Extent};
use crate::read::llvm::callees::{DEMANDS, INEXACT};
use crate::read::llvm::mentions::{self, mentions};
use crate::read::llvm::{Unit, marks};
use rustc_hash::{FxHashMap, FxHashSet};
use std::collections::VecDeque;
use std::fmt::Write;
use std::rc::Rc;

/// How deep callees' bodies are followed.
const MAX_DEPTH: usize = 4;
/// With any of these, a definition is the one that its own library uses.
const STAYING_WITHIN: &[&str] = &["dso_local", "hidden", "internal", "private", "protected"];

/// What passes often change in a header, and no caller relies on.
const NO_PROMISES: &[&str] = &["fastcc", "local_unnamed_addr", "unnamed_addr"];

/// For each function with a body, the latest dump that has it.
pub type Bodies = FxHashMap<String, Rc<Dump>>;

#[derive(Default)]
pub struct Excerpt<'d> {
    text: String,
    /// Groups and metadata, with their new numbers.
    numbers: FxHashMap<(*const Dump, &'d str), usize>,
    seen: FxHashSet<&'d str>,
    details: VecDeque<(&'d Dump, &'d str)>,
    symbols: VecDeque<(&'d Dump, &'d str, usize)>,
    depth: usize,
    /// The first thing that is mentioned and not in the log.
    missing: Option<String>,
}

/// What a step may have made use of.
#[derive(Clone, Copy)]
pub struct Reach {
    pub is_across_functions: bool,
    /// The callees with no more text than this get their bodies.
    pub longest_callee: usize,
}

/// A function as it is printed.
struct Printed<'d> {
    /// What the comment above it lists.
    listed: &'d str,
    /// Up to the end of its attributes.
    head: &'d str,
    /// The rest of that line.
    tail: &'d str,
    body: &'d str,
}

impl<'d> Printed<'d> {
    fn of(text: &'d str) -> Self {
        let commented = text.strip_prefix(ATTRIBUTES).and_then(|rest| rest.split_once('\n'));
        let (listed, text) = commented.unwrap_or(("", text));
        let (line, body) = text.split_once('\n').unwrap_or((text, ""));
        let name_end = mentions(line).find(|at| line[at.start..].starts_with('@')).map_or(0, |at| at.end);
        let mut depth = 0;
        let closes = |byte: u8| {
            depth += i32::from(byte == b'(') - i32::from(byte == b')');
            depth <= 0
        };
        let start = line[name_end..].bytes().position(closes).map_or(line.len(), |length| name_end + length);
        let later = [" section ", " partition ", " comdat", " align ", " gc ", " pre", " pro", " per", " !", " {"];
        let end = later.iter().filter_map(|word| line[start..].find(word)).min().map_or(line.len(), |it| start + it);
        Self { listed, head: &line[..end], tail: &line[end..], body }
    }

    fn is_local(&self) -> bool {
        self.head.starts_with("define internal ") || self.head.starts_with("define private ")
    }

    fn is_inexact(&self) -> bool {
        self.head.split(' ').nth(1).is_some_and(|word| INEXACT.contains(&word))
    }

    fn is_interposable(&self, dump: &Dump) -> bool {
        let stays_within = self.head.split(' ').any(|word| STAYING_WITHIN.contains(&word));
        self.head.starts_with("define ")
            && (matches!(self.head.split(' ').nth(1), Some("weak" | "linkonce"))
                || dump.is_interposing && !stays_within)
    }

    /// For a function from the plugin, which has its marks in its group.
    fn has_mark(&self, dump: &Dump, mark: &str) -> bool {
        mentions(self.head)
            .filter_map(|at| dump.entity(&self.head[at]).filter(|it| it.starts_with("attributes")))
            .any(|group| group.contains(mark))
    }
}

/// The names that `function` calls, in order of name.
pub fn callees<'d>(dump: &'d Dump, function: &str) -> Vec<&'d str> {
    let called = mentions::symbols(dump.entity(function).unwrap_or_default()).filter(|&(_, is_called)| is_called);
    let mut names: Vec<_> = called.map(|(name, _)| name).filter(|name| !name.starts_with("@llvm.")).collect();
    names.sort_unstable();
    names
}

/// The lines of the instructions of `function`.
pub fn instructions<'d>(dump: &'d Dump, function: &str) -> impl Iterator<Item = &'d str> {
    let lines = Printed::of(dump.entity(function).unwrap_or_default()).body.lines();
    lines.filter(|line| line.starts_with(' ') && !is_debug(line))
}

pub fn is_debug(line: &str) -> bool {
    line.trim_start().starts_with("#dbg_") || line.contains("call void @llvm.dbg.")
}

/// Whether two of the plugin's dumps have the same attributes for `name`, if it is a function that both show.
pub fn promises_the_same(dumps: [&Dump; 2], name: &str) -> bool {
    let [old, new] = dumps.map(|dump| {
        let head = Printed::of(dump.entity(name).filter(|text| !text.starts_with('@'))?).head;
        let group = head.rsplit_once(" #").filter(|(_, number)| number.bytes().all(|it| it.is_ascii_digit()));
        let members = |start: &str| Some(dump.entity(&head[start.len() + 1..])?.split_once(" = ")?.1);
        Some(group.map_or((head, None), |(start, _)| (start, members(start))))
    });
    let words = |head| str::split(head, ' ').filter(|word| !NO_PROMISES.contains(word));
    old.zip(new).is_none_or(|(old, new)| old.1 == new.1 && (old.0 == new.0 || words(old.0).eq(words(new.0))))
}

/// Whether the dump that defines a function, and one that may only declare it, give it the same attributes.
pub fn declares_the_same(dumps: [&Dump; 2], name: &str) -> bool {
    let [old, new] = dumps.map(|dump| {
        let head = Printed::of(dump.entity(name)?).head;
        let group =
            |word| if str::starts_with(word, '#') { dump.entity(word)?.split_once(" = ").map(|it| it.1) } else { None };
        let words =
            head.split(' ').skip(1).flat_map(|word| group(word).unwrap_or(word).split([' ', ',', '(', ')', '\n']));
        let counts = |word: &&str| {
            !word.is_empty()
                && !word.starts_with('%')
                && !word.starts_with("\"refines-")
                && !Unit::is_about_symbol(word)
        };
        Some(words.filter(counts).collect::<Vec<_>>())
    });
    new.is_none() || old == new
}

pub fn is_local(dump: &Dump, function: &str) -> bool {
    Printed::of(dump.entity(function).unwrap_or_default()).is_local()
}

/// Whether the module has every call of `function`, which `dump` defines.
pub fn is_only_called(dump: &Dump, function: &str) -> bool {
    let printed = Printed::of(dump.entity(function).unwrap_or_default());
    printed.is_local() && (printed.has_mark(dump, marks::ONLY_CALLED) || dump.only_calls(function))
}

/// Whether no other body can take the place of this one.
pub fn is_exact(dump: &Dump, function: &str) -> bool {
    let printed = Printed::of(dump.entity(function).unwrap_or_default());
    let is_marked = [marks::REPLACEABLE, marks::INTERPOSABLE].iter().any(|mark| printed.has_mark(dump, mark));
    !is_marked && !printed.is_inexact() && !printed.is_interposable(dump)
}

pub fn refers_to_itself(dump: &Dump, function: &str) -> bool {
    Printed::of(dump.entity(function).unwrap_or_default()).body.contains(function)
}

/// Whether two dumps say the same of `function`, as far as both show it.
pub fn are_alike(dumps: [&Dump; 2], function: &str) -> bool {
    // The plugin numbers things as `copy` would.
    if dumps.iter().all(|dump| dump.extent == Extent::Excerpt) && dumps[0].entity(function) != dumps[1].entity(function)
    {
        return false;
    }
    let has_details = dumps.iter().all(|dump| dump.extent != Extent::Functions);
    let [before, after] = dumps.map(|dump| {
        let (mut excerpt, printed) = (Excerpt::default(), Printed::of(dump.entity(function).unwrap_or_default()));
        for part in [printed.listed, printed.head, printed.tail] {
            excerpt.copy(dump, part);
        }
        excerpt.copy_body(dump, printed.body);
        if has_details {
            excerpt.add_details();
        }
        [marks::ONLY_CALLED, marks::UNUSED]
            .iter()
            .fold(excerpt.text, |text, mark| text.replace(&format!(" {mark}"), ""))
    });
    before == after
}

/// The `text` of a symbol, with the groups and metadata that it mentions. Of a function's definition, it
/// has only what `Module` holds.
pub fn as_symbol(dump: &Dump, text: &str) -> String {
    let mut excerpt = Excerpt::default();
    let printed = Printed::of(text);
    match printed.head.starts_with("define ") {
        true if !printed.is_inexact() && !printed.is_interposable(dump) => {
            let words = printed.head.split(' ').filter(|word| Unit::is_about_symbol(word));
            excerpt.text.extend(words);
            excerpt.copy(dump, printed.tail);
        }
        true => [printed.head, printed.tail].into_iter().for_each(|part| excerpt.copy(dump, part)),
        false => excerpt.copy(dump, text),
    }
    excerpt.add_details();
    excerpt.text
}

/// Whether `function` is left as an inliner leaves one that it is about to delete.
pub fn is_emptied(dump: &Dump, function: &str) -> bool {
    let printed = Printed::of(dump.entity(function).unwrap_or_default());
    let is_discardable = printed.is_local()
        || printed.head.starts_with("define linkonce")
        || printed.head.starts_with("define available_externally");
    let mut lines = printed.body.lines().filter(|line| line.starts_with(' '));
    is_discardable
        && lines.all(|line| line == "  unreachable")
        && (printed.has_mark(dump, marks::UNUSED) || dump.never_uses(function))
}

/// Whether a constant that only the module can name, and that `function` refers to, has got other contents.
pub fn reads_other_constant(dumps: [&Dump; 2], function: &str) -> bool {
    mentions::symbols(dumps[1].entity(function).unwrap_or_default()).filter(|&(_, is_called)| !is_called).any(
        |(name, _)| {
            let [old, new] = dumps.map(|dump| {
                let (start, value) =
                    dump.entity(name).filter(|text| text.starts_with('@'))?.split_once(" constant ")?;
                let is_local = start.contains(" = private") || start.contains(" = internal");
                // Addresses are left to the module's own results.
                Some(value.rsplit_once(", align ").map_or(value, |(value, _)| value))
                    .filter(|it| is_local && !it.contains(['@', '!', '%']))
            });
            old.zip(new).is_some_and(|(old, new)| old.trim_end() != new.trim_end())
        },
    )
}

/// Whether a callee of `function` has come to ask something else of its arguments, which changes what the calls mean.
pub fn asks_anew(dumps: [&Dump; 2], function: &str, bodies: &Bodies) -> bool {
    callees(dumps[1], function).into_iter().any(|callee| bodies.contains_key(callee) && asks_otherwise(dumps, callee))
}

/// Whether the dumps differ in the convention of `function`, or in what it asks of its arguments.
pub fn asks_otherwise(dumps: [&Dump; 2], function: &str) -> bool {
    let [old, new] = dumps.map(|dump| {
        let (start, parameters) = Printed::of(dump.entity(function)?).head.split_once(function)?;
        // The bounds of a range follow its name, as the only words that start with a digit or a sign.
        let is_bound = |word: &str| word.starts_with(|first: char| first == '-' || first.is_ascii_digit());
        let is_demand = |word: &&str| DEMANDS.contains(word) || *word == "sret" || is_bound(word);
        let mut depth = 0;
        let ends_parameter = |c: char| {
            depth += i32::from(c == '(') - i32::from(c == ')');
            c == ',' && depth == 1
        };
        let parts =
            parameters.split(ends_parameter).map(|it| it.split([' ', ',', '(', ')']).filter(is_demand).collect());
        let convention = start.split(' ').filter(|word| word.ends_with("cc")).collect();
        Some([convention].into_iter().chain(parts).collect::<Vec<Vec<_>>>())
    });
    old.zip(new).is_some_and(|(old, new)| old != new)
}

/// Whether the step cannot have made use of the body of `callee`.
fn is_unseen(callee: &str, bodies: &Bodies, reach: Reach) -> bool {
    // Even a pass on one function is told of callees that only read or only write.
    let is_plain = |text: &str| text.contains("call ") || text.contains("store ") && text.contains("load ");
    !reach.is_across_functions && bodies.get(callee).and_then(|dump| dump.entity(callee)).is_some_and(is_plain)
}

/// A dump of the plugin is an excerpt already, and lacks only the mark that depends on the step.
fn marked(dump: &Dump, function: &str, bodies: &Bodies, reach: Reach) -> String {
    let mut text = String::with_capacity(dump.size());
    text += &dump.target;
    for (name, entity) in dump.entities() {
        if !name.starts_with('@') || entity.starts_with('@') {
            text += entity;
            continue;
        }
        let Printed { head, tail, body, .. } = Printed::of(entity);
        let is_unseen = if name == function { !reach.is_across_functions } else { is_unseen(name, bodies, reach) };
        text.extend([head].into_iter().chain(is_unseen.then_some([" ", marks::UNSEEN]).into_iter().flatten()));
        text.extend([tail, "\n", body]);
    }
    text.extend(dump.numbered_metadata());
    text
}

impl<'d> Excerpt<'d> {
    /// `passed` are further symbols to show, each with a dump that has it. The error is what the log does not have.
    pub fn of(
        dump: &'d Dump,
        function: &'d str,
        passed: &[(&'d Dump, &'d str)],
        bodies: &'d Bodies,
        reach: Reach,
    ) -> Result<String, String> {
        if dump.extent == Extent::Excerpt && reach.longest_callee == 0 && passed.is_empty() {
            return Ok(marked(dump, function, bodies, reach));
        }
        let mut excerpt = Self { text: dump.target.clone(), ..Self::default() };
        excerpt.seen.insert(function);
        excerpt.define(dump, function, !reach.is_across_functions);
        for &(home, name) in passed {
            excerpt.symbols.extend(excerpt.seen.insert(name).then_some((home, name, MAX_DEPTH)));
        }
        loop {
            excerpt.add_details();
            let Some((user, name, depth)) = excerpt.symbols.pop_front() else { break };
            excerpt.depth = depth + 1;
            excerpt.add_symbol(user, name, bodies, reach);
        }
        excerpt.missing.map_or(Ok(excerpt.text), Err)
    }

    fn add_symbol(&mut self, user: &'d Dump, name: &'d str, bodies: &'d Bodies, reach: Reach) {
        let body = bodies.get(name).and_then(|dump| Some((&**dump, dump.entity(name)?)));
        if let Some((dump, text)) = body.filter(|(_, text)| text.len() <= reach.longest_callee)
            && self.depth <= MAX_DEPTH
            && dump.extent != Extent::Functions
            && (std::ptr::eq(dump, user) || [dump, user].iter().all(|dump| dump.entity("%0").is_none()))
            && !text.contains("blockaddress(")
        {
            return self.define(dump, name, false);
        }
        let own = Some(user).filter(|user| user.entity(name).is_some());
        let home = own.or(body.map(|(dump, _)| dump)).or(user.surroundings.as_deref());
        let Some((dump, text)) = home.and_then(|dump| Some((dump, dump.entity(name)?))) else {
            return self.lack(Some(name).filter(|name| !name.starts_with("@llvm.")));
        };
        if text.starts_with('@') {
            // What a table points to is not called from here.
            self.depth = MAX_DEPTH;
            self.copy(dump, text.trim_end());
            let stays_within = text.split(' ').any(|word| STAYING_WITHIN.contains(&word));
            self.text.extend(
                (dump.is_interposing && !stays_within).then_some([" ", marks::INTERPOSABLE]).into_iter().flatten(),
            );
            return self.text.push('\n');
        }
        let printed = Printed::of(text);
        let head = printed.head.split_once(' ').map_or("", |(_, rest)| rest);
        self.text += "declare ";
        let linked = head.split_once(' ').filter(|(word, _)| printed.is_local() || INEXACT.contains(word));
        self.copy(dump, linked.map_or(head, |(_, rest)| rest));
        self.mark(dump, name, &printed, is_unseen(name, bodies, reach));
        if let Some((_, rest)) = printed.tail.split_once(" align ") {
            let _ = write!(self.text, " align {}", rest.split(' ').next().unwrap_or_default());
        }
        self.text += "\n";
    }

    fn define(&mut self, dump: &'d Dump, name: &'d str, is_unseen: bool) {
        let printed = Printed::of(dump.entity(name).unwrap_or_default());
        self.copy(dump, printed.head);
        self.mark(dump, name, &printed, is_unseen);
        self.copy(dump, printed.tail);
        self.text += "\n";
        self.copy_body(dump, printed.body);
        if dump.extent == Extent::Functions && dump.surroundings.is_none() {
            let mentions_any = |words: &[&str]| {
                let mut tokens = printed.head.split(' ').chain(printed.body.split([' ', ',', '(', '>']));
                tokens.any(|token| token.contains('*') || words.iter().any(|word| token.starts_with(word)))
            };
            let has_floats = printed.head.contains(" #") && mentions_any(&["half", "bfloat", "float", "double", "fp1"]);
            let needs_layout = mentions_any(&["ptr", "bitcast", "alloca"]) || printed.head.contains("(ptr");
            self.lack(needs_layout.then_some("the data layout").or(has_floats.then_some("the function's attributes")));
        }
    }

    /// Says what is lost with the rest of the module. The plugin has done part of that.
    fn mark(&mut self, dump: &'d Dump, name: &str, printed: &Printed<'d>, is_unseen: bool) {
        let is_defined = printed.head.starts_with("define");
        let marks = [
            (marks::DEFINED, is_defined),
            (marks::ONLY_CALLED, printed.is_local() && dump.only_calls(name)),
            (marks::REPLACEABLE, printed.is_inexact()),
            (marks::INTERPOSABLE, printed.is_interposable(dump)),
            (marks::UNSEEN, is_unseen),
            (marks::WITHOUT_MODULE, dump.extent == Extent::Functions),
        ];
        marks.into_iter().filter(|&(_, holds)| holds).for_each(|(mark, _)| self.text.extend([" ", mark]));
        if dump.extent != Extent::Functions {
            return;
        }
        // A function that is printed alone has the number of a group that no dump shows.
        let group = |head: &'d str| mentions(head).map(|at| &head[at]).find(|name| name.starts_with('#'));
        if let Some(own) = group(printed.head) {
            self.details.retain(|&(home, name)| !(std::ptr::eq(home, dump) && name == own));
            let earlier = dump.surroundings.as_deref().and_then(|module| {
                let members = module.entity(group(Printed::of(module.entity(name)?).head)?)?;
                Some(members.find('"').map_or("", |first| members[first..].trim_end().trim_end_matches('}')))
            });
            self.lack((dump.surroundings.is_some() && earlier.is_none()).then_some("the function's attributes"));
            // A call that shares the group would be left without it.
            self.lack(group(printed.body).filter(|name| !name.starts_with("#dbg")));
            let _ = write!(self.text, " {} {}", printed.listed, earlier.unwrap_or_default());
        }
    }

    fn lack(&mut self, what: Option<&str>) {
        let quoted = |what: &str| if what.starts_with("the ") { what.into() } else { format!("`{what}`") };
        self.missing = self.missing.take().or(what.map(quoted));
    }

    fn copy_body(&mut self, dump: &'d Dump, body: &'d str) {
        for line in body.split_inclusive('\n').filter(|line| !is_debug(line)) {
            // The list of predecessors changes with the order of uses.
            match line.split_once("; preds = ").filter(|_| !line.starts_with(' ')) {
                Some((label, _)) => self.text.extend([label.trim_end(), "\n"]),
                None => self.copy(dump, line),
            }
        }
    }

    fn copy(&mut self, dump: &'d Dump, text: &'d str) {
        let (mut copied, mut names) = (0, mentions(text));
        while let Some(at) = names.next() {
            let name = &text[at.clone()];
            if matches!(name, "!dbg" | "!DIAssignID") {
                self.text += text[copied..at.start].trim_end_matches([' ', ',']);
                copied = names.next().map_or(at.end, |node| node.end);
            } else if name.starts_with(['#', '!']) && name.as_bytes()[1].is_ascii_digit() {
                let next = self.numbers.len();
                let number = *self.numbers.entry((dump, name)).or_insert(next);
                self.details.extend((number == next).then_some((dump, name)));
                let _ = write!(self.text, "{}{number}", &text[copied..=at.start]);
                copied = at.end;
            } else if name.starts_with('@') && self.seen.insert(name) {
                self.symbols.push_back((dump, name, self.depth));
            } else if name.starts_with('%') {
                let home = dump.surroundings.as_deref().unwrap_or(dump);
                self.details.extend((home.entity(name).is_some() && self.seen.insert(name)).then_some((home, name)));
            }
        }
        self.text += &text[copied..];
    }

    /// Adds the types, groups and metadata that have been mentioned.
    fn add_details(&mut self) {
        while let Some((dump, name)) = self.details.pop_front() {
            match dump.entity(name) {
                Some(text) if text.contains("= !DI") || text.contains("= distinct !DI") => {
                    self.copy(dump, name);
                    self.text += " = !{}\n";
                }
                Some(text) => self.copy(dump, text),
                None => self.lack(Some(name)),
            }
        }
    }
}
