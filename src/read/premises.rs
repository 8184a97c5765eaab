//! Gives each pair the other results of its step that its proof relies on, so that it can be judged by itself.

use crate::graph::pair::{Claim, Content, Member, Pair, Premises};
use indexmap::IndexSet;
use std::sync::Arc;

/// A function, its sides, and the place for its premises.
pub(super) type Linked<'p> = (&'p str, &'p Content, &'p mut Option<Premises>);

/// `pairs` are those of the functions of one step, or some of them. `read` gives the content of any other claim.
pub(super) fn link(
    pairs: Vec<Linked>,
    needs: impl Fn(&Content) -> Vec<Claim>,
    mut read: impl FnMut(&Claim) -> Option<Content>,
) {
    let own: IndexSet<_> = pairs.iter().map(|&(function, ..)| Claim::Function(function.into())).collect();
    let relying = own.iter().zip(&pairs).filter(|(_, (_, content, _))| !needs(content).is_empty());
    let (mut claims, mut members) = (relying.map(|(claim, _)| claim.clone()).collect::<IndexSet<_>>(), Vec::new());
    while let Some(claim) = claims.get_index(members.len()).cloned() {
        let content = own.get_index_of(&claim).map(|at| pairs[at].1.clone()).or_else(|| read(&claim));
        let content = content.unwrap_or_else(missing);
        let needs = needs(&content).into_iter().map(|needed| claims.insert_full(needed).0).collect();
        members.push(Member { claim, content, needs });
    }
    let members = Arc::<[_]>::from(members);
    for ((.., premises), claim) in pairs.into_iter().zip(&own) {
        *premises = claims.get_index_of(claim).map(|own| Premises { members: members.clone(), own });
    }
}

/// For a converted pair, which lists all its `claims`. A pass may have run several times, and then each run must do.
pub(super) fn restore(pair: &Pair, claims: &[Claim], all: &[Pair]) -> Option<Premises> {
    let own =
        Member { claim: Claim::Function(pair.function.clone()), content: pair.content.clone(), needs: Vec::new() };
    let mut members = vec![own];
    for claim in claims {
        let is_about = |other: &&Pair| match (claim, &other.content) {
            (Claim::Symbol(name), Content::Module(_)) => other.selector() == name,
            (Claim::Function(name), Content::Function(_)) => other.function == *name,
            _ => false,
        };
        let found = all.iter().filter(|other| other.step == pair.step).filter(is_about);
        let mut contents: Vec<_> = found.map(|other| other.content.clone()).collect();
        contents.extend(contents.is_empty().then(missing));
        members.extend(contents.into_iter().map(|content| Member { claim: claim.clone(), content, needs: Vec::new() }));
    }
    members[0].needs = (1..members.len()).collect();
    (!claims.is_empty()).then(|| Premises { members: members.into(), own: 0 })
}

fn missing() -> Content {
    Content::Unsupported("the input does not have it".into())
}
