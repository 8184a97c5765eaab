//! Holds the plugin's text of a function to LLVM's own, in which unnamed things have other names.

use crate::read::llvm::mentions::mentions;
use rustc_hash::FxHashMap;

/// For a name of the plugin's, the one that LLVM prints.
type Partners<'t> = FxHashMap<&'t str, &'t str>;

/// Whether the lines are the same instructions on the same operands. Metadata and groups are not compared.
pub fn are_same<'t>(mut own: impl Iterator<Item = &'t str>, mut printed: impl Iterator<Item = &'t str>) -> bool {
    let mut partners = Partners::default();
    // LLVM spells out the operands of some intrinsics in comments between them.
    let mut is_same = |own, other: &'t str| other.contains("/*") || are_renamed([own, other].map(code), &mut partners);
    own.all(|own| printed.next().is_some_and(|other| is_same(own, other))) && printed.next().is_none()
}

/// Up to its metadata or its comment.
fn code(line: &str) -> &str {
    line.split(['!', ';']).next().unwrap_or_default().trim_end_matches([' ', ','])
}

fn are_renamed<'t>([own, printed]: [&'t str; 2], partners: &mut Partners<'t>) -> bool {
    let (mut others, mut done) = (mentions(printed), [0, 0]);
    let agree = mentions(own).all(|at| {
        let Some(other) = others.next() else { return false };
        let is_same_between = own[done[0]..at.start] == printed[done[1]..other.start];
        done = [at.end, other.end];
        let (name, partner) = (&own[at], &printed[other]);
        is_same_between && (name.starts_with('#') || *partners.entry(name).or_insert(partner) == partner)
    });
    agree && own[done[0]..] == printed[done[1]..]
}

#[cfg(test)]
mod tests {
    #[test]
    fn only_names_and_metadata_may_differ() {
        let own = "%v7 = load i8, ptr @unnamed.0, !tbaa !0\n%v2 = call i8 @f(i8 %v7, i8 %0) #1";
        let is_same = |printed: &str| super::are_same(own.lines(), printed.lines());
        let printed = "%1 = load i8, ptr @3, !dbg !9, !tbaa !5\n%2 = call i8 @f(i8 %1, i8 %0) #4 ; a comment";
        assert!(is_same(printed));
        for (right, wrong) in [("(i8 %1", "(i8 %0"), ("load", "load volatile"), (" #4", ""), ("comment", "\nret void")]
        {
            assert!(!is_same(&printed.replace(right, wrong)), "{wrong}");
        }
    }
}
