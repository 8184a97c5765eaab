//! Removes the quantifier over the choices of `before`, by counterexample-guided inductive synthesis (CEGIS).
//!
//! If no input defeats a set of guesses, refinement holds. An input that does is a counterexample only if it defeats
//! every choice; otherwise it shows which guess is missing.

use super::guess::{Guess, Guesser};
use super::sampling::Sampler;
use super::{Answer, Cause, Effort, Prover, Shortcut, Technique};
use crate::bits::Bits;
use crate::encode::{Obligation, Side};
use crate::stats::Step;
use crate::term::smtlib::Script;
use crate::term::{Model, Program, Substitution, TermId, Terms};
use rustc_hash::FxHashMap;

const RANDOM_SAMPLES: usize = 32;
/// The budget for varying a guess, in terms evaluated.
const REPAIR_WORK: usize = 200_000;
const MAX_VARIATIONS: usize = 300;
const MAX_SPLIT_INPUTS: usize = 5;

/// What a model that is found must be.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Models {
    /// No choice of `before` escapes it.
    Certain,
    /// It only has to defeat the guesses. That does where every mismatch is doubted, and a model is just a reason.
    Likely,
}

impl Prover<'_> {
    /// Looks for a model under which `premise` holds and one of `group` is broken, whatever `before` chooses.
    pub(super) fn exists_forall(&mut self, premise: TermId, group: &[&Obligation], effort: Effort) -> Answer {
        self.cegis(premise, group, effort, Models::Certain)
    }

    pub(super) fn cegis(&mut self, premise: TermId, group: &[&Obligation], effort: Effort, models: Models) -> Answer {
        let _timer = Step::Instantiation.begin();
        let terms = self.terms;
        let broken = terms.any(group.iter().map(|obligation| obligation.broken));
        let question = terms.and(premise, broken);
        let cases = group.iter().map(|obligation| terms.and(premise, obligation.broken));
        if !terms.marks(question).meets(Side::Before.freedoms()) {
            return Answer::of_any(cases, |case| self.satisfy(case, effort));
        }
        let wishes = group.iter().flat_map(|obligation| obligation.counterparts.iter().copied());
        let mut guesser =
            Guesser::new(self.unknowns, question, wishes.chain([[question, terms.bool(false)]]).collect());
        let mut guesses = vec![if self.takes(Shortcut::Guessing) { guesser.by_structure() } else { guesser.settled() }];
        let (mut trial, mut for_nans) = (None, Vec::new());
        let follows_undef =
            terms.marks(broken).meets(Side::Before.choices()) && terms.marks(broken).meets(Side::After.undef_uses());
        let most_rounds = match effort {
            _ if !self.takes(Shortcut::Instantiation) => 0,
            Effort::Full => 24,
            _ => 8,
        };
        for rounds in 0..most_rounds {
            let answer = match &guesses[..] {
                [only] => {
                    let mut substitution = substitution(only);
                    Answer::of_any(cases.clone(), |case| self.satisfy(substitution.apply(terms, case), effort))
                }
                several => self
                    .satisfy(terms.all(several.iter().map(|guess| substitution(guess).apply(terms, question))), effort),
            };
            let (model, technique) = match answer {
                Answer::Never if follows_undef => {
                    return self.confirm_with_separate_readings(question, &guesses, effort);
                }
                Answer::Found(model, technique) => (model, technique),
                other => return other,
            };
            if rounds == 0 && self.takes(Shortcut::Guessing) {
                for_nans = guesser.by_nans(&guesses[0]);
            }
            if !for_nans.is_empty() {
                let trial = trial.get_or_insert_with(|| Trial::new(self, question, &guesser));
                trial.samples.insert(0, (model.clone(), FxHashMap::default()));
                for_nans.retain(|guess| trial.failures(guess, 1) == 0);
                if let Some(guess) = for_nans.first() {
                    guesses = vec![guess.clone()];
                    continue;
                }
            }
            if let Some(guard) = self.guard_to_split(question, &model) {
                return self.split_on(guard, premise, group, effort, models);
            }
            let trial = trial.get_or_insert_with(|| Trial::new(self, question, &guesser));
            trial.samples.insert(0, (model.clone(), FxHashMap::default()));
            let varied = if self.takes(Shortcut::Guessing) { trial.repair(&mut guesser, &guesses) } else { None };
            let repaired = match varied {
                Some(guess) => guess,
                None if models == Models::Likely && rounds > 0 => return Answer::Found(model, technique),
                None => match self.find_choices(question, &model, effort) {
                    Answer::Never => return Answer::Found(model, technique),
                    Answer::Found(choices, _) => trial.generalise(&guesser, &choices),
                    unknown => return unknown,
                },
            };
            if trial.failures(&repaired, 1) == 0 {
                guesses.clear();
            }
            guesses.push(repaired);
        }
        if effort < Effort::Full {
            return Answer::Unknown(Cause::Effort);
        }
        match self.ask_solver(
            &Script::new(terms, question, &terms.marked_variables(&[question], Side::Before.freedoms())),
            None,
        ) {
            Answer::Never if follows_undef => Answer::Unknown(undef_against_choice()),
            answer => self.by(Technique::Solver, answer),
        }
    }

    /// An input that `model` makes undef, if few can be.
    fn guard_to_split(&self, question: TermId, model: &Model) -> Option<TermId> {
        let (terms, cone) = (self.terms, self.terms.cone(&[question]));
        let uses = terms.marked_variables(&[question], Side::Before.freedoms()).into_iter();
        let mut guards: Vec<_> = uses
            .map(|undef_use| self.unknowns.freedom(undef_use).guard)
            .filter(|guard| terms.as_variable(*guard).is_some() && cone.binary_search(guard).is_ok())
            .collect();
        guards.sort_unstable();
        guards.dedup();
        guards.iter().copied().find(|&guard| guards.len() <= MAX_SPLIT_INPUTS && model.satisfies(terms, guard))
    }

    /// The right guess often depends on which inputs are undef, and each case alone is far simpler.
    fn split_on(
        &mut self,
        guard: TermId,
        premise: TermId,
        group: &[&Obligation],
        effort: Effort,
        models: Models,
    ) -> Answer {
        let terms = self.terms;
        Answer::of_any([true, false], |is_undef| {
            let mut substitution = Substitution::default().with([(guard, terms.bool(is_undef))]);
            let mut given = |term| substitution.apply(terms, term);
            let case = group.iter().map(|obligation| Obligation {
                counterparts: obligation.counterparts.iter().map(|pair| pair.map(&mut given)).collect(),
                ..Obligation::broken_by(given(obligation.broken))
            });
            let case: Vec<_> = case.collect();
            let mut answer = self.cegis(given(premise), &case.iter().collect::<Vec<_>>(), effort, models);
            if let (Answer::Found(model, _), Some(symbol)) = (&mut answer, terms.as_variable(guard)) {
                model.set(symbol, &[], is_undef.into());
            }
            answer
        })
    }

    /// Looks for choices of `before` that make `question` false when all else is as in `model`.
    pub fn find_choices(&mut self, question: TermId, model: &Model, effort: Effort) -> Answer {
        let terms = self.terms;
        let technique = self.technique;
        let fixed = model.fix(terms, question, |symbol| !terms.symbol(symbol).marks.meets(Side::Before.freedoms()));
        let answer = self.satisfy(terms.not(fixed), effort);
        self.technique = technique;
        answer
    }

    /// `before` makes a choice once, not anew for each reading of an undef value that `after` gives out. So each way
    /// of making the choices must stand up to readings of its own.
    fn confirm_with_separate_readings(&mut self, question: TermId, guesses: &[Guess], effort: Effort) -> Answer {
        let terms = self.terms;
        let is_made_once = |variable: &TermId| terms.marks(*variable).meets(Side::Before.choices());
        let choices = |guess: &Guess| {
            guess.iter().filter(|(variable, _)| is_made_once(variable)).map(|(_, &value)| value).collect::<Vec<_>>()
        };
        if guesses.iter().all(|guess| choices(guess) == choices(&guesses[0])) {
            return Answer::Never;
        }
        let mut readings: FxHashMap<(Vec<TermId>, TermId), TermId> = FxHashMap::default();
        let instances = guesses.iter().map(|guess| {
            let instance = substitution(guess).apply(terms, question);
            let own = terms.marked_variables(&[instance], Side::After.undef_uses()).into_iter().map(|undef_use| {
                (
                    undef_use,
                    *readings
                        .entry((choices(guess), undef_use))
                        .or_insert_with(|| terms.fresh("reading", terms.width(undef_use))),
                )
            });
            Substitution::within(Side::After.undef_uses()).with(own).apply(terms, instance)
        });
        match self.satisfy(terms.all(instances), effort) {
            Answer::Found(..) => Answer::Unknown(undef_against_choice()),
            other => other,
        }
    }
}

fn undef_against_choice() -> Cause {
    Cause::Other(
        "after gives out an undef value, and no one choice of before was found that covers all its readings".into(),
    )
}

fn substitution(guess: &Guess) -> Substitution {
    Substitution::within(Side::Before.freedoms()).with(guess.clone())
}

/// Judges guesses on samples, without a solver.
struct Trial<'t> {
    terms: &'t Terms,
    question: Program<'t>,
    /// Each with the values of the guessed terms seen so far. The first is the one that a repair must deal with.
    samples: Vec<(Model, FxHashMap<TermId, Bits>)>,
}

impl<'t> Trial<'t> {
    fn new(prover: &Prover<'t>, question: TermId, guesser: &Guesser) -> Self {
        let (terms, program) = (prover.terms, Program::new(prover.terms, &[question]));
        let mut sampler = Sampler::new(terms, &program);
        let mut random = fastrand::Rng::with_seed(1);
        let guards: Vec<_> =
            guesser.open.iter().filter_map(|&open| terms.as_variable(prover.unknowns.freedom(open).guard)).collect();
        let sample = |_| {
            let mut model = sampler.model(terms, &program);
            guards.iter().for_each(|&guard| model.set(guard, &[], random.bool().into()));
            (model, FxHashMap::default())
        };
        let samples = (0..RANDOM_SAMPLES).map(sample).collect();
        Self { terms, question: program, samples }
    }

    fn fails(&mut self, guess: &Guess, sample: usize) -> bool {
        let (terms, (model, known)) = (self.terms, &mut self.samples[sample]);
        let values = self.question.run(|term, symbol, args| match guess.get(&term) {
            Some(&guessed) => known.entry(guessed).or_insert_with(|| model.evaluate(terms, guessed)).clone(),
            None => model.value(terms, symbol, args),
        });
        values.last().is_some_and(Bits::is_one)
    }

    /// On how many samples `guess` fails, counting no further than `limit`.
    fn failures(&mut self, guess: &Guess, limit: usize) -> usize {
        (0..self.samples.len()).filter(|&sample| self.fails(guess, sample)).take(limit).count()
    }

    /// A variation of the guesses so far that deals with the first sample, and with as many others as it can.
    fn repair(&mut self, guesser: &mut Guesser, guesses: &[Guess]) -> Option<Guess> {
        let mut best: Option<(usize, Guess)> = None;
        let mut runs_left = (REPAIR_WORK / self.question.order().len()).max(4 * RANDOM_SAMPLES);
        for attempt in 0..MAX_VARIATIONS {
            let improved = best.as_ref().filter(|_| attempt % 2 == 0).map(|(_, guess)| guess);
            let mut guess = improved.unwrap_or(&guesses[attempt / 2 % guesses.len()]).clone();
            (0..=attempt % 3).for_each(|_| guesser.vary(&mut guess));
            let mut runs = 1;
            if !self.fails(&guess, 0) {
                let limit = best.as_ref().map_or(usize::MAX, |(failures, _)| *failures);
                let failures = self.failures(&guess, limit);
                runs += self.samples.len() / 2;
                if failures < limit {
                    best = Some((failures, guess));
                }
            }
            runs_left = runs_left.saturating_sub(runs);
            if runs_left == 0 || best.as_ref().is_some_and(|(failures, _)| *failures == 0) {
                break;
            }
        }
        best.map(|(_, guess)| guess)
    }

    /// A guess that takes the values of `choices` on the first sample, by way of variables where some have them.
    fn generalise(&self, guesser: &Guesser, choices: &Model) -> Guess {
        let (terms, values) = (self.terms, self.question.run_on(&self.samples[0].0));
        let guess = |&variable: &TermId| {
            let wanted = choices.evaluate(terms, variable);
            let is_made_once = terms.marks(variable).meets(Side::Before.choices());
            let forbidden =
                if is_made_once { Side::Before.freedoms() | Side::After.undef_uses() } else { Side::Before.freedoms() };
            let mut alike = self
                .question
                .order()
                .iter()
                .zip(&values)
                .filter(|&(&term, value)| *value == wanted && !terms.marks(term).meets(forbidden));
            let found =
                alike.find(|(term, _)| terms.as_const(**term).is_none() && wanted.width() > 1).map(|(&term, _)| term);
            (variable, found.unwrap_or_else(|| terms.constant(wanted)))
        };
        guesser.open.iter().map(guess).collect()
    }
}
