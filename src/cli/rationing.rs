//! Shares a budget of work among the steps of a compilation that the cheap attempts have left.
//!
//! Who gets what depends only on the steps and on counted work, never on a clock or on which worker is done first. So
//! the work goes out in waves: a wave holds only as many steps as could all use up their allowances, and what they
//! leave is known before the next wave is made.

use std::collections::VecDeque;

/// The budget, as a multiple of the compile.
const TIMES_THE_COMPILE: u64 = 5;
/// The budget of a small compilation, whose few steps would otherwise get almost nothing.
const LEAST_BUDGET: u64 = 3_000_000;
/// What a step may spend in each round. It starts afresh each time, so they grow fast.
const ALLOWANCES: [u64; 5] = [20_000, 100_000, 500_000, 2_500_000, 8_000_000];

/// The compile is not timed, but taken to cost this many units of work for each step and each instruction in one.
const COMPILING_A_STEP: u64 = 300;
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
        Self { compile: 0, spent: 0, round: 0, queue: VecDeque::new(), for_next_round: Vec::new() }
    }

    /// Each step of the compilation adds to the budget.
    pub fn count_step(&mut self, size: usize) {
        self.compile += COMPILING_A_STEP + (size as f64 * COMPILING_AN_INSTRUCTION) as u64;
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
        let mut left = (TIMES_THE_COMPILE * self.compile).max(LEAST_BUDGET).saturating_sub(self.spent);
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
        (0..easy_steps).for_each(|_| rations.count_step(0));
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
        assert!((LEAST_BUDGET * 9 / 10..=LEAST_BUDGET).contains(&total), "{total}");
    }

    #[test]
    fn a_lone_step_gets_the_floor_and_a_larger_compile_gives_more() {
        assert_eq!(ration(&[Step(10, LEAST_BUDGET / 2)], 0, false).0, []);
        let hard = [Step(10, LEAST_BUDGET + 1)];
        assert_eq!(ration(&hard, 0, false).0, hard);
        assert_eq!(ration(&hard, 100_000, false).0, []);
    }

    #[test]
    fn the_order_in_which_workers_finish_does_not_matter() {
        let mut random = fastrand::Rng::with_seed(1);
        let steps: Vec<_> = (0..100).map(|_| Step(random.usize(..5), random.u64(..150_000))).collect();
        let (left, total) = ration(&steps, 0, false);
        assert!((1..steps.len()).contains(&left.len()));
        assert_eq!(ration(&steps, 0, true), (left, total));
    }
}
