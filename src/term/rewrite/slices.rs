//! Rules for cutting terms into bit ranges and joining them.

use super::choice::as_choice_of_constants;
use crate::bits::Bits;
use crate::term::{Args, Node, Op, TermId, Terms};

/// A term with more seams than this is left whole.
const MAX_SEAMS: usize = 128;

/// The parts of a concatenation with the position of each one's lowest bit, the most significant first.
fn parts(terms: &Terms, term: TermId) -> impl Iterator<Item = (TermId, u32)> {
    let parts = terms.args_of(term, &Op::Concat).unwrap_or_default();
    parts.iter().scan(terms.width(term), |top, &part| {
        *top -= terms.width(part);
        Some((part, *top))
    })
}

/// The ranges `(low, width)` between the seams of `operands`, the most significant first, if there are several.
pub(super) fn ranges_between_seams(terms: &Terms, operands: &[TermId], extra: Vec<u32>) -> Option<Vec<(u32, u32)>> {
    let mut seams = extra;
    seams.extend(operands.iter().flat_map(|&operand| parts(terms, operand).map(|(_, low)| low)));
    seams.extend([0, terms.width(operands[0])]);
    seams.sort_unstable();
    seams.dedup();
    (3..=MAX_SEAMS).contains(&seams.len()).then(|| seams.windows(2).rev().map(|w| (w[0], w[1] - w[0])).collect())
}

/// `x & 0x0f` becomes `0 ++ x[3:0]`, and `(a ++ b) ^ y` becomes `(a ^ y_high) ++ (b ^ y_low)`.
pub fn bitwise_splits_at_seams(terms: &Terms, node: &Node) -> Option<TermId> {
    let mask = node.args.iter().find_map(|&arg| terms.as_const(arg));
    let edges =
        mask.map_or(Vec::new(), |mask| (1..node.width).filter(|&at| mask.bit(at) != mask.bit(at - 1)).collect());
    let ranges = ranges_between_seams(terms, &node.args, edges)?;
    Some(terms.concat(ranges.into_iter().map(|(low, width)| {
        terms.make(node.op.clone(), width, node.args.iter().map(|&arg| terms.extract(arg, low, width)).collect())
    })))
}

/// An extract of a concatenation keeps the parts that it covers; one of an extract cuts the original.
pub fn extract_selects_parts(terms: &Terms, node: &Node) -> Option<TermId> {
    let Op::Extract { low } = node.op else { return None };
    let inner = terms.node(node.args[0]);
    match inner.op {
        Op::Extract { low: first } => Some(terms.extract(inner.args[0], first + low, node.width)),
        Op::Concat => Some(terms.concat(parts(terms, node.args[0]).filter_map(|(part, start)| {
            let (from, to) = (start.max(low), (start + terms.width(part)).min(low + node.width));
            (from < to).then(|| terms.extract(part, from - start, to - from))
        }))),
        _ => None,
    }
}

/// `(x & y)[7:4]` becomes `x[7:4] & y[7:4]`, and `(x + y)[7:4]` becomes `(x[7:0] + y[7:0])[7:4]`.
pub fn extract_moves_inward(terms: &Terms, node: &Node) -> Option<TermId> {
    let Op::Extract { low } = node.op else { return None };
    let inner = terms.node(node.args[0]);
    let on_range = |low, width| {
        terms.make(inner.op.clone(), width, inner.args.iter().map(|&arg| terms.extract(arg, low, width)).collect())
    };
    let top = low + node.width;
    match inner.op {
        Op::Not | Op::And | Op::Xor => Some(on_range(low, node.width)),
        Op::Add | Op::Mul if top < inner.width => Some(terms.above(on_range(0, top), low)),
        Op::Shl if low == 0 && terms.known(inner.args[1]).max.leading_zeros() >= inner.width - top => {
            Some(on_range(0, top))
        }
        Op::Ite => {
            let [then, otherwise] = [1, 2].map(|arm| terms.extract(inner.args[arm], low, node.width));
            Some(terms.ite(inner.args[0], then, otherwise))
        }
        _ => None,
    }
}

/// Nested concatenations flatten, and `x[7:4] ++ x[3:0]` becomes `x[7:0]`.
pub fn concat_joins_neighbours(terms: &Terms, node: &Node) -> Option<TermId> {
    let mut joined = Args::new();
    for arg in &node.args {
        for &part in terms.args_of(*arg, &Op::Concat).unwrap_or(std::slice::from_ref(arg)) {
            match joined.last_mut() {
                Some(high) if let Some(whole) = join(terms, *high, part) => *high = whole,
                _ => joined.push(part),
            }
        }
    }
    (joined != node.args).then(|| terms.concat(joined))
}

/// One term, not a concatenation, for `high ++ low`.
fn join(terms: &Terms, high: TermId, low: TermId) -> Option<TermId> {
    match (terms.as_const(high), terms.as_const(low)) {
        (Some(high), Some(low)) => return Some(terms.constant(high.concat(low))),
        (None, None) => {}
        _ => return None,
    }
    if let Some(choice) = single_choice(terms, &[high, low]) {
        return Some(choice);
    }
    let direct = match terms.node(high).op {
        Op::Extract { low } => Some((terms.node(high).args[0], low)),
        _ => None,
    };
    // Cutting the wider slice may ask for this very join, which must then fail and not start over.
    let remembered = terms.cut_from.borrow_mut().remove(&high);
    let joined = [direct, remembered].into_iter().flatten().find_map(|(whole, position)| {
        let start = position.checked_sub(terms.width(low))?;
        let is_plain = |term: TermId| terms.args_of(term, &Op::Concat).is_none();
        if !is_plain(whole) || terms.extract(whole, start, terms.width(low)) != low {
            return None;
        }
        Some(terms.extract(whole, start, terms.width(low) + terms.width(high))).filter(|&both| is_plain(both))
    });
    terms.cut_from.borrow_mut().extend(remembered.map(|origin| (high, origin)));
    joined
}

/// `0 ++ c` becomes `c ? 1 : 0`.
pub fn concat_of_one_choice(terms: &Terms, node: &Node) -> Option<TermId> {
    single_choice(terms, &node.args)
}

/// The concatenation of `parts` as a choice between two constants, if all depend on one condition alone.
fn single_choice(terms: &Terms, parts: &[TermId]) -> Option<TermId> {
    let mut test = None;
    let mut arms: Option<[Bits; 2]> = None;
    for &part in parts {
        let own = if let Some(bits) = terms.as_const(part) {
            [bits.clone(), bits.clone()]
        } else {
            let (condition, own) = if terms.width(part) == 1 {
                let negated = terms.as_not(part);
                (negated.unwrap_or(part), [negated.is_none().into(), negated.is_some().into()])
            } else {
                as_choice_of_constants(terms, part).map(|(condition, arms)| (condition, arms.map(Bits::clone)))?
            };
            if *test.get_or_insert(condition) != condition {
                return None;
            }
            own
        };
        arms = Some(match arms {
            Some(high) => [high[0].concat(&own[0]), high[1].concat(&own[1])],
            None => own,
        });
    }
    let [then, otherwise] = arms?.map(|bits| terms.constant(bits));
    Some(terms.ite(test?, then, otherwise))
}
