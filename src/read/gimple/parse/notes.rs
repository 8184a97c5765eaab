//! The comments in which GCC says what it has worked out about a value or a call.

use super::cursor::{Cursor, NotUnderstood, Parsed};
use crate::read::gimple::syntax::{Alignment, Bound, Notes, PointsTo, Range};

impl Notes {
    /// Takes in the line after its `#`. False if it is none of these notes.
    pub(super) fn read(&mut self, mut line: Cursor) -> Parsed<bool> {
        if line.eat("PT =") {
            let set = points_to(line)?;
            self.is_nonnull |= !set.anything && !set.null;
            self.points_to = Some(set);
        } else if line.eat("USE =") {
            self.uses = Some(points_to(line)?);
        } else if line.eat("CLB =") {
            self.clobbers = Some(points_to(line)?);
        } else if line.eat("ALIGN =") {
            let bytes: u64 = line.number()?;
            line.expect(", MISALIGN =")?;
            self.alignments.push(Alignment { bytes, offset: line.number()? });
            line.expect_end().and(if bytes.is_power_of_two() { Ok(()) } else { Err(NotUnderstood) })?;
        } else if line.sees("RANGE [prange]") && self.read_pointer_range(line).is_ok() {
        } else if line.sees("RANGE [frange]") || line.sees("RANGE [prange]") || line.rest.ends_with("UNDEFINED") {
            self.opaque.push(line.rest.trim().into());
        } else if line.eat("RANGE ") {
            self.ranges.push(range(line)?);
        } else {
            return Ok(false);
        }
        Ok(true)
    }

    /// Fails unless it says no more than that the pointer is not null, and how it is aligned.
    fn read_pointer_range(&mut self, mut line: Cursor) -> Parsed<()> {
        line.expect("RANGE [prange]")?;
        line.ty()?;
        let is_nonnull = line.eat("[1, +INF]");
        let _ = is_nonnull || line.eat("[0, +INF]") || line.eat("VARYING");
        if line.eat("MASK") {
            let mask = u64::try_from(line.integer()?).map_err(|_| NotUnderstood)?;
            line.expect("VALUE")?;
            let offset = u64::try_from(line.integer()?).map_err(|_| NotUnderstood)?;
            if mask.count_ones() + mask.trailing_zeros() != line.program.flags.pointer_bits || mask == 0 {
                return Err(NotUnderstood);
            }
            self.alignments.push(Alignment { bytes: 1 << mask.trailing_zeros(), offset });
        }
        self.is_nonnull |= is_nonnull;
        line.expect_end()
    }
}

/// As `nonlocal escaped null { D.1983 D.1990 } (nonlocal, escaped)`.
fn points_to(mut line: Cursor) -> Parsed<PointsTo> {
    let mut set = PointsTo::default();
    loop {
        match line.take_while(|c| c.is_ascii_lowercase() || c == '-') {
            "anything" => set.anything = true,
            "nonlocal" => set.nonlocal = true,
            "escaped" | "unit-escaped" => set.escaped = true,
            "null" => set.null = true,
            // Nothing writes a constant, so it does not matter who points to one.
            "const-pool" => {}
            "" => break,
            _ => return Err(NotUnderstood),
        }
    }
    if line.eat("{") {
        while line.eat("D.") {
            set.variables.insert(line.number()?);
        }
        line.expect("}")?;
    }
    if line.eat("(") {
        for word in line.take_through(")")?.split(", ") {
            match word {
                "nonlocal" => set.has_nonlocal = true,
                "escaped" | "escaped heap" => set.has_escaped = true,
                "restrict" | "interposable" => {}
                _ => return Err(NotUnderstood),
            }
        }
    }
    line.expect_end().map(|()| set)
}

/// GCC 12 prints `~[1, 5] NONZERO 7`, and later ones `[irange] int [0, 0][6, +INF] MASK 0x7 VALUE 0x0`.
fn range(mut line: Cursor) -> Parsed<Range> {
    if line.eat("[irange]") {
        line.ty()?;
    }
    let mut range = Range { bounds: Vec::new(), is_inverted: line.eat("~"), mask: (-1).into(), known: 0.into() };
    let bound = |line: &mut Cursor, close| {
        let bound = match () {
            () if line.eat("-INF") => Bound::Least,
            () if line.eat("+INF") => Bound::Greatest,
            () => Bound::Exactly(line.integer()?),
        };
        line.expect(close).map(|()| bound)
    };
    while line.eat("[") {
        range.bounds.push([bound(&mut line, ",")?, bound(&mut line, "]")?]);
    }
    let _ = line.eat("VR_VARYING") || line.eat("VARYING");
    if line.eat("NONZERO") || line.eat("MASK") {
        range.mask = line.integer()?;
    }
    if line.eat("VALUE") {
        range.known = line.integer()?;
    }
    line.expect_end().map(|()| range)
}
