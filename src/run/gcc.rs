//! Runs GCC's compiler proper once more for each source file, to have it dump its passes.
//!
//! The second run needs debugging information, which must not end up in the user's output. Its code must be that of
//! the real run, or its dumps are of another compilation.

mod markers;
mod plan;
mod profile;

use super::compiler::{Capture, Compiler, finished};
use super::linking::{Inputs, Ir, Presence};
use super::outputs::{self, Likeness};
use crate::read::{BadInput, DumpName, Options, Origin, Program, Series};
use crate::source::Source;
use crate::verdict::Stage;
use plan::{Job, Plan, Tool, Unit};
use std::ffi::OsStr;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Output;

/// `-vops` shows which callees are `const` or `pure`, and `-blocks` which never return.
const DUMPS: &str = "-fdump-tree-all-uid-alias-vops-blocks";
/// Types and variables in one plain form, with no debug statements.
const DESCRIPTIONS: &[&str] = &[
    "-g2",
    "-gdwarf-5",
    "-fno-var-tracking",
    "-fno-var-tracking-assignments",
    "-gno-statement-frontiers",
    "-fno-eliminate-unused-debug-types",
    "-fno-eliminate-unused-debug-symbols",
    "-grecord-gcc-switches",
];
/// These keep every variable, and put strings where they can be recognised.
const KEEPING_VARIABLES: &[&str] = &["-O0", "-fmerge-constants"];
/// The starts of the options of `cc1` that only say what to write, and where.
const ABOUT_OUTPUT: &str = "-o -M -aux-info -dump -g -fdump- -fopt-info -fcallgraph-info -fstack-usage -ftest-coverage \
    -fprofile-note -fdeps- -fsave-optimization-record -fdebug-types-section -femit-struct-debug -fcompare-debug \
    -fdiagnostics- -ftime-report";
/// The same for `as`. Its listings are `-a` and some letters.
const ABOUT_ASSEMBLER_OUTPUT: &str = "-o -ac -ad -ag -ah -al -am -an -as -a= --MD -g --g --compress-debug --fatal-warn";
/// With `-flto`, the passes after this one run at link time.
const LAST_EARLY_PASS: &str = "t.release_ssa";

/// The further runs for one source file, which write only into `folder`.
struct Rerun<'a> {
    gcc: &'a Compiler,
    folder: &'a Path,
    unit: &'a Unit<'a>,
    compile: Job,
    assemble: Job,
}

pub fn capture(gcc: &Compiler, options: &Options) -> Result<Capture, String> {
    let (plan, mut capture) = (Plan::of(gcc, &gcc.arguments)?, Capture::default());
    for job in &plan.0 {
        let stages = [
            (job.tool() == Tool::Other && job.makes_code()).then_some(Stage::OtherLanguages),
            (job.is_on("lto") && (job.tool() == Tool::Linker || job.makes_code())).then_some(Stage::LinkTimeByGcc),
        ];
        capture.found.unclaimed.extend(stages.into_iter().flatten());
        if job.tool() == Tool::Linker {
            capture.found.unclaimed.extend(left_to_the_linker(gcc, job));
        }
    }
    for unit in plan.units() {
        capture.found.unclaimed.extend([Stage::FrontEnd, Stage::CodeGeneration]);
        // One source that fails does not cost the others.
        if let Err(why) = add_unit(gcc, &plan, &unit, options, &mut capture) {
            let (program, name) = (gcc.program.display(), source_name(gcc, &unit));
            let message = format!("error: `{program}` could not be made to dump its passes on {name}: {why}\n");
            capture.found.errors.push(BadInput(message));
        }
    }
    Ok(capture)
}

/// A linker optimises the IR that it finds in its inputs, with or without `-flto`. For GIMPLE it needs GCC's plugin.
fn left_to_the_linker(gcc: &Compiler, link: &Job) -> impl Iterator<Item = Stage> {
    let inputs = Inputs::of(&Vec::from_iter(link.option_words().chain(&link.input).cloned()), gcc);
    let has = |ir| inputs.presence(ir) != Presence::Absent;
    let gimple = (link.has("-plugin") && !link.is_on("lto") && has(Ir::Gimple)).then_some(Stage::LinkTimeByGcc);
    gimple.into_iter().chain(has(Ir::Bitcode).then_some(Stage::BitcodeLinkedByGcc))
}

fn source_name(gcc: &Compiler, unit: &Unit) -> String {
    gcc.shown(unit.preprocess.unwrap_or(unit.compile).input.as_deref().unwrap_or("-"))
}

fn add_unit(gcc: &Compiler, plan: &Plan, unit: &Unit, options: &Options, capture: &mut Capture) -> Result<(), String> {
    let folder = tempfile::tempdir().map_err(|error| format!("there is no temporary folder: {error}"))?;
    let rerun = Rerun::new(gcc, unit, folder.path())?;
    let (object, mut program) = rerun.dump()?;
    match rerun.compare(&object, plan)? {
        Likeness::Same => {}
        Likeness::SameInPart => capture.found.unclaimed.push(Stage::LinkedOutput),
        Likeness::Unknown => capture.found.unclaimed.push(Stage::UncomparedOutput),
        Likeness::Different(_) if rerun.reads_the_clock() => capture.found.unclaimed.push(Stage::Clock),
        Likeness::Different(place) => capture.found.errors.push(BadInput(format!(
            "error: the second run on {} gave other code than the real one ({place}), so its steps are not those that \
             made the output\n",
            source_name(gcc, unit)
        ))),
    }
    let series = rerun.series()?;
    // Code that compiles only when it is optimised just leaves those contents unknown.
    if series.first_text().is_some_and(|text| program.may_lack_contents(text))
        && let Ok(unoptimised) =
            rerun.object(&[DESCRIPTIONS, KEEPING_VARIABLES].concat()).and_then(|object| describe(&object))
    {
        program.add_contents(&unoptimised);
    }
    let (mut found, steps) = series.steps(Options { gcc: program, ..options.clone() });
    // These are the passes of link time, which are named once for all functions.
    found.unclaimed.retain(|stage| !(rerun.is_slim() && matches!(stage, Stage::NotDumped(_))));
    capture.found.append(found);
    capture.streams.push(steps);
    Ok(())
}

fn describe(object: &[u8]) -> Result<Program, String> {
    Program::from_object(object).map_err(|why| format!("of its object file: {why}"))
}

fn text(temporary: &Path) -> Result<&str, String> {
    temporary.to_str().ok_or("the temporary folder's name is not UTF-8".into())
}

fn read(path: &Path) -> Result<Vec<u8>, String> {
    fs::read(path).map_err(|error| format!("{} could not be read: {error}", path.display()))
}

/// How the command would assemble, were it not to stop at assembly.
fn assembler_for(gcc: &Compiler) -> Result<Job, String> {
    let words =
        gcc.arguments.iter().map(|word| if word == "-S" || word == "--assemble" { "-c".as_ref() } else { &**word });
    Plan::of(gcc, words)?.first(Tool::Assembler).cloned().ok_or("the driver names no assembler".into())
}

impl<'a> Rerun<'a> {
    fn new(gcc: &'a Compiler, unit: &'a Unit, folder: &'a Path) -> Result<Self, String> {
        let compile =
            profile::redirected(gcc, unit.compile, &folder.join("unit")).map_err(|error| error.to_string())?;
        let assemble = unit.assemble.cloned().map_or_else(|| assembler_for(gcc), Ok)?.without(ABOUT_ASSEMBLER_OUTPUT);
        let mut rerun = Self { gcc, folder, unit, compile: compile.without(ABOUT_OUTPUT), assemble };
        if let Some(preprocess) = unit.preprocess {
            let preprocessed = folder.join("unit.i");
            rerun.run(&preprocess.without(ABOUT_OUTPUT), &["-w"], &preprocessed)?;
            rerun.compile.input = Some(preprocessed.to_string_lossy().into());
        }
        Ok(rerun)
    }

    /// A script around GCC may set variables that its jobs need. So the driver is started as it was, on an empty
    /// input, and `-wrapper` has it run our job in place of its own.
    fn run(&self, job: &Job, more: &[&str], output: &Path) -> Result<Output, String> {
        let variable = format!("COLLECT_GCC_OPTIONS={}", job.driver_options);
        let mut exec = vec!["exec"];
        exec.extend(job.start.iter().chain(job.option_words()).map(String::as_str).chain(more.iter().copied()));
        exec.extend(job.input.as_deref().into_iter().chain(["-o", text(output)?]));
        // Either of these would have the preprocessor write the user's list of dependencies again.
        let lines = [vec!["unset", "DEPENDENCIES_OUTPUT", "SUNPRO_DEPENDENCIES"], vec!["export", &variable], exec];
        let lines: Result<Vec<_>, _> = lines.into_iter().map(shlex::try_join).collect();
        let script = lines.map_err(|error| error.to_string())?.join("\n");
        let file = self.folder.join("job.sh");
        fs::write(&file, script).map_err(|error| format!("{} could not be written: {error}", file.display()))?;
        let wrapper = format!("/bin/sh,{}", text(&file)?);
        finished(self.gcc.again()?.args(["-wrapper", &wrapper, "-E", "-x", "c", "/dev/null"]))
    }

    /// The real output holds only GIMPLE, from before the passes that run at link time.
    fn is_slim(&self) -> bool {
        self.compile.is_on("lto") && !self.compile.is_on("fat-lto-objects")
    }

    fn object(&self, extra: &[&str]) -> Result<Vec<u8>, String> {
        let (base, assembly) = (self.folder.join("unit"), self.folder.join("unit.s"));
        // A slim object would not describe the program.
        let fat: &[_] = if self.is_slim() { &["-ffat-lto-objects"] } else { &[] };
        let base = ["-dumpbase", text(&base)?];
        self.run(&self.compile, &[&["-w"], extra, fat, &base].concat(), &assembly)?;
        self.assembled(&assembly)
    }

    /// The object file of the run that dumps, and what it says of the program.
    fn dump(&self) -> Result<(Vec<u8>, Program), String> {
        match self.object(&[DESCRIPTIONS, &[DUMPS]].concat()) {
            Ok(object) => describe(&object).map(|program| (object, program)),
            // A header that was precompiled without `-g` is refused with it, and its text may be nowhere.
            Err(_) if self.reads_precompiled_header() => Ok((self.object(&[DUMPS])?, Program::default())),
            Err(why) => Err(why),
        }
    }

    fn reads_precompiled_header(&self) -> bool {
        let (job, output) = (self.unit.preprocess.unwrap_or(self.unit.compile), self.folder.join("probe.i"));
        let text = self
            .run(&job.without(ABOUT_OUTPUT), &["-w", "-E", "-fpch-preprocess"], &output)
            .and_then(|_| read(&output));
        text.is_ok_and(|text| memchr::memmem::find(&text, b"#pragma GCC pch_preprocess").is_some())
    }

    /// What `-S` writes need not be meant for an assembler.
    fn assembled(&self, assembly: &Path) -> Result<Vec<u8>, String> {
        let object = self.run_assembler(assembly);
        if object.is_ok() || self.unit.assemble.is_some() {
            return object;
        }
        let (plain, text) = (self.folder.join("plain.s"), markers::as_data(&String::from_utf8_lossy(&read(assembly)?)));
        fs::write(&plain, text).map_err(|error| format!("{} could not be written: {error}", plain.display()))?;
        self.run_assembler(&plain)
    }

    fn run_assembler(&self, assembly: &Path) -> Result<Vec<u8>, String> {
        let job = Job { input: Some(assembly.to_string_lossy().into()), ..self.assemble.clone() };
        let object = self.folder.join("unit.o");
        // `-L` keeps the symbols of the constant pool.
        self.run(&job, &["-L"], &object).and_then(|_| read(&object))
    }

    fn compare(&self, object: &[u8], plan: &Plan) -> Result<Likeness, String> {
        // Counters come with a time stamp, and with the path of their file, which is named after the dumps.
        let counts = ["profile-arcs", "profile-generate", "condition-coverage", "path-coverage"];
        let data_may_differ = self.gcc.has_other_paths() || counts.iter().any(|name| self.compile.is_on(name));
        let real = self.real_output(plan)?;
        real.map_or(Ok(Likeness::Unknown), |real| outputs::compare_objects(object, &real, data_may_differ))
    }

    /// The code that the real run made of this source, as an ELF file, if it is still there.
    fn real_output(&self, plan: &Plan) -> Result<Option<Vec<u8>>, String> {
        let written = |word: Option<&str>| self.gcc.written_to(OsStr::new(word?));
        let output = match (plan.first(Tool::Linker), self.unit.assemble) {
            _ if self.is_slim() => None,
            // A partial link merges sections and keeps their relocations, so neither way of comparing fits.
            (Some(link), _) if link.has("-r") || self.compile.is_on("lto") => None,
            (Some(link), _) => written(link.output().or(Some("a.out"))),
            (None, Some(assemble)) => written(assemble.output()),
            (None, None) => return written(self.unit.compile.output()).map(|it| self.assembled(&it)).transpose(),
        };
        Ok(output.as_deref().map(read).transpose()?.filter(|bytes| outputs::is_elf(bytes)))
    }

    /// Whether the source uses `__TIME__` or its kin, which GCC may fold into instructions.
    fn reads_the_clock(&self) -> bool {
        let job = self.unit.preprocess.unwrap_or(self.unit.compile).without(ABOUT_OUTPUT).without("-w -W");
        let warned = self.run(&job, &["-E", "-Wdate-time", "-Wsystem-headers"], Path::new("/dev/null"));
        warned.is_ok_and(|output| String::from_utf8_lossy(&output.stderr).contains("-Wdate-time"))
    }

    /// Each dump of a pass that the real run had too, with the name that results cite it by.
    fn dumps(&self) -> std::io::Result<Vec<(DumpName, (String, PathBuf))>> {
        let (source, mut dumps) = (source_name(self.gcc, self.unit), Vec::new());
        let mut paths: Vec<_> =
            fs::read_dir(self.folder)?.map(|entry| Ok(entry?.path())).collect::<std::io::Result<_>>()?;
        // The numbers of the passes have three digits, so this is the order in which they ran.
        paths.sort();
        for path in paths {
            let file = path.file_name().unwrap_or_default().to_string_lossy().into_owned();
            let Some(name) = DumpName::parse(&file) else { continue };
            let shown = format!("{source}{}", &file[name.unit.len()..]);
            dumps.push((name, (shown, path)));
            if self.is_slim() && file.ends_with(LAST_EARLY_PASS) {
                break;
            }
        }
        Ok(dumps)
    }

    fn series(&self) -> Result<Series, String> {
        let dumps = self.dumps().map_err(|error| error.to_string())?;
        let origin = if self.is_slim() { Origin::Folder } else { Origin::Run };
        Ok(Series::read(source_name(self.gcc, self.unit), origin, dumps, |(shown, path)| match fs::read(path) {
            Ok(bytes) => Ok(Source::new(shown, String::from_utf8_lossy(&bytes)).into()),
            Err(why) => Err(BadInput(format!("error: {shown} could not be read: {why}\n"))),
        }))
    }
}
