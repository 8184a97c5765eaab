//! The second run of `rustc`. It goes through every pipeline: each codegen unit's, and those of its own LTO.

use super::replay::Replay;
use super::watch::{Logging, Watch};
use super::{is_printing, joined, text};
use crate::read::{LogOrigin, Options, Steps};
use crate::run::compiler::{Compiler, finished, output_of};
use crate::run::installation::Installation;
use crate::run::outputs::{Output, Reading};
use crate::verdict::Stage;
use std::ffi::{OsStr, OsString};
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};

/// The long options that take no value, and the letters of the short ones.
const FLAGS: &[&str] = &["--test", "--help", "--version", "--verbose"];
const LETTERS: &[u8] = b"gOvVh";
/// What `--print` can tell only by compiling.
const PRINTS_THAT_COMPILE: &[&str] = &["native-static-libs", "link-args"];
const EMITS_WITHOUT_CODE: &[&str] = &["metadata", "dep-info", "mir"];
const STOPPING_EARLY: &[&str] = &["no-codegen", "no-analysis", "unpretty", "parse-only", "parse-crate-root-only", "ls"];

/// An option with its value, however the two were spelled. A flag has an empty value, and the source an empty name.
struct Argument {
    name: String,
    value: OsString,
}

fn parse(words: &[OsString]) -> Vec<Argument> {
    let (mut arguments, mut rest) = (Vec::new(), words.iter());
    let mut add = |name: &[u8], value: &[u8]| {
        let name = if name == b"--codegen" { "-C".into() } else { String::from_utf8_lossy(name).into() };
        arguments.push(Argument { name, value: OsStr::from_bytes(value).into() });
    };
    while let Some(word) = rest.next() {
        let mut next = || rest.next().map_or(&[][..], |value| value.as_bytes());
        match word.as_bytes() {
            b"--" => {}
            flag if FLAGS.contains(&text(word)) => add(flag, b""),
            long @ [b'-', b'-', ..] => match long.iter().position(|&byte| byte == b'=') {
                Some(equals) => add(&long[..equals], &long[equals + 1..]),
                None => add(long, next()),
            },
            [b'-', letters @ ..] if !letters.is_empty() => {
                let flags = letters.iter().take_while(|letter| LETTERS.contains(letter)).count();
                letters[..flags].iter().for_each(|&letter| add(&[b'-', letter], b""));
                if let [letter, attached @ ..] = &letters[flags..] {
                    add(&[b'-', *letter], if attached.is_empty() { next() } else { attached });
                }
            }
            source => add(b"", source),
        }
    }
    arguments
}

fn values<'a>(arguments: &'a [Argument], name: &'a str) -> impl Iterator<Item = &'a str> {
    arguments.iter().filter(move |it| it.name == name).map(|it| text(&it.value))
}

fn key(setting: &str) -> &str {
    setting.split('=').next().unwrap_or_default()
}

fn runs_llvm(arguments: &[Argument]) -> bool {
    let only_tells = |it: &Argument| match &*it.name {
        "--explain" | "--help" | "--version" | "-h" | "-V" => true,
        "--print" => !PRINTS_THAT_COMPILE.contains(&key(text(&it.value))),
        "-Z" if STOPPING_EARLY.contains(&key(text(&it.value))) => true,
        "-W" | "-C" | "-Z" => it.value == "help" || it.value == "passes=list",
        _ => false,
    };
    let mut emits = values(arguments, "--emit").flat_map(|list| list.split(',')).peekable();
    !arguments.iter().any(only_tells)
        && (emits.peek().is_none() || emits.any(|kind| !EMITS_WITHOUT_CODE.contains(&key(kind))))
}

/// Gives each place that rustc writes to a stand-in. The files keep their names, which bear on how the crate is split.
struct Mirror<'a> {
    compiler: &'a Compiler,
    folder: &'a Path,
    /// Each real folder, and its stand-in.
    folders: Vec<[PathBuf; 2]>,
    has_standard_output: bool,
}

impl Mirror<'_> {
    fn of_folder(&mut self, real: &Path) -> Result<PathBuf, String> {
        let second = self.folder.join(self.folders.len().to_string());
        std::fs::create_dir(&second).map_err(|error| error.to_string())?;
        self.folders.push([self.compiler.path(Path::new(".").join(real)), second.clone()]);
        Ok(second)
    }

    fn of_file(&mut self, real: &Path) -> Result<PathBuf, String> {
        if real == "-" {
            self.has_standard_output = true;
            return Ok(real.into());
        }
        Ok(self.of_folder(real.parent().unwrap_or(real))?.join(real.file_name().unwrap_or_default()))
    }

    fn of_emits(&mut self, list: &str) -> Result<OsString, String> {
        let emit = |item: &str| match item.split_once('=') {
            Some((kind, real)) => Ok(joined(&format!("{kind}="), &self.of_file(Path::new(real))?)),
            None => Ok(item.into()),
        };
        Ok(list.split(',').map(emit).collect::<Result<Vec<_>, String>>()?.join(OsStr::new(",")))
    }

    fn of_command(&mut self, arguments: &[Argument]) -> Result<Vec<OsString>, String> {
        let mut words = Vec::new();
        for Argument { name, value } in arguments {
            let value = match (&**name, text(value).split_once('=')) {
                ("--print", _) => continue,
                ("--out-dir", _) => self.of_folder(Path::new(value))?.into(),
                ("-o", _) => self.of_file(Path::new(value))?.into(),
                ("--emit", _) => self.of_emits(text(value))?,
                // It decides how the crate is split, and a full cache would leave the passes nothing to do.
                ("-C", Some(("incremental", _))) => joined("incremental=", &self.folder.join("cache")),
                ("-C", Some(("llvm-args", list))) => {
                    let kept: Vec<_> = list.split_whitespace().filter(|option| !is_printing(option)).collect();
                    format!("llvm-args={}", kept.join(" ")).into()
                }
                _ => value.clone(),
            };
            words.extend([name.into(), value].into_iter().filter(|word: &OsString| !word.is_empty()));
        }
        if !arguments.iter().any(|it| it.name == "--out-dir" || it.name == "-o" && it.value != "-") {
            words.push(joined("--out-dir=", &self.of_folder(Path::new(""))?));
        }
        Ok(words)
    }
}

fn stages(arguments: &[Argument]) -> impl Iterator<Item = Stage> {
    let setting = |name| values(arguments, "-C").filter(|it| key(it).replace('_', "-") == name).last();
    let is_optimised =
        values(arguments, "-O").next().is_some() || setting("opt-level").is_some_and(|it| !it.ends_with('0'));
    let defers = setting("linker-plugin-lto").is_some().then_some(Stage::LaterLink);
    [Stage::FrontEnd, Stage::CodeGeneration]
        .into_iter()
        .chain((!is_optimised).then_some(Stage::Unoptimised))
        .chain(defers)
}

/// `RUSTC_BOOTSTRAP`, which the plugin needs, also brings nightly's defaults. These options keep the real run's.
fn stable_defaults(
    compiler: &Compiler,
    arguments: &[Argument],
    folder: &Path,
) -> Result<&'static [&'static str], String> {
    let chooses_mangling =
        |it: &str| ["symbol-mangling-version", "instrument-coverage"].contains(&&*key(it).replace('_', "-"));
    if values(arguments, "-C").any(chooses_mangling) {
        return Ok(&[]);
    }
    let probe = folder.join("probe.rs");
    std::fs::write(&probe, "#![no_std] pub static PROBE: u8 = 0;").map_err(|error| error.to_string())?;
    let mut command = compiler.again()?;
    command.args(["--crate-type=lib", "--emit=llvm-ir", "--cap-lints=allow", "--out-dir"]).arg(folder).arg(&probe);
    for name in ["--target", "--sysroot"] {
        command.args(values(arguments, name).flat_map(|value| [name, value]));
    }
    // Where `core` is still to be built, the compiler is a nightly one anyway.
    let ir = finished(&mut command).ok().and_then(|_| std::fs::read_to_string(probe.with_extension("ll")).ok());
    let is_legacy = ir.is_some_and(|ir| ir.contains("@_ZN5probe"));
    Ok(if is_legacy { &["-Zunstable-options", "-Csymbol-mangling-version=legacy"] } else { &[] })
}

pub fn rustc(compiler: &Compiler, options: &Options) -> Result<Vec<Steps>, String> {
    let arguments = parse(&compiler.arguments);
    let Some(source) = arguments.iter().find(|it| it.name.is_empty()).filter(|_| runs_llvm(&arguments)) else {
        return Ok(Vec::new());
    };
    let llvm = Installation::of(&compiler.program, &output_of(compiler.again()?.arg("-vV"))?)?;
    let mut replay = Replay::new()?;
    let folder = replay.folder().to_path_buf();
    let mut mirror = Mirror { compiler, folder: &folder, folders: Vec::new(), has_standard_output: false };
    let words = mirror.of_command(&arguments)?;
    // With no job to spare, rustc optimises one part of the crate at a time, so the dumps do not mingle.
    let jobs = replay.jobs.insert(jobserver::Client::new(0).map_err(|error| error.to_string())?);
    let command = |logging: Logging| {
        let mut command = compiler.again()?;
        jobs.configure(command.args(&words));
        match logging {
            Logging::Plugin(plugin) => {
                command.arg(joined("-Zllvm-plugins=", &plugin)).env("RUSTC_BOOTSTRAP", "1");
                command.args(stable_defaults(compiler, &arguments, &folder)?)
            }
            Logging::Options(options) => command.arg(format!("-Cllvm-args={}", options.join(" "))),
        };
        Ok(command)
    };
    let attempts = Logging::ways(compiler, &llvm, [Logging::CHANGES]).into_iter().map(command);
    let attempts = attempts.collect::<Result<_, String>>()?;
    let name = compiler.shown(&source.value.to_string_lossy());
    let mut watch = Watch::new(name, LogOrigin::Compiler, llvm.options(options), attempts);
    let printed = mirror.has_standard_output.then(|| folder.join("output"));
    watch.output.clone_from(&printed);
    replay.add(watch);
    stages(&arguments).for_each(|stage| replay.leave(stage));
    let reading = Reading { llvm_dis: llvm.program("llvm-dis"), data_may_differ: compiler.has_other_paths() };
    let printed = printed.and_then(|second| Some([compiler.written_to("-".as_ref())?, second]));
    // A relative search path changes with the output's folder, and moves all that follows it.
    if values(&arguments, "-C").any(|it| key(it) == "rpath") || mirror.has_standard_output && printed.is_none() {
        replay.leave(Stage::UncomparedOutput);
    } else {
        replay.add(Output { places: mirror.folders.into_iter().chain(printed).collect(), reading });
    }
    Ok(replay.into_streams())
}
