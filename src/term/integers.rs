//! Terms as linear integer arithmetic, in which sums and comparisons of addresses are far easier than bit by bit.
//!
//! A bit-vector is its unsigned value. An operator that is not linear becomes any value in range, so "unsatisfiable"
//! carries over to the terms, but a model must be checked.

use super::smtlib::Script;
use super::{Op, TermId, Terms};
use crate::bits::Bits;
use num_bigint::{BigInt, BigUint};
use rustc_hash::FxHashSet;
use std::fmt::Write;

/// The number of times that a sum wraps is spelled out case by case if there are no more cases than this.
const MAX_WRAP_CASES: u32 = 4;

impl Terms {
    /// Whether the integer form says all that there is to say about this term.
    pub fn is_linear(&self, term: TermId) -> bool {
        let node = self.node(term);
        let constants = node.args.iter().filter(|&&arg| self.as_const(arg).is_some()).count();
        match node.op {
            Op::And | Op::Xor => node.width == 1,
            Op::Mul => node.args.len() == constants + 1,
            Op::UDiv | Op::URem => self.as_const(node.args[1]).is_some_and(|divisor| !divisor.is_zero()),
            Op::Symbol(_) => node.args.is_empty(),
            Op::Const(_)
            | Op::Not
            | Op::Add
            | Op::Extract { .. }
            | Op::Concat
            | Op::Ite
            | Op::Eq
            | Op::Ult
            | Op::Slt => true,
            Op::SDiv | Op::SRem | Op::Shl | Op::LShr | Op::AShr | Op::Float(..) | Op::Wire => false,
        }
    }
}

impl Script {
    pub fn over_integers(terms: &Terms, goal: TermId) -> Self {
        let mut printer =
            Printer { terms, declarations: String::new(), body: String::new(), depth: 0, cuts: FxHashSet::default() };
        let mut leaves = Vec::new();
        for term in terms.cone(&[goal]).into_iter().filter(|&term| terms.as_const(term).is_none()) {
            leaves.extend(terms.as_variable(term).map(|_| (term, printer.name(term), terms.width(term))));
            printer.define(term);
        }
        let text = format!(
            "{}(assert\n{} {}{})\n",
            printer.declarations,
            printer.body,
            printer.name(goal),
            ")".repeat(printer.depth)
        );
        Self { text, logic: "QF_LIA", leaves }
    }
}

fn power(exponent: u32) -> BigUint {
    BigUint::from(1u8) << exponent
}

fn numeral(value: &BigInt) -> String {
    if value.sign() == num_bigint::Sign::Minus { format!("(- {})", value.magnitude()) } else { value.to_string() }
}

fn signed(bits: &Bits) -> BigInt {
    if bits.is_negative() { -BigInt::from(bits.abs().to_big()) } else { bits.to_big().into() }
}

struct Printer<'t> {
    terms: &'t Terms,
    declarations: String,
    body: String,
    depth: usize,
    /// The terms that have been divided by a power of two, with its exponent.
    cuts: FxHashSet<(TermId, u32)>,
}

impl Printer<'_> {
    /// A term one bit wide has sort `Bool`.
    fn name(&self, term: TermId) -> String {
        match self.terms.as_const(term) {
            Some(bits) if bits.width() == 1 => bits.is_one().to_string(),
            Some(bits) => bits.to_string(),
            None => format!("t{}", term.index()),
        }
    }

    fn number(&self, term: TermId) -> String {
        if self.terms.width(term) == 1 { format!("(ite {} 1 0)", self.name(term)) } else { self.name(term) }
    }

    fn require(&mut self, condition: &str) {
        let _ = writeln!(self.body, " (and {condition}");
        self.depth += 1;
    }

    fn declare(&mut self, name: &str, least: &BigInt, greatest: &BigInt) {
        let _ = writeln!(self.declarations, "(declare-const {name} Int)");
        self.require(&format!("(<= {} {name}) (<= {name} {})", numeral(least), numeral(greatest)));
    }

    fn declare_term(&mut self, term: TermId) {
        let (known, name) = (self.terms.known(term), self.name(term));
        if self.terms.width(term) == 1 {
            let _ = writeln!(self.declarations, "(declare-const {name} Bool)");
        } else {
            self.declare(&name, &known.min.to_big().into(), &known.max.to_big().into());
        }
    }

    /// `term` divided by `divisor`, rounded down.
    fn quotient(&mut self, name: &str, term: TermId, divisor: &BigUint) {
        self.declare(name, &BigInt::ZERO, &(self.terms.known(term).max.to_big() / divisor).into());
        let remainder = format!("(- {} (* {divisor} {name}))", self.number(term));
        self.require(&format!("(<= 0 {remainder}) (< {remainder} {divisor})"));
    }

    /// The bits of `term` from `low` up.
    fn above(&mut self, term: TermId, low: u32) -> String {
        let (width, name) = (self.terms.width(term), format!("t{}_above{low}", term.index()));
        match low {
            0 => self.number(term),
            _ if low == width => "0".into(),
            _ if low == width - 1 => format!("(ite (>= {} {}) 1 0)", self.name(term), power(low)),
            _ => {
                if self.cuts.insert((term, low)) {
                    self.quotient(&name, term, &power(low));
                }
                name
            }
        }
    }

    /// Defines `term` as a weighted sum, less as many times 2^width as brings it in range.
    fn wrapped(&mut self, term: TermId, summands: &[TermId]) {
        let (terms, modulus) = (self.terms, BigInt::from(power(self.terms.width(term))));
        let (mut sum, mut least, mut greatest) = (String::new(), BigInt::ZERO, BigInt::ZERO);
        for &summand in summands {
            let (weight, value) = match (terms.as_const(summand), terms.args_of(summand, &Op::Mul)) {
                (Some(bits), _) => (signed(bits), terms.bool(true)),
                (_, Some(&[a, b])) if let Some(bits) = terms.as_const(a) => (signed(bits), b),
                (_, Some(&[a, b])) if let Some(bits) = terms.as_const(b) => (signed(bits), a),
                _ => (1.into(), summand),
            };
            let ends =
                [&terms.known(value).min, &terms.known(value).max].map(|end| &weight * BigInt::from(end.to_big()));
            least += (&ends[0]).min(&ends[1]);
            greatest += (&ends[0]).max(&ends[1]);
            let _ = write!(sum, " (* {} {})", numeral(&weight), self.number(value));
        }
        let (least, greatest) = (least >> terms.width(term), greatest >> terms.width(term));
        let (name, wraps) = (self.name(term), format!("t{}_wraps", term.index()));
        self.declare_term(term);
        if &greatest - &least < MAX_WRAP_CASES.into() {
            let counts = (0..MAX_WRAP_CASES).map(|more| &least + more).filter(|count| *count <= greatest);
            let cases: String =
                counts.map(|count| format!(" (= {name} (+ {}{sum}))", numeral(&(-count * &modulus)))).collect();
            self.require(&format!("(or false{cases})"));
        } else {
            self.declare(&wraps, &least, &greatest);
            self.require(&format!("(= (+ {name} (* {modulus} {wraps})) (+ 0{sum}))"));
        }
    }

    fn define(&mut self, term: TermId) {
        let (terms, node) = (self.terms, self.terms.node(term));
        let all = |this: &Self, head: &str| {
            format!("({head} {})", node.args.iter().map(|&arg| this.name(arg)).collect::<Vec<_>>().join(" "))
        };
        let as_signed = |this: &mut Self, arg: TermId| {
            format!(
                "(- {} (* {} {}))",
                this.number(arg),
                power(terms.width(arg)),
                this.above(arg, terms.width(arg) - 1)
            )
        };
        let value = match node.op {
            _ if !terms.is_linear(term) => return self.declare_term(term),
            Op::Not if node.width == 1 => all(self, "not"),
            Op::And => all(self, "and"),
            Op::Xor => all(self, "xor"),
            Op::Ite => all(self, "ite"),
            Op::Eq => all(self, "="),
            Op::Ult => format!("(< {} {})", self.number(node.args[0]), self.number(node.args[1])),
            Op::Slt => format!("(< {} {})", as_signed(self, node.args[0]), as_signed(self, node.args[1])),
            Op::Extract { low } if node.width == 1 => {
                format!("(> {} (* 2 {}))", self.above(node.args[0], low), self.above(node.args[0], low + 1))
            }
            _ if node.width == 1 => return self.declare_term(term),
            Op::Not => format!("(- {} {})", Bits::ones(node.width), self.name(node.args[0])),
            Op::Extract { low } => format!(
                "(- {} (* {} {}))",
                self.above(node.args[0], low),
                power(node.width),
                self.above(node.args[0], low + node.width)
            ),
            Op::Concat => {
                let parts = node.args.iter().rev().scan(0, |low, &part| {
                    let weight = power(std::mem::replace(low, *low + terms.width(part)));
                    Some(format!(" (* {weight} {})", self.number(part)))
                });
                format!("(+{})", parts.collect::<String>())
            }
            Op::Add => return self.wrapped(term, &node.args),
            Op::Mul => return self.wrapped(term, &[term]),
            Op::UDiv | Op::URem if let Some(divisor) = terms.as_const(node.args[1]) => {
                let quotient = format!("t{}_quotient", term.index());
                self.quotient(&quotient, node.args[0], &divisor.to_big());
                if node.op == Op::UDiv {
                    quotient
                } else {
                    format!("(- {} (* {divisor} {quotient}))", self.name(node.args[0]))
                }
            }
            _ => return self.declare_term(term),
        };
        let _ = writeln!(self.body, " (let (({} {value}))", self.name(term));
        self.depth += 1;
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::solver::{Engine, Limit, Reply, Solver};
    use std::time::Duration;

    fn is_satisfiable(script: &Script) -> bool {
        match Solver::new(Engine::Z3, None)
            .check(script, Limit { deadline: crate::budget::Deadline::after(Duration::from_secs(60)), work: None })
        {
            Reply::Satisfiable(_) => true,
            Reply::Unsatisfiable => false,
            Reply::OutOfBudget => panic!("no answer to\n{}", script.text),
            Reply::Failed(why) => panic!("{why}\n{}", script.text),
        }
    }

    #[test]
    fn linear_goals_get_the_same_answer_as_over_bit_vectors() {
        for width in [8, 64] {
            let t = Terms::default();
            let [x, y, z] = ["x", "y", "z"].map(|name| t.fresh(name, width));
            let (number, sum) = (|value: i32| t.number(width, value), t.add(x, y));
            let by_ten = |op| t.binary(op, x, number(10));
            let goals = [
                ("a sum wraps", t.ult(sum, x), true),
                ("a sum wraps below one summand only", t.xor(t.ult(sum, x), t.ult(sum, y)), false),
                ("a difference wraps with no borrow", t.and(t.ult(x, t.sub(x, y)), t.ule(y, x)), false),
                ("a sum wraps twice", t.and(t.ult(sum, x), t.ult(t.add(sum, z), sum)), true),
                ("a product wraps many times", t.and(t.ult(t.mul(x, number(100)), number(5)), t.sign(x)), true),
                ("the orders disagree", t.and(t.slt(x, y), t.ult(y, x)), true),
                ("they do with one sign", t.all([t.slt(x, y), t.ult(y, x), t.eq(t.sign(x), t.sign(y))]), false),
                ("a successor is less", t.slt(t.plus(x, 1), x), true),
                ("it is, below another", t.and(t.slt(t.plus(x, 1), x), t.slt(x, y)), false),
                ("a negation stays negative", t.and(t.sign(x), t.sign(t.neg(x))), true),
                ("a half is greater", t.and(t.ult(x, y), t.ult(y, t.lshr_by(x, 1))), false),
                ("a signed half is greater", t.slt(x, t.ashr_by(x, 1)), true),
                ("a remainder is greater", t.and(t.ult(x, y), t.ult(y, by_ten(Op::URem))), false),
                (
                    "a quotient equals a remainder",
                    t.and(t.eq(by_ten(Op::UDiv), by_ten(Op::URem)), t.is_nonzero(x)),
                    true,
                ),
            ];
            for (claim, goal, expected) in goals {
                let answers = [Script::over_integers(&t, goal), Script::new(&t, goal, &[])].map(|s| is_satisfiable(&s));
                assert_eq!(answers, [expected; 2], "{claim}, in {width} bits");
            }
        }
    }

    #[test]
    fn an_operator_that_is_not_linear_loses_no_model() {
        let t = Terms::default();
        let [x, y] = ["x", "y"].map(|name| t.fresh(name, 8));
        for term in [t.mul(x, y), t.and(x, y), t.binary(Op::Shl, x, y), t.binary(Op::SDiv, x, y)] {
            assert!(!t.is_linear(term));
            assert!(is_satisfiable(&Script::over_integers(&t, t.ult(t.number(8, 254), t.plus(term, 1)))));
        }
    }
}
