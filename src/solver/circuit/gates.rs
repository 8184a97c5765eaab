//! Boolean circuits in which equal gates are one. An operand always comes before its user.

use rustc_hash::FxHashMap;
use std::ops::Not;

/// A gate's output, or its complement.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Signal(u32);

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Gate {
    False,
    Input,
    And([Signal; 2]),
    Xor([Signal; 2]),
    /// The condition, and what is chosen if it holds and if it does not.
    Choice([Signal; 3]),
    Majority([Signal; 3]),
}

pub struct Circuit {
    gates: Vec<Gate>,
    built: FxHashMap<Gate, Signal>,
}

impl Signal {
    pub const FALSE: Self = Self(0);
    pub const TRUE: Self = Self(1);

    pub fn of(gate: usize) -> Self {
        Self((gate as u32) << 1)
    }

    pub fn gate(self) -> usize {
        (self.0 >> 1) as usize
    }

    pub fn is_inverted(self) -> bool {
        self.0 & 1 == 1
    }

    pub fn is_constant(self) -> bool {
        self.gate() == 0
    }

    pub fn inverted_if(self, inverts: bool) -> Self {
        Self(self.0 ^ u32::from(inverts))
    }

    fn plain(self) -> Self {
        Self(self.0 & !1)
    }
}

impl From<bool> for Signal {
    fn from(value: bool) -> Self {
        Self(value.into())
    }
}

impl Not for Signal {
    type Output = Self;

    fn not(self) -> Self {
        self.inverted_if(true)
    }
}

impl Gate {
    pub fn operands(&self) -> &[Signal] {
        match self {
            Self::False | Self::Input => &[],
            Self::And(operands) | Self::Xor(operands) => operands,
            Self::Choice(operands) | Self::Majority(operands) => operands,
        }
    }
}

impl Default for Circuit {
    fn default() -> Self {
        Self { gates: vec![Gate::False], built: FxHashMap::default() }
    }
}

impl Circuit {
    pub fn gates(&self) -> &[Gate] {
        &self.gates
    }

    pub fn input(&mut self) -> Signal {
        self.gates.push(Gate::Input);
        Signal::of(self.gates.len() - 1)
    }

    fn intern(&mut self, gate: Gate) -> Signal {
        *self.built.entry(gate).or_insert_with(|| {
            self.gates.push(gate);
            Signal::of(self.gates.len() - 1)
        })
    }

    pub fn and(&mut self, a: Signal, b: Signal) -> Signal {
        let (a, b) = (a.min(b), a.max(b));
        if a == Signal::FALSE || a == !b {
            return Signal::FALSE;
        }
        if a == Signal::TRUE || a == b {
            return b;
        }
        match self.gates[b.gate()] {
            Gate::And(inner) if inner.contains(&!a) => {
                if b.is_inverted() {
                    a
                } else {
                    Signal::FALSE
                }
            }
            Gate::And(inner) if inner.contains(&a) && !b.is_inverted() => b,
            _ => self.intern(Gate::And([a, b])),
        }
    }

    pub fn or(&mut self, a: Signal, b: Signal) -> Signal {
        !self.and(!a, !b)
    }

    pub fn xor(&mut self, a: Signal, b: Signal) -> Signal {
        let inverts = a.is_inverted() != b.is_inverted();
        let (a, b) = (a.min(b).plain(), a.max(b).plain());
        let plain = match self.gates[b.gate()] {
            _ if a == b => Signal::FALSE,
            _ if a == Signal::FALSE => b,
            Gate::Xor([same, other] | [other, same]) if same == a => other,
            _ => self.intern(Gate::Xor([a, b])),
        };
        plain.inverted_if(inverts)
    }

    pub fn choice(&mut self, condition: Signal, then: Signal, otherwise: Signal) -> Signal {
        match () {
            () if condition.is_inverted() => self.choice(!condition, otherwise, then),
            () if condition == Signal::FALSE || then == otherwise => otherwise,
            () if then == !otherwise => self.xor(condition, otherwise),
            () if then == Signal::TRUE || then == condition => self.or(condition, otherwise),
            () if then == Signal::FALSE || then == !condition => self.and(!condition, otherwise),
            () if otherwise == Signal::TRUE || otherwise == !condition => self.or(!condition, then),
            () if otherwise == Signal::FALSE || otherwise == condition => self.and(condition, then),
            () if then.is_inverted() => !self.intern(Gate::Choice([condition, !then, !otherwise])),
            () => self.intern(Gate::Choice([condition, then, otherwise])),
        }
    }

    pub fn majority(&mut self, mut operands: [Signal; 3]) -> Signal {
        operands.sort_unstable();
        match operands {
            [Signal::FALSE, b, c] => self.and(b, c),
            [Signal::TRUE, b, c] => self.or(b, c),
            [a, b, other] | [other, a, b] if a.gate() == b.gate() => {
                if a == b {
                    a
                } else {
                    other
                }
            }
            [a, ..] if a.is_inverted() => !self.intern(Gate::Majority(operands.map(Not::not))),
            _ => self.intern(Gate::Majority(operands)),
        }
    }

    pub fn all(&mut self, signals: impl IntoIterator<Item = Signal>) -> Signal {
        signals.into_iter().fold(Signal::TRUE, |sofar, next| self.and(sofar, next))
    }
}
