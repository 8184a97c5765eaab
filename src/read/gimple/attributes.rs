//! The `__attribute__` line of a function.

use super::inert::is_inert_attribute;

#[derive(Clone, Default)]
pub struct Attributes(Vec<Attribute>);

#[derive(Clone, PartialEq, Eq)]
pub struct Attribute {
    pub name: String,
    /// What is between its parentheses.
    arguments: String,
}

/// Splits at the commas that are in no string and no parentheses.
fn items(list: &str) -> impl Iterator<Item = &str> {
    let (mut depth, mut is_quoted) = (0, false);
    let parts = list.split(move |c| {
        is_quoted ^= c == '"';
        depth += if is_quoted { 0 } else { i32::from(c == '(') - i32::from(c == ')') };
        c == ',' && depth == 0 && !is_quoted
    });
    parts.map(str::trim).filter(|item| !item.is_empty())
}

impl Attributes {
    /// A line in any other form than `__attribute__((...))` becomes one attribute that nothing knows.
    pub fn parse(line: &str) -> Self {
        let list = line.strip_prefix("__attribute__((").and_then(|rest| rest.strip_suffix("))")).unwrap_or(line);
        let attribute = |item: &str| {
            let (name, rest) = item.split_once('(').unwrap_or((item, ""));
            let arguments = rest.strip_suffix(')').unwrap_or(rest).into();
            Attribute { name: name.trim().trim_matches('_').into(), arguments }
        };
        Self(items(list).map(attribute).collect())
    }

    fn arguments<'a>(&'a self, name: &'a str) -> impl Iterator<Item = &'a str> {
        self.0.iter().filter(move |attribute| attribute.name == name).map(|attribute| &*attribute.arguments)
    }

    pub fn has(&self, name: &str) -> bool {
        self.arguments(name).next().is_some()
    }

    /// Those of `optimize`, as a command line spells them.
    pub fn options(&self) -> impl Iterator<Item = String> {
        let words = self.arguments("optimize").flat_map(|list| list.split([',', ' ', '"']));
        words.filter_map(|word| {
            let prefix = match word.bytes().next()? {
                b'-' => "",
                b'O' => "-",
                b'0'..=b'9' => "-O",
                _ if word == "s" => "-O",
                _ => "-f",
            };
            Some(format!("{prefix}{word}"))
        })
    }

    /// `nonnull` counts parameters from 1, and without a list is about them all.
    pub fn is_nonnull(&self, index: usize) -> bool {
        self.arguments("nonnull").any(|list| list.is_empty() || items(list).any(|item| item.parse() == Ok(index + 1)))
    }

    /// One that is not inert, and that the two do not have alike.
    pub fn difference<'a>(&'a self, other: &'a Self) -> Option<&'a Attribute> {
        let matter = |all: &'a Self| all.0.iter().filter(|it| !is_inert_attribute(&it.name)).collect::<Vec<_>>();
        let (own, others) = (matter(self), matter(other));
        let lone = own.iter().chain(&others).find(|it| !own.contains(it) || !others.contains(it));
        // A later option overrides an earlier one, so their order counts too.
        let reordered = own.iter().find(|it| it.name == "optimize" && !self.options().eq(other.options()));
        lone.or(reordered).copied()
    }
}
