//! Tells cheaply whether conditions are likely never to hold.

use crate::prove::simulate::Sampler;
use crate::term::{Program, TermId, Terms};

const SAMPLES: usize = 12;

/// On how many of a few samples each condition holds.
pub fn frequencies(terms: &Terms, conditions: &[TermId]) -> Vec<usize> {
    let (program, mut counts) = (Program::new(terms, conditions), vec![0; conditions.len()]);
    let mut sampler = Sampler::new(terms, &program);
    for _ in 0..SAMPLES {
        let values = program.run_on(&sampler.model(terms, &program));
        for (count, &condition) in counts.iter_mut().zip(conditions) {
            *count += usize::from(program.position(condition).is_some_and(|at| values[at].is_one()));
        }
    }
    counts
}
