//! The Houdini algorithm: assumes all candidate invariants, and drops those that an edge breaks until the rest are
//! inductive.

use super::candidates;
use super::explore::Exploration;
use crate::decide::Prover;
use crate::kernel::{EdgeId, Frame, Product, RegionId};
use crate::verdict::Cause;
use std::collections::BTreeSet;
use tracing::debug;

/// Gives the regions in `heads` the strongest invariants that can be shown.
pub fn strengthen(prover: &mut Prover, exploration: &mut Exploration, heads: &BTreeSet<RegionId>) -> Result<(), Cause> {
    heads.iter().for_each(|&head| candidates::assume_all(exploration, head));
    let product = &mut exploration.product;
    let count =
        |product: &Product| heads.iter().map(|&it| product.point(it).relation.invariants.conditions.len()).sum();
    let candidates: usize = count(product);
    loop {
        let at_start: usize = count(product);
        for &head in heads {
            for edge in product.incoming(product.cut(head)).to_vec() {
                while drop_broken(prover, product, head, edge)? {}
            }
        }
        if count(product) == at_start {
            debug!(candidates, inductive = at_start, "invariants");
            return Ok(());
        }
    }
}

/// Drops some of the invariants that do not hold on `edge`, and says whether there were any.
fn drop_broken(prover: &mut Prover, product: &mut Product, head: RegionId, edge: EdgeId) -> Result<bool, Cause> {
    let survivors = Frame::new(product, head).survivors(prover, edge)?;
    let has_broken = survivors.contains(&false);
    if has_broken {
        let (mut invariants, mut survives) = (product.point(head).relation.invariants.clone(), survivors.into_iter());
        invariants.conditions.retain(|_| survives.next() == Some(true));
        product.assume(head, invariants);
    }
    Ok(has_broken)
}
