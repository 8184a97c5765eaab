//! Tells cheaply whether two terms are likely to be equal.

use crate::prove::simulate::Sampler;
use crate::term::{Program, TermId, Terms};

const SAMPLES: usize = 12;

/// On how many samples two terms differ.
pub fn distance(terms: &Terms, a: TermId, b: TermId) -> usize {
    let differ = terms.ne(a, b);
    let program = Program::new(terms, &[differ]);
    let mut sampler = Sampler::new(terms, &program);
    (0..SAMPLES).filter(|_| program.run_on(&sampler.model(terms, &program)).last().is_some_and(|it| it.is_one())).count()
}
