//! Makes the pairs of the functions that one run of a pass has changed.

use super::contracts::Candidates;
use super::dump::{Dump, Extent};
use super::excerpt::{self, Bodies, Excerpt, Reach};
use super::header::Header;
use super::passes;
use super::programs::{self, InDumps};
use super::unread::{Excerpts, Reader};
use crate::graph::module::{Merges, Module};
use crate::graph::pair::Claim;
use crate::read::llvm::contracts::{Contract, Contracts};
use crate::read::llvm::{AcrossFunctions, context, lexer, lower, mentions, step};
use crate::read::pending::Programs;
use crate::read::premises;
use crate::read::{Content, Pair, Pending, Sides};
use crate::verdict::Stage;
use std::cell::OnceCell;
use std::collections::BTreeMap;
use std::rc::Rc;

/// A callee is shown with its body if that is at most this much longer than its caller becomes.
const CALLEE_SLACK: usize = 20_000;

/// A function that may have changed.
pub struct Link {
    /// As it is spelled.
    pub function: String,
    /// Its latest dump, and the new one.
    pub dumps: [Rc<Dump>; 2],
    /// The pass that lies between them.
    pub header: Header,
}

pub struct Step<'a> {
    pub file: &'a str,
    pub reader: &'a Rc<Reader>,
    /// As they were before the step.
    pub bodies: &'a Bodies,
    pub dumps: &'a [Rc<Dump>],
    /// The module on both sides, if the log shows exactly those.
    pub outlines: Option<[&'a Module; 2]>,
    pub merges: &'a Merges,
    /// The bodies on both sides, once a pair has asked for them.
    pub both: OnceCell<Rc<[Bodies; 2]>>,
}

#[derive(Default)]
pub struct Outcome {
    pub pairs: Vec<Pending>,
    /// The functions that the pass has emptied, by their spelling. That is no step if they are deleted later.
    pub emptied: Vec<(String, Pair)>,
    pub unclaimed: Vec<Stage>,
}

impl Link {
    pub fn is_alike(&self) -> bool {
        excerpt::are_alike(self.sides(), &self.function)
    }

    pub fn is_emptied(&self) -> bool {
        excerpt::is_emptied(&self.dumps[1], &self.function)
    }

    pub fn name(&self) -> lexer::Name<'_> {
        lexer::name(&self.function[1..])
    }

    fn sides(&self) -> [&Dump; 2] {
        [&self.dumps[0], &self.dumps[1]]
    }
}

impl Step<'_> {
    /// The pairs that are wanted, with their premises.
    pub fn outcome(&self, links: &[Link]) -> Outcome {
        let mut outcome = Outcome::default();
        let wanted = links.iter().filter(|link| self.reader.options.wants(&link.name()));
        let changed: Vec<_> = wanted.filter(|link| self.has_changed(link)).collect();
        let candidates = self.candidates(links);
        let contracts = &Rc::new(candidates.contracts());
        let pair = |link| self.pair(link, changed.len() == 1, contracts);
        for &link in &changed {
            if let Some(stage) = passes::unclaimed(&link.header.pass) {
                outcome.unclaimed.push(stage);
            } else if link.header.is_across_functions() && link.is_emptied() {
                let why = "the function was emptied, and the log does not show that it was then deleted";
                let pair = pair(link).map(|_| Content::Unsupported(why.into()));
                outcome.emptied.push((link.function.clone(), pair));
            } else {
                outcome.pairs.push(pair(link));
            }
        }
        let needs = |content: &Content| {
            context::assumed(content, |callee| self.callers(callee), |callee| self.has_promised_already(callee, links))
        };
        let read = outcome.pairs.iter_mut().filter_map(|pair| match &pair.content {
            Sides::Read(content, _) => Some((&*pair.function, content, &mut pair.premises)),
            Sides::Unread(_) => None,
        });
        premises::link(read.collect(), needs, |claim| {
            let Claim::Function(wanted) = claim else { return None };
            let link = links.iter().find(|link| link.name() == *wanted)?;
            self.has_changed(link).then(|| self.pair(link, false, contracts).content.read())
        });
        outcome
    }

    /// Each function with the dump that shows it once the step is done.
    fn latest(&self) -> BTreeMap<&str, &Rc<Dump>> {
        let is_whole = self.dumps.iter().any(|dump| dump.extent == Extent::Module);
        let new = self.dumps.iter().flat_map(|dump| dump.functions.iter().map(move |name| (name, dump)));
        self.bodies.iter().filter(|_| !is_whole).chain(new).map(|(name, dump)| (&**name, dump)).collect()
    }

    /// They do not depend on which functions are wanted, so neither does any verdict.
    fn candidates(&self, links: &[Link]) -> Candidates {
        let suspects: Vec<_> = links.iter().filter(|link| Candidates::may_arise_from(link)).collect();
        if suspects.is_empty() { Candidates::default() } else { Candidates::of(&suspects, self.bodies, &self.latest()) }
    }

    /// The functions that call `callee` once the step is done.
    fn callers(&self, callee: &str) -> Vec<String> {
        let calls = |(name, dump): &(&str, &Rc<Dump>)| {
            let mut mentioned = mentions::symbols(dump.entity(name).unwrap_or_default()).skip(1);
            mentioned.any(|(name, _)| lexer::name(&name[1..]) == callee)
        };
        self.latest().into_iter().filter(calls).map(|(name, _)| lexer::name(&name[1..]).into()).collect()
    }

    /// The symbols that all callers pass to a function, each with the dump of one of those from before the step.
    fn passed_symbols(&self, link: &Link, contract: &Contract) -> Vec<(&Dump, &str)> {
        let find = |wanted: &str| {
            let callers = self.bodies.iter().filter(|(_, dump)| dump.entity(&link.function).is_some());
            let homes = callers.filter_map(|(caller, dump)| {
                Some((caller, &**dump, dump.symbols().find(|it| lexer::name(&it[1..]) == wanted)?))
            });
            homes.min_by_key(|&(caller, ..)| caller).map(|(_, dump, name)| (dump, name))
        };
        contract.passed_symbols().filter_map(find).collect()
    }

    fn programs(&self, link: &Link) -> Option<Rc<dyn Programs>> {
        (link.header.is_across_functions() && self.bodies.len() <= programs::MAX_FUNCTIONS).then_some(())?;
        let bodies = self.both.get_or_init(|| {
            let news = self.latest().into_iter().map(|(name, dump)| (name.into(), dump.clone()));
            [self.bodies.clone(), news.collect()].into()
        });
        Some(Rc::new(InDumps {
            bodies: bodies.clone(),
            function: link.function.clone(),
            options: self.reader.options.clone(),
        }))
    }

    /// Whether an earlier step has given `callee` what this one shows it to promise.
    fn has_promised_already(&self, callee: &str, links: &[Link]) -> bool {
        let is_changed = links.iter().any(|link| link.name() == callee && self.has_changed(link));
        let known = self.bodies.iter().find(|(name, _)| lexer::name(&name[1..]) == callee);
        !is_changed
            && known
                .is_some_and(|(name, old)| self.dumps.iter().all(|new| excerpt::declares_the_same([old, new], name)))
    }

    fn has_changed(&self, link: &Link) -> bool {
        !link.is_alike()
            || excerpt::reads_other_constant(link.sides(), &link.function)
            || link.header.is_across_functions() && excerpt::asks_anew(link.sides(), &link.function, self.bodies)
    }

    /// Whether the pair can be read with no regard to the other functions and variables, and no other needs its result.
    fn stands_alone(&self, link: &Link, is_only_change: bool) -> bool {
        let (dumps, own) = (link.sides(), &*link.function);
        // What it newly promises of itself is an obligation, and becomes an assumption only at a call.
        let is_own_affair =
            || is_only_change && !excerpt::refers_to_itself(dumps[0], own) && !excerpt::asks_otherwise(dumps, own);
        let is_as_it_was = |name: &str| {
            let is_simplified = |outlines| lower::may_simplify(&lexer::name(&name[1..]), outlines);
            !self.outlines.is_some_and(is_simplified)
                && !self.merges.contains_key(&*lexer::name(&name[1..]))
                && (excerpt::promises_the_same(dumps, name) || name == own && is_own_affair())
        };
        dumps.iter().all(|dump| dump.extent == Extent::Excerpt) && dumps[0].symbols().all(is_as_it_was)
    }

    fn pair(&self, link: &Link, is_only_change: bool, contracts: &Rc<Contracts>) -> Pending {
        let (dumps, spelled, function) = (link.sides(), &*link.function, link.name());
        let is_across_functions = link.header.is_across_functions();
        let may_inline =
            is_across_functions && excerpt::callees(dumps[0], spelled) != excerpt::callees(dumps[1], spelled);
        let own = contracts.get(&function).filter(|contract| contract.concerns_body());
        let called = || dumps[0].symbols().filter_map(|name| contracts.get(&lexer::name(&name[1..])));
        let has_contract = own.is_some() || !contracts.is_empty() && called().any(Contract::concerns_calls);
        let needs_bodies = may_inline || has_contract && called().any(Contract::loads);
        let longest = if needs_bodies { dumps[1].entity(spelled).map_or(0, str::len) + CALLEE_SLACK } else { 0 };
        let passed = own.map_or_else(Vec::new, |contract| self.passed_symbols(link, contract));
        let source = |side: usize| {
            let reach = Reach { is_across_functions, longest_callee: [longest, 0][side] };
            let text = Excerpt::of(dumps[side], spelled, [&passed[..], &[]][side], self.bodies, reach)?;
            Ok::<_, String>(dumps[side].named_excerpt(["before", "after"][side], text))
        };
        let sources = source(0).and_then(|before| Ok([before, source(1)?]));
        // The bodies of callees bring in variables that the function's own dump does not show.
        let stands_alone =
            !(has_contract || may_inline && self.outlines.is_some()) && self.stands_alone(link, is_only_change);
        let content = match &sources {
            Ok(sources) if stands_alone => {
                let (reader, function) = (self.reader.clone(), function.to_string());
                Sides::Unread(Rc::new(Excerpts { reader, function, sources: sources.clone() }))
            }
            Ok(sources) => {
                let (across, Reader { options, recent }) =
                    (AcrossFunctions { outlines: self.outlines, merges: self.merges, contracts }, &**self.reader);
                Sides::Read(
                    step(sources, &function, Some(across), options, &mut recent.borrow_mut()),
                    self.programs(link),
                )
            }
            Err(missing) => Sides::Read(Content::Unsupported(format!("{} ({missing})", lack(dumps))), None),
        };
        Pair {
            step: Some(link.header.pass.clone()),
            location: dumps[1].location(spelled),
            excerpts: sources.ok(),
            ..Pair::new(self.file, &function, content)
        }
    }
}

fn lack(dumps: [&Dump; 2]) -> &'static str {
    match dumps.iter().any(|dump| dump.extent == Extent::Functions) {
        true => "without `-print-module-scope`, the log does not show all that the function refers to",
        false => "the log does not show all that the function refers to",
    }
}
