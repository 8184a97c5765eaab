//! Evaluates an encoding, and decides whether it agrees with what an oracle answered.
//!
//! The encoding must allow the oracle's result. Unless the row says so it must allow no other, but for another NaN.

use super::inputs::Input;
use super::oracle::{Answer, Seen, Trial};
use super::row::{Caveat, Output, PoisonOperands};
use refines::testing::{Evaluator, Leaf};

/// How many settings of the encoding's choices are tried in search of the oracle's result.
const ATTEMPTS: u64 = 1000;

pub enum Fault {
    /// The row does not fit the definition.
    Unencodable(String),
    Differs(String),
}

pub fn first_fault(trial: &Trial, answers: &[Option<Answer>], big_endian: bool) -> Option<Fault> {
    let (row, flags) = (&trial.row, Vec::from_iter(trial.row.flags.iter().map(String::as_str)));
    let judge = |evaluator: &Evaluator| {
        let (results, has_choices) = (row.result_lanes().collect(), evaluator.has_choices());
        first_difference(
            &Encoding { evaluator, results, has_choices, poison_operands: row.poison_operands },
            trial,
            answers,
        )
    };
    row.definition
        .evaluate(&flags, &row.sample(), big_endian, judge)
        .unwrap_or_else(|why| Some(Fault::Unencodable(why)))
}

fn first_difference(encoding: &Encoding, trial: &Trial, answers: &[Option<Answer>]) -> Option<Fault> {
    trial.inputs.iter().zip(answers).find_map(|(input, answer)| {
        let answer = answer.as_ref()?;
        let ours = encoding.disagreement(input, answer)?;
        let input: Vec<_> = input.iter().map(|lane| lane.map_or(Seen::Poison, Seen::Bits)).collect();
        let caveats: Vec<_> = answer.caveats.into_iter().flatten().collect();
        let ours = if ours.is_ub { "UB".into() } else { show(&ours.lanes) };
        let (input, theirs) = (show(&input), show(&answer.lanes));
        Some(Fault::Differs(format!("on {input}, the oracle gives {theirs} {caveats:?} and the encoding {ours}")))
    })
}

impl Fault {
    pub fn into_message(self) -> String {
        let (Self::Unencodable(message) | Self::Differs(message)) = self;
        message
    }
}

fn show(lanes: &[Seen]) -> String {
    let lane = |lane: &Seen| if let Seen::Bits(bits) = lane { format!("{bits:#x}") } else { format!("{lane:?}") };
    format!("<{}>", lanes.iter().map(lane).collect::<Vec<_>>().join(" "))
}

struct Encoding<'a> {
    evaluator: &'a Evaluator<'a>,
    results: Vec<&'a Output>,
    has_choices: bool,
    poison_operands: PoisonOperands,
}

/// A value for a choice.
#[derive(Clone, Copy)]
enum Guess {
    Zeros,
    Ones,
    /// The low or the high bits of the oracle's lane, as a NaN's payload or the top of an extension would be.
    Low,
    High,
}

struct Outcome {
    is_ub: bool,
    lanes: Vec<Seen>,
}

impl Encoding<'_> {
    /// An outcome of the encoding that shows it to differ from the oracle.
    fn disagreement(&self, input: &Input, answer: &Answer) -> Option<Outcome> {
        let run = |guess| self.run(input, answer, || guess);
        let caveats = answer.caveats.unwrap_or_default();
        if !self.can_give(input, answer) {
            return Some(run(Guess::Low));
        }
        if !self.has_choices || !caveats.is_empty() || answer.caveats.is_none() {
            return None;
        }
        let is_other = |ours: &Outcome| {
            ours.lanes.iter().zip(&answer.lanes).zip(&self.results).any(|((&ours, &theirs), result)| {
                match (ours, theirs) {
                    (Seen::Bits(a), Seen::Bits(b)) => {
                        (a ^ b) & !result.open != 0 && !(result.shape.is_nan(a) && result.shape.is_nan(b))
                    }
                    _ => false,
                }
            })
        };
        [Guess::Zeros, Guess::Ones].map(run).into_iter().find(is_other)
    }

    /// Each lane has choices of its own, so each may match on another attempt.
    fn can_give(&self, input: &Input, answer: &Answer) -> bool {
        const GUESSES: [Guess; 4] = [Guess::Low, Guess::High, Guess::Zeros, Guess::Ones];
        let mut unmatched: Vec<_> = (0..self.results.len()).collect();
        let is_folded_away = answer.lanes.contains(&Seen::Poison) && input.contains(&None);
        let may_refine = self.poison_operands == PoisonOperands::Refined && input.contains(&None);
        (0..if self.has_choices { ATTEMPTS } else { 1 }).any(|attempt| {
            let mut random = fastrand::Rng::with_seed(attempt);
            let guess = || GUESSES.get(attempt as usize).copied().unwrap_or_else(|| GUESSES[random.usize(..4)]);
            let ours = self.run(input, answer, guess);
            match answer.caveats {
                None => return ours.is_ub || ours.lanes.contains(&Seen::Poison),
                Some(caveats) if caveats.contains(Caveat::Ub) => return ours.is_ub,
                // The folder has only poison to show UB with.
                Some(_) if ours.is_ub => return is_folded_away,
                Some(caveats) if caveats.contains(Caveat::Poison) => return ours.lanes.contains(&Seen::Poison),
                Some(_) => {}
            }
            unmatched.retain(|&at| match answer.lanes[at] {
                _ if may_refine && ours.lanes[at] == Seen::Poison => false,
                Seen::Undef => !self.is_open(input, answer, at),
                theirs => ours.lanes[at] != theirs,
            });
            unmatched.is_empty()
        })
    }

    fn is_open(&self, input: &Input, answer: &Answer, lane: usize) -> bool {
        let [zeros, ones] = [Guess::Zeros, Guess::Ones].map(|guess| self.run(input, answer, || guess).lanes[lane]);
        zeros != ones
    }

    fn run(&self, input: &Input, answer: &Answer, mut guess: impl FnMut() -> Guess) -> Outcome {
        let (is_ub, lanes) = self.evaluator.run(|leaf, width| match leaf {
            Leaf::Bits(at) => input[at].unwrap_or(0),
            Leaf::Poison(at) => input[at].is_none().into(),
            Leaf::Choice(at) => match (guess(), answer.lanes[at]) {
                (Guess::Low, Seen::Bits(bits)) => bits,
                (Guess::High, Seen::Bits(bits)) => bits >> self.results[at].shape.width().saturating_sub(width),
                (Guess::Ones, _) => u128::MAX,
                _ => 0,
            },
        });
        Outcome { is_ub, lanes: lanes.into_iter().map(|lane| lane.map_or(Seen::Poison, Seen::Bits)).collect() }
    }
}
