//! The details of a node that accesses memory, such as `<(volatile load (s8) from %ir.p + 4, align 2), sext from i8>`.

use super::parse::{split_list, take_group};
use super::syntax::Node;

const ORDERINGS: [&str; 6] = ["unordered", "monotonic", "acquire", "release", "acq_rel", "seq_cst"];
const ALIAS_TAGS: [&str; 4] = ["!tbaa", "!alias.scope", "!noalias", "!noalias.addrspace"];
/// The places that LLVM takes to hold constants.
const CONSTANT_PLACES: [&str; 3] = ["constant-pool", "got", "jump-table"];
pub const INDEXED_MODES: [&str; 4] = ["<pre-inc>", "<pre-dec>", "<post-inc>", "<post-dec>"];

#[derive(Clone, Default)]
pub struct MemoryOperand<'a> {
    pub loads: bool,
    pub stores: bool,
    pub is_volatile: bool,
    pub is_invariant: bool,
    pub is_dereferenceable: bool,
    pub is_non_temporal: bool,
    /// Of an atomic access: its scope, if it has one, and its orderings.
    pub atomicity: Vec<&'a str>,
    /// In bytes, if that is a fixed number.
    pub size: Option<u64>,
    /// In bytes for each unit of `vscale`, if it is scalable.
    scaled_size: Option<u64>,
    /// What the address is known to be, such as `%ir.p`, `%stack.0` or `constant-pool`, and how far past that it is.
    pub place: Option<&'a str>,
    pub offset: i64,
    /// The address leaves the remainder `skew` when divided by this.
    pub alignment: u64,
    pub skew: u64,
    pub space: u32,
    /// Such as `!range !5`.
    pub range: Option<&'a str>,
    /// Such as `!tbaa !5`.
    pub alias_tags: Vec<&'a str>,
    /// The targets' own flags, and every word and field that is none of the above.
    pub opaque: Vec<&'a str>,
    /// What follows the operand proper: `sext from i8`, `<post-inc>`, `compressing` and so on.
    remarks: Vec<&'a str>,
}

/// The bits of `s32` or `<4 x s32>`, if they are a fixed number that the text shows.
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
        let (first, fields) = parts.split_first()?;
        let mut operand = Self { remarks: split_list(remarks), ..Self::default() };
        let splits = [" from ", " into ", " on "].into_iter().filter_map(|word| first.split_once(word));
        let (head, place) = splits.min_by_key(|(head, _)| head.len()).unzip();
        operand.read_head(head.unwrap_or(first));
        place.into_iter().for_each(|place| operand.read_place(place));
        operand.read_fields(fields)?;
        Some(operand).filter(|operand| operand.loads || operand.stores)
    }

    /// That of a node which prints none: it may go anywhere, and the compiler may know where.
    pub fn unstated() -> Self {
        Self { alignment: 1, ..Self::default() }
    }

    /// That of a store of which nothing is claimed or known.
    pub fn unnamed() -> Self {
        Self { stores: true, ..Self::unstated() }
    }

    fn read_head(&mut self, head: &'a str) {
        let (words, ty) = head.rsplit_once(" (").unwrap_or((head, ""));
        for word in words.split(' ') {
            match word {
                "load" => self.loads = true,
                "store" => self.stores = true,
                "volatile" => self.is_volatile = true,
                "invariant" => self.is_invariant = true,
                "dereferenceable" => self.is_dereferenceable = true,
                "non-temporal" => self.is_non_temporal = true,
                "unknown-size" => {}
                _ if ORDERINGS.contains(&word) || word.starts_with("syncscope") => self.atomicity.push(word),
                _ => self.opaque.push(word),
            }
        }
        let bytes = |ty: &str| Some(bits(ty.strip_suffix(')')?)?.div_ceil(8));
        self.size = bytes(ty);
        self.scaled_size = bytes(&ty.replace("vscale x ", "")).filter(|_| self.size.is_none());
        if !ty.is_empty() && self.size.or(self.scaled_size).is_none() {
            self.opaque.push(ty.trim_end_matches(')'));
        }
    }

    fn read_place(&mut self, text: &'a str) {
        let shifted =
            |sign: &str| text.rsplit_once(sign).and_then(|(place, by)| Some((place, by.parse::<u64>().ok()?)));
        let backwards = shifted(" - ").map(|(place, by)| (place, by.wrapping_neg()));
        let (place, offset) = shifted(" + ").or(backwards).unwrap_or((text, 0));
        (self.place, self.offset) = (Some(place).filter(|&place| place != "unknown-address"), offset.cast_signed());
    }

    fn read_fields(&mut self, fields: &[&'a str]) -> Option<()> {
        let (mut own, mut base) = (None, None);
        for &field in fields {
            let (key, value) = field.split_once(' ').unwrap_or((field, ""));
            match (key, value.parse::<u64>()) {
                ("align", Ok(number)) if own.is_none() => own = Some(number),
                ("basealign", Ok(number)) if base.is_none() => base = Some(number),
                ("addrspace", Ok(number)) if self.space == 0 => self.space = number.try_into().ok()?,
                ("!range", _) if self.range.is_none() => self.range = Some(field),
                _ if ALIAS_TAGS.contains(&key) => self.alias_tags.push(field),
                _ => self.opaque.push(field),
            }
        }
        // An alignment that equals the size is not printed, nor a base alignment that equals the alignment.
        let own = own.or(self.size).or(self.scaled_size).unwrap_or(1);
        self.alignment = Some(base.unwrap_or(own)).filter(|alignment| alignment.is_power_of_two())?;
        self.skew = base.map_or(0, |base| self.offset.cast_unsigned() % base);
        // LLVM derives the one from the other, so it cannot print a greater one.
        (own <= 1 << (self.alignment | self.skew).trailing_zeros()).then_some(())
    }

    /// How many bytes later passes take it to access.
    pub fn extent(&self, vscale: u32) -> Option<u64> {
        self.size.or(self.scaled_size.and_then(|size| size.checked_mul(vscale.into())))
    }

    pub fn has(&self, remark: &str) -> bool {
        self.remarks.iter().any(|own| own.split(' ').any(|word| word == remark))
    }

    /// For an extending or truncating access: `sext`, `zext`, `anyext` or `trunc`, and the type in memory.
    pub fn conversion(&self) -> Option<(&'a str, &'a str)> {
        self.remarks.iter().find_map(|remark| remark.split_once(" from ").or(remark.split_once(" to ")))
    }

    /// Whether a node with this opcode can have the direction and the remarks, so that its lowering reads them all.
    pub fn suits(&self, opcode: &str) -> bool {
        let is_load = matches!(opcode, "load" | "masked_load" | "masked_gather");
        let is_store = matches!(opcode, "store" | "masked_store" | "masked_scatter");
        let is_scattered = matches!(opcode, "masked_gather" | "masked_scatter");
        // Remarks of one kind exclude each other.
        let kind = |remark: &&str| match remark.split(' ').collect::<Vec<_>>()[..] {
            ["sext" | "zext" | "anyext", "from", _] if is_load || opcode.starts_with("Atomic") => Some(0),
            ["trunc", "to", _] if is_store => Some(0),
            [mode] if INDEXED_MODES.contains(&mode) && (is_load || is_store) && !is_scattered => Some(1),
            ["signed" | "unsigned", "scaled" | "unscaled", "offset"] if is_scattered => Some(1),
            ["expanding"] if opcode == "masked_load" => Some(2),
            ["compressing"] if opcode == "masked_store" => Some(2),
            _ => None,
        };
        let kinds: Option<Vec<u8>> = self.remarks.iter().map(kind).collect();
        let has_direction = !(is_load || is_store) || (self.loads, self.stores) == (is_load, is_store);
        has_direction && kinds.is_some_and(|kinds| kinds.is_sorted_by(|a, b| a < b))
    }

    /// Whether the outside sees it happen.
    pub fn is_event(&self) -> bool {
        self.is_volatile || !self.atomicity.is_empty()
    }

    /// Whether other threads may use all of memory at this access.
    pub fn synchronises(&self) -> bool {
        self.atomicity.iter().any(|ordering| ORDERINGS[2..].contains(ordering))
    }

    pub fn constant_place(&self) -> Option<&'a str> {
        self.place.filter(|place| CONSTANT_PLACES.contains(place))
    }

    /// Whether alias analysis may know more about it than the dump shows.
    pub fn has_alias_facts(&self) -> bool {
        let is_stated = self.loads || self.stores;
        !is_stated || self.place.is_some_and(|place| place.starts_with(['%', '@', '`']))
    }
}
