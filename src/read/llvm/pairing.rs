//! Pairs the functions of one module or two, and lowers them a chunk at a time, as they are asked for.
//!
//! Each graph has its own copy of the constants that it reads, so all graphs together can be far larger than the text.

use super::programs::{self, InModules};
use super::{Unit, content, context};
use crate::graph::module::{Change, Merges};
use crate::graph::pair::Claim;
use crate::read::{BadInput, Content, Options, Pair, Pending, REVERSED, Record, Sides, Unpaired};
use crate::read::{pending, premises};
use crate::source::Source;
use rustc_hash::FxHashMap;
use std::collections::VecDeque;
use std::rc::Rc;
use std::sync::Arc;

/// A chunk ends once its pairs take this many bytes.
const CHUNK_WEIGHT: usize = 8 << 20;
/// The same for two versions of a module. A premise that lies in another chunk is lowered and checked again.
const LINKED_CHUNK_WEIGHT: usize = 32 << 20;
/// By the side that is taken for `before`.
const STEPS: [Option<&str>; 2] = [None, Some(REVERSED)];

/// Gives the functions with no partner, then the pairs, and then the changes outside the functions. A function that
/// is not valid IR gives an error in place of its chunk, and that is the last record.
pub struct Pairing {
    parsed: Parsed,
    options: Options,
    ready: VecDeque<Record>,
    /// The names of the pairs that have not been lowered yet.
    names: VecDeque<[String; 2]>,
    /// By the side that is taken for `before`.
    changes: [Vec<Change>; 2],
    /// The sources are two versions of a module of modest size.
    has_programs: bool,
}

self_cell::self_cell!(
    struct Parsed {
        owner: [Arc<Source>; 2],
        #[not_covariant]
        dependent: Units,
    }
);

enum Units<'a> {
    /// It holds both sides.
    One(Box<Unit<'a>>),
    Two(Box<[Unit<'a>; 2]>),
}

impl<'a> Units<'a> {
    fn sides(&self) -> [&Unit<'a>; 2] {
        match self {
            Self::One(unit) => [unit; 2],
            Self::Two(units) => units.each_ref(),
        }
    }
}

impl Pairing {
    pub fn within(source: &Arc<Source>, options: &Options) -> Result<Self, BadInput> {
        let sources = [source.clone(), source.clone()];
        let parsed = Parsed::try_new(sources, |[source, _]| Unit::parse(source).map(|it| Units::One(it.into())))?;
        Ok(Self::new(parsed, prefixes(options), Default::default(), options))
    }

    pub fn between(sources: [&Arc<Source>; 2], options: &Options) -> Result<Self, BadInput> {
        let (mut by_prefix, mut changes) = (false, <[Vec<_>; 2]>::default());
        let parsed = Parsed::try_new(sources.map(Arc::clone), |sources| {
            let (mut before, mut after) = (Unit::parse(&sources[0])?, Unit::parse(&sources[1])?);
            before.borrow_layout(&after);
            let has_prefixes = |unit: &Unit, prefix| unit.module.defined.iter().any(|name| name.starts_with(prefix));
            let share_a_name = before.module.defined.iter().any(|name| after.defines(name));
            by_prefix = options.prefixes.is_some()
                || !share_a_name && has_prefixes(&before, "src") && has_prefixes(&after, "tgt");
            // Files with `src` and `tgt` functions are no two versions of a module, and excerpts show only parts of them.
            let outlines = (!by_prefix && !before.is_excerpt()).then(|| [before.outline(), after.outline()]);
            let mut merges = Merges::new();
            if !options.both_ways {
                before.adopt_promises(&after);
                if let Some(outlines) = &outlines {
                    let contracts = before.contracts_with(&after).into();
                    merges = before.merges_in(&after);
                    before.simplify_variables(outlines.each_ref(), &after);
                    before.merge(&merges);
                    before.agree_on(&mut after, &contracts);
                }
            }
            if let Some([old, new]) = &outlines {
                changes = [
                    old.changes_to(new, &merges),
                    if options.both_ways { new.changes_to(old, &merges) } else { Vec::new() },
                ];
            }
            Ok::<_, BadInput>(Units::Two([before, after].into()))
        })?;
        let has_programs = !by_prefix && sources[0].text().len() <= programs::MAX_TEXT;
        Ok(Self {
            has_programs,
            ..Self::new(parsed, if by_prefix { prefixes(options) } else { ["", ""] }, changes, options)
        })
    }

    fn new(parsed: Parsed, prefixes: [&str; 2], changes: [Vec<Change>; 2], options: &Options) -> Self {
        let (names, unpaired) = parsed.with_dependent(|_, units| match_names(units.sides(), prefixes, options));
        let ready = unpaired.into_iter().map(Record::from).collect();
        Self { parsed, options: options.clone(), ready, names, changes, has_programs: false }
    }

    fn with_programs(&self, pair: Pair) -> Pending {
        let sources = self.parsed.borrow_owner().clone();
        let is_wanted = self.has_programs && pair.step.is_none() && !matches!(pair.content, Content::Module(_));
        let programs =
            is_wanted.then(|| InModules { sources, function: pair.function.clone(), options: self.options.clone() });
        pair.map(|content| Sides::Read(content, programs.map(|it| Rc::new(it) as _)))
    }

    fn next_chunk(&mut self) -> Result<Vec<Pair>, BadInput> {
        let Self { parsed, options, names, changes, .. } = self;
        let directions = if options.both_ways { 2 } else { 1 };
        parsed.with_dependent(|sources, units| {
            let (is_linked, sides, file) = (matches!(units, Units::Two(_)), units.sides(), sources[0].name());
            let (mut pairs, mut room) = (Vec::new(), if is_linked { LINKED_CHUNK_WEIGHT } else { CHUNK_WEIGHT });
            while room > 0
                && let Some(names) = names.pop_front()
            {
                for from in 0..directions {
                    let content = content([sides[from], sides[1 - from]], [&names[from], &names[1 - from]], options)?;
                    let pair = Pair { step: STEPS[from].map(Into::into), ..Pair::new(file, &names[0], content) };
                    room = room.saturating_sub(pending::weight(&pairs.push_mut(pair).content));
                }
            }
            for from in (0..directions).filter(|_| is_linked) {
                let own = pairs.iter_mut().filter(|pair| pair.step.as_deref() == STEPS[from]).collect();
                link(own, [sides[from], sides[1 - from]], &changes[from], options);
            }
            if names.is_empty() {
                for (changes, step) in std::mem::take(changes).into_iter().zip(STEPS) {
                    let pair = |change| Pair { step: step.map(Into::into), ..Pair::of_change(file, change) };
                    pairs.extend(changes.into_iter().filter(|it| options.wants_change(it)).map(pair));
                }
            }
            Ok(pairs)
        })
    }
}

impl Iterator for Pairing {
    type Item = Record;

    fn next(&mut self) -> Option<Record> {
        if self.ready.is_empty() {
            match self.next_chunk() {
                Ok(pairs) => {
                    let records: Vec<_> = pairs.into_iter().map(|pair| self.with_programs(pair).into()).collect();
                    self.ready.extend(records);
                }
                Err(error) => {
                    (self.names, self.changes) = Default::default();
                    return Some(error.into());
                }
            }
        }
        self.ready.pop_front()
    }
}

fn prefixes(options: &Options) -> [&str; 2] {
    options.prefixes.as_ref().map_or(["src", "tgt"], |given| [0, 1].map(|side| given[side].trim_start_matches('@')))
}

/// The names that are the same but for the prefixes, and the functions that are left over.
fn match_names(units: [&Unit; 2], prefixes: [&str; 2], options: &Options) -> (VecDeque<[String; 2]>, Vec<Unpaired>) {
    let (mut names, mut unpaired) = (VecDeque::new(), Vec::new());
    for (side, other) in [(0, 1), (1, 0)] {
        for name in &units[side].module.defined {
            let Some(suffix) = name.strip_prefix(prefixes[side]) else { continue };
            // With `f` and `f_new` as the prefixes in one module, `f_new` starts with both.
            let belongs_to_other = std::ptr::eq(units[0], units[1])
                && prefixes[other].len() > prefixes[side].len()
                && name.starts_with(prefixes[other]);
            let partner = format!("{}{suffix}", prefixes[other]);
            if belongs_to_other || !options.wants(name) && !options.wants(&partner) {
                continue;
            }
            if !units[other].defines(&partner) {
                let file = units[side].source.name().into();
                unpaired.push(Unpaired { file, function: name.to_string(), is_in_before: side == 0 });
            } else if side == 0 {
                names.push_back([name.to_string(), partner]);
            }
        }
    }
    (names, unpaired)
}

/// A function's proof takes a name to mean the same on both sides, so it relies on the changes to the symbols that it
/// refers to, besides the promises that it assumes.
fn link(pairs: Vec<&mut Pair>, units: [&Unit; 2], changes: &[Change], options: &Options) {
    let of_symbols =
        changes.iter().filter_map(|it| if let Change::Symbol(it) = it { it.apart_from_promises() } else { None });
    let changed: FxHashMap<_, _> = of_symbols.map(|change| (change.name.clone(), change)).collect();
    let needs = |content: &Content| {
        let names = content.graphs().iter().flat_map(|graph| &graph.globals).map(|global| &global.name[1..]);
        let symbols = names.filter(|name| changed.contains_key(*name)).map(|name| Claim::Symbol(name.into()));
        context::assumed(content, |callee| units[1].callers(callee), |_| false).into_iter().chain(symbols).collect()
    };
    let pairs = pairs.into_iter().map(|pair| (&*pair.function, &pair.content, &mut pair.premises)).collect();
    premises::link(pairs, needs, |claim| match claim {
        Claim::Symbol(name) => Some(Content::Module(Change::Symbol(changed[name].clone()).into())),
        Claim::Function(name) if units.iter().all(|unit| unit.defines(name)) => content(units, [name; 2], options).ok(),
        Claim::Function(_) => None,
    });
}
