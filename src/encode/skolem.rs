//! Guesses Skolem functions: each choice and undef use of `before` follows the one of `after` that arises the same way.
//!
//! Where the sides are alike, that makes their terms the same. A wrong guess can cost a proof, but never give one.

use super::Side;
use crate::term::{Marks, TermId, Terms};
use rustc_hash::{FxHashMap, FxHashSet};

/// How a variable arose.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Origin {
    /// With this settled value.
    Made(TermId),
    /// Behind uninitialised data or provenance of this width.
    Uninitialised(bool, u32),
    /// As a new reading of this undef use; with the settled value that was read, if it was from memory.
    Copy(TermId, Option<TermId>),
    /// As a reading of this undef use from memory, with a value that the other side does not read.
    Stray(TermId),
}

impl Origin {
    fn loaded(self) -> Option<TermId> {
        match self {
            Self::Copy(_, loaded) => loaded,
            _ => None,
        }
    }
}

#[derive(Default)]
pub struct SkolemGuesses {
    /// The variables asked for since they were last paired, if they are being recorded.
    births: Option<Vec<(TermId, Origin)>>,
    pub pairs: FxHashMap<TermId, TermId>,
}

impl SkolemGuesses {
    pub fn start_recording(&mut self) {
        self.births = Some(Vec::new());
    }

    pub fn is_recording(&self) -> bool {
        self.births.is_some()
    }

    pub fn record(&mut self, variable: TermId, origin: Origin) {
        self.births.iter_mut().for_each(|births| births.push((variable, origin)));
    }

    /// Ends the recording, and says whether `before` made a choice during it. Variables of one origin pair off in
    /// order.
    pub fn pair(&mut self, terms: &Terms) -> bool {
        let (mut births, mut seen) = (self.births.take().unwrap_or_default(), FxHashSet::default());
        births.retain(|&(variable, _)| seen.insert(variable));
        let is_among = |variable: TermId, marks: Marks| terms.marks(variable).meets(marks);
        let is_choice = |variable| is_among(variable, Side::Before.choices() | Side::After.choices());
        let (olds, news): (Vec<_>, Vec<_>) = births.into_iter().partition(|it| is_among(it.0, Side::Before.freedoms()));
        let mut families: FxHashMap<_, (usize, Vec<TermId>)> = FxHashMap::default();
        // A load from memory that the sides wrote differently has no like, so it goes with the others that have none.
        let loads = |births: &[(TermId, Origin)]| births.iter().filter_map(|birth| birth.1.loaded()).collect();
        let [old_loads, new_loads]: [FxHashSet<_>; 2] = [loads(&olds), loads(&news)];
        let is_shared = |loaded: &TermId| old_loads.contains(loaded) && new_loads.contains(loaded);
        let blurred = |origin: Origin| match origin {
            Origin::Copy(parent, Some(loaded)) if !is_shared(&loaded) => Origin::Stray(parent),
            _ => origin,
        };
        for (variable, origin) in news {
            families.entry((blurred(origin), is_choice(variable))).or_default().1.push(variable);
        }
        for &(variable, origin) in &olds {
            let (origin, inherited) = match origin {
                Origin::Copy(parent, read) => match self.pairs.get(&parent) {
                    // `after` may read only once, and then makes no copy.
                    Some(&guess) => (Origin::Copy(guess, read), Some(guess).filter(|_| !is_choice(variable))),
                    None => continue,
                },
                _ => (origin, None),
            };
            let guess = families.get_mut(&(blurred(origin), is_choice(variable))).map(|(taken, family)| {
                *taken += 1;
                family[family.len().min(*taken) - 1]
            });
            self.pairs.extend(guess.or(inherited).map(|guess| (variable, guess)));
        }
        olds.iter().any(|&(variable, _)| is_choice(variable))
    }
}
