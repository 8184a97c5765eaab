//! Guesses for the signs and payloads of NaNs. One that is seen must be that of `after`, and those on the way to it must
//! not lose the payload.

use super::{Guess, Guesser};
use crate::encode::Side;
use crate::float_format::FloatFormat;
use crate::term::{FloatOp, Op, TermId};

/// What a NaN on the way gets, if its choice is made once and so cannot follow each reading of an undef value.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Way {
    /// The payload of its operand.
    HandedOn,
    /// What the guess in hand gives it.
    Kept,
    /// The payload that is seen in the end.
    Foreseen,
}

impl Guesser<'_> {
    /// Variations of `guess`, if there are NaNs to choose.
    pub fn by_nans(&self, guess: &Guess) -> Vec<Guess> {
        let ways = [Way::HandedOn, Way::Kept, Way::Foreseen].into_iter();
        let has_nans = self.cone.iter().any(|&term| self.open_nan(term).is_some());
        ways.filter(|_| has_nans).map(|way| self.with_nans(guess.clone(), way)).collect()
    }

    fn open_nan(&self, term: TermId) -> Option<FloatFormat> {
        let Op::Float(FloatOp::WithNan, format) = self.terms.node(term).op else { return None };
        self.is_open(term).then_some(format)
    }

    fn choices_of(&self, nan: TermId) -> Vec<TermId> {
        let terms = self.terms;
        let mut found = terms.marked_variables(&[terms.sign(terms.node(nan).args[1])], Side::Before.freedoms());
        found.retain(|&choice| terms.width(choice) == terms.width(nan));
        found
    }

    /// The NaNs that `term` may be, but for their signs.
    fn seen_in(&self, term: TermId) -> Vec<(TermId, FloatFormat)> {
        let (terms, mut seen) = (self.terms, Vec::new());
        terms.cone_where(&[term], |part| {
            let format = self.open_nan(part);
            seen.extend(format.filter(|format| format.width() == terms.width(term)).map(|format| (part, format)));
            self.is_open(part) && format.is_none() && terms.width(part) + 1 >= terms.width(term)
        });
        seen
    }

    fn with_nans(&self, mut guess: Guess, way: Way) -> Guess {
        let terms = self.terms;
        let wishes = || self.wishes.iter().filter_map(|&[old, new]| Some((old, new, self.seen_in(old).last()?.1)));
        for &[old, new] in self.wishes.iter().rev() {
            let offered = terms.marked_variables(&[new], Side::After.undef_uses());
            for pick in terms.marked_variables(&[old], Side::Before.undef_uses()) {
                if let [only] = offered.iter().filter(|&&other| self.are_related(pick, other)).collect::<Vec<_>>()[..] {
                    guess.insert(pick, *only);
                }
            }
        }
        for &nan in self.cone.iter().filter(|&&term| way == Way::HandedOn && self.open_nan(term).is_some()) {
            guess.extend(self.choices_of(nan).into_iter().map(|choice| (choice, terms.zero(terms.width(choice)))));
        }
        for (old, new, last) in wishes() {
            for (nan, format) in self.nans_below(old) {
                let may_follow =
                    |&choice: &TermId| way == Way::Foreseen || terms.marks(choice).meets(Side::Before.undef_uses());
                for choice in self.choices_of(nan).into_iter().filter(may_follow) {
                    self.assign(&mut guess, choice, self.with_payload(format, new, last));
                }
            }
        }
        for (old, new, _) in wishes() {
            for (nan, _) in self.seen_in(old) {
                let is_negated = terms.bool(terms.sign(old) == terms.not(terms.sign(nan)));
                let wanted =
                    terms.concat([terms.xor(is_negated, terms.sign(new)), terms.resize(new, terms.width(new) - 1)]);
                self.choices_of(nan).into_iter().for_each(|choice| self.assign(&mut guess, choice, wanted));
            }
        }
        guess
    }

    fn nans_below(&self, term: TermId) -> Vec<(TermId, FloatFormat)> {
        let cone = self.terms.cone_where(&[term], |term| self.is_open(term));
        cone.into_iter().filter_map(|term| Some((term, self.open_nan(term)?))).collect()
    }

    /// A NaN with the sign and the payload of `target`, whose format is `from`.
    fn with_payload(&self, format: FloatFormat, target: TermId, from: FloatFormat) -> TermId {
        let terms = self.terms;
        let payload = terms.concat([terms.resize(target, from.fraction_bits()), terms.zero(128)]);
        let fraction = terms.above(payload, terms.width(payload) - format.fraction_bits());
        terms.concat([terms.sign(target), terms.ones(format.exponent_bits()), fraction])
    }

    /// Gives every NaN on the way to `term` the payload of `target`, so that each may hand it on to the next.
    pub(super) fn follow_nan(&mut self, guess: &mut Guess, term: TermId, target: TermId) {
        let (terms, nans) = (self.terms, self.nans_below(term));
        let Some(&(_, last)) = nans.iter().rfind(|(_, format)| format.width() == terms.width(target)) else { return };
        for (nan, format) in nans {
            self.invert(guess, terms.node(nan).args[1], self.with_payload(format, target, last));
        }
    }
}
