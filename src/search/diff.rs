//! The longest common subsequence of two lists, in time that follows their difference (Myers, 1986).

/// Lists that differ in more places are matched at their ends only.
const MAX_EDITS: usize = 1500;

/// The positions of the items that are matched, in order.
pub fn common<T: PartialEq>(old: &[T], new: &[T]) -> Vec<(usize, usize)> {
    let front = old.iter().zip(new).take_while(|(a, b)| a == b).count();
    let back = old[front..].iter().rev().zip(new[front..].iter().rev()).take_while(|(a, b)| a == b).count();
    let (old_end, new_end) = (old.len() - back, new.len() - back);
    let middle = shortest_edit(&old[front..old_end], &new[front..new_end]).unwrap_or_default();
    let middle = middle.into_iter().map(|(x, y)| (front + x, front + y));
    (0..front).map(|at| (at, at)).chain(middle).chain((0..back).map(|at| (old_end + at, new_end + at))).collect()
}

/// `rows[edits][deletions]` is how far into `old` a script with that many of each can get.
fn shortest_edit<T: PartialEq>(old: &[T], new: &[T]) -> Option<Vec<(usize, usize)>> {
    let mut rows: Vec<Vec<usize>> = Vec::new();
    let last_edit = |rows: &[Vec<usize>], deletions: usize| {
        let Some(row) = rows.last() else { return (0, 0) };
        let by_deletion = deletions.checked_sub(1).map(|fewer| (row[fewer] + 1, fewer));
        row.get(deletions).map(|&x| (x, deletions)).max(by_deletion).expect("a script has one kind of edit")
    };
    let in_new = |x: usize, edits: usize, deletions: usize| x + edits - 2 * deletions;
    for edits in 0..=MAX_EDITS {
        let reach = |deletions| {
            let (x, _) = last_edit(&rows, deletions);
            let rests = old.iter().skip(x).zip(new.iter().skip(in_new(x, edits, deletions)));
            x + rests.take_while(|(a, b)| a == b).count()
        };
        let row: Vec<_> = (0..=edits).map(reach).collect();
        let end = (0..=edits).find(|&at| row[at] >= old.len() && in_new(row[at], edits, at) >= new.len());
        rows.push(row);
        let Some(mut deletions) = end else { continue };
        let mut matches = Vec::new();
        while let Some(row) = rows.pop() {
            let (start, earlier) = last_edit(&rows, deletions);
            matches.extend((start..row[deletions]).rev().map(|x| (x, in_new(x, rows.len(), deletions))));
            deletions = earlier;
        }
        matches.reverse();
        return Some(matches);
    }
    None
}

#[cfg(test)]
mod tests {
    use super::common;

    #[test]
    fn it_finds_as_many_matches_as_the_table_does() {
        let mut random = fastrand::Rng::with_seed(1);
        for _ in 0..500 {
            let [old, new] = [(); 2].map(|()| (0..random.usize(..12)).map(|_| random.u8(..3)).collect::<Vec<_>>());
            let mut table = vec![vec![0; new.len() + 1]; old.len() + 1];
            for (x, y) in (0..old.len()).flat_map(|x| (0..new.len()).map(move |y| (x, y))) {
                table[x + 1][y + 1] =
                    (table[x][y] + usize::from(old[x] == new[y])).max(table[x][y + 1]).max(table[x + 1][y]);
            }
            let matches = common(&old, &new);
            assert_eq!(matches.len(), table[old.len()][new.len()], "{old:?} {new:?}");
            assert!(matches.iter().all(|&(x, y)| old[x] == new[y]));
            assert!(matches.is_sorted_by(|a, b| a.0 < b.0 && a.1 < b.1));
        }
    }
}
