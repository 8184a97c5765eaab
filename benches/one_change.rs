//! What one changed instruction costs in a function of 1,000 and of 10,000:
//!
//!     cargo test --release --bench one_change -- --nocapture

#[allow(dead_code, reason = "the tests use the rest")]
#[path = "../tests/support/mod.rs"]
mod support;

use nix::sys::resource::{UsageWho, getrusage};
use support::Scratch;

const SIZES: [usize; 2] = [1_000, 10_000];

/// Ten instructions that take `%v#` to `%v$`. The change replaces the first, in the middle of the function.
const SHAPES: [(&str, &str); 4] = [
    (
        "arithmetic",
        "%a# = CHANGE\n%b# = lshr i32 %a#, 3\n%c# = add i32 %b#, %y\n%d# = mul i32 %c#, %a#\n%e# = icmp ult i32 %d#, %y
         %f# = select i1 %e#, i32 %c#, i32 %d#\n%g# = sub i32 %f#, #\n%h# = udiv i32 %g#, 7\n%i# = mul i32 %h#, %y
         %v$ = add i32 %i#, %g#",
    ),
    (
        "memory and calls",
        "%a# = CHANGE\n%b# = zext i32 %a# to i64\n%c# = getelementptr inbounds i32, ptr %p, i64 %b#
         %d# = load i32, ptr %c#\n%e# = add nsw i32 %d#, #\nstore i32 %e#, ptr %p\n%f# = call i32 @g(i32 %e#)
         %g# = load i32, ptr %p\n%h# = mul i32 %f#, %g#\n%v$ = add i32 %h#, %a#",
    ),
    (
        "branches",
        "%a# = CHANGE\n%b# = icmp ult i32 %a#, #\nbr i1 %b#, label %yes#, label %no#\nyes#:\nstore i32 %a#, ptr %p
         br label %join#\nno#:\n%c# = load i32, ptr %p\n%d# = add i32 %c#, %a#\nbr label %join#
         join#:\n%e# = phi i32 [ %a#, %yes# ], [ %d#, %no# ]\n%v$ = mul i32 %e#, %y",
    ),
    (
        "loops",
        "%a# = CHANGE\nbr label %front#\nfront#:\nbr label %loop#\nloop#:\n%i# = phi i32 [ %a#, %front# ], [ %v$, %loop# ]
         %b# = getelementptr i32, ptr %p, i32 %i#\nstore i32 #, ptr %b#\n%v$ = add i32 %i#, 1
         %c# = icmp ult i32 %v$, %y\nbr i1 %c#, label %loop#, label %done#\ndone#:\nstore i32 %v$, ptr %p",
    ),
];

/// `%same` is `%y`, which takes a window to see. `%v#` may be undef, so it is read only once.
const UNCHANGED: &str = "xor i32 %v#, %y";
const CHANGED: &str = "xor i32 %v#, %same";
const SAME: &str =
    "%more = or i32 %y, 12\n%not = xor i32 %y, -1\n%extra = and i32 %not, 12\n%same = sub i32 %more, %extra";

fn function(name: &str, shape: &str, size: usize, is_changed: bool) -> String {
    let count = size / 10;
    let piece = |at: usize| {
        let text = match is_changed && at == count / 2 {
            true => format!("{SAME}\n{}", shape.replace("CHANGE", CHANGED)),
            false => shape.replace("CHANGE", UNCHANGED),
        };
        text.replace('#', &at.to_string()).replace('$', &(at + 1).to_string()) + "\n"
    };
    let body: String = (0..count).map(piece).collect();
    format!("define i32 @{name}(i32 noundef %v0, i32 noundef %y, ptr noundef %p) {{\n{body}ret i32 %v{count}\n}}\n")
}

/// The calls and the seconds of one row of `--stats`.
fn row(stats: &str, step: &str) -> (u64, f64) {
    let Some((_, rest)) = stats.lines().find_map(|line| line.split_once(step)) else { return (0, 0.0) };
    let mut numbers = rest.split_whitespace();
    (numbers.next().unwrap().parse().unwrap(), numbers.next().unwrap().parse().unwrap())
}

#[test]
fn unchanged_code_is_only_read_and_walked() {
    for (name, shape) in SHAPES {
        let work = SIZES.map(|size| {
            let pair = function("src", shape, size, false) + &function("tgt", shape, size, true);
            let scratch = Scratch::with(&[("pair.ll", &format!("declare i32 @g(i32)\n{pair}"))]);
            let run = scratch.report(&["--timeout", "20", "--jobs", "1", "--stats", "pair.ll"]);
            assert_eq!(run.each("verdict"), ["proved"], "{run:#?}");
            let [reading, walk, terms, sat] =
                ["parsing and lowering", " lockstep ", "graphs to terms", " SAT "].map(|step| row(&run.stderr, step));
            println!(
                "{name:<16} {size:>6} instructions: reading {:.3} s, walk {:.3} s, {} encodings in {:.3} s, {} SAT queries",
                reading.1, walk.1, terms.0, terms.1, sat.0
            );
            (terms.0, sat.0)
        });
        assert!(work[0].0 > 0 && work[0] == work[1], "{name}: {work:?}");
    }
    println!("peak memory {} MB", getrusage(UsageWho::RUSAGE_CHILDREN).unwrap().max_rss() / 1024);
}
