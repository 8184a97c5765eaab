//! The rules that bring terms to normal form as they are built.
//!
//! In normal form, concatenations are outermost, bitwise operators come next and extracts are innermost; sums are
//! flat; `or` is a negated `and`; extensions and constant shifts are concatenations. The tests have a solver check
//! every rule listed here.

mod arithmetic;
mod bitwise;
mod choice;
mod compare;
mod slices;
#[cfg(test)]
mod tests;

pub use compare::spare_sign_bits;

use super::float::rules as float;
use super::{Node, Op, TermId, Terms};

type Rule = (&'static str, fn(&Terms, &Node) -> Option<TermId>);

macro_rules! rules {
    ($($rule:path),* $(,)?) => { &[$((stringify!($rule), $rule)),*] };
}

fn rules_for(op: &Op) -> &'static [Rule] {
    match op {
        Op::Const(_) | Op::Symbol(_) | Op::Wire => &[],
        Op::Float(..) => rules![
            float::ignores_payloads,
            float::nan_is_decided,
            float::drops_neutral_operand,
            float::becomes_product,
            float::skips_extension,
            float::narrows_arithmetic,
            float::is_already_integral,
            float::narrows_integer,
            float::signs_move_out,
            float::operands_are_sorted,
        ],
        Op::Not => rules![bitwise::not_cancels, bitwise::not_moves_inward, choice::lifts_choice_of_constants],
        Op::And => rules![
            bitwise::and_flattens,
            bitwise::and_absorbs,
            bitwise::and_resolves,
            choice::lifts_choice_of_constants,
            slices::bitwise_splits_at_seams,
        ],
        Op::Xor => rules![bitwise::xor_flattens, choice::lifts_choice_of_constants, slices::bitwise_splits_at_seams],
        Op::Add => rules![choice::lifts_choice_of_constants, arithmetic::sum_collects],
        Op::Mul => rules![choice::lifts_choice_of_constants, arithmetic::product_collects],
        Op::UDiv | Op::URem => rules![
            choice::lifts_choice_of_constants,
            arithmetic::divides_by_power_of_two,
            arithmetic::divides_by_shifted_bit,
            arithmetic::divides_by_itself,
            arithmetic::divides_small_by_large,
            arithmetic::division_narrows,
        ],
        Op::SDiv | Op::SRem => rules![
            choice::lifts_choice_of_constants,
            arithmetic::divides_by_unit,
            arithmetic::divides_by_itself,
            arithmetic::signed_division_of_naturals,
        ],
        Op::Shl | Op::LShr | Op::AShr => {
            rules![choice::lifts_choice_of_constants, arithmetic::shifts_by_constant, arithmetic::shifts_natural]
        }
        Op::Extract { .. } => rules![slices::extract_selects_parts, slices::extract_moves_inward],
        Op::Concat => rules![slices::concat_joins_neighbours, slices::concat_of_one_choice],
        Op::Ite => rules![
            choice::ite_is_decided,
            choice::ite_drops_negation,
            choice::ite_on_bits_is_logic,
            choice::ite_skips_repeated_test,
            choice::ite_merges_shared_arm,
            choice::ite_of_its_own_equation,
            choice::ite_splits_off_common_part,
        ],
        Op::Eq => rules![
            compare::is_decided,
            compare::on_bits_is_logic,
            compare::narrows_sign_extensions,
            choice::comparison_enters_arms,
            compare::equation_splits_at_seams,
            compare::equation_cancels_xor,
            compare::equation_balances,
        ],
        Op::Ult => rules![
            compare::is_decided,
            compare::on_bits_is_logic,
            compare::constant_goes_right,
            compare::narrows_sign_extensions,
            choice::comparison_enters_arms,
            compare::order_near_an_end,
            compare::order_drops_equal_top,
            compare::order_drops_low_bits,
        ],
        Op::Slt => rules![
            compare::is_decided,
            compare::on_bits_is_logic,
            compare::constant_goes_right,
            compare::signs_are_known,
            compare::narrows_sign_extensions,
            choice::comparison_enters_arms,
            compare::order_near_an_end,
            compare::order_drops_low_bits,
        ],
    }
}

/// A simpler term for `node`, whose arguments are in normal form and not all constants.
pub(super) fn simplify(terms: &Terms, node: &Node) -> Option<TermId> {
    rules_for(&node.op).iter().find_map(|(_name, rule)| {
        let simpler = rule(terms, node)?;
        #[cfg(test)]
        terms.fired.borrow_mut().push((_name, node.clone(), simpler));
        Some(simpler)
    })
}
