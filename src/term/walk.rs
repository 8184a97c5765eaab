//! Traversals of terms. None recurses, so a term may be as deep as memory allows.

use super::{Args, Marks, TermId, Terms};
use crate::work::{self, Weight};
use rustc_hash::FxHashMap;

/// Replaces terms by others, and remembers what it has rebuilt.
#[derive(Clone, Default)]
pub struct Substitution {
    done: FxHashMap<TermId, TermId>,
    /// If set, terms without any of these marks are known to stay as they are.
    within: Option<Marks>,
}

impl Terms {
    /// Every term below `roots`, operands before their users.
    pub fn cone(&self, roots: &[TermId]) -> Vec<TermId> {
        self.cone_where(roots, |_| true)
    }

    /// The terms reached from `roots` through terms that `keep` accepts, operands before their users.
    pub fn cone_where(&self, roots: &[TermId], mut keep: impl FnMut(TermId) -> bool) -> Vec<TermId> {
        // A walk within this one finds nothing here, and so starts its own.
        let (last, mut reached) = self.reached.take();
        let walk = last + 1;
        reached.resize(self.len(), 0);
        let mut found = Vec::new();
        let mut pending = roots.to_vec();
        while let Some(term) = pending.pop() {
            if std::mem::replace(&mut reached[term.index()], walk) != walk && keep(term) {
                found.push(term);
                pending.extend(&self.node(term).args);
            }
        }
        self.reached.set((walk, reached));
        work::spend(Weight::Visit, found.len());
        found.sort_unstable();
        found
    }

    /// The variables below `roots` that carry one of `marks`.
    pub fn marked_variables(&self, roots: &[TermId], marks: Marks) -> Vec<TermId> {
        let mut found = self.cone_where(roots, |term| self.marks(term).meets(marks));
        found.retain(|&term| self.as_variable(term).is_some());
        found
    }

    /// `term` with other arguments.
    pub fn rebuild(&self, term: TermId, args: Args) -> TermId {
        let node = self.node(term);
        if args == node.args { term } else { self.make(node.op.clone(), node.width, args) }
    }

    /// The conditions whose conjunction is `term`.
    pub fn conjuncts(&self, term: TermId) -> Vec<TermId> {
        let is_and = |term: TermId| self.args_of(term, &super::Op::And).is_some();
        if !is_and(term) {
            return vec![term];
        }
        let inner = self.cone_where(&[term], is_and);
        let mut leaves: Vec<_> = inner.iter().flat_map(|&and| self.node(and).args.clone()).collect();
        leaves.retain(|&leaf| !is_and(leaf));
        leaves.sort_unstable();
        leaves.dedup();
        leaves
    }
}

impl Substitution {
    /// For replacing only variables that carry one of `marks`.
    pub fn within(marks: Marks) -> Self {
        Self { done: FxHashMap::default(), within: Some(marks) }
    }

    pub fn with(mut self, pairs: impl IntoIterator<Item = (TermId, TermId)>) -> Self {
        self.done.extend(pairs);
        self
    }

    pub fn apply(&mut self, terms: &Terms, root: TermId) -> TermId {
        self.apply_with(terms, root, |term, args| terms.rebuild(term, args))
    }

    /// Rebuilds from the leaves up; `build` gets each term with its new arguments.
    pub fn apply_with(&mut self, terms: &Terms, root: TermId, mut build: impl FnMut(TermId, Args) -> TermId) -> TermId {
        if self.done.contains_key(&root) || self.within.is_some_and(|marks| !terms.marks(root).meets(marks)) {
            return self.get(root);
        }
        let is_due = |term| !self.done.contains_key(&term) && self.within.is_none_or(|m| terms.marks(term).meets(m));
        for term in terms.cone_where(&[root], is_due) {
            let args = terms.node(term).args.iter().map(|&arg| self.get(arg)).collect();
            self.done.insert(term, build(term, args));
        }
        self.get(root)
    }

    fn get(&self, term: TermId) -> TermId {
        self.done.get(&term).copied().unwrap_or(term)
    }
}
