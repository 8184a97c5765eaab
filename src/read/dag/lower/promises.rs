//! What flags and memory operands tell later passes, beyond what the node does.

use super::memory::Place;
use super::objects::Origin;
use super::{Lowering, Outcome};
use crate::graph::{Basis, Claim, Effect, Flat, NodeId};
use crate::read::dag::inert::{Printed, is_inert};
use crate::read::dag::memory_operand::MemoryOperand;
use crate::read::dag::syntax::{Dag, Node, Use};
use crate::verdict::DagDoubt;
use indexmap::IndexSet;

/// Each can only make a result poison, so it may be dropped from any node.
const POISON_FLAGS: &[&str] = &["nuw", "nsw", "exact", "disjoint", "nneg", "samesign", "inbounds", "nnan", "ninf"];

/// A node with any other flag is not encoded, and so must be the same on both sides.
pub fn has_known_flags(node: &Node) -> bool {
    let places = [Printed::Flag, Printed::FlagOfUnconstrained, Printed::FlagOfExact];
    node.flags.iter().all(|flag| POISON_FLAGS.contains(flag) || places.iter().any(|&place| is_inert(place, flag)))
}

/// What the memory operands of both sides say that is not understood, and the names that each gives to addresses.
pub struct Vocabulary<'a> {
    opaque: IndexSet<&'a str>,
    places: [IndexSet<&'a str>; 2],
}

impl<'a> Vocabulary<'a> {
    pub fn of(dags: [&Dag<'a>; 2]) -> Self {
        let operands = dags.map(|dag| dag.nodes.iter().filter_map(MemoryOperand::of).collect::<Vec<_>>());
        Self {
            opaque: operands.iter().flatten().flat_map(|operand| operand.opaque.iter().copied()).collect(),
            places: operands.each_ref().map(|own| own.iter().filter_map(|operand| operand.place).collect()),
        }
    }
}

impl Lowering<'_, '_> {
    pub(super) fn claim(&mut self, label: String, basis: Basis, about: Vec<NodeId>) {
        self.graph.perform(Effect::Flat(Flat::Claim(Claim { label, basis })), about);
    }

    /// The results of the current node, with the flags that its lowering has not read.
    pub(super) fn with_other_flags(&mut self, mut results: Vec<NodeId>) -> Outcome<Vec<NodeId>> {
        let node = self.node();
        let is_unread = |this: &Self, flag: &str| node.flags.contains(&flag) && !this.read_flags.contains(&flag);
        if is_unread(self, "nnan") || is_unread(self, "ninf") {
            results = results.into_iter().map(|result| self.assuming(result, false)).collect::<Outcome<_>>()?;
        }
        let mut types =
            node.types.iter().copied().chain(node.operands.iter().map(|&operand| self.dag.type_of(operand)));
        let has_floats = types.any(|ty| ty.contains('f'));
        for &flag in POISON_FLAGS {
            if is_unread(self, flag) && (has_floats || !is_inert(Printed::FlagWithoutFloats, flag)) {
                self.claim(format!("`{flag}` on `{}`", node.opcode), Basis::Hidden, self.operands());
            }
        }
        Ok(results)
    }

    /// The claims about each byte that an access through `pointer` touches.
    pub(super) fn claims_of(&self, pointer: Use, operand: &MemoryOperand) -> Vec<Claim> {
        let origin = self.origins[pointer.node];
        // Of an object, the compiler knows more than the dump shows.
        let unless = |is_evident| match origin {
            _ if is_evident => Basis::Evident,
            Origin::Plain => Basis::Shown,
            _ => Basis::Hidden,
        };
        let is_constant = self.is_pool(pointer) && !operand.stores;
        let mut claims = Vec::new();
        let mut add = |label: String, basis| claims.push(Claim { label, basis });
        if operand.is_invariant {
            add("`invariant`".into(), unless(is_constant));
        }
        if operand.is_dereferenceable {
            add("`dereferenceable`".into(), unless(self.is_always_there(pointer)));
        }
        if let Some(place) = operand.constant_place() {
            add(format!("an access to the `{place}`"), unless(is_constant && place == "constant-pool"));
        }
        // On x86 such a store is not ordered by a later release.
        if operand.is_non_temporal {
            add("`non-temporal`".into(), Basis::Hidden);
        }
        // Where no room is reserved for all calls, the stack pointer moves as a call sequence starts.
        if operand.place == Some("stack") {
            add(self.stack_depth_claim("an access to the stack"), Basis::Hidden);
        }
        operand.alias_tags.iter().for_each(|tag| add(format!("`{tag}`"), Basis::Hidden));
        for word in &self.vocabulary.opaque {
            let presence = if operand.opaque.contains(word) { "with" } else { "without" };
            add(format!("an access {presence} `{word}`"), Basis::Hidden);
        }
        claims
    }

    /// Later passes judge aliasing by the name and the offset, not by the address. Both sides must give a name one value.
    pub(super) fn claim_place(&mut self, place: &Place, operand: &MemoryOperand) -> Outcome<()> {
        let Some(name) = operand.place.filter(|_| operand.constant_place().is_none()) else { return Ok(()) };
        let is_shared = self.vocabulary.places.iter().all(|places| places.contains(name));
        let basis =
            if self.is_at(place.pointer, name, operand.offset) && Some(place.address) == self.value(place.pointer) {
                Basis::Evident
            } else if is_shared && operand.size.is_some() && !self.is_scratch(place.pointer) {
                Basis::Shown
            } else {
                Basis::Hidden
            };
        let start = self.plus(place.address, -i128::from(operand.offset))?;
        self.claim(format!("the place that is given to `{name}`"), basis, vec![start]);
        Ok(())
    }

    /// For an access of `size` bytes from `place` on, whose memory operand may state another size.
    pub(super) fn claim_extent(&mut self, place: &Place, size: u32, operand: &MemoryOperand) {
        let Some(stated) = operand.extent(self.variant.vscale) else { return };
        let is_plain = matches!(self.node().opcode, "load" | "store");
        if stated < size.into() {
            let basis = if is_plain { Basis::Shown } else { Basis::Hidden };
            self.claim(format!("a size of {stated} for an access of {size} bytes"), basis, vec![place.address]);
        } else if stated > size.into() && (operand.is_invariant || operand.is_dereferenceable) {
            self.claim(format!("a promise about {stated} bytes"), Basis::Hidden, vec![place.address]);
        }
    }

    /// The entries of a jump table are not in the model's memory, so the claims of a load from one are about its address.
    pub(super) fn claim_jump_table(&mut self, operand: &MemoryOperand) {
        let words = operand.alias_tags.iter().chain(&operand.range).chain(&operand.opaque);
        words.for_each(|word| {
            self.claim(format!("`{word}` on a jump table"), Basis::Hidden, self.operands()[..1].into())
        });
    }

    /// The dump names a range and does not show it, so it can only pass to a load of the same type and value.
    pub(super) fn claim_range(&mut self, operand: &MemoryOperand, loaded: NodeId) {
        if let Some(range) = operand.range {
            self.doubt(DagDoubt::HiddenRange);
            self.claim(format!("`{range}` of a {}", self.graph.type_of(loaded)), Basis::Hidden, vec![loaded]);
        }
    }
}
