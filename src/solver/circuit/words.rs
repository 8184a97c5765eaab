//! Terms as gates, with SMT-LIB's meaning for every operator. A word has its least significant bit first.

use super::gates::{Circuit, Signal};
use crate::term::{Op, SymbolId, TermId, Terms};
use rustc_hash::FxHashMap;

pub type Word = Vec<Signal>;

pub struct Translation {
    pub circuit: Circuit,
    pub goal: Signal,
    pub variables: Vec<(SymbolId, Word)>,
}

/// `goal` has no float operations and no functions. None if it takes more gates.
pub fn translate(terms: &Terms, goal: TermId, most_gates: usize) -> Option<Translation> {
    let (mut circuit, mut variables) = (Circuit::default(), Vec::new());
    let mut words: FxHashMap<TermId, Word> = FxHashMap::default();
    for term in terms.cone(&[goal]) {
        let node = terms.node(term);
        let is_quadratic = matches!(node.op, Op::Mul | Op::UDiv | Op::URem | Op::SDiv | Op::SRem);
        // A wide product can have few gates, if one factor is narrow or constant.
        let rows = node.args.iter().map(|&arg| terms.known(arg).open().count_ones()).min().filter(|_| is_quadratic);
        if circuit.gates().len() + node.width as usize * rows.unwrap_or(0).max(1) as usize > most_gates {
            return None;
        }
        let args: Vec<&[Signal]> = node.args.iter().map(|arg| &words[arg][..]).collect();
        let word = match node.op {
            Op::Symbol(_) if args.is_empty() => (0..node.width).map(|_| circuit.input()).collect(),
            Op::Add => circuit.sum(terms, &node.args, &words),
            _ => circuit.apply(&node.op, node.width as usize, &args),
        };
        variables.extend(terms.as_variable(term).map(|symbol| (symbol, word.clone())));
        words.insert(term, word);
    }
    Some(Translation { goal: words[&goal][0], circuit, variables })
}

fn complement(word: &[Signal]) -> Word {
    word.iter().map(|&bit| !bit).collect()
}

fn sign(word: &[Signal]) -> Signal {
    word[word.len() - 1]
}

impl Circuit {
    fn apply(&mut self, op: &Op, width: usize, args: &[&[Signal]]) -> Word {
        let mut fold = |step: fn(&mut Self, &[Signal], &[Signal]) -> Word| {
            args[1..].iter().fold(args[0].to_vec(), |sofar, next| step(self, &sofar, next))
        };
        match op {
            Op::Const(bits) => (0..bits.width()).map(|at| bits.bit(at).into()).collect(),
            Op::Symbol(_) => unreachable!("functions have become variables"),
            Op::Float(..) => unreachable!("float operations have become circuits"),
            Op::Wire => args[0].to_vec(),
            Op::Not => complement(args[0]),
            Op::And => fold(|this, a, b| this.bitwise(a, b, Self::and)),
            Op::Xor => fold(|this, a, b| this.bitwise(a, b, Self::xor)),
            Op::Add => fold(|this, a, b| this.add(a, b, Signal::FALSE).0),
            Op::Mul => fold(Self::multiply),
            Op::UDiv => self.divide(args[0], args[1]).0,
            Op::URem => self.divide(args[0], args[1]).1,
            Op::SDiv | Op::SRem => {
                let [a, b] = [args[0], args[1]].map(|word| self.negated_if(sign(word), word));
                let ((quotient, remainder), differ) = (self.divide(&a, &b), self.xor(sign(args[0]), sign(args[1])));
                if *op == Op::SDiv {
                    self.negated_if(differ, &quotient)
                } else {
                    self.negated_if(sign(args[0]), &remainder)
                }
            }
            Op::Shl => {
                let reversed = |word: &[Signal]| word.iter().rev().copied().collect::<Word>();
                reversed(&self.shift_down(reversed(args[0]), args[1], Signal::FALSE))
            }
            Op::LShr => self.shift_down(args[0].to_vec(), args[1], Signal::FALSE),
            Op::AShr => self.shift_down(args[0].to_vec(), args[1], sign(args[0])),
            Op::Extract { low } => args[0][*low as usize..][..width].to_vec(),
            Op::Concat => args.iter().rev().flat_map(|part| part.iter().copied()).collect(),
            Op::Ite => self.choose(args[0][0], args[1], args[2]),
            Op::Eq => {
                let differences = self.bitwise(args[0], args[1], Self::xor);
                vec![self.all(complement(&differences))]
            }
            Op::Ult => vec![self.is_less(args[0], args[1])],
            Op::Slt => {
                let [a, b] = [args[0], args[1]].map(|word| [&word[..word.len() - 1], &[!sign(word)]].concat());
                vec![self.is_less(&a, &b)]
            }
        }
    }

    fn bitwise(&mut self, a: &[Signal], b: &[Signal], gate: fn(&mut Self, Signal, Signal) -> Signal) -> Word {
        a.iter().zip(b).map(|(&a, &b)| gate(self, a, b)).collect()
    }

    fn choose(&mut self, condition: Signal, then: &[Signal], otherwise: &[Signal]) -> Word {
        then.iter().zip(otherwise).map(|(&a, &b)| self.choice(condition, a, b)).collect()
    }

    /// The sum and the carry out of it.
    fn add(&mut self, a: &[Signal], b: &[Signal], mut carry: Signal) -> (Word, Signal) {
        let digit = |(&a, &b)| {
            let half = self.xor(a, b);
            let digit = self.xor(half, carry);
            carry = self.majority([a, b, carry]);
            digit
        };
        (a.iter().zip(b).map(digit).collect(), carry)
    }

    /// A difference is a sum with a product by -1. As a subtraction, it shares its carries with the comparison.
    fn sum(&mut self, terms: &Terms, summands: &[TermId], words: &FxHashMap<TermId, Word>) -> Word {
        let is_minus_one = |term| terms.as_const(term).is_some_and(|bits| bits.is_ones());
        let negated = |term| match terms.args_of(term, &Op::Mul) {
            Some(&[factor, other] | &[other, factor]) if is_minus_one(factor) => Some(other),
            _ => None,
        };
        let mut summands = summands.to_vec();
        summands.sort_by_key(|&term| (terms.as_const(term).is_some(), negated(term).is_some()));
        summands[1..].iter().fold(words[&summands[0]].clone(), |sofar, next| match negated(*next) {
            Some(taken) => self.add(&sofar, &complement(&words[&taken]), Signal::TRUE).0,
            None => self.add(&sofar, &words[next], Signal::FALSE).0,
        })
    }

    fn is_less(&mut self, a: &[Signal], b: &[Signal]) -> Signal {
        !a.iter().zip(b).fold(Signal::TRUE, |carry, (&a, &b)| self.majority([a, !b, carry]))
    }

    /// A bit flips if there is a set bit below it.
    fn negated_if(&mut self, condition: Signal, word: &[Signal]) -> Word {
        let mut below = Signal::FALSE;
        let digit = |&bit| {
            let flips = self.and(condition, below);
            below = self.or(below, bit);
            self.xor(bit, flips)
        };
        word.iter().map(digit).collect()
    }

    fn multiply(&mut self, a: &[Signal], b: &[Signal]) -> Word {
        let rank = |word: &[Signal]| word.iter().filter(|bit| !bit.is_constant()).count();
        // With ties settled by the lowest bit, a product shares its gates with the low half of a wider one.
        let (multiplier, multiplicand) = if (rank(a), a[0]) <= (rank(b), b[0]) { (a, b) } else { (b, a) };
        if rank(multiplier) == 0 {
            return self.scale(multiplicand, multiplier);
        }
        let mut product = vec![Signal::FALSE; a.len()];
        for (at, &bit) in multiplier.iter().enumerate().filter(|(_, bit)| **bit != Signal::FALSE) {
            let row: Word = multiplicand[..a.len() - at].iter().map(|&digit| self.and(bit, digit)).collect();
            let (sum, _) = self.add(&product[at..], &row, Signal::FALSE);
            product[at..].copy_from_slice(&sum);
        }
        product
    }

    /// A run of ones in the constant costs one subtraction and one addition.
    fn scale(&mut self, word: &[Signal], constant: &[Signal]) -> Word {
        let is_set = |at: usize| constant.get(at).is_none_or(|&bit| bit == Signal::TRUE);
        let (mut product, mut carry) = (vec![Signal::FALSE; word.len()], false);
        for at in 0..word.len() {
            if is_set(at) == carry {
                continue;
            }
            carry = is_set(at + 1) && (carry || is_set(at + 2));
            let row: Word = word[..word.len() - at].iter().map(|bit| bit.inverted_if(carry)).collect();
            let (sum, _) = self.add(&product[at..], &row, carry.into());
            product[at..].copy_from_slice(&sum);
        }
        product
    }

    /// The quotient and the remainder, by long division. After `n` steps the remainder has at most `n` bits.
    fn divide(&mut self, dividend: &[Signal], divisor: &[Signal]) -> (Word, Word) {
        let mut is_short = vec![Signal::TRUE; divisor.len() + 1];
        for at in (0..divisor.len()).rev() {
            is_short[at] = self.and(is_short[at + 1], !divisor[at]);
        }
        // A remainder is less than a divisor that is known not to be zero.
        let most = match divisor.iter().rposition(|&bit| bit != Signal::FALSE) {
            Some(top) if divisor.contains(&Signal::TRUE) => top + 1,
            _ => divisor.len(),
        };
        let (mut quotient, mut remainder) = (vec![Signal::FALSE; dividend.len()], Word::new());
        for at in (0..dividend.len()).rev() {
            remainder.insert(0, dividend[at]);
            let (difference, no_borrow) = self.add(&remainder, &complement(divisor), Signal::TRUE);
            quotient[at] = self.and(no_borrow, is_short[remainder.len()]);
            remainder = self.choose(quotient[at], &difference, &remainder);
            remainder.truncate(most);
        }
        remainder.resize(dividend.len(), Signal::FALSE);
        (quotient, remainder)
    }

    fn shift_down(&mut self, mut word: Word, amount: &[Signal], filling: Signal) -> Word {
        let stages = word.len().next_power_of_two().ilog2() as usize;
        for (stage, &bit) in amount[..stages].iter().enumerate() {
            let moved: Word =
                (0..word.len()).map(|at| word.get(at + (1 << stage)).copied().unwrap_or(filling)).collect();
            word = self.choose(bit, &moved, &word);
        }
        let fits = self.all(complement(&amount[stages..]));
        self.choose(fits, &word, &vec![filling; word.len()])
    }
}
