//! Times `refines`, and Alive2 beside it, on a folder of pairs:
//!
//!     cargo bench --bench pairs -- FOLDER [--alive-tv PATH] [--sample N]

use clap::Parser;
use nix::sys::resource::{Resource, setrlimit};
use std::io::{self, Read, Seek};
use std::os::unix::process::CommandExt;
use std::path::PathBuf;
use std::process::{Command, Stdio};
use wait4::Wait4;

const SETTINGS: [(&str, &[&str]); 2] = [("defaults", &[]), ("--disable-undef-input", &["--disable-undef-input"])];
const PLOT_COLUMNS: usize = 72;
/// In seconds, from the top row down.
const PLOT_ROWS: [f64; 14] = [30., 10., 5., 2., 1., 0.5, 0.2, 0.1, 0.05, 0.03, 0.02, 0.01, 0.005, 0.002];

#[derive(Parser)]
struct Arguments {
    /// It holds X.before.ll with X.after.ll, X.src.ll with X.tgt.ll, or files with `@src` and `@tgt`
    folder: PathBuf,
    #[arg(long, value_name = "PATH")]
    alive_tv: Option<PathBuf>,
    /// Only this many pairs, the same ones each time
    #[arg(long, value_name = "N")]
    sample: Option<usize>,
    /// For a pair in `refines`, and for a query in Alive2, which gets 2.5 times that for a pair
    #[arg(long, value_name = "SECONDS", default_value = "10")]
    timeout: u64,
    /// Cargo passes this.
    #[arg(long, hide = true)]
    bench: bool,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Verdict {
    /// Proved, or within a bound: Alive2 does not tell the two apart.
    Holds,
    Refuted,
    Undecided,
}

struct Outcome {
    verdict: Verdict,
    seconds: f64,
    peak_bytes: u64,
}

fn pairs(arguments: &Arguments) -> io::Result<Vec<Vec<PathBuf>>> {
    let mut pairs = Vec::new();
    for entry in walkdir::WalkDir::new(&arguments.folder).sort_by_file_name() {
        let path = entry?.into_path();
        let name = path.file_name().unwrap_or_default().to_string_lossy();
        let partner = |old, new| Some(path.with_file_name(format!("{}{new}", name.strip_suffix(old)?)));
        match partner(".before.ll", ".after.ll").or(partner(".src.ll", ".tgt.ll")) {
            Some(after) => pairs.push(vec![path, after]),
            None if name.ends_with(".after.ll") || name.ends_with(".tgt.ll") || !name.ends_with(".ll") => {}
            None => pairs.push(vec![path]),
        }
    }
    fastrand::Rng::with_seed(0).shuffle(&mut pairs);
    pairs.truncate(arguments.sample.unwrap_or(usize::MAX));
    Ok(pairs)
}

/// The time and the memory are those of the process and of the children that it waited for.
fn measure(command: &mut Command, verdict: fn(Option<i32>, &str) -> Verdict) -> io::Result<Outcome> {
    let (mut output, mut bytes) = (tempfile::tempfile()?, Vec::new());
    let used = command.stdout(output.try_clone()?).stderr(Stdio::null()).spawn()?.wait4()?;
    output.rewind().and_then(|()| output.read_to_end(&mut bytes))?;
    Ok(Outcome {
        verdict: verdict(used.status.code(), &String::from_utf8_lossy(&bytes)),
        seconds: (used.rusage.utime + used.rusage.stime).as_secs_f64(),
        peak_bytes: used.rusage.maxrss,
    })
}

fn refines(pair: &[PathBuf], flags: &[&str], timeout: u64) -> io::Result<Outcome> {
    let mut command = Command::new(env!("CARGO_BIN_EXE_refines"));
    command.args(["check", "--jobs=1", "--allow=bounded", &format!("--timeout={timeout}")]).args(flags).args(pair);
    measure(&mut command, |status, _| match status {
        Some(0) => Verdict::Holds,
        Some(1) => Verdict::Refuted,
        _ => Verdict::Undecided,
    })
}

fn alive2(program: &PathBuf, pair: &[PathBuf], flags: &[&str], timeout: u64) -> io::Result<Outcome> {
    let (mut command, most) = (Command::new(program), timeout * 5 / 2);
    command.args(["--quiet", &format!("--smt-to={}", 1000 * timeout)]).args(flags).args(pair);
    // SAFETY: this makes one system call, and allocates nothing.
    unsafe { command.pre_exec(move || Ok(setrlimit(Resource::RLIMIT_CPU, most, most)?)) };
    measure(&mut command, |_, output| {
        let count = |what| output.lines().find_map(|line| line.trim().strip_suffix(what)?.parse::<u32>().ok());
        let totals = [" correct transformations", " incorrect transformations", " failed-to-prove transformations"];
        match (totals.map(count), count(" Alive2 errors")) {
            ([_, Some(1..), _], _) => Verdict::Refuted,
            ([Some(1..), _, Some(0)], Some(0)) => Verdict::Holds,
            _ => Verdict::Undecided,
        }
    })
}

fn total(outcomes: &[Outcome]) -> f64 {
    outcomes.iter().map(|it| it.seconds).sum()
}

fn print_table(tools: &[(&str, Vec<Outcome>)]) {
    println!(
        "{:<8} {:>6} {:>8} {:>10} {:>8} {:>10} {:>8}",
        "", "holds", "refuted", "undecided", "CPU s", "median ms", "peak MB"
    );
    for (name, outcomes) in tools {
        let [holds, refuted, undecided] = [Verdict::Holds, Verdict::Refuted, Verdict::Undecided]
            .map(|verdict| outcomes.iter().filter(|it| it.verdict == verdict).count());
        let mut times: Vec<_> = outcomes.iter().map(|it| it.seconds).collect();
        times.sort_by(f64::total_cmp);
        let (median, peak) =
            (1e3 * times[times.len() / 2], outcomes.iter().map(|it| it.peak_bytes >> 20).max().unwrap_or(0));
        println!("{name:<8} {holds:>6} {refuted:>8} {undecided:>10} {:>8.1} {median:>10.1} {peak:>8}", total(outcomes));
    }
}

fn print_comparison(pairs: &[Vec<PathBuf>], ours: &[Outcome], theirs: &[Outcome]) {
    let both = || {
        let all = pairs.iter().zip(ours.iter().zip(theirs));
        all.filter(|(_, (a, b))| a.verdict != Verdict::Undecided && b.verdict != Verdict::Undecided)
    };
    let (count, logs) = (both().count(), both().map(|(_, (a, b))| (b.seconds / a.seconds).ln()).sum::<f64>());
    println!("Alive2 takes {:.1} times as long in all", total(theirs) / total(ours));
    if count > 0 {
        println!(
            "and {:.1} times by the geometric mean of the {count} pairs that both decide",
            (logs / count as f64).exp()
        );
    }
    for (pair, _) in both().filter(|(_, (a, b))| a.verdict != b.verdict) {
        println!("the verdicts differ on {}", pair[0].display());
    }
}

/// A cactus plot: each row shows how many pairs a tool decides in at most that time each.
fn print_plot(tools: &[(&str, Vec<Outcome>)], pairs: usize) {
    for seconds in PLOT_ROWS {
        let mut row = [' '; PLOT_COLUMNS + 1];
        for (name, outcomes) in tools {
            let decided =
                outcomes.iter().filter(|it| it.verdict != Verdict::Undecided && it.seconds <= seconds).count();
            let cell = &mut row[decided * PLOT_COLUMNS / pairs];
            *cell = name.chars().next().filter(|_| *cell == ' ').unwrap_or('*');
        }
        println!("{seconds:>6} s |{}", String::from_iter(row).trim_end());
    }
    println!(
        "{:>9}+{}\n{:>10}0{:>PLOT_COLUMNS$}",
        "",
        "-".repeat(PLOT_COLUMNS + 1),
        "",
        format!("{pairs} pairs decided")
    );
}

fn main() -> io::Result<()> {
    let arguments = Arguments::parse();
    let pairs = pairs(&arguments)?;
    if pairs.is_empty() {
        return Err(io::Error::other("the folder has no pairs of LLVM IR"));
    }
    for (setting, flags) in SETTINGS {
        let (mut ours, mut theirs) = (Vec::new(), Vec::new());
        // In turn, so that both meet the machine in the same state.
        for pair in &pairs {
            ours.push(refines(pair, flags, arguments.timeout)?);
            theirs
                .extend(arguments.alive_tv.as_ref().map(|it| alive2(it, pair, flags, arguments.timeout)).transpose()?);
        }
        let tools: Vec<_> =
            [("refines", ours), ("Alive2", theirs)].into_iter().filter(|tool| !tool.1.is_empty()).collect();
        println!("\n{} pairs, {setting}\n", pairs.len());
        print_table(&tools);
        if let [(_, ours), (_, theirs)] = &tools[..] {
            print_comparison(&pairs, ours, theirs);
        }
        println!();
        print_plot(&tools, pairs.len());
    }
    Ok(())
}
