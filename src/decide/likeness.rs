//! Recognises a goal that differs from another only in its symbols, as those of a vector's lanes mostly do.

use crate::term::{Op, SymbolId, TermId, Terms};
use indexmap::IndexSet;

/// Goals of one shape are satisfiable alike: renaming the symbols one to one turns either into the other.
#[derive(PartialEq, Eq, Hash)]
pub struct Shape {
    ops: Vec<Op>,
    /// For each term: its width, how many arguments it has, and their positions.
    links: Vec<u32>,
}

impl Shape {
    pub fn of(terms: &Terms, goal: TermId) -> Self {
        // Constants are shared with earlier goals, so their ids say nothing of their places.
        let (mut order, mut symbols) =
            (IndexSet::<_, rustc_hash::FxBuildHasher>::default(), IndexSet::<SymbolId>::new());
        let (mut shape, mut args) = (Self { ops: Vec::new(), links: Vec::new() }, Vec::new());
        order.insert(goal);
        while let Some(&term) = order.get_index(shape.ops.len()) {
            let node = terms.node(term);
            shape.ops.push(match node.op {
                Op::Symbol(symbol) => Op::Symbol(SymbolId::new(symbols.insert_full(symbol).0)),
                ref op => op.clone(),
            });
            args.clone_from(&node.args.to_vec());
            if node.op.commutes() {
                args.sort_by_key(|&arg| terms.as_const(arg).is_some());
            }
            shape.links.extend([node.width, args.len() as u32]);
            shape.links.extend(args.iter().map(|&arg| order.insert_full(arg).0 as u32));
        }
        shape
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_renaming_keeps_the_shape() {
        let terms = Terms::default();
        let goal = |width, limit: u8, repeats: bool| {
            let [x, y, z] = [(); 3].map(|()| terms.fresh("x", width));
            let sum = terms.add(terms.mul(x, y), terms.number(width, limit));
            Shape::of(&terms, terms.ult(sum, if repeats { x } else { z }))
        };
        let first = goal(8, 5, false);
        assert!(first == goal(8, 5, false));
        assert!([goal(9, 5, false), goal(8, 7, false), goal(8, 5, true)].iter().all(|other| *other != first));
    }
}
