//! The integer circuits that float circuits are made of.
//!
//! Results are wires. The rules for normal forms would otherwise copy an adder or a shifter for each slice of it.

use crate::bits::Bits;
use crate::term::{Op, TermId, Terms};
use smallvec::smallvec;

impl Terms {
    pub(super) fn wire(&self, a: TermId) -> TermId {
        if self.node(a).op == Op::Wire { a } else { self.make(Op::Wire, self.width(a), smallvec![a]) }
    }

    pub(super) fn adder(&self, a: TermId, b: TermId) -> TermId {
        self.wire(self.add(self.wire(a), self.wire(b)))
    }

    /// One adder, where adding the negation would take two.
    pub(super) fn subtracter(&self, a: TermId, b: TermId) -> TermId {
        self.not(self.adder(self.not(a), b))
    }

    /// The whole product.
    pub(super) fn multiplier(&self, a: TermId, b: TermId) -> TermId {
        let width = self.width(a) + self.width(b);
        self.wire(self.mul(self.wire(self.resize(a, width)), self.wire(self.resize(b, width))))
    }

    pub(super) fn selector(&self, condition: TermId, then: TermId, otherwise: TermId) -> TermId {
        self.wire(self.ite(condition, then, otherwise))
    }

    /// Whether `b` goes into `a`, and what is left of `a` after taking it if so.
    pub(super) fn take_if_possible(&self, a: TermId, b: TermId) -> (TermId, TermId) {
        let width = self.width(a);
        let difference = self.subtracter(self.resize(a, width + 1), self.resize(b, width + 1));
        let goes = self.not(self.sign(difference));
        (goes, self.selector(goes, self.resize(difference, width), a))
    }

    /// A logical shift by an unsigned amount of any width.
    pub(super) fn shift_right(&self, a: TermId, amount: TermId) -> TermId {
        self.in_stages(a, amount, |a, distance| self.lshr_by(a, distance))
    }

    /// The same, but the lowest bit is also set if any set bit was shifted out.
    pub(super) fn shift_right_sticky(&self, a: TermId, amount: TermId) -> TermId {
        let width = self.width(a);
        self.in_stages(a, amount, |a, distance| self.resize(self.fit(a, width.saturating_sub(distance).max(1)), width))
    }

    fn in_stages(&self, a: TermId, amount: TermId, shift: impl Fn(TermId, u32) -> TermId) -> TermId {
        let (width, amount) = (self.width(a), self.wire(amount));
        let stages = width.next_power_of_two().ilog2().min(self.width(amount));
        let stage = |a, index| self.selector(self.bit(amount, index), shift(a, 1 << index), a);
        let shifted = (0..stages).fold(self.wire(a), stage);
        self.selector(self.is_zero(self.lshr_by(amount, stages)), shifted, shift(shifted, width))
    }

    /// The top `width` bits of `a`, padded with zeros if it has too few; the last is also set if a dropped bit is.
    pub(super) fn fit(&self, a: TermId, width: u32) -> TermId {
        match self.width(a) {
            own if own == width => a,
            own if own < width => self.concat([a, self.zero(width - own)]),
            _ if width == 1 => self.is_nonzero(a),
            own => self.concat([self.above(a, own - width + 1), self.is_nonzero(self.resize(a, own - width + 1))]),
        }
    }

    /// Shifts `a` left until the top bit of `a | stop` is set, and says by how much. `stop` is as wide as `a`.
    pub(super) fn normalise(&self, a: TermId, stop: TermId) -> (TermId, TermId) {
        let width = self.width(a);
        let (mut a, mut guide) = (self.wire(a), self.wire(self.or(a, stop)));
        let mut count = vec![self.bool(false)];
        for distance in (0..width.next_power_of_two().ilog2()).rev().map(|index| 1 << index) {
            let has_room = self.is_zero(self.above(guide, width - distance));
            [a, guide] = [a, guide].map(|each| self.selector(has_room, self.shl_by(each, distance), each));
            count.push(has_room);
        }
        (a, self.concat(count))
    }

    /// The signed number of `width` bits that is nearest to `a`.
    pub(super) fn saturate(&self, a: TermId, width: u32) -> TermId {
        let near = self.resize_signed(a, width);
        if self.width(a) <= width {
            return near;
        }
        let least = self.constant(Bits::signed_min(width));
        let fits = self.eq(self.resize_signed(near, self.width(a)), a);
        self.selector(fits, near, self.ite(self.sign(a), least, self.not(least)))
    }
}
