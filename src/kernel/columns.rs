//! Carries a proof from one width to a greater, for rules that treat all the bits of a value alike.
//!
//! Take bit `j` of every wide value as a *column*. Bitwise operations and moves work on each column alone, and only
//! *tests*, such as `x == y`, look at all columns together. A counterexample stays one if it keeps a column that fails
//! each failed test and a column in which the results differ, and if columns are repeated. So one at any width gives one
//! at `tests + 1` bits. A run without UB becomes a wider one by repeating a column.
//!
//! If `before` makes choices, the columns to keep could depend on them. There must then be no tests and only wide
//! choices: where each column has a choice that matches, those choices together match.

use crate::graph::{Exit, Graph, Node, Op, Operation, Scalar};
use crate::ops::{Feature, Library, Role};

#[derive(Default)]
struct Tally {
    /// The width of the wide values, in the proved pair and in the other.
    widths: Option<[u32; 2]>,
    tests: usize,
    before_chooses: bool,
}

/// Whether it follows from a proof of `proved` that `wider` holds too, and applies if `proved` does.
pub fn carries_over(proved: &[Graph; 2], wider: &[Graph; 2]) -> bool {
    let mut tally = Tally::default();
    (0..2).all(|side| tally.graph([&proved[side], &wider[side]], side == 0).is_some())
        && tally.widths.is_some_and(|[small, large]| tally.tests < small as usize && small < large)
        && !(tally.before_chooses && tally.tests > 0)
}

fn require(condition: bool) -> Option<()> {
    condition.then_some(())
}

fn chooses(operation: &Operation) -> bool {
    let is_full_shuffle = Library::get().role(operation) == Some(Role::Shuffle) && !operation.numbers.contains(&-1);
    Library::get().features(operation).contains(Feature::Choice) && !is_full_shuffle
}

/// Whether it depends only on its operands and on choices that are made once.
fn is_familiar(operation: &Operation) -> bool {
    Library::get().features(operation).is_subset(Feature::Choice | Feature::Rereads)
}

impl Tally {
    fn graph(&mut self, [small, large]: [&Graph; 2], is_before: bool) -> Option<()> {
        let ([block], [other]) = (&small.blocks.raw[..], &large.blocks.raw[..]) else { return None };
        let (Exit::Return(result), Exit::Return(other_result)) = (&block.exit, &other.exit) else { return None };
        require(result == other_result && block.nodes == other.nodes && small.nodes.len() == large.nodes.len())?;
        let pairs = || small.nodes.iter().zip(&large.nodes);
        let is_wide = pairs().map(|(a, b)| self.is_wide(a, b)).collect::<Option<Vec<_>>>()?;
        for ((node, other), &gives_wide) in pairs().zip(&is_wide) {
            require(node.operands == other.operands)?;
            let takes_wide: Vec<_> = node.operands.iter().map(|operand| is_wide[operand.index()]).collect();
            match (&node.op, &other.op) {
                (Op::Constant(a), Op::Constant(b)) if gives_wide => {
                    require(a.is_zero() && b.is_zero() || a.is_ones() && b.is_ones())?
                }
                (op, other) if op != other => return None,
                (Op::Input(input), _) => require(!input.may_be_undef)?,
                (Op::Constant(_) | Op::Poison | Op::Join | Op::Slice { .. } | Op::Splice { .. }, _) => {}
                (Op::Encoded(operation), _) => {
                    require(is_familiar(operation) && (gives_wide || !is_before || !chooses(operation)))?;
                    self.before_chooses |= is_before && chooses(operation);
                    let first = node.operands.first().map(|&first| &small.nodes[first].ty);
                    let tests = match (Library::get().role(operation), gives_wide, &takes_wide[..]) {
                        (_, false, operands) if !operands.contains(&true) => 0,
                        (Some(Role::Masking), true, [true, true]) => 2,
                        (Some(Role::Equality), false, [true, true]) => 1,
                        (Some(Role::Bitwise | Role::Shuffle), true, all) if !all.contains(&false) => 0,
                        (Some(Role::SymbolicShuffle), true, [true, true, false])
                        | (Some(Role::PoisonTest), false, _) => 0,
                        (Some(Role::Selection), true, [false, inputs @ ..]) if !inputs.contains(&false) => 0,
                        (Some(Role::SignExtension), true, [false]) if first?.element() == Some(Scalar::Int(1)) => 0,
                        _ => return None,
                    };
                    require(!gives_wide || node.ty.element().is_some())?;
                    self.tests += tests * node.ty.lane_count();
                }
                _ => return None,
            }
        }
        Some(())
    }

    /// None if the types differ in more than the one width.
    fn is_wide(&mut self, small: &Node, large: &Node) -> Option<bool> {
        require(small.ty.lane_count() == large.ty.lane_count())?;
        require(std::mem::discriminant(&small.ty) == std::mem::discriminant(&large.ty))?;
        let mut is_wide = false;
        for lanes in small.ty.lanes().into_iter().zip(large.ty.lanes()).filter(|(a, b)| a != b) {
            let (Scalar::Int(a), Scalar::Int(b)) = lanes else { return None };
            require(*self.widths.get_or_insert([a, b]) == [a, b])?;
            is_wide = true;
        }
        Some(is_wide)
    }
}
