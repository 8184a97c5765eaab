//! Shares a budget of work among the steps of a compilation that the cheap attempts have left.
//!
//! Who gets what depends only on the steps and on counted work, never on a clock or on which worker is done first. So
//! the work goes out in waves: a wave holds only as many steps as could all use up their allowances, and what they
//! leave is known before the next wave is made.

use std::collections::VecDeque;
use tracing::debug;

/// The budget, as a multiple of the compile.
const TIMES_THE_COMPILE: u64 = 1;
/// What a compilation as small as a test case gets besides, since its few steps would otherwise get almost nothing.
/// This falls off steeply with more steps, or it would be most of the cost of a build.
const FOR_A_TEST_CASE: u64 = 10_000_000;
const STEPS_OF_A_TEST_CASE: usize = 40;
/// What a step may spend in each round. It starts afresh each time, so they grow fast.
const ALLOWANCES: [u64; 5] = [20_000, 100_000, 500_000, 2_500_000, 8_000_000];

/// The compile is not timed, but taken to cost this many units of work for each step and each instruction in one.
const COMPILING_A_STEP: u64 = 300;
/// A step of instruction selection is on one block, and most leave it as it is.
const COMPILING_A_STEP_OF_A_BLOCK: u64 = 30;
const COMPILING_AN_INSTRUCTION: f64 = 0.6;
/// What it costs to read the two sides again, for each instruction.
const READING_AN_INSTRUCTION: u64 = 3;

/// The position of a result, and for one of its premises the number of that.
pub type Rank = (usize, Option<usize>);

/// A step that waits for more work.
pub trait Claimant {
    /// In instructions.
    fn size(&self) -> usize;
    /// No two have the same.
    fn rank(&self) -> Rank;
}

pub struct Rations<T> {
    steps: usize,
    compile: u64,
    spent: u64,
    /// How many rounds have begun.
    round: usize,
    /// Those that have not had their turn in this round, the smallest first.
    queue: VecDeque<T>,
    for_next_round: Vec<T>,
}

impl<T: Claimant> Rations<T> {
    pub fn new() -> Self {
        Self { steps: 0, compile: 0, spent: 0, round: 0, queue: VecDeque::new(), for_next_round: Vec::new() }
    }

    /// Each step of the compilation adds to the budget.
    pub fn count_step(&mut self, size: usize, is_of_block: bool) {
        self.steps += 1;
        self.compile += if is_of_block { COMPILING_A_STEP_OF_A_BLOCK } else { COMPILING_A_STEP };
        self.compile += (size as f64 * COMPILING_AN_INSTRUCTION) as u64;
    }

    fn budget(&self) -> u64 {
        let smallness = (STEPS_OF_A_TEST_CASE as f64 / self.steps as f64).min(1.0);
        TIMES_THE_COMPILE * self.compile + (FOR_A_TEST_CASE as f64 * smallness * smallness * smallness) as u64
    }

    pub fn add(&mut self, starved: T) {
        self.for_next_round.push(starved);
    }

    /// For a step of the latest wave, once it is done.
    pub fn charge(&mut self, work: u64) {
        self.spent += work;
    }

    /// The steps to try again, each with its allowance. It is empty once no more can be afforded.
    pub fn next_wave(&mut self) -> Vec<(T, u64)> {
        if self.queue.is_empty() && self.round < ALLOWANCES.len() && !self.for_next_round.is_empty() {
            self.for_next_round.sort_by_cached_key(|it| (it.size(), it.rank()));
            self.queue = std::mem::take(&mut self.for_next_round).into();
            self.round += 1;
        }
        let mut left = self.budget().saturating_sub(self.spent);
        let mut wave = Vec::new();
        while let Some(next) = self.queue.front() {
            let (full, reading) = (ALLOWANCES[self.round - 1], READING_AN_INSTRUCTION * next.size() as u64);
            let allowance = left.saturating_sub(reading).min(full);
            // The last of the budget is worth giving if it is clearly more than the step has had.
            if allowance < if wave.is_empty() { full / 2 } else { full } {
                break;
            }
            left -= reading + allowance;
            self.spent += reading;
            wave.extend(self.queue.pop_front().map(|next| (next, allowance)));
        }
        debug!(compile = self.compile, budget = self.budget(), spent = self.spent, steps = wave.len(), "a wave");
        wave
    }

    /// Those that get no more.
    pub fn give_up(&mut self) -> Vec<T> {
        self.queue.drain(..).chain(self.for_next_round.drain(..)).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Its size, and the work that decides it.
    #[derive(Clone, Copy, Debug, PartialEq, PartialOrd, Eq, Ord)]
    struct Step(usize, u64);

    impl Claimant for Step {
        fn size(&self) -> usize {
            self.0
        }

        fn rank(&self) -> Rank {
            (self.1 as usize, None)
        }
    }

    /// The steps that stay undecided, and the work in all. With `is_reversed`, each wave ends in the other order.
    fn ration(steps: &[Step], easy_steps: usize, is_reversed: bool) -> (Vec<Step>, u64) {
        let (mut rations, mut total) = (Rations::new(), 0);
        (0..easy_steps).for_each(|_| rations.count_step(0, false));
        steps.iter().for_each(|&step| rations.add(step));
        while let mut wave = rations.next_wave()
            && !wave.is_empty()
        {
            if is_reversed {
                wave.reverse();
            }
            for (step, allowance) in wave {
                rations.charge(step.1.min(allowance));
                total += step.1.min(allowance);
                if step.1 > allowance {
                    rations.add(step);
                }
            }
        }
        let mut left = rations.give_up();
        left.sort();
        (left, total)
    }

    #[test]
    fn hopeless_steps_neither_exceed_the_budget_nor_starve_easier_ones() {
        let hopeless: Vec<_> = (0..40).map(|size| Step(size, u64::MAX)).collect();
        let steps = [&hopeless[..], &[Step(500, 15_000), Step(5, 90_000)]].concat();
        let (left, total) = ration(&steps, 0, false);
        assert_eq!(left, hopeless);
        assert!((FOR_A_TEST_CASE * 9 / 10..=FOR_A_TEST_CASE).contains(&total), "{total}");
    }

    #[test]
    fn a_test_case_gets_much_and_any_other_compile_in_proportion() {
        let hard = [Step(10, 2_000_000)];
        assert_eq!(ration(&hard, 10, false).0, []);
        assert_eq!(ration(&hard, 500, false).0, hard);
        assert_eq!(ration(&hard, 20_000, false).0, []);
    }

    #[test]
    fn the_order_in_which_workers_finish_does_not_matter() {
        let mut random = fastrand::Rng::with_seed(1);
        let steps: Vec<_> = (0..100).map(|_| Step(random.usize(..5), random.u64(..500_000))).collect();
        let (left, total) = ration(&steps, 0, false);
        assert!((1..steps.len()).contains(&left.len()));
        assert_eq!(ration(&steps, 0, true), (left, total));
    }
}
