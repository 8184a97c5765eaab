//! Counted loops over three arrays that may overlap, and slips in what a pass has made of one.

use fastrand::Rng;

const OPERATORS: [&str; 7] = ["add", "sub", "mul", "xor", "and", "or", "add"];
const FOLDS: [&str; 4] = ["add", "xor", "or", "mul"];

/// `@entry` takes the arrays, the number of trips and one more number.
pub fn module(random: &mut Rng) -> String {
    let (mut body, mut values) = (String::new(), vec!["%k".to_string()]);
    let pick = |random: &mut Rng, values: &[String]| values[random.usize(..values.len())].clone();
    for (at, array) in ["b", "c", "a"].into_iter().enumerate().take(random.usize(1..=3)) {
        let (stride, offset) = (if at == 0 && random.u8(..5) == 0 { 2 } else { 1 }, random.u8(..2));
        body += &format!(
            "%s{at} = mul nuw nsw i64 %i, {stride}\n%o{at} = add nuw nsw i64 %s{at}, {offset}\n\
             %p{at} = getelementptr inbounds i32, ptr %{array}, i64 %o{at}\n%x{at} = load i32, ptr %p{at}\n\
             %y{at} = {} i32 %x{at}, {}\n",
            OPERATORS[random.usize(..OPERATORS.len())],
            pick(random, &values),
        );
        values.extend([format!("%x{at}"), format!("%y{at}")]);
    }
    let mut last = values[values.len() - 1].clone();
    match random.u8(..4) {
        0 => body += &format!("%t = icmp slt i32 {last}, 5\n%z = select i1 %t, i32 {}, i32 7\n", pick(random, &values)),
        1 => body += &format!("%t = trunc i64 %i to i32\n%z = add i32 {last}, %t\n"),
        _ => body += &format!("%z = lshr i32 {last}, 1\n"),
    }
    last = "%z".into();
    let stores = random.u8(..4) > 0;
    if stores {
        body += &format!("%q = getelementptr inbounds i32, ptr %a, i64 %i\nstore i32 {last}, ptr %q\n");
    }
    let (fold, result) = (FOLDS[random.usize(..FOLDS.len())], if stores && random.bool() { "0" } else { "%total" });
    format!(
        "define i32 @entry(ptr noundef %a, ptr noundef %b, ptr noundef %c, i64 noundef %n, i32 noundef %k) {{
start:
%none = icmp slt i64 %n, 1
br i1 %none, label %done, label %loop
loop:
%i = phi i64 [ 0, %start ], [ %next, %loop ]
%sum = phi i32 [ 1, %start ], [ %total, %loop ]
{body}%total = {fold} i32 %sum, {last}
%next = add nuw nsw i64 %i, 1
%ends = icmp eq i64 %next, %n
br i1 %ends, label %done, label %loop
done:
%r = phi i32 [ 1, %start ], [ {result}, %loop ]
ret i32 %r
}}
"
    )
}

/// Changes one word of one instruction.
pub fn plant_fault(module: &str, random: &mut Rng) -> String {
    const SLIPS: [(&str, &str); 14] = [
        (" add ", " xor "),
        (" sub ", " add "),
        (" mul ", " add "),
        (" or ", " and "),
        (" ult ", " ugt "),
        (" ult ", " eq "),
        (" slt ", " sle "),
        (" lshr ", " ashr "),
        (", 16", ", 8"),
        (", 8", ", 4"),
        (", 4", ", 2"),
        (", 1", ", 0"),
        ("i32 1, i32 3", "i32 3, i32 1"),
        ("[ 0,", "[ 1,"),
    ];
    let sites: Vec<_> =
        SLIPS.iter().flat_map(|&(old, new)| module.match_indices(old).map(move |(at, _)| (at, old, new))).collect();
    let (at, old, new) = sites[random.usize(..sites.len())];
    [&module[..at], new, &module[at + old.len()..]].concat()
}
