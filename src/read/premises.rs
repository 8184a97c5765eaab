//! Gives each pair the other results of its step that its proof relies on, so that it can be judged by itself.

use super::{Content, Pair};
use derive_more::Display;
use indexmap::IndexSet;
use std::sync::Arc;

#[derive(Clone, PartialEq, Eq, Hash, Display)]
pub enum Claim {
    #[display("the same step's result for the function `@{_0}`")]
    Function(String),
    #[display("the same step's change to the symbol `@{_0}`")]
    Symbol(String),
}

pub struct Member {
    pub claim: Claim,
    pub content: Content,
    needs: Vec<usize>,
}

/// A pair's place among the results of its step that rely on others, or are relied on.
#[derive(Clone)]
pub struct Premises {
    pub members: Arc<[Member]>,
    pub own: usize,
}

impl Premises {
    /// The other members that it relies on, the nearest first.
    pub fn needed(&self) -> Vec<usize> {
        let (mut found, mut next) = (IndexSet::from([self.own]), 0);
        while let Some(&member) = found.get_index(next) {
            found.extend(&self.members[member].needs);
            next += 1;
        }
        found.into_iter().skip(1).collect()
    }
}

/// `pairs` are those of the functions of one step, or some of them. `read` gives the content of any other claim.
pub(super) fn link(
    pairs: &mut [Pair],
    needs: impl Fn(&Content) -> Vec<Claim>,
    mut read: impl FnMut(&Claim) -> Option<Content>,
) {
    let own: IndexSet<_> = pairs.iter().map(|pair| Claim::Function(pair.function.clone())).collect();
    let relying = own.iter().zip(&*pairs).filter(|(_, pair)| !needs(&pair.content).is_empty());
    let (mut claims, mut members) = (relying.map(|(claim, _)| claim.clone()).collect::<IndexSet<_>>(), Vec::new());
    while let Some(claim) = claims.get_index(members.len()).cloned() {
        let content = own.get_index_of(&claim).map(|at| pairs[at].content.clone()).or_else(|| read(&claim));
        let content = content.unwrap_or_else(|| Content::Unsupported("the step does not show both sides".into()));
        let needs = needs(&content).into_iter().map(|needed| claims.insert_full(needed).0).collect();
        members.push(Member { claim, content, needs });
    }
    let members = Arc::<[_]>::from(members);
    for (pair, claim) in pairs.iter_mut().zip(&own) {
        pair.premises = claims.get_index_of(claim).map(|own| Premises { members: members.clone(), own });
    }
}
