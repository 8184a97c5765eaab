//! Keeps a symbolic execution to one path. Only the search for counterexamples does that, and what it finds is replayed
//! without it.

use super::Side;
use crate::graph::{BlockId, Scalar};
use crate::term::TermId;

pub trait Guide {
    /// The block that execution goes on to, of those that come with their conditions. None ends the encoding.
    fn branch(&self, side: Side, ways: &[(BlockId, TermId)]) -> Option<BlockId>;

    /// The path is worth nothing where `condition` holds.
    fn avoid(&self, condition: TermId);

    /// Settles all that `term` depends on, and gives what it then comes to.
    fn pin(&self, term: TermId) -> TermId;

    /// `before` accesses the object up to this offset.
    fn note_extent(&self, object: TermId, end: TermId);

    /// Some bytes are about to be taken for one scalar of this type. Gives what they come to.
    fn interpret(&self, bytes: TermId, ty: Scalar) -> TermId;
}
