//! Gates as clauses.

use super::gates::{Circuit, Gate, Signal};

/// A conjunction for the SAT solver. A literal is a variable's number, from 1, and negative if it is inverted.
///
/// Each variable is the complement of its gate. The solver tries true first, and inputs of zero are the plainest.
#[derive(Default)]
pub struct Clauses {
    /// Each clause ends with 0.
    literals: Vec<i32>,
    /// By gate, or 0 for one that the goal does not depend on.
    numbers: Vec<i32>,
    pub variables: usize,
}

impl Clauses {
    /// They can be satisfied by just the inputs that make `goal` true.
    pub fn of(circuit: &Circuit, goal: Signal) -> Self {
        let gates = &circuit.gates()[..=goal.gate()];
        let (mut users, mut is_inner) = (vec![0u32; gates.len()], vec![false; gates.len()]);
        users[goal.gate()] = 1;
        for (at, gate) in gates.iter().enumerate().rev() {
            for operand in if users[at] > 0 { gate.operands() } else { &[] } {
                users[operand.gate()] += 1;
                // A conjunction that only another one uses becomes part of it.
                is_inner[operand.gate()] = users[operand.gate()] == 1
                    && matches!((gate, gates[operand.gate()]), (Gate::And(_), Gate::And(_)))
                    && !operand.is_inverted();
            }
        }
        let mut clauses = Self { numbers: vec![0; gates.len()], ..Self::default() };
        let (mut pending, mut all) = (Vec::new(), Vec::new());
        for (at, gate) in gates.iter().enumerate().filter(|&(at, _)| users[at] > 0 && !is_inner[at]) {
            clauses.variables += 1;
            clauses.numbers[at] = clauses.variables as i32;
            let out = Signal::of(at);
            match *gate {
                Gate::False => clauses.add(&[[!out]]),
                Gate::Input => {}
                Gate::And(operands) => {
                    pending.extend(operands);
                    while let Some(operand) = pending.pop() {
                        if is_inner[operand.gate()] {
                            pending.extend(gates[operand.gate()].operands());
                        } else {
                            clauses.add(&[[!out, operand]]);
                            all.push(!operand);
                        }
                    }
                    all.push(out);
                    clauses.add(&[&all]);
                    all.clear();
                }
                Gate::Xor([a, b]) => clauses.add(&[[!out, a, b], [!out, !a, !b], [out, !a, b], [out, a, !b]]),
                Gate::Choice([c, a, b]) => {
                    clauses.add(&[[!c, !a, out], [!c, a, !out], [c, !b, out], [c, b, !out]]);
                    clauses.add(&[[!a, !b, out], [a, b, !out]]);
                }
                Gate::Majority([a, b, c]) => {
                    for [x, y] in [[a, b], [a, c], [b, c]] {
                        clauses.add(&[[!x, !y, out], [x, y, !out]]);
                    }
                }
            }
        }
        clauses.add(&[[goal]]);
        clauses
    }

    fn add(&mut self, clauses: &[impl AsRef<[Signal]>]) {
        for clause in clauses {
            for &signal in clause.as_ref() {
                self.literals.push(self.literal(signal).expect("operands have been numbered"));
            }
            self.literals.push(0);
        }
    }

    pub fn literal(&self, signal: Signal) -> Option<i32> {
        let number = *self.numbers.get(signal.gate()).filter(|&&number| number != 0)?;
        Some(if signal.is_inverted() { number } else { -number })
    }

    pub fn iter(&self) -> impl Iterator<Item = &[i32]> {
        self.literals.split_inclusive(|&literal| literal == 0).map(|clause| &clause[..clause.len() - 1])
    }
}
