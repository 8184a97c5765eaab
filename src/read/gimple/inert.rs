//! What cannot change behaviour, now or through a later pass. `inert.tsv` lists it, with the reasons.
//!
//! Whatever is neither there nor modelled stands in the way of a proof. The marks in the table are those that the parser
//! passes over; any other makes its line unsupported.

const TABLE: &str = include_str!("inert.tsv");

/// A name that ends in `*` stands for all that start so.
fn lists(kind: &str, name: &str) -> bool {
    let rows = TABLE.lines().filter_map(|row| row.strip_prefix(kind)?.split('\t').nth(1));
    rows.flat_map(str::split_whitespace)
        .any(|listed| listed.strip_suffix('*').map_or(listed == name, |start| name.starts_with(start)))
}

/// `name` is without `no-` and without a value, as `-fstack-reuse`.
pub fn is_inert_option(name: &str) -> bool {
    lists("option", name)
}

pub fn is_inert_attribute(name: &str) -> bool {
    lists("attribute", name)
}
