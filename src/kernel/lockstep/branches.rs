//! Takes the branches that the sides have come to, together if their conditions agree.

use super::execute::Executor;
use super::facts::{Fact, Keys};
use super::path::Path;
use super::reasoner::{Claim, Effort};
use super::values::{Symbol, Value};
use super::{Progress, Stuck};
use crate::bits::Bits;
use crate::encode::Side;
use crate::graph::{BlockId, Exit, Op};
use indexmap::{IndexMap, IndexSet};
use rustc_hash::{FxBuildHasher, FxHashMap};

/// A branch with more ways is not asked about one way at a time.
const MAX_WAYS_DECIDED: usize = 4;

struct Branch<'g> {
    side: Side,
    selector: Value,
    cases: &'g [(Bits, BlockId)],
    default: Option<BlockId>,
    /// It goes by the complement of the bit that the way is about.
    is_inverted: bool,
}

/// The values of a selector for which each branch goes to one block. It is UB for one to have none.
struct Way {
    keys: Keys,
    targets: [Option<BlockId>; 2],
}

/// The ways of one branch, or of two on one selector.
fn ways(branches: &[&Branch]) -> Vec<Way> {
    let mut keys: IndexSet<Bits, FxBuildHasher> =
        branches.iter().flat_map(|it| it.cases).map(|(key, _)| key.clone()).collect();
    let is_bit = keys.first().is_some_and(|key| key.width() == 1);
    keys.extend([true, false].map(Bits::from).into_iter().filter(|_| is_bit));
    let tables: Vec<FxHashMap<_, _>> =
        branches.iter().map(|it| it.cases.iter().map(|(key, to)| (key, *to)).collect()).collect();
    let targets = |key: Option<&Bits>| {
        let mut targets = [None; 2];
        for (branch, table) in branches.iter().zip(&tables) {
            let key = key.map(|key| if branch.is_inverted { key.not() } else { key.clone() });
            targets[branch.side as usize] = key.and_then(|key| table.get(&key).copied()).or(branch.default);
        }
        targets
    };
    let (mut listed, rest) =
        (IndexMap::<_, smallvec::SmallVec<_>, FxBuildHasher>::default(), (!is_bit).then(|| targets(None)));
    for key in keys.iter().filter(|&key| Some(targets(Some(key))) != rest) {
        listed.entry(targets(Some(key))).or_default().push(key.clone());
    }
    let others = Keys { listed: listed.values().flatten().cloned().collect(), is_inverse: true };
    let listed = listed.into_iter().map(|(targets, listed)| Way { keys: Keys { listed, is_inverse: false }, targets });
    listed.chain(rest.map(|targets| Way { keys: others, targets })).collect()
}

impl<'r> Executor<'r, '_> {
    /// `before` is UB unless its selector is defined, so that is known from now on.
    fn branch(&mut self, path: &mut Path, side: Side) -> Progress<Branch<'r>> {
        let exit = &self.programs[side as usize].graph.blocks[path.positions[side as usize].block].exit;
        let Exit::Switch { selector, cases, default } = exit else { unreachable!("it has stopped at a branch") };
        let selector = self.value(path, side, *selector)?;
        if side == Side::Before {
            self.require(path, side, Fact::Defined(selector));
            self.reasoner.facts.offer_definedness(&self.reasoner.values, &mut path.facts, selector);
        }
        Ok(Branch { side, selector, cases, default: *default, is_inverted: false })
    }

    pub fn learn_selector(&mut self, path: &mut Path) -> Progress<()> {
        self.branch(path, Side::Before).map(drop)
    }

    /// For a `switch` of `after` whose readings all go one way. If it is on a value that only memory or a callee can have
    /// given undef bits, those are let be.
    fn tolerates_undef_bits(&mut self, path: &Path, branch: &Branch) -> bool {
        let reasoner = &self.reasoner;
        let is_suspect = |&value: &Value| {
            let is_argument = matches!(reasoner.values.symbol(value), Some(Symbol::Argument(_)));
            is_argument && reasoner.facts.find(&reasoner.values, &path.facts, Fact::Defined(value)).is_none()
                || reasoner.values.operands(value).iter().any(|&it| reasoner.values.op(it) == Some(&Op::Undef))
        };
        let tolerates = branch.side == Side::After
            && reasoner.layout.graphs[1].target.has_undef_bits
            && branch.default.is_some()
            && !reasoner.cone(Some(branch.selector), u32::MAX).iter().any(is_suspect);
        self.has_loose_switch |= tolerates;
        tolerates
    }

    fn is_among(&mut self, path: &Path, selector: Value, keys: Keys, effort: Effort) -> bool {
        let keys = self.reasoner.facts.keys_id(keys);
        self.reasoner.shows(Claim::Fact(Fact::Among(selector, keys)), &path.facts, effort)
    }

    fn is_defined(&mut self, path: &Path, selector: Value, effort: Effort) -> bool {
        self.reasoner.shows(Claim::Fact(Fact::Defined(selector)), &path.facts, effort)
    }

    /// Takes the branch of `side`, if it can only go one way.
    pub fn decide(&mut self, path: &mut Path, side: Side, effort: Effort) -> Progress<bool> {
        let branch = self.branch(path, side)?;
        // A branch that has become a conditional goes both ways.
        let is_open =
            side == Side::Before && effort > Effort::Congruence && self.has_conditional_on(path, branch.selector);
        let (all, effort) = (ways(&[&branch]), if is_open { Effort::Congruence } else { effort });
        let likely = self.likely_ways(path, &all);
        for effort in [Effort::Congruence, Effort::Local, Effort::Full].into_iter().filter(|&it| it <= effort) {
            let ways = all
                .iter()
                .enumerate()
                .filter(|(at, _)| effort == Effort::Congruence || likely.contains(at))
                .map(|it| it.1);
            for Way { keys, targets } in ways {
                if let Some(target) = targets[side as usize]
                    && self.is_among(path, branch.selector, keys.clone(), effort)
                    && (keys.only().is_some()
                        || self.is_defined(path, branch.selector, effort)
                        || effort > Effort::Congruence && self.tolerates_undef_bits(path, &branch))
                {
                    return self.enter(path, side, target).map(|()| true);
                }
            }
        }
        Ok(false)
    }

    /// Of many ways, those that are like the one that was last taken: by a key, by their place, or by being the default.
    fn likely_ways(&self, path: &Path, ways: &[Way]) -> Vec<usize> {
        let Some((place, key)) = path.stretch.last_way.as_ref().filter(|_| ways.len() > MAX_WAYS_DECIDED) else {
            return (0..ways.len()).filter(|_| ways.len() <= MAX_WAYS_DECIDED).collect();
        };
        let has_key = |way: &Way| {
            way.keys.listed.iter().any(|own| key.as_ref().is_some_and(|key| key.resize(own.width()) == *own))
        };
        ways.iter().position(has_key).into_iter().chain([*place, ways.len() - 1]).collect()
    }

    /// Whether the selector of `after` is computed from that of `before`, as when two branches have become one.
    pub fn combines_conditions(&mut self, path: &mut Path) -> Progress<bool> {
        let (old, new) = (self.branch(path, Side::Before)?.selector, self.branch(path, Side::After)?.selector);
        Ok(self.reasoner.cone(Some(new), u32::MAX).contains(&old))
    }

    /// The paths on which `side` takes its branch alone. None if it is `after`, and its selector may not be defined.
    pub fn fork(&mut self, path: &mut Path, side: Side, effort: Effort) -> Progress<Option<Vec<Path>>> {
        let branch = self.branch(path, side)?;
        let may_fork = self.is_defined(path, branch.selector, effort)
            || effort == Effort::Full && self.is_met_ahead(path, vec![Fact::Defined(branch.selector)]);
        may_fork.then(|| self.split(path, &[&branch])).transpose()
    }

    /// The paths on which both take their branches, if the selector of `after` is that of `before` or its complement.
    pub fn fork_together(&mut self, path: &mut Path, effort: Effort) -> Progress<Option<Vec<Path>>> {
        let (old, mut new) = (self.branch(path, Side::Before)?, self.branch(path, Side::After)?);
        let is_bit = *self.reasoner.values.ty(old.selector) == crate::graph::Type::BOOL;
        for is_inverted in [false, true].into_iter().take(1 + usize::from(is_bit && effort > Effort::Congruence)) {
            let selector = if is_inverted { self.reasoner.complement(old.selector) } else { old.selector };
            if self.reasoner.shows(Claim::Refines(selector, new.selector), &path.facts, effort) {
                new.is_inverted = is_inverted;
                return self.split(path, &[&old, &new]).map(Some);
            }
        }
        Ok(None)
    }

    /// The selectors are defined, and agree.
    fn split(&mut self, path: &Path, branches: &[&Branch]) -> Progress<Vec<Path>> {
        let (selector, mut paths) = (branches[0].selector, Vec::new());
        let are_alike =
            branches.iter().all(|it| it.cases.iter().map(|it| &it.0).eq(branches[0].cases.iter().map(|it| &it.0)));
        for (place, Way { keys, targets }) in ways(branches).into_iter().enumerate() {
            let [old, new] = [0, 1].map(|side| targets[side].filter(|&it| !self.is_dead_end(side, it)));
            let is_suspect = branches.len() > 1
                && (!are_alike && keys.only().is_none_or(|it| it.width() > 1) || old.is_some() && new.is_none());
            if branches[0].side == Side::Before && old.is_none()
                || self.is_among(
                    path,
                    selector,
                    keys.inverse(),
                    if is_suspect { Effort::Local } else { Effort::Congruence },
                )
            {
                continue;
            }
            let mut path = path.clone();
            path.stretch.has_forked = true;
            path.stretch.last_way = Some((place, keys.listed.first().cloned().filter(|_| !keys.is_inverse)));
            path.stretch.fingerprint = super::values::fingerprint((path.stretch.fingerprint, targets));
            for branch in branches {
                let keys = self.reasoner.facts.keys_id(if branch.is_inverted {
                    Keys { listed: keys.listed.iter().map(Bits::not).collect(), ..keys }
                } else {
                    keys.clone()
                });
                self.reasoner.learn(&mut path.facts, Fact::Defined(branch.selector));
                self.reasoner.learn(&mut path.facts, Fact::Among(branch.selector, keys));
            }
            if branches.iter().any(|branch| targets[branch.side as usize].is_none()) {
                self.reasoner.shows(Claim::Absurd, &path.facts, Effort::Full).then_some(()).ok_or(Stuck::Branch)?;
                continue;
            }
            for (side, target) in Side::BOTH.into_iter().zip(targets) {
                target.map(|target| self.enter(&mut path, side, target)).transpose()?;
            }
            paths.push(path);
        }
        Ok(paths)
    }

    fn is_dead_end(&self, side: usize, block: BlockId) -> bool {
        let block = &self.programs[side].graph.blocks[block];
        block.nodes.is_empty() && matches!(block.exit, Exit::Unreachable)
    }
}
