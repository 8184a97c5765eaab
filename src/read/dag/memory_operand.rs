//! The details of a node that accesses memory, such as `<(volatile load (s8) from %ir.p + 4, align 2), sext from i8>`.

use super::parse::{split_list, take_group};
use super::syntax::Node;

const ORDERINGS: [&str; 6] = ["unordered", "monotonic", "acquire", "release", "acq_rel", "seq_cst"];

#[derive(Clone, Default)]
pub struct MemoryOperand<'a> {
    pub loads: bool,
    pub stores: bool,
    pub is_volatile: bool,
    /// Of an atomic access: its scope, if it has one, and its orderings.
    pub atomicity: Vec<&'a str>,
    /// In bytes.
    pub size: Option<u64>,
    /// What the address is known to be, such as `%ir.p`, `%stack.0` or `constant-pool`.
    pub place: Option<&'a str>,
    /// The address leaves the remainder `skew` when divided by this.
    pub alignment: u64,
    pub skew: u64,
    pub space: u32,
    /// Such as `!range !5`.
    pub range: Option<&'a str>,
    pub is_invariant: bool,
    /// What follows the operand proper: `sext from i8`, `<post-inc>`, `compressing` and so on.
    pub remarks: Vec<&'a str>,
}

/// The bits of `s32`, `p0` or `<4 x s32>`, if they are a fixed number that the text shows.
fn bits(ty: &str) -> Option<u64> {
    match ty.strip_prefix('<').and_then(|vector| vector.strip_suffix('>')?.split_once(" x ")) {
        Some((count, lane)) => count.parse::<u64>().ok()?.checked_mul(bits(lane)?),
        None => ty.strip_prefix('s')?.parse().ok(),
    }
}

impl<'a> MemoryOperand<'a> {
    pub fn of(node: &Node<'a>) -> Option<Self> {
        let (group, remarks) = take_group(node.bracketed());
        let parts = split_list(group.strip_prefix('(')?.strip_suffix(')')?);
        let mut operand = Self { remarks: split_list(remarks), ..Self::default() };
        let first = *parts.first()?;
        let place = [" from ", " into ", " on "]
            .iter()
            .filter_map(|word| first.split_once(word))
            .min_by_key(|(head, _)| head.len());
        let (head, place) = place.map_or((first, None), |(head, place)| (head, Some(place)));
        let (words, ty) = head.rsplit_once(" (").map_or((head, None), |(words, ty)| (words, ty.strip_suffix(')')));
        for word in words.split(' ') {
            operand.loads |= word == "load";
            operand.stores |= word == "store";
            operand.is_invariant |= word == "invariant";
            operand.is_volatile |= word == "volatile";
            operand
                .atomicity
                .extend(Some(word).filter(|word| ORDERINGS.contains(word) || word.starts_with("syncscope")));
        }
        operand.size = ty.and_then(bits).map(|bits| bits.div_ceil(8));
        let shifted =
            |sign: &str| place?.rsplit_once(sign).and_then(|(place, by)| Some((place, by.parse::<u64>().ok()?)));
        let backwards = shifted(" - ").map(|(place, by)| (place, by.wrapping_neg()));
        let (place, offset) = shifted(" + ").or(backwards).map_or((place, 0), |(place, by)| (Some(place), by));
        operand.place = place.filter(|&place| place != "unknown-address");
        let number = |key: &str| parts.iter().find_map(|part| part.strip_prefix(key)?.parse::<u64>().ok());
        // An alignment that equals the size is not printed.
        let own =
            number("align ").or(operand.size.or_else(|| Some(bits(&ty?.replace("vscale x ", ""))? / 8))).unwrap_or(1);
        operand.alignment =
            Some(number("basealign ").unwrap_or(own)).filter(|alignment| alignment.is_power_of_two())?;
        operand.skew = if number("basealign ").is_some() { offset % operand.alignment } else { 0 };
        operand.space = number("addrspace ").unwrap_or(0) as u32;
        operand.range = parts.iter().copied().find(|part| part.starts_with("!range"));
        Some(operand).filter(|operand| operand.loads || operand.stores)
    }

    pub fn has(&self, remark: &str) -> bool {
        self.remarks.iter().any(|own| own.split(' ').any(|word| word == remark))
    }

    /// For an extending or truncating access: `sext`, `zext`, `anyext` or `trunc`, and the type in memory.
    pub fn conversion(&self) -> Option<(&'a str, &'a str)> {
        self.remarks.iter().find_map(|remark| remark.split_once(" from ").or(remark.split_once(" to ")))
    }

    /// Whether other threads may use all of memory at this access.
    pub fn synchronises(&self) -> bool {
        self.atomicity.iter().any(|ordering| ORDERINGS[2..].contains(ordering))
    }

    /// Whether it names a value of the IR, which alias analysis may know more about.
    pub fn names_ir(&self) -> bool {
        self.place.is_some_and(|place| place.starts_with(['%', '@', '`']))
    }
}
